"""Chapter 14: the digits that drive one unit of C5 hardest."""

import numpy as np

from lenetbook import inputs
from lenetbook.layers import A, squash
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.grid import box, heatmap, legend, numbers
from lenetbook.widgets.parts.maps import gallery
from lenetbook.widgets.parts.markup import columns, mark, num, panel, stack

SEARCHED, SHOWN = 300, 6  # test digits
GRID = (10, 12)  # only a way to fit 120 units on the page


class C5Favourites(DigitWidget):
    title = "What does a unit of C5 respond to?"

    def start(self) -> None:
        self.unit = (0, 0)
        self.sums = self.net.forward(inputs.prepare(self.images[:SEARCHED])).before["C5"][:, :, 0, 0]

    def examples(self, caption: str, indices: np.ndarray, a: np.ndarray) -> str:
        captions = [num(value, 1) for value in a[indices]]
        label = f"{caption}, among digits labelled {', '.join(map(str, self.labels[indices]))}: number"
        return panel(caption, gallery(self.images[indices], label, width=41, ink=True, captions=captions))

    def draw(self) -> str:
        u = int(np.ravel_multi_index(self.unit, GRID))
        a, labels = self.sums[:, u], self.labels[:SEARCHED]
        order = a.argsort()
        means = np.array([[squash(a[labels == digit]).mean() for digit in range(10)]])
        here = self.net.feature_maps(self.image, squashed=False)["C5"].ravel()
        states = heatmap(squash(here).reshape(GRID), "C5's 120 states", box(*self.unit), width=312, limit=A)
        by_class = numbers(means, "Mean state by class", decimals=1, limit=A, top=list("0123456789"))
        return self.frame(
            columns(
                stack(
                    self.digit_chooser(),
                    panel("C5: <b>pick a unit</b>", self.pick("unit", "Unit", GRID, states), legend(A)),
                ),
                stack(
                    self.examples(f"Highest sums in {SEARCHED} test digits", order[::-1][:SHOWN], a),
                    self.examples("Lowest sums", order[:SHOWN], a),
                    panel(f"Unit {u}: its mean state for each class", by_class),
                ),
            ),
            [],
            [
                f"On this digit, unit {u} has the sum {mark(num(here[u]))}"
                f" and the state <b>{num(squash(here[u]).item())}</b>."
            ],
        )
