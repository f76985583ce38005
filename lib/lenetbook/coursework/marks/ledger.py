"""What is kept between runs, in the folder beside the sheet."""

import contextlib
import json
import secrets
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lenetbook.files import write_atomically

from ..manifest import Manifest
from ..report import INTERRUPTED, NOT_YET, Report
from .entries import OWN, Entries, Entry, values
from .names import Account, account_in
from .roster import Roster, Student
from .tables import UNCHANGED

VERSION = 1
LEDGER = "marks.json"
KEPT = ["id", "manifest", "grader", "dropped", "column", "labels", "files", "views", "markers", "shares"]


@dataclass
class File:
    """One version of one file that was handed in."""

    name: str
    content: str  # a digest; empty if it could not be read
    problem: list[str]  # if so, a status and a note
    modified: float = 0
    origin: str = ""  # the export that last held it
    present: bool = True  # that export still does
    run: int = 0  # the run that first saw it
    owner: str = ""  # the key of its row
    assigned: bool = False  # the instructor said whose it is
    chosen: bool = False  # and it counts, until that student hands in another

    @property
    def account(self) -> Account | None:
        return account_in(self.name)


@dataclass
class View:
    """A row as it once went into the sheet. A cell that comes back different was typed."""

    key: str
    work: str
    cells: dict[str, str]
    saw: dict[str, list[str]]


def files_folder(out: Path) -> Path:
    return out.with_name(f"{out.stem}-files")


def require_stamp(out: Path, stamp: str, manifest: Manifest) -> None:
    if stamp != manifest.stamp:
        raise ValueError(
            f"{out} holds the grades of {stamp}, but the autograder is for {manifest.stamp}. "
            f"Give the other autograder, or another --out. {UNCHANGED}"
        )


@contextlib.contextmanager
def sole_use(out: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with its process."""
    with contextlib.closing(sqlite3.connect(files_folder(out) / ".lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise OSError(f"another command is using {out}; wait for it to end ({error})") from error
        yield


class Ledger:
    def __init__(self, out: Path, manifest: Manifest, grader: str) -> None:
        self.out, self.folder = out, files_folder(out)
        self.manifest, self.grader = manifest, grader
        self.id = secrets.token_hex(6)  # keeps two classes' marks apart in one browser
        self.roster = Roster()
        self.dropped: list[str] = []  # the keys of students who have left a platform's roster
        self.column = ""  # of Canvas's gradebook
        self.labels: dict[str, str] = {}  # for every key there has been
        self.files: list[File] = []
        self.entries = Entries([], {})
        self.views: dict[str, View] = {}
        self.markers: list[str] = []
        self.shares: dict[str, str] = {}  # a marker for each key
        self.news: list[str] = []  # what the instructor is yet to be told

    @classmethod
    def load(cls, out: Path) -> "Ledger | None":
        path = files_folder(out) / LEDGER
        if not path.exists():
            return None
        try:
            saved = json.loads(path.read_bytes())
            if saved.pop("version") != VERSION:
                raise OSError(f"{path} was written by a newer lenetbook")
            saved["manifest"], roster = Manifest.from_json(saved["manifest"]), saved["roster"]
            students = {key: Student(**student) for key, student in roster["students"].items()}
            saved["roster"] = Roster(roster["platform"], students, roster["columns"])
            saved["files"] = [File(**file) for file in saved["files"]]
            saved["entries"] = Entries([Entry(**entry) for entry in saved["entries"]], saved.pop("moved"))
            saved["views"] = {token: View(**view) for token, view in saved["views"].items()}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(
                f"{path} is damaged. Restore it, or move it away and the marks will be read from {out}"
            ) from error
        ledger = cls(out, saved["manifest"], saved["grader"])
        vars(ledger).update(saved)
        return ledger

    def save(self) -> None:
        roster = {name: getattr(self.roster, name) for name in ("platform", "students", "columns")}
        saved = {"version": VERSION, "entries": self.entries.log, "moved": self.entries.moved}
        saved |= {"roster": roster} | {name: getattr(self, name) for name in KEPT}
        write_atomically(self.folder / LEDGER, json.dumps(saved, default=vars).encode())

    def copy_of(self, content: str) -> Path:
        return self.folder / "submissions" / f"{content[:16]}.ipynb"

    def result_of(self, content: str) -> Path:
        return self.folder / "results" / f"{content[:16]}.json"

    def saved_report(self, content: str) -> Report:
        """Results can be computed again, so a damaged one is merely missing."""
        with contextlib.suppress(ValueError, TypeError):
            return Report.load(self.result_of(content))
        return Report(NOT_YET)

    def report(self, file: File) -> Report:
        """Never an earlier autograder's, unless there is no copy to grade again."""
        if file.problem:
            return Report(file.problem[0], file.problem[1:])
        report = self.saved_report(file.content)
        if report.grader == self.grader:
            return report
        if self.copy_of(file.content).exists():
            return Report(NOT_YET, [INTERRUPTED])
        tests = {q.name: len(q.cases) for q in self.manifest.autograded}
        if not report.grader or any(len(report.failures.get(q, [""] * n)) != n for q, n in tests.items()):
            return Report(NOT_YET, answers=report.answers)
        return report

    def enter(self, entry: Entry) -> bool:
        """Adds an entry if it is new, and reports whatever it displaces or contradicts."""
        key = self.entries.home(entry.key, entry.work)
        before = values(self.entries.standing(key).get(entry.field, []))
        if not self.entries.add(entry):
            return False
        after = values(self.entries.standing(key)[entry.field])
        where = f"{self.labels[key]}: {entry.field.removeprefix(OWN)}"
        if gone := [value for value in before if value not in after]:
            self.news.append(f"{where} was {_quoted(gone)}, and is now {_quoted(after)} ({entry.by}).")
        elif len(after) > 1 or (after and not entry.value):
            self.news.append(f"{where} is {_quoted(before)}, but {entry.by} has {_quoted([entry.value])}.")
        return True


def neighbours(out: Path) -> Iterator[Ledger]:
    """The ledgers of the other sheets in the same folder."""
    for path in sorted(out.parent.glob(f"*-files/{LEDGER}")):
        with contextlib.suppress(OSError, ValueError):
            sheet = out.with_stem(path.parent.name.removesuffix("-files"))
            if sheet != out and (ledger := Ledger.load(sheet)):
                yield ledger


def _quoted(texts: list[str]) -> str:
    return " or ".join(f'"{text}"' for text in texts if text) or "nothing"
