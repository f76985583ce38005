"""Layers that treat each unit by itself."""

from dataclasses import dataclass
from math import prod

import numpy as np

from lenetbook import losses
from lenetbook.arrays import Array, Params, Shape
from lenetbook.layers.base import Counts, Layer


class Activation(Layer):
    """x = f(a), unit by unit. A network counts it as part of the layer before."""

    mixes_maps = False

    def slope(self, x: Array) -> Array:
        """f'(a), worked out from the output x = f(a)."""
        raise NotImplementedError(f"{type(self).__name__} needs a method slope(self, x), or else backward")

    def backward(self, dx: Array, a: Array, x: Array, /) -> Array:
        return self.slope(x) * dx

    def count(self, shape: Shape) -> Counts:
        return shape, sum(map(prod, self.weight_shapes(shape).values())), 0


class ReLU(Activation):
    def forward(self, a: Array) -> Array:
        x = np.zeros_like(a)  # NumPy compares with an array twice as fast as with the number 0
        return np.maximum(a, x, out=x)

    def slope(self, x: Array) -> Array:
        return x > 0


class Tanh(Activation):
    def forward(self, a: Array) -> Array:
        return np.tanh(a)

    def slope(self, x: Array) -> Array:
        return 1 - x * x


class Sigmoid(Activation):
    loss = losses.SQUARED

    def forward(self, a: Array) -> Array:
        return (1 + np.tanh(a / 2)) / 2  # equals 1 / (1 + exp(-a)), and cannot overflow

    def slope(self, x: Array) -> Array:
        return x * (1 - x)


A = 1.7159  # the squashing function's amplitude
S = 2 / 3  # and its steepness; together they make f(1) = 1


class Squash(Activation):
    """The paper's scaled tanh."""

    def forward(self, a: Array) -> Array:
        return A * np.tanh(S * a)

    def slope(self, x: Array) -> Array:
        return (S / A) * (A * A - x * x)


@dataclass
class Dropout(Activation):
    """In training, silences a random `share` of the units, and raises the others to make up for them."""

    share: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.share < 1:
            raise ValueError(f"the share of units to drop must be from 0 to just under 1, not {self.share}")

    def draw(self, x: Array, rng: np.random.Generator) -> Params:
        """What the network passes to `forward` and `backward` while it trains."""
        kept = np.greater_equal(rng.random(x.shape, np.float32), self.share)
        return {"keep": kept.astype(x.dtype) / (1 - self.share)}

    def forward(self, x: Array, keep: Array | float = 1.0) -> Array:
        return x * keep

    def backward(self, da: Array, x: Array, a: Array, keep: Array | float = 1.0) -> Array:
        return da * keep
