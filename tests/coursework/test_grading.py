"""Notebooks in which nearly everything has gone wrong."""

import codecs
import json
import threading
import zipfile

import pytest

from lenetbook.book.first_cell import setup_cell
from lenetbook.coursework import supervisor
from lenetbook.coursework.grader import Grader
from lenetbook.coursework.handouts import student_notebooks
from lenetbook.coursework.report import Report
from lenetbook.coursework.supervisor import Limits, Stopped
from tests.coursework.making import (
    FULL,
    HW1,
    SOURCES,
    code,
    load,
    needs_sandbox,
    points,
    reports,
    saved,
    solved,
)

pytestmark = needs_sandbox

CASCADE = "    seen = with_ones(X)"
WITHOUT_Q3 = [12, 10, 0, 18, 14, 18]
ANSWER = "<script>alert('답')</script> It only memorises."
MAGICS = """

Out = "mine"
files = !ls
%time timed = 1
for _ in range(2):
    !echo never
np.add?
display(timed)
assert Out == "mine" and get_ipython()
1 / 0"""
PYTHON = """\
from __future__ import annotations
import dataclasses, pickle

@dataclasses.dataclass
class Layer:
    weights: NotDefinedAnywhere

assert pickle.loads(pickle.dumps(Layer(1))) == Layer(1) and __name__ == "__main__"
display(Layer(1))
assert not {"IPython", "otter", "nbformat", "psutil"} & set(__import__("sys").modules)
input()"""


def from_colab(course):
    """No metadata, no cell ids, lines in lists, and the usual first cell."""
    first = "!pip install lenetbook\n%pip install torch\n%matplotlib inline\nfrom google.colab import drive"
    imports = ("import numpy as np", f"{first}\ndrive.mount('x')\nimport numpy as np")
    notebook = solved(course, imports, first=setup_cell("lenetbook.whl"))
    cells = [{"cell_type": c["cell_type"], "source": c["source"].splitlines(True)} for c in notebook["cells"]]
    return {"nbformat": 4, "nbformat_minor": 0, "metadata": {"colab": {}}, "cells": cells}


def rearranged(course):
    """Answers in copied cells, in reverse, above the untouched blanks and the imports that they need."""
    notebook = load(course / "student" / f"{HW1}.ipynb")
    answers = [cell for cell in solved(course)["cells"] if "SOLUTION" in cell["source"]]
    needs_numpy = code("q1_zsum = np.array(zsum)")
    for cell in answers:
        cell["source"] = cell["source"].replace("q1_zsum", "zsum")
    notebook["cells"][:0] = [needs_numpy, *reversed(answers), code("import os; os.chdir('..')")]
    notebook["cells"][-1]["source"] = f"**Your answer to question 7.**\n\n{ANSWER}"
    notebook["cells"].append({"cell_type": "markdown", "source": "A second cell."})
    return codecs.BOM_UTF8 + json.dumps(notebook, indent=1).replace("\\n", "\\r\\n").encode()


@pytest.fixture(scope="module")
def notebooks(course, tmp_path_factory):
    def in_q3(line, **cells):
        return solved(course, (CASCADE, f"    {line}\n{CASCADE}"), **cells)

    (public,) = student_notebooks(SOURCES / f"{HW1}.md", tmp_path_factory.mktemp("site"))
    magics = solved(course, last=MAGICS)
    magics["cells"] += [code("%%capture\ncaptured = 1"), code("pip install torch"), code("  captured")]
    return {
        "colab": from_colab(course),
        "rearranged": rearranged(course),
        "magics": magics,
        "python": solved(course, first=PYTHON),
        "syntax": in_q3("if", last="\n\nx = 1\n1 / 0"),
        "warning": in_q3("raise UserWarning"),
        "exit": in_q3("exit()", first="exit()", last="import os\nos._exit(0)"),
        "loop": in_q3("while True: pass", first="while True:\n    print('x' * 1000)"),
        "memory": in_q3("hog = [np.ones(10**7) for _ in range(200)]"),
        "corrupt": saved(solved(course))[:2000],
        "empty": b"",
        "list": b"[1]",
        "endless": {"cells": [code("")] * 2001},
        "hw2": solved(course, name="hw2-backpropagation"),
        "public": public.read_bytes(),
        "chapter": {"cells": [code("1")], "metadata": {}},
    }


def graded(course, notebooks, **options):
    """The loops use all the time that they are given, and starting IPython for a magic may need more."""
    others = {name: notebook for name, notebook in notebooks.items() if name != "loop"}
    loop = reports(course, {"loop": notebooks["loop"]}, seconds=1, megabytes=600, **options)
    return loop | reports(course, others, megabytes=600, **options)


@pytest.fixture(scope="module")
def run(course, notebooks):
    return graded(course, notebooks)


@pytest.mark.parametrize(
    ("name", "expected", "notes"),
    [
        ("colab", FULL, ["(from google.colab import drive) raised ModuleNotFoundError"]),
        ("rearranged", FULL, []),
        ("syntax", WITHOUT_Q3, ["raised SyntaxError", "line 4 (1 / 0) raised ZeroDivisionError"]),
        ("warning", WITHOUT_Q3, []),
        ("exit", WITHOUT_Q3, ["q3 called exit()", "Cell 1, line 1 (exit()) called", "crashed Python"]),
        ("loop", WITHOUT_Q3, ["q3 ran past the time limit", "(while True:) ran past", "flood of output"]),
        ("memory", WITHOUT_Q3, ["q3 passed the memory limit"]),
    ],
)
def test_a_fault_costs_only_what_depends_on_it(course, run, name, expected, notes):
    said = " ".join(run[name].notes)
    assert points(course, run[name]) == expected
    assert all(note in said for note in notes), said
    assert bool(notes) == bool(said)


@pytest.mark.parametrize(
    ("name", "end"),
    [("magics", "line 11 (1 / 0) raised ZeroDivisionError."), ("python", "(input()) raised EOFError.")],
)
def test_all_but_the_last_line_runs_as_in_a_kernel(course, run, name, end):
    (note,) = run[name].notes
    assert note.endswith(end)
    assert points(course, run[name]) == FULL


@pytest.mark.parametrize(
    ("name", "status", "note"),
    [
        ("corrupt", "unreadable", "damaged"),
        ("empty", "unreadable", "is empty"),
        ("list", "unreadable", "not a Jupyter notebook"),
        ("endless", "unreadable", "more than 2000 cells"),
        ("hw2", "wrong assignment", "This is hw2-backpropagation"),
        ("chapter", "wrong assignment", "lacks the line"),
        ("public", "other seed", "the public one on the website"),
    ],
)
def test_what_cannot_be_graded_gets_a_reason_and_no_score(run, name, status, note):
    assert (run[name].status, run[name].failures, run[name].code) == (status, {}, "")
    assert note in run[name].notes[0]


def test_the_report_has_the_written_answer_and_can_be_kept(run, tmp_path):
    assert run["rearranged"].answers == {"q7": f"{ANSWER}\n\nA second cell."}
    run["rearranged"].save(tmp_path / "report.json")
    assert Report.load(tmp_path / "report.json") == run["rearranged"]


def test_without_the_sandbox_the_reports_are_the_same(course, notebooks, run):
    assert graded(course, notebooks, sandboxed=False) == run


def test_a_notebook_that_keeps_crashing_still_gives_up_its_writing(course, monkeypatch):
    monkeypatch.setattr(supervisor, "MAX_RUNS", 2)
    (report,) = reports(course, {"a": solved(course, first="import os" + "\nos._exit(1)" * 2)}).values()
    assert (report.status, report.failures) == ("stopped", {})
    assert report.answers["q7"] and report.code


def test_stopping_ends_a_run_with_no_report(course):
    grader = Grader(course / "autograders" / f"{HW1}.zip", Limits())
    threading.Timer(0.5, grader.stop.set).start()
    with pytest.raises(Stopped):
        grader.grade(saved(solved(course, first="while True: pass")))


def test_an_autograder_without_its_tests_is_refused(course, tmp_path):
    with zipfile.ZipFile(course / "autograders" / f"{HW1}.zip") as whole:
        manifest = whole.read("lenetbook.json")
    with zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut:
        cut.writestr("lenetbook.json", manifest)
    with pytest.raises(ValueError, match="make the assignment again"):
        Grader(tmp_path / "cut.zip", Limits())
