"""Chapter 0: what NumPy makes of two shapes, under + and under @."""

from math import prod

import numpy as np

from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.grid import numbers
from lenetbook.widgets.parts.markup import mark, panel, row, tag

SHAPES = {str(shape): shape for shape in [(3,), (4,), (1, 4), (3, 1), (2, 3), (3, 4), (4, 2)]}
Cell = tuple[int, int]
Working = list[str]  # the picture, then the lines of its readout


class Shapes(Widget):
    title = "Two shapes meet"

    def __init__(self) -> None:
        self.first: tuple[int, ...] = (3, 4)
        self.second: tuple[int, ...] = (4,)
        self.operator = "+"
        self.cell = (1, 2)
        super().__init__()

    def operand(self, name: str, values: np.ndarray, marked: list[Cell], shown: np.ndarray) -> str:
        """`values`, drawn as `shown`: any extra cells are the copies that broadcasting implies."""
        rows, columns = np.atleast_2d(values).shape
        copies = [(r, c) for r, c in np.ndindex(shown.shape) if r >= rows or c >= columns]
        grid = numbers(shown, f"The array {name}", decimals=0, cell=34, marked=marked, faint=copies)
        return panel(f"<b>{name}</b>, {values.shape}", grid)

    def result(self, values: np.ndarray, cell: Cell) -> str:
        def button(r: int, c: int) -> str:
            return self.option("cell", (r, c), f"Explain row {r}, column {c}")

        grid = numbers(np.atleast_2d(values), "The result", decimals=0, cell=44, marked=[cell], action=button)
        return panel(f"<b>A {self.operator} B</b>, {values.shape}", grid)

    def within(self, result: np.ndarray) -> Cell:
        rows, columns = np.atleast_2d(result).shape
        return min(self.cell[0], rows - 1), min(self.cell[1], columns - 1)

    def refusal(self, A: np.ndarray, B: np.ndarray, reason: str) -> Working:
        pictures = [self.operand(name, M, [], np.atleast_2d(M)) for name, M in (("A", A), ("B", B))]
        return [row(*pictures), f"<b>ValueError.</b> {reason}"]

    def add(self, A: np.ndarray, B: np.ndarray) -> Working:
        steps = []
        for axis, a, b in zip(("Rows", "Columns"), *(M.shape for M in np.atleast_2d(A, B)), strict=True):
            if a != b and 1 not in (a, b):
                return self.refusal(A, B, f"{axis}: {a} against {b}. They differ, and neither is 1.")
            outcome = "they match" if a == b else f"{'A' if a == 1 else 'B'} is repeated"
            steps.append(f"{axis}: {a} against {b}, so {outcome}.")
        cell = self.within(A + B)
        wide_A, wide_B = np.broadcast_arrays(*np.atleast_2d(A, B))
        pictures = self.operand("A", A, [cell], wide_A), self.operand("B", B, [cell], wide_B)
        total = f"{wide_A[cell]} + {wide_B[cell]} = {mark(str(wide_A[cell] + wide_B[cell]))}"
        return [row(*pictures, self.result(A + B, cell)), *steps, total]

    def multiply(self, A: np.ndarray, B: np.ndarray) -> Working:
        inner = A.shape[-1]
        if inner != len(B):
            return self.refusal(A, B, f"A's last size is {inner} and B's first is {len(B)}. They must match.")
        product = np.asarray(A @ B)
        cell = self.within(product)
        r, c = cell if B.ndim == 2 else (cell[1], 0)  # a result with one axis is drawn as a row
        in_A = [(r, i) for i in range(inner)]
        in_B = [(i, c) if B.ndim == 2 else (0, i) for i in range(inner)]
        flat_A, flat_B = np.atleast_2d(A, B)
        terms = " + ".join(f"{flat_A[a]}×{flat_B[b]}" for a, b in zip(in_A, in_B, strict=True))
        pictures = self.operand("A", A, in_A, flat_A), self.operand("B", B, in_B, flat_B)
        return [
            row(*pictures, self.result(product, cell)),
            f"A's last size and B's first are both {inner}. That axis is summed away.",
            f"{terms} = {mark(f'{np.atleast_2d(product)[cell]:,}')}",
        ]

    def draw(self) -> str:
        A = np.arange(1, 1 + prod(self.first)).reshape(self.first)
        B = np.arange(1, 1 + prod(self.second)).reshape(self.second) * 10
        controls = [
            self.choice("first", "Shape of A", SHAPES, menu=True),
            self.choice("operator", "Operator", ["+", "@"]),
            self.choice("second", "Shape of B", SHAPES, menu=True),
        ]
        picture, *lines = self.add(A, B) if self.operator == "+" else self.multiply(A, B)
        self.keep("cell", 0, 3)  # it outlasts a result that is too small for it
        return self.frame(tag("div", picture, style="min-height:132px"), controls, lines)
