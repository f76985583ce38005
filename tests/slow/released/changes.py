"""The deliberate changes to the library, each with its row in the changelog's table."""

from dataclasses import dataclass

SETUP = """
import numpy as np
from lenetbook import LeNet5, convolution, distort, inputs, layers, lenet5, mnist, read_digit, sizes

net, images = LeNet5.pretrained("paper"), mnist.sample("test")[0][:3]
"""


@dataclass
class Change:
    row: str  # how it begins
    before: str  # ran on the released version, and fails today
    after: str  # the same, once the row's advice is taken
    names: tuple[str, ...] = ()  # those in the released docs that have gone, or take other arguments


CHANGES = [
    Change(
        "Give a network dark ink",
        "net.predict(255 - images)",
        "assert [net.predict(read_digit(image)) for image in 255 - images] == [7, 2, 1]\n"
        "assert net.forward(inputs.prepare(255 - images)).after['output'].shape == (3, 10)",
    ),
    Change(
        "Give a network dark ink",
        "net.predict(100 + images // 2)",
        "assert [net.predict(read_digit(image)) for image in 100 + images // 2] == [7, 2, 1]",
    ),
    Change(
        "Give a network pixels",
        "net.predict(images // 8)",
        "faint = images // 8\nassert list(net.predict(faint / faint.max())) == [7, 2, 1]",
    ),
    Change(
        "Pass integers",
        "x = np.ones((1, 1, 2, 2), int)\n"
        "assert convolution.convolve(x, x).dtype == layers.max_pool(x).dtype == int",
        "x = np.ones((1, 1, 2, 2), int)\n"
        "assert convolution.convolve(x, x).astype(int) == 4 and layers.max_pool(x).astype(int) == 1",
    ),
    Change(
        "Distort",
        "assert not distort.distort(255 - images[0], shift_x=2)[:, :2].any()",
        "moved = distort.distort(np.pad(255 - images[0], 1), shift_x=2)[1:-1, 1:-1]\n"
        "assert not moved[:, :2].any() and (moved[:, 2:] == 255 - images[0, :, :-2]).all()",
    ),
    Change(
        "Loop over",
        "assert len(net.forward(inputs.prepare(images)).before) == 6",
        "assert list(net.forward(inputs.prepare(images)).before) == [*lenet5.LAYERS, 'output']",
    ),
    Change(
        "Name a layer",
        "sizes.Dense(10, 'scores')",
        "assert sizes.summarise((4,), [sizes.Dense(10, name='scores')])['scores'].parameters == 50",
        ("sizes.Conv", "sizes.Pool", "sizes.Subsample", "sizes.Dense", "sizes.RBF"),
    ),
    Change(
        "Import `lenetbook.ink`",
        "from lenetbook import ink, pictures",
        "from lenetbook.digits import ink, page, pictures\n"
        "pixels = pictures.load(images[0])\n"
        "assert ink.find_ink(pixels).any() and page.to_grey(pixels).shape == (28, 28)",
        ("ink.NoDigit", "ink.find_ink", "ink.to_grey", "pictures.load"),
    ),
    Change(
        "Use `TorchLeNet5",
        "from lenetbook.torch_twin import TorchLeNet5\nTorchLeNet5(net.params).prototypes",
        "assert LeNet5.from_params(net.params).to_torch().output.prototypes.shape == (10, 84)",
        ("torch_twin.TorchLeNet5", "torch_twin.TorchLeNet5.to_params"),
    ),
    Change(
        "Call `DrawADigit()`",
        "from lenetbook.widgets.sketch import DrawADigit\nassert DrawADigit().net.info['recipe'] == 'best'",
        "from lenetbook.widgets.sketch import DrawADigit\n"
        "assert DrawADigit().net.info['recipe'] == 'paper'\n"
        "assert DrawADigit('best').net.info['recipe'] == 'best'",
    ),
]
