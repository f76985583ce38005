"""The training recipes. docs/training.md gives the reasons for their settings."""

from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

from lenetbook import distort, losses, modern
from lenetbook.arrays import Array
from lenetbook.curvature import diagonal_curvature
from lenetbook.lenet5 import LeNet5
from lenetbook.network import Network
from lenetbook.optim import Adam, DiagonalLM, Muon, Optimiser

# The paper's eta for each of its 20 passes.
PAPER_SCHEDULE = (0.0005,) * 2 + (0.0002,) * 3 + (0.0001,) * 3 + (0.00005,) * 4 + (0.00001,) * 8


def rise_and_fall(progress: float, warm_up: float = 0.05) -> float:
    """The share of the peak rate to use: up from zero during the warm-up, then straight down to zero."""
    return min(progress / warm_up, (1 - progress) / (1 - warm_up))


@dataclass(frozen=True)
class Recipe:
    """Everything that the loop asks about. A recipe of your own supplies `optimiser` and `rate`."""

    name: str
    passes: float
    batch: int = 128
    init: str = "modern"  # for a LeNet-5 that the run makes itself
    distortion: distort.Ranges | None = None
    undistorted: float = 0.0  # the share of the patterns that are left as they are
    reshuffle: bool = True

    def network(self, seed: int) -> Network:
        """What a run trains if it is given none."""
        return LeNet5(seed, self.init)

    def loss(self) -> losses.Loss | None:
        """None is the network's natural loss."""
        return None

    def optimiser(self, net: Network, images: Array, previous: Optimiser | None) -> Optimiser:
        """Called before every pass, with up to 500 of the images."""
        raise NotImplementedError

    def rate(self, progress: float) -> float:
        """The rate when a share `progress` of the run is done."""
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """What a curve records."""
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class UsualRecipe(Recipe):
    """Any optimiser and loss, with the rate rising and falling. `train.fit` uses this."""

    method: Optimiser
    peak_rate: float
    criterion: losses.Loss | None = None

    def loss(self) -> losses.Loss | None:
        return self.criterion

    def optimiser(self, net: Network, images: Array, previous: Optimiser | None) -> Optimiser:
        return previous or deepcopy(self.method)  # the caller's keeps its rate

    def rate(self, progress: float) -> float:
        return self.peak_rate * rise_and_fall(0.005 + 0.995 * progress)  # even a run of one step must move

    def settings(self) -> dict[str, Any]:
        criterion = "own" if self.criterion else "natural"
        return asdict(replace(self, criterion=None)) | {
            "method": type(self.method).__name__,
            "criterion": criterion,
        }


def usual(
    examples: int,
    passes: float | None = None,
    batch: int | None = None,
    rate: float | None = None,
    optimiser: Optimiser | None = None,
    loss: losses.Loss | None = None,
    distortion: distort.Ranges | None = None,
) -> UsualRecipe:
    """Fill in what `train.fit` was not told. A small set gets smaller batches and more passes."""
    if batch is None:
        batch = 64 if examples >= 20_000 else 32 if examples >= 500 else 16
    if passes is None:
        passes = max(5, ceil(1000 / max(ceil(examples / max(batch, 1)), 1)))
    if isinstance(optimiser, type):
        raise ValueError(f"give the optimiser its rate: {optimiser.__name__}(0.01)")
    method = Adam(0.005) if optimiser is None else optimiser
    peak = method.rate if rate is None else rate
    if not peak > 0:
        raise ValueError(f"the rate must be above 0, not {peak}")
    return UsualRecipe(
        "fit", passes, batch, distortion=distortion, method=method, peak_rate=peak, criterion=loss
    )


@dataclass(frozen=True)
class PaperRecipe(Recipe):
    """Stochastic diagonal Levenberg-Marquardt on eq. 9, with the paper's schedule."""

    passes: float = 20
    batch: int = 16
    init: str = "sqrt"
    undistorted: float = 0.1  # the paper's distorted set: 60,000 originals among 600,000
    reshuffle: bool = False
    eta_scale: float = 0.125
    mu: float = 0.02
    j: float = 4.0
    literal_curvature: bool = False

    def loss(self) -> losses.Loss:
        return losses.map_with(self.j)

    def optimiser(self, net: Network, images: Array, previous: Optimiser | None) -> Optimiser:
        """Before every pass, measure the curvature afresh on 500 patterns."""
        return DiagonalLM(0.0, diagonal_curvature(net, images[:500], self.literal_curvature), self.mu)

    def rate(self, progress: float) -> float:
        """Times the batch: gradients are summed."""
        eta = PAPER_SCHEDULE[int(progress * len(PAPER_SCHEDULE) + 1e-9)]
        return eta * self.eta_scale * self.batch


@dataclass(frozen=True)
class MuonRecipe(Recipe):
    """Muon on smoothed cross-entropy, with a warm-up and then a linear decay."""

    peak_rate: float = 0.02
    warm_up: float = 0.05
    beta: float = 0.9
    decay: float = 0.04
    adam_share: float = 0.25
    smoothing: float = 0.1

    def network(self, seed: int) -> Network:
        return Network(modern.SHAPE, modern.LAYERS, seed)

    def loss(self) -> losses.Loss | None:
        return losses.smoothed(self.smoothing) if self.smoothing else None

    def optimiser(self, net: Network, images: Array, previous: Optimiser | None) -> Optimiser:
        """One optimiser serves the whole run."""
        return previous or Muon(0.0, self.beta, self.decay, self.adam_share)

    def rate(self, progress: float) -> float:
        return self.peak_rate * rise_and_fall(progress, self.warm_up)


@dataclass(frozen=True)
class ModernRecipe(MuonRecipe):
    """The same for LeNet-5, whose outputs are penalties."""

    temperature: float = 14.0
    pull: float = 0.003

    network = Recipe.network

    def loss(self) -> losses.Loss:
        return losses.modern(self.temperature, self.smoothing, self.pull)


RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in (
        PaperRecipe("paper"),
        PaperRecipe("paper-distorted", distortion=distort.PAPER),
        PaperRecipe("paper-literal", batch=1, init="literal", eta_scale=1.0, literal_curvature=True),
        ModernRecipe("fast", passes=1.5, batch=256, peak_rate=0.1, adam_share=0.4, temperature=12.0),
        ModernRecipe("best", passes=90, distortion=distort.MODERN, decay=0.02),
        MuonRecipe("modern", passes=40, distortion=distort.MODERN, decay=0.02),
    )
}
