"""The weights before training. F is a unit's fan-in: how many inputs it reads."""

from collections.abc import Callable
from math import prod

import numpy as np

from lenetbook.architecture import C3_MASK, TABLE_I, WEIGHT_SHAPES
from lenetbook.arrays import Array, Params

# Each scheme: the bound of the uniform weights, and the subsampling coefficient (None: random too).
SCHEMES: dict[str, tuple[Callable[[Array], Array], float | None]] = {
    "sqrt": (lambda fan_in: 1 / np.sqrt(fan_in), 0.5),
    "literal": (lambda fan_in: 2.4 / fan_in, None),  # as the paper prints it
    "modern": (lambda fan_in: np.sqrt(3 / fan_in), 0.35),
}


def fan_in(layer: str) -> Array:
    """F for one layer. In C3 it differs from map to map."""
    if layer == "C3":
        return 25 * TABLE_I.sum(axis=0)[:, None, None, None]
    return np.array(4 if layer in ("S2", "S4") else prod(WEIGHT_SHAPES[layer][1:]))


def initial_params(seed: int, scheme: str) -> Params:
    """Random weights and zero biases."""
    if scheme not in SCHEMES:
        raise ValueError(f"there is no initialisation {scheme!r}; choose from {', '.join(SCHEMES)}")
    bound, coefficient = SCHEMES[scheme]
    rng = np.random.default_rng(seed)
    params = {}
    for layer, shape in WEIGHT_SHAPES.items():
        weight = rng.uniform(-1, 1, shape) * bound(fan_in(layer))
        if layer in ("S2", "S4") and coefficient is not None:
            weight[:] = coefficient
        params[f"{layer}.weight"] = weight
        params[f"{layer}.bias"] = np.zeros(shape[0])
    params["C3.weight"] *= C3_MASK
    return params
