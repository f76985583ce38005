"""Finding any handwritten symbol. Unlike a digit it may be several marks (가), flat (−) or a box (ㅁ)."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lenetbook import imaging
from lenetbook.arrays import Array
from lenetbook.digits import NoDigit, ink, page


def find_symbol(pixels: Array) -> Array:
    """As `digits.find_ink`. A frame or a ruled line is the symbol, if there is nothing else."""
    for sheet in _sheets(pixels):
        with suppress(NoDigit):
            return _symbol(ink.find_strokes(sheet))
    raise ValueError("no symbol found")


def is_writing(pixels: Array) -> bool:
    """Are there narrow marks, dark or light, with next to no detail anywhere else?"""
    greys = (imaging.shrink(sheet, 96)[0] for sheet in _sheets(pixels))
    return any(_is_written_on(dark) for grey in greys for dark in (grey, ~grey))


def _sheets(pixels: Array) -> Iterator[Array]:
    """First without a frame or the lines that cross it, and then as it is. An underline may be 그's ㅡ."""
    whole = page.to_grey(pixels)
    inside = page.inside_frames(whole)
    for grey, turns in (inside if inside.size > whole.size / 3 else whole, 2), (whole, 0):
        sheet = imaging.shrink(page.with_margin(grey), page.SIDE)[0]
        for _ in range(turns):
            sheet = page.erase(sheet, 0.88 * sheet.shape[1]).T
        yield sheet


def _is_written_on(grey: Array) -> bool:
    paper = imaging.fill_in(grey, *[max(grey.shape) // 9 + 1] * 2)
    marks = (paper - grey) * page.inwardness(grey.shape)
    if (peak := marks.max()) <= np.ptp(grey) / 5:
        return False
    strokes = marks > peak / 2
    detail, away = np.maximum(marks, imaging.grow(paper, 1) - paper) > peak / 8, ~imaging.grow(strokes, 2)
    is_narrow = imaging.stroke_width(strokes) < 0.28 * max(imaging.crop(strokes).shape)
    return bool(is_narrow and strokes.mean() < 0.25 and np.sum(detail & away) < 0.08 * away.sum())


def _symbol(strokes: Array) -> Array:
    """The heaviest piece of ink, and every piece near it that is more than a speck."""
    pieces = imaging.pieces(strokes * page.inwardness(strokes.shape) ** 2, 40)
    if not pieces or pieces[0].max() < 0.3:  # only something at the very edge
        raise NoDigit
    symbol = pieces[0]
    sizeable = [piece for piece in pieces if piece.sum() > 0.02 * pieces[0].sum() and piece.max() > 0.3]
    for piece in 2 * sizeable:  # twice, as the symbol grows
        if ink.gap(symbol, piece) < 0.8 * max(imaging.crop(symbol).shape):
            symbol = np.maximum(symbol, piece)
    return strokes * (symbol > 0)
