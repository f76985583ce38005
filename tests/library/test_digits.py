"""Pictures and drawings of digits, as people make them."""

import pickle
import re
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from importlib.util import find_spec
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from bench import resave, surround
from bench.resave import BIRO, CREAM, enlarge, paint, photo, save, trace
from lenetbook import LeNet5, digits, imaging, mnist, read_digit
from lenetbook.cli import main
from lenetbook.digits import NoDigit, pictures

WAYS = resave.WAYS | surround.WAYS
IMAGES, LABELS = (part[:24] for part in mnist.sample("train"))
NET = LeNet5.pretrained("paper")
FIVE, BLANK = paint(enlarge(IMAGES[0])), np.zeros((28, 28), np.uint8)


def likeness(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_saving_gives_back_the_digit(way):
    rng = np.random.default_rng(0)
    found = np.array([read_digit(WAYS[way](image, rng)) for image in IMAGES])
    assert found.dtype == np.uint8 and found.shape == IMAGES.shape
    assert np.median(list(map(likeness, found, IMAGES))) > 0.8
    assert (NET.predict(found) != LABELS).sum() <= 2


def test_a_thick_marker_cropped_so_that_ink_is_most_of_the_picture():
    for image in IMAGES[[0, 1, 4, 17]]:
        mask = trace(image, 112, 18)
        whole = read_digit(save(paint(mask)))
        for margin in (0, 6):
            cropped = ImageOps.expand(mask.crop(mask.getbbox()), margin)
            assert likeness(read_digit(save(paint(cropped))), whole) > 0.95
            assert likeness(read_digit(save(cropped)), whole) > 0.95


def test_a_twelve_megapixel_photo_of_a_thin_pen():
    file = photo(np.asarray(trace(IMAGES[5], 560, 5)), np.random.default_rng(1), width=4000, desk=True)
    assert NET.predict(read_digit(file)) == LABELS[5]


def test_the_result_is_framed_as_mnist_is():
    for image in IMAGES:
        digit = read_digit(WAYS["off-centre"](image, np.random.default_rng(0)))
        assert max(imaging.crop(digit).shape) == 20 and digit.max() == 255
        for coordinates in np.indices((28, 28)):
            assert abs(np.average(coordinates, weights=digit) - 14) < 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(orientation):
    undo = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}
    stored = FIVE.transpose(Image.Transpose(undo[orientation])) if orientation > 1 else FIVE
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert likeness(read_digit(save(stored, "JPEG", exif=exif)), read_digit(save(FIVE))) > 0.99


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
    assert likeness(read_digit(save(image, kind)), read_digit(save(FIVE))) > 0.9


def test_transparency_in_a_palette_and_round_a_sheet():
    indexed = enlarge(IMAGES[0]).point(lambda grey: int(grey > 128)).convert("P")
    indexed.putpalette([0, 0, 0, 0, 0, 0])  # ink and background differ only in opacity
    framed = ImageOps.expand(ImageOps.expand(FIVE, 30, "white").convert("RGBA"), 12, (0, 0, 0, 0))
    for file in (save(indexed, transparency=0), save(framed)):
        assert likeness(read_digit(file), read_digit(save(FIVE))) > 0.9


def test_every_form_of_one_picture_agrees(tmp_path):
    import torch

    path = tmp_path / "내 숫자 5.png"
    FIVE.save(path)
    rgb, written = np.asarray(FIVE), BytesIO()
    FIVE.save(written, "PNG")  # and left at its end
    grey, tensor = rgb[..., 0], torch.tensor(rgb / 255, requires_grad=True).permute(2, 0, 1)
    files = [path, str(path), written, bytearray(save(FIVE)), FIVE, FIVE.convert("L"), Image.open(path)]
    arrays = [rgb, grey, rgb / 255, rgb.astype(np.uint16) * 257, grey.tolist(), grey[..., None], grey[None]]
    for source in [*files, *arrays, tensor, tensor[None], tensor[:1].half(), (tensor - 0.13) / 0.31]:
        assert (read_digit(source) == read_digit(save(FIVE))).all()


def test_a_pillow_image_is_turned_upright_and_left_as_it_was():
    file = photo(IMAGES[1], np.random.default_rng(0), width=1200)
    image = Image.open(BytesIO(file))
    assert (read_digit(image) == read_digit(file)).all()
    assert image.size == (900, 1200) and image.getexif()[ExifTags.Base.Orientation] == 6


def test_what_is_not_one_picture():
    for batch in (IMAGES, IMAGES[:3], IMAGES[:4, None], IMAGES[0].ravel(), []):
        with pytest.raises(ValueError, match="one picture at a time"):
            read_digit(batch)
    for thing in (None, ["five.png"], {}, np.full((28, 28), np.nan)):
        with pytest.raises(ValueError, match="a picture must be"):
            read_digit(thing)
    assert (
        NET.predict(read_digit(np.asarray(paint(enlarge(IMAGES[1], 28), BIRO, CREAM)).transpose(2, 0, 1)))
        == 0
    )


def test_heic(monkeypatch):
    heic = Path(__file__).with_name("five.heic").read_bytes()  # FIVE, stored on its side as a phone would
    if find_spec("pi_heif"):  # some computers have no wheel
        assert likeness(read_digit(heic), read_digit(FIVE)) > 0.98
        for length in (20, len(heic) - 100):
            with pytest.raises(ValueError, match="damaged"):
                read_digit(heic[:length])
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    with pytest.raises(ValueError, match="needs the pi-heif package"):
        read_digit(heic)


def test_a_frame_of_any_thickness_with_or_without_a_margin():
    for image in IMAGES[1:3]:
        bare = paint(enlarge(image, 140))
        for thickness, margin in product([1, 2, 4, 12, 60], [0, 1, 20]):
            framed = ImageOps.expand(ImageOps.expand(bare, thickness), margin, "white")
            assert likeness(read_digit(framed), read_digit(bare)) > 0.95


def test_the_hole_in_a_light_digit_is_not_dark_ink():
    images, labels = (part[:400] for part in mnist.sample("train"))
    for paper in (0, 100):
        assert {NET.predict(read_digit(paper + image // 2)) for image in images[labels == 0]} == {0}


def test_a_dashed_line_is_one_digit():
    turn = np.linspace(-2.6, 2, 12)
    three = np.vstack(
        [np.c_[0.5 + 0.2 * np.cos(a), y + 0.18 * np.sin(a)] for y, a in ((0.3, turn), (0.66, turn + 0.6))]
    )
    dashes = [three[i : i + 2] for i in range(0, len(three), 2)]
    assert NET.predict(read_digit(1 - digits.draw(dashes))) == 3


def test_a_straight_stroke_of_the_digit_is_not_a_printed_line():
    for stroke in (
        [[0.3, 0.35], [0.45, 0.25], [0.55, 0.35], [0.25, 0.7], [0.85, 0.7]],  # a 2 with a long foot
        [[0.15, 0.3], [0.8, 0.3], [0.55, 0.75]],
        [[0.5, 0.1], [0.5, 0.9]],
    ):
        ink = digits.draw([stroke], radius=0)
        assert likeness(read_digit(1 - ink), digits.fit(ink)) > 0.9
    four = imaging.crop(
        digits.draw([[[0.7, 1], [0.7, 0], [0, 0.7], [1, 0.7]]])
    )  # its lines cross the picture
    assert likeness(read_digit(1 - four), digits.fit(four)) > 0.9


def test_odd_pictures_are_read_or_refused():
    rng = np.random.default_rng(0)
    for _ in range(200):
        picture = np.full(rng.choice([1, 2, 5, 28, 60, 300], 2), rng.integers(256), np.uint8)
        for _ in range(rng.integers(6)):
            rows, columns = (slice(*np.sort(rng.integers(side + 1, size=2))) for side in picture.shape)
            picture[rows, columns] = rng.integers(256)
        with suppress(NoDigit):
            assert read_digit(picture).max() == 255


def test_pieces_touch_at_corners_and_come_heaviest_first():
    ink = np.array([[1, 0, 1, 0, 0, 9], [1, 0, 1, 0, 0, 0], [0, 1, 0, 0, 2, 2]])
    assert [piece.sum() for piece in imaging.pieces(ink, 5)] == [9, 5, 4]
    assert imaging.pieces(0 * ink, 5) == []


def test_specks_are_dropped_and_a_detached_stroke_is_kept():
    sheet = Image.new("L", (300, 300), 255)
    pen = ImageDraw.Draw(sheet)
    pen.line([(120, 100), (115, 140), (160, 150), (160, 185), (110, 195)], 0, 6)
    pen.line([(132, 96), (175, 92)], 0, 6)
    clean = read_digit(save(sheet))
    assert NET.predict(clean) == 5 and clean[:8, 17:].any()
    pen.ellipse((20, 270, 25, 275), 0)
    assert (read_digit(save(sheet)) == clean).all()


@pytest.mark.parametrize("way", [way for way in WAYS if way != "cropped to the ink"])
def test_a_blank_picture_is_never_read(way):
    rng = np.random.default_rng(0)
    for _ in range(5):
        with pytest.raises(NoDigit, match="no digit found"):
            read_digit(WAYS[way](BLANK, rng))


def test_what_is_not_one_digit():
    noise = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    dust = np.pad(np.zeros((3, 2), np.uint8), 200, constant_values=255)
    for pixels in (noise, dust, np.zeros((1, 1), np.uint8), np.array([[0, 255]], np.uint8)):
        with pytest.raises(NoDigit):
            read_digit(pixels)
    for pair in IMAGES[:20].reshape(10, 2, 28, 28):
        both = paint(enlarge(np.hstack(pair)).resize((224, 112)), BIRO, CREAM)
        for picture in (both, ImageOps.expand(ImageOps.expand(both, 2), 20, CREAM)):
            with pytest.raises(NoDigit, match="no digit found: there is more than one mark") as refusal:
                read_digit(picture)
    assert pickle.loads(pickle.dumps(refusal.value)).why.startswith("there is more than one mark")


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


def test_the_command_shows_and_saves_what_the_network_was_given(tmp_path, capsys):
    paths, folder = [tmp_path / "digit.png", tmp_path / "digit.jpg"], tmp_path / "new" / "given"
    for path, image in zip(paths, IMAGES, strict=False):
        paint(enlarge(image)).save(path)
    for _ in range(2):
        assert main(["predict", "--show", "--save-to", str(folder), *map(str, paths)]) == 0
    shown = np.array([list(line[1:-1:2]) for line in capsys.readouterr().out.splitlines()[2:30]])
    assert ((shown != " ") == (read_digit(paths[0]) >= 32)).all()
    assert len(list(folder.iterdir())) == 2
    for path, name in zip(paths, ["digit-28x28.png", "digit-28x28-2.png"], strict=True):
        assert (np.asarray(Image.open(folder / name)) == read_digit(path)).all()
    assert main(["predict", "--save-to", *map(str, paths)]) == 1
    assert "takes a folder" in capsys.readouterr().err


def test_the_page_has_the_same_limits():
    script = files("lenetbook.widgets").joinpath("view-files.js").read_text(encoding="utf-8")
    for name in ("MAX_BYTES", "MAX_PIXELS", "LONGEST_SIDE"):
        assert float(re.search(rf"{name} = (\w+)", script)[1]) == getattr(pictures, name)


def test_the_normalisation_needs_no_pillow():
    code = "import sys, lenetbook.digits; sys.exit('PIL' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_quick_border_and_median_equal_numpys():
    rng = np.random.default_rng(0)
    for _ in range(200):
        grey = rng.integers(0, rng.integers(1, 257), rng.integers(1, 9, 2), np.uint8)
        down, across = rng.integers(0, 12, 2)
        assert np.array_equal(imaging.extend(grey, down, across), np.pad(grey, [[down], [across]], "edge"))
        assert imaging.median(grey) == np.median(grey)
