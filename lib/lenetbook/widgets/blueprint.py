"""Chapter 7: LeNet-5 as piles of maps, with each layer's window and the links from it to one node."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lenetbook import palette
from lenetbook.arrays import Array
from lenetbook.layers import A
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.grid import box, heatmap, legend
from lenetbook.widgets.parts.markup import columns, mark, panel, readout, row, stack, svg, tag, text
from lenetbook.widgets.parts.pixels import image
from lenetbook.widgets.parts.sizes_strip import written

CELL, GAP, MIDDLE = 4, 30, 122  # a node's size, the room between layers, and the height of their centres
PLACES = {"C1": (11, 20), "S2": (26, 12), "C3": (8, 16), "S4": (23, 8)}  # pixels that keep the windows apart
JOBS = {
    "C1": ("convolve", "a 5×5 window of the input"),
    "S2": ("subsample", "a 2×2 window in one map of C1"),
    "C3": ("convolve", "a 5×5 window in several maps of S2 (here, all six)"),
    "S4": ("subsample", "a 2×2 window in one map of C3"),
    "C5": ("convolve", "a 5×5 window, which is the whole map, in all 16 maps of S4"),
    "F6": ("dense", "all 120 values of C5"),
    "output": ("compare", "all 84 values of F6"),
}
Area = dict[str, Any]  # x, y, width and height


class Grid(NamedTuple):
    """Where a layer's front map is drawn: its top left corner, and the size of one node."""

    x: float
    y: float
    width: float
    height: float

    def area(self, top: int, left: int, rows: int = 1, columns: int = 1) -> Area:
        x, y = self.x + left * self.width, self.y + top * self.height
        return {"x": x, "y": y, "width": columns * self.width, "height": rows * self.height}


def links(window: Area, node: Area, is_chosen: bool) -> str:
    """A window, a node, and a line to the node's left side from each corner of the window."""
    x, y, width, height = window.values()
    end = f"L{node['x']:.1f} {node['y'] + node['height'] / 2:.1f}"
    path = "".join(f"M{a:.1f} {b:.1f}{end}" for a in (x, x + width) for b in (y, y + height))
    colour = palette.HIGHLIGHT if is_chosen else "currentColor"
    lines = tag("path", d=path, stroke_width=1.3 if is_chosen else 0.6)
    frames = (tag("rect", **area) for area in (window, node))
    return tag("g", lines, *frames, fill="none", stroke=colour, stroke_width=2.2 if is_chosen else 1.1)


def sheets(front: Array, grid: Grid, behind: int = 0, step: int = 0) -> str:
    """One map, and the edges of so many more, each a `step` further back."""
    area = grid.area(0, 0, *front.shape)
    x, y, width, height = area.values()
    edge = f"v{-step}h{-width}v{height}h{step}"
    edges = "".join(f"M{x + width - step * m} {y - step * (m - 1)}{edge}" for m in range(1, behind + 1))
    outline = tag(
        "path", d=f"M{x} {y}h{width}v{height}h{-width}z{edges}", fill="none", stroke=palette.NEUTRAL
    )
    return image(front, 1.4 * A, **area) + outline  # pale, so that the windows show


def pile(name: str, values: Array, along: float) -> tuple[str, Grid, float]:
    """One layer, starting at `along`: its picture, its front map, and how much room it takes."""
    if values[0].size > 1:
        behind, step = len(values) - 1, 7 if len(values) < 10 else 4
        room = values.shape[1] * CELL + step * behind
        grid = Grid(along + step * behind, MIDDLE - room / 2 + step * behind, CELL, CELL)
        return sheets(values[-1], grid, behind, step), grid, room
    room, cell = (30, 16) if name == "output" else (14, 1.35)
    grid = Grid(along, MIDDLE - cell * len(values) / 2, room, cell)
    if name != "output":
        return sheets(values.reshape(-1, 1), grid), grid, room
    digits = (
        text(along + room / 2, grid.y + cell * (digit + 0.5), str(digit), font_weight=700 if wins else None)
        for digit, wins in enumerate(values == values.min())
    )
    return "".join(digits), grid, room


class Blueprint(DigitWidget):
    title = "LeNet-5: what does each node read?"

    def start(self) -> None:
        self.layer, self.summary = "C1", self.net.summary()
        self.place()

    def place(self) -> None:
        self.pixel = PLACES.get(self.layer, (0, 0))

    def nearest(self, name: str) -> tuple[int, int]:
        """The row and column of the node whose receptive field is centred nearest to the layer's pixel."""
        layer, pixel = self.summary[name], self.pixel if name == self.layer else PLACES[name]
        centres = layer.jump[0] * np.arange(layer.shape[-1]) + (layer.field[0] - 1) / 2
        r, c = abs(centres[:, None] - pixel).argmin(axis=0).tolist()
        return r, c

    def field(self) -> tuple[int, int, int, int]:
        """The top, left, height and width of what the green node sees of the input."""
        if self.layer not in PLACES:
            return 0, 0, 32, 32
        layer, (r, c) = self.summary[self.layer], self.nearest(self.layer)
        return r * layer.jump[0], c * layer.jump[1], layer.field[0], layer.field[1]

    def joined(self, name: str, values: Array, below: Grid, grid: Grid) -> str:
        """One node of a layer, and its window on the layer below."""
        stage = next(stage for stage in self.net.stages if stage.name == name)
        if name in PLACES:
            (r, c), way = self.nearest(name), stage.layer.window(stage.reads).down
            window = r * way.stride, c * way.stride, way.kernel, way.kernel
        else:
            r, c = int(values.argmin()) if name == "output" else len(values) // 2, 0
            window = (0, 0, 5, 5) if name == "C5" else (0, 0, stage.reads[0], 1)
        return links(below.area(*window), grid.area(r, c), name == self.layer)

    def sheet(self, seen: dict[str, Array], names: list[str]) -> str:
        parts, bands, grids, along = [], [], {}, 2.0 if names[0] == "input" else 24.0
        for name in names:
            picture, grids[name], room = pile(name, seen[name], along)
            middle = along + room / 2
            parts += [picture, text(middle, 8, name, font_weight=650)]
            parts.append(text(middle, 24, written(seen[name].shape)))
            if name in JOBS:
                parts.append(text(middle, 218, JOBS[name][0]))
                choose = self.option("layer", name, f"Show what {name} reads", then=self.place)
                band = tag(f"rect {choose}", x=along - 12, width=room + 24, height=228, fill="transparent")
                bands.append(band)
            along += room + (GAP if room > 30 else 1.6 * GAP)
        parts += [self.joined(name, seen[name], grids[below], grids[name]) for below, name in pairwise(names)]
        label = "LeNet-5's layers in order. In each, a window is joined to one node of the next layer."
        return svg(along - GAP, 228, label, *parts, *bands, interactive=True)

    def draw(self) -> str:
        seen, field = self.net.feature_maps(self.image), self.field()
        digit = heatmap(seen["input"][0], "The digit, and the node's field", box(*field), width=160, limit=A)
        if self.layer in PLACES:
            beside = panel("<b>Move the field</b>", self.pick("pixel", "Field", (32, 32), digit))
        else:
            beside = panel("The field is everything", digit)
        story = readout(
            f"The green node of <b>{self.layer}</b> reads {JOBS[self.layer][1]}.",
            f"Its receptive field on the digit is {mark(f'{field[2]}×{field[3]}')} pixels.",
            f"The network answers <b>{seen['output'].argmin()}</b>, whose output is the smallest.",
        )
        names, place = list(seen), list(JOBS).index(self.layer)
        pair = names[place : place + 2]  # all that a phone has room for
        sheet = self.responsive(partial(self.sheet, seen, names), partial(self.sheet, seen, pair))
        controls = [self.choice("layer", "Layer", list(JOBS), then=self.place), self.digit_slider()]
        words = tag("div", stack(story, legend()), style="flex:1")
        return self.frame(row(sheet), controls, [], detail=columns(beside, words))
