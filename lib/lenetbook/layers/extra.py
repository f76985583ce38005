"""Layers that the book does not teach, but that networks from PyTorch bring with them. None needs PyTorch."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from lenetbook import losses, windows
from lenetbook.arrays import Array, Params, Shape
from lenetbook.layers import Activation, Dropout, GlobalPool, Layer
from lenetbook.layers.base import Counts


@dataclass
class LeakyReLU(Activation):
    leak: float = 0.01  # the slope below zero

    def forward(self, a: Array) -> Array:
        return np.where(a > 0, a, self.leak * a)

    def backward(self, dx: Array, a: Array, x: Array, /) -> Array:
        return np.where(a > 0, dx, self.leak * dx)


class LogSoftmax(Activation):
    """Its loss is minus the right class's output. That is cross-entropy, whose softmax changes nothing."""

    def forward(self, a: Array) -> Array:
        return losses.log_softmax(a.swapaxes(1, -1)).swapaxes(1, -1)

    def backward(self, dx: Array, a: Array, x: Array, /) -> Array:
        return dx - np.exp(x) * dx.sum(axis=1, keepdims=True)


def surprise(p: Array, labels: Array) -> float:
    """Cross-entropy, for outputs that are already probabilities."""
    p, targets = losses.with_targets(p, labels)
    return float(-(targets * np.log(p.clip(np.finfo(p.dtype).tiny))).sum() / len(p))


def surprise_backward(p: Array, labels: Array) -> Array:
    p, targets = losses.with_targets(p, labels)
    return -targets / p.clip(np.finfo(p.dtype).tiny) / len(p)


class Softmax(Activation):
    loss = losses.Loss(surprise, surprise_backward, False)

    def forward(self, a: Array) -> Array:
        return np.exp(LogSoftmax().forward(a))

    def backward(self, dx: Array, a: Array, x: Array, /) -> Array:
        return x * (dx - (x * dx).sum(axis=1, keepdims=True))


class MapDropout(Dropout):
    """Silences whole maps."""

    def draw(self, x: Array, rng: np.random.Generator) -> Params:
        return super().draw(x[:, :, :1, :1] if x.ndim == 4 else x, rng)


class Rescale(Layer):
    """A factor and a bias for each map, or each unit: what batch normalisation is, once training is over."""

    mixes_maps = False

    def first_weights(self, shape: Shape, rng: np.random.Generator) -> Params:
        return {"weight": np.ones(shape[0]), "bias": np.zeros(shape[0])}

    def forward(self, x: Array, weight: Array, bias: Array) -> Array:
        return (x.swapaxes(1, -1) * weight + bias).swapaxes(1, -1)

    def backward(self, da: Array, x: Array, a: Array, weight: Array, bias: Array) -> Array:
        return (da.swapaxes(1, -1) * weight).swapaxes(1, -1)

    def gradients(self, da: Array, x: Array, **weights: Array) -> Params:
        others = (0, *range(2, x.ndim))
        return {"weight": (da * x).sum(axis=others), "bias": da.sum(axis=others)}


@dataclass
class Pad(Layer):
    """A border by itself. As in PyTorch, its `widths` are (left, right, top, bottom)."""

    widths: tuple[int, ...]
    fill: float = 0.0
    mixes_maps = False

    def window(self, shape: Shape) -> windows.Window:
        left, right, top, bottom = self.widths
        down, across = windows.over(shape, 1, 1, (top, left)).axes
        height, width = top + down.size + bottom, left + across.size + right
        return windows.Window(
            down._replace(stops=height, padded=height), across._replace(stops=width, padded=width)
        )

    def count(self, shape: Shape) -> Counts:
        return (shape[0], *self.window(shape).padded), 0, 0

    def forward(self, x: Array) -> Array:
        return self.window(x.shape[1:]).pad(x, self.fill)

    def backward(self, da: Array, x: Array, a: Array) -> Array:
        return da[self.window(x.shape[1:]).inside]


def shares(size: int, count: int) -> list[slice]:
    """A side of `size`, shared among `count` windows. Where it does not divide, neighbours overlap."""
    return [slice(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]


@dataclass
class AdaptivePool(Layer):
    """The "mean" or the "max" of windows that may differ in size, so that the maps get the given `size`."""

    size: tuple[int, ...]
    kind: str = "mean"
    mixes_maps = False

    def _places(self, shape: Shape) -> Iterator[tuple[Any, Any]]:
        """Where each unit lies in the output, and its window in the input."""
        rows, columns = map(shares, shape[1:], self.size)
        return (((..., i, j), (..., rows[i], columns[j])) for i, j in np.ndindex(self.size))

    def count(self, shape: Shape) -> Counts:
        GlobalPool(self.kind).count(shape)
        read = [sum(share.stop - share.start for share in side) for side in map(shares, shape[1:], self.size)]
        return (shape[0], *self.size), 0, shape[0] * prod(read)

    def forward(self, x: Array) -> Array:
        a = np.empty_like(x, shape=(*x.shape[:2], *self.size))
        for unit, window in self._places(x.shape[1:]):
            a[unit] = GlobalPool(self.kind).forward(x[window])
        return a

    def backward(self, da: Array, x: Array, a: Array) -> Array:
        dx = np.zeros_like(x)
        for unit, window in self._places(x.shape[1:]):
            dx[window] += GlobalPool(self.kind).backward(da[unit], x[window], a[unit])
        return dx
