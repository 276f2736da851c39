"""The NumPy arrays that analyses and figures work on."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

FLOAT32_MAX = float(np.finfo(np.float32).max)  # a larger number counts as an overflow
