"""The first page of docs/authoring.md works as it is printed."""

import re
import sys
import tomllib
from pathlib import Path

from lenetbook import exercises, widgets
from lenetbook.book import tries
from lenetbook.book.labels import book_in
from lenetbook.book.source import code_cells, read
from tests.book.test_widgets import idle_controls
from tests.verdicts.mutation import mutants
from tests.verdicts.subjects import function_source, run
from web.execute import judged

GUIDE = (Path(__file__).parents[2] / "docs" / "authoring.md").read_text(encoding="utf-8")
FILES = {path: text for path, _, text in re.findall(r"(?ms)^`(\S+)`\n\n(`{3,})\w+\n(.*?)^\2$", GUIDE)}


def test_the_first_page_runs_and_its_checks_are_sound(tmp_path, monkeypatch):
    for path, text in FILES.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    for package in (exercises, widgets):
        folder = tmp_path / "lib" / package.__name__.replace(".", "/")
        monkeypatch.setattr(package, "__path__", [str(folder), *package.__path__])
        monkeypatch.setitem(sys.modules, f"{package.__name__}.squash", None)  # to be forgotten afterwards
        del sys.modules[f"{package.__name__}.squash"]

    blocks = read(tmp_path / "chapters/back/squash.md")
    cells = list(code_cells(blocks))
    names = run(*(judged(cell).source for cell in cells))
    assert len(book_in(tmp_path / "chapters").labels) == len(tries.targets(blocks)) == 1
    assert idle_controls(names["Amplitude"]()) == []

    for check in map(exercises.find, ["squash.slope", "squash.function"]):
        assert len(check.mistakes) >= 2
        assert all(check.check(wrong).message.endswith(advice) for wrong, advice in check.mistakes.items())
    entry = tomllib.loads(FILES["tests/verdicts/answers/squash.toml"])["squash.function"]
    assert check.check(run(entry["answer"], names=names)["squash"])
    wrong = dict(
        mutants(function_source(cells[-1].source, "squash"), names, lambda squash: squash(names["a"], 2.0))
    )
    assert wrong and not any(map(check.check, wrong.values()))
