"""Chapter 18: one digit's values go forwards through a network, and its gradient comes back."""

from functools import partial

import numpy as np

from lenetbook.arrays import Array
from lenetbook.network import Gradients, Trace
from lenetbook.recipes import RECIPES
from lenetbook.widgets.parts import shades
from lenetbook.widgets.parts.backflow import MOST_MAPS, scaled, sheet, story, weight_gradients
from lenetbook.widgets.parts.grid import legend, numbers
from lenetbook.widgets.parts.markup import captioned, num, panel, plain, row, tag
from lenetbook.widgets.parts.round_trip import round_trip
from lenetbook.widgets.showing import NetworkWidget

MOST_CLASSES = 10  # that are written out
CLOSE_UP = 200, 160


class GradientFlow(NetworkWidget):
    title = "Values forwards, gradients back"
    case: object = None  # what `passes` were worked out for

    def start(self) -> None:
        self.order = list(reversed(shades.shapes(self.net)))
        self.step, self.claim = len(self.order) + 1, -1  # each layer has a step forwards, and later one back
        self.trained = self.weights != self.default  # a reader's own network is shown as it is

    def change_network(self) -> None:
        super().change_network()
        self.trained = True

    @property
    def layer(self) -> str:
        return [*reversed(self.order), *self.order][self.step]

    @property
    def backwards(self) -> bool:
        return self.step >= len(self.order)

    def both_passes(self) -> tuple[Trace, Gradients, float]:
        net, labels = (self.given if self.trained else self.given.untrained).net, self.given.labels
        trace = net.forward(self.given.x(self.index))
        y = trace.after["output"].reshape(1, -1)
        usual = net.winners(y) if labels is None else labels[[self.index]]
        label = usual if self.claim < 0 else np.array([self.claim])
        loss = net.suited(RECIPES["paper"].loss() if net.loss.penalties else None)
        dy = loss.backward(y, label).reshape(trace.after["output"].shape)
        return trace, net.backward(trace, dy), loss.value(y, label)

    def maps(self, layer: str, values: Array) -> tuple[Array, int]:
        if layer == self.order[0]:  # the outputs lie in long rows, to be read from left to right
            return sheet(values, shades.grid(values.size)[::-1])
        return sheet(values, self.given.pattern if layer == "input" else None)

    def overview(self, trace: Trace, grads: Gradients) -> str:
        names, stops = self.order[::-1], []
        for step, layer in enumerate([*names, *self.order]):
            is_back = step >= len(names)
            name, label = ("layer", "The gradient at") if is_back else ("values", "The values of")
            go, here = partial(setattr, self, "step", step), step == self.resting("step")
            action = self.action(f"{name}-{layer}", f"{label} {layer}", go, here, hover=True)
            values = (grads if is_back else trace).after[layer][0]
            stops.append((action, *(sheet(values) if layer == self.order[0] else self.maps(layer, values))))
        draw = partial(round_trip, names, stops, self.step)
        return self.responsive(partial(draw, 900, 10), partial(draw, 314, 4))

    def outputs(self, y: Array, dy: Array) -> str:
        """In numbers. Of many classes, those with the largest gradients."""
        shown = np.sort(np.argsort(-abs(dy), kind="stable")[:MOST_CLASSES])
        names = [plain(self.given.names[c], 10) for c in shown]
        what, decimals = ("Penalties", 1) if self.net.loss.penalties else ("Outputs", 2)
        some = f", for {len(shown)} of {len(y)} classes" * (len(shown) < len(y))
        lines = [(f"{what} y{some}", y[shown], decimals), ("∂E/∂y", dy[shown], 3)][: 1 + self.backwards]

        def written(upright: bool) -> str:
            grid = partial(numbers, cell=72, left=names if upright else (), top=() if upright else names)
            shape = (-1, 1) if upright else (1, -1)
            return row(*(panel(name, grid(x.reshape(shape), name, decimals=d)) for name, x, d in lines))

        return self.responsive(partial(written, False), partial(written, True))

    def detail(self, trace: Trace, grads: Gradients) -> str:
        """The present layer, large."""
        layer, stage = self.layer, shades.drawn(self.net).get(self.layer)
        x, dx = trace.after[layer][0], grads.after[layer][0]
        is_last, states = layer == self.order[0], "Its states x" if stage else "The input x"
        shown = {"Arriving": ("Arriving: ∂E/∂x", dx)} if self.backwards and not is_last else {}
        if stage and stage.activation and self.backwards:
            slope = stage.activation.backward(np.ones_like(x)[None], trace.before[layer], x[None])[0]
            if np.allclose(slope * dx, grads.before[layer][0]):  # not so for a softmax, which mixes its units
                shown["Slope"] = "× the slope f′(a)", slope
            shown["Deltas"] = "= the deltas δ", grads.before[layer][0]
        elif not is_last:
            shown["States"] = states, x
            if stage and stage.activation:
                shown = {"Sums": ("Its sums a", trace.before[layer][0])} | shown
        panels = {"Outputs": self.outputs(x.ravel(), dx.ravel())} if is_last else {}
        for tab, (caption, values) in shown.items():
            picture = scaled(caption, *self.maps(layer, values), *CLOSE_UP)
            is_tall = values.size == len(values)  # single units would fill a phone, if as wide as it
            panels[tab] = row(picture) if is_tall else picture
        if stage and stage.shapes and self.backwards:
            dw = stage.weights(grads.params)
            panels["Weights"] = row(*weight_gradients(self.net, stage, dw, self.given.pattern))
        return self.panels("view", panels) if len(panels) > 1 else row(*panels.values())

    def words(self, trace: Trace, loss: float) -> str:
        stage, states = shades.drawn(self.net).get(self.layer), trace.after[self.layer][0]
        notes = [f"<b>{plain(self.layer)}:</b>"]
        if self.backwards:
            notes.append(story(self.net, self.layer))
            if stage and not stage.activation and self.layer != self.order[0]:
                notes.append("It has no activation, so what arrives is already its deltas δ.")
            notes.append(f"The loss is E = {num(loss)}.")
        elif self.layer == self.order[0]:
            notes.append(f"The outputs and the label give the loss, E = {num(loss)}.")
        else:
            notes.append(
                f"It reads the layer {plain(stage.below)}." if stage else "The forward pass starts here."
            )
            notes.append("Its values are kept, because the backward pass will need them.")
        if MOST_MAPS < len(states) < states.size:
            notes.append(f"The pictures show the first {MOST_MAPS} of its {len(states)} maps.")
        return " ".join([*notes, shades.left_out(self.net)]).strip()

    def draw(self) -> str:
        if self.case != (case := (self.given, self.trained, self.index, self.claim)):
            self.case, self.passes = case, self.both_passes()
        trace, grads, loss = self.passes
        usual = "the one it reads" if self.given.labels is None else "the true one"
        claims = dict(zip(captioned([usual, *self.given.names]), range(-1, self.net.classes), strict=True))
        where = f"{plain(self.layer, 10)}, {'backwards' if self.backwards else 'forwards'}"
        return self.frame(
            self.overview(trace, grads),
            [
                self.player("step", "Step", 0, 2 * len(self.order) - 1, show=lambda _: where),
                self.choice("trained", "Network", {"untrained": False, "trained": True}),
                self.choice("claim", "Label", claims, menu=True),
            ],
            [self.words(trace, loss)],
            more=[self.digit_slider(), self.network_controls(), self.refusal()],
            detail=tag("div", self.detail(trace, grads), style="min-height:225px") + legend(),
        )
