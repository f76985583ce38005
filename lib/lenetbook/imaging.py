"""The few operations on grey pictures that reading a digit needs, in NumPy so that they run in a browser."""

from functools import lru_cache

import numpy as np

from lenetbook.arrays import Array


def resize(picture: Array, height: int, width: int) -> Array:
    """Each new pixel is a weighted mean of the old pixels near it."""
    return _weights(height, picture.shape[0]) @ picture @ _weights(width, picture.shape[1]).T


@lru_cache(32)
def _weights(new: int, old: int) -> Array:
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    reach = max(1, 0.7 * old / new)
    nearness = np.maximum(1 - np.abs(np.arange(old) - centres[:, None]) / reach, 0)
    return (nearness / nearness.sum(axis=1, keepdims=True)).astype(np.float32)


def median(grey: Array) -> float:
    """Of a uint8 picture, for which counting the levels is quicker than sorting."""
    below = np.bincount(grey.ravel()).cumsum()
    return float(below.searchsorted([(grey.size - 1) // 2, grey.size // 2], "right").mean())


def window_max(picture: Array, height: int, width: int) -> Array:
    """The largest value in every window that fits. Each round doubles the distance covered."""
    covered = 1
    while covered < height:
        step = min(covered, height - covered)
        picture, covered = np.maximum(picture[:-step], picture[step:]), covered + step
    covered = 1
    while covered < width:
        step = min(covered, width - covered)
        picture, covered = np.maximum(picture[:, :-step], picture[:, step:]), covered + step
    return picture


def extend(picture: Array, down: int, across: int) -> Array:
    """Repeat the edges outwards. `np.pad` does too, but spends longer on its arguments than on a picture."""
    height, width = picture.shape
    larger = np.empty((height + 2 * down, width + 2 * across), picture.dtype)
    middle = larger[down : down + height]
    middle[:, across : across + width] = picture
    middle[:, :across], middle[:, across + width :] = picture[:, :1], picture[:, -1:]
    larger[:down], larger[down + height :] = middle[0], middle[-1]
    return larger


def grow(picture: Array, radius: int) -> Array:
    """Spread the bright parts by `radius` pixels, with a nearly round brush made of three rectangles."""
    height, width = picture.shape
    padded = extend(picture, radius, radius)
    for angle in np.radians([20, 45, 70]):
        down, across = round(radius * np.sin(angle)), round(radius * np.cos(angle))
        spread = window_max(padded, 2 * down + 1, 2 * across + 1)
        picture = np.maximum(picture, spread[radius - down :, radius - across :][:height, :width])
    return picture


def fill_in(grey: Array, down: int, across: int) -> Array:
    """Paint over whatever is dark in a uint8 picture, unless a rectangle of these radii fits inside it."""
    window = 2 * down + 1, 2 * across + 1
    return ~window_max(~window_max(extend(grey, 2 * down, 2 * across), *window), *window)


def shrink(grey: Array, longest: int) -> tuple[Array, int]:
    """A uint8 picture, average-pooled until no side exceeds `longest`, and the side of a pooled block."""
    cell = -(-max(grey.shape) // longest)
    if cell == 1:
        return grey, cell
    padded = np.pad(grey, [(0, -side % cell) for side in grey.shape], "edge")
    rows = padded.reshape(-1, cell, padded.shape[1]).sum(axis=1, dtype=np.float32)
    return (np.sum([rows[:, n::cell] for n in range(cell)], axis=0) / cell**2).astype(np.uint8), cell


def bounds(ink: Array) -> Array:
    """The top, bottom, left and right of the ink, as they would be written in slices."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return np.array([rows[0], rows[-1] + 1, columns[0], columns[-1] + 1])


def crop(ink: Array) -> Array:
    """The smallest rectangle that holds all the ink."""
    top, bottom, left, right = bounds(ink)
    return ink[top:bottom, left:right]


def outline(ink: Array) -> float:
    """The length of the ink's edge, in pixels."""
    padded = np.pad(ink.astype(np.float32), 1)
    down, across = np.diff(padded, axis=0)[:, 1:], np.diff(padded, axis=1)[1:]
    return float(np.sqrt(down**2 + across**2).sum())


def stroke_width(ink: Array) -> float:
    """A stroke's area is its width times its length, and its edge runs along both sides."""
    return 2 * float(ink.sum()) / outline(ink)


def pieces(ink: Array, count: int) -> list[Array]:
    """The `count` heaviest connected pieces of ink, heaviest first, each in a picture of its own."""
    inked = ink > 0
    flat, width = np.pad(inked, 1).ravel(), ink.shape[1] + 2
    starts, ends = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T  # unbroken runs along the rows
    links = []  # from each run to the first that it touches in the row above, and in the row below
    for step in (-width, width):
        other = np.searchsorted(ends, starts + step).clip(max=len(ends) - 1)
        touching = (starts[other] <= ends + step) & (starts + step <= ends[other])
        links.append([np.flatnonzero(touching), other[touching]])
    a, b = np.hstack(links)
    name = np.arange(len(starts))
    while (name[a] != name[b]).any():  # linked runs take the lower of their names
        np.minimum.at(name, np.maximum(name[a], name[b]), np.minimum(name[a], name[b]))
        name = name[name[name]]
    names, of_each = np.full(ink.shape, -1, np.int32), name.repeat(ends - starts)
    names[inked] = of_each
    weights = np.bincount(of_each, ink[inked])
    return [ink * (names == n) for n in np.argsort(-weights)[:count] if weights[n]]


def level_lines(marks: Array, length: float) -> Array:
    """Where `length` marks or more lie on one nearly level line, their mean strength: a Hough transform."""
    height, width = marks.shape
    y, x = np.nonzero(marks)
    reach = width // 7  # a line may rise or fall this far, which is 8 degrees
    slopes = np.arange(2 * reach + 1)[:, None]
    shift = np.rint((slopes - reach) * np.linspace(0, 1, width)).astype(int) + reach
    line = y + (shift + slopes * (height + 2 * reach))[:, x]  # a number for each line through each mark
    votes, total = (np.bincount(line.ravel(), w) for w in (None, np.tile(marks[y, x], len(slopes))))
    found = np.zeros(marks.shape, np.float32)
    found[y, x] = np.where(votes >= length, total / np.maximum(votes, 1), 0)[line].max(axis=0)
    return found
