"""`Network.from_torch`: find the module's input shape, convert it, and check the result against it."""

from collections import Counter
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from lenetbook import inputs, sizes, stages
from lenetbook.arrays import Shape, as_floats
from lenetbook.lenet5 import network_of
from lenetbook.network import Network
from lenetbook.torch_import.recording import Call, Recording, undisturbed, working_copy
from lenetbook.torch_import.stack import Stack, Step
from lenetbook.torch_twin import Origin, Twin

USUAL_SHAPES: list[Shape] = [(maps, side, side) for maps in (1, 3) for side in (28, 32, 64)]
ASK = "say which shape it is for, as in Network.from_torch(module, (1, 28, 28))"


class DoesNotFit(ValueError):
    """The module cannot read patterns of this shape."""


def from_torch(module: Any, shape: Shape | None, mean: ArrayLike | None, std: ArrayLike | None) -> Network:
    module = _unwrapped(module)
    is_double = any(value.dtype == torch.float64 for value in module.parameters())
    with undisturbed():
        module = working_copy(module)
        shape = _find_shape(module) if shape is None else shape
        sizes.summarise(shape, [])  # refuses what is not a shape
        shape = tuple(map(int, shape))
        chain = _run(module, shape, count=2)[1].chain()
        if not (steps := Stack(shape, chain).steps):
            raise ValueError(
                f"{type(module).__name__} has no layers of PyTorch's between its input and output"
            )
        net = _network(shape, steps)
        _compare(net, module)
    if origin := _origin(module, chain[0]):
        _restore(net, origin)
    if mean is not None or std is not None:
        _normalise(net.reader, 0 if mean is None else mean, 1 if std is None else std)
    return net.astype(np.float64 if is_double or not net.params else np.float32)


def _unwrapped(module: Any) -> nn.Module:
    if isinstance(module, type):
        raise ValueError(f"{module.__name__} needs its brackets: write {module.__name__}(...)")
    if not isinstance(module, nn.Module):
        raise ValueError(
            f"expected a torch.nn.Module, not {type(module).__name__}; saved weights do not hold the layers, "
            "so make the module and call its load_state_dict first"
        )
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise ValueError("cannot look inside TorchScript; give the module as it was before torch.jit")
    for name, value in [*module.named_parameters(), *module.named_buffers()]:
        if not nn.parameter.is_lazy(value) and (value.is_meta or not value.isfinite().all()):
            raise ValueError(f"{name} holds NaN or infinity, as after diverging, or was never loaded")
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _unwrapped(module.module)
    return _unwrapped(module._orig_mod) if hasattr(module, "_orig_mod") else module  # from torch.compile


def _run(module: nn.Module, shape: Shape, count: int) -> tuple[Any, Recording]:
    """A random batch, and what the module does to it."""
    x = np.random.default_rng(count).normal(size=(count, *shape))
    failure = f"{type(module).__name__} cannot read {count} patterns of shape {shape}"
    try:
        recording = Recording(module, x)
    except Exception as error:  # `forward` is the caller's code, which may raise anything
        raise DoesNotFit(f"{failure}: {type(error).__name__}: {error}") from error
    if torch.is_tensor(y := recording.last.result) and y.shape[:1] != (count,):
        raise DoesNotFit(f"{failure}: its output is {tuple(y.shape)}, and not one row for each")
    return x, recording


def _find_shape(module: nn.Module) -> Shape:
    """The shape that a twin came with, or the only usual one that fits, or else a first dense layer's."""
    if isinstance(module, Twin) and module.origin:
        return module.origin.reader.shape
    if any(map(nn.parameter.is_lazy, module.parameters())):
        raise ValueError(f"{type(module).__name__} is lazy, and has not yet met an input; {ASK}")

    def fits(shape: Shape) -> bool:
        try:
            calls = _run(module, shape, count=2)[1].calls
        except DoesNotFit:
            return False
        return all(len(call.shape) == 1 for call in calls if call.function == "linear")

    rows: set[Shape] = {(part.in_features,) for part in module.modules() if isinstance(part, nn.Linear)}
    found = list(filter(fits, USUAL_SHAPES))
    if len(found) == 1:  # it may just be the only one that is large enough
        maps, height, width = found[0]
        found += filter(fits, [(maps, 2 * height, 2 * width)])
    found = found or list(filter(fits, sorted(rows)))
    if len(found) == 1:
        return found[0]
    listed = ", ".join(map(str, found or USUAL_SHAPES))
    raise ValueError(
        f"{type(module).__name__} reads {'each' if found else 'none'} of the shapes {listed}; {ASK}"
    )


def _network(shape: Shape, steps: list[Step]) -> Network:
    layers = [step.layer for step in steps]
    uses = Counter(layer.name for layer in layers)
    for layer in layers:
        layer.name = layer.name if uses[layer.name] == 1 else ""
    try:
        plan = stages.plan(shape, layers)
    except ValueError:  # one of the module's names is one that the library gives to another layer
        for layer in layers:
            layer.name = ""
        plan = stages.plan(shape, layers)
    weights = {id(step.layer): step.weights for step in steps}
    params = {key: value for stage in plan for key, value in stage.named(weights[id(stage.layer)]).items()}
    return network_of(shape, layers, params)


def _compare(net: Network, module: nn.Module) -> None:
    """Run both on a batch that the conversion has not seen, and of another size."""
    x, recording = _run(module, net.shape, count=3)
    ours, theirs = net.forward(x).after["output"], recording.last.result.detach().numpy()
    if ours.shape != theirs.shape or not abs(ours - theirs).max() <= 1e-8 * abs(theirs).max():
        raise ValueError(
            f"cannot convert {type(module).__name__}: on a random input it disagrees with the layers that "
            f"were found in it, {net}"
        )


def _origin(module: nn.Module, first: Call) -> Origin | None:
    """What `to_torch` left on the twin, if the input goes straight into one."""
    twins = (part for part in module.modules() if isinstance(part, Twin) and part.origin)
    return next((twin.origin for twin in twins if twin[0] is first.module), None)


def _restore(net: Network, origin: Origin) -> None:
    if origin.reader.shape[0] == net.shape[0]:
        net.reader = deepcopy(origin.reader)
        net.reader.shape = net.shape
    if len(origin.classes) == net.stages[-1].shape[0]:  # the last layer may have been replaced
        net.info["classes"] = list(origin.classes)


def _normalise(reader: inputs.Reader, mean: ArrayLike, std: ArrayLike) -> None:
    """The module was given (pixel - mean) / std, with pixels from 0 to 1."""
    mean, std = as_floats(mean, "mean").ravel(), as_floats(std, "std").ravel()
    maps = reader.shape[0] if reader.shape[1:] else 1
    if not {len(mean), len(std)} <= {1, maps}:
        raise ValueError(
            f"mean and std must each be one number, or one for each of the input's maps ({maps})"
        )
    if not (np.isfinite(mean).all() and np.isfinite(std).all() and (std > 0).all()) or abs(mean).max() > 1:
        raise ValueError("mean and std are for pixels from 0 to 1: std must be above 0, and mean at most 1")
    ends = (np.array([[0], [1]]) - mean) / std
    empty, full = (end[0] if len(end) == 1 else tuple(end) for end in ends.tolist())
    reader.scale = empty, full
    reader.pixels = True
