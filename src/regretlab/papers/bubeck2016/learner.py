"""Exponential weights on a grid, where one value says something about many points.

Each round, with p the normalised weights:

    m = the index nearest the mean of p;  draw Y from p;  play X uniform between Y and m
    K(X|y) = [X lies between y and m] / (|y - m| + 1);  q = sum_y p(y) K(X|y)
    p(y) <- p(y) exp(-eta loss K(X|y) / q), with the loss scaled into [0, 1]
"""

import math
from typing import Annotated

import numpy as np

from regretlab.convex.interface import Known, SeesOneValue, learner
from regretlab.core.errors import InputError
from regretlab.core.options import Positive, Within
from regretlab.core.types import Array, Rng

MOST_POINTS = 100_001
Points = Annotated[int, Within(ge=2, le=MOST_POINTS)]
_SMALL_EXPONENT = 1 / 16
_ROUNDS_BETWEEN_REWEIGHINGS = 256
_LARGEST_EXPONENT = 300.0
"""A weight below exp(-300) cannot be drawn, and must not become a slow subnormal number."""


def variance_factor(points: int) -> float:
    """V, which limits the second moment of the estimates under p."""
    return 1 + 2 * math.log((points + 1) / 2)


def _decay(z: float) -> float:
    """exp(-z), to rounding for z up to `_SMALL_EXPONENT`. Unlike math.exp, it runs in SIMD."""
    value = 1.0
    for k in range(8, 0, -1):
        value = 1 - z * (1 / k) * value
    return value


@learner(title="Kernel learner")
class KernelWeights(SeesOneValue):
    """Exponential weights on `points` of an interval, which plays between a draw and their mean."""

    side_by_side = False

    def __init__(
        self, known: Known, points: Points | None = None, eta: Positive | None = None
    ) -> None:
        if known.d != 1:
            raise InputError(f"kernel-weights plays only in one dimension, not in {known.d}")
        if math.isinf(known.B):
            raise InputError("kernel-weights scales its values by B, so it needs bounded noise")
        self.N = points or min(max(2 * (math.isqrt(known.T) // 10) + 1, 3), MOST_POINTS)
        self.eta = eta or math.sqrt(2 * math.log(self.N) / (known.T * variance_factor(self.N)))
        self.B = known.B
        # Arrays of a few sizes only, so that most horizons share one compiled game.
        room = max(256, 2 ** math.ceil(math.log2(self.N)))
        left, right = known.body.extreme(np.array([[-1.0], [1.0]]))[:, 0]
        self.grid = np.pad(np.linspace(left, right, self.N), (0, room - self.N))
        self.costs, self.weights = np.zeros(room), np.ones(room)
        self.so_far, self.kernel = np.zeros(room), np.zeros(room)
        self.total, self.m, self.X, self.rounds_since_reweighing = 0.0, 0, 0, 0

    def extra_nanoseconds(self) -> float:
        return 100 + 2.0 * self.N

    def draw(self, rng: Rng) -> None:
        total, sum_of_totals = 0.0, 0.0
        for y in range(self.N):
            total += self.weights[y]
            sum_of_totals += total
            self.so_far[y] = total
        mean = self.N - sum_of_totals / total  # by summation by parts
        self.total, self.m = total, int(mean + 0.5)
        Y = self.first_above(rng.random() * total)
        self.X = min(Y, self.m) + int(rng.random() * (abs(Y - self.m) + 1))

    def first_above(self, level: float) -> int:
        """The first index at which the running sum of the weights passes this level."""
        first, candidates = 0, self.N
        while candidates > 1:
            half = candidates // 2
            first += half * (self.so_far[first + half - 1] <= level)
            candidates -= half
        return first

    def play(self, s: Array, point: Array) -> None:
        point[0] = self.grid[self.X]

    def update(self, s: Array, value: float) -> None:
        # These are the y from which X could have been played. Unsigned, they index faster.
        first = np.uint64(self.X if self.m < self.X else 0)
        end = np.uint64(self.X + 1 if self.m > self.X else self.N)
        for y in range(first, end):
            self.kernel[y] = 1 / (abs(float(y) - self.m) + 1)
        loss = (value / self.B + 1) / 2
        step = self.eta * loss / self.chance_of_play(first, end)
        for y in range(first, end):
            self.costs[y] += step * self.kernel[y]
        self.rounds_since_reweighing += 1
        is_due = self.rounds_since_reweighing == _ROUNDS_BETWEEN_REWEIGHINGS
        if is_due or step * self.kernel[self.X] > _SMALL_EXPONENT:
            self.reweigh()
        else:
            for y in range(first, end):
                self.weights[y] *= _decay(step * self.kernel[y])

    def chance_of_play(self, first: np.uint64, end: np.uint64) -> float:
        """q, the probability with which X was played."""
        chance = 0.0
        for y in range(first, end):
            chance += self.weights[y] * self.kernel[y]
        return chance / self.total

    def reweigh(self) -> None:
        """Takes the weights afresh from the costs, so that one that fell to nothing can return."""
        least = self.costs[0]
        for y in range(self.N):
            least = min(least, self.costs[y])
        for y in range(self.N):
            self.weights[y] = math.exp(-min(self.costs[y] - least, _LARGEST_EXPONENT))
        self.rounds_since_reweighing = 0
