"""An MLP as nodes and edges, and the values that travel along them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lenetbook import palette
from lenetbook.widgets.parts.grid import tint
from lenetbook.widgets.parts.markup import factor, num, svg, tag, text
from lenetbook.widgets.parts.motion import Point, late, travel

RADIUS, PITCH = 21, 66  # at the least
LETTERS = ("x", "z", "o")  # of each layer's nodes
Node = tuple[int, int]  # (layer, j): layer 0 is the input, and j = 0 is the constant 1
Edge = tuple[int, int, int]  # (l, j, i): the weight u^l_ji


class Flow(NamedTuple):
    """A number that crosses an edge, and is multiplied by its weight on the way."""

    edge: Edge
    before: float
    after: float
    backwards: bool = False
    decimals: int = 2
    by: str = ""  # what multiplies it, if not the weight


def _token(value: float, decimals: int, size: float) -> str:
    words = num(value, decimals)
    half = size * (0.3 * len(words) + 0.45)
    pill = {"x": -half, "y": -0.85 * size, "width": 2 * half, "height": 1.7 * size, "rx": 0.85 * size}
    rim = tag("rect", fill=tint(value, 1), stroke=palette.HIGHLIGHT, stroke_width=2, **pill)
    return tag("rect", fill="var(--paper)", **pill) + rim + text(0, 0, words, font_weight=650)


def _flowing(
    flow: Flow,
    weight: float,
    ends: tuple[Point, Point],
    radius: float,
    size: float,
    is_alone: bool,
    step: int,
) -> str:
    """Several that make for one node stop further from it, so that they do not cover each other."""
    start, end = np.array(ends[::-1] if flow.backwards else ends)
    length = np.hypot(*(end - start))
    way = (end - start) / length
    rest = end - way * max(radius + 2.1 * size, 0 if is_alone else 0.36 * length)
    is_long = end[0] - start[0] > 12 * size  # and forwards: on the way back, the notes need the room
    aside = np.array([-way[1], way[0]]) * np.sign(way[0]) * (1.3 if is_long else 2.1) * size
    x, y = start + (0.42 if is_alone and is_long else 0.33) * (end - start) - aside
    faces = (_token(value, flow.decimals, size) for value in (flow.before, flow.after))
    by = flow.by or factor(weight, 2 if round(100 * weight) % 10 else 1)
    times = text(float(x), float(y), f"× {by}", class_="lw-halo")
    return times * bool(is_alone or is_long) + travel(step, tuple(start), tuple(rest), *faces)


def network(
    U: Sequence[np.ndarray],
    values: Sequence[Sequence[float | None]],
    label: str,
    *,
    nodes: Collection[Node] = (),
    edges: Collection[Edge] = (),
    names: Sequence[str] = LETTERS,
    notes: Mapping[Node, str] | None = None,
    flows: Sequence[Flow] = (),
    step: int = 0,
    total: float | None = None,
    action: Callable[[int, int], str] | None = None,
    width: int = 330,
    height: int = 0,
) -> str:
    """Draw weights U (bias column first) and each layer's values (None if not yet known).

    `nodes` and `edges` are highlighted. `names` holds each layer's letter, and `notes` stand by it.
    The `flows` set off at each new `step`. If they add up to a `total`, the highlighted node shows its value
    as they arrive, or else that total. `action(layer, j)` makes a node a button.
    """
    last = len(U)
    most = max(len(layer) + (depth < last) for depth, layer in enumerate(values))
    height = max(height, PITCH * most)
    pitch = height / most
    radius = min(max(RADIUS, 0.27 * pitch), 32)
    size, margin, crossed = 12 * (radius / RADIUS) ** 0.7, radius + 4, [flow.edge for flow in flows]

    def centre(layer: int, j: int) -> Point:
        first = int(layer == last)  # the output layer has no constant node
        middle = (first + len(values[layer])) / 2
        return margin + layer * (width - 2 * margin) / last, height / 2 + 8 + (j - middle) * pitch

    def ends(layer: int, j: int, i: int) -> tuple[Point, Point]:
        return centre(layer - 1, i), centre(layer, j)

    lines, lit = [], []
    for layer, weights in enumerate(U, start=1):
        for (r, i), u in np.ndenumerate(weights):
            path = "M{0[0]:.1f} {0[1]:.1f}L{1[0]:.1f} {1[1]:.1f}".format(*ends(layer, r + 1, i))
            colour = palette.POSITIVE if u > 0 else palette.NEGATIVE
            thickness = 0.7 + 3 * min(abs(float(u)), 1)
            if (edge := (layer, r + 1, i)) in edges:
                glow = 0.3 if edge not in crossed else 1
                lit.append(
                    tag("path", d=path, stroke=palette.HIGHLIGHT, stroke_width=thickness + 6, opacity=glow)
                )
                lit.append(tag("path", d=path, stroke=colour, stroke_width=thickness))
            else:
                opacity = 0.4 if edges else 0.8
                lines.append(tag("path", d=path, stroke=colour, stroke_width=thickness, opacity=opacity))

    circles = []
    for layer, known in enumerate(values):
        for j, value in enumerate([1.0, *known]):
            if j == 0 and layer == last:
                continue
            (x, y), on = centre(layer, j), (layer, j) in nodes
            disc = {"cx": x, "cy": y, "r": radius}
            face = tag("circle", fill=tint(value, 1) if value and j else "none", **disc)
            face += text(x, y, "?" if value is None else num(value, 2 if j else 0))
            if on and total is not None:
                so_far = text(x, y - 0.6 * size, "sum", style="font-size:10px")
                face = late(step, so_far + text(x, y + 0.4 * size, num(total)) if value is None else face)
            rim = tag(
                "circle",
                fill="none",
                stroke=palette.HIGHLIGHT if on else palette.NEUTRAL,
                stroke_width=3.5 if on else 1,
                stroke_dasharray=None if j else "3 3",
                **disc,
            )
            parts = tag("circle", fill="var(--paper)", **disc), tag("g", face), rim
            side = 1 if notes is not None and j == len(known) else -1  # a note keeps clear of the edges
            caption = text(x, y + side * (radius + size), f"{names[layer]}<sub>{j}</sub>", class_="lw-halo")
            if notes and (layer, j) in notes:
                caption += text(x, y + side * (radius + 2.4 * size), notes[layer, j], class_="lw-halo")
            pressed = action and action(layer, j)  # over the node, so that its number is not its name
            button = tag(f"circle {pressed}", fill="transparent", **disc) if pressed else ""
            circles.append(tag("g", *parts, button) + caption)

    moving = []
    for flow in flows:
        layer, j, i = flow.edge
        moving.append(
            _flowing(flow, U[layer - 1][j - 1, i], ends(layer, j, i), radius, size, len(flows) == 1, step)
        )
    layers = (tag("g", *group) for group in (lines, lit, circles, moving))
    return svg(width, height, label, tag("g", *layers, style=f"--text:{size:.1f}px"), interactive=True)
