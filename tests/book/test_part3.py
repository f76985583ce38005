"""The numbers that the widgets of Part III show."""

import re

import numpy as np
import pytest

from lenetbook import LeNet5, experiments, mistakes, mnist
from lenetbook.distort import distort
from lenetbook.lenet5 import PRETRAINED
from lenetbook.widgets.distortion import Distorter
from lenetbook.widgets.gradient_flow import GradientFlow
from lenetbook.widgets.gradient_terms import GradientTerms
from lenetbook.widgets.modernise import OneChange
from lenetbook.widgets.parts.mosaic import tiled


def test_tiles_run_along_rows_and_the_last_row_is_filled_up():
    maps = np.arange(1, 4)[:, None, None] * np.ones((1, 2), int)
    assert tiled(maps, 2).tolist() == [[1, 1, 2, 2], [3, 3, 0, 0]]


@pytest.mark.parametrize(("mode", "name", "size"), [(0, "weight", 3), (1, "input", 6)])
def test_every_sum_of_terms_equals_the_nudge_and_the_picked_cell(mode, name, size):
    widget = GradientTerms()
    widget.act("of", mode)
    for cell in np.ndindex(size, size):
        widget.act(name, cell)
        total = re.search(r"<mark>(.*?)</mark>", widget.html)[1]
        assert f"changes by <b>{total}</b>" in widget.html
        assert re.search(r'aria-label="dE/d[wx]".*?lw-marked[^>]*>(.*?)<', widget.html)[1] == total


@pytest.mark.parametrize(("cell", "terms"), [((0, 0), 1), ((2, 3), 9), ((5, 2), 3)])
def test_an_input_has_a_term_for_each_window_that_covers_it(cell, terms):
    widget = GradientTerms()
    widget.act("of", 1)
    widget.act("input", cell)
    assert widget.html.count("δ<sub>") == terms


def test_the_flow_uses_the_readers_network_and_the_chosen_label():
    net = LeNet5(seed=5)
    widget = GradientFlow(net)
    widget.act("trained", 1)
    widget.act("claim", 3)  # the menu starts with "the true one"
    widget.act("layer-C3")
    assert f"±{abs(net.gradient_maps(widget.image, 2)['C3']).max():.2g}" in widget.html
    assert f"±{abs(net.gradients(widget.image, 2)[1]['C3.weight']).max():.2g}" in widget.html


def test_play_sends_values_to_the_output_and_then_gradients_to_the_input():
    widget = GradientFlow().set(step=0, play=True)
    seen = [(widget.layer, widget.backwards)]
    while widget.playing:
        assert ("Arriving" in widget.html) == (widget.backwards and widget.layer != "output")
        widget.act("tick")
        seen.append((widget.layer, widget.backwards))
    layers = ["input", "C1", "S2", "C3", "S4", "C5", "F6", "output"]
    assert seen == [(layer, False) for layer in layers[1:]] + [(layer, True) for layer in layers[::-1]]


def test_the_distorter_reads_the_distorted_digit():
    widget = Distorter()
    widget.act("undo")
    assert "paper: 7, right" in widget.html
    widget.act("rotation", 90)
    assert f"paper: {widget.net.predict(distort(widget.image, rotation=90))}, <b>wrong</b>" in widget.html


@pytest.mark.parametrize("name", PRETRAINED)
def test_the_recorded_mistakes_are_those_of_the_shipped_weights(name):
    found, recorded = mistakes.find(LeNet5.pretrained(name), *mnist.load("test")), mistakes.load(name)
    assert np.array_equal(found.indices, recorded.indices), "run: python -m bench.record mistakes"
    assert np.array_equal(found.images, recorded.images) and np.array_equal(found.labels, recorded.labels)
    assert np.allclose(found.penalties, recorded.penalties, atol=0.01)


def test_one_change_gives_no_result_away_before_its_change_is_made():
    widget = OneChange()
    assert "1.13%" in widget.html and "0.81%" not in widget.html
    dots = [widget.set(change=step).overview().count("h.01") for step in range(7)]
    assert dots == [dots[0] * count for count in range(1, 8)]


def test_one_change_shows_every_seed_before_and_after():
    widget, study = OneChange(), experiments.load("modernise")
    widget.act("change", 4)
    for entry in study[3:5]:
        assert ", ".join(f"{100 * error:.2f}" for error in entry.final) in widget.html
    assert "61,706" in widget.html and "<b>dense output</b></mark>, SGD," in widget.html
