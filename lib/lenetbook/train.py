"""The training loop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import inputs, parallel
from lenetbook.architecture import C3_MASK
from lenetbook.arrays import Array
from lenetbook.curves import Curve
from lenetbook.distort import random_distort
from lenetbook.lenet5 import LeNet5
from lenetbook.losses import MAP, Loss
from lenetbook.optim import Optimiser
from lenetbook.recipes import Recipe

DataSet = tuple[Array, Array]  # images and labels


class Step(NamedTuple):
    """How a batch fared, before the update."""

    loss: float
    mistakes: int


class Diverged(ValueError):
    """Training has gone wrong in a way that more training will not mend."""


def train_step(
    net: LeNet5, optimiser: Optimiser, images: ArrayLike, labels: ArrayLike, loss: Loss = MAP
) -> Step:
    """Learn from one batch: forward, backward, update."""
    y, grads = net.gradients(images, labels, loss)
    labels = np.atleast_1d(labels)
    step = Step(loss.value(y, labels), int(np.count_nonzero(y.argmin(axis=1) != labels)))
    if not np.isfinite(step.loss):
        raise Diverged("training diverged: the loss is no longer a number; try a smaller rate")
    optimiser.step(net.params, grads)
    net.params["C3.weight"] *= C3_MASK  # whatever the optimiser does, absent kernels stay absent
    return step


class Watch:
    """Tells when training has diverged. Squashing keeps the loss finite, so waiting for NaN is not enough."""

    def __init__(self) -> None:
        self.untrained: float | None = None
        self.total = 0.0
        self.patterns = 0

    def observe(self, loss: float, patterns: int) -> None:
        if self.untrained is None:
            self.untrained = loss
        self.total += loss * patterns
        self.patterns += patterns
        if self.patterns >= 2000:
            mean = self.total / self.patterns
            if mean > 1.5 * self.untrained:
                raise Diverged(
                    f"training diverged: the loss began at {self.untrained:.1f} and averaged {mean:.1f} "
                    f"over the last {self.patterns:,} patterns; the steps are too large"
                )
            self.total, self.patterns = 0.0, 0


class Run:
    """A recipe at work. `net` and `curve` are there to keep, however the run ends."""

    def __init__(self, recipe: Recipe, seed: int, training: DataSet, test: DataSet) -> None:
        if not 1 <= recipe.passes < math.inf or recipe.batch < 1:
            raise ValueError("a run needs at least one pass, and at least one image in a batch")
        self.recipe = recipe
        self.images = inputs.as_bytes(training[0])
        self.labels = inputs.as_labels(training[1], len(self.images))
        test_images = inputs.as_bytes(test[0])
        self.test = test_images, inputs.as_labels(test[1], len(test_images))
        self.net = LeNet5(seed, recipe.init)
        self.rng = np.random.default_rng([seed, 1])  # not the stream that drew the weights
        self.curve = Curve(recipe.name, seed, len(self.images), settings=asdict(recipe))
        self.total = round(recipe.passes * len(self.images))

    def train(self, on_step: Callable[[Curve], object] = lambda curve: None) -> LeNet5:
        """Make every pass, calling `on_step` after each batch."""
        try:
            with parallel.one_blas_thread():
                for _ in self.steps():
                    on_step(self.curve)
            self.curve.status = "finished"
        except KeyboardInterrupt:
            self.curve.status = "interrupted"
            self.net.params["C3.weight"] *= C3_MASK  # it may have come in the middle of a step
            raise
        except Diverged:
            self.curve.status = "diverged"
            raise
        finally:
            record = asdict(self.curve)
            self.net.info = {key: value for key, value in record.items() if not isinstance(value, list)}
        return self.net

    def steps(self) -> Iterator[Step]:
        """The loop itself, one batch at a time."""
        recipe, net, curve = self.recipe, self.net, self.curve
        loss, optimiser, watch = recipe.loss(), None, Watch()
        order = self.rng.permutation(len(self.images))
        while curve.patterns_seen < self.total:
            if recipe.reshuffle:
                self.rng.shuffle(order)
            optimiser = recipe.optimiser(net, self.images[self.rng.permutation(order)[:500]], optimiser)
            order = order[: self.total - curve.patterns_seen]  # the last pass may be a part of one
            total_loss, mistakes = 0.0, 0
            for images, labels in self._batches(order):
                optimiser.rate = recipe.rate(curve.patterns_seen / self.total)
                step = train_step(net, optimiser, images, labels, loss)
                total_loss += step.loss * len(labels)
                mistakes += step.mistakes
                curve.patterns_seen += len(labels)
                if len(curve.first_losses) < 500:
                    curve.first_losses.append(round(step.loss, 3))
                watch.observe(step.loss, len(labels))
                yield step
            curve.loss.append(round(total_loss / len(order), 5))
            curve.train_error.append(mistakes / len(order))
            curve.test_error.append(net.error_rate(*self.test))

    def _batches(self, order: Array) -> Iterator[DataSet]:
        """Distortion is quickest on a few hundred images at once, so batches are cut from larger groups."""
        recipe = self.recipe
        group = recipe.batch * max(1, 128 // recipe.batch)
        for start in range(0, len(order), group):
            chosen = order[start : start + group]
            images, labels = self.images[chosen], self.labels[chosen]
            if recipe.distortion:
                change = self.rng.random(len(images)) >= recipe.undistorted
                images[change] = random_distort(images[change], self.rng, recipe.distortion)
            for first in range(0, len(chosen), recipe.batch):
                yield images[first : first + recipe.batch], labels[first : first + recipe.batch]
