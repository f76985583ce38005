"""Chapter 18: every term of one gradient of a small convolution."""

from functools import partial

import numpy as np

from lenetbook.convolution import convolve, convolve_backward
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.grid import legend, numbers
from lenetbook.widgets.parts.markup import factor, mark, num, panel, row, stack, tag

N, K = 6, 3
UNITS = N - K + 1
grid = partial(numbers, decimals=0, cell=30)


def block(top: int, left: int, size: int) -> list[tuple[int, int]]:
    return [(top + down, left + across) for down, across in np.ndindex(size, size)]


class GradientTerms(Widget):
    title = "A convolution's gradients, term by term"

    def __init__(self) -> None:
        self.of, self.weight, self.input = "weight", (0, 1), (2, 3)
        self.rng, self.shuffles = np.random.default_rng(3), -1
        self.shuffle()
        super().__init__()

    def shuffle(self) -> None:
        """Small whole numbers. The weights all differ, so that the turn can be seen."""
        self.shuffles += 1
        self.x = self.rng.integers(1, 5, (N, N))
        self.w = self.rng.permutation([-4, -3, -2, -1, 1, 2, 3, 4, 5]).reshape(K, K)
        self.da = self.rng.choice([-2, -1, 1, 2], (UNITS, UNITS))

    def nudged(self, values: np.ndarray, cell: tuple[int, int]) -> str:
        """Check a gradient with the forward pass alone."""
        before = convolve(self.x[None, None], self.w[None, None])
        values[cell] += 1
        after = convolve(self.x[None, None], self.w[None, None])
        values[cell] -= 1
        change = num(((after - before) * self.da).sum(), 0)
        return f"Check: add 1 to this {self.of} and run forwards, and Σ δ a changes by <b>{change}</b>."

    def weight_terms(self, dw: np.ndarray) -> tuple[str, list[str], list[str]]:
        i, j = self.weight
        terms = self.x[i : i + UNITS, j : j + UNITS] * self.da
        chooser = self.pick("weight", "Weight", dw.shape, grid(dw, "dE/dw", marked=[self.weight], cell=40))
        pictures = [
            panel("The inputs x that it multiplied", grid(self.x, "Inputs", marked=block(i, j, UNITS))),
            panel("× the deltas δ", grid(self.da, "Deltas")),
            panel("= the terms", grid(terms, "Terms")),
        ]
        totals = " + ".join(factor(total, 0) for total in terms.sum(axis=1))
        lines = [
            f"All {terms.size} units use w<sub>{i},{j}</sub>, so it has {terms.size} terms.",
            f"Row by row, ∂E/∂w<sub>{i},{j}</sub> = {totals} = {mark(num(terms.sum(), 0))}",
            self.nudged(self.w, self.weight),
        ]
        return panel("∂E/∂w: <b>pick a weight</b>", chooser), pictures, lines

    def input_terms(self, dx: np.ndarray) -> tuple[str, list[str], list[str]]:
        u, v = self.input
        padded, turned = np.pad(self.da, K - 1), self.w[::-1, ::-1]
        terms = padded[u : u + K, v : v + K] * turned
        used = [(i, j) for i, j in block(0, 0, K) if 0 <= u - i < UNITS and 0 <= v - j < UNITS][::-1]
        chooser = self.pick("input", "Input", dx.shape, grid(dx, "dE/dx", marked=[self.input], cell=32))
        lit = [(K - 1 - i, K - 1 - j) for i, j in used]
        pictures = [
            panel("The deltas δ, padded with zeros", grid(padded, "Padded deltas", marked=block(u, v, K))),
            panel("× the kernel, turned", grid(turned, "The kernel turned through 180 degrees", marked=lit)),
            panel("= the terms", grid(terms, "Terms", marked=lit)),
        ]
        symbols = " + ".join(f"δ<sub>{u - i},{v - j}</sub>w<sub>{i},{j}</sub>" for i, j in used)
        values = " + ".join(factor(terms[cell], 0) for cell in lit)
        lines = [
            f"∂E/∂x<sub>{u},{v}</sub> = {symbols}",
            f"= {values} = {mark(num(terms.sum(), 0))}",
            self.nudged(self.x, self.input),
        ]
        return panel("∂E/∂x: <b>pick an input</b>", chooser), pictures, lines

    def draw(self) -> str:
        dx, dw, _ = convolve_backward(self.da[None, None], self.x[None, None], self.w[None, None])
        self.keep_count("shuffles", self.shuffle, 10_000)
        self.keep("weight", 0, K - 1)  # only one of the two has a control at a time
        self.keep("input", 0, N - 1)
        of_weight = self.of == "weight"
        chooser, pictures, lines = self.weight_terms(dw[0, 0]) if of_weight else self.input_terms(dx[0, 0])
        kernel = grid(self.w, "The kernel", marked=[self.weight] if of_weight else [])
        grids = row(panel("The kernel w", kernel), chooser, *pictures)
        return self.frame(
            stack(tag("div", grids, style="min-height:238px"), legend()),  # so that the buttons keep still
            [
                self.choice("of", "The gradient of", {"a weight": "weight", "an input": "input"}),
                self.button("shuffle", "New numbers", self.shuffle),
            ],
            lines,
        )
