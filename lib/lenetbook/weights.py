"""The weights file: an .npz archive without pickles. docs/library.md describes it."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from lenetbook.architecture import C3_MASK, PARAMETER_SHAPES
from lenetbook.arrays import Params
from lenetbook.files import FilePath, write_atomically

FORMAT_VERSION = 1
LARGEST_FILE = 10_000_000  # bytes, unpacked; 60,000 parameters need far fewer


def check(params: Params) -> None:
    """Raise ValueError unless these are the parameters of a LeNet-5."""
    for name, shape in PARAMETER_SHAPES.items():
        if name not in params:
            raise ValueError(f"{name} is missing")
        if params[name].shape != shape:
            raise ValueError(f"{name} has the shape {params[name].shape}, but LeNet-5 needs {shape}")
        if params[name].dtype.kind != "f":
            raise ValueError(f"{name} holds {params[name].dtype}, not floating-point numbers")
        if not np.isfinite(params[name]).all():
            raise ValueError(f"{name} holds NaN or infinity, as after training that diverged")
    if (params["C3.weight"] * ~C3_MASK).any():
        raise ValueError("C3.weight has kernels outside Table I, where it must be zero")


def save(path: FilePath, params: Params, info: dict[str, Any]) -> None:
    """Write the parameters, with a note of how they were made."""
    check(params)
    entries: dict[str, Any] = {"format_version": FORMAT_VERSION, "info": json.dumps(info), **params}
    archive = io.BytesIO()
    np.savez_compressed(archive, **entries)
    write_atomically(path, archive.getvalue())


def load(path: FilePath) -> tuple[Params, dict[str, Any]]:
    """Read the parameters and the note, or say what is wrong with the file."""
    with Path(path).open("rb") as file:
        try:
            if file.read(2) != b"PK":
                raise ValueError("it is not an .npz archive")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                return _unpack(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, SyntaxError, TokenError):
            raise ValueError(f"cannot load weights from {path}: the file is truncated or damaged") from None
        except ValueError as error:
            raise ValueError(f"cannot load weights from {path}: {error}") from None


def _unpack(archive: Any) -> tuple[Params, dict[str, Any]]:
    if "format_version" not in archive:
        raise ValueError("it has no format_version, so it is not a lenetbook weights file")
    if sum(entry.file_size for entry in archive.zip.infolist()) > LARGEST_FILE:
        raise ValueError(f"it unpacks to more than {LARGEST_FILE:,} bytes, too much for LeNet-5")
    version = archive["format_version"].tolist()
    if version != FORMAT_VERSION:
        raise ValueError(
            f"it has format version {version} and this lenetbook reads version {FORMAT_VERSION}; "
            "a newer file needs a newer lenetbook"
        )
    params = {name: archive[name] for name in PARAMETER_SHAPES if name in archive}
    check(params)
    return params, json.loads(str(archive.get("info", "{}")))
