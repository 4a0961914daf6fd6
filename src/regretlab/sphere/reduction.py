"""The symmetry reduction, which makes an exploration cost the same in any dimension.

If the targets use k coordinates, rotating the others changes nothing. A learner whose state is
one vector w can keep the rest of w along coordinate k. It then needs only the first k + 1
coordinates of a random direction, and the length of what is left.
"""

import math

import numpy as np

from regretlab.core.directions import Directions, circle_point
from regretlab.core.types import Array, Rng


class ReducedDirections(Directions):
    """The first coordinates of a direction, in pairs, followed by the length of the rest."""

    def __init__(self, d: int, span: int) -> None:
        pairs = span // 2 + 1
        self.size = 2 * pairs + 1
        self.turns, self.squares = np.zeros(pairs), np.zeros(pairs)
        # With m dimensions left, a pair leaves a Beta(m/2 - 1, 1) share of the squared length.
        self.rates = -2 / (d - 2 - 2 * np.arange(pairs))

    @staticmethod
    def saves_work(d: int, span: int) -> bool:
        return 2 * (span // 2 + 1) + 1 < d

    def draw(self, rng: Rng) -> None:
        for pair in range(len(self.turns)):
            self.turns[pair] = rng.random()
            self.squares[pair] = math.exp(self.rates[pair] * rng.standard_exponential())

    def shape(self, out: Array) -> None:
        left = 1.0
        for pair in range(len(self.turns)):
            radius = math.sqrt(left * (1 - self.squares[pair]))
            cosine, sine = circle_point(self.turns[pair])
            out[2 * pair], out[2 * pair + 1] = radius * cosine, radius * sine
            left *= self.squares[pair]
        out[len(out) - 1] = math.sqrt(left)


def fold(w: Array, span: int) -> None:
    """Rotates everything past the targets' coordinates onto the first coordinate there."""
    rest = 0.0
    for i in range(span, len(w)):
        rest += w[i] * w[i]
        w[i] = 0.0
    w[span] = math.sqrt(rest)
