"""Chapter 14: on a wider input, C5 slides."""

import numpy as np

from lenetbook.layers import A
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.curve import Plot
from lenetbook.widgets.parts.grid import area, box, heatmap, legend
from lenetbook.widgets.parts.markup import columns, mark, num, panel, stack

JUMP = 4  # pixels from one position of C5 to the next


class C5Strip(DigitWidget):
    title = "C5 slides along a strip of digits"

    def start(self) -> None:
        self.count, self.place = 3, (0, 7)

    def strip(self) -> np.ndarray:
        return np.hstack([self.images[(self.index + i) % len(self.images)] for i in range(self.count)])

    def rewind(self) -> None:
        self.place = (0, 0)

    def answers(self, y: np.ndarray) -> str:
        """The best digit at each position, placed by its penalty."""
        best = y.min(axis=1)
        top = max(60.0, 1.35 * float(best.max()))
        plot = Plot((-0.9, max(len(y), 3) - 0.1), (-top / 12, top), "position", "penalty", size=(340, 220))
        plot.line(np.arange(len(y)), best, width=1)
        plot.points(self.place[1], best[self.place[1]])
        for position, digit in enumerate(y.argmin(axis=1)):
            plot.note(position, best[position] + top / 8, str(digit))
        return plot.draw(f"The digit read at each position: {', '.join(map(str, y.argmin(axis=1)))}")

    def draw(self) -> str:
        seen, p = self.net.feature_maps(self.strip()), self.place[1]
        x, S4, C5 = seen["input"][0], seen["S4"][0], seen["C5"][:, 0]
        y = seen["output"].reshape(-1, 10)
        widths = " → ".join(str(seen[layer].shape[-1]) for layer in ("input", "C1", "S2", "C3", "S4", "C5"))
        width = 150 * x.shape[1] / 32
        # The pointer is measured against the windows' centres, so that the window stays under it.
        centres = area(0, 16 - JUMP / 2, 32, JUMP * len(y))

        strip = heatmap(
            x, "The strip, and what C5 sees of it", box(0, JUMP * p, 32, 32), centres, width=width, limit=A
        )
        below = heatmap(
            S4, "One map of S4, and C5's window", box(0, p, 5, 5), width=17 * S4.shape[1], limit=A
        )
        above = heatmap(C5[:6], "Six maps of C5, one to a row", box(0, p, 6, 1), width=17 * len(y), limit=A)
        controls = [self.choice("count", "Digits", [1, 2, 3, 4], then=self.rewind), self.digit_slider()]
        maps = stack(
            panel(f"S4, map 0: 5×{S4.shape[1]}", below),
            panel(f"C5, maps 0 to 5: each 1×{len(y)}", above),
            legend(A),
        )
        return self.frame(
            panel("Input: <b>drag the window</b>", self.pick("place", "Window", (1, len(y)), strip)),
            controls,
            [
                f"Widths, from the input to C5: {widths}",
                f"Position {p} reads columns {p} to {p + 4} of S4, which see pixel columns"
                f" {JUMP * p} to {JUMP * p + 31}.",
                f"The network reads {mark(str(y[p].argmin()))} with penalty <b>{num(y[p].min(), 1)}</b>.",
            ],
            detail=columns(maps, panel("The digit read at each position", self.answers(y))),
        )
