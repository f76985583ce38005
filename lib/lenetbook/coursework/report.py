"""What grading found in one submission, in words, as kept on disk between runs."""

import json
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path

from lenetbook.files import write_atomically

from .manifest import Manifest

WORDS = {
    "wrong": "gave a wrong result",
    "blank": "is missing",
    "ready-made": "called a ready-made routine, which earns nothing",
    "time": "ran past the time limit (an endless loop?)",
    "MemoryError": "passed the memory limit",
    "processes": "started too many processes",
    "scratch": "wrote too much to disk",
    "crash": "ended or crashed Python",
    "SystemExit": "called exit()",
    "skipped": "was not run, as an earlier test of this question had to be stopped",
}
ALWAYS_NOTED = {"ready-made", "time", "MemoryError", "processes", "scratch", "crash", "SystemExit"}
MAX_NOTES = 8
NOT_YET = "not graded yet"
INTERRUPTED = "The run was interrupted; run the same command again."


class Ungradable(Exception):
    """A submission that gets a row saying what is wrong, and no score."""

    def __init__(self, status: str, note: str) -> None:
        super().__init__(note)
        self.status = status


@dataclass
class Outcome:
    """All that leaves the sandbox."""

    passed: dict[str, bool]  # for each test, named as "q3_2"
    faults: dict[str, str] = field(default_factory=dict)  # step -> what went wrong
    flooded: bool = False


@dataclass
class Report:
    status: str  # "graded", or why not
    notes: list[str] = field(default_factory=list)
    failures: dict[str, list[str]] = field(default_factory=dict)  # for each test of a question; "" is a pass
    answers: dict[str, str] = field(default_factory=dict)  # the written ones
    content: str = ""  # a digest of the submission
    grader: str = ""  # a digest of the autograder and the limits
    pictures: dict[str, list[str]] = field(default_factory=dict)  # base64 PNGs, for each written answer
    code: str = ""  # a digest of the student's own code and answers; empty if there are none

    def scores(self, manifest: Manifest) -> dict[str, float]:
        return {
            question.name: sum(
                case.points
                for case, failure in zip(question.cases, self.failures[question.name], strict=True)
                if not failure
            )
            for question in manifest.autograded
            if question.name in self.failures
        }

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(asdict(self)).encode())

    @classmethod
    def load(cls, path: Path) -> "Report":
        if not path.exists():
            return cls(NOT_YET, [INTERRUPTED])
        return cls(**json.loads(path.read_bytes()))


def describe(outcome: Outcome, cells: dict[int, str], notes: list[str]) -> Report:
    """Every word comes from this package or from the submission itself, and none from the sandbox."""
    report = Report("graded", notes)
    if outcome.flooded:
        report.notes.append("The notebook printed a flood of output, which was discarded.")
    for name, tests in groupby(outcome.passed, key=lambda test: test.partition("_")[0]):
        kinds = ["" if outcome.passed[test] else outcome.faults.get(test, "wrong") for test in tests]
        report.failures[name] = [kind and _in_words(kind) for kind in kinds]
        report.notes += [f"{name} {WORDS[kind]}." for kind in sorted(ALWAYS_NOTED.intersection(kinds))]

    lines = {str(number): source.split("\n") for number, source in cells.items()}
    for step, kind in sorted(outcome.faults.items(), key=lambda fault: fault[1] not in ALWAYS_NOTED):
        cell, _, line = step.partition(":")
        if cell in lines:
            quoted = lines[cell][int(line) - 1 : int(line)]
            where = f", line {line} ({quoted[0].strip()[:60]})" if quoted else ""
            report.notes.append(f"Cell {cell}{where} {_in_words(kind)}.")
    if len(report.notes) > MAX_NOTES:
        report.notes[MAX_NOTES:] = [f"And {len(report.notes) - MAX_NOTES} more."]
    return report


def _in_words(kind: str) -> str:
    return WORDS.get(kind, f"raised {kind}")
