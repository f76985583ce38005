"""Chapter 1: XOR in the input space and in the hidden layer's feature space."""

from functools import partial

import numpy as np

from lenetbook import mlp
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts import plane
from lenetbook.widgets.parts.markup import num, panel, stack, table
from lenetbook.widgets.parts.plane import CORNERS, NAMES, TARGETS, listed, weighted_sum

ACTIVATIONS = {"step": lambda s: np.where(s > 0, 1.0, 0.0), **mlp.ACTIVATIONS}
CAPTIONS = {"step": "step", "sigmoid": "sigmoid", "tanh": "tanh", "ReLU": "relu", "none": "identity"}
WIDTH = 295  # of each plane
GRID = plane.Grid(-0.5, 1.5)
NODES = {"Hidden 1": 0, "Hidden 2": 1, "Output": 2}
SOLUTIONS = {  # a row for each node: its bias, then its two weights
    "step": [[-0.5, 1, 1], [-1.5, 1, 1], [-0.5, 1, -1]],
    "sigmoid": [[-1.5, 3, 3], [-4.5, 3, 3], [-1.25, 3, -3]],
    "tanh": [[-1, 2, 2], [-3, 2, 2], [-1, 1, -1]],
    "relu": [[0, 1, 1], [-1, 1, 1], [-0.5, 1, -2]],
}


class HiddenSpace(Widget):
    title = "A hidden layer moves the points"

    def __init__(self) -> None:
        self.activation, self.node = "step", 1
        self.probe = GRID.cell(CORNERS[-1])
        self.view = "Features"  # on a phone
        self.solve()
        self.u[1, 0] = -2.5  # hidden node 2 starts too strict to answer 1 for any pattern
        super().__init__()

    def solve(self) -> None:
        self.u = np.array(SOLUTIONS[self.activation], float)

    def hidden_sums(self, points: np.ndarray) -> np.ndarray:
        return np.stack([weighted_sum(u, points) for u in self.u[:2]], axis=-1)

    def hidden(self, points: np.ndarray) -> np.ndarray:
        return ACTIVATIONS[self.activation](self.hidden_sums(points))

    def input_space(self, x: np.ndarray) -> str:
        plot = plane.plane("x", GRID.span, lambda points: weighted_sum(self.u[2], self.hidden(points)), WIDTH)
        for node in (0, 1):
            plane.boundary(plot, self.u[node], node == self.node)
        plane.corners(plot, CORNERS, TARGETS["XOR"])
        plane.ring(plot, x, f"z = {listed(self.hidden(x))}")
        drawn = self.pick(
            "probe", "A place in the input space", GRID.shape, plot.draw("The four patterns of XOR")
        )
        return panel("Input space, with the hidden nodes' lines", drawn)

    def feature_space(self, Z: np.ndarray, z: np.ndarray) -> str:
        low = -1 if self.activation == "tanh" else min(0, np.floor(Z.min()))
        high = max(1, np.ceil(Z.max()))
        margin = (high - low) / 4
        plot = plane.plane("z", (low - margin, high + margin), partial(weighted_sum, self.u[2]), WIDTH)
        plane.boundary(plot, self.u[2], self.node == 2)
        plane.corners(plot, Z, TARGETS["XOR"])
        plane.ring(plot, z)
        return panel(
            "Feature space, with the output's line", plot.draw("The patterns at their hidden values")
        )

    def draw(self) -> str:
        Z, targets = self.hidden(CORNERS), TARGETS["XOR"]
        x = GRID.point(self.probe)
        z, sums = self.hidden(x), weighted_sum(self.u[2], Z)
        outputs, score = plane.verdicts(sums, targets)
        rows = [[NAMES[n], *map(num, [*Z[n], sums[n]]), targets[n], outputs[n]] for n in range(4)]
        self.keep("u", -5, 5)
        letter = "z" if self.node == 2 else "x"
        sliders = [
            self.slider(f"u{i}", label, -5, 5, 0.25, at=(self.u[self.node], i))
            for i, label in enumerate(["Bias", f"Weight on {letter}₁", f"Weight on {letter}₂"])
        ]
        header = ["", "z₁", "z₂", "s", "y", "o"]
        views = {
            "Inputs": self.input_space(x),
            "Features": self.feature_space(Z, z),
            "Numbers": table("Each pattern's hidden values and output", header, rows, plane.pattern_at(x)),
        }
        return self.frame(
            stack(self.panels("view", views), plane.legend()),
            [
                self.choice("node", "Node to adjust", NODES),
                *sliders,
                self.choice("activation", "Hidden activation", CAPTIONS),
                self.button("solve", "Show a solution", self.solve, self.activation in SOLUTIONS),
            ],
            [
                f"x = {listed(x)} gives the hidden sums {listed(self.hidden_sums(x))}, "
                f"and lands on z = <b>{listed(z)}</b>.",
                f"There, {plane.worked(self.u[2], z)}",
                score,
            ],
        )
