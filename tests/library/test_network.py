"""Any list of layers, against PyTorch's functions in float64; a reader's own layers; files."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from lenetbook import (
    RBF,
    Activation,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalPool,
    Layer,
    LeNet5,
    MaxPool,
    Network,
    Pool,
    ReLU,
    Sigmoid,
    Squash,
    Subsample,
    Tanh,
    gradcheck,
    losses,
    mlp,
    mnist,
    optim,
    train,
)
from tests.library.stacks import random_network, same

IMAGES, LABELS = mnist.sample("train")
TEST = mnist.sample("test")
ACTIVATIONS = {
    ReLU: torch.relu,
    Tanh: torch.tanh,
    Sigmoid: torch.sigmoid,
    Squash: lambda a: 1.7159 * torch.tanh(a * 2 / 3),
    Dropout: lambda a: a,
    Flatten: lambda a: a.flatten(1),
}


def in_torch(layer, x, weight=None, bias=None):
    if type(layer) in ACTIVATIONS:
        return ACTIVATIONS[type(layer)](x)
    if isinstance(layer, Conv):
        weight = weight if layer.table is None else weight * torch.tensor(layer.table.T)[:, :, None, None]
        return F.conv2d(x, weight, bias, layer.stride, layer.padding, layer.dilation, layer.groups)
    if isinstance(layer, Dense):
        return F.linear(x.flatten(1), weight, bias)
    if isinstance(layer, RBF):
        return ((x[:, None] - torch.tensor(layer.centres(x.detach().numpy()))) ** 2).sum(2)
    if isinstance(layer, GlobalPool):
        return (F.adaptive_max_pool2d if layer.kind == "max" else F.adaptive_avg_pool2d)(x, 1).flatten(1)
    window = layer.kernel, layer.stride or layer.kernel, layer.padding
    if isinstance(layer, MaxPool):
        return F.max_pool2d(x, *window, layer.dilation, layer.ceil_mode)
    if isinstance(layer, Subsample):
        totals = F.avg_pool2d(x, *window, layer.ceil_mode, divisor_override=1)
        return totals * weight[:, None, None] + bias[:, None, None]
    return F.avg_pool2d(x, *window, layer.ceil_mode)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("seed", range(200))
def test_a_random_stack_agrees_with_pytorch(seed):
    net, rng = random_network(seed)
    count = int(rng.choice([1, 2, 5, 70]))
    x, labels = rng.normal(size=(count, *net.shape)), rng.integers(0, net.classes, count)
    params = {name: torch.tensor(value, requires_grad=True) for name, value in net.params.items()}
    y = start = torch.tensor(x, requires_grad=True)
    trace = net.forward(x)
    for stage, row in zip(net.stages, net.summary(), strict=True):
        y = in_torch(stage.layer, y, **stage.weights(params))
        same(trace.before[stage.name], y)
        y = in_torch(stage.activation, y) if stage.activation else y
        assert row.shape == y.shape[1:]
    same(trace.after["output"], y)

    classes = torch.tensor(labels)
    loss = [
        lambda: F.cross_entropy(y, classes),
        lambda: ((y - F.one_hot(classes, net.classes)) ** 2).sum() / 2 / count,
        lambda: F.cross_entropy(-F.pad(y, (0, 1), value=1), classes),
    ][seed % 3]()
    loss.backward()
    outputs, grads = net.gradients(x, labels)
    same(np.float64(net.loss.value(outputs, labels)), loss)
    assert set(grads) == set(params)
    for name, parameter in params.items():
        same(grads[name], parameter.grad)
    same(net.backward(trace, net.loss.backward(outputs, labels)).after["input"], start.grad)

    tables = [s for s in net.stages if getattr(s.layer, "table", None) is not None]
    absent = sum((~s.layer.table).sum() * np.prod(s.layer.kernel) for s in tables)
    assert net.summary().parameters == sum(value.numel() for value in params.values()) - absent
    assert net.astype(np.float32).gradients(x, labels)[1].popitem()[1].dtype == np.float32


def test_pooling_before_relu_changes_nothing_even_where_values_tie():
    layers = [Conv(3, 3), ReLU(), MaxPool(2), MaxPool(3, 1, 1), ReLU(), MaxPool(2), Tanh(), Dense(10)]
    net, (images, labels) = Network((1, 28, 28), layers).astype(np.float64), mnist.sample("test")
    trace = net.forward(net.prepare(images[:8]))
    y, grads = net.gradients(images[:8], labels[:8])
    np.testing.assert_allclose(y, trace.after["output"], atol=1e-12)
    for name, grad in net.backward(trace, net.loss.backward(y, labels[:8])).params.items():
        np.testing.assert_allclose(grads[name], grad, atol=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_a_saved_network_holds_its_layers(seed, tmp_path):
    net, rng = random_network(seed)
    net.save(tmp_path / "net.npz")
    loaded, x = Network.load(tmp_path / "net.npz"), rng.normal(size=(3, *net.shape))
    assert repr(loaded) == repr(net) and (loaded.outputs(x) == net.outputs(x)).all()
    with pytest.raises(ValueError, match=r"use Network\.load"):
        LeNet5.load(tmp_path / "net.npz")


@pytest.mark.parametrize(
    ("size", "kernel", "stride"), [(7, 3, 2), (8, 3, 2), (8, 4, 3), (5, 1, 3), (6, 2, 1)]
)
def test_same_padding_with_a_stride_puts_the_odd_pixel_after(size, kernel, stride):
    net = Network((1, size, size), [Conv(2, kernel, stride, "same")]).astype(np.float64)
    x = np.random.default_rng(0).normal(size=(2, 1, size, size))
    total = max((-(-size // stride) - 1) * stride + kernel - size, 0)
    padded = F.pad(torch.tensor(x), (total // 2, total - total // 2) * 2)
    same(
        net.forward(x).after["output"],
        F.conv2d(padded, torch.tensor(net.params["output.weight"]), stride=stride),
    )
    assert max(gradcheck.check_network(net).values()) < 1e-6


def test_part_one_is_the_same_network():
    U, x, y = mlp.example()
    params = {"dense1.weight": U[0][:, 1:], "dense1.bias": U[0][:, 0]}
    params |= {"output.weight": U[1][:, 1:], "output.bias": U[1][:, 0]}
    net = Network((2,), [Dense(2), Tanh(), Dense(2), Sigmoid()], params=params)
    trace = mlp.forward(U, x)
    outputs, grads = net.gradients(x, y.argmax())
    assert outputs[0] == pytest.approx(trace.o)
    assert net.loss.value(outputs, [0]) == pytest.approx(mlp.loss(trace, y))
    for name, dU in zip(("dense1", "output"), mlp.backward(U, trace, y).dU, strict=True):
        assert np.column_stack([grads[f"{name}.bias"], grads[f"{name}.weight"]]) == pytest.approx(dU)


def test_dropout_acts_only_in_training_and_its_gradient_follows_the_units_kept():
    net = Network((1, 28, 28), [Dense(400), Tanh(), Dropout(0.25), Dense(10)]).astype(np.float64)
    assert (net.outputs(IMAGES[:3]) == net.gradients(IMAGES[:3], LABELS[:3])[0]).all()
    keep = Dropout(0.25).draw(np.ones((100, 400)), np.random.default_rng(0))["keep"]
    assert keep.mean() == pytest.approx(1, abs=0.01) and (keep == 0).mean() == pytest.approx(0.25, abs=0.01)

    def with_the_same_units():
        net.rng = np.random.default_rng(1)
        return net.gradients(IMAGES[:70], LABELS[:70], dropout=True)

    y, grads = with_the_same_units()
    assert (y != net.gradients(IMAGES[:70], LABELS[:70], dropout=True)[0]).all()
    errors = gradcheck.check_gradients(
        lambda: net.loss.value(with_the_same_units()[0], LABELS[:70]), net.params, grads, samples=5
    )
    assert max(errors.values()) < 1e-6


def test_a_map_that_is_off_has_no_gradient():
    net = LeNet5.pretrained().astype(np.float64)
    x, off = net.prepare(IMAGES[:2]), {"C1": [0], "F6": [3]}
    grads = net.backward(net.forward(x, off), np.ones((2, 10))).params
    assert not grads["C1.weight"][0].any() and not grads["F6.weight"][3].any() and grads["C1.weight"][1].all()
    errors = gradcheck.check_gradients(
        lambda: net.forward(x, off).after["output"].sum(), net.params, grads, 5
    )
    assert max(errors.values()) < 1e-5


class Leaky(Layer):
    """A ReLU whose slope below zero is learnt."""

    def first_weights(self, shape, rng):
        return {"slope": np.array([0.25])}

    def forward(self, x, slope):
        return np.where(x > 0, x, slope * x)

    def backward(self, da, x, a, slope):
        return np.where(x > 0, da, slope * da)

    def gradients(self, da, x, slope):
        return {"slope": np.sum(da * np.minimum(x, 0)).reshape(1)}


class Softsign(Activation):
    def __init__(self, gain):
        self.gain = gain

    def forward(self, a):
        return self.gain * a / (self.gain * abs(a) + 1)

    def slope(self, x):
        return self.gain * (1 - abs(x)) ** 2


@dataclass
class Crop(Layer):
    margin: int

    def forward(self, x):
        return x[..., self.margin : -self.margin]

    def backward(self, da, x, a):
        return np.pad(da, [(0, 0)] * 3 + [(self.margin, self.margin)])


def test_a_readers_own_layers_count_train_and_save(tmp_path):
    layers = [Crop(2), Conv(4, 5, 2), Leaky(), Dense(20), Softsign(2), Dense(10)]
    net = Network((1, 28, 28), layers)
    assert [(row.name, row.shape) for row in net.summary()][:3] == [
        ("crop1", (1, 28, 24)),
        ("conv2", (4, 12, 10)),
        ("leaky3", (4, 12, 10)),
    ]
    assert net.summary()["leaky3"].parameters == 1 and max(gradcheck.check_network(net).values()) < 1e-6
    train.fit(net, IMAGES, LABELS, passes=3, progress=False)
    assert net.error_rate(*TEST) < 0.2 and net.params["leaky3.slope"] != 0.25
    net.save(tmp_path / "own.npz")
    assert (Network.load(tmp_path / "own.npz").outputs(IMAGES[:5]) == net.outputs(IMAGES[:5])).all()


def test_the_checker_names_the_gradient_that_is_wrong():
    class Forgetful(Leaky):
        def backward(self, da, x, a, slope):
            return da * (x > 0)

    errors = gradcheck.check_layer(Forgetful())
    assert errors["input"] > 0.01 and errors["slope"] < 1e-6


def test_an_unfinished_layer_says_what_it_lacks():
    class Half(Activation):
        def forward(self, a):
            return a / 2

    with pytest.raises(NotImplementedError, match="Half needs a method slope"):
        gradcheck.check_layer(Half())


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([], "at least one layer"),
        ([Conv(4, 3), ReLU, Dense(10)], r"write ReLU\(\.\.\.\)"),
        ([torch.nn.ReLU()], "from_torch"),
        ([Conv(4, 3), MaxPool(4), Conv(4, 9), Dense(3)], "conv3: a kernel of size 9 does not fit"),
        ([Dense(5), Conv(2, 3)], "follows a dense layer"),
        ([Dense(5), GlobalPool()], "global pooling"),
        ([Pool(2, padding=3)], "half its kernel"),
        ([Conv(4, 3, groups=3)], "groups must divide"),
        ([Conv(4, 3, padding="full")], '"same" or "valid"'),
        ([Conv(4, 2.5)], "whole number"),
        ([Dense(3, name="a"), Dense(3, name="a")], "names must differ"),
        ([RBF(3, prototypes=np.ones((3, 5)))], "prototypes"),
    ],
)
def test_a_bad_list_is_refused_by_name(layers, message):
    with pytest.raises(ValueError, match=message):
        Network((2, 28, 28), layers)


def test_a_network_must_end_in_classes_to_predict_and_must_agree_with_its_loss():
    with pytest.raises(ValueError, match="ends in maps"):
        Network((1, 28, 28), [Conv(10, 3)]).predict(IMAGES[0])
    assert Network((1, 28, 28), [Conv(10, 28)]).outputs(IMAGES[0]).shape == (10,)
    with pytest.raises(ValueError, match="largest or smallest"):
        Network((1, 28, 28), [Dense(10)]).gradients(IMAGES[0], 5, losses.MAP)
    with pytest.raises(ValueError, match="largest or smallest"):
        train.train_step(LeNet5(), optim.SGD(0.1), IMAGES[0], 5, losses.CROSS_ENTROPY)


def test_edited_parameters_are_used_or_refused():
    net = LeNet5.pretrained()
    before = net.penalties(IMAGES[0])
    net.params["C3.weight"][0, 5] = 9  # Table I has no such kernel
    assert (net.penalties(IMAGES[0]) == before).all()
    net.params["C1.bias"] = np.ones(1)
    with pytest.raises(ValueError, match=r"C1.bias has the shape \(1,\)"):
        net.predict(IMAGES[0])
    net.params["C1.bias"] = [0.0] * 6
    with pytest.raises(ValueError, match=r"C1\.bias must be a NumPy array"):
        net.predict(IMAGES[0])
    net.params |= {"C1.bias": np.zeros(6), "C1.bais": np.zeros(6)}
    with pytest.raises(ValueError, match=r"no layer has a parameter called C1\.bais"):
        net.predict(IMAGES[0])
    del net.params["C1.bais"]
    net.params["C1.bias"] = np.full(6, np.nan)
    with pytest.raises(ValueError, match="NaN"):
        net.predict(IMAGES[0])
