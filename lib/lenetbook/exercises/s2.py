"""Checks for chapter 10."""

from numpy.lib.stride_tricks import sliding_window_view

from lenetbook import layers
from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Draw, Function, Number, Trials


def max_pool(x: Array) -> Array:
    return layers.max_pool(x[None, None])[0, 0]


def overlapping(x: Array) -> Array:
    """The blocks start one cell apart, not two."""
    windows = sliding_window_view(x, (2, 2))
    return windows.max(axis=(2, 3))[: x.shape[0] // 2, : x.shape[1] // 2]


def maps(draw: Draw) -> Trials:
    yield (draw.array(2 * draw.size(), 2 * draw.size()) - draw.whole(0, 2),)  # some have no positive value


CHECKS = {
    "by_hand": Number(
        2,
        "One multiplication served all four inputs.",
        {
            3: "Add the bias.",
            -0.25: "You took the mean of the block. In our formula the coefficient multiplies its total.",
            -1: "Add the bias once for the unit, not once for each input.",
            0: "That is the unit in row 0, column 1. The row comes first.",
            1.5: "Blocks do not overlap: the unit in row 1 starts at row 2 of the input.",
            2.5: "Multiply the total by the coefficient first, and then add the bias.",
        },
        "The block covers rows 2 and 3, and columns 0 and 1.",
    ),
    "connections": Number(
        8 * 8 * 8 * (9 + 1),
        "They share 16 parameters, whatever the size of the block.",
        {
            16: "That is the number of parameters.",
            8 * 8 * 8 * 9: "Each unit also has a link for its bias.",
            8 * 22 * 22 * 10: "The blocks do not overlap, so n − k + 1 does not apply.",
            8 * 8 * 8 * (8 * 9 + 1): "A subsampling unit reads one map, not all eight.",
            8 * 12 * 12 * 10: "These blocks are 3 wide, so the maps shrink to a third.",
        },
        "Find the size of one map, then multiply the number of units by the links into each.",
    ),
    "bug": Function(
        max_pool,
        maps,
        "The blocks tile the map, and a negative value can win.",
        {
            lambda x: overlapping(x).clip(0): "Which rows should the unit in row 1 read?",
            overlapping: "Negative values are right now. Which rows should the unit in row 1 read?",
            lambda x: max_pool(x).clip(0): "The blocks are right. What if all four values are negative?",
        },
        "Each unit is the largest of its own 2×2 block.",
    ),
    "vote": Function(
        lambda m: (2, 1 - 2 * m),
        lambda _: [(1,), (2,), (3,), (4,)],
        "The coefficient sets how sharp the vote is, and the bias how many must agree.",
        {
            lambda m: (2, -1 - 2 * m): (
                "This needs m + 1 inputs to be on. The state should be +1 at a total of m."
            ),
            lambda m: (2, 2 * m - 1): "The bias has the wrong sign: it must hold the unit down.",
            lambda m: (1 - 2 * m, 2): "Return the coefficient first.",
        },
        "Solve w(m − 1) + b = −1 and wm + b = 1.",
        tolerance=1e-3,
    ),
}
