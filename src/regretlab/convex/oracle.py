"""Evaluates losses and their gradients at many points, compiled once that pays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from regretlab.convex.gradients import Gradients, Subgradient
from regretlab.core.losses import LossTable
from regretlab.core.types import Array
from regretlab.core.vectors import assign
from regretlab.jit import fallback
from regretlab.jit.layout import flatten

_WORTH_COMPILING = 1e6
"""In microseconds of Python, by a formula: timing it would let the last bits vary."""
_NO_GENERATORS = np.zeros((1, 4), dtype=np.int64)


class Tangents(NamedTuple):
    """Each loss is at least `floors + slopes . (x - points)` everywhere.

    A floor is the value, or a rounding error below it where a tie had to be left.
    """

    points: Array
    values: Array
    floors: Array
    slopes: Array


class _Evaluator:
    def __init__(self, loss: Callable[..., float], subgradient: Subgradient) -> None:
        self.loss, self.subgradient = loss, subgradient
        self.point = np.zeros_like(subgradient.point)

    def value(self, point: Array, row: Array) -> float:
        assign(self.point, 1.0, point)  # a loss may write into its argument
        return self.loss(self.point, row)


def _evaluate(
    evaluators: Any,
    generators: Any,
    count: int,
    rows: Array,
    points: Array,
    values: Array,
    floors: Array,
    slopes: Array,
) -> None:
    evaluator = evaluators[0]
    for j in range(len(rows)):
        for i in range(points.shape[1]):
            point, slope = points[j if len(points) > 1 else 0, i], slopes[j, i]
            values[j, i] = floors[j, i] = evaluator.value(point, rows[j])
            if evaluator.subgradient.write(point, rows[j], slope):
                moved = evaluator.subgradient.point
                floors[j, i] = evaluator.value(moved, rows[j])
                for k in range(len(point)):
                    floors[j, i] += slope[k] * (point[k] - moved[k])


class Oracle:
    def __init__(self, losses: LossTable, gradients: Gradients, of_kinks: bool = False) -> None:
        subgradient = gradients.kinks if of_kinks else gradients.subgradient
        assert subgradient is not None
        self._evaluator = _Evaluator(losses.formula, subgradient)
        self._cost = 10 + 2 * len(subgradient.point) + gradients.steps
        self._spent = 0.0
        self._machine_code: Any = None
        self._has_chosen = False

    def expect(self, evaluations: float) -> None:
        """Compiles now if this many more evaluations would make that worthwhile."""
        if not self._has_chosen and self._spent + evaluations * self._cost > _WORTH_COMPILING:
            layout, self._slots = flatten(self._evaluator)
            table, cube = np.empty((0, 0)), np.empty((0, 0, 0))

            def try_out(kernel: Any) -> None:
                kernel(self._slots, _NO_GENERATORS, 1, table, cube, table, table, cube)

            by_user = bool(layout.positions)
            way, kernel = fallback.choose(_evaluate, layout, 1, by_user, try_out, try_out)
            self._machine_code = None if way == "python" else kernel
            self._has_chosen = True

    def __call__(self, rows: Array, points: Array) -> Tangents:
        """Row j's loss at each of `points[j]`, or of `points[0]` if all rows share their points."""
        points = np.ascontiguousarray(points)
        values = np.empty((len(rows), points.shape[1]))
        found = Tangents(points, values, values.copy(), np.zeros((*values.shape, points.shape[2])))
        self.expect(values.size)
        self._spent += values.size * self._cost
        if self._machine_code:
            self._machine_code(self._slots, _NO_GENERATORS, 1, rows, *found)
        else:
            with np.errstate(all="ignore"):
                _evaluate([self._evaluator], None, 1, rows, *found)
        return found


class MeanLoss:
    """The schedule's mean loss a round. Many can share an `oracle`, which may then compile."""

    def __init__(
        self, losses: LossTable, gradients: Gradients, oracle: Oracle | None = None
    ) -> None:
        self.oracle, self.rows = oracle or Oracle(losses, gradients), gradients.rows
        self.weights = losses.rounds / losses.rounds.sum()

    def __call__(self, points: Array) -> Tangents:
        parts = []
        at_once = max(1, 2_000_000 // (len(self.rows) * points.shape[1]))
        for start in range(0, len(points), at_once):
            each = self.oracle(self.rows, points[None, start : start + at_once])
            # Along the last axis NumPy adds in pairs, which keeps the error of a long sum small.
            heights = (np.array([each.values.T, each.floors.T]) * self.weights).sum(axis=-1)
            parts.append((*heights, np.einsum("j,jik->ik", self.weights, each.slopes)))
        return Tangents(points, *map(np.concatenate, zip(*parts, strict=True)))
