"""Chapter 8: a digit's way from its box to the network's input."""

import numpy as np

from lenetbook import inputs
from lenetbook.arrays import Array
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.grid import box, heatmap, legend, numbers
from lenetbook.widgets.parts.markup import mark, num, panel, tag
from lenetbook.widgets.parts.sums import equals

STAGES = {"1. Fit": "fit", "2. Centre": "centre", "3. Pad": "pad", "4. Rescale": "rescale"}
CELL = 11  # screen pixels to a pixel, at every stage


def outline(top: float, left: float, height: float, width: float, **style: object) -> str:
    place = {"x": left, "y": top, "width": width, "height": height}
    return tag("rect", fill="none", stroke="currentColor", stroke_width=0.12, **place, **style)


class Preparation(DigitWidget):
    title = "From handwriting to 1,024 numbers"

    def start(self) -> None:
        self.stage, self.pixel = "fit", (11, 20)  # the pixel's place in the 32x32 input

    def ink_box(self) -> tuple[int, int, int, int]:
        """The top, left, height and width of the ink, in the 28x28 image."""
        rows, columns = np.nonzero(self.image)
        return int(rows.min()), int(columns.min()), int(np.ptp(rows)) + 1, int(np.ptp(columns)) + 1

    def centre_of_mass(self) -> tuple[float, float]:
        row, column = (np.average(index, weights=self.image) for index in np.indices(self.image.shape))
        return float(row), float(column)

    def extent(self) -> tuple[int, int, int, int]:
        """The part of the final 32x32 square that exists at this stage."""
        if self.stage == "fit":  # not yet centred by its mass, so its box is drawn in the middle
            _, _, height, width = self.ink_box()
            return (32 - height) // 2, (32 - width) // 2, height, width
        return (2, 2, 28, 28) if self.stage == "centre" else (0, 0, 32, 32)

    def grey(self) -> Array:
        """The 32x32 grey levels, with the digit where this stage has it."""
        grey = inputs.pad(self.image).astype(float)
        if self.stage != "fit":
            return grey
        move = np.subtract(self.extent()[:2], self.ink_box()[:2]) - 2  # less the border
        return np.roll(grey, move.tolist(), axis=(0, 1))

    def explain(self, values: Array) -> str:
        if self.stage == "fit":
            _, _, height, width = self.ink_box()
            return f"The ink is {height} pixels high and {width} wide: it was scaled to fit a 20×20 box."
        if self.stage == "centre":
            row, column = self.centre_of_mass()
            return (
                f"Its centre of mass (+) is at row {num(row, 1)}, column {num(column, 1)} of a 28×28 image."
            )
        if self.stage == "pad":
            return "Two pixels of background on every side make it 32×32. The digit keeps its size."
        return (
            f"The {values.size:,} values now have mean {num(values.mean())} and spread {num(values.std())}."
        )

    def marks(self) -> str:
        row, column = self.centre_of_mass()
        cross = tag("path", d=f"M{column + 1.5:.2f} {row + 2.5:.2f}h2m-1 -1v2", class_="lw-box")
        top, left, height, width = self.extent()
        outside = f"M0 0h32v32h-32zM{left} {top}v{height}h{width}v-{height}z"
        return (
            tag("path", d=outside, fill="var(--line)")
            + (cross if self.stage == "centre" else "")
            + (outline(2, 2, 28, 28, stroke_dasharray=0.5) if self.stage == "pad" else "")
        )

    def draw(self) -> str:
        grey, rescaled = self.grey(), self.stage == "rescale"
        values = inputs.normalise(grey) if rescaled else grey
        r, c = self.pixel
        top, left = min(max(r - 3, 0), 25), min(max(c - 3, 0), 25)
        limit = inputs.INK if rescaled else 255
        over = (self.marks(), outline(top, left, 7, 7), box(r, c))
        picture = heatmap(values, "The digit at this step", *over, width=32 * CELL, limit=limit)
        close_up = numbers(
            values[top : top + 7, left : left + 7],
            "The values around the chosen pixel",
            decimals=2 if rescaled else 0,
            limit=limit,
            marked=[(r - top, c - left)],
            cell=42,
        )
        first_row, first_column, height, width = self.extent()
        if rescaled:
            value = equals(f"1.275 × {grey[r, c]:.0f} / 255 − 0.1", values[r, c], 3, marked=True)
        else:
            value = f"grey level {mark(num(grey[r, c], 0))}"
        inside = 0 <= r - first_row < height and 0 <= c - first_column < width
        pixel = f"Row {r - first_row}, column {c - first_column}: {value}"
        chooser = self.pick("pixel", "Pixel", (32, 32), picture)
        views = {
            "Digit": panel(f"{height}×{width}: <b>pick a pixel</b>", chooser),
            "Close up": panel("Close up", close_up, legend()),
        }
        return self.frame(
            self.panels("view", views),
            [self.choice("stage", "Step", STAGES), self.digit_slider()],
            [self.explain(values), pixel if inside else "The marked pixel is added by a later step."],
        )
