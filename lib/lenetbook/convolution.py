"""Convolution as matrix products. The book's plain loops compute the same numbers, more slowly.

Callers see maps as (N, C, H, W). In memory they lie as (H, C, W, N), with the batch varying fastest,
so that every copy below moves long unbroken runs of numbers.

The usual trick copies every 5x5 window into a matrix, 25 copies of each pixel. Here only the width is
unfolded, which makes 5 copies. The windows of one output row are then five neighbouring rows of that
array, which already form a matrix in memory: each output row is one matrix product.
"""

import numpy as np

from lenetbook.arrays import Array
from lenetbook.sizes import Pair, output_size, pair


def convolve(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    table: Array | None = None,
) -> Array:
    """Slide kernels (O, C, kh, kw) over maps (N, C, H, W), without flipping them: -> (N, O, H', W').

    `table` (C, O) says which input maps each output map reads. Padding is with zeros.
    """
    _check(x, weight, stride, padding, dilation)
    if bias is not None and bias.shape != weight.shape[:1]:
        raise ValueError(f"{len(weight)} output maps need one bias each, but the biases are {bias.shape}")
    a = slide(_pad(x, padding), _spread(_mask(weight, table), dilation))
    a = _every(a, stride)
    return a if bias is None else a + bias[:, None, None]


def convolve_backward(
    da: Array,
    x: Array,
    weight: Array,
    *,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    table: Array | None = None,
) -> tuple[Array, Array, Array]:
    """Given dE/da, return dE/dx, dE/dweight and dE/dbias."""
    shape = _check(x, weight, stride, padding, dilation)
    if da.shape != shape:
        raise ValueError(f"da must have the output's shape {shape}, not {da.shape}")
    every_da = np.zeros(_check(x, weight, 1, padding, dilation), da.dtype)
    _every(every_da, stride)[...] = da  # the windows that the stride skips have no gradient

    dx = input_gradient(every_da, _spread(_mask(weight, table), dilation))
    top, left = pair(padding)
    dx = dx[:, :, top : top + x.shape[2], left : left + x.shape[3]]
    dweight = _every(kernel_gradient(every_da, _pad(x, padding)), dilation)
    return dx, _mask(dweight, table), bias_gradient(da)


# The fast core: stride 1, no padding, no bias.


def slide(x: Array, weight: Array) -> Array:
    """Every window's weighted sum."""
    maps, _, kernel_height, kernel_width = weight.shape
    kernels = weight.transpose(0, 2, 1, 3).reshape(maps, -1)
    a = kernels @ _windows(x, kernel_height, kernel_width)
    return _visible(a.reshape(len(a), maps, -1, len(x)))


def kernel_gradient(da: Array, x: Array) -> Array:
    """dE/dweight: every window, times the gradient of the unit that read it, added up."""
    _, maps, height, width = da.shape
    kernel_height, kernel_width = x.shape[2] - height + 1, x.shape[3] - width + 1
    rows = _stored(da).reshape(height, maps, -1)
    dkernels = (_windows(x, kernel_height, kernel_width) @ rows.mT).sum(axis=0).T
    return dkernels.reshape(maps, kernel_height, -1, kernel_width).transpose(0, 2, 1, 3)


def bias_gradient(da: Array) -> Array:
    """dE/dbias: the total over each map. This is da.sum(axis=(0, 2, 3)), in a third of the time."""
    return np.einsum("nchw->c", da)


def batch_last(x: Array) -> Array:
    """The same maps, lying in memory in the way that makes the functions here quick."""
    return _visible(_stored(x))


def input_gradient(da: Array, weight: Array) -> Array:
    """dE/dx: flip the kernels to gather along the height, then scatter along the width."""
    count, maps, height, width = da.shape
    _, inputs, kernel_height, kernel_width = weight.shape
    margin = kernel_height - 1
    padded = np.zeros((height + 2 * margin, maps, width, count), da.dtype)
    padded[margin : margin + height] = _stored(da)

    flipped = weight[:, :, ::-1].transpose(3, 1, 2, 0).reshape(kernel_width * inputs, -1)
    shares = flipped @ _bands(padded, kernel_height)
    shares = shares.reshape(-1, kernel_width, inputs, width, count)
    dx = np.zeros((height + margin, inputs, width + kernel_width - 1, count), shares.dtype)
    for column in range(kernel_width):
        dx[:, :, column : column + width] += shares[:, column]
    return _visible(dx)


def _stored(x: Array) -> Array:
    """(N, C, H, W) -> (H, C, W, N). This copies only if the maps do not already lie that way."""
    return np.ascontiguousarray(x.transpose(2, 1, 3, 0))


def _visible(x: Array) -> Array:
    """(H, C, W, N) -> (N, C, H, W), as a view."""
    return x.transpose(3, 1, 0, 2)


def _windows(x: Array, kernel_height: int, kernel_width: int) -> Array:
    """One matrix for each output row, with a window in each column: (H', kh * C * kw, W' * N)."""
    x = _stored(x)
    height, maps, width, count = x.shape
    shape = (height, maps, kernel_width, width - kernel_width + 1, count)
    row, plane, column, pattern = x.strides
    shifted = np.ndarray(shape, x.dtype, x, strides=(row, plane, column, column, pattern))
    return _bands(shifted.copy(), kernel_height)


def _bands(x: Array, rows: int) -> Array:
    """View each run of `rows` rows of a contiguous (H, ..., W, N) array as one matrix. Runs overlap."""
    columns = x.shape[-2] * x.shape[-1]
    row_size = x.size // len(x)
    shape = (len(x) - rows + 1, rows * row_size // columns, columns)
    return np.ndarray(shape, x.dtype, x, strides=(row_size * x.itemsize, columns * x.itemsize, x.itemsize))


# Stride, padding, dilation and a table are each a small change before or after the core.


def _every(x: Array, step: Pair) -> Array:
    """A view of every step-th row and column."""
    down, across = pair(step)
    return x[:, :, ::down, ::across]


def _pad(x: Array, padding: Pair) -> Array:
    top, left = pair(padding)
    return np.pad(x, [(0, 0), (0, 0), (top, top), (left, left)])


def _spread(weight: Array, dilation: Pair) -> Array:
    """A dilated kernel is a larger kernel with zeros between its weights."""
    maps, inputs, height, width = weight.shape
    down, across = pair(dilation)
    spread = np.zeros((maps, inputs, down * (height - 1) + 1, across * (width - 1) + 1), weight.dtype)
    _every(spread, dilation)[...] = weight
    return spread


def _mask(weight: Array, table: Array | None) -> Array:
    """A missing link is a kernel of zeros."""
    if table is None:
        return weight
    links = np.asarray(table, dtype=bool)
    if links.T.shape != weight.shape[:2]:
        raise ValueError(
            f"the table needs a row for each of {weight.shape[1]} input maps "
            f"and a column for each of {len(weight)} output maps, but it is {links.shape}"
        )
    return weight * links.T[:, :, None, None]


def _check(x: Array, weight: Array, stride: Pair, padding: Pair, dilation: Pair) -> tuple[int, ...]:
    """Return the output's shape, or say why there is none."""
    if x.ndim != 4 or x.size == 0:
        raise ValueError(f"maps must be (N, C, H, W), not {x.shape}; for one image use image[None, None]")
    if weight.ndim != 4:
        raise ValueError(
            f"kernels must be (O, C, kh, kw), not {weight.shape}; for one use kernel[None, None]"
        )
    if weight.shape[1] != x.shape[1]:
        raise ValueError(f"the kernels read {weight.shape[1]} input maps, but there are {x.shape[1]}")
    if x.dtype.kind != "f" and weight.dtype.kind != "f" and np.result_type(x, weight).itemsize < 4:
        raise ValueError(f"sums of {x.dtype} would overflow; convert the maps with .astype(float)")
    axes = zip(x.shape[2:], weight.shape[2:], pair(stride), pair(padding), pair(dilation), strict=True)
    return len(x), len(weight), *(output_size(*axis) for axis in axes)
