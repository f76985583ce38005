"""Runs a chapter's widgets and cells in the browser's Python, under Node, and rejects those that go wrong."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from html import unescape
from pathlib import Path
from typing import Any

from lenetbook.book.notebook import Json
from lenetbook.files import write_atomically
from web.live import assets, tools
from web.live.chapter import Cell

HINTS = {
    "NameError": "The browser runs this cell alone: import or define in it everything that it uses.",
    "ModuleNotFoundError": "The browser has only NumPy, lenetbook and most of the standard library.",
    "ipywidgets": "The published page can show only a subclass of lenetbook.widgets.base.Widget.",
}
NUMBER = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?)")
INTEGER_TYPE = re.compile(r",\s*dtype=int(32|64)|(?<=int)(32|64)")
SLOW_SECONDS, LARGE_BYTES = 8, 1e6  # from here on, the reader is told
Chapters = dict[str, list[Cell]]


def call(built: assets.Assets, calls: list[tuple[str, list[Any]]]) -> list[Json]:
    return json.loads(
        tools.run("node", tools.HERE / "node" / "verify.js", built.book, stdin=json.dumps(calls))
    )


def refusal(chapter: str, code: str, problem: str) -> str:
    return f"{chapter}: the cell ending `{code.splitlines()[-1]}` {problem}".strip()


def widget_cells(cells: dict[str, list[str]]) -> None:
    """Raise ValueError, naming the chapter and the cause, if a cell would fail in the browser."""
    built = assets.build()
    passed = tools.cached("verified", {built.library.name: b"", built.data.name: b""}, lambda folder: None)
    marks = {
        (chapter, code): passed / tools.digest({"cell": code.encode()})
        for chapter, codes in cells.items()
        for code in codes
    }
    pending = [cell for cell, mark in marks.items() if not mark.exists()]
    answers = call(built, [("widgets.create", [code]) for _, code in pending]) if pending else []
    faults = []
    for (chapter, code), answer in zip(pending, answers, strict=True):
        if error := answer.get("error"):
            hint = next((hint for sign, hint in HINTS.items() if sign in error), "")
            faults.append(refusal(chapter, code, f"cannot run in the browser.\n{error}\n{hint}"))
        else:
            marks[chapter, code].touch()
    if faults:
        raise ValueError("\n\n".join(faults))


class Rehearsals:
    """Each chapter's trial is kept until its code changes, or a module of the library that it used."""

    def __init__(self) -> None:
        self.built, self.sources = assets.build(), assets.sources()
        ours = tools.read(tools.HERE, "kernel/rehearsal.py", "node/verify.js", "page/kernel.js")
        ours |= {self.built.python.name: b"", self.built.data.name: b""}
        self.folder = tools.cached("rehearsed", ours, lambda folder: None)

    def check(self, chapters: Chapters, hurry: bool = True) -> None:
        """Fill in each cell's `about`. Raise ValueError if one fails, or differs from its recorded output."""
        self.run({name: cells for name, cells in chapters.items() if not self.saved(cells, hurry)}, hurry)
        faults, in_full = [], {}
        for name, cells in chapters.items():
            reports = self.saved(cells, hurry)["cells"]
            tried = [(cell, reports[cell.id]) for cell in cells if cell.id in reports]
            found = [refusal(name, cell.code, why) for cell, report in tried if (why := fault(cell, report))]
            if found and hurry and any(cell.varies for cell in cells):  # perhaps only for want of training
                in_full[name] = cells
                continue
            faults += found
            for cell, report in tried:
                cell.about |= self.about(report)
        if faults:
            raise ValueError("\n\n".join(faults))
        if in_full:
            self.check(in_full, hurry=False)

    def run(self, chapters: Chapters, hurry: bool) -> None:
        def share(names: list[str]) -> None:
            answers = call(self.built, [("rehearsal.rehearse", [fields(chapters[n]), hurry]) for n in names])
            for name, answer in zip(names, answers, strict=True):
                if "error" in answer:
                    raise ValueError(f"{name} could not be tried in the browser's Python: {answer['error']}")
                trial = answer["value"] | {
                    "library": tools.version_of(answer["value"]["modules"], self.sources)
                }
                write_atomically(self.path(chapters[name], hurry), json.dumps(trial).encode())

        for name in chapters:
            print(f"Trying {name} in the browser's Python", flush=True)
        workers = min(os.cpu_count() or 1, 4, len(chapters))
        with ThreadPoolExecutor(workers or 1) as pool:
            list(pool.map(share, [list(chapters)[first::workers] for first in range(workers)]))

    def path(self, cells: list[Cell], hurry: bool) -> Path:
        return self.folder / tools.digest({str(hurry): json.dumps(fields(cells)).encode()})

    def saved(self, cells: list[Cell], hurry: bool) -> Json:
        if not any(cell["runs"] for cell in fields(cells)):
            return {"cells": {}}
        path = self.path(cells, hurry)
        trial = json.loads(path.read_bytes()) if path.exists() else {}
        return trial if trial and trial["library"] == tools.version_of(trial["modules"], self.sources) else {}

    def about(self, report: Json) -> Json:
        sizes = [(self.built.data / name).stat().st_size for name in report.get("files", [])]
        found = {name: report.get(name) for name in ("needs", "changes", "notebook", "steps")}
        found["seconds"] = round(seconds) if (seconds := report.get("seconds", 0)) >= SLOW_SECONDS else None
        found["bytes"] = sum(size for size in sizes if size >= LARGE_BYTES)
        return {name: value for name, value in found.items() if value}


def fields(cells: list[Cell]) -> list[Json]:
    def of(cell: Cell) -> Json:
        solution = {"solution": cell.about["solution"]} if "solution" in cell.about else {}
        runs = cell.role in ("cell", "solution", "folded") or bool(solution)
        given = {"id": cell.id, "code": cell.shared_code, "kind": cell.kind, "varies": cell.varies}
        return given | solution | {"runs": runs}

    return [of(cell) for cell in cells if cell.role != "claims"]


def fault(cell: Cell, report: Json) -> str | None:
    if "notebook" in report:
        return f"is an exercise, but needs {report['notebook']}." if cell.role == "exercise" else None
    outcome = report["outcome"]
    errors = [event for event in report["events"] if event["kind"] == "claim"]
    for error in [*errors, outcome["error"]] if "error" in outcome else errors:
        where = "".join(f"\n    {line['source']}" for line in error["lines"])
        return f"cannot run in the browser.{where}\n{error['name']}: {error['message']}"
    if outcome["state"] == "waiting":
        return f"needs {' and '.join(outcome['unanswered'])}, for which there is no solution."
    if cell.role == "exercise":
        verdict = outcome["verdict"]
        return None if verdict["passed"] else f"fails in the browser with its solution.\n{verdict['message']}"
    recorded = "".join(map(recorded_text, cell.outputs))
    shown = "".join(event.get("text") or without_tags(event.get("html", "")) for event in report["events"])
    if not cell.varies and not agree(recorded, shown):
        return f"differs in the browser. It recorded:\n{recorded}\nThe browser gives:\n{shown}"
    return None


def recorded_text(output: Json) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return without_tags(data["text/html"])
    return output.get("text") or data.get("text/plain", "") + "\n"


def without_tags(html: str) -> str:
    return unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", html))


def agree(recorded: str, shown: str) -> bool:
    """But for spacing, the width of an integer, and a last digit that rounds the other way."""
    old, new = (NUMBER.split(INTEGER_TYPE.sub("", text).replace("−", "-")) for text in (recorded, shown))
    if [part.split() for part in old[::2]] != [part.split() for part in new[::2]]:
        return False
    for a, b in zip(map(Decimal, old[1::2]), map(Decimal, new[1::2]), strict=True):
        last_place = 10.0 ** min(int(a.as_tuple().exponent), int(b.as_tuple().exponent))
        if abs(float(a - b)) > 1.5 * last_place + 1e-6 * abs(float(a)) + 1e-12:
            return False
    return True
