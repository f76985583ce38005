"""The book's exercises and cells by page, for the ticks in the contents and the page of what is left."""

import json
import re
from html import unescape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from web import weeks

SLOT = re.compile(r'class="(?:live-cell|live-exercise)"[^>]* data-cell="([^"]*)" data-code="([^"]*)"')
Json = dict[str, Any]


def note_cells(app: Sphinx, doctree: nodes.document) -> None:
    found = []
    for section in doctree.findall(nodes.section):
        for html in (child.astext() for child in section.children if isinstance(child, nodes.raw)):
            for about, code in SLOT.findall(html):
                fields = json.loads(unescape(about))
                cell = {name: fields[name] for name in ("id", "role", "section")}
                place = {"title": section[0].astext(), "anchor": section["ids"][0]}
                found.append(cell | place | {"starter": unescape(code)})
    app.env.metadata[app.env.docname]["live_cells"] = found


def chapters(app: Sphinx) -> list[Json]:
    """The pages that have cells, in the book's order."""
    found = []
    for name in dict.fromkeys([*app.env.collect_relations(), *sorted(app.env.found_docs)]):
        if cells := app.env.metadata[name].get("live_cells"):
            exercises = [cell for cell in cells if cell["role"] in ("number", "exercise")]
            page = {"page": f"{name}.html", "title": app.env.titles[name].astext()}
            found.append(page | {"cells": cells, "exercises": exercises, "week": weeks.ending_with(name)})
    return found


def exercises_by_page(app: Sphinx) -> str:
    listed = {it["page"]: [cell["id"] for cell in it["exercises"]] for it in chapters(app) if it["exercises"]}
    return f'<script type="application/json" id="live-exercises">{embedded(listed)}</script>'


def embedded(value: Any) -> str:
    """JSON that may stand in a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def progress_page(app: Sphinx) -> list[tuple[str, Json, str]]:
    listed = chapters(app)
    cells = embedded([(chapter["page"], chapter["cells"]) for chapter in listed])
    return [("progress", {"title": "Your progress", "chapters": listed, "cells": cells}, "progress.html")]
