"""The marking page, in Chromium, from the disk."""

import base64
import io
import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.coursework.desk import TOTAL, WRITTEN, Desk, work
from web.browser import chromium

MARKERS = ["--markers", "Assistant A", "조교 B"]
MARKUP = r"""## Heading
$\frac{1}{n} < 2$ and $\text{<b id=injected>}$ and $\href{next.html}{x}$ and $\frac{$ and $\def\a{\a\a}\a$.

<b id="injected">bold</b> </article></script> [link](next.html) ![plot](plot.png)

$$x^2$$ (a"id="injected)
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.hand_in({f"student-{n}.ipynb": work(answer=f"Text {n}") for n in range(6)})
    desk.grade(*MARKERS)
    return desk


def new_page(browser, problems):
    page = browser.new_context().new_page()  # with its own storage
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.is_navigation_request() or r.url[:5] == "data:" or problems.append(r.url))
    return page


@pytest.fixture(scope="module")
def computers(browser):
    """Two for all the tests, whose stored marks are kept apart by each desk's own ledger id."""
    problems = []
    return [new_page(browser, problems) for _ in range(2)], problems


@pytest.fixture
def marker(browser, computers, desk):
    """marker(file) opens a page in a browser of its own, which must raise no error and fetch nothing."""
    pages, problems = computers
    free = iter(pages)
    problems.clear()

    def start(name="written.html", script=""):
        page = new_page(browser, problems) if script else next(free)
        if script:
            page.add_init_script(script)
        page.goto((desk.files / name).as_uri())
        return page

    yield start
    for page in [page for context in browser.contexts for page in context.pages if page not in pages]:
        page.close()
    assert not problems


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def on_show(page):
    return f"student-{page.locator('article:visible .answer').inner_text().split()[1]}.ipynb"


def saved(page, desk):
    with page.expect_download() as download:
        press(page, "s")
    path = desk.folder / f"{len(list(desk.folder.glob('*.json')))}-{download.value.suggested_filename}"
    download.value.save_as(path)
    return path


def test_two_assistants_mark_their_shares_by_keyboard(desk, marker):
    first, second = marker("written-assistant-a.html"), marker("written-조교-b.html")
    expected = {}
    for page, keys, mark in [
        (first, ["1", "2", "2", "c", *"a <b> 2", "Enter"], "8"),
        (first, ["a", "q", "ArrowRight"], "12"),
        (first, ["m", *"7,5", "Escape"], "7.5"),
        (second, ["0", "Enter"], "0"),
        (second, ["Enter"], ""),
        (second, ["2", "1", "1", "1"], "8"),
    ]:
        expected[on_show(page)] = mark
        press(page, *keys)
    expect(second.locator("#progress")).to_contain_text("2 of 3 marked")
    files = [saved(first, desk), saved(second, desk)]
    for _ in range(2):
        rows = desk.grade("--marks", *files)
        assert {name: row[WRITTEN] for name, row in rows.items()} == expected
    commented = [rows[name] for name in list(expected)[:2]]
    assert [row["comment on q2"] for row in commented] == ["a <b> 2"] * 2
    assert "4 / 8" in desk.feedback(commented[0]) and "a &lt;b&gt; 2" in desk.feedback(commented[0])
    assert "model answer" not in desk.feedback(commented[0])
    assert "0 new marks" in desk.said and desk.said.count("to mark in") == 1


def test_it_saves_as_you_go_and_hides_names(desk, marker):
    page = marker()
    assert "student-" not in page.inner_text("body")
    page.click("#all")
    press(page, "Enter", "n", "1", "c", *"half done")
    name = on_show(page)
    assert name in page.inner_text("body")
    page.reload()
    assert (on_show(page), page.input_value("#mark"), page.input_value("#comment")) == (
        name,
        "4",
        "half done",
    )
    assert "student-" not in page.inner_text("body")
    expect(page.locator("#progress")).to_have_text("2 of 6 marked · not yet in a marks file")


def test_a_stray_key_can_be_undone(marker):
    page = marker()
    press(page, "1", "Enter", "ArrowLeft", "a", "0", "z")
    assert page.input_value("#mark") == "4" and page.locator(".criterion input").first.is_checked()


def test_an_impossible_mark_holds_the_page(marker):
    page = marker()
    name = on_show(page)
    press(page, "m", *"15", "Enter")
    expect(page.locator("#invalid")).to_be_visible()
    assert on_show(page) == name and "0 of 6" in page.inner_text("#progress")


def test_a_disagreement_is_reported_and_then_settled(desk, marker):
    first, second = marker(), marker()
    name = on_show(first)
    press(first, "a")
    press(second, "1")
    files = [saved(first, desk), saved(second, desk)]
    row = desk.grade("--marks", *files)[name]
    assert (row[WRITTEN], row["status"]) == ("12 or 4", "disputed") and f"disputed: {name}" in desk.said
    first.reload()
    expect(first.get_by_text("The markers disagree: 12 or 4")).to_be_visible()
    press(first, "2")
    assert desk.grade("--marks", saved(first, desk), *files)[name][TOTAL] == "16"


def test_the_instructors_later_word_stands_on_the_page_and_against_the_same_file(desk, marker):
    page = marker()
    name = on_show(page)
    press(page, "a")
    desk.grade("--marks", saved(page, desk))
    desk.type({name: {WRITTEN: "3"}})
    assert desk.grade("--marks", saved(page, desk))[name][WRITTEN] == "3"
    page.reload()
    press(page, "ArrowLeft")  # it opens at the first answer with no mark
    assert (on_show(page), page.input_value("#mark")) == (name, "3")


def test_an_answer_that_changes_while_it_is_being_marked(desk, marker):
    page = marker("written-assistant-a.html")
    name = on_show(page)
    press(page, "a")
    desk.hand_in({name: work(answer=f"Text {name[8]} rewritten"), "student-9.ipynb": work(answer="Text 9")})
    assert desk.grade("--marks", saved(page, desk))[name]["status"] == "to check"
    page.reload()
    assert on_show(page) == name and "0 of 4" in page.inner_text("#progress")
    press(page, "k")
    row = desk.grade("--marks", saved(page, desk))[name]
    assert (row["status"], row[TOTAL]) == ("graded", "20")


def test_a_page_with_new_work_opens_at_an_answer_with_no_mark(desk, marker):
    page = marker()
    press(page, *["a", "Enter"] * 6)
    desk.hand_in({"student-9.ipynb": work(answer="Text 9")})
    desk.grade("--marks", saved(page, desk))
    page.reload()
    assert on_show(page) == "student-9.ipynb"


def test_marks_for_another_sheet_are_refused(desk, marker):
    page = marker()
    press(page, "a")
    marks = saved(page, desk)
    other = Desk(desk.folder / "other")
    other.hand_in({"someone.ipynb": work()})
    assert "check --out" in other.refuses("--marks", marks) and not other.files.exists()
    other.grade()
    assert "check --out" in other.refuses("--marks", marks)


def test_two_tabs_lose_nothing(desk, marker):
    page = marker()
    other = page.context.new_page()
    other.goto(page.url)
    press(page, "a")
    press(other, "Enter", "0")
    expect(page.locator("#progress")).to_contain_text("2 of 6")
    assert sorted(row[WRITTEN] for row in desk.grade("--marks", saved(page, desk)).values())[-2:] == [
        "0",
        "12",
    ]


def test_a_browser_that_keeps_nothing_says_so_and_still_gives_the_file(desk, marker):
    page = marker(script="Storage.prototype.setItem = () => { throw new Error('full') }")
    press(page, "a")
    expect(page.locator("#warning")).to_be_visible()
    assert desk.grade("--marks", saved(page, desk))[on_show(page)][WRITTEN] == "12"


def test_maths_and_plots_are_drawn_and_everything_else_stays_text(desk, marker):
    Image.new("RGB", (30, 20)).save(png := io.BytesIO(), "PNG")
    name = "<b id=injected>'.ipynb"
    for n in range(6):
        desk.withdraw(f"student-{n}.ipynb")
    desk.hand_in({name: work(answer=MARKUP, pictures=[base64.b64encode(png.getvalue()).decode()])})
    desk.grade()
    page = marker()
    press(page, "n")
    text = page.inner_text("article")
    assert page.locator("#injected, [href]").count() == 0 and page.locator("article mfrac").count() == 1
    assert all(typed in text for typed in [name, '<b id="injected">bold</b> </article></script>', r"\def\a"])
    expect(page.locator("img")).to_have_js_property("naturalWidth", 30)


@pytest.mark.parametrize("fault", ["cut short", "a list", "a wrong type", "another assignment"])
def test_a_marks_file_that_cannot_be_read_changes_nothing(desk, fault):
    entry = {
        "key": 1,
        "field": "q2",
        "value": "1",
        "source": "",
        "work": "",
        "out_of": 12,
        "boxes": [],
        "at": 1,
    }
    sent = {"format": "lenetbook marks 1", "assignment": "lenetbook/hw2/edition-00000007", "marker": ""}
    texts = {"cut short": "{", "a list": "[]", "a wrong type": json.dumps(sent | {"entries": [entry]})}
    (desk.folder / "marks.json").write_text(texts.get(fault, json.dumps(sent | {"entries": []})))
    message = "holds marks for" if fault == "another assignment" else "not a marks file"
    assert message in desk.refuses("--marks", desk.folder / "marks.json")
