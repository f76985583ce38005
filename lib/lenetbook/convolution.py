"""The convolution layer. `unfolding` does its three sums quickly; the rest is bookkeeping."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import unfolding, windows
from lenetbook.arrays import Array, Params, Shape, as_floats, at_least
from lenetbook.layers.base import Counts, Layer, random_weights
from lenetbook.layers.functions import as_maps, backward
from lenetbook.windows import Pair, Window, pair


@dataclass
class Conv(Layer):
    """Slides kernels over the maps, without flipping them. Padding is with zeros, or "same" or "valid".

    `table` (input maps, output maps) says which kernels exist. `groups` is a table of blocks on the diagonal.
    """

    maps: int
    kernel: Pair
    stride: Pair = 1
    padding: Pair | str = 0
    dilation: Pair = 1
    table: Any = None
    groups: int = 1
    bias: bool = True
    label = "convolution"

    def window(self, shape: Shape) -> Window:
        return windows.over(shape, self.kernel, self.stride, self.padding, self.dilation)

    def links(self, shape: Shape) -> Array:
        at_least(1, maps=self.maps, groups=self.groups)
        if shape[0] % self.groups or self.maps % self.groups or (self.groups > 1 and self.table is not None):
            raise ValueError(f"groups must divide both {shape[0]} and {self.maps} maps, and take no table")
        if self.table is None:
            blocks = np.eye(self.groups, dtype=bool)
            return blocks.repeat(shape[0] // self.groups, axis=0).repeat(self.maps // self.groups, axis=1)
        if np.shape(self.table) != (shape[0], self.maps):
            raise ValueError(
                f"the table needs a row for each of {shape[0]} input maps "
                f"and a column for each of {self.maps} output maps, but it is {np.shape(self.table)}"
            )
        return np.asarray(self.table, bool)

    def count(self, shape: Shape) -> Counts:
        down, across = self.window(shape).axes
        parameters = int(self.links(shape).sum()) * down.kernel * across.kernel + self.maps * self.bias
        return (self.maps, down.stops, across.stops), parameters, parameters * down.stops * across.stops

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        weight = self.maps, shape[0] // self.groups, *pair(self.kernel)
        return {"weight": weight} | ({"bias": (self.maps,)} if self.bias else {})

    def first_weights(self, shape: Shape, rng: np.random.Generator) -> Params:
        fan_in = self.links(shape).sum(axis=0).clip(1)[:, None, None, None] * prod(pair(self.kernel))
        weights = random_weights(self.weight_shapes(shape), fan_in, rng)
        self.keep_table(weights["weight"])
        return weights

    def forward(self, x: Array, weight: Array, bias: Array | None = None) -> Array:
        a = unfolding.slide(x, self._written_out(weight), self.window(x.shape[1:]))
        if bias is not None:
            a += bias[:, None, None]
        return a

    def backward(self, da: Array, x: Array, a: Array, weight: Array, bias: Array | None = None) -> Array:
        return unfolding.input_gradient(da, self._written_out(weight), self.window(x.shape[1:]))

    def gradients(self, da: Array, x: Array, weight: Array, bias: Array | None = None) -> Params:
        window = self.window(x.shape[1:])
        dweight = unfolding.kernel_gradient(da, x, window)
        if self.dilation != 1:
            dweight = dweight[:, :, :: window.down.dilation, :: window.across.dilation]
        if self.groups > 1:
            dweight = dweight[self.links(x.shape[1:]).T].reshape(weight.shape)
        self.keep_table(dweight)
        return {"weight": dweight, "bias": unfolding.map_totals(da)} if self.bias else {"weight": dweight}

    def keep_table(self, weight: Array) -> None:
        """Set to zero the kernels that the table leaves out."""
        if self.table is not None:
            weight[np.logical_not(self.table).T] = 0

    def masked(self, weight: Array) -> Array:
        """The same, leaving `weight` as it is."""
        if self.table is not None:
            self.keep_table(weight := weight.copy())
        return weight

    def _written_out(self, weight: Array) -> Array:
        """The plain kernels that do the same: zeros for every missing link, and in the gaps of dilation."""
        if self.groups == 1 and self.dilation == 1:
            return self.masked(weight)
        (down, across), (_, inputs, height, width) = pair(self.dilation), weight.shape
        links = self.links((inputs * self.groups,)).T
        plain = np.zeros((*links.shape, down * (height - 1) + 1, across * (width - 1) + 1), weight.dtype)
        plain[links, ::down, ::across] = (
            weight[links] if self.groups == 1 else weight.reshape(-1, height, width)
        )
        return plain


def convolve(x: ArrayLike, weight: ArrayLike, bias: ArrayLike | None = None, **settings: Any) -> Array:
    """Kernels (O, C, kh, kw) on maps (N, C, H, W) -> (N, O, H', W'). The settings are those of `Conv`."""
    layer, x, weight = _checked(x, weight, settings)
    a = layer.forward(x, weight)
    return a if bias is None else a + as_floats(bias, "bias", weight.shape[:1])[:, None, None]


def convolve_backward(da: ArrayLike, x: ArrayLike, weight: ArrayLike, **settings: Any) -> tuple[Array, ...]:
    """Given dE/da, return dE/dx, dE/dweight and dE/dbias."""
    layer, x, weight = _checked(x, weight, settings)
    return backward(layer, x, da, weight=weight)


def _checked(x: ArrayLike, weight: ArrayLike, settings: dict[str, Any]) -> tuple[Conv, Array, Array]:
    x, weight = as_maps(x), as_floats(weight, "kernels (for one use kernel[None, None])", "(O, C, kh, kw)")
    layer = Conv(len(weight), weight.shape[2:], **settings)
    if (inputs := weight.shape[1] * layer.groups) != x.shape[1]:
        raise ValueError(f"the kernels read {inputs} input maps, but there are {x.shape[1]}")
    layer.count(x.shape[1:])
    return layer, x, weight
