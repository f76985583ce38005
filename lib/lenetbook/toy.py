"""Small data sets of points in a plane, in two classes, for chapters 5 and 6."""

import numpy as np

from lenetbook.arrays import Array

NAMES = ("xor", "circles", "moons", "spirals")
REACH = 3.0  # without noise, both coordinates lie within this distance of zero


def points(name: str, count: int, noise: float = 0.0, seed: int = 0) -> tuple[Array, Array]:
    """Patterns (count, 2) and classes (count,), 0 and 1 in turn. `noise` is the spread of a random nudge."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    sign = 2 * labels - 1
    t, s = rng.random((count, 2)).T
    if name == "xor":
        side = rng.choice([-1, 1], count)
        X = np.stack([side * (0.2 + 2.3 * t), -side * sign * (0.2 + 2.3 * s)], axis=1)
    elif name == "circles":
        X = _polar(np.where(labels, 1.1 * np.sqrt(s), 1.8 + 0.7 * s), 2 * np.pi * t)
    elif name == "moons":
        X = sign[:, None] * (_polar(1.4 + 0.4 * s, np.pi * t) - [0.8, 0.4])
    elif name == "spirals":
        along = np.sqrt(0.02 + 0.98 * t)  # as many points to a centimetre outside as inside
        X = sign[:, None] * _polar(2.7 * along, 3 * np.pi * along)
    else:
        raise ValueError(f"name must be one of {', '.join(NAMES)}; got {name!r}")
    return X + noise * rng.normal(size=X.shape), labels


def grid(side: int) -> Array:
    """The centres of side x side cells that cover the plane, row by row from the bottom."""
    centres = REACH * ((2 * np.arange(side) + 1) / side - 1)
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)


def _polar(radius: Array, angle: Array) -> Array:
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
