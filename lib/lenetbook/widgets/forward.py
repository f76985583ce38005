"""Chapter 2: forward propagation, one term at a time."""

from functools import partial

import numpy as np

from lenetbook import mlp
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.grid import legend, numbers
from lenetbook.widgets.parts.markup import factor, mark, num, panel, stack
from lenetbook.widgets.parts.network import LETTERS, Edge, Flow, network
from lenetbook.widgets.parts.sums import equals

ACTIVATIONS = {1: "tanh", 2: "σ"}
SPARE = [0.3, -0.8, 0.5, -0.2, -0.4, 0.6, -0.7]  # repeated, for the weights that the example does not have


class Flowing(Widget):
    """Numbers travel when the player moves. A step that is pointed at, or clicked, is a still picture."""

    counter: str  # the attribute that the player moves

    def set_off(self) -> None:
        self.departure: int = getattr(self, self.counter)

    def link(self) -> dict[str, str]:
        self.set_off()  # a link moves the player, however the reader reached this step
        return super().link()


class ForwardSteps(Flowing):
    title = "Forward propagation, term by term"
    counter = "term"

    def __init__(self, d: int = 2, p: int = 2, c: int = 2) -> None:
        self.d, self.p, self.c = d, p, c
        self.rebuild()
        super().__init__()

    def rebuild(self) -> None:
        """A new node adds a row or a column, and leaves the other weights as they were."""
        largest = max(4, self.d, self.p, self.c)
        U = np.resize(SPARE, (2, largest, largest + 1))
        U[:, :2, :3] = mlp.example()[0]
        self.U = [U[0, : self.p, : self.d + 1], U[1, : self.c, : self.p + 1]]
        self.x = np.resize([2.0, -1.0, 0.5, -1.5], self.d)
        self.terms: list[Edge] = [
            (layer, j + 1, i) for layer, weights in enumerate(self.U, 1) for j, i in np.ndindex(weights.shape)
        ]
        self.term = 2  # counted from 1
        self.set_off()

    def jump(self, layer: int, j: int, i: int) -> str:
        label = f"U{layer}, to node {j} from node {i}"
        return self.option("term", self.terms.index((layer, j, i)) + 1, label)

    def finish(self, layer: int, j: int) -> str:
        """A node leads to its last term."""
        return self.jump(layer, j, self.U[layer - 1].shape[1] - 1) if layer and j else ""

    def matrix(self, layer: int) -> str:
        weights, (now, j, i) = self.U[layer - 1], self.terms[self.term - 1]
        rows, across = weights.shape
        grid = numbers(
            weights,
            f"The matrix U{layer}",
            decimals=1,
            limit=1,
            cell=50,
            marked=[(j - 1, i)] if now == layer else [],
            top=[f"{LETTERS[layer - 1]}<sub>{c}</sub>" for c in range(across)],
            left=[f"{LETTERS[layer]}<sub>{r + 1}</sub>" for r in range(rows)],
            action=lambda r, c: self.jump(layer, r + 1, c),
        )
        return panel(f"<b>U<sup>{layer}</sup></b>, {rows} × {across}", grid)

    def diagram(self, trace: mlp.Trace, width: int, height: int) -> str:
        layer, j, i = edge = self.terms[self.term - 1]
        u, below = self.U[layer - 1][j - 1], mlp.with_one(trace.values[layer - 1])
        waiting = {(depth, node) for depth, node, _ in self.terms[self.term :]}
        known = [
            [None if (depth, node) in waiting else value for node, value in enumerate(values.tolist(), 1)]
            for depth, values in enumerate(trace.values)
        ]
        return network(
            self.U,
            known,
            f"A {self.d}-{self.p}-{self.c} network, with the weight u{layer}_{j}{i} lit",
            nodes=[(layer, j)],
            step=self.departure,
            edges=[(layer, j, k) for k in range(i + 1)],
            flows=[Flow(edge, below[i], u[i] * below[i])],
            total=u[: i + 1] @ below[: i + 1],
            action=self.finish,
            width=width,
            height=height,
        )

    def arithmetic(self, trace: mlp.Trace) -> list[str]:
        layer, j, i = self.terms[self.term - 1]
        u, below = self.U[layer - 1][j - 1], mlp.with_one(trace.values[layer - 1])
        source, letter = LETTERS[layer - 1], LETTERS[layer]
        symbols, values = [], []
        for k in range(len(u)):
            symbols.append(mark(f"u<sup>{layer}</sup><sub>{j}{k}</sub>{source}<sub>{k}</sub>", k == i))
            decimals = 0 if k == 0 else 1 if layer == 1 else 3
            values.append(mark(f"{factor(u[k], 1)}×{factor(below[k], decimals)}", k == i))
        total, node, left = u[: i + 1] @ below[: i + 1], f"{letter}<sub>{j}</sub>", len(u) - 1 - i
        value = (
            f"{node} = {ACTIVATIONS[layer]}({num(total, 3)}) = <b>{num(trace.values[layer][j - 1], 3)}</b>"
        )
        return [
            f"{letter}sum<sub>{j}</sub> = {' + '.join(symbols)}",
            f"{'So far' if left else 'In all'}: {equals(' + '.join(values[: i + 1]), total, 3)}",
            f"{node} waits for {left} more term{'s' * (left > 1)}." if left else value,
        ]

    def draw(self) -> str:
        trace, count = mlp.forward(self.U, self.x), len(self.terms)
        diagram = self.responsive(
            partial(self.diagram, trace, 620, 360), partial(self.diagram, trace, 314, 250)
        )
        inputs = [
            self.slider(
                f"x{i + 1}", f"x<sub>{i + 1}</sub>", -3, 3, 0.1, show=partial(num, decimals=1), at=(self.x, i)
            )
            for i in range(self.d)
        ]
        matrices = stack(self.matrix(1), self.matrix(2), legend(1, 0))
        return self.frame(
            self.panels("view", {"Network": diagram, "Matrices": matrices}),
            [
                self.player(
                    "term",
                    "Term",
                    1,
                    count,
                    pace=(0.35, 0.7, 2),
                    show=lambda n: f"{n} of {count}",
                    then=self.set_off,
                ),
                self.slider("p", "Hidden nodes p", 1, 4, then=self.rebuild),
            ],
            self.arithmetic(trace),
            more=[
                self.slider("d", "Inputs d", 1, 4, then=self.rebuild),
                self.slider("c", "Outputs c", 1, 4, then=self.rebuild),
                *inputs,
            ],
        )
