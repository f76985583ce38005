"""The layers, each with its backward pass beside it. Convolution has a file of its own.

Maps have the shape (N, C, H, W): patterns, maps, rows, columns. As in the paper, `a` is a weighted
sum and `x` a unit's state. A name that starts with `d` is the derivative of the loss E: `da` is dE/da.
"""

import numpy as np

from lenetbook.arrays import Array

A = 1.7159  # the squashing function's amplitude
S = 2 / 3  # and its steepness; together they make f(1) = 1


def squash(a: Array) -> Array:
    """The scaled tanh, x = f(a)."""
    return A * np.tanh(S * a)


def squash_slope(x: Array) -> Array:
    """f'(a), worked out from the output x = f(a)."""
    return (S / A) * (A * A - x * x)


def squash_backward(dx: Array, x: Array) -> Array:
    """Given dE/dx and the output x = f(a), return dE/da."""
    return squash_slope(x) * dx


def dense(x: Array, weight: Array, bias: Array) -> Array:
    """Every output reads every input: (N, inputs) -> (N, outputs)."""
    return x @ weight.T + bias


def dense_backward(da: Array, x: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Given dE/da, return dE/dx, dE/dweight and dE/dbias."""
    dx = da @ weight
    dweight = np.dot(da.T, x)  # every pattern in the batch adds its share
    dbias = da.sum(axis=0)
    return dx, dweight, dbias


def block_sum(x: Array) -> Array:
    """Add up each 2x2 block: (N, C, H, W) -> (N, C, H // 2, W // 2)."""
    rows = x[:, :, :-1:2] + x[:, :, 1::2]  # each even row plus the row below it
    return rows[..., :-1:2] + rows[..., 1::2]  # and the same for columns


def block_sum_backward(dtotal: Array, x: Array) -> Array:
    """Each of a block's four inputs receives the gradient of the block's total."""
    drows = np.empty_like(x[:, :, 1::2], dtype=dtotal.dtype)
    dx = np.empty_like(x, dtype=dtotal.dtype)
    drows[..., -1] = dx[:, :, -1] = 0  # in case the last column or row is in no block
    drows[..., :-1:2] = drows[..., 1::2] = dtotal  # to both columns of each block
    dx[:, :, :-1:2] = dx[:, :, 1::2] = drows  # and then to both rows
    return dx


def corner(x: Array, row: int, column: int) -> Array:
    """A view of the same corner of every complete 2x2 block."""
    height, width = x.shape[2:]
    return x[:, :, row : height - 1 + row : 2, column : width - 1 + column : 2]


def subsample(x: Array, weight: Array, bias: Array) -> Array:
    """Each 2x2 block's total, times its map's coefficient, plus its map's bias."""
    return block_sum(x) * weight[:, None, None] + bias[:, None, None]


def subsample_backward(da: Array, x: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Given dE/da, return dE/dx, dE/dweight and dE/dbias."""
    dx = block_sum_backward(da * weight[:, None, None], x)
    dweight = (da * block_sum(x)).sum(axis=(0, 2, 3))  # all the units of a map share it
    dbias = da.sum(axis=(0, 2, 3))
    return dx, dweight, dbias


def average_pool(x: Array) -> Array:
    """The mean of each 2x2 block. Nothing is learnt."""
    return block_sum(x) / 4


def average_pool_backward(da: Array, x: Array) -> Array:
    """Each input of a block receives a quarter of the gradient."""
    return block_sum_backward(da / 4, x)


def max_pool(x: Array) -> Array:
    """The largest value of each 2x2 block. Nothing is learnt."""
    rows = np.maximum(x[:, :, :-1:2], x[:, :, 1::2])
    return np.maximum(rows[..., :-1:2], rows[..., 1::2])


def max_pool_backward(da: Array, x: Array) -> Array:
    """Each block's winner receives the whole gradient. In a tie, the first wins."""
    places = [(0, 0), (0, 1), (1, 0), (1, 1)]
    winner = np.argmax([corner(x, *place) for place in places], axis=0)
    dx = np.zeros_like(x, dtype=da.dtype)
    for index, place in enumerate(places):
        corner(dx, *place)[...] = da * (winner == index)
    return dx


def rbf(x: Array, prototypes: Array) -> Array:
    """Eq. 7, the squared distance to each prototype: (N, 84) -> (N, 10)."""
    difference = x[..., None, :] - prototypes  # (N, 10, 84)
    return (difference**2).sum(axis=-1)


def rbf_backward(dy: Array, x: Array, prototypes: Array) -> tuple[Array, Array]:
    """Given dE/dy, return dE/dx and dE/dprototypes."""
    # Each y_i = |x - w_i|² sends 2 dy_i (x - w_i) to x, and the opposite to w_i.
    dx = 2 * (dy.sum(axis=1)[:, None] * x - dy @ prototypes)
    dprototypes = 2 * (dy.sum(axis=0)[:, None] * prototypes - dy.T @ x)
    return dx, dprototypes
