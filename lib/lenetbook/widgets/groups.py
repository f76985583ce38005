"""Chapter 12: a convolution's groups as a table of links, and what they and the bias cost."""

import numpy as np

from lenetbook.sizes import Conv, summarise
from lenetbook.widgets.base import Widget
from lenetbook.widgets.parts.crosses import CELL, crosses
from lenetbook.widgets.parts.markup import bar, mark, readout, row, stack, svg, tag, text

KERNEL, MOST_INPUTS, MOST_OUTPUTS = 3, 8, 12
LEFT, TOP = 52, 40  # in screen pixels


class Groups(Widget):
    title = "Groups: which kernels exist?"

    def __init__(self) -> None:
        self.inputs, self.outputs, self.groups, self.bias = 6, 12, 2, True
        super().__init__()

    def table(self, links: np.ndarray) -> str:
        """A cross for each kernel, on a block for each group, and a dot for each bias."""
        down, across = self.inputs // self.groups, self.outputs // self.groups
        marks = [
            crosses(links, [(g * down, g * across, down, across) for g in range(self.groups)]),
            text(CELL * self.outputs / 2, -30, "output map"),
            text(-CELL * self.inputs / 2, -40, "input map", transform="rotate(-90)"),
        ]
        if self.bias:
            y = CELL * (self.inputs + 0.5)
            marks.append(text(-6, y, "bias", "end"))
            marks += [text(CELL * (m + 0.5), y, "●") for m in range(self.outputs)]
        label = f"{self.inputs} input maps by {self.outputs} output maps. Blocks of crosses: {self.groups}"
        size = LEFT + CELL * MOST_OUTPUTS + 2, TOP + CELL * (MOST_INPUTS + 1)
        return svg(*size, label, tag("g", *marks, transform=f"translate({LEFT} {TOP})"))

    def draw(self) -> str:
        possible = [g for g in range(1, self.inputs + 1) if self.inputs % g == self.outputs % g == 0]
        self.groups = max(g for g in possible if g <= self.groups)
        layer = Conv(self.outputs, KERNEL, groups=self.groups, bias=self.bias)
        shape = (self.inputs, KERNEL, KERNEL)
        links, parameters = layer.links(shape), summarise(shape, [layer]).parameters
        controls = stack(
            bar(
                self.slider("inputs", "Input maps C", 1, MOST_INPUTS),
                self.slider("outputs", "Output maps M", 1, MOST_OUTPUTS),
            ),
            self.choice("groups", "Groups g (must divide C and M)", possible),
            self.toggle("bias", "A bias for each map"),
        )
        return stack(
            row(self.table(links), tag("div", controls, style="width:280px")),
            readout(
                f"Each output map reads {self.inputs} / {self.groups} = <b>{self.inputs // self.groups}</b>"
                f" of the input maps. Each × is a {KERNEL}×{KERNEL} kernel.",
                f"Parameters: {links.sum()} × {KERNEL**2}{f' + {self.outputs}' * self.bias}"
                f" = {mark(f'{parameters:,}')}",
            ),
        )
