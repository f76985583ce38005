"""What the widgets of Part II share: a network to look into, and a digit to show it."""

import numpy as np

from lenetbook import mnist
from lenetbook.lenet5 import LeNet5
from lenetbook.widgets.base import Widget


class DigitWidget(Widget):
    """Shows `net` (the `paper` weights unless the reader passes their own) on a test digit."""

    def __init__(self, net: LeNet5 | None = None, index: int = 0) -> None:
        self.net = net or LeNet5.pretrained("paper")
        self.images, self.labels = mnist.sample("test")
        if not 0 <= index < len(self.images):
            raise ValueError(f"index must be from 0 to {len(self.images) - 1}, not {index}")
        self.index = index
        self.start()
        super().__init__()

    def start(self) -> None:
        """Set the rest of the first state."""

    @property
    def image(self) -> np.ndarray:
        return self.images[self.index]

    def digit_slider(self) -> str:
        last = max(99, self.index)
        return self.slider("index", "Test digit", 0, last, show=lambda i: f"no. {i} (label {self.labels[i]})")
