"""Chapter 24's widget and data."""

import base64
import gzip
import hashlib
import io
import re
from html import unescape

import numpy as np
import pytest

from lenetbook import Dense, LeNet5, Network, data, datasets, letters, mnist, optdigits, weights
from lenetbook.datasets import npz
from lenetbook.widgets import links
from lenetbook.widgets.drawings import GREY, MOST_LINKED
from lenetbook.widgets.symbols import SymbolTrainer
from tests.book.widget_cells import opened

SHAPES = [[(0, 0), (1, 1), (1, 0), (0, 1)], [(0, 1), (0.5, 0), (1, 1)]]


def draw(widget, shape, seed):
    points = 0.2 + 0.6 * np.array(SHAPES[shape]) + np.random.default_rng(seed).normal(0, 0.04, (1, 2)) / 2
    points += np.random.default_rng(seed).normal(0, 0.04, points.shape)
    widget.act("strokes", [points.tolist()])


def fill(widget, rows=(0, 1), each=4):
    for shape, row in enumerate(rows):
        for seed in range(each):
            draw(widget, shape, seed)
            widget.act(f"add{row}")


def train(widget):
    widget.act("play")
    assert widget.playing, widget.problem
    while widget.playing:
        widget.act("tick")


def counts(widget):
    return {name: len(row) for name, row in widget.drawings.rows.items()}


def open_file(widget, content):
    widget.act("view", 2)
    widget.act("file", ("<i>.npz", content))


def test_two_new_symbols_are_learnt_saved_and_opened_again(tmp_path):
    widget = SymbolTrainer()
    widget.act("names", "<i>가, big hat")
    fill(widget)
    train(widget)
    draw(widget, 0, 99)
    assert "It reads <b>&lt;i&gt;가</b>" in widget.html and "<b>0 of 2</b>" in widget.html
    for view in range(3):
        widget.act("view", view)
        assert "<i>" not in widget.html
    for content, name in re.findall(r'href="data:[^,]*,([^"]*)" download="([^"]*)"', widget.html):
        (tmp_path / name).write_bytes(base64.b64decode(content))
    saved, net = datasets.load(tmp_path / "drawings.npz"), Network.load(tmp_path / "network.npz")
    assert saved.names == net.info["classes"] == ["<i>가", "big hat"]
    assert np.array_equal(saved.images, widget.data.images) and net.error_rate(*saved[:2]) == 0

    other = SymbolTrainer()
    for name in ["network.npz", "drawings.npz"]:
        open_file(other, (tmp_path / name).read_bytes())
    assert other.drawings.readings == widget.drawings.readings


def test_the_drawings_that_are_scored_were_not_trained_on():
    drawings = SymbolTrainer().drawings
    seen = {image.tobytes() for image in drawings.run(0).images}
    scored = {drawings.rows[name][place].tobytes() for name, place in drawings.readings}
    assert (len(seen), len(scored), len(seen | scored)) == (30, 10, 40)


def test_ten_digits_fine_tunes_lenet_without_forgetting_mnist():
    widget = SymbolTrainer()
    widget.act("digits")
    fill(widget, rows=(3, 5), each=8)
    assert widget.net.error_rate(*widget.data[:2]) > 0.8
    train(widget)
    assert isinstance(widget.net, LeNet5) and "<b>0 of 4</b>" in widget.html and "misread 4 of" in widget.html
    assert widget.net.error_rate(*mnist.sample("test")) < 0.03


def test_a_drawing_under_the_wrong_symbol_can_be_taken_back_moved_or_removed():
    widget = SymbolTrainer()
    draw(widget, 0, 0)
    widget.act("add0")
    widget.act("undo")
    widget.act("add1")
    assert list(counts(widget).values()) == [8, 9, 8, 8, 8]
    widget.act("take1-0")
    widget.act("add2")
    assert list(counts(widget).values()) == [8, 8, 9, 8, 8]
    widget.act("take2-0")
    widget.act("remove")
    assert len(widget.data.labels) == 40
    widget.act("undo")
    assert counts(widget)["ㄷ d"] == 9


def test_one_name_is_renamed_and_several_can_be_brought_back():
    widget = SymbolTrainer()
    widget.act("names", widget.names.replace("ㄱ g", "g"))
    assert counts(widget)["g"] == 8 and widget.net.info["classes"][0] == "g"
    assert SymbolTrainer().net.info["classes"][0] == "ㄱ g"
    before = widget.drawings
    widget.act("names", "a b")
    assert widget.net is None and "40 drawings were removed" in widget.html
    widget.act("undo")
    assert widget.drawings is before and widget.names.startswith("g, ")


def packed(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


LETTERS = letters.made_up(2)
BAD_FILES = {
    "not an .npz": b"words",
    "or is damaged": npz.to_bytes(*LETTERS)[:300],
    "<i>.npz": packed(weather=np.arange(3)),
    "28×28": npz.to_bytes(LETTERS.images[:, :20], *LETTERS[1:]),
    "light on black": npz.to_bytes(255 - LETTERS.images, *LETTERS[1:]),
    "2 to 10 symbols": npz.to_bytes(LETTERS.images.repeat(2, axis=0), np.arange(20)),
    "the limit is 30": npz.to_bytes(*mnist.sample("test")),
    "unpacks to more": packed(images=np.zeros(11_000_000, np.uint8)),
    "reads 3×8×8": weights.to_bytes(Network((3, 8, 8), [Dense(2)])),
}


@pytest.mark.parametrize("why", BAD_FILES)
def test_a_bad_file_changes_nothing(why):
    widget = SymbolTrainer()
    before = widget.drawings
    open_file(widget, BAD_FILES[why])
    assert widget.drawings is before and why in unescape(widget.html) and "<i>" not in widget.html


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("play", None, "draw more of b"),
        ("add0", None, "draw on the pad first"),
        ("names", "a", "2 to 10 symbols"),
        ("names", "a, b, a", "both be called a"),
        ("names", "a, " + "b" * 21, "1 to 20 characters"),
        ("picture", ((9, 9), bytes(324)), "no symbol found"),
    ],
)
def test_a_slip_changes_nothing(name, value, why):
    widget = SymbolTrainer(datasets.DataSet(LETTERS.images[:5], np.array([0, 0, 0, 1, 1]), ["a", "b"]))
    before = widget.drawings
    widget.act(name, value)
    assert widget.drawings is before and why in widget.html and not widget.playing


def test_the_optical_digits_are_as_published_and_each_form_follows_one_sequence():
    content = gzip.decompress(data.path("optdigits/digits.csv.gz").read_bytes())
    assert hashlib.md5(content).hexdigest() in data.path("optdigits/README.md").read_text(encoding="utf-8")
    images, labels, forms = optdigits.load()
    assert images.shape == (1797, 8, 8) and images.max() == 255
    for form in range(14):
        sequence = iter(labels[forms == 0])
        assert all(
            label in sequence for label in labels[forms == form][:-1]
        )  # one form ends in a 3, not an 8


def shared(widget):
    """What Copy link says that it leaves out, and the widget that its link opens."""
    copied = widget.link()
    copy = opened(widget.fresh(), copied["link"])
    assert "not used" not in copy.html and "could not be used" not in copy.html
    return copied["left_out"], copy


def test_a_link_carries_names_and_drawings_and_says_that_train_is_needed():
    widget = SymbolTrainer().set(names="<i>가, big hat")
    fill(widget)
    train(widget)
    widget.act("take1-2")
    left_out, copy = shared(widget)
    assert "your network" in left_out and copy.net is None and "press Train" in copy.html
    assert counts(copy) == {"<i>가": 4, "big hat": 4} and "<i>" not in copy.html
    assert abs(copy.data.images - widget.data.images.astype(int)).max() <= GREY / 2
    assert copy.image is copy.drawings.rows["big hat"][2]
    train(copy)
    assert copy.net.error_rate(*widget.data[:2]) == 0
    assert np.array_equal(shared(copy)[1].data.images, copy.data.images)  # nothing more is lost


def test_a_link_keeps_a_network_that_its_reader_has_too():
    widget = SymbolTrainer()
    fill(widget, each=1)
    left_out, copy = shared(widget)
    assert "grey" in left_out and copy.net is widget.net and "of 12</b>" in copy.html
    assert copy.drawings.rows["ㄱ g"][1] is widget.drawings.rows["ㄱ g"][1]
    left_out, copy = shared(widget.set(digits=True))
    assert "network" not in left_out and isinstance(copy.net, LeNet5)


def test_a_link_holds_as_many_drawings_as_it_says_and_no_more():
    widget, (images, labels) = SymbolTrainer(), mnist.sample("test")
    for count, carried in [(MOST_LINKED, MOST_LINKED), (MOST_LINKED + 1, 0)]:
        open_file(widget, npz.to_bytes(images[:count], labels[:count]))
        left_out, copy = shared(widget)
        assert len(copy.data.labels) == carried and copy.data.names == widget.data.names
    assert f"room for only {MOST_LINKED}" in left_out


@pytest.mark.parametrize(
    "rows",
    [
        [["a", []]],
        *([["a", []], [name, []]] for name in ["a", "", " b", "b" * 21, "\ud800", 5, []]),
        *([["a", []], ["b", row]] for row in [[40], [-1], [True], ["0" * 391], ["g" * 392], [0] * 31, "00"]),
    ],
    ids=range(15),
)
def test_bad_symbols_in_a_link_change_nothing(rows):
    widget = opened(SymbolTrainer(), links.pack([("symbols", [True, rows])]))
    assert widget.drawings is widget.first and "symbols must be 2 to 10 different names" in widget.html
