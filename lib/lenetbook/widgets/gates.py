"""Chapter 22: type a formula, and step through its forward and backward passes."""

from functools import partial
from html import escape
from math import isclose
from typing import NamedTuple

from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.formula import LONGEST, Formula
from lenetbook.widgets.parts.graph import Box, Graph, figures
from lenetbook.widgets.parts.markup import bar, mark, stack, tag

TRIED = ["o = sigmoid(w * x - b); E = (o - y)^2", "log(-a)", "a +", "a * a"]  # by the tests
STARTING_VALUES = (2.0, 3.0, 4.0, 1.0, 0.5, -1.0)
MISTAKES = {
    "none": "none",
    "replace, do not add": "replace",
    "send too early": "early",
    "do not zero": "stale",
}
OPENINGS = {
    "none": "Every other gradient starts at 0.",
    "replace": "Each share will replace the gradient that is there.",
    "early": "A value will send its shares without waiting for all of its own.",
    "stale": "Every other gradient is left over from the last backward pass.",
}
LONGEST_TITLE, NUDGE = 14, 1e-6
Slopes = list[tuple[float, ...]]


class Moment(NamedTuple):
    """The backward pass, just after one gate has sent its shares."""

    place: int
    grads: list[float]
    sums: list[str]  # the arithmetic of each share


class Gates(Widget):
    title = "Gradients, one gate at a time"

    def __init__(self, formula: str = "s = a + b; m = max(c, 0); E = s * m") -> None:
        self.typed, self.formula, self.mistake = formula, Formula(formula), "none"
        self.given: dict[str, float] = {}
        self.read()
        super().__init__()

    def read(self) -> None:
        try:
            self.formula, self.problem = Formula(self.typed), ""
        except ValueError as error:
            self.problem = f"{error} The picture still shows the last formula."
            return
        self.step = len(self.formula.gates)
        starts = zip(self.formula.inputs, STARTING_VALUES, strict=False)
        self.given = {name: self.given.get(name, value) for name, value in starts}

    def left_out(self) -> str:
        return "the last formula that could be read" * bool(self.problem)

    def turn_back(self) -> None:
        self.step = max(self.step, len(self.formula.gates) + 1)

    def go_to(self, place: int) -> None:
        """The step at which this gate works, in the pass that is on show."""
        gates, self.playing = self.formula.gates, False
        is_forwards = self.step <= len(gates)
        self.step = 1 + (gates.index(place) if is_forwards else len(gates) + 1 + self.order().index(place))

    def order(self) -> list[int]:
        """The gates' turns. To send too early, take whichever is nearest to the result."""
        gates, values = self.formula.gates[::-1], self.formula.values
        distance = {gates[0]: 0}
        for place in gates:
            for i in values[place].inputs:
                distance[i] = min(distance.get(i, len(values)), distance[place] + 1)
        return sorted(gates, key=lambda place: (distance[place], place)) if self.mistake == "early" else gates

    def backward(self, slopes: Slopes, left_over: list[float]) -> list[Moment]:
        values, grads = self.formula.values, [*left_over[:-1], 1.0]
        moments = [Moment(len(values) - 1, list(grads), [])]
        for place in self.order():
            sums = []
            for i, slope in zip(values[place].inputs, slopes[place], strict=True):
                old = [] if self.mistake == "replace" else [grads[i]]
                grads[i] = sum(old) + grads[place] * slope
                terms = " + ".join([*map(figures, old), f"{_factor(grads[place])} × {_factor(slope)}"])
                if values[i].name:
                    sums.append(f"{values[i].name}.grad = {terms} = <b>{figures(grads[i])}</b>")
            moments.append(Moment(place, list(grads), sums))
        return moments

    def verdict(self, grads: list[float]) -> str:
        """Whether nudging agrees."""

        def result(name: str, nudge: float) -> float:
            return self.formula.forward(self.given | {name: self.given[name] + nudge})[0][-1]

        wrong = []
        for (name, *_), grad in zip(self.formula.values, grads, strict=True):
            if name in self.given:
                try:
                    up, down = result(name, NUDGE), result(name, -NUDGE)
                except ValueError:
                    return "These inputs are too near the edge of the formula's range to check by nudging."
                measured = (up - down) / (2 * NUDGE)
                if not isclose(grad, measured, rel_tol=1e-3, abs_tol=1e-8 * max(1, abs(up))):
                    wrong.append(f"{figures(measured)} for {name}")
        careful = self.mistake == "none"
        if not wrong:
            why = " Here, the mistake does not change them." * (not careful)
            return f"Nudging each input gives the same gradients.{why}"
        why = " The formula has a corner here, or bends too sharply to measure." * careful
        return f"{mark('Nudging disagrees')}: it gives {', '.join(wrong)}.{why}"

    def heading(self, place: int) -> str:
        return f"{self.formula.values[place].name} = {self.formula.written(place)}"

    def forwards(self, known: list[float]) -> tuple[int | None, list[str]]:
        """The box to mark, and the readout."""
        if not self.step:
            return None, ["Only the inputs have values so far.", "Each step works out one gate."]
        lit = self.formula.gates[self.step - 1]
        then = "The backward pass comes next." if lit == len(known) - 1 else "Each step works out one gate."
        return lit, [f"<b>Forwards.</b> {self.heading(lit)} = <b>{figures(known[lit])}</b>", then]

    def backwards(self, slopes: Slopes) -> tuple[Moment, list[str]]:
        moments = self.backward(slopes, [0.0] * len(slopes))
        if self.mistake == "stale":
            moments = self.backward(slopes, moments[-1].grads)
        now = moments[self.step - len(moments)]
        if now is moments[0]:
            result = self.formula.values[-1].name
            return now, [f"<b>Backwards.</b> {result}.grad = <b>1</b>", OPENINGS[self.mistake]]
        line = f"<b>Backwards.</b> {'; '.join(now.sums) or 'This gate reads only constants.'}"
        then = f"Each share is {self.formula.values[now.place].name}.grad × the slope on the wire."
        return now, [line, self.verdict(now.grads) if now is moments[-1] else then]

    def draw(self) -> str:
        formula, problem, count = self.formula, self.problem, len(self.formula.gates)
        known = [self.given.get(value.name, value.constant) for value in formula.values]
        lit: int | None = None
        grads: list[float] = []
        unknown, notes, lines = formula.gates, [], ["Change the inputs or the formula."]
        try:
            known, slopes = formula.forward(self.given)
        except ValueError as error:
            problem = problem or str(error)
        else:
            unknown = formula.gates[self.step :]
            if self.step <= count:
                lit, lines = self.forwards(known)
            else:
                (lit, grads, _), lines = self.backwards(slopes)
                notes = [f"×{figures(slope)}" for slope in slopes[lit] if self.step > count + 1]

        boxes = []
        for place, (name, gate, inputs, _) in enumerate(formula.values):
            title = self.heading(place) if gate else name or "constant"
            title = f"{name}: {gate.sign}" if gate and len(title) > LONGEST_TITLE else title
            value = "?" if place in unknown else figures(known[place])
            grad, go = figures(grads[place]) if grads and name else "", partial(self.go_to, place)
            action = self.action(f"gate{place}", f"Go to {title}", go, hover=True) if gate else ""
            boxes.append(Box(title, value, grad, inputs, action))
        picture = self.responsive(
            lambda: Graph(boxes).draw(lit, notes), lambda: Graph(boxes, upright=True).draw(lit, notes)
        )
        entry = self.text(
            "typed", "Formula (then press Enter)", TRIED, longest=LONGEST, width=38, then=self.read
        )
        numbers = [
            self.number(f"at_{name}", name, -100, 100, 0.1, at=(self.given, name)) for name in self.given
        ]
        mistake = self.choice("mistake", "Make a mistake", MISTAKES, menu=True, then=self.turn_back)
        last = 2 * count + 1
        player = self.player("step", "Step", 0, last, pace=(0.25, 0.5, 1.5), show=lambda n: f"{n} of {last}")
        refusal = tag("div", escape(problem), class_="lw-refusal", role="alert")
        return stack(self.frame(picture, [player, mistake], lines), bar(entry, *numbers), refusal)


def _factor(number: float) -> str:
    return f"({figures(number)})" if number < 0 else figures(number)
