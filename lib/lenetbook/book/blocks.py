"""The one parser: a Markdown document as a list of blocks. Chapters and assignments differ only in fences."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

LISTINGS = {"text", "python", "bash", "sh", "console", "json", "yaml", "toml", "csv", "latex"}
FENCES = {"fence", "colon_fence"}
OPENING = re.compile(r"\s*(`{3,}|~{3,}|:{3,}) *[\w{][^`]*")
NEARLY_A_FENCE = re.compile(r"[\s>*+-]*(``+[^`]*$|~~~|::+ *(\{|$)|:::|['‘’´]{3})")

MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, allow_blank_lines=False)
MARKDOWN.use(colon_fence_plugin).use(front_matter_plugin).use(myst_role_plugin)


@dataclass
class Text:
    markdown: str
    line: int = field(default=0, compare=False, repr=False)  # where it starts in its file, from 1


@dataclass
class Heading:
    level: int
    title: str
    line: int = field(default=0, compare=False, repr=False)

    @property
    def markdown(self) -> str:
        return f"{'#' * self.level} {self.title}"


@dataclass
class Code:
    source: str
    tags: list[str]
    is_solution: bool = False
    line: int = field(default=0, compare=False, repr=False)

    @property
    def ends_in_check(self) -> bool:
        return self.source.rpartition("\n")[2].startswith("check(")

    @property
    def is_exercise(self) -> bool:
        return self.ends_in_check and not self.is_solution

    @property
    def is_solved_check(self) -> bool:
        return self.ends_in_check and self.is_solution


@dataclass
class Aside:
    kind: str
    title: str
    blocks: list["Block"]
    line: int = field(default=0, compare=False, repr=False)


Block = Text | Heading | Code | Aside


def rewritten(blocks: list[Block], change: Callable[[Block], Block]) -> list[Block]:
    """With `change` applied to every block: first to an aside, and then to what it holds."""
    return [
        replace(block, blocks=rewritten(block.blocks, change)) if isinstance(block, Aside) else block
        for block in map(change, blocks)
    ]


@dataclass
class Fence:
    name: str  # "{note}" or "python answer"
    argument: str  # what follows a name in braces
    body: str
    line: int  # of the body's first line


Fences = Mapping[str, Callable[[Fence], Block]]  # a kind of document: what each of its fences becomes


class SourceError(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """The file's text. A SourceError raised meanwhile is given the file's name."""
    try:
        yield path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None
    except SourceError as error:
        raise ValueError(f"{path}, {error}") from error.__cause__


def parse(text: str, fences: Fences, first: int = 1) -> list[Block]:
    """`first` is the line of its file on which `text` starts."""
    # What cannot be seen makes no difference: kinds of space and of line ending, and spaces at a line's end.
    text = re.sub("[\u00a0\u2000-\u200a\u202f\u3000]", " ", re.sub("[\u200b\u2060\ufeff]", "", text))
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", text)]
    tokens = MARKDOWN.parse("\n".join([*lines, ""]))
    blocks: list[Block] = []
    listed: set[int] = set()  # the lines of listings, which are prose that may hold anything
    done = 0

    def prose(stop: int) -> None:
        for index in range(done, stop):
            if index not in listed and NEARLY_A_FENCE.match(lines[index]):
                problem = "is not read as a fence; start one at the margin, after a blank line, with ```"
                raise SourceError(first + index, f"{lines[index].strip()!r} {problem}")
        if filled := [index for index in range(done, stop) if lines[index]]:
            blocks.append(Text("\n".join(lines[filled[0] : filled[-1] + 1]), first + filled[0]))

    for position, token in enumerate(tokens):
        start, stop = token.map or (0, 0)
        if token.type == "inline":
            _refuse_roles(token, first + start)
        elif token.type in FENCES and _name(token) in LISTINGS - fences.keys():
            _require_end(token, lines[start:stop], first + start)
            listed.update(range(start, stop))
        elif token.type in {*FENCES, "front_matter"} or (token.type == "heading_open" and not token.level):
            prose(start)
            done = stop
            if token.type == "heading_open":
                blocks.append(Heading(int(token.tag[1]), tokens[position + 1].content, first + start))
            elif token.type in FENCES:
                blocks.append(_fenced(token, lines[start:stop], first + start, fences))
    prose(len(lines))
    return blocks


def _name(token: Token) -> str:
    return " ".join(token.info.lower().split())


def _fenced(token: Token, lines: list[str], line: int, fences: Fences) -> Block:
    directive = re.fullmatch(r"(\{.*?\}) *(.*)", token.info.strip())
    name, argument = directive.groups() if directive else (_name(token), "")
    if not name:
        raise SourceError(line, "this fence closes nothing, or lacks a name (a listing's is `text`)")
    if name not in fences:
        names = get_close_matches(name, fences, 1, 0.75) or [*fences, "text"]
        raise SourceError(line, f"there is no kind of block called `{name}` here; use `{'`, `'.join(names)}`")
    if token.level:
        raise SourceError(line, f"`{name}` cannot be inside a list or a quotation; start it at the margin")
    _require_end(token, lines, line)
    body = token.content.lstrip("\n")
    return fences[name](Fence(name, argument, body.rstrip(), line + 1 + len(token.content) - len(body)))


def _require_end(token: Token, lines: list[str], line: int) -> None:
    """Markdown lets a fence that was left open swallow the next block, or the rest of the file."""
    for offset, text in enumerate(token.content.split("\n"), start=1):
        if (inner := OPENING.fullmatch(text)) and inner[1].startswith(token.markup):
            remedy = "close it or, to hold that block, give it a longer fence"
            raise SourceError(line, f"{lines[0]!r} is still open at line {line + offset}; {remedy}")
    if len(lines) != token.content.count("\n") + 2 or token.markup not in lines[-1]:
        raise SourceError(line, f"{lines[0]!r} is never closed")


def _refuse_roles(inline: Token, line: int) -> None:
    for child in inline.children or []:
        if child.type == "myst_role":
            role = f"{{{child.meta['name']}}}"
            line += inline.content.partition(role + "`")[0].count("\n")
            raise SourceError(line, f"{role} is outside the subset of MyST that notebooks can show")
