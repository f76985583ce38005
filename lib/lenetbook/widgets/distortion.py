"""Chapter 20: distort a digit until the network fails."""

from lenetbook.distort import distort
from lenetbook.lenet5 import LeNet5
from lenetbook.widgets.digit import DigitWidget
from lenetbook.widgets.parts.bars import bars
from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.markup import num, panel, plain, row

# Each amount's label, its range and step, and the value that changes nothing.
AMOUNTS: dict[str, tuple[str, float, float, float, float]] = {
    "shift_x": ("Shift right", -8, 8, 1, 0),
    "shift_y": ("Shift down", -8, 8, 1, 0),
    "scale": ("Scale", 0.4, 1.6, 0.05, 1),
    "squeeze": ("Squeeze", 0.5, 1.8, 0.05, 1),
    "shear": ("Shear", -1, 1, 0.05, 0),
    "rotation": ("Rotate, degrees", -90, 90, 1, 0),
}


class Distorter(DigitWidget):
    title = "How far can a digit be pushed?"

    def start(self) -> None:
        self.rival = LeNet5.pretrained("paper-distorted")
        self.undo()
        self.amounts["shear"] = 0.3

    def undo(self) -> None:
        self.amounts = {name: settings[-1] for name, settings in AMOUNTS.items()}

    def draw(self) -> str:
        image, label = distort(self.image, warp=None, **self.amounts), self.labels[self.index]
        charts, verdicts = [], []
        for net in (self.net, self.rival):
            name, y = plain(net.info.get("recipe", "your network")), net.outputs(image)
            best, second = y.argsort()[:2]
            amounts = dict(zip("0123456789", y.tolist(), strict=True))
            chart = bars(amounts, "Penalties", 200, marked=str(best), decimals=0, width=146)
            charts.append(panel(f"<b>{name}</b>", chart))
            verdict = "right" if best == label else "<b>wrong</b>"
            verdicts.append(f"{name}: {best}, {verdict}. Gap to {second}: {num(y[second] - y[best], 0)}")
        sliders = [
            self.slider(name, caption, low, high, step, at=(self.amounts, name))
            for name, (caption, low, high, step, _) in AMOUNTS.items()
        ]
        return self.frame(
            row(
                panel("The digit", heatmap(self.image, f"A {label}", width=84, limit=255, ink=True)),
                panel("Distorted", heatmap(image, "The distorted digit", width=200, limit=255, ink=True)),
                panel("Penalties", row(*charts)),
                middle=True,
            ),
            [*sliders, self.digit_slider(), self.button("undo", "Undistort", self.undo)],
            verdicts,
        )
