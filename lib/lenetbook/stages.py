"""A list of layers, named and measured. A stage is one layer together with the activation after it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lenetbook import sizes
from lenetbook.arrays import Array, Params, Shape
from lenetbook.convolution import Conv
from lenetbook.layers import Activation, Dropout, Layer, MaxPool, ReLU

Off = Mapping[str, Iterable[int]]  # maps to switch off, such as {"C1": [0, 3]}


class Stage(NamedTuple):
    name: str  # the layer's own, or else its kind and place, such as "conv1"; the last is "output"
    layer: Layer
    activation: Activation | None
    below: str  # the stage that it reads, or "input"
    reads: Shape
    shape: Shape
    shapes: dict[str, Shape]  # of its weights: "weight", "bias"
    keys: dict[str, str]  # what the network calls them: "C1.weight", "C1.bias"

    def weights(self, params: Params) -> Params:
        """Its own part of a network's parameters: {"weight": ..., "bias": ...}."""
        return {kind: params[key] for kind, key in self.keys.items()}

    def named(self, weights: Params) -> Params:
        """The reverse: {"C1.weight": ..., "C1.bias": ...}."""
        return {key: weights[kind] for kind, key in self.keys.items()}


def plan(shape: Shape, layers: Sequence[Layer]) -> tuple[Stage, ...]:
    """The stages on an input of this shape, or a ValueError that names the layer that does not fit."""
    groups: list[list[Layer]] = []
    for layer in layers:
        sizes.check(layer)
        if groups and _completes(layer, groups[-1]):
            groups[-1].append(layer)
        else:
            groups.append([layer])
    if not groups:
        raise ValueError("a network needs at least one layer")
    firsts = [group[0] for group in groups]
    names = [layer.name or f"{type(layer).__name__.lower()}{i}" for i, layer in enumerate(firsts, start=1)]
    names[-1] = firsts[-1].name or "output"
    if len({"input", *names}) <= len(names) or "output" in names[:-1]:
        raise ValueError(f'names must differ, and only the ends may be "input" and "output", not {names}')
    stages: list[Stage] = []
    for (layer, *rest), row in zip(groups, sizes.rows(shape, firsts, names), strict=True):
        below, reads = (stages[-1].name, stages[-1].shape) if stages else ("input", tuple(shape))
        f = rest[0] if rest and isinstance(rest[0], Activation) else None
        shapes = layer.weight_shapes(reads)
        keys = {kind: f"{row.name}.{kind}" for kind in shapes}
        stages.append(Stage(row.name, layer, f, below, reads, row.shape, shapes, keys))
    return tuple(stages)


def _completes(layer: Layer, group: list[Layer]) -> bool:
    """An activation joins the layer before, unless it has a name, weights or chance of its own."""
    plain = isinstance(layer, Activation) and not isinstance(layer, Dropout) and not layer.name
    return plain and len(group) == 1 and type(layer).first_weights is Layer.first_weights


def pooling_first(stages: Sequence[Stage]) -> list[Stage]:
    """ReLU and max pooling give the same in either order, and after pooling ReLU has fewer values."""
    quick = list(stages)
    for i, (first, second) in enumerate(pairwise(stages)):
        if type(first.activation) is ReLU and type(second.layer) is MaxPool and not second.activation:
            quick[i : i + 2] = first._replace(activation=None), second._replace(activation=first.activation)
    return quick


def left_on(stages: Sequence[Stage], off: Off | None) -> dict[str, Array]:
    """For each layer in `off`, True for the maps that stay on, in a shape that fits its states."""
    shapes, on = {stage.name: stage.shape for stage in stages}, {}
    for name, maps in (off or {}).items():
        maps = list(maps)
        if name not in shapes or not set(maps) <= set(range(shapes[name][0])):
            raise ValueError(f"cannot switch off maps {maps} of {name!r}: there are no such maps")
        on[name] = ~np.isin(np.arange(shapes[name][0]), maps).reshape(-1, *[1] * len(shapes[name][1:]))
    return on


def keep_tables(stages: Sequence[Stage], params: Params) -> None:
    """Whatever an optimiser or an editor did, kernels that a table leaves out go back to zero."""
    for stage in stages:
        if isinstance(stage.layer, Conv):
            stage.layer.keep_table(params[stage.keys["weight"]])


def check_params(stages: Sequence[Stage], params: Params) -> None:
    """Raise ValueError unless these are the stages' parameters."""
    count = 0
    for stage in stages:
        for kind, name in stage.keys.items():
            value, shape, count = params.get(name), stage.shapes[kind], count + 1
            if value is None:
                raise ValueError(f"{name} is missing")
            if not isinstance(value, np.ndarray) or value.dtype.kind != "f":
                raise ValueError(f"{name} must be a NumPy array of floating-point numbers")
            if value.shape != shape:
                raise ValueError(f"{name} has the shape {value.shape}, but its layer needs {shape}")
    if len(params) != count:
        known = {name for stage in stages for name in stage.keys.values()}
        raise ValueError(f"no layer has a parameter called {min(params.keys() - known)}")
