"""What a deck can take from the chapters by name: figures, widgets and equations."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from html import escape
from pathlib import Path

from lenetbook.book.blocks import MARKDOWN, Aside, Heading, SourceError, Text
from lenetbook.book.notebook import Json
from lenetbook.book.source import code_cells, read, walk
from web.execute import Outputs
from web.live import chapter, slots


class Chapter:
    def __init__(self, page: Path, outputs: Outputs) -> None:
        self.page, self.blocks = page, read(page)
        self.title = next(block.title for block in self.blocks if isinstance(block, Heading))
        self.html: dict[tuple[str, str], str] = {}  # by kind and name
        cells = chapter.cells(page.stem, self.blocks, outputs)
        cell_of = dict(zip(map(id, code_cells(self.blocks)), cells, strict=True))
        for cell in cells:
            if cell.role == "widget":
                call = cell.code.splitlines()[-1]
                self.html["widget", call] = html = slots.widget(cell)  # for a class that is shown twice
                self.html.setdefault(("widget", call.partition("(")[0]), html)
        for block in walk(self.blocks):
            match block:
                case Aside("figure", name, [shown, _]) if id(shown) in cell_of:
                    self.html["figure", name] = _figure(name, cell_of[id(shown)].outputs)
                case Text(markdown):
                    for token in MARKDOWN.parse(markdown):
                        if token.type == "math_block_label":
                            self.html["equation", token.info] = displayed(token.content)


def displayed(maths: str) -> str:
    """On a slide, an equation ends no sentence, so it loses its full stop."""
    maths = re.sub(r"\.(?=\s*(\\end\{\w+\})?\s*$)", "", maths)
    return rf"<p>\[{escape(maths)}\]</p>"


def _figure(name: str, outputs: list[Json]) -> str:
    for output in outputs:
        if image := output.get("metadata", {}).get("image/png"):  # web/figures.py publishes the file
            classes = "deck-picture" + " true-colours" * ("true_colours" in image)
            return f'<img class="{classes}" src="../figures/{name}.png" alt="{escape(image["alt"])}">'
    drawn = (slots.recorded(output) for output in outputs if "text/html" in output.get("data", {}))
    return f'<div class="deck-fit">{"".join(drawn)}</div>'


def number_of(page: Path) -> int | None:
    digits = re.match(r"\d+", page.stem)
    return int(digits[0]) if digits else None


def find(chapters: Mapping[int, Chapter], named: Aside) -> str:
    """The HTML of the figure, widget or equation that `named` names."""
    known = {
        name: html for it in chapters.values() for (kind, name), html in it.html.items() if kind == named.kind
    }
    if named.title not in known:
        advice = "".join(f"; try {name}" for name in get_close_matches(named.title, known, 1))
        raise SourceError(
            named.line, f"no {named.kind} of this deck's chapters is called {named.title!r}{advice}"
        )
    return known[named.title]
