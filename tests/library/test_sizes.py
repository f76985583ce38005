import numpy as np
import pytest

from lenetbook import LeNet5, sizes
from lenetbook.convolution import convolve, convolve_backward
from lenetbook.lenet5 import STACK
from lenetbook.sizes import Conv, Dense, Pool


def test_the_papers_table():
    summary = LeNet5().summary()
    assert [(row.name, row.shape, row.parameters, row.connections, row.field[0]) for row in summary] == [
        ("C1", (6, 28, 28), 156, 122_304, 5),
        ("S2", (6, 14, 14), 12, 5_880, 6),
        ("C3", (16, 10, 10), 1_516, 151_600, 14),
        ("S4", (16, 5, 5), 32, 2_000, 16),
        ("C5", (120, 1, 1), 48_120, 48_120, 32),
        ("F6", (84,), 10_164, 10_164, 32),
        ("output", (10,), 0, 840, 32),
    ]
    assert (summary.parameters, summary.connections) == (60_000, 340_908)
    assert "340,908" in repr(summary) and "<td>60,000</td>" in summary._repr_html_()


def test_the_tutorial_lenet():
    stack = [Conv(6, 5), Pool(), Conv(16, 5), Pool(), Dense(120), Dense(84), Dense(10)]
    assert sizes.summarise((1, 32, 32), stack).parameters == 61_706


@pytest.mark.parametrize("seed", range(20))
def test_shapes_and_fields_match_real_convolutions(seed):
    rng = np.random.default_rng(seed)
    settings = [
        {
            "stride": tuple(rng.integers(1, 3, 2)),
            "padding": (seed % 2, 0),
            "dilation": tuple(rng.integers(1, 3, 2)),
        }
        for _ in range(2)
    ]
    kernels = [np.ones((1, 1, *rng.integers(1, 4, 2))) for _ in range(2)]
    stack = [Conv(1, kernel.shape[2:], **options) for kernel, options in zip(kernels, settings, strict=True)]
    x = np.ones((1, 1, 40, 51))
    hidden = convolve(x, kernels[0], **settings[0])
    da = np.zeros_like(convolve(hidden, kernels[1], **settings[1]))
    da[0, 0, 3, 4] = 1
    dhidden = convolve_backward(da, hidden, kernels[1], **settings[1])[0]
    reached = np.nonzero(convolve_backward(dhidden, x, kernels[0], **settings[0])[0][0, 0])

    last = sizes.summarise(x.shape[1:], stack).rows[-1]
    footprint = sizes.footprints(x.shape[1:], stack, 3, 4)[0]
    assert last.shape == da.shape[1:]
    assert footprint == tuple(range(places.min(), places.max() + 1) for places in reached)
    assert last.field == tuple(map(len, footprint))


def test_rows_stop_at_the_layer_that_does_not_fit():
    rows = sizes.rows((1, 28, 28), STACK)
    assert [next(rows).shape for _ in range(4)][-1] == (16, 4, 4)
    with pytest.raises(ValueError, match=r"C5: .*does not fit.*pad by at least 1"):
        next(rows)
    with pytest.raises(ValueError, match="follows a dense layer"):
        sizes.summarise((1, 8, 8), [Dense(3), Pool()])


@pytest.mark.parametrize("arguments", [(0, 1), (8, 0), (8, 3, 0), (8, 3, 1, -1), (8, 3, 1, 0, 0), (8, 2.5)])
def test_impossible_settings(arguments):
    with pytest.raises(ValueError, match="must be a whole number"):
        sizes.output_size(*arguments)


def test_a_layers_name_stays_text():
    assert "<b>" not in sizes.summarise((4,), [Dense(2, name="<b>")])._repr_html_()
