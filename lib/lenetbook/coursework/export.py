"""Write an assignment's autograder: an Otter-Grader zip for Gradescope, which `lenetbook grade` reads too."""

import ast
import contextlib
import json
import tempfile
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lenetbook.files import write_atomically

from .manifest import DEFAULT_SEED, MANIFEST_FILE, Case, Manifest, Question, answers_file, fingerprint
from .sandbox import PACKAGE
from .section import Section
from .source import Source, read_source

Cells = list[dict[str, Any]]

# What the bundled library needs on Gradescope, beyond what Otter installs.
REQUIREMENTS = ["numpy>=2.0", "matplotlib", "pillow", "threadpoolctl", "tqdm"]
COMPRESSED = (".gz", ".npz")  # the digits and the weights, which would not get any smaller
IMPORTS = """\
import numpy as np
from lenetbook.coursework.checks import attempt, expect, expect_hand, read_hand, require"""
TEST_FILE = '''\
from otter.test_files import test_case

OK_FORMAT = False
name = "q{number}"
ADVICE = "If this test is a visible one, run its check in your notebook to see why it fails."


def quietly(test):
    """Otter shows a failure's message, in which a student's code could have put the hidden tests."""

    def run(env):
        try:
            return test(env)
        except BaseException:
            pass
        raise AssertionError(ADVICE)

    return run
'''
TEST_CASE = """

@test_case(name={test.label!a}, points={test.points}, hidden={test.hidden})
@quietly
def q{number}_{index}(env):
    exec(
{code},
        {{"env": env}},
    )
"""


def write_autograder(source: Source, student_cells: Cells, solution_cells: Cells, path: Path) -> None:
    """The model answers go in a file beside the zip, all of which a student's code can read on Gradescope."""
    manifest = _manifest(source, student_cells, solution_cells)
    with contextlib.suppress(OSError, ValueError):
        manifest = _with_earlier_cells(manifest, Manifest.read(path))
    with tempfile.TemporaryDirectory() as folder:
        made = _otter_zip(source.stamp, Path(folder))
        with zipfile.ZipFile(made, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST_FILE, json.dumps(asdict(manifest), indent=1))
            archive.mkdir("tests")
            for section in source.questions:
                if section.tests:
                    archive.writestr(f"tests/q{section.number}.py", _test_file(section))
            _bundle_library(archive)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, made.read_bytes())
    answers = {f"q{section.number}": section.text("model") for section in source.questions}
    write_atomically(answers_file(path), json.dumps({source.stamp: answers}, indent=1).encode())


def _otter_zip(stamp: str, folder: Path) -> Path:
    """Otter's own scripts, which set Gradescope's container up."""
    import otter.generate  # slow, and needed nowhere else

    config, requirements, made = folder / "config.json", folder / "requirements.txt", folder / "made.zip"
    config.write_text(json.dumps({"lang": "python", "assignment_name": stamp}), encoding="utf-8")
    requirements.write_text("\n".join(REQUIREMENTS), encoding="utf-8")
    otter.generate.main(
        tests_dir=str(folder),
        output_path=str(made),
        config=str(config),
        requirements=str(requirements),
        no_environment=True,
    )
    return made


def _test_file(section: Section) -> str:
    """Otter reads it in the system's own encoding, so each test's code is kept in ASCII strings."""
    parts = [TEST_FILE.format(number=section.number)]
    for index, test in enumerate(section.tests):
        (function,) = ast.parse(test.source).body
        assert isinstance(function, ast.FunctionDef)
        function.decorator_list = []
        hidden = [f"rng = np.random.default_rng([{section.case_seed}, {index}])", section.helpers]
        steps = [IMPORTS, *(hidden if test.hidden else []), ast.unparse(function)]
        steps.append(f"attempt({test.name}, env, {test.allow!r})")
        code = "\n".join(f"        {line!a}" for line in "\n".join(steps).splitlines(keepends=True))
        parts.append(TEST_CASE.format(test=test, number=section.number, index=index, code=code))
    return "".join(parts)


def _bundle_library(archive: zipfile.ZipFile) -> None:
    """Otter copies `files/` beside each submission, where `import lenetbook` finds it."""
    for path in sorted(PACKAGE.rglob("*")):
        inside = path.relative_to(PACKAGE)
        if path.is_file() and not {"__pycache__", "chapters"} & set(inside.parts):
            method = zipfile.ZIP_STORED if path.suffix in COMPRESSED else zipfile.ZIP_DEFLATED
            archive.write(path, f"files/lenetbook/{inside.as_posix()}", method)


def _manifest(source: Source, student: Cells, solution: Cells) -> Manifest:
    def having(cells: Cells, **wanted: object) -> list[str]:
        return [cell["source"] for cell in cells if cell["metadata"]["lenetbook"].items() >= wanted.items()]

    def prints(texts: list[str]) -> list[str]:
        return list(map(fingerprint, texts))

    questions = [
        Question(
            f"q{section.number}",
            section.title,
            section.points,
            [Case(test.label, test.points, test.hidden) for test in section.tests],
            section.text("rubric"),
            cells=prints(having(student, question=section.number)),
            prompt="\n\n".join(having(student, question=section.number, role="written")),
        )
        for section in source.questions
    ]
    idle = [text for text in having(student, role="answer") if text not in having(solution, role="answer")]
    idle += [text for role in ("setup", "check", "experiment") for text in having(solution, role=role)]
    public = read_source(source.path, DEFAULT_SEED).stamp
    return Manifest(source.stamp, public, source.title, questions, prints(having(student)), prints(idle))


def _with_earlier_cells(manifest: Manifest, earlier: Manifest) -> Manifest:
    """After a correction, students still hold the old wording, which must not be taken for their own."""

    def both(now: list[str], before: list[str]) -> list[str]:
        return list(dict.fromkeys(now + before))

    if earlier.stamp != manifest.stamp:
        return manifest
    cells = {question.name: question.cells for question in earlier.questions}
    needed = set(manifest.handout_cells) - set(manifest.idle_cells)
    return replace(
        manifest,
        questions=[replace(q, cells=both(q.cells, cells.get(q.name, []))) for q in manifest.questions],
        handout_cells=both(manifest.handout_cells, earlier.handout_cells),
        idle_cells=both(manifest.idle_cells, [cell for cell in earlier.idle_cells if cell not in needed]),
    )
