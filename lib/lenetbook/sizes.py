"""Sizes, parameters, connections and receptive fields of any stack of layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from math import prod
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

Pair = int | tuple[int, int]  # one number for both directions, or (down, across)
Shape = tuple[int, ...]  # (maps, height, width), or (units,) after a dense layer


def pair(value: Pair) -> tuple[int, int]:
    """(down, across)."""
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        raise ValueError(f"expected one number or a pair (down, across), not {value}")
    return value[0], value[1]


def output_size(size: int, kernel: int, stride: int = 1, padding: int = 0, dilation: int = 1) -> int:
    """How many places a window can take along one side of its input."""
    _at_least(1, size=size, kernel=kernel, stride=stride, dilation=dilation)
    _at_least(0, padding=padding)
    span = dilation * (kernel - 1) + 1
    room = size + 2 * padding - span
    if room < 0:
        dilated = f" (dilated to {span})" if span != kernel else ""
        raise ValueError(
            f"a kernel of size {kernel}{dilated} does not fit an input of size {size}; "
            f"pad by at least {(span - size + 1) // 2}"
        )
    return room // stride + 1


def _at_least(least: int, **values: Any) -> None:
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")


class Axis(NamedTuple):
    """How a window moves in one direction."""

    kernel: int
    stride: int
    padding: int = 0
    dilation: int = 1

    @property
    def span(self) -> int:
        return self.dilation * (self.kernel - 1) + 1


def _axes(shape: Shape, *settings: Pair) -> list[Axis]:
    if len(shape) != 3:
        raise ValueError("a window needs maps to slide over, but it follows a dense layer")
    return [Axis(*values) for values in zip(*map(pair, settings), strict=True)]


def _maps(maps: int, shape: Shape, axes: list[Axis]) -> Shape:
    return maps, *(output_size(size, *axis) for size, axis in zip(shape[1:], axes, strict=True))


@dataclass(frozen=True)
class Conv:
    """A convolution. `table` (input maps, output maps) says which kernels exist; by default all do."""

    maps: int
    kernel: Pair
    stride: Pair = 1
    padding: Pair = 0
    dilation: Pair = 1
    table: Any = None
    name: str = "convolution"

    def axes(self, shape: Shape) -> list[Axis]:
        return _axes(shape, self.kernel, self.stride, self.padding, self.dilation)

    def count(self, shape: Shape) -> tuple[Shape, int, int]:
        """The output's shape, the parameters and the connections, for an input of this shape."""
        _at_least(1, maps=self.maps)
        output = _maps(self.maps, shape, self.axes(shape))
        kernels = shape[0] * self.maps
        if self.table is not None:
            if np.shape(self.table) != (shape[0], self.maps):
                raise ValueError(f"the table must be {shape[0]} x {self.maps}, not {np.shape(self.table)}")
            kernels = int(np.count_nonzero(self.table))
        parameters = kernels * prod(pair(self.kernel)) + self.maps
        return output, parameters, parameters * prod(output[1:])


@dataclass(frozen=True)
class Pool:
    """Average or max pooling: no parameters, no bias. The stride defaults to the kernel."""

    kernel: Pair = 2
    stride: Pair | None = None
    padding: Pair = 0
    dilation: Pair = 1
    name: str = "pooling"

    def axes(self, shape: Shape) -> list[Axis]:
        stride = self.kernel if self.stride is None else self.stride
        return _axes(shape, self.kernel, stride, self.padding, self.dilation)

    def count(self, shape: Shape) -> tuple[Shape, int, int]:
        output = _maps(shape[0], shape, self.axes(shape))
        return output, 0, prod(output) * prod(pair(self.kernel))


@dataclass(frozen=True)
class Subsample(Pool):
    """The paper's subsampling: pooling with a coefficient and a bias for each map."""

    name: str = "subsampling"

    def count(self, shape: Shape) -> tuple[Shape, int, int]:
        output, _, connections = super().count(shape)
        return output, 2 * shape[0], connections + prod(output)


@dataclass(frozen=True)
class Dense:
    """Every unit reads every input and a bias."""

    units: int
    name: str = "dense"

    def axes(self, shape: Shape) -> list[Axis]:
        return [Axis(size, 1) for size in shape[1:] or (1, 1)]  # one window, as large as the input

    def count(self, shape: Shape) -> tuple[Shape, int, int]:
        _at_least(1, units=self.units)
        parameters = (prod(shape) + 1) * self.units
        return (self.units,), parameters, parameters


@dataclass(frozen=True)
class RBF(Dense):
    """Distances to fixed prototypes: connections, but no bias and nothing to learn."""

    name: str = "RBF"

    def count(self, shape: Shape) -> tuple[Shape, int, int]:
        output, _, connections = super().count(shape)
        return output, 0, connections - self.units


Layer = Conv | Pool | Dense


class Row(NamedTuple):
    """One layer's line in a summary."""

    name: str
    shape: Shape
    parameters: int
    connections: int
    field: tuple[int, ...]  # the height and width of the input that one unit depends on
    jump: tuple[int, ...]  # how many input pixels apart neighbouring units' fields are


def rows(shape: Shape, layers: Sequence[Layer]) -> Iterator[Row]:
    """Yield each layer's row in turn. The first layer that does not fit raises ValueError."""
    if len(shape) not in (1, 3):
        raise ValueError(f"the input must be (maps, height, width) or (units,), not {shape}")
    for size in shape:
        _at_least(1, size=size)
    field, jump = [1, 1], [1, 1]
    for layer in layers:
        try:
            axes = layer.axes(shape)
            shape, parameters, connections = layer.count(shape)
        except ValueError as error:
            raise ValueError(f"{layer.name}: {error}") from None
        for direction, axis in enumerate(axes):
            field[direction] += (axis.span - 1) * jump[direction]
            jump[direction] *= axis.stride
        yield Row(layer.name, shape, parameters, connections, tuple(field), tuple(jump))


def footprints(shape: Shape, layers: Sequence[Layer], row: int, column: int) -> list[tuple[range, ...]]:
    """The (rows, columns) of each layer's input that one unit of the last layer depends on.

    The first entry is on the network's input. With padding, a range may reach past the edge.
    """
    inputs = [shape, *(line.shape for line in rows(shape, layers))][:-1]
    result: list[tuple[range, ...]] = []
    units: tuple[range, ...] = (range(row, row + 1), range(column, column + 1))
    for layer, layer_input in zip(reversed(layers), reversed(inputs), strict=True):
        units = tuple(map(_read_by, units, layer.axes(layer_input)))
        result.insert(0, units)
    return result


def _read_by(units: range, axis: Axis) -> range:
    first, last = (unit * axis.stride - axis.padding for unit in (units[0], units[-1]))
    return range(first, last + axis.span)


@dataclass(frozen=True)
class Summary:
    """A stack's rows and totals. It shows as a table, and summary["C3"] is one row."""

    rows: tuple[Row, ...]

    @property
    def parameters(self) -> int:
        return sum(row.parameters for row in self.rows)

    @property
    def connections(self) -> int:
        return sum(row.connections for row in self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, name: str) -> Row:
        return {row.name: row for row in self.rows}[name]

    def _cells(self) -> list[list[str]]:
        cells = [["Layer", "Output", "Parameters", "Connections", "Receptive field"]]
        for row in self.rows:
            shape, field = ("×".join(map(str, sides)) for sides in (row.shape, row.field))
            cells.append([row.name, shape, f"{row.parameters:,}", f"{row.connections:,}", field])
        return [*cells, ["Total", "", f"{self.parameters:,}", f"{self.connections:,}", ""]]

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self._cells(), strict=True)]
        lines = ("  ".join(map(str.rjust, line, widths)).rstrip() for line in self._cells())
        return "\n".join(lines).replace("×", "x")  # safe on any console

    def _repr_html_(self) -> str:
        def line(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        head, *body = self._cells()
        lines = "".join(line(cells, "td") for cells in body)
        return f'<table class="dataframe"><thead>{line(head, "th")}</thead><tbody>{lines}</tbody></table>'


def summarise(shape: Shape, layers: Sequence[Layer]) -> Summary:
    """The table for a stack of layers on an input of this shape."""
    return Summary(tuple(rows(shape, layers)))
