"""Chapter 10: trainable subsampling, beside average and max pooling."""

from functools import partial

import numpy as np

from lenetbook.layers import A, average_pool, block_sum, max_pool, squash
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.curve import Plot
from lenetbook.widgets.parts.fluid import abreast
from lenetbook.widgets.parts.grid import box, heatmap, legend, numbers, unfilled
from lenetbook.widgets.parts.markup import bar, columns, factor, num, panel, stack, tag
from lenetbook.widgets.parts.sliding import sliding
from lenetbook.widgets.parts.sums import added, equals
from lenetbook.widgets.scanning import Scanning

PRESETS = {"Blur": (0.25, 0.0), "OR": (2.0, -1.0), "AND": (2.0, -7.0)}  # coefficient and bias


class S2Explorer(Scanning, DigitWidget):
    title = "S2: three ways to turn four numbers into one"
    shape = (14, 14)

    def start(self) -> None:
        self.map, self.unit = 0, (4, 7)  # the unit that the chapter works out
        self.use_trained()
        self.finish()

    def use(self, coefficient: float, bias: float) -> None:
        self.coefficient, self.bias = float(coefficient), float(bias)

    def use_trained(self) -> None:
        self.use(self.net.params["S2.weight"][self.map], self.net.params["S2.bias"][self.map])

    def state(self, total: np.ndarray) -> np.ndarray:
        return squash(self.coefficient * total + self.bias)

    def response(self, total: np.ndarray) -> str:
        totals = np.linspace(-7, 7, 113)
        plot = Plot((-7, 7), (-2, 2), "total of the block", "state", size=(260, 160))
        plot.line(totals, self.state(totals))
        plot.points(total, self.state(total))
        return plot.draw("A unit's state against the total of its block, with the chosen unit marked")

    def pooled(self, name: str, values: np.ndarray) -> str:
        over = unfilled(self.shape, self.filled), box(*self.unit)
        picture = heatmap(values, f"{name} pooling", *over, width=148, limit=A)
        return panel(f"{name}: {num(values[self.unit])}", picture)

    def draw(self) -> str:
        (r, c), x = self.unit, self.net.feature_maps(self.image)["C1"][None, None, self.map]  # a batch of one
        block = x[0, 0, 2 * r : 2 * r + 2, 2 * c : 2 * c + 2]
        total = block.sum()
        a = self.coefficient * total + self.bias
        formula = f"{factor(self.coefficient)} × {factor(total)} + {factor(self.bias)}"

        scene = sliding(
            x[0, 0],
            self.state(block_sum(x)[0, 0]),
            self.unit,
            ("C1, 28×28", "S2, 14×14"),
            kernel=2,
            stride=2,
            filled=self.filled,
            resting=self.resting("unit"),
            limit=A,
            width=520,
        )
        others = abreast(self.pooled("Average", average_pool(x)[0, 0]), self.pooled("Max", max_pool(x)[0, 0]))
        presets = [self.button("trained", "Trained", self.use_trained)]
        presets += [self.button(name, name, partial(self.use, *pair)) for name, pair in PRESETS.items()]
        sliders = bar(
            self.slider("coefficient", "Coefficient <i>w</i>", -3, 3, 0.05),
            self.slider("bias", "Bias <i>b</i>", -8, 8, 0.1),
        )
        return self.frame(
            columns(self.pick_unit(scene), stack(others, legend(A))),
            [tag("div", *presets, class_="lw-buttons"), self.scanner(pace=(2, 7, 42))],
            [
                f"Total: {added(block.flat, marked=True)}",
                f"<i>a</i> = {equals(formula, a)}",
                self.outcome(a),
            ],
            more=[self.choice("map", "Map", range(6), then=self.use_trained), self.digit_slider()],
            detail=columns(
                tag("div", sliders, style="width:320px"),
                self.response(total),
                panel("The block", numbers(block, "The block", limit=A, cell=52)),
            ),
        )
