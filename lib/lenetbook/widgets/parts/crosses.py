"""Which kernels a convolution has, drawn like the paper's Table I."""

from collections.abc import Iterable

import numpy as np

from lenetbook import palette
from lenetbook.widgets.parts.grid import area
from lenetbook.widgets.parts.markup import tag, text

CELL = 22  # screen pixels


def crosses(links: np.ndarray, lit: Iterable[tuple[int, int, int, int]]) -> str:
    """SVG for (input maps, output maps), numbered above and to the left of its corner at (0, 0).

    Each of `lit` is the top, left, height and width of a block of cells to highlight.
    """
    rows, columns = links.shape
    height, width = CELL * rows, CELL * columns
    rules = "".join(f"M0 {y}h{width}" for y in range(0, height + 1, CELL))
    rules += "".join(f"M{x} 0v{height}" for x in range(0, width + 1, CELL))
    blocks = "".join(f"M{x} {y}h{w}v{h}h{-w}z" for y, x, h, w in CELL * np.array(list(lit)))
    marks = "".join(f"M{x} {y}l6 6m0-6l-6 6" for y, x in (CELL * np.argwhere(links) + 8).tolist())
    return "".join(
        [
            area(0, 0, height, width),
            tag("path", d=rules, stroke="var(--line)", stroke_width=0.5),
            tag("path", d=blocks, fill="var(--lit)", stroke=palette.HIGHLIGHT),
            tag("path", d=marks or None, stroke="currentColor", stroke_width=1.2),
            *(text(CELL * (m + 0.5), -11, str(m)) for m in range(columns)),
            *(text(-6, CELL * (q + 0.5), str(q), "end") for q in range(rows)),
        ]
    )
