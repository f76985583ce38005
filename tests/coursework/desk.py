"""An instructor's folder, with a grader that runs nothing, so that the bookkeeping can be tested quickly."""

import contextlib
import csv
import io
import json
import threading
import zipfile
from collections import Counter

import pytest

from lenetbook.cli import main
from lenetbook.coursework import grading
from lenetbook.coursework.manifest import Case, Manifest, Question, digest
from lenetbook.coursework.report import Report
from tests.coursework.making import write_class

Q1, WRITTEN, TOTAL = "q1 (/8)", "q2 written (/12)", "total (/20)"
RUBRIC = "- **4 points** for the reason.\n- **8 points** for an example,\n  with $x^2$ in it.\n"


def work(passes="111", answer="An answer.", code=None, pictures=()):
    """A submission that passes these tests. They are worth 1, 3 and 4 points."""
    fields = {"passes": passes, "answer": answer, "code": answer if code is None else code}
    return json.dumps(fields | {"pictures": pictures}).encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


class Desk:
    def __init__(self, folder, name="hw1"):
        self.folder, self.name = folder, name
        self.out, self.files = folder / f"{name}.csv", folder / f"{name}-files"
        self.export = folder / f"{name}-export"
        self.tests, self.written = [1, 3, 4], 12
        self.interrupt_after = None
        self.runs = 0
        self.said = ""

    def hand_in(self, files):
        write_class(self.export, files)

    def withdraw(self, name):
        (self.export / name).unlink()

    def command(self, *arguments):
        said = io.StringIO()
        with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(said):
            patch.setattr(grading, "Grader", lambda *_: StubGrader(self))
            patch.setattr("os.fsync", lambda _: None)
            with contextlib.redirect_stderr(said):
                status = main(list(map(str, arguments)))
        self.said = said.getvalue()
        return status

    def attempt(self, *options, export=None):
        where = [export or self.export, "--out", self.out]
        return self.command("grade", "stub.zip", *where, "--no-sandbox", "--jobs", 1, *options)

    def grade(self, *options, export=None):
        assert self.attempt(*options, export=export) == 0, self.said
        return self.rows()

    def refuses(self, *options, export=None):
        """The message, having made sure that neither the sheet nor the ledger changed."""
        paths = [self.out, self.files / "marks.json"]
        before = [path.exists() and path.read_bytes() for path in paths]
        assert self.attempt(*options, export=export) == 1, self.said
        assert [path.exists() and path.read_bytes() for path in paths] == before
        return self.said

    def rows(self):
        """By id, or else by file."""
        rows = {}
        names = Counter()
        for row in read_csv(self.out):
            names[name := row.get("id") or row["submission"] or row["student"]] += 1
            rows[name if names[name] == 1 else f"{name} {names[name]}"] = row
        return rows

    def save(self, rows, encoding="utf-8-sig", delimiter=","):
        """As a spreadsheet would: sorted another way, and without our quotation marks."""
        with self.out.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, {k: 0 for row in rows.values() for k in row}, delimiter=delimiter)
            writer.writeheader()
            writer.writerows(reversed(rows.values()))

    def type(self, changes, **how):
        rows = self.rows()
        self.save({name: rows.get(name, {}) | changes.get(name, {}) for name in rows | changes}, **how)

    def roster(self, text, name="roster.csv"):
        (self.folder / name).write_text(text, encoding="utf-8")
        return "--roster", self.folder / name

    def feedback(self, row):
        return (self.folder / row["feedback"]).read_text(encoding="utf-8")


def read_csv(path):
    text = path.read_bytes().decode("utf-8-sig")
    delimiter = max(",;", key=text.partition("\n")[0].count)
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


class StubGrader:
    def __init__(self, desk):
        cases = [Case(f"Test {n}", points, hidden=True) for n, points in enumerate(desk.tests, start=1)]
        questions = [Question("q1", "Question 1. Code", sum(desk.tests), cases)]
        if desk.written:
            questions.append(
                Question("q2", "Question 2. Why?", desk.written, [], RUBRIC, "The model answer.")
            )
        stamp = f"lenetbook/{desk.name}/edition-00000007"
        self.manifest = Manifest(stamp, stamp, "Assignment 1: Stub", questions, [], [])
        self.desk, self.identity, self.stop = desk, repr((desk.tests, desk.written)), threading.Event()

    def grade(self, data):
        if self.desk.interrupt_after is not None:
            self.desk.interrupt_after -= 1
            if self.desk.interrupt_after < 0:
                raise KeyboardInterrupt
        self.desk.runs += 1
        known = {"content": digest(data), "grader": self.identity}
        if not data.startswith(b"{"):
            return Report("unreadable", ["The file is damaged."], **known)
        fields = json.loads(data)
        failures = ["" if passed == "1" else "gave a wrong result" for passed in fields["passes"]]
        results = {"q1": failures[: len(self.desk.tests)]}, {"q2": fields["answer"]}
        return Report(
            "graded", [], *results, pictures={"q2": fields["pictures"]}, code=fields["code"], **known
        )
