"""Convolution as matrix products. The book's plain loops compute the same numbers, more slowly.

Callers see maps as (N, C, H, W). In memory they lie as (H, C, W, N), with the batch varying fastest,
so that every copy below moves long unbroken runs of numbers.

The usual trick copies every 5x5 window into a matrix, 25 copies of each pixel. Here only the width is
unfolded, which makes 5 copies. The windows of one output row are then five neighbouring rows of that
array, which already form a matrix in memory: each output row is one matrix product. With many input maps
even those copies are saved, by giving each of the kernel's five columns a product of its own.
"""

import numpy as np

from lenetbook.arrays import Array
from lenetbook.windows import Window


def slide(x: Array, weight: Array, window: Window) -> Array:
    """Every window's weighted sum."""
    if _is_small(x, window):
        a = weight.reshape(len(weight), -1) @ _unfolded(x, window)
        return a.T[:, :, None, None] if window.is_whole else a.reshape(1, len(a), window.down.stops, -1)
    pieces = _windows(x, window)
    kernels = weight.reshape(*weight.shape[:3], len(pieces), -1).transpose(3, 0, 2, 1, 4)
    kernels = np.ascontiguousarray(kernels).reshape(len(pieces), len(weight), -1)
    a = kernels[0] @ pieces[0]
    for i in range(1, len(pieces)):
        a += kernels[i] @ pieces[i]
    return _visible(a.reshape(len(a), len(weight), -1, len(x)))


def kernel_gradient(da: Array, x: Array, window: Window) -> Array:
    """dE/dweight: every window, times the gradient of the unit that read it, added up."""
    _, maps, height, _ = da.shape
    if _is_small(x, window):
        dweight = np.dot(da.transpose(1, 0, 2, 3).reshape(maps, -1), _unfolded(x, window).T)
        return dweight.reshape(maps, -1, window.down.span, window.across.span)
    dkernels = (_windows(x, window) @ _stored(da).reshape(height, maps, -1).mT).sum(axis=1)
    dkernels = dkernels.reshape(len(dkernels), window.down.span, x.shape[1], -1, maps)
    return dkernels.transpose(4, 2, 1, 0, 3).reshape(maps, x.shape[1], window.down.span, -1)


def input_gradient(da: Array, weight: Array, window: Window) -> Array:
    """dE/dx: flip the kernels to gather along the height, then scatter along the width."""
    (count, maps, height, width), inputs, (down, across) = da.shape, weight.shape[1], window.axes
    if window.is_whole:
        return from_columns(weight.reshape(maps, -1).T @ columns(da), (count, *weight.shape[1:]))
    keeps_size = weight.shape[2:] == (2 * down.padding + 1, 2 * across.padding + 1)
    if keeps_size and down.stride == across.stride == 1:  # then it is all gathering
        return slide(da, weight[:, :, ::-1, ::-1].swapaxes(0, 1), window)
    dx = np.zeros((down.padded, inputs, across.padded, count), np.promote_types(da.dtype, weight.dtype))
    for first in range(min(down.stride, down.span)):  # with stride 1, this runs once
        kernels = weight[:, :, first :: down.stride]  # the rows that land on dx[first::stride]
        margin = kernels.shape[2] - 1
        padded = np.zeros((height + 2 * margin, maps, width, count), da.dtype)
        padded[margin : margin + height] = _stored(da)

        flipped = kernels[:, :, ::-1].transpose(3, 1, 2, 0).reshape(across.span * inputs, -1)
        shares = (flipped @ _bands(padded, margin + 1)).reshape(-1, across.span, inputs, width, count)
        rows = dx[first :: down.stride][: len(shares)]
        for j, places in enumerate(window.places[1]):
            rows[:, :, places] += shares[:, j * across.dilation]
    dx = _visible(dx)[window.inside]
    return dx if count > 1 else dx.copy()  # one image lies in the ordinary way


def map_totals(x: Array) -> Array:
    """The total over each map of a batch. This is x.sum(axis=(0, 2, 3)), in a third of the time."""
    return np.einsum("nchw->c", x)


def columns(x: Array) -> Array:
    """Each pattern flattened into a column: (inputs, N). With the batch last, this copies little."""
    return x.T if x.ndim == 2 else x.transpose(1, 2, 3, 0).reshape(-1, len(x))


def from_columns(x: Array, shape: tuple[int, ...]) -> Array:
    """The reverse, given the batch's shape."""
    if len(shape) == 2 or shape[0] == 1:
        return x.T.reshape(shape)
    return batch_last(x.reshape(*shape[1:], -1).transpose(3, 0, 1, 2))


def batch_last(x: Array) -> Array:
    """The same maps, lying in memory in the way that makes the functions here quick."""
    return _visible(_stored(x))


def _stored(x: Array) -> Array:
    """(N, C, H, W) -> (H, C, W, N). This copies only if the maps do not already lie that way."""
    return np.ascontiguousarray(x.transpose(2, 1, 3, 0))


def _visible(x: Array) -> Array:
    """(H, C, W, N) -> (N, C, H, W), as a view."""
    return x.transpose(3, 1, 0, 2)


def _is_small(x: Array, window: Window) -> bool:
    """With one window, or one small image, a product for each row does not pay. The usual trick does."""
    return window.is_whole or (len(x) == 1 and x.size * window.area < 100_000)


def _unfolded(x: Array, window: Window) -> Array:
    """One matrix, with a window in each column."""
    if window.is_whole:
        return columns(x)
    (down, across), padded = window.axes, np.ascontiguousarray(window.pad(x))
    column, row = x.itemsize, across.padded * x.itemsize
    shape = (x.shape[1], down.span, across.span, down.stops, across.stops)
    strides = (down.padded * row, row, column, row * down.stride, column * across.stride)
    return np.ndarray(shape, x.dtype, padded, 0, strides).reshape(-1, down.stops * across.stops)


def _windows(x: Array, window: Window) -> Array:
    """Such a matrix for each output row: (1, H', kh * C * kw, W' * N).

    Or else, without any copying, one such piece for each column of the kernel: (kw, H', kh * C, W' * N).
    """
    (down, across), (count, maps, _, _) = window.axes, x.shape
    if x.shape[2:] == window.padded:
        padded = _stored(x)
    else:
        padded = np.zeros((down.padded, maps, across.padded, count), x.dtype)
        _visible(padded)[window.inside] = x
    pattern, column = x.itemsize, count * x.itemsize  # bytes from one to the next
    plane, row = across.padded * column, maps * across.padded * column
    if across.stride == 1 and maps >= (6 if count > 1 else 16):
        shape = (across.span, down.stops, down.span * maps, across.stops * count)
        return np.ndarray(shape, x.dtype, padded, 0, (column, row * down.stride, plane, pattern))
    strides = (row, plane, column, column * across.stride, pattern)
    shifted = np.ndarray((len(padded), maps, across.span, across.stops, count), x.dtype, padded, 0, strides)
    return _bands(shifted.copy(), down.span)[None, :: down.stride]


def _bands(x: Array, rows: int) -> Array:
    """View each run of `rows` rows of a contiguous (H, ..., W, N) array as one matrix. Runs overlap."""
    across = x.shape[-2] * x.shape[-1]
    row_size = x.size // len(x)
    shape = (len(x) - rows + 1, rows * row_size // across, across)
    return np.ndarray(shape, x.dtype, x, strides=(row_size * x.itemsize, across * x.itemsize, x.itemsize))
