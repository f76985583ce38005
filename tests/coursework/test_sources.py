"""A source means the same however it was saved, and anything else is an error with its line."""

import re

import pytest

from lenetbook.coursework.rubric import criteria
from lenetbook.coursework.source import read_source
from tests.coursework.making import HW1, NAMES, SOURCES

SOURCE = '''\
# Trial

An introduction.

## Question 1. By hand

```python numbers
a, b = rng.integers(2, 99, 2)
```

Add << a >> and << b >>.

```python hand
total = a + b  # 3 points: the total
```

```markdown working
Secretly << a + b >>.
```

## Question 2. In code

- Double it.

```python answer
def double(x):
    # BEGIN SOLUTION
    return 2 * x  # secretly
    # END SOLUTION
```

```python checks
@check(points=2)
def check_double(double):
    """One"""
    expect(double(1), 2)


@hidden(points=5)
def secretly(double):
    """Seven"""
    expect(double(7), 14)
```

## Question 3. In words

```text
A listing.
```

```markdown rubric
- **4 points** for a reason,
  and its limits.
- **1 point** for an example.
```

```markdown model
Secretly, because.
```
'''


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "trial.md").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_source(tmp_path / "trial.md", 1, **options)

    return read


def test_the_students_paper_holds_only_what_is_theirs(read):
    source = read(SOURCE)
    assert [question.points for question in source.questions] == [3, 7, 5]
    lines = criteria(source.questions[2].text("rubric"))
    assert lines == [(4, "**4 points** for a reason,\n  and its limits."), (1, "**1 point** for an example.")]
    total = str(source.questions[0].values[0].answer)
    assert not re.search(rf"(?i)secretly|SOLUTION|\b{total}\b", repr(source.paper()))
    assert repr(source.paper(solved=True)).lower().count("secretly") == 3
    assert ("answer", "def double(x):\n    ...") in source.paper().tasks[1].parts


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", " \n"),
        ("\n", "\t\u00a0\r\n"),
        ("\n", "\r"),
        (" ", "\u00a0"),
        ("# Trial", "\ufeff\n# Trial"),
        ("# Trial", "---\nauthor: x\n---\nTrial\n====="),
        (r"(Question \d)\.", r"\1:"),
        (r"## Question (\d)\.", r"##  question \1 –"),
        ("Question 3", "Question 9"),
        (r"```(?!text|\n\n```markdown rubric)", "~~~"),
        (r"```(?!text|\n\n```markdown rubric)", "`````"),
        ("```python ", "``` Python  "),
        (r"- \*\*", "* **"),
        ("  # 3 points: ", " #3 points:"),
        ("\n\\Z", ""),
    ],
)
def test_harmless_variation_changes_nothing(read, old, new):
    varied = re.sub(old, new, SOURCE)
    assert varied != SOURCE
    got, clean = read(varied), read(SOURCE)
    assert (got.paper(), got.paper(solved=True)) == (clean.paper(), clean.paper(solved=True))
    assert [question.tests for question in got.questions] == [question.tests for question in clean.questions]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("markdown working", "markdown workings", 17, "use `markdown working`"),
        ("markdown working", "markdown", 17, "no kind of block"),
        ("markdown working", "text working", 17, "no kind of block"),
        ("markdown working", "", 17, "lacks a name"),
        ("```markdown model", "``markdown model", 57, "not read as a fence"),
        ("```markdown model", "    ```markdown model", 57, "not read as a fence"),
        ("```markdown model", "<div>\n```markdown model", 58, "not read as a fence"),
        ("```python answer", "  ```python answer", 25, "inside a list"),
        ("A listing.\n```", "A listing.", 47, "still open at line 50"),
        ("because.\n```", "because.", 57, "never closed"),
        ("python answer", "python", 27, "would be handed out"),
        ("python checks", "python experiment", 39, "would be handed out"),
        ("python numbers", "python", 13, "needs a `python numbers`"),
        ("## Question 2. ", "### Question 2. ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "##Question 2. ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "## Qestion 2. ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "## Question two. ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "## 2. ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "**Q2.** ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "Question 2. ", 21, "## Question 3. Topic"),
        ("## Question 2. ", "", 45, "is a heading missing"),
        ("## Question 1. ", "", 7, "belongs under"),
        ("## Question 3. ", "## Question 3. Empty\n\n## Question 4. ", 45, "no points"),
        ("# Trial", "Trial", 1, "starts with a `# title`"),
        ("# 3 points:", "# 3 marks:", 14, "name = expression"),
        ("total = a + b", "total = a + c", 14, "NameError"),
        ("total = a + b", "total = 'many'", 14, "not a number"),
        ("a, b = rng", "pass\na, b = random", 9, "NameError"),
        ("Add << a >>", "Now\nadd << c >>", 12, "'c' is undefined"),
        ("Double it", "Double << a >>", 23, "needs a `numbers` block"),
        ("- **1 point**", "- 1 point", 54, "4 points"),
        ("- **1 point**", "- **1.5 points**", 54, "4 points"),
        ("- **1 point**", "  - **1 point**", 54, "4 points"),
        ("- **1 point**", "And 1 point", 54, "4 points"),
        ("    # END SOLUTION\n", "", 27, "has no `# END SOLUTION`"),
        ("    # BEGIN SOLUTION\n", "", 28, "has no `# BEGIN SOLUTION`"),
        ("# END SOLUTION", "# BEGIN SOLUTION", 29, "has not ended"),
        ("# BEGIN SOLUTION", "# begin solution", 27, "expected `# BEGIN SOLUTION`"),
        ("# BEGIN SOLUTION", "# BEGIN SOLUTOIN", 27, "expected `# BEGIN SOLUTION`"),
        ("# BEGIN SOLUTION\n    return 2 * x  # secretly\n    # END SOLUTION", "return x", 25, "whole"),
        ("@hidden(points=5)", "@hiden(points=5)", 39, "not `@hiden"),
        ("@hidden(points=5)", "", 40, "nothing uses secretly"),
        ("limits.\n-", "limits. -", 53, "4 points"),
        ("@hidden(points=5)", "@hidden", 39, "not `@hidden"),
        ("@hidden(points=5)", "@hidden(point=5)", 39, "points=3"),
        ("expect(double(7), 14)", "expect(double(7), 14", 42, "SyntaxError"),
    ],
)
def test_a_fault_is_named_with_its_line(read, old, new, line, cause):
    assert old in SOURCE
    with pytest.raises(ValueError, match=rf"trial\.md, line {line}: .*{re.escape(cause)}"):
        read(SOURCE.replace(old, new))


def test_a_source_with_no_points_or_in_another_encoding_is_refused(read):
    with pytest.raises(ValueError, match="line 3: there are no points"):
        read(SOURCE.partition("## ")[0])
    with pytest.raises(ValueError, match="line 3: this is not UTF-8"):
        read(SOURCE.replace("An intro", "Ün intro").encode("cp1252"))


def test_a_lost_heading_between_two_code_questions_is_noticed(read):
    second = SOURCE[SOURCE.index("- Double it") : SOURCE.index("## Question 3")]
    assert read(SOURCE.replace("## Question 3", f"{second}## Question 3")).questions[1].points == 14
    with pytest.raises(ValueError, match="expected question 3, not 4"):
        read(SOURCE.replace("## Question 3", f"{second}## Question 4"))


def test_single_lines_and_prompts_are_blanked(read):
    lines = (
        'y, z = x, x  # SOLUTION\n    print(y)  # SOLUTION NO PROMPT\n    """ # BEGIN PROMPT\n    w = ...\n'
    )
    source = read(SOURCE.replace("# BEGIN SOLUTION", f'{lines}    """  # END PROMPT\n    # BEGIN SOLUTION'))
    assert ("answer", "def double(x):\n    y, z = ...\n    w = ...\n    ...") in source.paper().tasks[1].parts


@pytest.mark.parametrize(("week", "seed"), [(2, 700091), (4, 700103), (6, 700147)])
def test_the_quiz_never_repeats_the_homework(week, seed):
    homework, quiz = (
        read_source(SOURCES / f"{NAMES[week - 1]}.md", seed, use) for use in ("assignment", "quiz")
    )
    for old, new in zip(homework.questions[:2], quiz.questions[:2], strict=True):
        assert old.text("text") != new.text("text")
        assert sum(a == b for a, b in zip(old.values, new.values, strict=True)) <= len(old.values) / 2


def test_a_calculation_whose_numbers_are_fixed_is_not_asked_again(read):
    assert not read(SOURCE.replace("rng.integers(2, 99, 2)", "2, 3"), purpose="quiz").questions[0].values


def test_editions_keep_the_stamps_that_notebooks_were_handed_out_with():
    stamps = [read_source(SOURCES / f"{name}.md", 482913).stamp[-8:] for name in NAMES]
    assert stamps == ["ee308361", "cc7025bc", "c640b544", "06fa22d1", "51db6b8a", "481edf8d"]


@pytest.mark.parametrize(
    ("week", "chosen"), [(1, [1, 2, 3]), (2, [1, 2, 5]), (2, [7]), (3, [3, 4]), (4, [1, 2, 4]), (5, [4, 8])]
)
def test_a_subset_keeps_its_numbers_and_the_stamp(week, chosen):
    path = SOURCES / f"{NAMES[week - 1]}.md"
    whole, subset = read_source(path, 3), read_source(path, 3, questions=chosen)
    assert subset.stamp == whole.stamp
    assert subset.questions == [whole.questions[number - 1] for number in chosen]


@pytest.mark.parametrize(
    ("week", "chosen", "enough"),
    [(1, [7], "6,7"), (3, [8], "3,4,5,6,7,8"), (4, [6], "4,6"), (5, [8], "4,8"), (6, [8], "4,5,6,7,8")],
)
def test_a_subset_that_lacks_what_it_needs_is_refused(week, chosen, enough):
    with pytest.raises(ValueError, match=f"question {chosen[0]} needs question .*--questions {enough},"):
        read_source(SOURCES / f"{NAMES[week - 1]}.md", 3, questions=chosen)


def test_a_subset_must_name_real_questions(read):
    with pytest.raises(ValueError, match="has questions 1 to 7"):
        read_source(SOURCES / f"{HW1}.md", 3, questions=[1, 8])
    with pytest.raises(ValueError, match="expected question 3, not 9"):
        read(SOURCE.replace("Question 3", "Question 9"), questions=[3])
