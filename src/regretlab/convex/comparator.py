"""The best fixed point in hindsight, with a certified bracket on its loss.

Every tangent plane lies below a convex loss, and so does any weighted mean of them. The least
value of that mean over the body has a closed form, and is the bracket's lower end. So the bracket
is right however the planes and the weights were found, and the search only makes it narrow.
"""

import copy
from dataclasses import dataclass

import numpy as np
import scipy

from regretlab.convex.bodies import Body
from regretlab.convex.gradients import Gradients
from regretlab.convex.localisation import Region
from regretlab.convex.oracle import MeanLoss, Oracle
from regretlab.core.errors import InputError
from regretlab.core.losses import BoundLoss, LossTable
from regretlab.core.types import Array

NARROW = 5e-14
"""The search ends when the bracket on the best mean loss a round is this narrow."""
LAST_BITS = 4 * np.finfo(float).eps
_CONTRADICTION = 1e-11
_DECLARED_WITHIN = 1e-9
_MAX_CHECKS = 100


@dataclass(frozen=True)
class Best:
    """The mean loss is `upper` at `point`, and nowhere in the body below `lower`."""

    point: Array
    lower: float
    upper: float


class _Bracket:
    """Collects tangent planes of the loss, and walls that the whole body lies behind."""

    def __init__(self, mean: MeanLoss, body: Body, name: str) -> None:
        self.mean, self.body, self.name = mean, body, name
        self.point, self.lower, self.upper = body.w, -np.inf, np.inf
        self.planes: list[tuple[Array, float, Array]] = []
        self.walls: list[tuple[Array, Array]] = []

    @property
    def is_narrow(self) -> bool:
        return self.upper - self.lower <= NARROW

    def visit(self, point: Array) -> tuple[float, Array]:
        _, [value], [floor], [slope] = self.mean(point[None])
        if not np.isfinite([value, *slope]).all():
            raise InputError(f"{self.name} or its gradient is not finite at {shown(point)}")
        if value < self.upper:
            self.point, self.upper = point, float(value)
        self.planes.append((point, floor, slope))
        return value, slope

    def raise_lower(self, height: float, slope: Array) -> None:
        """The loss lies above the plane with this slope, and this height at the best point."""
        drop = slope @ (self.body.extreme(-slope) - self.point)
        self.lower = max(self.lower, float(height + drop))

    def certify(self, latest: int) -> None:
        """Mixes the latest planes so that their slopes cancel, but for a push against walls."""
        points, floors, slopes = map(np.array, zip(*self.planes[-latest:], strict=True))
        shortfalls = (self.upper - floors) - np.sum(slopes * (self.point - points), axis=1)
        steepest = np.linalg.norm(slopes, axis=1).max() * self.body.diameter or 1.0
        if shortfalls.min() < -_CONTRADICTION * (1 + steepest + abs(self.upper)):
            raise InputError(
                f"{self.name} is not convex, or its gradient is wrong: at {shown(self.point)} it"
                f" lies below its tangent at {shown(points[shortfalls.argmin()])}"
            )
        for plane in (-1, shortfalls.argmin()):
            self.raise_lower(self.upper - shortfalls[plane], slopes[plane])
        if len(slopes) == 1 and not self.walls:
            return  # there is nothing to mix, and SciPy's solver is slow to import
        columns = np.column_stack([slopes * self.body.diameter, np.abs(shortfalls)]) / steepest
        if self.walls:
            places, normals = map(np.array, zip(*self.walls, strict=True))
            slacks = np.abs(np.sum(normals * (places - self.point), axis=1))
            columns = np.vstack([columns, np.column_stack([normals, slacks / self.body.diameter])])
        is_plane = np.arange(len(columns)) < len(slopes)
        wanted = np.append(np.zeros(columns.shape[1]), 1.0)
        for emphasis in (1.0, 1e4):
            if self.is_narrow:
                return
            system = np.vstack([columns[:, :-1].T, emphasis * columns[:, -1], is_plane])
            try:
                weights = scipy.optimize.nnls(system, wanted)[0][is_plane]
            except RuntimeError:  # rounding kept it from settling, so the bracket stays as it is
                continue
            if weights.any():
                weights /= weights.sum()
                self.raise_lower(self.upper - weights @ shortfalls, weights @ slopes)


def shown(point: Array) -> str:
    return np.array2string(point, precision=6, threshold=6, separator=", ", suppress_small=True)


def best_point(
    losses: LossTable, gradients: Gradients, body: Body, oracle: Oracle | None = None
) -> Best:
    names = dict.fromkeys(loss.choice.name for loss in losses.losses)
    bracket = _Bracket(MeanLoss(losses, gradients, oracle), body, " or ".join(names))
    for candidate in _closed_forms(losses, bracket):
        bracket.visit(body.pulled_inside(candidate))
        bracket.certify(latest=1)
    if not bracket.is_narrow:
        _search(bracket)
    lower = min(bracket.lower, bracket.upper) - LAST_BITS * abs(bracket.upper)
    best = Best(bracket.point, lower, bracket.upper)
    if len(losses) == 1:
        _check_fixed_loss(losses.losses[0], best, body)
    return best


def best_point_among(
    counts: Array, losses: LossTable, gradients: Gradients, body: Body, oracle: Oracle | None = None
) -> Best:
    """As `best_point`, if the table's losses had these numbers of rounds."""
    used = np.flatnonzero(counts)
    some, its_gradients = copy.copy(losses), copy.copy(gradients)
    some.losses, some.rounds = [losses.losses[which] for which in used], counts[used]
    its_gradients.rows = gradients.rows[used]
    return best_point(some, its_gradients, body, oracle)


def _closed_forms(losses: LossTable, bracket: _Bracket) -> list[Array]:
    """The best point if the mean loss is linear, a round bowl, or least where it declares."""
    body, slope = bracket.body, bracket.visit(bracket.body.w)[1]
    bracket.certify(latest=1)
    if len(losses) == 1 and (declared := losses.losses[0].minimiser) is not None:
        return [body.nearest(declared)]
    downhill = body.pulled_inside(body.extreme(-slope))
    step = downhill - body.w
    bend = (bracket.visit(downhill)[1] - slope) @ step
    bracket.certify(latest=1)
    if bracket.is_narrow or bend <= 0:
        return []
    return [body.nearest(body.w - slope * (step @ step) / bend)]


def _check_fixed_loss(loss: BoundLoss, best: Best, body: Body) -> None:
    name, declared = loss.choice.name, loss.minimiser
    if declared is not None and not (value := loss(declared)) <= best.upper + _DECLARED_WITHIN:
        raise InputError(
            f"{name} is not smallest at the minimiser that it declares: it is {value:.10g} there,"
            f" and {best.upper:.10g} at {shown(best.point)}"
        )


def _search(bracket: _Bracket) -> None:
    """Cuts away at the pairs of a point and a value that could still be the best."""
    body, d = bracket.body, len(bracket.point)
    axes = np.vstack([np.eye(d), -np.eye(d)])
    corners = body.extreme(axes)
    bracket.walls += zip(corners, axes, strict=True)
    # It starts as a box around the body, between the two ends of the bracket.
    half = (bracket.upper - bracket.lower) / 2
    up = np.eye(d + 1)[d]
    normals = np.vstack([up, -up, np.column_stack([axes, np.zeros(2 * d)])])
    slacks = np.append([half, 2 * half], np.vecdot(axes, corners - body.w))
    region = Region(np.append(body.w, bracket.upper - half), normals, slacks)
    between_checks = 2 * d + 10
    for count in range(1, _MAX_CHECKS * between_checks):
        point, level = region.centre[:-1], region.centre[-1]
        inside = body.pulled_inside(point)
        bracket.visit(inside)
        _, floor, slope = bracket.planes[-1]
        region.cut(np.append(slope, -1.0), level - floor - slope @ (point - inside))
        region.lower_cap(bracket.upper)
        if not np.array_equal(inside, point):
            normal = body.normal(inside)
            bracket.walls.append((inside, normal))
            region.cut(np.append(normal, 0.0), normal @ (inside - point))
        if not region.recentre():
            break
        if count % between_checks == 0:
            bracket.certify(latest=4 * between_checks)
            if bracket.is_narrow:
                return
    bracket.certify(latest=len(bracket.planes))
