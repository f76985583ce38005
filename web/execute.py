"""Run each chapter once, and keep its outputs until its code changes, or a module that it used."""

import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from lenetbook.book.cells import guarded
from lenetbook.book.guards import STRICT
from lenetbook.book.notebook import WIDGET, Json, Outputs
from lenetbook.book.source import PACKAGE, Code, code_cells, read
from lenetbook.files import write_atomically
from web import figures
from web.live import tools

ROOT = Path(__file__).parents[1]
CACHE = ROOT / "_build" / "outputs"
CELL_SECONDS = 600
IMPORTED = Code("print(*__import__('sys').modules)", tags=[])


@cache
def environment() -> str:
    """What any chapter may depend on: the installed packages, the data and the widgets' front end."""
    installed = sorted(f"{package.name} {package.version}" for package in distributions())
    files = tools.read(PACKAGE, "data/**/*", "widgets/*.css", "widgets/*.js")
    files |= tools.read(ROOT, "web/execute.py")
    return tools.digest(files | {"installed": repr(installed).encode()})


def outputs(chapter: Path) -> Outputs:
    cells = list(code_cells(read(chapter)))
    if not cells:
        return []
    key = tools.digest({environment(): repr([*guarded(cells)]).encode()})
    path = CACHE / f"{chapter.stem}.{key}.json"
    saved = json.loads(path.read_bytes()) if path.exists() else {}
    sources = tools.read(PACKAGE.parent, f"{PACKAGE.name}/**/*.py")  # now, since they may be edited meanwhile
    if not saved or saved["library"] != tools.version_of(saved["modules"], sources):
        *results, (imported,) = run(chapter.name, [*cells, IMPORTED])
        modules = [name for name in imported["text"].split() if name.partition(".")[0] == PACKAGE.name]
        saved = {"outputs": results, "modules": modules, "library": tools.version_of(modules, sources)}
        CACHE.mkdir(parents=True, exist_ok=True)
        for stale in CACHE.glob(f"{chapter.stem}.*"):
            stale.unlink()
        write_atomically(path, json.dumps(saved).encode())
    return saved["outputs"]


def run_all(chapters: Sequence[Path]) -> dict[Path, Outputs]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        results = dict(zip(chapters, pool.map(outputs, chapters), strict=True))
    for chapter, shown in results.items():
        figures.require_captions(chapter, shown)
    return results


def run(name: str, cells: list[Code]) -> Outputs:
    print(f"Running {name}", flush=True)
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, guarded(map(judged, cells))))
    )
    client = NotebookClient(
        notebook,
        timeout=CELL_SECONDS,
        startup_timeout=CELL_SECONDS,
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
    )
    # Chapters run side by side, so each keeps to one thread.
    variables = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", STRICT: "1"}
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), variables["PATH"]])
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            client.execute(cwd=folder, env=variables)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise ValueError(f"{name}: {error}") from None
    for cell, executed in zip(cells, notebook.cells, strict=True):
        for output in executed.outputs:
            if problem := fault(output):
                raise ValueError(f"{name}: this cell {problem}\n\n{cell.source}")
    return [cell.outputs for cell in notebook.cells]


def judged(cell: Code) -> Code:
    """A solution must pass its check, and an exercise as it is set must not. The verdict is still shown."""
    if not cell.ends_in_check:
        return cell
    body, _, last = cell.source.rpartition("\n")
    complaint = f"this is {'a solution' if cell.is_solution else 'an exercise'}, but its check says: "
    judgement = f"assert bool(_verdict) == {cell.is_solution}, {complaint!r} + repr(_verdict)"
    return replace(cell, source=f"{body}\n_verdict = {last}\n{judgement}\n_verdict")


def fault(output: Json) -> str | None:
    data = output.get("data", {})
    if output.get("name") == "stderr":
        return f"gave a warning: {output['text']}"
    if "image/png" in data and not output["metadata"].get("image/png", {}).get("alt"):
        return "shows a figure without a text alternative; end it with plots.show(figure, alt)"
    if WIDGET in data and "text/html" not in data:
        return "shows a widget that the published page cannot run; subclass lenetbook.widgets.base.Widget"
    return None
