import shutil

import numpy as np
import pytest

from lenetbook import data
from lenetbook.cli import main


@pytest.fixture
def random_convolution():
    """Makes ((x, weight, bias), options) of a seeded, non-square shape."""

    def make(seed):
        rng = np.random.default_rng(seed)
        count, inputs, outputs = rng.integers(1, 4, 3)
        kernel, stride, dilation = rng.integers(1, 4, (3, 2))
        size = dilation * (kernel - 1) + rng.integers(1, 5, 2)
        shapes = [(count, inputs, *size), (outputs, inputs, *kernel), outputs]
        options = {
            "stride": tuple(stride),
            "padding": tuple(rng.integers(0, 3, 2)),
            "dilation": tuple(dilation),
            "table": rng.random((inputs, outputs)) < 0.8,
        }
        return [rng.normal(size=shape) for shape in shapes], options

    return make


@pytest.fixture
def small_data(tmp_path):
    """A folder of MNIST-format files, with 2,000 training and 1,000 test digits."""
    folder = tmp_path / "작은 data"
    folder.mkdir()
    for path in data.path("mnist").glob("sample-*"):
        shutil.copy(path, folder / path.name.removeprefix("sample-"))
    return folder


@pytest.fixture
def out(tmp_path, monkeypatch):
    """An empty folder to work in."""
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def command(small_data, out):
    """Runs `lenetbook train` there."""
    return lambda *options: main(["train", "--data", str(small_data), "--passes", "1", *options])
