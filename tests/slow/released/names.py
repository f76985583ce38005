"""Run by either version: every public name of its library, and the arguments of each."""

import dataclasses
import inspect
import pkgutil
import re
from importlib import import_module


def everything():
    """Names such as "lenet5.LeNet5.predict", each under the module that defines it or lists it."""
    for found in pkgutil.walk_packages(import_module("lenetbook").__path__, "lenetbook."):
        if found.name.endswith("__main__"):
            continue
        module, prefix = import_module(found.name), found.name.removeprefix("lenetbook.")
        defined = re.findall(r"^(?:def |class )?([A-Za-z]\w*)[(:= ]", inspect.getsource(module), re.MULTILINE)
        for name in {*defined, *getattr(module, "__all__", [])} & vars(module).keys():
            yield f"{prefix}.{name}"
            if inspect.isclass(kind := getattr(module, name)):
                members = {*vars(kind), *fields(kind)}
                yield from (f"{prefix}.{name}.{member}" for member in members if not member.startswith("_"))


def fields(kind):
    return [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []


def look_up(name):
    """Its arguments, or None if it has gone."""
    path, _, last = f"lenetbook.{name}".rpartition(".")
    try:
        owner = pkgutil.resolve_name(path)
        return [] if last in fields(owner) else arguments(getattr(owner, last))
    except (ImportError, AttributeError):
        return None


def arguments(thing):
    """A default is given only if it is a number or a text."""
    is_class = inspect.isclass(thing) and not issubclass(thing, Exception | dict)  # they have no signature
    if not (is_class or inspect.isfunction(thing) or inspect.ismethod(thing)):
        return []
    return [
        {
            "name": each.name,
            "kind": each.kind.name,
            "optional": each.default is not each.empty,
            "default": each.default if isinstance(each.default, int | float | str) else None,
        }
        for each in inspect.signature(thing).parameters.values()
    ]
