"""Losses, each the mean over a batch, and their gradients. `y` is (N, 10) penalties: smallest wins."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lenetbook.arrays import Array


def one_hot(labels: Array, like: Array) -> Array:
    """An array like `like`, (N, classes), with 1 at each pattern's correct class and 0 elsewhere."""
    return np.eye(like.shape[1], dtype=like.dtype)[labels]


def mse_loss(y: Array, labels: Array) -> float:
    """Eq. 8: the penalty of the correct class."""
    correct = y[np.arange(len(y)), labels]
    return float(correct.mean())


def mse_loss_backward(y: Array, labels: Array) -> Array:
    """dE/dy: push the correct class's penalty down, and leave the others alone."""
    return one_hot(labels, y) / len(y)


def competition(y: Array, j: float) -> Array:
    """log(exp(-j) + sum_i exp(-y_i)) for each pattern, computed so that nothing overflows."""
    return np.logaddexp.reduce(-y, axis=1, initial=-j)


def map_loss(y: Array, labels: Array, j: float = 1.0) -> float:
    """Eq. 9: eq. 8, plus a competition among the classes and a rubbish class of penalty j."""
    return mse_loss(y, labels) + float(competition(y, j).mean())


def map_loss_backward(y: Array, labels: Array, j: float = 1.0) -> Array:
    """dE/dy: push the correct penalty down, and pull each one up by its class's probability."""
    probability = np.exp(-y - competition(y, j)[:, None])
    return (one_hot(labels, y) - probability) / len(y)


def log_softmax(scores: Array) -> Array:
    """The logarithm of softmax. Subtracting the largest score changes nothing, but prevents overflow."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(scores: Array) -> Array:
    """Turn scores (largest wins) into probabilities."""
    return np.exp(log_softmax(scores))


def smooth_targets(labels: Array, scores: Array, smoothing: float) -> Array:
    """One-hot targets, with a share `smoothing` spread evenly over all the classes."""
    return (1 - smoothing) * one_hot(labels, scores) + smoothing / scores.shape[1]


def cross_entropy(scores: Array, labels: Array, smoothing: float = 0.0) -> float:
    """Minus the log of the probability that softmax gives to the correct class."""
    targets = smooth_targets(labels, scores, smoothing)
    return float(-(targets * log_softmax(scores)).sum(axis=1).mean())


def cross_entropy_backward(scores: Array, labels: Array, smoothing: float = 0.0) -> Array:
    """dE/dscores: the probabilities minus the targets."""
    return (softmax(scores) - smooth_targets(labels, scores, smoothing)) / len(scores)


class Loss(NamedTuple):
    """A loss and its gradient, both functions of (y, labels), as training needs them."""

    value: Callable[[Array, Array], float]
    backward: Callable[[Array, Array], Array]


MSE = Loss(mse_loss, mse_loss_backward)
MAP = Loss(map_loss, map_loss_backward)


def map_with(j: float) -> Loss:
    """Eq. 9 with another rubbish penalty."""
    return Loss(lambda y, labels: map_loss(y, labels, j), lambda y, labels: map_loss_backward(y, labels, j))


def modern(temperature: float = 8.0, smoothing: float = 0.1, pull: float = 0.0) -> Loss:
    """Cross-entropy on the scores -y / temperature, plus `pull` times eq. 8 to keep F6 a picture."""

    def value(y: Array, labels: Array) -> float:
        return cross_entropy(-y / temperature, labels, smoothing) + pull * mse_loss(y, labels)

    def backward(y: Array, labels: Array) -> Array:
        dscores = cross_entropy_backward(-y / temperature, labels, smoothing)
        return -dscores / temperature + pull * mse_loss_backward(y, labels)

    return Loss(value, backward)
