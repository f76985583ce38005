"""What a value holds, so that a change made to it in place can be noticed."""

import gc
import zlib
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

SCALARS = (int, float, complex, str, bytes, type(None), np.generic)
PLAIN = (*SCALARS, range, np.dtype, np.ufunc, ModuleType, CodeType)
MOST_OBJECTS, MOST_BYTES = 1000, 20_000_000  # of a value that is worth copying

Objects = dict[int, Any]


def reached(values: Iterable[Any]) -> Objects:
    """Every object that could change in these values, by its id."""
    found: Objects = {}
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if id(value) not in found and not isinstance(value, PLAIN):
            found[id(value)] = value
            waiting += _parts(value)
    return found


def _parts(value: Any) -> list[Any]:
    kind = type(value)
    if isinstance(value, np.ndarray):
        return [value.base]
    if isinstance(value, np.random.Generator):
        return [value.bit_generator]
    if isinstance(value, FunctionType):
        return [value.__closure__, value.__defaults__, *vars(value).values()]
    if isinstance(value, BuiltinFunctionType):
        return [value.__self__]
    if isinstance(value, type):
        return list(vars(value).values()) if value.__module__ == "__main__" else []
    if isinstance(value, dict):
        return [*value.keys(), *value.values()]
    if isinstance(value, Iterator | np.random.BitGenerator) or is_widget(value):
        return []
    if hasattr(value, "__dict__") and not isinstance(value, list | set | tuple | partial):
        own = vars(value).items()
        return [part for name, part in own if not isinstance(getattr(kind, name, None), cached_property)]
    return gc.get_referents(value)


def is_widget(value: Any) -> bool:
    return hasattr(type(value), "model_id")


def state(value: Any) -> Any:
    """Equal before and after, unless this object itself has changed."""
    if isinstance(value, np.ndarray):
        owns_numbers = not isinstance(value.base, np.ndarray) and not value.dtype.hasobject
        return value.shape, owns_numbers and zlib.crc32(value.ravel("K").view(np.uint8).data)
    if isinstance(value, np.random.BitGenerator):
        return repr(value.state)
    if isinstance(value, Iterator):
        return object()  # there is no telling
    parts = _parts(value)
    return list(map(id, parts)), Held(parts)


@dataclass
class Held:
    """Keeps objects alive, so that no new one can take their ids."""

    objects: list[Any] = field(compare=False)


def copies(values: dict[str, Any]) -> dict[str, Any]:
    """Nothing, where copying would be slow or unfaithful: it parts an array from its views, for one."""
    objects = reached(values.values()).values()
    arrays = [value for value in objects if isinstance(value, np.ndarray)]
    bases = [id(array.base) for array in arrays if array.base is not None]
    others = [values, *(value for value in objects if not isinstance(value, np.ndarray))]
    held = {id(part) for value in others for part in _parts(value)}
    if (
        len(objects) > MOST_OBJECTS
        or sum(array.nbytes for array in arrays) > MOST_BYTES
        or len(set(bases) - held) < len(bases)
        or any(map(_is_never_copied, objects))
    ):
        return {}
    try:
        return deepcopy(values)
    except Exception:  # such as a module inside, or a very long chain
        return {}


def _is_never_copied(value: Any) -> bool:
    if isinstance(value, FunctionType):
        return bool(value.__closure__ or vars(value))
    is_own_class = isinstance(value, type) and value.__module__ == "__main__"
    return is_own_class or is_widget(value) or isinstance(value, Iterator | BuiltinFunctionType)
