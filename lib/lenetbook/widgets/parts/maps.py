"""Several maps side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.markup import tag
from lenetbook.widgets.parts.pixels import full_scale


def gallery(
    maps: np.ndarray,
    label: str,
    *,
    width: float = 56,
    limit: float | None = None,
    ink: bool = False,
    captions: Sequence[str] = (),
    over: Callable[[int], str] | None = None,
    action: Callable[[int], str] | None = None,
) -> str:
    """(maps, H, W) on one colour scale. `over(m)` draws on map m, and `action(m)` makes it a button."""
    limit = full_scale(maps, limit)
    items = []
    for m, values in enumerate(maps):
        picture = heatmap(values, f"{label} {m}", over(m) if over else "", width=width, limit=limit, ink=ink)
        items.append(tag(f"div {action(m)}" if action else "div", picture, captions[m] if captions else ""))
    return tag("div", *items, class_="lw-gallery")
