"""A data set that has been found, read one part at a time, with the same classes and style in each."""

from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lenetbook.arrays import Array, Shape, at_least
from lenetbook.datasets import folders, idx, npz
from lenetbook.datasets.classes import distinct, listed, natural, numbered
from lenetbook.datasets.contents import NoData, Part, as_images
from lenetbook.datasets.finding import PARTS, Search
from lenetbook.datasets.style import KINDS, Style
from lenetbook.files import FilePath

if TYPE_CHECKING:
    from lenetbook.network import Network


class DataSet(NamedTuple):
    images: Array  # uint8: grey (N, H, W), or colour (N, 3, H, W)
    labels: Array  # (N,): each image's place in `names`
    names: list[str]

    @property
    def shape(self) -> Shape:
        """(maps, height, width), as a Network takes it."""
        return (1, *self.images.shape[1:])[-3:]

    def __repr__(self) -> str:
        maps, height, width = self.shape
        images = f"{len(self.labels):,} {'grey' if maps == 1 else 'colour'} images of {height}x{width}"
        return f"{images}, in {len(self.names):,} classes ({listed(self.names, 10)})"


class Source:
    """Its arguments are those of `datasets.load`."""

    def __init__(
        self,
        path: FilePath,
        like: "Network | None" = None,
        pictures: str | None = None,
        size: Any = None,
        label: str | None = None,
        skip_bad: bool = False,
    ) -> None:
        if size is not None:
            size = (size, size) if isinstance(size, Integral) else tuple(np.ravel(size).tolist())
            if len(size) != 2:
                raise ValueError(f"a size is one side, or a height and a width, not {size}")
            at_least(4, height=size[0], width=size[1])
        if pictures not in (None, *KINDS):
            raise ValueError(f"pictures are {listed(KINDS[:-1])} or {KINDS[-1]}, not {pictures!r}")
        self.path, self.like, self.kind, self.size = Path(path).expanduser(), like, pictures, size
        self.search, self.skip_bad = Search(size, label), skip_bad
        self.found = self.search.find(self.path)
        self.parts = self.found.parts
        if pictures and self.found.form != "pictures":
            raise ValueError(
                f"{self.found.where} holds arrays, which are used as they are; leave out `pictures`"
            )
        self.first = next(part for part in ("train", "", "test", "validation") if part in self.parts)

    def read(
        self, part: str | None = None, names: list[str] | None = None, whose: str = "the network"
    ) -> DataSet:
        """Labels count among `names`: by default the data set's own, whichever part is read."""
        chosen = self.parts[self._key(part)]
        found, places = self._classes(chosen)
        if not names:
            names, whose = self.names, "the training part"
        labels = numbered(found, names, chosen.labels_in, whose)[places]
        if chosen.pixels is None:
            images, kept = folders.read(chosen, self.style.for_pictures(self._sample), self.skip_bad)
            return DataSet(images, labels[kept], names)
        images = as_images(chosen.pixels(), chosen.where, self.size)
        if len(images) != len(labels):
            raise ValueError(f"{chosen.labels_in} has {len(labels):,} labels, for {len(images):,} images")
        if self.found.emnist:
            images = np.ascontiguousarray(images.swapaxes(-1, -2))
        data = DataSet(images, labels, names)
        if self.found.form in ("IDX", "CSV"):
            idx.warn_if_transposed(*data, chosen.where)
        return data

    def _key(self, part: str | None) -> str:
        if part is None and self.found.chosen:
            return self.found.chosen
        if part is not None and part not in PARTS:
            raise ValueError(f'a part is "train", "validation" or "test", not {part!r}')
        wanted = PARTS[part or "train"]
        if wanted == "train" and self.first == "":
            return ""
        if wanted not in self.parts:
            advice = "" if wanted == "train" else "datasets.split makes one"
            why = listed(self.search.passed_over, 3, "; ") or advice or f"it has {listed(self.parts)}"
            raise NoData(f"{self.path} has no {wanted} part; {why}")
        return wanted

    def other(self, *parts: str) -> str | None:
        """The first of these parts that there is."""
        return next(filter(self.parts.get, parts), None)

    def _declared(self, part: Part) -> dict[int, str]:
        """The classes' names by label, if the data set lists them."""
        if part.names:
            return npz.as_names(part.names(), part.where)
        return idx.read_mapping(self.found.mapping) if self.found.mapping else self.found.emnist

    @cached_property
    def names(self) -> list[str]:
        """Those that the data set lists, or else the classes of its training part."""
        if declared := self._declared(self.parts[self.first]):
            return list(dict.fromkeys(declared[label] for label in sorted(declared)))
        return sorted(set(self._classes(self.parts[self.first])[0]), key=natural)

    def _classes(self, part: Part) -> tuple[list[str], Array]:
        labels = part.labels()
        found, places = distinct(labels, part.labels_in)
        if (declared := self._declared(part)) and labels.dtype.kind not in "SU":
            if unknown := [label for label in found if int(label) not in declared]:
                raise ValueError(
                    f"{part.labels_in} has labels that its list of classes lacks: {listed(unknown)}"
                )
            found = [declared[int(label)] for label in found]
        return found, places

    @cached_property
    def _sample(self) -> list[Array]:
        return folders.sample(self.parts[self.first].files)

    @cached_property
    def style(self) -> Style:
        """For a folder of pictures: what was asked for, or else what the network or the pictures suggest."""
        if not self.like:
            return Style.of_pictures(self._sample, self.names, self.kind, self.size)
        style = Style.of_network(self.like)
        is_new = self.like.reader.pixels is None and style.kind != "colour"  # only its size is settled
        if not (self.kind or self.size or is_new):
            return style
        found = Style.of_pictures(self._sample, self.names, self.kind, self.size or style.size)
        if self.kind or len(found.shape) == len(style.shape):
            return found
        return Style("grey" if is_new else style.kind, found.size)  # as many maps as the network reads
