"""The book as a whole: from a file, without JavaScript, and in print."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.reader import PAGES, PHONE, SITE, Reader, cells
from web.live.tools import HERE
from web.weeks import WEEKS


@pytest.fixture
def chapter(book):
    """A page with both a widget and an exercise."""
    with_widgets = {name for name, _ in cells('class="live-widget"')}
    return next(name for name, _ in cells('class="live-exercise"') if name in with_widgets)


def assert_still(reader):
    for widget in reader.widgets():
        assert widget.get_attribute("data-state") == "preview"
        assert widget.locator(".lw").bounding_box()["height"] > 100
    assert reader.widgets()
    assert reader.page.locator(".live-check").first.is_disabled()
    assert not reader.fetched("worker.js")


def test_without_javascript(read, book, chapter):
    reader = read(book, java_script_enabled=False)
    page = reader.open(chapter)
    assert_still(reader)
    page.emulate_media(media="print")
    assert page.locator(".lw").first.is_visible()
    assert not page.locator(".live-notice").first.is_visible()


def test_from_a_file(browser, chapter):
    with browser.new_context() as context:
        reader = Reader(context, SITE.as_uri() + "/")
        reader.open(chapter)
        assert_still(reader)
        assert reader.faults == []


def test_the_front_door_leads_to_live_widgets(read, book):
    reader = read(book)
    reader.page.goto(book.url)
    expect(reader.page.locator(".live-widget").first).to_have_attribute("data-state", "live")
    assert reader.faults == []


def test_pages_and_assets_belong_to_one_build(book):
    published = {folder.name for folder in (SITE / "_static" / "live").iterdir()}
    assert sorted(name.rpartition("-")[0] for name in published) == [
        "book",
        "data",
        "library",
        "mathjax",
        "python",
    ]
    for name in PAGES:
        assert (
            set(re.findall(r"_static/live/([^/]+)/", (SITE / name).read_text(encoding="utf-8"))) <= published
        )


def test_each_week_ends_with_a_link_to_its_assignment(read, book):
    page = read(book).page
    for number, (chapter, assignment) in enumerate(WEEKS.items(), start=1):
        page.goto(book.url + next(name for name in PAGES if name.endswith(f"/{chapter}.html")))
        expect(page.locator(".book-week")).to_contain_text(f"Assignment {number}:")
        with page.expect_download() as download:
            page.locator(".book-week a[download]").click()
        assert (
            download.value.path().read_bytes() == (SITE / "assignments" / f"{assignment}.ipynb").read_bytes()
        )
    assert [int(chapter[:2]) for chapter in WEEKS] == [2, 4, 7, 12, 18, 21]


def test_the_contents_drawer_closes_on_a_choice(read, book, chapter):
    page = read(book, **PHONE).open(chapter)
    page.locator(".secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Exercises", exact=True).tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


def test_nothing_moves_when_the_script_arrives(read, book):
    chapter = "chapters/part1/05-training.html"  # whose cells have most to say
    tops = """[...document.querySelectorAll("[data-cell], .bd-sidenav, footer")]
        .map((part) => part.getBoundingClientRect().top)"""
    for options in (PHONE, {}):
        page, held = read(book, **options).page, []
        page.route("**/page.js", lambda route, _, held=held: held.append(route))
        page.goto(book.url + chapter, wait_until="domcontentloaded")
        page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => null)")
        before = page.evaluate(tops)
        held[0].continue_()
        expect(page.locator(".live-check").last).to_be_enabled()
        assert page.evaluate(tops) == pytest.approx(before, abs=1)


def test_maths_below_the_first_screen_waits_for_python_but_not_for_long(read, book):
    page = read(book).page
    page.route("**/worker.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.goto(book.url + "chapters/part1/04-backpropagation.html")
    untouched = page.locator(".math:not(:has(mjx-container))")
    expect(page.locator(".math").first.locator("mjx-container")).to_be_visible()
    assert untouched.count() > 50
    page.clock.run_for(4000)
    page.clock.resume()
    expect(untouched).to_have_count(0)


def test_every_page_leads_to_the_licences_of_what_is_served(read, book, chapter):
    page = read(book).open(chapter)
    page.get_by_role("link", name="Software licences").click()
    expect(page.locator("article h1")).to_have_text("Software licences")
    page.wait_for_load_state()  # the heading comes long before the last notice
    notices = {
        notice.locator("summary").text_content().split()[0]: notice.locator("pre").text_content()
        for notice in page.locator("article details").all()
    }
    assert "Mozilla Public License Version 2.0" in notices["Pyodide"]
    assert "PYTHON SOFTWARE FOUNDATION LICENSE VERSION 2" in notices["CPython"]
    wheels = re.findall(r"^(\w+)==", (HERE / "wheels.txt").read_text(encoding="utf-8"), re.MULTILINE)
    for name in [*wheels, "CodeMirror", "DOMPurify", "markdown-it", "MathJax", "reveal.js"]:
        assert "copyright" in notices[name].lower()
