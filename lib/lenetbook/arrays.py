"""Type names shared by the library."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Params = dict[str, Array]  # parameters, or their gradients, by name
