"""Grade a class: every submission in its own sandbox, several at once, each result saved as it arrives."""

import io
import os
import re
import tempfile
import threading
import zipfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import nbformat
from tqdm import tqdm

from .collect import Submission, Ungradable, collect
from .gradebook import Gradebook
from .manifest import Manifest, digest
from .notebook import Cell, code_to_run, read_cells, written_answers
from .pages import write_page
from .report import Report, describe
from .sandbox import require_sandbox
from .supervisor import Limits, supervise


class Grader:
    """Grades one submission at a time, from any number of threads."""

    def __init__(self, autograder: Path, limits: Limits) -> None:
        self.manifest = Manifest.read(autograder)
        self.limits = limits
        self.tests = _tests_only(autograder)
        self.identity = digest(self.tests + repr((self.manifest, limits.seconds, limits.megabytes)).encode())
        self.stop = threading.Event()

    def grade(self, submission: Submission, saved_at: Path) -> Report:
        """A saved report is reused if the submission, the autograder and the limits are the same."""
        content, answers = "", {}
        try:
            data = submission.read()
            content = digest(data)
            saved = Report.load(saved_at)
            if (saved.content, saved.grader) == (content, self.identity):
                return saved
            cells = read_cells(data, self.manifest)
            answers = written_answers(cells, self.manifest)
            report = self._run(code_to_run(cells, self.manifest))
        except Ungradable as problem:
            report = Report(problem.status, [str(problem)])
        report.content, report.grader, report.answers = content, self.identity, answers
        report.save(saved_at)
        return report

    def _run(self, cells: list[Cell]) -> Report:
        notebook = nbformat.v4.new_notebook(metadata={"otter": {"assignment_name": self.manifest.stamp}})
        notebook.cells = [nbformat.v4.new_code_cell(c.source, metadata={"number": c.number}) for c in cells]
        with tempfile.TemporaryDirectory(prefix="lenetbook-", ignore_cleanup_errors=True) as folder:
            job = Path(folder)
            nbformat.write(notebook, job / "submission.ipynb")
            (job / "autograder.zip").write_bytes(self.tests)
            return describe(supervise(job, self.manifest, self.limits, self.stop), cells)


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def files_folder(out: Path) -> Path:
    """Beside grades.csv, grades-files holds the feedback, the written answers and the saved results."""
    return out.with_name(f"{out.stem}-files")


def grade_class(autograder: Path, export: Path, out: Path, limits: Limits, jobs: int) -> Counter[str]:
    """Write `out` and its folder, and count the submissions of each status."""
    grader = Grader(autograder, limits)
    _gradebook(out, grader.manifest)  # refuse a CSV that we could not update before doing any work
    submissions = collect(export, ignore={autograder, out, files_folder(out)})
    if not submissions:
        raise ValueError(f"there are no submissions in {export}")
    if limits.sandboxed:
        require_sandbox()
    for folder in ("feedback", "results"):
        (files_folder(out) / folder).mkdir(parents=True, exist_ok=True)

    def grade(submission: Submission) -> None:
        grader.grade(submission, _result_path(out, submission.name))

    pool = ThreadPoolExecutor(jobs)
    try:
        pending = [pool.submit(grade, submission) for submission in submissions]
        for finished in tqdm(as_completed(pending), "Grading", len(pending), unit=" submissions"):
            finished.result()
    finally:
        grader.stop.set()
        pool.shutdown(cancel_futures=True)
        statuses = _publish(out, grader.manifest, [submission.name for submission in submissions])
    return statuses


def _publish(out: Path, manifest: Manifest, names: list[str]) -> Counter[str]:
    def reports() -> Iterator[tuple[str, Report]]:
        return ((name, Report.load(_result_path(out, name))) for name in names)

    book = _gradebook(out, manifest)  # afresh: marks may have been entered while we graded
    statuses: Counter[str] = Counter()
    for name, report in reports():
        page = files_folder(out) / "feedback" / f"{_file_stem(name)}.html"
        row = book.enter(name, report, page.relative_to(out.parent).as_posix())
        statuses[row["status"]] += 1
        marks = {question: row[heading] for question, heading in book.headings.items()}
        shown = {"name": name, "total": row[book.total], "status": row["status"], "comment": row["comment"]}
        write_page(
            page, "feedback.html", manifest.title, manifest=manifest, report=report, marks=marks, **shown
        )
    book.save()
    page = files_folder(out) / "written.html"
    write_page(page, "written.html", manifest.title, manifest=manifest, reports=reports, sheet=out.name)
    return statuses


def _gradebook(out: Path, manifest: Manifest) -> Gradebook:
    return Gradebook(out, files_folder(out) / "results" / "gradebook.json", manifest)


def _result_path(out: Path, name: str) -> Path:
    return files_folder(out) / "results" / f"{_file_stem(name)}.json"


def _file_stem(name: str) -> str:
    """Readable, short, legal on every system, and different for different names."""
    readable = re.sub(r"\W+", "-", name.removesuffix(".ipynb")).strip("-")
    return f"{readable[:50]}-{digest(name.encode())[:8]}"


def _tests_only(autograder: Path) -> bytes:
    """The autograder without its model answers, or its copy of the library, which is installed here."""
    slim = io.BytesIO()
    with zipfile.ZipFile(autograder) as whole, zipfile.ZipFile(slim, "w") as archive:
        for name in sorted(whole.namelist()):
            if name.startswith("tests/") or name == "otter_config.json":
                archive.writestr(zipfile.ZipInfo(name), whole.read(name))
    return slim.getvalue()
