"""Checks for chapter 17."""

from typing import Any

import numpy as np

from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Function, Number
from lenetbook.imaging import crop


def blots(rng: np.random.Generator) -> list[tuple[Any, ...]]:
    """Ink of three shapes. The last has an empty row inside it, as a broken stroke does."""
    shapes = [((4, 2), ((1, 3), (5, 2))), ((3, 6), ((0, 4), (2, 0))), ((5, 3), ((2, 2), (1, 4)))]
    pictures = [np.pad(rng.uniform(0.2, 1, size), margins) for size, margins in shapes]
    pictures[-1][4] = 0
    return [(picture,) for picture in pictures]


def photos(rng: np.random.Generator) -> list[tuple[Any, ...]]:
    pictures = []
    for paper, pen in ((255, 0), (200, 40), (140, 90)):
        grey = np.full((6, 7), paper, np.uint8)
        grey[1:5, 3] = pen, pen, (paper + pen) // 2, rng.integers(pen, paper)
        pictures.append((grey,))
    return pictures


def to_ink(grey: Array) -> Array:
    return (grey.max() - grey) / np.ptp(grey)


CHECKS = {
    "letters": Number(
        340_908 + 26 * 84,
        "The parameters stay at 60,000, because the prototypes are fixed.",
        {
            340_908 + 26 * 85: "An output unit has no bias.",
            340_908 + 36 * 84: "The ten outputs for the digits were already counted.",
            36 * 84: "That is the output layer alone. Add the other six.",
            60_000: "That is the number of parameters.",
        },
        "Only the output layer changes. How many links come into each of its units?",
    ),
    "switched_off": Number(
        10 * 100,
        "One map of C1 reaches most of C3, but Table I keeps six maps clear of it.",
        {
            10: "That is the number of maps. How many units has each?",
            16 * 100: "Not every map of C3 reads every map of S2: look at Table I.",
            3 * 100: "That counts a column of Table I. The maps of S2 are its rows.",
        },
        "Follow the map through S2, then count the marks in its row of Table I.",
    ),
    "crop": Function(
        crop,
        blots,
        "This is the step that makes the digit's place in the picture irrelevant.",
        {
            lambda ink: crop(ink)[:-1, :-1]: "A slice stops before its end: is the last inked row kept?",
            lambda ink: ink[ink.any(axis=1)][:, ink.any(axis=0)]: "Keep the empty rows inside the digit.",
        },
        "Find the first and last rows that hold any ink, and the same for the columns.",
    ),
    "bug": Function(
        to_ink,
        photos,
        "The paper is now 0 and the strongest ink is 1, whatever the light.",
        {
            lambda grey: (255 - grey) / 255: "What does this give for paper that is not pure white?",
            lambda grey: (grey.max() - grey) / 255: "The paper is now 0. How strong is the strongest ink?",
            lambda grey: (255 - grey) / (255 - grey.min()): "The ink is now 1, but the paper is not 0.",
        },
        "The brightest pixel should become 0 and the darkest 1, with a straight line in between.",
    ),
}
