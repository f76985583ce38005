"""LeNet-5's forward and backward passes, with every value on the way kept for inspection."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from lenetbook import convolution, layers
from lenetbook.architecture import C3_MASK, LAYERS, PROTOTYPES
from lenetbook.arrays import Array, Params

Off = Mapping[str, Iterable[int]]  # maps to switch off, such as {"C1": [0, 3]}
BELOW = dict(zip(LAYERS, ("input", *LAYERS), strict=False))  # what each layer reads


class Trace(NamedTuple):
    """Every value of a forward pass, by layer."""

    before: dict[str, Array]  # the weighted sums a, "C1" to "F6"
    after: dict[str, Array]  # the states x = f(a), with "input" and "output" too


class Gradients(NamedTuple):
    """The derivative of the loss with respect to everything in a Trace, and to the parameters."""

    before: dict[str, Array]
    after: dict[str, Array]
    params: Params


def weighted_sums(layer: str, x: Array, weight: Array, bias: Array) -> Array:
    """One layer, before squashing."""
    if layer in ("S2", "S4"):
        return layers.subsample(x, weight, bias)
    if layer == "F6":
        columns = x[:, :, 0].mT  # (N, positions, 120): a wide input gives C5 several positions
        return layers.dense(columns[:, 0] if x.shape[3] == 1 else columns, weight, bias)
    if layer == "C3":
        weight = weight * C3_MASK
    return convolution.slide(x, weight) + bias[:, None, None]


def weighted_sums_backward(layer: str, da: Array, x: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Given one layer's dE/da, return dE/dx, dE/dweight and dE/dbias."""
    if layer in ("S2", "S4"):
        return layers.subsample_backward(da, x, weight)
    if layer in ("C5", "F6"):  # on a 32x32 input, C5 is a dense layer too
        dx, dweight, dbias = layers.dense_backward(*(v.reshape(len(v), -1) for v in (da, x, weight)))
        return dx.reshape(x.shape), dweight.reshape(weight.shape), dbias
    dweight = convolution.kernel_gradient(da, x)
    if layer == "C3":
        weight, dweight = weight * C3_MASK, dweight * C3_MASK
    return convolution.input_gradient(da, weight), dweight, da.sum(axis=(0, 2, 3))


def forward(params: Params, x: Array, off: Off | None = None) -> Trace:
    """Run a prepared input (N, 1, 32, W) through every layer."""
    before, after = {}, {"input": x}
    for layer in LAYERS:
        a = weighted_sums(layer, x, params[f"{layer}.weight"], params[f"{layer}.bias"])
        x = layers.squash(a)
        if off and layer in off:
            np.moveaxis(x, -1 if layer == "F6" else 1, 0)[list(off[layer])] = 0
        before[layer], after[layer] = a, x
    after["output"] = layers.rbf(x, PROTOTYPES)
    return Trace(before, after)


def backward(params: Params, trace: Trace, dy: Array) -> Gradients:
    """Carry dE/dy, (N, 10), back through every layer."""
    grads = Gradients({}, {"output": dy}, {})
    dx, _ = layers.rbf_backward(dy, trace.after["F6"], PROTOTYPES)
    for layer in reversed(LAYERS):
        da = layers.squash_backward(dx, trace.after[layer])
        grads.after[layer], grads.before[layer] = dx, da
        dx, dweight, dbias = weighted_sums_backward(
            layer, da, trace.after[BELOW[layer]], params[f"{layer}.weight"]
        )
        grads.params[f"{layer}.weight"], grads.params[f"{layer}.bias"] = dweight, dbias
    grads.after["input"] = dx
    return grads
