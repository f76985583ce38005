"""A few amounts as horizontal bars."""

from collections.abc import Mapping

from lenetbook import palette
from lenetbook.widgets.parts.markup import num, svg, tag, text

PITCH, NAME_WIDTH, NUMBER_WIDTH = 20, 44, 42


def bars(
    amounts: Mapping[str, float],
    label: str,
    limit: float,
    *,
    marked: str | None = None,
    decimals: int = 2,
    width: int = 280,
) -> str:
    """One bar for each name, with its number. A bar is full at `limit`, and `marked` is highlighted."""
    room = width - NAME_WIDTH - NUMBER_WIDTH
    marks = []
    for i, (name, amount) in enumerate(amounts.items()):
        y, length = (i + 0.5) * PITCH, max(1.0, room * min(float(amount) / limit, 1))
        colour, weight = (palette.HIGHLIGHT, 650) if name == marked else (palette.NEUTRAL, None)
        marks += [
            text(NAME_WIDTH - 6, y, name, "end", font_weight=weight),
            tag("rect", x=NAME_WIDTH, y=y - 7, width=length, height=14, fill=colour),
            text(NAME_WIDTH + length + 5, y, num(amount, decimals), "start", font_weight=weight),
        ]
    spoken = "; ".join(f"{name}: {num(amount, decimals)}" for name, amount in amounts.items())
    return svg(width, PITCH * len(amounts), f"{label}. {spoken}", *marks)
