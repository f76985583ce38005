"""Checks for chapter 23. These join the layers of `lenet_layers`, and hold the result to the library's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lenetbook import Conv, LeNet5, Network, losses, mnist
from lenetbook.arrays import Array, Params
from lenetbook.exercises.kinds import Draw, Number, Trials
from lenetbook.exercises.lenet_layers import BACKWARD, FORWARD, prepare
from lenetbook.exercises.stepwise import Chain
from lenetbook.layers import squash, squash_backward
from lenetbook.lenet5 import FIGURE_2, INPUT_SHAPE

PAPER, OTHER = "the paper's weights", "other weights, in which C3's 36 absent kernels are not zero"
ONE_DIGIT = f"a 7, with {PAPER}", f"a 2, with {OTHER}"


def paper() -> Params:
    return LeNet5.pretrained("paper").astype(float).params


def lenet(params: Params) -> Network:
    return LeNet5.from_params(params, float)


def without_table(params: Params) -> Network:
    layers = [replace(layer, table=None) if isinstance(layer, Conv) else layer for layer in FIGURE_2]
    return Network(INPUT_SHAPE, layers, params=params)


def forward(params: Params, image: Array, make: Callable[[Params], Network] = lenet) -> Params:
    return {name: values[0] for name, values in make(params).forward(prepare(image)[None]).after.items()}


def changed(change: Callable[[Params], dict[str, Any]]) -> Callable[[Params, Array], Params]:
    """A forward pass with some entries replaced."""
    return lambda params, image: (states := forward(params, image)) | change(states)


def backward(
    params: Params,
    states: Params,
    label: int,
    loss: Callable[[Array, Array], Array] = losses.mse_loss_backward,
    make: Callable[[Params], Network] = lenet,
    deltas: Callable[[Array, Array], Array] = squash_backward,
) -> Params:
    """From F6 to C1. A mistake in `deltas` is made afresh at each layer, from the right dE/dx."""
    net, trace = make(params), lenet(params).forward(states["input"][None])
    grads: Params = {}
    arriving = net.backward(trace, loss(trace.after["output"], np.array([label]))).after
    for stage in reversed(net.stages[:-1]):
        da = deltas(arriving[stage.name], trace.after[stage.name])
        grads |= stage.named(stage.layer.gradients(da, trace.after[stage.below], **stage.weights(params)))
    return grads


def train(
    params: Params,
    images: Array,
    labels: Array,
    rate: float,
    learns: str = "",
    answer: Callable[[Array, Array], Any] = lambda before, after: before.argmin(),
) -> tuple[Params, Array]:
    """Only the parameters whose names end in `learns` change. `answer` sees the penalties around a step."""
    net, answers = lenet(params), []
    for image, label in zip(images, labels, strict=True):
        y, grads = net.gradients(image, label, losses.MSE)
        for name in filter(lambda name: name.endswith(learns), grads):
            net.params[name] -= rate * grads[name]
        answers.append(answer(y[0], net.outputs(image)))
    return net.params, np.array(answers)


def trained_parts(result: Any) -> dict[str, Any] | None:
    match result:
        case [dict(params), answers]:
            return {f'params["{name}"]': values for name, values in params.items()} | {"answers": answers}
    return None


def digits(draw: Draw) -> list[tuple[Params, Array, Array]]:
    """Each trial's weights and digits. The paper's weights misread digit 8 until they learn from it."""
    images, labels = mnist.sample("test")
    other = {name: values + draw.normal(0, 0.03, values.shape) for name, values in paper().items()}
    return [
        (params, images[chosen], labels[chosen]) for params, chosen in [(paper(), [0, 8]), (other, [1, 2])]
    ]


def readings(draw: Draw) -> Trials:
    return [(params, images[0]) for params, images, _ in digits(draw)]


def lessons(draw: Draw) -> Trials:
    return [(params, forward(params, images[0]), int(labels[0])) for params, images, labels in digits(draw)]


def runs(draw: Draw) -> Trials:
    return [(*case, rate) for case, rate in zip(digits(draw), (0.001, 0.0005), strict=True)]


FORWARD_PASS = Chain(
    forward,
    readings,
    "Every layer agrees with the library. Now go on, and draw a digit.",
    {
        lambda params, image: lenet(params).feature_maps(image, squashed=False): (
            "Those are the layer's sums. Squash them, and store the states."
        ),
        changed(lambda states: {name: squash(states[name]) for name in list(states)[1:-1]}): (
            "That layer has been squashed twice."
        ),
        changed(lambda states: {name: squash(states[name]) for name in ("input", "output")}): (
            "Only C1 to F6 are squashed, and not the input or the output."
        ),
        changed(lambda states: {"C5": states["C5"].ravel()}): (
            "Store C5 as maps, and flatten only the copy that you give to F6."
        ),
        changed(lambda states: {"output": states["output"].argmin()}): (
            "Store all ten penalties, not the winner."
        ),
        partial(forward, make=without_table): "C3 is using all 96 kernels. Pass them through `keep_links`.",
        lambda params, image: forward(paper(), image): "Take the weights from `params`, not from `paper`.",
    },
    "Look at that layer's line: which states does it read, and with which weights and biases?",
    examples=ONE_DIGIT,
    returns="a dictionary of states",
    holder="states",
    earlier=FORWARD,
)

BACKWARD_PASS = Chain(
    backward,
    lessons,
    "All 60,000 gradients agree with the library.",
    {
        partial(backward, deltas=lambda dx, x: dx): (
            "The gradient must go through that layer's `squash_backward` first."
        ),
        partial(backward, deltas=lambda dx, x: squash_backward(squash_backward(dx, x), x)): (
            "The gradient has gone through that layer's `squash_backward` twice."
        ),
        partial(backward, loss=lambda y, labels: -losses.mse_loss_backward(y, labels)): (
            "The sign is reversed. Return the gradient itself, and leave the minus to the training loop."
        ),
        partial(backward, loss=lambda y, labels: y * losses.mse_loss_backward(y, labels)): (
            "The derivative of the loss with respect to the correct penalty is 1, not the penalty itself."
        ),
        partial(backward, loss=lambda y, labels: y): (
            "`dy` is not the penalties. It is the loss's derivative: 1 at `label`, and 0 elsewhere."
        ),
        partial(backward, loss=losses.map_with(4).backward): (
            "That is the gradient of the MAP loss. Here the loss is just the correct class's penalty."
        ),
        partial(backward, make=without_table): (
            "C3 needs `keep_links` twice: on the kernels that go into `convolve_backward`, "
            "and on the `dweight` that comes out."
        ),
    },
    "Is that layer given the states of the layer below it? Is its `dx` from the layer above, and does that "
    "have the shape of its own states?",
    examples=ONE_DIGIT,
    returns="a dictionary of gradients",
    holder="grads",
    earlier=FORWARD | BACKWARD,
)

LOOP = Chain(
    train,
    runs,
    "You have written all of LeNet-5. Now let it learn.",
    {
        lambda params, images, labels, rate: train(params, images, labels, -rate): (
            "That goes uphill. Subtract the rate times the gradient."
        ),
        lambda params, images, labels, rate: train(params, images, labels, 0): (
            "The weights have not moved. Store each new value in `params`."
        ),
        lambda params, images, labels, rate: train(params, images, labels, 1): (
            "Multiply the gradient by `rate`."
        ),
        lambda params, images, labels, rate: train(params, images[:1], labels[:1], rate): (
            "It stopped after the first digit. Is `return` inside the loop?"
        ),
        lambda params, images, labels, rate: train(params, images[-1:], labels[-1:], rate): (
            "It learnt only from the last digit. Is the update inside the loop?"
        ),
        partial(train, learns="weight"): "The biases must learn too.",
        partial(train, answer=lambda before, after: before.argmax()): "The smallest penalty wins.",
        partial(train, answer=lambda before, after: after.argmin()): (
            "Note each answer before the step, when the network has not yet learnt from that digit."
        ),
    },
    "For each digit in turn: `forward`, note the answer, `backward`, and then update all twelve arrays.",
    examples=[f"two digits, starting from {PAPER}", f"two digits, starting from {OTHER}"],
    returns="a pair: `params, answers`",
    parts=trained_parts,
    earlier=FORWARD | BACKWARD | {"forward": FORWARD_PASS, "backward": BACKWARD_PASS},
)

CHECKS = {
    **LOOP.earlier,
    "train": LOOP,
    "zeros": Number(
        84,
        "Only F6's biases can move, so every digit gets the same answer.",
        {
            0: "F6's deltas are not zero. Which gradients need nothing but a delta?",
            10_164: "A weight's gradient is its delta times its input, and C5's states are all 0.",
            248: "The deltas reach the lower layers only through F6's weights, which are 0.",
            60_000: "Follow one step: what does `dense_backward` return when `x` and `weight` are all zeros?",
        },
        "Work out what `dense_backward` returns for F6, and then what reaches the layers below.",
    ),
}
