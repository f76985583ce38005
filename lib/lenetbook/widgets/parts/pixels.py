"""Arrays as SVG images. Zero is transparent, so one image suits light and dark pages.

The PNG is put together here because Pillow is not available in the browser.
"""

import struct
import zlib
from base64 import b64encode
from typing import Any

import numpy as np

from lenetbook import palette
from lenetbook.widgets.parts.markup import tag

LEVELS = 24  # shades on each side of zero


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def _scale(negative: str, positive: str) -> bytes:
    colours = bytes.fromhex(negative[1:] * LEVELS + positive[1:] * (LEVELS + 1))
    opacity = bytes(255 * abs(level) // LEVELS for level in range(-LEVELS, LEVELS + 1))
    return _chunk(b"PLTE", colours) + _chunk(b"tRNS", opacity)


DIVERGING = _scale(palette.NEGATIVE, palette.POSITIVE)
INK = _scale("#111111", "#111111")


def full_scale(values: np.ndarray, limit: float | None = None) -> float:
    """The value that gets the strongest colour: `limit`, or else the largest magnitude present."""
    return limit or float(np.abs(values).max(initial=0)) or 1.0


def image(
    values: np.ndarray, limit: float | None = None, ink: bool = False, smooth: bool = False, **place: Any
) -> str:
    """An SVG <image> of a 2-D array, placed by x, y, width and height. `ink` draws in black."""
    rows, columns = values.shape
    lines = np.zeros((rows, 1 + columns), np.uint8)  # each line starts with "no filter"
    lines[:, 1:] = np.rint(np.clip(values / full_scale(values, limit), -1, 1) * LEVELS + LEVELS)
    png = (
        b"\x89PNG\r\n\x1a\n"
        + _chunk(b"IHDR", struct.pack(">IIBBBBB", columns, rows, 8, 3, 0, 0, 0))
        + (INK if ink else DIVERGING)
        + _chunk(b"IDAT", zlib.compress(lines.tobytes(), 1))
        + _chunk(b"IEND", b"")
    )
    style = " ".join(["lw-ink"] * ink + ["lw-smooth"] * smooth) or None
    element = f'image href="data:image/png;base64,{b64encode(png).decode()}"'
    return tag(element, class_=style, preserveAspectRatio="none", **place)
