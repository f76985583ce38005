"""Chapter 17: test digits as points, seen from the side that spreads them most, layer by layer."""

from functools import cache, partial
from math import prod

import numpy as np

from lenetbook import Network, inputs, mnist, palette
from lenetbook.arrays import Array
from lenetbook.lenet5 import LAYERS, LeNet5
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts import shades
from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.markup import mark, panel, readout, row, stack, svg, tag, text

CLASSES = {"4, 7, 9": (4, 7, 9), "3, 5, 8": (3, 5, 8), "1, 7": (1, 7), "All ten": tuple(range(10))}
SHOWN = 150  # test digits
SIDE, MARGIN = 320, 14  # of the picture, in screen pixels
Classes = tuple[int, ...]
View = tuple[Array, float]


def first_of(classes: Classes) -> Array:
    """Which test digits are shown."""
    return np.flatnonzero(np.isin(mnist.sample("test")[1], classes))[:SHOWN]


def project(states: Array) -> View:
    """Each pattern's place along the two principal components, and their share of the variance."""
    flat = states.reshape(len(states), -1)
    centred = flat - flat.mean(axis=0)
    # Patterns by patterns is a far smaller matrix than units by units, and gives the same answer.
    variances, places = np.linalg.eigh((centred @ centred.T).astype(float))
    largest = variances[:-3:-1].clip(0)
    return places[:, :-3:-1] * np.sqrt(largest), float(largest.sum() / (variances.sum() or 1))


def turned(points: Array, towards: Array) -> Array:
    """Turn or mirror a picture to be as like another as it can. No distance in it changes."""
    left, _, right = np.linalg.svd(points.T @ towards)
    return points @ left @ right


def views(net: Network, classes: Classes) -> dict[str, View]:
    """Every layer's projection, turned so that each class stays on the same side."""
    states = net.forward(inputs.prepare(mnist.sample("test")[0][first_of(classes)])).after
    found = {layer: project(states[layer]) for layer in ["input", *LAYERS]}
    return {layer: (turned(points, found["F6"][0]), kept) for layer, (points, kept) in found.items()}


@cache
def untrained_views(classes: Classes) -> dict[str, View]:
    return views(LeNet5(), classes)


def agreeing(points: Array, labels: Array) -> int:
    """How many points have a nearest neighbour of their own class."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distances, np.inf)
    return int((labels[distances.argmin(axis=1)] == labels).sum())


class Separation(DigitWidget):
    title = "Where do the classes separate?"

    def start(self) -> None:
        self.classes, self.layer, self.trained = CLASSES["4, 7, 9"], "input", True
        self.trained_views = cache(partial(views, self.net))
        self.choose_digits()

    def choose_digits(self) -> None:
        """All the slow work is done here, so that the layers and the weights can be compared at once."""
        self.chosen = first_of(self.classes)
        self.marked = int(abs(self.chosen - self.index).argmin())
        self.views = {True: self.trained_views(self.classes), False: untrained_views(self.classes)}

    def view(self) -> View:
        return self.views[self.trained][self.layer]

    def places(self) -> Array:
        """The points on the screen, with one scale across and down."""
        points = self.view()[0]
        middle, extent = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
        return SIDE / 2 + (points - middle) * (SIDE - 2 * MARGIN) / (extent or 1)

    def mark_nearest(self, x: float, y: float) -> None:
        self.marked = int(np.linalg.norm(self.places() - (x, y), axis=1).argmin())

    def scatter(self, labels: Array) -> str:
        places = self.places().round(1)
        numerals = []
        for digit, colour in zip(self.classes, [*palette.SERIES[:2], *palette.SERIES[3:]] * 2, strict=False):
            own = (text(x, y, str(digit)) for x, y in places[labels == digit].tolist())
            numerals.append(tag("g", *own, fill=colour, font_weight=700))
        x, y = places[self.marked].tolist()
        return svg(
            SIDE,
            SIDE,
            f"{len(labels)} digits, placed by their states in {self.layer}",
            tag("rect", width=SIDE, height=SIDE, fill="none", stroke="var(--line)"),
            *numerals,
            tag("circle", cx=x, cy=y, r=10, class_="lw-box"),
        )

    def draw(self) -> str:
        (points, kept), labels = self.view(), self.labels[self.chosen]
        self.index = int(self.chosen[self.marked])
        plane = self.point("plane", (SIDE, SIDE), self.scatter(labels), self.mark_nearest, hover=True)
        side = stack(
            self.choice("layer", "Layer", ["input", *LAYERS]),
            self.choice("classes", "Classes", CLASSES, then=self.choose_digits),
            self.toggle("trained", "Trained weights"),
            self.slider("marked", "Ringed digit", 0, SHOWN - 1, show=lambda i: f"no. {self.chosen[i]}"),
            heatmap(self.image, f"The ringed digit, labelled {labels[self.marked]}", width=84, ink=True),
        )
        return stack(
            row(
                panel("Each numeral is a test digit: <b>pick one</b>", plane),
                tag("div", side, style="width:310px"),
            ),
            readout(
                f"{mark(f'{agreeing(points, labels)} of {SHOWN}')} have a nearest neighbour of their own"
                " class in this picture.",
                f"It shows 2 directions of {prod(shades.shapes(self.net)[self.layer]):,}, which hold"
                f" <b>{kept:.0%}</b> of the variation.",
                announce=not self.hovering,
            ),
        )
