"""Chapter 17: hide a square of the digit, and see what the right class's penalty does."""

import numpy as np

from lenetbook.arrays import Array
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.grid import box, heatmap, legend
from lenetbook.widgets.parts.markup import mark, num, panel, tag

STRIDE, PLACES = 4, 7  # each place costs a forward pass, and a slider has time for about fifty
FULL = 80  # the rise in the penalty that gets full colour


def hidden(size: int) -> Array:
    """(PLACES, 28): which rows, or columns, a cover hides at each place. The image's edge cuts it short."""
    centres = STRIDE * (np.arange(PLACES) + 0.5)
    return abs(np.arange(28) + 0.5 - centres[:, None]) < size / 2


class Covering(DigitWidget):
    title = "Which part of the digit does the answer need?"

    def start(self) -> None:
        self.size = 8
        self.measured: tuple[int, int] | None = None
        self.measure()
        self.place = divmod(int(self.y[..., self.labels[self.index]].argmax()), PLACES)

    def measure(self) -> None:
        """The ten penalties with the cover at every place. Where it hides no ink, they are as before."""
        if self.measured == (self.index, self.size):
            return
        self.measured, lines = (self.index, self.size), hidden(self.size)
        self.copies = self.image * ~(lines[:, None, :, None] & lines[None, :, None, :])
        changed = (self.copies != self.image).any(axis=(2, 3))
        self.whole = self.net.outputs(self.image)
        self.y = np.tile(self.whole, (PLACES, PLACES, 1))
        self.y[changed] = self.net.outputs(self.copies[changed])

    def move_to(self, x: float, y: float) -> None:
        self.place = int(y), int(x)

    def draw(self) -> str:
        self.measure()
        label, y = self.labels[self.index], self.y[self.place]
        rows, columns = (np.flatnonzero(hidden(self.size)[stop]).tolist() for stop in self.place)
        square = box(rows[0], columns[0], len(rows), len(columns))
        digit = heatmap(self.copies[self.place], "The covered digit", square, width=280, limit=255, ink=True)
        inked = "".join(f"M{c} {r}h1v1h-1z" for r, c in np.argwhere(self.image > 127))
        faint = tag("path", d=inked, fill="currentColor", opacity=0.2, transform=f"scale({PLACES / 28:g})")
        rises = self.y[..., label] - self.whole[label]
        needed = heatmap(rises, "The rise at each place", faint, box(*self.place), width=280, limit=FULL)
        penalties = {str(i): float(penalty) for i, penalty in enumerate(y)}
        chart = bars(penalties, "Penalties", 220, marked=str(y.argmin()), decimals=1, width=240)
        cover = self.pick("place", "Cover", (PLACES, PLACES), digit)
        needed = self.point("spot", (PLACES, PLACES), needed, self.move_to, hover=True)
        panels = {
            "Cover": panel(
                "<b>Move the cover</b>", cover, tag("div", "The cover is blank paper", class_="lw-note")
            ),
            "Rise": panel(f"Rise in y<sub>{label}</sub> at each place", needed, legend(FULL, 0)),
            "Penalties": panel("Penalties: smallest wins", chart),
        }
        return self.frame(
            self.panels("view", panels),
            [self.slider("size", "Width of the cover", STRIDE, 14, 2), self.digit_slider()],
            [
                f"The cover takes y<sub>{label}</sub> from {num(self.whole[label], 1)} to {num(y[label], 1)},"
                f" a change of about {mark(num(rises[self.place], 1))}",
                f"Uncovered, the network reads {self.whole.argmin()}. Now it reads <b>{y.argmin()}</b>.",
            ],
        )
