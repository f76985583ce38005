"""Checks for chapter 13."""

from collections.abc import Sequence

from lenetbook import sizes
from lenetbook.exercises.kinds import Function, Number

Stack = Sequence[tuple[int, int]]  # each layer's kernel size and stride
STACKS = [[(5, 1), (2, 2), (5, 1), (2, 2)], [(3, 1)], [(7, 2), (3, 2), (3, 1)], [(4, 3), (2, 1)]]


def field(layers: Stack) -> int:
    *_, last = sizes.rows((1, 500, 500), [sizes.Conv(1, k, stride=s) for k, s in layers])
    return last.field[0]


CHECKS = {
    "by_hand": Number(
        8,
        "Two rows of units and four columns: the fields overlap heavily.",
        {
            1: "The blocks on C3 do not overlap, but the fields on the input do.",
            6: "Multiply the number of rows by the number of columns.",
            16: "That holds near the centre. Row 5 is close to the top, and there is no unit above row 0.",
            8 * 16: "That counts all sixteen maps. The question asks about one.",
        },
        "Find every r from 0 to 4 with 4r ≤ 5 ≤ 4r + 15, and do the same for column 18.",
    ),
    "field": Function(
        field,
        lambda _: [(stack,) for stack in STACKS],
        "A stride makes every later kernel reach further.",
        {
            lambda layers: field(layers[::-1]): "Start from the last layer, and work back to the input.",
            lambda layers: field([(k, 1) for k, _ in layers]): "The strides matter too.",
        },
        "Start with a width of 1, and apply (m − 1)s + k for each layer, last layer first.",
    ),
    "depth": Number(
        8,
        "With subsampling, LeNet-5 gets there with three convolutions.",
        {
            7: "Seven layers see 29 pixels: each adds 4 to the width, not 5.",
            7.75: "Layers come whole. Round up.",
            3: "The widths add; they do not multiply.",
        },
        "With a stride of 1, each layer turns a width m into m + 4.",
    ),
}
