"""The best points of many mixtures of the same losses, found together by projected descent.

The step sizes are Barzilai and Borwein's. Where a mixture is smooth at its best point, one tangent
there certifies it. At a kink no single tangent can, and the descent gives up on that mixture.
"""

import numpy as np

from regretlab.convex.bodies import Body, nearest_points
from regretlab.convex.comparator import NARROW
from regretlab.convex.oracle import Oracle
from regretlab.core.types import Array

_NUMBERS_AT_ONCE = 1_000_000
_USUAL_STEPS = 30
_PATIENCE = 12
"""A bracket gets this many steps, and one for each dimension, to become ten times as narrow."""
_SCOUTS = 8
"""So many mixtures go first. If all of them fail, the others are not tried."""


def descended(oracle: Oracle, rows: Array, body: Body, shares: Array) -> tuple[Array, Array, Array]:
    """For each row of `shares`, a point and both ends of a narrow bracket on the least mean loss.

    All three are NaN where the descent gave up.
    """
    count, d = len(shares), len(body.w)
    found = np.full((count, d + 2), np.nan)
    oracle.expect(count * len(rows) * _USUAL_STEPS)
    scouts = np.unique(np.linspace(0, count - 1, _SCOUTS).astype(int))
    found[scouts] = _descend(oracle, rows, body, shares[scouts])
    if not np.isnan(found[scouts]).all():
        others = np.delete(np.arange(count), scouts)
        at_once = max(1, _NUMBERS_AT_ONCE // (len(rows) * d))
        for start in range(0, len(others), at_once):
            batch = others[start : start + at_once]
            found[batch] = _descend(oracle, rows, body, shares[batch])
    return found[:, :d], found[:, d], found[:, d + 1]


@np.errstate(all="ignore")
def _descend(oracle: Oracle, rows: Array, body: Body, shares: Array) -> Array:
    """A row for each mixture, with its point, its lower end and its upper end."""
    count, d = len(shares), len(body.w)
    found, active = np.full((count, d + 2), np.nan), np.arange(count)
    points = np.tile(body.w, (count, 1))
    last_points, last_slopes = points, np.zeros((count, d))
    widths_to_beat, steps_left = np.full(count, np.inf), np.zeros(count, dtype=int)
    while len(active):
        each = oracle(rows, points[None])
        upper, floors = (np.sum(one.T * shares[active], 1) for one in (each.values, each.floors))
        slopes = np.einsum("ij,jik->ik", shares[active], each.slopes)
        lower = floors + np.vecdot(slopes, body.extreme(-slopes) - points)
        widths = np.abs(upper - lower)
        is_narrow = widths <= NARROW
        found[active[is_narrow]] = np.column_stack([points, lower, upper])[is_narrow]

        has_gained = widths < widths_to_beat
        widths_to_beat = np.where(has_gained, widths / 10, widths_to_beat)
        steps_left = np.where(has_gained, _PATIENCE + d, steps_left - 1)
        sizes = _step_sizes(points - last_points, slopes - last_slopes, slopes, body.diameter)
        aims = points - sizes[:, None] * slopes
        goes_on = ~is_narrow & (steps_left > 0) & np.isfinite(aims).all(axis=1)
        active, last_points, last_slopes = active[goes_on], points[goes_on], slopes[goes_on]
        widths_to_beat, steps_left = widths_to_beat[goes_on], steps_left[goes_on]
        points = body.pulled_inside(nearest_points(body, aims[goes_on]))
    return found


def _step_sizes(moves: Array, changes: Array, slopes: Array, diameter: float) -> Array:
    """One over the curvature along the last move. Where it has none, a step crosses the body."""
    across = diameter / np.linalg.norm(slopes, axis=1)
    bends = np.vecdot(moves, changes)
    return np.where(bends > 0, np.minimum(np.vecdot(moves, moves) / bends, 1000 * across), across)
