"""Chapter 9: one unit of C1, and its 25 products."""

from functools import partial

import numpy as np

from lenetbook import inputs
from lenetbook.convolution import convolve
from lenetbook.layers import A, squash
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.grid import box, heatmap, legend, numbers
from lenetbook.widgets.parts.maps import gallery
from lenetbook.widgets.parts.markup import bar, factor, mark, num, panel, readout, row, stack


class C1Explorer(DigitWidget):
    title = "C1: twenty-five products make one unit"

    def start(self) -> None:
        self.entry = (3, 1)
        self.unit = (7, 14)
        self.use_trained(5)

    def use_trained(self, m: int) -> None:
        self.trained: int | None = m
        self.kernel = self.net.params["C1.weight"][m, 0].astype(float)
        self.bias = float(self.net.params["C1.bias"][m])

    def edited(self) -> None:
        self.trained = None

    def clear(self) -> None:
        self.kernel, self.bias, self.trained = np.zeros((5, 5)), 0.0, None

    def sums(self) -> np.ndarray:
        x = inputs.prepare(self.image).astype(float)
        return convolve(x, self.kernel[None, None], np.array([self.bias]))[0, 0]

    def kernels(self) -> str:
        def choose(m: int) -> str:
            return self.action(
                f"kernel{m}", f"Use kernel {m}", partial(self.use_trained, m), m == self.trained
            )

        trained = self.net.params["C1.weight"][:, 0]
        return gallery(trained, "Trained kernel", width=40, captions=list("012345"), action=choose)

    def draw(self) -> str:
        (r, c), (i, j) = self.unit, self.entry
        x, a = inputs.prepare(self.image)[0, 0], self.sums()
        window = x[r : r + 5, c : c + 5]
        products = window * self.kernel
        limit = max(float(np.abs(self.kernel).max()), 0.5)
        grid = partial(numbers, marked=[self.entry], cell=42)
        source = heatmap(x, "The digit, with the unit's window marked", box(r, c, 5, 5), width=152, limit=A)
        result = heatmap(squash(a), "The feature map", box(r, c), width=133, limit=A)
        kernel = self.pick("entry", "Weight", (5, 5), grid(self.kernel, "The kernel", limit=limit))
        return stack(
            row(panel("Trained kernels", self.kernels()), self.digit_slider()),
            row(
                panel("Input, 32×32", source),
                panel("Map: <b>pick a unit</b>", self.pick("unit", "Unit", a.shape, result)),
            ),
            legend(A),
            row(
                panel("Window", grid(window, "The window", limit=A)),
                panel("× kernel: <b>pick a weight</b>", kernel),
                panel("= products", grid(products, "The products", limit=limit)),
            ),
            readout(
                f"One product: {mark(f'{factor(window[i, j])} × {factor(self.kernel[i, j])}')}"
                f" = {num(products[i, j])}",
                f"All 25, plus the bias: a = {num(products.sum())} + {factor(self.bias)} = {num(a[r, c])}",
                f"The unit at row {r}, column {c}: f({num(a[r, c])}) = <b>{num(squash(a)[r, c])}</b>",
            ),
            bar(
                self.slider(
                    "weight", f"Weight [{i}, {j}]", -3, 3, 0.05, then=self.edited, at=(self.kernel, (i, j))
                ),
                self.slider("bias", "Bias", -3, 3, 0.05, then=self.edited),
                self.button("clear", "Set all to zero", self.clear),
            ),
        )
