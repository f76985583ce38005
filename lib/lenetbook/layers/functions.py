"""The layers as functions, for arrays that belong to no network. Each checks what it is given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lenetbook.arrays import Array, as_floats
from lenetbook.layers.activations import A, Squash
from lenetbook.layers.base import Layer
from lenetbook.layers.connected import RBF, Dense
from lenetbook.layers.pooling import MaxPool, Pool, Subsample


def squash(a: ArrayLike) -> Array:
    return Squash().forward(as_floats(a, "a"))


def squash_slope(x: ArrayLike) -> Array:
    """f'(a), worked out from the output x = f(a)."""
    x = as_floats(x, "x")
    if (abs(x) > 1.001 * A).any():
        raise ValueError(f"this takes the state x = squash(a), which lies within ±{A}, and not the sum a")
    return Squash().slope(x)


def squash_backward(dx: ArrayLike, x: ArrayLike) -> Array:
    """Given dE/dx and the output x = f(a), return dE/da."""
    return squash_slope(x) * as_floats(dx, "dx", np.shape(x))


def dense(x: ArrayLike, weight: ArrayLike, bias: ArrayLike) -> Array:
    """(N, inputs) -> (N, outputs), or the same for one pattern."""
    rows, weight = _rows(x, weight, "weight")
    a = Dense(len(weight)).forward(rows, weight, as_floats(bias, "bias", weight.shape[:1]))
    return a.reshape(*np.shape(x)[:-1], -1)


def dense_backward(da: ArrayLike, x: ArrayLike, weight: ArrayLike) -> tuple[Array, ...]:
    """Given dE/da, return dE/dx, dE/dweight and dE/dbias."""
    x, weight = _rows(as_floats(x, "x", "(N, inputs)"), weight, "weight")
    return backward(Dense(len(weight)), x, da, weight=weight)


def rbf(x: ArrayLike, prototypes: ArrayLike) -> Array:
    """(N, 84) -> (N, 10), or the same for one pattern."""
    rows, prototypes = _rows(x, prototypes, "prototypes")
    return RBF(len(prototypes), prototypes=prototypes).forward(rows).reshape(*np.shape(x)[:-1], -1)


def rbf_backward(dy: ArrayLike, x: ArrayLike, prototypes: ArrayLike) -> tuple[Array, Array]:
    """Given dE/dy, return dE/dx and dE/dprototypes. A distance treats its two ends alike."""
    x, prototypes = _rows(as_floats(x, "x", "(N, inputs)"), prototypes, "prototypes")
    (dx,) = backward(RBF(len(prototypes), prototypes=prototypes), x, dy)
    return dx, backward(RBF(len(x), prototypes=x), prototypes, np.asarray(dy).T)[0]


def subsample(x: ArrayLike, weight: ArrayLike, bias: ArrayLike) -> Array:
    x = as_maps(x)
    weight, bias = as_floats(weight, "weight", x.shape[1:2]), as_floats(bias, "bias", x.shape[1:2])
    return Subsample().forward(x, weight, bias)


def subsample_backward(da: ArrayLike, x: ArrayLike, weight: ArrayLike) -> tuple[Array, ...]:
    x = as_maps(x)
    return backward(Subsample(), x, da, weight=as_floats(weight, "weight", x.shape[1:2]))


def block_sum(x: ArrayLike) -> Array:
    """Add up each 2x2 block: (N, C, H, W) -> (N, C, H // 2, W // 2)."""
    return Pool().totals(as_maps(x))


def block_sum_backward(dtotal: ArrayLike, x: ArrayLike) -> Array:
    return 4 * average_pool_backward(dtotal, x)


def average_pool(x: ArrayLike) -> Array:
    return Pool().forward(as_maps(x))


def average_pool_backward(da: ArrayLike, x: ArrayLike) -> Array:
    return backward(Pool(), as_maps(x), da)[0]


def max_pool(x: ArrayLike) -> Array:
    return MaxPool().forward(as_maps(x))


def max_pool_backward(da: ArrayLike, x: ArrayLike) -> Array:
    return backward(MaxPool(), as_maps(x), da, max_pool(x))[0]


def backward(layer: Layer, x: Array, da: ArrayLike, a: Any = None, **weights: Array) -> tuple[Array, ...]:
    """dE/dx, then the gradient of each of the layer's weights."""
    da = as_floats(da, "the output's gradient", (len(x), *layer.count(x.shape[1:])[0]))
    dweights = layer.gradients(da, x, **weights) if weights else {}
    return layer.backward(da, x, a, **weights), *dweights.values()


def as_maps(x: ArrayLike) -> Array:
    return as_floats(x, "maps (for one image use image[None, None])", "(N, C, H, W)")


def _rows(x: ArrayLike, matrix: ArrayLike, name: str) -> tuple[Array, Array]:
    x, matrix = as_floats(x, "x"), as_floats(matrix, name, "(outputs, inputs)")
    if x.shape[-1:] != matrix.shape[1:]:
        raise ValueError(
            f"each row of {name} has {matrix.shape[1]} values, but x is {x.shape}; flatten any maps"
        )
    return x.reshape(-1, x.shape[-1]), matrix
