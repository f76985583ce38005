"""Check a gradient against centred finite differences."""

from collections.abc import Callable

import numpy as np

from lenetbook.arrays import Array, Params


def numeric_derivative(loss: Callable[[], float], x: Array, index: tuple[int, ...], h: float = 1e-5) -> float:
    """Nudge x[index] up and down by h, and see how `loss()`, which reads x, changes."""
    if x.dtype != np.float64:
        raise ValueError(f"finite differences need float64, not {x.dtype}; use .astype(np.float64)")
    original = x[index]
    try:
        x[index] = original + h
        above = loss()
        x[index] = original - h
        below = loss()
    finally:
        x[index] = original
    return float(above - below) / (2 * h)


def numeric_gradient(loss: Callable[[], float], x: Array, h: float = 1e-5) -> Array:
    """The numeric derivative for every entry of x."""
    return np.reshape([numeric_derivative(loss, x, index, h) for index in np.ndindex(x.shape)], x.shape)


def relative_error(analytic: Array, numeric: Array) -> float:
    """The largest difference, as a share of the largest value in either."""
    if np.shape(analytic) != np.shape(numeric):
        raise ValueError(f"cannot compare the shapes {np.shape(analytic)} and {np.shape(numeric)}")
    scale = max(np.abs(analytic).max(), np.abs(numeric).max(), 1e-300)
    return float(np.abs(analytic - numeric).max() / scale)


def check_gradients(
    loss: Callable[[], float], params: Params, grads: Params, samples: int = 20, seed: int = 0
) -> dict[str, float]:
    """The relative error of each gradient, on up to `samples` of its entries chosen at random."""
    rng = np.random.default_rng(seed)
    errors = {}
    for name, x in params.items():
        if grads[name].shape != x.shape:
            raise ValueError(f"{name} is {x.shape}, but its gradient is {grads[name].shape}")
        chosen = np.unravel_index(rng.permutation(x.size)[:samples], x.shape)
        numeric = [numeric_derivative(loss, x, index) for index in zip(*chosen, strict=True)]
        errors[name] = relative_error(grads[name][chosen], np.array(numeric))
    return errors
