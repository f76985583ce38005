"""Chapter 23: how soon its code learns in the page's Python or, with --rates, which rate is best.

Errors are on the last 5,000 training digits, which no run reaches. The page's Python runs under Node.
"""

import sys
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

from lenetbook import LeNet5, mnist
from lenetbook.widgets.your_code import RUN, YourTraining

SEEDS, RATES = range(3), (0.0001, 0.0005, 0.001, 0.002)
VALIDATION, EVERY = 5_000, 500
ANSWERS = "tests/verdicts/answers/from-nothing.toml"


def solutions() -> str:
    """The chapter's first cell, its steps' solutions without their checks, and `first_weights`."""
    from lenetbook.book.source import chapter_files, code_cells, read

    (chapter,) = (path for path in chapter_files() if path.stem.startswith("23"))
    first, *others = (cell.source for cell in code_cells(read(chapter)))
    kept = [code for code in others if code.startswith(("@borrowed", "def first_weights"))]
    return "\n".join([first.partition("\nfor ")[0], *(code.partition("\ncheck(")[0] for code in kept)])


def validation_error(names: dict[str, Any], params: Any) -> float:
    held = (names[part][-VALIDATION:] for part in ("train_images", "train_labels"))
    return LeNet5.from_params(params).error_rate(*held)


def rates() -> None:
    names: dict[str, Any] = {}
    exec(solutions(), names)
    images, labels = (part[:RUN] for part in mnist.load("train"))
    print(f"Validation error after {RUN:,} digits, for each seed")
    for rate in RATES:
        trained = (names["train"](names["first_weights"](seed), images, labels, rate)[0] for seed in SEEDS)
        print(f"  {rate:<7}", *(f"{validation_error(names, params):6.1%}" for params in trained), flush=True)


def measure(names: dict[str, Any], seeds: range, to_the_end: bool) -> None:
    """The widget's run, its drawing included."""
    for seed in seeds:
        given = names["train"], names["forward"], names["first_weights"](seed)
        widget = YourTraining(*given, names["train_images"], names["train_labels"])
        widget.act("play")
        seconds, looked, error = 0.0, 0, 1.0
        while widget.playing and (to_the_end or error >= 0.1):
            seconds += timeit(partial(widget.act, "tick"), "gc.enable()", number=1)
            seen = len(widget.wrong)
            if (error >= 0.1 and seen >= looked + EVERY) or not widget.playing:
                looked, error = seen, validation_error(names, widget.params)
                if error < 0.1 or not widget.playing:
                    print(f"  seed {seed}: {error:5.1%} after {seen:6,} digits and {seconds:3.0f} s")


def on_the_page(printed: str, loops: str) -> None:
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(printed, names)
    print("The printed solutions: when they are first under 10%, and where the run pauses")
    measure(names, SEEDS, to_the_end=True)
    exec(loops, names)
    print("With the hints' loops over positions")
    measure(names, SEEDS[:2], to_the_end=False)


def main() -> None:
    import tomllib

    from bench import in_page

    answers = tomllib.loads((Path(__file__).parents[1] / ANSWERS).read_text(encoding="utf-8"))
    loops = "".join(answers[f"from_nothing.{step}"]["answer"] for step in ("convolve", "convolve_backward"))
    in_page.call(__file__, "on_the_page", solutions(), loops)


if __name__ == "__main__":
    rates() if "--rates" in sys.argv else main()
