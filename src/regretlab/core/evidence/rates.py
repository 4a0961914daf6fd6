"""The power of T with which a mean grows, and its test."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretlab.core.evidence.curve import NARROWEST_RANGE, Curve, slope_weights
from regretlab.core.evidence.expectations import in_expectation, mean_between, plus_minus
from regretlab.core.evidence.game import current_game
from regretlab.core.evidence.orders import Level, Logarithm
from regretlab.core.evidence.record import Evidence, Relation, not_finite, together
from regretlab.core.means import Estimate
from regretlab.core.types import Array

RATE_MARGIN = 0.03
_RESOLUTION_IN_MARGINS = 1.5
"""A bend is noisier than a slope, so its margin is wider."""
_MARGIN_IN_LOGARITHMS, _RESOLUTION_IN_LOGARITHMS = 0.4, 0.45
"""Less than a half, so that a factor of sqrt(ln T) is within neither."""
_SPARE = 2
"""The replicates that would only just settle today's estimate fail to settle half of the reruns."""


def slope(horizons: Sequence[float], values: Any) -> Any:
    """The least-squares slope of log value on log horizon.

    Args:
        horizons: At least two horizons.
        values: One positive value for each horizon, or one row of them, for a slope in each column.

    Example:
        >>> print(round(slope([100, 10_000], [10, 100]), 3))
        0.5
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        return slope_weights(np.log(np.array(horizons, dtype=float))) @ np.log(values)


def fitted_rate(horizons: Sequence[float], samples: Sequence[Array]) -> Estimate:
    """The power of T with which the mean grows. Its error comes from resampling whole replicates.

    Args:
        horizons: The horizon of each cell.
        samples: For each horizon, an array with one value for each replicate.

    Example:
        >>> round(fitted_rate([100, 10_000], [np.array([9, 11]), np.array([90, 110])]).value, 3)
        0.5
    """
    n = min(map(len, samples))
    value = float(slope(horizons, [sample.mean() for sample in samples]))
    if not math.isfinite(value):
        return Estimate(math.nan, math.inf, n)
    if all(map(current_game().is_exact, samples)):
        return Estimate(value, 0.0, n)
    if n < 2:
        return Estimate(value, math.inf, n)
    rng, means = np.random.default_rng(0), []
    for sample in samples:
        # 999 resamples, drawn in batches to save memory.
        batches = [rng.choice(sample, (111, len(sample))).mean(axis=1) for _ in range(9)]
        means.append(np.concatenate(batches))
    with np.errstate(invalid="ignore"):
        error = float(np.nan_to_num(np.std(slope(horizons, means), ddof=1), nan=math.inf))
    return Estimate(value, error * math.sqrt(n / (n - 1)), n)


def _margins(horizons: Sequence[float], margin: float | None) -> tuple[float, float]:
    """Of the slope and of the bend. At long horizons a factor of ln T would fit into the usual."""
    if margin is not None:
        return margin, _RESOLUTION_IN_MARGINS * margin
    of_one_factor = float(slope(horizons, np.log(np.maximum(np.array(horizons, dtype=float), 2))))
    return (
        min(RATE_MARGIN, _MARGIN_IN_LOGARITHMS * of_one_factor),
        min(_RESOLUTION_IN_MARGINS * RATE_MARGIN, _RESOLUTION_IN_LOGARITHMS * of_one_factor),
    )


def rate(
    horizons: Sequence[float],
    samples: Sequence[Array],
    expected: float,
    margin: float | None = None,
    at_least: bool = False,
    at_most: bool = False,
    logs: float = 0.0,
) -> Evidence:
    """Tests that the mean grows like T^expected ln(T)^logs, within a margin.

    To tell a logarithm from a small power, it needs three horizons that span a factor of 100.
    With fewer, a plain power is judged by its slope alone, whatever its lower-order terms.

    Args:
        horizons: The horizon of each cell.
        samples: For each horizon, an array with one value for each replicate.
        expected: The power of T.
        margin: How far the fitted power may be from it. The default is 0.03, or 0.4 of what a
            factor of ln T would add if that is less. The bend gets 1.5 times a given margin.
        at_least: True allows any faster growth.
        at_most: True allows any slower growth.
        logs: The power of ln T.

    Example:
        >>> regret = np.linspace(9.9, 10.1, 50)
        >>> rate([100, 10_000], [regret, 10 * regret], expected=1 / 2).supported
        True
    """
    if len(set(horizons)) < 2:
        raise ValueError("a rate needs at least two different horizons")
    if not all(np.isfinite(sample).all() for sample in samples):
        return not_finite(expected)
    if at_least and at_most:
        raise ValueError("for both sides of a rate, leave out `at_least` and `at_most`")
    if logs and min(horizons) < 2:
        raise ValueError("a rate with `logs` needs horizons of at least 2")
    margin, resolution = _margins(horizons, margin)
    divided = [one / math.log(T) ** logs for T, one in zip(horizons, samples, strict=True)]
    fit = fitted_rate(horizons, divided)
    if math.isnan(fit.value):
        # A regret that ends at zero or below grows no faster than any power.
        vanishes = at_most and in_expectation(divided[int(np.argmax(horizons))], 0.0).supported
        return Evidence(math.nan, expected, 1.0, vanishes, "a mean regret is not positive")
    relation: Relation = "="
    side = ""
    if at_least or at_most:
        relation, side = (">=", "at least ") if at_least else ("<=", "at most ")
    reason = f"slope {fit.value:.3f}{plus_minus(fit.half_width, f'{fit.half_width:.3f}')}"
    if logs:
        reason += f" after dividing by ln(T){'' if logs == 1 else f'^{logs:g}'},"
    reason += f" against {side}{expected:.3f}; the margin is {margin:.3g}"
    shown = Evidence(
        fit.value, expected, 1.0, False, reason, relation=relation, margin=margin, measure="slope"
    )

    claim = _Claim(expected, logs, margin, resolution, relation)
    found = claim.tested(Curve.of(horizons, samples), shown)
    if not found.needed:
        return found
    needed, fewest = found.needed, min(map(len, samples))
    if fewest < max(map(len, samples)):
        # A config gives every horizon the same number, so the advice cannot count on the surplus.
        alike = [one[:fewest] - one[:fewest].mean() + one.mean() for one in samples]
        needed = max(needed, claim.tested(Curve.of(horizons, alike), shown).needed or 0)
    return dataclasses.replace(found, needed=_SPARE * needed)


@dataclass(frozen=True)
class _Claim:
    """That a mean grows like T^power (ln T)^logs, or on one side of that."""

    power: float
    logs: float
    margin: float
    resolution: float
    relation: Relation

    def tested(self, regret: Curve, shown: Evidence) -> Evidence:
        curve = regret.divided(np.exp(self.power * regret.logs)).normalised()
        order: Level | Logarithm = Level(curve, self.power, self.margin)
        if self.logs:
            order = Logarithm(curve.raised(np.sign(self.logs)), abs(self.logs), self.resolution)
        no_faster, no_slower = order.no_faster, order.no_slower
        if self.logs < 0:  # the claim is then about one over the curve
            no_faster, no_slower = no_slower, no_faster
        slopes, by_slope, sides = regret.divided(regret.logs**self.logs).slopes(), [], []
        if self.relation != ">=":
            by_slope.append(mean_between(slopes, -math.inf, self.power + self.margin, shown))
            sides.append(no_faster(by_slope[-1]))
        if self.relation != "<=":
            by_slope.append(mean_between(slopes, self.power - self.margin, math.inf, shown))
            sides.append(no_slower(by_slope[-1]))
        return self._explained(together(sides), together(by_slope), order)

    def _explained(self, found: Evidence, by_slope: Evidence, order: Level | Logarithm) -> Evidence:
        """What was found, with the numbers that decided it."""
        shown, reason = by_slope, by_slope.reason
        slope_misleads = found.wrong_side != by_slope.wrong_side
        if isinstance(order, Logarithm) and math.isfinite(order.bend):
            bend = math.copysign(1, self.logs) * order.bend
            reason += f"; the bend is {bend:.3f}, where a logarithm has 0 and T^p has p"
            reason += f", and its margin is {self.resolution:.3g}"
            if slope_misleads:
                shown = dataclasses.replace(
                    shown, statistic=bend, bound=0.0, margin=self.resolution, measure="bend"
                )
        if found.wrong_side and slope_misleads and order.curve.halves:
            reason += "; the slope fits only on average"
        if not found.supported and found.p_value == 1:
            reason += _horizons_to_run(order, found.wrong_side)
        return dataclasses.replace(
            shown,
            reason=reason,
            p_value=found.p_value,
            supported=found.supported,
            needed=found.needed,
            wrong_side=found.wrong_side,
            strain=found.strain,
        )


def _horizons_to_run(order: Level | Logarithm, wrong_side: bool) -> str:
    """Advice for a claim that is open."""
    halves, has_logs = order.curve.halves, isinstance(order, Logarithm)
    needs_a_bend = isinstance(order, Logarithm) or order.could_be_a_logarithm
    if needs_a_bend and not halves:
        return (
            "; to tell a logarithm from a power, run three or more horizons that span a factor of "
            f"{NARROWEST_RANGE}"
        )
    if wrong_side:
        has_one_bend = has_logs and halves and halves.at_the_end().first == 0
        has_few = has_one_bend and len(order.curve.logs) < 4
        more = "four or more horizons, and longer ones" if has_few else "longer horizons"
        return f"; a lower-order term may be the cause, so run {more}"
    return "; a wider range of horizons would need fewer replicates" if needs_a_bend else ""
