"""The numbers of a book's figures and equations, and the references to them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from markdown_it.token import Token

from lenetbook.book.blocks import MARKDOWN, Aside, Block, Heading, SourceError, Text, opened, rewritten
from lenetbook.book.source import parse, walk

NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
LONGEST_NAME = 40
REFERENCE = re.compile(r"\[([^][]*)\]\((figure|equation):([^)]*)\)")


@dataclass(frozen=True)
class Label:
    kind: str  # "figure" or "equation"
    name: str
    number: str  # "9.2"
    page: Path
    section: str  # as a link names its heading

    @property
    def words(self) -> str:
        return f"Figure {self.number}" if self.kind == "figure" else f"({self.number})"

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"


Writer = Callable[[Label, str], str]  # Markdown for a reference, given its words, or for an equation


class Book:
    """What its pages can refer to."""

    def __init__(self, pages: Iterable[Path]) -> None:
        self.labels: dict[tuple[str, str], Label] = {}  # by kind and name
        self.headings: dict[tuple[str, str], str] = {}  # by the page's stem and the section
        self._counts: Counter[tuple[str, str]] = Counter()
        for page in sorted(pages, key=lambda path: path.name):
            with opened(page) as text:
                self._add(page, _marks(text))

    def _add(self, page: Path, marks: Iterable[tuple[str, str, int]]) -> None:
        digits = re.match(r"\d+", page.stem)
        chapter, section = str(int(digits[0])) if digits else page.stem[0].upper(), ""
        for kind, name, line in marks:
            if kind == "heading":
                section = re.sub(r"[^\w-]", "", name.lower().replace(" ", "-"))
                self.headings.setdefault((page.stem, section), name)
                continue
            if not NAME.fullmatch(name) or len(name) > LONGEST_NAME:
                form = f"up to {LONGEST_NAME} small letters, digits and hyphens, such as `loss-curve`"
                raise SourceError(line, f"this {kind} needs a name of {form}, not {name!r}")
            if other := self.labels.get((kind, name)):
                raise SourceError(
                    line, f"{kind} {other.number} in {other.page.name} is already called {name}"
                )
            self._counts[kind, chapter] += 1
            number = f"{chapter}.{self._counts[kind, chapter]}"
            self.labels[kind, name] = Label(kind, name, number, page, section)

    def find(self, kind: str, name: str, line: int) -> Label:
        if (kind, name) not in self.labels:
            near = get_close_matches(f"{kind}:{name}", map(":".join, self.labels), 1)
            raise SourceError(line, f"no {kind} is called {name!r}" + "".join(f"; try {it}" for it in near))
        return self.labels[kind, name]

    def numbered(self, blocks: list[Block], reference: Writer, equation: Writer) -> list[Block]:
        """With each caption's number before it, and each reference and named equation written out."""

        def written(text: Text) -> Text:
            def refer(found: re.Match[str]) -> str:
                line = text.line + text.markdown[: found.start()].count("\n")
                label = self.find(found[2], found[3], line)
                return reference(label, found[1] or label.words)

            markdown = REFERENCE.sub(refer, text.markdown)
            lines = markdown.split("\n")
            for token, start, stop in reversed(list(_equations(markdown))):
                label = self.find("equation", token.info, text.line + start)
                lines[start:stop] = [equation(label, token.content.strip())]
            return replace(text, markdown="\n".join(lines))

        def each(block: Block) -> Block:
            match block:
                case Aside("figure", name, [shown, Text(words, line)]):
                    caption = Text(f"**{self.find('figure', name, line).words}.** {words}", line)
                    return replace(block, blocks=[shown, caption])
                case Text():
                    return written(block)
            return block

        return rewritten(blocks, each)


def book_in(folder: Path) -> Book:
    """Only a folder called `chapters` has pages in its own folders too."""
    return Book(folder.glob("**/*.md" if folder.name == "chapters" else "*.md"))


def book_of(page: Path) -> Book:
    return book_in(page.parent.parent if page.parent.parent.name == "chapters" else page.parent)


@cache
def _marks(text: str) -> list[tuple[str, str, int]]:
    """The kind, name and line of each heading, figure and named equation."""
    marks = []
    for block in walk(parse(text)):
        match block:
            case Heading(_, title, line):
                parts = MARKDOWN.parseInline(title)[0].children or []
                words = "".join(part.content for part in parts if part.type in ("text", "code_inline"))
                marks.append(("heading", words, line))
            case Aside("figure", name, _, line):
                marks.append(("figure", name, line))
            case Text(markdown, line):
                for token, start, _ in _equations(markdown):
                    if token.level:
                        raise SourceError(line + start, "a named equation must start at the margin")
                    marks.append(("equation", token.info, line + start))
    return marks


def _equations(markdown: str) -> Iterator[tuple[Token, int, int]]:
    """Each `$$ ... $$ (name)`, with the lines that it spans."""
    for token in MARKDOWN.parse(markdown):
        if token.type == "math_block_label" and token.map:
            yield token, token.map[0], token.map[1]
