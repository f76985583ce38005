"""The opening page: draw a digit, and every layer follows the pen."""

import numpy as np

from lenetbook import digits, imaging
from lenetbook.arrays import Array
from lenetbook.digits.page import to_grey
from lenetbook.lenet5 import LeNet5
from lenetbook.network import Trace
from lenetbook.widgets.controls import Stroke
from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.layout import Unit
from lenetbook.widgets.parts.markup import plain, tag
from lenetbook.widgets.parts.overview import Overview, Sheet, whole
from lenetbook.widgets.parts.photo import photo
from lenetbook.widgets.parts.pixels import image
from lenetbook.widgets.showing import NetworkWidget

PEN = 4  # the radius of the line on the pad, in the pixels of `digits.draw`
GIVEN = "What the network was given"


class DrawADigit(NetworkWidget):
    titles = "Draw a digit in the green square", "Every layer of the network"  # with a pad, and without
    first = 11
    size = 720, 336  # of the network, on a wide screen
    is_example = True  # one of `images`, and not the reader's drawing or picture
    normalised = True

    def start(self) -> None:
        self.off: dict[str, set[int]] = {}  # the maps that are switched off, by layer
        self.suit_network()

    def change_network(self) -> None:
        super().change_network()
        self.suit_network()

    def suit_network(self) -> None:
        """Only a network for strokes like MNIST's has a pad. A drawing stays on it for the next one."""
        self.has_pad = self.given.is_ink and self.given.reads_digits
        self.title = self.titles[not self.has_pad]
        if self.is_example or not self.has_pad:
            self.use_test_digit()

    # What the network is shown: a test digit, a drawing or a picture.

    def clear(self) -> None:
        self.strokes: list[Stroke] = []
        self.is_example = False
        self.digit: Array | None = None  # as MNIST would have it
        self.original: Array | None = None  # a test digit or picture as it came, squeezed to 28x28
        self.behind = ""  # what the pad shows until the pen touches it
        self.note = "Draw one, or choose a picture."

    def use_test_digit(self) -> None:
        self.clear()
        self.is_example, label = True, self.label(self.index)
        self.note = f"{self.noun} no. {self.index}" + f", label {label}" * bool(label)
        if self.has_pad:
            self.digit = self.original = 255 * self.given.pixels([self.index])[0]
            self.behind = image(self.digit, 255, ink=True, width=1, height=1)

    def next_test_digit(self) -> None:
        self.index = (self.index + 1) % len(self.images)
        self.use_test_digit()

    def use_drawing(self) -> None:
        if not self.strokes:
            return self.clear()
        self.original, self.behind, self.note, self.is_example = None, "", GIVEN, False
        try:
            self.digit = digits.fit(digits.draw(self.strokes))
        except digits.NoDigit:
            self.digit, self.note = None, "Keep drawing."

    def use_picture(self, pixels: Array | str) -> None:
        """A picture that cannot be used changes nothing but the note."""
        if isinstance(pixels, str):
            self.note = pixels
            return
        try:
            digit = digits.fit(digits.find_ink(pixels))
        except digits.NoDigit as error:
            self.note = not_used(error)
            return
        self.strokes, self.digit, self.note, self.is_example = [], digit, GIVEN, False
        self.original, self.behind = squeeze(to_grey(pixels) / np.float32(255)), photo(pixels)

    def shown(self) -> Array | None:
        """The 28x28 image that the network gets."""
        if self.digit is None or self.normalised:
            return self.digit
        return squeeze(digits.draw(self.strokes, PEN)) if self.original is None else self.original

    def run(self) -> Trace | None:
        if self.is_example:
            return self.net.forward(self.given.x(self.index), self.off)
        shown = self.shown()
        return None if shown is None else self.net.forward(self.given.x_of(shown), self.off)

    # Drawing.

    def view(self, unit: Unit | None = None) -> Overview:
        given = self.given
        return Overview(self.net, self.run(), given.names, unit=unit, off=self.off, pattern=given.pattern)

    def overview(self, sheet: Sheet) -> str:
        return sheet.draw()

    def verdict(self, view: Overview) -> str:
        if not view.trace:
            return "No digit found"
        who = "LeNet-5" if isinstance(self.net, LeNet5) else "It"
        return f"{who} reads <b>{plain(self.given.names[view.ranked[0]])}</b>"

    def pad_controls(self) -> list[str]:
        return [
            self.button("clear", "Clear", self.clear),
            self.button("next", "Test digit" if self.given.is_sample else "Pattern", self.next_test_digit),
            self.upload("picture", "Choose a picture", self.use_picture),
        ]

    def pad_and_buttons(self, verdict: str) -> list[str]:
        self.keep("index", 0, len(self.images) - 1, then=self.use_test_digit)
        self.keep("is_example", 0, 1, then=lambda: self.use_test_digit() if self.is_example else self.clear())
        pad = self.pad("strokes", "Drawing pad", self.behind, then=self.use_drawing)
        shown = self.shown()
        pixels = np.zeros((28, 28)) if shown is None else shown
        small = heatmap(pixels, "The 28×28 image that the network got", width=56, limit=255, ink=True)
        beside = "display:grid;grid-template-columns:56px 1fr;gap:8px;align-items:center;text-align:left"
        note = tag("div", small, tag("small", self.note), style=f"{beside};margin:6px 1px 2px")
        words = tag("div", tag("div", verdict), note, class_="lw-verdict", role="status")
        return [pad, tag("div", words, *self.pad_controls())]

    def pattern_and_slider(self, verdict: str) -> list[str]:
        words = tag("div", verdict, class_="lw-verdict", role="status")
        return [
            self.given.picture(self.index, "The pattern", width=168),
            tag("div", words, self.digit_slider()),
        ]

    def desk(self, view: Overview) -> str:
        """What the network is shown, beside the network."""
        side = (self.pad_and_buttons if self.has_pad else self.pattern_and_slider)(self.verdict(view))
        network = whole(self, view, self.size, self.overview)
        return tag("div", tag("div", *side, class_="lw-side"), network, class_="lw-desk")

    def draw(self) -> str:
        return self.desk(self.view())


def squeeze(picture: Array) -> Array:
    """A whole picture, from 0 to 1, as 28x28 grey levels, with nothing moved or thickened."""
    return np.rint(255 * imaging.resize(picture, 28, 28)).astype(np.uint8)


def not_used(error: digits.NoDigit) -> str:
    return f"That picture was not used: {error.why or 'it looks blank'}."
