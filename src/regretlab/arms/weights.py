"""Exponential weights over the arms, from which a learner draws, and which it lowers one by one.

The logarithms are kept too. So a weight that has rounded to zero is not lost, and comes back when
the others have fallen as far.
"""

import math

import numpy as np

from regretlab.arms.entries import FEW_ARMS, entry, put
from regretlab.core.hints import rarely
from regretlab.core.types import Array

_NEGLIGIBLE = -64.0


def _exp(x: float) -> float:
    """exp(x) for x <= 0, to 13 digits where it matters. libm's has no SIMD form.

    It is the Pade approximant of order 6 at x/64, squared six times.
    """
    y = max(x, _NEGLIGIBLE) / 64
    square = y * y
    fourth = square * square
    even = (665280 + 75600 * square) + fourth * (840 + square)
    odd = y * ((332640 + 10080 * square) + 42 * fourth)
    result = (even + odd) / (even - odd)
    for _ in range(6):
        result *= result
    return result if x > _NEGLIGIBLE else 0.0


def _make_largest_zero(logs: Array) -> None:
    largest = logs[0]
    for arm in range(len(logs)):
        largest = max(largest, logs[arm])
    for arm in range(len(logs)):
        logs[arm] -= largest


def arm_at(weights: Array, mass: float) -> int:
    """The arm at which the running sum of the weights passes `mass`."""
    arm, so_far = 0, 0.0
    for earlier in range(len(weights) - 1):
        so_far += weights[earlier]
        arm += mass >= so_far
    return arm


class WeightList:
    """For few arms. Nothing branches on an arm, so replicates run side by side."""

    def __init__(self, K: int) -> None:
        self.logs, self.weights, self.total = np.zeros(K), np.ones(K), float(K)
        self._inverse_total = 1 / K

    def rescale_if_small(self) -> None:
        """Call it before each `pick`."""
        if self.total < 1e-3:
            rarely()
            _make_largest_zero(self.logs)
            for arm in range(len(self.logs)):
                self.weights[arm] = _exp(self.logs[arm])

    def pick(self, uniform: float) -> int:
        total = 0.0  # added afresh, so that rounding never builds up
        for arm in range(len(self.weights)):
            total += self.weights[arm]
        self.total, self._inverse_total = total, 1 / total
        return arm_at(self.weights, uniform * total)

    def chance(self, arm: int) -> float:
        return entry(self.weights, arm) * self._inverse_total

    def lower(self, arm: int, amount: float) -> None:
        """Multiplies a weight by exp(-amount)."""
        log = entry(self.logs, arm) - amount
        weight = _exp(log)
        self.total += weight - entry(self.weights, arm)
        put(self.logs, arm, log)
        put(self.weights, arm, weight)


class WeightTree:
    """For many arms. The weights are the leaves of a binary tree of sums, so a round costs ln K."""

    def __init__(self, K: int) -> None:
        self.logs, self.tree = np.zeros(K), np.zeros(2 * K)
        self._rebuild()

    def rescale_if_small(self) -> None:
        if self.tree[1] < 1e-100:
            self._rebuild()

    def _rebuild(self) -> None:
        K = len(self.logs)
        _make_largest_zero(self.logs)
        for arm in range(K):
            self.tree[K + arm] = math.exp(self.logs[arm])
        for node in range(K - 1, 0, -1):
            self.tree[node] = self.tree[2 * node] + self.tree[2 * node + 1]

    def pick(self, uniform: float) -> int:
        node, mass = 1, uniform * self.tree[1]
        while node < len(self.logs):
            left = self.tree[2 * node]
            # Rounding must not lead to a weight of zero.
            right = int((mass >= left) & (self.tree[2 * node + 1] > 0))
            node, mass = 2 * node + right, mass - right * left
        return node - len(self.logs)

    def chance(self, arm: int) -> float:
        return self.tree[len(self.logs) + arm] / self.tree[1]

    def lower(self, arm: int, amount: float) -> None:
        node = len(self.logs) + arm
        self.logs[arm] -= amount
        total = self.tree[node] = math.exp(self.logs[arm])
        while node > 1:
            total += self.tree[node ^ 1]
            node //= 2
            self.tree[node] = total


def equal_weights(K: int) -> WeightList | WeightTree:
    """The weight 1 for each arm, in whichever form is quicker."""
    return WeightList(K) if K <= FEW_ARMS else WeightTree(K)
