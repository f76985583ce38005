"""What the grader must know about an assignment, stored beside the tests in its autograder zip."""

import ast
import hashlib
import json
import re
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

MANIFEST_FILE = "lenetbook.json"
DEFAULT_SEED = 0
EXPERIMENT = "# Experiment\n"  # how a cell begins if grading is to skip it
STAMP = re.compile(r"lenetbook/([\w-]{1,60})/edition-([0-9a-f]{8})")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def stamp(name: str, seed: int, answers: object) -> str:
    """Names an assignment and its numbers, without spelling out the seed."""
    return f"lenetbook/{name}/edition-{digest(repr((seed, answers)).encode())[:8]}"


def fingerprint(cell_source: str) -> str:
    """Recognises an unedited cell, whatever an editor did to its white space."""
    return digest(" ".join(cell_source.split()).encode(errors="replace"))[:16]


def answers_file(autograder: Path) -> Path:
    """Where the model answers are kept."""
    return autograder.with_name(f"{autograder.stem}-answers.json")


@dataclass(frozen=True)
class Case:
    """One test. Its label is all that a student learns of a hidden one."""

    label: str
    points: float
    hidden: bool


@dataclass(frozen=True)
class Question:
    name: str  # "q3"
    title: str
    points: float
    cases: list[Case]  # empty for a written answer
    rubric: str = ""
    model_answer: str = ""
    cells: list[str] = field(default_factory=list)  # fingerprints of its cells as handed out
    prompt: str = ""  # the cell that a written answer goes in


@dataclass(frozen=True)
class Manifest:
    stamp: str
    public_stamp: str  # of the same assignment on the website
    title: str
    questions: list[Question]
    handout_cells: list[str]  # fingerprints of every cell as handed out
    idle_cells: list[str]  # those that grading need not run: blank answers, checks and experiments

    @property
    def name(self) -> str:
        """Such as hw1-forward."""
        return self.stamp.split("/")[1]

    @property
    def written(self) -> list[Question]:
        return [question for question in self.questions if not question.cases]

    @property
    def autograded(self) -> list[Question]:
        return [question for question in self.questions if question.cases]

    @classmethod
    def read(cls, autograder: Path) -> "Manifest":
        try:
            with zipfile.ZipFile(autograder) as archive:
                fields = json.loads(archive.read(MANIFEST_FILE))
        except (zipfile.BadZipFile, KeyError, IsADirectoryError) as error:
            raise ValueError(
                f"{autograder} is not an autograder made by `lenetbook assignments`; "
                "give a zip from its autograders folder first, then the submissions"
            ) from error
        if not any(question.get("cells") for question in fields["questions"]):
            _add_layout(fields)
        answers = _model_answers(answers_file(autograder), fields["stamp"])
        for question in fields["questions"]:
            question["model_answer"] = answers.get(question["name"], question["model_answer"])
        return cls.from_json(fields)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Manifest":
        questions = [Question(**q | {"cases": [Case(**c) for c in q["cases"]]}) for q in fields["questions"]]
        return replace(cls(**fields), questions=questions)


def read_tests(autograder: Path, manifest: Manifest) -> dict[str, str]:
    """Each test by name, as the source of a function of the notebook's variables, with nothing of Otter's."""
    found = {}
    try:
        with zipfile.ZipFile(autograder) as archive:
            for question in manifest.autograded:
                for node in ast.parse(archive.read(f"tests/{question.name}.py")).body:
                    if isinstance(node, ast.FunctionDef):
                        node.decorator_list = []
                        found[node.name] = ast.unparse(node)
        names = [f"{q.name}_{index}" for q in manifest.autograded for index in range(len(q.cases))]
        return {name: found[name] for name in names}
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError(f"the tests in {autograder} are damaged; make the assignment again") from error


def _model_answers(path: Path, edition: str) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()).get(edition, {})) if path.exists() else {}
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged; delete it, or make the assignment again") from error


def _add_layout(fields: dict[str, Any]) -> None:
    """The first form of the manifest only lists the handout's cells, whose wording was always as below."""
    cells = fields["handout_cells"]
    end = len(cells)
    for question in reversed(fields["questions"]):
        start = cells.index(fingerprint(f"## {question['title']} ({question['points']:g} points)"))
        question["cells"], end = cells[start:end], start
        if not question["cases"]:
            lead = f"**Your answer to question {question['name'][1:]}.**"
            question["prompt"] = f"{lead}\n\n*Double-click, and write here.*"
