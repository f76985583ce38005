"""Checks for chapter 11."""

from lenetbook.arrays import Array
from lenetbook.convolution import convolve
from lenetbook.exercises.kinds import Draw, Function, Number, Trials
from lenetbook.layers import squash


def one_by_one(x: Array, weight: Array, bias: Array) -> Array:
    return convolve(x[None], weight[:, :, None, None], bias)[0]


def mixtures(draw: Draw) -> Trials:
    channels, maps, height, width = draw.sizes(4)
    yield draw.array(channels, height, width), draw.array(maps, channels), draw.array(maps)


def unit(windows: Array, kernels: Array, bias: float) -> Array:
    return squash((windows * kernels).sum() + bias)


def squashed_apart(windows: Array, kernels: Array, bias: float) -> Array:
    return squash((windows * kernels).sum(axis=(1, 2)) + bias).sum()


def units(draw: Draw) -> Trials:
    windows, kernels = draw.array(2, draw.size(), 5, 5)
    yield windows, kernels / 10, draw.number()  # small enough that f does not saturate


CHECKS = {
    "by_hand": Number(
        2,
        "Two channels and two kernels gave one number.",
        {
            3: "That is the sum of the two partial results. Add the bias.",
            1: "The unit has one bias, however many channels it reads.",
            -3: "Each channel has its own kernel, and both channels count.",
            4: "That is the second channel alone. Add the first channel's products too.",
        },
        "Multiply each window by its own kernel, and add all eight products and the bias.",
    ),
    "parameters": Number(
        12 * (4 * 9 + 1),
        "The table has 48 crosses, and each cross is a kernel.",
        {
            12 * (8 * 9 + 1): "That is with every link present. Each map reads only four channels.",
            12 * (9 + 1): "A map needs a separate kernel for each channel that it reads.",
            12 * 4 * (9 + 1): "There is one bias for each map, not one for each kernel.",
            12 * 4 * 9: "Add the biases.",
        },
        "Count the kernels, multiply by the weights in each, and add a bias for each output map.",
    ),
    "bug": Function(
        unit,
        units,
        "All the evidence is added first, and squashed once.",
        {
            squashed_apart: "Could this state go beyond ±1.7159? See where f is applied.",
            lambda x, w, b: unit(x, w, b * len(x)): "It squashes once now. How often is the bias added?",
            lambda x, w, b: squashed_apart(x, w, 0) + b: "Both the adding and the bias come before f.",
        },
        "Add the products of all the channels, add the bias once, and then squash.",
    ),
    "mix": Function(
        one_by_one,
        mixtures,
        "A 1×1 convolution is a dense layer across the channels, repeated at every position.",
        {
            lambda x, w, b: one_by_one(x, w, 0 * b): "Add each map's bias.",
            lambda x, w, b: one_by_one(x, w, b * len(x)): "Add the bias once, not once for each channel.",
            lambda x, w, b: squash(one_by_one(x, w, b)): "Return the sums, without squashing.",
        },
        "Output map m is bias[m] plus the sum over channels of weight[m, channel] * x[channel].",
    ),
}
