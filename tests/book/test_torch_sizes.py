"""The size calculator and the table of groups, against PyTorch."""

import random
import re
from itertools import product

import numpy as np
import torch
from torch.nn.functional import conv1d, conv2d, max_pool1d

from lenetbook.widgets.groups import Groups
from lenetbook.widgets.size_calculator import LARGEST, SETTINGS, Direction, SizeCalculator


def test_every_setting_of_the_sliders_gives_torchs_size():
    refused = 0
    sliders = [range(low, high + 1) for _, low, high in SETTINGS.values()]
    for n, k, s, P, D in product([1, 2, 3, 7, 8, 13, 32, LARGEST], *sliders):
        try:
            expected = conv1d(torch.ones(1, 1, n), torch.ones(1, 1, k), None, s, P, D).shape[-1]
        except RuntimeError:
            expected, refused = 0, refused + 1
        assert Direction(n=n, k=k, s=s, P=P, D=D).size == expected, (n, k, s, P, D)
    assert refused > 1000


def test_the_calculator_shows_torchs_shape_window_and_unread_pixels():
    widget, chance, fitted = SizeCalculator(), random.Random(0), 0
    widget.act("square", False)
    for _ in range(100):
        for way in ("down", "across"):
            widget.act(f"n_{way}", chance.randint(1, 30))
            for name, (_, low, high) in SETTINGS.items():
                widget.act(f"{name}_{way}", chance.randint(low, high))
        n, k, s, P, D = ((widget.down[name], widget.across[name]) for name in ("n", *SETTINGS))
        x = torch.ones(1, 1, *n, requires_grad=True)
        try:
            a = conv2d(x, torch.ones(1, 1, *k), None, s, P, D)[0, 0]
        except RuntimeError:
            assert "nothing fits" in widget.html and "No output" in widget.html
            continue
        fitted += 1
        assert re.findall(r"<mark>(\d+)</mark>", widget.html) == [str(side) for side in a.shape]

        read = torch.autograd.grad(a.sum(), x, retain_graph=True)[0][0, 0].numpy() > 0
        shown = np.ones(n, bool)
        shown[widget.down.unread()] = shown[:, widget.across.unread()] = False
        assert (shown == read).all()

        widget.act("unit", [chance.randrange(side) for side in a.shape])
        window = torch.autograd.grad(a[widget.unit], x)[0][0, 0].numpy() > 0
        rows, columns = widget.down.taps(widget.unit[0]), widget.across.taps(widget.unit[1])
        assert (window == np.outer(np.isin(range(n[0]), rows), np.isin(range(n[1]), columns))).all()
    assert 20 < fitted < 90


def test_the_calculator_takes_large_inputs_and_refuses_in_words():
    widget = SizeCalculator()
    widget.act("n_down", 299)
    assert "<mark>149</mark>" in widget.html
    for entry in (LARGEST + 1, 0, "", 7.5):
        widget.act("n_down", entry)
        assert (
            f"from 1 to {LARGEST:,}, so it is still 299" in widget.html and "<mark>149</mark>" in widget.html
        )


def test_rounding_up_gives_torchs_size_and_a_formula_that_adds_up():
    dropped = 0
    for n, k, s, P in product(range(1, 14), range(1, 7), range(1, 7), range(4)):
        way = Direction(n=n, k=k, s=s, P=P, D=1)
        way.edge = "ceil"
        if 2 * P <= k <= n + 2 * P:
            assert way.size == max_pool1d(torch.ones(1, n), k, s, P, ceil_mode=True).shape[-1]
            is_dropped = "less a last window" in way.formula("Width")
            assert way.size == np.ceil((n + 2 * P - k) / s) + 1 - is_dropped
            dropped += is_dropped
        elif not way.size:
            least = int(re.search(r"at least (\d+)", way.formula("Width"))[1])
            way["P"] = least - 1
            assert not way.size
            way["P"] = least
            assert way.size
    assert dropped


def test_same_padding_puts_the_odd_pixel_after_and_needs_no_slider():
    widget = SizeCalculator()
    for name, value in {"edge": 2, "k_down": 4, "s_down": 1, "unit": (0, 0)}.items():
        widget.act(name, value)
    assert "<mark>8</mark>, with a padding of 1 before and 2 after" in widget.html
    assert widget.down.taps(0).tolist() == [-1, 0, 1, 2] and "P_down" not in widget.controls
    widget.act("example0")
    assert "<mark>28</mark>" in widget.html and "P_down" in widget.controls


def test_groups_have_torchs_parameters_and_always_divide_the_maps():
    widget = Groups()
    for C, M, bias in product([1, 4, 6, 7, 8], [1, 8, 12], [True, False]):
        for name, value in {"inputs": C, "outputs": M, "bias": bias}.items():
            widget.act(name, value)
        for choice in widget.controls["groups"].extremes:
            widget.act("groups", choice)
            layer = torch.nn.Conv2d(C, M, 3, groups=widget.groups, bias=bias)
            assert f"<mark>{sum(p.numel() for p in layer.parameters()):,}</mark>" in widget.html
            assert widget.html.count("l6 6m0-6l-6 6") == layer.weight[..., 0, 0].numel()
