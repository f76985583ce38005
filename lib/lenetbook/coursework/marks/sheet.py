"""The sheet of grades as a CSV file: its columns, and how it is read and written."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..manifest import Manifest, digest
from .entries import ADJUSTMENT, COMMENT, OWN, TOTAL, comment_on, values
from .ledger import Ledger, View, require_stamp
from .rows import Row, points
from .tables import UNCHANGED, as_number, fold, read_table, write_table

BEFORE = ["student", "id", "submission", "status", "late"]
AFTER = ["notes", "superseded", "same as", "feedback", "assignment", "key"]
COMPUTED = BEFORE + AFTER
OPTIONAL = {"student", "id", "late", "superseded", "same as"}  # left out while they are empty
MARK_HEADING = re.compile(r"(q[0-9]+|total)(?: written)? ?\((?:/ ?([0-9.,]+)|not set)\)")
ENTERED_HEADING = re.compile(rf"{ADJUSTMENT}|{COMMENT}( on q[0-9]+)?")


@dataclass
class Sheet:
    fields: list[str]
    out_of: dict[str, float]  # as its headings say
    lines: dict[int, dict[str, str]]
    above: list[str]
    delimiter: str = ","


def read_sheet(path: Path, manifest: Manifest) -> Sheet:
    if not path.exists():
        return Sheet([], {}, {}, [])
    table = read_table(path, _is_header)
    if not table.header:
        raise ValueError(
            f"{path} exists, and has no column 'key' or 'submission' beside the marks. "
            f"If it is a sheet of grades, put its headings back; if not, choose another --out. {UNCHANGED}"
        )
    fields, out_of = [], points(manifest)
    for number, heading in enumerate(table.header, start=1):
        name, mark = field_of(heading), MARK_HEADING.fullmatch(fold(heading))
        if not heading or name in fields:
            name = OWN + f"{heading} column {number}".strip()
        elif mark and mark[2]:
            out_of[name] = as_number(mark[2]) or 0
        fields.append(name)
    lines = {number: dict(zip(fields, row, strict=True)) for number, row in table.rows.items()}
    for line in lines.values():
        if (stamp := line.get("assignment", "")).startswith("lenetbook/"):
            require_stamp(path, stamp, manifest)
    named = [name for name, heading in zip(fields, table.header, strict=True) if heading]
    return Sheet(named, out_of | {ADJUSTMENT: out_of[TOTAL]}, lines, table.above, table.delimiter)


def _is_header(row: list[str]) -> bool:
    return ("key" in row or "submission" in row) and any(map(MARK_HEADING.fullmatch, row))


def field_of(heading: str) -> str:
    name = fold(heading)
    if mark := MARK_HEADING.fullmatch(name):
        return mark[1]
    return name if name in COMPUTED or ENTERED_HEADING.fullmatch(name) else OWN + heading


def token_of(line: dict[str, str]) -> str:
    """Names a row's view. The first form of the sheet has no key, but a digest in its feedback's name."""
    first_form = re.search(r"-([0-9a-f]{8})\.html$", line.get("feedback", ""))
    return line.get("key", "").lower().rpartition("-")[0] or (first_form[1] if first_form else "")


def is_mark(name: str) -> bool:
    return name in (TOTAL, ADJUSTMENT) or bool(re.fullmatch("q[0-9]+", name))


def cells_of(row: Row, ledger: Ledger) -> dict[str, str]:
    who = row.student or row.account
    cells = {name: f"{mark:g}" for name, mark in row.marks.items()}
    cells[TOTAL] = "" if row.total is None else f"{row.total:g}"
    for name, entries in row.entered.items():
        if entered := values(entries):
            cells[name] = (" or " if is_mark(name) else "\n").join(entered)
    return cells | {
        "student": who.name if who else "",
        "id": who.id if who else "",
        "submission": row.file.name if row.file else "" if row.student else row.label,
        "status": row.status,
        "late": row.late,
        "notes": " ".join(row.notes + row.report.notes),
        "superseded": "; ".join(row.superseded),
        "same as": "; ".join(row.same_as),
        "feedback": row.page and f"{ledger.folder.name}/feedback/{row.page}",
        "assignment": ledger.manifest.stamp,
    }


def show(ledger: Ledger, rows: list[Row]) -> list[dict[str, str]]:
    """The rows' cells. The ledger remembers each under its key, and must be saved before they are written."""
    views = {}
    for row in rows:
        saw = {name: [entry.id for entry in entries] for name, entries in row.entered.items()}
        view = View(row.key, row.work, cells_of(row, ledger), saw)
        views[f"{row.key}-{digest(repr((view, points(ledger.manifest))).encode())[:8]}"] = view
    ledger.views |= views
    edition = digest(repr(list(views)).encode())[:6]  # tells this sheet from others that have the same row
    return [view.cells | {"key": f"{token}-{edition}"} for token, view in views.items()]


def write_sheet(ledger: Ledger, lines: list[dict[str, str]], old: Sheet) -> None:
    """Keeps the instructor's columns, their order and their delimiter."""
    manifest = ledger.manifest
    written = [question.name for question in manifest.written]
    most = points(manifest)
    filled = dict.fromkeys(name for line in lines for name, cell in line.items() if cell)
    ours = [*BEFORE, *most, COMMENT, *map(comment_on, written), *AFTER]
    ours = [name for name in ours if name in filled or name in old.fields or name not in OPTIONAL]
    theirs = [name for name in old.fields if name in ours or name in filled or name.startswith(OWN)]
    fields = list(dict.fromkeys([*([] if set(ours) <= set(theirs) else ours), *theirs, *filled]))

    def heading(name: str) -> str:
        if not is_mark(name) or name == ADJUSTMENT:
            return name.removeprefix(OWN)
        if name not in most:
            return f"{name} (not set)"
        return f"{name}{' written' * (name in written)} (/{most[name]:g})"

    def cell(line: dict[str, str], name: str) -> str:
        text = line.get(name, "")
        return text.replace(".", ",") if old.delimiter == ";" and is_mark(name) and as_number(text) else text

    table = [list(map(heading, fields)), *([cell(line, name) for name in fields] for line in lines)]
    write_table(ledger.out, table, old.delimiter)
    ledger.news += [f'The row above the headings is not kept: "{text}".' for text in old.above]
