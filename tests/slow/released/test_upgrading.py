"""Each row of the changelog's table: the change is real, and its advice works."""

import io
import re
import shutil
import zipfile

import pytest

from tests.coursework.desk import Desk
from tests.coursework.making import HW1, read_rows, scores
from tests.slow.released.changes import CHANGES, SETUP
from tests.slow.released.versions import COMMAND, ROOT, SEED, TODAY, released_names

HW6 = "hw6-own-network"
# The rows that are not about a line of Python. A test below has each, or else test_grading.py.
OTHER_ROWS = [
    "Keep copies of the notebooks",
    "Share weights",
    "Have grade sheets",
    "Grade a zip",
    "Use Gradescope",
    "Remake assignments 1 to 5",
    "Have handed out assignment 6",
    "Write assignments",
]
EDITIONS = """
import sys
from pathlib import Path
from lenetbook.coursework.source import read_source

paths = sorted(Path(sys.argv[1]).glob("hw[1-5]*.md"))
answer = [read_source(path, seed).stamp for path in paths for seed in range(10)]
"""
SOURCE = """# Mine

Some sums.

## Question 1. Sums

```python numbers
x = int(rng.integers(9))
```

Double << x >>.

```python hand
double = 2 * x  # 1 point: twice the number
```

"""


def test_the_table_has_exactly_the_rows_that_are_tested():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?!If you )(.+?) \|", changelog.partition("## 0.2.0")[2], re.MULTILINE)
    tested = {*OTHER_ROWS, *(change.row for change in CHANGES)}
    assert len(rows) == len(tested)
    assert {start for start in tested for row in rows if row.startswith(start)} == tested


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.row)
def test_a_changed_call(released, change):
    released.python(SETUP + change.before)
    assert TODAY.attempt(SETUP + change.before).returncode
    TODAY.python(SETUP + change.after)


def test_copies_of_the_notebooks_are_kept_until_they_are_renamed(old_notebooks, tmp_path):
    """`python run.py lab` runs this command."""
    folder = shutil.copytree(old_notebooks, tmp_path / "mine")
    renamed = (folder / "09-c1.ipynb").rename(folder / "my-c1.ipynb")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    TODAY.lenetbook("notebooks", folder)
    assert {path: path.read_bytes() for path in before} == before
    assert (folder / "09-c1.ipynb").read_bytes() != before[renamed]


def test_new_weights_tell_the_released_version_to_upgrade(released, tmp_path):
    TODAY.python(SETUP + "net.save('new.npz')", cwd=tmp_path)
    assert "needs a newer lenetbook" in released.attempt(COMMAND, "evaluate", tmp_path / "new.npz").stderr
    assert TODAY.lenetbook("evaluate", tmp_path / "new.npz") == released.lenetbook("evaluate", "paper")


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_a_zip_s_names_are_read_in_the_encoding_that_is_given(released, old_course, tmp_path, encoding):
    name, desk, export = "학생.ipynb", Desk(tmp_path), io.BytesIO()
    stand_in = "x" * len(name.encode(encoding))  # since zipfile itself would declare UTF-8
    with zipfile.ZipFile(export, "w") as archive:
        archive.write(old_course / "solutions" / f"{HW1}.ipynb", stand_in)
    (tmp_path / "a.zip").write_bytes(export.getvalue().replace(stand_in.encode(), name.encode(encoding)))
    grade = ["grade", old_course / "autograders" / f"{HW1}.zip", tmp_path / "a.zip", "--out"]

    released.lenetbook(*grade, desk.out)
    desk.type({name: {"comment": "Good"}})
    TODAY.lenetbook(*grade, tmp_path / "unstated.csv")
    assert name not in read_rows(tmp_path / "unstated.csv")
    TODAY.lenetbook(*grade, desk.out, "--zip-names", encoding)
    assert {file: row["comment"] for file, row in read_rows(desk.out).items()} == {name: "Good"}


def make(version, source, course):
    return version.attempt(COMMAND, "assignments", source, course, "--seed", SEED, "--no-verify")


def model_answers_in(autograder):
    with zipfile.ZipFile(autograder) as archive:
        return re.findall(r'"model_answer": "[^"]', archive.read("lenetbook.json").decode())


@pytest.mark.parametrize("name", released_names("assignments"))
def test_a_remade_autograder_hides_its_answers_and_grades_old_handouts(released, old_course, tmp_path, name):
    course, source = shutil.copytree(old_course, tmp_path / "course"), ROOT / "assignments" / f"{name}.md"
    autograder = course / "autograders" / f"{name}.zip"
    assert model_answers_in(autograder)
    if name == HW6:
        assert "choose a new folder" in make(TODAY, source, course).stderr
        assert make(TODAY, source, tmp_path / "new").returncode == 0
        source = released.root / "assignments" / source.name
    run = make(TODAY, source, course)
    assert run.returncode == 0, run.stderr
    assert not model_answers_in(autograder) and autograder.with_name(f"{name}-answers.json").exists()

    TODAY.lenetbook(
        "grade", autograder, old_course / "solutions" / f"{name}.ipynb", "--out", tmp_path / "a.csv"
    )
    (row,) = read_rows(tmp_path / "a.csv").values()
    assert scores(row) == [float(points) for key in row for points in re.findall(r"^q\d+ \(/(\d+)", key)]


def test_other_seeds_also_keep_their_editions_of_assignments_1_to_5(released):
    then, now = (version.ask(EDITIONS, version.root / "assignments") for version in (released, TODAY))
    assert now == then and len(set(then)) == 50


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("```\nx + x\n```\n", "```text\nx + x\n```\n"),
        ("- Try:\n\n  ```python\n  x + x\n  ```\n", "- Try:\n\n  ```text\n  x + x\n  ```\n"),
    ],
    ids=["bare fence", "fence in a list"],
)
def test_a_source_of_one_s_own_is_refused_at_its_line_and_can_be_mended(released, tmp_path, before, after):
    source, course = tmp_path / "mine.md", tmp_path / "course"
    source.write_text(SOURCE + before, encoding="utf-8")
    assert make(released, source, course).returncode == 0
    assert re.search(r"mine\.md\D+\d+", make(TODAY, source, course).stderr)
    source.write_text(SOURCE + after, encoding="utf-8")
    run = make(TODAY, source, course)
    assert run.returncode == 0, run.stderr
