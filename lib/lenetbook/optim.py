"""Optimisers. Each `step` changes a dict of parameters in place, given a dict of their gradients."""

from collections import defaultdict
from collections.abc import ItemsView
from typing import Any, Protocol

import numpy as np

from lenetbook.arrays import Array, Params


class Optimiser(Protocol):
    """What training needs of an optimiser. A schedule changes `rate` between steps."""

    rate: float

    def step(self, params: Params, grads: Params) -> None: ...


def checked(params: Params, grads: Params) -> ItemsView[str, Array]:
    """Each name and gradient. One of another shape would be spread over its parameter without a word."""
    for name, grad in grads.items():
        if name not in params or getattr(grad, "shape", ()) != getattr(params[name], "shape", ()):
            raise ValueError(f"the gradient {name} must be an array with the shape of its parameter")
    return grads.items()


class SGD:
    """Gradient descent: a small step downhill."""

    def __init__(self, rate: float) -> None:
        self.rate = rate

    def step(self, params: Params, grads: Params) -> None:
        for name, grad in checked(params, grads):
            params[name] -= self.rate * grad


class Momentum:
    """Gradient descent with a velocity, which keeps a share `beta` of itself at each step."""

    def __init__(self, rate: float, beta: float = 0.9) -> None:
        self.rate = rate
        self.beta = beta
        self.velocity: dict[str, Any] = defaultdict(float)  # starts at zero

    def step(self, params: Params, grads: Params) -> None:
        for name, grad in checked(params, grads):
            self.velocity[name] = self.beta * self.velocity[name] + grad
            params[name] -= self.rate * self.velocity[name]


class Adam:
    """Each parameter steps by its recent mean gradient, divided by its recent gradients' size."""

    def __init__(self, rate: float = 0.001, beta1: float = 0.9, beta2: float = 0.999) -> None:
        self.rate = rate
        self.beta1 = beta1
        self.beta2 = beta2
        self.mean: dict[str, Any] = defaultdict(float)
        self.square: dict[str, Any] = defaultdict(float)
        self.steps = 0

    def step(self, params: Params, grads: Params) -> None:
        self.steps += 1
        for name, grad in checked(params, grads):
            self.mean[name] = self.beta1 * self.mean[name] + (1 - self.beta1) * grad
            self.square[name] = self.beta2 * self.square[name] + (1 - self.beta2) * grad**2
            # Both averages began at zero, so at first they are too small. Correct for that.
            mean = self.mean[name] / (1 - self.beta1**self.steps)
            square = self.square[name] / (1 - self.beta2**self.steps)
            params[name] -= self.rate * mean / (np.sqrt(square) + 1e-8)


class DiagonalLM:
    """The paper's optimiser, stochastic diagonal Levenberg-Marquardt. `rate` is its eta.

    `curvature` holds each parameter's h_kk, from `curvature.diagonal_curvature`.
    """

    def __init__(self, rate: float, curvature: Params, mu: float = 0.02) -> None:
        self.rate = rate
        self.curvature = curvature
        self.mu = mu

    def step(self, params: Params, grads: Params) -> None:
        for name, grad in checked(params, grads):
            epsilon = self.rate / (self.mu + self.curvature[name])  # eq. 21
            params[name] -= epsilon * grad  # eq. 18


def orthogonalise(matrix: Array, steps: int = 4) -> Array:
    """Keep a matrix's directions, but bring their strengths (singular values) all near 1."""
    if len(matrix) > matrix.shape[1]:  # the products below are smaller for a wide matrix
        return orthogonalise(matrix.T, steps).T
    x = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(steps):  # Newton-Schulz, with the coefficients published for Muon
        gram = x @ x.T
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * (gram @ gram)) @ x
    return x


class Muon:
    """Weight matrices step along their orthogonalised momentum; other parameters use Adam.

    Matrices also shrink by `rate * decay` at each step. Adam's rate is `rate * adam_share`.
    """

    def __init__(self, rate: float, beta: float = 0.9, decay: float = 0.0, adam_share: float = 0.25) -> None:
        self.rate = rate
        self.beta = beta
        self.decay = decay
        self.adam_share = adam_share
        self.adam = Adam(beta2=0.99)
        self.velocity: dict[str, Any] = defaultdict(float)

    def step(self, params: Params, grads: Params) -> None:
        self.adam.rate = self.rate * self.adam_share
        self.adam.step(params, {name: grad for name, grad in checked(params, grads) if grad.ndim < 2})
        for name, grad in grads.items():
            if grad.ndim >= 2:
                self.velocity[name] = self.beta * self.velocity[name] + grad
                ahead = grad + self.beta * self.velocity[name]  # Nesterov's look-ahead
                direction = orthogonalise(ahead.reshape(len(grad), -1))
                params[name] *= 1 - self.rate * self.decay
                params[name] -= self.rate * direction.reshape(grad.shape)
