"""Chapter 12: where a window fits, and how large that makes the output."""

from functools import partial

import numpy as np

from lenetbook import palette
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.fluid import abreast
from lenetbook.widgets.parts.grid import unfilled
from lenetbook.widgets.parts.markup import bar, mark, num, panel, row, stack, svg, tag
from lenetbook.widgets.parts.motion import glide
from lenetbook.widgets.scanning import Scanning
from lenetbook.windows import axis

# Each setting's caption and range.
SETTINGS = {
    "k": ("Kernel k", 1, 11),
    "s": ("Stride s", 1, 6),
    "P": ("Padding P", 0, 6),
    "D": ("Dilation", 1, 4),
}
LARGEST = 1024
EXAMPLES = {
    "C1": (32, 5, 1, 0, 1),
    "S2": (28, 2, 2, 0, 1),
    "C3": (14, 5, 1, 0, 1),
    "Same size": (8, 3, 1, 1, 1),
}
EDGES = {"Round down": "floor", "Round up": "ceil", "“Same” padding": "same"}
SIDE = 260  # of the input's picture, in screen pixels


class Direction(dict[str, int]):
    """The settings n, k, s, P and D for one direction."""

    edge = "floor"  # one of EDGES

    @property
    def span(self) -> int:
        return self["D"] * (self["k"] - 1) + 1

    def fit(self) -> tuple[int, int, int]:
        """The output's size, or 0 if nothing fits, and the padding before and after the input."""
        n, k, s, P, D = (self[name] for name in "nksPD")
        try:
            way = axis(n, k, s, "same" if self.edge == "same" else P, D, self.edge == "ceil")
        except ValueError:
            return 0, P, P
        return way.stops, way.padding, way.padded - n - way.padding if self.edge == "same" else P

    @property
    def size(self) -> int:
        return self.fit()[0]

    def taps(self, unit: int) -> np.ndarray:
        """Where one unit's weights land, counting from the first real pixel."""
        return unit * self["s"] - self.fit()[1] + self["D"] * np.arange(self["k"])

    def unread(self) -> list[int]:
        read = (self["s"] * np.arange(self.size)[:, None] + self.taps(0)).ravel()
        return sorted(set(range(self["n"])) - set(read.tolist())) if self.size else []

    def formula(self, name: str) -> str:
        (n, k, s, P, D), span = (self[name] for name in "nksPD"), self.span
        start = f"{name}: " + (f"the span is {D}×({k} − 1) + 1 = {span}, and " if D > 1 else "")
        if not self.size:
            more = (span - n + 1 - (s - 1) * (self.edge == "ceil")) // 2
            return f"{start}{n} + 2×{P} is less than {span}: {mark('nothing fits')}. Pad by at least {more}."
        size, before, after = self.fit()
        if self.edge == "same":
            return (
                f"{start}⌈{n}/{s}⌉ = {mark(str(size))}, with a padding of {before} before and {after} after"
            )
        room, (left, right) = n + 2 * P - span, "⌈⌉" if self.edge == "ceil" else "⌊⌋"
        steps = f"{left}({n} + 2×{P} − {span}) / {s}{right} + 1 = {left}{num(room, 0)}/{s}{right} + 1"
        if self.edge == "ceil" and size == -(-room // s):
            steps += ", less a last window that would start beyond the input,"
        return f"{start}{steps} = {mark(str(size))}"


def rectangle(x: float, y: float, width: float, height: float) -> str:
    return f"M{x} {y}h{width}v{height}h{-width}z"


def ruling(rows: int, columns: int) -> str:
    """The lines between cells, unless they would be too close to see."""
    if max(rows, columns) > 48:
        return rectangle(0, 0, columns, rows)
    across = "".join(f"M0 {r}h{columns}" for r in range(rows + 1))
    return across + "".join(f"M{c} 0v{rows}" for c in range(columns + 1))


def outline(path: str, colour: str, width: float = 1, **more: object) -> str:
    style = {"stroke": colour, "stroke_width": width, "vector_effect": "non-scaling-stroke", **more}
    return tag("path", d=path, fill="none", **style)


class SizeCalculator(Scanning, Widget):
    title = "The size calculator"

    def __init__(self) -> None:
        self.square = True
        self.use_example((8, 3, 2, 0, 1))
        self.shape, self.unit = (0, 0), (1, 1)
        super().__init__()

    def use_example(self, values: tuple[int, ...]) -> None:
        self.edge = "floor"
        self.down = Direction(zip(("n", *SETTINGS), values, strict=True))
        self.across = Direction(self.down)

    def tie(self) -> None:
        if self.square:
            self.across = Direction(self.down)

    def measure(self) -> None:
        """An output of a new shape is shown whole, and keeps the unit if it can."""
        self.down.edge = self.across.edge = self.edge
        if self.shape != (shape := (self.down.size, self.across.size)):
            self.shape = shape
            self.unit = tuple(np.minimum(self.unit, np.subtract(shape, 1) if all(shape) else 0).tolist())
            self.finish()

    def setting(self, name: str, way: str, where: str = "") -> str:
        """The slider for one of SETTINGS, "down" or "across"."""
        caption, low, high = SETTINGS[name]
        place = getattr(self, way), name
        return self.slider(f"{name}_{way}", caption + where, low, high, then=self.tie, at=place)

    def settings(self, way: str, size: str) -> list[str]:
        n = self.number(f"n_{way}", size, 1, LARGEST, then=self.tie, at=(getattr(self, way), "n"))
        return [n, *(self.setting(name, way) for name in ("ks" if self.edge == "same" else "ksP"))]

    def input_picture(self) -> str:
        down, across, (r, c) = self.down, self.across, self.unit
        height, width, (_, top, bottom), (_, left, right) = down["n"], across["n"], down.fit(), across.fit()
        rows, columns = down.taps(r).tolist(), across.taps(c).tolist()
        padded = top + height + bottom, left + width + right
        ends = (max(way.size - 1, 0) * way["s"] + way.span for way in (down, across))
        extent = max(*padded, *ends)  # the last window may stick out
        unread = "".join(rectangle(0, y, width, 1) for y in down.unread())
        unread += "".join(rectangle(x, 0, 1, height) for x in across.unread())
        found = [(x, y) for y in rows for x in columns if y < height + bottom and x < width + right]
        taps = "".join(rectangle(x - columns[0], y - rows[0], 1, 1) for x, y in found)
        window = (
            tag("path", d=taps, fill=palette.HIGHLIGHT, opacity=0.5),
            outline(rectangle(0, 0, across.span, down.span), palette.HIGHLIGHT, 3),
        )
        cells = tag(
            "g",
            tag("path", d=rectangle(0, 0, width, height), opacity=0.1),
            tag("path", d=unread if all(self.shape) and unread else None, opacity=0.5),
            outline(rectangle(0, 0, width, height), "currentColor", 1.5),
            glide(columns[0], rows[0], *window),
            transform=f"translate({left} {top})",
        )
        scaled = tag(
            "g", outline(ruling(*padded), "var(--line)"), cells, transform=f"scale({SIDE / extent:.4f})"
        )
        label = f"A {height} by {width} input, with the window on rows {rows} and columns {columns}"
        return svg(SIDE, SIDE, label, scaled)

    def output_picture(self) -> str:
        rows, columns = self.shape
        if not all(self.shape):
            return panel("No output", svg(170, 20, "The window does not fit"))
        cell = min(SIDE / max(self.shape), 40)
        cells = tag(
            "g",
            tag("path", d=rectangle(0, 0, columns, rows), fill="var(--lit)"),
            unfilled(self.shape, self.filled),
            glide(*self.unit[::-1], tag("path", d=rectangle(0, 0, 1, 1), fill=palette.HIGHLIGHT)),
            outline(ruling(rows, columns), palette.NEUTRAL),
            transform=f"scale({cell:.4f})",
        )
        picture = svg(columns * cell, rows * cell, f"The {rows} by {columns} output", cells)
        caption = f"Output, {rows}×{columns}: <b>pick a unit</b>"
        return panel(caption, self.pick_unit(picture))

    def draw(self) -> str:
        self.measure()
        rows, columns = self.shape
        examples = [
            self.button(f"example{i}", name, partial(self.use_example, values))
            for i, (name, values) in enumerate(EXAMPLES.items())
        ]
        swatches = {
            "read by this unit": f"background:{palette.HIGHLIGHT}80",
            "read by no unit": "background:currentColor;opacity:.55",
            "padding": "border:1px solid var(--line)",
        }
        key = [
            tag("span", tag("i", style=f"width:12px;height:12px;{s}"), name) for name, s in swatches.items()
        ]
        source = panel(f"Input, {self.down['n']}×{self.across['n']}", self.input_picture())
        pace = 1, max(3, columns // 2), max(12, 3 * columns)
        player = bar(self.scanner(pace)) if rows * columns > 1 else ""
        pictures = stack(abreast(source, self.output_picture()), tag("div", *key, class_="lw-legend"))
        if self.square:
            down, across, dilations = self.settings("down", "Size n"), [], [self.setting("D", "down")]
            formulas = [self.down.formula("Each side")]
        else:
            down, across = self.settings("down", "Down: height n"), self.settings("across", "Across: width n")
            dilations = [self.setting("D", way, f" {way}") for way in ("down", "across")]
            formulas = [self.down.formula("Height"), self.across.formula("Width")]
        return self.frame(
            row(  # fixed widths keep the pictures still as the sizes change
                tag("div", pictures, style=f"width:{2 * SIDE + 10}px"),
                tag("div", player, style="width:300px;min-height:112px;align-self:center"),
            ),
            down,
            formulas,
            more=[*dilations, self.choice("edge", "At the edge", EDGES)],
            detail=stack(
                tag("div", bar(*across), hidden=self.square),
                bar(self.toggle("square", "Same down and across", then=self.tie), bar(*examples)),
            ),
        )
