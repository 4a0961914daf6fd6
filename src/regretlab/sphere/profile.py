"""Measures a loss on [-1, 1], and holds what it declares against that."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from regretlab.core.errors import InputError
from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.losses import BoundLoss
from regretlab.core.types import Array
from regretlab.sphere import geometry
from regretlab.sphere.slope import steepest_slope

GRID = np.linspace(-1, 1, 4097)
_ROUNDING = 1e-6
_known = Memo()


@dataclass(frozen=True)
class Profile:
    """A loss at scale 1."""

    loss: BoundLoss
    d: int

    def unscaled(self, z: float) -> float:
        return self.loss.function(z, *self.loss.arguments)

    def on(self, points: Array) -> Array:
        options = map(itertools.repeat, self.loss.arguments)  # there may be millions of points
        return np.array(list(map(self.loss.function, points.tolist(), *options)), dtype=float)

    def _checked_on(self, points: Array, size: float = 0.0) -> Array:
        """The values at increasing points. A rise that is tiny beside `size` is rounding."""
        values, name = self.on(points), self.loss.choice.name
        if values.shape != points.shape:
            raise InputError(f"{name} must return one number")
        if not np.isfinite(values).all():
            raise InputError(f"{name} is not finite at z = {points[~np.isfinite(values)][0]:g}")
        rises = np.diff(values) > 1e-12 * max(size, np.abs(values).max())
        if rises.any():
            i = np.argmax(rises)
            raise InputError(
                f"{name} increases, from {values[i]:.6g} at z = {points[i]:.6g} to"
                f" {values[i + 1]:.6g} at z = {points[i + 1]:.6g}; a loss must be non-increasing"
            )
        return values

    @functools.cached_property
    def values(self) -> Array:
        return self._checked_on(GRID)

    @functools.cached_property
    def is_linear(self) -> bool:
        line = np.linspace(self.values[0], self.values[-1], len(GRID))
        return bool(np.abs(self.values - line).max() <= 1e-14 * self.bound)

    @functools.cached_property
    def lipschitz(self) -> float:
        """The steepest slope. It is infinite at a jump or a cusp."""
        size = np.abs(self.values).max()
        slope = steepest_slope(lambda points: self._checked_on(points, size), GRID, self.values)
        declared = self._declared("lipschitz", "L", slope.at_least)
        return slope.estimate if declared is None else declared

    @functools.cached_property
    def bound(self) -> float:
        largest = float(np.abs(self.values).max())
        declared = self._declared("bound", "B", largest)
        return largest if declared is None else declared

    @functools.cached_property
    def gamma(self) -> float:
        return geometry.gamma(self.unscaled, self.d)

    @functools.cached_property
    def mean(self) -> float:
        return geometry.mean_loss(self.unscaled, self.d)

    def _declared(self, trait: str, symbol: str, measured: float) -> float | None:
        declared = self.loss.declared(trait)
        if declared is None:
            return None
        if not measured <= declared * (1 + _ROUNDING):
            raise InputError(
                f"{self.loss.choice.name} declares {trait}={declared:g}, but its {symbol} is at"
                f" least {measured:.6g}"
            )
        return float(declared)


def profiles(losses: list[BoundLoss], d: int) -> list[Profile]:
    """One profile for each loss. Losses that differ only in scale share theirs."""
    digests = {function: fingerprint(function) for function in {loss.function for loss in losses}}
    # A profile calls its function, and another that once had this digest may have changed.
    keys = [(one.function, digests[one.function], fingerprint(one.arguments), d) for one in losses]
    return [
        _known.setdefault(key, Profile(loss, d)) for key, loss in zip(keys, losses, strict=True)
    ]
