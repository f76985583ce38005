"""Chapter 19: the real LeNet-5, trained one batch at a time on a sample of MNIST."""

from collections.abc import Generator, Iterator

import numpy as np

from lenetbook import inputs, mnist, palette
from lenetbook.arrays import Params
from lenetbook.curvature import diagonal_curvature
from lenetbook.layers import A
from lenetbook.lenet5 import PROTOTYPES, LeNet5
from lenetbook.optim import SGD, DiagonalLM
from lenetbook.recipes import RECIPES
from lenetbook.train import train_step
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.curve import Plot, key
from lenetbook.widgets.parts.grid import legend
from lenetbook.widgets.parts.maps import gallery
from lenetbook.widgets.parts.markup import bar, num, panel, readout, row, stack
from lenetbook.widgets.parts.mosaic import mosaic

TRAINING, BATCH, PASSES = 1600, 16, 6  # the sample's other 400 digits are for validation
WINDOW = 25  # the curves average over this many steps, in which each validation digit is read once
RATES = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05)
LOSS = RECIPES["paper"].loss()
COLOURS = {"training": palette.NEUTRAL, "validation": palette.HIGHLIGHT}


class LiveTraining(Widget):
    title = "Train LeNet-5"

    def __init__(self) -> None:
        self.images, self.labels = mnist.sample("train")
        self.examples = [TRAINING + int(np.argmax(self.labels[TRAINING:] == digit)) for digit in range(10)]
        self.init, self.per_weight, self.rate = "sqrt", False, RATES.index(0.002)
        self.restart()
        super().__init__()

    def restart(self) -> None:
        self.net = LeNet5(0, self.init)
        self.history: list[tuple[float, int, int]] = []  # each step's loss and both counts of mistakes
        self.steps = self.train()
        self.playing = self.finished = False

    def curvature(self) -> Generator[None, None, Params]:
        """Measured on 96 digits, a batch at a time, so that the page stays responsive."""
        parts = []
        for start in range(0, 96, BATCH):
            parts.append(diagonal_curvature(self.net, self.images[start : start + BATCH]))
            yield
        return {name: np.mean([part[name] for part in parts], axis=0) for name in parts[0]}

    def train(self) -> Iterator[None]:
        optimiser: SGD | DiagonalLM = SGD(0.0)
        for _ in range(PASSES):
            if self.per_weight:
                optimiser = DiagonalLM(0.0, (yield from self.curvature()))
            for start in range(0, TRAINING, BATCH):
                first = TRAINING + start % (WINDOW * BATCH)
                batch, held = slice(start, start + BATCH), slice(first, first + BATCH)
                wrong = np.count_nonzero(self.net.predict(self.images[held]) != self.labels[held])
                optimiser.rate = RATES[self.rate]
                step = train_step(self.net, optimiser, self.images[batch], self.labels[batch], LOSS)
                self.history.append((step.loss, step.mistakes, int(wrong)))
                yield

    def step(self) -> None:
        try:
            next(self.steps)
        except StopIteration:
            self.playing, self.finished = False, True

    def averages(self) -> np.ndarray:
        """After each step: the loss and the two error rates in per cent, over the latest WINDOW steps."""
        totals = np.cumsum(np.reshape(self.history, (-1, 3)), axis=0)
        totals[WINDOW:] = totals[WINDOW:] - totals[:-WINDOW]
        counts = np.minimum(np.arange(1, len(totals) + 1), WINDOW)
        return totals / counts[:, None] * [1, 100 / BATCH, 100 / BATCH]

    def curves(self, averages: np.ndarray) -> str:
        plot = Plot((0, PASSES), (1, 110), "passes", "error, %", (330, 230), log_y=True)
        passes = np.arange(1, len(averages) + 1) * BATCH / TRAINING
        for errors, colour in zip(averages.T[1:], COLOURS.values(), strict=True):
            plot.line(passes[::3], np.maximum(errors[::3], 1), colour)
        if not self.history:
            plot.note(PASSES / 2, 18, "Press Train")
        return stack(plot.draw("Training and validation error, by pass"), key(COLOURS))

    def status(self, averages: np.ndarray) -> list[str]:
        if not self.history:
            return ["The weights are random.", f"{TRAINING:,} digits are waiting, in batches of {BATCH}."]
        loss, training, validation = averages[-1]
        verdict = " <b>Worse than at the start.</b>" if loss > 1.5 * self.history[0][0] else ""
        return [
            f"{BATCH * len(self.history):,} patterns seen. Loss {num(loss, 1)}.{verdict}",
            f"Error: training {num(training, 1)}%, validation <b>{num(validation, 1)}%</b>",
        ]

    def draw(self) -> str:
        averages, digits = self.averages(), self.images[self.examples]
        states = self.net.forward(inputs.prepare(digits)).after["F6"].reshape(10, 12, 7)
        kernels = self.net.params["C1.weight"][:, 0]
        again = self.restart
        return stack(
            bar(
                self.choice("init", "Start", {"±1/√F": "sqrt", "±2.4/F": "literal"}, then=again),
                self.choice("per_weight", "Rates", {"one": False, "per weight": True}, then=again),
                self.slider("rate", "Rate η", 0, len(RATES) - 1, show=lambda i: f"{RATES[i]:g}"),
            ),
            bar(
                self.button("play", "Done", again, False) if self.finished else self.play(self.step, "Train"),
                self.button("restart", "Start again", again),
            ),
            row(
                self.curves(averages),
                stack(
                    panel(
                        f"C1's kernels (full colour: ±{num(np.abs(kernels).max())})",
                        gallery(kernels, "Kernel", width=40),
                    ),
                    panel(
                        "Ten validation digits, and F6 for each",
                        mosaic(digits, 10, "The digits 0 to 9", width=310, ink=True),
                        mosaic(states, 10, "F6's states for each digit", width=310, limit=A),
                    ),
                    panel(
                        "The prototypes",
                        mosaic(PROTOTYPES.reshape(10, 12, 7), 10, "The prototypes", width=310, limit=A),
                    ),
                    legend(),
                ),
            ),
            readout(*self.status(averages), announce=not self.playing),
        )
