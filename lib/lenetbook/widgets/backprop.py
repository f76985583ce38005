"""Chapter 4: backpropagation, one number at a time."""

from functools import partial
from itertools import product

import numpy as np

from lenetbook import mlp
from lenetbook.gradcheck import numeric_derivative
from lenetbook.widgets import links
from lenetbook.widgets.forward import ACTIVATIONS, Flowing
from lenetbook.widgets.parts.grid import legend, numbers
from lenetbook.widgets.parts.markup import factor, mark, num, panel, row, stack, tag
from lenetbook.widgets.parts.network import LETTERS, Edge, Flow, network
from lenetbook.widgets.parts.sums import equals

LARGEST = 9  # of an input or a weight that the reader types
WEIGHTS = {
    f"u{' ¹²'[layer]}{'₀₁₂'[j]}{'₀₁₂'[i]}": (layer, j, i)
    for layer, j, i in product((1, 2), (1, 2), (0, 1, 2))
}

# Each node's value. Then, from the last layer to the first, its deltas and its weights' gradients.
STEPS: list[tuple[str, int, int, int]] = [("value", layer, j, 0) for layer in (1, 2) for j in (1, 2)]
for _layer in (2, 1):
    STEPS += [("delta", _layer, j, 0) for j in (1, 2)]
    STEPS += [("gradient", _layer, j, i) for j in (1, 2) for i in (0, 1, 2)]
Working = tuple[list[str], list[Flow]]  # a step's arithmetic, and the numbers that it moves


def step_of(kind: str, layer: int, j: int, i: int = 0) -> int:
    """Steps are counted from 1."""
    return STEPS.index((kind, layer, j, i)) + 1


def indexed(letter: str, layer: int, *nodes: int) -> str:
    return f"{letter}<sup>{layer}</sup><sub>{''.join(map(str, nodes))}</sub>"


class BackpropSteps(Flowing):
    title = "Backpropagation, step by step"
    counter = "step"

    def __init__(self) -> None:
        self.chosen: Edge = (2, 1, 1)  # the weight in the number box
        self.rate = 0.5
        self.restart()
        super().__init__()

    def restart(self) -> None:
        self.U, self.x, self.y = mlp.example()
        self.step, self.playing = 1, False
        self.set_off()
        self.edited()

    def edited(self) -> None:
        """The step stays, so that the reader sees its numbers change."""
        self.losses: list[float] = []
        self.start = np.array(self.U)
        self.rates: list[float] = []  # of the updates since then
        self.propagate()

    def propagate(self) -> None:
        self.trace = mlp.forward(self.U, self.x)
        self.deltas, self.dU = mlp.backward(self.U, self.trace, self.y)
        self.losses.append(mlp.loss(self.trace, self.y))

    def update(self, rate: float) -> None:
        self.rates.append(rate)
        self.U = [weights - rate * gradient for weights, gradient in zip(self.U, self.dU, strict=True)]
        self.propagate()

    def replay(self, given: object) -> None:
        """A link holds the weights as they were last edited, and the rate of each update."""
        what = "the starting weights and a list of rates"
        start, rates = links.listed(given, what, 2)
        rates = [links.number(rate, 0.1, 2) for rate in links.listed(rates, what)]
        self.U = list(links.like(self.start, start, -100, 100))
        self.edited()
        for rate in rates:
            self.update(rate)

    def choose(self, weight: Edge) -> None:
        self.chosen, self.more = weight, True

    def editor(self) -> list[str]:
        number = partial(self.number, step=0.1, then=self.edited)
        layer, j, i = self.chosen
        return [
            *(number(f"x{n + 1}", f"Input x{'₁₂'[n]}", -LARGEST, LARGEST, at=(self.x, n)) for n in (0, 1)),
            *(number(f"y{n + 1}", f"Target y{'₁₂'[n]}", 0, 1, at=(self.y, n)) for n in (0, 1)),
            self.choice("chosen", "Weight", WEIGHTS, menu=True),
            number("weight", "Its value", -LARGEST, LARGEST, at=(self.U[layer - 1], (j - 1, i))),
            self.slider("rate", "Learning rate η", 0.1, 2, 0.1),
            self.button("reset", "Reset", self.restart),
        ]

    def value(self, layer: int, j: int) -> Working:
        u, below = self.U[layer - 1][j - 1], mlp.with_one(self.trace.values[layer - 1])
        node, letter = f"{LETTERS[layer]}<sub>{j}</sub>", LETTERS[layer - 1]
        symbols = " + ".join(f"{indexed('u', layer, j, i)}{letter}<sub>{i}</sub>" for i in range(3))
        terms = " + ".join(f"{factor(u[i], 3)}×{factor(below[i], 3)}" for i in range(3))
        result = num(self.trace.values[layer][j - 1], 3)
        return [
            f"<b>Forwards.</b> The sum of {node} is {symbols}",
            "= " + equals(terms, u @ below, 3),
            f"{node} = {ACTIVATIONS[layer]}({num(u @ below, 3)}) = {mark(result)}",
        ], [Flow((layer, j, i), below[i], u[i] * below[i]) for i in range(3)]

    def output_delta(self, k: int) -> Working:
        o, value = f"o<sub>{k}</sub>", num(self.trace.o[k - 1], 3)
        return [
            "<b>Rule 1.</b> An output's delta is its error times its slope.",
            f"{indexed('δ', 2, k)} = ({o} − y<sub>{k}</sub>) × {o}(1 − {o})",
            "= "
            + equals(
                f"({value} − {self.y[k - 1]:g}) × {value} × (1 − {value})", self.deltas[1][k - 1], 3, True
            ),
        ], []

    def hidden_delta(self, j: int) -> Working:
        symbols = " + ".join(indexed("δ", 2, k) + indexed("u", 2, k, j) for k in (1, 2))
        values = " + ".join(f"{factor(self.deltas[1][k], 3)}×{factor(self.U[1][k, j], 3)}" for k in (0, 1))
        back = zip((1, 2), self.deltas[1], self.U[1][:, j], strict=True)
        z = factor(self.trace.values[1][j - 1], 3)
        return [
            "<b>Rule 2.</b> Add up what comes back, and multiply by the slope.",
            f"{indexed('δ', 1, j)} = ({symbols}) × (1 − z<sub>{j}</sub>²)",
            "= " + equals(f"({values}) × (1 − {z}²)", self.deltas[0][j - 1], 3, True),
        ], [Flow((2, k, j), delta, delta * u, backwards=True, decimals=3) for k, delta, u in back]

    def gradient(self, layer: int, j: int, i: int) -> Working:
        source = mlp.with_one(self.trace.values[layer - 1])[i]
        name = f"{LETTERS[layer - 1]}<sub>{i}</sub>"
        analytic = self.dU[layer - 1][j - 1, i]
        numeric = numeric_derivative(
            lambda: mlp.loss(mlp.forward(self.U, self.x), self.y), self.U[layer - 1], (j - 1, i)
        )
        return [
            "<b>Rule 3.</b> The delta at the edge's end, times the value at its start.",
            f"∂E/∂{indexed('u', layer, j, i)} = {indexed('δ', layer, j)} × {name} = "
            + equals(f"{factor(self.deltas[layer - 1][j - 1], 3)} × {factor(source, 3)}", analytic, 3, True),
            f"To six places, <b>{num(analytic, 6)}</b>. Nudging the weight gives <b>{num(numeric, 6)}</b>.",
        ], [Flow((layer, j, i), source, analytic, decimals=3, by="δ")]

    def working(self) -> Working:
        kind, layer, j, i = STEPS[self.step - 1]
        if kind == "value":
            return self.value(layer, j)
        if kind == "gradient":
            return self.gradient(layer, j, i)
        return self.output_delta(j) if layer == 2 else self.hidden_delta(j)

    def matrices(self, layer: int, flows: list[Flow]) -> str:
        """A layer's weights, beside as much of their gradient as is known."""

        def jump(r: int, c: int) -> str:
            label = f"Work out the gradient of U{layer}, to node {r + 1} from node {c}"
            return self.option("step", step_of("gradient", layer, r + 1, c), label)

        def edit(r: int, c: int) -> str:
            label = f"Edit the weight of U{layer}, to node {r + 1} from node {c}"
            return self.action(f"edit{layer}{r}{c}", label, partial(self.choose, (layer, r + 1, c)))

        lit = [(j - 1, i) for (on, j, i), *_ in flows if on == layer]
        on_a_weight = STEPS[self.step - 1][0] == "gradient"
        top = [f"{LETTERS[layer - 1]}<sub>{i}</sub>" for i in range(3)]
        weights = numbers(
            self.U[layer - 1],
            f"The matrix U{layer}",
            limit=1,
            cell=41,
            marked=[] if on_a_weight else lit,
            top=top,
            left=[f"{LETTERS[layer]}<sub>{j}</sub>" for j in (1, 2)],
            action=edit,
        )
        gradient = numbers(
            self.dU[layer - 1],
            f"The gradient of U{layer}",
            decimals=3,
            limit=0.4,
            cell=48,
            marked=lit if on_a_weight else [],
            unknown=[(r, c) for r, c in np.ndindex(2, 3) if step_of("gradient", layer, r + 1, c) > self.step],
            top=top,
            action=jump,
        )
        name = f"<b>U<sup>{layer}</sup></b>"
        return row(panel(name, weights), panel(f"∂E/∂{name}", gradient))

    def visit(self, layer: int, j: int) -> str:
        """A node leads to its value on the way forwards, and to its delta on the way back."""
        if not (layer and j):
            return ""
        kind = "value" if STEPS[self.resting("step") - 1][0] == "value" else "delta"
        return self.option("step", step_of(kind, layer, j), f"Work out the {kind} of {LETTERS[layer]}{j}")

    def picture(self, flows: list[Flow], width: int, height: int) -> str:
        kind, layer, j, _ = STEPS[self.step - 1]
        known = [
            [None if depth and step_of("value", depth, n) > self.step else v for n, v in enumerate(values, 1)]
            for depth, values in enumerate(values.tolist() for values in self.trace.values)
        ]
        notes = {
            (depth, node): f"{indexed('δ', depth, node)} = {num(self.deltas[depth - 1][node - 1], 3)}"
            for done, depth, node, _ in STEPS[: self.step]
            if done == "delta"
        }
        drawn = network(
            self.U,
            known,
            "The 2-2-2 network, with each node's value inside it and its delta beside it",
            nodes=[(layer, j)],
            step=self.departure,
            edges=[flow.edge for flow in flows],
            flows=flows,
            notes=notes,
            total=self.trace.sums[layer - 1][j - 1] if kind == "value" else None,
            action=self.visit,
            width=width,
            height=height,
        )
        return tag("div", drawn, style="padding:0 16px 28px 0")

    def draw(self) -> str:
        (lines, flows), last = self.working(), len(STEPS)
        self.keep_as("run", [self.start, self.rates], self.replay)
        history = " → ".join(num(E, 4) for E in self.losses[-3:])
        picture = self.responsive(
            partial(self.picture, flows, 465, 340), partial(self.picture, flows, 298, 320)
        )
        matrices = stack(self.matrices(2, flows), self.matrices(1, flows), legend())
        outlook = "Every gradient is known." if self.step == last else "An update needs all twelve gradients."
        return self.frame(
            self.panels("view", {"Network": picture, "Matrices": matrices}),
            [
                self.player(
                    "step",
                    "Step",
                    1,
                    last,
                    pace=(0.3, 0.6, 1.5),
                    show=lambda n: f"{n} of {last}",
                    then=self.set_off,
                ),
                self.button("update", "Update", lambda: self.update(self.rate), self.step == last),
            ],
            [*lines, f"Updates: {len(self.rates)}. Loss E: <b>{history}</b>. {outlook}"],
            more=self.editor(),
        )
