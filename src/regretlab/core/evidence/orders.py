"""Tests that a curve grows no faster, or no slower, than a constant or a power of ln T.

The curve is the mean regret divided by the claimed power of T. Its average slope cannot decide: a
small power has the slope of a logarithm, and a lower-order term gives a true claim any slope. So
each side has two tests. Support must exclude the rivals, and rejection must exclude the lower-order
terms. Between the two, the horizons cannot tell.
"""

import dataclasses
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from regretlab.core.evidence.curve import Curve, Halves, slope_weights
from regretlab.core.evidence.expectations import mean_between
from regretlab.core.evidence.record import Evidence, either, together
from regretlab.core.types import Array
from regretlab.core.verdicts import SUPPORT

_FADING = 0.15
"""A gain that falls faster than this power of T may be all due to a lower-order term."""
_STEEP = 0.2
"""A slope and a bend above this are not put down to a lower-order term, unless they subside."""
_NEGLIGIBLE = 0.01
"""Less than this share of a logarithm's slope is no growth."""
_BLANK = Evidence(math.nan, math.nan, 1.0, False, "")


def _at_most(values: Array, limit: float = 0.0) -> Evidence:
    return mean_between(values, -math.inf, limit, _BLANK)


def _unless(support: Evidence, objection: Evidence) -> Evidence:
    """`objection` tests something else that the claim implies. It counts if it clearly fails."""
    return objection if objection.p_value <= SUPPORT and not support.wrong_side else support


def _decided(support: Evidence, implied: Evidence | None) -> Evidence:
    """Only the failure of `implied`, which no lower-order term would explain, rejects the claim."""
    if not support.wrong_side:
        return dataclasses.replace(support, p_value=1.0)
    if implied and implied.wrong_side:
        return dataclasses.replace(support, p_value=implied.p_value, needed=implied.needed)
    may_be_noise = support.p_value > SUPPORT
    return dataclasses.replace(
        support, p_value=1.0, needed=support.needed if may_be_noise else None
    )


@dataclass(frozen=True)
class Order:
    """The claim that `curve` grows like (ln T)^logs, where `logs` is not negative.

    Each side takes `by_slope`, the test that the average slope is within the margin on that side.
    `resolution` is the margin of the bend, and so the least power that is told from a logarithm.
    `is_whole` says that the curve is the regret itself, to which any constant may be added.
    """

    curve: Curve
    logs: float
    margin: float
    resolution: float
    is_whole: bool

    @cached_property
    def halves(self) -> Halves | None:
        return Halves.of_range(self.curve.logs)

    @property
    def bend(self) -> float:
        """It is 0 for (ln T + c)^logs, and p for T^p. It is NaN if it cannot be measured."""
        return self.logs * self._root.bend(self.halves) if self.halves and self.logs else math.nan

    def inverse(self) -> "Order":
        """The same claim about one over the curve."""
        return dataclasses.replace(self, curve=self.curve.raised(-1), is_whole=False)

    def no_faster(self, by_slope: Evidence) -> Evidence:
        if not self.logs:
            return self._levels_off(by_slope, self.curve)
        # The slope alone is enough only where it is too small for any power that matters.
        # A straight end is always enough, since what came before it was a transient.
        support = together([by_slope, _at_most(self.curve.slopes(), self.resolution)])
        if self.halves:
            support = either([support, self._bends_at_most(self.halves)])
            support = _unless(support, either([self._is_flat(), self._never_bends(self.halves, 1)]))
            support = either([support, self._bends_at_most(self.halves.at_the_end())])
        return _decided(support, self._is_no_power() if support.wrong_side else None)

    def no_slower(self, by_slope: Evidence) -> Evidence:
        if not self.logs:
            inverse = self.inverse()  # under a large term that fades, only its slope fades at once
            return inverse._levels_off(by_slope, inverse.curve.logged())
        # A large constant can hide all but a trace of the logarithm.
        trace = self.curve.divided(self.curve.logs ** (_NEGLIGIBLE * self.logs)).raised(-1)
        rises = _at_most(trace.slopes(self.halves.ends[1] if self.halves else 0))
        if not self.halves:
            return _decided(by_slope, rises)
        is_straight = together([rises, self._bends_at_most(self.halves, -1)])
        support = _unless(either([by_slope, is_straight]), self._never_bends(self.halves, -1))
        ends_straight = together([rises, self._bends_at_most(self.halves.at_the_end(), -1)])
        support = either([support, ends_straight])
        return _decided(support, either([rises, _fades(trace.logged(), self.halves)]))

    def _levels_off(self, by_slope: Evidence, rising: Curve) -> Evidence:
        """A rise beyond the margin is put down to a lower-order term if `rising` may be fading."""
        if not self.halves:
            return by_slope
        at_the_end = _at_most(self.curve.slopes(self.halves.at_the_end().ends[1]), self.margin)
        support, fades = _unless(by_slope, at_the_end), _fades(rising, self.halves)
        if self.is_whole:  # a large constant keeps any slope small, so a clear rise must end
            stops = either([self._is_flat(), fades])
            has_risen = self._is_flat(over_all=True).p_value <= SUPPORT
            support = together([support, stops]) if has_risen else _unless(support, stops)
        implied = by_slope if fades.p_value <= SUPPORT else either([by_slope, fades])
        return _decided(support, None if at_the_end.supported else implied)

    @cached_property
    def _root(self) -> Curve:
        """It is a straight line in ln T under the claim, and a power under a power."""
        return self.curve.raised(1 / self.logs)

    def _bends_at_most(self, halves: Halves, direction: int = 1) -> Evidence:
        """The bend is within the resolution: upwards, or for a direction of -1 downwards."""
        logs = self.curve.logs
        # A further factor of ln T bends the curve less at the end, so the margin shrinks with it.
        shrunk = self.resolution * (logs[0] + logs[-1]) / (logs[halves.ends[0]] + logs[-1])
        weights = halves.bend_beyond(direction * shrunk / self.logs)
        return _at_most(direction * self._root.sums(weights))

    def _never_bends(self, halves: Halves, direction: int) -> Evidence:
        """Neither over the whole range nor at its end, where a transient no longer hides it."""
        return together(
            [self._bends_at_most(one, direction) for one in (halves, halves.at_the_end())]
        )

    def _is_flat(self, over_all: bool = False) -> Evidence:
        """In the second half, or over all the horizons."""
        first = self.halves.ends[1] if self.halves and not over_all else 0
        return _at_most(self.curve.slopes(first), _NEGLIGIBLE / self.curve.logs[-1])

    def _is_no_power(self) -> Evidence | None:
        """What stays true of (ln T)^logs with lower-order terms, if these horizons can test any."""
        logs, implied = self.curve.logs, []
        if not self.is_whole:
            # The steepest logarithm that is allowed for is ln(T / c) with a first value of 1.
            steepest = self.logs * float(slope_weights(logs) @ np.log(1 + logs - logs[0]))
            is_gentle = _at_most(self.curve.slopes(), steepest + self.margin)
            excuses = [_fades(self.curve, self.halves)] if self.halves else []
            implied.append(either([is_gentle, *excuses]))
        if self.halves:
            end = self.halves.at_the_end()
            first, middle, _ = end.ends
            subsides = [self._bend_subsides((0, *end.ends))] if first else []
            implied.append(either([*self._is_below(_STEEP, end), *subsides]))
            if first:  # a small bend must show twice, or it may be one stair of a doubling trick
                start = Halves(logs, (0, first, middle))
                once = [one for at in (start, end) for one in self._is_below(self.resolution, at)]
                implied.append(either([*once, *subsides]))
        return together(implied) if implied else None

    def _is_below(self, power: float, halves: Halves) -> list[Evidence]:
        """That the final slope is at most this power, and that the bend in these halves is."""
        bends = self.curve.sums(halves.bend_beyond(power, self.logs))
        return [_at_most(self.curve.slopes(halves.ends[1]), power), _at_most(bends)]

    def _bend_subsides(self, places: tuple[int, ...]) -> Evidence:
        """At these four horizons the gain rises no faster than ln ln T, as lower orders make it."""
        logs = self.curve.logs[list(places)]
        allowed = [np.ones(4), logs**self.logs, logs**self.logs * np.log(logs)]
        blind_to_them = scipy.linalg.null_space(np.array(allowed))[:, -1]
        weights = np.zeros(len(self.curve.logs))
        weights[list(places)] = blind_to_them / blind_to_them[-1]
        return _at_most(self.curve.sums(weights))


def _fades(curve: Curve, halves: Halves) -> Evidence:
    return _at_most(curve.sums(halves.bend_beyond(-_FADING)))
