"""The widgets of chapters 10 to 16 show the numbers that the network computes."""

import numpy as np
import pytest
from torch import nn

from lenetbook import Dense, LeNet5, Network, inputs, mnist
from lenetbook.lenet5 import FIGURE_2, TABLE_I
from lenetbook.widgets.c1 import C1Explorer
from lenetbook.widgets.c3 import C3Explorer
from lenetbook.widgets.c5_favourites import C5Favourites
from lenetbook.widgets.c5_strip import C5Strip
from lenetbook.widgets.distortion import Distorter
from lenetbook.widgets.f6 import F6Explorer
from lenetbook.widgets.f6_squash import SquashingConstants
from lenetbook.widgets.output import OutputExplorer
from lenetbook.widgets.parts.markup import num
from lenetbook.widgets.preparation import Preparation
from lenetbook.widgets.s2 import S2Explorer
from lenetbook.widgets.s4_field import ReceptiveFields
from lenetbook.widgets.s4_shift import ShiftTolerance

IMAGES, _ = mnist.sample("test")
NET = LeNet5.pretrained("best")  # not the default, so a widget that ignores `net` fails
SEEN = NET.feature_maps(IMAGES[3])


def after(widget, **actions):
    for name, value in actions.items():
        widget.act(name, value)
    return widget


@pytest.mark.parametrize(
    ("kind", "actions", "expected"),
    [
        (S2Explorer, {"map": 4, "unit": (5, 8)}, SEEN["S2"][4, 5, 8]),
        (C3Explorer, {"column": (0, 12), "unit": (2, 7)}, SEEN["C3"][12, 2, 7]),
        (C5Favourites, {"unit": (2, 5)}, SEEN["C5"][29, 0, 0]),
        (F6Explorer, {"unit": (4, 2)}, SEEN["F6"][30]),
        (F6Explorer, {"columns": 2, "unit": (4, 2)}, SEEN["F6"][50]),
    ],
)
def test_the_picked_unit_has_the_networks_state(kind, actions, expected):
    assert f"<b>{num(expected)}</b>" in after(kind(NET), index=3, **actions).html


def test_the_poolings_are_of_the_picked_block():
    html = after(S2Explorer(NET, 3), map=4, unit=(5, 8)).html
    block = SEEN["C1"][4, 10:12, 16:18]
    assert f"Average: {num(block.mean())}" in html and f"Max: {num(block.max())}" in html


def test_cutting_a_link_removes_one_kernel_and_its_term():
    widget = after(C3Explorer(NET, 3), map=6, reads1=False, unit=(4, 4))
    cut = NET.copy()
    cut.params["C3.weight"][6, 1] = 0
    assert f"<b>{num(cut.feature_maps(IMAGES[3])['C3'][6, 4, 4])}</b>" in widget.html
    assert widget.counts() == (1_491, 149_100)
    assert TABLE_I[1, 6] and NET.params["C3.weight"][6, 1].any()
    assert after(widget, restore=None).counts() == (1_516, 151_600)


def test_a_map_with_no_links_keeps_its_bias():
    widget = after(C3Explorer(NET), reads0=False, reads1=False, reads2=False)
    assert widget.counts() == (1_441, 144_100)


@pytest.mark.parametrize("choice", range(4))
def test_the_field_is_exactly_the_pixels_that_matter(choice):
    widget = after(ReceptiveFields(), layer=choice, unit=(1, 3))
    net = LeNet5(seed=0).astype(np.float64)
    x = np.zeros((65, 1, 32, 32))  # a line on each row, then on each column, then a blank
    for i in range(32):
        x[i, 0, i, :] = x[32 + i, 0, :, i] = 1
    sums = net.forward(x).before[widget.layer][:, 0, 1, 3]
    matters = abs(sums[:64] - sums[64]).reshape(2, 32) > 1e-12
    assert list(widget.fields()["input"][1:]) == [list(np.flatnonzero(m)) for m in matters]


def test_a_shift_is_measured_against_different_digits():
    widget = after(ShiftTolerance(NET, 3), right=2, down=-1)
    moved = NET.feature_maps(np.roll(IMAGES[3], (-1, 2), axis=(0, 1)))
    others = NET.forward(inputs.prepare(IMAGES[:100])).after["S4"]
    yardstick = np.mean([np.linalg.norm(step) for step in np.diff(others, axis=0)])
    assert f"S4: {num(np.linalg.norm(moved['S4'] - SEEN['S4']) / yardstick)};" in widget.html
    assert "S4: 0.00;" in after(widget, right=0, down=0).html


def test_the_strip_reads_its_middle_digit_as_if_it_were_alone():
    y = NET.penalties(IMAGES[1])
    assert f"<mark>{y.argmin()}</mark> with penalty <b>{num(y.min(), 1)}</b>" in C5Strip(NET).html


def test_a_strip_can_start_at_the_last_digit():
    assert C5Strip(index=len(IMAGES) - 1).strip().shape == (28, 84)


def test_only_an_amplitude_above_one_reaches_the_target():
    widget = SquashingConstants()
    assert "a = <mark>1.00</mark>" in widget.html and "<b>0.76</b>" in widget.html
    assert "never" in after(widget, preset1=None).html


def test_the_squared_differences_add_up_to_the_penalty():
    html = after(OutputExplorer(NET, 3), **{"digit-6": None}).html
    assert f"y<sub>6</sub> = <b>{num(SEEN['output'][6], 1)}</b>" in html
    assert f"answers <b>{SEEN['output'].argmin()}</b>" in html


PER_LAYER = [Preparation, C1Explorer, S2Explorer, C3Explorer, ShiftTolerance, C5Favourites, C5Strip]
PER_LAYER += [F6Explorer, OutputExplorer, Distorter]


@pytest.mark.parametrize("kind", PER_LAYER)
def test_a_widget_about_one_layer_takes_lenet5_in_any_form_and_nothing_else(kind, tmp_path):
    own = LeNet5(seed=4)
    own.save(tmp_path / "own.npz")
    assert kind(tmp_path / "own.npz", 2).html == kind(own.to_torch(), 2).html == kind(own, 2).html
    Network((1, 32, 32), FIGURE_2).save(tmp_path / "unscaled.npz")
    for other, why in [
        (Network((3, 8, 8), [Dense(2)]), "is Dense"),
        (tmp_path / "unscaled.npz", "another scale"),
        (nn.Sequential(nn.LSTM(3, 3)), "a Sequential of other layers"),
    ]:
        with pytest.raises(
            ValueError, match=f"{kind.__name__} shows only the LeNet-5.*{why}.*NetworkExplorer"
        ):
            kind(other)
