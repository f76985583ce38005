"""All of LeNet-5 in one picture: every map of every layer, across a wide screen or down a phone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lenetbook import palette
from lenetbook.arrays import Array
from lenetbook.layers import A
from lenetbook.widgets.parts.markup import num, svg, tag, text
from lenetbook.widgets.parts.mosaic import tiled
from lenetbook.widgets.parts.pixels import image

# Each layer as (maps, side). A layer of single units counts as maps of one unit.
SHAPES = {
    "input": (1, 32),
    "C1": (6, 28),
    "S2": (6, 14),
    "C3": (16, 10),
    "S4": (16, 5),
    "C5": (120, 1),
    "F6": (84, 1),
    "output": (10, 1),
}
Unit = tuple[str, int, int, int]  # layer, map, row, column


@dataclass(frozen=True)
class Block:
    """Where one layer's maps lie: `across` to a line, `gap` units apart, `cell` screen pixels to a unit."""

    layer: str
    x: float
    y: float
    across: int
    cell: float
    gap: int = 0

    @cached_property
    def corners(self) -> Array:
        """The (x, y) of each map's top left corner."""
        maps, side = SHAPES[self.layer]
        line, place = np.divmod(np.arange(maps), self.across)
        return np.stack([place, line], axis=1) * (side + self.gap) * self.cell + (self.x, self.y)

    @property
    def side(self) -> float:
        return SHAPES[self.layer][1] * self.cell

    @cached_property
    def size(self) -> tuple[float, float]:
        width, height = self.corners[-1] + self.side - (self.x, self.y)
        return float(width), float(height)

    def at(self, m: int, row: float, column: float) -> tuple[float, float]:
        x, y = self.corners[m].tolist()
        return x + column * self.cell, y + row * self.cell

    def square(self, m: int, row: int, column: int, units: int) -> str:
        """The path round some units of map m."""
        x, y = self.at(m, row, column)
        side = units * self.cell
        return f"M{x:.1f} {y:.1f}h{side:.1f}v{side:.1f}h{-side:.1f}z"

    @cached_property
    def frames(self) -> str:
        maps, side = SHAPES[self.layer]
        if side > 1:
            return "".join(self.square(m, 0, 0, side) for m in range(maps))
        return f"M{self.x} {self.y}h{self.size[0]:g}v{self.size[1]:g}H{self.x}z"

    def picture(self, values: Array) -> str:
        """All the maps as one image, which is far quicker to send and to paint than one for each."""
        maps, side = SHAPES[self.layer]
        spaced = np.zeros((maps, side + self.gap, side + self.gap), np.float32)
        spaced[:, :side, :side] = values.reshape(maps, side, side)
        sheet = tiled(spaced, self.across)
        height, width = (float(units * self.cell) for units in sheet.shape)
        return image(sheet, A, x=self.x, y=self.y, width=width, height=height)

    def nearest(self, x: float, y: float) -> tuple[float, Unit]:
        """How far a point is from this layer's nearest unit, and that unit."""
        inside = np.clip((x, y) - self.corners, 0, self.side - 1e-6)
        distances = np.hypot(*(self.corners + inside - (x, y)).T)
        m = int(distances.argmin())
        column, row = (inside[m] // self.cell).astype(int).tolist()
        return float(distances[m]), (self.layer, m, row, column)


class Overview:
    """One arrangement of the layers. `upright` stacks them from top to bottom."""

    def __init__(self, width: int, height: int, upright: bool, *blocks: Block) -> None:
        self.width, self.height, self.upright = width, height, upright
        self.blocks = {block.layer: block for block in blocks}

    @cached_property
    def background(self) -> str:
        words = []
        for layer, block in self.blocks.items():
            (maps, side), (width, height) = SHAPES[layer], block.size
            if self.upright and layer == "output":
                words.append(text(block.x + width / 2, block.y - 9, "output: penalties", font_weight=650))
            elif self.upright:
                words.append(text(block.x - 4, block.y + height / 2, layer, "end", font_weight=650))
            else:
                x = block.x + (34 if layer == "output" else width / 2)
                size = f"{maps}@{side}×{side}" if maps > 1 < side else f"{maps}" if side == 1 else "32×32"
                words += [text(x, 6, layer, font_weight=650), text(x, 20, size, style="font-size:10.5px")]
        frames = "".join(block.frames for layer, block in self.blocks.items() if layer != "output")
        return tag("path", d=frames, fill="none", stroke="var(--line)") + "".join(words)

    def penalties(self, y: Array | None) -> str:
        """Each digit, with a bar as long as its penalty. The shortest wins."""
        block = self.blocks["output"]
        half, parts, bars = block.cell / 2, [], ""
        for digit, (left, top) in enumerate(block.corners.tolist()):
            parts.append(text(left + half, top + half, str(digit), font_weight=650))
            if y is not None:
                length = 1 + 23 * float(y[digit] / y.max())
                if self.upright:
                    bars += f"M{left + half} {top + block.cell + 2}v{length:.1f}"
                else:
                    bars += f"M{left + block.cell} {top + half + 7}h{1.7 * length:.1f}"
                    parts.append(text(left + block.cell, top + half - 5, num(y[digit], 1), "start"))
        x, top = block.at(0 if y is None else int(y.argmin()), 0.5, 0.5)
        winner = tag("circle", cx=x, cy=top, r=0 if y is None else 11, fill="var(--lit)")
        lines = tag("path", d=bars or None, stroke=palette.NEUTRAL, stroke_width=7)
        return tag("g", winner, stroke=palette.HIGHLIGHT, stroke_width=2) + lines + "".join(parts)

    def draw(self, states: Mapping[str, Array] | None, *over: str) -> str:
        """The `states` of a batch of one, or empty frames. `over` is drawn on top."""
        layers = list(self.blocks.values())[:-1]
        images = [block.picture(states[block.layer]) for block in layers] if states else []
        y = states["output"][0] if states else None
        label = "Every map of every layer of LeNet-5. "
        label += "They are empty." if y is None else f"The smallest of the ten penalties is {y.argmin()}'s."
        parts = tag("g", *images), self.background, tag("g", self.penalties(y)), *over
        return svg(self.width, self.height, label, *parts)

    def unit_at(self, x: float, y: float) -> Unit:
        return min(block.nearest(x, y) for block in self.blocks.values())[1]


WIDE = Overview(
    560,
    336,
    False,
    Block("input", 1, 152, 1, 1.9),
    Block("C1", 78, 33, 1, 1.6, gap=4),
    Block("S2", 143, 37, 1, 2.56, gap=6),
    Block("C3", 199, 33, 2, 3.2, gap=2),
    Block("S4", 288, 37, 2, 4.8, gap=3),
    Block("C5", 367, 33, 4, 10),
    Block("F6", 420, 135, 7, 8),
    Block("output", 485, 33, 1, 30),
)
NARROW = Overview(
    314,
    286,
    True,
    Block("input", 146, 1, 1, 1.25),
    Block("C1", 24, 47, 6, 1.62, gap=2),
    Block("S2", 31, 98, 6, 2.21, gap=8),
    Block("C3", 24, 137, 16, 1.65, gap=1),
    Block("S4", 25, 161, 16, 3.02, gap=1),
    Block("C5", 24, 184, 40, 7.2),
    Block("F6", 24, 214, 7, 6),
    Block("output", 82, 234, 10, 23),
)
