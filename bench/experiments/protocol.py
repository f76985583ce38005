"""What the experiments share: choose a rate on held-out training digits, then test every seed."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from lenetbook.arrays import Array
from lenetbook.experiments import Entry
from lenetbook.train import DataSet

SEEDS = (0, 1, 2)
RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
WARM_UP = 0.05


class Learner(Protocol):
    """A network with its optimiser."""

    parameters: int

    def learn(self, images: Array, labels: Array, rate: float) -> None: ...

    def predict(self, images: Array) -> Array: ...


Build = Callable[[int], Learner]  # from a seed


def batches(count: int, batch: int, passes: int, seed: int) -> Iterator[tuple[Array, float]]:
    """Each batch's indices, and the share of the peak rate to use: a warm-up, then a linear decay."""
    rng = np.random.default_rng([seed, 1])
    for done in range(passes):
        order = rng.permutation(count)
        for start in range(0, count, batch):
            progress = (done + start / count) / passes
            yield order[start : start + batch], min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def errors(
    build: Build, seed: int, rate: float, batch: int, passes: int, data: tuple[DataSet, DataSet], looks: int
) -> list[float]:
    """Train on data[0], and measure the error on data[1] `looks` times."""
    (images, labels), (held_images, held_labels) = data
    learner, found = build(seed), []
    steps = list(batches(len(images), batch, passes, seed))
    for part in np.array_split(np.arange(len(steps)), looks):
        for step in part:
            chosen, share = steps[step]
            learner.learn(images[chosen], labels[chosen], rate * share)
        found.append(float(np.mean(learner.predict(held_images) != held_labels)))
    return found


def climb(error_at: Callable[[float], float], first: float) -> dict[float, float]:
    """Walk along RATES from `first` until the best rate's neighbours have both been tried."""
    tried = {first: error_at(first)}
    while True:
        best = RATES.index(min(tried, key=tried.__getitem__))
        untried = [rate for rate in RATES[max(best - 1, 0) : best + 2] if rate not in tried]
        if not untried:
            return tried
        tried[untried[-1]] = error_at(untried[-1])


def measure(
    name: str,
    build: Build,
    training: DataSet,
    test: DataSet,
    *,
    first_rate: float,
    batch: int,
    passes: int,
    search_passes: int,
    looks: int,
) -> Entry:
    """The last sixth of the training set chooses the rate. The test set chooses nothing."""
    images, labels = training
    cut = len(images) * 5 // 6
    split = (images[:cut], labels[:cut]), (images[cut:], labels[cut:])
    tried = climb(lambda rate: errors(build, 0, rate, batch, search_passes, split, 1)[0], first_rate)
    rate = min(tried, key=tried.__getitem__)
    test_errors = [errors(build, seed, rate, batch, passes, (training, test), looks) for seed in SEEDS]
    search = [list(trial) for trial in sorted(tried.items())]
    return Entry(name, build(0).parameters, batch, passes, search_passes, search, rate, test_errors)
