"""The weights file: an .npz archive without pickles. docs/library.md describes it."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, TypeVar

import numpy as np

from lenetbook import data, inputs, stages
from lenetbook.files import FilePath, write_atomically
from lenetbook.layers import Layer, extra  # noqa: F401 (`_build` must know every layer)
from lenetbook.lenet5 import PRETRAINED, LeNet5, network_of
from lenetbook.network import Network

FORMAT_VERSION = 2
SHIPPED = (*PRETRAINED, "modern")
LARGEST_FILE = 200_000_000  # bytes, unpacked
NOTES = ("format_version", "info", "network")  # every other entry is a parameter
Kind = TypeVar("Kind", bound=Network)


def shipped(name: str) -> Path:
    if name not in SHIPPED:
        raise ValueError(f"there are no weights called {name!r}; choose from {', '.join(SHIPPED)}")
    return data.path(f"weights/{name}.npz")


def save(path: FilePath, net: Network) -> None:
    write_atomically(path, to_bytes(net))


def to_bytes(net: Network) -> bytes:
    """The file's content. Only what `load` will accept is written."""
    net = net.copy()
    _check(net)
    layout = {"layers": list(map(_describe, net.layers)), "reader": asdict(net.reader)}
    notes = FORMAT_VERSION, _to_json(net.info), _to_json(layout)
    entries: dict[str, Any] = dict(zip(NOTES, notes, strict=True)) | net.params
    if sum(np.asarray(entry).nbytes + 1000 for entry in entries.values()) > LARGEST_FILE:
        raise ValueError(f"a weights file holds at most {LARGEST_FILE:,} bytes")
    archive = io.BytesIO()
    np.savez_compressed(archive, **entries)
    return archive.getvalue()


def load(path: FilePath, kind: type[Kind]) -> Kind:
    """The network in a file, or a ValueError that says what is wrong with it."""
    with Path(path).open("rb") as file:
        net = read(file, str(path))
    if not isinstance(net, kind):
        raise ValueError(
            f"{path} holds another network than {kind.__name__}; use Network.load or .pretrained"
        )
    return net


def read(file: BinaryIO, name: str) -> Network:
    try:
        if file.read(2) != b"PK":
            raise ValueError("it is not an .npz archive")
        file.seek(0)
        with np.load(file, allow_pickle=False) as archive:
            return _unpack(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, SyntaxError, TokenError):
        raise ValueError(f"cannot load weights from {name}: the file is truncated or damaged") from None
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"cannot load weights from {name}: its layers are damaged ({error})") from None
    except ValueError as error:
        raise ValueError(f"cannot load weights from {name}: {error}") from None


def _unpack(archive: Any) -> Network:
    if "format_version" not in archive:
        if any(name.endswith("data.pkl") for name in archive):
            raise ValueError("it is PyTorch's; load it there, and use Network.from_torch(module, shape)")
        raise ValueError("it has no format_version, so it is not a lenetbook weights file")
    if sum(entry.file_size for entry in archive.zip.infolist()) > LARGEST_FILE:
        raise ValueError(f"it unpacks to more than {LARGEST_FILE:,} bytes")
    version = archive["format_version"].tolist()
    if version not in (1, FORMAT_VERSION):
        raise ValueError(
            f"it has format version {version} and this lenetbook reads up to version {FORMAT_VERSION}; "
            "a newer file needs a newer lenetbook"
        )
    params = {name: archive[name] for name in archive if name not in NOTES}
    info = json.loads(str(archive.get("info", "{}")))
    net: Network
    if version == 1:  # always LeNet-5, and silent on the background of other data than MNIST
        net = LeNet5(params={name: params[name] for name in params if name.endswith((".weight", ".bias"))})
        net.reader.paper = 0.0 if info.get("data", "MNIST") == "MNIST" else None
    else:
        layout = json.loads(str(archive["network"]), object_hook=_from_json)
        reader = inputs.Reader(**layout["reader"])
        net = network_of(reader.shape, [_build(**layer) for layer in layout["layers"]], params)
        net.reader = reader
    net.info = info
    _check(net)
    dtype = np.result_type(np.float32, *net.params.values())
    net.params = {name: np.ascontiguousarray(value, dtype) for name, value in net.params.items()}
    return net


def _check(net: Network) -> None:
    stages.check_params(net.stages, net.params)
    for name, value in net.params.items():
        if not np.isfinite(value).all():
            raise ValueError(f"{name} holds NaN or infinity, as after training that diverged")
    stages.keep_tables(net.stages, net.params)


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("lenetbook.")


def _describe(layer: Layer) -> dict[str, Any]:
    """A layer's class, by name, and its settings. The file never holds code."""
    return {"kind": type(layer).__name__, "own": not _is_ours(type(layer)), "settings": vars(layer)}


def _build(kind: str, own: bool, settings: dict[str, Any]) -> Layer:
    known = [Layer]
    for parent in known:  # the list grows, and a class that is defined again comes later in it
        known += parent.__subclasses__()
    found = [each for each in known if each.__name__ == kind and _is_ours(each) != own]
    if not found:
        need = "run the code that defines that class first" if own else "it needs a newer lenetbook"
        raise ValueError(f"it has a layer called {kind}; {need}")
    if not own:
        return found[0](**settings)
    layer = object.__new__(found[-1])
    vars(layer).update(settings)
    return layer


def _to_json(values: Any) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray) and value.dtype.kind in "buif":
            return {"array": value.tolist(), "dtype": value.dtype.name}
        raise ValueError(f"cannot save {value!r}: settings and info must be numbers, text, lists or arrays")

    return json.dumps(values, default=plain)


def _from_json(values: dict[str, Any]) -> Any:
    if values.keys() == {"array", "dtype"}:
        return np.array(values["array"], values["dtype"])
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
