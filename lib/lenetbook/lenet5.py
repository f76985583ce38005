"""LeNet-5 as the 1998 paper defines it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lenetbook import data, inputs, parallel, propagation, sizes, weights
from lenetbook.architecture import INPUT_SHAPE, LAYERS, PROTOTYPES, STACK, TABLE_I, WEIGHT_SHAPES
from lenetbook.arrays import Array, Params
from lenetbook.files import FilePath
from lenetbook.initialise import initial_params
from lenetbook.losses import MAP, Loss
from lenetbook.propagation import Gradients, Off, Trace

if TYPE_CHECKING:
    from lenetbook.torch_twin import TorchLeNet5

__all__ = ["LAYERS", "PRETRAINED", "PROTOTYPES", "STACK", "TABLE_I", "LeNet5"]

PRETRAINED = ("paper", "paper-distorted", "best")


class LeNet5:
    """The network. `params` is a plain dict, "C1.weight" to "F6.bias"; `info` says how it was trained."""

    def __init__(self, seed: int = 0, init: str = "sqrt") -> None:
        self.params = {name: value.astype(np.float32) for name, value in initial_params(seed, init).items()}
        self.info: dict[str, Any] = {}

    @classmethod
    def from_params(cls, params: Params, dtype: DTypeLike = np.float32) -> Self:
        """A network with a copy of these parameters."""
        weights.check(params)
        net = cls.__new__(cls)
        net.params = {name: np.array(value, dtype, order="C") for name, value in params.items()}
        net.info = {}
        return net

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """The network in a weights file."""
        params, info = weights.load(path)
        net = cls.from_params(params, np.result_type(np.float32, *params.values()))
        net.info = info
        return net

    @classmethod
    def pretrained(cls, name: str = "paper") -> Self:
        """One of the networks that ship with the book."""
        if name not in PRETRAINED:
            raise ValueError(f"there are no weights called {name!r}; choose from {', '.join(PRETRAINED)}")
        return cls.load(data.path(f"weights/{name}.npz"))

    def save(self, path: FilePath) -> None:
        """Write a weights file. If that fails, whatever was at `path` is still there."""
        weights.save(path, self.params, self.info)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.params["C1.weight"].dtype

    def astype(self, dtype: DTypeLike) -> Self:
        """A copy in another precision. Gradient checks need np.float64."""
        net = self.from_params(self.params, dtype)
        net.info = dict(self.info)
        return net

    def copy(self) -> Self:
        return self.astype(self.dtype)

    def summary(self) -> sizes.Summary:
        """Each layer's shape, parameters, connections and receptive field."""
        return sizes.summarise(INPUT_SHAPE, STACK)

    def to_torch(self) -> "TorchLeNet5":
        """The same network and weights as a torch.nn.Module."""
        from lenetbook.torch_twin import TorchLeNet5

        return TorchLeNet5(self.params)

    # These take pixels: uint8 0..255, or floats 0..1.

    def penalties(self, images: ArrayLike) -> Array:
        """The ten outputs, (N, 10), or (10,) for one image."""
        return self._read(images, lambda y: y, np.dtype((self.dtype, 10)))

    def predict(self, images: ArrayLike) -> Array:
        """The digit with the smallest penalty: (N,), or a single number for one image."""
        return self._read(images, lambda y: y.argmin(axis=1), np.dtype(int))

    def error_rate(self, images: ArrayLike, labels: ArrayLike) -> float:
        """The share of images read wrongly, from 0 to 1."""
        predicted = np.atleast_1d(self.predict(images))
        return float(np.mean(predicted != inputs.as_labels(labels, len(predicted))))

    def feature_maps(self, image: ArrayLike, squashed: bool = True, off: Off | None = None) -> Params:
        """Every layer's values for one image, "input" to "output", after squashing or before it."""
        return _first(self.forward(self._prepare_one(image), off), squashed)

    def gradient_maps(self, image: ArrayLike, label: int, loss: Loss = MAP, squashed: bool = True) -> Params:
        """The derivative of one image's loss with respect to each entry of `feature_maps`."""
        trace = self.forward(self._prepare_one(image))
        dy = loss.backward(trace.after["output"], inputs.as_labels(label, 1))
        return _first(self.backward(trace, dy), squashed)

    def gradients(self, images: ArrayLike, labels: ArrayLike, loss: Loss = MAP) -> tuple[Array, Params]:
        """The penalties (N, 10), and the gradient of the batch's mean loss for every parameter."""
        batch = inputs.as_batch(images)
        full, classes = inputs.full_ink(batch), inputs.as_labels(labels, len(batch))
        y = np.empty((len(batch), 10), self.dtype)

        def work(chunk: slice) -> Params:
            trace = self._states(batch[chunk], full)
            y[chunk] = trace.after["output"]
            dy = loss.backward(y[chunk], classes[chunk]) * (len(y[chunk]) / len(y))  # its share of the mean
            return propagation.backward(self.params, trace, dy, keep_all=False).params

        grads, *others = parallel.map_chunks(work, len(batch))
        for other in others:
            for name in grads:
                grads[name] += other[name]
        return y, grads

    def _read(self, images: ArrayLike, answer: Callable[[Array], Array], kind: np.dtype[Any]) -> Array:
        """Each image's `answer(y)`. Working a chunk at a time, any number needs the same memory."""
        batch = inputs.as_batch(images)
        full = inputs.full_ink(batch)
        answers = np.empty(len(batch), kind)

        def work(chunk: slice) -> None:
            answers[chunk] = answer(self._states(batch[chunk], full).after["output"])

        parallel.map_chunks(work, len(batch))
        return answers[0] if np.ndim(images) == 2 else answers

    def _states(self, images: Array, full: int) -> Trace:
        x = inputs.prepare_checked(images, full, self.dtype)
        return propagation.forward(self.params, x, keep_all=False)

    def _prepare_one(self, image: ArrayLike) -> Array:
        x = inputs.prepare(image, self.dtype)
        if len(x) != 1:
            raise ValueError(f"expected one image, not {len(x)}; for many use net.forward(prepare(images))")
        return x

    # These take a prepared input, as `inputs.prepare` makes it.

    def forward(self, x: Array, off: Off | None = None) -> Trace:
        """Every value for a prepared input (N, 1, 32, 32), or a wider one. Maps in `off` give 0."""
        x = np.asarray(x)
        if x.ndim != 4 or x.shape[1:3] != (1, 32) or x.shape[3] < 32 or len(x) == 0:
            raise ValueError(f"forward takes (N, 1, 32, 32) or wider, not {x.shape}; use prepare(images)")
        if x.dtype.kind != "f" or not np.abs(x).max() < 32:
            raise ValueError("forward takes floats of about -0.1 to 1.175, not pixels; use prepare(images)")
        off = {layer: list(maps) for layer, maps in (off or {}).items()}
        for layer, maps in off.items():
            if layer not in LAYERS or not set(maps) <= set(range(WEIGHT_SHAPES[layer][0])):
                raise ValueError(f"cannot switch off maps {maps} of {layer!r}: there are no such maps")
        return propagation.forward(self.params, x.astype(self.dtype, copy=False), off)

    def backward(self, trace: Trace, dy: Array) -> Gradients:
        """Every gradient, given dE/dy (N, 10) for a forward pass on 32x32 inputs with no maps off."""
        if trace.after["output"].ndim != 2 or dy.shape != trace.after["output"].shape:
            raise ValueError(f"backward needs 32x32 inputs and a dy of shape (N, 10), not {dy.shape}")
        return propagation.backward(self.params, trace, dy)


def _first(values: Trace | Gradients, squashed: bool) -> dict[str, Array]:
    """The first pattern's values, in the order of the layers."""
    chosen = values.after if squashed else values.after | values.before
    return {layer: chosen[layer][0] for layer in ("input", *LAYERS, "output")}
