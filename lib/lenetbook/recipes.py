"""The training recipes. docs/training.md gives the reasons for their settings."""

from dataclasses import dataclass

from lenetbook import distort, losses
from lenetbook.arrays import Array
from lenetbook.curvature import diagonal_curvature
from lenetbook.lenet5 import LeNet5
from lenetbook.optim import DiagonalLM, Muon, Optimiser

# The paper's eta for each of its 20 passes.
PAPER_SCHEDULE = (0.0005,) * 2 + (0.0002,) * 3 + (0.0001,) * 3 + (0.00005,) * 4 + (0.00001,) * 8


@dataclass(frozen=True)
class PaperRecipe:
    """Stochastic diagonal Levenberg-Marquardt on eq. 9, with the paper's schedule."""

    name: str
    passes: float = 20
    batch: int = 16
    init: str = "sqrt"
    distortion: distort.Ranges | None = None
    undistorted: float = 0.1  # the paper's distorted set: 60,000 originals among 600,000
    reshuffle: bool = False
    eta_scale: float = 0.125
    mu: float = 0.02
    j: float = 4.0
    literal_curvature: bool = False

    def loss(self) -> losses.Loss:
        return losses.map_with(self.j)

    def optimiser(self, net: LeNet5, images: Array, previous: Optimiser | None) -> Optimiser:
        """Before every pass, measure the curvature afresh on 500 patterns."""
        return DiagonalLM(0.0, diagonal_curvature(net, images[:500], self.literal_curvature), self.mu)

    def rate(self, progress: float) -> float:
        """The rate when a share `progress` of the run is done. Times the batch: gradients are summed."""
        eta = PAPER_SCHEDULE[int(progress * len(PAPER_SCHEDULE) + 1e-9)]
        return eta * self.eta_scale * self.batch


@dataclass(frozen=True)
class ModernRecipe:
    """Muon on smoothed cross-entropy, with a warm-up and then a linear decay."""

    name: str
    passes: float
    batch: int = 128
    init: str = "modern"
    distortion: distort.Ranges | None = None
    undistorted: float = 0.0
    reshuffle: bool = True
    peak_rate: float = 0.02
    warm_up: float = 0.05
    beta: float = 0.9
    decay: float = 0.04
    adam_share: float = 0.25
    temperature: float = 14.0
    smoothing: float = 0.1
    pull: float = 0.003

    def loss(self) -> losses.Loss:
        return losses.modern(self.temperature, self.smoothing, self.pull)

    def optimiser(self, net: LeNet5, images: Array, previous: Optimiser | None) -> Optimiser:
        """One optimiser serves the whole run."""
        return previous or Muon(0.0, self.beta, self.decay, self.adam_share)

    def rate(self, progress: float) -> float:
        return self.peak_rate * min(progress / self.warm_up, (1 - progress) / (1 - self.warm_up))


Recipe = PaperRecipe | ModernRecipe

RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in (
        PaperRecipe("paper"),
        PaperRecipe("paper-distorted", distortion=distort.PAPER),
        PaperRecipe("paper-literal", batch=1, init="literal", eta_scale=1.0, literal_curvature=True),
        ModernRecipe("fast", passes=1.5, batch=256, peak_rate=0.1, adam_share=0.4, temperature=12.0),
        ModernRecipe("best", passes=90, distortion=distort.MODERN, decay=0.02),
    )
}
