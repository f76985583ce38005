"""Which files make a data set. Their names say which part they hold, and whether images or labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lenetbook.arrays import Array
from lenetbook.datasets import folders, idx, npz
from lenetbook.datasets.classes import listed
from lenetbook.datasets.contents import NoData, Part, Size, Stray, unpacked
from lenetbook.datasets.table import Table

DEEPEST, MOST_FOLDERS = 3, 2000  # how far a search goes below the folder that it was given
PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "validation"),
    **dict.fromkeys(["test", "testing", "t10k"], "test"),
}
ROLES = {
    **dict.fromkeys(["data", "x", "image", "img", "imgs", "images"], "images"),
    **dict.fromkeys(["y", "target", "targets", "label", "labels"], "labels"),
    **dict.fromkeys(["names", "classes"], "names"),
    **dict.fromkeys(["mapping", "classmap"], "mapping"),
}
FORMS = {"csv": "CSV", "tsv": "CSV", "npz": "npz", "npy": "npy"}
FORMS |= dict.fromkeys(["ubyte", "idx", "idx1", "idx3"], "IDX")


class Name(NamedTuple):
    """What a name says. emnist-letters-test-images-idx3-ubyte.gz has the key ("emnist", "letters")."""

    key: tuple[str, ...]
    part: str
    role: str
    form: str

    @classmethod
    def of(cls, name: str) -> "Name":
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
        part, role, form = (
            next((table[word] for word in reversed(words) if word in table), "")
            for table in (PARTS, ROLES, FORMS)
        )
        key = tuple(word for word in words if word not in {*PARTS, *ROLES, *FORMS, "gz", "txt"})
        return cls(key, part, role, form)


@dataclass
class Found:
    """A data set. A part that has no name is filed under ""."""

    where: Path
    form: str
    parts: dict[str, Part]
    key: tuple[str, ...] = ()
    mapping: Path | None = None  # a file of the classes' characters
    chosen: str | None = None  # the part of the file that was asked for

    @property
    def emnist(self) -> dict[int, str]:
        """Its characters, if the files have EMNIST's names. It comes as IDX files, and from Kaggle as CSV."""
        is_named = self.form in ("IDX", "CSV") and len(self.key) > 1 and self.key[0] == "emnist"
        return idx.EMNIST.get(self.key[1], {}) if is_named else {}


class Search:
    def __init__(self, size: Size | None = None, label: str | None = None) -> None:
        self.size, self.label = size, label
        self.passed_over: list[str] = []  # why, for the message if nothing is found
        self.visited = 0

    def find(self, path: Path) -> Found:
        """The one data set in a folder, or the one that a file belongs to."""
        if not path.exists():
            raise NoData(f"there is no file or folder {path}")
        found = self._in_folder(path, 0) if path.is_dir() else self._around(path)
        if len(found) > 1:
            places = listed(each.where for each in found)
            raise ValueError(f"{path} holds {len(found)} data sets; give one of these: {places}")
        if not found:
            raise NoData(
                listed(self.passed_over, 3, "; ")
                or f"{path} holds no data set: no folder of pictures for each class, no .npz or CSV "
                "of images, and no train-images-idx3-ubyte or the like"
            )
        return found[0]

    def _around(self, path: Path) -> list[Found]:
        """A file stands for those beside it whose names differ only in their part and role."""
        name = Name.of(path.name)
        name = name._replace(form=_form(path, name))
        home = path.parent.parent if _is_wrapper(path.parent) and name.form == "IDX" else path.parent
        files = {path: name}
        for other, its in _files(home).items():
            is_kin = (its.form, bool(its.part)) == (name.form, bool(name.part)) and its[1:3] != name[1:3]
            if its.key == name.key and (is_kin or its.role == "mapping"):
                files.setdefault(other, its)
        found = self._in_files(files, path)
        for each in found:
            held = [key for key, part in each.parts.items() if path in (part.where, part.labels_in)]
            each.chosen = held[0] if len(held) == 1 else None
        return found

    def _in_folder(self, folder: Path, depth: int) -> list[Found]:
        self.visited += 1
        if self.visited > MOST_FOLDERS:
            raise ValueError(
                f"searched {MOST_FOLDERS:,} folders, as far as {folder}; give the data set's own"
            )
        files = _files(folder)
        plain = {path: name for path, name in files.items() if not name.key and name.form in ("IDX", "")}
        if found := self._in_files(plain):  # MNIST's own names come before anything else
            return found[:1]
        below = folders.subfolders(folder)
        parts: dict[str, Part] = {}
        for each in below:
            if (part := Name.of(each.name).part) and (classes := folders.classes(each, wrapped=True)):
                if part in parts:
                    raise ValueError(
                        f"both {parts[part].where} and {each} look like the {part} part; move one"
                    )
                parts[part] = folders.as_part(each, classes)
        classes = {} if parts else folders.classes(folder)
        if classes and all(Name.of(each.name).part for each in classes):
            self.passed_over.append(f"the pictures in {listed(classes)} need a folder for each class")
        elif classes:
            parts[""] = folders.as_part(folder, classes)
        pictures = [Found(folder, "pictures", parts)] if parts else []
        if pictures and len(classes) != 1:
            return pictures
        found = self._in_files({path: name for path, name in files.items() if path not in plain})
        if not found and depth < DEEPEST:
            found = [
                each for inner in below if inner not in classes for each in self._in_folder(inner, depth + 1)
            ]
        return found or pictures

    def _in_files(self, files: dict[Path, Name], given: Path | None = None) -> list[Found]:
        groups: dict[tuple[object, ...], dict[Path, Name]] = defaultdict(dict)
        for path, name in files.items():
            if (name.form and name.role != "mapping") or path == given:
                groups[name.key, name.form.replace("npy", "npz"), bool(name.part)][path] = name
        found = []
        for group in groups.values():
            if each := self._gather(group, given):
                for path, name in files.items():
                    if name.role == "mapping" and name.key == each.key and path.suffix in (".txt", ".csv"):
                        each.mapping = path
                found.append(each)
        return found

    def _gather(self, group: dict[Path, Name], given: Path | None) -> Found | None:
        """Pair each part's images with its labels. Of packed and unpacked copies, the first is used."""
        arrays: dict[tuple[str, str], tuple[Path, Callable[[], Array]]] = {}
        for path, name in group.items():
            try:
                held = list(self._arrays(path, name))
            except ValueError as error:
                if path == given or (name.part and not isinstance(error, Stray)):
                    raise
                self.passed_over.append(str(error))
                continue
            for part, role, read in held:
                first, _ = arrays.setdefault((part, role), (path, read))
                is_copy = name.form == "IDX" or first.name in (path.name, path.name.removesuffix(".gz"))
                if not (given or is_copy):
                    raise ValueError(f"both {first} and {path} hold {role}; give the one that you mean")
        parts = {}
        for (part, role), (path, read) in arrays.items():
            other = {"images": "labels", "labels": "images"}.get(role)
            if other and (part, other) not in arrays:
                what = f"{part} {role}".strip()
                self.passed_over.append(f"{path} holds {what}, but no {other} go with them")
                if path == given and group[path].role:
                    return None
            elif role == "images":
                _, names = arrays.get((part, "names")) or arrays.get(("", "names")) or (None, None)
                parts[part] = Part(path, *arrays[part, "labels"], read, names)
        if not parts:
            return None
        where = (parts.get("train") or next(iter(parts.values()))).where
        return Found(where, group[where].form, parts, group[where].key)

    def _arrays(self, path: Path, name: Name) -> Iterator[tuple[str, str, Callable[[], Array]]]:
        """What a file holds: each array's part and role, and a function that reads it."""
        if name.form == "CSV":
            table = Table(path, self.size, self.label)
            yield name.part, "images", lambda: table.content[0]
            yield name.part, "labels", lambda: table.content[1]
        elif name.form != "npz":
            if not name.role:
                raise Stray(f"the name of {path} must say whether it holds images or labels")
            yield name.part, name.role, partial(idx.read if name.form == "IDX" else npz.read, path)
        else:
            entries = npz.entries(path)
            named = {entry: Name.of(entry) for entry in entries}
            if len(entries) == 1 and name.role:
                named = {entries[0]: name}
            elif entries == ["arr_0", "arr_1"]:  # np.savez(file, images, labels)
                named = {"arr_0": Name.of("images"), "arr_1": Name.of("labels")}
            if "format_version" in entries or not any(its.role for its in named.values()):
                raise Stray(
                    f"{path} has no arrays called images and labels, or x and y, but: {listed(entries)}"
                )
            for entry, its in sorted(named.items(), key=lambda item: (len(item[1].key), item[0] == "data")):
                if its.role:
                    yield its.part or name.part, its.role, partial(npz.read, path, entry)


def _files(folder: Path) -> dict[Path, Name]:
    """Those that may hold data, unpacked copies first. Some programs unpack each into a folder of its own."""
    inner = [each for each in folders.subfolders(folder) if _is_wrapper(each)]
    files = {}
    for path in (path for each in (folder, *inner) for path in folders.visible(each, is_dir=False)):
        if path.suffix.lower() not in folders.SUFFIXES | {".zip"}:
            name = Name.of(path.name)
            if not name.form and name.part and name.role:  # train-images.gz
                with suppress(ValueError, OSError), unpacked(path) as file:
                    name = name._replace(form="IDX" if file.read(3) == idx.MAGIC else "")
            if name.form or name.role == "mapping":
                files[path] = name
    return files


def _is_wrapper(folder: Path) -> bool:
    name = Name.of(folder.name)
    return bool(name.part and (name.role or name.form or not name.key))


def _form(path: Path, name: Name) -> str:
    """A file that was asked for by name is known by how it starts."""
    with unpacked(path) as file:
        start = file.read(6)
    if start[:2] == b"PK" and not npz.entries(path):
        raise ValueError(f"{path} is a zip archive or a workbook; unpack it, or save its sheet as CSV")
    if path.suffix.lower() in folders.SUFFIXES:
        raise ValueError(f"{path} is one picture; give the folder that holds a folder for each class")
    starts = {b"PK": "npz", np.lib.format.MAGIC_PREFIX: "npy", idx.MAGIC: "IDX"}
    return next((form for magic, form in starts.items() if start.startswith(magic)), name.form or "CSV")
