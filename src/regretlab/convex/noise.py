"""Noise in a body. Each value, and each coordinate of a gradient, gets a draw of its own."""

import math

from regretlab.core import noise as kinds
from regretlab.core.options import Positive
from regretlab.core.parts import decorator
from regretlab.core.types import Rng

_noise = decorator("convex", "noise", 1)


@_noise("none", title="No noise")
class Exact(kinds.Exact):
    """The loss or its gradient itself."""


@_noise(title="Sign noise")
class Sign(kinds.Sign):
    """+B or -B for a value, and +L or -L for each coordinate of a gradient."""


@_noise(title="Uniform noise")
class Uniform(kinds.Uniform):
    """Adds a uniform error in [-width, width] to a value, or to each coordinate of a gradient."""


@_noise(title="Gaussian noise")
class Gaussian:
    """Adds a normal error with the standard deviation `std`. The feedback then has no bound."""

    def __init__(self, loss_bound: float, std: Positive = 0.5) -> None:
        self.bound, self.error, self.std = math.inf, math.inf, std

    def feedback(self, rng: Rng, value: float) -> float:
        return value + self.std * rng.standard_normal()
