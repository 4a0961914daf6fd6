"""Names for the array types that kernels pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Integers = NDArray[np.int64]
Rng = np.random.Generator
Record = dict[str, Array]
"""What a simulation measured: each entry has one row for each replicate."""
