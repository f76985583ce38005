"""A folder of pictures for each class."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lenetbook import parallel
from lenetbook.arrays import Array
from lenetbook.datasets.classes import listed, natural
from lenetbook.datasets.contents import Part, within_limit
from lenetbook.datasets.style import Style

MOST_PICTURES = 1_000_000
SAMPLE = 48  # pictures, on which the kind of the rest is judged
SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".heic", ".heif", ".bmp", ".webp", ".gif", ".tif", ".tiff"}
SUFFIXES |= {".avif", ".jp2", ".pbm", ".pgm", ".ppm"}  # these cannot be read, but must not vanish unremarked
LITTER = (".", "__MACOSX", "__pycache__", "@eaDir", "$RECYCLE", "~$", "lost+found", "System Volume")


def visible(folder: Path, is_dir: bool) -> list[Path]:
    """Its folders, or its files, in an order that is the same on every system."""
    with os.scandir(folder) as entries:
        names = [
            each.name for each in entries if each.is_dir() == is_dir and not each.name.startswith(LITTER)
        ]
    return [folder / name for name in sorted(names, key=natural)]


def subfolders(folder: Path) -> list[Path]:
    return visible(folder, is_dir=True)


def _pictures(folder: Path, depth: int) -> list[Path]:
    found = [path for path in visible(folder, is_dir=False) if path.suffix.lower() in SUFFIXES]
    for inner in subfolders(folder) if depth else []:
        found += _pictures(inner, depth - 1)
    return found


def classes(folder: Path, wrapped: bool = False) -> dict[Path, list[Path]]:
    """Each class's pictures. With `wrapped`, train/train/cat will do, as archives often unpack that way."""
    below = subfolders(folder)
    direct = {each: _pictures(each, 0) for each in below}
    count = sum(map(bool, direct.values()))
    only = [each for each in below if direct[each] or len(below) == 1]
    if count < 2 and len(only) == 1 and sum(bool(_pictures(each, 0)) for each in subfolders(only[0])) > count:
        return classes(only[0]) if wrapped else {}  # it is no class, but holds them
    if not count:
        return {}
    found = {}
    for each in below if count > 1 else filter(direct.get, below):
        if files := direct[each] + [path for inner in subfolders(each) for path in _pictures(inner, 2)]:
            found[each] = files
        if sum(map(len, found.values())) > MOST_PICTURES:
            raise ValueError(f"{folder} holds more than {MOST_PICTURES:,} pictures, which is the limit")
    return found


def as_part(folder: Path, found: dict[Path, list[Path]]) -> Part:
    labels = np.repeat([each.name for each in found], list(map(len, found.values())))
    return Part(folder, folder, lambda: labels, files=[path for files in found.values() for path in files])


def sample(files: Sequence[Path]) -> list[Array]:
    """Some pictures from all through the list. A bad one is passed over here, and named by `read`."""
    from lenetbook.digits import pictures

    found = []
    for place in np.unique(np.linspace(0, len(files) - 1, SAMPLE).astype(int)):
        try:
            found.append(pictures.load(files[place]))
        except (ValueError, OSError) as error:
            fault = f"{files[place]}: {_cause(error)}"
    if not found:
        raise ValueError(fault)
    return found


def read(part: Part, style: Style, skip_bad: bool) -> tuple[Array, Array]:
    """The images, and which of the files they came from."""
    from tqdm import tqdm

    from lenetbook.digits import pictures

    files = part.files
    within_limit(len(files) * int(np.prod(style.shape)), part.where)
    images, faults = np.zeros((len(files), *style.shape), np.uint8), {}

    def work(chunk: slice) -> None:
        for place in range(len(files))[chunk]:
            try:
                images[place] = style.prepare(np.asarray(pictures.opened(files[place])), labelled=True)
            except (ValueError, OSError) as error:
                faults[place] = f"{files[place]}: {_cause(error)}"
            bar.update()

    is_large = files[0].is_file() and files[0].stat().st_size > 100_000  # only then do threads gain anything
    bar = tqdm(total=len(files), unit=" pictures", delay=2, leave=False, disable=None)
    with bar, warnings.catch_warnings():  # the threads' own would undo each other's
        parallel.map_chunks(work, len(files), 1 if is_large else len(files))
    kept = np.setdiff1d(np.arange(len(files)), list(faults))
    if faults:
        which = listed((faults[place] for place in sorted(faults)), 10, "\n  ")
        summary = f"{len(faults):,} of the {len(files):,} pictures in {part.where}"
        if not skip_bad or not kept.size:
            raise ValueError(f"cannot use {summary}. Remove them, or ask for `skip_bad`:\n  {which}")
        warnings.warn(f"left out {summary}:\n  {which}", stacklevel=2)
    return images[kept] if faults else images, kept


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error
