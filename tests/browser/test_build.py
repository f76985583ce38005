"""What the build refuses, and how its cache names things."""

import pytest

from tests.browser import specimens
from web.live import slots, tools, verify

CAUSES = {
    "earlier": ("Specimen()", "NameError: name 'Specimen' is not defined"),
    "plots": ("import matplotlib", "No module named 'matplotlib'"),
    "trimmed": ("import xml", "No module named 'xml'"),
    "greedy": ("from lenetbook import mnist\nmnist.load()", "not all of MNIST"),
    "foreign": ("import ipywidgets\nipywidgets.IntSlider()", "only a subclass of"),
    "plain": ("1 + 1", "ends in int"),
}


def test_cells_that_cannot_run_in_the_browser_are_rejected_by_chapter_and_cause():
    cells = {"sound": [specimens.WIDGET]} | {chapter: [code] for chapter, (code, _) in CAUSES.items()}
    with pytest.raises(ValueError, match="cannot run in the browser") as refusal:
        verify.widget_cells(cells)
    faults = dict(fault.split(":", 1) for fault in str(refusal.value).split("\n\n"))
    assert faults.keys() == CAUSES.keys()
    for chapter, (_, cause) in CAUSES.items():
        assert cause in faults[chapter]
    verify.widget_cells({"sound": [specimens.WIDGET]})


def test_an_exercise_must_end_in_its_check():
    with pytest.raises(ValueError, match="must end in check"):
        slots.exercise("answer = ...")


def test_a_folder_is_built_once_for_its_inputs_and_never_left_half_built(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "CACHE", tmp_path)

    def fail(folder):
        raise OSError("interrupted")

    with pytest.raises(OSError, match="interrupted"):
        tools.cached("kind", {"a": b"1"}, fail)
    first = tools.cached("kind", {"a": b"1"}, lambda folder: (folder / "made").touch())
    assert (first / "made").exists()
    assert tools.cached("kind", {"a": b"1"}, fail) == first
    assert tools.cached("kind", {"a": b"2"}, lambda folder: None) != first
