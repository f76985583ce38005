"""Chapter 6: overfit a small, noisy set of points, then cure it."""

from functools import partial

import numpy as np

from lenetbook import mlp, palette, toy
from lenetbook.arrays import Array
from lenetbook.optim import Adam
from lenetbook.widgets.frame import Drawing
from lenetbook.widgets.parts.grid import legend
from lenetbook.widgets.parts.markup import num, panel, stack, table, tag
from lenetbook.widgets.trainer import Score, Trainer, plane, with_key

WIDTHS, SIDE = (2, 32, 32, 2), 56
VALIDATION, WRONG = 400, 0.15


def mislabelled_moons(count: int, seed: int) -> tuple[Array, Array]:
    X, labels = toy.points("moons", count, 0.2, seed)
    wrong = np.random.default_rng(seed).permutation(count)[: round(WRONG * count)]
    labels[wrong] = 1 - labels[wrong]
    return X, labels


def answers(U: list[Array]) -> Array:
    """o₂ minus o₁ all over the plane, in single precision for speed."""
    single = [weights.astype(np.float32) for weights in U]
    o = mlp.forward(single, toy.grid(SIDE).astype(np.float32), "relu", "softmax").o
    return o[:, 1] - o[:, 0]


class Overfit(Trainer):
    title = "Overfit, then cure it"
    last_pass = 400

    def __init__(self) -> None:
        self.count, self.decay, self.dropout = 60, 0.0, 0.0
        self.runs: dict[tuple[int, float, float], Score] = {}
        self.reset()
        super().__init__()

    def reset(self) -> None:
        self.sets = [mislabelled_moons(self.count, seed=0), mislabelled_moons(VALIDATION, seed=1)]
        self.U = mlp.initial_weights(WIDTHS)
        self.optimiser = Adam(0.01)
        self.rng = np.random.default_rng(0)
        self.history = []
        self.record()

    def record(self) -> None:
        traces = [(mlp.forward(self.U, X, "relu", "softmax"), labels) for X, labels in self.sets]
        losses = [mlp.loss(trace, np.eye(2)[labels]) for trace, labels in traces]
        errors = [float(np.mean(trace.o.argmax(axis=1) != labels)) for trace, labels in traces]
        self.history.append(Score(*losses, *errors))
        if self.passes == 0 or losses[1] < self.history[self.best_pass].validation_loss:
            self.best_pass: int = self.passes
            self.best_U = [weights.copy() for weights in self.U]
        if self.passes == self.last_pass:
            self.runs[self.count, self.decay, self.dropout] = self.history[-1]

    def gradients(self) -> list[Array]:
        """Of the loss on the whole training set, with dropout and weight decay."""
        masks = [np.ones(weights.shape[1]) for weights in self.U]
        for mask in masks[1:]:  # dropping a hidden node is the same as clearing its column in the next matrix
            mask[1:] = (self.rng.random(len(mask) - 1) >= self.dropout) / (1 - self.dropout)
        thinned = [weights * mask for weights, mask in zip(self.U, masks, strict=True)]
        X, labels = self.sets[0]
        dU = mlp.backward(thinned, mlp.forward(thinned, X, "relu", "softmax"), np.eye(2)[labels]).dU
        for gradient, weights, mask in zip(dU, self.U, masks, strict=True):
            gradient *= mask
            gradient[:, 1:] += self.decay * weights[:, 1:]
        return dU

    def one_pass(self) -> None:
        names = ("U1", "U2", "U3")
        params, grads = (dict(zip(names, arrays, strict=True)) for arrays in (self.U, self.gradients()))
        self.optimiser.step(params, grads)
        self.record()

    def boundary(self, title: str, U: list[Array], at: int) -> str:
        score = self.history[at]
        return panel(
            f"<b>{title}</b>: pass {at}",
            plane(answers(U), *self.sets[0], f"{title}: the network's answer, behind the training set"),
            tag(
                "div",
                f"Error: training {score.training_error:.0%}, validation <b>{score.validation_error:.1%}</b>",
                class_="lw-caption",
            ),
        )

    def left_out(self) -> str:
        now = {(self.count, self.decay, self.dropout)} if self.passes == self.last_pass else set()
        return "the table of earlier runs" if self.runs.keys() - now else ""

    def finished(self) -> str:
        rows = [
            [count, f"{decay:g}", f"{dropout:g}", num(score.validation_loss), f"{score.validation_error:.1%}"]
            for (count, decay, dropout), score in list(self.runs.items())[-5:]
        ]
        header = ["Points", "λ", "Dropout", "Loss", "Error"]
        return panel("Finished runs, on the validation set", table("Finished runs", header, rows))

    def draw(self) -> str:
        top = max(1.0, *(score.validation_loss for score in self.history)) * 1.05
        plot = self.loss_plot(self.last_pass, top, (280, 180))
        plot.line([self.best_pass] * 2, [0, top], palette.HIGHLIGHT, width=1)
        menu = partial(self.choice, menu=True, then=self.reset)
        views: dict[str, str | Drawing] = {
            "Now": partial(self.boundary, "Now", self.U, self.passes),
            "Best": partial(self.boundary, "Lowest validation loss", self.best_U, self.best_pass),
            "Loss": stack(with_key(plot), self.finished()),
        }
        return self.frame(
            stack(self.panels("view", views), legend(1, 0)),
            [
                self.transport(1 if self.passes < 40 else 4),
                menu("decay", "Weight decay λ", [0, 0.003, 0.01, 0.03, 0.1, 0.3]),
                menu("dropout", "Dropout", [0, 0.2, 0.5]),
                menu("count", "Points", [60, 150, 400]),
            ],
            [],
        )
