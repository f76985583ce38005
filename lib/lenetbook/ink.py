"""Which pixels of a picture are the digit, whatever the paper, the pen and the light."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lenetbook import imaging
from lenetbook.arrays import Array
from lenetbook.imaging import Box, Run

LEAST_CONTRAST = 0.08  # ink takes away at least this share of the paper's brightness
FAINT, SOLID = 0.3, 0.8  # shares of the strongest ink: below one is paper, above the other is full ink
DIMMEST = 100  # darker paper counts as this grey level, or its noise would look like ink
GRID = 200  # pieces of ink are traced on a grid of at most this many cells a side


class NoDigit(ValueError):
    """The picture does not hold one digit."""

    def __init__(self, why: str = "") -> None:
        super().__init__(f"no digit found: {why}" if why else "no digit found")


def find_ink(pixels: Array) -> Array:
    """The digit alone, from 0 (paper) to 1 (ink), in uint8 grey, RGB or RGBA pixels."""
    grey = _with_margin(to_grey(pixels))
    likelier_first = (255 - grey, grey) if _ink_is_light(grey) else (grey, 255 - grey)
    for dark_on_light in likelier_first:
        ink = _digit_only(_strength(dark_on_light))
        if not _is_lighting(ink, dark_on_light, grey):
            _check_shape(ink)
            return ink
    raise NoDigit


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


def _with_margin(grey: Array) -> Array:
    """Give back its margin to a picture that was cropped to the ink, and so may be mostly ink."""
    corners = np.sort(grey[[0, 0, -1, -1], [0, -1, 0, -1]])
    paper = int(corners[2])
    difference = np.abs(grey.astype(np.int16) - paper)
    marked = difference > difference.max() / 2
    near = 1 + max(grey.shape) // 8
    sides = marked[:near], marked[-near:], marked[:, :near], marked[:, -near:]
    in_between = (difference > difference.max() / 5) & ~marked  # shadows
    if not all(side.any() for side in sides) or in_between.mean() > 0.15:
        return grey
    is_sheet = imaging.crop(marked).mean() > 0.8 and min(grey.shape) > max(grey.shape) / 2
    if is_sheet or imaging.fattest(marked) > 0.35 * max(grey.shape):
        return grey
    return np.pad(grey, max(grey.shape) // 4, constant_values=paper)


def _ink_is_light(grey: Array) -> bool:
    """Ink is what is narrow and unlike most of its surroundings. Is more of that light, or dark?"""
    height, width = grey.shape
    rows, columns = (np.linspace(0, side - 1, 12).astype(int) for side in grey.shape)
    windows = sliding_window_view(np.pad(grey[rows][:, columns], 4, "edge"), (9, 9))
    medians = np.sort(windows.reshape(12, 12, 81), kind="stable")[..., 40]
    usual = medians[np.arange(height) * 12 // height][:, np.arange(width) * 12 // width]
    balance = 0.0
    for fraction in (96, 48, 24, 12):  # from a pen to a marker
        radius = max(max(grey.shape) // fraction, 2)
        above = np.minimum(imaging.fill_in(grey, radius), usual)
        below = np.maximum(255 - imaging.fill_in(255 - grey, radius), usual)
        light = _shortfall(below, np.maximum(below, grey))
        dark = _shortfall(grey, np.maximum(above, grey))
        # Fourth powers let strong ink outweigh any amount of grain.
        balance += float(np.square(light**2).sum() - np.square(dark**2).sum()) / radius**3
    return balance > 0


def _shortfall(dim: Array, bright: Array) -> Array:
    """The share of the light that is missing. A shadow dims both alike, and so cancels."""
    return (bright - dim) / np.maximum(bright, DIMMEST).astype(np.float32)


def _darkness(grey: Array, radius: int) -> Array:
    """Each pixel against the paper around it."""
    darkness = _shortfall(grey, imaging.fill_in(grey, radius))
    step = 1 + max(grey.shape) // 64
    low, usual = np.quantile(darkness[::step, ::step], [0.05, 0.25])
    if darkness.max() - usual < max(LEAST_CONTRAST, 10 * (usual - low)):  # no more than the paper's grain
        raise NoDigit
    return darkness - usual


def _strength(grey: Array) -> Array:
    """Ink from 0 to 1. A first look measures the pen; the second ignores whatever is much wider."""
    widest = max(max(grey.shape) // 5, 3)
    darkness = _darkness(grey, widest)
    pen = imaging.stroke_width(imaging.crop(darkness > 0.7 * darkness.max()))
    radius = round(3 * pen) + max(grey.shape) // 100 + 2
    if radius < widest:
        darkness = _darkness(grey, radius)
    strongest = np.quantile(darkness[darkness > darkness.max() / 2], 0.8)
    return np.clip((darkness / strongest - FAINT) / (SOLID - FAINT), 0, 1)


def _is_lighting(ink: Array, dark_on_light: Array, original: Array) -> bool:
    """Ink stands out equally all the way round. The edge of a sheet, or a patch of light, does not."""
    solid = ink > 0.5
    if not solid.any():
        return True
    size = max(imaging.crop(solid).shape)
    reach = 2 + size // 40
    beside = imaging.grow(solid, 2 * reach) & ~imaging.grow(solid, reach)
    if not beside.any():
        return True
    paper = dark_on_light[beside].astype(np.int16)
    nearest_ink = 255 - imaging.grow((255 - dark_on_light) * solid, 4 * reach)[beside]
    brighter = paper if dark_on_light is original else 255 - nearest_ink
    weak, strong = np.quantile((paper - nearest_ink) / np.maximum(brighter, DIMMEST), [0.15, 0.9])
    large_and_fat = size > 0.4 * min(ink.shape) and imaging.fattest(solid) > size / 6
    return bool(weak < (0.78 if large_and_fat else 0.25) * strong)


def _digit_only(ink: Array) -> Array:
    """Keep the main piece of ink and the sizeable pieces near it. Specks and stray marks go."""
    cell = -(-max(ink.shape) // GRID)
    coarse = imaging.window_max(np.pad(ink, (0, cell - 1)), cell, cell)[::cell, ::cell]

    def weight(piece: list[Run]) -> float:
        box = imaging.around(piece)
        at_edge = 0 in (box.top, box.left, len(coarse) - box.bottom, coarse.shape[1] - box.right)
        return sum(coarse[row, start:end].sum() for row, start, end in piece) / (4 if at_edge else 1)

    weighed = sorted(((weight(piece), piece) for piece in imaging.pieces(coarse > 0)), reverse=True)
    heaviest, digit = weighed[0]
    main = imaging.around(digit)
    others = [(mass, piece) for mass, piece in weighed[1:20] if mass > 0.04 * heaviest]
    joined = []
    for mass, piece in sorted(others, key=lambda other: main.gap(imaging.around(other[1]))):
        box, so_far = imaging.around(piece), imaging.around(digit)
        if mass > 0.3 * heaviest and _is_another_digit(box, main):
            raise NoDigit("there is more than one mark; crop the picture to one digit")
        if box.gap(so_far) < 0.3 * so_far.size:
            digit = digit + piece
            joined.append(piece)
    if sum(imaging.around(piece).size > 0.9 * imaging.around(digit).size for piece in joined) > 1:
        raise NoDigit("the strongest marks are ruled lines")
    keep = np.zeros(coarse.shape, bool)
    for row, start, end in digit:
        keep[row, start:end] = True
    return ink * keep.repeat(cell, axis=0).repeat(cell, axis=1)[: len(ink), : ink.shape[1]]


def _is_another_digit(box: Box, main: Box) -> bool:
    """As tall as the main piece, and clear of it. The halves of a broken digit lie closer."""
    span = max(box.right, main.right) - min(box.left, main.left)
    apart = box.gap(main) > 0.3 * main.size or (box.gap(main) > 0 and span > 1.1 * main.height)
    return apart and box.height > 0.75 * main.size


def _check_shape(ink: Array) -> None:
    mark = imaging.crop(ink)
    height, width = mark.shape
    if max(mark.shape) < max(ink.shape) / 60:  # dust
        raise NoDigit
    if width > 2.5 * height:
        raise NoDigit("the mark is much wider than it is tall")
    if imaging.outline(mark > 0.5) > 20 * max(mark.shape):
        raise NoDigit("there is too much detail; crop the picture to one digit")
