"""Chapter 21: the recorded runs, one change at a time."""

import numpy as np

from lenetbook import experiments, palette
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.curve import Plot, key
from lenetbook.widgets.parts.markup import mark, num, panel, readout, stack, table

# What each change replaces, and what it puts there.
PARTS = {
    "ReLU": ("squashing", "ReLU"),
    "max pooling": ("subsampling", "max pooling"),
    "dense C3": ("Table I", "all 96 kernels in C3"),
    "softmax": ("prototypes", "dense output"),
    "Adam": ("SGD", "Adam"),
    "distortions": ("plain digits", "distorted digits"),
}
COLOURS = {"before": palette.NEUTRAL, "after": palette.HIGHLIGHT}
SIZE = 380, 250  # of each plot


class OneChange(Widget):
    title = "From 1998 to today, one change at a time"

    def __init__(self) -> None:
        self.entries = experiments.load("modernise")
        self.change = 0  # how many have been made
        super().__init__()

    def overview(self) -> str:
        """Every seed's final error, for the steps so far."""
        finals = 100 * np.array([entry.final for entry in self.entries])
        span = (0.4, float(finals.max()) + 0.1)
        plot = Plot((-0.5, len(finals) - 0.5), span, "changes made", "final test error, %", SIZE)
        so_far = finals[: self.change + 1]
        plot.line(range(len(so_far)), so_far.mean(axis=1), palette.NEUTRAL, 1)
        for step, errors in enumerate(so_far):
            colour = COLOURS["after" if 0 < step == self.change else "before"]
            places = step + np.linspace(-0.14, 0.14, len(errors))
            plot.points(places, errors, colour, 4.5 if self.change - step <= 1 else 2.5)
        return plot.draw("The final test error of every seed, after each change so far")

    def curves(self, pair: list[experiments.Entry]) -> str:
        plot = Plot((0, pair[0].passes), (0, 4), "passes", "test error, %", SIZE)
        for entry, colour in zip(pair, COLOURS.values(), strict=False):
            for errors in entry.test_errors:
                passes = np.linspace(0, entry.passes, len(errors) + 1)[1:]
                plot.line(passes, 100 * np.array(errors), colour, 1.5)
        return plot.draw("Test error during training, for each seed, before and after the change")

    def design(self) -> str:
        """Each part as it now is, with the latest change marked."""
        parts = []
        for step, entry in enumerate(self.entries[1:], start=1):
            old, new = PARTS[entry.name]
            latest = mark(f"{old} → <b>{new}</b>")
            parts.append(latest if step == self.change else new if step < self.change else old)
        return f"With {', '.join(parts)}."

    def draw(self) -> str:
        pair = self.entries[max(self.change - 1, 0) : self.change + 1]  # at first there is only a "before"
        changes = {
            f"{step}. {entry.name}" if step else "none": step for step, entry in enumerate(self.entries)
        }
        rows = [
            [name, f"{e.parameters:,}", f"{e.rate:g}", ", ".join(num(100 * error) for error in e.final)]
            for name, e in zip(COLOURS, pair, strict=False)
        ]
        if not self.change:
            rows.append(["after", "?", "?", "?"])
        plots = {"At the end": self.overview(), "During training": self.curves(pair)}
        return stack(
            self.panels("view", {name: panel(name, plot) for name, plot in plots.items()}),
            key(COLOURS),
            self.choice("change", "Make the changes, up to", changes),
            table("The two sets of runs", ["Runs", "Parameters", "Rate", "Errors, %"], rows, marked=1),
            readout(verdict(pair), self.design()),
        )


def verdict(pair: list[experiments.Entry]) -> str:
    before, after = 100 * pair[0].final, 100 * pair[-1].final
    if len(pair) == 1:
        return f"Mean: <b>{num(before.mean())}%</b>, for the paper's network and plain SGD."
    overlap = "overlap" if after.min() <= before.max() and before.min() <= after.max() else "do not overlap"
    return f"Mean: {num(before.mean())}% → <b>{num(after.mean())}%</b>. The two sets of runs {overlap}."
