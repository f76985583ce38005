"""Clearing the page of what is printed on it, which is known by being straight: frames and lines."""

import numpy as np

from lenetbook import imaging
from lenetbook.arrays import Array

SIDE = 256  # a picture is examined at this size or less
RIM = 0.12  # the share of a picture, along each edge, in which marks count for less


def to_grey(pixels: Array) -> Array:
    """One uint8 number for each pixel, chosen so that the ink differs from what is behind it."""
    if pixels.ndim == 2:
        return pixels
    red, green, blue = (pixels[..., channel] for channel in range(3))
    grey = ((red.astype(np.uint16) + green + blue) // 3).astype(np.uint8)
    if pixels.shape[2] == 4 and pixels[..., 3].min() < 255:
        opacity = pixels[..., 3] / np.float32(255)
        behind = 0 if (grey * opacity).sum() > 128 * opacity.sum() else 255  # black behind light ink
        return np.rint(grey * opacity + behind * (1 - opacity)).astype(np.uint8)
    channel = max(red, green, blue, key=np.ptp)
    return channel if np.ptp(channel) / 2 > np.ptp(grey) else grey  # red on green is grey on grey


def inwardness(shape: tuple[int, ...]) -> Array:
    """1 over most of a picture, falling to 0 at its edges, where desks and scraps of boxes lie."""
    down, across = (np.minimum(np.arange(n) + 0.5, np.arange(n, 0, -1) - 0.5) / (RIM * n) for n in shape)
    return np.outer(down.clip(max=1), across.clip(max=1)).astype(np.float32)


def inside_frames(grey: Array) -> Array:
    """While the largest outline is a rectangle (a box, a window, a plot, a sheet), go inside it."""
    small, cell = imaging.shrink(grey, SIDE)
    edges = imaging.grow(small, 1) - small
    outlines = imaging.pieces(edges > edges.max() / 12 + 2 * imaging.median(edges), 3)
    outline = max(outlines, key=lambda piece: imaging.crop(piece).size, default=np.ones(small.shape, bool))
    box = imaging.crop(outline)
    y, x = np.nonzero(box)
    inset = [int(np.quantile(np.rot90(box, turn).argmax(axis=0), 0.85)) + 3 for turn in range(4)]
    has_sides = max(inset) < 0.15 * max(box.shape) + 3
    has_corners = min(np.ptp(y + x), np.ptp(y - x)) > 0.86 * sum(box.shape)  # a circle has 0.71
    has_room = min(box.shape) > max(max(box.shape) / 2.5, 24)
    is_grid = box.shape == small.shape and box[inset[0] : -inset[2], inset[3] : -inset[1]].sum() > y.size / 3
    if is_grid or not (has_sides and has_corners and has_room):
        return grey
    top, bottom, left, right = imaging.bounds(outline) + np.array([inset[0], -inset[2], inset[3], -inset[1]])
    return inside_frames(grey[cell * top : cell * bottom, cell * left : cell * right])


def with_margin(grey: Array) -> Array:
    """If one stroke fills the picture, it was cropped to the ink. Give it back some paper."""
    paper = int(np.sort(grey[[0, 0, -1, -1], [0, -1, 0, -1]])[2])
    difference = np.abs(imaging.shrink(grey, SIDE)[0].astype(np.int16) - paper)
    marked = difference > difference.max() / 4
    size, inner = max(marked.shape), marked & (inwardness(marked.shape) > 0.3)
    if not inner.any() or max(np.subtract(marked.shape, imaging.crop(inner).shape)) > size / 4:
        return grey
    is_one = imaging.pieces(marked, 1)[0].sum() > 0.9 * marked.sum() and imaging.outline(marked) < 10 * size
    is_narrow = marked.mean() < 0.75 and imaging.window_max(~marked, *[int(0.36 * size) + 1] * 2).all()
    is_shadow = (~imaging.fill_in(~marked, size // 5, size // 5)).sum() > 0.6 * marked.sum()
    if is_one and is_narrow and not is_shadow:
        return np.pad(grey, max(grey.shape) // 4, constant_values=paper)
    return grey


def without_lines(page: Array) -> Array:
    """Paint out the thin, straight lines that cross the page, and an underline."""
    for _ in ("dark", "light"):
        for _ in ("level", "upright"):
            page = erase(page, 0.88 * page.shape[1]).T
        page = ~_without_underline(page)
    return page


def _without_underline(page: Array) -> Array:
    """A level line as long as the ink is tall. The foot of a 2 may be too, but is joined at one end."""
    marks = imaging.fill_in(page, len(page) // 16 + 1, len(page) // 16 + 1) - page
    ink = marks >= marks.max() / 2
    cleared = erase(page, max(0.9 * len(imaging.crop(ink)), page.shape[1] / 3))
    line = ink & (cleared != page)
    if not line.any():
        return page
    top, bottom, left, right = imaging.bounds(line)
    near = (right - left) // 12 + 1
    beside = (ink & ~line)[max(top - near, 0) : bottom + near].any(axis=0)
    return page if beside[: left + near].any() or beside[right - near :].any() else cleared


def erase(page: Array, length: float) -> Array:
    """Level lines of this length. A stroke survives where it crosses one steeply, or is much darker."""
    paper = imaging.fill_in(page, int(length / 30), 0)
    thin = imaging.window_max(np.pad(paper - page, [(1, 0), (0, 0)]), 2, 1)
    marks = thin * (thin > thin.max() / 10 + 2 * imaging.median(thin))
    if marks.any(axis=0).sum() < length:
        return page
    lines = imaging.level_lines(marks, length)
    return np.where(paper - page <= 1.6 * imaging.grow(lines, 1), paper, page)
