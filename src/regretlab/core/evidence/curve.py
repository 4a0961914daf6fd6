"""Means over several horizons, and the weighted sums of them that show how they grow.

A **gain** is what the mean adds for each factor of T. A logarithm has the same gain everywhere,
whatever constant is added to it, and T^p has a gain that grows like T^p. The power of T with which
the gain grows is the **bend**.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regretlab.core.types import Array

NARROWEST_RANGE = 100
"""The horizons must span this factor for a bend to be more than a wobble."""
_LARGEST_EXPONENT = 50


def slope_weights(logs: Array) -> Array:
    """The weights that give a least-squares slope on these logarithms of horizons."""
    centred = logs - logs.mean()
    return centred / (centred @ centred)


def _is_wide(logs: Array) -> bool:
    return bool(logs[-1] - logs[0] >= math.log(NARROWEST_RANGE) - 1e-9)


def _nearest_the_middle(logs: Array, first: int) -> int:
    """Of the horizons between this one and the last."""
    return first + 1 + int(np.abs(logs[first + 1 : -1] - (logs[first] + logs[-1]) / 2).argmin())


@dataclass(frozen=True)
class Halves:
    """Two adjoining stretches. `logs` holds every ln T, in order, and the rest are places in it."""

    logs: Array
    first: int
    middle: int
    last: int

    @classmethod
    def of_range(cls, logs: Array) -> "Halves | None":
        """Of all the horizons, or None if they are too few or too close to show a bend."""
        if len(logs) < 3 or not np.diff(logs).all() or not _is_wide(logs):
            return None
        return cls(logs, 0, _nearest_the_middle(logs, 0), len(logs) - 1)

    def at_the_end(self) -> "Halves":
        """Those of the second half, which is lengthened until it can show a bend."""
        latest = min(self.middle, self.last - 2)
        first = max(at for at in range(latest + 1) if _is_wide(self.logs[at:]))
        return Halves(self.logs, first, _nearest_the_middle(self.logs, first), self.last)

    @property
    def apart(self) -> float:
        """How far the middle of the second is from that of the first, in ln T."""
        return float(self.logs[self.last] - self.logs[self.first]) / 2

    def gains(self, logs_power: float = 1.0) -> tuple[Array, Array]:
        """The weights that give the gain in each, for each unit of this power of ln T."""
        pick, scale = np.eye(len(self.logs)), self.logs**logs_power
        first, middle, last = self.first, self.middle, self.last
        early = (pick[middle] - pick[first]) / (scale[middle] - scale[first])
        return early, (pick[last] - pick[middle]) / (scale[last] - scale[middle])

    def bend_beyond(self, power: float, logs_power: float = 1.0) -> Array:
        """Weights whose sum is positive if the gain grows faster than T^power."""
        early, late = self.gains(logs_power)
        return late - math.exp(min(power * self.apart, _LARGEST_EXPONENT)) * early


@dataclass(frozen=True)
class Curve:
    """Means, with their errors.

    `logs` holds ln T in order. `table` has a row for each horizon, whose mean is the curve there,
    and its columns are independent. A function of a mean is followed to first order in its error.
    """

    logs: Array
    table: Array

    @classmethod
    def of(cls, horizons: Sequence[float], samples: Sequence[Array]) -> "Curve":
        n, rows = min(map(len, samples)), []
        for place in np.argsort(horizons):
            sample = samples[place]
            # A horizon with more replicates than the others gives the means of n groups of them.
            row = sample
            if len(sample) > n:
                row = np.array([group.mean() for group in np.array_split(sample, n)])
            rows.append(row - row.mean() + sample.mean())
        return cls(np.log(np.sort(np.array(horizons, dtype=float))), np.array(rows))

    @property
    def means(self) -> Array:
        return self.table.mean(axis=1)

    @property
    def halves(self) -> Halves | None:
        return Halves.of_range(self.logs)

    def divided(self, by: Array) -> "Curve":
        return replace(self, table=self.table / by[:, None])

    def normalised(self) -> "Curve":
        """In units of its largest mean, so that a strain does not depend on the regret's unit."""
        return replace(self, table=self.table / self.means.max())

    def raised(self, power: float) -> "Curve":
        """This power of the means, in units of the largest result."""
        exponents = power * np.log(self.means)
        errors = self.table / self.means[:, None] - 1
        sizes = np.exp(exponents - exponents.max())
        return replace(self, table=sizes[:, None] * (1 + power * errors))

    def logged(self) -> "Curve":
        means = self.means[:, None]
        return replace(self, table=np.log(means) + self.table / means - 1)

    def sums(self, weights: Array) -> Array:
        """Independent values whose mean is this weighted sum of the means."""
        # Unlike `@`, this rounds every column alike, so that exact values stay equal.
        return (weights[:, None] * self.table).sum(axis=0)

    def slopes(self, first: int = 0) -> Array:
        """Independent values whose mean is the slope of log mean on ln T, from this horizon on."""
        return self.logged().sums(np.append(np.zeros(first), slope_weights(self.logs[first:])))

    def bend(self, halves: Halves) -> float:
        """NaN unless the means rise in both halves."""
        early, late = (float(weights @ self.means) for weights in halves.gains())
        return math.log(late / early) / halves.apart if min(early, late) > 0 else math.nan
