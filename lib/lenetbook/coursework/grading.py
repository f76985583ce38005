"""Grade a class: every submission in its own sandbox, several at once, each result saved as it arrives."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from lenetbook.files import write_atomically

from .collect import NOTEBOOK, Submission, collect
from .grader import Grader
from .manifest import STAMP, digest
from .marks.filing import assign, file_in, set_roster
from .marks.first_form import migrate
from .marks.ledger import LEDGER, File, Ledger, files_folder, neighbours, require_stamp, sole_use
from .marks.marking import set_markers, take_marks
from .marks.names import account_in, own_words
from .marks.publish import publish
from .marks.roster import read_roster
from .marks.rows import tabulate
from .marks.sheet import Sheet, read_sheet, token_of
from .marks.tables import UNCHANGED
from .marks.typed import take_in
from .marks.upload import canvas_column, clear_uploads, require_free
from .supervisor import Limits


@dataclass(frozen=True)
class Options:
    """The ledger remembers all of these but the last, so each need be given only once."""

    roster: Path | None = None
    column: str | None = None
    markers: Sequence[str] = ()
    marks: Sequence[Path] = ()
    assign: Sequence[Sequence[str]] = ()  # a file's name, and its student
    zip_names: str | None = None


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def grade_class(
    autograder: Path,
    export: Path,
    out: Path,
    limits: Limits,
    jobs: int,
    options: Options,
    tell: Callable[[str], None],
) -> None:
    """Write `out` and its folder. Bad input is refused before anything is graded or entered."""
    grader = Grader(autograder, limits)
    sheet = read_sheet(out, grader.manifest)
    if not (files_folder(out) / LEDGER).exists():
        _check_fresh_start(out, sheet, options, tell)
    roster = read_roster(options.roster) if options.roster else None
    ignore = {autograder, out, files_folder(out), options.roster or out, *options.marks}
    found = collect(export, ignore, options.zip_names)
    if not (first := next(found, None)):
        raise ValueError(f"there are no submissions in {export}")
    for folder in ("feedback", "results", "submissions"):
        (files_folder(out) / folder).mkdir(parents=True, exist_ok=True)

    with sole_use(out):
        ledger = _open_ledger(out, grader)
        take_in(ledger, sheet)
        if roster:
            set_roster(ledger, roster)
        origin = _take_export(ledger, export, chain([first], found))
        _apply(ledger, options, origin)
        ledger.save()
        try:
            clear_uploads(out)
            _grade(ledger, grader, jobs)
        finally:
            try:
                publish(ledger)
            finally:
                for line in dict.fromkeys(ledger.news):
                    tell(line)


def _check_fresh_start(out: Path, sheet: Sheet, options: Options, tell: Callable[[str], None]) -> None:
    """There is no ledger, perhaps because --out was forgotten, or the sheet was saved under another name."""
    if options.marks and not out.exists():
        raise ValueError(f"--marks go into the sheet that made the marking page, not {out}; check --out")
    tokens = {token_of(line) for line in sheet.lines.values() if line.get("key")}
    if not tokens:
        return
    for other in neighbours(out):
        if tokens & other.views.keys():
            raise ValueError(
                f"{out} was written as {other.out}, whose marks are kept in {other.folder}. "
                f"Save it under that name, or rename the folder to {files_folder(out).name}. {UNCHANGED}"
            )
    tell(
        f"{files_folder(out) / LEDGER} is missing, so the marks are read from {out}. "
        "Give the roster, the other options and any other exports again."
    )


def _open_ledger(out: Path, grader: Grader) -> Ledger:
    ledger = Ledger.load(out)
    if not ledger:
        ledger = Ledger(out, grader.manifest, grader.identity)
        migrate(ledger)
    require_stamp(ledger.folder, ledger.manifest.stamp, grader.manifest)
    ledger.manifest, ledger.grader = grader.manifest, grader.identity
    return ledger


def _take_export(ledger: Ledger, export: Path, found: Iterable[Submission]) -> str:
    """Keeps a copy of each notebook, so that a corrected test reaches those from earlier exports too."""
    export = export.resolve()
    files, unsure = [], []
    stamped = set()  # a student's own zip counts once, however many notebooks it holds
    for submission in found:
        problem = [submission.problem.status, str(submission.problem)] if submission.problem else []
        content = "" if problem else digest(submission.data)
        if content and not ledger.copy_of(content).exists():
            write_atomically(ledger.copy_of(content), submission.data)
        files.append(File(_placed(submission.name, export, ledger), content, problem, submission.modified))
        for assignment, _ in STAMP.findall(submission.data.decode(errors="replace")):
            stamped.add((assignment, submission.name.lower().partition(".zip/")[0]))
        unsure += [submission.name] if submission.unsure_name else []
    _refuse_another_week(ledger, export, Counter(assignment for assignment, _ in stamped))
    _refuse_another_class(ledger, files)
    if unsure:
        ledger.news.append(
            f'{export.name} does not say how its names are encoded. If "{unsure[0]}" looks wrong, add '
            "--zip-names utf-8 (for a zip from macOS), cp949 (Korean Windows), cp932 (Japanese) or the like."
        )
    here = ledger.out.resolve().parent
    origin = os.path.relpath(export, here) if export.drive == here.drive else str(export)
    file_in(ledger, files, origin)
    return origin


def _refuse_another_week(ledger: Ledger, export: Path, assignments: Counter[str]) -> None:
    for name, count in assignments.most_common(1):
        if count > 2 + 4 * assignments[ledger.manifest.name]:  # more than a few students' slips
            raise ValueError(
                f"{count} notebooks in {export.name} are {name}, but the autograder is for "
                f"{ledger.manifest.name}. Is one of them another week's? {UNCHANGED}"
            )


def _refuse_another_class(ledger: Ledger, files: list[File]) -> None:
    """Judged by this export, or by the earlier ones if it has hardly any files from the platform."""
    for judged in (files, files + ledger.files):
        accounts = {f.name for f in judged if f.account and f.account.platform == ledger.roster.platform}
        if ledger.roster.owners(accounts, ledger.manifest.name):
            return
        if len(accounts) > 1:
            raise ValueError(
                "no file from the platform belongs to anyone on the roster. Is the export this class's, and "
                f"the roster this course's gradebook, or this assignment's worksheet? {UNCHANGED}"
            )


def _placed(name: str, export: Path, ledger: Ledger) -> str:
    """A file that has the handout's name, or lies in a folder that Moodle named, is known by its folder."""
    folder = unicodedata.normalize("NFC", export.parent.name if NOTEBOOK.search(export.name) else export.name)
    nameless = "/" not in name and not own_words(name, ledger.manifest.name)
    return f"{folder}/{name}" if nameless or (account_in(folder) and not account_in(name)) else name


def _apply(ledger: Ledger, options: Options, origin: str) -> None:
    if options.column:
        ledger.column = canvas_column(ledger.roster, options.column)
        others = (other for other in neighbours(ledger.out) if other.manifest.name != ledger.manifest.name)
        require_free(ledger.roster, ledger.column, others)
    if options.markers:
        set_markers(ledger, list(options.markers))
    for name, student in options.assign:
        assign(ledger, name, student, origin)
    for path in options.marks:
        take_marks(ledger, path)


def _grade(ledger: Ledger, grader: Grader, jobs: int) -> None:
    """A saved result is reused if the submission, the autograder and the limits are the same."""

    def ungraded(contents: Iterable[str]) -> list[str]:
        kept = [content for content in dict.fromkeys(contents) if ledger.copy_of(content).exists()]
        return [content for content in kept if ledger.saved_report(content).grader != grader.identity]

    def grade(content: str) -> None:
        grader.grade(ledger.copy_of(content).read_bytes()).save(ledger.result_of(content))

    pool = ThreadPoolExecutor(jobs)
    try:
        contents = ungraded(file.content for file in ledger.files if file.present)
        # A file that has left its export is run only if it turns out to be the one that counts.
        while contents := contents or ungraded(row.work for row in tabulate(ledger)):
            pending = [pool.submit(grade, content) for content in contents]
            for done in tqdm(as_completed(pending), "Grading", len(pending), unit=" submissions"):
                done.result()
            contents = []
    finally:
        grader.stop.set()
        pool.shutdown(cancel_futures=True)
