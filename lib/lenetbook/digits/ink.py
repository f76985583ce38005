"""Which pixels are the digit: the longest, strongest narrow mark on a cleared page, and those beside it."""

import numpy as np

from lenetbook import imaging
from lenetbook.arrays import Array
from lenetbook.digits import page

LEAST_CONTRAST = 0.07  # ink takes away at least this share of the paper's brightness
FAINT, SOLID = 0.3, 0.8  # shares of the strongest ink: below one is paper, above the other is full ink
DIMMEST = 100  # darker paper counts as this grey level, or its noise would look like ink


class NoDigit(ValueError):
    """The picture does not hold one digit. `why` is the cause, or empty if the picture looks blank."""

    def __init__(self, why: str = "") -> None:
        self.why = why

    def __str__(self) -> str:
        return f"no digit found: {self.why}" if self.why else "no digit found"


def find_ink(pixels: Array, closer: bool = True) -> Array:
    """The digit alone, from 0 (paper) to 1 (ink), in uint8 grey, RGB or RGBA pixels."""
    grey = page.with_margin(page.inside_frames(page.to_grey(pixels)))
    small, cell = imaging.shrink(grey, page.SIDE)
    ink = _one_digit(find_strokes(page.without_lines(small)))
    top, bottom, left, right = cell * imaging.bounds(ink)
    size = max(bottom - top, right - left)
    if closer and cell > 1 and size < max(grey.shape) / 4:  # it lost detail when the picture shrank
        return find_ink(grey[max(top - size, 0) : bottom + size, max(left - size, 0) : right + size], False)
    return ink


def _contrast(grey: Array, radius: int, light: bool) -> Array:
    """The share of the light that narrow marks take away, or add. A shadow dims all alike, so it cancels."""
    # The hole in a 0 is not ink: light ink outshines most of the page, and paper is never a narrow gleam.
    usual, wide = int(imaging.median(grey)), max(grey.shape) // 8
    if light:
        dark = ~grey.clip(min=usual)
    else:
        dark = grey.clip(max=max(usual, 255 - imaging.fill_in(~grey, wide, wide).min()))
    paper = imaging.fill_in(dark, radius, radius)
    return (paper - dark) / np.maximum(grey if light else paper, DIMMEST).astype(np.float32)


def find_strokes(grey: Array) -> Array:
    """Try dark and light ink, and pens of four widths. The one that finds the best stroke is the pen."""
    tried = []
    for pen in {max(max(grey.shape) / side, 0.7) for side in (32, 64, 128, 256)}:
        small = imaging.resize(grey, *(max(round(n / pen), 1) for n in grey.shape)).round().astype(np.uint8)
        contrasts = {light: _contrast(small, 2, light) for light in (False, True)}
        grain, inwardness = np.median(contrasts[False]), page.inwardness(small.shape)
        for light, contrast in contrasts.items():
            marks = contrast * inwardness
            for stroke in imaging.pieces(marks * (marks > FAINT * marks.max()), 1):
                if stroke[stroke > 0].mean() > LEAST_CONTRAST + 4 * grain:
                    tried.append((np.square(stroke).sum() * pen, pen, light))  # about length x contrast²
    if not tried:
        raise NoDigit
    _, pen, light = max(tried)
    marks = _contrast(grey, round(5.5 * pen), light)
    marks -= np.median(marks)
    inner = marks * page.inwardness(grey.shape)
    strongest = max(np.quantile(marks[inner >= inner.max() / 2], 0.8), LEAST_CONTRAST)
    return np.clip((marks / strongest - FAINT) / (SOLID - FAINT), 0, 1)


def _one_digit(ink: Array) -> Array:
    """The heaviest piece of ink and the sizeable pieces near it, if they have the shape of one digit."""
    side, weighed = max(ink.shape), ink * page.inwardness(ink.shape) ** 2
    pieces = [weighed * (piece > 0) for piece in imaging.pieces(imaging.grow(weighed, side // 150), 40)]
    pieces = [piece for piece in pieces if piece.sum() > 0.025 * pieces[0].sum()]
    pieces = [piece for piece in pieces if not any(_is_bar(piece, other) for other in pieces[:2])]
    if not pieces:
        raise NoDigit
    main, *others = pieces
    digit = main
    for piece in 2 * sorted(others, key=lambda piece: gap(main, piece)):  # twice, as the digit grows
        if gap(digit, piece) < max(0.3 * max(_shape(digit)), side / 12):
            digit = np.maximum(digit, piece)
    height, width = _shape(digit)
    size = max(height, width)
    if size < side / 60 or size > 2 * side * digit.max():  # dust, or something long at the very edge
        raise NoDigit
    if any(_is_second_digit(piece, main) and _shape(piece)[0] > 0.6 * height for piece in others):
        raise NoDigit("there is more than one mark; crop the picture to one digit")
    if width > 2.5 * height:
        raise NoDigit("the mark is much wider than it is tall")
    top, bottom, left, right = imaging.bounds(digit)
    if imaging.outline(ink[top:bottom, left:right] > 0) > 13 * size:
        raise NoDigit("there is too much detail; crop the picture to one digit")
    return ink * (digit > 0)


def _shape(piece: Array) -> Array:
    return np.array(imaging.crop(piece).shape)


def gap(a: Array, b: Array) -> int:
    """How far apart the rectangles round two pieces are; negative if they overlap."""
    return max(_shape(a + b) - _shape(a) - _shape(b))


def _is_bar(piece: Array, mark: Array) -> bool:
    """A bar that lies under a mark, or runs well past it: an underline, a title, a colour bar."""
    (height, width), (top, _, left, _) = _shape(piece), imaging.bounds(piece)
    (tall, _), (above, below, start, end) = _shape(mark), imaging.bounds(mark)
    level = width > 3 * height and (top >= below or left < start < end < left + width)
    ends = sorted([above - top, top + height - below])  # how far it sticks out
    upright = height > 6 * width and (ends[0] > height / 20 or min(ends[1], gap(piece, mark)) > height / 5)
    return (level or upright) and tall / 3 < max(height, width) < 3 * tall


def _is_second_digit(piece: Array, main: Array) -> bool:
    """As large as the main piece, and clear of it. The halves of a broken digit lie closer."""
    size, (height, width) = max(_shape(main)), _shape(main + piece)
    apart = gap(main, piece) > (0 if width > 1.1 * height else 0.3 * size)
    return apart and piece.sum() > 0.2 * main.sum() and _shape(piece)[0] > 0.7 * size
