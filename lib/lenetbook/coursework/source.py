"""Read an assignment's source, drawing its numbers from a seed. docs/coursework.md has the format."""

import re
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from lenetbook.book.blocks import Aside, Block, Code, Fence, Fences, Heading, SourceError, Text, opened, parse
from lenetbook.book.pictures import with_pictures

from .manifest import stamp
from .needs import require_needs
from .section import SCORED, Part, Section, read_opening, read_section, unpack

QUESTION = re.compile(r"Question +(\d+) *[.:)–—-] *(\S.*)", re.IGNORECASE)
# A word and a number, set off as a heading would be: "### Question 3", "**Q3.** Topic", "Question 3. Topic".
NUMBERED = re.compile(r"\s*(?:(#+|\*\*)[ *]*([^\W\d]*) *\d|([^\W\d]+) *\d+[.:] )")
QUIZ_DRAWS = 50


@dataclass(frozen=True)
class Task:
    """A question on a Paper."""

    number: int
    topic: str
    title: str
    points: float
    parts: list[tuple[str, str]]  # role and text
    blanks: list[tuple[str, int, str]]  # a hand calculation's label, points and answer


@dataclass(frozen=True)
class Paper:
    """What one kind of reader may see. Notebooks and quizzes are made from this, never from the Source."""

    stamp: str
    title: str
    points: float
    opening: list[tuple[str, str]]
    tasks: list[Task]
    solved: bool


@dataclass(frozen=True)
class Source:
    path: Path
    stamp: str
    title: str
    opening: list[Part]
    questions: list[Section]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    def paper(self, solved: bool = False) -> Paper:
        """Unless `solved`, it holds nothing of any part but its `handout`."""

        def shown(parts: list[Part]) -> list[tuple[str, str]]:
            return [(part.role, text) for part in parts if (text := part.solved if solved else part.handout)]

        tasks = []
        for q in self.questions:
            blanks = [(value.label, value.points, str(value.answer) if solved else "") for value in q.values]
            tasks.append(Task(q.number, q.topic, q.title, q.points, shown(q.parts), blanks))
        return Paper(self.stamp, self.title, self.points, shown(self.opening), tasks, solved)


def find_sources(sources: Path) -> list[Path]:
    paths = [sources] if sources.is_file() else sorted(sources.glob("*.md"))
    paths = [path for path in paths if path.name != "README.md"]
    if not paths:
        raise ValueError(f"there are no assignment sources (.md files) in {sources}")
    return paths


def read_source(
    path: Path, seed: int, purpose: str = "assignment", questions: Collection[int] | None = None
) -> Source:
    """Each `purpose` draws its own numbers from the seed. A subset of `questions` keeps the whole's stamp."""
    if not re.fullmatch(r"[\w-]{1,60}", path.stem, re.ASCII):
        raise ValueError(f"{path}: name an assignment's file with up to 60 ASCII letters, digits and hyphens")
    with opened(path) as text:
        document = with_pictures(parse(text, ASSIGNMENT), path.parent)
        title, opening, bodies = _divide(document, in_order=questions is not None)
        start = read_opening(opening)
        sections = [
            _draw(number, heading, blocks, seed, purpose, path.stem)
            for number, (heading, blocks) in enumerate(bodies, start=1)
        ]
    edition = stamp(path.stem, seed, [value.answer for section in sections for value in section.values])
    if questions is not None:
        require_needs(path.stem, start, sections, questions)
        sections = [section for section in sections if section.number in questions]
    return Source(path, edition, title, start, sections)


def _code(fence: Fence) -> Code:
    return Code(fence.body, [fence.name.partition(" ")[2] or "given"], line=fence.line)


def _prose(fence: Fence) -> Aside:
    return Aside(fence.name.partition(" ")[2], "", parse(fence.body, {}, fence.line), fence.line)


ASSIGNMENT: Fences = {
    "python": _code,
    **{f"python {role}": _code for role in ("experiment", "answer", "checks", "numbers", "hand")},
    **{f"markdown {role}": _prose for role in ("working", "rubric", "model")},
}


def _divide(
    blocks: list[Block], in_order: bool
) -> tuple[str, list[Block], list[tuple[Heading, list[Block]]]]:
    """The title, the opening, and each question's heading and blocks."""
    match blocks:
        case [Heading(1, title), *rest]:
            pass
        case _:
            raise SourceError(blocks[0].line if blocks else 1, "an assignment starts with a `# title`")
    opening: list[Block] = []
    bodies: list[tuple[Heading, list[Block]]] = []
    body = opening
    for block in rest:
        if isinstance(block, Heading) and block.level == 2 and (heading := QUESTION.fullmatch(block.title)):
            # A question's place is its number, unless that could hide a lost heading or mislead a subset.
            scored = sum(unpack(earlier)[0] in SCORED for earlier in body)
            if int(heading[1]) != len(bodies) + 1 and (in_order or scored > 1):
                problem = f"expected question {len(bodies) + 1}, not {heading[1]}; is a heading missing?"
                raise SourceError(block.line, problem)
            body = []
            bodies.append((replace(block, title=heading[2]), body))
        else:
            for line, text in _nearly_questions(block):
                raise SourceError(line, f"write a question's heading as `## Question 3. Topic`, not {text!r}")
            body.append(block)
    if not bodies:
        raise SourceError(blocks[-1].line, "there are no points: no heading is `## Question 1. Topic`")
    return title, opening, bodies


def _nearly_questions(block: Block) -> Iterator[tuple[int, str]]:
    if isinstance(block, Heading | Text):
        lines = block.markdown.split("\n")
        for offset, text in enumerate(lines):
            found = NUMBERED.match(text)
            if found and (found[1] or offset == 0 or not lines[offset - 1]):
                word = (found[2] or found[3] or "").lower()
                if word == "q" or get_close_matches(word, ["question"], cutoff=0.75) or found[1] == "##":
                    yield block.line + offset, text
            elif re.match(r"#+ *question\b", text, re.IGNORECASE):
                yield block.line + offset, text


def _draw(number: int, heading: Heading, blocks: list[Block], seed: int, purpose: str, name: str) -> Section:
    """A quiz draws again while the homework's answers would be right for most of the question."""

    def stream(purpose: str) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(f"{purpose} {name} {number}".encode())])

    homework = read_section(number, heading, blocks, stream("assignment"))
    if purpose == "assignment":
        return homework

    def repeated(section: Section) -> int:
        return sum(new.answer == old.answer for new, old in zip(section.values, homework.values, strict=True))

    rng, draws = stream(purpose), []
    for _ in range(QUIZ_DRAWS):
        draws.append(read_section(number, heading, blocks, rng))
        if repeated(draws[-1]) <= len(homework.values) / 2:
            break
    best = min(draws, key=repeated)
    return best if best.values != homework.values else replace(best, values=[])  # fixed numbers: no quiz
