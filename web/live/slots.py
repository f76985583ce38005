"""The HTML that stands in a page for a widget or an exercise.

It is complete without JavaScript. The page script finds it by class and brings it to life.
"""

import ast
import re
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

NUMBER_EXERCISE = re.compile(
    r"from lenetbook\.exercises import check\s+"
    r"answer = \.\.\.[ \t]*(?:#(?P<label>.*))?\s+"
    r"check\([^,]+, answer\)"
)


def widget(code: str, preview: str) -> str:
    """A widget's first picture, and the cell that the browser runs to make it live."""
    return (
        f'<div class="live-widget" data-state="preview" data-code="{escape(code)}">'
        f'<fieldset class="live-view" role="presentation" disabled>{preview}</fieldset>'
        '<p class="live-notice" role="status">Interactive in the online book</p>'
        "</div>"
    )


def exercise(code: str) -> str:
    """A number box or a code editor, with a Check button, in place of an exercise cell."""
    code = code.strip()
    name = escape(check_name(code))
    if number := NUMBER_EXERCISE.fullmatch(code):
        kind = "number"
        label = escape((number["label"] or "").strip() or "Your answer")
        entry = (
            f'<label class="live-answer"><span>{label}</span>'
            '<input type="text" autocomplete="off" autocapitalize="off" spellcheck="false"></label>'
        )
    else:
        kind = "code"
        listing = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip()
        entry = f'<div class="live-editor highlight"><pre class="live-listing">{listing}</pre></div>'
    return (
        f'<form class="live-exercise" data-kind="{kind}" data-check="{name}" data-code="{escape(code)}">'
        f"{entry}"
        '<div class="live-actions"><button type="submit" class="live-check" disabled>Check</button></div>'
        '<p class="live-notice" role="status">Answers are checked in the online book and in the notebook.</p>'
        "</form>"
    )


def check_name(code: str) -> str:
    """The name that the cell's last line passes to `check`."""
    match ast.parse(code).body:
        case [*_, ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), *_]))]:
            return name
    raise ValueError(f'an exercise cell must end in check("some-name", thing), but this one is:\n{code}')
