"""A whole network in one picture: the maps of every layer, across a wide screen or down a phone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from lenetbook import losses, palette
from lenetbook.arrays import Array
from lenetbook.network import Network, Trace
from lenetbook.widgets.frame import Frame
from lenetbook.widgets.parts import layout, shades
from lenetbook.widgets.parts.layout import BAR, FOOT, SHORT, Block, Unit, text_width
from lenetbook.widgets.parts.markup import captioned, num, stack, svg, tag, text
from lenetbook.widgets.parts.mosaic import tiled
from lenetbook.widgets.parts.pixels import image
from lenetbook.widgets.parts.reach import field

WIDE, NARROW = (560, 336), (314, 300)
SMALL = "font-size:10.5px"
MOST_LINKS = 128  # more lines than this would be a smear


def shortened(words: str, width: float) -> str:
    """Plain text that fits. Its end is kept, since that is where similar names differ."""
    if text_width(words) <= width:
        return words
    start = next(words[:n] for n in range(12, -1, -1) if text_width(words[:n] + "…" + words[-2:]) <= width)
    return f"{start}…{words[-2:]}"


def reading(net: Network, y: Array) -> tuple[str, Array, list[str]]:
    """What one pattern's outputs are called, and for each a bar's length, from 0 to 1, and its number."""
    if shades.has_scores(net):
        chances = losses.softmax(y)
        return "softmax", chances, [f"{chance:.0%}" for chance in chances]
    if net.loss.penalties:
        return "penalties", y / (y.max() or 1), [num(value, 1 if value < 1000 else 0) for value in y.tolist()]
    return "values", y.clip(0, 1), [num(value) for value in y.tolist()]


class Overview:
    """The first pattern of a `trace`, or empty frames.

    `unit` is marked with all that it depends on, and the maps in `off` are crossed out. `names` are the
    classes', and `pattern` is the (rows, columns) of the picture that a network for single units reads.
    """

    def __init__(
        self,
        net: Network,
        trace: Trace | None,
        names: Sequence[str] | None = None,
        *,
        unit: Unit | None = None,
        off: Mapping[str, Collection[int]] | None = None,
        pattern: shades.Grid | None = None,
    ) -> None:
        self.net, self.trace, self.unit, self.off = net, trace, unit, off or {}
        shapes, grids = shades.shapes(net), shades.pictures(net, pattern)
        self.layers = {
            name: layout.Layer(shortened(str(name), 96), shape, grids.get(name))
            for name, shape in shapes.items()
        }
        *self.hidden, self.last = shapes
        self.names = [
            shortened(str(name), 84) for name in names or net.info.get("classes") or range(net.classes)
        ]
        self.name_width = SHORT if (longest := max(map(text_width, self.names))) < 17 else longest + 14
        self.limits, self.shared = shades.limits(net, trace), shades.shared_limit(net, trace)
        self.field = field(net, unit) if unit else {}
        self.y = trace.after["output"][0].ravel() if trace else np.zeros(net.classes)
        self.ranked = np.argsort(self.y if net.loss.penalties else -self.y, kind="stable").tolist()
        self.kind, self.lengths, self.numbers = reading(net, self.y)

    def sheet(self, width: int, height: int, upright: bool = False) -> "Sheet":
        """One arrangement. It is exactly `width` wide, and taller than `height` only if it must be."""
        arrange = layout.narrow if upright else layout.wide
        plan = arrange(tuple(self.layers.values()), width, height, not self.shared, self.name_width)
        blocks = {
            name: self.turned(name, block) for name, block in zip(self.layers, plan.blocks, strict=True)
        }
        return Sheet(self, plan.width, plan.height, upright, blocks)

    def alone(self, name: str, width: int, height: int) -> "Sheet":
        """Just one layer, large."""
        block = layout.alone(self.layers[name], width, height, self.name_width if name == self.last else None)
        return Sheet(self, width, height, False, {name: self.turned(name, block)})

    def turned(self, name: str, block: Block) -> Block:
        """Of more maps than fit, those around the marked unit's; of many classes, the best."""
        count, total = len(block.maps), block.shape[0]
        if count == total:
            return block
        wanted = self.field[name].maps[:1] if name in self.field else []
        if name == self.last:
            rest = [c for c in wanted if c not in self.ranked[:count]]
            return replace(block, maps=self.ranked[: count - len(rest)] + rest)
        first = wanted[0] // count * count if wanted else 0
        return replace(block, maps=range(first, min(first + count, total))) if first else block

    def key(self) -> str:
        """The colour scale, and what is left out."""
        return shades.key(self.shared, shades.left_out(self.net))


class Sheet:
    """An overview at one size."""

    def __init__(
        self, view: Overview, width: int, height: int, upright: bool, blocks: dict[str, Block]
    ) -> None:
        self.view, self.width, self.height, self.upright, self.blocks = view, width, height, upright, blocks

    def unit_at(self, x: float, y: float) -> Unit:
        """The unit nearest to a point."""
        (_, m, row, column), name = min((block.nearest(x, y), name) for name, block in self.blocks.items())
        return name, m, row, column

    def picture(self, name: str, states: Array) -> str:
        """All of a layer's maps as one image, which is far quicker to send and to paint than one for each."""
        if not (block := self.blocks.get(name)):
            return ""
        (_, rows, columns), (across, down) = (
            block.shape,
            np.rint(np.divide(block.pitch, block.cell)).astype(int),
        )
        spaced = np.zeros((len(block.maps), down, across), np.float32)
        spaced[:, :rows, :columns] = states.reshape(block.shape)[block.maps[0] : block.maps[-1] + 1]
        sheet = tiled(spaced, block.across)
        (x, y), (height, width) = block.corner, (units * block.cell[0] for units in sheet.shape)
        return image(sheet, self.view.limits[name], x=x, y=y, width=width, height=height)

    def words(self, name: str) -> str:
        """A layer's name and size, how much of it is shown, and its colour scale."""
        view, block = self.view, self.blocks[name]
        (x, y), title, is_last = block.head, escape(view.layers[name].name), name == view.last
        count, total, first = len(block.maps), block.shape[0], block.maps[0]
        notes = [] if view.shared or is_last else [shades.stated(view.limits[name])]
        if count < total:
            notes.insert(0, f"{first}–{block.maps[-1]}" if first and not is_last else f"{count} of {total}")
        bold: dict[str, Any] = {"font_weight": 650, "style": "font-size:11px" if len(title) > 6 else None}
        if self.upright and is_last:
            return text(x, y, ", ".join([f"{title}: {view.kind}", *notes]), font_weight=650)
        if self.upright:
            lines = [text(x, y + 13 * i, note, "end", style=SMALL) for i, note in enumerate(notes, 1)]
            return text(x, y, title, "end", **bold) + "".join(lines)
        size = view.kind if is_last and view.kind == "softmax" else shades.written(block.shape)
        lines = [text(x, block.foot + FOOT * i, note, style=SMALL) for i, note in enumerate(notes[::-1])]
        return text(x, y, title, **bold) + text(x, y + 14, size, style=SMALL) + "".join(lines)

    def outputs(self) -> str:
        """Each class with its bar, and a ring round the winner."""
        view, block = self.view, self.blocks[self.view.last]
        name_width, hanging = min(view.name_width, block.cell[0]), self.upright and view.name_width <= SHORT
        drop, parts, bars = 11 if hanging else block.cell[1] / 2, [], ""
        for c, (left, top) in block.corners.items():
            x, y, length = left + name_width, top + drop, float(view.lengths[c])
            parts.append(text(x - name_width / 2, y, escape(view.names[c]), font_weight=650))
            if view.trace and hanging:
                bars += f"M{x - name_width / 2:.1f} {y + 14:.1f}v{1 + 23 * length:.1f}"
            elif view.trace:
                bars += f"M{x + 3:.1f} {y + 7:.1f}h{1 + (BAR - 1) * length:.1f}"
                parts.append(text(x + 3, y - 5, view.numbers[c], "start"))
        left, top = block.corners[view.ranked[0]]
        ring = {"x": left + 1, "y": top + drop - 11, "width": name_width - 2, "height": 22, "rx": 11}
        winner = tag("rect", fill="var(--lit)", **ring) if view.trace else ""
        lines = tag("path", d=bars or None, stroke=palette.NEUTRAL, stroke_width=7)
        return tag("g", winner, stroke=palette.HIGHLIGHT, stroke_width=2) + lines + "".join(parts)

    def crosses(self) -> str:
        path = ""
        for name, block in self.blocks.items():
            for m in sorted(block.corners.keys() & self.view.off.get(name, ())):
                (x, y), (w, h) = block.corners[m], block.tile
                path += f"M{x:.1f} {y:.1f}l{w:.1f} {h:.1f}m0 {-h:.1f}l{-w:.1f} {h:.1f}"
        return tag("path", d=path or None, stroke="currentColor")

    def wiring(self, unit: Unit) -> str:
        """The unit, its receptive field on every earlier layer, and links to the maps that it reads."""
        (layer, m, r, c), view = unit, self.view
        here, is_last, order = self.blocks.get(layer), layer == view.last, list(view.layers)
        x, y = here.at(m, r + 0.5, c + 0.5 * (self.upright or not is_last)) if here else (0, 0)
        boxes, ends = "", []
        for name, block in self.blocks.items():
            if name not in view.field:
                continue
            reach = view.field[name]
            maps = [i for i in reach.maps if i in block.corners]
            if block.is_units and len(maps) == len(block.maps) and name != layer:
                boxes += block.frames
            else:
                boxes += "".join(block.box(i, reach.rows, reach.columns) for i in maps)
            if here and order.index(name) == order.index(layer) - 1:
                top, left, height, width = reach.box
                ends = [
                    block.at(i, top + height / 2, left + width / 2)
                    for i in maps[:: 1 + len(maps) // MOST_LINKS]
                ]
        links = "".join(f"M{x:.1f} {y:.1f}L{x2:.1f} {y2:.1f}" for x2, y2 in ends)
        return tag(
            "g",
            tag("path", d=links or None, stroke_width=1, opacity=0.2 if len(ends) > 16 else 0.7),
            tag("path", d=boxes, stroke_width=1.6),
            tag("circle", cx=x, cy=y, r=4 + here.cell[0] / 2 if here and not is_last else 0, stroke_width=2),
            fill="none",
            stroke=palette.HIGHLIGHT,
        )

    def draw(self) -> str:
        view = self.view
        images = [self.picture(name, view.trace.after[name][0]) for name in view.hidden] if view.trace else []
        frames = "".join(block.frames for name, block in self.blocks.items() if name != view.last)
        answer = f"Of the {len(view.y)} outputs, {view.names[view.ranked[0]]} wins."
        which = "every layer" if len(self.blocks) > 1 else f"the layer {next(iter(self.blocks))}"
        return svg(
            self.width,
            self.height,
            f"The maps of {which} of the network. {answer if view.trace else 'They are empty.'}",
            tag("g", *images),
            tag("path", d=frames, fill="none", stroke="var(--line)"),
            tag("g", *map(self.words, self.blocks)),
            tag("g", self.outputs() if view.last in self.blocks else ""),
            self.crosses(),
            self.wiring(view.unit) if view.unit else "",
        )


def _one_layer(widget: Frame, view: Overview, draw: Callable[[Sheet], str]) -> str:
    """For a phone: tabs, and the layer that `widget.enlarged` names, or all of them if that is empty."""
    layers = captioned(["all", *view.layers]) | {"all": ""}
    if vars(widget).get("enlarged") not in layers.values():
        vars(widget)["enlarged"] = list(view.layers)[1]  # the input would only repeat the pad
    tabs, name = widget.choice("enlarged", "Show", layers, menu=len(layers) > 10), vars(widget)["enlarged"]
    return stack(tabs, draw(view.alone(name, *NARROW) if name else view.sheet(*NARROW, upright=True)))


def whole(
    widget: Frame, view: Overview, size: tuple[int, int] = WIDE, draw: Callable[[Sheet], str] = Sheet.draw
) -> str:
    """Every layer on a wide screen, or one at a time on a phone, and the legend."""
    picture = widget.responsive(lambda: draw(view.sheet(*size)), lambda: _one_layer(widget, view, draw))
    return tag("div", picture, view.key())
