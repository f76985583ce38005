"""Chapter 16: how the rubbish class's penalty decides which digits training still pulls on."""

import numpy as np

from lenetbook import palette
from lenetbook.losses import softmax
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.curve import Plot, key
from lenetbook.widgets.parts.markup import columns, mark, num, panel, stack

DIGITS = 100  # drawn as dots
LARGEST = 50  # of j, and of the penalties on the plot
AXES = "correct penalty y<sub>D</sub>", "pull, 1 − p<sub>D</sub>"


class RubbishClass(DigitWidget):
    title = "The MAP loss: which digits does it pull on?"

    def start(self) -> None:
        self.j = 4
        self.y = self.net.outputs(self.images[: max(DIGITS, self.index + 1)])

    def draw(self) -> str:
        p = softmax(-np.column_stack([self.y, np.full(len(self.y), self.j)]))
        correct = np.arange(len(p)), self.labels[: len(p)]
        penalty, pull = self.y[correct], 1 - p[correct]

        plot = Plot((-1, LARGEST + 1), (-0.05, 1.08), *AXES, (360, 260))
        along, placed = np.linspace(0, LARGEST, 201), penalty.clip(max=LARGEST)
        plot.line([0, LARGEST], [1, 1], palette.NEUTRAL, dashed=True)
        plot.line(along, 1 / (1 + np.exp(self.j - along)), palette.NEGATIVE)
        plot.points(placed[:DIGITS], pull[:DIGITS], "currentColor", 2)
        plot.points(placed[self.index], pull[self.index], radius=5)
        curves = key({"MSE": palette.NEUTRAL, "MAP, with no rival digit": palette.NEGATIVE}, dashed=("MSE",))

        shares = dict(zip([*"0123456789", "rubbish"], p[self.index].tolist(), strict=True))
        label = self.labels[self.index]
        picture = plot.draw(f"The pull rises from 0 to 1 as the penalty passes {self.j}")
        pulls = panel(f"Each dot is one of {DIGITS} test digits", picture, curves)
        chart = bars(shares, "Probabilities", 1, marked=str(label))
        return self.frame(
            columns(
                stack(pulls, self.slider("j", "Rubbish penalty <i>j</i>", 1, LARGEST)),
                stack(self.digit_chooser(), panel("This digit is the green dot. Its probabilities:", chart)),
            ),
            [],
            [
                f"This digit: y<sub>{label}</sub> = {num(penalty[self.index], 1)}, and the pull is"
                f" 1 − {num(1 - pull[self.index])} = {mark(num(pull[self.index]))}",
                f"The pull is under 0.1 for <b>{(pull[:DIGITS] < 0.1).sum()}</b> of the {DIGITS} digits.",
            ],
        )
