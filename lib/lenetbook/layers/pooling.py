"""Layers that make each map smaller."""

from dataclasses import dataclass, field
from math import prod

import numpy as np

from lenetbook import windows
from lenetbook.arrays import Array, Params, Shape
from lenetbook.layers.base import Counts, Layer
from lenetbook.unfolding import batch_last, map_totals
from lenetbook.windows import Pair, Window


@dataclass
class Pool(Layer):
    """The mean of each window, on each map. Nothing is learnt. The stride defaults to the kernel."""

    kernel: Pair = 2
    stride: Pair | None = None
    padding: Pair | str = 0
    dilation: Pair = 1
    ceil_mode: bool = field(default=False, kw_only=True)  # keep a last window that overhangs the edge
    label = "pooling"
    mixes_maps = False

    def window(self, shape: Shape) -> Window:
        stride = self.kernel if self.stride is None else self.stride
        return windows.over(shape, self.kernel, stride, self.padding, self.dilation, self.ceil_mode)

    def count(self, shape: Shape) -> Counts:
        window = self.window(shape)
        if any(axis.padding > axis.kernel // 2 for axis in window.axes):
            raise ValueError("pooling may be padded by at most half its kernel, or a window could be empty")
        output = shape[0], window.down.stops, window.across.stops
        return output, 0, prod(output) * window.area

    def totals(self, x: Array) -> Array:
        window = self.window(x.shape[1:])
        return window.gather(np.add, window.pad(x))

    def totals_backward(self, dtotals: Array, x: Array) -> Array:
        """Every input of a window receives the gradient of the window's total."""
        window = self.window(x.shape[1:])
        return window.scatter([dtotals] * window.area, x)

    def areas(self, x: Array) -> Array | int:
        """What a mean divides by. As in PyTorch, padding counts, but what overhangs the padding does not."""
        window = self.window(x.shape[1:])
        return window.areas().astype(x.dtype) if self.ceil_mode and self.padding != "same" else window.area

    def forward(self, x: Array) -> Array:
        return self.totals(x) / self.areas(x)

    def backward(self, da: Array, x: Array, a: Array) -> Array:
        return self.totals_backward(da / self.areas(x), x)


AvgPool = Pool


class MaxPool(Pool):
    """The largest value of each window. The winner receives the whole gradient; in a tie, the first wins."""

    def forward(self, x: Array) -> Array:
        window = self.window(x.shape[1:])
        return window.gather(np.maximum, window.pad(x, -np.inf))

    def backward(self, da: Array, x: Array, a: Array) -> Array:
        window, shares = self.window(x.shape[1:]), []
        for values in window.views(window.pad(x, -np.inf))[:-1]:
            shares.append(da * (values == a))
            da = da - shares[-1]  # what is left for the window's later places
        return window.scatter([*shares, da], x)


class Subsample(Pool):
    """The paper's pooling: each window's total, times its map's coefficient, plus its map's bias."""

    label = "subsampling"

    def count(self, shape: Shape) -> Counts:
        output, _, connections = super().count(shape)
        return output, 2 * shape[0], connections + prod(output)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"weight": shape[:1], "bias": shape[:1]}

    def first_weights(self, shape: Shape, rng: np.random.Generator) -> Params:
        return {"weight": np.full(shape[0], 2 / self.window(shape).area), "bias": np.zeros(shape[0])}

    def forward(self, x: Array, weight: Array, bias: Array) -> Array:  # type: ignore[override]
        return self.totals(x) * weight[:, None, None] + bias[:, None, None]

    def backward(self, da: Array, x: Array, a: Array, weight: Array, **_: Array) -> Array:  # type: ignore[override]
        return self.totals_backward(da * weight[:, None, None], x)

    def gradients(self, da: Array, x: Array, **weights: Array) -> Params:
        """A map's units share its coefficient and its bias, so their gradients add up."""
        return {"weight": np.einsum("nchw,nchw->c", da, self.totals(x)), "bias": map_totals(da)}


@dataclass
class GlobalPool(Layer):
    """Each whole map becomes one unit: its "mean" or its "max"."""

    kind: str = "mean"
    label = "global pooling"
    mixes_maps = False

    def count(self, shape: Shape) -> Counts:
        if self.kind not in ("mean", "max") or len(shape) != 3:
            raise ValueError(
                'global pooling takes the "mean" or the "max" of maps, so no dense layer may precede it'
            )
        return shape[:1], 0, prod(shape)

    def forward(self, x: Array) -> Array:
        return x.max(axis=(2, 3)) if self.kind == "max" else x.mean(axis=(2, 3))

    def backward(self, da: Array, x: Array, a: Array) -> Array:
        area = x[0, 0].size
        if self.kind == "mean":
            return batch_last(np.broadcast_to(da[:, :, None, None] / area, x.shape))
        winners = x.reshape(*a.shape, area).argmax(axis=2)
        return batch_last((da[..., None] * (np.arange(area) == winners[..., None])).reshape(x.shape))
