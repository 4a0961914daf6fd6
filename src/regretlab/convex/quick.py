"""A convex setting for a search: the same game, with closed forms for the built-in losses."""

import copy
import functools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.convex.comparator import Best
from regretlab.convex.gradients import Gradients, is_built_in
from regretlab.convex.hindsight import Bests, OfCounts
from regretlab.convex.losses import distance, linear, quadratic
from regretlab.convex.setting import ConvexSetting
from regretlab.core.errors import under
from regretlab.core.instances import chosen
from regretlab.core.losses import BoundLoss, LossTable
from regretlab.core.parts import Choice
from regretlab.core.shared_table import SharedFormula, SharedTable
from regretlab.core.types import Array
from regretlab.jit.tryouts import Tryout

_REWEIGHTINGS = 8


@functools.lru_cache(maxsize=128)
def body_of(choice: Choice, d: int) -> Body:
    """A body that several settings may share, since each game plays in a copy."""
    with under("body"):
        return choice(d)


class _MeanLoss:
    """A mean of built-in losses: a linear part, a round bowl and some cones, up to a constant."""

    def __init__(self, losses: list[BoundLoss], rounds: Array, body: Body) -> None:
        self.body, self.slope, self.curvature = body, np.zeros_like(body.w), 0.0
        self.cones: list[tuple[float, Array]] = []
        shares = (rounds / rounds.sum()).tolist()
        self.each = [(share, loss) for share, loss in zip(shares, losses, strict=True) if share]
        for share, loss in self.each:
            weight, values = share * loss.scale, loss.values
            if loss.function is linear:
                self.slope = self.slope + weight * values["slopes"]
            elif loss.function is quadratic:
                self.curvature += weight * values["curvature"]
                self.slope = self.slope - weight * values["curvature"] * values["offset"]
            else:
                self.cones.append((weight * values["slope"], values["offset"]))

    def value(self, point: Array) -> float:
        return sum(share * loss(point) for share, loss in self.each)

    def best(self) -> Best:
        """Exact unless a cone is mixed with another loss. The bracket is right in any case."""
        if not self.cones:
            point = self._least_of_bowl(self.slope, self.curvature)
            return Best(point, value := self.value(point), value)
        points = [self.body.nearest(apex) for _, apex in self.cones]
        if len(self.each) > 1:
            points.append(self._reweighted())
        upper, point = min(((self.value(point), point) for point in points), key=lambda one: one[0])
        slope = self._least_slope(point)
        return Best(point, upper + min(0.0, slope @ (self.body.extreme(-slope) - point)), upper)

    def _least_of_bowl(self, slope: Array, curvature: float) -> Array:
        if curvature:
            return self.body.nearest(-slope / curvature)
        return self.body.extreme(-slope)

    def _reweighted(self) -> Array:
        """Weiszfeld's method: each cone gives way to the bowl that touches it at the last point."""
        point = self.body.w
        for _ in range(_REWEIGHTINGS):
            slope, curvature = self.slope, self.curvature
            for steepness, apex in self.cones:
                bend = steepness / max(math.dist(point, apex), 1e-3)
                slope, curvature = slope - bend * apex, curvature + bend
            point = self._least_of_bowl(slope, curvature)
        return point

    def _least_slope(self, point: Array) -> Array:
        """The shortest subgradient. At its apex, a cone cancels as much as it is steep."""
        slope, spare = self.slope + self.curvature * point, 0.0
        for steepness, apex in self.cones:
            if length := math.dist(point, apex):
                slope = slope + steepness / length * (point - apex)
            else:
                spare += steepness
        return slope * max(0.0, 1 - spare / (math.hypot(*slope) or 1))


class _QuickCounts(OfCounts):
    def _by_descent(self, tallies: Array) -> Bests:
        """None is found so, because the closed forms are quicker."""
        count = len(tallies)
        return Bests(np.zeros((count, len(self.body.w))), np.zeros(count), np.full(count, np.nan))

    def _solved(self, counts: Array) -> tuple[Array, float, float]:
        if not (rounds := counts.sum()):
            return super()._solved(counts)
        best = _MeanLoss(self.losses.losses, counts, self.body).best()
        return best.point, rounds * best.lower, rounds * best.upper


class QuickConvexSetting(ConvexSetting):
    cell: Tryout

    def _new_body(self) -> Body:
        return body_of(self.cell.parts["body"], self.d)

    def _loss_table(self) -> LossTable:
        cell, choice = self.cell, self.cell.parts["loss"]
        if not all(one.is_built_in for one in choice.definitions()):
            return super()._loss_table()

        def for_every_shape() -> SharedFormula:
            shapes = (linear, distance, quadratic)
            return SharedFormula(BoundLoss(chosen(f), self.d, body=self.body) for f in shapes)

        shared = cell.remembered(("formula", self.d), (), for_every_shape, by_size=False)
        return SharedTable(shared, choice, cell.horizon, self.d, body=self.body)

    @cached_property
    def _is_quick(self) -> bool:
        return isinstance(self.losses, SharedTable) and all(map(is_built_in, self.losses.examples))

    def _once(self, key: tuple[Any, ...], compute: Callable[[], Any]) -> Any:
        return compute() if self._is_quick else super()._once(key, compute)

    @cached_property
    def gradients(self) -> Gradients:
        if not self._is_quick:
            return super().gradients
        key, make = self.losses.formula, functools.partial(Gradients, self.losses, self.body)
        found = copy.copy(self.cell.remembered(key, (), make, by_size=False))
        found.rows = np.zeros((len(self.losses), found.rows.shape[1]))
        found.rows[:, : self.losses.rows.shape[1]] = self.losses.rows
        return found

    @cached_property
    def _best(self) -> Best:
        if not self._is_quick:
            return super()._best
        return _MeanLoss(self.losses.losses, self.losses.rounds, self.body).best()

    @cached_property
    def _of_counts(self) -> OfCounts:
        kind = _QuickCounts if self._is_quick else OfCounts
        return kind(self.losses, self.gradients, self.body)
