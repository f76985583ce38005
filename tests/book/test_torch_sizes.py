"""The size calculator and the network builder, against PyTorch."""

import random
import re
from html import unescape
from itertools import product

import numpy as np
import pytest
import torch
from torch.nn.functional import conv1d, conv2d

from lenetbook import LeNet5, inputs, mnist
from lenetbook.widgets.builder import NetworkBuilder
from lenetbook.widgets.parts.blueprint import ACTIVATIONS, KINDS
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


def run_shown_code(builder):
    shown = unescape(re.search(r"import torch[^<]*", builder.html)[0])
    namespace = {}
    exec(shown, namespace)
    return namespace["net"]


def assert_matches_torch(builder, capsys):
    net = run_shown_code(builder)
    shapes, counts, _ = builder.measure()
    assert capsys.readouterr().out == f"torch.Size({builder.code.rpartition('# ')[2].strip()})\n"
    x, found = torch.zeros(1, *shapes[0]), []
    for module in net:
        x = module(x)
        if type(module).__name__ not in ("Flatten", "Squash", "Tanh", "ReLU"):
            found.append((x.shape[1:], sum(p.numel() for p in module.parameters())))
    assert found == [(shape, parameters) for shape, (parameters, _) in zip(shapes[1:], counts, strict=True)]


@pytest.mark.parametrize(("preset", "parameters"), [(0, "60,000"), (1, "61,706"), (2, "10,250")])
def test_the_presets(preset, parameters, capsys):
    builder = NetworkBuilder()
    builder.act(f"preset{preset}")
    assert f"<b>{parameters}</b> parameters" in builder.html
    assert_matches_torch(builder, capsys)


def test_the_code_for_1998_computes_what_the_library_does():
    ours, theirs = LeNet5.pretrained("paper"), run_shown_code(NetworkBuilder())
    values = []
    for layer in ("C1", "S2", "C3", "S4", "C5", "F6"):
        weight, bias = ours.params[f"{layer}.weight"], ours.params[f"{layer}.bias"]
        if layer == "C3":
            for m, read in enumerate(theirs[4].reads):
                values += [weight[m, read], bias[m]]
        else:
            values += [weight, bias]
    for parameter, value in zip(theirs.parameters(), values, strict=True):
        parameter.data = torch.tensor(value).reshape(parameter.shape)
    images = mnist.sample("test")[0][:4]
    y = theirs(torch.tensor(inputs.prepare(images))).detach()
    assert np.allclose(y, ours.penalties(images), atol=1e-3)


def test_random_stacks_match_torch_or_fail_where_torch_does(capsys):
    builder, chance, fitted = NetworkBuilder(), random.Random(0), 0
    for _ in range(60):
        builder.act("preset2")
        for name, most in (("channels", 6), ("height", 24), ("width", 24)):
            builder.act(name, chance.randint(1, most))
        for _ in range(chance.randint(1, 3)):
            builder.act("before")
            kind = chance.choice([0, 0, *range(len(KINDS))])
            builder.act("kind", kind)
            builder.act("activation", chance.randrange(len(ACTIVATIONS)))
            for name in list(KINDS.values())[kind]:
                builder.act(name, chance.randint(0, 4))
        shapes, counts, problem = builder.measure()
        if not problem:
            fitted += 1
            assert_matches_torch(builder, capsys)
            continue
        assert f"Layer {len(counts) + 1} does not fit" in builder.html and "import torch" not in builder.html
        module = builder.plans[len(counts)].module(shapes[-1])
        module = re.sub(r"Subsample\(\d+, ", "nn.AvgPool2d(", module)
        with pytest.raises((RuntimeError, IndexError)):
            eval(module, {"nn": torch.nn})(torch.zeros(1, *shapes[-1]))
    assert 15 < fitted < 55


def test_unpadded_digits_stop_at_c5_and_padding_c1_mends_it():
    builder = NetworkBuilder()
    for name in ("height", "width"):
        builder.act(name, 28)
    assert "Layer 5 does not fit" in builder.html
    builder.act("layer0")
    builder.act("padding", 2)
    assert "<b>340,908</b> connections" in builder.html
