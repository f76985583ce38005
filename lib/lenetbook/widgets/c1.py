"""Chapter 9: a kernel slides over the digit, and each stop makes one unit of C1."""

from functools import partial

import numpy as np

from lenetbook import inputs
from lenetbook.arrays import Array
from lenetbook.convolution import convolve
from lenetbook.layers import A, squash
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.grid import heatmap, legend, numbers, unfilled
from lenetbook.widgets.parts.markup import bar, columns, panel, tag
from lenetbook.widgets.parts.sliding import sliding
from lenetbook.widgets.parts.sums import added
from lenetbook.widgets.scanning import Scanning


class C1Explorer(Scanning, DigitWidget):
    title = "C1: one kernel slides, and a map appears"
    shape = (28, 28)

    def start(self) -> None:
        self.kernel, self.unit, self.entry = 5, (7, 14), (3, 1)
        self.finish()
        self.use_trained()

    def use_trained(self) -> None:
        self.w = self.net.params["C1.weight"][self.kernel, 0].astype(float)
        self.bias = float(self.net.params["C1.bias"][self.kernel])

    def clear(self) -> None:
        self.w, self.bias = np.zeros((5, 5)), 0.0

    def all_six(self, kernels: Array, maps: Array) -> str:
        """Each kernel over its map."""
        items = []
        for m, (kernel, values) in enumerate(zip(kernels, maps, strict=True)):
            small = heatmap(kernel, f"Kernel {m}", width=35, limit=2)
            large = heatmap(values, f"Map {m}", unfilled(values.shape, self.filled), width=76, limit=A)
            # No hover: it would hide a kernel that the reader has made.
            choose = self.option("kernel", m, f"Kernel {m} and its map", then=self.use_trained, hover=False)
            items.append(tag(f"div {choose}", tag("div", m, small, class_="lw-legend"), large))
        return panel("Six kernels, six maps", tag("div", *items, class_="lw-gallery lw-threes"), legend(A))

    def terms(self, window: Array) -> str:
        grid, limit = partial(numbers, marked=[self.entry], cell=41), max(abs(self.w).max(), 0.5)
        kernel = self.pick("entry", "Weight", (5, 5), grid(self.w, "The kernel", limit=limit))
        panels = {
            "Window": panel("The window, <i>x</i>", grid(window, "The window", limit=A)),
            "Kernel": panel("The kernel, <i>w</i>", kernel),
            "Products": panel("The 25 products", grid(window * self.w, "The products", limit=limit)),
        }
        return self.panels("numbers", panels, "×", "=")

    def editor(self) -> str:
        i, j = self.entry
        controls = bar(
            self.slider("weight", f"Weight [{i}, {j}]", -3, 3, 0.05, at=(self.w, (i, j))),
            self.slider("bias", "Bias", -3, 3, 0.05),
            tag(
                "div",
                self.button("clear", "Clear", self.clear),
                self.button("trained", "Trained", self.use_trained),
                class_="lw-buttons",
            ),
        )
        return tag("div", controls, style="flex:0 0 min(150px,30cqw)")

    def draw(self) -> str:
        (r, c), x = self.unit, inputs.prepare(self.image).astype(float)
        kernels, biases = (self.net.params[f"C1.{name}"].astype(float) for name in ("weight", "bias"))
        kernels[self.kernel], biases[self.kernel] = self.w, self.bias
        sums = convolve(x, kernels, biases)[0]
        maps, window, a = squash(sums), x[0, 0, r : r + 5, c : c + 5], sums[self.kernel, r, c]
        self.keep("w", -9, 9)

        scene = sliding(
            inputs.pad(self.image),
            maps[self.kernel],
            self.unit,
            ("Input, 32×32", f"Map {self.kernel}, 28×28"),
            kernel=self.w,
            filled=self.filled,
            resting=self.resting("unit"),
            limit=A,
            ink=True,
        )
        top = columns(self.pick_unit(scene), self.all_six(kernels[:, 0], maps))
        rows = [*(window * self.w).sum(axis=1), self.bias]
        return self.frame(
            top,
            [self.scanner(pace=(2, 14, 84)), self.digit_slider()],
            [f"The five rows of products, and the bias: <i>a</i> = {added(rows)}", self.outcome(a)],
            detail=columns(self.editor(), self.terms(window)),
        )
