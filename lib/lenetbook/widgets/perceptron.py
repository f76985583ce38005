"""Chapter 1: one perceptron and its line, moved by the reader or by the learning rule."""

from functools import partial

import numpy as np

from lenetbook.widgets import links
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts import plane
from lenetbook.widgets.parts.curve import Plot
from lenetbook.widgets.parts.markup import mark, num, readout, stack, table, tag
from lenetbook.widgets.parts.plane import CORNERS, NAMES, TARGETS, listed, weighted_sum

START = (-0.5, 1.0, -1.0)  # where the chapter starts the learning rule
MOST = 10_000  # patterns that a link may try, and the largest weight in one
GRID = plane.Grid(-0.75, 1.75)  # wide enough for the lines that the rule tries


class Perceptron(Widget):
    title = "One perceptron, one line"
    task, reach = "AND", 3  # the sliders run from -reach to reach
    probe = GRID.cell(CORNERS[2])  # where the reader points

    def __init__(self, u: tuple[float, float, float] = (-1.5, 1, 1)) -> None:
        self.u = np.array(u, float)
        super().__init__()

    def changed(self) -> None:
        """The reader has moved a slider."""

    def sliders(self) -> list[str]:
        slider = partial(self.slider, show=partial(num, decimals=1), then=self.changed)
        labels = enumerate(["Bias u₀", "Weight u₁", "Weight u₂"])
        return [slider(f"u{i}", text, -self.reach, self.reach, 0.1, at=(self.u, i)) for i, text in labels]

    def line(self) -> Plot:
        plot = plane.plane("x", GRID.span, partial(weighted_sum, self.u))
        plane.boundary(plot, self.u)
        plane.arrow(plot, self.u)
        return plot

    def picture(self, plot: Plot, *key: str) -> tuple[str, str]:
        """The plane beside the same four patterns as a table, and their score."""
        targets, sums, point = TARGETS[self.task], weighted_sum(self.u, CORNERS), GRID.point(self.probe)
        plane.corners(plot, CORNERS, targets)
        plane.ring(plot, point, f"s = {num(float(weighted_sum(self.u, point)))}")
        drawn = plot.draw(f"The four patterns of {self.task}, and the perceptron's line")
        outputs, score = plane.verdicts(sums, targets)
        rows = [
            [NAMES[n], f"{x1:g}", f"{x2:g}", num(sums[n], 1), targets[n], outputs[n]]
            for n, (x1, x2) in enumerate(CORNERS)
        ]
        header = ["Pattern", "x₁", "x₂", "s", "Target", "o"]
        numbers = stack(
            table("Each pattern's sum and output", header, rows, plane.pattern_at(point)),
            readout(
                f"At x = {listed(point)}:",
                plane.worked(self.u, point),
                announce=not (self.playing or self.hovering),
            ),
        )
        views = {
            "Plane": self.pick("probe", "A place in the input space", GRID.shape, drawn),
            # Its width is fixed, or a longer sum would move the plane under the pointer.
            "Numbers": tag("div", numbers, style="width:440px;max-width:100%"),
        }
        return stack(self.panels("view", views), plane.legend(*key)), score

    def draw(self) -> str:
        picture, score = self.picture(self.line())
        return self.frame(picture, [*self.sliders(), self.choice("task", "Task", list(TARGETS))], [score])


class LearningPerceptron(Perceptron):
    title = "The learning rule, one pattern at a time"
    task = "OR"

    def __init__(self) -> None:
        self.restart()
        super().__init__(START)

    def restart(self) -> None:
        self.u, self.reach, self.probe = np.array(START), Perceptron.reach, GRID.cell(CORNERS[0])
        self.changed()

    def changed(self) -> None:
        self.playing = False
        self.history = [tuple(self.u)]  # the weights at the start, and after each pattern

    @property
    def turn(self) -> int:
        """Which pattern comes next."""
        return (len(self.history) - 1) % len(CORNERS)

    def errors(self, u: np.ndarray) -> np.ndarray:
        """y − o, for every pattern."""
        return np.array(TARGETS[self.task]) - (weighted_sum(u, CORNERS) > 0)

    def learn(self) -> None:
        self.probe = GRID.cell(CORNERS[self.turn])
        self.u = np.round(self.u + self.errors(self.u)[self.turn] * np.append(1, CORNERS[self.turn]), 9)
        self.history.append(tuple(self.u))
        self.reach = max(self.reach, int(np.ceil(np.abs(self.u).max())))
        self.playing = self.playing and bool(self.errors(self.u).any())

    def replay(self, given: object) -> None:
        """A link holds the starting weights, and how many patterns have been tried."""
        start, count = links.listed(given, "the starting weights and a count", 2)
        self.u, count = links.like(self.u, start, -MOST, MOST), links.number(count, 0, MOST, True)
        self.reach = max(self.reach, int(np.ceil(np.abs(self.u).max())))
        self.changed()
        for _ in range(count):
            self.learn()

    def working(self) -> list[str]:
        """What the rule did with the last pattern."""
        if len(self.history) == 1:
            return [
                "Press Next pattern to try the rule on A.",
                "To start elsewhere, use the sliders under More.",
            ]
        passes, n = divmod(len(self.history) - 2, len(CORNERS))
        before = np.array(self.history[-2])
        y, error = TARGETS[self.task][n], self.errors(before)[n]
        which = f"Pass {passes + 1}, pattern <b>{NAMES[n]}</b>"
        said = f"{which}: the output was {y - error}, and the target is {y}."
        if not error:
            return [said, "That is right, so nothing changes."]
        change = f"{'+' if error > 0 else '−'} {listed(np.append(1, CORNERS[n]))}"
        return [said, f"u = {listed(before)} {change} = {mark(listed(self.u))}"]

    def outlook(self) -> str:
        if not self.errors(self.u).any():
            return "<b>Finished.</b> The weights will not change again."
        starts = self.history[:: len(CORNERS)]
        if starts[-1] in starts[:-1]:
            first = starts.index(starts[-1]) + 1
            return f"<b>A cycle.</b> The weights have returned to those that began pass {first}."
        return f"Next: pattern {NAMES[self.turn]}."

    def draw(self) -> str:
        self.keep_as("run", [self.history[0], len(self.history) - 1], self.replay)
        self.keep("reach", Perceptron.reach, MOST)
        plot = self.line()
        if len(set(self.history[-2:])) == 2:  # the last pattern changed the weights
            plane.boundary(plot, np.array(self.history[-2]), active=False)
        unsolved = bool(self.errors(self.u).any())
        picture, score = self.picture(plot, "grey line: before the correction")
        return self.frame(
            picture,
            [
                self.play(self.learn, pause_ms=900)
                if unsolved
                else self.button("play", "Play", self.learn, False),
                self.button("next", "Next pattern", self.learn, unsolved),
                self.button("restart", "Start again", self.restart),
                self.choice("task", "Task", list(TARGETS), then=self.restart),
            ],
            [*self.working(), f"{score} {self.outlook()}"],
            more=self.sliders(),
        )
