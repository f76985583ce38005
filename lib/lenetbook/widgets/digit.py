"""What the widgets about one layer of LeNet-5 share: they take LeNet-5, and no other network."""

from typing import Any

from lenetbook import inputs, mnist
from lenetbook.lenet5 import LeNet5
from lenetbook.widgets import given
from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.markup import tag
from lenetbook.widgets.showing import NetworkWidget


class DigitWidget(NetworkWidget):
    """Shows a LeNet-5 (the `paper` weights, or the reader's own in any form) on a test digit."""

    def __init__(self, net: Any = None, index: int = 0) -> None:
        self.labels = mnist.sample("test")[1]
        super().__init__(None if net is None else self.lenet5(net), index)

    def digit_chooser(self) -> str:
        """The digit beside its slider, so that they stay together on a phone."""
        digit = heatmap(self.image, "The digit", width=84, ink=True)
        style = "flex-wrap:nowrap;align-items:center"
        return tag("div", digit, self.digit_slider(), class_="lw-bar", style=style)

    def lenet5(self, source: Any) -> LeNet5:
        try:
            net = given.network(source)
        except ValueError:
            if not given.is_module(source):
                raise
            raise self.not_lenet5(f"is a {type(source).__name__} of other layers") from None
        if not isinstance(net, LeNet5):
            raise self.not_lenet5(f"is {', '.join(type(layer).__name__ for layer in net.layers)}")
        if tuple(net.reader.scale) != (inputs.BACKGROUND, inputs.INK):
            raise self.not_lenet5("takes its pixels on another scale")
        return net

    def not_lenet5(self, what: str) -> ValueError:
        return ValueError(
            f"{type(self).__name__} shows only the LeNet-5 of 1998, a lenetbook.LeNet5, and this network "
            f"{what}. NetworkExplorer, ReceptiveFields and GradientFlow show any network."
        )
