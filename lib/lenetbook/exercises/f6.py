"""Checks for chapter 15."""

import numpy as np

from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Draw, Function, Number, Trials
from lenetbook.layers import A, S, dense, squash


def picture(x: Array, weight: Array, bias: Array) -> Array:
    return squash(dense(x, weight, bias)).reshape(12, 7)


def scrambled(states: Array) -> Array:
    return states.reshape(7, 12).T


def layers(draw: Draw) -> Trials:
    yield draw.array(120), draw.array(84, 120) / 20, draw.array(84)


CHECKS = {
    "slope": Number(
        S / A * (A**2 - 1.5**2),
        "That is about a quarter of the slope at 0.",
        {
            S * A / np.cosh(S * 1.5) ** 2: "1.5 is the state f(a), not the sum a.",
            1 - 1.5**2: "That is the rule for the plain tanh.",
            (A**2 - 1.5**2) / A: "The chain rule also brings out a factor S.",
        },
        "Put x = 1.5 into (S/A)(A² − x²).",
        tolerance=0.006,
    ),
    "bug": Function(
        picture,
        layers,
        "Twelve rows of seven, through the right function.",
        {
            lambda x, w, b: scrambled(A * np.tanh(w @ x + b)): (
                "Compare each line with the chapter: what is f?"
            ),
            lambda x, w, b: scrambled(picture(x, w, b)): (
                "The states are right. Where should unit 1 be drawn?"
            ),
            lambda x, w, b: picture(x, w / S, b / S): "The layout is right. Is anything missing from f?",
        },
        "The states are 1.7159 tanh(2a/3), and the first seven of them make the top row.",
        tolerance=1e-3,
    ),
    "steepness": Function(
        lambda A: np.arctanh(1 / A),
        lambda draw: [(1.7159,), (1 + abs(draw.number()) * draw.size(),)],
        "As A falls towards 1, the steepness that it needs grows without limit.",
        {
            lambda A: 1 / np.tanh(A): "That finds A from S. Here A is given.",
            lambda A: np.tanh(1 / A): "To undo tanh, use np.arctanh.",
        },
        "Solve A tanh(S) = 1 for S.",
    ),
}
