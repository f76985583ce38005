"""Each student's standing, worked out afresh from the files, the results and the entries."""

from collections import Counter
from dataclasses import dataclass, field, replace

from ..manifest import Case, Manifest, Question
from ..report import NOT_YET, Report
from .entries import ADJUSTMENT, TOTAL, Entry, values
from .ledger import File, Ledger
from .lists import grouped, some
from .names import Account, file_stem
from .roster import Student
from .tables import as_number

EXCUSED = "EX"
FINAL = ("graded", "excused")
GONE = ("withdrawn", "left out")  # nobody need mark them
USELESS = ("not a notebook", "unreadable", "wrong assignment")
UNKNOWN_WORK = "unknown"  # of an entry that may be a score which an old sheet still showed


@dataclass
class Row:
    key: str
    label: str
    student: Student | None  # if on the roster
    files: list[File]  # the latest first
    entered: dict[str, list[Entry]]
    file: File | None = None  # the one that counts
    report: Report = field(default_factory=lambda: Report("missing"))  # without its pictures
    superseded: list[str] = field(default_factory=list)
    same_as: list[str] = field(default_factory=list)
    marks: dict[str, float] = field(default_factory=dict)  # the valid ones
    total: float | None = None
    disputed: set[str] = field(default_factory=set)  # fields
    to_check: set[str] = field(default_factory=set)
    status: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def work(self) -> str:
        return self.file.content if self.file else ""

    @property
    def account(self) -> Account | None:
        return self.file.account if self.file else None

    @property
    def late(self) -> str:
        return "late" if self.account and self.account.late else self.student.late if self.student else ""

    @property
    def page(self) -> str:
        """The file name of its feedback, if it gets any."""
        wanted = (self.file or self.marks) and self.status != "withdrawn"
        return f"{file_stem(self.label, self.key)}.html" if wanted else ""

    def text(self, field: str) -> str:
        return "\n".join(values(self.entered.get(field, [])))

    def boxes(self, question: str) -> list[float]:
        """The points for each line of the rubric, if they are how the mark came about."""
        found = [entry.boxes for entry in self.entered.get(question, []) if entry.boxes]
        return found[-1] if found and sum(found[-1]) == self.marks.get(question) else []


def points(manifest: Manifest) -> dict[str, float]:
    """The most that each field with a mark in it can hold."""
    most = {question.name: question.points for question in manifest.questions}
    return most | dict.fromkeys([ADJUSTMENT, TOTAL], sum(most.values()))


def tabulate(ledger: Ledger) -> list[Row]:
    """The roster's students in its order, and then everyone else."""
    files = grouped(ledger.files, lambda file: file.owner)
    students = ledger.roster.students
    rows = []
    for key in [*students, *sorted(ledger.labels.keys() - students, key=lambda k: (ledger.labels[k], k))]:
        row = Row(
            key, ledger.labels[key], students.get(key), _ranked(files[key]), ledger.entries.standing(key)
        )
        _count_latest(row, ledger)
        handed_in = any(file.present for file in row.files) or (row.file and row.report.status not in USELESS)
        if row.student or handed_in or ledger.entries.has_any(key):
            _add_up(row, ledger)
            row.status = _status(row, ledger)
            rows.append(row)
    _find_twins(rows)
    return rows


def _ranked(files: list[File]) -> list[File]:
    """By the platform's own order if every notebook has one, and otherwise by when each arrived."""
    orders = {file.name: file.account.order if file.account else 0 for file in files}
    if not all(orders[file.name] for file in files if file.content):
        orders = dict.fromkeys(orders, 0)
    return sorted(
        files, key=lambda f: (f.chosen, f.present, orders[f.name], f.run, f.modified, f.name), reverse=True
    )


def _count_latest(row: Row, ledger: Ledger) -> None:
    """A PDF, another week's notebook or an untouched handout does not displace real work."""
    reports = [(file, replace(ledger.report(file), pictures={})) for file in row.files]

    def preference(pair: tuple[File, Report]) -> tuple[bool, ...]:
        file, report = pair
        untouched = report.status == "graded" and report.grader == ledger.grader and not report.code
        return file.chosen, report.status not in USELESS, not untouched, bool(file.content)

    if not reports:
        return
    row.file, row.report = max(reports, key=preference)
    later = True
    for file, report in reports:
        later = later and file is not row.file
        if file.content == row.work or report.status == "not a notebook":
            continue
        scores = report.scores(ledger.manifest)
        result = f"{sum(scores.values()):g} from the tests" if scores else report.status
        row.superseded.append(file.name if result == NOT_YET else f"{file.name} ({result})")
        if later:
            why = "you chose another" if row.file.chosen else "untouched" if scores else report.status
            row.notes.append(f"{file.name} came later, but is not counted ({why}).")
    if not row.file.present:
        row.notes.append("The file is no longer in the export.")
    if row.work and not ledger.copy_of(row.work).exists():
        row.notes.append(
            "No copy of the file is kept, so it cannot be regraded: give it to the command again."
        )


def _add_up(row: Row, ledger: Ledger) -> None:
    most, scores = points(ledger.manifest), row.report.scores(ledger.manifest)
    row.marks = {name: score for name, score in scores.items() if not row.text(name)}
    for name, limit in most.items():
        entries = [entry for entry in row.entered.get(name, []) if entry.value]
        least = -limit if name == ADJUSTMENT else 0
        if len(values(entries)) > 1:
            row.disputed.add(name)
            sides = "; ".join(f"{entry.by} has {entry.value}" for entry in entries)
            row.notes.append(f"There is a disagreement over {name}: {sides}. Type the right mark.")
        elif entries:
            _check_still_fits(row, entries, limit, ledger)
            if (number := as_number(entries[0].value)) is not None and least <= number <= limit:
                row.marks[name] = number
            elif (name, entries[0].value) != (TOTAL, EXCUSED):
                row.notes.append(f"The mark for {name} is not a number from {least:g} to {limit:g}.")
            if name in scores:
                row.notes.append(f"{name} was entered by hand; the tests give {scores[name]:g}.")

    parts = [mark for name, mark in row.marks.items() if name != TOTAL]
    if TOTAL in row.marks and parts:
        row.notes.append(f"The total was entered by hand; the marks add up to {sum(parts):g}.")
    if row.text(TOTAL):
        row.total = row.marks.get(TOTAL)
    elif parts:
        row.total = round(min(max(sum(parts), 0), most[TOTAL]), 4)
        if not 0 <= round(sum(parts), 4) <= most[TOTAL]:
            row.notes.append(f"The marks add up to {sum(parts):g}, which counts as {row.total:g}.")


def _check_still_fits(row: Row, entries: list[Entry], limit: float, ledger: Ledger) -> None:
    """A mark stays when the work or the points change, but someone must look at it again."""
    entry = entries[-1]
    scaled = entry.field != ADJUSTMENT and bool(as_number(entry.value))  # unlike a zero, or an excuse
    if any(entry.work == row.work and (entry.out_of == limit or not scaled) for entry in entries):
        return
    name, answer = entry.field, row.report.answers.get(entry.field)
    if entry.work == UNKNOWN_WORK:
        why = f"{name} may be an old score and not a mark that someone entered"
    elif scaled and entry.out_of != limit:
        why = f"{name} was entered when it was out of {entry.out_of:g}"
    elif answer is not None and answer == ledger.saved_report(entry.work).answers.get(name):
        row.notes.append(
            f"The submission changed after marks were entered, but the answer to {name} did not."
        )
        return
    else:
        why = f"The submission changed after marks were entered for {name}"
    row.to_check.add(name)
    row.notes.append(f"{why}: change it, or type ok in the status column.")


def _status(row: Row, ledger: Ledger) -> str:
    if ledger.roster.students and not row.student:
        status, note = _stray(row, ledger)
        row.notes.insert(0, note)
        return status
    if row.disputed:
        return "disputed"
    if row.file and not (row.student or row.account or any(file.present for file in row.files)):
        return "withdrawn"
    started = row.report.status == "graded" or any(map(row.text, points(ledger.manifest)))
    if not (row.student or row.file or started):
        return "no file"
    if row.report.status == NOT_YET and not row.text(TOTAL):
        return NOT_YET
    if row.to_check:
        return "to check"
    if row.text(TOTAL) == EXCUSED:
        return "excused"
    needed = [TOTAL] if row.text(TOTAL) else [question.name for question in ledger.manifest.questions]
    needed += [ADJUSTMENT] if row.text(ADJUSTMENT) else []
    if all(name in row.marks for name in needed):
        return "graded"
    if started and row.report.status != "graded" and not row.text(TOTAL):
        row.notes.append("The tests gave no marks: type a total, or a mark for every question.")
    return "to mark" if started else row.report.status


def _stray(row: Row, ledger: Ledger) -> tuple[str, str]:
    """The status of a row that is not on the roster, and what to do about it."""
    if row.key in ledger.dropped:
        return "left out", "No longer on the roster. The marks are kept, in case the student returns."
    if row.text(TOTAL) == EXCUSED:
        return "left out", "This counts for nobody."
    if not row.file:
        return "unmatched", "This names no one on the roster. To remove the row, empty its marks."
    return "unmatched", (
        "This matches no one student on the roster. Give a fresh --roster, say whose it is with --assign, "
        f"or type {EXCUSED} as the total to leave it out."
    )


def _find_twins(rows: list[Row]) -> None:
    handed_in = [row for row in rows if row.report.code and row.status != "withdrawn"]
    for group in grouped(handed_in, lambda row: row.report.code).values():
        labels = [row.label for row in group]
        for n, row in enumerate(group):
            row.same_as = some(labels[:n] + labels[n + 1 :], 3)


def hardest(rows: list[Row], manifest: Manifest) -> list[tuple[int, int, Question, Case]]:
    """How many failed and how many took each question's hardest test, the hardest first."""
    tried = [row.report.failures for row in rows if row.report.failures and row.report.code and row.page]
    found = []
    for question in manifest.autograded:
        failed = Counter(
            n for faults in tried for n, fault in enumerate(faults.get(question.name, [])) if fault
        )
        for test in sorted(failed, key=lambda test: (-failed[test], test))[:1]:
            found.append((failed[test], len(tried), question, question.cases[test]))
    return sorted(found, key=lambda test: -test[0])
