"""Chapter 23's checks of single layers. The library gives the right results, for a batch of one."""

from typing import Any

import numpy as np

from lenetbook import convolution, inputs, layers
from lenetbook.arrays import Array
from lenetbook.exercises.kinds import Draw, Function, Result, Trials
from lenetbook.layers import A

Gradients = tuple[Array, ...]  # of x, the weight and the bias
ORDER = "Return them in the order dx, dweight, dbias."
IN_PLACE = (
    "Not yet. The numbers are right, but your function changes the `weight` that it was given, which "
    "belongs to the network. Return a new array: use `*` and not `*=`, or start from `weight.copy()`."
)


class KeepsItsWeight(Function):
    """`weight` belongs to the network, so the right numbers are not enough if it has been changed."""

    def check(self, function: Any) -> Result:
        result = super().check(function)
        for (weight, table), _ in self.trials if result else []:
            function(given := weight.copy(), table.copy())
            if not np.array_equal(given, weight):
                return Result(False, IN_PLACE)
        return result


def prepare(image: Array) -> Array:
    return inputs.prepare(image, float)[0]


def convolve(x: Array, weight: Array, bias: Array) -> Array:
    return convolution.convolve(x[None], weight, bias)[0]


def keep_links(weight: Array, table: Array) -> Array:
    return convolution.Conv(len(weight), weight.shape[2], table=table).masked(weight)


def subsample(x: Array, weight: Array, bias: Array) -> Array:
    return layers.subsample(x[None], weight, bias)[0]


def rbf_backward(dy: Array, x: Array, prototypes: Array) -> Array:
    return layers.rbf_backward(dy[None], x[None], prototypes)[0][0]


def dense_backward(da: Array, x: Array, weight: Array) -> Gradients:
    dx, *others = layers.dense_backward(da[None], x[None], weight)
    return dx[0], *others


def subsample_backward(da: Array, x: Array, weight: Array) -> Gradients:
    dx, *others = layers.subsample_backward(da[None], x[None], weight)
    return dx[0], *others


def convolve_backward(da: Array, x: Array, weight: Array) -> Gradients:
    dx, *others = convolution.convolve_backward(da[None], x[None], weight)
    return dx[0], *others


# The usual slips.


def zero_border(image: Array) -> Array:
    return np.pad(prepare(image)[0, 2:-2, 2:-2], 2)[None]


def overlapping(x: Array, weight: Array, bias: Array) -> Array:
    size = x.shape[1] // 2
    totals = sum(x[:, i : i + size, j : j + size] for i in (0, 1) for j in (0, 1))
    return weight[:, None, None] * totals + bias[:, None, None]


def scaled(gradients: Gradients, *factors: float) -> Gradients:
    return tuple(gradient * factor for gradient, factor in zip(gradients, factors, strict=True))


def overwritten(da: Array, x: Array, weight: Array) -> Gradients:
    dx, k = np.zeros(x.shape), weight.shape[2]
    for m, r, c in np.ndindex(da.shape):
        dx[:, r : r + k, c : c + k] = da[m, r, c] * weight[m]
    return dx, *convolve_backward(da, x, weight)[1:]


def last_map_only(da: Array, x: Array, weight: Array) -> Gradients:
    return convolve_backward(da[-1:], x, weight[-1:])[0], *convolve_backward(da, x, weight)[1:]


# The trials.


def images(draw: Draw) -> Trials:
    yield (draw.whole(0, 255, 28, 28).astype(np.uint8),)


def convolutions(draw: Draw) -> tuple[Array, ...]:
    """da, x, weight and bias."""
    (maps, channels, size), k = draw.sizes(3, most=4), draw.size(1, 5)
    n = size + k - 1
    return (
        draw.array(maps, size, size),
        draw.array(channels, n, n),
        draw.array(maps, channels, k, k),
        draw.array(maps),
    )


def blocks(draw: Draw) -> tuple[Array, ...]:
    maps, size = draw.sizes(2, most=4)
    return draw.array(maps, size, size), draw.array(maps, 2 * size, 2 * size), *draw.array(2, maps)


def matrices(draw: Draw) -> tuple[Array, ...]:
    units, count = draw.sizes(2)
    return draw.array(units), draw.array(count), draw.array(units, count), draw.array(units)


def tables(draw: Draw) -> Trials:
    maps, channels, k = draw.sizes(3, most=4)
    yield draw.array(maps, channels, k, k), draw.random((channels, maps)) < 0.6


def sums(draw: Draw) -> Trials:
    yield (2 * draw.array(draw.size()),)
    yield (2 * draw.array(*draw.sizes(3, most=3)),)


def states(draw: Draw) -> Trials:
    for shape in ([draw.size()], draw.sizes(3, most=3)):
        yield draw.array(*shape), draw.array(*shape).clip(-1.7, 1.7)


FORWARD = {
    "prepare": Function(
        prepare,
        images,
        "The digit is ready for C1.",
        {
            lambda image: prepare(image)[0]: "The input is one map, so add an axis in front: `x[None]`.",
            zero_border: "The border must be background, which is -0.1. Pad first, and then rescale.",
            lambda image: (prepare(image) + 0.1) * 1.175 / 1.275 - 0.1: (
                "The factor is the width of the range, 1.275."
            ),
            lambda image: (prepare(image) + 0.1) * 255 - 0.1: "Divide the grey levels by 255.",
            lambda image: (np.pad(image, 2)[None] - np.uint8(20)) / 200: (
                "The grey levels are bytes, in which 0 - 20 wraps round to 236. Divide before you subtract."
            ),
        },
        "Add two pixels of grey level 0 on every side. Then 0 must become -0.1, and 255 must become 1.175.",
    ),
    "convolve": Function(
        convolve,
        lambda draw: [convolutions(draw)[1:]],
        "This one function is C1, C3 and C5.",
        {
            lambda x, w, b: convolve(x, w, 0 * b): "Add each map's bias.",
            lambda x, w, b: convolve(x, w, len(x) * b): "Add the bias once, not once for each channel.",
            lambda x, w, b: convolve(x, w, w[0].size * b): "Add the bias once, after the sum.",
            lambda x, w, b: convolve(x, w, b)[:, :-1, :-1]: (
                "The last window counts too: the size is n - k + 1."
            ),
            lambda x, w, b: convolve(x[-1:], w[:, -1:], b): (
                "Only the last channel counts. Add them all, with `+=`."
            ),
            lambda x, w, b: convolve(x[:1], w[:, :1], b): (
                "Only channel 0 counts. A unit adds up all the channels."
            ),
            lambda x, w, b: convolve(x, w[:, :, ::-1, ::-1], b): (
                "Use each kernel as it is, without turning it."
            ),
            lambda x, w, b: convolve(x, w, b).mT: "Rows and columns have changed places.",
            lambda x, w, b: convolve(x, w, b).transpose(1, 2, 0): "The maps must be the first axis.",
            lambda x, w, b: convolve(x, w, b).transpose(1, 2, 0).reshape(convolve(x, w, b).shape): (
                "The numbers are right, but in the wrong places. Put the maps first, and then reshape."
            ),
            lambda x, w, b: layers.squash(convolve(x, w, b)): "Return the sums. Squashing is a later step.",
        },
        "Unit [m, r, c] multiplies the window `x[:, r:r + k, c:c + k]` by `weight[m]`, adds it all up, "
        "and adds `bias[m]`.",
    ),
    "keep_links": KeepsItsWeight(
        keep_links,
        tables,
        "With Table I, your convolution is now C3.",
        {
            lambda w, table: w * table[:, :, None, None]: (
                "The table is (channels, maps), but `weight` starts (maps, channels). Transpose the table."
            ),
            lambda w, table: keep_links(w, ~table): "Keep the kernels where the table is True.",
            lambda w, table: w[table.T]: (
                "Keep the shape: an absent kernel becomes zeros, and stays in its place."
            ),
            lambda w, table: w * table.T: (
                "NumPy lines up the last axes. Give the table two more, with `None`."
            ),
        },
        "Kernel `weight[m, q]` stays if `table[q, m]` is True, and becomes zeros otherwise.",
    ),
    "subsample": Function(
        subsample,
        lambda draw: [blocks(draw)[1:]],
        "That is S2 and S4.",
        {
            lambda x, w, b: subsample(x, w / 4, b): "Use the total of the block, not its mean.",
            lambda x, w, b: subsample(x, w, 4 * b): "Add the bias once, not to each of the four inputs.",
            lambda x, w, b: subsample(x, w, w * b): (
                "Multiply by the coefficient first, and then add the bias."
            ),
            lambda x, w, b: subsample(x, w, 0 * b): "Add each map's bias.",
            overlapping: "The blocks do not overlap: unit (r, c) starts reading at (2r, 2c).",
            lambda x, w, b: w * layers.block_sum(x[None])[0] + b: (
                "The coefficients have been lined up with the columns. Use `weight[:, None, None]`."
            ),
            lambda x, w, b: layers.squash(subsample(x, w, b)): "Return the sums. Squashing is the next step.",
        },
        "Unit [m, r, c] is `weight[m]` times the total of its 2 by 2 block, plus `bias[m]`.",
    ),
    "squash": Function(
        layers.squash,
        sums,
        "The same function follows all six layers.",
        {
            lambda a: np.tanh(a): "That is the plain tanh. LeNet-5 stretches it with two constants.",
            lambda a: A * np.tanh(a): "Multiply `a` by 2/3 before the tanh.",
            lambda a: np.tanh(2 / 3 * a): "Multiply the result by 1.7159.",
            lambda a: 2 / 3 * np.tanh(A * a): "The two constants have changed places.",
        },
        "f(a) = 1.7159 tanh(2a/3), with all four decimals, and with 2/3 written as a fraction.",
    ),
    "dense": Function(
        layers.dense,
        lambda draw: [matrices(draw)[1:]],
        "That is F6.",
        {
            lambda x, w, b: w @ x: "Add the biases.",
            lambda x, w, b: x @ w + b: (
                "A unit's weights are a row of `weight`, so `weight` goes on the left."
            ),
            lambda x, w, b: w * x + b: "`*` multiplies entry by entry. The matrix product is `@`.",
            lambda x, w, b: layers.squash(w @ x + b): "Return the sums. `forward` will squash them.",
        },
        "Unit i multiplies `x` by row i of `weight`, adds up the products, and adds `bias[i]`.",
    ),
    "rbf": Function(
        layers.rbf,
        lambda draw: [matrices(draw)[1:3]],
        "You now have every layer.",
        {
            lambda x, p: np.sqrt(layers.rbf(x, p)): "There is no square root.",
            lambda x, p: layers.rbf(x, p) / 2: "There is no half.",
            lambda x, p: layers.rbf(x, p) / len(x): "Add up the squares. Do not take their mean.",
            lambda x, p: (x - p).sum(axis=1) ** 2: "Square each difference first, and then add.",
            lambda x, p: ((x - p) ** 2).sum(axis=0): (
                "Add along each row, with `axis=1`: one penalty for a class."
            ),
            lambda x, p: layers.rbf(x, p).sum(): "Return one penalty for each class: add with `axis=1`.",
            lambda x, p: layers.rbf(x, p).argmin(): "Return all the penalties, not the winner.",
        },
        "For each row of `prototypes`: subtract it from `x`, square the differences, and add them up.",
    ),
}

BACKWARD = {
    "rbf_backward": Function(
        rbf_backward,
        lambda draw: [matrices(draw)[:3]],
        "The gradient has reached F6.",
        {
            lambda dy, x, p: rbf_backward(dy, x, p) / 2: "The derivative of a square has a factor of 2.",
            lambda dy, x, p: -rbf_backward(dy, x, p): (
                "The sign is reversed: subtract the prototype from `x`."
            ),
            lambda dy, x, p: rbf_backward(1 + 0 * dy, x, p): "Multiply each class's term by its `dy`.",
            lambda dy, x, p: 2 * dy[:, None] * (x - p): (
                "Every class reads `x`, so add up the classes' terms."
            ),
        },
        "Class i sends back `dy[i]` times 2 times `x` minus its prototype. Add these up.",
    ),
    "squash_backward": Function(
        layers.squash_backward,
        states,
        "You can now turn the gradient of a layer's states into its deltas.",
        {
            lambda dx, x: layers.squash_slope(x): "That is the slope. Multiply it by `dx`.",
            lambda dx, x: layers.squash_backward(dx, layers.squash(x)): (
                "`x` is the state f(a), not the sum a, so it needs no tanh."
            ),
            lambda dx, x: dx * (1 - x**2): "That slope is the plain tanh's. Ours is (S/A)(A² - x²).",
            lambda dx, x: A**2 * layers.squash_backward(dx, x): "The factor in front is S divided by A.",
        },
        "Multiply `dx` by the slope (S/A)(A² - x²), with A = 1.7159 and S = 2/3.",
    ),
    "dense_backward": Function(
        dense_backward,
        lambda draw: [matrices(draw)[:3]],
        "F6 can now learn.",
        {
            lambda da, x, w: (da @ w, np.outer(x, da), da): (
                "`dweight` needs a row for each unit, as `weight` has."
            ),
            lambda da, x, w: (da @ w, np.outer(da, x), da.sum()): "Each unit has a bias of its own.",
            lambda da, x, w: (w @ da, np.outer(da, x), da): (
                "Going back, the product turns round: `da @ weight`."
            ),
            lambda da, x, w: (np.outer(da, x), da, da @ w): ORDER,
        },
        "Items 0, 1 and 2 are dx, dweight and dbias. A weight's gradient is a delta times an input.",
    ),
    "subsample_backward": Function(
        subsample_backward,
        lambda draw: [blocks(draw)[:3]],
        "Only the convolution is left.",
        {
            lambda da, x, w: scaled(subsample_backward(da, x, w), 1 / 4, 1, 1): (
                "Each of the four inputs gets the whole gradient, not a quarter of it."
            ),
            lambda da, x, w: scaled(subsample_backward(da, x, w), 1, 1 / 4, 1): (
                "The coefficient multiplied the total of the block, not its mean."
            ),
            lambda da, x, w: scaled(subsample_backward(da, x, w), 1, 1, 4): (
                "The bias is used once by each unit, not once for each input."
            ),
            lambda da, x, w: scaled(subsample_backward(da, x, w), 1, 1 / da[0].size, 1 / da[0].size): (
                "The terms of a shared parameter are added, not averaged."
            ),
            lambda da, x, w: subsample_backward(da, x, 1 + 0 * w): (
                "`dx` must be multiplied by the coefficient."
            ),
            lambda *case: [subsample_backward(*case)[i] for i in (1, 2, 0)]: ORDER,
        },
        "Items 0, 1 and 2 are dx, dweight and dbias. Each map has its own coefficient and bias, so add over "
        "its rows and columns only.",
    ),
    "convolve_backward": Function(
        convolve_backward,
        lambda draw: [convolutions(draw)[:3]],
        "That was the hardest step.",
        {
            overwritten: "Windows overlap, so add to `dx` with `+=`.",
            last_map_only: "Every output map reads the same inputs, so `dx` adds up what they all send back.",
            lambda da, x, w: convolve_backward(da, x, w[:, :, ::-1, ::-1]): (
                "In `dx`, the kernels are turned. Scatter them as they are, or gather with them turned."
            ),
            lambda da, x, w: scaled(convolve_backward(da, x, w), 1, 1 / da[0].size, 1 / da[0].size): (
                "The terms of a shared parameter are added, not averaged."
            ),
            lambda da, x, w: scaled(convolve_backward(da, x, w), 1, 1, len(x)): (
                "A unit uses its bias once, not once for each channel."
            ),
            lambda da, x, w: (*convolve_backward(da, x, w)[:2], da.sum()): "Each map has a bias of its own.",
            lambda *case: [convolve_backward(*case)[i] for i in (1, 2, 0)]: ORDER,
        },
        "Items 0, 1 and 2 are dx, dweight and dbias. Each unit adds its delta times its window to "
        "`dweight[m]`, and its delta times `weight[m]` to that window of `dx`.",
    ),
}
