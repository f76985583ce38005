"""What the widgets that train a small MLP on points in a plane share."""

from typing import NamedTuple

import numpy as np

from lenetbook import palette, toy
from lenetbook.arrays import Array
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.curve import Plot, key
from lenetbook.widgets.parts.markup import stack, tag

CURVES = {"training": palette.NEUTRAL, "validation": palette.HIGHLIGHT}
DRAWN = 120  # the most points on a curve


class Score(NamedTuple):
    training_loss: float
    validation_loss: float
    training_error: float
    validation_error: float


def plane(values: Array, X: Array, labels: Array, label: str, width: int = 290) -> str:
    """`values`, one for each point of a `toy.grid`, as colours behind the patterns X."""
    span = (-toy.REACH, toy.REACH)
    plot = Plot(span, span, "x<sub>1</sub>", "x<sub>2</sub>", (width, width - 10))
    side = round(len(values) ** 0.5)
    plot.shade(values.reshape(side, side), 1)
    for which, colour in enumerate([palette.NEGATIVE, palette.POSITIVE]):
        x1, x2 = X[labels == which].T
        plot.points(x1, x2, colour, radius=2.6, square=not which)
    return plot.draw(label)


class Trainer(Widget):
    """Subclasses write `reset` and `one_pass`, each of which ends by adding a `Score` to `history`."""

    history: list[Score]
    last_pass: int
    follows: tuple[str, ...] = ()  # the controls that change a run without resetting it

    def reset(self) -> None:
        raise NotImplementedError

    def one_pass(self) -> None:
        raise NotImplementedError

    @property
    def passes(self) -> int:
        return len(self.history) - 1

    def advance(self, passes: int) -> None:
        for _ in range(min(passes, self.last_pass - self.passes)):
            self.one_pass()
        if self.passes == self.last_pass:
            self.playing = False

    def transport(self, passes_per_frame: int) -> str:
        """Play, step and reset. Playing a finished run starts it again."""
        self.keep_count("passes", self.one_pass, self.last_pass, self.follows)

        def frame() -> None:
            if self.passes == self.last_pass:
                self.reset()
            self.advance(passes_per_frame)

        def stop_and_reset() -> None:
            self.playing = False
            self.reset()

        return tag(
            "div",
            self.play(frame),
            self.button("step", "Step", lambda: self.advance(1), self.passes < self.last_pass),
            self.button("reset", "Reset", stop_and_reset),
            tag("span", f"Pass <b>{self.passes:,}</b>", style="min-width:6em"),
            class_="lw-toggle",
        )

    def loss_plot(self, passes: int, top: float, size: tuple[int, int]) -> Plot:
        plot = Plot((0, passes), (0, top), "pass", "loss", size)
        shown = np.linspace(0, self.passes, min(len(self.history), DRAWN)).round().astype(int)
        scores = [self.history[i] for i in shown]
        for column, colour in enumerate(CURVES.values()):
            losses = [score[column] for score in scores]
            plot.line(shown, losses, colour, dashed=column == 0)
            plot.points(self.passes, losses[-1], colour, radius=3)
        return plot


def with_key(plot: Plot) -> str:
    return stack(plot.draw("Training and validation loss after each pass"), key(CURVES, dashed=("training",)))
