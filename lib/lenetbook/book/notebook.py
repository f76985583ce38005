"""A chapter as an .ipynb file that reads well in any Jupyter client."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lenetbook.book.blocks import Aside, Block, Code, Heading, Text, opened, rewritten
from lenetbook.book.cells import folded_title, guarded
from lenetbook.book.first_cell import LATEST, setup_cell
from lenetbook.book.labels import Book, Label, book_of
from lenetbook.book.pictures import with_pictures
from lenetbook.book.source import code_cells, parse, walk

Json = dict[str, Any]
Outputs = list[list[Json]]  # one list for each code cell
WIDGET = "application/vnd.jupyter.widget-view+json"
CHAPTER_LINK = re.compile(r"\]\((?!\))(?:(?:[\w.-]+/)*([\w-]+)\.md)?(?:#([\w-]+))?\)")
SITE_LINK = re.compile(r"\[([^]]+)\]\(site:([^)]+)\)")
FOLDED: Json = {"jupyter": {"source_hidden": True}, "cellView": "form"}


def markdown_cell(source: str, **metadata: Any) -> Json:
    return {"cell_type": "markdown", "metadata": metadata, "source": source}


def code_cell(source: str, outputs: Sequence[Json] = (), **metadata: Any) -> Json:
    return {"cell_type": "code", "metadata": metadata, "source": source, "outputs": list(outputs)}


def document(cells: list[Json], **metadata: Any) -> str:
    """Number the cells, and give the file's text: ASCII, for tools that read in the locale's encoding."""
    count = 0
    for index, cell in enumerate(cells):
        cell["id"] = f"cell-{index}"
        if cell["cell_type"] == "code":
            count += 1
            cell["execution_count"] = count if cell["outputs"] else None
            for output in cell["outputs"]:
                if "execution_count" in output:
                    output["execution_count"] = count
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata |= {"kernelspec": kernel, "language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    return json.dumps(notebook, indent=1) + "\n"


def convert(
    chapter: Path, outputs: Sequence[list[Json]] | None = None, site: str = "", version: str = ""
) -> str:
    """The notebook for a chapter, with each code cell's `outputs` if it has been run.

    `site` is the site's address, or else the folder, relative to the notebook, that holds `assignments`.
    With an address, a first cell installs the library from there unless it has this `version`.
    """
    book = book_of(chapter)

    def reference(label: Label, words: str) -> str:
        """Not every client can open a notebook at a cell, so this leads to the section."""
        return f"[{words}]({label.page.name}#{label.section})"

    with opened(chapter) as text:
        blocks = with_pictures(book.numbered(parse(text), reference, _tagged), chapter.parent)
    code = list(code_cells(blocks))
    sources = guarded(map(_silenced, code))
    run = map(_code, code, sources, outputs or [[]] * len(code))
    cells = list(_cells(rewritten(blocks, _try_in_words), run))

    def link(found: re.Match[str]) -> str:
        is_there = "://" in site or (site and found[2].startswith("assignments/"))
        return f"[{found[1]}]({site}/{found[2]})" if is_there else found[1]

    for cell in cells:
        if cell["cell_type"] == "markdown":
            cell["source"] = SITE_LINK.sub(link, _with_notebook_links(cell["source"], chapter.stem, book))
    if "://" in site and code:
        cells.insert(0, code_cell(setup_cell(f"{site}/{LATEST}", version=version), **FOLDED))
    return document(cells)


def _tagged(label: Label, maths: str) -> str:
    return f"$$\n{maths}\n\\tag{{{label.number}}}\n$$"


def _with_notebook_links(markdown: str, here: str, book: Book) -> str:
    """Jupyter's name for a heading keeps the capitals and punctuation that the site's drops, unescaped."""

    def link(found: re.Match[str]) -> str:
        page = found[1] or here
        heading = book.headings.get((page, found[2]), "")
        section = f"#{heading.replace(' ', '-')}" if heading else ""
        return f"]({section})" if section and page == here else f"]({page}.ipynb{section})"

    return CHAPTER_LINK.sub(link, markdown)


def _try_in_words(block: Block) -> Block:
    """A notebook has no button to set a widget up, so it gives the line that does."""
    match block:
        case Aside("try", line, [Text(words)]):
            return Text(f"{words}\n\nTo set it up, run this in a new cell: `{line}`")
    return block


def _cells(blocks: list[Block], code: Iterator[Json]) -> Iterator[Json]:
    for block in blocks:
        match block:
            case Text() | Heading():
                yield markdown_cell(block.markdown)
            case Code():
                yield next(code)
            case Aside("optional", title, inner):
                yield markdown_cell(f"**Optional on a first reading: {title}**")
                yield from _cells(inner, code)
            case Aside("figure", _, inner):
                yield from _cells(inner, code)
            case Aside():
                yield from _aside(block, code)


def _aside(aside: Aside, code: Iterator[Json]) -> Iterator[Json]:
    """A dropdown cannot hold a code cell, so a solution's code is a folded cell of its own."""
    title = aside.title or aside.kind.title()
    for block in walk(aside.blocks):
        if isinstance(block, Code):
            cell = next(code)
            if aside.kind == "answer":
                cell["metadata"]["jupyter"] = cell["metadata"].get("jupyter", {}) | {"outputs_hidden": True}
            yield cell
        elif isinstance(block, Text) and aside.kind in ("note", "predict"):
            yield markdown_cell(
                "\n".join(f"> {line}" for line in [f"**{title}**", "", *block.markdown.split("\n")])
            )
        elif isinstance(block, Text):
            yield markdown_cell(f"<details><summary>{title}</summary>\n\n{block.markdown}\n\n</details>")
            title = f"{aside.kind.title()}, continued"


def _silenced(code: Code) -> Code:
    """A solution asserts its verdict and does not show it, or the reader would take it for their own."""
    body, newline, last = code.source.rpartition("\n")
    return replace(code, source=f"{body}{newline}assert {last}") if code.is_solved_check else code


def _code(code: Code, source: str, outputs: list[Json]) -> Json:
    metadata = dict(FOLDED) if folded_title(code) else {}
    if code.is_solution:
        metadata["jupyter"] = {"source_hidden": True, "outputs_hidden": True}
    varies, shown = "varies" in code.tags, []
    for output in outputs[:-1] if code.is_solved_check else outputs:
        if WIDGET in output.get("data", {}):  # no saved widget state: only its name stays
            output = output | {"data": {"text/plain": output["data"]["text/plain"]}}
            varies = True
        shown.append(dict(output))
    if varies:
        metadata["tags"] = ["nbval-ignore-output"]
    return code_cell(source, shown, **metadata)
