"""The test digits that a network misreads. Those of the book's networks ship in small files."""

from typing import NamedTuple

import numpy as np

from lenetbook import data
from lenetbook.arrays import Array
from lenetbook.lenet5 import LeNet5


class Mistakes(NamedTuple):
    indices: Array  # in the test set
    images: Array
    labels: Array
    penalties: Array


def find(net: LeNet5, images: Array, labels: Array) -> Mistakes:
    y = net.penalties(images)
    wrong = np.flatnonzero(y.argmin(axis=1) != labels)
    return Mistakes(wrong, images[wrong], labels[wrong], y[wrong])


def load(name: str) -> Mistakes:
    """What `find` gives for pretrained weights, as `python -m bench.record mistakes` saved it."""
    with np.load(data.path(f"experiments/mistakes-{name}.npz")) as saved:
        return Mistakes(**saved)
