"""Run the code that draws a question's numbers, and write them into its text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from traceback import extract_tb
from typing import Any

import jinja2
import numpy as np

from lenetbook.book.blocks import SourceError
from lenetbook.book.cells import syntax_tree

Numbers = dict[str, Any]  # the variables of a question's `numbers` blocks


@contextmanager
def running(line: int) -> Iterator[None]:
    """The source's own code may raise anything. Both it and Jinja's run under the name <template>."""
    try:
        yield
    except SourceError:
        raise
    except Exception as error:
        inside = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == "<template>"]
        offset = getattr(error, "lineno", None) or (inside and inside[-1]) or 1
        raise SourceError(line + offset - 1, f"{type(error).__name__}: {error}") from error


def draw(code: str, line: int, numbers: Numbers, rng: np.random.Generator) -> None:
    """Run a `numbers` block, which adds its variables to `numbers`."""
    numbers |= {"np": np, "rng": rng}
    with running(line):
        exec(compile(syntax_tree(code, line), "<template>", "exec"), numbers)


def plain(value: Any) -> Any:
    """A number or an array as a person would write it: four decimals at most, and 3 for 3.0."""
    if isinstance(value, np.ndarray | list | tuple):
        return [plain(part) for part in value]
    if isinstance(value, float | np.number):
        rounded = round(float(value), 4)
        return int(rounded) if rounded.is_integer() else rounded
    return value


def _matrix(array: Any) -> str:
    rows = (" & ".join(f"{{{entry}}}" for entry in row) for row in plain(np.atleast_2d(array)))
    return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"


_templates = jinja2.Environment(
    variable_start_string="<<", variable_end_string=">>", finalize=plain, undefined=jinja2.StrictUndefined
)
_templates.filters["matrix"] = _matrix
_templates.filters["commas"] = "{:,}".format
_template = cache(_templates.from_string)  # a quiz may fill one in many times


def filled(role: str, text: str, line: int, numbers: Numbers) -> str:
    if numbers:
        with running(line):
            return _template(text).render(numbers)
    if role in ("text", "working", "rubric", "model") and (slot := re.search(r"<<[^$`\n]+>>", text)):
        line += text[: slot.start()].count("\n")
        raise SourceError(line, f"{slot[0]} needs a `numbers` block in the same question")
    return text
