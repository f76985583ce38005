"""A reader's own copies of the notebooks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from lenetbook.book.notebook import convert
from lenetbook.book.source import PACKAGE, chapter_files
from lenetbook.coursework.handouts import student_notebook
from lenetbook.coursework.source import find_sources


def write_copies(folder: Path) -> tuple[list[Path], list[Path]]:
    """Write every notebook that is not there yet. Returns those written and those kept."""
    sources = _assignment_sources()
    makers: dict[Path, Callable[[], str]] = {
        folder / f"{path.stem}.ipynb": partial(convert, path, site="." if sources else "")
        for path in chapter_files()
    }
    for path in sources:
        makers[folder / "assignments" / f"{path.stem}.ipynb"] = partial(student_notebook, path)
    kept = [target for target in makers if target.exists()]
    written = [target for target in makers if target not in kept]
    for target in written:
        text = makers[target]()
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    return written, kept


def _assignment_sources() -> list[Path]:
    """They hold the solutions, so only a clone has them: the library's own, or the one that we are in."""
    for clone in (PACKAGE.parents[1], Path.cwd()):
        if (clone / "lib" / "lenetbook").is_dir() and (clone / "assignments").is_dir():
            return find_sources(clone / "assignments")
    return []
