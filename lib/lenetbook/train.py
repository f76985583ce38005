"""The training loop. `fit`, the recipes, the widgets and the recorded experiments all run this one."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import inputs, parallel, stages
from lenetbook.arrays import Array, as_labels, at_least
from lenetbook.curves import Curve
from lenetbook.distort import Ranges, random_distort
from lenetbook.losses import Loss
from lenetbook.network import Network
from lenetbook.optim import Optimiser
from lenetbook.progress import shown
from lenetbook.recipes import Recipe, usual

DataSet = tuple[Array, Array]  # images and labels


class Step(NamedTuple):
    """How a batch fared, before the update."""

    loss: float
    mistakes: int


class Diverged(ValueError):
    """Training has gone wrong in a way that more training will not mend."""


def train_step(
    net: Network, optimiser: Optimiser, images: ArrayLike, labels: ArrayLike, loss: Loss | None = None
) -> Step:
    """Learn from one batch: forward, backward, update."""
    y, grads = net.gradients(images, labels, loss, dropout=True)
    labels = np.ravel(labels)
    step = Step((loss or net.loss).value(y, labels), int(np.count_nonzero(net.winners(y) != labels)))
    if not math.isfinite(step.loss):
        raise Diverged("training diverged: the loss is no longer a number; try a smaller rate")
    optimiser.step(net.params, grads)
    stages.keep_tables(net.stages, net.params)
    if net.reader.pixels is None:
        net.reader.remember(net.reader.check(images))
    return step


def fit(
    net: Network,
    images: ArrayLike,
    labels: ArrayLike,
    names: Sequence[str] | None = None,
    *,
    passes: float | None = None,
    batch: int | None = None,
    rate: float | None = None,
    optimiser: Optimiser | None = None,
    loss: Loss | None = None,
    distortion: Ranges | None = None,
    validation: DataSet | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Curve:
    """Train `net` in place, from the weights that it has. The classes' `names` go in `net.info`."""
    if names is not None and (not isinstance(names, Sequence | np.ndarray) or len(names) != net.classes):
        raise ValueError(f"the network has {net.classes} outputs, so it needs as many names, not {names}")
    recipe = usual(np.size(labels), passes, batch, rate, optimiser, loss, distortion)
    run = Run(recipe, seed, (images, labels), validation and validation[:2], net)
    run.curve.data, run.curve.held_out = "", "validation"
    if names is not None:
        from lenetbook.datasets.style import note_data  # which most training never needs

        note_data(net, run.images, list(map(str, names)))
    with shown(run.curve, run.total, progress) as show:
        run.train(show)
    return run.curve


class Run:
    """A recipe at work, on `net` or its own design. `net` and `curve` are there to keep, however it ends."""

    def __init__(
        self,
        recipe: Recipe,
        seed: int,
        training: tuple[ArrayLike, ArrayLike],
        test: tuple[ArrayLike, ArrayLike] | None = None,
        net: Network | None = None,
    ) -> None:
        if not 1 <= recipe.passes < math.inf:
            raise ValueError("a run needs at least one pass")
        at_least(1, batch=recipe.batch)
        self.recipe, self.test, self.net = recipe, test, net or recipe.network(seed)
        reader, batch = self.net.reader, self.net.reader.check(training[0])
        self.images = inputs.as_bytes(batch)
        self.labels = as_labels(training[1], len(self.images), self.net.classes)
        reader.remember(batch)
        if test is not None:  # find out now, and not after the first pass, if it cannot be used
            as_labels(test[1], len(reader.compare(test[0]).values), self.net.classes)
        self.rng = np.random.default_rng([seed, 1])  # not the stream that drew the weights
        self.curve = Curve(recipe.name, seed, len(self.images), settings=recipe.settings())
        self.total = round(recipe.passes * len(self.images))

    def steps(self) -> Iterator[Step]:
        """The loop itself, one batch at a time."""
        recipe, net, curve, optimiser = self.recipe, self.net, self.curve, None
        loss, order = recipe.loss(), self.rng.permutation(len(self.images))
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
                yield step
            curve.loss.append(round(total_loss / len(order), 5))
            curve.train_error.append(mistakes / len(order))
            if self.test is not None:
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

    def _watched(self) -> Iterator[Step]:
        """The steps, unless the loss stays worse than guessing. Squashing may keep it from reaching NaN."""
        y = self.net.outputs(self.images[:64])
        guessing = (self.recipe.loss() or self.net.loss).value(y, np.arange(len(y)) % self.net.classes)
        recent, since = [], self.curve.patterns_seen
        for step in self.steps():
            yield step
            recent.append(step.loss)
            if self.curve.patterns_seen - since >= 2000:
                if np.mean(recent) > 1.5 * guessing:
                    raise Diverged(
                        f"training diverged: the loss averaged {np.mean(recent):.1f}, "
                        f"where guessing gives {guessing:.1f}; try a smaller rate"
                    )
                recent, since = [], self.curve.patterns_seen

    def train(self, on_step: Callable[[Curve], object] = lambda curve: None) -> Network:
        """Make every pass, calling `on_step` after each batch, and note how the run ended."""
        curve = self.curve
        try:
            with parallel.one_blas_thread(), np.errstate(over="ignore", invalid="ignore"):
                for _ in self._watched():
                    on_step(curve)
            curve.status = "finished"
        except Diverged:
            curve.status = "diverged"
            raise
        except BaseException:
            curve.status = "interrupted"
            raise
        finally:
            stages.keep_tables(self.net.stages, self.net.params)  # Ctrl-C may come in the middle of a step
            self.note()
        return self.net

    def note(self) -> None:
        """Tell the network how it was trained."""
        facts = vars(self.curve).items()
        self.net.info |= {key: value for key, value in facts if not isinstance(value, list)}
