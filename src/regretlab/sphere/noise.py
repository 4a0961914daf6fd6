"""Feedback whose mean is the loss. `bound` is the B that covers both."""

from regretlab.core.options import Positive
from regretlab.core.types import Rng
from regretlab.sphere.interface import noise


@noise("none")
class Exact:
    """The loss itself."""

    def __init__(self, loss_bound: float) -> None:
        self.bound = loss_bound

    def feedback(self, rng: Rng, value: float) -> float:
        return value


@noise
class Sign(Exact):
    """+B or -B: one bit a round."""

    def feedback(self, rng: Rng, value: float) -> float:
        return self.bound * (2 * (self.bound * (2 * rng.random() - 1) < value) - 1)


@noise
class Uniform:
    """The loss plus a uniform error in [-width, width], which raises B by width."""

    def __init__(self, loss_bound: float, width: Positive = 0.5) -> None:
        self.bound, self.width = loss_bound + width, width

    def feedback(self, rng: Rng, value: float) -> float:
        return value + self.width * (2 * rng.random() - 1)
