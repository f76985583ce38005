"""A multilayer perceptron as nodes and edges."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from lenetbook import palette
from lenetbook.widgets.parts.grid import tint
from lenetbook.widgets.parts.markup import num, svg, tag, text

RADIUS, PITCH = 21, 66
Node = tuple[int, int]  # (layer, j): layer 0 is the input, and j = 0 is the constant 1
Edge = tuple[int, int, int]  # (l, j, i): the weight u^l_ji


def network(
    U: Sequence[np.ndarray],
    values: Sequence[Sequence[float | None]],
    label: str,
    *,
    nodes: Collection[Node] = (),
    edges: Collection[Edge] = (),
    names: Sequence[str] = ("x", "z", "o"),
    notes: Mapping[Node, str] | None = None,
    width: int = 330,
) -> str:
    """Draw weights U (bias column first) and each layer's values (None if not yet known).

    `nodes` and `edges` are highlighted. `names` holds each layer's letter, and `notes` follow it.
    """
    last = len(U)
    height = PITCH * max(len(layer) + (depth < last) for depth, layer in enumerate(values))

    def centre(layer: int, j: int) -> tuple[float, float]:
        first = int(layer == last)  # the output layer has no constant node
        middle = (first + len(values[layer])) / 2
        return RADIUS + 4 + layer * (width - 2 * RADIUS - 8) / last, height / 2 + 8 + (j - middle) * PITCH

    lines, lit = [], []
    for layer, weights in enumerate(U, start=1):
        for (r, i), u in np.ndenumerate(weights):
            (x1, y1), (x2, y2) = centre(layer - 1, i), centre(layer, r + 1)
            path = f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"
            colour = palette.POSITIVE if u > 0 else palette.NEGATIVE
            thickness = 0.7 + 3 * min(abs(float(u)), 1)
            if (layer, r + 1, i) in edges:
                lit.append(tag("path", d=path, stroke=palette.HIGHLIGHT, stroke_width=thickness + 6))
                lit.append(tag("path", d=path, stroke=colour, stroke_width=thickness))
            else:
                opacity = 0.4 if edges else 0.8
                lines.append(tag("path", d=path, stroke=colour, stroke_width=thickness, opacity=opacity))

    circles = []
    for layer, known in enumerate(values):
        for j, value in enumerate([1.0, *known]):
            if j == 0 and layer == last:
                continue
            x, y = centre(layer, j)
            on = (layer, j) in nodes
            note = (notes or {}).get((layer, j), "")
            disc = {"cx": x, "cy": y, "r": RADIUS}
            circles += [
                tag("circle", fill="var(--paper)", **disc),
                tag(
                    "circle",
                    fill=tint(value, 1) if value and j else "none",
                    stroke=palette.HIGHLIGHT if on else palette.NEUTRAL,
                    stroke_width=3.5 if on else 1,
                    stroke_dasharray=None if j else "3 3",
                    **disc,
                ),
                text(x, y, "?" if value is None else num(value, 2 if j else 0)),
                text(x, y - RADIUS - 12, f"{names[layer]}<sub>{j}</sub>{note}", class_="lw-halo"),
            ]
    return svg(width, height, label, *lines, *lit, *circles)
