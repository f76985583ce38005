"""The process inside the sandbox: Otter grades one notebook, and each step is reported as a line of JSON.

Otter would start a Jupyter kernel and import itself again there, which is most of the time that
`otter run` takes. The sandbox is already a fresh process, so the cells run in it instead.
"""

import builtins
import io
import json
import os
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from nbformat import NotebookNode
from otter.api import grade_submission
from otter.test_files import test_case

from .checks import Failure
from .shell import new_shell

FLOOD_CHARACTERS = 10**6
MAX_TASKS = 256


class Reporter(io.TextIOBase):
    """Owns the real standard output, and stands in for it: what the notebook prints is only counted."""

    encoding = "utf-8"

    def __init__(self, skip: list[str]) -> None:
        self.skip = skip
        self.printed = 0
        self.channel = os.fdopen(os.dup(1), "w", encoding="utf-8")
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        sys.stdout = sys.stderr = self

    def write(self, text: str) -> int:
        if self.printed <= FLOOD_CHARACTERS < self.printed + len(text):
            self.send("flood")
        self.printed += len(text)
        return len(text)

    def send(self, *event: object) -> None:
        print(json.dumps(event), file=self.channel, flush=True)

    def attempt(self, step: str, work: Callable[[], object]) -> BaseException | None:
        if step in self.skip:
            return RuntimeError("this step stopped an earlier run")
        self.send("step", step)
        try:
            work()
        except BaseException as error:
            self.send("fault", step, _kind_of(error))
            return error.with_traceback(None)
        return None


def _kind_of(error: BaseException) -> str:
    """One word from a fixed list. A message could carry the hidden tests out, so none is sent."""
    if isinstance(error, Failure):
        return _kind_of(error.__cause__) if error.__cause__ else error.kind
    return next(kind.__name__ for kind in type(error).__mro__ if hasattr(builtins, kind.__name__))


def _limit(memory: int) -> None:
    """Hard limits, where the system has them. The supervisor also watches from outside."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if os.getppid() == 1:  # in the sandbox, where the count leaves out the user's other programs
            resource.setrlimit(resource.RLIMIT_NPROC, (MAX_TASKS, MAX_TASKS))


def main(job: Path) -> None:
    settings = json.loads((job / "settings.json").read_text(encoding="utf-8"))
    _limit(settings["memory"])
    shell = new_shell()
    reporter = Reporter(settings["skip"])
    decorate = test_case.__call__

    def execute(_: object, notebook: NotebookNode) -> tuple[NotebookNode, None]:
        *cells, run_tests = notebook.cells
        student = {cell.metadata.number: cell.source for cell in cells if "number" in cell.metadata}
        for cell in cells:
            if "number" not in cell.metadata:
                exec(cell.source, {})
        reporter.send("step", "0:0")  # started, even if there are no cells
        with chdir("."):  # come back, wherever the notebook goes
            shell.run_student_cells(student, reporter.attempt)
        exec(run_tests.source, {})
        return notebook, None

    def as_step(case: test_case, test: Callable[[dict[str, Any]], None]) -> test_case:
        def run(env: object) -> None:  # a step named as the test is: "q3_2"
            with chdir("."):
                if reporter.attempt(test.__name__, partial(test, shell.user_ns)) is not None:
                    raise AssertionError

        return decorate(case, run)

    with (
        mock.patch("nbconvert.preprocessors.ExecutePreprocessor.preprocess", execute),
        mock.patch.object(test_case, "__call__", as_step),
    ):
        results = grade_submission(str(job / "submission.ipynb"), str(job / "autograder.zip"))
    passed = {
        name: [case.passed for case in test.test_case_results] for name, test in results.results.items()
    }
    reporter.send("done", passed)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(0)  # without waiting for threads that the notebook left running
