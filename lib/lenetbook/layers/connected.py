"""Layers that take their input as one list of units."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from lenetbook import losses
from lenetbook.arrays import Array, Params, Shape, as_floats, at_least
from lenetbook.layers.base import Counts, Layer, random_weights
from lenetbook.unfolding import columns, from_columns


class Flatten(Layer):
    """Maps, as one list of units. A dense layer does this for itself."""

    def count(self, shape: Shape) -> Counts:
        return (prod(shape),), 0, 0

    def forward(self, x: Array) -> Array:
        return columns(x).T

    def backward(self, da: Array, x: Array, a: Array) -> Array:
        return from_columns(da.T, x.shape)


@dataclass
class Dense(Layer):
    """Every unit reads every input and a bias."""

    units: int
    bias: bool = field(default=True, kw_only=True)
    label = "dense"

    def count(self, shape: Shape) -> Counts:
        at_least(1, units=self.units)
        parameters = (prod(shape) + self.bias) * self.units
        return (self.units,), parameters, parameters

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"weight": (self.units, prod(shape))} | ({"bias": (self.units,)} if self.bias else {})

    def first_weights(self, shape: Shape, rng: np.random.Generator) -> Params:
        return random_weights(self.weight_shapes(shape), prod(shape), rng)

    def forward(self, x: Array, weight: Array, bias: Array | float = 0.0) -> Array:
        return (weight @ columns(x)).T + bias

    def backward(self, da: Array, x: Array, a: Array, weight: Array, bias: Array | float = 0.0) -> Array:
        return from_columns(weight.T @ da.T, x.shape)

    def gradients(self, da: Array, x: Array, **weights: Array) -> Params:
        dweight = np.dot(da.T, columns(x).T)  # every pattern in the batch adds its share
        return {"weight": dweight, "bias": da.sum(axis=0)} if self.bias else {"weight": dweight}


@dataclass
class RBF(Layer):
    """Eq. 7: the squared distance to each of some fixed `prototypes`, (units, inputs). The smallest wins."""

    units: int
    prototypes: Any = field(default=None, kw_only=True)  # if None, stripes of +1 and -1
    label = "RBF"
    loss = losses.MAP

    def count(self, shape: Shape) -> Counts:
        at_least(1, units=self.units)
        if self.prototypes is not None:
            as_floats(self.prototypes, "the prototypes", (self.units, prod(shape)))
        return (self.units,), 0, self.units * prod(shape)

    def centres(self, x: Array) -> Array:
        if self.prototypes is not None:
            return np.asarray(self.prototypes, x.dtype)
        unit, place = np.ogrid[1 : self.units + 1, 1 : x[0].size + 1]
        return np.where(np.bitwise_count(unit & place) % 2, 1, -1).astype(x.dtype)

    def forward(self, x: Array) -> Array:
        difference = np.ascontiguousarray(x).reshape(len(x), 1, -1) - self.centres(x)  # (N, 10, 84)
        return (difference**2).sum(axis=-1)

    def backward(self, dy: Array, x: Array, y: Array) -> Array:
        # Each y_i = |x - w_i|² sends 2 dy_i (x - w_i) to x.
        return from_columns(2 * (dy.sum(axis=1) * columns(x) - self.centres(x).T @ dy.T), x.shape)
