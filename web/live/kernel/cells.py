"""What the page asks of the reader's Python, and what a notebook's code expects to find there."""

import builtins
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from types import ModuleType
from typing import Any

from tqdm import tqdm

from . import bridge, graph, widgets
from .outputs import MOST_DISPLAYS, Fields, Outputs
from .session import Session, Values

session, bars = Session(), count()
on_show: dict[str, tuple[str, Any, Values]] = {}  # by a widget's id: its cell, itself, and its namespace


def read(fields: list[Fields]) -> list[graph.Cell]:
    for cell in fields:
        session.seen.setdefault(cell["id"], cell.get("changes", {}))
    return [graph.Cell(cell["id"], cell["code"], cell.get("starter", ""), cell["kind"]) for cell in fields]


def needs(fields: list[Fields]) -> dict[str, list[str]]:
    page = graph.link(read(fields), session.seen)
    return {cell: graph.needs(page, cell) for cell in page}


def run(fields: list[Fields], target: str) -> Fields:
    for model, (cell, _, _) in list(on_show.items()):
        if cell == target:
            del on_show[model]

    def keep(widget: Any) -> None:
        on_show[widget.model_id] = target, widget, dict(session.names)

    try:
        outcome = session.run(read(fields), target, Outputs(bridge.post, keep))
        return outcome | {"needs": needs(fields)}
    finally:
        widgets.outbox.clear()


def deliver(model: str, content: Any, *buffers: memoryview) -> list[Any]:
    """A widget may call the reader's functions, which must find the names that its cell had."""
    _, widget, names = on_show[model]
    session.enter(names)
    session.note_use(widget)
    return widgets.deliver(model, content, *buffers)


def while_running(action: Callable[..., None]) -> Callable[..., None]:
    return lambda *values, **_: action(Outputs.current, *values) if Outputs.current else None


@while_running
def display(outputs: Outputs, *values: Any) -> None:
    for value in values:
        outputs.display(value)


@while_running
def show_bar(outputs: Outputs, bar: tqdm, *_: Any) -> None:
    """Shown even for a statement that runs only because the cell needs it."""
    state = bar.format_dict
    fields = {"done": state["n"], "total": state["total"], "seconds": state["elapsed"]}
    label = " ".join(str(words) for words in (state["prefix"], state["postfix"]) if words)
    outputs.displays += bool(bar.disable and bar.leave)
    is_over = bar.disable and not (bar.leave and outputs.shown and outputs.displays <= MOST_DISPLAYS)
    number = vars(bar).setdefault("number", next(bars))
    outputs.waiting = [event for event in outputs.waiting if event.get("id") != number]
    outputs.send({"kind": "progress", "id": number, "label": label[:200], "over": is_over} | fields)


def describe(thing: Any) -> None:
    """`help`, without pydoc."""
    with suppress(TypeError, ValueError, AttributeError):
        print(f"{thing.__name__}{inspect.signature(thing)}\n")
    print(inspect.getdoc(thing) or "The browser's Python has no help for this.")


class HTML(str):
    def _repr_html_(self) -> str:
        return str(self)


def close_bar(bar: tqdm, close: Callable[[tqdm], None] = tqdm.close) -> None:
    if not getattr(bar, "disable", True):
        close(bar)
        show_bar(bar)


tqdm.monitor_interval = 0  # it would start a thread
tqdm.status_printer = staticmethod(lambda file: None)
tqdm.display, tqdm.close, tqdm.clear = show_bar, close_bar, lambda bar, nolock=False: None

shell = ModuleType("IPython.display")
clear_output = while_running(lambda outputs, *_: outputs.clear())
vars(shell).update(display=display, HTML=HTML, clear_output=clear_output)
vars(sys.modules["IPython"])["display"] = sys.modules["IPython.display"] = shell
vars(builtins).update(display=display, help=describe)
