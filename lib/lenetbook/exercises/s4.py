"""Checks for chapter 13."""

from collections.abc import Sequence
from math import prod

from lenetbook.exercises.kinds import Draw, Function, Number, Trials

Stack = Sequence[tuple[int, int]]  # each layer's kernel size and stride


def field(layers: Stack) -> int:
    return 1 + sum((k - 1) * prod(s for _, s in layers[:n]) for n, (k, _) in enumerate(layers))


def stacks(draw: Draw) -> Trials:
    yield ([(draw.size(1, 7), draw.size(1, 4)) for _ in range(draw.size(1, 6))],)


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
        stacks,
        "A stride makes every later kernel reach further.",
        {
            lambda layers: field(layers[::-1]): "Start from the last layer, and work back to the input.",
            lambda layers: field([(k, 1) for k, _ in layers]): "The strides matter too.",
        },
        "Start with a width of 1, and apply (width − 1) × s + k for each layer, last layer first.",
    ),
    "depth": Number(
        8,
        "With subsampling, LeNet-5 gets there with three convolutions.",
        {
            7: "Seven layers see 29 pixels: each adds 4 to the width, not 5.",
            7.75: "Layers come whole. Round up.",
            3: "The widths add; they do not multiply.",
        },
        "With a stride of 1, each layer adds 4 to the width.",
    ),
}
