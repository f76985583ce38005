"""`lenetbook grade` on classes of 200 and 2,000, beside a loop of `otter run` on six of the submissions."""

import argparse
import contextlib
import csv
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from base64 import b64encode
from collections import Counter
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import psutil
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lenetbook import plots
from web.browser import chromium

SOURCE = Path(__file__).resolve().parents[1] / "assignments" / "hw2-backpropagation.md"
LENETBOOK = [sys.executable, "-m", "lenetbook"]
SAMPLE = 6
# A class in equal thirds: right, one mistake, two mistakes. Half use a magic, and all have a plot.
MISTAKES = [("dZ = dZ + delta", "dZ = delta"), ("gradient[argument] +=", "gradient[argument] =")]


def make_class(solution: Path, size: int, export: Path) -> None:
    figure, axes = plots.subplots(size=(9, 3))
    axes.plot(np.random.default_rng(0).normal(size=(100, 3)).cumsum(axis=0))
    plot = new_output("display_data", {"image/png": b64encode(plots.show(figure, "").png).decode()})
    text = solution.read_text(encoding="utf-8")
    if not all(right in text for right, _ in MISTAKES):
        sys.exit("The solution has changed: choose other MISTAKES")
    with zipfile.ZipFile(export, "w") as archive:
        for number in range(size):
            theirs = text
            for right, wrong in MISTAKES[: number % 3]:
                theirs = theirs.replace(right, wrong)
            notebook = json.loads(theirs)
            code = "%matplotlib inline\n" * (number % 2) + f"student = {number}"
            notebook["cells"] += [new_code_cell(code, outputs=[plot]), new_markdown_cell(f"Answer {number}.")]
            archive.writestr(f"student-{number:04}.ipynb", json.dumps(notebook))


def megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def time_ours(autograder: Path, export: Path) -> tuple[float, str, Counter[float]]:
    """The seconds taken, the peak memory, and how many got each total."""
    out = export.with_suffix(".csv")
    alone = together = 0.0
    start = time.perf_counter()
    process = psutil.Popen([*LENETBOOK, "grade", autograder, export, "--out", out], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            alone = max(alone, megabytes([process]))
            together = max(together, megabytes([process, *process.children(recursive=True)]))
        time.sleep(0.1)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit("lenetbook grade failed")
    with out.open(encoding="utf-8-sig", newline="") as file:
        totals = Counter(float(row["total (/100)"]) for row in csv.DictReader(file))
    return seconds, f"{alone:.0f} MB for the command, {together:.0f} MB with its sandboxes", totals


def time_marks(autograder: Path, export: Path) -> str:
    """What an instructor does next with a class that has been graded."""
    out = export.with_suffix(".csv")
    again = [*LENETBOOK, "grade", autograder, export, "--out", out]
    term = [*LENETBOOK, "term", out, "--out", out.with_stem(f"{out.stem}-term")]
    grading, joining = (
        timeit(partial(subprocess.run, line, check=True, capture_output=True), number=1)
        for line in (again, term)
    )
    with chromium() as browser:
        marking = (out.with_name(f"{out.stem}-files") / "written.html").as_uri()
        opening = timeit(partial(browser.new_page().goto, marking, timeout=0), number=1)
    return f"grade again {grading:.1f} s, term {joining:.1f} s, open the marking page {opening:.1f} s"


def time_otter(autograder: Path, export: Path, folder: Path) -> tuple[float, list[float]]:
    with zipfile.ZipFile(export) as archive:
        paths = [archive.extract(name, folder) for name in archive.namelist()]
    totals = []
    start = time.perf_counter()
    for path in paths:
        command = [sys.executable, "-m", "otter", "run", "-a", str(autograder), "-o", str(folder), path]
        subprocess.run(command, check=True, capture_output=True)
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        totals.append(sum(test.get("score", 0) for test in tests))
    return time.perf_counter() - start, totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[200, 2000], help="submissions in each class")
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        making = [*LENETBOOK, "assignments", str(SOURCE), temporary, "--seed", "1"]
        subprocess.run(making, check=True, stdout=subprocess.DEVNULL)
        autograder = folder / "autograders" / f"{SOURCE.stem}.zip"
        for size in {SAMPLE, *sizes}:
            make_class(folder / "solutions" / f"{SOURCE.stem}.ipynb", size, folder / f"{size}.zip")

        seconds, their_totals = time_otter(autograder, folder / f"{SAMPLE}.zip", folder)
        theirs = seconds / SAMPLE
        print(f"otter run in a loop, no sandbox: {theirs:.2f} s each over {SAMPLE}", flush=True)
        for size in sizes:
            seconds, memory, totals = time_ours(autograder, folder / f"{size}.zip")
            if totals != Counter(their_totals[number % SAMPLE] for number in range(size)):
                sys.exit(f"The scores differ: otter run gave {their_totals}, and lenetbook {dict(totals)}")
            print(f"lenetbook grade, sandboxed, on every core: {seconds / size:.3f} s each over {size}")
            print(f"  {theirs * size / seconds:.1f}x as fast, with the same scores; at most {memory}")
            print(f"  {time_marks(autograder, folder / f'{size}.zip')}", flush=True)


if __name__ == "__main__":
    main()
