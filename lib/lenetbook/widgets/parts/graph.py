"""A computational graph: a box for each value, and a wire into it from each input of its gate."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from lenetbook.widgets.parts.markup import scroll, svg, tag, text

WIDTH, HEIGHT = 96, 56  # of a box
TALLEST = 300  # on a wide screen
WIRE = 22  # the room for a wire that passes between boxes
LEAST_SCALE = 0.75  # on a phone, a picture that would have to shrink more scrolls instead
Point = tuple[float, float]
Wire = tuple[int, int]  # a box, and which of its inputs


class Box(NamedTuple):
    title: str
    value: str
    grad: str
    inputs: Sequence[int]  # places of earlier boxes
    action: str = ""  # attributes that make it a button


class Graph:
    """The last box is the result. It flows to the right, or downwards if `upright`."""

    def __init__(self, boxes: Sequence[Box], upright: bool = False) -> None:
        self.boxes, self.upright = boxes, upright
        along, across = (HEIGHT, WIDTH) if upright else (WIDTH, HEIGHT)
        ranks = _ranks(boxes)
        pitch = along + (34 if upright else min(76, max(22, 780 / len(ranks) - along)))
        sizes = [[across + 6 if isinstance(item, int) else WIRE for item in rank] for rank in ranks]
        length, breadth = pitch * (len(ranks) - 1) + along + 4, max(map(sum, sizes))
        self.size = self._turned(length, breadth)
        places: dict[int | Wire, list[Point]] = {}
        for depth, (rank, room) in enumerate(zip(ranks, sizes, strict=True)):
            for item, size, end in zip(rank, room, accumulate(room), strict=True):
                place = length - 2 - along / 2 - depth * pitch, (breadth - sum(room) - size) / 2 + end
                places.setdefault(item, []).insert(0, place)
        self.centres = [self._turned(*places[box][0]) for box in range(len(boxes))]
        self.wires: dict[Wire, list[Point]] = {}  # pairs of points, with a curve between the two of a pair
        for box, inputs in enumerate(box.inputs for box in boxes):
            wires = {(box, n): [*places[start], *places.get((box, n), [])] for n, start in enumerate(inputs)}
            for port, wire in enumerate(sorted(wires, key=lambda wire: wires[wire][-1][1])):
                x, y = places[box][0]
                stops = [*wires[wire], (x, y + (port - (len(inputs) - 1) / 2) * across / 3)]
                ends = [((a + along / 2, b), (c - along / 2, d)) for (a, b), (c, d) in pairwise(stops)]
                self.wires[wire] = [self._turned(*point) for pair in ends for point in pair]

    def _turned(self, along: float, across: float) -> Point:
        return (across, along) if self.upright else (along, across)

    def draw(self, lit: int | None = None, notes: Sequence[str] = ()) -> str:
        """`lit` is the box to mark. Its wires carry the `notes`, and then point backwards."""
        parts = [self._wire(points, box == lit, bool(notes)) for (box, _), points in self.wires.items()]
        parts += [self._box(place, place == lit) for place in range(len(self.boxes))]
        for n, note in enumerate(notes):
            (a, b), (c, d) = self.wires[lit or 0, n][-2:]
            is_twice = len(set(self.boxes[lit or 0].inputs)) < len(notes)  # as in a * a
            x, y = self._turned(0, (2 * n - 1) * (16 if self.upright else 7) * is_twice)
            parts.append(text(x + (a + c) / 2, y + (b + d) / 2, note, class_="lw-halo", font_weight=650))
        words = (f"{box.title}: {box.value}" + (box.grad and f", gradient {box.grad}") for box in self.boxes)
        width, height = self.size
        picture = svg(width, height, "; ".join(words), *parts, interactive=bool(self.boxes[-1].action))
        centred = "width:fit-content;margin:auto"
        if self.upright:
            return scroll(
                "The graph", tag("div", picture, style=f"{centred};min-width:{LEAST_SCALE * width:.0f}px")
            )
        return tag("div", picture, style=f"{centred};max-width:min(100%,{width * TALLEST / height:.0f}px)")

    def _wire(self, points: list[Point], lit: bool, backwards: bool) -> str:
        path, way = "", -1 if lit and backwards else 1
        points = points[::way]
        for (a, b), (c, d) in zip(points[::2], points[1::2], strict=True):
            bends = (a, (b + d) / 2, c, (b + d) / 2) if self.upright else ((a + c) / 2, b, (a + c) / 2, d)
            path += f"{'L' if path else 'M'}{a:.0f} {b:.0f}C" + " ".join(f"{t:.0f}" for t in (*bends, c, d))
        path += ("m-4 {0}l4 {1}l4 {0}" if self.upright else "m{0} -4l{1} 4l{0} 4").format(-6 * way, 6 * way)
        colour = "var(--highlight)" if lit else "color-mix(in srgb,currentColor 55%,transparent)"
        return tag("path", d=path, style=f"fill:none;stroke:{colour};stroke-width:{2.5 if lit else 1.2}")

    def _box(self, place: int, lit: bool) -> str:
        (x, y), (title, value, grad, inputs, action) = self.centres[place], self.boxes[place]
        fill = "var(--lit)" if lit else "var(--wash)" if inputs else "none"
        style = f"fill:{fill};stroke:{'var(--highlight);stroke-width:2.5' if lit else 'var(--line)'}"
        corner = {"x": x - WIDTH / 2, "y": y - HEIGHT / 2, "width": WIDTH, "height": HEIGHT}
        return tag(
            "g",
            tag("rect", rx=6 if inputs else 18, style=style, **corner),
            text(x, y - 17, title),
            text(x, y + 1, value, style="font-size:15px;font-weight:650"),
            text(x, y + 17, grad and f"grad {grad}", style="font-style:italic"),
            action and tag(f"rect {action}", rx=6, fill="transparent", **corner),  # its text is not its name
        )


def _ranks(boxes: Sequence[Box]) -> list[list[int | Wire]]:
    """From the result backwards: the boxes and passing wires at each depth, each near what it feeds."""
    depths = [0] * len(boxes)
    for box in reversed(range(len(boxes))):
        for start in boxes[box].inputs:
            depths[start] = max(depths[start], depths[box] + 1)
    ranks: list[list[int | Wire]] = [[len(boxes) - 1]]
    for depth in range(1, max(depths) + 1):
        wires: list[Wire] = []
        for item in ranks[-1]:
            wires += [(item, n) for n in range(len(boxes[item].inputs))] if isinstance(item, int) else [item]
        wanted: dict[int | Wire, list[int]] = {}
        for position, (box, n) in enumerate(wires):
            start = boxes[box].inputs[n]
            wanted.setdefault(start if depths[start] == depth else (box, n), []).append(position)
        ranks.append(sorted(wanted, key=lambda item: sum(wanted[item]) / len(wanted[item])))
    return ranks


def figures(number: float) -> str:
    """As short as a box needs: three decimal places at most."""
    size = abs(number)
    written = f"{number:z.3g}" if size >= 1e5 or 0 < size < 1e-3 else f"{round(number, 3):z.5g}"
    return written.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")
