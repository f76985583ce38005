"""What `lenetbook assignments` writes: cells that say what they are, subsets, and the quiz."""

import json
import linecache
import re
from argparse import ArgumentTypeError

import nbformat
import pytest

from lenetbook.cli.assignments import numbers
from lenetbook.coursework import checks
from lenetbook.coursework.course import write_course
from lenetbook.coursework.grader import Grader
from lenetbook.coursework.handouts import student_notebook
from lenetbook.coursework.quiz import write_quiz
from lenetbook.coursework.source import read_source
from lenetbook.coursework.supervisor import Limits
from tests.coursework.making import HW1, NAMES, SEED, SOURCES, load

ONE_POINT = """\
# One

## Question 1. By hand

```python numbers
a = 2
```

```python hand
a = a  # 1 point: the number
```

## Question 2. In words

```markdown rubric
- **1 point** for a reason.
```
"""


def roles(notebook, question):
    fields = [cell["metadata"]["lenetbook"] for cell in notebook["cells"]]
    return " ".join(field["role"] for field in fields if field.get("question") == question)


def test_each_cell_says_what_it_is(course):
    student, solution = (load(course / kind / f"{HW1}.ipynb") for kind in ("student", "solutions"))
    nbformat.validate(student)
    assert roles(student, 1) == "question text answer check"
    assert roles(solution, 1) == "question text answer check working"
    assert roles(student, 6) == "question text answer check text experiment"
    assert roles(student, 7) == "question text rubric written"
    assert roles(solution, 7) == "question text rubric model"


def run_all(sources, capsys):
    notebook = {"__name__": "__main__"}
    for number, source in enumerate(sources):
        linecache.cache[f"<cell {number}>"] = (0, None, source.splitlines(True), "")  # as Jupyter does
        exec(compile(source, f"<cell {number}>", "exec"), notebook)
    return re.findall(r"waiting for (.*)\.", capsys.readouterr().out)


def code_of(path):
    return [cell["source"] for cell in load(path)["cells"] if cell["cell_type"] == "code"]


@pytest.mark.parametrize(
    ("week", "waiting"),
    [
        (1, ["through_points"]),
        (2, []),
        (3, ["fit"]),
        (4, ["fuse, linked_convolution"]),
        (5, ["bank_convolution_backward"]),
        (6, ["learn"]),
    ],
)
def test_an_experiment_says_what_it_is_waiting_for(course, capsys, week, waiting):
    assert run_all(code_of(course / "student" / f"{NAMES[week - 1]}.ipynb"), capsys) == waiting


def test_an_experiment_waits_for_what_an_answer_calls(course, capsys):
    *cells, experiment = code_of(course / "student" / f"{NAMES[2]}.ipynb")
    answer = "def fit(X, labels, rng):\n    return calibrate([X[..., :2]], X)"
    assert run_all([*cells, answer, experiment], capsys) == ["calibrate"]


def test_everything_follows_a_subset_and_labels_may_be_in_any_language(course, tmp_path):
    text = (SOURCES / f"{HW1}.md").read_text(encoding="utf-8").replace("points: the output", "points: 출력")
    text = re.sub(r'(def check_absorb_scaling.*\n +""")', r"\1Größe 크기 ", text)
    (tmp_path / f"{HW1}.md").write_text(text, encoding="utf-8")
    write_course(tmp_path / f"{HW1}.md", tmp_path, SEED, None, verify=False, questions=[1, 4])

    student = load(tmp_path / "student" / f"{HW1}.ipynb")
    handed_out = "\n".join(cell["source"] for cell in student["cells"])
    assert re.findall(r"## Question (\d)", handed_out) == ["1", "4"]
    assert "of the 30 points" in handed_out and "# 출력" in handed_out and "Größe 크기" in handed_out
    assert (tmp_path / "quiz" / "key.html").read_text(encoding="utf-8").count("<article>") == 1

    whole = load(course / "solutions" / f"{HW1}.ipynb")
    stripped = {"cells": [cell | {"metadata": {}} for cell in whole["cells"]], "nbformat": 4}
    grader = Grader(tmp_path / "autograders" / f"{HW1}.zip", Limits(sandboxed=False))
    assert [question.name for question in grader.manifest.questions] == ["q1", "q4"]
    assert grader.manifest.questions[1].cases[0].label.startswith("Größe 크기")
    report = grader.grade(json.dumps(stripped).encode())
    assert report.scores(grader.manifest) == {"q1": 12, "q4": 18}


def test_a_correction_must_repeat_the_seed_and_the_questions(tmp_path):
    def make(seed, questions):
        write_course(SOURCES / f"{HW1}.md", tmp_path, seed, None, verify=False, questions=questions)
        return (tmp_path / "student" / f"{HW1}.ipynb").read_text(encoding="utf-8").count("## Question")

    assert make(SEED, [1, 2]) == 2
    with pytest.raises(FileExistsError, match="give the --seed that you gave then"):
        make(0, [1, 2])
    with pytest.raises(
        FileExistsError, match="--questions 1,2 to keep to them, or --questions 1,2,3,4,5,6,7"
    ):
        make(SEED, None)
    assert make(SEED, range(1, 8)) == make(SEED, None) == 7


def test_one_point_is_singular(tmp_path, capsys):
    (tmp_path / "one.md").write_text(ONE_POINT, encoding="utf-8")
    assert "(1 point)" in student_notebook(tmp_path / "one.md")
    assert "1 points" not in student_notebook(tmp_path / "one.md")
    checks.check(points=1)(lambda: None)
    assert capsys.readouterr().out.endswith("(1 point)\n")


def test_a_subset_is_of_one_assignment(tmp_path):
    with pytest.raises(ValueError, match="one assignment at a time"):
        write_course(SOURCES, tmp_path, SEED, None, questions=[1])
    assert numbers("1,2,4") == numbers("4, 1-2") == numbers("1 2 4") == {1, 2, 4}
    for text in ("1,,2", "3-1", "q1"):
        with pytest.raises(ArgumentTypeError):
            numbers(text)


def test_remaking_one_quiz_leaves_the_others(tmp_path):
    def sheets(*made):
        write_quiz(
            [read_source(SOURCES / f"{NAMES[i]}.md", SEED, "quiz", only) for i, only in made], tmp_path
        )
        pages = [(tmp_path / name).read_text(encoding="utf-8") for name in ("quiz.html", "key.html")]
        return [re.findall(r"(?s)<section.*?</section>", page) for page in pages]

    before = sheets((0, None), (1, None), (2, None))
    assert [len(page) for page in before] == [3, 3]
    assert sheets((1, None)) == before
    assert sheets((1, [5])) == [[page[0], page[2]] for page in before]
    assert sheets((1, None)) == before
