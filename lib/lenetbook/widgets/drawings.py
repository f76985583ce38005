"""Chapter 24: the reader's drawings, and the network that learns from them. No method changes anything."""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, Self
from zlib import crc32

import numpy as np

from lenetbook import Conv, Dense, LeNet5, MaxPool, Network, ReLU, datasets, distort, mnist, recipes
from lenetbook.arrays import Array
from lenetbook.datasets import DataSet, npz
from lenetbook.datasets.classes import DIGITS, listed, names_of, tidy
from lenetbook.datasets.style import note_data
from lenetbook.train import Run
from lenetbook.widgets import given, links

MOST_SYMBOLS, LONGEST_NAME = 10, 20
FEWEST, MOST = 3, 30  # drawings of one symbol
PATTERNS, BATCH = 2400, 16  # of a run
LAYERS = Conv(8, 5, stride=2), ReLU(), Conv(14, 3), ReLU(), MaxPool(2)  # and then a score for each symbol
MOST_LINKED = 80  # of the reader's own drawings, in one link
GREY = 85  # a link rounds each pixel to a multiple of this, so two pixels fit in one hexadecimal digit
Code = int | str  # an image in a link: its place among the widget's first drawings, or its pixels


@cache
def lenet() -> LeNet5:
    return LeNet5.pretrained("paper")


@lru_cache(400)
def _hexadecimal(content: bytes) -> str:
    greys = np.rint(np.frombuffer(content, np.uint8) / GREY).astype(np.uint8)
    return (greys.reshape(-1, 4) @ np.array([64, 16, 4, 1], np.uint8)).tobytes().hex()


@dataclass(frozen=True)
class Drawings:
    """`rows` has each symbol's images under its name. A ValueError tells the reader what is not allowed."""

    rows: Mapping[str, tuple[Array, ...]] = field(default_factory=dict)
    net: Network | None = None

    def __post_init__(self) -> None:
        if not 2 <= len(self.rows) <= MOST_SYMBOLS:
            raise ValueError(f"there must be 2 to {MOST_SYMBOLS} symbols, not {len(self.rows)}")
        for name, images in self.rows.items():
            if not 0 < len(name) <= LONGEST_NAME:
                raise ValueError(f"a name has 1 to {LONGEST_NAME} characters, not {len(name)}")
            if len(images) > MOST:
                raise ValueError(f"{name} would have {len(images)} drawings, and the limit is {MOST}")

    @classmethod
    def of(cls, data: DataSet, net: Network | None = None) -> Self:
        if data.shape != (1, 28, 28) or data.images[:, 0, 0].mean() > 127:
            raise ValueError("the images must be like MNIST's: 28×28, and light on black")
        return cls({name: tuple(data.images[data.labels == k]) for k, name in enumerate(data.names)}, net)

    @cached_property
    def images(self) -> list[Array]:
        return [image for row in self.rows.values() for image in row]

    @cached_property
    def data(self) -> DataSet:
        images = np.array(self.images, np.uint8)
        labels = np.arange(len(self.rows)).repeat([len(row) for row in self.rows.values()])
        return DataSet(images.reshape(-1, 28, 28), labels, list(self.rows))

    # Edits.

    def added(self, name: str, image: Array) -> Self:
        if any(np.array_equal(image, other) for other in self.images):
            raise ValueError("you have that drawing already, and a copy teaches nothing new")
        return replace(self, rows={**self.rows, name: (image, *self.rows[name])})

    def without(self, image: Array | None) -> Self:
        rows = {name: tuple(one for one in row if one is not image) for name, row in self.rows.items()}
        return replace(self, rows=rows)

    def named(self, words: str) -> Self:
        """Names that stay keep their drawings. If just one is swapped for a new one, it is being renamed."""
        names = [name for part in re.split("[,，、،]", words) if (name := tidy(part))]
        names = names[0].split() if len(names) == 1 else names
        if len(set(names)) < len(names):
            raise ValueError(f"two symbols cannot both be called {max(names, key=names.count)}")
        rows, net = {name: self.rows.get(name, ()) for name in names}, self.net
        gone, new = self.rows.keys() - rows.keys(), rows.keys() - self.rows.keys()
        if len(gone) == len(new) == 1:
            old, name = gone.pop(), new.pop()
            rows[name] = self.rows[old]
            if net and name not in names_of(net):
                net = net.copy()
                net.info["classes"] = [name if each == old else each for each in names_of(net)]
        elif not net or rows.keys().isdisjoint(names_of(net)):
            net = None
        return self._with(rows, net)

    def _with(self, rows: Mapping[str, tuple[Array, ...]], net: Network | None) -> Self:
        """Digits that have no other network are read by LeNet-5."""
        return replace(self, rows=rows, net=net or (lenet() if rows.keys() <= set(DIGITS) else None))

    # Training and judging.

    def run(self, seed: int) -> Run:
        """Digits fine-tune LeNet-5, and other symbols train a new network. A quarter are held out."""
        rows = {name: row for name, row in self.rows.items() if row}
        if len(rows) < 2:
            raise ValueError(f"training needs two symbols, with at least {FEWEST} drawings of each")
        if few := [name for name, row in rows.items() if len(row) < FEWEST]:
            raise ValueError(f"draw more of {listed(few, 10)}: each symbol needs at least {FEWEST} drawings")
        images, labels, names = replace(self, rows=rows).data
        (images, labels), _ = datasets.split(images, labels, share=1 / 4)
        trained_on = [crc32(image.tobytes()) for image in images]
        net: Network
        if set(names) <= set(DIGITS):  # as many of MNIST's digits go with them, so that it forgets less
            net, rate, labels = lenet().copy(), 0.0005, np.array(names, int)[labels]
            old_images, old_labels = (part[: PATTERNS // 4] for part in mnist.sample("train"))
            again = np.arange(len(old_labels)) % len(labels)
            images, labels = np.vstack([images[again], old_images]), np.hstack([labels[again], old_labels])
            net.info = {}
        else:
            net, rate = Network((1, 28, 28), [*LAYERS, Dense(len(names))], seed), 0.01
        recipe = recipes.usual(len(labels), PATTERNS / len(labels), BATCH, rate, distortion=distort.MODERN)
        run = Run(recipe, seed, (images, labels), net=net)
        note_data(net, run.images, DIGITS if isinstance(net, LeNet5) else names)
        run.curve.data, net.info["trained_on"] = "", trained_on
        return run

    def reads(self, images: Array) -> list[str]:
        assert self.net
        names = names_of(self.net)
        return [names[answer] for answer in self.net.predict(images)]

    @cached_property
    def readings(self) -> dict[tuple[str, int], str]:
        """By symbol and place: what the network makes of each drawing that is a fair test of it."""
        if not self.net:
            return {}
        known, trained_on = names_of(self.net), self.net.info.get("trained_on", [])
        fair = {
            (name, place): image
            for name, row in self.rows.items()
            for place, image in enumerate(row)
            if name in known and crc32(image.tobytes()) not in trained_on
        }
        return dict(zip(fair, self.reads(np.array(list(fair.values()))), strict=True)) if fair else {}

    # Links. These are called on a widget's first drawings, which whoever opens the link has too.

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(image): place for place, image in enumerate(self.images)}

    def code(self, image: Array) -> Code:
        return self._places[id(image)] if id(image) in self._places else _hexadecimal(image.tobytes())

    def decoded(self, code: Any) -> Array:
        if type(code) is int and 0 <= code < len(self.images):
            return self.images[code]
        if not isinstance(code, str) or not re.fullmatch("[0-9a-f]{392}", code):
            raise ValueError("a drawing, as Copy link writes it")
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(code), np.uint8)).reshape(28, 28, 2)
        return GREY * (2 * bits[..., 0] + bits[..., 1])

    def packed(self, now: Self) -> list[Any]:
        """Whether `now` still has the first network, and its rows. Too many new drawings are all left out."""
        rows = {name: [self.code(image) for image in row] for name, row in now.rows.items()}
        if sum(isinstance(code, str) for row in rows.values() for code in row) > MOST_LINKED:
            rows = {name: [code for code in row if isinstance(code, int)] for name, row in rows.items()}
        return [now.net is not None and now.net is self.net, [[name, row] for name, row in rows.items()]]

    def unpacked(self, value: Any) -> Self:
        what = (
            f"2 to {MOST_SYMBOLS} different names, each with up to {MOST} drawings, as Copy link writes them"
        )
        try:
            has_net, pairs = links.listed(value, what, 2)
            rows = {}
            for name, codes in (links.listed(pair, what, 2) for pair in links.listed(pairs, what)):
                if name != tidy(name) or name in rows:
                    raise ValueError
                name.encode()  # JSON can hold half of a character, which a page cannot show
                rows[name] = tuple(map(self.decoded, links.listed(codes, what)))
            return self._with(rows, self.net if has_net is True else None)
        except ValueError:
            raise ValueError(what) from None

    # Files.

    def opened(self, name: str, file: BinaryIO) -> Self:
        """With the drawings or the network that a file holds, in the place of those that there were."""
        try:
            entries = {entry.filename: entry.file_size for entry in zipfile.ZipFile(file).infolist()}
        except (*npz.DAMAGE, OSError, ValueError):
            raise ValueError(f"{name} is not an .npz file, or is damaged") from None
        if sum(entries.values()) > given.LARGEST_FILE:
            raise ValueError(f"{name} unpacks to more than {given.LARGEST_FILE / 1e6:g} MB")
        file.seek(0)
        if "format_version.npy" in entries:
            net = given.from_page(file, name)
            given.Given(net)  # refuses a network that cannot read images like MNIST's
            return replace(self, net=net)
        with TemporaryDirectory() as folder:
            path = Path(folder, "drawings.npz")
            path.write_bytes(file.read())
            try:
                return self.of(datasets.load(path), self.net)
            except ValueError as error:
                raise ValueError(str(error).replace(str(path), name)) from None
