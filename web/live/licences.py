"""The notices of the other people's software that the site serves."""

import json
import re
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from web.live import runtime, tools

EDITOR_PACKAGES = ("@codemirror/*", "@lezer/*", "@marijn/*", "crelt", "style-mod", "w3c-keyname")
MARKDOWN_PACKAGES = ("markdown-it", "@mdit/*", "entities", "linkify-it", "mdurl", "punycode.js", "uc.micro")
WHEEL_LICENCE = re.compile(r"(\w+)-([^/]+)\.dist-info/.*(licen[cs]e|copying)", re.IGNORECASE)


@dataclass(frozen=True)
class Notice:
    name: str
    source: str  # where its source code is
    text: str


def notices(python: Path) -> list[Notice]:
    """`python` is the built folder that holds the wheels."""
    pyodide = json.loads((runtime.PYODIDE / "package.json").read_bytes())["version"]
    cpython = json.loads((runtime.PYODIDE / "pyodide-lock.json").read_bytes())["info"]["python"]
    # Pyodide's npm package comes without either text.
    kept = tools.read(tools.HERE / "licences", "*.txt")
    texts = {
        (f"Pyodide {pyodide}", f"https://github.com/pyodide/pyodide/tree/{pyodide}"): [kept["pyodide.txt"]],
        (f"CPython {cpython}", f"https://github.com/python/cpython/tree/v{cpython}"): [kept["cpython.txt"]],
    }
    packs = [runtime.unpack(pack) for pack in sorted(python.glob("packages*.bin"))]
    for path, content in (entry for pack in packs for entry in pack.items()):
        if found := WHEEL_LICENCE.match(path):
            name, version = found.group(1, 2)
            texts.setdefault((f"{name} {version}", f"https://pypi.org/project/{name}/{version}/"), []).append(
                content
            )
    for name, source, packages in [
        ("CodeMirror", "https://codemirror.net/", EDITOR_PACKAGES),
        ("DOMPurify", "https://github.com/cure53/DOMPurify", ["dompurify"]),
        ("markdown-it", "https://github.com/markdown-it/markdown-it", MARKDOWN_PACKAGES),
        ("MathJax", "https://github.com/mathjax/MathJax", ["mathjax"]),
        ("reveal.js", "https://github.com/hakimel/reveal.js", ["reveal.js"]),
        ("marked, in reveal.js's notes", "https://github.com/markedjs/marked", ["marked"]),
        ("MiniSearch", "https://github.com/lucaong/minisearch", ["minisearch"]),
    ]:
        texts[name, source] = [*tools.read(tools.NODE_MODULES, *(f"{p}/LICENSE*" for p in packages)).values()]
    sphinx = distribution("sphinx").read_text("LICENSE.rst") or ""
    texts["Sphinx", "https://github.com/sphinx-doc/sphinx"] = [sphinx.encode()]
    return [Notice(*key, b"\n\n".join(dict.fromkeys(parts)).decode()) for key, parts in texts.items()]
