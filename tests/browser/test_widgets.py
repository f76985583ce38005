"""Starting, dragging, failing and retrying, on the specimen widgets."""

import re
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from lenetbook.widgets.links import pack
from tests.browser.reader import PHONE, Reader
from web.live import drive

AFRESH = """(widget, state) => new Promise((resolve) => {
  addEventListener("hashchange", () => resolve(), { once: true });
  location.hash = `widget=${widget.dataset.address}&state=${state}`;
})"""


@pytest.fixture(scope="module")
def shared_reader(browser, specimen_site):
    with browser.new_context(viewport={"width": 1280, "height": 1400}) as context:
        reader = Reader(context, specimen_site.url)
        reader.open("widgets.html")
        reader.wait_until_live()
        yield reader


@pytest.fixture
def reader(shared_reader):
    """Python lasts from one test to the next, but a link makes each widget afresh."""
    for widget in reversed(shared_reader.widgets()):
        widget.evaluate(AFRESH, pack([]))
    shared_reader.wait_until_live()
    return shared_reader


def control(widget, name):
    return widget.locator(f"[data-name={name}]")


def count(widget, what):
    return int(re.search(rf"{what} (\d+);", widget.inner_text())[1])


def assert_works(widget, level):
    expect(widget).to_have_attribute("data-state", "live")
    control(widget, "level").fill(str(level))
    expect(widget).to_contain_text(f"level {level};")


def test_a_page_of_prose_starts_no_python(read_specimens):
    reader = read_specimens()
    reader.open("prose.html")
    assert sorted(url.rpartition("/")[2] for url in reader.fetched("/live/")) == ["live.css", "page.js"]


def test_data_is_fetched_once_and_only_when_asked_for(reader):
    assert not reader.fetched("/data-")
    for widget in reader.widgets():
        control(widget, "load").click()
        expect(widget).to_contain_text("digits 1000")
    assert len(reader.fetched("/data-")) == 2  # the images and their labels
    assert reader.faults == []


def test_dragging_builds_no_backlog(reader):
    widget = reader.widgets()[0]
    control(widget, "level").evaluate("""(slider) => {
      for (slider.value = 1; slider.value < 100; ) {
        slider.value++;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
      }
    }""")
    expect(widget).to_contain_text("level 100; events 2;")  # the first and the last


def test_an_animation_holds_up_neither_other_widgets_nor_typing(reader):
    playing, other = reader.widgets()
    control(playing, "play").click()
    assert_works(other, 7)
    control(playing, "pause").select_text()
    reader.page.keyboard.type("0.5", delay=100)
    steps = count(playing, "steps")
    expect(playing).not_to_contain_text(re.compile(f"steps ({steps}|{steps + 1});"))
    assert control(playing, "pause").input_value() == "0.5"


def test_a_number_that_cannot_be_used_is_refused_in_words_every_time(reader):
    widget = reader.widgets()[0]
    box = control(widget, "pause")
    before = box.input_value()
    for entry in ("7", "7", ""):
        box.fill(entry)
        box.press("Enter")
        expect(box).to_have_value(before)
        expect(widget).to_contain_text(f"Pause must be a number from 0 to 1, so it is still {before}.")
    control(widget, "load").click()
    expect(widget).not_to_contain_text("must be")


def test_a_picture_reaches_python_as_pixels(reader):
    widget, file = reader.widgets()[0], BytesIO()
    Image.new("RGB", (5, 3), (10, 20, 30)).save(file, "PNG")
    for content, shown in [
        (file.getvalue(), "(3, 5, 4) [10, 20, 30, 255]"),
        (b"text", "<i>.png is not a picture"),
    ]:
        control(widget, "upload").set_input_files(
            {"name": "<i>.png", "mimeType": "image/png", "buffer": content}
        )
        expect(widget).to_contain_text(shown)


def test_a_callback_that_raises_keeps_the_picture_and_offers_a_retry(reader):
    widget, other = reader.widgets()
    assert_works(widget, 30)
    control(widget, "raise").click()
    expect(widget).to_have_attribute("data-state", "failed")
    expect(widget.locator(".live-notice")).to_contain_text(
        "ValueError: invalid literal for int() with base 10: '<b>"
    )
    assert count(widget, "level") == 30
    assert_works(other, 8)
    widget.get_by_role("button", name="Retry").click()
    expect(widget).to_contain_text("level 1;")
    assert_works(widget, 9)
    assert reader.faults == []


def test_a_worker_that_hangs_can_be_restarted(read_specimens):
    reader = read_specimens()  # with a clock of its own
    reader.open("widgets.html")
    reader.wait_until_live()
    widget, other = reader.widgets()
    reader.page.clock.install()
    control(widget, "spin").click()
    reader.page.clock.fast_forward(20_000)
    widget.get_by_role("button", name="Restart").click()
    assert_works(widget, 5)
    assert_works(other, 6)


@pytest.mark.parametrize("file", ["page.js", "worker.js", "pyodide.asm.wasm", "python_stdlib.zip"])
def test_a_failed_download_can_be_retried(read_specimens, file):
    reader = read_specimens()
    reader.page.context.route(f"**/{file}", lambda route: route.fulfill(status=404))
    reader.open("widgets.html")
    for widget in reader.widgets():
        expect(widget).to_have_attribute("data-state", "failed")
        assert count(widget, "level") == 1
    reader.page.context.unroute_all()
    widget.get_by_role("button", name="Retry").click()
    for widget in reader.widgets():
        assert_works(widget, 4)


def swipe(page, x, y, right, down, moves=4):
    """One finger, which goes `right` and `down` in each of its moves."""
    finger = page.context.new_cdp_session(page)
    for n, kind in enumerate(["touchStart", *["touchMove"] * moves, "touchEnd"]):
        points = [{"x": x + n * right, "y": y + n * down}] * (kind != "touchEnd")
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


@pytest.fixture(scope="module")
def touched(browser, specimen_site):
    with browser.new_context(**PHONE, is_mobile=True) as context:
        reader = Reader(context, specimen_site.url)
        reader.open("widgets.html").locator(".live-widget .live-notice button").first.tap()
        reader.wait_until_live()
        yield reader.widgets()[0]


def test_a_finger_picks_by_a_tap_or_a_sideways_drag_and_scrolls_without_picking(touched):
    page = touched.page
    x, y = control(touched, "cell").evaluate(drive.AIM, 0)  # in the first row and column
    page.touchscreen.tap(x + 30, y + 30)
    expect(touched).to_contain_text("cell (1, 1);")
    swipe(page, x, y + 60, 20, 0)
    expect(touched).to_contain_text("cell (2, 3);")

    top = page.evaluate("scrollY")
    swipe(page, x, y, 0, -25)
    page.wait_for_function("top => scrollY > top", arg=top)
    drive.settle(page)
    assert "cell (2, 3);" in touched.inner_text()
    page.wait_for_function(
        "() => { const was = window.was; return (window.was = scrollY) === was; }", polling=200
    )


def test_clear_and_a_stroke_can_follow_each_other_at_once(touched):
    page = touched.page
    control(touched, "pause").fill("1")  # so that each Clear is still unanswered when the next strokes come
    control(touched, "pause").press("Enter")
    x, y = control(touched, "strokes").evaluate(drive.AIM, 0)
    clear = control(touched, "clear").bounding_box()
    for strokes_after in (0, 1, 2):
        swipe(page, x, y, 25, 25)
        page.touchscreen.tap(clear["x"] + 10, clear["y"] + 10)
        for _ in range(strokes_after):
            swipe(page, x, y, 0, 0, moves=0)
        expect(touched).to_contain_text(f"points {[1] * strokes_after}")
        drive.settle(page)
        assert touched.locator(".lw-pen").first.get_attribute("d").count("M") == strokes_after


def test_a_phone_waits_for_one_tap_a_visit_and_draws_by_touch(read_specimens):
    reader = read_specimens(**PHONE, is_mobile=True)
    page = reader.open("widgets.html")
    widget = reader.widgets()[0]
    start = widget.get_by_role("button", name=re.compile(r"\d+ MB"))
    expect(start).to_be_visible()
    assert not reader.fetched("worker.js")
    start.tap()
    reader.wait_until_live()

    x, y = control(widget, "strokes").evaluate(drive.AIM, 0)
    swipe(page, x, y, 30, 30, moves=2)
    expect(widget).to_contain_text(re.compile(r"points \[[23]\]"))

    page.reload()
    reader.wait_until_live()


def test_a_data_saving_connection_waits_too(read_specimens):
    reader = read_specimens()
    reader.page.add_init_script("Object.defineProperty(navigator.connection, 'saveData', { value: true })")
    page = reader.open("widgets.html")
    expect(page.get_by_role("button", name=re.compile(r"\d+ MB"))).to_have_count(2)
    assert not reader.fetched("worker.js")
