"""The numbers that the widgets of chapters 5 to 8 show."""

import re

import numpy as np
import pytest

from lenetbook import inputs, mlp, toy
from lenetbook.convolution import convolve
from lenetbook.gradcheck import numeric_gradient
from lenetbook.widgets.blueprint import Blueprint
from lenetbook.widgets.bumps import CURVES, Bumps
from lenetbook.widgets.bumps import X as ACROSS
from lenetbook.widgets.overfit import Overfit, mislabelled_moons
from lenetbook.widgets.parts import reach
from lenetbook.widgets.parts.node_maps import corner
from lenetbook.widgets.playground import EXPERIMENTS, SIDE, Playground
from lenetbook.widgets.preparation import Preparation
from lenetbook.widgets.race import RATES, Race
from lenetbook.widgets.sharing import Sharing, parameters, weight_matrix


@pytest.mark.parametrize("name", toy.NAMES)
def test_toy_sets_are_balanced_and_inside_the_picture(name):
    X, labels = toy.points(name, 200)
    assert X.shape == (200, 2) and labels.sum() == 100
    assert np.abs(X).max() < toy.REACH


def test_an_unknown_toy_set_is_refused():
    with pytest.raises(ValueError, match="xor, circles, moons, spirals"):
        toy.points("squares", 10)


@pytest.mark.parametrize("data", [0, 1, 2])
def test_the_playground_learns_and_its_picture_agrees_with_its_score(data):
    widget = Playground()
    widget.act("data", data)
    widget.advance(150)
    assert widget.history[-1].validation_error < 0.03
    X, labels = widget.sets[1]
    columns, rows = np.clip((X + toy.REACH) / (2 * toy.REACH) * SIDE, 0, SIDE - 1).astype(int).T
    colours = widget.maps()[-1].reshape(SIDE, SIDE)[rows, columns]
    assert np.mean((colours > 0) == labels) > 0.95


def test_a_full_batch_pass_is_one_step_down_the_gradient():
    widget = Playground()
    widget.act("batch", 3)
    X, y = widget.patterns[0]
    expected = [u - 0.03 * numeric_gradient(lambda: mlp.loss(widget.run(X), y), u) for u in widget.U]
    widget.act("step")
    assert all(np.allclose(got, wanted) for got, wanted in zip(widget.U, expected, strict=True))


def test_reset_repeats_a_run_and_a_new_start_does_not():
    widget, runs = Playground(), []
    for control in ("reset", "reset", "reseed"):
        widget.act(control)
        widget.advance(3)
        runs.append(widget.history)
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("tau_h", ["identity", "relu"])
@pytest.mark.parametrize("gain", [1, 10])
def test_the_wildest_settings_do_not_overflow(tau_h, gain):
    widget = Playground()
    widget.tau_h, widget.depth, widget.gain, widget.rate, widget.products = tau_h, 4, gain, 3, True
    widget.widths = [8] * 4
    widget.reset()
    for _ in range(10):
        widget.advance(5)
        assert all(np.isfinite(layer).all() for layer in widget.maps())
        widget.act("reseed")


@pytest.mark.parametrize("number", range(len(EXPERIMENTS)), ids=list(EXPERIMENTS))
def test_an_experiment_is_the_same_whatever_came_before(number):
    fresh, used = Playground(), Playground()
    for name in ("data", "noise", "depth", "tau_h", "gain", "rate", "batch"):
        used.act(name, used.controls[name].extremes[-1])
    for name in ("products", "show_validation", "add1", "remove4", "reseed", "node-1-0", "play", "tick"):
        used.act(name, True)
    for widget in (fresh, used):
        widget.act("experiment", number)
        widget.act("step")
    assert fresh.history == used.history
    assert fresh.html == re.sub("<option[^>]*>Your own settings</option>", "", used.html)


def test_the_menu_never_names_an_experiment_that_was_changed_and_keeps_the_readers_own():
    widget = Playground()
    widget.act("add1")
    assert re.search("selected[^>]*>Your own settings", widget.html)
    widget.act("experiment", 1)
    assert len(widget.U[0]) == 2
    widget.act("experiment", len(EXPERIMENTS))
    assert len(widget.U[0]) == 5


def test_pointing_at_a_node_lights_the_edges_that_reach_it():
    widget = Playground()
    for layer, j, reads in [(0, 1, 0), (1, 3, 2), (2, 1, 4), (3, 0, 3)]:
        widget.hover(f"node-{layer}-{j}")
        (path,) = re.findall(r'<path d="([^"]*)"[^>]*stroke-width="8" opacity="0.3"', widget.html)
        ends = [tuple(map(int, curve.split()[-2:])) for curve in path.split("M")[1:]]
        x, y = corner((2, 4, 3, 1), layer, j)
        assert ends == [(round(x), round(y + 24))] * reads


def test_pointing_at_a_layer_of_the_blueprint_shows_its_field():
    widget = Blueprint()
    widget.hover("layer-C3")
    assert "<mark>14×14</mark>" in widget.html and widget.layer == "C1"


def test_a_bump_is_the_chapters_formula_and_can_be_dragged():
    widget = Bumps()
    widget.act("flatten")
    widget.act("height", 0.7)
    expected = 0.7 * (mlp.sigmoid(50 * (ACROSS - 1)) - mlp.sigmoid(50 * (ACROSS - 2)))
    assert np.allclose(widget.run().o[:, 0], expected)
    widget.act("drag", widget.controls["drag"].extremes[-1])
    assert widget.chosen == 4 and widget.heights == pytest.approx([0, 0.7, 0, -1.2], abs=0.02)


@pytest.mark.parametrize("curve", range(len(CURVES)))
def test_more_bumps_come_closer(curve):
    widget, distances = Bumps(), []
    widget.act("curve", curve)
    for count in (4, 8, 16, 32):
        distances.append(widget.set(count=count).distance())
    assert distances == sorted(distances, reverse=True) and distances[-1] < 0.03


@pytest.mark.parametrize(("layer", "side"), list(enumerate([5, 6, 14, 16, 32, 32, 32])))
def test_the_blueprints_field_grows_with_depth_and_holds_the_chosen_pixel(layer, side):
    widget = Blueprint()
    widget.act("layer", layer)
    assert f"<mark>{side}×{side}</mark>" in widget.html
    for pixel in [(0, 0), (11, 20), (31, 4)]:
        assert ("pixel" in widget.controls) == (side < 32)
        widget.pixel = pixel
        node = widget.nearest(widget.layer) if side < 32 else (0, 0)
        seen = reach.field(widget.net, (widget.layer, 0, *node))["input"]
        assert widget.field() == seen.box and pixel[0] in seen.rows and pixel[1] in seen.columns
    assert reach.field(widget.net, ("C3", 15, 0, 0))["S2"].maps == list(range(6))  # the map in front


def test_overfit_follows_the_gradient_of_its_thinned_and_penalised_loss():
    widget = Overfit()
    widget.decay, widget.dropout = 0.1, 0.5
    X, labels = widget.sets[0]
    rng = np.random.default_rng(0)
    keep = [rng.random(32) >= 0.5 for _ in range(2)]

    def loss():
        z = X
        for weights, kept in zip(widget.U, keep, strict=False):
            z = np.maximum(mlp.with_one(z) @ weights.T, 0) * kept / 0.5
        penalty = 0.05 * sum((weights[:, 1:] ** 2).sum() for weights in widget.U)
        return mlp.loss(mlp.forward(widget.U[2:], z, tau="softmax"), np.eye(2)[labels]) + penalty

    gradients = widget.gradients()
    for layer in (0, 2):
        assert np.allclose(gradients[layer], numeric_gradient(loss, widget.U[layer]), atol=1e-6)


def test_early_stopping_keeps_the_weights_of_the_lowest_validation_loss():
    widget = Overfit()
    widget.advance(1000)
    X, labels = widget.sets[1]
    kept = mlp.loss(mlp.forward(widget.best_U, X, "relu", "softmax"), np.eye(2)[labels])
    assert kept == min(score.validation_loss for score in widget.history)
    assert widget.passes == widget.last_pass and len(widget.runs) == 1
    assert np.sum(mislabelled_moons(60, 0)[1] != np.arange(60) % 2) == 9


def test_sgd_races_as_the_formula_says_and_fails_past_its_limit():
    widget = Race()
    assert np.allclose(widget.paths["SGD"][10], [-4 * 0.981**10, 0.9**10])
    widget.act("SGD", RATES.index(0.021))
    assert widget.result("SGD")[1] == "diverged"


def test_the_shared_matrix_is_a_convolution():
    widget = Sharing()
    widget.act("kind", 2)
    kernel = weight_matrix("shared")[0].reshape(8, 8)[:3, :3]
    assert np.allclose(widget.sums(), convolve(widget.image()[None, None], kernel[None, None])[0, 0])


@pytest.mark.parametrize(
    ("kind", "biases", "large"), [("dense", 36, 4_821_600), ("local", 36, 122_304), ("shared", 1, 156)]
)
def test_the_counts_are_the_distinct_weights_and_only_sharing_follows_the_ink(kind, biases, large):
    assert parameters(kind, 8, 3, 1) == np.count_nonzero(np.unique(weight_matrix(kind))) + biases
    assert parameters(kind, 32, 5, 6) == large
    widget = Sharing()
    widget.kind = kind
    before = widget.sums()
    widget.act("shift", 2)
    assert np.allclose(widget.sums(), np.roll(before, 2, axis=1)) == (kind == "shared")


def test_preparation_ends_on_the_networks_input():
    widget = Preparation()
    top, left, height, width = widget.extent()
    assert (top, height) == (6, 20) and widget.grey()[top:26, left : left + width].sum() == widget.image.sum()
    widget.act("stage", 1)
    assert "Row 9, column 18: grey level <mark>229</mark>" in widget.html
    widget.act("stage", 3)
    assert f"<mark>{inputs.prepare(widget.image)[0, 0, 11, 20]:.3f}</mark>" in widget.html
