"""Chapter 20: three of the paper's rivals to LeNet-5, trained with the methods of Part I."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bench.experiments.protocol import measure
from lenetbook import mlp
from lenetbook.arrays import Array
from lenetbook.experiments import Entry
from lenetbook.optim import Momentum
from lenetbook.train import DataSet

WIDTHS = ([784, 10], [784, 300, 10], [784, 300, 100, 10])


class Perceptron:
    """Hidden tanh nodes, softmax and cross-entropy, and SGD with momentum."""

    def __init__(self, widths: Sequence[int], seed: int) -> None:
        self.U = [weights.astype(np.float32) for weights in mlp.initial_weights(widths, seed)]
        self.parameters = sum(weights.size for weights in self.U)
        self.optimiser = Momentum(0.0)

    def forward(self, images: Array) -> mlp.Trace:
        return mlp.forward(self.U, images.reshape(len(images), -1) / np.float32(255), "tanh", "softmax")

    def learn(self, images: Array, labels: Array, rate: float) -> None:
        dU = mlp.backward(self.U, self.forward(images), np.eye(10)[labels]).dU
        names = [f"U{layer + 1}" for layer in range(len(dU))]
        self.optimiser.rate = rate
        self.optimiser.step(dict(zip(names, self.U, strict=True)), dict(zip(names, dU, strict=True)))

    def predict(self, images: Array) -> Array:
        return self.forward(images).o.argmax(axis=1)


def run(training: DataSet, test: DataSet) -> Iterator[Entry]:
    for widths in WIDTHS:
        name, build = "-".join(map(str, widths)), partial(Perceptron, widths)
        yield measure(
            name, build, training, test, first_rate=0.1, batch=128, passes=20, search_passes=4, looks=10
        )
