"""Checks for chapter 16."""

import numpy as np

from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Draw, Function, Number, Trials
from lenetbook.layers import rbf
from lenetbook.losses import softmax


def batches(draw: Draw) -> Trials:
    yield draw.array(draw.size() ** 2, 84).clip(-1.7, 1.7), draw.choice([-1.0, 1.0], (10, 84))


def total_first(x: Array, prototypes: Array) -> Array:
    """The differences are added before they are squared."""
    return (x[:, None] - prototypes).sum(axis=2) ** 2


def probabilities(y: Array, j: float) -> Array:
    return softmax(-np.append(y, j))


def penalties(draw: Draw) -> Trials:
    for least in 0, 800:
        *y, j = (least + draw.whole(0, 24, draw.size(2)) / 4).tolist()
        yield np.array(y), j


def underflowing(y: Array, j: float) -> Array:
    terms = np.exp(-np.append(y, j))
    return terms / terms.sum()


CHECKS = {
    "by_hand": Number(
        3.5,
        "Most of it comes from the one cell whose sign is wrong.",
        {
            3: "Square each difference before adding.",
            3.5**0.5: "There is no square root: the penalty is the squared distance.",
            1.75: "There is no factor of one half here.",
            1: "Square each difference first, and add afterwards.",
        },
        "The four differences are −0.5, 0, −1 and 1.5.",
        tolerance=0.006,
    ),
    "bug": Function(
        lambda x, w: rbf(x, w).argmin(axis=1),
        batches,
        "The nearest prototype wins.",
        {
            lambda x, w: total_first(x, w).argmax(axis=1): (
                "Does a good match give a large output or a small one?"
            ),
            lambda x, w: total_first(x, w).argmin(axis=1): "Can a positive difference cancel a negative one?",
            lambda x, w: rbf(x, w).argmax(axis=1): "The penalties are right. Which of them wins?",
        },
        "Square, add over the 84 cells, and choose the smallest.",
    ),
    "probabilities": Function(
        probabilities,
        penalties,
        "Only the differences between the penalties matter, once j is counted among them.",
        {
            underflowing: "exp(−800) rounds to 0. Subtract the smallest penalty from all of them first.",
            lambda y, j: softmax(-y): "Add the rubbish class, at the end.",
            lambda y, j: probabilities(-y, -j): "A small penalty should give a large probability.",
        },
        "Put j after the penalties, take exp of minus each, and divide by the total.",
    ),
    "halfway": Number(
        12,
        "So a state can never be really close to two prototypes at once.",
        {
            48: "That is the penalty of 8 when F6 is exactly a 6. Go only half way.",
            24: "Half the distance is a quarter of the squared distance.",
            6: "In each cell where they disagree, the state is 0 and the prototype is ±1.",
        },
        "The cells where they agree give nothing. What does each of the others give?",
    ),
    "collapse": Number(
        float(np.log(10 + np.exp(-1))),
        "A network that tells the classes apart does far better, so collapse no longer pays.",
        {
            0: "That is the MSE loss. The MAP loss has a second term.",
            float(np.log(10)): "Include the rubbish class.",
            float(np.log(9 + np.exp(-1))): "The sum runs over all ten classes, the correct one included.",
            float(np.log10(10 + np.exp(-1))): "Use the natural logarithm.",
        },
        "Every penalty is 0, so each of the ten exponentials is 1.",
        tolerance=0.006,
    ),
}
