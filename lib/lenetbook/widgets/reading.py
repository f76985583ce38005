"""Chapter 17: the steps from a picture to the 28x28 image that the network is given."""

from functools import cache

import numpy as np

from lenetbook import digits, imaging
from lenetbook.arrays import Array
from lenetbook.lenet5 import LeNet5
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.markup import mark, panel, row, tag
from lenetbook.widgets.parts.photo import photo
from lenetbook.widgets.sketch import not_used

FOUR = [[[0.6, 0.2], [0.51, 0.46], [0.8, 0.44]], [[0.74, 0.24], [0.7, 0.68]]]
PRINTED = {  # what else is on each made-up page
    "Shadow": [],
    "Ruled paper": [[[0, y], [1, y + 0.04]] for y in (0.1, 0.3, 0.5, 0.7, 0.9)],
    "Form": [[[0.38, 0.1], [0.92, 0.1], [0.92, 0.8], [0.38, 0.8], [0.38, 0.1]]],
    "Chalk": [],
}
SIDE = 150  # of each picture, on the screen


def example(name: str) -> Array:
    """A made-up photograph of a thin 4, with a shadow across the page."""
    pen, printed = (imaging.resize(digits.draw(s, radius=0), 224, 224) for s in (FOUR, PRINTED[name]))
    rows, columns = np.indices(pen.shape)
    light = 0.75 + 0.2 * np.tanh((290 - columns - 1.6 * rows) / 12)
    page = 0.25 + 0.75 * pen if name == "Chalk" else 1 - np.maximum(pen, 0.6 * printed)
    return (255 * light * page).astype(np.uint8)


def steps(pixels: Array) -> tuple[Array, list[str]]:
    """The image that the network is given, and a panel for each step on the way to it."""
    ink = digits.find_ink(pixels)
    digit, cropped = digits.fit(ink), imaging.crop(ink)
    thicker = digits.match_pen(cropped)
    box = {"viewBox": "0 0 1 1", "width": SIDE, "height": SIDE, "class_": "lw-map", "role": "img"}
    came = tag("svg", photo(pixels), aria_label="The picture as it came", **box)
    panels = [panel("<b>The picture</b><br/>as it came", came)]
    stages = {"1. Ink": cropped, "2. Pen": thicker, "3. Fit": digits.scale(thicker), "4. Centre": digit}
    for name, values in stages.items():
        height, width = values.shape
        across = SIDE * width / (28 if name == "3. Fit" else max(height, width))
        shown = heatmap(values, f"The digit after step {name}", width=across, ink=True)
        space = f"display:grid;place-items:center;width:{SIDE}px;height:{SIDE}px"
        panels.append(panel(f"<b>{name}</b><br/>{height}×{width}", tag("div", shown, style=space)))
    return digit, panels


@cache
def example_steps(name: str) -> tuple[Array, list[str]]:
    return steps(example(name))


class ReadingSteps(Widget):
    title = "From a picture to the network's input"

    def __init__(self) -> None:
        self.net = LeNet5.pretrained("paper")
        self.page = "Shadow"
        self.own: tuple[Array, list[str]] | None = None  # the steps for the reader's picture
        self.turn_page()
        super().__init__()

    def turn_page(self) -> None:
        self.digit, self.pictures = (
            self.own if self.own and self.page == "Yours" else example_steps(self.page)
        )
        self.note = ""

    def use_picture(self, pixels: Array | str) -> None:
        """A picture that cannot be used changes nothing but the note."""
        if isinstance(pixels, str):
            self.note = pixels
            return
        try:
            self.own, self.page = steps(pixels), "Yours"
        except digits.NoDigit as error:
            self.note = not_used(error)
            return
        self.turn_page()

    def draw(self) -> str:
        pages = [*PRINTED, *["Yours"] * (self.own is not None)]
        return self.frame(
            row(*self.pictures),
            [
                self.choice("page", "Picture", pages, then=self.turn_page),
                self.upload("upload", "Choose a picture", self.use_picture),
            ],
            [f"Given the last of these, LeNet-5 reads {mark(str(self.net.predict(self.digit)))}.", self.note],
        )
