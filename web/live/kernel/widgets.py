"""Runs widget cells, and carries the messages of the unmodified ipywidgets to and from the page."""

from importlib import import_module
from typing import Any

import comm
from pyodide.code import eval_code

outbox: list[tuple[str, Any]] = []


class PageComm(comm.base_comm.BaseComm):
    def publish_msg(self, msg_type: str, data: Any = None, *_: Any, **__: Any) -> None:
        if msg_type == "comm_msg":
            outbox.append((self.comm_id, data))


comm.create_comm = PageComm


def prepare() -> None:
    """This import is most of the work of starting: do it before the page has been parsed."""
    import_module("lenetbook.widgets.base")


def create(code: str, link: str | None = None) -> dict[str, Any]:
    from lenetbook.widgets.base import Widget

    widget = eval_code(code, {"__name__": "__main__"})
    if not isinstance(widget, Widget):
        raise TypeError(
            f"the cell ends in {type(widget).__name__}, but the published page can show only a subclass "
            "of lenetbook.widgets.base.Widget"
        )
    if link is not None:
        widget = widget.fresh()
        widget.follow(link)
    outbox.clear()
    return {"id": widget.model_id, "html": widget.html}


def deliver(model_id: str, content: Any, *buffers: memoryview) -> list[Any]:
    """Hand a widget a message from its view, and return the messages that it sends back."""
    message = {"content": {"data": {"method": "custom", "content": content}}, "buffers": list(buffers)}
    comm.get_comm_manager().comms[model_id].handle_msg(message)
    replies = [data for sender, data in outbox if sender == model_id]
    outbox.clear()
    return replies
