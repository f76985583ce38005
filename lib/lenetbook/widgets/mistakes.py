"""Chapter 20: every test digit, or every one of the reader's patterns, that a network gets wrong."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from lenetbook import mistakes, mnist, parallel
from lenetbook.arrays import Array
from lenetbook.lenet5 import PRETRAINED, LeNet5
from lenetbook.widgets.given import DIGITS, Given
from lenetbook.widgets.live_run import work
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.codes import codes
from lenetbook.widgets.parts.grid import box, fitted, heatmap, legend
from lenetbook.widgets.parts.markup import num, panel, plain, readout, row, stack, tag
from lenetbook.widgets.parts.overview import reading
from lenetbook.widgets.parts.pattern_sheet import TILE, pattern_sheet
from lenetbook.widgets.showing import NetworkWidget

MOST_WORK = 10_000_000_000  # a browser reads as many of the digits as it can in a few seconds


class Found(NamedTuple):
    wrong: mistakes.Mistakes
    among: int  # how many patterns were read
    source: Given  # which holds the misread patterns,
    places: Array  # at these places


def find(given: Given) -> Found:
    """Read the given patterns. MNIST's sample stands for the whole test set, which a page does not have."""
    if given.labels is None:
        raise ValueError(
            "finding mistakes needs patterns of this network's classes: pass images= and labels="
        )
    if given.is_sample and not parallel.IN_BROWSER:
        images, digits = mnist.load("test")
        given = Given(given.net, images, np.array(list(map(given.names.index, DIGITS)))[digits], given.names)
    count = len(given.images)
    if parallel.IN_BROWSER:
        count = min(count, max(MOST_WORK // work(given.net.stages), 10))
    wrong = mistakes.find(given.net, given.images[:count], np.asarray(given.labels)[:count])
    return Found(wrong, count, given, wrong.indices)


class MistakeBrowser(NetworkWidget):
    """Given the reader's own network, it first runs that over their `images`, or else over the test set."""

    also, by_gap, captions = PRETRAINED, True, True

    @cached_property
    def seen(self) -> dict[Given, Found]:
        return {}

    def accept(self, offer: Given) -> Given:
        is_recorded = offer.is_sample and self.weights == self.default and not self.seen  # a file comes later
        self.seen[offer] = self.recorded(offer) if is_recorded else find(offer)
        return offer

    def recorded(self, given: Given) -> Found:
        wrong = mistakes.load(self.weights)
        return Found(wrong, 10_000, Given(given.net, wrong.images), np.arange(len(wrong.labels)))

    def start(self) -> None:
        self.page, self.cell = 1, (0, 0)
        self.revealed: tuple[Given, int] | None = None

    @property
    def title(self) -> str:  # type: ignore[override]
        return "The misread test digits" if self.given.is_sample else "The misread patterns"

    def sheet(self, found: Found, order: Array, answers: Array, columns: int, place: int) -> str:
        """Names that are too long for "4→9" get a line each."""
        names, margin = self.given.names, 10 if columns == 10 else 14
        captions = []
        for at, i in enumerate(order if self.captions else []):
            label, answer = (plain(names[c], 8) for c in (found.wrong.labels[i], answers[i]))
            lines = {7: f"{label}→{answer}"} if columns == 10 else {6: label, 12: f"→{answer}"}
            x, y = TILE * (at % columns + 0.5), (TILE + margin) * (at // columns) + TILE
            captions += [tag("tspan", words, x=x, y=y + drop) for drop, words in lines.items()]
        down, across = divmod(place, columns)
        over = tag(
            "text", *captions, text_anchor="middle", style=f"font-size:{9 if columns == 10 else 5.2}px"
        )
        marker = box(down * (TILE + margin), across * TILE, TILE + margin, TILE)
        pixels, ink = found.source.pixels(found.places[order]), found.source.is_ink
        picture = pattern_sheet(pixels, ink, columns, self.title, marker, over, width=370, margin=margin)
        return self.pick("cell", "Mistake", (-(-len(order) // columns), columns), picture)

    def outputs(self, y: Array, label: int, answer: int) -> str:
        """A bar for each class, or of many classes for the best, and for the label's."""
        kind, lengths, _ = reading(self.net, y)
        ranked = np.argsort(y if self.net.loss.penalties else -y, kind="stable").tolist()
        shown = sorted([label, *(c for c in ranked if c != label)][:10])
        values, limit, decimals = y, float(abs(y).max()) or 1, 0 if abs(y).max() > 20 else 2
        if kind == "softmax":
            kind, values, limit, decimals = "probabilities, %", 100 * lengths, 100, 0
        elif isinstance(self.net, LeNet5):
            limit, decimals = 200, 0
        # A bar is known by its name, and two names may be alike once shortened.
        names = {c: plain(self.given.names[c], 14) + "\u200b" * i for i, c in enumerate(shown)}
        room = max(0, 7 * max(len(self.given.names[c][:14]) for c in shown) - 38)
        amounts = {names[c]: float(values[c]) for c in shown}
        chart = bars(
            amounts, kind.capitalize(), limit, marked=names[answer], decimals=decimals, width=260 - room
        )
        return panel(kind.capitalize(), tag("div", chart, style=f"padding-left:{room}px"))

    def reveal(self, i: int, on: bool = True) -> None:
        self.revealed = (self.given, i) if on else None

    def detail(self, found: Found, i: int, answer: int, gap: float) -> str:
        self.keep_as("revealed", self.revealed == (self.given, i), lambda on: self.reveal(i, on is True))
        place, label, index = found.places[i], found.wrong.labels[i], found.wrong.indices[i]
        pictures = [panel(f"No. {index}", found.source.picture(place, "The pattern"))]
        if not self.captions and self.revealed != (self.given, i):
            reveal = self.button("reveal", "Show its label", partial(self.reveal, i))
            return stack(row(*pictures), readout("What do you read?"), reveal)
        code = codes(self.net, self.net.forward(found.source.x(place)).after)
        if code:
            maps = [
                (code.name, code.states[0]),
                ("Answer", code.prototypes[answer]),
                ("Label", code.prototypes[label]),
            ]
            width = fitted(code.states.shape[1:], 49, 84)
            pictures += [panel(name, heatmap(x, name, width=width, limit=code.limit)) for name, x in maps]
        names = self.given.names
        return stack(
            row(*pictures, middle=True),
            *([legend(code.limit)] if code else []),
            self.outputs(found.wrong.penalties[i], label, answer),
            readout(
                f"Labelled {plain(names[label])}, read as <b>{plain(names[answer])}</b>.",
                f"Gap to the runner-up: {num(gap, 1 if gap > 1 or code else 2)}",
            ),
        )

    def draw(self) -> str:
        if self.given not in self.seen:
            self.seen[self.given] = self.recorded(self.given)
        found = self.seen[self.given]
        y, labels = found.wrong.penalties, found.wrong.labels
        networks, among = self.network_controls(), f"among {found.among:,}"
        if not len(labels):
            words = f"No mistakes at all {among}. Was it trained on them?"
            return stack(readout(words), networks, self.refusal())
        ranked, answers = np.sort(y if self.net.loss.penalties else -y, axis=1), self.net.winners(y)
        gaps = ranked[:, 1] - ranked[:, 0]
        columns, most = (10, 90) if max(map(len, self.given.names)) <= 2 else (6, 30)
        sheets = -(-len(labels) // most)
        self.page = min(self.page, sheets)
        order = np.argsort(-gaps if self.by_gap else y.shape[1] * labels + answers, kind="stable")
        order = order[(self.page - 1) * most : self.page * most]
        place = min(columns * self.cell[0] + self.cell[1], len(order) - 1)
        self.cell, i = divmod(place, columns), order[place]
        controls = [
            self.choice("by_gap", "Order", {"surest first": True, "by label": False}),
            self.slider("page", "Sheet", 1, sheets, show=lambda n: f"{n} of {sheets}") if sheets > 1 else "",
        ]
        caption = f"{len(labels):,} mistake{'s' * (len(labels) > 1)} {among}: <b>pick one</b>"
        detail = tag("div", self.detail(found, i, answers[i], gaps[i]), style="width:268px;max-width:100%")
        toggle = self.toggle("captions", "Show label → answer", then=partial(setattr, self, "revealed", None))
        sheet = panel(caption, self.sheet(found, order, answers, columns, place), toggle)
        return self.frame(row(sheet, detail), [*controls, networks], [], detail=self.refusal())
