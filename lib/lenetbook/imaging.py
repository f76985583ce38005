"""The few operations on grey pictures that reading a digit needs, in NumPy so that they run in a browser."""

from typing import NamedTuple

import numpy as np

from lenetbook.arrays import Array


def resize(picture: Array, height: int, width: int) -> Array:
    """Each new pixel is a weighted mean of the old pixels near it."""

    def weights(new: int, old: int) -> Array:
        centres = (np.arange(new) + 0.5) * old / new - 0.5
        reach = max(1, 0.7 * old / new)
        nearness = np.maximum(1 - np.abs(np.arange(old) - centres[:, None]) / reach, 0)
        return (nearness / nearness.sum(axis=1, keepdims=True)).astype(np.float32)

    return weights(height, picture.shape[0]) @ picture @ weights(width, picture.shape[1]).T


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


def grow(picture: Array, radius: int) -> Array:
    """Spread the bright parts by `radius` pixels, with a nearly round brush made of three rectangles."""
    height, width = picture.shape
    padded = np.pad(picture, radius, "edge")
    for angle in np.radians([20, 45, 70]):
        down, across = round(radius * np.sin(angle)), round(radius * np.cos(angle))
        spread = window_max(padded, 2 * down + 1, 2 * across + 1)
        picture = np.maximum(picture, spread[radius - down :, radius - across :][:height, :width])
    return picture


def fill_in(grey: Array, radius: int) -> Array:
    """Paint over whatever is dark and narrower than 2 * radius + 1 in a uint8 picture: a closing."""
    side = 2 * radius + 1
    brightest = window_max(np.pad(grey, 2 * radius, "edge"), side, side)
    return 255 - window_max(255 - brightest, side, side)


def crop(ink: Array) -> Array:
    """The smallest rectangle that holds all the ink."""
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def outline(ink: Array) -> float:
    """The length of the ink's edge, in pixels."""
    padded = np.pad(ink.astype(np.float32), 1)
    down, across = np.diff(padded, axis=0)[:, 1:], np.diff(padded, axis=1)[1:]
    return float(np.sqrt(down**2 + across**2).sum())


def stroke_width(ink: Array) -> float:
    """A stroke's area is its width times its length, and its edge runs along both sides."""
    return 2 * float(ink.sum()) / outline(ink)


def fattest(mask: Array) -> int:
    """The side of the largest square that fits inside a boolean picture's True parts."""
    outside, side = ~crop(mask), 0
    while not outside.all():
        outside, side = window_max(outside, 2, 2), side + 1
    return side


class Box(NamedTuple):
    """Rows top..bottom and columns left..right, the last of each left out."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def size(self) -> int:
        return max(self.height, self.width)

    def gap(self, other: "Box") -> int:
        """How far apart two boxes are; negative if they overlap."""
        down = max(self.top - other.bottom, other.top - self.bottom)
        return max(down, self.left - other.right, other.left - self.right)


Run = tuple[int, int, int]  # a row, and the start and end of an unbroken line of pixels in it


def around(runs: list[Run]) -> Box:
    rows, starts, ends = zip(*runs, strict=True)
    return Box(min(rows), min(starts), max(rows) + 1, max(ends))


def pieces(mask: Array) -> list[list[Run]]:
    """The connected pieces of a boolean picture, each as its runs."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    waiting: dict[int, list[Run]] = {}
    for run in zip(rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True):
        waiting.setdefault(run[0], []).append(run)
    found = []
    for line in waiting.values():
        while line:
            piece = [line.pop()]
            for row, start, end in piece:  # the list grows as neighbours are found
                for neighbours in (waiting.get(row - 1, []), waiting.get(row + 1, [])):
                    for run in [run for run in neighbours if run[1] <= end and start <= run[2]]:
                        neighbours.remove(run)
                        piece.append(run)
            found.append(piece)
    return found
