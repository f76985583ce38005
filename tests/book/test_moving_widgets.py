"""Widgets show the library's numbers while they play."""

import re

import numpy as np
import pytest

from lenetbook import LeNet5, mlp, mnist
from lenetbook.widgets.c1 import C1Explorer
from lenetbook.widgets.c3 import C3Explorer
from lenetbook.widgets.forward import ForwardSteps
from lenetbook.widgets.parts.markup import num
from lenetbook.widgets.s2 import S2Explorer
from lenetbook.widgets.size_calculator import SizeCalculator
from tests.book.widget_cells import tree

NET = LeNet5.pretrained("best")  # not the default
MAPS = NET.feature_maps(mnist.sample("test")[0][3])["C1"]


def texts(widget, style):
    return ["".join(part.itertext()) for part in tree(widget.html).iterfind(f".//*[@class='{style}']")]


def test_the_kernel_slides_in_reading_order_and_the_map_fills_behind_it():
    widget = C1Explorer(NET, 3).set(kernel=2, position=9 * 28 + 26, play=True)
    assert widget.unit == (9, 27) and "translate(27px,9px)" in widget.html
    widget.act("tick")
    assert widget.unit == (10, 0) and f"<b>{num(MAPS[2, 10, 0])}</b>" in widget.html
    assert widget.html.count('d="M1 10H28V28H0V11H1z"') == 7  # the large map, and the six small ones
    widget.act("unit", (12, 9))
    assert not widget.playing and widget.filled == 784 and f"<b>{num(MAPS[2, 12, 9])}</b>" in widget.html


def test_hovering_reads_another_unit_and_leaves_a_half_filled_map_alone():
    widget = C1Explorer(NET, 3).set(position=300)
    widget.hover("unit", (20, 11))
    assert f"<b>{num(MAPS[5, 20, 11])}</b>" in widget.html and 'd="M21 10H28' in widget.html
    assert (widget.unit, widget.filled) == ((10, 20), 301)


@pytest.mark.parametrize(("kind", "layer", "stride"), [(S2Explorer, "S2", 2), (C3Explorer, "C3", 1)])
def test_later_layers_fill_in_with_the_networks_states(kind, layer, stride):
    states = NET.feature_maps(mnist.sample("test")[0][3])[layer][4]
    side = len(states)
    widget = kind(NET, 3).set(map=4, position=5 * side - 2, play=True)
    widget.act("tick")
    assert f"<b>{num(states[5, 0])}</b>" in widget.html and f"translate(0px,{5 * stride}px)" in widget.html
    assert f'd="M1 5H{side}V{side}H0V6H1z"' in widget.html


def test_c3_writes_out_the_window_and_kernel_of_a_channel_that_it_reads():
    widget = C3Explorer(NET, 3).set(map=2, unit=(3, 4))
    window = NET.feature_maps(mnist.sample("test")[0][3])["S2"][2, 3:8, 4:9]
    grids = window, NET.params["C3.weight"][2, 2]
    assert texts(widget, "lw-numbers") == ["".join(map(num, grid.flat)) for grid in grids]
    assert "no link from S2 map 0" in widget.set(channel=0).html
    assert "never trained" in widget.set(reads0=True).html


def test_the_calculators_window_moves_by_the_stride_and_stops_when_the_sizes_change():
    widget = SizeCalculator().set(position=4, play=True)
    assert "translate(4px,2px)" in widget.html and widget.filled == 6
    widget.act("n_down", 9)
    assert (widget.playing, widget.filled) == (False, 16)
    assert "play" not in widget.set(k_down=11).controls


def test_editing_a_kernel_leaves_the_network_alone():
    before = NET.params["C1.weight"].copy()
    widget = C1Explorer(NET, 3).set(clear=True, entry=(2, 2), weight=1, unit=(0, 0))
    assert "<b>−0.11</b>" in widget.html and np.array_equal(NET.params["C1.weight"], before)
    assert f"<b>{num(MAPS[5, 0, 0])}</b>" in widget.set(trained=True).html


def test_forward_steps_ends_on_the_output_that_the_chapter_gives():
    widget = ForwardSteps()
    widget.act("term", 99)
    assert "12 of 12" in widget.html and "<b>0.629</b>" in widget.html


def test_a_new_hidden_node_adds_a_row_and_a_column_to_the_same_weights():
    U1, U2 = ForwardSteps().set(p=3).U
    assert (U1.shape, U2.shape) == ((3, 3), (2, 4))
    assert np.array_equal([U1[:2], U2[:, :3]], mlp.example()[0])


def test_a_value_sets_off_when_the_player_moves_and_not_when_the_reader_points():
    widget, keys = ForwardSteps(), []
    for use, name in [(widget.hover, "term-7"), (widget.act, "term-7"), (widget.act, "next")]:
        use(name)
        keys.append(set(re.findall(r'data-anew="(\d+)"', widget.html)))
    assert keys == [{"2"}, {"2"}, {"8"}]


@pytest.mark.parametrize("sizes", [(2, 2, 2), (4, 1, 3)])
def test_each_value_leaves_its_node_and_arrives_multiplied(sizes):
    widget = ForwardSteps(*sizes).set(x1=-0.7)
    values = mlp.forward(widget.U, widget.x).values
    for term, (layer, j, i) in enumerate(widget.terms, 1):
        value = mlp.with_one(values[layer - 1])[i]
        widget.set(term=term)
        assert texts(widget, "lw-before")[0] == num(value)
        assert texts(widget, "lw-after")[0] == num(value * widget.U[layer - 1][j - 1, i])
    assert not re.search(r">\?<", widget.html)
