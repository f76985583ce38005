"""From a chain of PyTorch's functions to the library's layers and their weights."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from lenetbook import layers, torch_twin
from lenetbook.arrays import Array, Params, Shape
from lenetbook.convolution import Conv
from lenetbook.layers import Dense, Dropout, Flatten, GlobalPool, Layer, MaxPool, Pool
from lenetbook.layers.extra import (
    AdaptivePool,
    LeakyReLU,
    LogSoftmax,
    MapDropout,
    Pad,
    Rescale,
    Softmax,
    shares,
)
from lenetbook.torch_import.recording import Call

# These keep every number in its order, so it is enough to look at the shape that the next layer is given.
RESHAPES = {"view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze"}
COPIES = {"contiguous", "clone", "detach"}
ARITHMETIC = {"add", "sub", "rsub", "mul", "div", "neg"}


class Step(NamedTuple):
    layer: Any
    reads: Shape
    weights: Params


class Stack:
    """The layers so far. Each method named after a function of PyTorch's takes that function's arguments."""

    call: Call  # the one being converted

    def __init__(self, shape: Shape, chain: list[Call]) -> None:
        self.shape, self.steps = shape, list[Step]()
        used: set[int] = set()
        for self.call in chain:
            try:
                if self.call.parameters & used:
                    raise ValueError("an earlier layer uses the same weights, and a Network cannot tie them")
                used |= self.call.parameters
                self._convert(self.call)
                if self.call is chain[-1]:
                    self._reshape(self.call.shape)
            except ValueError as error:
                raise self.call.refusal(str(error)) from None

    def _convert(self, call: Call) -> None:
        if call.function in RESHAPES | COPIES:
            return
        if call.function in ARITHMETIC:
            raise ValueError(
                "arithmetic is no layer; if it normalises the input, give mean= and std= instead"
            )
        if call.function not in FUNCTIONS or call.args[0] is not call.reads[0].result:
            raise ValueError("the library has no such layer")
        self._reshape(call.reads[0].shape)
        try:
            FUNCTIONS[call.function](self, *call.args[1:], **call.kwargs)
        except TypeError:
            raise ValueError("the library has no layer with these settings") from None

    def _reshape(self, shape: Shape) -> None:
        if shape == self.shape:
            return
        if len(shape) != 1:
            advice = f"; give the shape {shape}" if len(shape) == 3 and not self.steps else ""
            raise ValueError(
                f"{self.shape} has been reshaped to {shape}, and a Network can only flatten{advice}"
            )
        is_single = self.shape[1:] == (1, 1)
        if is_single and self._follows(Pool, MaxPool) and _reads_all(self.steps[-1]):
            layer = self._pop().layer
            self._push(GlobalPool("max" if type(layer) is MaxPool else "mean", name=layer.name))
        elif is_single and self._follows(Softmax):  # it must come last to choose the loss
            layer = self._pop().layer
            self._push(Flatten())
            self._push(layer)
        else:
            self._push(Flatten())

    def _push(self, layer: Layer, **weights: Array) -> None:
        self.steps.append(Step(layer, self.shape, weights))
        self.shape = layer.count(self.shape)[0]

    def _pop(self) -> Step:
        self.shape = self.steps[-1].reads
        return self.steps.pop()

    def _follows(self, *kinds: type) -> bool:
        return bool(self.steps) and type(self.steps[-1].layer) in kinds

    def add(self, layer: Layer, **weights: Tensor | None) -> None:
        """Append the layer, under its module's name if that has one. An activation joins the layer before."""
        name = self.call.path.rpartition(".")[2]
        is_named = not name.isdigit() and next(self.call.module.children(), None) is None
        stands_alone = isinstance(layer, Dropout) or not isinstance(layer, layers.Activation)
        layer.name = name if is_named and stands_alone else ""
        if self._follows(Pad) and type(layer) in (Conv, Pool, MaxPool):
            layer = self._with_border(layer)
        self._push(layer, **{kind: _array(value) for kind, value in weights.items() if value is not None})

    def _with_border(self, layer: Any) -> Layer:
        """The layer takes over the Pad before it, if its own padding can do the same."""
        pad, reads, _ = self.steps[-1]
        if pad.fill != (-np.inf if type(layer) is MaxPool else 0) or getattr(layer, "ceil_mode", False):
            return layer
        sides = zip(pad.window(reads).axes, layer.window(self.shape).axes, strict=True)
        wanted = [(outer.padding + inner.padding, inner.stops) for outer, inner in sides]
        for padding in (_plain([before for before, _ in wanted]), "same"):
            with suppress(ValueError):
                padded = replace(layer, padding=padding)
                padded.count(reads)
                if [(axis.padding, axis.stops) for axis in padded.window(reads).axes] == wanted:
                    self._pop()
                    return padded
        return layer

    def conv2d(
        self,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
    ) -> None:
        module = self.call.module
        table = _array(module.mask)[:, :, 0, 0].T > 0 if isinstance(module, torch_twin.TableConv) else None
        kernel, stride, padding, dilation = map(_plain, (weight.shape[2:], stride, padding, dilation))
        conv = Conv(len(weight), kernel, stride, padding, dilation, table, groups, bias is not None)
        self.add(conv, weight=weight, bias=bias)

    def linear(self, weight: Tensor, bias: Tensor | None = None) -> None:
        if len(self.shape) != 1:
            raise ValueError(f"it reads each row of the maps {self.shape} by itself; flatten them first")
        dropped = self._pop() if self._follows(Dropout) else None
        if self._follows(Flatten):  # a dense layer does that for itself
            self._pop()
        if dropped:
            self._push(dropped.layer)
        self.add(Dense(len(weight), bias=bias is not None), weight=weight, bias=bias)

    def batch_norm(
        self,
        running_mean: Tensor,
        running_var: Tensor,
        weight: Tensor | None = None,
        bias: Tensor | None = None,
        training: bool = False,
        momentum: float = 0.1,
        eps: float = 1e-5,
    ) -> None:
        """With its running statistics, it is a factor and a shift for each map."""
        if training:
            raise ValueError("it uses each batch's own statistics, and not running ones")
        factor = (1 if weight is None else weight) / (running_var + eps).sqrt()
        shift = (0 if bias is None else bias) - running_mean * factor
        if not self._follows(Conv, Dense, layers.Subsample, Rescale):
            self.add(Rescale(), weight=factor, bias=shift)
            return
        layer, _, old = self._pop()
        self._push(
            replace(layer, bias=True) if type(layer) in (Conv, Dense) else layer,
            weight=(old["weight"].T * _array(factor)).T,
            bias=old.get("bias", 0) * _array(factor) + _array(shift),
        )

    def max_pool2d(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> None:
        self._pool(MaxPool, kernel_size, stride, padding, dilation, ceil_mode)

    def avg_pool2d(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        if divisor_override or (_plain(padding) and not count_include_pad):
            raise ValueError("the library's mean has no divisor_override, and needs count_include_pad=True")
        self._pool(Pool, kernel_size, stride, padding, 1, ceil_mode)

    def _pool(
        self,
        kind: type[Pool],
        kernel: Any,
        stride: Any,
        padding: Any = 0,
        dilation: Any = 1,
        ceil: Any = False,
    ) -> None:
        kernel, stride, padding, dilation = map(_plain, (kernel, stride or kernel, padding, dilation))
        self.add(kind(kernel, None if stride == kernel else stride, padding, dilation, ceil_mode=bool(ceil)))

    def adaptive_pool(self, *_: Any, kind: str, **__: Any) -> None:
        """Ordinary pooling, if the windows are alike and evenly spaced."""
        size = self.call.shape[1:]
        if size == self.shape[1:]:
            return
        sides = list(map(shares, self.shape[1:], size))
        kernels = [side[0].stop for side in sides]
        strides = [side[1].start if side[1:] else side[0].stop for side in sides]
        even = [
            [slice(i * stride, i * stride + kernel) for i in range(count)]
            for kernel, stride, count in zip(kernels, strides, size, strict=True)
        ]
        if sides == even and all(strides):
            self._pool(MaxPool if kind == "max" else Pool, kernels, strides)
        else:
            self.add(AdaptivePool(size, kind))

    def whole_maps(self, dim: Any = (), keepdim: bool = False, *, kind: type[Pool]) -> None:
        if len(self.shape) != 3 or sorted(np.atleast_1d(dim) % 4) != [2, 3]:
            raise ValueError("it must be over each whole map: dim=(2, 3)")
        self._pool(kind, self.shape[1:], None)

    def pad(self, pad: Any, mode: str = "constant", value: float | None = None) -> None:
        widths = (*map(int, pad), 0, 0)
        if mode != "constant":
            raise ValueError(f"the library has no {mode!r} padding")
        if len(self.shape) != 3 or any(widths[4:]) or min(widths) < 0:
            raise ValueError("the library pads only the sides of maps, and does not crop them")
        self.add(Pad(widths[:4], float(value or 0)))

    def dropout(
        self, p: float = 0.5, training: bool = True, inplace: bool = False, *, kind: type[Dropout]
    ) -> None:
        if training and p:
            raise ValueError("it drops units even in evaluation mode; pass it training=self.training")
        self.add(kind(float(p)))

    def softmax(self, dim: int | None = None, *_: Any, kind: type[Layer], **__: Any) -> None:
        if dim not in (None, 1, -len(self.shape)):
            raise ValueError(f"it must be over the classes, with dim=1, and not dim={dim}")
        self.add(kind())

    def leaky_relu(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.add(LeakyReLU(float(negative_slope)))

    def counterpart(self, module: torch_twin.Counterpart) -> None:
        layer = deepcopy(module.layer)
        self.add(layer, **{kind: getattr(module, kind) for kind in layer.weight_shapes(self.shape)})


FUNCTIONS: dict[str, Callable[..., None]] = {
    "conv2d": Stack.conv2d,
    "linear": Stack.linear,
    "batch_norm": Stack.batch_norm,
    "max_pool2d": Stack.max_pool2d,
    "avg_pool2d": Stack.avg_pool2d,
    "adaptive_avg_pool2d": partial(Stack.adaptive_pool, kind="mean"),
    "adaptive_max_pool2d": partial(Stack.adaptive_pool, kind="max"),
    "mean": partial(Stack.whole_maps, kind=Pool),
    "amax": partial(Stack.whole_maps, kind=MaxPool),
    "pad": Stack.pad,
    "dropout": partial(Stack.dropout, kind=Dropout),
    "dropout2d": partial(Stack.dropout, kind=MapDropout),
    "softmax": partial(Stack.softmax, kind=Softmax),
    "log_softmax": partial(Stack.softmax, kind=LogSoftmax),
    "leaky_relu": Stack.leaky_relu,
    "relu": lambda stack, inplace=False: stack.add(layers.ReLU()),
    "tanh": lambda stack: stack.add(layers.Tanh()),
    "sigmoid": lambda stack: stack.add(layers.Sigmoid()),
    "squash": lambda stack: stack.add(layers.Squash()),
    "counterpart": Stack.counterpart,
}


def _reads_all(pool: Step) -> bool:
    return pool.layer.dilation == 1 and pool.layer.window(pool.reads).is_whole


def _array(tensor: Tensor) -> Array:
    return tensor.detach().numpy()


def _plain(setting: Any) -> Any:
    """One number, if it is the same down and across."""
    if isinstance(setting, str):
        return setting
    down, across = np.broadcast_to(setting, 2).tolist()
    return down if down == across else (down, across)
