"""A typed formula as a list of values and the gates that make them. The text is parsed, and never run."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple

LONGEST, MOST_GATES, MOST_INPUTS, LONGEST_NAME, LARGEST = 120, 8, 6, 4, 1e100
SPELLINGS = str.maketrans(
    {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "²": "**2", "³": "**3"}
)
EXAMPLE = "such as p = a * b; E = tanh(p) + a"


class Gate(NamedTuple):
    sign: str
    pattern: str  # how it is written, with a {} for each input
    forward: Callable[..., float]
    slopes: Callable[..., tuple[float, ...]]  # given the result and then the inputs


def _call(name: str, forward: Callable[[float], float], slope: Callable[[float, float], float]) -> Gate:
    return Gate(name, name + "({})", forward, lambda z, a: (slope(z, a),))


def _power(n: float) -> Gate:
    sign = f"^{n:g}".replace("-", "−")
    return Gate(sign, "{}" + sign, lambda a: math.pow(a, n), lambda z, a: (n and n * math.pow(a, n - 1),))


MINUS = Gate("−", "−{}", lambda a: -a, lambda z, a: (-1,))
OPERATORS: dict[type, Gate] = {
    ast.Add: Gate("+", "{} + {}", lambda a, b: a + b, lambda z, a, b: (1, 1)),
    ast.Sub: Gate("−", "{} − {}", lambda a, b: a - b, lambda z, a, b: (1, -1)),
    ast.Mult: Gate("×", "{} × {}", lambda a, b: a * b, lambda z, a, b: (b, a)),
    ast.Div: Gate("÷", "{} ÷ {}", lambda a, b: a / b, lambda z, a, b: (1 / b, -z / b)),
}
FUNCTIONS = {
    "max": Gate("max", "max({}, {})", max, lambda z, a, b: (float(a >= b), float(a < b))),
    "relu": _call("relu", lambda a: max(a, 0.0), lambda z, a: float(a > 0)),
    "tanh": _call("tanh", math.tanh, lambda z, a: 1 - z * z),
    "sigmoid": _call("σ", lambda a: (1 + math.tanh(a / 2)) / 2, lambda z, a: z * (1 - z)),
    "exp": _call("exp", math.exp, lambda z, a: z),
    "log": _call("log", math.log, lambda z, a: 1 / a),
}
KNOWN = f"The gates are + − * / ^ and {', '.join(FUNCTIONS)}."


class Value(NamedTuple):
    name: str  # empty for a constant
    gate: Gate | None = None
    inputs: tuple[int, ...] = ()  # places in the list, all earlier than its own
    constant: float = 0.0


class Formula:
    """`values` ends with the result. Text that cannot be used raises a ValueError that says why."""

    def __init__(self, text: str) -> None:
        statements = _statements(text)
        taken = {node.id for line in statements for node in ast.walk(line) if isinstance(node, ast.Name)}
        self._spare = (f"v{n}" for n in count(1) if f"v{n}" not in taken)
        self.values: list[Value] = []
        for line in statements:
            match line:
                case ast.Assign([ast.Name(name)], right):
                    self._define(name, right)
                case ast.Expr(right) if line is statements[-1]:
                    self._define(next(self._spare) if "E" in taken else "E", right)
                case _:
                    raise ValueError(f"Give each part one name, and put ; between the parts, {EXAMPLE}.")
        used = {place for value in self.values for place in value.inputs}
        if unused := [value.name for place, value in enumerate(self.values[:-1]) if place not in used]:
            raise ValueError(f"{self.values[-1].name} does not use {unused[0]}. Use it, or leave it out.")
        self.gates = [place for place, value in enumerate(self.values) if value.gate]
        self.inputs = [value.name for value in self.values if value.name and not value.gate]
        if len(self.gates) > MOST_GATES:
            raise ValueError(f"That has {len(self.gates)} gates, and the picture has room for {MOST_GATES}.")
        if not 0 < len(self.inputs) <= MOST_INPUTS:
            raise ValueError(f"Use from 1 to {MOST_INPUTS} inputs, with names such as a and b.")

    def _define(self, name: str, node: ast.expr) -> None:
        made = len(self.values)
        place = self._read(node, name)
        if place < made or not self.values[place].gate:
            raise ValueError(f"{name} needs at least one gate, {EXAMPLE}.")

    def _add(self, value: Value) -> int:
        if value.name in FUNCTIONS:
            raise ValueError(f"{value.name} is a gate, and needs brackets: {value.name}(a).")
        if len(value.name) > LONGEST_NAME:
            raise ValueError(f"{value.name} is too long for a name. Use up to {LONGEST_NAME} characters.")
        if value.name and any(value.name == other.name for other in self.values):
            raise ValueError(f"{value.name} already has a value. Give the new value a new name.")
        self.values.append(value)
        return len(self.values) - 1

    def _read(self, node: ast.expr, name: str = "") -> int:
        if (number := _number(node)) is not None:
            return self._add(Value("", constant=number))
        match node:
            case ast.Name(word):
                known = [place for place, value in enumerate(self.values) if value.name == word]
                return known[0] if known else self._add(Value(word))
            case ast.UnaryOp(ast.USub(), operand):
                gate, operands = MINUS, [operand]
            case ast.BinOp(left, ast.Pow(), right):
                if (power := _number(right)) is None:
                    raise ValueError("A power must be a plain number, as in a^2. For e^a, write exp(a).")
                gate, operands = _power(power), [left]
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                gate, operands = OPERATORS[type(sign)], [left, right]
            case ast.Call(ast.Name(word), operands, []) if word in FUNCTIONS:
                gate = FUNCTIONS[word]
                if len(operands) != (needed := gate.pattern.count("{}")):
                    raise ValueError(f"Write it as {word}({', '.join('ab'[:needed])}).")
            case ast.Call(called):
                raise ValueError(f"{ast.unparse(called)} is not a gate. To multiply, write *. {KNOWN}")
            case ast.Tuple():
                raise ValueError("Use a point for decimals, and ; between the parts.")
            case _:
                raise ValueError(f"{ast.unparse(node)} cannot be drawn. {KNOWN}")
        inputs = tuple(map(self._read, operands))
        return self._add(Value(name or next(self._spare), gate, inputs))

    def written(self, place: int) -> str:
        """How a gate makes its value: "a × b"."""
        _, gate, inputs, _ = self.values[place]
        parts = (self.values[i].name or f"{self.values[i].constant:g}".replace("-", "−") for i in inputs)
        return gate.pattern.format(*parts) if gate else ""

    def forward(self, given: Mapping[str, float]) -> tuple[list[float], list[tuple[float, ...]]]:
        """Each value, and its slopes along its inputs. Raises ValueError if one of them does not exist."""
        numbers: list[float] = []
        slopes = []
        for place, (name, gate, inputs, constant) in enumerate(self.values):
            read = [numbers[i] for i in inputs]
            try:
                numbers.append(gate.forward(*read) if gate else given.get(name, constant))
                slopes.append(gate.slopes(numbers[-1], *read) if gate else ())
                if not all(abs(number) < LARGEST for number in (numbers[-1], *slopes[-1])):
                    raise OverflowError
            except (ArithmeticError, ValueError) as error:
                why = "is too large" if isinstance(error, OverflowError) else "has no value, or no slope,"
                raise ValueError(f"{name} = {self.written(place)} {why} at these inputs.") from None
        return numbers, slopes


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            if number > 1e6:
                raise ValueError("Keep each number below a million.")
            return float(number)
        case ast.UnaryOp(ast.USub(), ast.Constant() as operand) if (size := _number(operand)) is not None:
            return -size
    return None


def _statements(text: str) -> list[ast.stmt]:
    if len(text) > LONGEST:
        raise ValueError(f"That has {len(text):,} characters. Keep it within {LONGEST}.")
    text = " ".join(text.translate(SPELLINGS).split()).strip("; ")
    if not text:
        raise ValueError(f"Type a formula, {EXAMPLE}.")
    if stranger := re.search(r"[^A-Za-z0-9_ .,;=()*/+-]", text):
        raise ValueError(f"A formula cannot hold {stranger[0]}. {KNOWN}")
    if text.count("(") != text.count(")"):
        raise ValueError("The brackets do not match.")
    if joined := re.search(r"\b(\d[\d.]*)(?![eE][+-]?\d) ?([A-Za-z])", text):
        raise ValueError(f"Write * for every product, as in {joined[1]} * {joined[2]}.")
    try:
        return ast.parse(text).body
    except SyntaxError as error:
        start = max((error.offset or 1) - 1, 0)
        where = f"at {text[start : start + 12]}" if text[start:] else "at its end"
        raise ValueError(f"The formula cannot be read {where}. Is a sign or a value missing?") from None
