"""Picture files as pixels. Pillow does the decoding; `widgets/view.js` has the same limits."""

import os
import warnings
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from lenetbook.arrays import Array
from lenetbook.files import FilePath

MAX_BYTES, MAX_PIXELS, LONGEST_SIDE = 50_000_000, 64_000_000, 1024
FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "TIFF")
TOO_MANY_PIXELS = f"the picture has more than {MAX_PIXELS // 10**6} megapixels"


def load(picture: FilePath | BinaryIO | Array) -> Array:
    """Upright uint8 RGBA pixels, at most 1,024 a side. ValueError says why a picture cannot be used."""
    if isinstance(picture, np.ndarray):
        return _pixels(_from_array(picture))
    if isinstance(picture, str | os.PathLike):
        with open(picture, "rb") as file:
            return load(file)
    if picture.seek(0, os.SEEK_END) > MAX_BYTES:
        raise ValueError(f"the file is larger than {MAX_BYTES // 10**6} MB")
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's, on size and on odd metadata
            return _pixels(Image.open(picture, formats=FORMATS))
    except Image.DecompressionBombError:
        raise ValueError(TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        raise ValueError("not a PNG, JPEG, BMP, WebP, GIF or TIFF picture") from None
    except (OSError, SyntaxError) as error:
        raise ValueError(f"the picture is damaged ({error})") from None


def _from_array(values: Array) -> Image.Image:
    if values.ndim < 2 or values.shape[2:] not in ((), (3,), (4,)) or values.size == 0:
        raise ValueError(f"pixels must be (H, W), (H, W, 3) or (H, W, 4), not {values.shape}")
    return Image.fromarray(values if values.dtype == np.uint8 else _to_bytes(values))


def _to_bytes(values: Array) -> Array:
    """Fractions, 16-bit greys or any other scale, with the largest value as 255."""
    if not (np.isfinite(values).all() and values.min() >= 0):
        raise ValueError("pixels must be numbers, 0 or more")
    return np.rint(values * np.float32(255 / (values.max() or 1))).astype(np.uint8)


def _pixels(image: Image.Image) -> Array:
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(TOO_MANY_PIXELS)
    image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a JPEG can be decoded at a fraction of its size
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":  # Pillow's own conversion would clip 16-bit greys to white
        image = _from_array(np.asarray(image))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    return np.asarray(image.convert("RGBA"))
