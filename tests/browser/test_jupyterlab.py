"""Every widget of the book, in one notebook in real JupyterLab."""

from playwright.sync_api import expect

from tests.browser import specimens
from tests.browser.jupyterlab import run_in_lab
from tests.browser.reader import cells, picture
from web.live import drive


def test_every_widget_responds_in_jupyterlab(browser, book, lab, tmp_path):
    sources = [("specimen", specimens.WIDGET), *cells('class="live-widget"')]
    with run_in_lab(browser, lab, tmp_path, [code for _, code in sources]) as outputs:
        for (name, _), widget in zip(sources, outputs.all(), strict=True):
            assert responds(widget), f"no control changes the picture of a widget in {name}"
        assert outputs.page.locator(".lw-error").all_inner_texts() == []

        outputs.first.locator("[data-name=raise]").click()
        expect(outputs.first.locator(".lw-error")).to_contain_text("'<b>seven</b>'")


def responds(widget):
    before = picture(widget)
    for kind, name in drive.controls(widget, each=2):
        drive.use(widget, kind, name)
        for _ in range(40):
            if picture(widget) != before:
                return True
            widget.page.wait_for_timeout(50)
    return False
