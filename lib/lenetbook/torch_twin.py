"""Any network in PyTorch, equal to the NumPy one up to rounding. Autograd supplies its backward pass."""

from collections.abc import Callable, Iterator
from copy import copy
from math import prod
from typing import Any, NamedTuple

import numpy as np

try:
    import torch
except ImportError as error:
    raise ImportError("converting to or from PyTorch needs PyTorch: pip install torch") from error
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import wrap_torch_function

from lenetbook import layers, stages
from lenetbook.arrays import Params, Shape
from lenetbook.convolution import Conv
from lenetbook.inputs import Reader
from lenetbook.layers import A, Layer, S, extra
from lenetbook.network import Network
from lenetbook.windows import Window, pair

one_step: Any = wrap_torch_function(lambda a, *_: (a,))  # from_torch sees such a function, not its parts


@one_step
def squash(a: Tensor) -> Tensor:
    return A * torch.tanh(S * a)


def mse_loss(y: Tensor, labels: Tensor) -> Tensor:
    """Eq. 8."""
    return y[torch.arange(len(y)), labels].mean()


def map_loss(y: Tensor, labels: Tensor, j: float = 1.0) -> Tensor:
    """Eq. 9: cross-entropy on the scores -y, with an eleventh class that always scores -j."""
    return functional.cross_entropy(-functional.pad(y, (0, 1), value=j), labels)


# The layers that PyTorch lacks.


class TableConv(nn.Conv2d):
    """A convolution that uses only the kernels in its `mask`."""

    mask: Tensor

    def forward(self, x: Tensor) -> Tensor:
        return self._conv_forward(x, self.weight * self.mask, self.bias)


class Counterpart(nn.Module):
    """Computes one of the library's layers, which it keeps for its settings."""

    def __init__(self, layer: Any, shape: Shape) -> None:
        super().__init__()
        self.layer = copy(layer)
        for kind, size in layer.weight_shapes(shape).items():
            self.register_parameter(kind, nn.Parameter(torch.zeros(size)))

    def forward(self, x: Tensor) -> Tensor:
        return counterpart(x, self)

    def compute(self, x: Tensor) -> Tensor:
        raise NotImplementedError


@one_step
def counterpart(x: Tensor, module: Counterpart) -> Tensor:
    return module.compute(x)


class Squash(Counterpart):
    def compute(self, x: Tensor) -> Tensor:
        return squash(x)


class RBF(Counterpart):
    prototypes: Tensor

    def __init__(self, layer: layers.RBF, shape: Shape) -> None:
        super().__init__(layer, shape)
        self.register_buffer(
            "prototypes", torch.tensor(layer.centres(np.ones((1, *shape)))), persistent=False
        )

    def compute(self, x: Tensor) -> Tensor:
        return ((x.flatten(1)[:, None] - self.prototypes) ** 2).sum(dim=2)


class Rescale(Counterpart):
    weight: Tensor
    bias: Tensor

    def compute(self, x: Tensor) -> Tensor:
        each_map = (-1, *[1] * (x.dim() - 2))
        return x * self.weight.view(each_map) + self.bias.view(each_map)


class Subsample(Rescale):
    def compute(self, x: Tensor) -> Tensor:
        return super().compute(_totals(x, self.layer))


class DilatedPool(Counterpart):
    def compute(self, x: Tensor) -> Tensor:
        return _totals(x, self.layer) / x.new_tensor(self.layer.areas(np.ones((1, *x.shape[1:]))))


def _totals(x: Tensor, pool: Any) -> Tensor:
    if pair(pool.dilation) == (1, 1) and not isinstance(pool.padding, str):
        stride = pool.stride or pool.kernel
        return functional.avg_pool2d(x, pool.kernel, stride, pool.padding, pool.ceil_mode, divisor_override=1)
    window = pool.window(tuple(x.shape[1:]))
    return torch.stack(window.views(functional.pad(x, _border(window)))).sum(dim=0)


def _border(window: Window) -> tuple[int, ...]:
    """(left, right, top, bottom)."""
    return tuple(width for a in window.axes[::-1] for width in (a.padding, a.padded - a.size - a.padding))


# From a list of layers to a list of modules.


class Origin(NamedTuple):
    """What a module cannot hold, kept for the way back."""

    reader: Reader
    classes: list[str]


class Twin(nn.Sequential):
    """Each layer under its own name, so that the state_dict has the names of `net.params`."""

    origin: Origin | None = None

    def to_params(self) -> Params:
        """A copy of the weights, as NumPy arrays."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}


# How to make each layer that does not slide a window, from the layer and the shape that it reads.
MODULES: dict[type, Callable[[Any, Shape], nn.Module]] = {
    layers.ReLU: lambda *_: nn.ReLU(),
    layers.Tanh: lambda *_: nn.Tanh(),
    layers.Sigmoid: lambda *_: nn.Sigmoid(),
    layers.Squash: Squash,
    layers.Dropout: lambda layer, _: nn.Dropout(layer.share),
    layers.Flatten: lambda *_: nn.Flatten(),
    layers.Dense: lambda layer, shape: nn.Linear(prod(shape), layer.units, layer.bias, device="meta"),
    layers.RBF: RBF,
    layers.Subsample: Subsample,
    layers.GlobalPool: lambda layer, _: _adaptive(layer.kind, 1),
    extra.AdaptivePool: lambda layer, _: _adaptive(layer.kind, layer.size),
    extra.LeakyReLU: lambda layer, _: nn.LeakyReLU(layer.leak),
    extra.Softmax: lambda *_: nn.Softmax(dim=1),
    extra.LogSoftmax: lambda *_: nn.LogSoftmax(dim=1),
    extra.MapDropout: lambda layer, shape: (nn.Dropout2d if shape[1:] else nn.Dropout)(layer.share),
    extra.Rescale: Rescale,
    extra.Pad: lambda layer, _: _pad(layer.widths, layer.fill),
}


def to_torch(net: Network) -> Twin:
    """The twin, in evaluation mode. No weights are drawn, so PyTorch's random state is left alone."""
    stages.check_params(net.stages, net.params)
    net, twin = net.copy(), Twin()
    stages.keep_tables(net.stages, net.params)
    for stage in net.stages:
        for name, module in _named_modules(stage):
            if "." in name or hasattr(twin, name):
                raise ValueError(
                    f"PyTorch cannot call a layer {name!r}, which is taken or has a dot; rename it"
                )
            twin.add_module(name, module)
    twin.load_state_dict({name: torch.from_numpy(value) for name, value in net.params.items()}, assign=True)
    twin.origin = Origin(net.reader, list(net.info.get("classes", [])))
    return twin.to("cpu", getattr(torch, net.dtype.name)).eval()


def _named_modules(stage: stages.Stage) -> Iterator[tuple[str, nn.Module]]:
    name, layer = stage.name, stage.layer
    if type(layer) is layers.Dense and len(stage.reads) == 3:
        yield f"{name}_flatten", nn.Flatten()
    if type(layer) in (Conv, layers.Pool, layers.MaxPool):
        yield from _sliding(name, layer, stage.reads)
    else:
        yield name, _module(name, layer, stage.reads)
    if type(layer) is layers.GlobalPool:
        yield f"{name}_flatten", nn.Flatten()
    if f := stage.activation:
        yield f"{name}_{type(f).__name__.lower()}", _module(name, f, stage.shape)


def _module(name: str, layer: Layer, shape: Shape) -> nn.Module:
    if type(layer) not in MODULES:
        raise ValueError(
            f"{name}: {type(layer).__name__} is a layer of your own, which PyTorch does not have"
        )
    return MODULES[type(layer)](layer, shape)


def _sliding(name: str, layer: Any, shape: Shape) -> Iterator[tuple[str, nn.Module]]:
    window = layer.window(shape)
    kernel, stride, padding, dilation = zip(
        *((a.kernel, a.stride, a.padding, a.dilation) for a in window.axes), strict=True
    )
    if type(layer) is layers.Pool and dilation != (1, 1):
        yield name, DilatedPool(layer, shape)
        return
    if layer.padding == "same" and any(a.padded > a.size + 2 * a.padding for a in window.axes):
        yield f"{name}_pad", _pad(_border(window), -np.inf if type(layer) is layers.MaxPool else 0)
        padding = (0, 0)  # PyTorch's layers pad both ends alike
    if type(layer) is Conv:
        kind = nn.Conv2d if layer.table is None else TableConv
        settings = kernel, stride, padding, dilation, layer.groups, layer.bias
        conv = kind(shape[0], layer.maps, *settings, device="meta")
        if layer.table is not None:
            conv.register_buffer(
                "mask", torch.tensor(layer.links(shape).T[..., None, None]), persistent=False
            )
        yield name, conv
        return
    ceil_mode = layer.ceil_mode and layer.padding != "same"
    if type(layer) is layers.MaxPool:
        yield name, nn.MaxPool2d(kernel, stride, padding, dilation, ceil_mode=ceil_mode)
    else:
        yield name, nn.AvgPool2d(kernel, stride, padding, ceil_mode)


def _adaptive(kind: str, size: Any) -> nn.Module:
    return nn.AdaptiveMaxPool2d(size) if kind == "max" else nn.AdaptiveAvgPool2d(size)


def _pad(widths: Any, fill: float) -> nn.Module:
    return nn.ConstantPad2d(widths, fill) if fill else nn.ZeroPad2d(widths)
