"""The Python side of the bridge. It runs in Pyodide, as the top-level package `kernel`."""

import gc
import json
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any


def connect(data_names: Iterable[str], fetch: Callable[[str], Any]) -> None:
    """Make the library fetch each data file when it first asks for it."""
    gc.disable()  # importing makes many objects and little garbage
    from lenetbook import data

    served = set(data_names)

    def path(name: str) -> Path:
        file = Path(data.__file__).parent / name
        if not file.exists():
            if name not in served:
                raise FileNotFoundError(
                    f"{name} is not on the published site. It has the weights, the recorded results and "
                    "mnist.sample(...), but not all of MNIST."
                )
            content = fetch(name).to_bytes()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        return file

    data.path = path


def call(name: str, arguments: str, buffers: Iterable[Any]) -> str:
    """Call "module.function" of this package. Arguments and answer are JSON; buffers are JavaScript's."""
    module, function = name.split(".")
    try:
        target = getattr(import_module(f"{__name__}.{module}"), function)
        if not gc.isenabled():  # the imports are done, and what they made will stay
            gc.freeze()
            gc.enable()
        value = target(*json.loads(arguments), *(buffer.to_memoryview() for buffer in buffers))
        return json.dumps({"value": value})
    except Exception as error:
        return json.dumps({"error": f"{type(error).__name__}: {error}"})


# ipywidgets imports IPython only to ask whether there is a shell.
sys.modules["IPython"] = ModuleType("IPython")
vars(sys.modules["IPython"]).update(get_ipython=lambda: None)
