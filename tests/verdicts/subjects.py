"""Every function that the book marks, with its solution, its check, and what answers/*.toml says of it."""

import ast
import re
import tomllib
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from lenetbook.book.source import chapter_files, code_cells, read
from lenetbook.coursework import checks
from lenetbook.coursework.source import read_source
from lenetbook.exercises import Function, find
from lenetbook.exercises.stepwise import Chain
from tests.verdicts.mutation import mutants
from web.live.chapter import check_name
from web.live.kernel import graph

ASSIGNMENTS = Path(__file__).resolve().parents[2] / "assignments"
SEEDS = (0, 7, 771203)
DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
ENTRIES = [
    entry
    for path in sorted(Path(__file__).with_name("answers").glob("*.toml"))
    for entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
]


def run(*sources, names=None):
    names = dict(names or {"__name__": "__main__"})
    for source in sources:
        exec(source, names)
    return names


def definitions(source):
    """The imports and functions of a cell, without the lines that use the rest of its chapter."""
    return "\n".join(ast.unparse(node) for node in ast.parse(source).body if isinstance(node, DEFINITIONS))


@cache
def earlier_steps():
    """For each check's name, the definitions that its solution takes from cells and solutions above it."""
    found = {}
    for chapter in chapter_files():
        cells = [cell for cell in code_cells(read(chapter)) if not {"claims", "hide-input"} & set(cell.tags)]
        page = graph.link([graph.Cell(str(place), cell.source) for place, cell in enumerate(cells)], {})
        for cell, statements in zip(cells, page.values(), strict=True):
            if cell.is_solved_check:
                used = graph.upstream(statements[-1:])
                found[check_name(cell.source)] = definitions("\n".join(statement.text for statement in used))
    return found


def function_source(source, name):
    (found,) = (node for node in ast.parse(source).body if getattr(node, "name", "") == name)
    found.decorator_list = []  # such as the label on a solution
    return ast.unparse(found)


class Subject:
    """Has a `name`, the `function`'s name, its printed `solution`, and the `names` that this can use.

    `faults(function)` gives, for each seed, why the function loses marks, or None.
    """

    trains = False

    def mutants(self):
        return mutants(self.solution, self.names, self.try_example)

    @property
    def entry(self):
        return dict(ENTRIES).get(self.name, {})

    @property
    def printed(self):
        return self.names[self.function]

    def second_answer(self):
        assert "answer" in self.entry, (
            f"{self.name} has no second answer. Add this to a file in tests/verdicts/answers/:\n\n"
            f"[\"{self.name}\"]\nanswer = '''\ndef {self.function}(...):\n"
            "    # right, but written differently from the printed solution\n'''"
        )
        source = self.entry["answer"]
        assert function_source(source, self.function) != self.solution, "this is the printed solution"
        return run(source, names=self.names)[self.function]


class Exercise(Subject):
    def __init__(self, name, stub, solution):
        self.name, self.check = name, find(name)
        if isinstance(self.check, Chain):  # every mutant uses the same earlier steps, so judge those once
            earlier = {
                step: SimpleNamespace(check=cache(it.check)) for step, it in self.check.earlier.items()
            }
            self.check = replace(self.check, earlier=earlier)
        self.function = ast.parse(solution).body[-1].value.args[1].id
        self.solution = function_source(solution, self.function)
        self.names = run(earlier_steps()[name], definitions(stub), definitions(solution))

    def try_example(self, function):
        function(*deepcopy(self.check.trials[len(self.check.trials) // 2][0]))

    def faults(self, function):
        result = self.check.check(function)
        return [None if result else result.message]


class Question:
    """One question of one edition, with its tests compiled."""

    def __init__(self, section):
        self.section = section
        self.trains = "measured" in section.helpers  # such tests share one run, so they keep their order
        self.helpers = compile(self.section.helpers, "<helpers>", "exec")
        self.tests = [compile(re.sub(r"\A@.*", "", test.source), "<test>", "exec") for test in section.tests]
        self.order = list(range(len(self.tests)))

    def faults(self, names, hidden):
        """Run the visible tests or the hidden ones as the autograder does, and yield each failure.

        The test that caught one mutant is the likeliest to catch the next, so it moves to the front.
        """
        checks.measured.clear()
        for index in self.order:
            test, code = self.section.tests[index], self.tests[index]
            if test.hidden == hidden:
                tools = {"np": np, "expect": checks.expect, "require": checks.require}
                if hidden:
                    tools["rng"] = np.random.default_rng([self.section.case_seed, index])
                    exec(self.helpers, tools)
                exec(code, tools)
                try:
                    checks.attempt(tools[test.name], names, test.allow)
                except (checks.Failure, MemoryError) as failure:
                    if not self.trains:
                        self.order = sorted(self.order, key=lambda other: other != index)
                    yield f"{test.label}: {failure}"


class Answer(Subject):
    """One function of an assignment. The notebook's other answers are the printed ones."""

    def __init__(self, path, number, function, names):
        self.name, self.path, self.number = f"{path.stem}.{function}", path, number
        self.function, self.names = function, names
        question = self.question(SEEDS[0])
        self.solution = function_source(question.section.text("answer"), function)
        self.trains = question.trains

    def question(self, seed):
        return questions(self.path, seed)[self.number - 1]

    def try_example(self, function):
        assert not list(self.question(SEEDS[0]).faults(self.names | {self.function: function}, hidden=False))

    def faults(self, function, seeds=SEEDS):
        names = self.names | {self.function: function}
        visible = next(self.question(seeds[0]).faults(names, hidden=False), None)
        return (visible or next(self.question(seed).faults(names, hidden=True), None) for seed in seeds)


@cache
def questions(path, seed):
    return [Question(section) for section in read_source(path, seed).questions]


def exercise_cells():
    """For each check's name, the sources of its stubs and of its solutions."""
    found = {}
    for chapter in chapter_files():
        for cell in code_cells(read(chapter)):
            if cell.ends_in_check:
                found.setdefault(check_name(cell.source), ([], []))[cell.is_solution].append(cell.source)
    return found


def exercises():
    return [
        Exercise(name, stubs[0], solutions[-1])
        for name, (stubs, solutions) in exercise_cells().items()
        if isinstance(find(name), Function)
    ]


def answers():
    found = []
    for path in sorted(ASSIGNMENTS.glob("*.md")):
        source = read_source(path, SEEDS[0])
        parts = [*source.opening, *(part for question in source.questions for part in question.parts)]
        names = run("import numpy as np", *(part.text for part in parts if part.role in ("given", "answer")))
        for question in source.questions:
            for node in ast.parse(question.text("answer")).body:
                if isinstance(node, ast.FunctionDef):
                    found.append(Answer(path, question.number, node.name, names))
    return found
