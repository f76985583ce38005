"""How sharply the loss bends along each parameter: the h_kk of the paper's eqs. 23 to 27."""

import numpy as np
from numpy.typing import ArrayLike

from lenetbook import inputs, layers
from lenetbook.architecture import LAYERS
from lenetbook.arrays import Params
from lenetbook.lenet5 import LeNet5
from lenetbook.propagation import BELOW, first_layer_backward, weighted_sums_backward


def diagonal_curvature(net: LeNet5, images: ArrayLike, literal: bool = False) -> Params:
    """Each parameter's curvature, averaged over the images. It is backpropagation with everything squared.

    A subsampling coefficient counts as one connection that reads a block's total. With `literal`
    it counts as four connections, as in eq. 23, which underestimates its curvature up to fourfold.
    """
    states = net.forward(inputs.prepare(inputs.as_batch(images), net.dtype)).after
    curvature = {}
    d2x = np.full_like(states["F6"], 2 / len(states["F6"]))  # the second derivative of (x - w)² is 2
    for layer in reversed(LAYERS[1:]):
        x, weight = states[BELOW[layer]], net.params[f"{layer}.weight"]
        d2a = layers.squash_slope(states[layer]) ** 2 * d2x  # eq. 27
        d2x, d2weight, d2bias = weighted_sums_backward(layer, d2a, x**2, weight**2)  # eqs. 23 and 25
        if layer in ("S2", "S4") and not literal:
            d2weight = (d2a * layers.block_sum(x) ** 2).sum(axis=(0, 2, 3))
        curvature[f"{layer}.weight"], curvature[f"{layer}.bias"] = d2weight, d2bias
    d2a = layers.squash_slope(states["C1"]) ** 2 * d2x
    return curvature | first_layer_backward(d2a, states["input"] ** 2)
