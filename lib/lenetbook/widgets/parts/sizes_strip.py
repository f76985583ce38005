"""A design from left to right: each layer's maps to scale, over its size and its two counts."""

from collections.abc import Sequence
from math import log2

from lenetbook.arrays import Shape
from lenetbook.widgets.parts.markup import tag

ROOM, LARGEST = (70, 104), 52  # of one sketch, and of the largest map's side
CARD = "flex:1 0 auto;position:relative;min-width:62px;max-width:110px;padding:4px 2px;"
CARD += "font-size:clamp(10.5px,3.3cqw,12px)"  # four to a row on a phone


def written(shape: Shape) -> str:
    return "{}@{}×{}".format(*shape) if len(shape) == 3 else f"{shape[0]:,}"


def sketch(shape: Shape, longest: int) -> str:
    """A pile of maps that is deeper for more of them, or a column that is taller for more units."""
    if len(shape) == 1:
        count, height, width = 1, min(10 * log2(1 + shape[0]), ROOM[1] - 4), 7.0
    else:
        count = min(shape[0], max(6, round(2.3 * log2(shape[0]))), 18)
        height, width = (max(LARGEST * side / longest, 3) for side in shape[1:])
    right, down = min(3, (ROOM[0] - width - 2) / count), min(4.5, (ROOM[1] - height - 2) / count)
    x, y = (ROOM[0] - width - (count - 1) * right) / 2, (ROOM[1] - height - (count - 1) * down) / 2
    frames = [tag("rect", x=x + i * right, y=y + i * down, width=width, height=height) for i in range(count)]
    paint = "fill:color-mix(in srgb,currentColor 12%,var(--paper));stroke:currentColor;stroke-opacity:.65"
    size = "position:absolute;width:100%;height:100%"
    return tag("svg", *frames, viewBox="0 0 {} {}".format(*ROOM), aria_hidden=True, style=f"{size};{paint}")


def card(picture: str, lines: Sequence[str], number: int = 0, action: str = "") -> str:
    """A layer has a `number`, and its `action` makes it a button."""
    top = tag("span", picture, style="display:grid;place-items:center;position:relative;height:var(--sketch)")
    body = (tag("span", line or "&nbsp;", style="display:block") for line in lines)
    if not action:
        return tag("div", top, *body, style=f"{CARD};border:1px solid transparent")
    corner = tag("b", number, style="position:absolute;left:5px;top:3px")
    action = action.replace("aria-label=", "title=")  # its own words are its name
    return tag(f"button {action}", top, corner, *body, style=CARD)


def strip(cards: Sequence[str]) -> str:
    """The sketches shrink where the cards need several rows: on a phone, and in a long design."""
    height = "min(118px,20cqw)" if len(cards) <= 8 else "44px"
    style = f"display:flex;flex-wrap:wrap;gap:3px;justify-content:center;text-align:center;--sketch:{height}"
    return tag("div", *cards, style=style)
