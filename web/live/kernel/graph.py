"""A page's cells as top-level statements, each linked to the earlier ones that give it its values."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count

from . import reading
from .reading import DEFINITIONS, EVERYTHING, FUNCTIONS, IMPORTS, PRINTING, Effect

# A cell's id, a statement's text, and how often that text came earlier in the cell.
Key = tuple[str, str, int]
Seen = Mapping[str, Mapping[str, Iterable[str]]]  # by cell and text: what a statement was seen to change


@dataclass(frozen=True)
class Cell:
    id: str
    code: str  # as the reader has it
    starter: str = ""  # as the book has it
    # Or "exercise", "homework", or "apart": a solution or a folded cell, which no other kind sees.
    kind: str = "cell"


@dataclass(eq=False)
class Statement:
    cell: Cell
    node: ast.stmt
    key: Key
    names: reading.Names
    is_last: bool
    place: int  # in the page
    scope: "Scope" = field(default_factory=dict)  # every name, as it stands just before
    sources: dict[str, "Statement"] = field(default_factory=dict)  # of the names that it reads
    changes: set[str] = field(default_factory=set)

    @property
    def text(self) -> str:
        return self.key[1]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)


@dataclass(frozen=True)
class Variable:
    source: Statement  # the last to bind it or change it
    later: frozenset[str] = frozenset()  # what using it may read: a function's globals
    alters: frozenset[str] = frozenset()  # and what using it may change
    origins: frozenset[tuple[int, str]] = frozenset()  # two names with one in common may share an object


Scope = dict[str, Variable]
Page = dict[str, list[Statement]]


def link(cells: Iterable[Cell], seen: Seen) -> Page:
    page: Page = {}
    shown: Scope = {}
    apart: Scope = {}
    effects: dict[str, Effect] = {}
    places = count()
    for cell in cells:
        page[cell.id] = list(statements(cell, places))
        for statement in page[cell.id]:
            made = _resolve(statement, apart if cell.kind == "apart" else shown, effects, seen)
            shown |= made if cell.kind != "apart" else {}
            apart |= made if cell.kind != "exercise" else {}
        if cell.kind == "exercise":  # its solution may use the stub's helpers, whatever the reader has done
            for statement in statements(Cell(f"{cell.id} as set", cell.starter, kind="apart"), places):
                apart |= _resolve(statement, apart, dict(effects), seen)
    return page


def statements(cell: Cell, places: Iterator[int]) -> Iterator[Statement]:
    """A cell that cannot be parsed keeps its starter's names, so that what needs them meets its error."""
    parsed = _parse(cell.starter) if syntax_error(cell.code) else _parse(cell.code)
    counts: Counter[str] = Counter()
    for position, (node, text, names) in enumerate(parsed, start=1):
        yield Statement(
            cell, node, (cell.id, text, counts[text]), names, position == len(parsed), next(places)
        )
        counts[text] += 1


@lru_cache(256)
def syntax_error(code: str) -> Exception | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error.with_traceback(None)
    return None


@lru_cache(256)
def _parse(code: str) -> list[tuple[ast.stmt, str, reading.Names]]:
    """`from lenetbook import palette, plots` counts as two statements: only one of them needs matplotlib."""
    nodes: list[ast.stmt] = []
    with warnings.catch_warnings(action="ignore"):
        for node in [] if syntax_error(code) else ast.parse(code).body:
            if isinstance(node, IMPORTS):
                for alias in node.names:
                    nodes.append(single := copy(node))
                    single.names = [alias]
            else:
                nodes.append(node)
        return [(node, ast.unparse(node), reading.names(node)) for node in nodes]


def _resolve(statement: Statement, scope: Scope, effects: dict[str, Effect], seen: Seen) -> Scope:
    """Find the statement's sources and changes, and give the variables that it leaves."""
    node, names, statement.scope = statement.node, statement.names, dict(scope)
    alters = set(names.assigns)
    for function in (part for part in ast.walk(node) if isinstance(part, FUNCTIONS)):
        effects[function.name] = reading.effect(function, effects)
        alters |= effects[function.name].changes & names.later

    reads, later = names.reads | {EVERYTHING}, set(names.later)
    changes: set[str] = set()
    if not isinstance(node, (*DEFINITIONS, *IMPORTS)) or reading.is_check(node):
        # A function reads its globals when it is called, so they are those of the statement that uses it.
        reads |= later - names.binds
        reads = reading.reachable(reads, {name: scope[name].later for name in scope})
        for name in reads & scope.keys():
            later |= scope[name].later
            changes |= scope[name].alters
        changes |= reading.changes(node, effects, statement.is_last) & reads & scope.keys()
        changes -= {name for name in scope if scope[name].source.is_import}  # np.append(...) leaves np alone
        changes |= alters | {name for name in reads if name.startswith("<")}
        touched = _origins(changes, scope)
        changes |= {name for name in scope if scope[name].origins & touched}
        alters = set()
        if statement.cell.kind != "exercise":
            reads.add(PRINTING)
    changes |= scope.keys() & seen.get(statement.cell.id, {}).get(statement.text, ())
    statement.changes = changes
    statement.sources = {name: scope[name].source for name in (reads | changes) & scope.keys()}

    left = {name: replace(scope.get(name, Variable(statement)), source=statement) for name in changes}
    shared, used_up = reading.aliases(node), reading.used_up(node)
    for name in names.binds:
        own = {name} if name in used_up else set()
        owners = reading.reachable(shared.get(name, set()), shared) | ({name} & changes)
        origins = _origins(owners, scope) | ({(statement.place, name)} if not statement.is_import else set())
        left[name] = Variable(statement, frozenset(later), frozenset(alters | own), frozenset(origins))
    return left


def _origins(names: set[str], scope: Scope) -> set[tuple[int, str]]:
    return {origin for name in names & scope.keys() for origin in scope[name].origins}


def upstream(wanted: Iterable[Statement]) -> list[Statement]:
    """These statements and all that they need, in the page's order."""
    found: set[Statement] = set()
    more = set(wanted)
    while more:
        found |= more
        more = {source for statement in more for source in statement.sources.values()} - found
    return sorted(found, key=lambda statement: statement.place)


def needs(page: Page, cell: str) -> list[str]:
    """The other cells whose text bears on this one's output, in the page's order."""
    used = {statement.cell.id for statement in upstream(page[cell]) if not statement.is_import}
    return [other for other in page if other in used and other != cell]


def unanswered(page: Page, cell: str) -> list[str]:
    """The earlier exercises that this cell needs, and that the reader has yet to answer."""

    def is_open(statement: Statement) -> bool:
        exercise = statement.cell
        if exercise.kind != "exercise" or exercise.id == cell or syntax_error(exercise.code):
            return False
        is_asked = statement.names.binds & page[exercise.id][-1].names.reads and not statement.is_import
        return reading.has_gap(statement.node) or bool(is_asked and exercise.code == exercise.starter)

    waiting = {statement.cell.id for statement in upstream(page[cell]) if is_open(statement)}
    return [other for other in page if other in waiting]


def is_the_books_claim(statement: Statement) -> bool:
    """An `assert` of the book's may fail once the reader has changed an example, and that is no error."""
    cell = statement.cell
    asserts = {ast.unparse(node) for node in ast.walk(statement.node) if isinstance(node, ast.Assert)}
    printed = "\n".join(text for _, text, _ in _parse(cell.starter))
    return cell.kind in ("cell", "apart") and bool(asserts) and all(text in printed for text in asserts)
