"""The numbers that the widgets of Part III show."""

import re

import numpy as np
import pytest

from lenetbook import LeNet5, experiments, mistakes, mnist
from lenetbook.curvature import diagonal_curvature
from lenetbook.distort import distort
from lenetbook.lenet5 import PRETRAINED
from lenetbook.optim import SGD
from lenetbook.train import train_step
from lenetbook.widgets.distortion import Distorter
from lenetbook.widgets.gradient_flow import GradientFlow
from lenetbook.widgets.gradient_terms import GradientTerms
from lenetbook.widgets.live_training import LOSS, LiveTraining
from lenetbook.widgets.mistakes import MistakeBrowser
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
    widget.act("show-C3")
    assert f"±{abs(net.gradient_maps(widget.image, 2)['C3']).max():.2g}" in widget.html
    assert f"±{abs(net.gradients(widget.image, 2)[1]['C3.weight']).max():.2g}" in widget.html


def test_live_training_is_the_librarys_training_and_averages_400_digits():
    widget, net, steps = LiveTraining(), LeNet5(0), []
    images, labels = mnist.sample("train")
    for start in range(0, 480, 16):
        widget.step()
        steps.append(
            train_step(net, SGD(0.002), images[start : start + 16], labels[start : start + 16], LOSS)
        )
    assert all(np.array_equal(net.params[name], widget.net.params[name]) for name in net.params)
    assert np.allclose(widget.averages()[-1, :2], np.mean(steps[-25:], axis=0) * [1, 100 / 16])


def test_the_curvature_measured_in_pieces_is_that_of_the_whole():
    widget = LiveTraining()
    pieces = widget.curvature()
    with pytest.raises(StopIteration) as finished:
        while True:
            next(pieces)
    for name, whole in diagonal_curvature(widget.net, widget.images[:96]).items():
        assert np.allclose(finished.value.value[name], whole, rtol=1e-3)


@pytest.mark.parametrize(("init", "learns"), [(0, True), (1, False)])
def test_live_training_with_the_papers_rates_learns_only_from_our_start(init, learns):
    widget = LiveTraining()
    widget.act("init", init)
    widget.act("per_weight", 1)
    widget.act("play")
    while widget.playing:
        widget.step()
    widget.refresh()
    assert "9,600 patterns seen" in widget.html and "tick" not in widget.controls
    assert (widget.averages()[-1, 2] < 12) == learns
    assert ("Worse than at the start" in widget.html) != learns


def test_the_literal_start_stalls_for_a_pass_and_then_learns_at_one_rate():
    widget = LiveTraining()
    widget.act("init", 1)
    for _ in range(400):
        widget.step()
    assert widget.averages()[99, 2] > 80 and widget.averages()[-1, 2] < 40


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


def test_the_browser_shows_the_readers_own_mistakes():
    net, (images, labels) = LeNet5(seed=1), mnist.load("test")
    widget = MistakeBrowser(net)
    widget.act("cell", (3, 4))
    index = int(re.search(r"No\. (\d+)", widget.html)[1])
    assert f"{round(10_000 * net.error_rate(images, labels)):,} mistakes, the first 150" in widget.html
    assert f"Labelled {labels[index]}, read as <b>{net.predict(images[index])}</b>" in widget.html


def test_one_change_shows_every_seed_before_and_after():
    widget, study = OneChange(), experiments.load("modernise")
    widget.act("change4")
    for entry in study[3:5]:
        assert ", ".join(f"{100 * error:.2f}" for error in entry.final) in widget.html
    assert "61,706" in widget.html and "Optimiser: SGD;" in widget.html
