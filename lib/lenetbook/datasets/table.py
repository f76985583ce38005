"""A CSV with an image on each row: its label, its pixels, and perhaps the row's number."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lenetbook.arrays import Array
from lenetbook.datasets.classes import listed, natural, tidy
from lenetbook.datasets.contents import Size, Stray, Unreadable, row_shape, unpacked, within_limit

LONGEST_LINE = 10_000_000
LEAST_CELLS = 16  # a shorter line above the data is a title
LABELS = {"label", "labels", "class", "target", "y", "digit", "letter", "character", "category"}
MISSING = re.compile(r"nan|n/?a|null|#\w.*", re.IGNORECASE)
ROW_NUMBERS = {"", "unnamed: 0", "index", "id", "imageid", "image_id", "row"}


class Table:
    """Making one reads only the first lines, to find the delimiter and which columns are pixels."""

    def __init__(self, path: Path, size: Size | None = None, label: str | None = None) -> None:
        self.path, self.label, self.line = path, label, 0
        with closing(self._lines()) as lines:
            for line in islice(lines, 20):
                self.delimiter = _delimiter(line)
                if len(top := self._cells(line)) >= LEAST_CELLS and sum(map(bool, top)) > len(top) / 2:
                    break
            else:
                raise Stray(f"{path} is not a table with an image's pixels on each row")
        self.width = len(top)
        while not top[-1]:  # a spreadsheet may add empty columns
            top.pop()
        self.heading = [cell.casefold() for cell in top] if _is_heading(top) else None
        self.start = self.line + bool(self.heading)  # the first line of data
        self.used = len(top)
        self.extra = self._named_extras(size) or self._unnamed_extras(top, size)

    def _lines(self) -> Generator[str, None, None]:
        """Those that hold anything. `line` is the number of the latest."""
        with unpacked(self.path) as file, TextIOWrapper(file, "utf-8-sig") as text:  # type: ignore[type-var]
            total = 0
            try:
                for self.line, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), start=1):
                    within_limit(total := total + len(line), self.path)
                    if len(line) == LONGEST_LINE:
                        raise Unreadable(f"{self.path} has a line of over {LONGEST_LINE:,} characters")
                    if line.lstrip(',;\t| "\n'):
                        yield line
            except UnicodeDecodeError:
                raise Unreadable(f'{self.path} is not UTF-8 text: save it again, as "CSV UTF-8"') from None

    def _cells(self, line: str) -> list[str]:
        line = line.strip() if self.delimiter == " " else line
        try:
            return list(map(tidy, next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))))
        except csv.Error:
            raise Stray(f"{self.path} is not a table with an image's pixels on each row") from None

    def _named_extras(self, size: Size | None) -> list[int]:
        """The columns that are not pixels. Pixels' headings differ only in their numbers."""
        stems = list(map(_stem, self.heading or []))
        counts = Counter(stems)
        extra = [place for place, stem in enumerate(stems) if counts[stem] < 4]
        if not extra or not row_shape(self.used - len(extra), size):
            return []
        assert self.heading
        if not self.label and all(self.heading[place] in ROW_NUMBERS for place in extra):
            raise Stray(f"{self.path} has pixels, but no column of labels")
        return extra

    def _unnamed_extras(self, top: list[str], size: Size | None) -> list[int]:
        """The first and the last are both given: what they hold will say which is the label."""
        self.heading = None
        for count in (1, 2):
            if row_shape(self.used - count, size):
                return [*range(count), self.used - 1]
        if row_shape(self.used, size):
            raise Stray(f"{self.path} has pixels, but no column of labels")
        pixels = "a square of pixels; give the height and width as `size`"
        pixels = "{}x{} pixels".format(*size) if size else pixels
        raise Stray(f"the {self.used:,} columns of {self.path} are not a label and {pixels}")

    @cached_property
    def content(self) -> tuple[Array, Array]:
        """Rows of pixels, and their labels."""
        rows = self._rows()
        text = {place: rows[f"text {place}"].astype(str) for place in self.extra}
        pixels = [rows[name] for name in rows.dtype.names if name.startswith("pixels")]
        if self.heading:
            chosen = self._named_label(self.heading)
        else:
            chosen, other = self._unnamed_label(text, pixels[0])
            column = _numbers(text[other])
            if (bad := np.flatnonzero(np.isnan(column))).size:
                raise ValueError(f"image {bad[0] + 1:,} of {self.path} has no pixel in column {other + 1:,}")
            column = column[:, None].astype(np.uint8 if np.isin(column, range(256)).all() else np.float32)
            pixels.insert(1 if other > chosen else 0, column)
        return self._in_order(np.hstack(pixels)), self._labels(np.strings.strip(text[chosen]))

    def _in_order(self, pixels: Array) -> Array:
        """Sorting columns by their headings puts pixel10 before pixel2."""
        names = [name for place, name in enumerate(self.heading or []) if place not in self.extra]
        if len(set(map(_stem, names))) != 1 or names == sorted(names, key=natural):
            return pixels
        return pixels[:, sorted(range(len(names)), key=lambda place: natural(names[place]))]

    def _labels(self, cells: Array) -> Array:
        """Numbers, or else text. Among numbers, a lone word or a mark for a missing value is no class."""
        values = _numbers(cells)
        words = np.flatnonzero(np.isnan(values))
        for place in words:
            cell = str(cells[place])
            if not cell or (len(words) < len(cells) and (len(words) == 1 or MISSING.fullmatch(cell))):
                raise ValueError(f"image {place + 1:,} of {self.path} has no label, but {cell!r}")
        return cells if len(words) else values

    def _rows(self) -> Any:
        """NumPy parses them: as bytes, which is quickest, or else as floats."""
        latest = ""

        def data(has_decimal_commas: bool) -> Iterator[str]:
            nonlocal latest
            for latest in self._lines():
                if self.line >= self.start:
                    yield re.sub(r",(?=\d)", ".", latest) if has_decimal_commas else latest

        options: dict[str, Any] = {"delimiter": self.delimiter.strip(" ") or None, "quotechar": '"'}
        for kind in ("u1", "f4"):
            lines = data(kind == "f4" and self.delimiter != ",")
            try:
                with warnings.catch_warnings(action="error"):  # an older NumPy only warns as it rounds
                    return np.loadtxt(lines, self._columns(kind), comments=None, ndmin=1, **options)
            except UserWarning:
                raise ValueError(f"{self.path} has a heading, but no rows") from None
            except Unreadable:
                raise
            except (ValueError, DeprecationWarning):
                continue
        raise ValueError(f"line {self.line:,} of {self.path} {self._fault(self._cells(latest))}")

    def _columns(self, kind: str) -> list[Any]:
        """The fields of a row: runs of pixels, and single columns of text."""
        columns: list[Any] = []
        start = 0
        for place in [*self.extra, *range(self.used, self.width + 1)]:
            columns += [(f"pixels {start}", kind, (place - start,))] * (place > start)
            columns += [(f"text {place}", object)] * (place < self.width)
            start = place + 1
        return columns

    def _fault(self, cells: list[str]) -> str:
        if len(cells) != self.width:
            return f"has {len(cells):,} values, where the first has {self.width:,}"
        for place, cell in enumerate(cells[: self.used]):
            if place not in self.extra and np.isnan(_number(cell)):
                return f"has {cell[:20]!r} in column {place + 1:,}, where a pixel should be"
        return "is not a row of numbers"

    def _named_label(self, heading: list[str]) -> int:
        names = {heading[place]: place for place in self.extra}
        others = [name for name in names if name not in ROW_NUMBERS]
        if self.label:
            ends = {"first": others[0], "last": others[-1]} if others else {}
            wanted = tidy(self.label).casefold()
            found = [name for name in (wanted, ends.get(wanted)) if name in names][:1]
        else:
            found = others if len(others) == 1 else [name for name in others if name in LABELS]
        if len(found) != 1:
            raise ValueError(
                f"which column of {self.path} holds the classes? Give one of {listed(names)} as `label`"
            )
        return names[found[0]]

    def _unnamed_label(self, text: dict[int, Array], middle: Array) -> tuple[int, int]:
        """Of the two ends, the label and then the pixel."""
        *numbering, first, last = self.extra
        if numbering and len(set(text[0])) < len(text[0]):
            raise ValueError(
                f"{self.path} has two columns besides its pixels; give it a heading with `label` in it"
            )
        ends = {"first": (first, last), "last": (last, first)}
        if self.label:
            if self.label not in ends:
                raise ValueError(
                    f'no heading in {self.path} is {self.label!r}; `label` may be "first" or "last"'
                )
            return ends[self.label]
        beside = middle[:, 0], middle[:, -1]
        found = [
            pair for pair, pixel in zip(ends.values(), beside, strict=True) if _is_label(text[pair[0]], pixel)
        ]
        if len(found) != 1:
            raise ValueError(
                f'is the label the first or the last column of {self.path}? Give `label` as "first" or "last"'
            )
        return found[0]


def _delimiter(line: str) -> str:
    """The commonest. With decimal commas there are as many of those, so a comma counts for less."""
    likeliest = max(",;\t|", key=lambda mark: line.count(mark) / (3 if mark == "," else 1))
    return likeliest if line.count(likeliest) >= LEAST_CELLS - 1 else " "


def _stem(heading: str) -> str:
    return re.sub(r"\d+", "0", heading)


def _number(cell: str) -> float:
    """NaN for text."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def _numbers(cells: Iterable[str]) -> Array:
    return np.fromiter(map(_number, cells), float)


def _is_heading(cells: list[str]) -> bool:
    """Mostly words, or the 0, 1, 2, ... that pandas writes for columns that have no names."""
    values = _numbers(cell or "0" for cell in cells)
    return bool(np.isnan(values).mean() > 0.5 or (np.diff(values[2:-2]) == 1).all())


def _is_label(column: Array, beside: Array) -> bool:
    """A pixel is like the one beside it, and a row's number only ever rises. A label is neither."""
    values = _numbers(column)
    if np.isnan(values).mean() > 0.5:
        return True
    values = np.nan_to_num(values)
    apart, by_chance = abs(values - beside).mean(), abs(np.sort(values) - np.sort(beside)[::-1]).mean()
    is_pixel = np.mean(values == beside) > 0.8 or apart < by_chance / 3 or bool((values % 1).any())
    is_number = len(values) > 100 and (np.diff(values) > 0).all()
    return bool(np.ptp(values) and not is_pixel and not is_number)
