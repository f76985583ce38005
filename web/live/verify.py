"""Reject widget cells that could not run in the browser, by running them in the same Python under Node."""

import json

from web.live import assets, tools

HINTS = {
    "NameError": "The browser runs this cell alone: import or define in it everything that it uses.",
    "ModuleNotFoundError": "The browser has only NumPy, lenetbook and most of the standard library.",
    "ipywidgets": "The published page can show only a subclass of lenetbook.widgets.base.Widget.",
}


def widget_cells(cells: dict[str, list[str]]) -> None:
    """Raise ValueError, naming the chapter and the cause, if a cell would fail in the browser."""
    built = assets.build()
    passed = tools.cached("verified", {built.book.name: b""}, lambda folder: None)
    marks = {
        (chapter, code): passed / tools.digest({"cell": code.encode()})
        for chapter, codes in cells.items()
        for code in codes
    }
    pending = [cell for cell, mark in marks.items() if not mark.exists()]
    if not pending:
        return

    codes = json.dumps([code for _, code in pending])
    printed = tools.run("node", tools.HERE / "node" / "verify.js", built.python, built.book, stdin=codes)
    faults = []
    for (chapter, code), error in zip(pending, json.loads(printed), strict=True):
        if error is None:
            marks[chapter, code].touch()
        else:
            hint = next((hint for sign, hint in HINTS.items() if sign in error), "")
            heading = f"{chapter}: the cell ending `{code.splitlines()[-1]}` cannot run in the browser."
            faults.append(f"{heading}\n{error}\n{hint}".strip())
    if faults:
        raise ValueError("\n\n".join(faults))
