"""The network's speed and memory beside PyTorch's, measured in one run. docs/figures.md gives the method."""

import argparse
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import threadpoolctl
import torch
from torch import Tensor, nn

from bench.throughput import NETWORKS, seconds_each, thread_counts, throughput, torch_outputs, torch_step
from lenetbook import LeNet5, inputs, mnist, parallel
from lenetbook.arrays import Array
from lenetbook.recipes import RECIPES
from lenetbook.train import DataSet, Run

SEEDS = range(3)


def to_tensor(images: Array) -> Tensor:
    return torch.from_numpy(inputs.prepare(images)).contiguous(memory_format=torch.channels_last)


def usual_lenet() -> nn.Module:
    """The LeNet of most tutorials, with PyTorch's own first weights."""
    module = NETWORKS["tutorial"]().to_torch()
    for part in module:
        if isinstance(part, nn.Conv2d | nn.Linear):
            part.reset_parameters()
    return module.to(memory_format=torch.channels_last)


def one_cycle_runs(training: DataSet, test: DataSet, passes: int) -> Iterator[tuple[float, float]]:
    """Each seed's seconds and test error for the usual LeNet, with Adam on a one-cycle schedule."""
    x, labels, test_x = to_tensor(training[0]), torch.from_numpy(training[1]), to_tensor(test[0])
    torch.set_num_threads(thread_counts()[-1])
    for seed in SEEDS:
        torch.manual_seed(seed)
        module = usual_lenet()
        batches = [batch for _ in range(passes) for batch in torch.randperm(len(x)).split(128)]
        optimiser = torch.optim.Adam(module.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=len(batches))
        start = time.perf_counter()
        for batch in batches:
            torch_step(module, optimiser, nn.functional.cross_entropy, x[batch], labels[batch])
            schedule.step()
        predicted = torch_outputs(module, test_x, 128).argmax(dim=1).numpy()
        yield time.perf_counter() - start, float(np.mean(predicted != test[1]))


def fast_runs(training: DataSet, test: DataSet) -> Iterator[tuple[float, float]]:
    for seed in SEEDS:
        start = time.perf_counter()
        run = Run(RECIPES["fast"], seed, training, test)
        run.train()
        yield time.perf_counter() - start, run.curve.test_error[-1]


def report_runs(label: str, runs: Iterator[tuple[float, float]]) -> tuple[float, float]:
    times, errors = zip(*runs, strict=True)
    listed = ", ".join(f"{error:.2%}" for error in errors)
    print(f"{label:<36}{statistics.median(times):>6.2f} s   {listed}", flush=True)
    return statistics.median(times), statistics.median(errors)


def time_to_accuracy(training: DataSet, test: DataSet) -> None:
    """PyTorch gets one more pass at a time, until its median error is 0.95% or less."""
    print(f"\nTime to 0.95% test error: median seconds, and the error of seeds 0-{SEEDS[-1]}")
    ours, _ = report_runs("lenetbook, fast", fast_runs(training, test))
    for passes in (1, 2, 3):
        theirs, error = report_runs(
            f"PyTorch, one-cycle over {passes} passes", one_cycle_runs(training, test, passes)
        )
        if error <= 0.0095:
            print(f"lenetbook takes {ours / theirs:.2f} of PyTorch's time")
            return
    print("PyTorch did not get there in three passes")


def recipe_times(training: DataSet, test: DataSet) -> None:
    print("\nWhole recipes: the time of one pass, times the number of passes")
    for name in ("paper", "paper-distorted", "best"):
        run = Run(RECIPES[name], 0, training, test)
        start = time.perf_counter()
        with parallel.one_blas_thread():
            next(step for step in run.steps() if run.curve.test_error)
        print(f"{name:<26}{(time.perf_counter() - start) * run.recipe.passes:>8.0f} s", flush=True)


def scaling(images: Array) -> None:
    print("\nPredicting many digits: seconds, and peak memory beyond the images and the answers")
    net = LeNet5.pretrained("paper")
    for count in (10_000, 100_000):
        batch = np.resize(images, (count, 28, 28))
        seconds = seconds_each(partial(net.predict, batch))
        tracemalloc.start()
        answers = net.predict(batch)
        peak = tracemalloc.get_traced_memory()[1] - answers.nbytes
        tracemalloc.stop()
        print(f"{count:<26,}{seconds:>8.2f} s{peak / 1e6:>8.1f} MB", flush=True)


def python(code: str) -> str:
    return subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, text=True).stdout


PREDICT_ONE = "from lenetbook import LeNet5, mnist; LeNet5.pretrained().predict(mnist.sample()[0][0])"
TRAIN_ONE_PASS = """
import dataclasses, pathlib
from lenetbook import mnist, recipes, train
recipe = dataclasses.replace(recipes.RECIPES["best"], passes=1)
train.Run(recipe, 0, mnist.load("train"), mnist.load("test")).train()
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def fresh_processes() -> None:
    print("\nIn a fresh process")
    for label, code in (("import and predict a digit", PREDICT_ONE), ("import torch", "import torch")):
        seconds = statistics.median(seconds_each(partial(python, code), 0) for _ in range(3))
        print(f"{label:<26}{seconds:>8.2f} s", flush=True)
    if sys.platform == "linux":
        print(f"{'peak memory in training':<26}{int(python(TRAIN_ONE_PASS)) * 1024 / 1e6:>8.0f} MB")
    else:
        print("peak memory in training: not measured, as it is read from Linux's /proc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-thread", action="store_true", help="hold both sides to one thread")
    parser.add_argument("--only", nargs="+", choices=NETWORKS, help="time these networks, and nothing else")
    arguments = parser.parse_args()
    if arguments.one_thread:
        threadpoolctl.threadpool_limits(1)
        torch.set_num_threads(1)
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for the fresh processes
    blas = [library for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"]
    kernels = ", ".join(f"{library['internal_api']} {library.get('architecture', '')}" for library in blas)
    print(f"NumPy {np.__version__} ({kernels}), {parallel.threads()} threads")
    print(
        f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()}), threads {thread_counts()}"
    )
    training, test = mnist.load("train"), mnist.load("test")
    throughput(test, arguments.only or list(NETWORKS))
    if arguments.only:
        return
    time_to_accuracy(training, test)
    recipe_times(training, test)
    scaling(test[0])
    fresh_processes()


if __name__ == "__main__":
    main()
