"""Read an assignment's source, drawing its numbers from a seed. docs/coursework.md has the format."""

import ast
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from .manifest import stamp

FENCE = re.compile(r"^```(python|markdown)(?: (\w+))?\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^## Question\b.*?\. *(.+)\n", re.MULTILINE)
HAND_LINE = re.compile(r"(\w+) = (.+?) +# (\d+) points?: (.+)")
RUBRIC_LINE = re.compile(r"^- \*\*(\d+) points?\b", re.MULTILINE)
ROLES = {"text", "given", "experiment", "answer", "checks", "numbers", "hand", "working", "rubric", "model"}


@dataclass(frozen=True)
class Block:
    role: str
    text: str


@dataclass(frozen=True)
class Value:
    """One result of a hand calculation."""

    name: str
    answer: float | list[float]
    points: int
    label: str


@dataclass(frozen=True)
class Test:
    name: str
    label: str
    points: float
    hidden: bool
    source: str  # a function of the notebook's variables
    allow: str = ""


@dataclass
class Section:
    """One question."""

    number: int
    topic: str
    blocks: list[Block]
    case_seed: int  # for the hidden tests' `rng`
    values: list[Value] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    helpers: str = ""  # code that only the hidden tests see

    def text(self, role: str) -> str:
        return "\n\n".join(block.text for block in self.blocks if block.role == role)

    @property
    def points(self) -> float:
        rubric = sum(map(int, RUBRIC_LINE.findall(self.text("rubric"))))
        return rubric + sum(test.points for test in self.tests)


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    stamp: str
    title: str
    opening: list[Block]
    questions: list[Section]


def find_sources(sources: Path) -> list[Path]:
    paths = [sources] if sources.is_file() else sorted(sources.glob("*.md"))
    paths = [path for path in paths if path.name != "README.md"]
    if not paths:
        raise ValueError(f"there are no assignment sources (.md files) in {sources}")
    return paths


def read_source(path: Path, seed: int, purpose: str = "assignment") -> Source:
    """Each `purpose` draws its own numbers from the same seed."""
    opening, *parts = HEADING.split(path.read_text(encoding="utf-8-sig"))
    title = re.match(r"\s*# (.+)\n", opening)
    if not title or not parts or not re.fullmatch(r"[\w-]{1,60}", path.stem, re.ASCII):
        raise ValueError(
            f"{path} is not an assignment: it needs a `# title`, `## Question 1. ...` headings, "
            "and a file name of ASCII letters, digits and hyphens"
        )
    questions = []
    for number, (topic, body) in enumerate(zip(parts[::2], parts[1::2], strict=True), start=1):
        rng = np.random.default_rng([seed, zlib.crc32(f"{purpose} {path.stem} {number}".encode())])
        try:
            questions.append(_question(number, topic, body, rng))
        except Exception as error:  # the source's own code may raise anything
            raise ValueError(f"{path}, question {number}: {type(error).__name__}: {error}") from error
    edition = stamp(path.stem, seed, [value.answer for question in questions for value in question.values])
    return Source(path, path.stem, edition, title[1], _blocks(opening[title.end() :]), questions)


def _blocks(text: str) -> list[Block]:
    blocks, end = [], 0
    for fence in FENCE.finditer(text):
        blocks += [Block("text", text[end : fence.start()].strip()), Block(fence[2] or "given", fence[3])]
        end = fence.end()
    blocks.append(Block("text", text[end:].strip()))
    if unknown := {block.role for block in blocks} - ROLES:
        raise ValueError(f"there is no kind of block called {min(unknown)!r}")
    return [block for block in blocks if block.text]


def _question(number: int, topic: str, body: str, rng: np.random.Generator) -> Section:
    section = Section(number, topic, _blocks(body), case_seed=int(rng.integers(2**32)))
    if generator := section.text("numbers"):
        numbers: dict[str, Any] = {"np": np, "rng": rng}
        exec(generator, numbers)
        section.blocks = _blocks(_templates.from_string(body).render(numbers))
        section.values = [_value(line, number, numbers) for line in section.text("hand").splitlines()]
        section.tests = _hand_tests(section.values, number)
    else:
        section.tests, section.helpers = _code_tests(section.text("checks"))
    if not section.points or bool(section.tests) == bool(section.text("rubric")):
        raise ValueError("a question needs points, from either its tests or a rubric")
    return section


def _plain(value: Any) -> Any:
    """A number or an array as a person would write it: four decimals at most, and 3 for 3.0."""
    if isinstance(value, np.ndarray | list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, float | np.number):
        rounded = round(float(value), 4)
        return int(rounded) if rounded.is_integer() else rounded
    return value


def _matrix(array: Any) -> str:
    rows = (" & ".join(f"{{{entry}}}" for entry in row) for row in _plain(np.atleast_2d(array)))
    return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"


_templates = jinja2.Environment(
    variable_start_string="<<", variable_end_string=">>", finalize=_plain, undefined=jinja2.StrictUndefined
)
_templates.filters["matrix"] = _matrix
_templates.filters["commas"] = "{:,}".format


def _value(line: str, number: int, numbers: dict[str, Any]) -> Value:
    parts = HAND_LINE.fullmatch(line)
    if not parts:
        raise ValueError(f"expected `name = expression  # 3 points: label`, not {line!r}")
    return Value(f"q{number}_{parts[1]}", _plain(eval(parts[2], numbers)), int(parts[3]), parts[4])


def _hand_tests(values: list[Value], number: int) -> list[Test]:
    """A visible check of the answers' form, which is worth nothing, and a hidden test for each."""
    label = "The answers have the right form (their values are checked after you hand in)"
    lines = [f"@check()\ndef check_q{number}({', '.join(value.name for value in values)}):", f'"""{label}"""']
    lines += [f'read_hand({value.name}, {np.size(value.answer)}, "{value.name}")' for value in values]
    tests = [Test(f"check_q{number}", "The answers are in the right form", 0, False, "\n    ".join(lines))]
    for value in values:
        source = f"def compare({value.name}):\n    expect_hand({value.name}, {value.answer}, '{value.name}')"
        tests.append(Test("compare", value.label[0].upper() + value.label[1:], value.points, True, source))
    return tests


def _code_tests(code: str) -> tuple[list[Test], str]:
    """A function under @check(...) or @hidden(...) is a test; the rest is for the hidden tests to use."""
    tests, helpers = [], []
    for node in ast.parse(code).body:
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("check" | "hidden" as kind)) as call]):
                options = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
                source = "\n".join(code.splitlines()[call.lineno - 1 : node.end_lineno])
                label = ast.get_docstring(node) or node.name
                points, allow = options["points"], options.get("allow", "")
                tests.append(Test(node.name, label, points, kind == "hidden", source, allow))
            case _:
                helpers.append(ast.unparse(node))
    return tests, "\n".join(helpers)
