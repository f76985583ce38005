"""Made-up submissions, and the grade command as an instructor runs it."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from lenetbook.cli import main

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "assignments"
NAMES = [path.stem for path in sorted(SOURCES.glob("*.md"))]
SEED = 7
HW1 = "hw1-forward"
FULL = [12, 10, 16, 18, 14, 18]  # its autograded questions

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


def write_class(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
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
