"""Feedback whose mean is the true number. Each family that has noise gives these their names.

`bound` limits the size of the feedback and of the true number, and `error` their difference.
`std` limits the standard deviation of that difference.
"""

import math

from regretlab.core.options import Positive
from regretlab.core.types import Rng


class Exact:
    def __init__(self, loss_bound: float) -> None:
        self.bound, self.error, self.std = loss_bound, 0.0, 0.0

    def feedback(self, rng: Rng, value: float) -> float:
        return value


class Sign:
    def __init__(self, loss_bound: float) -> None:
        self.bound, self.error, self.std = loss_bound, 2 * loss_bound, loss_bound

    def feedback(self, rng: Rng, value: float) -> float:
        threshold = self.bound * (2 * rng.random() - 1)
        is_positive = threshold < value
        return self.bound * (2 * is_positive - 1)  # a processor could not predict a branch here


class Uniform:
    def __init__(self, loss_bound: float, width: Positive = 0.5) -> None:
        self.bound, self.error, self.std = loss_bound + width, width, width / math.sqrt(3)

    def feedback(self, rng: Rng, value: float) -> float:
        return value + self.error * (2 * rng.random() - 1)
