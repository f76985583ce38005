"""Folders of pictures, and the commands that train on a reader's own data."""

import shutil
import unicodedata
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from bench.resave import WAYS, paint, save
from lenetbook import (
    RBF,
    Conv,
    Dense,
    GlobalPool,
    LeNet5,
    Network,
    ReLU,
    Sigmoid,
    datasets,
    imaging,
    losses,
    mnist,
    read_digit,
    train,
)
from lenetbook.cli import choosing, main
from lenetbook.datasets import Style, folders
from lenetbook.recipes import RECIPES

IMAGES, LABELS = mnist.sample("test")
STROKES = {  # a box, a flat line, a mark over a bar, and two marks side by side: none is a digit
    "ㅁ": [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]],
    "ㅡ": [[(0, 0.5), (1, 0.5)]],
    "가": [[(0, 0.1), (0.45, 0.1), (0.1, 0.9)], [(0.8, 0), (0.8, 1)], [(0.8, 0.5), (1, 0.5)]],
    "그": [[(0.1, 0), (0.85, 0), (0.8, 0.6)], [(0, 1), (1, 1)]],
}
COLOURS = {"blue": (30, 60, 200), "red": (200, 40, 30)}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def symbol(name, rng):
    mask = Image.new("L", tuple(rng.integers(110, 150, 2)))
    corner, side = rng.uniform(20, 35, 2), rng.uniform(45, 60)
    for stroke in STROKES[name]:
        ImageDraw.Draw(mask).line(
            [tuple(corner + side * np.array(at) + rng.normal(0, 1, 2)) for at in stroke], 255, 4
        )
    return save(paint(mask, (30, 45, 130), (236, 230, 214)), "JPEG")


def photograph(name, rng):
    blotches = (np.array(COLOURS[name]) + rng.normal(0, 40, (12, 12, 3))).clip(0, 255).astype("u1")
    return save(Image.fromarray(blotches).resize(tuple(rng.integers(70, 100, 2))), "JPEG")


def fill(folder, make, names, count, seed=0):
    rng = np.random.default_rng(seed)
    for name in names:
        for number in range(count):
            put(folder / unicodedata.normalize("NFD", name) / f"{number}.JPG", make(name, rng))
    return folder


def digits(folder, chosen):
    for place in chosen:
        put(folder / str(LABELS[place]) / f"{place}.png", save(Image.fromarray(IMAGES[place])))
    return folder


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.setattr(folders, "SAMPLE", 8)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def command(*words, status=0):
        result, printed = main(list(map(str, words))), capsys.readouterr()
        assert result == status, printed.err
        return printed.out + printed.err

    return command


@pytest.mark.parametrize(
    "parts", [("train", "test"), ("archive/Training", "archive/Testing"), ("seg_train/seg_train", "val")]
)
def test_prepared_pictures_are_kept_and_classes_are_matched_by_name(tmp_path, parts):
    digits(tmp_path / parts[0], range(70)), digits(tmp_path / parts[1], [0, 1])
    for stray in (
        "Thumbs.db",
        "7/._0.png",
        "7/.ipynb_checkpoints/0.png",
        "7/notes.txt",
        "__MACOSX/7/0.png",
        "cover.png",
    ):
        put(tmp_path / parts[0] / stray, b"stray")
    (tmp_path / parts[0] / "New folder").mkdir()
    images, labels, names = datasets.load(tmp_path)
    order = np.argsort(LABELS[:70], kind="stable")
    assert (images == IMAGES[order]).all() and (labels == LABELS[order]).all() and names == list("0123456789")
    other = datasets.load(tmp_path, "val" if "val" in parts else "test")
    assert (other.labels.tolist(), other.names) == ([2, 7], names)


def test_photographs_of_digits_end_as_read_digit_makes_them(tmp_path):
    rng = np.random.default_rng(0)
    ways = ["photo: sheet on a desk", "transparent background", "16-bit PNG", "ruled paper", "palette PNG"]
    files = [put(tmp_path / "7" / f"{n}.png", WAYS[way](IMAGES[0], rng)) for n, way in enumerate(ways)]
    data = datasets.load(tmp_path, like=LeNet5())
    assert (data.images == [read_digit(file) for file in files]).all() and (data.labels == 7).all()
    assert (datasets.load(tmp_path).images == data.images).all()


def test_a_symbol_keeps_every_stroke(tmp_path):
    images, labels, names = datasets.load(fill(tmp_path, symbol, STROKES, 2))
    assert names == ["가", "그", "ㅁ", "ㅡ"]
    for image, label in zip(images, labels, strict=True):
        height, width = imaging.crop(image > 60).shape
        assert len(imaging.pieces(image > 60, 9)) == (2 if names[label] in "가그" else 1)
        assert width >= 18 and (height <= 5 if names[label] == "ㅡ" else height >= 18)


def test_colour_stays_colour_unless_the_reader_says_otherwise(tmp_path):
    fill(tmp_path, photograph, COLOURS, 4)
    put(tmp_path / "red" / "day 2" / "clear.png", save(Image.new("RGBA", (300, 20))))
    images, labels, _ = datasets.load(tmp_path)
    assert images.shape == (9, 3, 64, 64) and (images[-1] == 255).all()
    assert (images[:8].mean(axis=(2, 3)).argmax(axis=1) == 2 - 2 * labels[:8]).all()
    assert datasets.load(tmp_path, pictures="grey", size=(12, 20)).images.shape == (9, 12, 20)
    own = fill(tmp_path / "own", symbol, "ㅁㅡ", 2)
    assert datasets.load(own, pictures="colour", size=16).shape == (3, 16, 16)


def test_a_class_may_be_called_train_but_parts_are_not_classes(tmp_path):
    for name in "test", "train":
        put(tmp_path / name / "0.png", save(Image.fromarray(IMAGES[0])))
    with pytest.raises(ValueError, match="need a folder for each class"):
        datasets.load(tmp_path)
    for name in "bus 10", "bus 9":
        shutil.copytree(tmp_path / "test", tmp_path / name)
    assert datasets.load(tmp_path).names == ["bus 9", "bus 10", "test", "train"]


def test_bad_pictures_are_named_together_and_may_be_left_out(tmp_path):
    fill(tmp_path, symbol, "ㅁㅡ", 4)
    put(tmp_path / "ㅁ" / "cut.jpg", (tmp_path / "ㅁ" / "0.JPG").read_bytes()[:700])
    put(tmp_path / "ㅡ" / "blank.png", save(Image.new("L", (90, 90), 240)))
    message = r"(?s)2 of the 10 pictures.*cut.jpg: the picture is damaged.*blank.png: no symbol"
    with pytest.raises(ValueError, match=message):
        datasets.load(tmp_path)
    with pytest.warns(UserWarning, match=message):
        assert datasets.load(tmp_path, skip_bad=True).labels.tolist() == [0] * 4 + [1] * 4


def test_limits_and_bad_options(tmp_path, monkeypatch):
    digits(tmp_path, range(5))
    for options, message in [
        ({"size": 30_000}, "limit"),
        ({"size": 0}, "4 or more"),
        ({"pictures": "color"}, "grey or colour"),
        ({"part": "all"}, "a part is"),
    ]:
        with pytest.raises(ValueError, match=message):
            datasets.load(tmp_path, **options)
    monkeypatch.setattr(folders, "MOST_PICTURES", 4)
    with pytest.raises(ValueError, match="more than 4 pictures"):
        datasets.load(tmp_path)


def test_writing_is_made_as_large_and_as_dark_as_in_the_training_images():
    large = np.array([Image.fromarray(image[2:26, 2:26]).resize((48, 48)) for image in IMAGES[:50]])
    style = Style.of_images(255 - large, list("0123456789"))
    image = style.prepare(
        np.asarray(Image.open(BytesIO(WAYS["ruled paper"](IMAGES[0], np.random.default_rng(0)))))
    )
    assert image.shape == (48, 48) and image[0, 0] == 255
    assert max(imaging.crop(image < 128).shape) == pytest.approx(40, abs=2)


@pytest.mark.parametrize(
    ("make", "names", "kind"), [(symbol, list(STROKES), "symbols"), (photograph, list(COLOURS), "colour")]
)
def test_train_evaluate_and_predict(tmp_path, run, make, names, kind):
    printed = run("train", "--data", fill(tmp_path / "mine", make, names, 6), "--passes", 15)
    assert (
        f"read as {kind}" in printed
        and "Network: Network((" in printed
        and "validation error 0.00%" in printed
    )
    assert sorted(Network.load("fit-seed0.npz").info["classes"]) == sorted(names)
    assert f"validation error 0.00% (0 of {len(names)} wrong)" in run(
        "evaluate", "fit-seed0.npz", "--data", "mine"
    )

    fill(tmp_path / "later", make, names[-1:], 2, seed=1)  # one class, so its place differs
    assert "test error 0.00% (0 of 2 wrong)" in run("evaluate", "fit-seed0.npz", "--data", "later")
    picture = next((tmp_path / "later").rglob("0.JPG"))
    printed = run("predict", "--weights", "fit-seed0.npz", "--show", "--save-to", "given", picture)
    assert printed.startswith(f"{picture}: {names[-1]}\n")
    given, trained = (
        Image.open(next((tmp_path / "given").iterdir())),
        datasets.load("later", like=Network.load("fit-seed0.npz")),
    )
    assert (np.atleast_3d(given).transpose(2, 0, 1) == trained.images[0]).all()

    shutil.copy(picture, tmp_path / "mine" / picture.parent.name / "new.jpg")
    assert "may have seen" in run("evaluate", "fit-seed0.npz", "--data", "mine")
    assert "classes that the network lacks" in run("evaluate", "best", "--data", "mine", status=1)


def test_digits_train_lenet5_alike_in_any_form(small_data, run):
    (x, y), (x_test, y_test) = mnist.sample("train"), mnist.sample("test")
    np.savez("keras.npz", x_train=x, y_train=y, x_test=x_test, y_test=y_test)
    for data, out in (small_data, "a.npz"), ("keras.npz", "b.npz"):
        assert "Network: LeNet-5" in run("train", "--data", data, "--passes", 1, "--out", out)
    first, second = LeNet5.load("a.npz"), LeNet5.load("b.npz")
    assert all((value == second.params[name]).all() for name, value in first.params.items())
    assert Style.of_network(first).prepare(IMAGES[0]).tolist() == read_digit(IMAGES[0]).tolist()


@pytest.mark.parametrize("size", [(8, 8), (4, 100), (28, 28), (130, 90)])
def test_any_size_gets_a_network(run, size):
    images = np.array([Image.fromarray(image).resize(size[::-1]) for image in IMAGES[:40]])
    datasets.save("data.npz", images, LABELS[:40] % 3, ["a", "b", "c"])
    assert "Recipe: fast" in run("train", "--data", "data.npz", "--recipe", "fast")
    assert Network.load("fast-seed0.npz").shape == (1, *size)
    assert "is for LeNet-5" in run("train", "--data", "data.npz", "--recipe", "paper", status=1)


@pytest.mark.parametrize("name", ["best", "modern"])
@pytest.mark.parametrize("end", [[], [Sigmoid()], [RBF(10)]])
def test_muons_recipes_keep_their_settings_and_suit_their_loss_to_the_outputs(name, end):
    net, asked = Network((1, 28, 28), [Dense(10), *end]), RECIPES[name]
    recipe = choosing.recipe_for(net, asked, 100, is_writing=True)
    assert (recipe.name, recipe.passes, recipe.distortion) == (name, asked.passes, asked.distortion)
    assert recipe.rate(0.3) == asked.rate(0.3)
    y, loss = net.outputs(IMAGES[:9]), net.suited(recipe.loss())
    expected = {
        losses.CROSS_ENTROPY: losses.smoothed(0.1),
        losses.SQUARED: losses.SQUARED,
        losses.MAP: RECIPES["best"].loss(),
    }[net.loss]
    assert loss.value(y, LABELS[:9]) == expected.value(y, LABELS[:9])


@pytest.mark.parametrize("kind", ["grey", "colour", "digits"])
def test_a_grey_file_gives_the_image_that_its_colour_copy_gives(tmp_path, kind):
    picture = Image.fromarray(255 - IMAGES[0]).resize((90, 70))
    for mode in ("L", "RGB", "RGBA"):
        put(tmp_path / "7" / f"{mode}.png", save(picture.convert(mode)))
    first, *others = datasets.load(tmp_path, pictures=kind, size=28).images
    assert np.ptp(first) > 200 and (others == first).all()


def test_going_on_from_a_saved_network(tmp_path, run):
    best = LeNet5.pretrained("best")
    digits(tmp_path / "few", range(12))
    run("train", "--from", "best", "--data", "few", "--passes", 2, "--out", "a.npz")
    assert LeNet5.load("a.npz").error_rate(IMAGES, LABELS) < 0.02

    fill(tmp_path / "own", symbol, STROKES, 2)
    run("train", "--from", "best", "--data", "own", "--passes", 1, "--out", "b.npz")
    net = Network.load("b.npz")
    assert net.classes == len(net.info["classes"]) == 4
    assert 0 < abs(net.params["C1.weight"] - best.params["C1.weight"]).max() < 0.01

    Network((3, 12, 12), [Conv(2, 3), ReLU(), GlobalPool()]).save("design.npz")
    fill(tmp_path / "photos", photograph, COLOURS, 3)
    run("train", "--from", "design.npz", "--data", "photos", "--passes", 1)
    assert Network.load("fit-seed0.npz").info["classes"] == ["blue", "red"]
    assert "dense or RBF" in run("train", "--from", "design.npz", "--data", "own", status=1)

    Network((784,), [Dense(4)]).save("design.npz")
    assert "read as symbols" in run(
        "train", "--from", "design.npz", "--data", "own", "--passes", 1, "--force"
    )


def test_the_command_names_its_own_options(tmp_path, run):
    put(digits(tmp_path / "mine", range(30)) / "7" / "bad.png", b"")
    assert "--skip-bad" in run("evaluate", "best", "--data", "mine", status=1)
    assert "lenetbook: left out 1 of the 31" in run("evaluate", "best", "--data", "mine", "--skip-bad")
    datasets.save("small.npz", IMAGES[:9, :8, :8] + 99, [0] * 9)
    assert "reads images of shape (28, 28)" in run("evaluate", "best", "--data", "small.npz", status=1)
    assert "training needs two" in run("train", "--data", "small.npz", status=1)


def test_fit_notes_that_pictures_on_black_are_not_writing():
    blocks = np.pad(np.random.default_rng(0).integers(99, 255, (20, 22, 22), "u1"), [(0, 0), (3, 3), (3, 3)])
    data, net = datasets.DataSet(blocks, LABELS[:20] % 2, ["a", "b"]), Network((1, 28, 28), [Dense(2)])
    train.fit(net, *data, validation=data, passes=1, progress=False)
    assert Style.of_network(net) == Style("grey")
