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
    if layer == "C5" and x.shape[3] == 5:  # with one window, a convolution is a dense layer
        return layers.dense(_flat(x), _flat(weight), bias)[:, :, None, None]
    a = convolution.slide(x, weight * C3_MASK if layer == "C3" else weight)
    a += bias[:, None, None]
    return a


def weighted_sums_backward(layer: str, da: Array, x: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Given the dE/da of a layer from S2 up, return dE/dx, dE/dweight and dE/dbias."""
    if layer in ("S2", "S4"):
        return layers.subsample_backward(da, x, weight)
    if layer == "C3":
        dx = convolution.input_gradient(da, weight * C3_MASK)
        return dx, convolution.kernel_gradient(da, x) * C3_MASK, convolution.bias_gradient(da)
    dx, dweight, dbias = layers.dense_backward(_flat(da), _flat(x), _flat(weight))
    dx = dx.reshape(x.shape)
    return convolution.batch_last(dx) if layer == "C5" else dx, dweight.reshape(weight.shape), dbias


def first_layer_backward(da: Array, x: Array) -> Params:
    """C1's gradients. Training has no use for its dE/dx, since pixels are not learnt."""
    return {"C1.weight": convolution.kernel_gradient(da, x), "C1.bias": convolution.bias_gradient(da)}


def _flat(x: Array) -> Array:
    return x.reshape(len(x), -1)


def forward(params: Params, x: Array, off: Off | None = None, keep_all: bool = True) -> Trace:
    """Run a prepared input (N, 1, 32, W) through every layer. Without `keep_all`, keep only the states."""
    trace = Trace({}, {"input": x})
    for layer in LAYERS:
        a = weighted_sums(layer, x, params[f"{layer}.weight"], params[f"{layer}.bias"])
        x = trace.after[layer] = layers.squash(a)
        if keep_all:
            trace.before[layer] = a
        if off and layer in off:
            np.moveaxis(x, -1 if layer == "F6" else 1, 0)[list(off[layer])] = 0
    trace.after["output"] = layers.rbf(x, PROTOTYPES)
    return trace


def backward(params: Params, trace: Trace, dy: Array, keep_all: bool = True) -> Gradients:
    """Carry dE/dy, (N, 10), back through every layer. Without `keep_all`, keep only what training needs."""
    grads = Gradients({}, {"output": dy}, {})
    dx, _ = layers.rbf_backward(dy, trace.after["F6"], PROTOTYPES)
    for layer in reversed(LAYERS):
        x, weight = trace.after[BELOW[layer]], params[f"{layer}.weight"]
        da = layers.squash_backward(dx, trace.after[layer])
        if keep_all:
            grads.after[layer], grads.before[layer] = dx, da
        if layer == "C1":
            grads.params.update(first_layer_backward(da, x))
        else:
            dx, dweight, dbias = weighted_sums_backward(layer, da, x, weight)
            grads.params[f"{layer}.weight"], grads.params[f"{layer}.bias"] = dweight, dbias
    if keep_all:
        grads.after["input"] = convolution.input_gradient(da, weight)
    return grads
