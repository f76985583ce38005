"""Run a notebook's code one statement at a time, in this process, so that one error costs one statement."""

import ast
import builtins
import codeop
import sys
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import Any

# Runs one named step, and returns what it raised, if anything.
Attempt = Callable[[str, Callable[[], object]], BaseException | None]

IDLE_MAGICS = {"pip", "conda", "mamba", "uv", "matplotlib", "config", "load_ext", "autoreload"}


def _do_nothing(*arguments: object, **options: object) -> None:
    return None


@cache
def _ipython() -> Any:
    """IPython, for its magics, without `!commands`, installers or windows. Most notebooks never need it."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class GradingShell(InteractiveShell):
        system = getoutput = staticmethod(_do_nothing)

        def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
            if magic_name in IDLE_MAGICS:
                return None
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    notebook = sys.modules["__main__"]
    before = dict(vars(notebook))
    shell = GradingShell.instance(user_module=notebook, config=Config({"HistoryManager": {"enabled": False}}))
    vars(notebook).update(before)  # the student may have had an `Out` of their own
    return shell


class Shell:
    """Takes over this process's `__main__`, as a kernel does."""

    def __init__(self) -> None:
        sys.modules["__main__"] = ModuleType("__main__")
        self.variables = vars(sys.modules["__main__"])
        self.variables.update(exit=sys.exit, quit=sys.exit)
        vars(builtins).update(get_ipython=_ipython, display=_do_nothing)
        self.compile: Callable[..., Any] = codeop.Compile()  # remembers `from __future__ import`

    def run_cells(self, cells: dict[int, str], attempt: Attempt) -> None:
        """Steps are named "cell:line". One that lacked a name is tried again once the rest have run."""

        def lacks_a_name(step: str, statement: ast.stmt) -> bool:
            return isinstance(attempt(step, partial(self._run, statement)), NameError)

        waiting = {}
        for number, source in cells.items():
            statements: list[ast.stmt] = []
            attempt(f"{number}:0", partial(_parse, source, statements))
            for statement in statements:
                if lacks_a_name(step := f"{number}:{statement.lineno}", statement):
                    waiting[step] = statement

        while waiting:
            settled = dict(self.variables)
            still = {step: statement for step, statement in waiting.items() if lacks_a_name(step, statement)}
            self.variables.update(settled)  # a second try may add names, but never replace a later answer
            waiting = still if len(still) < len(waiting) else {}

    def _run(self, statement: ast.stmt) -> None:
        exec(self.compile(ast.Module([statement], []), "<cell>", "exec"), self.variables)


def _parse(source: str, statements: list[ast.stmt]) -> None:
    try:
        statements += ast.parse(source).body
    except SyntaxError:
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
        statements += ast.parse("\n" * blank_lines + _ipython().transform_cell(source)).body
