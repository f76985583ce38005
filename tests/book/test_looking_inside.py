"""The widgets for the rubbish class, projections and occlusion, each against a plainer calculation."""

import numpy as np
import pytest

from lenetbook import LeNet5, Network, inputs, losses, mnist
from lenetbook.widgets.covering import Covering
from lenetbook.widgets.parts.markup import num
from lenetbook.widgets.rubbish import RubbishClass
from lenetbook.widgets.separation import SHOWN, Separation, agreeing

IMAGES, LABELS = mnist.sample("test")
NET = LeNet5.pretrained("paper-distorted")  # not the default, so a widget that ignores `net` fails


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


@pytest.mark.parametrize(("j", "index"), [(1, 0), (4, 8), (50, 8), (4, 500)])
def test_the_pull_is_the_gradient_of_the_map_loss(j, index):
    widget = RubbishClass(NET, index)
    widget.act("j", j)
    pulls = 1000 * losses.map_loss_backward(NET.penalties(IMAGES), LABELS, j)[np.arange(1000), LABELS]
    assert f"<mark>{num(pulls[index])}</mark>" in widget.html
    assert f"for <b>{(pulls[:100] < 0.1).sum()}</b> of" in widget.html


@pytest.mark.parametrize("layer", [0, 4, 6])
def test_the_picture_is_the_first_two_principal_components(layer):
    widget = Separation(NET)
    widget.act("classes", 1)
    widget.act("layer", layer)
    digits = IMAGES[np.isin(LABELS, [3, 5, 8])][:SHOWN]
    states = NET.forward(inputs.prepare(digits)).after[widget.layer].reshape(SHOWN, -1).astype(float)
    left, sizes, _ = np.linalg.svd(states - states.mean(axis=0), full_matrices=False)
    assert np.allclose(distances(widget.view()[0]), distances(left[:, :2] * sizes[:2]), atol=0.01)
    assert f"<b>{(sizes[:2] ** 2).sum() / (sizes**2).sum():.0%}</b>" in widget.html


def test_layers_and_weights_are_compared_without_running_the_network_again(monkeypatch):
    widget = Separation()
    monkeypatch.delattr(Network, "forward")
    assert (
        len({widget.set(layer=layer, trained=on).html for layer in ("C1", "F6") for on in (True, False)}) == 4
    )


def test_a_point_is_not_its_own_neighbour():
    assert agreeing(np.array([[0.0, 0], [1, 0], [3, 0]]), np.array([4, 4, 9])) == 2


def test_pointing_at_a_numeral_shows_its_digit():
    widget = Separation()
    x, y = widget.places()[40]
    widget.act("plane", (y - 0.5, x - 0.5))
    assert widget.index == np.flatnonzero(np.isin(LABELS, [4, 7, 9]))[40]


def test_a_network_whose_states_never_vary_is_drawn_as_one_point():
    dead = NET.copy()
    dead.params["F6.weight"][:] = dead.params["F6.bias"][:] = 0
    widget = Separation(dead)
    widget.act("layer", 6)
    assert not np.ptp(widget.places(), axis=0).any()


def test_pointing_at_the_map_moves_the_cover_there():
    widget = Covering()
    widget.act("spot", (5, 2))
    assert widget.place == (5, 2)


@pytest.mark.parametrize(
    ("size", "place", "square"),
    [(8, (2, 3), np.s_[6:14, 10:18]), (4, (3, 4), np.s_[12:16, 16:20]), (14, (0, 6), np.s_[:9, 19:])],
)
def test_the_cover_hides_its_square_and_nothing_else(size, place, square):
    widget = Covering(NET)
    for name, value in {"index": 16, "size": size, "place": place}.items():
        widget.act(name, value)
    covered = IMAGES[16].copy()
    covered[square] = 0
    assert np.allclose(widget.y[place], NET.penalties(covered), atol=1e-2)
    assert f"<mark>{num(NET.penalties(covered)[9] - NET.penalties(IMAGES[16])[9], 1)}</mark>" in widget.html
