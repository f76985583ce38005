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
CONTENT = "digest of the marked submission"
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
        ours = dict.fromkeys(self.columns, "")
        ours |= {self.headings[q]: self._number(score) for q, score in report.scores(self.manifest).items()}
        ours |= {"submission": name, "feedback": as_text(feedback), "assignment": self.manifest.stamp}
        theirs = self._entered(name, ours)

        notes, valid = [], []
        for question in self.manifest.questions:
            mark = (ours | theirs)[self.headings[question.name]]
            if (number := as_number(mark)) is not None and 0 <= number <= question.points:
                valid.append(number)
            elif mark:
                notes.append(f"The mark for {question.name} is not a number from 0 to {question.points:g}.")
        ours[self.total] = self._number(sum(valid)) if valid else ""
        for label, column in self.headings.items():
            if ours[column] and column in theirs:
                notes.append(f"{label} was entered by hand; the tests give {ours[column]}.")
        if valid and not _same(theirs.get(self.total, ours[self.total]), ours[self.total]):
            notes.append(f"The total was entered by hand; the marks add up to {ours[self.total]}.")
        unfinished = report.status == "graded" and len(valid) < len(self.headings)
        ours["status"] = "to mark" if unfinished else report.status

        # Not a column: a digest of the submission that the instructor's marks were given to.
        marked = theirs.keys() & self.headings.values()
        ours[CONTENT] = (marked and self.ours.get(name, {}).get(CONTENT)) or report.content
        if report.content not in ("", ours[CONTENT]):
            notes.append(CHANGED)
        ours["notes"] = as_text(" ".join(notes + report.notes))

        self.ours[name] = ours | dict.fromkeys(marked, "")  # theirs for good, even if we come to agree
        self.rows[name] = ours | theirs
        return self.rows[name]

    def _entered(self, name: str, fresh: Row) -> Row:
        """The cells of a row that the instructor typed. Emptying one hands it back to us."""
        row, last = self.rows.get(name, {}), self.ours.get(name)
        if last is None:  # our record is lost: keep every mark that differs from today's
            last = fresh | {column: row.get(column, "") for column in ("status", "notes", "feedback")}
            last[self.total] = self._number(sum(as_number(fresh[c]) or 0 for c in self.headings.values()))
        typed = {column: cell for column, cell in row.items() if not _same(cell, last.get(column, ""))}
        return {column: cell for column, cell in typed.items() if cell.strip() and column != "submission"}

    def _number(self, value: float) -> str:
        return f"{value:g}".replace(".", "," if self.delimiter == ";" else ".")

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
