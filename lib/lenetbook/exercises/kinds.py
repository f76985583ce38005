"""The two kinds of check. Each knows the usual mistakes, and says which one it has met."""

import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?")
NUMERAL = re.compile(r"[+-]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?)")


@dataclass(frozen=True, repr=False)
class Result:
    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def read_number(answer: Any) -> float:
    """A number, or one as people type it: 1,516 or −0.25 or 3/4."""
    if not isinstance(answer, str):
        if np.size(answer) != 1:
            raise ValueError("more than one number")
        return float(np.asarray(answer).item())
    typed = answer.strip().replace("−", "-")
    if THOUSANDS.fullmatch(typed):
        typed = re.sub("[, ]", "", typed)
    if len(typed) > 50 or not NUMERAL.fullmatch(typed):
        raise ValueError("not a number")
    return float(Fraction(typed))


@dataclass(frozen=True)
class Number:
    answer: float
    right: str  # what a correct answer shows
    mistakes: Mapping[float, str]
    nudge: str  # for any other wrong answer
    tolerance: float = 1e-9

    def check(self, answer: Any) -> Result:
        if answer is ... or answer is None or not str(answer).strip():
            return Result(False, "No answer yet: fill in a number, then check again.")
        try:
            value = read_number(answer)
        except (TypeError, ValueError):
            return Result(False, "Give one number, such as 1516, -0.25 or 3/4, with a point for decimals.")
        if abs(value - self.answer) <= self.tolerance:
            return Result(True, f"Correct. {self.right}")
        known = (why for wrong, why in self.mistakes.items() if abs(value - wrong) <= self.tolerance)
        return Result(False, f"Not yet. {next(known, self.nudge)}")


def shape_name(shape: tuple[int, ...]) -> str:
    return f"has shape {shape}" if shape else "is a single number"


def difference(got: Any, expected: Any, tolerance: float = 1e-6, what: str = "your result") -> str | None:
    """How `got` differs from `expected` (a number, an array, or a tuple or list of them), if it does."""
    if isinstance(expected, tuple | list):
        listed = isinstance(got, tuple | list) or np.ndim(got) > 0
        if not listed or len(got) != len(expected):
            return f"{what} should hold {len(expected)} values"
        parts = (
            difference(got[i], part, tolerance, f"item {i} of {what}") for i, part in enumerate(expected)
        )
        return next(filter(None, parts), None)
    try:
        got, expected = np.asarray(got, float), np.asarray(expected, float)
    except (TypeError, ValueError):
        return f"{what} is not a number or an array of numbers"
    if got.shape != expected.shape:
        return f"{what} {shape_name(got.shape)}, but the expected one {shape_name(expected.shape)}"
    wrong = ~np.isclose(got, expected, rtol=tolerance, atol=tolerance / 100, equal_nan=True)
    if not wrong.any():
        return None
    index = np.unravel_index(wrong.argmax(), wrong.shape)
    where = f" at {[int(i) for i in index]}" if index else ""
    return f"{what}{where} is {got[index]:.7g}, expected {expected[index]:.7g}"


def describe(case: Sequence[Any]) -> str:
    """The arguments of a call, briefly."""

    def brief(value: Any) -> str:
        if isinstance(value, list | tuple):
            return f"[{describe(value)}]"
        if isinstance(value, np.ndarray):
            return f"a {value.shape} array"
        return getattr(value, "__name__", f"{value:.4g}" if isinstance(value, float) else str(value))

    return ", ".join(map(brief, case))


def blame(error: Exception) -> str:
    """An exception, with the reader's own line."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    where = f"Line {own[-1].lineno}, `{own[-1].line}`," if own else "Calling your function"
    return f"{where} raised {type(error).__name__}: {error}"


@dataclass(frozen=True)
class Function:
    reference: Callable[..., Any]
    cases: Callable[[np.random.Generator], Sequence[Sequence[Any]]]  # the arguments of each trial call
    right: str
    mistakes: Mapping[Callable[..., Any], str]  # wrong versions, each with what to say about it
    nudge: str
    tolerance: float = 1e-6

    def _results(self, function: Callable[..., Any]) -> list[Any]:
        """What each trial call returns, or the exception that it raises."""
        results: list[Any] = []
        for case in self.cases(np.random.default_rng(0)):
            try:
                with np.errstate(all="ignore"):
                    results.append(deepcopy(function(*deepcopy(case))))
            except Exception as error:
                results.append(error)
        return results

    def _diagnose(self, results: list[Any]) -> str | None:
        def alike(got: Any, other: Any) -> bool:
            if isinstance(got, Exception) or isinstance(other, Exception):
                return repr(got) == repr(other)
            return not difference(got, other, self.tolerance)

        matches = (
            why for wrong, why in self.mistakes.items() if all(map(alike, results, self._results(wrong)))
        )
        return next(matches, None)

    def check(self, function: Any) -> Result:
        if not callable(function):
            return Result(False, "Pass the function itself, by its name and without brackets.")
        results = self._results(function)
        if all(got is None or got is ... for got in results):
            return Result(
                False, "No answer yet: your function returns nothing. Replace `...` and end with `return`."
            )
        for case, got in zip(self.cases(np.random.default_rng(0)), results, strict=True):
            given = describe(case)
            if isinstance(got, Exception):
                problem = f"{blame(got).rstrip('. ')}. It was given {given}"
            elif found := difference(got, self.reference(*deepcopy(case)), self.tolerance):
                problem = f"Given {given}: {found}"
            else:
                continue
            return Result(False, f"Not yet. {problem}. {self._diagnose(results) or self.nudge}")
        return Result(True, f"Correct on all {len(results)} trials. {self.right}")
