"""Chapter 12: stack layers, and see the sizes, the counts and the PyTorch code."""

from collections.abc import Callable
from functools import partial
from html import escape

from lenetbook.sizes import Shape
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.blueprint import ACTIVATIONS, KINDS, Plan, lenet_1998, torch_code, tutorial
from lenetbook.widgets.parts.markup import bar, mark, readout, scroll, stack, table, tag

PRESETS: dict[str, Callable[[], list[Plan]]] = {
    "LeNet-5 of 1998": lenet_1998,
    "Tutorial version": tutorial,
    "Start afresh": lambda: [Plan("dense")],
}
RANGES = {
    "maps": (1, 512),
    "units": (1, 4096),
    "kernel": (1, 11),
    "stride": (1, 6),
    "padding": (0, 6),
    "dilation": (1, 4),
}
MOST_LAYERS = 24


def written(shape: Shape) -> str:
    return "{}@{}×{}".format(*shape) if len(shape) == 3 else f"{shape[0]:,}"


class NetworkBuilder(Widget):
    title = "The network builder"

    def __init__(self) -> None:
        self.use_preset(lenet_1998)
        self.chosen = 2
        super().__init__()

    def use_preset(self, preset: Callable[[], list[Plan]]) -> None:
        self.plans, self.chosen = preset(), 0
        self.channels, self.height, self.width = 1, 32, 32

    def add(self, offset: int) -> None:
        """A new layer before (0) or after (1) the chosen one, of a kind that can go there."""
        self.chosen += offset
        flat = any(plan.kind in ("dense", "RBF") for plan in self.plans[: self.chosen])
        self.plans.insert(self.chosen, Plan("dense") if flat else Plan("convolution", "ReLU", kernel=3))

    def remove(self) -> None:
        del self.plans[self.chosen]
        self.chosen = min(self.chosen, len(self.plans) - 1)

    def change_kind(self) -> None:
        plan = self.plans[self.chosen]
        if plan.kind not in ("dense", "RBF"):
            plan.kernel, plan.stride = (3, 1) if plan.kind == "convolution" else (2, 2)

    def measure(self) -> tuple[list[Shape], list[tuple[int, int]], str]:
        """The shapes from the input on, and each layer's two counts, as far as they fit; then why not."""
        shapes: list[Shape] = [(self.channels, self.height, self.width)]
        counts: list[tuple[int, int]] = []
        for plan in self.plans:
            try:
                shape, parameters, connections = plan.layer(shapes[-1]).count(shapes[-1])
            except ValueError as error:
                return shapes, counts, str(error).partition("; pad")[0]
            shapes.append(shape)
            counts.append((parameters, connections))
        return shapes, counts, ""

    @property
    def code(self) -> str:
        shapes, _, problem = self.measure()
        return "# The code appears when every layer fits." if problem else torch_code(self.plans, shapes)

    def editor(self, shapes: list[Shape]) -> str:
        plan = self.plans[self.chosen]
        values = vars(plan)
        caption = f"<b>Layer {self.chosen + 1}</b>"
        fields = [
            self.choice("kind", caption, list(KINDS), menu=True, then=self.change_kind, at=(values, "kind"))
        ]
        fields += [
            self.number(name, name.title(), *RANGES[name], at=(values, name)) for name in KINDS[plan.kind]
        ]
        fields.append(
            self.choice("activation", "Then", list(ACTIVATIONS), menu=True, at=(values, "activation"))
        )
        if self.chosen < len(shapes) and plan.can_use_table(shapes[self.chosen]):
            fields.append(self.toggle("table", "Table I", at=(values, "table")))
        room = len(self.plans) < MOST_LAYERS
        buttons = bar(
            self.button("before", "Add before", partial(self.add, 0), room),
            self.button("after", "Add after", partial(self.add, 1), room),
            self.button("remove", "Remove", self.remove, len(self.plans) > 1),
        )
        return readout(stack(bar(*fields), buttons), announce=False)

    def summary(self, shapes: list[Shape], counts: list[tuple[int, int]]) -> str:
        lines = [["input", written(shapes[0]), "", ""]]
        for i, plan in enumerate(self.plans):
            name = f"{i + 1}. {plan.kind}"
            choose = self.action(
                f"layer{i}",
                f"Edit {name}",
                partial(setattr, self, "chosen", i),
                i == self.chosen,
            )
            button = tag(
                f"button {choose}", name, style="width:100%;padding:2px 3px;font-size:12px;text-align:left"
            )
            if i < len(counts):
                lines.append([button, written(shapes[i + 1]), *(f"{count:,}" for count in counts[i])])
            else:
                lines.append([button, mark("no fit") if i == len(counts) else "", "", ""])
        header = ["Layer", "Output", "Para&shy;meters", "Connec&shy;tions"]
        return table("The layers, with their sizes and counts", header, lines, self.chosen + 1)

    def draw(self) -> str:
        shapes, counts, problem = self.measure()
        if problem:
            result = f"<b>Layer {len(counts) + 1} does not fit</b>: {problem}."
        else:
            parameters, connections = map(sum, zip(*counts, strict=True))
            result = f"In all: <b>{parameters:,}</b> parameters and <b>{connections:,}</b> connections."
        presets = [
            self.button(f"preset{i}", name, partial(self.use_preset, preset))
            for i, (name, preset) in enumerate(PRESETS.items())
        ]
        listing = tag(
            "div", escape(self.code), style="max-height:298px;white-space:pre;font:12px/1.5 monospace"
        )
        return stack(
            bar(
                self.number("channels", "Channels", 1, 16),
                self.number("height", "Height", 1, 1024),
                self.number("width", "Width", 1, 1024),
                *presets,
            ),
            self.summary(shapes, counts),
            readout(result),
            self.editor(shapes),
            readout("<b>The same network in PyTorch</b>", scroll("PyTorch code", listing), announce=False),
        )
