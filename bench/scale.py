"""Each feature through each interface, at its usual size and at ten times that: `bench.scale [WORD...]`.

A case is given a size and an empty folder. It prepares its input there, and returns the work to be timed.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np
from playwright.sync_api import Page, expect

from bench import resave
from lenetbook import (
    Conv,
    Dense,
    LeNet5,
    MaxPool,
    Network,
    ReLU,
    datasets,
    gradcheck,
    mnist,
    read_digit,
    train,
)
from lenetbook.arrays import Array
from lenetbook.coursework.handouts import write_assignment
from lenetbook.coursework.source import read_source
from lenetbook.widgets.explorer import NetworkExplorer
from lenetbook.widgets.gradient_flow import GradientFlow
from lenetbook.widgets.mistakes import MistakeBrowser
from lenetbook.widgets.symbols import SymbolTrainer
from web.browser import chromium, serve
from web.execute import ROOT
from web.live import drive

ROUNDS = 3
ASSIGNMENT = ROOT / "assignments" / "hw4-convolution.md"
Work = Callable[[], object]


def digits(count: int) -> tuple[Array, Array]:
    images, labels = mnist.load("train")
    return images[:count], labels[:count]


def wide(maps: int) -> Network:
    layers = [Conv(maps, 5), ReLU(), MaxPool(2), Conv(16, 5), ReLU(), MaxPool(2), Dense(10)]
    return Network((1, 28, 28), layers)


def deep(count: int) -> Network:
    layers = [layer for _ in range(count) for layer in (Conv(8, 3, padding="same"), ReLU())]
    return Network((1, 28, 28), [*layers, Dense(10)])


def photographs(count: int, folder: Path, width: int = 320) -> list[Path]:
    """In a folder for each class."""
    paths, rng = [], np.random.default_rng(0)
    for number, (image, label) in enumerate(zip(*digits(count), strict=True)):
        paths.append(folder / "photos" / str(label) / f"{number}.jpg")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        paths[-1].write_bytes(resave.photo(image, rng, width))
    return paths


def command(folder: Path, *words: object) -> Work:
    line = [sys.executable, "-m", "lenetbook", *map(str, words)]
    return partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)


# The library


def fit(count: int, _: Path) -> Work:
    given = digits(count)
    return lambda: train.fit(wide(6), *given, passes=1, batch=64, progress=False)


def save_and_load(maps: int, folder: Path) -> Work:
    net, path = wide(maps), folder / "net.npz"

    def work() -> None:
        net.save(path)
        Network.load(path)

    return work


def through_pytorch(count: int, _: Path) -> Work:
    net = deep(count)
    return lambda: Network.from_torch(net.to_torch())


def check_gradients(count: int, _: Path) -> Work:
    return partial(gradcheck.check_network, deep(count))


def read_photograph(megapixels: int, folder: Path) -> Work:
    (path,) = photographs(1, folder, round((megapixels * 1e6 * 4 / 3) ** 0.5))
    return partial(read_digit, path)


def load_photographs(count: int, folder: Path) -> Work:
    photographs(count, folder)
    return partial(datasets.load, folder / "photos")


# The command


def predict(count: int, folder: Path) -> Work:
    return command(folder, "predict", *photographs(count, folder))


def train_on_own(count: int, folder: Path) -> Work:
    datasets.save(folder / "own.npz", *digits(count), list("abcdefghij"))
    return command(folder, "train", "--data", "own.npz", "--passes", 1, "--force")


def evaluate(count: int, folder: Path) -> Work:
    datasets.save(folder / "own.npz", *digits(count))
    return command(folder, "evaluate", "modern", "--data", "own.npz")


# Widgets, as a notebook's kernel runs them


def explorer(maps: int, _: Path) -> Work:
    return partial(NetworkExplorer, wide(maps))


def deep_explorer(count: int, _: Path) -> Work:
    return partial(NetworkExplorer, deep(count))


def gradient_flow(count: int, _: Path) -> Work:
    return partial(GradientFlow, deep(count))


def mistakes(count: int, _: Path) -> Work:
    images, labels = digits(count)
    return partial(MistakeBrowser, LeNet5.pretrained("paper"), images=images, labels=labels)


def symbols(count: int, _: Path) -> Work:
    images, labels = digits(1000)
    chosen = np.concatenate([np.flatnonzero(labels == label)[: count // 10] for label in range(10)])
    return partial(SymbolTrainer, datasets.DataSet(images[chosen], labels[chosen], list("abcdefghij")))


# The page. These are also given a browser's tab and the site's address.


def open_weights(page: Page, site: str, maps: int, folder: Path) -> Work:
    page.goto(site + "chapters/part2/17-whole-network.html")
    page.wait_for_function("!document.querySelector('.live-widget:not([data-state=live])')")
    wide(maps).save(folder / "net.npz")
    widget = page.locator(".live-widget").first

    def work() -> None:
        widget.locator("[data-name=file]").set_input_files(folder / "net.npz")
        expect(widget).to_contain_text("net.npz")
        drive.settle(page)

    return work


def workbook(page: Page, site: str, count: int, folder: Path) -> Work:
    write_assignment(read_source(ASSIGNMENT, 1), folder)
    path = folder / "solutions" / f"{ASSIGNMENT.stem}.ipynb"
    notebook = json.loads(path.read_bytes())
    cells = notebook["cells"]
    notebook["cells"] = [cells[n % len(cells)] | {"id": f"cell{n}"} for n in range(count)]
    path.write_text(json.dumps(notebook), encoding="utf-8")
    page.goto(site + "workbook.html")

    def work() -> None:
        page.locator("#workbook-file:enabled").set_input_files(path)
        page.locator("#workbook-name", has_text=path.name).wait_for()
        page.wait_for_function("!document.querySelector('.math:not(:has(mjx-container))')")

    return work


def search(page: Page, site: str, count: int, _: Path) -> Work:
    words = (ROOT / "chapters" / "back" / "questions.md").read_text(encoding="utf-8").split()
    query = "+".join([word for word in words if word.isalpha()][:count])
    return lambda: (page.goto(f"{site}search.html?q={query}"), page.wait_for_selector("#search-results a"))


# What is done, the case, and the usual size.
CASES: dict[str, list[tuple[str, Callable[..., Work], int]]] = {
    "Library": [
        ("One pass of `fit` over {} digits", fit, 6000),
        ("Save and load a network with {} maps", save_and_load, 32),
        ("{} layers to PyTorch and back", through_pytorch, 3),
        ("`check_network` on {} layers", check_gradients, 3),
        ("`read_digit` on {} megapixels", read_photograph, 4),
        ("Load a folder of {} photographs", load_photographs, 50),
    ],
    "Command": [
        ("`predict` on {} photographs", predict, 10),
        ("`train --data`, one pass over {} images", train_on_own, 2000),
        ("`evaluate modern` on {} images", evaluate, 2000),
    ],
    "Notebook": [
        ("The explorer on {} maps", explorer, 32),
        ("The explorer on {} layers", deep_explorer, 3),
        ("Gradient flow on {} layers", gradient_flow, 3),
        ("Find the mistakes among {} images", mistakes, 6000),
        ("Show {} drawings", symbols, 30),
    ],
    "Page": [
        ("Open weights with {} maps", open_weights, 32),
        ("Open a notebook of {} cells in the workbook", workbook, 45),
        ("Search for {} words", search, 5),
    ],
}


@contextmanager
def tab() -> Iterator[tuple[Page, str]]:
    with serve(drive.SITE) as host, chromium() as browser:
        page = browser.new_page()
        page.add_init_script(drive.WATCH_WORKERS)
        yield page, host.url


def seconds(interface: str, case: Callable[..., Work], size: int) -> float:
    with TemporaryDirectory() as folder:
        if interface != "Page":
            work = case(size, Path(folder))
            return median(timeit(work, number=1) for _ in range(ROUNDS))
        times = []
        for _ in range(ROUNDS):  # a new browser each time, since the page remembers
            with tab() as opened:
                times.append(timeit(case(*opened, size, Path(folder)), number=1))
        return median(times)


def main(*words: str) -> None:
    print("| Interface | Work | Seconds | At ten times the size |\n|---|---|--:|--:|")
    for interface, cases in CASES.items():
        for what, case, size in cases:
            if not words or any(word in f"{interface} {what}" for word in words):
                usual, large = (seconds(interface, case, n) for n in (size, 10 * size))
                print(f"| {interface} | {what.format(f'{size:,}')} | {usual:.3f} | {large:.3f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
