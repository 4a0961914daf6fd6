"""A sphere setting for a search: the same game, with closed forms in place of measurements."""

import functools
import itertools
import math
from functools import cached_property

import numpy as np
import scipy

from regretlab.core.cell import Cell
from regretlab.core.losses import BoundLoss, LossTable
from regretlab.core.shared_table import SharedFormula, SharedTable
from regretlab.core.types import Array
from regretlab.jit.tryouts import Tryout
from regretlab.sphere.comparator import Comparator
from regretlab.sphere.losses import piecewise_linear, steepest_piece
from regretlab.sphere.profile import Profile
from regretlab.sphere.setting import SphereSetting

_ALONG_AN_ARC = np.linspace(0, 1, 49)
_MOST_ARCS = 4


@functools.cache
def _weights(d: int, pieces: int) -> tuple[Array, Array]:
    """What a unit slope on each piece adds to gamma, and to the mean loss above f(1).

    By parts, gamma is the mean of -f' / d in d + 2 dimensions.
    """
    z, half = np.linspace(-1, 1, pieces + 1), (d - 1) / 2
    # The lower tails are accurate, and the law is symmetric.
    chances = np.diff(scipy.special.betainc(half + 1, half + 1, (1 + z) / 2))
    chances = np.where(z[:-1] + z[1:] < 0, chances, chances[::-1])
    below = scipy.special.betainc(half, half, (1 + z) / 2) if d > 1 else np.full(len(z), 0.5)
    density = (1 - z**2) ** half / scipy.special.beta(0.5, half + 1)
    return chances / d, np.diff(z * below + density / d)


class PiecewiseProfile(Profile):
    """The constants of a `piecewise-linear` loss that does not increase."""

    @cached_property
    def values(self) -> Array:
        return self.loss.values["values"]

    def on(self, points: Array) -> Array:
        return np.interp((points + 1) * ((len(self.values) - 1) / 2), self._places, self.values)

    @cached_property
    def _places(self) -> Array:
        return np.arange(float(len(self.values)))

    @cached_property
    def _slopes(self) -> Array:
        return (self.values[:-1] - self.values[1:]) * ((len(self.values) - 1) / 2)

    @cached_property
    def is_linear(self) -> bool:
        slopes = self._slopes.tolist()
        return max(slopes) - min(slopes) <= 1e-14 * self.bound

    @cached_property
    def lipschitz(self) -> float:
        return steepest_piece(self.values)

    @cached_property
    def bound(self) -> float:
        return float(max(self.values[0], -self.values[-1]))

    @cached_property
    def gamma(self) -> float:
        return float(self._slopes @ _weights(self.d, len(self._slopes))[0])

    @cached_property
    def mean(self) -> float:
        return float(self.values[-1] + self._slopes @ _weights(self.d, len(self._slopes))[1])


class _ArcComparator(Comparator):
    """Tries the points of a grid on the arcs between a few targets, and the centre.

    A poorer point than the best only makes the regret seem smaller than it is.
    """

    def _search(self) -> Array:
        targets = list({vector.tobytes(): vector for vector in self.vectors}.values())
        if len(targets) > _MOST_ARCS:
            return super()._search() if len(self.profiles) > 1 else self._among(self._around_mean())
        arcs = [_arc(start, end) for start, end in itertools.combinations(targets, 2)]
        return self._among(np.vstack([*arcs, np.zeros_like(targets[0])]))

    def _around_mean(self) -> Array:
        mean = self.weights @ self.vectors
        few = self.vectors[:: math.ceil(len(self.vectors) / _MOST_ARCS)]
        return np.vstack([few, mean / (np.linalg.norm(mean) or 1)])

    def _among(self, points: Array) -> Array:
        z, totals = np.clip(self.vectors @ points.T, -1, 1), np.zeros(len(points))
        for place, profile in enumerate(self.profiles):
            entries = self.which == place
            totals += self.weights[entries] @ profile.on(z[entries].ravel()).reshape(
                -1, len(points)
            )
        return points[np.argmin(totals)]


def _arc(start: Array, end: Array) -> Array:
    cosine = min(max(float(start @ end), -1.0), 1.0)
    across = end - cosine * start
    if (length := math.sqrt(across @ across)) < 1e-12:  # the chord gives the same products
        return start + np.outer(_ALONG_AN_ARC, end - start)
    angles = math.atan2(length, cosine) * _ALONG_AN_ARC[:, None]
    return np.cos(angles) * start + np.sin(angles) * (across / length)


class QuickSphereSetting(SphereSetting):
    cell: Tryout
    _comparator_kind = _ArcComparator

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        # So that one kernel plays all targets in a plane.
        if self.vectors.shape[1] < min(2, self.d):
            self.vectors = np.column_stack([self.vectors, np.zeros(len(self.vectors))])

    def _loss_table(self) -> LossTable:
        cell, shared = self.cell, self.cell.remembered("formula", (), SharedFormula, by_size=False)
        return SharedTable(shared, cell.parts["loss"], cell.horizon, self.d, takes_vector=False)

    def _loss_profiles(self) -> list[Profile]:
        if all(map(_has_closed_forms, self.losses.losses)):
            return [PiecewiseProfile(loss, self.d) for loss in self.losses.losses]
        return self.cell.remembered("profiles", ("loss",), super()._loss_profiles)

    @cached_property
    def _doubt_of_symmetry(self) -> str | None:
        return self.cell.remembered("doubt", ("learner",), self._doubt)

    def _doubt(self) -> str | None:
        return super()._doubt_of_symmetry


def _has_closed_forms(loss: BoundLoss) -> bool:
    if loss.function is not piecewise_linear:
        return False
    values = loss.choice.options["values"]
    return all(earlier >= later for earlier, later in itertools.pairwise(values))
