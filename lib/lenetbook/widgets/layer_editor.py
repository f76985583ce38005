"""The builder's controls for one layer of a design."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lenetbook import Conv, layers
from lenetbook.arrays import Shape
from lenetbook.layers import Activation, Layer, ReLU, Squash
from lenetbook.widgets import links
from lenetbook.widgets.base import Widget
from lenetbook.widgets.design import FIXED, Design, fixed, suits, with_fixed
from lenetbook.widgets.parts.markup import plain, readout, stack, tag
from lenetbook.windows import pair

# Each kind of layer as it is when new, with the activation that usually follows it.
KINDS: dict[str, tuple[Layer, Activation | None]] = {
    "convolution": (Conv(16, 3), ReLU()),
    "max pooling": (layers.MaxPool(2), None),
    "average pooling": (layers.Pool(2), None),
    "subsampling": (layers.Subsample(2), Squash()),
    "global pooling": (layers.GlobalPool(), None),
    "dense": (layers.Dense(10), ReLU()),
    "RBF": (layers.RBF(10), None),
    "dropout": (layers.Dropout(0.25), None),
}
ACTIVATIONS: dict[str, Activation | None] = {
    "none": None,
    "squashing": Squash(),
    "tanh": layers.Tanh(),
    "sigmoid": layers.Sigmoid(),
    "ReLU": ReLU(),
}
RANGES: dict[str, tuple[float, ...]] = {
    "maps": (1, 4096),
    "units": (1, 99_999),
    "share": (0, 0.95, 0.05),
    "kernel": (1, 999),
    "stride": (1, 999),
    "padding": (0, 999),
    "dilation": (1, 999),
    "groups": (1, 4096),
}
WINDOW = ("kernel", "stride", "padding", "dilation")  # each is one number, or a pair
RARE = ("dilation", "groups")
SWITCHES = {"same": '"same" padding', "bias": "Bias", "ceil_mode": "Round up"}
USUAL = {"dilation": [1, 1], "groups": 1, "same": False, "bias": True, "ceil_mode": False}
MOST_LAYERS = 40


def tight(*controls: str) -> str:
    """A `bar` with room for more."""
    return tag("div", *controls, class_="lw-bar", style="column-gap:8px")


def kind_of(layer: Layer) -> str:
    """What the menu calls it. A reader's own network may bring kinds that are not in the menu."""
    named = (name for name, (new, _) in KINDS.items() if type(new) is type(layer))
    return next(named, plain(type(layer).__name__))


def settings(layer: Layer) -> dict[str, Any]:
    """What can be edited, with the defaults spelt out and each of the window's settings as a pair."""
    values = dict(vars(layer)) if kind_of(layer) in KINDS else {}
    if "kernel" in values:
        values["stride"] = values["stride"] or values["kernel"]
        values["same"] = values["padding"] == "same"
        values["padding"] = 0 if isinstance(values["padding"], str) else values["padding"]
        values |= {name: list(pair(values[name])) for name in WINDOW}
    return values


def described(layer: Layer, f: Activation | None) -> list[Any]:
    """For a link: the kind, the activation, and the settings that differ from a new layer's."""
    kind = kind_of(layer)
    usual = vars(KINDS[kind][0]) if kind in KINDS else vars(layer)
    values = vars(layer) | ({FIXED[type(layer)][0]: True} if fixed(layer) is not None else {})
    changed = {
        name: value for name, value in values.items() if value is not usual[name] and value != usual[name]
    }
    return [kind, activation_name(f), changed if kind in KINDS else {}]


def activation_name(f: Activation | None) -> str:
    return next(
        (name for name, usual in ACTIVATIONS.items() if type(usual) is type(f)), plain(type(f).__name__)
    )


def rebuilt(description: Any) -> tuple[Layer, Activation | None]:
    """What `described` came from, within the limits of the controls."""
    kind, f, changed = links.listed(description, "a list of [kind, activation, settings]", 3)
    new, values = links.among(list(KINDS), list(KINDS.values()), kind)[0], {}
    if not isinstance(changed, dict) or changed.keys() - vars(new).keys():
        raise ValueError(f"made of the settings that {kind} has")
    for name, value in changed.items():
        if name in WINDOW and isinstance(value, list):
            values[name] = links.like((0, 0), value, *RANGES[name])
        elif name in RANGES and (name, value) not in (("padding", "same"), ("padding", "valid")):
            low, high, *step = RANGES[name]
            values[name] = links.number(value, low, high, whole=not step)
        elif name in ("table", "prototypes"):
            values[name] = FIXED[type(new)][1]
        else:
            options = {"padding": ["same", "valid"], "kind": ["mean", "max"], "name": [""]}.get(
                name, [True, False]
            )
            values[name] = links.among(options, options, value)
    return replace(new, **values), links.among(list(ACTIVATIONS), list(ACTIVATIONS.values()), f)


class LayerEditor(Widget):
    """Edits layer number `chosen` of `design`, and calls `edited` after every change."""

    design: Design
    chosen, square = 0, True

    def edited(self) -> None:
        raise NotImplementedError

    def choose(self, number: int) -> None:
        values = settings(self.design.layers[number])
        self.chosen, self.square = number, all(len(set(values.get(name, [0]))) == 1 for name in WINDOW)

    def keep_design(self) -> None:
        def rebuild(given: Any) -> None:
            if not 0 < len(links.listed(given, "a list of layers")) <= MOST_LAYERS:
                raise ValueError(f"from 1 to {MOST_LAYERS} layers")
            self.design.layers, self.design.activations = map(list, zip(*map(rebuilt, given), strict=True))
            self.choose(min(self.chosen, len(given) - 1))
            self.edited()

        self.keep_as("layers", list(map(described, self.design.layers, self.design.activations)), rebuild)
        self.keep("chosen", 0, len(self.design.layers) - 1, then=lambda: self.choose(self.chosen))

    def put(self, layer: Layer, activation: Activation | None) -> None:
        self.design.layers[self.chosen], self.design.activations[self.chosen] = layer, activation
        self.edited()

    def change(self, **changes: Any) -> None:
        self.put(replace(self.design.layers[self.chosen], **changes), self.design.activations[self.chosen])

    def become(self, kind: str) -> None:
        """A new layer of this kind takes the chosen one's place. The last layer's outputs are left bare."""
        layer, usual = KINDS[kind]
        had, is_last = self.design.activations[self.chosen], self.chosen == len(self.design.layers) - 1
        self.put(layer, None if usual is None or is_last else had or usual)
        self.choose(self.chosen)

    def add(self, offset: int) -> None:
        """A new layer before (0) or after (1) the chosen one, of a kind that can go there."""
        self.chosen += offset
        before = self.design.measure()[0][: self.chosen]
        flat = len(before[-1].shape if before else self.design.shape) == 1
        self.design.layers.insert(self.chosen, Layer())
        self.design.activations.insert(self.chosen, None)
        self.become("dense" if flat else "convolution")

    def remove(self) -> None:
        del self.design.layers[self.chosen], self.design.activations[self.chosen]
        self.choose(min(self.chosen, len(self.design.layers) - 1))
        self.edited()

    def use(self, values: dict[str, Any], name: str) -> None:
        """Give the layer one of the settings."""
        if name == "same":
            self.change(padding="same" if values[name] else 0)
        elif name in WINDOW:
            down, across = values[name]
            self.change(**{name: down if self.square or down == across else (down, across)})
        else:
            self.change(**{name: values[name]})

    def make_square(self, values: dict[str, Any]) -> None:
        for name in WINDOW:
            if self.square and len(set(values[name])) > 1:
                self.use(values, name)

    def boxes(self, values: dict[str, Any], name: str) -> str:
        box = partial(self.number, then=partial(self.use, values, name))
        if name not in WINDOW:
            return box(name, name.title(), *RANGES[name], at=(values, name))
        down = box(name, name.title() + ("" if self.square else " ↓"), *RANGES[name], at=(values[name], 0))
        if self.square:
            return down
        return down + box(f"{name}_across", f"{name.title()} →", *RANGES[name], at=(values[name], 1))

    def menus(self, layer: Layer, f: Activation | None) -> tuple[str, str]:
        """For the kind of layer, and for its activation."""
        options = dict(ACTIVATIONS)
        picked = {"kind": kind_of(layer), "activation": activation_name(f)}
        options[picked["activation"]], kinds = f, list(dict.fromkeys([*KINDS, picked["kind"]]))

        def become() -> None:
            if picked["kind"] != kind_of(layer):
                self.become(picked["kind"])

        def activate() -> None:
            self.put(layer, options[picked["activation"]])

        caption, menu = f"<b>Layer {self.chosen + 1}</b>", partial(self.choice, menu=True)
        return (
            menu("kind", caption, kinds, then=become, at=(picked, "kind")),
            menu("activation", "Then", list(options), then=activate, at=(picked, "activation")),
        )

    def rare_settings(self, layer: Layer, values: dict[str, Any], reads: Shape | None) -> list[str]:
        controls = [self.boxes(values, name) for name in RARE if name in values]
        controls += [
            self.toggle(name, caption, then=partial(self.use, values, name), at=(values, name))
            for name, caption in SWITCHES.items()
            if name in values
        ]
        if "kernel" in values:
            controls.append(self.toggle("square", "Square", then=partial(self.make_square, values)))
        if type(layer) in FIXED and reads:
            name, papers, _ = FIXED[type(layer)]
            array, on = papers if fixed(layer) is None else fixed(layer), {name: fixed(layer) is not None}

            def switch() -> None:
                self.put(with_fixed(layer, array if on[name] else None), self.design.activations[self.chosen])

            if suits(array, layer, reads):
                caption = {"table": "Table I", "prototypes": "The paper's prototypes"}[name]
                caption = caption if np.array_equal(array, papers) else f"Your {name}"
                controls.append(self.toggle(name, caption, then=switch, at=(on, name)))
        return controls

    def editor(self, reads: Shape | None) -> str:
        """`reads` is the layer's input, if the layers before it fit."""
        layer, count = self.design.layers[self.chosen], len(self.design.layers)
        values, (kind, then) = settings(layer), self.menus(layer, self.design.activations[self.chosen])
        hidden = (*RARE, "padding") if values.get("same") else RARE
        fields = [self.boxes(values, name) for name in RANGES if name in values and name not in hidden]
        if "kind" in values:
            taken = partial(self.use, values, "kind")
            fields.append(self.choice("takes", "Takes the", ["mean", "max"], then=taken, at=(values, "kind")))
        buttons = [
            self.button("before", "Add before", partial(self.add, 0), count < MOST_LAYERS),
            self.button("after", "Add after", partial(self.add, 1), count < MOST_LAYERS),
            self.button("remove", "Remove", self.remove, count > 1),
        ]
        if values.keys() & {"bias", "kernel", "prototypes"}:
            unusual = sum(values.get(name, usual) != usual for name, usual in USUAL.items())
            unusual += fixed(layer) is not None
            buttons.append(self.toggle("more", "More settings" + f" ({unusual} in use)" * (unusual > 0)))
        rare = self.rare_settings(layer, values, reads) if self.more else []
        lines = [tight(*line) for line in ([kind, *fields, then], buttons, rare) if line]
        return readout(stack(*lines), announce=False)
