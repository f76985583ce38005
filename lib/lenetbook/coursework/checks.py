"""What an assignment's checks are made of, in the student's notebook and in Otter's tests alike."""

import inspect
import sys
from collections.abc import Callable
from copy import deepcopy
from importlib import import_module
from types import FrameType
from typing import Any

import numpy as np

from lenetbook.exercises.comparing import TOLERANCE, difference, is_blank
from lenetbook.exercises.errors import advice, blame
from lenetbook.exercises.kinds import FILL_IN
from lenetbook.exercises.numerals import POINT, comma_note, read_number

READY_MADE = {"lenetbook", "torch", "scipy", "sklearn", "skimage", "cv2", "jax", "tensorflow", "keras"}
GO_BETWEENS = (sys.stdlib_module_names | {"numpy"}) - {"builtins"}
IMPORTING = {"<module>", "__getattr__"}  # importing a routine is not calling it
HAND_TOLERANCE = 0.005

failed: set[str] = set()  # the checks in this notebook that failed when last run
measured: dict[str, Any] = {}  # lets several tests judge one training run


class Failure(AssertionError):
    def __init__(self, message: str, kind: str = "wrong") -> None:
        super().__init__(message)
        self.kind = kind


def require(condition: object, message: str) -> None:
    if not condition:
        raise Failure(message)


def expect(
    got: Any, expected: Any, what: str = "your result", hint: str = "", tolerance: float = TOLERANCE
) -> None:
    """Numbers, arrays, or tuples and lists of them, must agree."""
    if problem := difference(got, expected, tolerance, what):
        raise Failure(f"{problem[0].upper()}{problem[1:]}. {hint}".strip())


def read_hand(answer: Any, count: int, name: str) -> list[float]:
    """The numbers of a hand calculation, or a Failure that says how to write them."""
    parts = _entries(answer)
    form = "one number, with no commas" if count == 1 else f"a list of {count} numbers"
    require(len(parts) == count, f"{name} should be {form}. {POINT * (len(parts) > count)}".strip())
    try:
        numbers = [read_number(part) for part in parts]
    except ValueError as error:
        raise Failure(f"{name}: {error}") from None
    for note in filter(None, map(comma_note, parts)):
        print(f"{name}: {note}")
    return numbers


def expect_hand(answer: Any, expected: float | list[float], name: str) -> None:
    numbers = read_hand(answer, np.size(expected), name)
    require(np.allclose(numbers, expected, rtol=0, atol=HAND_TOLERANCE), f"{name} is not right.")


def attempt(test: Callable[..., None], notebook: dict[str, Any], allow: str = "") -> None:
    """Call `test` with the notebook's values of its parameters. Whatever goes wrong becomes a Failure.

    `allow` names the library's modules that the student's functions may call: "layers losses".
    """
    arguments = {}
    for name in inspect.signature(test).parameters:
        value = notebook.get(name, ...)
        if value is ...:
            raise Failure(f"{name} has no value yet: fill in its cell and run it.", "blank")
        arguments[name] = _watched(value, name, allow) if callable(value) else value
    try:
        with np.errstate(all="ignore"):
            test(**arguments)
    except (Failure, MemoryError):
        raise
    except Exception as error:
        raise Failure(f"Your answer does not have the form asked for ({error}).") from None


def in_points(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def check(points: float = 0, allow: str = "") -> Callable[[Callable[..., None]], None]:
    """In a notebook: run the function below at once, and say how it went."""

    def run(test: Callable[..., None]) -> None:
        label = f"{test.__doc__} ({in_points(points)})" if points else test.__doc__
        try:
            attempt(test, test.__globals__, allow)
        except Failure as failure:
            failed.add(test.__name__)
            print(f"✗ {label}\n  {failure}")
        else:
            failed.discard(test.__name__)
            print(f"✓ {label}")

    return run


def _entries(answer: Any) -> list[Any]:
    """Everything in an array, a tensor or nested lists, in reading order."""
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, list | tuple):
        return [entry for part in answer for entry in _entries(part)]
    return [answer]


def _watched(function: Callable[..., Any], name: str, allow: str) -> Callable[..., Any]:
    """The student's function, given copies of its arguments and refused if it leans on a library."""
    allowed = set()
    for offering in (import_module(f"lenetbook.{module}") for module in allow.split()):
        offered = [getattr(offering, each) for each in getattr(offering, "__all__", [])]
        allowed |= {offering.__name__, *(getattr(each, "__module__", "") for each in offered)}

    def call(*arguments: Any, **options: Any) -> Any:
        borrowed = []

        def notice(frame: FrameType, event: str, builtin: Any) -> None:
            if event == "call" and frame.f_back and frame.f_code.co_name not in IMPORTING:
                caller, module = frame.f_back, frame.f_globals.get("__name__")
            elif event == "c_call":
                caller, module = frame, builtin.__module__ or type(builtin.__self__).__module__
            else:
                return
            if _is_ready_made(module) and not _is_ready_made(_author(caller)):
                borrowed.append(module)

        arguments, options = deepcopy((arguments, options))
        profiler = sys.getprofile()
        sys.setprofile(notice)
        try:
            result = function(*arguments, **options)
        except Failure:
            raise
        except (Exception, SystemExit) as error:
            raise Failure(f"In {name}: {blame(error)} {advice(error)}".strip()) from error
        finally:
            sys.setprofile(profiler)
        if refused := [module for module in borrowed if module not in allowed]:
            raise Failure(
                f"{name} calls {refused[0]}, but here the task is to write that part.", "ready-made"
            )
        if is_blank(result):
            raise Failure(f"{name} returns nothing yet. {FILL_IN}", "blank")
        return result

    return call


def _author(frame: FrameType) -> str:
    """The module that is behind a call. The standard library and NumPy only pass calls on."""
    while True:
        module = str(frame.f_globals.get("__name__"))
        if not frame.f_back or module.partition(".")[0] not in GO_BETWEENS:
            return module
        frame = frame.f_back


def _is_ready_made(module: object) -> bool:
    name = str(module)
    return name.partition(".")[0] in READY_MADE and not name.startswith("lenetbook.coursework")
