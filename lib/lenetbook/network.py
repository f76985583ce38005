"""A network is a list of layers. Forward is a loop over them, and backward is that loop reversed."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cached_property
from math import isnan, prod
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lenetbook import inputs, parallel, sizes, stages
from lenetbook.arrays import Array, Params, Shape, as_floats, as_labels
from lenetbook.files import FilePath
from lenetbook.layers import Dropout, Layer
from lenetbook.losses import Loss
from lenetbook.stages import Off


class Trace(NamedTuple):
    """Every value of a forward pass, by the name of its layer."""

    before: dict[str, Array]  # the weighted sums a
    after: dict[str, Array]  # the states x = f(a), from "input" to "output"
    given: dict[str, Params]  # each layer's weights, or the units that dropout kept
    on: dict[str, Array]  # in a layer with maps switched off, those that are left


class Gradients(NamedTuple):
    """The derivative of the loss with respect to everything in a Trace, and to the parameters."""

    before: dict[str, Array]
    after: dict[str, Array]
    params: Params


class Network:
    """Layers for patterns of one `shape`. `params` is a plain dict, and `info` says how it was trained."""

    def __init__(
        self, shape: Shape, layers: Sequence[Layer], seed: int = 0, params: Params | None = None
    ) -> None:
        self.layers, self.seed = tuple(layers), seed
        self.stages = stages.plan(shape, self.layers)  # each layer with its activation, name and shapes
        self._quick = stages.pooling_first(self.stages)  # for when the values in between are not wanted
        self._has_dropout = any(isinstance(layer, Dropout) for layer in self.layers)
        self.shape = tuple(shape)
        self.reader = inputs.Reader(self.shape)
        self.info: dict[str, Any] = {}
        if params is None:
            first = [stage.named(stage.layer.first_weights(stage.reads, self.rng)) for stage in self.stages]
            params = {name: np.array(value, np.float32) for named in first for name, value in named.items()}
        stages.check_params(self.stages, params)
        self.params = params

    # The two loops. They take the input itself: floats (N, *shape), as they are.

    def forward(self, x: ArrayLike, off: Off | None = None) -> Trace:
        """Every value for a batch. Maps in `off` give 0, and dropout keeps every unit."""
        stages.check_params(self.stages, self.params)
        return self._forward(self.reader.floats(x, self.dtype), stages.left_on(self.stages, off))

    def _forward(
        self, x: Array, on: dict[str, Array], rng: np.random.Generator | None = None, keep_all: bool = True
    ) -> Trace:
        trace = Trace({}, {"input": x}, {}, on)
        for stage in self.stages if keep_all else self._quick:
            name, layer, f = stage.name, stage.layer, stage.activation
            given = layer.draw(x, rng) if rng and isinstance(layer, Dropout) else stage.weights(self.params)
            a = layer.forward(x, **given)
            x = f.forward(a) if f else a
            if name in on:
                x = np.where(on[name], x, 0)
            trace.before[name], trace.after[name], trace.given[name] = a, x, given
        trace.after["output"] = x
        return trace

    def backward(self, trace: Trace, dy: ArrayLike) -> Gradients:
        """Every gradient, given dE/dy for the outputs y of a forward pass."""
        self.reader.floats(trace.after["input"], self.dtype)
        return self._backward(trace, as_floats(dy, "dy", trace.after["output"].shape), keep_all=True)

    def _backward(self, trace: Trace, dx: Array, keep_all: bool = False) -> Gradients:
        grads = Gradients({}, {"output": dx}, {})
        for stage in reversed(self.stages if keep_all else self._quick):
            name, layer, f = stage.name, stage.layer, stage.activation
            x, a, given = trace.after[stage.below], trace.before[name], trace.given[name]
            da = np.where(trace.on[name], dx, 0) if name in trace.on else dx
            da = f.backward(da, a, trace.after[name]) if f else da
            if keep_all:
                grads.after[name], grads.before[name] = dx, da
            if stage.shapes:
                grads.params.update(stage.named(layer.gradients(da, x, **given)))
            if keep_all or stage.below != "input":  # training has no use for the input's gradient
                dx = grads.after["input"] = layer.backward(da, x, a, **given)
        return grads

    # These take images: uint8 0..255, or floats 0..1. Any number needs the same memory, a chunk at a time.

    def outputs(self, images: ArrayLike) -> Array:
        """(N, classes), or (classes,) for one image."""
        return self._read(self.reader.compare(images), lambda y: y, np.dtype((self.dtype, (self.classes,))))

    def predict(self, images: ArrayLike) -> Array:
        """The winning class: (N,), or a single number for one image."""
        return self._read(self.reader.compare(images), self.winners, np.dtype(int))

    def error_rate(self, images: ArrayLike, labels: ArrayLike) -> float:
        """The share read wrongly, 0 to 1. It can measure the harm of another background, and says so."""
        try:
            predicted = np.atleast_1d(self.predict(images))
        except inputs.OtherBackground as cause:
            warnings.warn(f"this error rate is no fair test of the network: {cause}", stacklevel=2)
            predicted = np.atleast_1d(self._read(self.reader.check(images), self.winners, np.dtype(int)))
        return float(np.mean(predicted != as_labels(labels, len(predicted), self.classes)))

    def feature_maps(self, image: ArrayLike, squashed: bool = True, off: Off | None = None) -> Params:
        """Every layer's values for one image, "input" to "output", after its activation or before it."""
        return self._first(self.forward(self.prepare(image), off), squashed)

    def gradient_maps(
        self, image: ArrayLike, label: int, loss: Loss | None = None, squashed: bool = True
    ) -> Params:
        """The derivative of one image's loss with respect to each entry of `feature_maps`."""
        trace = self.forward(self.prepare(image))
        y = trace.after["output"]
        dy = self.suited(loss).backward(y.reshape(-1, self.classes), as_labels(label, 1, self.classes))
        return self._first(self.backward(trace, dy.reshape(y.shape)), squashed)

    def gradients(
        self, images: ArrayLike, labels: ArrayLike, loss: Loss | None = None, dropout: bool = False
    ) -> tuple[Array, Params]:
        """The outputs (N, classes), and the gradient of the batch's mean loss for every parameter."""
        batch, loss = self.reader.check(images), self.suited(loss)
        classes = as_labels(labels, len(batch.values), self.classes)
        y = np.empty((len(classes), self.classes), self.dtype)
        drops = dropout and self._has_dropout
        seed = int(self.rng.integers(2**31)) if drops else 0

        def work(chunk: slice) -> Params:
            rng = np.random.default_rng([seed, chunk.start]) if drops else None
            trace = self._states(batch.part(chunk), rng)
            y[chunk] = trace.after["output"].reshape(-1, self.classes)
            dy = loss.backward(y[chunk], classes[chunk]) * (len(y[chunk]) / len(y))  # its share of the mean
            return self._backward(trace, dy.reshape(trace.after["output"].shape)).params

        grads, *others = parallel.map_chunks(work, len(y), self._chunk)
        for other in others:
            for name in grads:
                grads[name] += other[name]
        return y, grads

    def prepare(self, images: ArrayLike) -> Array:
        """What `forward` takes, from one image or many."""
        return self.reader.convert(self.reader.compare(images), self.dtype)

    def _read(self, batch: inputs.Batch, answer: Callable[[Array], Array], kind: np.dtype[Any]) -> Array:
        stages.check_params(self.stages, self.params)  # they may have been edited
        answers = np.empty(len(batch.values), kind)

        def work(chunk: slice) -> None:
            y = self._states(batch.part(chunk)).after["output"]
            if isnan(y.min()):
                raise ValueError(
                    "the outputs are not numbers: the weights hold NaN, as after training that diverged"
                )
            answers[chunk] = answer(y.reshape(-1, self.classes))

        parallel.map_chunks(work, len(answers), self._chunk)
        return answers[0] if batch.single else answers

    def _states(self, batch: inputs.Batch, rng: np.random.Generator | None = None) -> Trace:
        x = self.reader.convert(batch, self.dtype, len(self.stages[0].shape) == 3)
        return self._forward(x, {}, rng, keep_all=False)

    def _first(self, values: Trace | Gradients, squashed: bool) -> Params:
        if (count := len(values.after["input"])) != 1:
            raise ValueError(
                f"expected one image, not {count}; for many use net.forward(net.prepare(images))"
            )
        chosen = values.after if squashed else values.after | values.before
        return {name: chosen[name][0] for name in ("input", *(stage.name for stage in self.stages), "output")}

    # What follows from the layers.

    def summary(self) -> sizes.Summary:
        """Each layer's shape, parameters, connections and receptive field."""
        layers, names = [stage.layer for stage in self.stages], [stage.name for stage in self.stages]
        return sizes.Summary(tuple(sizes.rows(self.shape, layers, names)))

    @cached_property
    def classes(self) -> int:
        if prod((last := self.stages[-1].shape)[1:]) > 1:
            raise ValueError(f"the network ends in maps {last}; end it with Dense(classes) or GlobalPool()")
        return last[0]

    @cached_property
    def loss(self) -> Loss:
        """The natural loss: eq. 9 after RBF units, squared error after a sigmoid, otherwise cross-entropy."""
        return self.layers[-1].loss

    def suited(self, loss: Loss | None) -> Loss:
        if loss and loss.penalties not in (None, self.loss.penalties):
            raise ValueError(
                "that loss and this network disagree on whether the largest or smallest output wins"
            )
        return loss or self.loss

    def winners(self, y: Array) -> Array:
        """The smallest penalty wins, or the largest score."""
        return y.argmin(axis=-1) if self.loss.penalties else y.argmax(axis=-1)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Draws the first weights, and then dropout's choices."""
        return np.random.default_rng(self.seed)

    @cached_property
    def _chunk(self) -> int:
        return parallel.chunk_size(sum(row.connections for row in self.summary() if prod(row.shape[1:]) > 1))

    @property
    def dtype(self) -> np.dtype[Any]:
        return next(iter(self.params.values())).dtype if self.params else np.dtype(float)

    def __repr__(self) -> str:
        return f"Network({self.shape}, [{', '.join(map(str, self.layers))}])"

    # Copies, files and PyTorch.

    def astype(self, dtype: DTypeLike) -> Self:
        """A copy in another precision. Gradient checks need np.float64."""
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise ValueError(f"a network computes in np.float32 or np.float64, not {np.dtype(dtype)}")
        net = deepcopy(self)
        net.params = {name: np.array(value, dtype, order="C") for name, value in self.params.items()}
        return net

    def copy(self) -> Self:
        return self.astype(self.dtype)

    def save(self, path: FilePath) -> None:
        """Write the layers and the weights. If that fails, whatever was at `path` is still there."""
        from lenetbook import weights

        weights.save(path, self)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """The network in a file that `save` wrote."""
        from lenetbook import weights

        return weights.load(path, cls)

    @classmethod
    def pretrained(cls, name: str = "paper") -> Self:
        """One of the networks that ship with the book."""
        from lenetbook import weights

        return cls.load(weights.shipped(name))

    def to_torch(self) -> Any:
        """The same network and weights as a torch.nn.Module, in evaluation mode."""
        from lenetbook import torch_twin

        return torch_twin.to_torch(self)

    @classmethod
    def from_torch(
        cls,
        module: Any,
        shape: Shape | None = None,
        *,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
    ) -> Self:
        """A copy of a module that is a chain of layers. It read (pixel - mean) / std, for pixels 0..1."""
        from lenetbook import torch_import

        if not isinstance(net := torch_import.from_torch(module, shape, mean, std), cls):
            raise ValueError(f"that module is another network than {cls.__name__}; use Network.from_torch")
        return net
