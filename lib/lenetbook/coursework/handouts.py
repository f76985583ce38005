"""Run `otter assign` on each source, to make its student notebook, solution and autograder."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
import otter.assign
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from .manifest import DEFAULT_SEED, Case, Manifest, Question, fingerprint
from .master import master_notebook, question_title
from .sandbox import PACKAGE
from .source import Source, find_sources, read_source

# What the bundled library needs on Gradescope, beyond what Otter installs.
REQUIREMENTS = ["numpy>=2.0", "matplotlib", "pillow", "threadpoolctl", "tqdm"]
ALL_PASSED = "from lenetbook.coursework.checks import failed\n\nassert not failed, failed"


def student_notebooks(sources: Path, out: Path, setup_cell: str | None = None) -> list[Path]:
    """Write only the student notebooks, for the default seed, into `out`."""
    written = []
    for path in find_sources(sources):
        source = read_source(path, DEFAULT_SEED)
        with _assigned(source, {"generate": False}) as made:
            notebook = _tidied(made / "student" / f"{source.name}.ipynb", source, setup_cell)
        written.append(_write(notebook, out / f"{source.name}.ipynb"))
    return written


def write_assignment(source: Source, out: Path, setup_cell: str | None = None) -> tuple[Path, Path]:
    """Write all three, each into its own folder of `out`, and return the autograder and the solution."""
    name = f"{source.name}.ipynb"
    autograder = out / "autograders" / f"{source.name}.zip"
    autograder.parent.mkdir(parents=True, exist_ok=True)
    with _assigned(source, {"generate": {"lang": "python"}, "requirements": REQUIREMENTS}) as made:
        student = _tidied(made / "student" / name, source, setup_cell)
        solution = _tidied(made / "autograder" / name, source, setup_cell)
        shutil.copyfile(next(made.glob("autograder/*.zip")), autograder)
    solution.cells = [cell for cell in solution.cells if not cell.source.startswith("**Your answer")]
    solution.cells.append(new_code_cell(ALL_PASSED, id="all-passed", metadata={"tags": ["otter_ignore"]}))
    _bundle_library(autograder)
    _manifest(source, student, solution).add_to(autograder)
    _write(student, out / "student" / name)
    return autograder, _write(solution, out / "solutions" / name)


@contextmanager
def _assigned(source: Source, settings: dict[str, object]) -> Iterator[Path]:
    """Otter empties the folders that it writes to, so it is given a temporary one."""
    with tempfile.TemporaryDirectory() as folder:
        master = Path(folder).resolve() / f"{source.name}.ipynb"
        nbformat.write(master_notebook(source, settings), master)
        otter.assign.main(str(master), str(master.parent / "made"), no_pdfs=True, no_run_tests=True)
        yield master.parent / "made"


def _tidied(path: Path, source: Source, setup_cell: str | None) -> NotebookNode:
    """Without Otter's locks and PDF marks, and with every test left until the whole notebook has run."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.otter = {"assignment_name": source.stamp}
    for cell in notebook.cells:
        cell.source = re.sub(r"<!-- (BEGIN|END) QUESTION -->\s*", "", cell.source)
        skipped = "otter_ignore" in cell.metadata.get("tags", [])
        cell.metadata = {"tags": ["otter_ignore"]} if skipped else {}
    notebook.cells = [cell for cell in notebook.cells if cell.source]
    if setup_cell:
        notebook.cells.insert(1, new_code_cell(setup_cell, metadata={"tags": ["otter_ignore"]}))
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"
    return notebook


def _write(notebook: NotebookNode, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def _bundle_library(autograder: Path) -> None:
    """Otter copies `files/` beside each submission, where `import lenetbook` finds it."""
    with zipfile.ZipFile(autograder, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(PACKAGE.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, f"files/lenetbook/{path.relative_to(PACKAGE).as_posix()}")


def _manifest(source: Source, student: NotebookNode, solution: NotebookNode) -> Manifest:
    questions = [
        Question(
            f"q{section.number}",
            question_title(section),
            section.points,
            [Case(test.label, test.points, test.hidden) for test in section.tests],
            section.text("rubric"),
            section.text("model"),
        )
        for section in source.questions
    ]
    solved = {cell.source for cell in solution.cells}
    blanks = [cell for cell in student.cells if cell.source not in solved]
    unneeded = [cell for cell in solution.cells if cell.metadata or cell.source.startswith("@check")]
    handout, idle = (
        [fingerprint(cell.source) for cell in cells] for cells in (student.cells, blanks + unneeded)
    )
    public = read_source(source.path, DEFAULT_SEED)
    return Manifest(source.stamp, public.stamp, source.title, questions, handout, idle)
