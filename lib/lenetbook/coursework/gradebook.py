"""The CSV, which the instructor also edits. A cell that differs from what we wrote is theirs, and stays."""

import csv
import io
import json
import math
from pathlib import Path

from lenetbook.files import write_atomically

from .manifest import Manifest
from .report import Report

Row = dict[str, str]
CHANGED = "The submission changed after marks were entered: check them."


def as_text(text: str) -> str:
    """An apostrophe stops a spreadsheet from reading a name as a formula."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return "'" + text if text.lstrip().startswith(tuple("=+-@'＝＋－＠")) else text


def as_number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _same(one: str, other: str) -> bool:
    return one == other or (as_number(one) is not None and as_number(one) == as_number(other))


class Gradebook:
    def __init__(self, path: Path, memory: Path, manifest: Manifest) -> None:
        self.path, self.memory, self.manifest = path, memory, manifest
        self.headings = {q.name: f"{q.name} (/{q.points:g})" for q in manifest.autograded}
        self.headings |= {q.name: f"{q.name} written (/{q.points:g})" for q in manifest.written}
        self.total = f"total (/{sum(q.points for q in manifest.questions):g})"
        self.columns = ["submission", "status", *(self.headings[q.name] for q in manifest.questions)]
        self.columns += [self.total, "comment", "notes", "feedback", "assignment"]
        self.delimiter = ","
        self.rows: dict[str, Row] = self._read() if path.exists() else {}
        # For each row, what we would have written had the instructor entered nothing.
        self.ours: dict[str, Row] = json.loads(memory.read_bytes()) if memory.exists() else {}

    def _read(self) -> dict[str, Row]:
        advice = "Nothing was changed. Choose another --out to start afresh."
        try:
            text = self.path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise ValueError(f'{self.path} is not UTF-8: save it as "CSV UTF-8". {advice}') from error
        self.delimiter = max(",;\t", key=text.partition("\n")[0].count)  # Excel follows the locale
        header, *lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter)) or [[]]
        if missing := [name for name in self.columns if name not in header]:
            raise ValueError(f"{self.path} exists and has no column {missing[0]!r}. {advice}")

        header += [""] * (max(map(len, lines), default=0) - len(header))
        self.columns = [
            name if name and name not in header[:index] else f"{name} column {index + 1}".strip()
            for index, name in enumerate(header)
        ]
        rows: dict[str, Row] = {}
        for line in filter(any, lines):
            row = dict.fromkeys(self.columns, "") | dict(zip(self.columns, line, strict=False))
            if row["assignment"] not in ("", self.manifest.stamp):
                raise ValueError(f"{self.path} holds the grades of {row['assignment']}. {advice}")
            name = as_text(row["submission"].removeprefix("'"))
            if name in rows and row["assignment"]:
                raise ValueError(f"{self.path} has two rows for {name}. {advice}")
            rows[name if name not in rows else f"/{len(rows)}"] = row
        return rows

    def enter(self, name: str, report: Report, feedback: str) -> Row:
        """Merge a report with whatever the instructor typed in its row, and return that row."""
        name = as_text(name)
        ours = dict.fromkeys(self.headings.values(), "")
        ours |= {self.headings[q]: f"{score:g}" for q, score in report.scores(self.manifest).items()}
        ours |= {"submission": name, "status": report.status, "feedback": as_text(feedback)}
        ours["assignment"] = self.manifest.stamp

        old = self.rows.get(name, {})
        last = self.ours.get(name, {})
        theirs = {column: cell for column, cell in old.items() if cell.strip()}
        theirs = {column: cell for column, cell in theirs.items() if not _same(cell, last.get(column, ""))}
        for column in ("submission", "feedback", *(() if last else ("status", "notes"))):
            theirs.pop(column, None)

        notes = list(report.notes)
        marked = any(column in theirs for column in self.headings.values())
        ours["content"] = last.get("content", report.content) if marked else report.content
        if report.content and ours["content"] not in ("", report.content):
            notes.insert(0, CHANGED)
        marks = [(ours | theirs)[self.headings[question.name]] for question in self.manifest.questions]
        for question, mark in zip(self.manifest.questions, marks, strict=True):
            number = as_number(mark)
            if mark and (number is None or not 0 <= number <= question.points):
                notes.insert(
                    0, f"The mark for {question.name} is not a number from 0 to {question.points:g}."
                )
        numbers = [number for number in map(as_number, marks) if number is not None]
        ours[self.total] = f"{sum(numbers):g}" if numbers else ""
        if report.status == "graded" and "" in marks:
            ours["status"] = "to mark"
        ours["notes"] = as_text(" ".join(notes))

        self.ours[name] = ours
        self.rows[name] = dict.fromkeys(self.columns, "") | ours | theirs
        return self.rows[name]

    def save(self) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(
            text, self.columns, extrasaction="ignore", delimiter=self.delimiter, quoting=csv.QUOTE_ALL
        )
        writer.writeheader()
        writer.writerows(self.rows.values())
        try:
            write_atomically(self.path, text.getvalue().encode("utf-8-sig"))  # Excel needs the mark
        except PermissionError as error:
            raise PermissionError(
                f"cannot write {self.path}; close it in Excel and run this again. The grading is kept."
            ) from error
        write_atomically(self.memory, json.dumps(self.ours).encode())
