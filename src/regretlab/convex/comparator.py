"""The best fixed point in hindsight, with a bracket on its loss."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.core.losses import LossTable
from regretlab.core.types import Array
from regretlab.jit.layout import flatten

TOLERANCE = 1e-6
"""The widest bracket on the best mean loss a round."""
# A difference quotient is off by about the step at a kink, and by rounding over the step anywhere.
# This step balances the two near 1e-8, and the tolerance leaves room for both.
_STEP = 1e-8


@dataclass(frozen=True)
class Best:
    point: Array
    lower: float
    upper: float


def _evaluate(
    tables: Any, generators: Any, count: int, rows: Array, weights: Array, points: Array, out: Array
) -> None:
    for i in range(len(points)):
        for j in range(len(rows)):
            out[i] += weights[j] * tables[0].formula(points[i], rows[j])


class MeanLoss:
    """The schedule's mean loss a round, at many points at once."""

    def __init__(self, losses: LossTable) -> None:
        self.formula, self.rows = losses.formula, losses.rows
        self.weights = losses.rounds / losses.rounds.sum()
        self.machine_code: Any = None

    def compiled(self) -> "MeanLoss":
        """Itself, made quick for when the evaluations outweigh compiling."""
        from regretlab.jit.kernel import kernel

        self.machine_code = kernel(_evaluate, flatten(_Formula(self.formula))[0], 1)
        return self

    def __call__(self, points: Array) -> Array:
        out = np.zeros(len(points))
        arguments = (1, self.rows, self.weights, np.ascontiguousarray(points), out)
        if self.machine_code:
            self.machine_code(np.zeros(1), np.zeros((1, 4), dtype=np.int64), *arguments)
        else:
            _evaluate([self], None, *arguments)
        return out

    def with_gradient(self, point: Array, step: float) -> tuple[float, Array]:
        moves = step * np.eye(len(point))
        values = self(np.vstack([point + moves, point - moves, point]))
        return values[-1], (values[: len(point)] - values[len(point) : -1]) / (2 * step)


class _Formula:
    def __init__(self, formula: Any) -> None:
        self.formula, self.unused_slot = formula, 0.0


def best_point(losses: LossTable, body: Body) -> Best:
    mean = MeanLoss(losses)
    point = losses.losses[0].declared("minimiser") if len(losses) == 1 else None
    if all(loss.constant("smoothness") == 0 for loss in losses.losses):
        point = body.extreme(-mean.with_gradient(body.w, 1.0)[1])
    if point is None or body.outside(point) > 1e-12:
        return _ellipsoid_method(mean.compiled(), body)
    value = float(mean(point[None])[0])
    return Best(point, value, value)


def _ellipsoid_method(mean: MeanLoss, body: Body) -> Best:
    """Needs no smoothness, and each cut gives a lower bound: the tangent over the ellipsoid."""
    d = len(body.w)
    centre, axes = body.w.copy(), body.diameter * np.eye(d)
    point, lower, upper = centre, -math.inf, math.inf
    grow = d / math.sqrt(d * d - 1) if d > 1 else 1.0
    for _ in range(200 * d * d + 200):
        inside = body.outside(centre) <= 0
        if inside:
            value, cut = mean.with_gradient(centre, _STEP * body.diameter)
        else:
            cut = body.normal(centre)
        image = cut @ axes
        width = float(np.linalg.norm(image))
        if inside:
            point, upper = (centre, value) if value < upper else (point, upper)
            lower = max(lower, value - width)
        if upper - lower <= _STEP:
            break
        shift = axes @ (image / width)
        centre = centre - shift / (d + 1)
        axes = grow * axes + (d / (d + 1) - grow) * np.outer(shift, image / width)
    return Best(point, min(lower + _STEP, upper) - TOLERANCE, upper)
