"""Files, Pillow images and arrays as pixels. Pillow decodes; `widgets/view-files.js` has the same limits."""

import os
import warnings
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from lenetbook.arrays import Array

MAX_BYTES, MAX_PIXELS, LONGEST_SIDE = 50_000_000, 64_000_000, 1024
FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "TIFF")
TOO_MANY_PIXELS = f"the picture has more than {MAX_PIXELS // 10**6} megapixels"


def load(picture: Any) -> Array:
    """Upright uint8 RGBA pixels, as a browser gives them."""
    return np.asarray(opened(picture).convert("RGBA"))


def opened(picture: Any) -> Image.Image:
    """Upright, at most 1,024 a side, and grey, RGB or RGBA. ValueError says why a picture cannot be used."""
    if isinstance(picture, str | os.PathLike):
        with open(picture, "rb") as file:
            size = os.fstat(file.fileno()).st_size if file.seekable() else MAX_BYTES
            picture = file.read(min(size, MAX_BYTES) + 1)  # asking for far more than there is takes time
    elif hasattr(picture, "read"):
        if picture.seekable():
            picture.seek(0)
        picture = picture.read(MAX_BYTES + 1)
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's, on size and on odd metadata
            if isinstance(picture, bytes | bytearray | memoryview):
                return _plain(_decode(bytes(picture)))
            return _plain(picture if isinstance(picture, Image.Image) else _from_array(picture))
    except Image.DecompressionBombError:
        raise ValueError(TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        raise ValueError("not a PNG, JPEG, HEIC, BMP, WebP, GIF or TIFF picture") from None
    except (OSError, SyntaxError, EOFError) as error:
        raise ValueError(f"the picture is damaged ({error})") from None


def _decode(content: bytes) -> Image.Image:
    if len(content) > MAX_BYTES:
        raise ValueError(f"the file is larger than {MAX_BYTES // 10**6} MB")
    if content[4:11] in (b"ftyphei", b"ftypmif"):
        with suppress(ImportError):  # there is no wheel for some computers
            from pi_heif import HeifImageFile

            return HeifImageFile(BytesIO(content))
        raise ValueError("reading HEIC needs the pi-heif package; install it, or save the picture as JPEG")
    image = Image.open(BytesIO(content), formats=FORMATS)
    if image.width * image.height <= MAX_PIXELS:
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # a JPEG can be decoded at a fraction of its size
    return image


def _from_array(picture: Any) -> Image.Image:
    """Grey or colour, with the channels first or last, and on any scale."""
    given = np.asarray(picture.detach().cpu().float() if hasattr(picture, "detach") else picture)
    if given.dtype.kind not in "buif" or not np.isfinite(given).all():
        raise ValueError("a picture must be a path, a binary file, bytes, a Pillow image or finite numbers")
    values = given.squeeze() if given.ndim > 2 else given
    if values.ndim == 3 and values.shape[2] > 4 and not _is_batch(values):
        values = np.moveaxis(values, 0, 2)
    if values.ndim < 2 or values.shape[2:] not in ((), (3,), (4,)) or values.size == 0:
        raise ValueError(f"pass one picture at a time, as (H, W), (H, W, C) or (C, H, W), not {given.shape}")
    if values.dtype != np.uint8:
        values = values.astype(float) - min(values.min(), 0)
        values = np.rint(values * 255 / (values.max() or 1)).astype(np.uint8)
    return Image.fromarray(values)


def _is_batch(planes: Array) -> bool:
    """Three MNIST digits have the shape of one colour picture. But its channels would all show one digit."""
    if planes.shape not in ((3, 28, 28), (4, 28, 28)):
        return False
    first, second, *_ = np.linalg.svdvals([plane.ravel() - plane.mean() for plane in planes.astype(float)])
    return bool(second > first / 6)


def _plain(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(TOO_MANY_PIXELS)
    image = ImageOps.exif_transpose(image)  # a copy, so the caller's image is left alone
    if image.mode[0] in "IF":  # Pillow's own conversion would clip 16-bit greys to white
        image = _from_array(np.asarray(image))
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BILINEAR)
    return image
