"""The best fixed point for each of many tallies of losses, with a certified bracket on its loss."""

import abc
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regretlab.convex.bodies import Body, nearest_points
from regretlab.convex.comparator import LAST_BITS, best_point_among
from regretlab.convex.gradients import Gradients, is_built_in
from regretlab.convex.mixtures import descended
from regretlab.convex.oracle import Oracle
from regretlab.core.losses import BoundLoss, LossTable
from regretlab.core.types import Array


class Bests(NamedTuple):
    """For each tally, the total loss is `upper` at the point, and nowhere below `lower`."""

    points: Array
    lower: Array
    upper: Array


class Hindsight(abc.ABC):
    """A tally is a row of weights, and its total loss at a point is `tally @ terms(point)`."""

    @abc.abstractmethod
    def terms(self, points: Array) -> Array:
        """A row for each point."""

    @abc.abstractmethod
    def best(self, tallies: Array) -> Bests:
        """For each row of `tallies`."""


class OfSums(Hindsight):
    """A tally holds the sums of the slopes, the curvatures and the constants."""

    def __init__(self, body: Body) -> None:
        self.body = body

    def terms(self, points: Array) -> Array:
        return np.column_stack([points, np.vecdot(points, points) / 2, np.ones(len(points))])

    def best_points(self, tallies: Array, nearest: Callable[..., Array] = nearest_points) -> Array:
        slopes, curvatures = tallies[:, :-2], tallies[:, -2:-1]
        points = self.body.extreme(-slopes)
        bowls = np.flatnonzero(curvatures > LAST_BITS * np.abs(slopes).max(1, keepdims=True))
        points[bowls] = nearest(self.body, -slopes[bowls] / curvatures[bowls])
        return self.body.pulled_inside(points)

    def best(self, tallies: Array) -> Bests:
        slopes, curvatures, points = tallies[:, :-2], tallies[:, -2:-1], self.best_points(tallies)
        parts = tallies * self.terms(points)
        # The loss lies above its tangent at the point, however well that was found.
        tangents = slopes + curvatures * points
        drops = np.minimum(np.vecdot(tangents, self.body.extreme(-tangents) - points), 0)
        upper = parts.sum(axis=1)
        return Bests(points, upper + drops - LAST_BITS * np.abs(parts).sum(axis=1), upper)


def _is_round(loss: BoundLoss) -> bool:
    """Whether it is certainly linear, or a bowl with one curvature."""
    curvatures = loss.constant("smoothness"), loss.constant("strong_convexity") or 0.0
    return is_built_in(loss) and curvatures[0] == curvatures[1]


class OfCounts(Hindsight):
    """A tally holds how many rounds each loss of a table had."""

    def __init__(self, losses: LossTable, gradients: Gradients, body: Body) -> None:
        self.losses, self.gradients, self.body = losses, gradients, body
        self.oracle = Oracle(losses, gradients)
        self.has_closed_form = all(map(_is_round, losses.losses))

    def terms(self, points: Array) -> Array:
        if self.has_closed_form:
            return OfSums(self.body).terms(points) @ self.coefficients().T
        return self.oracle(self.gradients.rows, points[None]).values.T

    def best(self, tallies: Array) -> Bests:
        if self.has_closed_form:
            return OfSums(self.body).best(tallies @ self.coefficients())
        distinct, where = np.unique(tallies, axis=0, return_inverse=True)
        found = self._by_descent(distinct)
        for i in np.flatnonzero(np.isnan(found.upper)):
            found.points[i], found.lower[i], found.upper[i] = self._solved(distinct[i])
        return Bests(*(column[where.ravel()] for column in found))

    def _by_descent(self, tallies: Array) -> Bests:
        """NaN for the tallies that must be solved one by one."""
        rounds = tallies.sum(axis=1)
        shares = tallies / np.maximum(rounds, 1)[:, None]
        points, lower, upper = descended(self.oracle, self.gradients.rows, self.body, shares)
        lower = np.minimum(lower, upper) - LAST_BITS * np.abs(upper)
        return Bests(points, rounds * lower, rounds * upper)

    def coefficients(self) -> Array:
        """Of each loss, as `OfSums` adds them up, if there is a closed form."""
        at_origin = self.oracle(self.gradients.rows, np.zeros((1, 1, len(self.body.w))))
        curvatures = np.array([loss.constant("smoothness") for loss in self.losses.losses])
        return np.column_stack([at_origin.slopes[:, 0], curvatures, at_origin.values[:, 0]])

    def _solved(self, counts: Array) -> tuple[Array, float, float]:
        rounds = counts.sum()
        if not rounds:  # a trial game stops before most of its checkpoints
            return self.body.w, 0.0, 0.0
        best = best_point_among(counts, self.losses, self.gradients, self.body, self.oracle)
        return best.point, rounds * best.lower, rounds * best.upper

    def each_alone(self) -> Bests:
        """The best point of each single loss."""
        if self.has_closed_form:
            return OfSums(self.body).best(self.coefficients())
        count = len(self.losses)
        found = (self._solved(np.eye(1, count, which)[0]) for which in range(count))
        return Bests(*map(np.array, zip(*found, strict=True)))


def prefix_regrets(hindsight: Hindsight, tallies: Array, paid: Array) -> tuple[Array, Array]:
    """Both ends of the regret at each checkpoint, against the best point for the rounds so far.

    `paid` has a row for each replicate. `tallies` has too, or one row that they share.
    """
    best = hindsight.best(tallies.reshape(-1, tallies.shape[-1]))
    shape = tallies.shape[:-1]
    return paid - best.lower.reshape(shape), paid - best.upper.reshape(shape)
