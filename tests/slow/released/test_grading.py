"""A class that was given the released handouts, and whose instructor upgrades in the middle of term."""

import ast
import re

import pytest

from tests.coursework.desk import Desk
from tests.coursework.making import HW1, load, markdown, read_rows, scores, solved, write_class
from tests.slow.released.versions import TODAY, released_names

NAMES = released_names("assignments")
ANSWER = "Because the hidden layer is linear. 선형."


def slips(released, name):
    """One mistake for each question, as (right, wrong), from the released version's own tests."""
    text = (released.root / "tests/coursework/test_assignments.py").read_text(encoding="utf-8")
    listed = ast.literal_eval(re.search(r"^SLIPS = (\[.*?^\])", text, re.MULTILINE | re.DOTALL)[1])
    return {question: edit for week, question, *edit, _ in listed if week == int(name[2])}.values()


def hand_in(released, old_course, name, folder):
    """The solution, a notebook with slips and a written answer, and the untouched handout."""
    slipped = solved(old_course, *slips(released, name), name=name)
    slipped["cells"].append(markdown(ANSWER))
    work = {"solved.ipynb": solved(old_course, name=name), "학생 2.ipynb": slipped}
    return write_class(folder, work | {"blank.ipynb": load(old_course / "student" / f"{name}.ipynb")})


def grade(version, course, name, export, out):
    """In the sandbox, which sees only the library of the version that starts it."""
    version.lenetbook("grade", course / "autograders" / f"{name}.zip", export, "--out", out)
    return read_rows(out)


@pytest.mark.parametrize("name", NAMES)
def test_an_old_autograder_gives_the_scores_that_it_gave(released, old_course, tmp_path, name):
    export = hand_in(released, old_course, name, tmp_path / "export")
    then = grade(released, old_course, name, export, tmp_path / "then.csv")
    now = grade(TODAY, old_course, name, export, tmp_path / "now.csv")
    then, now = ({file: scores(row) for file, row in rows.items()} for rows in (then, now))
    assert now == then
    assert sum(then["solved.ipynb"]) > sum(then["학생 2.ipynb"]) > sum(then["blank.ipynb"]) == 0


def test_a_sheet_keeps_its_scores_and_all_that_was_typed(released, old_course, tmp_path):
    desk = Desk(tmp_path)
    hand_in(released, old_course, HW1, desk.export)
    desk.hand_in({"essay.pdf": b"%PDF-1.4"})
    rows = grade(released, old_course, HW1, desk.export, desk.out)
    (written,) = (heading for heading in rows["blank.ipynb"] if "written" in heading)
    desk.type(
        {"학생 2.ipynb": {written: "7.5", "q3 (/16)": "9", "comment": "좋아요, but see me", "group": "A"}}
    )
    grade(released, old_course, HW1, desk.export, desk.out)
    desk.type({"solved.ipynb": {written: "12"}, "essay.pdf": {"comment": "Send the notebook"}})
    then = read_rows(desk.out)
    then["solved.ipynb"] |= {"total (/100)": "100", "status": "graded"}  # typed since the last run

    now = grade(TODAY, old_course, HW1, desk.export, desk.out)
    assert now.keys() == then.keys()
    for file, row in then.items():
        kept = row.keys() - {"feedback", "notes"}
        assert {key: now[file][key] for key in kept} == {key: row[key] for key in kept}
        assert now[file].keys() > row.keys() and now[file]["feedback"] != row["feedback"]
    assert "좋아요, but see me" in desk.feedback(now["학생 2.ipynb"])
    assert "선형." in (desk.files / "written.html").read_text(encoding="utf-8")
