"""LeNet-5 as the 1998 paper defines it: one `Network`, with the paper's inputs and first weights."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lenetbook import inputs, stages
from lenetbook.arrays import Array, Params, Shape, as_floats, as_numbers
from lenetbook.layers import Layer, Subsample
from lenetbook.lenet5.architecture import FIGURE_2, INPUT_SHAPE, LAYERS, PROTOTYPES, STACK, TABLE_I
from lenetbook.network import Network, Trace
from lenetbook.stages import Off

__all__ = ["FIGURE_2", "LAYERS", "PRETRAINED", "PROTOTYPES", "STACK", "TABLE_I", "LeNet5"]

PRETRAINED = ("paper", "paper-distorted", "best")

# Each scheme: the uniform weights' bound for a fan-in F, and the subsampling coefficient (None: random).
SCHEMES: dict[str, tuple[Callable[[Array], Array], float | None]] = {
    "sqrt": (lambda F: 1 / np.sqrt(F), 0.5),
    "literal": (lambda F: 2.4 / F, None),  # as the paper prints it
    "modern": (lambda F: np.sqrt(3 / F), 0.35),
}


class LeNet5(Network):
    """`params` runs from "C1.weight" to "F6.bias"."""

    def __init__(self, seed: int = 0, init: str = "sqrt", params: Params | None = None) -> None:
        super().__init__(INPUT_SHAPE, FIGURE_2, seed, first_weights(seed, init) if params is None else params)
        self.reader = inputs.Reader(INPUT_SHAPE, (inputs.BACKGROUND, inputs.INK), pixels=True, paper=0.0)

    @classmethod
    def from_params(cls, params: Params, dtype: DTypeLike = np.float32) -> Self:
        """A network with a copy of these parameters."""
        return cls(params={name: as_floats(value, name) for name, value in params.items()}).astype(dtype)

    def penalties(self, images: ArrayLike) -> Array:
        """The ten outputs, (N, 10), or (10,) for one image."""
        return self.outputs(images)

    # LeNet-5 also reads a strip of several digits: every 4 extra pixels give C5 one more position.

    def prepare(self, images: ArrayLike) -> Array:
        is_strip = np.shape(images)[-2:-1] == (28,) and np.shape(images)[-1] > 28
        return inputs.prepare(images, self.dtype) if is_strip else super().prepare(images)

    def forward(self, x: ArrayLike, off: Off | None = None) -> Trace:
        x = as_numbers(x, "the input")
        if x.ndim != 4 or x.shape[1:3] != (1, 32) or x.shape[3] <= 32:
            return super().forward(x, off)
        on = stages.left_on(self.stages, off)
        trace = self._part(x.shape[1:], FIGURE_2[:-3])._forward(x.astype(self.dtype), on)
        columns = trace.after["C5"][:, :, 0].mT  # (N, positions, 120)
        shape = (len(x), -1) if columns.shape[1] == 1 else (*columns.shape[:2], -1)
        top = self._part((120,), FIGURE_2[-3:])._forward(columns.reshape(-1, 120), on)
        for name in top.before:
            trace.before[name] = top.before[name].reshape(shape)
            trace.after[name] = top.after[name].reshape(shape)
        return trace

    def _part(self, shape: Shape, layers: tuple[Layer, ...]) -> Network:
        names = tuple(f"{layer.name}." for layer in layers)
        return Network(shape, layers, params={k: v for k, v in self.params.items() if k.startswith(names)})

    def __repr__(self) -> str:
        return f"LeNet5, a {super().__repr__()}"


def network_of(shape: Shape, layers: Sequence[Layer], params: Params) -> Network:
    """A LeNet5 if these are its layers, as when they come from a file or PyTorch; or else a Network."""

    def is_same(a: Layer, b: Layer) -> bool:
        return type(a) is type(b) and all(np.array_equal(vars(a)[key], vars(b)[key]) for key in vars(b))

    if shape == INPUT_SHAPE and len(layers) == len(FIGURE_2) and all(map(is_same, layers, FIGURE_2)):
        return LeNet5(params=params)
    return Network(shape, layers, params=params)


def first_weights(seed: int, scheme: str) -> Params:
    """Random weights and zero biases."""
    if scheme not in SCHEMES:
        raise ValueError(f"there is no initialisation {scheme!r}; choose from {', '.join(SCHEMES)}")
    (bound, coefficient), rng = SCHEMES[scheme], np.random.default_rng(seed)
    params: Params = {}
    for stage in stages.plan(INPUT_SHAPE, FIGURE_2)[:-1]:
        shape = stage.shapes["weight"]
        F = stage.layer.window(stage.reads).area * stage.layer.links(stage.reads).sum(axis=0)  # for each map
        weight = rng.uniform(-1, 1, shape) * bound(F).reshape(-1, *[1] * len(shape[1:]))
        if isinstance(stage.layer, Subsample) and coefficient is not None:
            weight[:] = coefficient
        params |= stage.named({"weight": weight.astype(np.float32), "bias": np.zeros(shape[0], np.float32)})
    params["C3.weight"] *= TABLE_I.T[:, :, None, None]
    return params
