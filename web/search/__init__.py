"""Sphinx extension: a search of the book's sections, in place of Sphinx's own. See docs/search.md."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.search.en import SearchEnglish

from web.live import tools
from web.search import glossary, sections

HERE = Path(__file__).parent
SPHINX_SCRIPTS = ("searchtools.js", "language_data.js", "sphinx_highlight.js")


def configure(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(HERE / "static")]
    config.templates_path = [*config.templates_path, str(HERE / "templates")]
    app.add_css_file("search.css", priority=900)


def adjust_page(app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object) -> None:
    scripts = context["script_files"]
    scripts[:] = [script for script in scripts if Path(script.filename or "").name not in SPHINX_SCRIPTS]
    if 'class="book-aside' in context.get("body", ""):
        app.add_js_file("open-fold.js", loading_method="defer")


def read_book(site: Path, pages: list[str]) -> dict[str, Any]:
    """Every section and glossary entry of a built site."""
    bodies = {page: sections.article(site / page) for page in pages}
    glossaries = {page: bodies.pop(page) for page in pages if Path(page).stem == "glossary"}
    found = [section for page, body in bodies.items() for section in sections.read(page, body)]
    addresses = {f"{section.page}#{section.id}" for section in found}
    entries: list[glossary.Entry] = []
    for page, body in glossaries.items():
        entries += glossary.read(page, body, addresses)
        found += sections.read(page, body)
    return {"sections": list(map(asdict, found)), "glossary": list(map(asdict, entries))}


def build(book: dict[str, Any]) -> Path:
    """A folder with the search page's script, and the finder that it fetches for the first query."""
    given = json.dumps({"book": book, "stemmer": SearchEnglish.js_stemmer_code})

    def fill(folder: Path) -> None:
        tools.npm_install()
        tools.run("node", HERE / "node" / "bundle.js", folder, stdin=given)

    scripts = tools.read(tools.WEB, "search/page/*", "search/node/bundle.js", "package-lock.json")
    return tools.cached("search", {**scripts, "given": given.encode()}, fill)


def search_page(app: Sphinx) -> list[tuple[str, dict[str, Any], str]]:
    """Called once the other pages are written."""
    site = Path(app.outdir)
    folder = build(read_book(site, [f"{name}.html" for name in sorted(app.env.found_docs)]))
    shutil.rmtree(site / "_static" / "search", ignore_errors=True)
    shutil.copytree(folder, site / "_static" / "search" / folder.name)
    return [("search", {"title": "Search", "search_folder": f"_static/search/{folder.name}"}, "search.html")]


def remove_sphinx_scripts(app: Sphinx, error: Exception | None) -> None:
    for name in SPHINX_SCRIPTS:
        Path(app.outdir, "_static", name).unlink(missing_ok=True)


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", configure)
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("html-page-context", adjust_page)
    app.connect("html-collect-pages", search_page)
    app.connect("build-finished", remove_sphinx_scripts)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
