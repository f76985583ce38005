"""Read a chapter: the subset of MyST that docs/authoring.md describes."""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
TAGS = {"hide-input", "claims", "varies"}
ASIDES = {"note", "hint", "solution", "optional"}
FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
DIRECTIVE = re.compile(r"(```|:::)\{([\w-]+)\} *(.*)")
ROLE = re.compile(r"(?<![\w}^_\\`])\{[a-z-]+\}`[^`]")


@dataclass
class Text:
    markdown: str


@dataclass
class Code:
    source: str
    tags: list[str]
    is_solution: bool = False

    @property
    def ends_in_check(self) -> bool:
        return self.source.rpartition("\n")[2].startswith("check(")

    @property
    def is_exercise(self) -> bool:
        return self.ends_in_check and not self.is_solution


@dataclass
class Aside:
    kind: str
    title: str
    blocks: list["Block"]


Block = Text | Code | Aside


def chapter_files() -> list[Path]:
    """Every page of the book. The wheel carries a copy; a clone keeps them at its top level."""
    folder = PACKAGE / "chapters" if (PACKAGE / "chapters").is_dir() else PACKAGE.parents[1] / "chapters"
    return sorted(folder.rglob("*.md"), key=lambda path: path.name)


def read(path: Path) -> list[Block]:
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def parse(text: str) -> list[Block]:
    return _blocks(iter(FRONT_MATTER.sub("", text).splitlines()))


def code_cells(blocks: list[Block]) -> Iterator[Code]:
    for block in blocks:
        if isinstance(block, Code):
            yield block
        elif isinstance(block, Aside):
            yield from code_cells(block.blocks)


def _blocks(lines: Iterator[str], in_solution: bool = False) -> list[Block]:
    blocks: list[Block] = []
    prose: list[str] = []

    def flush() -> None:
        if markdown := "\n".join(prose).strip():
            blocks.append(Text(markdown))
        prose.clear()

    for line in lines:
        directive = DIRECTIVE.fullmatch(line)
        match directive.groups() if directive else None:
            case ("```", "code-cell", _):
                flush()
                blocks.append(_code(_until("```", lines, line), in_solution))
            case ("```", "source", name):
                _until("```", lines, line)
                prose += ["```python", textwrap.dedent(inspect.getsource(pkgutil.resolve_name(name))) + "```"]
            case (":::", kind, title) if kind in ASIDES:
                flush()
                inner = _blocks(iter(_until(":::", lines, line)), kind == "solution")
                blocks.append(Aside(kind, title, inner))
            case None if not ROLE.search(line) and not line.startswith(":::"):
                prose.append(line)
            case _:
                raise ValueError(f"{line!r} is outside the subset of MyST that notebooks can show")
    flush()
    return blocks


def _until(fence: str, lines: Iterator[str], opening: str) -> list[str]:
    body: list[str] = []
    for line in lines:
        if line.rstrip() == fence:
            return body
        body.append(line)
    raise ValueError(f"{opening!r} is never closed")


def _code(lines: list[str], is_solution: bool) -> Code:
    options = list(takewhile(lambda line: line.startswith(":tags:"), lines))
    tags = re.findall(r"[\w-]+", "".join(options).removeprefix(":tags:"))
    if unknown := set(tags) - TAGS:
        raise ValueError(f"unknown cell tags {sorted(unknown)}; the tags are {sorted(TAGS)}")
    return Code("\n".join(lines[len(options) :]).strip(), tags, is_solution)
