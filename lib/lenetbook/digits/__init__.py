"""Your own digit, made to look as MNIST's digits do. Drawings and pictures all end in `fit`.

A picture is decoded in `pictures`, cleared of frames and lines in `page`, and searched in `ink`.
`symbols` finds other writing than digits.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lenetbook import imaging
from lenetbook.arrays import Array
from lenetbook.digits.ink import NoDigit, find_ink

__all__ = ["NoDigit", "centre", "draw", "find_ink", "fit", "match_pen", "read_digit", "scale"]

BOX, FRAME = 20, 28  # MNIST's digits fit a 20x20 box, inside a 28x28 image
THINNEST, THICKEST = 2.0, 2.8  # stroke widths that are left alone, in pixels of that box
PAD = 112  # a drawing's side, in pixels


def read_digit(picture: Any) -> Array:
    """A path, file, bytes, Pillow image, array or tensor as uint8 (28, 28). NoDigit if it holds none."""
    from lenetbook.digits import pictures  # needs Pillow, which the browser does not have

    return fit(find_ink(pictures.load(picture)))


def fit(ink: Array) -> Array:
    """Ink from 0 to 1, of any size and anywhere in its picture, as an MNIST image."""
    if not ink.any():
        raise NoDigit
    mark = imaging.crop(ink)
    if max(mark.shape) < max(6, 2.8 * imaging.stroke_width(mark)):  # a dot or a blot
        raise NoDigit
    return centre(scale(match_pen(mark)))


def match_pen(mark: Array) -> Array:
    """Thicken or thin the strokes of a cropped digit until they are as wide as MNIST's."""
    size = max(mark.shape)
    width = imaging.stroke_width(mark) * BOX / size
    wanted = min(max(width, THINNEST), THICKEST)
    if width == wanted:
        return mark
    if size < 3 * BOX:  # too coarse for a small change
        mark, size = scale(mark, 4 * BOX), 4 * BOX
    # The digit grows with its strokes, hence BOX - wanted.
    radius = round(abs(wanted - width) * size / (BOX - wanted) / 2)
    mark = np.pad(mark, radius + 1)
    mark = imaging.grow(mark, radius) if wanted > width else 1 - imaging.grow(1 - mark, radius)
    return imaging.crop(mark * (mark > 0.2 * mark.max()))


def scale(mark: Array, box: int = BOX) -> Array:
    """Make the longer side `box` pixels, and keep the proportions."""
    height, width = (max(round(side * box / max(mark.shape)), 1) for side in mark.shape)
    small = imaging.resize(mark, height, width)
    return small / small.max()


def centre(small: Array) -> Array:
    """Place a small digit in the frame, with its centre of mass at row 14, column 14."""
    corner = []
    for profile in (small.sum(axis=1), small.sum(axis=0)):
        middle = np.average(np.arange(len(profile)), weights=profile)
        corner.append(min(max(round(FRAME / 2 - middle), 0), FRAME - len(profile)))
    top, left = corner
    image = np.zeros((FRAME, FRAME), np.uint8)
    image[top : top + small.shape[0], left : left + small.shape[1]] = np.rint(255 * small)
    return image


def draw(strokes: Sequence[Sequence[Sequence[float]]], radius: int = 1) -> Array:
    """The ink of a drawing. A stroke is a list of points [x, y], each from 0 to 1."""
    ink = np.zeros((PAD, PAD), np.float32)
    for stroke in strokes:
        x, y = np.clip(stroke, 0, 1).T * (PAD - 1)
        travelled = np.cumsum(np.hypot(np.diff(x, prepend=x[0]), np.diff(y, prepend=y[0])))
        steps = np.arange(0, travelled[-1] + 0.5, 0.5)
        rows, columns = (np.rint(np.interp(steps, travelled, along)).astype(int) for along in (y, x))
        ink[rows, columns] = 1
    return imaging.grow(ink, radius)
