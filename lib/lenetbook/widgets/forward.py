"""Chapter 2: forward propagation, one term at a time."""

from functools import partial

import numpy as np

from lenetbook import mlp
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.grid import legend, numbers
from lenetbook.widgets.parts.markup import bar, factor, mark, num, panel, readout, row, stack
from lenetbook.widgets.parts.network import Edge, network

LETTERS = "xzo"
ACTIVATIONS = {1: "tanh", 2: "σ"}


class ForwardSteps(Widget):
    title = "Forward propagation, term by term"

    def __init__(self, d: int = 2, p: int = 2, c: int = 2) -> None:
        self.d, self.p, self.c = d, p, c
        self.rebuild()
        super().__init__()

    def rebuild(self) -> None:
        self.U, x, _ = mlp.example()
        if (self.d, self.p, self.c) != (2, 2, 2):
            rng = np.random.default_rng(2)
            shapes = [(self.p, self.d + 1), (self.c, self.p + 1)]
            self.U = [rng.integers(1, 10, shape) * rng.choice([-0.1, 0.1], shape) for shape in shapes]
            x = np.resize([2.0, -1.0, 0.5, -1.5], self.d)
        self.trace = mlp.forward(self.U, x)
        self.terms: list[Edge] = [
            (layer, j + 1, i) for layer, weights in enumerate(self.U, 1) for j, i in np.ndindex(weights.shape)
        ]
        self.step = 1

    def go(self, step: int) -> None:
        self.step = step

    def known(self, layer: int) -> list[float | None]:
        """A layer's values, as far as they have been worked out."""
        values = self.trace.values[layer].tolist()
        if layer == 0:
            return values
        last = self.U[layer - 1].shape[1] - 1
        return [v if (layer, j, last) <= self.terms[self.step] else None for j, v in enumerate(values, 1)]

    def matrix(self, layer: int) -> str:
        weights = self.U[layer - 1]
        rows, columns = weights.shape
        now, j, i = self.terms[self.step]

        def jump(r: int, c: int) -> str:
            label = f"U{layer}, to node {r + 1} from node {c}"
            return self.action(
                f"u{layer}{r}{c}", label, partial(self.go, self.terms.index((layer, r + 1, c)))
            )

        grid = numbers(
            weights,
            f"The matrix U{layer}",
            decimals=1,
            limit=1,
            cell=46,
            marked=[(j - 1, i)] if now == layer else [],
            top=[f"{LETTERS[layer - 1]}<sub>{c}</sub>" for c in range(columns)],
            left=[f"{LETTERS[layer]}<sub>{r + 1}</sub>" for r in range(rows)],
            action=jump,
        )
        return panel(f"<b>U<sup>{layer}</sup></b>, {rows} × {columns}", grid)

    def arithmetic(self) -> str:
        layer, j, i = self.terms[self.step]
        u, below = self.U[layer - 1][j - 1], mlp.with_one(self.trace.values[layer - 1])
        source, letter = LETTERS[layer - 1], LETTERS[layer]
        total, node = f"{letter}sum<sub>{j}</sub>", f"{letter}<sub>{j}</sub>"
        symbols, values = [], []
        for k in range(len(u)):
            symbols.append(mark(f"u<sup>{layer}</sup><sub>{j}{k}</sub>{source}<sub>{k}</sub>", k == i))
            decimals = 0 if k == 0 else 1 if layer == 1 else 3
            values.append(mark(f"{factor(u[k], 1)}×{factor(below[k], decimals)}", k == i))
        so_far = num(u[: i + 1] @ below[: i + 1], 3)
        if i < len(u) - 1:
            result = f"Total so far: <b>{so_far}</b>"
        else:
            value = num(self.trace.values[layer][j - 1], 3)
            result = f"= {so_far}, so {node} = {ACTIVATIONS[layer]}({so_far}) = <b>{value}</b>"
        return readout(f"{total} = {' + '.join(symbols)}", f"= {' + '.join(values)}", result)

    def draw(self) -> str:
        layer, j, i = self.terms[self.step]
        count = len(self.terms)
        picture = network(
            self.U,
            [self.known(depth) for depth in range(3)],
            f"A {self.d}-{self.p}-{self.c} network, with the weight u{layer}_{j}{i} lit",
            nodes=[(layer, j)],
            edges=[(layer, j, i)],
            width=360,
        )
        return stack(
            bar(
                self.slider("d", "Inputs d", 1, 4, then=self.rebuild),
                self.slider("p", "Hidden nodes p", 1, 4, then=self.rebuild),
                self.slider("c", "Outputs c", 1, 4, then=self.rebuild),
            ),
            bar(
                self.button("back", "← Back", partial(self.go, self.step - 1), self.step > 0),
                self.button("next", "Next →", partial(self.go, self.step + 1), self.step < count - 1),
                self.slider("step", "Term", 0, count - 1, show=lambda step: f"{step + 1} of {count}"),
            ),
            row(picture, stack(self.matrix(1), self.matrix(2), legend(1, 0))),
            self.arithmetic(),
        )
