"""Chapter 12: stack layers, see their sizes and counts, train them, and take the code away."""

from collections.abc import Sequence
from functools import partial
from html import escape
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import Conv, Dense, MaxPool, Network, ReLU, inputs, recipes, stages
from lenetbook.arrays import Shape, as_numbers
from lenetbook.lenet5 import FIGURE_2
from lenetbook.widgets import given, live_run
from lenetbook.widgets.design import Design, Fitted, fixed
from lenetbook.widgets.layer_editor import LayerEditor, kind_of, tight
from lenetbook.widgets.live_run import BATCH, LiveRun
from lenetbook.widgets.parts.markup import mark, plain, readout, row, scroll, stack, tag
from lenetbook.widgets.parts.overview import Overview, whole
from lenetbook.widgets.parts.sizes_strip import card, sketch, strip, written

TUTORIAL = (
    Conv(6, 5), ReLU(), MaxPool(2),
    Conv(16, 5), ReLU(), MaxPool(2),
    Dense(120), ReLU(), Dense(84), ReLU(), Dense(10),
)  # fmt: skip
PRESETS = {
    "LeNet-5": ((1, 32, 32), FIGURE_2),
    "Tutorial version": ((1, 32, 32), TUTORIAL),
    "Start afresh": ((1, 32, 32), (Dense(10),)),
}
SIDES = {3: {"channels": 4096, "height": 9999, "width": 9999}, 1: {"inputs": 999_999}}  # and their limits
STEPS = 400  # of a run


class NetworkBuilder(LayerEditor):
    """Starts from the layers of `net`, if given, and trains on `images`, or else on MNIST's sample."""

    title = "The network builder"

    def __init__(
        self,
        net: Any = None,
        *,
        images: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        shape: Shape | None = None,
    ) -> None:
        self.presets: dict[str, tuple[Shape, Sequence[Any]]] = dict(PRESETS)
        if net is not None:
            own = given.network(net, shape)
            self.presets = {"Yours": (own.shape, own.layers)} | self.presets
            names = own.info.get("classes") if names is None and images is not None else names
        if (images is None) != (labels is None):
            raise ValueError("to train on patterns of your own, pass both images= and labels=")
        self.patterns = images if images is None else as_numbers(images, "images"), labels, names
        self.classes = 10 if labels is None else int(as_numbers(labels, "labels").max(initial=0)) + 1
        self.classes = self.classes if names is None else len(names)
        self.live: LiveRun | None = None
        self.before: LiveRun | None = None
        self.view, self.example = "Sizes", 0
        self.use_preset(next(iter(self.presets)))
        super().__init__()

    @property
    def net(self) -> Network:
        """The design that is on show, as far as it has been trained."""
        return self.live.net if self.live else self.design.network()

    @property
    def code(self) -> str:
        return self.design.code()

    def use_preset(self, name: str) -> None:
        self.design = Design(*self.presets[name])
        self.choose(0)
        self.edited()

    def edited(self) -> None:
        """The weights belong to the old design, so its run ends. Its curve stays, for comparison."""
        self.before, self.live, self.playing, self.failure = self.live or self.before, None, False, ""
        self.seed, self.batches = 0, 0  # of the run
        self.view = "Code" if self.view == "Code" else "Sizes"

    # Training.

    def obstacle(self) -> str:
        """Why a design that fits cannot be trained here, or nothing."""
        planned, images = stages.plan(tuple(self.design.shape), self.design.stack()), self.patterns[0]
        one = np.zeros((1, 28, 28), np.uint8) if images is None else images[:1]
        try:
            inputs.Reader(planned[0].reads).check(one)
        except ValueError as error:
            digits = "the digits need an input of 1@28×28, or 1@32×32 with a border"
            return digits if images is None else f"for this input, your {escape(str(error))}"
        if (last := planned[-1].shape)[0] != self.classes or prod(last) != self.classes:
            return f"it ends in {written(last)} outputs, and needs {self.classes}, one for each class"
        if not any(stage.shapes for stage in planned):
            return "it has no parameters to learn"
        return live_run.too_large(planned)

    def train(self) -> None:
        """Another run of the same design starts from other weights."""
        self.seed += bool(self.live)
        if self.begin():
            self.playing, self.view = True, "Curve"

    def begin(self) -> bool:
        net = self.design.network(self.seed)
        try:
            shown = given.Given(net, *self.patterns, split="train")
            live = LiveRun(net, shown, lambda passes: recipes.usual(0, passes, BATCH), STEPS)
        except ValueError as error:
            self.failure = escape(str(error))
            return False
        self.before, self.live, self.batches = self.live or self.before, live, 1
        return True

    def advance(self) -> None:
        """Beginning a run counts as its first batch."""
        if self.live and not self.live.over:
            self.live.advance()
            self.batches += 1
        elif not (self.live or self.design.measure()[1] or self.obstacle()):
            self.begin()

    def left_out(self) -> str:
        return "the curve of the run before" if self.before else ""

    def step(self) -> None:
        assert self.live
        self.advance()
        if self.live.over:
            self.playing = False
            self.view = "Maps" if self.view == "Curve" else self.view

    def transport(self, can_train: bool) -> str:
        if self.live and not self.live.over:
            return self.play(self.step, "Go on")
        button = self.button("play", "Train again" if self.live else "Train", self.train, can_train)
        return tag("span", button, class_="lw-play")

    # The four views.

    def sizes(self, shapes: list[Shape], fitted: list[Fitted]) -> str:
        longest = max(side for shape in shapes for side in (1, *shape[1:]))
        headings = ["<i>parameters</i>", "<i>connections</i>"]
        cards = [card(sketch(shapes[0], longest), ["input", f"<b>{written(shapes[0])}</b>", *headings])]
        for i, name in enumerate(map(kind_of, self.design.layers)):
            if i < len(fitted):
                picture, size = sketch(fitted[i].shape, longest), written(fitted[i].shape)
                lines = [f"<b>{size}</b>", f"{fitted[i].parameters:,}", f"{fitted[i].connections:,}"]
                facts = f"{size}, {lines[1]} parameters, {lines[2]} connections"
            else:
                picture, lines, facts = mark("no fit") * (i == len(fitted)), ["", "", ""], "no fit"
            label = f"Edit {i + 1}. {name}: {facts}"
            edit = self.action(f"layer{i}", label, partial(self.choose, i), i == self.chosen)
            cards.append(card(picture, [name, *lines], i + 1, edit))
        return strip(cards)

    def listing(self) -> str:
        style = "white-space:pre;font:12px/1.25 monospace;user-select:all"  # one click selects it
        return scroll("The code", tag("div", escape(self.code), style=style))

    def curve(self, live: LiveRun) -> str:
        plot = partial(live.plot, before=self.before)
        return self.responsive(lambda: row(plot((560, 296))), lambda: plot((314, 240)))

    def maps(self, live: LiveRun) -> str:
        trace = live.trace(live.held[[self.example]])
        return whole(self, Overview(live.net, trace, live.given.names), (660, 284))

    def example_slider(self, live: LiveRun) -> str:
        def show(i: int) -> str:
            return f"no. {i} (label {plain(live.given.names[live.labels[live.held[i]]], 12)})"

        return self.slider("example", "Validation pattern", 0, min(len(live.held), 100) - 1, show=show)

    def totals(self, fitted: list[Fitted]) -> str:
        parameters, connections = sum(p.parameters for p in fitted), sum(p.connections for p in fitted)
        words = f"In all: <b>{parameters:,}</b> parameters and <b>{connections:,}</b> connections."
        for number, (layer, place) in enumerate(zip(self.design.layers, fitted, strict=True), start=1):
            if fixed(layer) is not None and fixed(place.layer) is None:
                instead = (
                    "does without its table" if isinstance(layer, Conv) else "has stripes for prototypes"
                )
                words += f" At these sizes, layer {number} {instead}."
        return words

    def status(self, obstacle: str) -> str:
        if obstacle:
            return f"<b>Cannot train</b>: {obstacle}."
        if self.live and (self.live.history or self.live.over):
            return f"{self.live.curve.patterns_seen:,} patterns seen. {self.live.score()}"
        if self.before and not self.live:
            return "The design has changed, so Train starts from random weights."
        return "Press a layer to change it, or Train to see what it can learn."

    def draw(self) -> str:
        live, (fitted, problem) = self.live, self.design.measure()
        shapes = [tuple(self.design.shape), *(place.shape for place in fitted)]
        obstacle = "" if problem or live else self.failure or self.obstacle()
        self.keep_design()
        self.keep("seed", 0, 1e6)
        self.keep_count("batches", self.advance, 10 * STEPS)
        views = ["Sizes", "Code", "Curve", "Maps"][: 2 if not live else 3 if live.diverged else 4]
        self.view = self.view if self.view in views else "Curve"
        buttons = [self.transport(not problem and not obstacle), self.choice("view", "", views)]
        if live and self.view == "Maps":
            picture, editor, buttons = self.maps(live), "", [*buttons, self.example_slider(live)]
        elif live and self.view == "Curve":
            picture, editor = self.curve(live), ""
        else:
            picture = self.listing() if self.view == "Code" else self.sizes(shapes, fitted)
            editor = self.editor(shapes[self.chosen] if self.chosen < len(shapes) else None)
        if problem:
            lines = [f"<b>Layer {len(fitted) + 1} does not fit</b>:", f"{escape(problem)}."]
        else:
            lines = [self.totals(fitted), self.status(obstacle)]
        sides = [
            self.number(name, name.title(), 1, most, then=self.edited, at=(self.design.shape, i))
            for i, (name, most) in enumerate(SIDES[len(self.design.shape)].items())
        ]
        presets = [
            self.button(f"preset{i}", name, partial(self.use_preset, name))
            for i, name in enumerate(self.presets)
        ]
        steady = tag("div", picture, style=f"min-height:{196 if editor else 322}px")  # so nothing below moves
        return stack(
            tight(*sides, *presets),
            tight(*buttons),
            steady,
            tag("div", editor, hidden=not editor),
            readout(*lines, announce=not self.playing),
        )
