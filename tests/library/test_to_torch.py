"""Networks go to PyTorch and come back, in float64 to 1e-10."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from lenetbook import (
    Conv,
    Dense,
    Dropout,
    GlobalPool,
    LeNet5,
    MaxPool,
    Network,
    Pool,
    ReLU,
    Subsample,
    Tanh,
    mnist,
    torch_twin,
)  # fmt: skip
from lenetbook.layers.extra import AdaptivePool, LeakyReLU, LogSoftmax, MapDropout, Pad, Rescale, Softmax
from tests.library.stacks import random_network, same

IMAGES, LABELS = mnist.sample("test")


def there_and_back(net, rng):
    """Outputs and gradients agree in PyTorch, and the network that comes back has the same parameters."""
    twin, x = net.to_torch(), torch.tensor(rng.normal(size=(3, *net.shape)), requires_grad=True)
    y, trace = twin(x), net.forward(x.detach())
    same(trace.after["output"], y)
    dy = rng.normal(size=y.shape)
    y.backward(torch.tensor(dy))
    grads = net.backward(trace, dy)
    same(grads.after["input"], x.grad)
    assert set(twin.state_dict()) == set(net.params)
    for name, parameter in twin.named_parameters():
        same(grads.params[name], parameter.grad)

    back = Network.from_torch(twin)
    same(back.forward(x.detach()).after["output"], y)
    assert back.params.keys() == net.params.keys() and back.loss is net.loss
    assert back.summary().parameters == net.summary().parameters
    return back


@pytest.mark.parametrize("seed", range(150))
def test_a_random_stack_goes_there_and_back(seed):
    there_and_back(*random_network(seed))


RARE = [
    *(Conv(3, kernel, stride, "same") for kernel, stride in [(2, 1), (3, 2), ((4, 3), (3, 1)), (1, 3)]),
    Conv(2, 2, padding="same", table=np.eye(2)),
    *(
        kind(kernel, stride, padding, dilation, ceil_mode=ceil_mode)
        for kind in (Pool, MaxPool, Subsample)
        for kernel, stride, padding, dilation, ceil_mode in [
            (2, None, "same", 1, False),
            ((3, 4), 2, "same", 1, True),
            (3, 1, "same", 1, False),
            (2, 3, "valid", 1, True),
            (3, 2, 1, 2, True),
            (2, 1, "same", (2, 3), False),
        ]
    ),
    Pad((1, 2, 0, 3)),
    Pad((1, 1, 1, 1), -0.1),
    AdaptivePool((3, 5)),
    AdaptivePool((9, 3), "max"),
    Rescale(),
    LeakyReLU(0.2),
    MapDropout(),
    Softmax(),
    LogSoftmax(),
]


@pytest.mark.parametrize("layer", RARE, ids=str)
def test_rarer_layers_and_settings_go_there_and_back(layer):
    net, rng = (
        Network((2, 7, 8), [layer, Tanh(), Dense(4), Rescale()]).astype(float),
        np.random.default_rng(0),
    )
    for value in net.params.values():
        value += rng.normal(0, 0.1, value.shape)
    back = there_and_back(net, rng)
    assert [type(each) for each in back.layers] == [type(each) for each in net.layers]


def test_the_twin_is_stock_modules_in_evaluation_mode_and_draws_no_random_numbers():
    layers = [Conv(4, 3, padding="same"), ReLU(), MaxPool(), Pool(), Dropout(), GlobalPool(), Dense(3)]
    state, twin = torch.get_rng_state(), Network((1, 8, 8), layers).to_torch()
    assert torch.equal(state, torch.get_rng_state())
    assert all(type(part) is getattr(nn, type(part).__name__) and not part.training for part in twin)
    x = torch.ones(5, 1, 8, 8)
    assert twin(x).dtype == torch.float32 and twin[:3](x).shape == (5, 4, 4, 4)
    assert not torch.equal(twin(x), twin.train()(x))


def test_lenet5_learns_in_pytorch_and_comes_back_as_lenet5():
    net = LeNet5(seed=0)
    twin = pickle.loads(pickle.dumps(net.to_torch()))
    assert isinstance(twin, torch_twin.Twin) and twin.C3(torch.ones(1, 6, 14, 14)).shape[1] == 16
    optimiser = torch.optim.Adam(twin.parameters(), 0.003)
    for x, labels in zip(*(torch.tensor(a).split(25) for a in (net.prepare(IMAGES), LABELS)), strict=True):
        optimiser.zero_grad()
        torch_twin.map_loss(twin(x), labels.long()).backward()
        optimiser.step()
    back = LeNet5.from_torch(twin)
    assert type(back) is LeNet5 and back.dtype == np.float32 and back.error_rate(IMAGES, LABELS) < 0.4
    assert (back.outputs(IMAGES[:9]) == LeNet5.from_params(twin.to_params()).outputs(IMAGES[:9])).all()
    twin.S2 = nn.MaxPool2d(2)
    assert Network.from_torch(twin).reader == net.reader
    with pytest.raises(ValueError, match=r"use Network\.from_torch"):
        LeNet5.from_torch(twin)


def test_the_scale_and_the_names_of_the_classes_come_back():
    net = Network((3, 5, 5), [Conv(2, 3), Dense(2)])
    net.reader, net.info = replace(net.reader, scale=((-1, 0, 0), (1, 2, 3))), {"classes": ["cat", "dog"]}
    twin = net.to_torch()
    for module in (twin, nn.Sequential(twin, nn.Softmax(1))):
        back = Network.from_torch(module, net.shape)
        assert back.reader == net.reader and back.info == net.info
    assert Network.from_torch(twin, mean=0.5, std=0.5).reader.scale == (-1, 1)
    twin.output = nn.Linear(18, 5)
    assert Network.from_torch(twin).info == {}


def test_what_pytorch_cannot_hold_is_refused_by_name():
    class Steep(ReLU):
        def forward(self, a):
            return 2 * super().forward(a)

    with pytest.raises(ValueError, match="dense1: Steep is a layer of your own"):
        Network((4,), [Dense(3), Steep(), Dense(2)]).to_torch()
    for name in ("a.b", "train", "dense1_relu"):
        with pytest.raises(ValueError, match=f"cannot call a layer '{name}'"):
            Network((4,), [Dense(3), ReLU(), Dense(2, name=name)]).to_torch()
