"""Distortions: new training digits from old ones. Images go in and come out as uint8."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import inputs
from lenetbook.arrays import Array

GRID = np.mgrid[:28, :28].reshape(2, -1)[::-1].astype(np.float32) - 13.5  # each pixel's (x, y), centred


@dataclass(frozen=True)
class Ranges:
    """How far random distortions go, either way. Each amount is drawn uniformly."""

    shift: float = 0.0  # pixels
    scale: float = 0.0  # 0.1 means 0.9 to 1.1 times the size
    squeeze: float = 0.0
    shear: float = 0.0
    rotation: float = 0.0  # degrees
    elastic: float = 0.0  # pixels: how far the knots of a smooth warp move


PAPER = Ranges(shift=1.5, scale=0.1, squeeze=0.1, shear=0.2)  # its kinds; it gives no ranges
MODERN = Ranges(shift=1.5, scale=0.1, squeeze=0.08, shear=0.15, rotation=10, elastic=2.0)


def distort(
    images: ArrayLike,
    *,
    shift_x: ArrayLike = 0.0,
    shift_y: ArrayLike = 0.0,
    scale: ArrayLike = 1.0,
    squeeze: ArrayLike = 1.0,
    shear: ArrayLike = 0.0,
    rotation: ArrayLike = 0.0,
    warp: Array | None = None,
) -> Array:
    """Distort one image or many about the centre. Each amount is one number, or one for each image.

    Shifts are in pixels, right and down. `squeeze` multiplies the width and divides the height.
    `shear` leans the top to the right, in pixels per row. `rotation` is in degrees, anticlockwise.
    `warp`, (N, 2, 784), moves the (x, y) that each pixel is read from.
    """
    batch = inputs.as_batch(images)
    amounts = np.empty((6, len(batch)), np.float32)
    for row, amount in enumerate((shift_x, shift_y, scale, squeeze, shear, rotation)):
        amounts[row] = amount
    if not np.isfinite(amounts).all() or (amounts[2:4] <= 0).any():
        raise ValueError("amounts must be finite; scale and squeeze are positive factors, 1 for no change")
    places = _sources(*amounts)
    if warp is not None:
        places += warp
    pixels = _interpolate(batch, places) * (255 / inputs.full_ink(batch))
    return np.rint(pixels).astype(np.uint8).reshape(np.shape(images))


def random_distort(images: ArrayLike, rng: np.random.Generator, ranges: Ranges = PAPER) -> Array:
    """Distort each image by its own random amounts."""
    count = len(inputs.as_batch(images))

    def draw(limit: float) -> Array:
        return rng.uniform(-limit, limit, count)

    return distort(
        images,
        shift_x=draw(ranges.shift),
        shift_y=draw(ranges.shift),
        scale=1 + draw(ranges.scale),
        squeeze=1 + draw(ranges.squeeze),
        shear=draw(ranges.shear),
        rotation=draw(ranges.rotation),
        warp=_smooth_warp(count, ranges.elastic, rng) if ranges.elastic else None,
    )


def _sources(
    shift_x: Array, shift_y: Array, scale: Array, squeeze: Array, shear: Array, rotation: Array
) -> Array:
    """Where each output pixel comes from, (N, 2, 784). Undo the shift, rotation, shear and scaling."""
    cos, sin = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    x_row = np.stack([cos + shear * sin, shear * cos - sin]) / (scale * squeeze)
    y_row = np.stack([sin, cos]) * squeeze / scale
    undo = np.stack([x_row.T, y_row.T], axis=1)
    return undo @ (GRID - np.stack([shift_x, shift_y], axis=1)[:, :, None])


def _smooth_warp(count: int, limit: float, rng: np.random.Generator, knots: int = 5) -> Array:
    """Move a coarse grid of knots at random, and let every pixel follow the knots near it."""
    distance = np.linspace(0, knots - 1, 28)[:, None] - np.arange(knots)
    nearness = np.exp(-2 * distance**2)
    nearness = (nearness / nearness.sum(axis=1, keepdims=True)).astype(np.float32)
    moves = rng.uniform(-limit, limit, (2 * count, knots * knots)).astype(np.float32)
    return (moves @ np.kron(nearness, nearness).T).reshape(count, 2, 28 * 28)


def _interpolate(images: Array, places: Array) -> Array:
    """Read each image at places between its pixels, by blending the four nearest."""
    pixels = inputs.pad(images).astype(np.float32).ravel()
    places = np.clip(places + 15.5, 0, 30)  # anywhere outside reads the padding
    whole = np.floor(places)
    across, down = (places - whole).swapaxes(0, 1)
    index = (whole[:, 1] * 32 + whole[:, 0]).astype(np.intp) + 32 * 32 * np.arange(len(images))[:, None]

    def along_row(row: Array) -> Array:
        left, right = row.take(index), row[1:].take(index)
        return left + across * (right - left)

    above, below = along_row(pixels), along_row(pixels[32:])
    return above + down * (below - above)
