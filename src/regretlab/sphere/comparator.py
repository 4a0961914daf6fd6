"""The best fixed point in hindsight. Under drift it is a non-convex minimum, so it is bracketed."""

import numpy as np

from regretlab.core.directions import ball_points, sphere_points
from regretlab.core.types import Array, Integers
from regretlab.sphere.profile import GRID, Profile

_SEARCH_PAIRS = 1000


class Comparator:
    """The total loss of a fixed point, above the sum of f_t(1).

    Each entry is a target, the profile of its loss, and a weight: rounds times scale.
    """

    def __init__(self, vectors: Array, profiles: list[Profile], which: Integers, weights: Array):
        self.vectors, self.profiles, self.which, self.weights = vectors, profiles, which, weights

    def excesses(self, point: Array) -> Array:
        """For each entry."""
        z, excesses = np.clip(self.vectors @ point, -1, 1), np.zeros(len(self.weights))
        order = np.argsort(self.which, kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(self.which, minlength=len(self.profiles))))
        for profile, entries in zip(self.profiles, groups, strict=False):
            excesses[entries] = profile.on(z[entries]) - profile.values[-1]
        return self.weights * excesses

    def excess(self, point: Array) -> float:
        return float(self.excesses(point).sum())

    @property
    def has_one_target(self) -> bool:
        return not np.ptp(self.vectors, axis=0).any()

    @property
    def is_linear(self) -> bool:
        return all(profile.is_linear for profile in self.profiles)

    def pulls(self) -> Array:
        """If the losses are linear, an entry's excess at x is its pull times 1 - u . x."""
        slopes = np.array([(p.values[0] - p.values[-1]) / 2 for p in self.profiles])
        return self.weights * slopes[self.which]

    def bracket(self) -> tuple[float, float]:
        """A lower and an upper end for the smallest excess."""
        if self.has_one_target:
            return 0.0, 0.0
        if self.is_linear:
            pull = self.pulls()
            total = pull @ self.vectors
            length = np.linalg.norm(total)
            # The same as sum(pull) - length, without the cancellation.
            squares = np.square(self.vectors - total / length).sum(axis=1) if length else 2.0
            exact = float(np.sum(pull * squares) / 2)
            return exact, exact
        return 0.0, max(0.0, self.excess(self.good_point()))

    def good_point(self) -> Array:
        return self.vectors[0] if self.has_one_target else self._search()

    def _search(self) -> Array:
        """A good point, by a shrinking random search on tabulated losses from many starts."""
        rng = np.random.default_rng(0)
        count = len(self.vectors)
        sample, weights = np.arange(count), self.weights
        if count > _SEARCH_PAIRS:
            marks = (np.arange(_SEARCH_PAIRS) + rng.random(_SEARCH_PAIRS)) / _SEARCH_PAIRS
            sample = np.searchsorted(np.cumsum(weights), marks * weights.sum()).clip(0, count - 1)
            weights = np.ones(_SEARCH_PAIRS)
        used, which = np.unique(self.which[sample], return_inverse=True)
        tables = np.array([self.profiles[j].values for j in used])
        vectors, basis = self.vectors[sample], None
        if vectors.shape[1] > len(vectors):  # the loss sees only the part in the targets' span
            basis, coordinates = np.linalg.qr(vectors.T)
            vectors = coordinates.T
        k = vectors.shape[1]

        def best_of(points: Array) -> Array:
            points = points / np.maximum(1, np.linalg.norm(points, axis=1, keepdims=True))
            place = (points @ vectors.T + 1) * ((len(GRID) - 1) / 2)
            left = place.astype(int).clip(0, len(GRID) - 2)
            low, high = tables[which, left], tables[which, left + 1]
            return points[np.argmin((low + (place - left) * (high - low)) @ weights)]

        starts = [weights @ vectors, vectors, sphere_points(rng, 500, k), ball_points(rng, 500, k)]
        point = best_of(np.vstack(starts))
        for step in np.geomspace(0.5, 1e-6, 120):
            point = best_of(np.vstack([point, point + step * ball_points(rng, 32, k)]))
        return point if basis is None else basis @ point
