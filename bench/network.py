"""The network's speed and memory beside PyTorch's, measured in one run. docs/training.md gives the method."""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import threadpoolctl
import torch
from torch import Tensor, nn

from lenetbook import LeNet5, inputs, mnist, parallel, torch_twin
from lenetbook.arrays import Array
from lenetbook.optim import SGD
from lenetbook.recipes import RECIPES
from lenetbook.train import DataSet, Run, train_step

Job = Callable[[], object]
THREAD_COUNTS = sorted({1, min(2, torch.get_num_threads()), torch.get_num_threads()})
SEEDS = range(3)


def seconds_each(job: Job, duration: float = 0.25) -> float:
    """Repeat a job for about `duration` seconds, and return the time of one call."""
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < duration or not calls:
        job()
        calls += 1
    return elapsed / calls


def race(label: str, images: int, ours: Job, theirs: list[Job]) -> None:
    """Take turns for five rounds, and compare our median with that of PyTorch's best setting."""
    entries = [(ours, 1)] + [(job, threads) for job in theirs for threads in THREAD_COUNTS]
    times: list[list[float]] = [[] for _ in entries]
    for _ in range(5):
        for (job, threads), record in zip(entries, times, strict=True):
            torch.set_num_threads(threads)
            seconds_each(job, 0.05 if images < 1000 else 0)  # warm up, and let the last one's threads sleep
            record.append(seconds_each(job))
    our_rate, *their_rates = (images / statistics.median(record) for record in times)
    best = max(their_rates)
    print(f"{label:<26}{our_rate:>12,.0f}{best:>12,.0f}{our_rate / best:>8.2f}x", flush=True)


def to_tensor(images: Array) -> Tensor:
    return torch.from_numpy(inputs.prepare(images)).contiguous(memory_format=torch.channels_last)


def channels_last(module: nn.Module) -> nn.Module:
    return module.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def torch_step(module: nn.Module, optimiser: torch.optim.Optimizer, x: Tensor, labels: Tensor) -> None:
    optimiser.zero_grad()
    torch_twin.map_loss(module(x), labels).backward()
    optimiser.step()


@torch.inference_mode()
def torch_outputs(module: nn.Module, x: Tensor, chunk: int) -> Tensor:
    return torch.cat([module(part) for part in x.split(chunk)]) if len(x) > chunk else module(x)


def throughput(test: DataSet) -> None:
    """Ours starts from uint8 pixels at every call; PyTorch is handed tensors that are ready."""
    images, labels = test
    x, targets = to_tensor(images), torch.from_numpy(labels)
    print(f"\n{'Images a second':<26}{'lenetbook':>12}{'PyTorch':>12}{'ratio':>9}")
    for batch in (1, 32, 128):
        net = LeNet5.pretrained("paper")
        twin = channels_last(net.to_torch())
        optimiser = torch.optim.SGD(twin.parameters(), lr=1e-5, fused=True)
        ours = partial(train_step, net, SGD(1e-5), images[:batch], labels[:batch])
        race(
            f"train, batch {batch}",
            batch,
            ours,
            [partial(torch_step, twin, optimiser, x[:batch], targets[:batch])],
        )
    for batch in (1, 100, 10_000):
        chunks = (128, 1000) if batch > 1000 else (batch,)  # PyTorch too is quicker on pieces
        theirs: list[Job] = [partial(torch_outputs, twin, x[:batch], chunk) for chunk in chunks]
        race(f"predict, batch {batch:,}", batch, partial(net.predict, images[:batch]), theirs)


def usual_lenet() -> nn.Module:
    """The LeNet of most tutorials: ReLU, max pooling, a full C3 and a linear output."""
    layers = [nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2)]
    layers += [nn.Flatten(), nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)]
    return channels_last(nn.Sequential(*layers))


def one_cycle_runs(training: DataSet, test: DataSet, passes: int) -> Iterator[tuple[float, float]]:
    """Each seed's seconds and test error for the usual LeNet, with Adam on a one-cycle schedule."""
    x, labels, test_x = to_tensor(training[0]), torch.from_numpy(training[1]), to_tensor(test[0])
    torch.set_num_threads(THREAD_COUNTS[-1])
    for seed in SEEDS:
        torch.manual_seed(seed)
        module = usual_lenet()
        batches = [batch for _ in range(passes) for batch in torch.randperm(len(x)).split(128)]
        optimiser = torch.optim.Adam(module.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=len(batches))
        start = time.perf_counter()
        for batch in batches:
            optimiser.zero_grad()
            nn.functional.cross_entropy(module(x[batch]), labels[batch]).backward()
            optimiser.step()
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
    blas = [library for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"]
    kernels = ", ".join(f"{library['internal_api']} {library.get('architecture', '')}" for library in blas)
    print(f"NumPy {np.__version__} ({kernels}), {parallel.threads()} threads")
    print(f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()}), threads {THREAD_COUNTS}")
    training, test = mnist.load("train"), mnist.load("test")
    throughput(test)
    time_to_accuracy(training, test)
    recipe_times(training, test)
    scaling(test[0])
    fresh_processes()


if __name__ == "__main__":
    main()
