"""Made-up submissions, and the grade command as an instructor runs it."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lenetbook.cli import main
from lenetbook.coursework.grader import Grader
from lenetbook.coursework.manifest import Manifest
from lenetbook.coursework.supervisor import Limits

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "assignments"
NAMES = [path.stem for path in sorted(SOURCES.glob("*.md"))]
SEED = 7
HW1 = "hw1-forward"
FULL = [12, 10, 16, 18, 14, 18]  # its autograded questions

# JupyterLab brings this checker of addresses, which nbformat never uses, and which takes seconds to import.
QUICK_START = "import sys; sys.modules['rfc3987_syntax'] = None"

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="the sandbox needs Linux and bubblewrap")


def load(path):
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def solved(course, *edits, first="", last="", name=HW1):
    """The solution, after some (old, new) edits, between two added cells."""
    notebook = load(course / "solutions" / f"{name}.ipynb")
    for old, new in edits:
        (cell,) = (cell for cell in notebook["cells"] if old in cell["source"])
        cell["source"] = cell["source"].replace(old, new)
    notebook["cells"] = [code(first), *notebook["cells"], code(last)]
    return notebook


def code(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def markdown(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def saved(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def write_class(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(saved(content))
    return folder


def grade_arguments(course, folder, out, *options, name=HW1):
    return ["grade", str(course / "autograders" / f"{name}.zip"), str(folder), "--out", str(out), *options]


def grade(course, folder, out, *options, name=HW1):
    assert main(grade_arguments(course, folder, out, *options, name=name)) == 0
    return read_rows(out)


def read_rows(out):
    with out.open(encoding="utf-8-sig", newline="") as file:
        return {row["submission"]: row for row in csv.DictReader(file)}


def scores(row):
    return [float(cell) for column, cell in row.items() if column[0] == "q" and "written" not in column]


def reports(course, notebooks, name=HW1, **limits):
    """Each notebook's report, straight from the grader."""
    grader = Grader(course / "autograders" / f"{name}.zip", Limits(**limits))
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(notebooks, pool.map(grader.grade, map(saved, notebooks.values())), strict=True))


def points(course, report, name=HW1):
    return list(report.scores(Manifest.read(course / "autograders" / f"{name}.zip")).values())
