"""Chapter 1: one perceptron and its line."""

from functools import partial

import numpy as np

from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts import plane
from lenetbook.widgets.parts.markup import bar, factor, num, readout, row, stack, table
from lenetbook.widgets.parts.plane import CORNERS, NAMES, TARGETS, weighted_sum


class Perceptron(Widget):
    title = "One perceptron, one line"

    def __init__(self) -> None:
        self.u = np.array([-1.5, 1.0, 1.0])
        self.task = "AND"
        super().__init__()

    def draw(self) -> str:
        targets, sums = TARGETS[self.task], weighted_sum(self.u, CORNERS)
        plot = plane.plane("x", plane.UNIT, partial(weighted_sum, self.u))
        plane.boundary(plot, self.u)
        plane.corners(plot, CORNERS, targets)
        outputs, score = plane.verdicts(sums, targets)
        rows = [
            [NAMES[n], f"{x1:g}", f"{x2:g}", num(sums[n], 1), targets[n], outputs[n]]
            for n, (x1, x2) in enumerate(CORNERS)
        ]
        u0, u1, u2 = self.u
        sliders = [
            self.slider(f"u{i}", label, -3, 3, 0.1, show=partial(num, decimals=1), at=(self.u, i))
            for i, label in enumerate(["Bias u₀", "Weight u₁", "Weight u₂"])
        ]
        return stack(
            self.choice("task", "Task", list(TARGETS)),
            bar(*sliders),
            row(
                plot.draw(f"The four patterns of {self.task}, and the perceptron's line"),
                stack(
                    table("Each pattern's sum and output", ["Pattern", "x₁", "x₂", "s", "Target", "o"], rows),
                    readout(f"s = {num(u0, 1)} + {factor(u1, 1)} x₁ + {factor(u2, 1)} x₂", score),
                ),
                middle=True,
            ),
            plane.LEGEND,
        )
