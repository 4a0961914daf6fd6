"""The symmetry reduction, which makes an exploration cost the same in any dimension.

If the targets use k coordinates, rotating the others changes nothing. A learner whose state is
one vector w can keep the rest of w along coordinate k. It then needs only the first k + 1
coordinates of a random direction, and the length of what is left.
"""

import math

import numpy as np

from regretlab.core.directions import Directions, sphere_points
from regretlab.core.types import Array, Rng

_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(7, 0, -1))


class ReducedDirections(Directions):
    """The first coordinates of a direction, in pairs, followed by the length of the rest."""

    def __init__(self, d: int, span: int) -> None:
        pairs = span // 2 + 1
        super().__init__(2 * pairs + 1)
        # With m dimensions left, a pair leaves a Beta(m/2 - 1, 1) share of the squared length.
        self.rates = -2 / (d - 2 - 2 * np.arange(pairs))

    @staticmethod
    def saves_work(d: int, span: int) -> bool:
        return 2 * (span // 2 + 1) + 1 < d

    def draw(self, rng: Rng) -> None:
        for j in range(len(self.left)):
            for pair in range(len(self.turns)):
                self.turns[pair, j] = rng.random()
                self.squares[pair, j] = rng.standard_exponential()

    def shape(self) -> None:
        size, block = self.points.shape
        for j in range(block):
            self.left[j] = 1.0
        for pair in range(len(self.turns)):
            rate = self.rates[pair]  # read within the loop, it would rule out SIMD
            for j in range(block):
                taken = self.left[j] * one_minus_exp(rate * self.squares[pair, j])
                self.left[j] -= taken
                self.squares[pair, j] = math.sqrt(taken)
            for j in range(block):
                self.place(pair, j, self.squares[pair, j])
        for j in range(block):
            self.points[size - 1, j] = math.sqrt(self.left[j])


def one_minus_exp(x: float) -> float:
    """1 - exp(x) for x <= 0, by a series for x/128 and seven doublings. libm's has no SIMD form."""
    small, series = max(x, -40.0) / 128, _EXP_SERIES[0]
    for n in range(1, len(_EXP_SERIES)):
        series = series * small + _EXP_SERIES[n]
    result = -small * series
    for _ in range(7):
        result *= 2 - result
    return result


def unfolded(w: Array, span: int, d: int, rng: Rng) -> Array:
    """Folded rows in all d dimensions, as they are distributed: the rest points anywhere."""
    rest = sphere_points(rng, len(w), d - span)
    return np.hstack([w[:, :span], np.linalg.norm(w[:, span:], axis=1, keepdims=True) * rest])


def fold(w: Array, span: int) -> None:
    """Rotates everything past the targets' coordinates onto the first coordinate there."""
    rest = 0.0
    for i in range(span, len(w)):
        rest += w[i] * w[i]
        w[i] = 0.0
    w[span] = math.sqrt(rest)
