"""Names for the array types that kernels pass around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]
Rng = np.random.Generator
Record = dict[str, Array]
"""What a simulation measured: each entry has one row for each replicate."""
