"""Self-contained HTML pages. Everything put into one is escaped, except the instructor's own Markdown."""

import contextlib
import html
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

import jinja2
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .checks import in_points
from .rubric import criteria

MACRO = re.compile(r"\\((re)?new(command|environment)|def|let)(?![a-z])")  # can grow without limit


def _mathml(tex: str, options: dict[str, Any]) -> str:
    # The style sheet draws the brackets, which stretch only where a maths font is installed.
    tex = tex.replace("{pmatrix}", "{matrix}")
    math = convert_to_element(tex, display="block" if options["display_mode"] else "inline")
    for element in math.iter():  # the library's own way of writing it out would turn \text{<b>} into a tag
        element.text = element.text and html.unescape(element.text)
        element.attrib = {
            k: v for k, v in element.attrib.items() if k not in ("href", "style", "class", "id")
        }
    return tostring(math, encoding="unicode")


def _students_mathml(tex: str, options: dict[str, Any] | None = None) -> str:
    """A formula that cannot be drawn is shown as it was typed."""
    if not MACRO.search(tex):
        with contextlib.suppress(Exception):  # each mistake has its own
            return _mathml(tex, options or {"display_mode": True})
    return f"<code>{html.escape(tex)}</code>"


_markdown = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_mathml)
_students = (
    MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "autolink", "reference"])
)
_students.use(dollarmath_plugin, renderer=_students_mathml, allow_labels=False, double_inline=True)
_students.use(amsmath_plugin, renderer=_students_mathml)
_students.add_render_rule("image", lambda *_: "[picture]")


def _script(name: str) -> tuple[Markup, str]:
    """With the digest by which a page allows it, and no other, to run."""
    text = (files(__package__) / "templates" / name).read_text(encoding="utf-8")
    return Markup(text), b64encode(sha256(text.encode()).digest()).decode()


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)
_templates.globals |= {"criteria": criteria, "script": _script}
_templates.filters["markdown"] = cache(lambda text: Markup(_markdown.render(text)))
_templates.filters["students_markdown"] = lambda text: Markup(_students.render(text))
_templates.filters |= {"g": "{:g}".format, "in_points": in_points}


def write_page(path: Path, template: str, title: str, **values: object) -> None:
    """Streams to the file, so a page of the whole class's answers is never held in memory."""
    _templates.get_template(template).stream(title=title, **values).dump(str(path), encoding="utf-8")
