"""Tests that a curve grows no faster, or no slower, than a constant or a power of ln T.

The curve is the mean regret divided by the claimed power of T. Its average slope cannot decide: a
small power has the slope of a logarithm, and a lower-order term gives a true claim any slope. So
each side of a claim has two tests:

- The **support** must be shown for the claim to hold.
- The **excuse** is what stays true of the claim when a lower-order term is added. It must be
  refuted for the claim to be violated.

Between the two, the horizons cannot tell. Each side is given `by_slope`, the test that the average
slope is within the margin on that side. "Rates" in docs/verdicts.md states the rules in words.
"""

import dataclasses
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from regretlab.core.evidence.curve import Curve, Halves
from regretlab.core.evidence.expectations import mean_between
from regretlab.core.evidence.record import Evidence, either, together
from regretlab.core.types import Array
from regretlab.core.verdicts import SUPPORT

SMALL_POWER = 0.2
"""Up to this power of T, a logarithm with a lower-order term can have the same slope or bend."""
_FADING = 0.15
"""A lower-order term is taken to be smaller than the main one by at least this power of T."""
_MAIN_SHARE = 0.5
"""The main term is taken to be at least this share of the regret at the longest horizon."""
_DROP = 0.1
"""A slope that still falls by this much at the longest horizons has not settled."""
_NEGLIGIBLE = 0.01
"""Less than this share of a logarithm's slope is no growth."""
_UP, _DOWN = 1, -1


@dataclass(frozen=True)
class Level:
    """A claim without logarithms: `curve`, which is the regret over T^power, levels off."""

    curve: Curve
    power: float
    margin: float

    @property
    def could_be_a_logarithm(self) -> bool:
        return 0 < self.power <= SMALL_POWER

    def no_faster(self, by_slope: Evidence) -> Evidence:
        curve, halves = self.curve, self.curve.halves
        if not halves:
            return by_slope
        support = _overruled(by_slope, by=self._ends_within_margin(halves, _UP))
        fades = _at_most(curve.sums(halves.bend_beyond(-self._fading)))
        if self.power != 0:
            return _judged(support, excuse=either([by_slope, fades, _slope_drops(curve, halves)]))
        # A large constant keeps any slope small, so a bounded regret that rises must also stop.
        stops = either([_is_flat(curve, first=halves.middle), fades])
        has_risen = _clearly_fails(_is_flat(curve))
        support = together([support, stops]) if has_risen else _overruled(support, by=stops)
        return _judged(support, excuse=either([by_slope, fades]))

    def no_slower(self, by_slope: Evidence) -> Evidence:
        curve, halves = self.curve, self.curve.halves
        if not halves:
            if self.could_be_a_logarithm and not by_slope.wrong_side:
                return dataclasses.replace(by_slope, supported=False, needed=None)
            return by_slope
        support = _overruled(by_slope, by=self._ends_within_margin(halves, _DOWN))
        if self.could_be_a_logarithm:  # the regret's own bend must be nearer to the power than to 0
            regret = curve.divided(np.exp(-self.power * curve.logs))
            support = together(
                [support, _at_most(-regret.sums(halves.bend_beyond(self.power / 2)))]
            )
        return _judged(support, excuse=either([by_slope, _fall_stops(curve, halves, self._fading)]))

    @property
    def _fading(self) -> float:
        """A constant must count as a lower-order term, however small the power."""
        return min(_FADING, 0.9 * self.power) if self.power > 0 else _FADING

    def _ends_within_margin(self, halves: Halves, direction: int) -> Evidence:
        return _at_most(direction * self.curve.slopes(halves.at_the_end().middle), self.margin)


@dataclass(frozen=True)
class Logarithm:
    """The claim that `curve` grows like (ln T)^logs, where `logs` is positive.

    `resolution` is the margin of the bend, and so the least power that is told from a logarithm.
    """

    curve: Curve
    logs: float
    resolution: float

    @property
    def bend(self) -> float:
        """It is 0 for (ln T + c)^logs, and p for T^p. It is NaN if it cannot be measured."""
        halves = self.curve.halves
        return self.logs * self._root.bend(halves) if halves else math.nan

    def no_faster(self, by_slope: Evidence) -> Evidence:
        curve, halves = self.curve, self.curve.halves
        # The slope is enough only where it is too small for any power that matters.
        by_slope = together([by_slope, _at_most(curve.slopes(), self.resolution)])
        if not halves:
            return _judged(by_slope, excuse=None)
        overall, at_the_end = self._is_straight(halves, _UP)
        # A curve that falls and then stays level bends upwards too, but that is no objection.
        never_bends = either([_is_flat(curve, halves.middle), together([overall, at_the_end])])
        on_average = _overruled(either([by_slope, overall]), by=never_bends)
        # A straight end is always enough, since what came before it was a transient.
        support = either([on_average, at_the_end])
        excuse = either([self._is_no_power(halves), _slope_drops(curve, halves)])
        return _judged(support, excuse)

    def no_slower(self, by_slope: Evidence) -> Evidence:
        halves = self.curve.halves
        # A large constant can hide all but a trace of the logarithm.
        less_a_trace = self.curve.divided(self.curve.logs ** (_NEGLIGIBLE * self.logs))
        rises = _at_most(-less_a_trace.slopes(halves.middle if halves else 0))
        if not halves:
            return _judged(by_slope, excuse=rises)
        overall, at_the_end = self._is_straight(halves, _DOWN)
        never_bends = together([overall, at_the_end])
        on_average = _overruled(either([by_slope, together([rises, overall])]), by=never_bends)
        support = either([on_average, together([rises, at_the_end])])
        return _judged(support, excuse=either([rises, _fall_stops(less_a_trace, halves)]))

    @cached_property
    def _root(self) -> Curve:
        """It is a straight line in ln T under the claim, and a power under a power."""
        return self.curve.raised(1 / self.logs)

    def _is_straight(self, halves: Halves, direction: int) -> list[Evidence]:
        """That it bends this way by at most the resolution: over all horizons, and at the end."""
        logs, found = self.curve.logs, []
        for window in (halves, halves.at_the_end()):
            # A further factor of ln T bends the curve less at the end, so the margin shrinks too.
            margin = self.resolution * (logs[0] + logs[-1]) / (logs[window.first] + logs[-1])
            weights = window.bend_beyond(direction * margin / self.logs)
            found.append(_at_most(direction * self._root.sums(weights)))
        return found

    def _is_no_power(self, halves: Halves) -> Evidence:
        """A power keeps its slope and its bend, and a lower-order term does not.

        A small bend must show twice, or it may be one stair of a doubling trick.
        """
        end = halves.at_the_end()
        if end.first == 0:
            return self._is_below(SMALL_POWER, end)
        start = Halves(self.curve.logs, 0, end.first, end.middle)
        once = [self._is_below(self.resolution, window) for window in (start, end)]
        return either([*once, self._bend_subsides([0, end.first, end.middle, end.last])])

    def _is_below(self, power: float, window: Halves) -> Evidence:
        """That the bend in this window is at most this power, or the slope from its middle on."""
        bends = self.curve.sums(window.bend_beyond(power, self.logs))
        return either([_at_most(self.curve.slopes(window.middle), power), _at_most(bends)])

    def _bend_subsides(self, places: list[int]) -> Evidence:
        """At these four horizons the gain rises no faster than ln ln T, as lower orders make it."""
        logs = self.curve.logs[places]
        allowed = [np.ones(4), logs**self.logs, logs**self.logs * np.log(logs)]
        blind_to_them = scipy.linalg.null_space(np.array(allowed))[:, -1]
        weights = np.zeros(len(self.curve.logs))
        weights[places] = blind_to_them / blind_to_them[-1]
        return _at_most(self.curve.sums(weights))


def _at_most(values: Array, limit: float = 0.0) -> Evidence:
    """That the true mean of the values is at most the limit. `rate` words the reason."""
    return mean_between(values, -math.inf, limit, Evidence(math.nan, math.nan, 1.0, False, ""))


def _is_flat(curve: Curve, first: int = 0) -> Evidence:
    """That the curve does not rise from this horizon on."""
    return _at_most(curve.slopes(first), _NEGLIGIBLE / curve.logs[-1])


def _slope_drops(curve: Curve, halves: Halves) -> Evidence:
    """That the slope is still falling at the end, as it is while a learner begins to learn."""
    early, late = halves.at_the_end().gains()
    return _at_most(curve.logged().sums(late - early), -_DROP)


def _fall_stops(curve: Curve, halves: Halves, fading: float = _FADING) -> Evidence:
    """That the curve falls towards a level above zero, as when a lower-order term is added.

    A fall to zero fades too. But less its level, a curve is a sum of powers, whose slope can only
    flatten. If there is no such level, subtracting one makes the slope steepen.
    """
    fades = _at_most(-curve.sums(halves.bend_beyond(-fading)))
    above = dataclasses.replace(curve, table=curve.table - _MAIN_SHARE * curve.table[-1])
    if above.means.min() <= 0:  # it has risen, so there is no fall to follow
        return fades
    return together([fades, _at_most(-above.logged().sums(halves.bend_beyond(0)))])


def _clearly_fails(test: Evidence) -> bool:
    return test.p_value <= SUPPORT


def _overruled(support: Evidence, by: Evidence) -> Evidence:
    """`by` tests something else that the claim implies, and takes over if it clearly fails."""
    return by if _clearly_fails(by) and not support.wrong_side else support


def _judged(support: Evidence, excuse: Evidence | None) -> Evidence:
    """The support, with the p-value of the excuse. None is an excuse that cannot be tested."""
    if support.wrong_side and excuse and excuse.wrong_side:
        return dataclasses.replace(support, p_value=excuse.p_value, needed=excuse.needed)
    # More replicates do not help where the support has clearly failed and the excuse stands.
    needed = None if support.wrong_side and _clearly_fails(support) else support.needed
    return dataclasses.replace(support, p_value=1.0, needed=needed)
