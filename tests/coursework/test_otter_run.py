"""The autograder zip works with Otter alone, as Gradescope would use it."""

import json
import os
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.coursework.making import HW1, load, solved, write_class


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An environment that borrows our installed packages, but not the editable lenetbook."""
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()), encoding="utf-8")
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
    assert public["status"] == "passed"
    assert {question["visibility"] for question in questions} == {"hidden"}


def test_otter_reports_another_seed(python, course, tmp_path):
    notebook = load(course / "student" / f"{HW1}.ipynb")
    notebook["metadata"]["otter"]["assignment_name"] = f"lenetbook/{HW1}/edition-00000000"
    assert "Received submission for assignment" in otter_run(python, course, tmp_path, notebook).stderr
