"""The released notebooks, unchanged and in full, in a Jupyter kernel that has today's library."""

import nbformat
import pytest
from nbclient import NotebookClient

from tests.slow.released.versions import TODAY, released_names

# It reads digits on other backgrounds on purpose, and the changelog says that `error_rate` now warns of that.
WARNINGS = {"17-whole-network": "this error rate is no fair test"}


def run_all(path, folder):
    """The code cells, with their outputs. An exception, or anything else on stderr, is a failure."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if cells:
        notebook.cells.insert(0, nbformat.v4.new_code_cell(TODAY.proof))
        client = NotebookClient(notebook, timeout=600, allow_errors=True, store_widget_state=False)
        client.execute(cwd=str(folder), env=TODAY.variables)
    faults = [
        f"{cell.source}\n-> {output.get('text') or (output.ename, output.evalue)}"
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    if warning := WARNINGS.get(path.stem):
        assert faults
        faults = [fault for fault in faults if f"UserWarning: {warning}" not in fault]
    assert not faults, "\n\n".join(faults)
    return cells


def ending_in(start, cells):
    return [cell for cell in cells if cell.source.splitlines()[-1].startswith(start)]


@pytest.mark.parametrize("name", released_names("chapters"))
def test_a_chapter_runs_with_its_claims_and_solutions_and_its_stubs_fail(old_notebooks, tmp_path, name):
    cells = run_all(old_notebooks / f"{name}.ipynb", tmp_path)
    stubs, solutions = ending_in("check(", cells), ending_in("assert check(", cells)
    assert len(stubs) == len(solutions) >= name[0].isdigit()
    for stub in stubs:
        assert stub.outputs[-1].data["text/plain"].startswith(("No answer yet", "Not yet")), stub.source


@pytest.mark.parametrize("name", released_names("assignments"))
def test_a_solved_assignment_runs_with_its_experiments_and_passes_its_checks(old_course, tmp_path, name):
    cells = run_all(old_course / "solutions" / f"{name}.ipynb", tmp_path)
    assert cells[-1].source.endswith("assert not failed, failed")
