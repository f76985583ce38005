"""A written question's rubric: Markdown, with a line for each thing that earns points."""

import re

from lenetbook.book.blocks import SourceError

LINE = re.compile(r"^[-*+] +\*\*(\d+) +(?=points?\b)", re.MULTILINE)
NEARLY_A_LINE = re.compile(
    r" ?([-*+•–—]|\d+[.)]) |[\W_]*\d[\d.,]*\W*(points?|pts?|marks?)\b|.*\*\*\d+ *p|\W*\*\*\d", re.I
)


def read_rubric(rubric: str, first: int) -> str:
    """With every line begun in the same way. One that would lose its points is refused."""
    begun = False
    for line, text in enumerate(rubric.split("\n"), start=first):
        if LINE.match(text):
            begun = True
        elif NEARLY_A_LINE.match(text) or (begun and text[:1].strip() and re.search(r"\d *points?\b", text)):
            raise SourceError(line, f"expected `- **4 points** for ...`, not {text!r}")
    return LINE.sub(r"- **\1 ", rubric)


def criteria(rubric: str) -> list[tuple[int, str]]:
    """The points and the Markdown of each line."""
    _, *parts = re.split(r"(?m)^[-*+] +(?=\*\*(\d+) )", rubric)
    return [(int(points), text.strip()) for points, text in zip(parts[::2], parts[1::2], strict=True)]
