"""The build is strict, its cache sees the library, and outside links appear only when they lead somewhere."""

import shutil
import subprocess
import sys

import pytest

from web import address, execute
from web.build import write_pages
from web.execute import ROOT


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(execute, "CACHE", tmp_path / "cache")


def chapter(folder, code):
    path = folder / "trial.md"
    path.write_text(f"# Trial\n\n```{{code-cell}}\n{code}\n```\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("assert 1 + 1 == 3", "AssertionError"),
        ("import warnings; warnings.warn('careful')", "gave a warning"),
        ("import ipywidgets; ipywidgets.IntSlider()", "published page cannot run"),
        (
            "from lenetbook.exercises import check\ncheck('c1.by_hand', -4.5)",
            "an exercise, but its check says: Corr",
        ),
        (":tags: [claims]\nassert 1 + 1 == 3", "AssertionError"),
    ],
)
def test_a_bad_cell_fails_the_build(tmp_path, code, cause):
    with pytest.raises(ValueError, match=f"(?s)trial.md.*{cause}"):
        execute.outputs(chapter(tmp_path, code))


def test_a_wrong_solution_fails_the_build(tmp_path):
    cell = "```{code-cell}\nfrom lenetbook.exercises import check\ncheck('c1.by_hand', 4.5)\n```"
    (tmp_path / "trial.md").write_text(f":::{{solution}}\n{cell}\n:::\n", encoding="utf-8")
    with pytest.raises(ValueError, match="a solution, but its check says: Not yet"):
        execute.outputs(tmp_path / "trial.md")


def test_the_cache_lasts_until_something_that_the_chapter_used_is_edited(tmp_path, monkeypatch, request):
    library = tmp_path / "trial_library"
    library.mkdir()
    monkeypatch.setattr(execute, "PACKAGE", library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    request.addfinalizer(execute.environment.cache_clear)
    (library / "data").mkdir()
    (library / "__init__.py").touch()
    code = "import uuid\ndef late():\n    from trial_library.used import value\n    return value\n"
    page = chapter(tmp_path, code + "print(late(), uuid.uuid4())")

    def after_writing(name, text):
        (library / name).write_text(text)
        execute.environment.cache_clear()  # as in a new build
        return execute.outputs(page)[0][0]["text"]

    first = after_writing("used.py", "value = 1")
    assert after_writing("grader.py", "value = 3") == first
    second = after_writing("used.py", "value = 22")
    assert second.startswith("22 ")
    assert after_writing("data/weights.npz", "new") != second


def small_book(folder, text):
    (folder / "_toc.yml").write_text("format: jb-book\nroot: page\n")
    (folder / "page.md").write_text(text)
    write_pages(folder, folder / "_build" / "html")
    return (folder / "_build" / "html" / "page.html").read_text(encoding="utf-8")


def test_a_broken_link_fails_the_build_every_time(tmp_path):
    for _ in range(2):
        with pytest.raises(ValueError, match="the build stopped"):
            small_book(tmp_path, "# Page\n\n[Nowhere](missing.md)\n")


def test_outside_links_come_from_one_setting(tmp_path, monkeypatch):
    monkeypatch.delenv("BOOK_REPOSITORY", raising=False)
    page = small_book(tmp_path, "# Page\n")
    assert 'href="notebooks/page.ipynb"' in page
    assert not any(word in page for word in ("colab.", "mybinder", "github.com", ".pdf"))

    monkeypatch.setenv("BOOK_REPOSITORY", "owner/name")
    page = small_book(tmp_path, "# Page\n")
    assert "colab.research.google.com/github/owner/name/blob/notebooks/notebooks/page.ipynb" in page
    assert (
        "mybinder.org/v2/gh/owner/name/notebooks" in page and 'href="https://github.com/owner/name"' in page
    )

    monkeypatch.setenv("BOOK_REPOSITORY", '"><script>')
    with pytest.raises(ValueError, match="OWNER/NAME"):
        address.repository()


def test_a_missing_prerequisite_gets_one_line(tmp_path):
    script = shutil.copy(ROOT / "run.py", tmp_path)
    result = subprocess.run(
        [sys.executable, script, "build"], env={"PATH": ""}, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert result.stderr.startswith("Install Node.js") and result.stderr.count("\n") == 1
    assert not (tmp_path / ".venv").exists()
