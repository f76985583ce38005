"""Read a `hand` block: a calculation's answers, the cell that they go in, and their tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lenetbook.book.blocks import SourceError

from .cases import Test
from .checks import in_points
from .filling import Numbers, plain, running

HAND_LINE = re.compile(r"([^\W\d]\w*) *= *(.+?) *# *(\d+) +points? *: *(.+)")


@dataclass(frozen=True)
class Value:
    """One result of a hand calculation."""

    name: str
    answer: float | list[float]
    points: int
    label: str


def read_values(text: str, first: int, number: int, numbers: Numbers) -> Iterator[Value]:
    names = set()
    for line, written in enumerate(text.split("\n"), start=first):
        if not written:
            continue
        parts = HAND_LINE.fullmatch(written.strip())
        if not parts:
            raise SourceError(line, f"expected `name = expression  # 3 points: label`, not {written!r}")
        if parts[1] in names:
            raise SourceError(line, f"this question already has a value called {parts[1]}")
        names.add(parts[1])
        with running(line):
            answer = plain(eval(parts[2], numbers))
            if np.asarray(answer).dtype.kind not in "biuf" or not np.isfinite(answer).all():
                raise SourceError(line, f"{parts[1]} is {answer!r}, not a number or a list of numbers")
        yield Value(f"q{number}_{parts[1]}", answer, int(parts[3]), parts[4])


def _capitalised(label: str) -> str:
    return label[0].upper() + label[1:]


def hand_cell(values: list[Value], solved: bool) -> str:
    lines = []
    for value in values:
        form = f", as a list of {np.size(value.answer)}" if np.size(value.answer) > 1 else ""
        lines += [f"# {_capitalised(value.label)}{form} ({in_points(value.points)})"]
        lines += [f"{value.name} = {value.answer}  # SOLUTION" if solved else f"{value.name} = ..."]
    return "\n".join(lines)


def hand_tests(values: list[Value], number: int) -> list[Test]:
    """A visible check of the answers' form, which is worth nothing, and a hidden test for each."""
    label = "The answers have the right form (their values are checked after you hand in)"
    lines = [f"@check()\ndef check_q{number}({', '.join(value.name for value in values)}):", f'"""{label}"""']
    lines += [f'read_hand({value.name}, {np.size(value.answer)}, "{value.name}")' for value in values]
    tests = [Test(f"check_q{number}", "The answers are in the right form", 0, False, "\n    ".join(lines))]
    for value in values:
        source = f"def compare({value.name}):\n    expect_hand({value.name}, {value.answer}, '{value.name}')"
        tests.append(Test("compare", _capitalised(value.label), value.points, True, source))
    return tests
