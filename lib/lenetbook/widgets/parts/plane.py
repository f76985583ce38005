"""Two inputs that are each 0 or 1, and the plane that a perceptron cuts in two."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from lenetbook import palette
from lenetbook.widgets.parts.curve import Plot, Range
from lenetbook.widgets.parts.markup import factor, num, tag, text
from lenetbook.widgets.parts.motion import glide
from lenetbook.widgets.parts.sums import equals

CORNERS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
TARGETS = {"AND": (0, 0, 0, 1), "OR": (0, 1, 1, 1), "XOR": (0, 1, 1, 0)}
NAMES = "ABCD"
SAMPLES = 96
STEP = 0.25  # from one place that the reader can point at to the next


class Grid:
    """The places of a square plane that the reader can point at, as `pick` counts them: from the top left."""

    def __init__(self, low: float, high: float) -> None:
        self.values = np.arange(low, high + STEP / 2, STEP).tolist()
        self.shape = len(self.values), len(self.values)
        self.span = low - STEP / 2, high + STEP / 2

    def point(self, cell: tuple[int, int]) -> np.ndarray:
        return np.array([self.values[cell[1]], self.values[-1 - cell[0]]])

    def cell(self, point: np.ndarray) -> tuple[int, int]:
        return self.values[::-1].index(point[1]), self.values.index(point[0])


def legend(*more: str) -> str:
    return tag(
        "div",
        tag("span", tag("b", "●", style=f"color:{palette.POSITIVE}"), "target 1"),
        tag("span", tag("b", "■", style=f"color:{palette.NEGATIVE}"), "target 0"),
        *(tag("span", words) for words in ("orange ground: output 1; blue: output 0", *more)),
        class_="lw-legend",
    )


def weighted_sum(u: np.ndarray, points: np.ndarray) -> np.ndarray:
    """u₀ + u₁x₁ + u₂x₂, rounded so that a point on the line gives exactly 0."""
    return np.round(u[0] + points @ u[1:], 9)


def _places(value: float) -> int:
    """The decimal places that a number needs, up to two."""
    return next(places for places in range(3) if round(value, places) == round(value, 2))


def worked(u: np.ndarray, point: np.ndarray) -> str:
    """A node's sum at one point, written out, and the step's answer."""
    total, (u0, u1, u2, x1, x2) = float(weighted_sum(u, point)), [*u, *point]
    terms = num(u0, _places(u0)) + "".join(
        f" + {factor(weight, _places(weight))}×{factor(x, _places(x))}" for weight, x in ((u1, x1), (u2, x2))
    )
    return f"s = {equals(terms, total, marked=True)}, so o&nbsp;=&nbsp;<b>{int(total > 0)}</b>."


def listed(values: np.ndarray) -> str:
    return f"({', '.join(num(value, _places(value)) for value in values)})"


def pattern_at(point: np.ndarray) -> int | None:
    """Which of the four patterns this is, if any."""
    return next((n for n, corner in enumerate(CORNERS) if np.array_equal(corner, point)), None)


def plane(letter: str, span: Range, total: Callable[[np.ndarray], np.ndarray], width: int = 330) -> Plot:
    """A square plot that is orange wherever `total(points)` is above 0, and blue elsewhere."""
    plot = Plot(span, span, f"{letter}<sub>1</sub>", f"{letter}<sub>2</sub>", (width, width - 10))
    centres = np.linspace(*span, 2 * SAMPLES + 1)[1::2]
    points = np.stack(np.meshgrid(centres, centres), axis=-1)
    plot.shade(np.where(total(points) > 0, 1.0, -1.0), opacity=0.22)
    return plot


def boundary(plot: Plot, u: np.ndarray, active: bool = True) -> None:
    """The line on which a node's sum is 0. A node whose two weights are 0 has none."""
    length = np.hypot(u[1], u[2])
    ends = np.empty((0, 2))
    if length:
        nearest = -u[0] * u[1:] / length**2
        along = np.array([-u[2], u[1]]) / length * 2 * np.abs(plot.x).max()
        ends = np.array([nearest - along, nearest + along])
    colour, width = (palette.HIGHLIGHT, 3) if active else (palette.NEUTRAL, 1.5)
    plot.line(ends[:, 0], ends[:, 1], colour, width)


def arrow(plot: Plot, u: np.ndarray) -> None:
    """The direction of the weights, drawn from the point of the line that is nearest the plot's centre."""
    length = np.hypot(u[1], u[2])
    path = np.empty((0, 2))
    if length:
        centre, ahead = np.full(2, np.mean(plot.x)), u[1:] / length
        foot = centre - weighted_sum(u, centre) / length * ahead
        outline = np.array([[0, 0], [4, 0], [3, 0.8], [4, 0], [3, -0.8]])  # ahead, and sideways
        path = foot + 0.055 * outline @ [ahead, [-ahead[1], ahead[0]]]
    plot.line(path[:, 0], path[:, 1])


def corners(plot: Plot, points: np.ndarray, targets: tuple[int, ...]) -> None:
    """The four patterns, named A to D. Those that land together share a label."""
    ones = np.array(targets) == 1
    plot.points(points[~ones, 0], points[~ones, 1], colour=palette.NEGATIVE, radius=8, square=True)
    plot.points(points[ones, 0], points[ones, 1], colour=palette.POSITIVE, radius=6.5)
    gap = (plot.y[1] - plot.y[0]) / 12
    groups = defaultdict(list)
    for index, point in enumerate(points):
        first = int(np.argmax(np.abs(points - point).max(axis=1) < gap))
        groups[first].append(NAMES[index])
    for first, names in groups.items():
        plot.note(points[first, 0], points[first, 1] + gap, ", ".join(names))


def ring(plot: Plot, point: np.ndarray, words: str = "") -> None:
    """Mark the place that the reader points at, with any `words` kept inside the axes."""
    x, y = map(float, plot.place(*point))
    half = 4 * len(words)  # of their width
    aside, below = min(max(x, half), plot.width - half) - x, 22 if y < plot.height - 32 else -22
    label = text(aside, below, words, class_="lw-halo", font_weight=650)
    plot.marks.append(glide(x, y, tag("circle", r=13, class_="lw-box"), label))


def verdicts(sums: np.ndarray, targets: tuple[int, ...]) -> tuple[list[str], str]:
    """Each pattern's output with a tick or a cross, and the score."""
    outputs = (sums > 0).astype(int)
    right = outputs == targets
    ticked = [f"{output}&nbsp;{'✓' if ok else '✗'}" for output, ok in zip(outputs, right, strict=True)]
    return ticked, f"<b>{right.sum()} of 4</b> patterns are right."
