"""Searches every loss of a schedule for its steepest slope, its range, and a flaw in it."""

from dataclasses import dataclass

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.convex.gradients import Gradients
from regretlab.convex.oracle import Oracle, Tangents
from regretlab.convex.witness import Witness, lengths
from regretlab.core.losses import LossTable
from regretlab.core.types import Array, Integers

_DEPTH = 1e-12
"""Slopes are taken this share inside the boundary, since one beyond it does not count."""
_SHORT_STEP = 1e-6
PROBED_THOROUGHLY = 32
_NUMBERS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Effort:
    """How many points, kinks and searches each loss gets, and how many steps a search."""

    points: int
    kinks: int
    searches: int
    climbs: int
    halvings: int
    bends: int
    slides: int


def _effort(losses: int, d: int) -> Effort:
    if losses <= PROBED_THOROUGHLY:
        return Effort(
            points=60 + 2 * d, kinks=300, searches=8, climbs=400, halvings=24, bends=d, slides=d
        )
    if losses <= 500:
        return Effort(
            points=40, kinks=20, searches=2, climbs=12, halvings=16, bends=min(d, 12), slides=0
        )
    return Effort(points=6, kinks=3, searches=1, climbs=4, halvings=8, bends=min(d, 4), slides=0)


def extremes(losses: LossTable, gradients: Gradients, body: Body, which: Integers) -> Array:
    """Three rows, with each loss's steepest slope, minus its lowest value, and its highest."""
    d, rng = len(body.w), np.random.default_rng(0)
    effort, oracle = _effort(len(which), d), Oracle(losses, gradients)
    kinks = Oracle(losses, gradients, of_kinks=True) if gradients.kinks else None
    oracle.expect(len(which) * (5 * effort.points + 6 * effort.searches * effort.halvings))
    found = np.zeros((3, len(which)))
    at_once = max(1, _NUMBERS_AT_ONCE // (effort.points * (d + effort.points)))
    for start in range(0, len(which), at_once):
        batch = which[start : start + at_once]
        witness = Witness(oracle, [losses.losses[i] for i in batch], gradients.rows[batch])
        probe = _Probe(witness, body, effort, rng)
        probe.run(probe.kink_normals(kinks, gradients.kink_counts[batch]))
        found[:, start : start + at_once] = witness.steepest, -witness.lowest, witness.highest
    return found


def _taken(seen: Tangents, index: Integers) -> Tangents:
    rows = np.arange(len(index))[:, None]
    return Tangents(*(part[rows, index] for part in seen))


def _best(seen: Tangents, scores: Array, count: int) -> Tangents:
    return _taken(seen, np.argsort(-scores, axis=1, kind="stable")[:, :count])


def _joined(*several: Tangents) -> Tangents:
    return Tangents(*(np.concatenate(parts, axis=1) for parts in zip(*several, strict=True)))


def _chosen(condition: Array, then: Tangents, otherwise: Tangents) -> Tangents:
    masks = (condition[..., None], condition, condition, condition[..., None])
    return Tangents(*map(np.where, masks, then, otherwise))


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


class _Probe:
    """Chooses the points to look at, for several losses at once."""

    def __init__(
        self, witness: Witness, body: Body, effort: Effort, rng: np.random.Generator
    ) -> None:
        self.witness, self.body, self.effort, self.rng = witness, body, effort, rng
        self.count, self.d = len(witness.losses), len(body.w)

    def run(self, kink_normals: Array) -> None:
        witness, searches = self.witness, self.effort.searches
        survey, opposite = self.survey(kink_normals)
        valley = self.descend(_best(survey, -survey.values, 1))
        steep = _best(survey, lengths(survey.slopes), searches)
        summits = self.climb(_joined(steep, _best(survey, survey.values, searches)))
        summits = _joined(summits, self.slide(_best(summits, lengths(summits.slopes), 1)))
        witness.compare_all(_joined(survey, valley, summits))
        bends = witness.compare(_taken(survey, opposite[0]), _taken(survey, opposite[1]))
        # The first chords are those across kinks.
        across = np.tile(np.arange(min(kink_normals.shape[1], 2 * searches)), (self.count, 1))
        chords = np.hstack([across, np.argsort(-bends, axis=1)[:, :searches]])
        ends = (_taken(survey, np.take_along_axis(side, chords, axis=1)) for side in opposite)
        sharpest = self.halve(*ends)
        self.bend(_joined(valley, _best(sharpest, sharpest.values, 1)))
        if witness.sigma.any():
            self.flatten(survey, _best(summits, summits.values, 1))
        self.ascend(_best(survey, survey.values, searches))
        self.check_minimisers()
        self.check_boundary(_best(summits, lengths(summits.slopes), 1))
        witness.conclude()

    def random(self, count: int) -> Array:
        return self.rng.standard_normal((self.count, count, self.d))

    def rim(self, directions: Array) -> Array:
        return self.inward(self.body.extreme(directions), _DEPTH)

    def inward(self, points: Array, share: float | Array) -> Array:
        return points + share * (self.body.w - points)

    def exit(self, points: Array, directions: Array) -> Array:
        """Where each ray leaves the body."""
        directions = _unit(directions)
        room = np.minimum(self.body.room(points, directions), self.body.diameter)
        return self.inward(points + room[..., None] * directions, _DEPTH)

    def kink_normals(self, kinks: Oracle | None, counts: Integers) -> Array:
        """A branch that few points take is found by walking straight across its kink."""
        wanted = min(self.effort.kinks, counts.max())
        if kinks is None or not wanted:
            return self.random(0)
        rows = np.repeat(self.witness.rows, wanted, axis=0)
        # The last kinks are the outermost, such as that of a maximum of two sums.
        last = np.arange(wanted)
        spread = np.where(last < wanted / 2, last, self.rng.integers(counts.max(), size=wanted))
        numbers = counts[:, None] - 1 - (last if wanted == counts.max() else spread)
        rows[:, -2] = numbers.ravel()
        near_centre = self.inward(self.rim(self.random(wanted)), 0.99).reshape(-1, 1, self.d)
        return kinks(rows, near_centre).slopes.reshape(self.count, wanted, self.d)

    def survey(self, kink_normals: Array) -> tuple[Tangents, Integers]:
        """Points all over the body, ties among them, and the positions of opposite pairs."""
        special = np.vstack([np.ones(self.d), np.eye(self.d)])[: self.effort.points // 3]
        special = np.broadcast_to(special, (self.count, *special.shape))
        scattered = self.random(self.effort.points // 2 - special.shape[1] + 1)
        directions = np.concatenate([kink_normals, special, scattered], axis=1)
        rim = self.rim(np.concatenate([directions, -directions], axis=1))
        inner = self.effort.points // 2
        inside = self.inward(self.rim(self.random(inner)), self.rng.random((self.count, inner, 1)))
        centre = np.broadcast_to(self.body.w, (self.count, 1, self.d))
        seen = self.witness.look(np.concatenate([rim, inside, centre], axis=1))
        # A wrong gradient shows over a short step, where curvature cannot hide it.
        start = _taken(seen, np.tile(np.arange(-inner - 1, 0), (self.count, 1)))
        ends = self.rim(self.random(inner + 1))
        nearby = self.witness.look(start.points + _SHORT_STEP * (ends - start.points))
        self.witness.compare(start, nearby)
        pairs = np.arange(rim.shape[1]).reshape(2, 1, -1)
        return seen, np.repeat(pairs, self.count, axis=1)

    def halve(self, first: Tangents, second: Tangents) -> Tangents:
        """Closes in on the sharpest bend of each chord, which is a kink if there is one."""
        for _ in range(self.effort.halvings):
            middle = self.witness.look((first.points + second.points) / 2)
            is_early = self.witness.compare(first, middle) > self.witness.compare(middle, second)
            first, second = _chosen(is_early, first, middle), _chosen(is_early, middle, second)
        return first

    def descend(self, here: Tangents) -> Tangents:
        """Steepest descent, towards the lowest value and any apex."""
        for _ in range(self.effort.searches // 2 + 1):
            downhill = -here.slopes
            beyond = self.witness.look(self.exit(here.points, downhill))
            self.witness.compare(here, self.witness.look(self.rim(downhill)))
            for _ in range(self.effort.halvings):
                middle = self.witness.look((here.points + beyond.points) / 2)
                falls = np.vecdot(middle.slopes, downhill) < 0
                here, beyond = _chosen(falls, middle, here), _chosen(falls, beyond, middle)
                self.witness.compare(here, beyond)
        return here

    def climb(self, here: Tangents) -> Tangents:
        """A convex loss is highest and steepest on the boundary, so the search moves along it."""
        for _ in range(min(3, self.effort.searches)):
            for points in (self.exit(here.points, here.slopes), self.rim(here.slopes)):
                ahead = self.witness.look(points)
                here = _chosen(lengths(ahead.slopes) >= lengths(here.slopes), ahead, here)
        stride, idle = np.ones(here.values.shape), 0
        for step in range(self.effort.climbs):
            if step == 10:
                keep = np.argsort(-lengths(here.slopes), axis=1)[:, :2]
                here, stride = _taken(here, keep), np.take_along_axis(stride, keep, axis=1)
            # The slope grows fastest along the Hessian times the gradient.
            base = self.inward(here.points, _SHORT_STEP)
            offset = _SHORT_STEP * (self.exit(self.body.w, here.slopes) - self.body.w)
            steeper = self.witness.look(base + offset).slopes - self.witness.look(base).slopes
            target = here.points + stride[..., None] * (self.rim(steeper) - here.points)
            ahead = self.witness.look(self.exit(self.body.w, target - self.body.w))
            gain = lengths(ahead.slopes) - lengths(here.slopes)
            here = _chosen(gain > 0, ahead, here)
            stride = np.where(gain > 0, np.minimum(2 * stride, 64), stride / 4)
            idle = 0 if np.any(gain > 1e-13 * lengths(here.slopes)) else idle + 1
            if idle == 8:
                break
        return here

    def ascend(self, here: Tangents) -> None:
        """Towards the highest value: a convex loss is no lower where its tangent is highest."""
        for _ in range(self.effort.climbs):
            before, here = here, self.witness.look(self.rim(here.slopes))
            if not np.any(here.values > before.values + 1e-14 * np.abs(before.values)):
                break
        top = _best(here, here.values, 1)
        for _ in range(self.effort.slides):
            across = self.across(top)
            if not np.any(across.values > top.values):
                break
            top = self.witness.look(self.rim(_best(across, across.values, 1).slopes))

    def across(self, here: Tangents) -> Tangents:
        """The far side of the body along each axis."""
        axes = np.eye(self.d) * np.where(here.points > self.body.w, -1.0, 1.0)
        return self.witness.look(self.exit(here.points, axes))

    def slide(self, here: Tangents) -> Tangents:
        """Crosses the body along the axes, since any corner of a box can be a local summit."""
        for _ in range(self.effort.slides):
            across = self.across(here)
            gains = lengths(across.slopes) - lengths(here.slopes)
            is_better = gains > 1e-11 * lengths(here.slopes)
            if not is_better.any():
                break
            together = here.points + is_better[:, None] @ (across.points - here.points)
            at_once = self.witness.look(self.exit(self.body.w, together - self.body.w))
            tried = _joined(here, across, at_once)
            here = _best(tried, lengths(tried.slopes), 1)
        return here

    def bend(self, around: Tangents) -> None:
        """Checks the directions of most and least curvature, found by Lanczos' method."""
        centre = np.broadcast_to(self.body.w, (self.count, 1, self.d))
        points = np.concatenate([around.points, centre], axis=1)[:, -self.effort.searches :]
        base = self.witness.look(self.inward(points, 1e-3))
        reach = 1e-3 * lengths(self.exit(self.body.w, self.random(8)) - self.body.w).min()

        def moved(directions: Array, distance: float) -> Tangents:
            step = np.minimum(self.body.room(base.points, directions), distance)
            return self.witness.look(base.points + (1 - _DEPTH) * step[..., None] * directions)

        basis = np.zeros((*base.values.shape, self.effort.bends, self.d))
        images, image = np.zeros_like(basis), np.zeros_like(base.points)
        for k in range(self.effort.bends):
            direction = _unit(image) + 1e-6 * self.random(points.shape[1])
            for _ in range(2):  # a second pass restores what rounding left of the first
                direction = _unit(
                    direction - (direction[..., None, :] @ basis.mT @ basis)[..., 0, :]
                )
            image = moved(direction, reach / 100).slopes - base.slopes
            basis[..., k, :], images[..., k, :] = direction, image
        axes = np.linalg.eigh(basis @ images.mT + images @ basis.mT)[1].mT @ basis
        for direction in (axes[..., 0, :], axes[..., -1, :]):
            for distance in (reach, self.body.diameter):
                self.witness.compare(base, moved(direction, distance))

    def flatten(self, survey: Tangents, summit: Tangents) -> None:
        """A loss is often flattest on the boundary, and not where it is least."""
        from_centre = lengths(survey.points - self.body.w)
        self.bend(_joined(_best(survey, from_centre, self.effort.searches), summit))

    def check_minimisers(self) -> None:
        """The comparator certifies a fixed loss's. In a schedule, each faces the points seen."""
        for j, loss in enumerate(self.witness.losses):
            point = loss.minimiser
            if point is not None and not loss(point) <= self.witness.lowest[j] + 1e-9:
                self.witness.refuse(j, "is not smallest at the minimiser that it declares")

    def check_boundary(self, summit: Tangents) -> None:
        """A slope that still grows this near the boundary, as entropy's does, has no limit."""
        deeper = [self.witness.look(self.inward(summit.points, share)) for share in (1e-10, 1e-8)]
        outer, middle, inner = (lengths(seen.slopes[:, 0]) for seen in (summit, *deeper))
        self.witness.steepest[(outer > 1.01 * middle) & (middle > 1.01 * inner)] = np.inf
