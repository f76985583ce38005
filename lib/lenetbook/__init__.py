"""The library of the book From Perceptron to LeNet-5. It is meant to be read, in this order:

mlp          Part I's network, in Part I's notation
layers       each layer's forward pass, with its backward pass beside it
convolution  the same for the convolution layer
losses       what training makes small
network      a list of layers, and the two loops over it
lenet5       the paper's network, as one such list
optim        from a gradient to a step
train        the training loop

Three helpers of theirs can wait: `stages` names a network's layers, `windows` works out where a kernel
stops, and `unfolding` makes convolution quick.
"""

from importlib import import_module
from typing import Any

from lenetbook import datasets, mnist, sizes
from lenetbook.convolution import Conv
from lenetbook.layers import (
    RBF,
    Activation,
    AvgPool,
    Dense,
    Dropout,
    Flatten,
    GlobalPool,
    Layer,
    MaxPool,
    Pool,
    ReLU,
    Sigmoid,
    Squash,
    Subsample,
    Tanh,
)
from lenetbook.lenet5 import LeNet5, architecture
from lenetbook.network import Network

__all__ = [
    "RBF", "Activation", "AvgPool", "Conv", "Dense", "Dropout", "Flatten", "GlobalPool", "Layer", "LeNet5",
    "MaxPool", "Network", "Pool", "ReLU", "Sigmoid", "Squash", "Subsample", "Tanh",
    "architecture", "datasets", "mnist", "read_digit", "sizes",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Import read_digit on first use: most chapters never need it."""
    if name == "read_digit":
        return import_module("lenetbook.digits").read_digit
    raise AttributeError(f"module 'lenetbook' has no attribute {name!r}")
