"""Self-contained HTML pages. Everything put into one is escaped, except the instructor's own Markdown."""

from pathlib import Path
from typing import Any

import jinja2
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _mathml(tex: str, options: dict[str, Any]) -> str:
    # The style sheet draws the brackets, which stretch only where a maths font is installed.
    tex = tex.replace("{pmatrix}", "{matrix}")
    return convert(tex, display="block" if options["display_mode"] else "inline")


_markdown = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_mathml)
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
_templates.filters["markdown"] = lambda text: Markup(_markdown.render(text))
_templates.filters["g"] = "{:g}".format


def write_page(path: Path, template: str, title: str, **values: object) -> None:
    """Streams to the file, so a page of the whole class's answers is never held in memory."""
    _templates.get_template(template).stream(title=title, **values).dump(str(path), encoding="utf-8")
