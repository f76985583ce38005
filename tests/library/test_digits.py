"""Pictures and drawings of digits, as people make them."""

import re
import subprocess
import sys
from importlib.resources import files
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from bench.resave import BIRO, CREAM, WAYS, enlarge, paint, photo, save, trace
from lenetbook import LeNet5, digits, imaging, mnist, pictures, read_digit
from lenetbook.cli import main
from lenetbook.digits import NoDigit

IMAGES, LABELS = (part[:40] for part in mnist.sample("train"))
NET = LeNet5.pretrained("paper")
FIVE, BLANK = paint(enlarge(IMAGES[0])), np.zeros((28, 28), np.uint8)


def read(file):
    return read_digit(BytesIO(file))


def likeness(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_saving_gives_back_the_digit(way):
    rng = np.random.default_rng(0)
    found = np.array([read(WAYS[way](image, rng)) for image in IMAGES])
    assert found.dtype == np.uint8 and found.shape == IMAGES.shape
    assert np.median(list(map(likeness, found, IMAGES))) > 0.8
    assert (NET.predict(found) != LABELS).sum() <= 3


def test_a_thick_marker_cropped_so_that_ink_is_most_of_the_picture():
    for image in IMAGES[[0, 1, 4, 17]]:
        mask = trace(image, 112, 18)
        whole = read(save(paint(mask)))
        for margin in (0, 6):
            cropped = ImageOps.expand(mask.crop(mask.getbbox()), margin)
            assert likeness(read(save(paint(cropped))), whole) > 0.95
            assert likeness(read(save(cropped)), whole) > 0.95


def test_a_twelve_megapixel_photo_of_a_thin_pen():
    file = photo(np.asarray(trace(IMAGES[5], 560, 5)), np.random.default_rng(1), width=4000, desk=True)
    assert NET.predict(read(file)) == LABELS[5]


def test_the_result_is_framed_as_mnist_is():
    for image in IMAGES:
        digit = read(WAYS["off-centre"](image, np.random.default_rng(0)))
        assert max(imaging.crop(digit).shape) == 20 and digit.max() == 255
        for coordinates in np.indices((28, 28)):
            assert abs(np.average(coordinates, weights=digit) - 14) < 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(orientation):
    undo = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}
    stored = FIVE.transpose(Image.Transpose(undo[orientation])) if orientation > 1 else FIVE
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert likeness(read(save(stored, "JPEG", exif=exif)), read(save(FIVE))) > 0.99


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("1", "PNG"),
        ("LA", "PNG"),
        ("P", "GIF"),
        ("CMYK", "JPEG"),
        ("L", "BMP"),
        ("F", "TIFF"),
        ("RGBA", "WEBP"),
    ],
)
def test_other_modes(mode, kind):
    image = FIVE.convert(mode, dither=Image.Dither.NONE)
    assert likeness(read(save(image, kind)), read(save(FIVE))) > 0.9


def test_transparency_in_a_palette_and_round_a_sheet():
    indexed = enlarge(IMAGES[0]).point(lambda grey: int(grey > 128)).convert("P")
    indexed.putpalette([0, 0, 0, 0, 0, 0])  # ink and background differ only in opacity
    framed = ImageOps.expand(ImageOps.expand(FIVE, 30, "white").convert("RGBA"), 12, (0, 0, 0, 0))
    for file in (save(indexed, transparency=0), save(framed)):
        assert likeness(read(file), read(save(FIVE))) > 0.9


def test_arrays_paths_and_files_agree(tmp_path):
    path = tmp_path / "내 숫자 5.png"
    FIVE.save(path)
    pixels = np.asarray(FIVE)
    for source in (path, str(path), pixels, pixels[..., 0], pixels / 255, pixels.astype(np.uint16) * 257):
        assert (read_digit(source) == read(save(FIVE))).all()


def test_specks_are_dropped_and_a_detached_stroke_is_kept():
    sheet = Image.new("L", (300, 300), 255)
    pen = ImageDraw.Draw(sheet)
    pen.line([(120, 100), (115, 140), (160, 150), (160, 185), (110, 195)], 0, 6)
    pen.line([(132, 96), (175, 92)], 0, 6)
    clean = read(save(sheet))
    assert NET.predict(clean) == 5 and clean[:8, 17:].any()
    pen.ellipse((20, 270, 25, 275), 0)
    assert (read(save(sheet)) == clean).all()


@pytest.mark.parametrize("way", [way for way in WAYS if way != "cropped to the ink"])
def test_a_blank_picture_is_never_read(way):
    rng = np.random.default_rng(0)
    for _ in range(8):
        with pytest.raises(NoDigit, match="no digit found"):
            read(WAYS[way](BLANK, rng))


def test_what_is_not_one_digit():
    noise = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    dust = np.pad(np.zeros((3, 2), np.uint8), 200, constant_values=255)
    for pixels in (noise, dust, np.zeros((1, 1), np.uint8), np.array([[0, 255]], np.uint8)):
        with pytest.raises(NoDigit):
            read_digit(pixels)
    with pytest.raises(NoDigit, match="more than one mark"):
        read(save(paint(enlarge(np.hstack(IMAGES[:2])).resize((224, 112)), BIRO, CREAM)))


def test_a_drawing_is_the_same_anywhere_on_the_pad_and_as_a_picture():
    seven = np.array([[0.1, 0.1], [0.6, 0.1], [0.3, 0.9]])
    large = digits.fit(digits.draw([seven]))
    assert likeness(digits.fit(digits.draw([seven * 0.4 + 0.55])), large) > 0.85
    assert likeness(read_digit(1 - digits.draw([seven])), large) > 0.98
    assert NET.predict(large) == 7
    for strokes in ([], [[[0.5, 0.5]]], [[[0.5, 0.5], [0.5, 0.5], [0.51, 0.5]]]):
        with pytest.raises(NoDigit):
            digits.fit(digits.draw(strokes))


def test_the_command_reads_every_file_that_it_can(tmp_path, capsys):
    good = {"seven 칠.png": 15, "zero.jpg": 1}
    bad = {
        "notes.png": (b"not a picture", "not a PNG, JPEG"),
        "empty.png": (b"", "not a PNG, JPEG"),
        "cut.png": (save(FIVE)[:400], "damaged"),
        "blank.png": (save(Image.new("L", (50, 50), 255)), "no digit found"),
        "wide.png": (save(Image.new("1", (8001, 8000))), "more than 64 megapixels"),
        "wider.png": (save(Image.new("1", (14000, 14000))), "more than 64 megapixels"),
        "heavy.png": (bytes(pictures.MAX_BYTES + 1), "larger than 50 MB"),
    }
    for name, index in good.items():
        paint(enlarge(IMAGES[index])).save(tmp_path / name)
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    assert main(["predict", *(str(tmp_path / name) for name in [*bad, "missing.png", ".", *good])]) == 1
    out, err = (stream.splitlines() for stream in capsys.readouterr())
    assert out == [f"{tmp_path / name}: {LABELS[index]}" for name, index in good.items()]
    assert len(err) == len(bad) + 2 and "No such file" in err[-2]
    for line, (name, (_, why)) in zip(err, bad.items(), strict=False):
        assert name in line and why in line

    assert main(["predict", "--weights", "paper", str(tmp_path / "*.jpg")]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'zero.jpg'}: 0\n"


def test_the_page_has_the_same_limits():
    script = files("lenetbook.widgets").joinpath("view.js").read_text(encoding="utf-8")
    for name in ("MAX_BYTES", "MAX_PIXELS", "LONGEST_SIDE"):
        assert float(re.search(rf"{name} = (\w+)", script)[1]) == getattr(pictures, name)


def test_the_normalisation_needs_no_pillow():
    code = "import sys, lenetbook.digits; sys.exit('PIL' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
