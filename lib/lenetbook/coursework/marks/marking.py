"""The marking pages, and the files that markers send back from them."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..manifest import Question
from ..pages import write_page
from ..rubric import criteria
from .entries import Entry, comment_on, values
from .ledger import Ledger
from .lists import grouped
from .names import words
from .rows import FINAL, GONE, Row
from .tables import UNCHANGED, as_number, read_text

FORMAT = "lenetbook marks 1"


def set_markers(ledger: Ledger, markers: list[str]) -> None:
    """A new team shares out again whatever has no mark yet."""
    if len({_stem(marker) for marker in markers} - {""}) < len(markers):
        raise ValueError("--markers needs different names, such as: --markers assistant-a assistant-b")
    if set(markers) != set(ledger.markers):
        marked = {entry.key for entry in ledger.entries.log if entry.at}
        ledger.shares = {key: who for key, who in ledger.shares.items() if who in markers and key in marked}
    ledger.markers = markers


def _stem(marker: str) -> str:
    return "-".join(words(marker))[:50]


def answered(rows: list[Row], ledger: Ledger) -> list[Row]:
    """In an order that says nothing about their names."""
    written = {question.name for question in ledger.manifest.written}
    wanted = [row for row in rows if written & row.report.answers.keys() and row.status not in GONE]
    return sorted(wanted, key=lambda row: row.key)


def deal(ledger: Ledger, rows: list[Row]) -> None:
    """A student stays with one marker, and each newcomer goes to whoever has the fewest."""
    for old, marker in list(ledger.shares.items()):
        ledger.shares.setdefault(ledger.entries.home(old, ""), marker)
    rows = answered(rows, ledger) if ledger.markers else []
    load = Counter(ledger.shares.get(row.key) for row in rows)
    for row in rows:
        if row.key not in ledger.shares and row.status not in FINAL:
            ledger.shares[row.key] = min(ledger.markers, key=lambda marker: load[marker])
            load[ledger.shares[row.key]] += 1


def share_of(marker: str, rows: list[Row], ledger: Ledger) -> tuple[Path, list[Row]]:
    """A marker's page and rows. The page with no marker has the whole class."""
    path = ledger.folder / (f"written-{_stem(marker)}.html" if marker else "written.html")
    return path, [row for row in answered(rows, ledger) if marker in ("", ledger.shares.get(row.key))]


def write_marking_pages(ledger: Ledger, rows: list[Row]) -> None:
    for stale in ledger.folder.glob("written*.html"):
        stale.unlink()
    former_keys = grouped(
        ledger.labels.keys() & ledger.entries.moved, lambda old: ledger.entries.home(old, "")
    )

    def cards(share: list[Row]) -> Iterator[dict[str, Any]]:
        for question in ledger.manifest.written:
            for row in share:
                yield _card(row, question, ledger, [row.key, *former_keys[row.key]])

    for marker in ["", *ledger.markers] if ledger.manifest.written else []:
        path, share = share_of(marker, rows, ledger)
        about = {"format": FORMAT, "assignment": ledger.manifest.stamp, "marker": marker, "ledger": ledger.id}
        about["file"] = f"{ledger.out.stem}-marks{marker and '-' + _stem(marker)}.json"
        shown = {"manifest": ledger.manifest, "about": about, "cards": cards(share)}
        write_page(path, "written.html", ledger.manifest.title, **shown)


def _card(row: Row, question: Question, ledger: Ledger, keys: list[str]) -> dict[str, Any]:
    name, comment = question.name, comment_on(question.name)
    fields = {
        field: {
            "field": field,
            "value": "" if field in row.disputed else row.text(field),
            "boxes": row.boxes(field),
            "saw": [entry.id for entry in row.entered.get(field, [])],
            "taken": {entry.source: entry.at for entry in ledger.entries.history(row.key, field) if entry.at},
        }
        for field in (name, comment)
    }
    state = {
        "keys": keys,
        "work": row.work,
        "question": name,
        "mark": fields[name],
        "comment": fields[comment],
    }
    return {
        "state": state | {"check": name in row.to_check},
        "label": row.label,
        "disputed": values(row.entered[name]) if name in row.disputed else [],
        "answer": row.report.answers.get(name, ""),
        "pictures": ledger.saved_report(row.work).pictures.get(name, []),
    }


def take_marks(ledger: Ledger, path: Path) -> None:
    """Entries that were read before are skipped, so a file may be given twice, or after a newer one."""
    text = read_text(path)
    try:
        sent = json.loads(text)
        stamp, by = sent["assignment"], _text(sent["marker"]) or path.name
        entries = [_entry(fields, by) for fields in sent["entries"]]
        if sent["format"] != FORMAT:
            raise ValueError(f"its format is {sent['format']!r}")
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(
            f"{path} is not a marks file, or is damaged. Ask the marker to press S in the marking page, "
            f"and to send the .json file that it saves. {UNCHANGED}"
        ) from error
    if stamp != ledger.manifest.stamp:
        raise ValueError(f"{path} holds marks for {stamp}, not {ledger.manifest.stamp}. {UNCHANGED}")
    if entries and not any(entry.key in ledger.labels for entry in entries):
        raise ValueError(f"{path} is for another class or sheet than {ledger.out}; check --out. {UNCHANGED}")
    written = {question.name: question for question in ledger.manifest.written}
    new = 0
    for entry in entries:
        if entry.key not in ledger.labels or entry.field not in [*written, *map(comment_on, written)]:
            ledger.news.append(
                f'{path}: {entry.field} "{entry.value}" is for an answer that is not in this sheet.'
            )
            continue
        if entry.field in written and len(entry.boxes) != len(criteria(written[entry.field].rubric)):
            entry.boxes = []
        new += ledger.enter(entry) and entry.field in written
    ledger.news.append(f"Read {path}: {new} new mark{'s' * (new != 1)}.")


def _entry(fields: dict[str, Any], by: str) -> Entry:
    key, field, value, source, work = (
        _text(fields[name]) for name in ("key", "field", "value", "source", "work")
    )
    out_of, *boxes = numbers = [float(number) for number in (fields["out_of"], *fields["boxes"])]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(numbers)
    if field.startswith("q") and (mark := as_number(value)) is not None:
        value = f"{mark:g}"
    return Entry(
        key, field, value, source, by, work, out_of, list(map(_text, fields["saw"])), int(fields["at"]), boxes
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value.encode(errors="replace").decode().strip()
