"""Checks for chapter 17."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Draw, Function, Number, Trials
from lenetbook.imaging import crop


def blots(draw: Draw) -> Trials:
    """Scattered ink, some of it faint, with or without paper on each side."""
    for _ in range(2):
        shape = draw.sizes(2)
        ink = draw.choice([0, 0, 0, 0, 1 / 256, 0.25, 0.5, 1], shape)
        if ink.any():
            yield (np.pad(ink, [draw.sizes(2, 0, 3), draw.sizes(2, 0, 3)]),)


def photos(draw: Draw) -> Trials:
    pen, paper = int(draw.whole(0, 100)), int(draw.whole(120, 255))
    grey = draw.whole(pen, paper, draw.size(), draw.size(2)).astype(float)
    grey.flat[draw.permutation(grey.size)[:2]] = pen, paper
    yield (grey,)


def between_ends(ink: Array) -> Array:
    rows, columns = np.nonzero(ink)
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def to_ink(grey: Array) -> Array:
    return (grey.max() - grey) / np.ptp(grey)


def coverable(draw: Draw) -> Trials:
    k = draw.size(1, 4)
    image, prototype = draw.array(2, *draw.sizes(2, k))

    def penalty(picture: Array) -> float:
        return float(((picture - prototype) ** 2).sum())

    yield image, k, penalty


def occlusion(image: Array, k: int, penalty: Callable[[Array], float], uncover: bool = True) -> Array:
    rises, covered = np.zeros(np.subtract(image.shape, k - 1)), image.copy()
    for r, c in np.ndindex(rises.shape):
        if uncover:
            covered[:] = image
        covered[r : r + k, c : c + k] = 0
        rises[r, c] = penalty(covered) - penalty(image)
    return rises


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
            between_ends: "The pixels are listed row by row, so the first need not be the leftmost.",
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
    "projection": Number(
        0.5,
        "The picture hides most of the distance between them.",
        {
            3.14**0.5: "That is the distance before the projection.",
            0.25: "That is the squared distance. Take its square root.",
            0.7: "Square the two differences, add them, and take the square root.",
        },
        "Find each digit's two coordinates in the picture, and then use Pythagoras.",
        tolerance=0.006,
    ),
    "occlusion": Function(
        occlusion,
        coverable,
        "It needs no gradients, so it works for any network.",
        {
            partial(occlusion, uncover=False): "The earlier covers are still there. Start from a fresh copy.",
            lambda image, k, penalty: 0 * occlusion(image, k, penalty): (
                "Every rise is 0. Did you cover the image itself, and not a copy?"
            ),
            lambda *case: -occlusion(*case): "A rise is the covered penalty minus the original one.",
            lambda image, k, penalty: occlusion(image, k, penalty) + penalty(image): (
                "Subtract the penalty of the uncovered image."
            ),
        },
        "At each place, set the window of a copy to 0, and compare its penalty with the original's.",
    ),
}
