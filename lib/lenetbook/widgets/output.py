"""Chapter 16: F6 against each prototype, and the ten penalties."""

import numpy as np

from lenetbook.layers import A
from lenetbook.lenet5 import PROTOTYPES
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.fluid import abreast
from lenetbook.widgets.parts.grid import area, box, heatmap, legend
from lenetbook.widgets.parts.maps import gallery
from lenetbook.widgets.parts.markup import columns, factor, num, panel, stack, tag
from lenetbook.widgets.parts.sums import equals

PICTURES = PROTOTYPES.reshape(10, 12, 7)


class OutputExplorer(DigitWidget):
    title = "The output: which prototype is nearest?"

    def start(self) -> None:
        seen = self.net.feature_maps(self.image)
        self.digit = int(seen["output"].argsort()[1])  # the runner-up has more to show
        self.cell = divmod(int(abs(seen["F6"] - PROTOTYPES[self.digit]).argmax()), 7)  # the worst match

    def prototypes(self) -> str:
        def button(i: int) -> str:
            return self.option("digit", i, f"Compare with {i}")

        pictures = gallery(PICTURES, "Prototype", width=35, limit=A, action=button)
        return tag("div", pictures, style="max-width:460px")  # one row, or two on a phone

    def draw(self) -> str:
        seen = self.net.feature_maps(self.image)
        x, w, y = seen["F6"].reshape(12, 7), PICTURES[self.digit], seen["output"]
        squares = (x - w) ** 2
        winner, second = np.argsort(y)[:2]

        def picture(values: np.ndarray, label: str, limit: float = A) -> str:
            return heatmap(values, label, box(*self.cell), area(0, 0, 12, 7), width=140, limit=limit)

        square = f"({num(x[self.cell])} − {factor(w[self.cell], 0)})²"
        penalties = {str(i): float(penalty) for i, penalty in enumerate(y)}
        compared = abreast(
            panel("F6", picture(x, "The states of F6")),
            panel(f"Prototype {self.digit}", picture(w, f"The prototype of {self.digit}")),
            panel("Difference²", picture(squares, "The squared differences", limit=4)),
        )
        cells = self.pick("cell", "Cell", (12, 7), compared)
        chart = bars(penalties, "Penalties", 220, marked=str(winner), decimals=1)
        return self.frame(
            columns(
                stack(panel("<b>Choose a prototype</b>", self.prototypes()), cells, legend()),
                stack(self.digit_chooser(), panel("Penalties: smallest wins", chart)),
            ),
            [],
            [
                f"One cell: {equals(square, squares[self.cell], marked=True)}",
                f"All 84: y<sub>{self.digit}</sub> = <b>{num(squares.sum(), 1)}</b>",
                f"The network answers <b>{winner}</b>, ahead of {second} by {num(y[second] - y[winner], 1)}.",
            ],
        )
