"""Imports run one way, as docs/architecture.md says."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SECTION = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").split("## Which way")[1]
ROWS = [re.findall(r"`(\w+)`", cell) for cell in re.findall(r"(?m)^\| (`[^|]+)", SECTION.split("\n## ")[0])]


def depth(module):
    part = module.removeprefix("lenetbook.").partition(".")[0]
    return next((number for number, row in enumerate(ROWS) if part in row), len(ROWS))


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (package + alias.name for alias in node.names)


def test_no_module_imports_one_from_a_higher_row():
    assert depth("web") < depth("lenetbook.cli") < depth("lenetbook.exercises") < depth("lenetbook.network")
    paths = [path for path in (ROOT / "lib").rglob("*.py") if path.stem != "__main__"]
    upwards = [
        f"{module} imports {other}"
        for path in paths
        for module in [".".join(path.relative_to(ROOT / "lib").with_suffix("").parts)]
        for other in imported(path)
        if depth(other) < depth(module)
    ]
    assert paths and not upwards
