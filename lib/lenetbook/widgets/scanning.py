"""What the widgets with a sliding window share: Play visits a map's units in reading order."""

from math import prod

import numpy as np

from lenetbook.layers import squash
from lenetbook.widgets.frame import Frame
from lenetbook.widgets.parts.markup import num
from lenetbook.widgets.state import State


class Scanning(Frame, State):
    shape: tuple[int, int]  # of the map
    unit: tuple[int, int]
    filled: int  # how many of the map's units are on show

    @property
    def position(self) -> int:
        """The unit's place in reading order."""
        return self.unit[0] * self.shape[1] + self.unit[1]

    @position.setter
    def position(self, place: int) -> None:
        self.unit, self.filled = divmod(place, self.shape[1]), place + 1

    def finish(self) -> None:
        if not self.hovering:
            self.filled, self.playing = prod(self.shape), False

    def pick_unit(self, picture: str) -> str:
        """Choosing a unit stops the window, and shows the whole map."""
        return self.pick("unit", "Unit", self.shape, picture, then=self.finish, hover=True)

    def outcome(self, a: np.ndarray) -> str:
        """A line for the readout: the unit's sum, and what squashing makes of it."""
        (r, c), state = self.unit, squash(a).item()
        return f"The unit at row {r}, column {c}: <i>f</i>({num(a.item())}) = <b>{num(state)}</b>"

    def scanner(self, pace: tuple[float, float, float]) -> str:
        units = prod(self.shape)
        self.keep("filled", 1, units)
        return self.player(
            "position", "Position", 0, units - 1, pace=pace, show=lambda n: f"{n + 1:,} of {units:,}"
        )
