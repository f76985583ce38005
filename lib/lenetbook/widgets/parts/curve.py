"""A small plot: axes, curves, points and a shaded background."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import palette
from lenetbook.widgets.parts.markup import svg, tag, text
from lenetbook.widgets.parts.pixels import image

LEFT, TOP, RIGHT, BOTTOM = 44, 8, 10, 36
Range = tuple[float, float]


def ticks(low: float, high: float) -> np.ndarray:
    """At most six round values."""
    rough = (high - low) / 5
    power = 10 ** np.floor(np.log10(rough))
    step = next(power * m for m in (1, 2, 5, 10) if power * m >= rough)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step


class Plot:
    """Add marks in the data's units, then call `draw`. Whatever leaves the axes is cut off."""

    def __init__(
        self,
        x: Range,
        y: Range,
        xlabel: str,
        ylabel: str,
        size: tuple[int, int] = (320, 220),
        log_y: bool = False,
    ) -> None:
        self.x, self.y, self.xlabel, self.ylabel, self.log_y = x, y, xlabel, ylabel, log_y
        self.size = size
        self.width, self.height = size[0] - LEFT - RIGHT, size[1] - TOP - BOTTOM
        self.marks: list[str] = []

    def place(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """From the data's units to screen units inside the axes."""
        ys, (low, high) = np.asarray(y, float), self.y
        if self.log_y:
            ys, low, high = np.log10(np.maximum(ys, 1e-30)), np.log10(low), np.log10(high)
        across = (np.asarray(x, float) - self.x[0]) / (self.x[1] - self.x[0])
        down = (high - ys) / (high - low)
        return np.clip(across, -50, 50) * self.width, np.clip(down, -50, 50) * self.height

    def _pairs(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        xs, ys = self.place(np.atleast_1d(x), np.atleast_1d(y))
        return [f"{a:.1f} {b:.1f}" for a, b in zip(xs.tolist(), ys.tolist(), strict=True)]

    def _stroke(self, path: str, colour: str, width: float, **more: Any) -> None:
        style = {"stroke_linecap": "round", "stroke_linejoin": "round", **more}
        self.marks.append(
            tag("path", d=path or None, fill="none", stroke=colour, stroke_width=width, **style)
        )

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = "currentColor", width: float = 2, dashed: bool = False
    ) -> None:
        path = "L".join(self._pairs(x, y))
        self._stroke(path and "M" + path, colour, width, stroke_dasharray="5 5" if dashed else None)

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = palette.HIGHLIGHT,
        radius: float = 4,
        square: bool = False,
    ) -> None:
        path = "".join(f"M{pair}h.01" for pair in self._pairs(x, y))
        for paint, width in (("var(--paper)", 2 * radius + 2), (colour, 2 * radius)):
            self._stroke(path, paint, width, stroke_linecap="square" if square else "round")

    def note(self, x: float, y: float, words: str, anchor: str = "middle") -> None:
        across, down = self.place(x, y)
        self.marks.append(text(float(across), float(down), words, anchor, class_="lw-halo"))

    def shade(self, values: np.ndarray, limit: float | None = None, opacity: float = 0.5) -> None:
        """Fill the axes with `values`, whose first row is the lowest y."""
        size: dict[str, Any] = {"width": self.width, "height": self.height}
        self.marks.append(image(values[::-1], limit, smooth=True, opacity=opacity, **size))

    def draw(self, label: str) -> str:
        if self.log_y:
            powers = np.arange(np.ceil(np.log10(self.y[0])), np.floor(np.log10(self.y[1])) + 1)
            y_ticks = 10 ** powers[:: 1 + len(powers) // 7]
        else:
            y_ticks = ticks(*self.y)
        x_ticks = ticks(*self.x)
        across, down = self.place(x_ticks, y_ticks)
        rules, words = "", []
        for value, x in zip(x_ticks, across, strict=True):
            rules += f"M{LEFT + x:.1f} {TOP}v{self.height}"
            words.append(text(LEFT + x, TOP + self.height + 11, f"{value:z,g}".replace("-", "−")))
        for value, y in zip(y_ticks, down, strict=True):
            rules += f"M{LEFT} {TOP + y:.1f}h{self.width}"
            words.append(text(LEFT - 4, TOP + y, f"{value:zg}".replace("-", "−"), "end"))
        area = {"x": LEFT, "y": TOP, "width": self.width, "height": self.height}
        return svg(
            *self.size,
            label,
            tag("path", d=rules, stroke="var(--wash)"),
            tag("svg", *self.marks, **area),
            tag("rect", fill="none", stroke="var(--line)", data_area="", **area),  # what `pick` measures
            *words,
            text(LEFT + self.width / 2, self.size[1] - 9, self.xlabel),
            text(-TOP - self.height / 2, 4, self.ylabel, transform="rotate(-90)"),
        )


def key(colours: Mapping[str, str], dashed: tuple[str, ...] = ()) -> str:
    """Says which colour is which curve."""
    entries = []
    for name, colour in colours.items():
        swatch = f"width:18px;border-top:3px {'dashed' if name in dashed else 'solid'} {colour}"
        entries.append(tag("span", tag("i", style=swatch), name))
    return tag("div", *entries, class_="lw-legend")
