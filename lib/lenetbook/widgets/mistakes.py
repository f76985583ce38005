"""Chapter 20: every test digit that a network gets wrong."""

import numpy as np

from lenetbook import mistakes, mnist
from lenetbook.layers import A
from lenetbook.lenet5 import PRETRAINED, PROTOTYPES, LeNet5
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.grid import box, heatmap, legend
from lenetbook.widgets.parts.markup import bar, num, panel, readout, row, stack, tag
from lenetbook.widgets.parts.mosaic import mosaic

COLUMNS, MOST = 10, 150
TILE = (38, 28)  # a digit, with room under it for a caption


class MistakeBrowser(Widget):
    title = "The misread test digits"

    def __init__(self, net: LeNet5 | None = None) -> None:
        """Given the reader's own `net`, it first runs that over the whole test set."""
        self.seen = {"your network": (net, mistakes.find(net, *mnist.load("test")))} if net else {}
        self.names = [*self.seen, *PRETRAINED]
        self.name, self.by_gap, self.captions, self.cell = self.names[0], True, True, (0, 0)
        super().__init__()

    def sheet(self, found: mistakes.Mistakes, order: np.ndarray, place: int) -> str:
        tiles = np.zeros((len(order), *TILE), np.uint8)
        tiles[:, :28] = found.images[order]
        captions = []
        for at, i in enumerate(order if self.captions else []):
            down, across = divmod(at, COLUMNS)
            words = f"{found.labels[i]}→{found.penalties[i].argmin()}"
            captions.append(tag("tspan", words, x=28 * across + 14, y=TILE[0] * down + 35))
        down, across = divmod(place, COLUMNS)
        over = tag("text", *captions, text_anchor="middle", style="font-size:9px")
        marker = box(down * TILE[0], across * TILE[1], *TILE)
        picture = mosaic(tiles, COLUMNS, "The misread digits", marker, over, width=370, limit=255, ink=True)
        return self.pick("cell", "Misread digit", (-(-len(order) // COLUMNS), COLUMNS), picture)

    def draw(self) -> str:
        if self.name not in self.seen:
            self.seen[self.name] = LeNet5.pretrained(self.name), mistakes.load(self.name)
        net, found = self.seen[self.name]
        weights = self.choice("name", "Weights", self.names, menu=True)
        if not len(found.labels):
            return stack(weights, readout("No mistakes at all. Was it trained on the test set?"))
        smallest = np.sort(found.penalties, axis=1)
        gaps, answers = smallest[:, 1] - smallest[:, 0], found.penalties.argmin(axis=1)
        order = np.argsort(-gaps if self.by_gap else 10 * found.labels + answers, kind="stable")[:MOST]
        place = min(COLUMNS * self.cell[0] + self.cell[1], len(order) - 1)
        self.cell, i = divmod(place, COLUMNS), order[place]

        label, answer = found.labels[i], answers[i]
        codes = {"F6": net.feature_maps(found.images[i])["F6"]}
        codes |= {"Answer": PROTOTYPES[answer], "Label": PROTOTYPES[label]}
        penalties = dict(zip("0123456789", found.penalties[i].tolist(), strict=True))
        detail = stack(
            row(
                panel(f"No. {found.indices[i]}", heatmap(found.images[i], "The digit", width=84, ink=True)),
                *(panel(n, heatmap(x.reshape(12, 7), n, width=49, limit=A)) for n, x in codes.items()),
            ),
            legend(A),
            panel("Penalties", bars(penalties, "Penalties", 200, marked=str(answer), decimals=0, width=260)),
            readout(
                f"Labelled {label}, read as <b>{answer}</b>.", f"Gap to the runner-up: {num(gaps[i], 1)}"
            ),
        )
        shown = f", the first {MOST}" if len(gaps) > MOST else ""
        return stack(
            bar(
                weights,
                self.choice("by_gap", "Order", {"surest first": True, "by label": False}),
                self.toggle("captions", "Show label → answer"),
            ),
            row(
                panel(f"{len(gaps):,} mistakes{shown}: <b>pick one</b>", self.sheet(found, order, place)),
                detail,
            ),
        )
