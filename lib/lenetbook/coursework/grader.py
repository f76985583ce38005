"""Grade one submission: read it, run its code and the tests in a sandbox, and say what happened."""

import threading
from dataclasses import replace
from pathlib import Path

from .answers import Work
from .manifest import Manifest, digest, read_tests
from .notebook import Cell, code_to_run, passed_over, read_cells
from .report import Report, Ungradable, describe
from .sandbox import require_sandbox
from .supervisor import Limits, run_notebook
from .thumbnails import thumbnails


class Grader:
    """Grades from any number of threads. Once `stop` is set, `grade` raises `Stopped`."""

    def __init__(self, autograder: Path, limits: Limits) -> None:
        self.manifest = Manifest.read(autograder)
        self.limits = limits
        tests = read_tests(autograder, self.manifest)
        self._tests = {name: compile(test, name, "exec", dont_inherit=True) for name, test in tests.items()}
        questions = [replace(question, model_answer="") for question in self.manifest.questions]
        deciding = (tests, replace(self.manifest, questions=questions), limits.seconds, limits.megabytes)
        self.identity = digest(repr(deciding).encode())
        self._sandbox = require_sandbox() if limits.sandboxed else None
        self.stop = threading.Event()

    def grade(self, data: bytes) -> Report:
        cells: list[Cell] = []
        try:
            cells = read_cells(data, self.manifest)
            code = code_to_run(cells, self.manifest)
            outcome = run_notebook(code, self._tests, self.limits, self._sandbox, self.stop)
            report = describe(outcome, code, passed_over(cells, self.manifest))
        except Ungradable as problem:
            report = Report(problem.status, [str(problem)])
        report.content, report.grader = digest(data), self.identity
        if cells:
            work = Work(cells, self.manifest)
            report.answers, report.code = work.answers, work.code
            for name, pictures in work.pictures.items():
                report.pictures[name] = thumbnails(pictures)
                if len(report.pictures[name]) < len(pictures):
                    report.notes.append(f"Some of the pictures for {name} are only in the notebook.")
        return report
