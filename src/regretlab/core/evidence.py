"""One statistical test for each kind of statement."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from regretlab.core.text import plural, short
from regretlab.core.types import Array

SUPPORT = 0.05
"""A claim is supported when evidence this good would arise less often than this without it."""
IDENTITY_MARGIN = 0.02
RATE_MARGIN = 0.03
ROUNDING = 1e-9
"""What rounding may add to a statement about every path, feasibility among them."""
_STRICT_LEVEL = 1e-8  # below any study's rejection level, for "how many replicates would do"


@dataclass(frozen=True)
class Assumption:
    text: str
    met: bool
    numbers: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.numbers})"


@dataclass(frozen=True)
class Evidence:
    """`p_value` is against the claim. `needed` replicates would settle it, if it is open."""

    statistic: float
    bound: float
    p_value: float
    supported: bool
    reason: str
    needed: int | None = None
    details: dict[str, Any] = field(default_factory=dict)

    def with_details(self, **details: Any) -> "Evidence":
        return dataclasses.replace(self, details=details)


def with_probability(values: Array, bound: float, p: float, low: Array | None = None) -> Evidence:
    """values <= bound except with probability p. Exact binomial tests, both ways.

    Where the values are only bracketed, `low` is the lower end: rejection uses that one.
    """
    n, above = len(values), int(np.sum(~(values <= bound)))
    surely_above = above if low is None else int(np.sum(~(low <= bound)))
    sizes = np.unique(np.ceil(n * 1.02 ** np.arange(1200)).astype(np.int64).clip(max=2**31 - 1))
    sizes = np.union1d(sizes, np.arange(n, n + 200))
    supports = scipy.special.bdtr(np.floor(above / n * sizes), sizes, p) <= SUPPORT
    against = scipy.special.bdtrc(np.floor(surely_above / n * sizes) - 1, sizes, p)
    settled = sizes[supports | (against <= _STRICT_LEVEL)]
    # The end of the bracket that could decide the claim is the one reported.
    count, shown = (
        (surely_above, values if low is None else low) if surely_above > p * n else (above, values)
    )
    return Evidence(
        statistic=float(np.max(shown)),
        bound=bound,
        p_value=float(scipy.special.bdtrc(surely_above - 1, n, p)),
        supported=bool(scipy.special.bdtr(above, n, p) <= SUPPORT),
        reason=f"{count} of {plural(n, 'replicate')} above the bound,"
        f" where a share of {short(p)} is allowed",
        needed=int(settled[0]) if len(settled) else None,
    )


def on_every_path(values: Any, bound: float, tolerance: float = 0.0, low: Any = None) -> Evidence:
    """values <= bound without exception, up to rounding. A computed number is one path."""
    worst = float(np.max(values))
    surely = worst if low is None else float(np.max(low))
    shown = surely if surely > bound + tolerance else worst
    allowance = f", with {short(tolerance)} for rounding" if tolerance else ""
    return Evidence(
        statistic=shown,
        bound=bound or tolerance,
        p_value=float(surely <= bound + tolerance),
        supported=worst <= bound + tolerance,
        reason=f"at worst {short(shown)} against {short(bound)}{allowance}",
    )


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, from n replicates."""

    value: float
    error: float
    n: int

    @classmethod
    def of_mean(cls, values: Array) -> "Estimate":
        n = len(values)
        spread = float(np.std(values, ddof=1)) if n > 1 else math.inf
        return cls(float(np.mean(values)), spread / math.sqrt(n), n)

    @property
    def half_width(self) -> float:
        """Of Student's 95% interval."""
        return self.error * float(scipy.special.stdtrit(max(self.n - 1, 1), 1 - SUPPORT / 2))

    def within(self, low: float, high: float, bound: float, reason: str) -> Evidence:
        """The evidence on the true value lying in [low, high]."""
        room = min(self.value - low, high - self.value)
        if math.isnan(room) or math.isinf(self.value):
            return Evidence(self.value, bound, 0.0, False, "the measured value is not finite")
        if self.n < 2:
            return Evidence(self.value, bound, 1.0, False, "one replicate has no spread", 2)
        score = room / self.error if self.error else math.copysign(math.inf, room + 0.0)
        sides = math.isfinite(low) + math.isfinite(high)
        p_value = min(1.0, sides * float(scipy.special.stdtr(self.n - 1, score)))
        # Enough for the same mean and spread to settle it, with a standard error to spare.
        quantile = scipy.special.ndtri(SUPPORT / 2 if room > 0 else _STRICT_LEVEL) - 1
        needed = self.n + math.ceil(self.n * (quantile / score) ** 2) if score else None
        return Evidence(self.value, bound, p_value, self.half_width <= room, reason, needed)


def in_expectation(
    values: Array, bound: float, low: Array | None = None, at_least: bool = False
) -> Evidence:
    """The mean is at most (or at least) the bound. `low` is as in `with_probability`."""
    limits = (bound, math.inf) if at_least else (-math.inf, bound)
    ends = [Estimate.of_mean(values), Estimate.of_mean(values if low is None else low)]
    hardest, easiest = reversed(ends) if at_least else ends
    shown = hardest if limits[0] <= easiest.value <= limits[1] else easiest
    reason = f"mean {short(shown.value)} ± {short(shown.half_width, 2)}"
    reason += f" against {'at least ' if at_least else ''}{short(bound)}"
    found = shown.within(*limits, bound, reason)
    straddles = (limits[0] <= hardest.value <= limits[1]) != (
        limits[0] <= easiest.value <= limits[1]
    )
    p_value = easiest.within(*limits, bound, reason).p_value
    return dataclasses.replace(found, p_value=p_value, needed=None if straddles else found.needed)


def identity(
    samples: Array, expected: Any, scale: Any = None, margin: float = IDENTITY_MARGIN
) -> Evidence:
    """Each column's mean equals `expected`, within a margin relative to `scale` (or to itself)."""
    errors = (samples - expected) / (np.abs(expected) if scale is None else scale)
    parts = []
    for column in errors.reshape(len(errors), -1).T:
        error = Estimate.of_mean(column)
        reason = f"off by {error.value:+.2%} ± {error.half_width:.2%}; the margin is {margin:.0%}"
        part = error.within(-margin, margin, margin, reason)
        parts.append(dataclasses.replace(part, statistic=abs(part.statistic)))
    parts.sort(key=lambda part: -part.statistic)
    return _together(parts)


def binomial_count(counts: Array, trials: int, chance: float) -> Evidence:
    """Each count is Binomial(trials, chance): an exact test of their sum, and its closeness."""
    total, all_trials = float(np.sum(counts)), float(trials) * len(counts)
    at_most = (
        scipy.special.betaincc(total + 1, all_trials - total, chance) if total < all_trials else 1
    )
    at_least = scipy.special.betainc(total, all_trials - total + 1, chance) if total else 1
    close = identity(counts, trials * chance)
    return dataclasses.replace(close, p_value=min(1.0, 2 * float(min(at_most, at_least))))


def slope(horizons: Sequence[float], values: Any) -> Any:
    """The least-squares slope of log value on log horizon, along the first axis."""
    centred = np.log(np.asarray(horizons, dtype=float))
    centred -= centred.mean()
    with np.errstate(invalid="ignore", divide="ignore"):
        return centred @ np.log(values) / (centred @ centred)


def fitted_rate(horizons: Sequence[float], samples: Sequence[Array]) -> Estimate:
    """The slope of the mean regret. Its error comes from resampling whole replicates."""
    n = min(map(len, samples))
    value = float(slope(horizons, [sample.mean() for sample in samples]))
    if n < 2 or math.isnan(value):
        return Estimate(value, math.inf, n)
    resampled = scipy.stats.bootstrap(
        samples,
        lambda *groups, axis: slope(horizons, [group.mean(axis=axis) for group in groups]),
        n_resamples=999,
        batch=111,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    error = float(np.nan_to_num(resampled.standard_error, nan=math.inf))
    return Estimate(value, error * math.sqrt(n / (n - 1)), n)


def rate(
    horizons: Sequence[float],
    samples: Sequence[Array],
    expected: float,
    margin: float = RATE_MARGIN,
    at_least: bool = False,
) -> Evidence:
    """The regret grows like T^expected, within the margin (or at least that fast)."""
    fit = fitted_rate(horizons, samples)
    if math.isnan(fit.value) and all(np.isfinite(sample).all() for sample in samples):
        return Evidence(math.nan, expected, 1.0, False, "a mean regret is not positive")
    reason = f"slope {fit.value:.3f} ± {fit.half_width:.3f} against"
    reason += f" {'at least ' if at_least else ''}{expected:.3f}; the margin is {margin:g}"
    return fit.within(
        expected - margin, math.inf if at_least else expected + margin, expected, reason
    )


def all_of(parts: dict[str, Evidence]) -> Evidence:
    """Every part is true. The numbers shown are those of the first that is in most doubt."""
    reason = "; ".join(f"{name}: {part.reason}" for name, part in parts.items())
    return dataclasses.replace(_together(list(parts.values())), reason=reason)


def _together(parts: list[Evidence]) -> Evidence:
    # Support needs every part, so it needs no correction. Rejection needs any, so it does.
    doubtful = [part for part in parts if not part.supported]
    needed = [part.needed or 0 for part in doubtful]
    return dataclasses.replace(
        min(doubtful, key=lambda part: part.p_value, default=parts[0]),
        p_value=min(1.0, len(parts) * min(part.p_value for part in parts)),
        needed=max(needed) if needed and all(needed) else None,
    )
