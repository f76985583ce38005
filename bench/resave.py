"""An MNIST digit, saved again in the ways that people make pictures. Each way gives a file's bytes."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageOps

from lenetbook.arrays import Array

Random = np.random.Generator
Colour = tuple[int, int, int]
WHITE, BLACK, CREAM, BIRO = (255, 255, 255), (0, 0, 0), (236, 230, 214), (30, 45, 130)


def save(image: Image.Image, kind: str = "PNG", **options: Any) -> bytes:
    file = BytesIO()
    image.save(file, kind, **{"compress_level": 1, **options})
    return file.getvalue()


def enlarge(digit: Array, side: int = 112) -> Image.Image:
    return Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC)


def paint(mask: Image.Image, ink: Colour = BLACK, paper: Colour = WHITE) -> Image.Image:
    return Image.composite(Image.new("RGB", mask.size, ink), Image.new("RGB", mask.size, paper), mask)


def place(mask: Image.Image, size: tuple[int, int], rng: Random, margin: int = 0) -> Image.Image:
    """Somewhere on a larger sheet."""
    sheet = Image.new("L", size)
    left, top = (int(rng.integers(margin, side - mask.width - margin + 1)) for side in size)
    sheet.paste(mask, (left, top))
    return sheet


def centre_line(digit: Array, side: int = 84) -> Image.Image:
    """The path of the pen, one pixel wide, by Zhang and Suen's thinning."""
    ink = np.pad(np.asarray(enlarge(digit, side)) > 100, 1)
    around = [(0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0)]  # clockwise from north
    for turn in range(side // 5):
        ring = np.array([ink[row : row + side, column : column + side] for row, column in around])
        north, east, south, west = np.roll(ring[::2], 2 * (turn % 2), axis=0)
        count, crossings = ring.sum(axis=0), (~ring & np.roll(ring, -1, axis=0)).sum(axis=0)
        spare = (count >= 3) & (count <= 6) & (crossings == 1) & ~(east & south & (north | west))
        ink[1:-1, 1:-1] &= ~spare
    return Image.fromarray(ink[1:-1, 1:-1] * np.uint8(255))


def trace(digit: Array, side: int, pen: float) -> Image.Image:
    """The digit written again, with a round pen `pen` pixels wide."""
    line, mask = centre_line(digit), Image.new("L", (side, side))
    canvas = ImageDraw.Draw(mask)
    for y, x in (np.argwhere(np.asarray(line)) + 0.5) * side / line.width:
        canvas.ellipse((x - pen / 2, y - pen / 2, x + pen / 2 - 1, y + pen / 2 - 1), 255)
    return mask


def plain(digit: Array, _: Random, kind: str = "PNG", **options: Any) -> bytes:
    return save(paint(enlarge(digit)), kind, **options)


def coloured(digit: Array, rng: Random) -> bytes:
    pairs = [(BIRO, CREAM), ((220, 30, 30), WHITE), ((250, 220, 0), WHITE), ((240, 240, 200), (30, 80, 50))]
    pairs += [((200, 40, 40), (40, 200, 40)), ((150, 150, 150), (215, 215, 215))]
    return save(paint(enlarge(digit), *pairs[rng.integers(len(pairs))]))


def transparent(digit: Array, rng: Random) -> bytes:
    image = Image.new("RGB", (112, 112), [BLACK, WHITE, BIRO][rng.integers(3)])
    image.putalpha(enlarge(digit))
    return save(image)


def close_crop(digit: Array, _: Random) -> bytes:
    mask = enlarge(digit).point(lambda grey: grey * (grey > 64))
    return save(paint(mask.crop(mask.getbbox())))


def sixteen_bit(digit: Array, _: Random) -> bytes:
    return save(Image.fromarray(60_000 - 200 * np.asarray(enlarge(digit), np.uint16)))


def ruled(digit: Array, rng: Random) -> bytes:
    sheet = Image.new("RGB", (200, 150), CREAM)
    for y in range(rng.integers(30), 150, 30):
        ImageDraw.Draw(sheet).line((0, y, 200, y + 8), (170, 195, 215))
    sheet.paste(BIRO, mask=place(enlarge(digit), sheet.size, rng))
    return save(sheet, "JPEG")


def photo(digit: Array, rng: Random, width: int = 320, desk: bool = False) -> bytes:
    """Blue ink in uneven light, with a shadow across it and sensor noise, stored on its side."""
    size = (width, width * 3 // 4)
    margin = width // 8 if desk else 0
    image = paint(place(enlarge(digit, int(width * rng.uniform(0.25, 0.45))), size, rng, margin), BIRO, CREAM)
    if desk:
        sheet = ImageOps.expand(Image.new("L", (size[0] - margin, size[1] - margin), 255), margin // 2)
        sheet = sheet.resize(size).rotate(rng.uniform(-6, 6))
        image = Image.composite(image, Image.new("RGB", size, (90, 60, 40)), sheet)
    y, x = np.ogrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    angle = rng.uniform(0, 2 * np.pi)
    across = (x * np.cos(angle) + y * np.sin(angle) + rng.uniform(-0.4, 0.4)).astype(np.float32)
    light = (0.76 + 0.24 * np.tanh(25 * across)) * (1 - 0.12 * (x**2 + y**2)).astype(np.float32)
    noise = 4 * rng.standard_normal(light.shape, np.float32)
    lit = np.asarray(image) * light[..., None] + noise[..., None]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image = Image.fromarray(lit.clip(0, 255).astype(np.uint8)).transpose(Image.Transpose.ROTATE_90)
    return save(image, "JPEG", quality=85, exif=exif)


WAYS: dict[str, Callable[[Array, Random], bytes]] = {
    "light on dark, 28 px": lambda digit, _: save(Image.fromarray(digit)),
    "dark on light": plain,
    "coloured ink and paper": coloured,
    "transparent background": transparent,
    "off-centre": lambda digit, rng: save(paint(place(enlarge(digit, 56), (200, 150), rng))),
    "cropped to the ink": close_crop,
    "tiny, 16 px": lambda digit, _: save(paint(enlarge(digit, 16))),
    "thin pen": lambda digit, _: save(paint(trace(digit, 168, 3).filter(ImageFilter.SMOOTH))),
    "thick marker": lambda digit, _: save(paint(trace(digit, 112, 17))),
    "palette PNG": lambda digit, _: save(paint(enlarge(digit), BIRO, CREAM).quantize(8)),
    "16-bit PNG": sixteen_bit,
    "JPEG, quality 30": partial(plain, kind="JPEG", quality=30),
    "BMP": partial(plain, kind="BMP"),
    "WebP": partial(plain, kind="WEBP", method=0),
    "ruled paper": ruled,
    "photo: shadow, EXIF rotation": photo,
    "photo: sheet on a desk": partial(photo, desk=True),
}
