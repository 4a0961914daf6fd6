"""Measures a loss on [-1, 1], and holds what it declares against that."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from regretlab.core.errors import InputError
from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.losses import BoundLoss
from regretlab.core.types import Array
from regretlab.sphere import geometry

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
        return np.array([self.unscaled(z) for z in points.tolist()], dtype=float)

    @functools.cached_property
    def values(self) -> Array:
        values, name = self.on(GRID), self.loss.choice.name
        if values.shape != GRID.shape:
            raise InputError(f"{name} must return one number")
        for z in GRID[~np.isfinite(values)]:
            raise InputError(f"{name} is not finite at z = {z:g}")
        for i in np.flatnonzero(np.diff(values) > 1e-12 * np.abs(values).max()):
            raise InputError(
                f"{name} increases, from {values[i]:.6g} at z = {GRID[i]:.6g} to"
                f" {values[i + 1]:.6g} at z = {GRID[i + 1]:.6g}; a loss must be non-increasing"
            )
        return values

    @functools.cached_property
    def is_linear(self) -> bool:
        line = np.linspace(self.values[0], self.values[-1], len(GRID))
        return bool(np.abs(self.values - line).max() <= 1e-14 * self.bound)

    @functools.cached_property
    def lipschitz(self) -> float:
        """The steepest slope, found by zooming in on it. It is infinite at a jump."""
        grid, values, slopes = GRID, self.values, []
        for _ in range(4):
            steepest = int(np.argmin(np.diff(values)))
            slopes.append((values[steepest] - values[steepest + 1]) / (grid[1] - grid[0]))
            around = grid[max(steepest - 1, 0) : steepest + 3]
            grid = np.linspace(around[0], around[-1], 65)
            values = self.on(grid)
        if self.loss.declared("lipschitz") is None and slopes[-1] > 1.5 * slopes[-2]:
            return math.inf
        return self._declared_or("lipschitz", "L", max(slopes))

    @functools.cached_property
    def bound(self) -> float:
        return self._declared_or("bound", "B", np.abs(self.values).max())

    @functools.cached_property
    def gamma(self) -> float:
        return geometry.gamma(self.unscaled, self.d)

    @functools.cached_property
    def mean(self) -> float:
        return geometry.mean_loss(self.unscaled, self.d)

    def _declared_or(self, trait: str, symbol: str, measured: float) -> float:
        declared = self.loss.declared(trait)
        if declared is None:
            return float(measured)
        if measured > declared * (1 + _ROUNDING):
            raise InputError(
                f"{self.loss.choice.name} declares {trait}={declared:g}, but its {symbol} is at"
                f" least {measured:.6g}"
            )
        return float(declared)


def profiles(losses: list[BoundLoss], d: int) -> list[Profile]:
    """One profile for each loss. Losses that differ only in scale share theirs."""
    digests = {function: fingerprint(function) for function in {loss.function for loss in losses}}
    keys = [(digests[loss.function], fingerprint(loss.arguments), d) for loss in losses]
    return [
        _known.setdefault(key, Profile(loss, d)) for key, loss in zip(keys, losses, strict=True)
    ]
