"""What a network asks of every layer."""

from dataclasses import MISSING, dataclass, field, fields
from math import prod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import losses, windows
from lenetbook.arrays import Array, Params, Shape
from lenetbook.windows import Window

Counts = tuple[Shape, int, int]  # the output's shape, the parameters and the connections


@dataclass
class Layer:
    """A layer holds settings; the network holds its weights, and passes them in by name.

    A layer of your own needs `forward` and `backward`. If it learns, add `first_weights` and `gradients`.
    """

    name: str = field(default="", kw_only=True)
    label: ClassVar[str] = ""  # what a summary calls it, if it has no name
    loss: ClassVar[losses.Loss] = losses.CROSS_ENTROPY  # the natural one, for a network that ends here
    mixes_maps: ClassVar[bool] = True  # or does each map read only the same map of the layer before?

    def first_weights(self, shape: Shape, rng: np.random.Generator) -> Params:
        """The weights before training, for one pattern of this shape."""
        return {}

    def forward(self, x: Array, *_: Any, **weights: Any) -> Array:
        """A batch's outputs."""
        raise NotImplementedError(f"{type(self).__name__} needs a method forward(self, x)")

    def backward(self, da: Array, x: Array, a: Array, /, *_: Any, **weights: Any) -> Array:
        """dE/dx, given dE/da, where a = forward(x)."""
        raise NotImplementedError(f"{type(self).__name__} needs a method backward(self, da, x, a)")

    def gradients(self, da: Array, x: Array, *_: Any, **weights: Any) -> Params:
        """dE/dweights, under the same names."""
        raise NotImplementedError(f"{type(self).__name__} has weights, so it needs a method gradients")

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        """Unless a layer knows better, draw its first weights and look."""
        learns = type(self).first_weights is not Layer.first_weights
        weights = self.first_weights(shape, np.random.default_rng(0)) if learns else {}
        return {kind: np.shape(value) for kind, value in weights.items()}

    def count(self, shape: Shape) -> Counts:
        """Unless a layer knows better, try it on one pattern, and count one connection for each output."""
        weights = {kind: np.ones(size) for kind, size in self.weight_shapes(shape).items()}
        with np.errstate(all="ignore"):
            output = self.forward(np.ones((1, *shape)), **weights).shape[1:]
        return output, sum(map(np.size, weights.values())), prod(output)

    def window(self, shape: Shape) -> Window:
        """What one unit reads: its own place, or everything if the layer changes the maps' size."""
        keeps_places = self.count(shape)[0][1:] == shape[1:] != ()
        return windows.over(shape, 1) if keeps_places else windows.whole(shape)

    def links(self, shape: Shape) -> Array:
        """Which input maps (rows) each output map (columns) reads."""
        maps = self.count(shape)[0][0]
        return np.ones((shape[0], maps), bool) if self.mixes_maps else np.eye(maps, dtype=bool)

    def __str__(self) -> str:
        """As one would write it, without the settings that were left alone."""
        settings = [(f, getattr(self, f.name)) for f in sorted(fields(self), key=lambda f: f.kw_only is True)]
        written = [
            ("" if f.default is MISSING else f"{f.name}=") + ("..." if np.ndim(value) > 1 else repr(value))
            for f, value in settings
            if not np.array_equal(value, f.default)  # type: ignore[arg-type]
        ]
        return f"{type(self).__name__}({', '.join(written)})"


def random_weights(shapes: dict[str, Shape], fan_in: ArrayLike, rng: np.random.Generator) -> Params:
    """Weights of spread 1 / sqrt(fan-in), so that a sum is as large as its inputs. Biases start at zero."""
    weight = rng.uniform(-1, 1, shapes["weight"]) * np.sqrt(3 / np.asarray(fan_in))
    return {kind: np.zeros(size) for kind, size in shapes.items()} | {"weight": weight}
