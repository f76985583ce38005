"""Run a notebook's code one statement at a time, in this process, so that one error costs one statement."""

import ast
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

# Runs one named step, and returns what it raised, if anything.
Attempt = Callable[[str, Callable[[], object]], BaseException | None]


def _do_nothing(*arguments: object, **options: object) -> None:
    return None


class GradingShell(InteractiveShell):
    """IPython, for its magics, without `!commands`, installers or windows."""

    system = getoutput = staticmethod(_do_nothing)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in {"pip", "conda", "mamba", "uv", "matplotlib", "config", "load_ext", "autoreload"}:
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_student_cells(self, cells: dict[int, str], attempt: Attempt) -> None:
        """Steps are named "cell:line". One that lacked a name is tried again once the rest have run."""
        self.user_ns.update(exit=sys.exit, quit=sys.exit)
        waiting = {}
        for number, source in cells.items():
            statements: list[ast.stmt] = []
            attempt(f"{number}:0", partial(self._parse, source, statements))
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
            for statement in statements:
                step = f"{number}:{statement.lineno + blank_lines}"
                if isinstance(attempt(step, partial(self._run, statement)), NameError):
                    waiting[step] = statement

        while waiting:
            settled = dict(self.user_ns)
            still_waiting = {}
            for step, statement in waiting.items():
                if isinstance(attempt(step, partial(self._run, statement)), NameError):
                    still_waiting[step] = statement
            self.user_ns.update(settled)  # a second try may add names, but never replace a later answer
            waiting = still_waiting if len(still_waiting) < len(waiting) else {}

    def _parse(self, source: str, statements: list[ast.stmt]) -> None:
        statements.extend(ast.parse(self.transform_cell(source)).body)

    def _run(self, statement: ast.stmt) -> None:
        with self.builtin_trap:  # provides display() and get_ipython()
            exec(self.compile(ast.Module([statement], []), "<cell>", "exec"), self.user_ns)


def new_shell() -> GradingShell:
    return GradingShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
