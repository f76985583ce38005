"""A chapter's code cells, with what the page has to know about each."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lenetbook.book import tries
from lenetbook.book.blocks import Aside, Block, Code, Heading
from lenetbook.book.cells import names
from lenetbook.book.notebook import WIDGET, Json
from web.live import tools
from web.live.kernel import graph

NUMBER_EXERCISE = re.compile(
    r"(?P<imports>from lenetbook\.exercises import check)\s+"
    r"answer = \.\.\.[ \t]*(?:#(?P<label>.*))?\s+"
    r"check\([^,]+, answer\)"
)


@dataclass
class Cell:
    id: str  # what the reader's work is stored under
    code: str
    role: str  # "cell", "widget", "number", "exercise", "solution", "folded" or "claims"
    section: str = ""
    outputs: list[Json] = field(default_factory=list)
    varies: bool = False
    address: str = ""  # a widget's name in links
    about: dict[str, Any] = field(default_factory=dict)  # the other fields that page/cell.js lists

    @property
    def kind(self) -> str:
        """What other cells see of it."""
        return {"solution": "apart", "folded": "apart", "exercise": "exercise"}.get(self.role, "cell")

    @property
    def shared_code(self) -> str:
        """All that a number box offers the other cells is its import."""
        number = NUMBER_EXERCISE.fullmatch(self.code)
        return number["imports"] if number and self.role == "number" else self.code


def cells(page: str, blocks: list[Block], outputs: list[list[Json]]) -> list[Cell]:
    found: list[Cell] = []
    repeats: Counter[str] = Counter()
    for (section, code), shown in zip(sections(blocks), outputs, strict=True):
        name = tools.digest({section: code.source.encode()})
        repeats[name] += 1
        role, name = role_of(code, shown), f"cell:{page}:{name}-{repeats[name]}"
        name = f"exercise:{check_name(code.source)}" if code.is_exercise else name
        cell = Cell(name, code.source, role, section, shown, "varies" in code.tags)
        solved = code.is_solved_check and f"exercise:{check_name(code.source)}"
        for exercise in (other for other in found if other.id == solved and other.role == "exercise"):
            exercise.about["solution"] = borrowed(exercise.code, code.source)
            cell.about["solves"] = exercise.id
        found.append(cell)
    widgets = [cell for cell in found if cell.role == "widget"]
    for cell, address in zip(widgets, tries.named(cell.code for cell in widgets), strict=True):
        cell.address = address
    return found


def sections(blocks: list[Block], section: str = "") -> Iterator[tuple[str, Code]]:
    for block in blocks:
        match block:
            case Heading(_, title):
                section = title
            case Code():
                yield section, block
            case Aside(_, _, inner):
                yield from sections(inner, section)


def role_of(code: Code, outputs: list[Json]) -> str:
    if any(WIDGET in output.get("data", {}) for output in outputs) and stands_alone(code.source):
        return "widget"
    if code.is_exercise:
        return "number" if NUMBER_EXERCISE.fullmatch(code.source) else "exercise"
    if "claims" in code.tags:
        return "claims"
    return "solution" if code.is_solution else "folded" if "hide-input" in code.tags else "cell"


def stands_alone(code: str) -> bool:
    """Whether a widget's cell takes nothing from the other cells, and sets no variable for them."""
    assigns = any(isinstance(statement, ast.Assign) for statement in ast.parse(code).body)
    return not assigns and names(code)[1] <= vars(builtins).keys()


def check_name(code: str) -> str:
    """The name that the cell's last line passes to `check`."""
    match ast.parse(code).body:
        case [*_, ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), *_]))]:
            return name
    raise ValueError(f'an exercise cell must end in check("some-name", thing), but this one is:\n{code}')


def borrowed(stub: str, solution: str) -> str:
    """The exercise with the solution written into it, less whatever the solution only demonstrates."""
    page = graph.link([graph.Cell("stub", stub), graph.Cell("solution", solution)], {})
    wanted = [statement for statement in graph.upstream(page["solution"][-1:]) if statement.cell.id != "stub"]
    replaced = {name for statement in wanted for name in statement.names.binds}
    kept = [statement for statement in page["stub"][:-1] if not statement.names.binds & replaced]
    text, previous = "", None
    for statement in [*kept, *wanted]:
        node = statement.node
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if (statement.cell.id, first) != previous:  # one line may hold several imports
            follows = bool(text) and statement.is_import
            lines = statement.cell.code.split("\n")[first - 1 : node.end_lineno]
            text += ("\n" if follows else "\n\n") + "\n".join(lines)
        previous = statement.cell.id, first
    return text.strip()
