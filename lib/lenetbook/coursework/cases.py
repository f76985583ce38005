"""Read a `checks` block: its tests, and the code that the hidden ones share."""

import ast
from dataclasses import dataclass
from difflib import get_close_matches

from lenetbook.book.blocks import SourceError
from lenetbook.book.cells import syntax_tree

from .filling import running

TEST_FORM = "a test has one `@check(points=3)` or `@hidden(points=5)`, at the margin"


@dataclass(frozen=True)
class Test:
    name: str
    label: str
    points: float
    hidden: bool
    source: str  # a function of the notebook's variables
    allow: str = ""


def code_tests(code: str, first: int) -> tuple[list[Test], list[str]]:
    """A function under @check(...) or @hidden(...) is a test; the rest is for the hidden tests to use."""
    tests, helpers, tree = [], [], syntax_tree(code, first)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in tree.body:
        inside = [node]
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("check" | "hidden" as kind), []) as call]):
                with running(first + call.lineno - 1):
                    points, allow = _options(**{str(k.arg): ast.literal_eval(k.value) for k in call.keywords})
                source = "\n".join(code.split("\n")[call.lineno - 1 : node.end_lineno])
                label = ast.get_docstring(node) or node.name
                tests.append(Test(node.name, label, points, kind == "hidden", source, allow))
                inside = node.body
            case ast.FunctionDef(name, decorator_list=[]) if ast.get_docstring(node) and name not in used:
                raise SourceError(first + node.lineno - 1, f"nothing uses {name}, and {TEST_FORM}")
            case _:
                helpers.append(ast.unparse(node))
        for inner in (inner for statement in inside for inner in ast.walk(statement)):
            for decorator in getattr(inner, "decorator_list", []):
                written = ast.unparse(decorator)
                if "points" in written.lower() or get_close_matches(
                    written.partition("(")[0], ["check", "hidden"]
                ):
                    raise SourceError(first + decorator.lineno - 1, f"{TEST_FORM}, not `@{written}`")
    return tests, helpers


def _options(points: object = None, allow: object = "", **others: object) -> tuple[float, str]:
    if others or not isinstance(points, int | float) or points < 0 or not isinstance(allow, str):
        raise ValueError('a test takes `points=3`, which is 0 or more, and may take `allow="mlp optim"`')
    return points, allow
