"""Seeded random networks of the library's layers, in float64."""

import numpy as np

from lenetbook import (
    RBF,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalPool,
    MaxPool,
    Network,
    Pool,
    ReLU,
    Sigmoid,
    Squash,
    Subsample,
    Tanh,
    sizes,
)


def same(ours, theirs):
    """An array and a tensor, equal to rounding."""
    np.testing.assert_allclose(ours, theirs.detach().numpy(), rtol=0, atol=1e-10, strict=True)


def two(rng, low, high):
    return tuple(rng.integers(low, high + 1, 2).tolist())


def random_sliding_layer(rng, maps):
    kind, kernel, stride = rng.integers(6), two(rng, 1, 4), two(rng, 1, 3) if rng.random() < 0.5 else (1, 1)
    dilation = two(rng, 1, 2) if rng.random() < 0.3 else 1
    if kind < 3:
        groups = int(rng.choice([g for g in (1, 1, 2, 3, maps) if maps % g == 0]))
        outputs = groups * int(rng.integers(1, 1 + max(18 // groups, 1)))
        table = rng.random((maps, outputs)) < 0.7 if groups == 1 and rng.random() < 0.3 else None
        padding = [two(rng, 0, 3), "valid", "same" if stride == (1, 1) else 1][rng.integers(3)]
        return Conv(outputs, kernel, stride, padding, dilation, table, groups, bool(rng.random() < 0.7))
    padding = tuple(int(rng.integers(k // 2 + 1)) for k in kernel)
    settings = kernel, None if rng.random() < 0.5 else stride, padding
    ceil_mode = bool(rng.random() < 0.5)
    if kind == 3:
        return MaxPool(*settings, dilation, ceil_mode=ceil_mode)
    return (Pool if kind == 4 else Subsample)(*settings, ceil_mode=ceil_mode)


def random_network(seed):
    rng = np.random.default_rng(seed)
    shape, layers = (int(rng.integers(1, 8)), *two(rng, 5, 14)), []

    def maybe_activate():
        for _ in range(rng.choice([0, 1, 1, 2])):
            layers.append([ReLU, Tanh, Sigmoid, Squash, Dropout][rng.integers(5)]())

    for _ in range(rng.integers(0, 5)):
        maps = sizes.summarise(shape, layers).rows[-1].shape[0] if layers else shape[0]
        layer = random_sliding_layer(rng, maps)
        try:
            sizes.summarise(shape, [*layers, layer])
        except ValueError as error:
            assert "does not fit" in str(error)
            continue
        layers.append(layer)
        maybe_activate()
    layers += [[], [GlobalPool()], [GlobalPool("max")], [Flatten()]][rng.integers(4)]
    for _ in range(rng.integers(0, 2)):
        layers.append(Dense(int(rng.integers(1, 9)), bias=bool(rng.random() < 0.7)))
        maybe_activate()
    classes = int(rng.integers(2, 13))
    layers += [[Dense(classes)], [Dense(classes), Sigmoid()], [Dense(20), Tanh(), RBF(classes)]][seed % 3]
    net = Network(shape, layers, seed).astype(np.float64)
    for value in net.params.values():
        value += rng.normal(0, 0.1, value.shape)
    return net, rng
