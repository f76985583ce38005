"""Copy link, "try this", Present, hovering and motion, on the page."""

import pytest
from playwright.sync_api import expect

from tests.browser.reader import PHONE, Reader, picture
from web.live import drive

SCREEN = {"viewport": {"width": 1280, "height": 720}}


@pytest.fixture(scope="module")
def reader(browser, specimen_site):
    with browser.new_context(**SCREEN, permissions=["clipboard-read", "clipboard-write"]) as context:
        reader = Reader(context, specimen_site.url)
        reader.open("tries.html")
        reader.wait_until_live()
        yield reader
        assert reader.faults == []


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def set_up(reader):
    press(reader.page, "Set it up")
    reader.wait_until_live()
    return reader.widgets()[0]


def test_a_try_starts_from_the_first_state_and_leads_back(reader):
    widget = set_up(reader)
    expect(widget).to_contain_text("row 10, column 14")
    before = picture(widget)
    widget.locator("[data-name=index]").fill("7")
    expect(widget).to_contain_text("no. 7")
    assert picture(set_up(reader)) == before
    expect(widget).to_be_in_viewport(ratio=0.95)
    press(widget, "Back to the text")
    expect(reader.page.get_by_role("button", name="Set it up")).to_be_focused()


def test_a_copied_link_opens_a_drawing_on_a_phone(reader, read_specimens):
    page, widget = reader.page, reader.widgets()[1]
    x, y = widget.locator("[data-kind=pad]").evaluate(drive.AIM, 0)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y + 60, steps=3)
    page.mouse.up()
    press(widget, "Copy link")
    expect(widget.locator(".lw-copied > span")).to_have_text("Copied.")
    expect(widget).to_contain_text("points [4]")

    phone = read_specimens(**PHONE)
    phone.page.goto(page.evaluate("navigator.clipboard.readText()"))
    copy = phone.widgets()[1]
    expect(copy).to_be_in_viewport()
    assert not phone.fetched("worker.js")
    copy.locator(".live-notice button").tap()
    expect(copy).to_contain_text("points [4]")
    assert phone.faults == []


@pytest.mark.parametrize(
    ("fragment", "words"),
    [("widget=C1Explorer&state=eNqLjl", "cut short"), ("widget=<b>Gone&state=", "not on this page")],
)
def test_a_bad_link_says_so(reader, fragment, words):
    page = reader.open(f"tries.html#{fragment}")
    expect(page.get_by_text(words)).to_be_in_viewport()
    reader.wait_until_live()


def test_a_hover_shows_a_unit_and_a_key_or_a_click_keeps_one(reader):
    widget, mouse = set_up(reader), reader.page.mouse
    unit = widget.locator("[data-name=unit]")
    x, y = unit.evaluate(drive.AIM, 0)
    mouse.move(x, y)
    expect(widget).to_contain_text("row 6, column 6")
    mouse.move(0, 0)
    expect(widget).to_contain_text("row 10, column 14")
    mouse.click(x, y)
    mouse.move(0, 0)
    unit.press("ArrowDown")
    expect(widget).to_contain_text("row 7, column 6")


def test_present_fills_the_screen_and_goes_back(reader):
    widget = set_up(reader)
    reader.page.set_viewport_size({"width": 1920, "height": 1080})
    press(widget, "Present")
    reader.page.wait_for_function("document.querySelector('.lw').getBoundingClientRect().width > 1400")
    expect(widget.locator(".lw")).to_be_in_viewport(ratio=0.99)
    widget.locator("[data-tool=present]").click()
    expect(widget.locator(".lw-presented")).to_have_count(0)
    reader.resize(SCREEN["viewport"])


def test_the_contents_fold_as_a_widget_passes_and_can_still_be_used(reader):
    page, contents = reader.page, reader.page.locator(".bd-sidebar-secondary")
    link = contents.get_by_role("link", name="Two")
    for unfold in (
        contents.get_by_text("Contents").hover,
        lambda: (page.keyboard.press("Tab"), link.focus()),
    ):
        set_up(reader)
        page.mouse.move(0, 0)
        expect(link).not_to_be_in_viewport()
        unfold()
        expect(link).to_be_in_viewport()
    link.click()
    expect(page.get_by_role("heading", name="Two")).to_be_in_viewport()


def test_nothing_glides_for_a_reader_who_asks_for_less_motion(reader):
    window = set_up(reader).locator(".lw-glide")
    expect(window).not_to_have_css("transition-duration", "0s")
    reader.page.emulate_media(reduced_motion="reduce")
    expect(window).to_have_css("transition-duration", "0s")
