"""An assignment's notebooks: the student's, and the solution. Each cell's metadata says what the cell is."""

from collections.abc import Iterator
from pathlib import Path

from lenetbook.book.cells import names, under
from lenetbook.book.notebook import FOLDED, Json, code_cell, document, markdown_cell
from lenetbook.files import write_atomically

from .checks import in_points
from .manifest import DEFAULT_SEED, EXPERIMENT
from .source import Paper, Source, Task, find_sources, read_source

IMPORTS = "import numpy as np\n\nfrom lenetbook.coursework.checks import check, expect, read_hand, require"
ALL_PASSED = "from lenetbook.coursework.checks import failed\n\nassert not failed, failed"
READY = "from lenetbook.coursework.waiting import ready\n\n"
UNGRADED = ["otter_ignore"]
HOW_IT_WORKS = """\
### How this works

- Replace each `...` with your answer, and run the check below it. Most of the {points:g} points come from
  hidden tests of the same specification on other inputs, so read each specification closely.
- Write your functions with NumPy alone. One that calls `lenetbook`, PyTorch or SciPy earns nothing, unless
  the question allows it.
- Give hand calculations to three decimal places where they are not exact.
- Cells that begin `# Experiment` use your answers, and are skipped in grading. Keep answers out of them.
- Hand in this `.ipynb` file alone, under any name.

This notebook is `{stamp}`. Leave that in: it tells the grader which numbers you were given."""
SOME_QUESTIONS = " It sets only some of the assignment's questions, so their numbers may skip."
PROMPT = "**Your answer to question {number}.**\n\n*Double-click, and write here.*"
LEADS = {"rubric": "Your answer is marked on:\n\n", "working": "**Working.** ", "model": "**Model answer.** "}


def student_notebook(path: Path, setup_cell: str | None = None) -> str:
    """The public edition."""
    source = read_source(path, DEFAULT_SEED)
    return _document(source, _cells(source.paper(), setup_cell))


def student_notebooks(sources: Path, out: Path, setup_cell: str | None = None) -> list[Path]:
    """Write only the public edition's student notebooks into `out`."""
    paths = find_sources(sources)
    return [_write(out / f"{path.stem}.ipynb", student_notebook(path, setup_cell)) for path in paths]


def write_assignment(source: Source, out: Path, setup_cell: str | None = None) -> tuple[Path, Path]:
    """Write all three, each into its own folder of `out`, and return the autograder and the solution."""
    from .export import write_autograder  # needs the `grading` extra, which the notebooks do not

    student, solution = (_cells(source.paper(solved), setup_cell) for solved in (False, True))
    solution.append(code_cell(ALL_PASSED, lenetbook={"role": "check"}, tags=UNGRADED))
    autograder, name = out / "autograders" / f"{source.name}.zip", f"{source.name}.ipynb"
    write_autograder(source, student, solution, autograder)
    _write(out / "student" / name, _document(source, student))
    return autograder, _write(out / "solutions" / name, _document(source, solution))


def _write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.encode())
    return path


def _document(source: Source, cells: list[Json]) -> str:
    fields = {"stamp": source.stamp, "questions": [question.number for question in source.questions]}
    return document(cells, lenetbook=fields, otter={"assignment_name": source.stamp})


def _cells(paper: Paper, setup_cell: str | None) -> list[Json]:
    introduction = paper.opening[:1] if paper.opening and paper.opening[0][0] == "text" else []
    rules = HOW_IT_WORKS.format(points=paper.points, stamp=paper.stamp)
    rules += SOME_QUESTIONS if paper.tasks[-1].number > len(paper.tasks) else ""
    top = "\n\n".join([f"# {paper.title}", *(text for _, text in introduction), rules])
    cells = [_cell("text", top)]
    if setup_cell:
        cells.append(code_cell(setup_cell, lenetbook={"role": "setup"}, tags=UNGRADED, **FOLDED))
    cells.append(_cell("given", f"# {paper.stamp}\n{IMPORTS}"))
    cells += [_cell(role, text) for role, text in paper.opening[len(introduction) :]]
    asked: set[str] = set()  # the names that the answers so far define
    for task in paper.tasks:
        cells += _question(task, asked, paper.solved)
    return cells


def _question(task: Task, asked: set[str], solved: bool) -> Iterator[Json]:
    yield _cell("question", f"## {task.title} ({in_points(task.points)})", question=task.number)
    last_rubric = max((place for place, (role, _) in enumerate(task.parts) if role == "rubric"), default=None)
    for place, (role, text) in enumerate(task.parts):
        if role in ("answer", "hand"):
            asked |= names(text)[0]
        if role == "experiment" and (needs := sorted(names(text)[1] & asked)):
            text = READY + under(f"if ready({', '.join(map(repr, needs))}):", text)
        yield _cell({"hand": "answer", "checks": "check"}.get(role, role), text, question=task.number)
        if place == last_rubric and not solved:
            yield _cell("written", PROMPT.format(number=task.number), question=task.number)


def _cell(role: str, text: str, **place: int) -> Json:
    fields = {"role": role, **place}
    if role == "experiment":
        return code_cell(EXPERIMENT + text, lenetbook=fields, tags=UNGRADED)
    if role in ("given", "answer", "check"):
        return code_cell(text, lenetbook=fields)
    return markdown_cell(LEADS.get(role, "") + text, lenetbook=fields)
