"""Chapter 13: how much each layer changes when the digit moves."""

import numpy as np

from lenetbook import inputs
from lenetbook.distort import distort
from lenetbook.layers import A
from lenetbook.lenet5 import LAYERS
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.fluid import abreast
from lenetbook.widgets.parts.grid import heatmap, legend
from lenetbook.widgets.parts.markup import columns, mark, num, panel, stack

MEASURED = ("input", *LAYERS)
YARDSTICK_DIGITS = 100


def distance(first: np.ndarray, second: np.ndarray) -> float:
    """The straight-line distance between two states of a layer, averaged over the batch."""
    return float(np.linalg.norm((first - second).reshape(len(first), -1), axis=1).mean())


class ShiftTolerance(DigitWidget):
    title = "Move the digit: how much does each layer change?"

    def start(self) -> None:
        self.right, self.down, self.layer = 1, 0, "S4"
        states = self.net.forward(inputs.prepare(self.images[:YARDSTICK_DIGITS])).after
        self.yardstick = {layer: distance(states[layer][1:], states[layer][:-1]) for layer in MEASURED}

    def draw(self) -> str:
        moved = distort(self.image, shift_x=self.right, shift_y=self.down)
        pair = self.net.forward(inputs.prepare(np.array([self.image, moved]))).after
        moves = {layer: distance(pair[layer][:1], pair[layer][1:]) for layer in MEASURED}
        changes = {layer: moves[layer] / (self.yardstick[layer] or 1) for layer in MEASURED}
        first, second = pair["output"].argmin(axis=1)

        def compare(layer: str, name: str) -> str:
            before, after = pair[layer][:, 0]
            shown = {name: before, "Shifted": after, "Difference": after - before}
            panels = (
                panel(words, heatmap(values, f"{layer}: {words}", width=172, limit=A))
                for words, values in shown.items()
            )
            return abreast(*panels)

        maps = stack(compare("input", "Input"), compare(self.layer, f"{self.layer}, map 0"), legend(A))
        chart = bars(changes, "Each layer's change", 1.3, marked=self.layer)
        return self.frame(
            columns(maps, panel("Change (1 = as much as a different digit)", chart)),
            [
                self.slider("right", "Pixels right", -6, 6),
                self.slider("down", "Pixels down", -6, 6),
                self.choice("layer", "Look at", LAYERS[:4]),
                self.digit_slider(),
            ],
            [
                f"In {self.layer}, the distance from before to after is {num(moves[self.layer], 1)}, and"
                f" the typical distance between two digits is {num(self.yardstick[self.layer], 1)}.",
                f"So its change is {mark(num(changes[self.layer]))}",
                f"The network read {first} before the shift, and reads <b>{second}</b> after it.",
            ],
        )
