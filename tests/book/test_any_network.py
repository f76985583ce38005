"""The whole-network widgets lay out any network, and show the numbers that it computes."""

import random
import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

from lenetbook import LeNet5, Network, mnist, weights
from lenetbook.convolution import Conv
from lenetbook.layers import (
    RBF,
    Dense,
    Dropout,
    Flatten,
    GlobalPool,
    Layer,
    MaxPool,
    Pool,
    ReLU,
    Sigmoid,
    Squash,
    Subsample,
    Tanh,
)
from lenetbook.recipes import RECIPES
from lenetbook.widgets.explorer import NetworkExplorer
from lenetbook.widgets.gradient_flow import GradientFlow
from lenetbook.widgets.parts import shades
from lenetbook.widgets.parts.arithmetic import Arithmetic
from lenetbook.widgets.parts.markup import num
from lenetbook.widgets.parts.overview import NARROW, WIDE, Overview
from lenetbook.widgets.parts.reach import field
from lenetbook.widgets.s4_field import ReceptiveFields
from lenetbook.widgets.sketch import DrawADigit

IMAGES, LABELS = mnist.sample("test")
WIDGETS = [DrawADigit, NetworkExplorer, ReceptiveFields, GradientFlow]


class Gain(Layer):
    """A reader's own, in which each unit reads only its like."""

    def first_weights(self, shape, rng):
        return {"gain": np.array([0.5])}

    def forward(self, x, gain):
        return gain * x

    def backward(self, da, x, a, gain):
        return gain * da

    def gradients(self, da, x, gain):
        return {"gain": np.sum(da * x).reshape(1)}


class Centre(Layer):
    """A reader's own that keeps the maps' size, though each unit reads the whole of its map."""

    def forward(self, x):
        return x - x.mean(axis=(2, 3), keepdims=True)

    def backward(self, da, x, a):
        return self.forward(da)


def padded(*maps):
    return [layer for count in maps for layer in (Conv(count, 3, padding=1), ReLU())]


DIGIT = (1, 28, 28)
TUTORIAL = [
    Conv(6, 5),
    ReLU(),
    MaxPool(),
    Conv(16, 5),
    ReLU(),
    MaxPool(),
    Flatten(),
    Dense(84),
    ReLU(),
    Dense(10),
]
DEEP = [
    *padded(64, 64),
    MaxPool(),
    *padded(64, 64, 64),
    MaxPool(),
    *padded(96, 96, 96),
    MaxPool(),
    *padded(96),
]
NETWORKS = {
    "LeNet-5": LeNet5.pretrained("paper"),
    "tutorial": Network((1, 32, 32), TUTORIAL),
    "colour": Network((3, 32, 32), [*padded(8), MaxPool(3, 2, 1), *padded(20), Dense(47)]),
    "strided": Network(
        DIGIT, [Conv(8, 3, 2, "same"), ReLU(), Conv(9, 2, 3), GlobalPool(), Dropout(), Dense(10)]
    ),
    "MLP": Network((784,), [Dense(67), Tanh(), Dropout(), ReLU(), Dense(10), Sigmoid()]),
    "deep": Network((1, 8, 8), [*DEEP, Dense(2500), ReLU(), Dense(20), Dense(2)]),
    "oblong": Network(
        (4, 7, 40),
        [Conv(6, (2, 3), dilation=(1, 2), groups=2, bias=False), Pool(3, 2, 1, ceil_mode=True), Dense(2)],
    ),
    "own": Network(
        DIGIT, [Conv(3, 5), Gain(), Centre(), Subsample(4), Squash(), Flatten(), Gain(), Dense(10)]
    ),
    "prototypes": Network((5,), [Dense(35), Squash(), RBF(3)]),
    "no dense": Network((1, 9, 9), [Conv(2, 1, padding=2), GlobalPool("max")]),
    "ends in maps": Network((2, 6, 6), [Dropout(), Conv(4, 6)]),
}
each_network = pytest.mark.parametrize("net", NETWORKS.values(), ids=NETWORKS)


def patterns(net):
    """Nothing, where MNIST will do."""
    if net.shape in (DIGIT, (1, 32, 32), (784,)):
        return {}
    values = np.random.default_rng(0).normal(size=(3, *net.shape))
    return {"images": (values * 40 + 128).clip(0, 255).astype(np.uint8) if len(net.shape) == 3 else values}


def units(net, count=2):
    """The first and last unit of every layer, and a few more."""
    chance = random.Random(0)
    for name, shape in shades.shapes(net).items():
        yield from [(name, 0, 0, 0), (name, *(side - 1 for side in shape))]
        yield from ((name, *map(chance.randrange, shape)) for _ in range(count))


def state(net, trace, unit):
    return trace.after[unit[0]].reshape(shades.shapes(net)[unit[0]])[unit[1:]]


def words(html):
    return " ".join(ElementTree.fromstring(re.sub(r"<(input|br)\b([^>]*)>|&[a-z]+;", "", html)).itertext())


@each_network
@pytest.mark.parametrize("size", [(*WIDE, False), (690, 250, False), (1100, 600, False), (*NARROW, True)])
def test_layers_lie_apart_inside_the_picture_and_can_be_pointed_at(net, size):
    for unit in [None, *units(net, 0)]:
        sheet = Overview(net, None, unit=unit).sheet(*size)
        if unit:
            assert sheet.unit_at(*sheet.blocks[unit[0]].at(unit[1], unit[2] + 0.5, unit[3] + 0.5)) == unit
            continue
        assert sheet.width == size[0]
        boxes = [(np.array(b.corner), np.add(b.corner, b.size)) for b in sheet.blocks.values()]
        assert all(
            min(near) >= 0 and (far <= (sheet.width + 0.1, sheet.height + 0.1)).all() for near, far in boxes
        )
        assert all((a[1] <= b[0]).any() or (b[1] <= a[0]).any() for a, b in combinations(boxes, 2))


def test_lenet5_is_shown_whole_at_the_size_that_is_asked_for():
    for size in [(*WIDE, False), (690, 250, False), (*NARROW, True)]:
        sheet = Overview(NETWORKS["LeNet-5"], None).sheet(*size)
        assert all(len(block.maps) == block.shape[0] for block in sheet.blocks.values())
        assert sheet.height <= size[1] and sheet.blocks["F6"].across == 7


def test_a_layer_is_a_picture_because_prototypes_read_it():
    assert shades.pictures(NETWORKS["prototypes"])["dense1"] == (7, 5)
    assert shades.pictures(Network(DIGIT, [Dense(84, name="F6"), Dense(10)])) == {}


def shown(net, trace=None):
    view = Overview(net, trace)
    return view.sheet(*WIDE).draw() + view.key()


def test_what_is_left_out_is_stated():
    deep, many = NETWORKS["deep"], NETWORKS["colour"]
    assert re.search(r"\d+ of 64", shown(deep)) and "10 of 47" in shown(many)
    assert "no value changes there: dropout4" in shown(NETWORKS["strided"])
    trace = many.forward(many.prepare(patterns(many)["images"][0]))
    best = np.argsort(-trace.after["output"][0])[:10]
    assert list(Overview(many, trace).sheet(*WIDE).blocks["output"].maps) == list(best)


@pytest.mark.parametrize("gain", [1e-3, 1, 1e3])
def test_an_unbounded_layer_is_coloured_by_its_own_values(gain):
    net = NETWORKS["tutorial"].copy()
    net.params["conv1.weight"] *= gain
    trace = net.forward(net.prepare(IMAGES[0]))
    limit, active = shades.limits(net, trace)["conv1"], trace.after["conv1"][trace.after["conv1"] > 0]
    assert np.mean(active > limit) <= 0.1 < np.mean(active > limit / 2)
    assert shades.stated(limit) in shown(net, trace)


@each_network
def test_the_explorer_shows_any_units_state(net):
    widget = NetworkExplorer(net, 1, **patterns(net))
    trace = net.forward(net.prepare(widget.image))
    for unit in units(net, 1):
        widget.act("layer", list(widget.shapes).index(unit[0]))
        widget.act("map", unit[1])
        if "cell" in widget.controls:
            widget.act("cell", unit[2:])
        assert f"<mark>{num(state(net, trace, unit))}</mark>" in widget.html


@each_network
def test_the_terms_add_up_to_the_networks_sum(net):
    net, rng = net.astype(float), np.random.default_rng(0)
    for values in net.params.values():
        values += rng.normal(0, 0.02, values.shape)
    trace = net.forward(rng.normal(size=(1, *net.shape)))
    for name, m, r, c in list(units(net))[4:]:
        one = Arithmetic(net, trace, (name, m, r, c), shades.limits(net, trace))
        a, terms = trace.before[name].reshape(shades.shapes(net)[name])[m, r, c], one.found.terms
        if terms is not None:
            bias = trace.given[name]["bias"][m] if "bias" in trace.given[name] else 0
            assert terms.sum() + bias == pytest.approx(a)
        elif shades.pooling(one.stage.layer) == "mean":
            assert one.x.sum() / int(re.search(r"/ (\d+)", one.found.written)[1]) == pytest.approx(a)
        elif shades.pooling(one.stage.layer) == "max":
            real = [one.x[0][cell] for cell in np.ndindex(one.x.shape[1:]) if cell not in one.padding]
            assert max(real) == a


@pytest.mark.parametrize("name", [name for name in NETWORKS if name != "deep"])
def test_the_marked_field_is_exactly_what_the_unit_depends_on(name):
    """With means for maxima and no activations, a unit depends on whatever its gradient reaches."""
    given = NETWORKS[name]
    layers = [
        GlobalPool()
        if type(layer) is GlobalPool
        else Pool(**vars(layer))
        if type(layer) is MaxPool
        else layer
        for layer in given.layers
        if not isinstance(layer, ReLU | Tanh | Squash | Sigmoid)
    ]
    for depth in range(1, len(layers) + 1):
        net = Network(given.shape, layers[:depth]).astype(float)
        trace = net.forward(np.ones((1, *net.shape)))
        for unit in list(units(net, 1))[-3:]:
            dy = np.zeros(shades.shapes(net)[unit[0]])
            dy[unit[1:]] = 1
            reached = net.backward(trace, dy.reshape(trace.after["output"].shape)).after
            found = field(net, unit)
            for layer, shape in shades.shapes(net).items():
                expected = [
                    sorted(set(places.tolist())) for places in reached[layer].reshape(shape).nonzero()
                ]
                assert list(found.get(layer, [[], [], []])) == expected


@each_network
def test_the_flow_shows_the_networks_gradient_at_every_layer(net):
    widget = GradientFlow(net, **patterns(net))
    widget.act("claim", 2)
    arriving = net.gradient_maps(widget.image, 1, RECIPES["paper"].loss() if net.loss.penalties else None)
    for layer in widget.order[1:]:
        widget.act(f"layer-{layer}")
        values = arriving[layer] if arriving[layer].size == len(arriving[layer]) else arriving[layer][:16]
        assert f"±{abs(values).max():.2g}" in widget.html


@each_network
@pytest.mark.parametrize("kind", WIDGETS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_controls_used_at_random_leave_a_sound_picture(net, kind):
    widget, chance = kind(net, **patterns(net)), random.Random(0)
    for _ in range(5 if kind is DrawADigit else 20):
        name = chance.choice([name for name in widget.controls if not re.match(r"source|cell-|unit-", name)])
        widget.act(name, chance.choice(widget.controls[name].extremes))
        assert not re.search(r"\b(nan|inf|None)\b", words(widget.html))


@pytest.mark.parametrize("kind", WIDGETS)
def test_a_pytorch_module_is_shown_as_its_network(kind):
    torch.manual_seed(0)
    nn = torch.nn
    module = nn.Sequential(
        nn.Conv2d(1, 4, 5), nn.LeakyReLU(), nn.BatchNorm2d(4), nn.Dropout2d(), nn.AdaptiveAvgPool2d(5),
        nn.Flatten(), nn.Linear(100, 10), nn.LogSoftmax(dim=1),
    ).eval()  # fmt: skip
    widget = kind(module, shape=DIGIT)
    expected = module(torch.tensor(widget.given.x(0))).detach()
    assert np.allclose(widget.net.outputs(IMAGES[0]), expected[0], atol=1e-5)
    for name in [name for name in widget.controls if name.startswith("layer-")]:
        widget.act(name)
    for i in widget.controls["layer"].extremes if "layer" in widget.controls else []:
        widget.act("layer", i)
    assert words(widget.html)


@pytest.mark.parametrize("kind", WIDGETS)
def test_names_of_layers_and_classes_stay_text(kind):
    layers = [Conv(2, 5, name='<u>"c'), MaxPool(name="<u>" * 30), Dropout(name="<u>d"), Dense(3, name="<u>o")]
    widget = kind(
        Network(DIGIT, layers), images=IMAGES[:2], labels=[0, 2], names=["<u>고양이", "개 & <u>", "개 & <u>"]
    )
    for name in [name for name in widget.controls if name.startswith("layer-")]:
        widget.act(name)
        assert "<u>" not in widget.html
    for i in widget.controls["layer"].extremes if "layer" in widget.controls else []:
        widget.act("layer", i)
        assert "<u>" not in widget.html
    assert re.search("개|고양이", words(widget.html))


def test_a_drawing_stays_for_the_next_network_and_a_bad_file_loses_nothing():
    widget, other = NetworkExplorer(), NETWORKS["MLP"]
    widget.act("strokes", [[[0.2, 0.2], [0.8, 0.2], [0.5, 0.9]]])
    widget.act("switch")
    digit, unit = widget.digit, widget.unit
    widget.act("file", ("notes.npz", b"words"))
    assert (widget.unit, widget.off) == (unit, {"C3": {6}}) and "not an .npz" in widget.html
    widget.act("file", ("mlp.npz", weights.to_bytes(other)))
    assert np.allclose(widget.run().after["output"][0], other.outputs(digit)) and widget.strokes
