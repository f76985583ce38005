"""PyTorch in float64 is the oracle for outputs, gradients and optimisers."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from lenetbook import LeNet5, inputs, layers, losses, mnist, optim, torch_twin
from lenetbook.convolution import convolve, convolve_backward


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, theirs.detach().numpy(), rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(losses.MSE, torch_twin.mse_loss), (losses.MAP, torch_twin.map_loss)]
)
@pytest.mark.parametrize(("net", "count"), [(LeNet5(seed=1), 1), (LeNet5.pretrained("paper"), 150)])
def test_outputs_and_every_gradient(net, count, ours, theirs):
    images, labels = (values[:count] for values in mnist.sample())
    net = net.astype(np.float64)
    twin = net.to_torch()
    x = torch.tensor(inputs.prepare(images, np.float64), requires_grad=True)
    outputs = twin(x)
    loss = theirs(outputs, torch.tensor(labels, dtype=torch.long))
    loss.backward()

    y, grads = net.gradients(images, labels, ours)
    assert_same(y, outputs)
    assert_same(ours.value(y, labels), loss)
    assert set(grads) == set(twin.state_dict())
    for name, parameter in twin.named_parameters():
        assert_same(grads[name], parameter.grad)
    assert_same(
        net.backward(net.forward(x.detach().numpy()), ours.backward(y, labels)).after["input"], x.grad
    )


def test_weights_go_there_and_back_as_copies():
    net = LeNet5(seed=2)
    twin = net.to_torch()
    back = LeNet5.from_params(twin.to_params())
    twin.C1.weight.data.zero_()
    for name, value in LeNet5(seed=2).params.items():
        assert (back.params[name] == value).all() and (net.params[name] == value).all()


@pytest.mark.parametrize("seed", range(25))
def test_convolution(seed, random_convolution):
    arrays, options = random_convolution(seed)
    x, weight, bias = tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    mask = torch.tensor(options["table"].T[:, :, None, None])
    a = functional.conv2d(x, weight * mask, bias, options["stride"], options["padding"], options["dilation"])
    da = np.random.default_rng(seed).normal(size=a.shape)
    a.backward(torch.tensor(da))
    assert_same(convolve(*arrays, **options), a)
    for gradient, tensor in zip(convolve_backward(da, *arrays[:2], **options), tensors, strict=True):
        assert_same(gradient, tensor.grad)


@pytest.mark.parametrize(
    ("forward", "backward", "theirs"),
    [
        (layers.average_pool, layers.average_pool_backward, functional.avg_pool2d),
        (layers.max_pool, layers.max_pool_backward, functional.max_pool2d),
    ],
)
def test_pooling_with_ties_and_odd_sizes(forward, backward, theirs):
    x = np.random.default_rng(0).integers(0, 3, (2, 3, 7, 10)).astype(float)
    tensor = torch.tensor(x, requires_grad=True)
    a = theirs(tensor, 2)
    a.backward(a.detach() + 1)
    assert_same(forward(x), a)
    assert_same(backward(forward(x) + 1, x), tensor.grad)


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (optim.SGD, torch.optim.SGD, {}),
        (optim.Momentum, torch.optim.SGD, {"momentum": 0.9}),
        (optim.Adam, torch.optim.Adam, {}),
    ],
)
def test_optimisers(ours, theirs, options):
    params = {"w": np.array([1.0, -2.0, 0.5])}
    tensor = torch.tensor(params["w"])
    our_optimiser, their_optimiser = ours(0.01), theirs([tensor], lr=0.01, **options)
    for _ in range(20):
        our_optimiser.step(params, {"w": params["w"] ** 3})
        tensor.grad = tensor**3
        their_optimiser.step()
    assert_same(params["w"], tensor)
