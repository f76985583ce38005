"""Chapter 5: one hidden layer builds a curve from bumps, with two sigmoid nodes for each."""

from collections.abc import Callable

import numpy as np

from lenetbook import mlp, palette
from lenetbook.arrays import Array
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.curve import Plot, key
from lenetbook.widgets.parts.markup import factor, mark, num, panel

END, TOP = 4, 1.2  # x runs from 0 to END, and a height from -TOP to TOP
X = np.linspace(0, END, 641)
CURVES: dict[str, Callable[[Array], Array]] = {
    "Wave": lambda x: np.cos(1.2 * x - 1),
    "Peak": lambda x: 1 - abs(x - 2) / 2,
    "Ripples": lambda x: np.sin(np.pi * x**2 / 4) * (1 - x / 8),
}


class Bumps(Widget):
    title = "Build a curve from bumps"

    def __init__(self) -> None:
        self.curve, self.count, self.steepness = "Wave", 4, 50
        self.chosen = 2  # counted from 1
        self.fit()
        super().__init__()

    def fit(self) -> None:
        """Give each bump the height of the curve at its middle."""
        self.edges = np.linspace(0, END, self.count + 1)
        self.heights = CURVES[self.curve]((self.edges[:-1] + self.edges[1:]) / 2).round(2)
        self.chosen = min(self.chosen, self.count)

    def move(self, across: float, down: float) -> None:
        """Choose the bump under the pointer, and pull it there. Both run from 0 to 1."""
        self.chosen = int(across * self.count) + 1
        self.heights[self.chosen - 1] = round(TOP * (1 - 2 * down), 2)

    def matrices(self) -> list[Array]:
        """Of a bump's two nodes, the first switches on at its left edge and the second at its right."""
        places = np.repeat(self.edges, 2)[1:-1]
        U1 = self.steepness * np.column_stack([-places, np.ones_like(places)])
        U2 = np.array([[0, *np.outer(self.heights, [1, -1]).ravel()]])
        return [U1, U2]

    def run(self) -> mlp.Trace:
        return mlp.forward(self.matrices(), X[:, None], "sigmoid", "identity")

    def distance(self) -> float:
        return float(np.abs(self.run().o[:, 0] - CURVES[self.curve](X)).mean())

    def whole(self, output: Array, bump: Array) -> str:
        plot = Plot((0, END), (-TOP, TOP), "x", "output", (400, 320))
        plot.line(X, bump, "var(--lit)", width=9)
        plot.line(X, CURVES[self.curve](X), palette.NEUTRAL, dashed=True)
        plot.line(X, output)
        plot.points(self.edges[self.chosen - 1 : self.chosen + 1].mean(), self.heights[self.chosen - 1])
        picture = plot.draw(f"The target curve, and the network's output: {self.count} bumps, added up")
        width, height = plot.width, plot.height
        return panel(
            "<b>Pick a point</b> to set the bump there",
            self.point("drag", (width, height), picture, lambda x, y: self.move(x / width, y / height)),
            key({"target": palette.NEUTRAL, "network": "currentColor"}, dashed=("target",)),
        )

    def parts(self, first: Array, second: Array, bump: Array) -> str:
        nodes = Plot((0, END), (-0.15, 1.15), "x", "value", (330, 150))
        nodes.line(X, first, palette.POSITIVE)
        nodes.line(X, second, palette.NEGATIVE, dashed=True)
        result = Plot((0, END), (-TOP, TOP), "x", "bump", (330, 166))
        result.line(X, bump, palette.HIGHLIGHT)
        return panel(
            f"<b>Bump {self.chosen}</b> is made by two hidden nodes",
            nodes.draw("Two soft steps, one at each edge of the bump"),
            key({"first node": palette.POSITIVE, "second node": palette.NEGATIVE}, dashed=("second node",)),
            result.draw("The first step minus the second, times the bump's height"),
        )

    def draw(self) -> str:
        trace, n = self.run(), self.chosen - 1
        self.keep("heights", -TOP, TOP)
        first, second = trace.values[1][:, 2 * n : 2 * n + 2].T
        bump = self.heights[n] * (first - second)
        steps = [
            f"σ({self.steepness}(x − {edge:g}))".replace(" ", "&nbsp;") for edge in self.edges[n : n + 2]
        ]
        views = {"Curve": self.whole(trace.o[:, 0], bump), "One bump": self.parts(first, second, bump)}
        return self.frame(
            self.panels("view", views),
            [
                self.notches("count", "Bumps", (2, 4, 8, 16, 32), then=self.fit),
                self.notches("steepness", "Steepness", (2, 5, 10, 20, 50, 100, 200)),
                self.choice("curve", "Target", list(CURVES), then=self.fit),
            ],
            [
                f"Bump {self.chosen} = {factor(self.heights[n])} × [{steps[0]} − {steps[1]}]",
                f"With {2 * self.count} hidden nodes, the mean distance from the target is "
                f"{mark(num(self.distance(), 3))}.",
            ],
            more=[
                self.slider("chosen", "Chosen bump", 1, self.count),
                self.slider("height", "Its height", -TOP, TOP, 0.01, at=(self.heights, n)),
                self.button("flatten", "All heights to 0", lambda: self.heights.fill(0)),
                self.button("fit", "Match the target", self.fit),
            ],
        )
