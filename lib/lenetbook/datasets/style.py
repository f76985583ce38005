"""How a picture becomes one of a data set's images. A trained network keeps this, for later pictures."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lenetbook import imaging
from lenetbook.arrays import Array, Shape
from lenetbook.datasets.classes import DIGITS, names_of
from lenetbook.datasets.contents import Size, row_shape
from lenetbook.inputs import BACKGROUND

if TYPE_CHECKING:
    from lenetbook.network import Network

WRITING = ("digits", "symbols")
KINDS = (*WRITING, "grey", "colour")
LARGEST_SIDE = 64  # of a photograph, unless another size is asked for


@dataclass(frozen=True)
class Style:
    """Writing is found on its page and centred, as by `read_digit`. Other pictures are only made to fit."""

    kind: str = "digits"
    size: Size = (28, 28)
    fill: float = 20 / 28  # the share of the image's side that writing spans
    paper: int = 0  # behind writing: 0 or 255

    @property
    def shape(self) -> Shape:
        return (3, *self.size) if self.kind == "colour" else self.size

    def prepare(self, pixels: Array, labelled: bool = False) -> Array:
        """One image, from grey, RGB or RGBA pixels. If they are `labelled`, they hold one, however odd."""
        if self.kind not in WRITING:
            return self._fitted(pixels)
        from lenetbook import digits
        from lenetbook.digits.symbols import find_symbol

        if self.kind == "digits":
            try:
                return self._placed(digits.fit(digits.find_ink(pixels)))
            except digits.NoDigit:
                if not labelled:
                    raise
        try:
            return self._placed(digits.fit(find_symbol(pixels)))
        except digits.NoDigit:
            raise ValueError("no symbol found, but only a dot or a blot") from None

    def _placed(self, image: Array) -> Array:
        """From MNIST's frame to this style's."""
        if self.size != (28, 28) or abs(28 * self.fill - 20) > 1.5:
            from lenetbook.digits import scale

            mark = np.rint(255 * scale(imaging.crop(image), round(self.fill * min(self.size))))
            gaps = np.subtract(self.size, mark.shape)
            image = np.pad(mark, [(gap // 2, gap - gap // 2) for gap in gaps]).astype(np.uint8)
        return 255 - image if self.paper else image

    def _fitted(self, pixels: Array) -> Array:
        """The middle of the picture, on white where it is transparent."""
        if self.kind == "grey" and pixels.shape == self.size:
            return pixels
        from PIL import Image, ImageOps

        image = Image.fromarray(pixels)
        if image.mode == "RGBA":
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
        image = image if image.mode == "RGB" else image.convert("RGB")
        colours = np.asarray(image if pixels.shape[:2] == self.size else ImageOps.fit(image, self.size[::-1]))
        return colours.transpose(2, 0, 1) if self.kind == "colour" else _grey(colours)

    @classmethod
    def of_images(cls, images: Array, names: Sequence[str]) -> "Style":
        """What images that are ready to use seem to be. Writing is narrow marks of one size, centred."""
        size = images.shape[-2], images.shape[-1]
        if images.ndim == 4:
            return cls("colour", size)
        some = images[:: max(len(images) // 200, 1)]
        paper = 255 * int(np.median(some[:, [0, -1]][:, :, [0, -1]]) > 127)
        marks = [mark for image in some if (mark := (image ^ paper) > 20).any()]
        if marks:
            top, bottom, left, right = np.transpose(list(map(imaging.bounds, marks)))
            spans = np.maximum(bottom - top, right - left)
            astray = np.hypot(top + bottom - size[0], left + right - size[1]) / 2
            inked = np.median([imaging.crop(mark).mean() for mark in marks])  # MNIST: 0.45; clothes: 0.74
            is_plain = np.median(some ^ paper) < 16
            if is_plain and inked < 0.63 and np.median(astray) < 0.09 * min(size):
                return cls(_writing(names), size, min(float(np.median(spans)) / min(size), 1), paper)
        return cls("grey", size)

    @classmethod
    def of_pictures(
        cls, sample: list[Array], names: Sequence[str], kind: str | None, size: Size | None
    ) -> "Style":
        """What to make of pictures like these, where `kind` or `size` has not been given."""
        from lenetbook.digits.symbols import is_writing

        usual, count = Counter((len(each), each.shape[1]) for each in sample).most_common(1)[0]
        alike = [each for each in sample if each.shape[:2] == usual] if count >= 0.9 * len(sample) else []
        is_colour = any(np.mean(np.ptp(each[..., :3], axis=2) > 12) > 0.01 for each in sample)
        if not kind and not is_colour and alike and max(usual) <= 32 and size in (None, usual):
            images = np.array([cls("grey", usual).prepare(each) for each in alike])
            if np.median(images[:, 0, 0]) < 16:  # small, and light on black: they have been prepared already
                return cls.of_images(images, names)
        if not kind and np.mean(list(map(is_writing, sample))) > 0.6:
            kind = _writing(names)
        if kind in WRITING:
            return cls(kind, size or (28, 28))
        height, width = usual if alike else (int(np.median([min(each.shape[:2]) for each in sample])),) * 2
        shrink = min(LARGEST_SIDE / max(height, width), 1)
        size = size or (max(round(height * shrink), 1), max(round(width * shrink), 1))
        return cls(kind or ("colour" if is_colour else "grey"), size)

    @classmethod
    def of_network(cls, net: "Network") -> "Style":
        """What `lenetbook train` noted, or else what the network's input and background suggest."""
        if noted := net.info.get("pictures"):
            with suppress(TypeError, KeyError):
                if noted["kind"] in KINDS:
                    return cls(**noted | {"size": tuple(noted["size"])})
            raise ValueError(f"the network's note on its pictures cannot be read: {noted}")
        shape = net.shape if len(net.shape) == 3 else row_shape(net.shape[0], None)
        if not shape or shape[0] not in (1, 3):
            raise ValueError(f"the network reads patterns of shape {net.shape}, which are not pictures")
        size = shape[1], shape[2]
        if shape == (1, 32, 32) and net.reader.scale[0] == BACKGROUND:  # LeNet-5 adds the border itself
            return cls(_writing(names_of(net)))
        is_for_mnist = size == (28, 28) and net.reader.paper is None and names_of(net) == DIGITS
        if shape[0] == 1 and (net.reader.paper == 0 or is_for_mnist):
            return cls(_writing(names_of(net)), size)
        return cls("grey" if shape[0] == 1 else "colour", size)

    def for_pictures(self, sample: list[Array]) -> "Style":
        """Writing that is in this style already is kept as it is."""
        plain = replace(self, kind="grey")
        if self.kind in WRITING and np.mean([each.shape[:2] == self.size for each in sample]) >= 0.9:
            found = Style.of_images(np.array(list(map(plain.prepare, sample))), DIGITS)
            if found.kind in WRITING and found.paper == self.paper and abs(found.fill - self.fill) < 0.08:
                return plain
        return self


def _writing(names: Sequence[str]) -> str:
    return "digits" if set(names) <= set(DIGITS) else "symbols"


def _grey(colours: Array) -> Array:
    return (colours @ np.array([0.299, 0.587, 0.114], np.float32) + 0.5).astype(np.uint8)


def note_data(net: "Network", images: Array, names: list[str]) -> None:
    """Tell a network its classes' names and its pictures' style, for `lenetbook predict`."""
    net.info["classes"] = names
    if net.reader.pixels and images.shape[1:-2] in ((1,), (3,)):
        style = Style.of_images(images[:, 0] if images.shape[1] == 1 else images, names)
        net.info["pictures"] = asdict(style)
