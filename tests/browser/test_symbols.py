"""A reader draws two symbols in chapter 24, trains, saves, and comes back to them."""

import numpy as np
from playwright.sync_api import expect

from lenetbook import Network, datasets
from lenetbook.widgets import links
from tests.browser.jupyterlab import run_in_lab
from tests.browser.reader import WIDE

SHAPES = {"<i>가": [(0, 0), (1, 1), (1, 0), (0, 1)], "hat": [(0, 1), (0.5, 0), (1, 1)]}


def draw(widget, corners, rng):
    pad, mouse = widget.locator("[data-kind=pad]"), widget.page.mouse
    pad.evaluate("(pad) => pad.scrollIntoView({ block: 'center', behavior: 'instant' })")
    box = pad.bounding_box()
    places = 0.2 + 0.6 * np.array(corners) + rng.uniform(-0.06, 0.06, (len(corners), 2))
    first, *rest = (places * box["width"] + [box["x"], box["y"]]).tolist()
    mouse.move(*first)
    mouse.down()
    for place in rest:
        mouse.move(*place, steps=2)
    mouse.up()


def draw_train_and_save(widget, folder):
    rng = np.random.default_rng(0)
    widget.get_by_label("names").fill(", ".join(SHAPES))
    widget.get_by_label("names").press("Enter")
    widget.get_by_role("button", name="Train", exact=True).click()
    expect(widget).to_contain_text("training needs two symbols")
    for name, corners in SHAPES.items():
        for count in range(1, 5):
            draw(widget, corners, rng)
            widget.get_by_role("button", name=f"Add to {name}").click()
            expect(widget).to_contain_text(f"{name}, which now has {count}.")
    widget.get_by_role("button", name="Train", exact=True).click()
    expect(widget).to_contain_text("it misreads 0 of 2")
    widget.get_by_role("button", name="Files").click()
    for link in ["Save the drawings", "Save the network"]:
        with widget.page.expect_download() as download:
            widget.get_by_role("link", name=link).click()
        download.value.save_as(folder / download.value.suggested_filename)
    saved, net = datasets.load(folder / "drawings.npz"), Network.load(folder / "network.npz")
    assert saved.names == net.info["classes"] == list(SHAPES) and len(saved.labels) == 8
    assert net.error_rate(saved.images, saved.labels) == 0


def open_again(widget, folder):
    (folder / "notes.npz").write_text("words")
    for name, shown in [("drawings", "Opened drawings"), ("network", "0 of 2"), ("notes", "is not an .npz")]:
        widget.get_by_role("button", name="Files").click()
        widget.locator("[data-name=file]").set_input_files(folder / f"{name}.npz")
        expect(widget).to_contain_text(shown)
    draw(widget, SHAPES["<i>가"], np.random.default_rng(1))
    expect(widget).to_contain_text("It reads <i>가")


def test_symbols_are_drawn_learnt_saved_and_opened_again(read, book, tmp_path):
    reader = read(book, viewport=WIDE)
    asked = []
    reader.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    for visit in draw_train_and_save, open_again:
        reader.open("chapters/part4/24-your-own-network.html")
        reader.wait_until_live()
        visit(reader.widgets()[0], tmp_path)
    assert asked == []  # everything was saved
    reader.widgets()[0].get_by_role("button", name="Drawings", exact=True).click()
    reader.widgets()[0].get_by_role("button", name="Add to hat").click()
    expect(reader.widgets()[0]).to_contain_text("hat, which now has 5.")
    link = links.pack([("symbols", [False, [["x", [0]], ["y", []]]])])
    reader.open(f"chapters/part4/24-your-own-network.html#widget=SymbolTrainer&state={link}")
    expect(reader.page.get_by_role("link", name="Open it in a new tab")).to_be_in_viewport()
    expect(reader.widgets()[0]).to_contain_text("hat, which now has 5.")
    reader.page.reload()
    expect(reader.widgets()[0].get_by_role("button", name="x, drawing 1")).to_be_visible()
    assert asked == ["beforeunload"] and reader.faults == []


def test_the_same_in_jupyterlab(browser, lab, tmp_path):
    code = "from lenetbook.widgets.symbols import SymbolTrainer\nSymbolTrainer()"
    with run_in_lab(browser, lab, tmp_path, [code, code]) as widgets:
        draw_train_and_save(widgets.first, tmp_path)
        open_again(widgets.last, tmp_path)
