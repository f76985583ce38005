"""Chapter 15: F6's 84 states as a picture, before and after training."""

import numpy as np

from lenetbook.layers import A, squash
from lenetbook.lenet5 import LeNet5
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.fluid import abreast
from lenetbook.widgets.parts.grid import box, heatmap, legend
from lenetbook.widgets.parts.markup import columns, num, panel, stack
from lenetbook.widgets.parts.sums import added

CELL = 22  # screen pixels


class F6Explorer(DigitWidget):
    title = "F6: 84 numbers, laid out in rows"

    def start(self) -> None:
        self.untrained = LeNet5(seed=0)
        self.columns, self.unit = 7, (0, 3)

    def rewind(self) -> None:
        self.unit = (0, 0)

    def draw(self) -> str:
        shape = (84 // self.columns, self.columns)
        i = int(np.ravel_multi_index(self.unit, shape))
        seen = self.net.feature_maps(self.image)
        x, weights, bias = seen["C5"].ravel(), self.net.params["F6.weight"][i], self.net.params["F6.bias"][i]
        products = weights * x
        a = products.sum() + bias
        width = min(CELL * self.columns, 200)

        def picture(states: np.ndarray, label: str) -> str:
            return heatmap(states.reshape(shape), label, box(*self.unit), width=width, limit=A)

        def vector(caption: str, values: np.ndarray) -> str:
            return panel(caption, heatmap(values.reshape(10, 12), caption, width=132))

        before = picture(self.untrained.feature_maps(self.image)["F6"], "F6 before training")
        after = picture(seen["F6"], "F6 after training")
        pictures = abreast(
            panel("Before training", before),
            panel("After: <b>pick a unit</b>", self.pick("unit", "Unit", shape, after)),
        )
        terms = abreast(
            vector("C5's states", x), vector("× weights", weights), vector("= products", products)
        )
        return self.frame(
            columns(stack(self.digit_chooser(), terms), stack(pictures, legend(A))),
            [self.choice("columns", "Units in a row", [6, 7, 12], then=self.rewind)],
            [
                f"The positive products come to {num(products[products > 0].sum())},"
                f" and the negative ones to {num(products[products < 0].sum())}.",
                f"All 120, plus the bias: <i>a</i> = {added([products.sum(), bias], marked=True)}",
                f"Unit {i}: <i>f</i>({num(a)}) = <b>{num(squash(a).item())}</b>",
            ],
        )
