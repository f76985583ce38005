"""Join the weeks into one grade for each student."""

import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from .entries import TOTAL
from .ledger import LEDGER, Ledger, files_folder, sole_use
from .lists import only
from .names import key_of, own_words, words
from .roster import PLATFORMS, Roster, Student, read_roster
from .rows import GONE, Row, points, tabulate
from .sheet import read_sheet
from .tables import write_table
from .typed import take_in, take_in_strangers
from .upload import Grade, canvas_column, clear_uploads, require_free, write_grades

TITLE = "Coursework"
STRAYS = ("unmatched", "no file", *GONE)
AS_WRITTEN = "as-written.csv"


@dataclass
class Week:
    ledger: Ledger
    rows: list[Row]
    weight: float

    @property
    def name(self) -> str:
        return self.ledger.out.stem


def join_term(
    sheets: list[Path],
    weights: list[float],
    drop: int,
    out: Path,
    roster_path: Path | None,
    column: str | None,
    tell: Callable[[str], None],
) -> None:
    folder = files_folder(out)
    if (folder / LEDGER).exists() or (out.exists() and not (folder / AS_WRITTEN).exists()):
        raise ValueError(f"{out} is a week's sheet, or another file of yours; choose another --out")
    given = read_roster(roster_path) if roster_path else Roster()
    column = canvas_column(given, column) if column else ""
    weeks = [_week(sheet, weight, tell) for sheet, weight in zip(sheets, weights, strict=True)]
    if len({week.ledger.manifest.name for week in weeks}) < len(weeks):
        raise ValueError("one assignment is given twice; give one sheet for each week")
    require_free(given, column, (week.ledger for week in weeks))
    rosters = [given, *(week.ledger.roster for week in reversed(weeks))]
    roster = next((roster for roster in rosters if roster.students), None) or _everyone(weeks)
    found = [_results(week, roster, tell) for week in weeks]

    headings = [f"{week.name} (%, weight {week.weight:g})" for week in weeks]
    table = [["student", "id", *headings, "dropped", "term (%)", "notes"]]
    grades = {}
    reasons: Counter[str] = Counter()
    for key, student in roster.students.items():
        results = [week[key] for week in found]
        cells = [f"{result:.2f}" if isinstance(result, float) else result for result in results]
        counted = [
            (0.0 if r == "missing" else r, week)
            for r, week in zip(results, weeks, strict=True)
            if week.weight
        ]
        waiting = [f"{week.name}: {r}" for r, week in counted if isinstance(r, str) and r != "excused"]
        if waiting:
            reasons.update(waiting)
            table.append([student.name, student.id, *cells, "", "", f"No grade yet. {'; '.join(waiting)}"])
            continue
        grade, dropped = _average([(r, week) for r, week in counted if isinstance(r, float)], drop)
        grades[key] = Grade(grade)
        table.append(
            [student.name, student.id, *cells, dropped, "excused" if grade is None else f"{grade:.2f}", ""]
        )

    _write(out, table, tell)
    tell(f"Wrote {out}: {len(grades)} of {len(roster.students)} students have a grade.")
    for reason, students in sorted(reasons.items()):
        tell(f"  {students} held back by {reason}")
    if not any(roster.students for roster in rosters):
        tell("With no roster, students are known only by their files' names: check that each has one row.")
    # Only a roster given for the term will do: a week's worksheet would put the grades in that week.
    if given.platform in PLATFORMS and grades:
        for line in write_grades(out, given, column, TITLE, 100, grades):
            tell(line)


def _week(sheet: Path, weight: float, tell: Callable[[str], None]) -> Week:
    """From the ledger, with whatever has been typed into the sheet since it was graded."""
    if not (files_folder(sheet) / LEDGER).exists():
        raise ValueError(
            f"{sheet} has no {files_folder(sheet) / LEDGER}. "
            "Give only the weeks' sheets, each beside the folder that `lenetbook grade` made for it"
        )
    with sole_use(sheet):
        ledger = Ledger.load(sheet)
        assert ledger
        typed, before = read_sheet(sheet, ledger.manifest), len(ledger.entries.log)
        take_in(ledger, typed)
        take_in_strangers(ledger, typed)
        if len(ledger.entries.log) > before:
            ledger.save()
            ledger.news.append(
                "What was typed since it was graded is counted. Grade it again to update its files."
            )
    for line in ledger.news:
        tell(f"{sheet}: {line}")
    return Week(ledger, tabulate(ledger), weight)


def _student(row: Row, week: Week) -> Student:
    """With no roster, a student is what their file's name says."""
    if row.student:
        return row.student
    if account := row.account:
        lasting = "" if account.platform == "moodle" else account.id
        return Student(lasting, account.name, [lasting] if lasting else [])
    parts = (own_words(part, week.ledger.manifest.name) for part in row.label.split("/"))
    return Student("", " ".join(word for part in parts for word in part) or row.label)


def _everyone(weeks: list[Week]) -> Roster:
    students = [_student(row, week) for week in weeks for row in week.rows if row.status not in STRAYS]
    return Roster(
        "list", {key_of(student.id or sorted(words(student.name))): student for student in students}
    )


def _find(row: Row, week: Week, roster: Roster) -> str | None:
    """By an id that lasts the term, or else by a name that only one student has."""
    if row.key in roster.students:
        return row.key
    student = _student(row, week)
    if with_id := [keys for alias in student.aliases if (keys := roster.with_id(words(alias)))]:
        return only(set.intersection(*with_id))
    key = only(roster.named(words(student.name)) or roster.with_id(words(student.name)))
    comparable = student.aliases and week.ledger.roster.platform == roster.platform
    return None if key and comparable and roster.students[key].aliases else key  # other ids: a namesake


def _results(week: Week, roster: Roster, tell: Callable[[str], None]) -> dict[str, float | str]:
    """For each student, a percentage or why there is none."""
    joined = "not on that week's roster: grade it with a fresh one, and type EX or 0"
    absent = joined if week.ledger.roster.students else "missing"
    results: dict[str, float | str] = {}
    unclaimed = False
    for row in week.rows:
        if row.status in STRAYS or not (key := _find(row, week, roster)):
            unclaimed |= bool(row.file) and not row.student and row.status not in GONE
            why = row.status if row.status in STRAYS else "not one student of the term's roster"
            tell(f"{week.ledger.out}: {row.label} is not counted ({why}).")
        elif key in results:
            results[key] = "two rows"
        elif row.status == "graded" and row.total is not None:
            results[key] = 100.0 * row.total / points(week.ledger.manifest)[TOTAL]
        else:
            results[key] = row.status
    results = {key: results.get(key, absent) for key in roster.students}
    doubt = "missing, unless an unmatched file is theirs: assign it, or type EX as its total"
    return {key: doubt if unclaimed and result == "missing" else result for key, result in results.items()}


def _average(results: list[tuple[float, Week]], drop: int) -> tuple[float | None, str]:
    """Of two equal results the heavier is dropped, and one is always kept."""
    ranked = sorted(results, key=lambda result: (result[0], -result[1].weight))
    dropped = ranked[: min(drop, len(ranked) - 1)]
    kept = ranked[len(dropped) :]
    if not kept:
        return None, ""
    mean = sum(result * week.weight for result, week in kept) / sum(week.weight for _, week in kept)
    return mean, "; ".join(week.name for _, week in dropped)


def _write(out: Path, table: list[list[str]], tell: Callable[[str], None]) -> None:
    """This sheet is never read back, so one that was edited is set aside."""
    folder = files_folder(out)
    folder.mkdir(parents=True, exist_ok=True)
    clear_uploads(out)
    last = folder / AS_WRITTEN
    if out.exists() and not (last.exists() and last.read_bytes() == out.read_bytes()):
        aside = next(path for n in count(1) if not (path := folder / f"edited-{n}.csv").exists())
        shutil.copyfile(out, aside)
        tell(f"{out} had been edited, and is kept as {aside}. Marks count only in the weeks' sheets.")
    write_table(out, table)
    shutil.copyfile(out, last)
