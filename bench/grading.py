"""`lenetbook grade` on 200 submissions, beside a loop of `otter run` on the first six of them."""

import contextlib
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil

from lenetbook.coursework.grading import default_jobs
from lenetbook.coursework.handouts import write_assignment
from lenetbook.coursework.source import read_source

SOURCE = Path(__file__).resolve().parents[1] / "assignments" / "hw2-backpropagation.md"
SUBMISSIONS = 200
SAMPLE = 6
# A class in equal thirds: right, one mistake, two mistakes.
MISTAKES = [("dZ = dZ + delta", "dZ = delta"), ("gradient[argument] +=", "gradient[argument] =")]


def make_class(solution: Path, folder: Path) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"student-{number:03}.ipynb" for number in range(SUBMISSIONS)]
    for number, path in enumerate(paths):
        text = solution.read_text(encoding="utf-8")
        for right, wrong in MISTAKES[: number % 3]:
            text = text.replace(right, wrong)
        notebook = nbformat.reads(text, as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(f"student = {number}"))
        nbformat.write(notebook, path)
    return paths


def megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def time_ours(autograder: Path, folder: Path, out: Path) -> float:
    """Return the seconds taken, and print the peak memory early in the run and over all of it."""
    command = [sys.executable, "-m", "lenetbook", "grade", autograder, folder, "--out", out]
    samples = []
    start = time.perf_counter()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            samples.append((megabytes([process]), megabytes([process, *process.children(recursive=True)])))
        time.sleep(0.2)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit("lenetbook grade failed")
    for label, part in (("first tenth of the run", samples[: len(samples) // 10]), ("whole run", samples)):
        alone, together = map(max, zip(*part, strict=True))
        print(f"Peak memory, {label}: {alone:.0f} MB for the command, {together:.0f} MB with its sandboxes")
    return seconds


def time_otter(autograder: Path, paths: list[Path], folder: Path) -> tuple[float, list[float]]:
    scores = []
    start = time.perf_counter()
    for path in paths:
        command = [sys.executable, "-m", "otter", "run", "-a", str(autograder), "-o", str(folder), str(path)]
        subprocess.run(command, check=True, capture_output=True)
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        scores.append(sum(test.get("score", 0) for test in tests))
    return time.perf_counter() - start, scores


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        autograder, solution = write_assignment(read_source(SOURCE, seed=1), folder)
        paths = make_class(solution, folder / "class")
        ours = time_ours(autograder, folder / "class", folder / "grades.csv") / SUBMISSIONS
        seconds, their_scores = time_otter(autograder, paths[:SAMPLE], folder)
        with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            our_scores = [float(row["total (/100)"]) for row in csv.DictReader(file)]
    if our_scores != (their_scores * SUBMISSIONS)[:SUBMISSIONS]:
        sys.exit(f"The scores differ: otter run gave {their_scores}, and lenetbook {our_scores}")
    theirs = seconds / SAMPLE
    print(f"lenetbook grade, sandboxed, {default_jobs()} at once: {ours:.2f} s each over {SUBMISSIONS}")
    print(f"otter run in a loop, no sandbox:      {theirs:.2f} s each over {SAMPLE}")
    print(f"lenetbook is {theirs / ours:.1f}x as fast, with the same scores")


if __name__ == "__main__":
    main()
