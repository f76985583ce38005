"""Run part of a benchmark in the page's own Python, under Node."""

from pathlib import Path

from web.live import assets, verify


def call(file: str, function: str, *arguments: object) -> None:
    """Call a function of that file, which may import only what the page has. Pass on what it prints."""
    source = Path(file).read_text(encoding="utf-8")
    code = f"exec({source!r}, bench := dict(__name__='bench'))\nbench[{function!r}](*{arguments!r})"
    cell = {"id": "bench", "code": code, "kind": "cell", "runs": True, "varies": False}
    (answer,) = verify.call(assets.build(), [("rehearsal.rehearse", [[cell], False])])
    report = answer["value"]["cells"]["bench"]
    print("".join(event.get("text", "") for event in report["events"]), end="")
    if error := report["outcome"].get("error"):
        raise SystemExit(error)
