"""Training on the page: digits a second, the cost of each frame of a widget, and where that time goes.

The page's own Python runs this file, under Node.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from timeit import timeit
from typing import Any

import numpy as np

from lenetbook import Network, mnist, recipes, train
from lenetbook.lenet5 import LeNet5
from lenetbook.optim import SGD, Adam
from lenetbook.widgets.builder import PRESETS, TUTORIAL, NetworkBuilder
from lenetbook.widgets.live_training import LiveTraining


def timed(call: Callable[[], object]) -> float:
    """In milliseconds."""
    return 1000 * timeit(call, "gc.enable()", number=1)


def throughput() -> None:
    print("Digits a second in the training loop: the median step of 150")
    nets = {"LeNet-5": LeNet5(), "tutorial network": Network((1, 32, 32), TUTORIAL)}
    for name, net in nets.items():
        for method, batch in [(SGD, 32), (Adam, 32), (Adam, 16)]:
            recipe = recipes.usual(0, 9, batch, optimiser=method(0.002))
            steps = train.Run(recipe, 0, mnist.sample("train"), net=net.copy()).steps()
            step = np.median([timed(partial(next, steps)) for _ in range(150)])
            print(f"  {name:<18}{method.__name__:<5} batch {batch} {1000 * batch / step:7,.0f}")


def frames(name: str, widget: Any) -> None:
    widget.act("play")
    times = []
    while widget.playing:
        times.append(timed(partial(widget.act, "tick")))
    median, high = np.percentile(times, [50, 95])
    print(f"  {name:<34}{median:5.0f}{high:5.0f}{max(times):5.0f} ms {sum(times) / 1000:5.1f} s")


def profile(preset: int) -> None:
    """Each part of the library and the widget is wrapped in a clock. Time inside another's is not counted."""
    spent: dict[str, float] = defaultdict(float)
    running: list[str] = []

    def clock(owner: Any, method: str, name: str) -> None:
        call = getattr(owner, method)

        def clocked(*args: Any, **more: Any) -> Any:
            if running:
                return call(*args, **more)
            result: list[Any] = []
            running.append(name)
            spent[name] += timed(lambda: result.append(call(*args, **more)))
            running.clear()
            return result[0]

        setattr(owner, method, clocked)

    widget = NetworkBuilder()
    widget.act(f"preset{preset}")
    widget.act("play")
    live: Any = widget.live
    clock(widget, "refresh", "drawing")
    clock(live, "trace", "validation")
    clock(Adam, "step", "Adam")
    for layer in live.net.layers:
        for method in ("forward", "backward", "gradients"):
            clock(layer, method, f"{type(layer).__name__}.{method}")
    total = sum(timed(partial(widget.act, "tick")) for _ in range(200))
    shares = ", ".join(
        f"{name} {time / total:.0%}"
        for name, time in sorted(spent.items(), key=lambda item: -item[1])
        if time > total / 100
    )
    print(f"  {list(PRESETS)[preset]}: {shares}")


def measure() -> None:
    throughput()
    print("A whole run's frames in Python: median, 95th percentile, slowest, and their total (target: 50 ms)")
    for number, name in enumerate(PRESETS):
        builder = NetworkBuilder()
        builder.act(f"preset{number}")
        frames(f"builder, {name}", builder)
    for number, name in enumerate(["one rate", "per weight"]):
        widget = LiveTraining()
        widget.act("per_weight", number)
        frames(f"live training, {name}", widget)
    print("Where a frame of the builder goes")
    for number in (0, 1):
        profile(number)


if __name__ == "__main__":
    from bench import in_page

    in_page.call(__file__, "measure")
