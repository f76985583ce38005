"""Chapter 11: Table I, and the partial maps that add up to one map of C3."""

from functools import partial

import numpy as np

from lenetbook import sizes
from lenetbook.convolution import convolve
from lenetbook.layers import A, squash
from lenetbook.lenet5 import TABLE_I
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.crosses import CELL, crosses
from lenetbook.widgets.parts.fluid import abreast
from lenetbook.widgets.parts.grid import box, heatmap, legend, numbers, unfilled
from lenetbook.widgets.parts.markup import columns, num, panel, row, stack, svg, tag
from lenetbook.widgets.parts.motion import glide
from lenetbook.widgets.parts.pixels import full_scale
from lenetbook.widgets.parts.sums import added
from lenetbook.widgets.scanning import Scanning

SIX = "display:grid;justify-content:center;gap:5px;grid-template-columns:repeat(6,minmax(0,84px))"


class C3Explorer(Scanning, DigitWidget):
    title = "C3: several partial maps add up to one"
    shape = (10, 10)

    def start(self) -> None:
        self.map, self.channel, self.unit = 0, 0, (1, 5)  # the unit that the chapter works out
        self.restore()
        self.finish()

    def restore(self) -> None:
        self.table = TABLE_I.copy()

    def point_at(self, across: float, _down: float) -> None:
        self.map = int(across)
        self.find_channel()

    def find_channel(self) -> None:
        """The numbers on show should be those of a channel that the map reads."""
        if not self.table[self.channel, self.map]:
            self.channel = int(self.table[:, self.map].argmax())

    def kernels(self) -> np.ndarray:
        """The chosen map's six kernels, with zeros where there is no link."""
        return self.net.params["C3.weight"][self.map] * self.table[:, self.map, None, None]

    def partial_maps(self, x: np.ndarray) -> np.ndarray:
        """Each map of S2 under its own kernel: (6, 10, 10)."""
        return convolve(x[None], np.eye(6)[:, :, None, None] * self.kernels())[0]

    def links(self) -> str:
        """Table I as it stands. The keyboard has the slider to choose a column."""
        label = f"Table I. C3 map {self.map} reads S2 maps {np.flatnonzero(self.table[:, self.map]).tolist()}"
        table = tag("g", crosses(self.table, [(0, self.map, 6, 1)]), transform="translate(16 20)")
        return self.point("column", (16, 1), svg(17 + 16 * CELL, 21 + 6 * CELL, label, table), self.point_at)

    def terms(self, x: np.ndarray, parts: np.ndarray, limit: float) -> str:
        """A column for each map of S2: the map, its kernel and their partial map."""
        (r, c), kernels = self.unit, self.kernels()
        strongest = full_scale(self.net.params["C3.weight"][self.map])
        hidden, items = unfilled(self.shape, self.filled), []
        for i, linked in enumerate(self.table[:, self.map]):
            window, unit = (glide(c, r, box(0, 0, k, k)) if linked else "" for k in (5, 1))
            pictures = stack(
                heatmap(x[i], f"S2 map {i}", window, width=76, limit=A),
                heatmap(parts[i], f"Partial map {i}", hidden, unit, width=76, limit=limit),
            )
            choose = self.option("channel", i, f"Show the numbers for S2 map {i}", hover=False)
            shaded = tag(
                f"div {choose}", pictures, style="max-width:100%" + ("" if linked else ";opacity:.5")
            )
            switch = self.toggle(f"reads{i}", str(i), at=(self.table, (i, self.map)))
            kernel = heatmap(kernels[i], f"Kernel for S2 map {i}", width=30, limit=strongest)
            value = tag("div", num(parts[i, r, c]) if linked else "no link", style="padding:0")
            heading = tag("div", switch, kernel, class_="lw-legend")
            items.append(tag("div", heading, shaded, value, class_="lw-gallery", style="width:100%"))
        grid = tag("div", *items, style=SIX)
        return panel("Downwards: a kernel, the map of S2 that it reads, and their partial map", grid)

    def result(self, a: np.ndarray, limit: float) -> str:
        over = unfilled(self.shape, self.filled), glide(*self.unit[::-1], box(0, 0))
        sums = heatmap(a, "The sum of the partial maps and the bias", *over, width=148, limit=limit)
        states = heatmap(squash(a), f"C3 map {self.map}", *over, width=148, limit=A)
        maps = (
            panel("Added, plus the bias", sums),
            panel("Squashed: <b>pick a unit</b>", self.pick_unit(states)),
        )
        restore = self.button("restore", "Restore Table I", self.restore, bool((self.table != TABLE_I).any()))
        return stack(abreast(*maps), row(legend(), restore, middle=True))

    def detail(self, window: np.ndarray, kernel: np.ndarray) -> str:
        grid = partial(numbers, cell=42)
        panels = {
            "Window": panel(f"The window on S2 map {self.channel}", grid(window, "The window", limit=A)),
            "Kernel": panel("Its kernel", grid(kernel, "The kernel")),
            "Table I": panel("Table I: <b>choose a map of C3</b>", self.links()),
        }
        return self.panels("numbers", panels, "×")

    def counts(self) -> tuple[int, int]:
        """The layer's parameters and connections, with the table as it stands."""
        layer = sizes.summarise((6, 14, 14), [sizes.Conv(16, 5, table=self.table)])
        return layer.parameters, layer.connections

    def draw(self) -> str:
        (r, c), x = self.unit, self.net.feature_maps(self.image)["S2"]
        parts, bias = self.partial_maps(x), self.net.params["C3.bias"][self.map]
        a = parts.sum(axis=0) + bias
        limit = max(full_scale(a), full_scale(parts))
        terms = [*parts[self.table[:, self.map], r, c], bias]
        self.keep("table", 0, 1)
        parameters, connections = self.counts()
        q = self.channel
        window, kernel = x[q, r : r + 5, c : c + 5], self.kernels()[q]
        if not self.table[q, self.map]:
            products = f"C3 map {self.map} has no link from S2 map {q}, so there is nothing to add."
        elif not TABLE_I[q, self.map]:
            products = "A link that you add was never trained, so its kernel is all zeros."
        else:
            products = f"The five rows of products, for S2 map {q}: {added((window * kernel).sum(axis=1))}"
        return self.frame(
            columns(self.terms(x, parts, limit), self.result(a, limit)),
            [
                self.scanner(pace=(1, 5, 30)),
                self.slider("map", "C3 map", 0, 15, then=self.find_channel),
                self.digit_slider(),
            ],
            [
                products,
                f"Partial maps, then the bias: <i>a</i> = {added(terms, marked=True)}",
                self.outcome(a[r, c]),
                f"{self.table.sum()} kernels × 25 + 16 biases = <b>{parameters:,}</b> parameters."
                f" At 100 positions, they make <b>{connections:,}</b> connections.",
            ],
            detail=self.detail(window, kernel),
        )
