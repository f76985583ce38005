"""The autograder zip works with Otter alone, as Gradescope would use it."""

import json
import os
import site
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import otter.run
import pytest
from otter.run.run_autograder.utils import OtterRuntimeError
from otter.test_files import ExceptionTestFile

from lenetbook.coursework.grader import Grader
from lenetbook.coursework.handouts import write_assignment
from lenetbook.coursework.manifest import Manifest
from lenetbook.coursework.source import read_source
from lenetbook.coursework.supervisor import Limits
from tests.coursework.making import (
    HW1,
    NAMES,
    QUICK_START,
    SEED,
    SOURCES,
    load,
    points,
    reports,
    solved,
    write_class,
)

# Every way to speak from a visible test, with the hidden answers to question 1 in hand.
TELLING = """\
import os
from lenetbook.coursework.checks import Failure

secret = "SECRET" + open("tests/q1.py").read()
print(secret)
os.write(1, secret.encode())

def cascade(*_): raise ValueError(secret)
def absorb_scaling(*_): return secret
def parity_network(*_): raise type(secret, (BaseException,), {})(secret)
def through_points(*_): raise Failure(secret)

class Number:
    def __float__(self): raise SystemExit(secret)
    def __repr__(self): return secret

q2_p = Number()
raise ValueError(secret)"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An environment that borrows our installed packages, but not the editable lenetbook."""
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    lines = [*site.getsitepackages(), QUICK_START]
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(lines), encoding="utf-8")
    python = Path(paths["scripts"], "python")
    assert subprocess.run([python, "-c", "import lenetbook"], cwd=folder, capture_output=True).returncode
    return python


def otter_run(python, course, folder, notebook):
    write_class(folder, {"hw1 (1).ipynb": notebook})
    command = [python, "-m", "otter", "run", "-a", course / "autograders" / f"{HW1}.zip", "hw1 (1).ipynb"]
    environment = {**os.environ, "PATH": os.pathsep.join([str(python.parent), os.defpath])}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def test_otter_grades_with_the_bundled_library(python, course, tmp_path):
    notebook = solved(course, ("order = np.argsort(xs)", "order = np.arange(len(xs))"))
    run = otter_run(python, course, tmp_path, notebook)
    assert run.returncode == 0, run.stderr
    public, *questions = json.loads((tmp_path / "results.json").read_bytes())["tests"]
    assert [question["score"] for question in questions] == [12, 10, 16, 18, 14, 14]
    assert points(course, reports(course, {"": notebook}, sandboxed=False)[""]) == [12, 10, 16, 18, 14, 14]
    assert public["status"] == "passed"


def test_a_student_is_shown_nothing_that_their_code_says(python, course, tmp_path):
    run = otter_run(python, course, tmp_path, solved(course, last=TELLING))
    assert run.returncode == 0, run.stderr
    results = json.loads((tmp_path / "results.json").read_bytes())
    public, *questions = results["tests"]
    assert list(results) == ["tests"]  # no message, and standard output stays hidden
    assert public["visibility"] == "visible"
    assert {question["visibility"] for question in questions} == {"hidden"}
    assert public["output"].count("Test case failed") == 5  # so each of them was tried
    assert "SECRET" not in json.dumps(results) and "q1_zsum" not in json.dumps(results)
    for question in Manifest.read(course / "autograders" / f"{HW1}.zip").autograded:
        assert not [case for case in question.cases if case.hidden and case.label in public["output"]]


@pytest.mark.parametrize("name", NAMES)
def test_otter_finds_the_manifests_tests(course, name):
    autograder = course / "autograders" / f"{name}.zip"
    with zipfile.ZipFile(autograder) as archive:
        for question in Manifest.read(autograder).autograded:
            found = ExceptionTestFile.from_string(archive.read(f"tests/{question.name}.py").decode("ascii"))
            cases = [(case.name, case.points, case.hidden) for case in found.test_cases]
            assert cases == [(case.label, case.points, case.hidden) for case in question.cases]


def test_a_subset_in_another_language(python, course, tmp_path):
    text = (SOURCES / f"{HW1}.md").read_text(encoding="utf-8")
    text = text.replace("XOR is x1 + x2 - 2 AND(x1, x2)", "배타적 논리합 {x} 'é'").replace("trial(", "시험(")
    write_class(tmp_path, {f"{HW1}.md": text.encode()})
    autograder, _ = write_assignment(read_source(tmp_path / f"{HW1}.md", SEED, questions=[2, 3]), tmp_path)
    wrong_on_xor = "return seen @ U[-1].T + (X.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]])"
    notebook = solved(course, ("return seen @ U[-1].T", wrong_on_xor))
    assert otter_run(python, tmp_path, tmp_path, notebook).returncode == 0
    public, *questions = json.loads((tmp_path / "results.json").read_bytes())["tests"]
    assert "배타적 논리합 {x} 'é'" in public["output"]
    grader = Grader(autograder, Limits(sandboxed=False))
    ours = grader.grade((tmp_path / "hw1 (1).ipynb").read_bytes()).scores(grader.manifest)
    assert ours == {question["name"]: question["score"] for question in questions} == {"q2": 10, "q3": 13}


def test_otter_reports_another_seed(course, tmp_path, monkeypatch):
    """It runs none of the notebook, so it needs no environment of its own."""
    monkeypatch.setenv("PATH", os.environ["PATH"])  # Otter changes it
    notebook = load(course / "student" / f"{HW1}.ipynb")
    notebook["metadata"]["otter"]["assignment_name"] = f"lenetbook/{HW1}/edition-00000000"
    write_class(tmp_path, {"a.ipynb": notebook})
    with pytest.raises(OtterRuntimeError, match="Received submission for assignment"):
        otter.run.main(str(tmp_path / "a.ipynb"), autograder=str(course / "autograders" / f"{HW1}.zip"))
