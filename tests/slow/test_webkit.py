"""Every widget and deck, in Safari's engine. What a reader sees is judged from screenshots."""

import sys
from contextlib import contextmanager
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from lenetbook.widgets.parts.pixels import LEVELS
from tests.browser.reader import PICTURE, SITE, cells
from tests.browser.test_slides import FAULTS
from web.browser import serve
from web.live import drive
from web.webkit import webkit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="WebKitGTK runs on Linux")

PAGES = list(dict.fromkeys(name for name, _ in cells('class="live-widget"')))
CONTROL = """(widget, name) => [...widget.querySelectorAll(`[data-name="${name}"]`)].find((control) =>
  control.checkVisibility() && !control.matches("[aria-disabled=true], [aria-pressed=true]"))"""
# Shows a widget, and gives the box on the screen of each SVG in it that holds a match.
BOXES = """(widget, selector) => {
  widget.scrollIntoView({ block: "center", behavior: "instant" });
  const pictures = new Set([...widget.querySelectorAll(selector)].map((part) => part.closest("svg")));
  const boxes = [...pictures].map((svg) => svg.getBoundingClientRect()).filter((box) => box.width);
  return boxes.map(({ top, bottom, left, right }) => [top, bottom, left, right].map(Math.round));
}"""
PAINTED = """async () => {
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


@pytest.fixture(scope="module")
def browser():
    with serve(SITE, "/a/sub-path/") as host, webkit() as tab:
        tab.send("window/rect", width=1280, height=1500)
        yield tab, host


@pytest.fixture(scope="module", params=PAGES)
def tab(request, browser):
    tab, host = browser
    tab.send("url", url=host.url + request.param)
    tab.evaluate("() => document.querySelectorAll('article details').forEach((fold) => (fold.open = true))")
    tab.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    tab.wait_for("() => !document.querySelector('.live-widget[data-state=preview]')")
    tab.widgets = tab.evaluate("() => [...document.querySelectorAll('.live-widget')]")
    return tab


def title(tab, widget):
    return tab.evaluate("(widget) => widget.querySelector('.lw-title').textContent", widget)


@contextmanager
def styled(tab, rules):
    sheet = tab.evaluate("() => document.body.appendChild(document.createElement('style'))")
    tab.evaluate("(sheet, rules) => sheet.append(rules)", sheet, rules)
    try:
        yield
    finally:
        tab.evaluate("(sheet) => sheet.remove()", sheet)


def screen(tab, mode):
    tab.evaluate(PAINTED)
    return np.asarray(Image.open(BytesIO(tab.screenshot())).convert(mode), dtype=int)


def test_the_book_has_ink_and_maps_to_judge():
    articles = [(SITE / name).read_text(encoding="utf-8").partition("<article")[2] for name in PAGES]
    assert "lw-ink" in articles[0]
    assert any("lw-map" in article for article in articles)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_ink_stands_out_from_the_page_and_stays_in_its_picture(tab, theme):
    tab.evaluate("(theme) => (document.documentElement.dataset.theme = theme)", theme)
    for number, widget in enumerate(tab.widgets):
        if not (boxes := tab.evaluate(BOXES, widget, ".lw-ink")):
            continue
        mark = tab.evaluate("(widget, id) => (widget.id = id)", widget, f"widget-{number}")
        with styled(tab, "* { transition: none !important; }"):
            with_ink = screen(tab, "L")
            with styled(tab, f"#{mark} .lw-ink {{ visibility: hidden; }}"):
                ink = abs(with_ink - screen(tab, "L")) > 150
        for top, bottom, left, right in boxes:
            assert ink[top:bottom, left:right].mean() > 0.005, f"no ink shows in {title(tab, widget)}"
            ink[top - 1 : bottom + 1, left - 1 : right + 1] = False
        assert not ink.any(), f"ink strays in {title(tab, widget)}"


def test_maps_are_sharp_where_svg_images_are_always_blurred(tab):
    older_safari = ".lw image { image-rendering: auto !important; }"
    maps = ".lw-map:not(:has(> image[style*=auto]))"  # a photograph is meant to be smooth
    no_marks = ".lw-map > :not(image, foreignObject) { display: none; }"
    with styled(tab, older_safari + no_marks):
        for widget in tab.widgets:
            if not (boxes := tab.evaluate(BOXES, widget, maps)):
                continue
            shot = screen(tab, "RGB") @ [1 << 16, 1 << 8, 1]
            for top, bottom, left, right in boxes:
                colours = np.unique(shot[top + 1 : bottom - 1, left + 1 : right - 1])
                assert 1 <= len(colours) <= 2 * LEVELS + 1, f"a map is blurred in {title(tab, widget)}"


def assert_answers(tab, widget):
    before = tab.evaluate(PICTURE, widget)
    for kind, name in tab.evaluate(drive.CONTROLS, widget):
        if kind in ("number", "menu") or not (control := tab.evaluate(CONTROL, widget, name)):
            continue
        tab.click(*tab.evaluate(drive.AIM, control, 0))
        if tab.wait_for(f"(widget, before) => ({PICTURE})(widget) != before", widget, before, seconds=5):
            break
    state, notice = tab.evaluate("(widget) => [widget.dataset.state, widget.lastChild.textContent]", widget)
    assert state == "live", f"{title(tab, widget)}: {notice}"
    assert tab.evaluate(PICTURE, widget) != before, f"no control changes {title(tab, widget)}"


def test_widgets_go_live_and_answer_a_control(tab):
    assert tab.widgets
    for widget in tab.widgets:
        assert_answers(tab, widget)


@pytest.mark.parametrize("week", range(1, 8))
def test_every_slide_of_a_deck_fits_and_a_widget_answers(browser, week):
    tab, host = browser
    tab.send("url", url=f"{host.url}slides/week{week}.html")
    assert tab.wait_for("() => !!document.querySelector('.reveal.ready')")
    tab.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready; }")
    assert tab.wait_for("() => !document.querySelector('.live-widget:not([data-state=live])')")
    tab.evaluate(PAINTED)
    assert tab.evaluate(FAULTS) == []

    widget = tab.evaluate("() => document.querySelector('.live-widget')")
    tab.evaluate("(widget) => Reveal.slide(Reveal.getIndices(widget.closest('section')).h)", widget)
    tab.evaluate(PAINTED)
    assert_answers(tab, widget)
