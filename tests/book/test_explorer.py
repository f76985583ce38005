"""The whole-network explorer reads a digit from any source, with any weights."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from bench.resave import photo
from lenetbook import LeNet5, mnist, read_digit
from lenetbook.digits import pictures
from lenetbook.widgets.explorer import NetworkExplorer
from lenetbook.widgets.parts.overview import NARROW
from lenetbook.widgets.parts.pixels import image
from lenetbook.widgets.reading import ReadingSteps
from lenetbook.widgets.sketch import DrawADigit

SEVEN = [[[0.05, 0.05], [0.3, 0.05], [0.15, 0.4]]]  # small, and in a corner


def test_switching_a_map_off_and_changing_the_weights():
    own = LeNet5(seed=3)
    widget = NetworkExplorer(own)
    widget.act("switch")
    expected = own.feature_maps(widget.image, off={"C3": [widget.map]})["output"]
    assert np.allclose(widget.run().after["output"][0], expected)
    widget.act("restore")
    widget.act("weights", widget.offered.index("paper"))
    assert np.allclose(widget.run().after["output"][0], LeNet5.pretrained("paper").penalties(widget.image))


@pytest.mark.parametrize("kind", [DrawADigit, NetworkExplorer])
def test_drawings_and_pictures_are_read_and_blanks_are_not(kind):
    widget = kind()
    widget.act("strokes", SEVEN)
    assert "reads <b>7</b>" in widget.html

    file = photo(mnist.sample("train")[0][1], np.random.default_rng(0))
    pixels = pictures.load(BytesIO(file))
    widget.act("picture", (pixels.shape[:2], pixels.tobytes()))
    assert (widget.digit == read_digit(BytesIO(file))).all() and "reads <b>0</b>" in widget.html

    assert image(widget.digit, 255, True, width=28, height=28) in widget.html

    for name, value in [("clear", None), ("strokes", [[[0.5, 0.5]]])]:
        widget.act("next")
        widget.act(name, value)
        assert "No digit found" in widget.html and "reads <b>" not in widget.html


@pytest.mark.parametrize("layer", ["input", "C1", "C3", "C5", "F6", "output"])
def test_a_phone_shows_one_layer_and_a_tap_picks_the_unit_under_it(layer):
    widget = NetworkExplorer().set(enlarged=layer)
    block = widget.view().alone(layer, *NARROW).blocks[layer]
    unit = tuple(size - 1 for size in widget.shapes[layer])
    x, y = block.at(unit[0], unit[1] + 0.5, unit[2] + 0.5)
    widget.act("tap", (int(y), int(x)))
    assert widget.unit == (layer, *unit) and x < NARROW[0] and y < NARROW[1]
    assert f"The maps of the layer {layer} " in widget.html


def test_a_phone_opens_on_the_first_layer_and_only_its_layout_is_drawn():
    widget = DrawADigit()
    widget._handle({"name": "next", "value": None, "narrow": True}, [])
    assert "The maps of the layer C1 " in widget.html and "The maps of every layer" not in widget.html


def upload(picture):
    pixels = pictures.load(picture)
    return pixels.shape[:2], pixels.tobytes()


def test_a_picture_that_cannot_be_used_leaves_the_drawing_and_says_why():
    widget = DrawADigit()
    widget.act("strokes", SEVEN)
    for value, why in [
        (upload(np.zeros((9, 9))), "it looks blank"),
        (upload(np.hstack(mnist.sample("train")[0][:2])), "more than one mark"),
        ("<b>.png is not a picture.", "&lt;b&gt;.png"),
    ]:
        widget.act("picture", value)
        assert widget.strokes == SEVEN and "reads <b>7</b>" in widget.html and why in widget.html


@pytest.mark.parametrize(
    ("paper", "pen"), [((240, 230, 200), (20, 40, 150)), ((30, 70, 50), (250, 250, 240))]
)
def test_the_pad_shows_a_thin_pen_in_its_own_colours(paper, pen):
    sheet = Image.new("RGB", (1010, 700), paper)
    ImageDraw.Draw(sheet).line([(100, 100), (400, 110), (220, 600)], pen, 2)
    widget = NetworkExplorer()
    widget.act("picture", upload(sheet))
    shown = Image.open(BytesIO(b64decode(re.search(r'image/bmp;base64,([^"]*)', widget.html)[1])))
    assert {colour for _, colour in shown.getcolors()} == {paper, pen} and shown.getpixel((17, 16)) == pen
    widget.act("normalised", False)
    assert widget.shown()[-1, -1] == sum(paper) // 3


def test_the_steps_end_in_what_read_digit_gives():
    widget = ReadingSteps()
    for page in widget.controls["page"].extremes:
        widget.act("page", page)
        assert "reads <mark>4</mark>" in widget.html
    file = photo(mnist.sample("train")[0][1], np.random.default_rng(0))
    for name, value in [("upload", upload(file)), ("page", 0), ("page", 4), ("upload", upload([[0]]))]:
        widget.act(name, value)
    assert (widget.digit == read_digit(file)).all() and "it looks blank" in widget.html


def test_without_normalisation_the_drawing_stays_in_its_corner():
    widget = NetworkExplorer()
    widget.act("strokes", SEVEN)
    widget.act("normalised", False)
    ink = widget.run().after["input"][0, 0] > 0
    assert ink.any() and not ink[17:].any() and not ink[:, 14:].any()
