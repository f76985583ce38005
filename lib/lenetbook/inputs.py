"""From pixels to the network's input: check, pad to 32x32, and rescale to -0.1 .. 1.175."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lenetbook.arrays import Array
from lenetbook.convolution import batch_last

BACKGROUND = -0.1
INK = 1.175


def pad(pixels: Array) -> Array:
    """Two pixels of background on every side: (..., 28, 28) -> (..., 32, 32)."""
    *batch, height, width = pixels.shape
    padded = np.zeros((*batch, height + 4, width + 4), pixels.dtype)
    padded[..., 2:-2, 2:-2] = pixels
    return padded


def normalise(pixels: Array) -> Array:
    """Background (0) becomes -0.1, and full ink (255) becomes 1.175."""
    return pixels * ((INK - BACKGROUND) / 255) + BACKGROUND


def prepare(images: ArrayLike, dtype: DTypeLike = np.float32) -> Array:
    """The network's input, (N, 1, 32, 32), from one image or many. A wider strip stays wider."""
    images = as_batch(images, wide=True)
    return np.ascontiguousarray(prepare_checked(images, full_ink(images), dtype))


def prepare_checked(images: Array, full: int, dtype: DTypeLike) -> Array:
    """`prepare` for part of a batch that has been checked as a whole."""
    pixels = batch_last(pad(images)[:, None]).astype(dtype)
    if full != 255:
        pixels *= 255 / full
    return normalise(pixels)


def as_batch(images: ArrayLike, wide: bool = False) -> Array:
    """View one image or many as (N, 28, 28), or say what is wrong with their shape."""
    images = np.asarray(images)
    shape = images.shape
    if images.dtype.kind not in "buif":
        raise ValueError("images must be arrays of numbers; to read a picture file use read_digit(path)")
    if images.ndim == 2:
        images = images[None]
    elif images.ndim == 4 and shape[1] == 1:
        images = images[:, 0]
    if images.ndim == 3 and images.shape[1] == 28 and (shape[-1] == 28 or (wide and shape[-1] > 28)):
        return images
    if shape[-1:] == (784,):
        advice = "undo the flattening with images.reshape(-1, 28, 28)"
    elif shape[-2:] == (32, 32):
        advice = "the padding to 32x32 is added for you; a prepared input goes to net.forward"
    else:
        advice = "read_digit(path) brings any picture to that size"
    raise ValueError(f"images must be (28, 28) or (N, 28, 28), not {shape}; {advice}")


def full_ink(images: Array) -> int:
    """The value that means full ink: 255 for grey levels, or 1 for fractions and booleans."""
    if images.dtype == bool or images.size == 0:
        return 1
    low, high = images.min(), images.max()
    if not (low >= 0 and high <= 255):  # NaN fails this too
        raise ValueError(
            f"pixels must lie in 0..255, or in 0..1 as floats, but these run from {low:g} to {high:g}; "
            "pass the images as they were before any normalisation"
        )
    if images.dtype.kind != "f":
        if high == 1 and np.count_nonzero(images) > 10:
            raise ValueError("these pixels are all 0 or 1, which is blank on a scale to 255; multiply by 255")
        return 255
    if 1 < high < 16:
        raise ValueError(
            f"the brightest pixel is {high:g}: too bright for a scale to 1, and too faint for a scale to "
            "255; clip the images to 0..1, or convert them to uint8"
        )
    return 1 if high <= 1 else 255


def as_bytes(images: ArrayLike) -> Array:
    """One image or many as uint8 (N, 28, 28)."""
    batch = as_batch(images)
    full = full_ink(batch)
    return batch if batch.dtype == np.uint8 else np.rint(batch * (255 / full)).astype(np.uint8)


def as_labels(labels: ArrayLike, count: int) -> Array:
    """One class, 0 to 9, for each of `count` images."""
    labels = np.atleast_1d(labels)
    if count == 0:
        raise ValueError("there are no images")
    if labels.shape != (count,):
        raise ValueError(f"{count} images need labels of shape ({count},), not {labels.shape}")
    if labels.dtype.kind not in "ui" or labels.min() < 0 or labels.max() > 9:
        raise ValueError("labels must be whole numbers from 0 to 9, in an array of integers")
    return labels
