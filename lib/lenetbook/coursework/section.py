"""One question of an assignment: what each of its blocks adds to it, and what the student sees of each."""

from dataclasses import dataclass, field

import numpy as np

from lenetbook.book.blocks import Aside, Block, Code, Heading, SourceError, Text

from .cases import Test, code_tests
from .filling import Numbers, draw, filled
from .hand import Value, hand_cell, hand_tests, read_values
from .rubric import criteria, read_rubric
from .solutions import blanked, refuse_secrets

SCORED = {"hand", "checks", "rubric"}


@dataclass(frozen=True)
class Part:
    role: str
    text: str  # as in the source, with its numbers filled in
    solved: str = ""  # what the solution shows
    handout: str = ""  # what the student is given: nothing, unless the role's reader says otherwise


@dataclass
class Section:
    number: int
    topic: str
    case_seed: int  # for the hidden tests' `rng`
    parts: list[Part] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    helpers: str = ""  # code that only the hidden tests see

    def text(self, role: str) -> str:
        return "\n\n".join(part.text for part in self.parts if part.role == role)

    @property
    def title(self) -> str:
        return f"Question {self.number}. {self.topic}"

    @property
    def points(self) -> float:
        written = sum(points for points, _ in criteria(self.text("rubric")))
        return written + sum(test.points for test in self.tests)


def read_opening(blocks: list[Block]) -> list[Part]:
    parts = []
    for role, text, line in _joined(blocks):
        if role not in ("text", "given", "experiment"):
            raise SourceError(line - 1, f"`{role}` belongs under a `## Question 1. Topic` heading")
        parts.append(_public(role, filled(role, text, line, {}), line))
    return parts


def read_section(number: int, heading: Heading, blocks: list[Block], rng: np.random.Generator) -> Section:
    section = Section(number, heading.title, case_seed=int(rng.integers(2**32)))
    unpacked = _joined(blocks)
    _require_one_kind(unpacked)
    numbers: Numbers = {}
    for role, text, line in unpacked:
        if role == "numbers":
            draw(text, line, numbers, rng)
    for role, text, line in unpacked:
        if role != "numbers":
            section.parts += _parts(section, role, filled(role, text, line, numbers), line, numbers)
    if not section.points:
        raise SourceError(heading.line, "this question has no points: give it `hand`, `checks` or a `rubric`")
    return section


def unpack(block: Block) -> tuple[str, str, int]:
    """Its role, its text and its first line."""
    match block:
        case Code(source, tags):
            return tags[0], source, block.line
        case Aside(kind, _, inner):
            text = "\n\n".join(part.markdown for part in inner if isinstance(part, Text | Heading))
            return kind, text, block.line
        case _:
            return "text", block.markdown, block.line


def _joined(blocks: list[Block]) -> list[tuple[str, str, int]]:
    """Unpacked, with a subheading and the prose around it as one block, whose lines keep their places."""
    joined: list[tuple[str, str, int]] = []
    for role, text, line in map(unpack, blocks):
        if joined and role == joined[-1][0] == "text":
            _, before, first = joined.pop()
            text, line = before + "\n" * (line - first - before.count("\n")) + text, first
        joined.append((role, text, line))
    return joined


def _require_one_kind(blocks: list[tuple[str, str, int]]) -> None:
    roles = [role for role, _, _ in blocks]
    scored = ""
    for role, text, line in blocks:
        if not text:
            raise SourceError(line - 1, f"this `{role}` block is empty")
        if role == "hand" and "numbers" not in roles:
            raise SourceError(line - 1, "a question with `hand` needs a `python numbers` block too")
        if role in SCORED:
            if scored and (role != scored or role == "hand"):
                raise SourceError(line - 1, f"this question already has `{scored}`; is a heading missing?")
            scored = role


def _parts(section: Section, role: str, text: str, line: int, numbers: Numbers) -> list[Part]:
    """Read one block, adding its tests to the section."""
    match role:
        case "text" | "given" | "experiment":
            return [_public(role, text, line)]
        case "answer":
            return [Part(role, text, text, blanked(text, line))]
        case "checks":
            tests, helpers = code_tests(text, line)
            section.tests += tests
            section.helpers = "\n".join(filter(None, [section.helpers, *helpers]))
            visible = "\n\n\n".join(test.source for test in tests if not test.hidden)
            return [Part(role, text, visible, visible)]
        case "hand":
            section.values = list(read_values(text, line, section.number, numbers))
            section.tests = hand_tests(section.values, section.number)
            solved, blank = (hand_cell(section.values, solved) for solved in (True, False))
            form = section.tests[0].source
            return [Part(role, text, solved, blank), Part("checks", "", form, form)]
        case "rubric":
            return [_public(role, read_rubric(text, line), line)]
    return [Part(role, text, solved=text)]


def _public(role: str, text: str, line: int) -> Part:
    refuse_secrets(text, line, is_code=role in ("given", "experiment"))
    return Part(role, text, text, text)
