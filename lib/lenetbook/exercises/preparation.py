"""Checks for chapter 8."""

import numpy as np

from lenetbook import inputs
from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Draw, Function, Number, Trials


def blots(draw: Draw) -> Trials:
    shape = draw.sizes(2)
    image = draw.whole(1, 255, *shape) * (draw.random(shape) < 0.7)
    if image.any():
        yield (image / draw.choice([1, 256]),)


def centre_of_mass(image: Array) -> list[float]:
    return [float(np.average(index, weights=image)) for index in np.indices(image.shape)]


def too_faint(image: Array) -> Array:
    return 1.175 * (image / 255) - 0.1


CHECKS = {
    "zero": Number(
        20,
        "Anything fainter than that gives a negative input.",
        {
            0: "Grey level 0 is the background, which becomes −0.1.",
            0.1 / 1.275: "That is grey / 255, the fraction of full ink.",
            25.5: "Divide by the factor 1.275 as well.",
            25.5 / 1.175: "The factor is 1.275, the width of the range.",
        },
        "Solve 1.275 × grey / 255 = 0.1.",
        tolerance=0.03,
    ),
    "centre": Function(
        centre_of_mass,
        blots,
        "A stray speck barely moves this centre, though it could move the ink's outline a long way.",
        {
            lambda image: centre_of_mass(image)[::-1]: "The row comes first, then the column.",
            lambda image: centre_of_mass(image > 0): "Weight each pixel by how much ink it has.",
            lambda image: np.add(centre_of_mass(image), 1): "Count rows and columns from 0.",
        },
        "The row is the sum of (row number × ink) over all pixels, divided by the sum of the ink.",
    ),
    "bug": Function(
        lambda image: inputs.normalise(inputs.pad(image)),
        lambda draw: [(draw.whole(0, 255, 28, 28).clip(0, 31 * draw.reach) * 1.0,)],
        "The border now looks like any other background.",
        {
            lambda image: np.pad(too_faint(image), 2): "Both bugs are still there. Start with the corner.",
            lambda image: too_faint(inputs.pad(image)): "The border is right now. Does 255 become 1.175?",
            lambda image: np.pad(inputs.normalise(image), 2): (
                "The ink is right now. Is the border background?"
            ),
        },
        "Background, the border included, should be −0.1, and full ink 1.175.",
    ),
}
