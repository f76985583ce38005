"""What is typed into any copy of the sheet, however old, becomes entries."""

from collections import Counter

from ..manifest import Manifest
from ..report import NOT_YET
from .entries import OWN, TOTAL, Entry
from .ledger import File, Ledger, View
from .lists import grouped, only, some
from .names import key_of
from .roster import Roster
from .rows import EXCUSED, UNKNOWN_WORK, Row, tabulate
from .sheet import COMPUTED, Sheet, cells_of, is_mark, token_of
from .tables import UNCHANGED, as_number, same

NAMING = ["student", "id", "submission"]
CONFIRMED = ("ok", "graded")  # typed as a status
BY = "the sheet"


def take_in(ledger: Ledger, sheet: Sheet) -> None:
    """Enter what was typed into rows that we remember writing."""
    tokens = {number: token_of(line) for number, line in sheet.lines.items()}
    tokens = {number: token for number, token in tokens.items() if token in ledger.views}
    _refuse_mixed_rows(ledger, sheet, tokens)
    copies: Counter[str] = Counter()
    entries: list[Entry] = []
    lacking = []
    for number, token in tokens.items():
        copies[token] += 1
        line, view = sheet.lines[number], ledger.views[token]
        source = f"{line.get('key', '').lower() or token} {copies[token]}"
        typed = {entry.field: entry for entry in _entries(line, view, source, sheet, ledger.manifest)}
        entries += typed.values()
        key = ledger.entries.home(view.key, view.work)
        for name, standing in ledger.entries.standing(key).items():
            if name in line and name not in typed and any(e.source == source and e.value for e in standing):
                lacking.append(f"{name.removeprefix(OWN)} of {ledger.labels[key]}")
    if lacking:
        kept = ", ".join(some(lacking, 5))
        ledger.news.append(
            f"This copy of the sheet lacks what was typed into another, which is kept: {kept}."
        )
    for entry in entries:
        _enter(ledger, entry, forked=bool(lacking))


def _entries(line: dict[str, str], view: View, source: str, sheet: Sheet, manifest: Manifest) -> list[Entry]:
    typed = _typed(line, view.cells)
    if view.cells.get("status") == "to check" and typed.get("status", "").casefold() in CONFIRMED:
        del typed["status"]
        typed = {name: view.cells.get(name, "") for name in sheet.out_of if view.saw.get(name)} | typed
    entries = []
    for name, value in typed.items():
        if name in COMPUTED and (not value or name == "key" or (name == "id" and "E+" in value)):
            continue  # nothing that a person wrote: a spreadsheet rounds long ids
        frozen = name == TOTAL and not line.get("key") and _is_old_total(line, manifest)
        work, out_of = UNKNOWN_WORK if frozen else view.work, sheet.out_of.get(name, 0)
        entries.append(Entry(view.key, name, value, source, BY, work, out_of, view.saw.get(name, [])))
    return entries


def _enter(ledger: Ledger, entry: Entry, forked: bool = False) -> None:
    """A second value from one row corrects the first, unless it may come from another person's copy."""
    column, key = entry.field, ledger.entries.home(entry.key, entry.work)
    if computed := column in COMPUTED:  # it gets a column of its own, where it can hide nothing
        entry.field = f"{OWN}typed in {column}"
    earlier = [old.value for old in ledger.entries.history(key, entry.field) if old.source == entry.source]
    if same(entry.value, earlier[-1]) if earlier else not (entry.value or entry.saw):
        return
    again = next((value for value in earlier if same(entry.value, value)), None)
    if earlier and (forked or again is not None):
        entry.value = again or entry.value
        entry.source += f" {entry.value}"
    if ledger.enter(entry) and computed:
        hint = f" To excuse a student, type {EXCUSED} as the total." if column == "status" else ""
        ledger.news.append(
            f'{ledger.labels[key]}: {column} is worked out afresh, so "{entry.value}" '
            f'is now in the column "typed in {column}".{hint}'
        )


def take_in_strangers(ledger: Ledger, sheet: Sheet) -> bool:
    """Enter the other rows, by comparing them with today's. False if their scores are not known yet."""
    strangers = {n: line for n, line in sheet.lines.items() if token_of(line) not in ledger.views}
    rows = {row.key: row for row in tabulate(ledger)} if strangers else {}
    files = grouped(ledger.files, lambda file: file.name)
    copies: Counter[str] = Counter()
    complete = True
    for number, line in strangers.items():
        label = next(filter(None, map(line.get, NAMING)), f"row {number}")
        key = _whose(line, label, files, rows, ledger.roster)
        row = rows.get(key)
        if row and row.report.status == NOT_YET and ledger.copy_of(row.work).exists():
            complete = False
            continue
        ledger.labels.setdefault(key, label)
        copies[key] += 1
        shown = cells_of(row, ledger) if row else {}
        typed = {name: value for name, value in _typed(line, shown).items() if value}
        if row and _is_old_total(line, ledger.manifest, row.report.scores(ledger.manifest)):
            typed.pop(TOTAL, None)
        tested = list(row.report.failures) if row and line.get("assignment") else []
        computed = [TOTAL, *tested] if tested else []
        for name, value in typed.items():
            work = UNKNOWN_WORK if name in computed else row.work if row else ""
            entry = Entry(key, name, value, f"unkeyed {copies[key]}", BY, work, sheet.out_of.get(name, 0), [])
            if name not in COMPUTED or not (name in NAMING or line.get("assignment")):
                _enter(ledger, entry)
        if not (row or line.get("assignment") or ledger.entries.standing(key)):
            ledger.news.append(f"Row {number}, {label}, matches nobody and has no marks, so it is not kept.")
    return complete


def _whose(
    line: dict[str, str], label: str, files: dict[str, list[File]], rows: dict[str, Row], roster: Roster
) -> str:
    """The row that has its file or its key, or else the student whom it names, or else a row of its own."""
    key = only({file.owner for file in files[line.get("submission", "")]}) or token_of(line).partition("-")[0]
    if key in rows:
        return key
    found = (roster.find(line[name]) for name in ("id", "student", "submission") if line.get(name))
    ours = line.get("key") and line.get("assignment") and key  # a roster may claim it later
    return next(filter(None, found), ours or key_of("typed", *map(line.get, NAMING), label))


def _refuse_mixed_rows(ledger: Ledger, sheet: Sheet, tokens: dict[int, str]) -> None:
    """If only some columns were sorted, or a row was copied for someone else, marks would change hands."""
    known = {(name, view.cells.get(name)) for view in ledger.views.values() for name in NAMING}
    copies = Counter(tokens.values())
    for number, token in tokens.items():
        line, view = sheet.lines[number], ledger.views[token]
        for name in NAMING:
            cell = line.get(name)
            differs = cell and name in view.cells and not same(cell, view.cells[name])
            if differs and ((name, cell) in known or copies[token] > 1):
                raise ValueError(
                    f"{ledger.out}, row {number}, names {cell}, but has the key of "
                    f"{ledger.labels[view.key]}. Undo any sorting of only some columns; in a row that you "
                    f"added, empty the key and the feedback. {UNCHANGED}"
                )


def _typed(line: dict[str, str], shown: dict[str, str]) -> dict[str, str]:
    typed = {name: _value(name, cell) for name, cell in line.items() if not same(cell, shown.get(name, ""))}
    if TOTAL in typed and _adds_up(line[TOTAL], [c for n, c in line.items() if is_mark(n) and n != TOTAL]):
        typed[TOTAL] = ""  # a formula, or a sum done by hand: it must not outlive the marks that it adds
    return typed


def _value(name: str, cell: str) -> str:
    if is_mark(name) and (number := as_number(cell)) is not None:
        return f"{number:g}"
    return EXCUSED if name == TOTAL and cell.upper() == EXCUSED else cell


def _adds_up(total: str, cells: list[str]) -> bool:
    numbers = [number for number in map(as_number, cells) if number is not None]
    return bool(numbers) and (number := as_number(total)) is not None and abs(number - sum(numbers)) < 1e-4


def _is_old_total(line: dict[str, str], manifest: Manifest, scores: dict[str, float] | None = None) -> bool:
    """Is the total only what the tests gave, before anything was marked?"""
    cells = list(map(str, scores.values())) if scores else [line.get(q.name, "") for q in manifest.autograded]
    return _adds_up(line.get(TOTAL, ""), cells)
