"""The layers, each with its backward pass beside it. Read `base`, `activations`, `connected` and `pooling`.

Maps have the shape (N, C, H, W): patterns, maps, rows, columns. As in the paper, `a` is a weighted
sum and `x` a unit's state. A name that starts with `d` is the derivative of the loss E: `da` is dE/da.
"""

from lenetbook.layers.activations import A, Activation, Dropout, ReLU, S, Sigmoid, Squash, Tanh
from lenetbook.layers.base import Layer
from lenetbook.layers.connected import RBF, Dense, Flatten
from lenetbook.layers.functions import (
    average_pool,
    average_pool_backward,
    block_sum,
    block_sum_backward,
    dense,
    dense_backward,
    max_pool,
    max_pool_backward,
    rbf,
    rbf_backward,
    squash,
    squash_backward,
    squash_slope,
    subsample,
    subsample_backward,
)
from lenetbook.layers.pooling import AvgPool, GlobalPool, MaxPool, Pool, Subsample

__all__ = [
    "RBF", "A", "Activation", "AvgPool", "Dense", "Dropout", "Flatten", "GlobalPool", "Layer", "MaxPool",
    "Pool", "ReLU", "S", "Sigmoid", "Squash", "Subsample", "Tanh",
    "average_pool", "average_pool_backward", "block_sum", "block_sum_backward", "dense", "dense_backward",
    "max_pool", "max_pool_backward", "rbf", "rbf_backward", "squash", "squash_backward", "squash_slope",
    "subsample", "subsample_backward",
]  # fmt: skip
