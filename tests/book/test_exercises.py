"""Every check passes its chapter's solution (see test_notebooks.py), and fails stubs and mistakes."""

import pkgutil
import re
from importlib import import_module

import numpy as np
import pytest

from lenetbook import exercises
from lenetbook.book.source import chapter_files, code_cells, read
from lenetbook.exercises import check
from lenetbook.exercises.kinds import Number

NAMES = [
    f"{module.name}.{name}"
    for module in pkgutil.iter_modules(exercises.__path__)
    for name in getattr(import_module(f"lenetbook.exercises.{module.name}"), "CHECKS", {})
]
CELLS = [cell for chapter in chapter_files() for cell in code_cells(read(chapter)) if cell.ends_in_check]


def cells_for(name, solution):
    return [cell for cell in CELLS if f'check("{name}",' in cell.source and cell.is_solution == solution]


@pytest.mark.parametrize("name", NAMES)
def test_the_stub_runs_alone_and_fails(name):
    (stub,) = cells_for(name, solution=False)
    assert cells_for(name, solution=True)
    body, _, last = stub.source.rpartition("\n")
    namespace = {}
    exec(body, namespace)
    result = eval(last, namespace)
    assert not result.passed
    assert re.match("No answer yet|Not yet", result.message)


@pytest.mark.parametrize("name", NAMES)
def test_the_answer_passes_and_each_mistake_gets_its_own_message(name):
    exercise = exercises.find(name)
    assert check(name, exercise.answer if isinstance(exercise, Number) else exercise.reference)
    assert len(exercise.mistakes) >= 2
    for wrong, advice in exercise.mistakes.items():
        result = check(name, wrong)
        assert not result.passed
        assert result.message.endswith(advice)


@pytest.mark.parametrize(
    "typed", ["266610", " 266,610 ", "266 610", "266610.0", "2.6661e5", np.int64(266610)]
)
def test_numbers_are_read_as_people_type_them(typed):
    assert check("forward.count", typed)


@pytest.mark.parametrize("typed", ["−4.5", "-9/2", np.array([-4.5])])
def test_negative_numbers_and_fractions(typed):
    assert check("c1.by_hand", typed)


@pytest.mark.parametrize("typed", ["0,536", "-4,5", "many", "1/0", "1e999999999", [1, 2], print])
def test_what_is_not_one_number_is_said_to_be_so(typed):
    assert "Give one number" in check("forward.by_hand", typed).message


def test_an_exception_shows_the_readers_own_line():
    def hidden(X, U1):
        return np.concatenate([X, U1.ravel()])

    message = check("forward.batch", hidden).message
    assert "`return np.concatenate([X, U1.ravel()])`" in message
    assert "ValueError" in message


def test_a_function_that_changes_its_arguments_is_judged_by_its_result():
    def hidden(X, U1):
        Z = np.tanh(X @ U1[:, 1:].T + U1[:, 0])
        X[:] = 0
        return Z.tolist()

    assert check("forward.batch", hidden)


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match=r"no exercise called 'forward\.nothing'"):
        check("forward.nothing", 1)
