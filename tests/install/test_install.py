"""Clean installs, outside the checkout, under a folder with spaces and Korean letters in its name."""

import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from lenetbook import mnist
from lenetbook.book.source import chapter_files
from web import downloads
from web.execute import ROOT

USE_A_WIDGET = """
import importlib.util
from lenetbook.widgets.c1 import C1Explorer

assert not any(map(importlib.util.find_spec, ["torch", "jupyter_book", "matplotlib"]))
widget = C1Explorer()
widget.act("index", 3)
print("label 0" in widget.html)
"""


class Environment:
    def __init__(self, folder, python=sys.executable):
        self.folder = folder / "내 수업 files"
        subprocess.run([python, "-m", "venv", self.folder / "env"], check=True)
        self.scripts = self.folder / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(self, program, *arguments):
        command = [shutil.which(program, path=self.scripts), *map(str, arguments)]
        variables = os.environ | {"PATH": os.pathsep.join([str(self.scripts), os.environ["PATH"]])}
        result = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
        return result.stdout

    def install(self, *packages):
        self.run("python", "-m", "pip", "install", "--quiet", "--no-compile", *packages)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return downloads.wheel(tmp_path_factory.mktemp("wheel"))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_command_and_widgets_work_without_torch(tmp_path, wheel, origin):
    student = Environment(tmp_path)
    student.install(wheel if origin == "wheel" else f"git+{ROOT.as_uri()}")

    Image.fromarray(255 - mnist.sample("test")[0][0]).resize((280, 280)).save(student.folder / "내 숫자.png")
    assert "7" in student.run("lenetbook", "predict", "내 숫자.png").split()
    student.run("lenetbook", "train", "--recipe", "fast", "--examples", 2000, "--out", "가중치.npz")
    assert "%" in student.run("lenetbook", "evaluate", "가중치.npz")
    assert student.run("python", "-c", USE_A_WIDGET).strip() == "True"
    student.run("lenetbook", "notebooks", "노트북")
    assert len(list(student.folder.glob("노트북/*.ipynb"))) == len(chapter_files())


def test_widgets_work_with_ipywidgets_7(tmp_path, wheel):
    student = Environment(tmp_path)
    student.install(wheel, "ipywidgets==7.7.1", "jupyterlab_widgets<2", "jupyterlab<4", "ipykernel<7")
    variables = os.environ | {"LAB_PYTHON": shutil.which("python", path=student.scripts)}
    command = [sys.executable, "-m", "pytest", "-q", "tests/browser/test_jupyterlab.py"]
    subprocess.run(command, cwd=ROOT, env=variables, check=True)


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_the_torch_free_tests_pass(tmp_path, wheel, version):
    python = shutil.which(f"python{version}")
    assert python, f"put python{version} on the PATH"
    student = Environment(tmp_path, python)
    student.install(wheel, "pytest", "matplotlib", "sphinx", "filelock")  # what the tests themselves import
    book = [ROOT / "tests" / "book" / name for name in ("test_exercises.py", "test_widgets.py")]
    library = [
        path for path in ROOT.glob("tests/library/test_*.py") if b"\nimport torch" not in path.read_bytes()
    ]
    assert len(library) > 10
    report = student.run(
        "pytest", "-q", *library, *book, "-k", "not test_every_form_of_one_picture"
    )  # a tensor
    assert " passed" in report and "skipped" not in report
