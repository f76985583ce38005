"""One run over a class in which nearly everything has gone wrong."""

import codecs
import json
from types import SimpleNamespace

import pytest

from lenetbook.book.notebook import setup_cell
from lenetbook.coursework.handouts import student_notebooks
from tests.coursework.making import (
    FULL,
    HW1,
    SOURCES,
    code,
    grade,
    load,
    needs_sandbox,
    scores,
    solved,
    write_class,
)

pytestmark = needs_sandbox

CASCADE = "    seen = with_ones(X)"
WITHOUT_Q3 = [12, 10, 0, 18, 14, 18]
ANSWER = "<script>alert('답')</script> It only memorises."
LIMITS = ["--seconds", "2", "--memory", "600"]


def from_colab(course):
    """No metadata, no cell ids, lines in lists, and the usual first cell."""
    first = "!pip install lenetbook\n%pip install torch\n%matplotlib inline\nfrom google.colab import drive"
    imports = ("import numpy as np", f"{first}\ndrive.mount('x')\nimport numpy as np")
    notebook = solved(course, imports, first=setup_cell("lenetbook.whl", {"plots": "matplotlib"}))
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
def run(course, tmp_path_factory):
    def in_q3(line, **cells):
        return solved(course, (CASCADE, f"    {line}\n{CASCADE}"), **cells)

    (public,) = student_notebooks(SOURCES / f"{HW1}.md", tmp_path_factory.mktemp("site"))
    solution = json.dumps(solved(course))
    files = {
        "학생 1/hw1 (1).ipynb": from_colab(course),
        "=SUM(1,2) & co.ipynb": rearranged(course),
        "syntax.ipynb": in_q3("if", last="\n\nx = 1\n1 / 0"),
        "exit.ipynb": in_q3("exit()", first="exit()", last="import os\nos._exit(0)"),
        "loop.ipynb": in_q3("while True: pass", first="while True:\n    print('x' * 1000)"),
        "memory.ipynb": in_q3("hog = [np.ones(10**7) for _ in range(200)]"),
        "corrupt.ipynb": solution[:2000].encode(),
        "empty.ipynb": b"",
        "endless.ipynb": {"cells": [code("")] * 2001},
        "hw2.ipynb": solved(course, name="hw2-backpropagation"),
        "public.ipynb": public.read_bytes(),
        "chapter.ipynb": {"cells": [code("1")], "metadata": {}},
    }
    folder = write_class(tmp_path_factory.mktemp("graded") / "제출 파일", files)
    before = {path: path.read_bytes() for path in folder.rglob("*.ipynb")}
    out = folder.parent / "성적.csv"
    rows = grade(course, folder, out, *LIMITS)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert len(rows) == len(files)
    return SimpleNamespace(rows=rows, out=out, folder=folder)


@pytest.mark.parametrize(
    ("name", "expected", "notes"),
    [
        ("학생 1/hw1 (1).ipynb", FULL, ["(from google.colab import drive) raised ModuleNotFoundError"]),
        ("'=SUM(1,2) & co.ipynb", FULL, []),
        ("syntax.ipynb", WITHOUT_Q3, ["raised SyntaxError", "line 4 (1 / 0) raised ZeroDivisionError"]),
        ("exit.ipynb", WITHOUT_Q3, ["q3 called exit()", "Cell 1, line 1 (exit()) called", "crashed Python"]),
        (
            "loop.ipynb",
            WITHOUT_Q3,
            ["q3 ran past the time limit", "(while True:) ran past", "flood of output"],
        ),
        ("memory.ipynb", WITHOUT_Q3, ["q3 passed the memory limit"]),
    ],
)
def test_a_fault_costs_only_what_depends_on_it(run, name, expected, notes):
    row = run.rows[name]
    assert scores(row) == expected
    assert float(row["total (/100)"]) == sum(expected)
    assert all(note in row["notes"] for note in notes), row["notes"]
    assert bool(notes) == bool(row["notes"])


@pytest.mark.parametrize(
    ("name", "status", "note"),
    [
        ("corrupt.ipynb", "unreadable", "damaged"),
        ("empty.ipynb", "unreadable", "is empty"),
        ("endless.ipynb", "unreadable", "more than 2000 cells"),
        ("hw2.ipynb", "wrong assignment", "This is hw2-backpropagation"),
        ("chapter.ipynb", "wrong assignment", "lacks the line"),
        ("public.ipynb", "other seed", "the public one on the website"),
    ],
)
def test_what_cannot_be_graded_gets_a_reason_and_no_score(run, name, status, note):
    row = run.rows[name]
    assert (row["status"], row["total (/100)"], row["q1 (/12)"]) == (status, "", "")
    assert note in row["notes"]
    assert status in (run.out.parent / row["feedback"]).read_text(encoding="utf-8")


def test_written_answers_are_gathered_as_text(run):
    feedback = run.out.parent / run.rows["'=SUM(1,2) & co.ipynb"]["feedback"]
    for page in (run.out.parent / "성적-files" / "written.html", feedback):
        html = page.read_text(encoding="utf-8")
        assert "&lt;/script&gt; It only memorises.\n\nA second cell." in html
        assert "=SUM(1,2) &amp; co.ipynb" in html
        assert "<script" not in html
    assert "look-up table" not in feedback.read_text(encoding="utf-8")  # the model answer


def test_excel_will_see_that_the_csv_is_utf8(run):
    assert run.out.read_bytes().startswith(codecs.BOM_UTF8)


def test_without_the_sandbox_the_csv_is_the_same(course, run, tmp_path):
    grade(course, run.folder, tmp_path / run.out.name, *LIMITS, "--no-sandbox")
    assert (tmp_path / run.out.name).read_bytes() == run.out.read_bytes()
