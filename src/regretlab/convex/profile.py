"""Probes a loss in a body, and holds what it declares against what is found."""

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.core.directions import sphere_points
from regretlab.core.errors import InputError
from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.losses import BoundLoss
from regretlab.core.types import Array

_ROUNDING = 1e-6
_found = Memo()


def checked_lipschitz(loss: BoundLoss, body: Body) -> float:
    """L as declared, or else the steepest slope found. Raises if an assumption is seen to fail."""
    key = fingerprint(loss.function, loss.arguments, loss.scale, body)
    if key not in _found:
        _found[key] = _probe(loss, body)
    return _found[key]


def _probe(loss: BoundLoss, body: Body) -> float:
    rng, d, name = np.random.default_rng(0), len(body.w), loss.choice.name
    directions = np.vstack([np.eye(d), -np.eye(d), sphere_points(rng, 100, d)])
    rim = np.array([body.extreme(direction) for direction in directions])
    inner = body.w + rng.random((len(rim), 1)) * (rng.permutation(rim) - body.w)
    points = np.vstack([rim, inner, body.w])

    def at(places: Array) -> Array:
        values = np.array([loss(place) for place in places.copy()], dtype=float)
        if values.shape != (len(places),):
            raise InputError(f"{name} must return one number")
        return values

    def gradient(point: Array) -> Array:
        moves = 1e-6 * body.diameter * np.eye(d)
        return (at(point + moves) - at(point - moves)) / (2e-6 * body.diameter)

    values = at(points)
    # A convex function is largest and steepest at extreme points: climb through them.
    steepest, summits = 0.0, []
    for point in points[[*np.argsort(values)[-3:], *rng.choice(len(points), max(2, 100 // d))]]:
        for _ in range(3):
            slope = gradient(body.w + (1 - 1e-5) * (point - body.w))
            steepest, point = max(steepest, float(np.linalg.norm(slope))), body.extreme(slope)
            summits.append(point)
    everywhere = np.append(values, at(np.array(summits)))
    for value in everywhere[~(np.abs(everywhere) <= 1 + 1e-9)]:
        raise InputError(f"{name} takes the value {value:.6g} in the body; it must stay in [-1, 1]")

    minimiser = loss.declared("minimiser")
    if minimiser is not None and at(minimiser[None])[0] > values.min() + 1e-9:
        raise InputError(f"{name} is not smallest at the minimiser that it declares")
    partners = rng.permutation(len(points))
    start, end = points, points[partners]
    curvature = 0.0
    for _ in range(6):  # halving towards the more curved half finds a kink
        quarters = [at(start + share * (end - start)) for share in np.linspace(0, 1, 5)]
        bends = np.diff(quarters, n=2, axis=0)
        if bends.min() < -1e-9:
            raise InputError(f"{name} is not convex: it lies above one of its chords")
        squares = np.square(end - start).sum(axis=1) / 16
        curvature = max(curvature, float(np.max((bends - 1e-12) / np.maximum(squares, 1e-30))))
        quarter = (end - start) / 4
        start = start + bends.argmax(axis=0)[:, None] * quarter
        end = start + 2 * quarter
    for trait, symbol, found in (("lipschitz", "L", steepest), ("smoothness", "beta", curvature)):
        declared = loss.constant(trait)
        if declared is not None and found > declared * (1 + _ROUNDING) + _ROUNDING:
            raise InputError(
                f"{name} declares {trait}={declared:g}, but its {symbol} is at least {found:.6g}"
            )
    return loss.constant("lipschitz") or steepest
