"""Tells a logarithmic or a bounded regret from a small power of T, for captions and tables."""

from collections.abc import Sequence

import numpy as np

from regretlab.core.evidence import Estimate, slope
from regretlab.core.evidence.curve import Halves
from regretlab.core.types import Array
from regretlab.results.records import Growth

_SMALLEST_POWER = 0.1
"""What the regret gains for each factor of T may change by less than this power of T."""
_SHARE_OF_A_LOGARITHM = 0.25
_STEEPEST_LOGARITHM = 0.3
"""No slope above this is put down to a logarithm. From T = 10 to 1000, ln T has one of 0.24."""


def growth_of(horizons: Sequence[float], samples: Sequence[Array], is_random: bool) -> Growth:
    """How the mean grows over these horizons, which are in order.

    It compares what the mean gains for each factor of T in the first half of the range and in the
    second. A logarithm gains the same in both, a power ever more, and a bounded regret nothing.
    It is "unclear" where a logarithm fits, but the noise leaves room for a small power too.
    """
    logs = np.log(np.array(horizons, dtype=float))
    halves = Halves.of_range(logs)
    if halves is None:
        return "power"
    estimates = [Estimate.of_mean(sample) for sample in samples]
    means = np.array([one.value for one in estimates])
    doubts = np.array([one.half_width if is_random else 0.0 for one in estimates])
    if means.min() < 0 or not np.isfinite(doubts).all():
        return "power"

    def most(weights: Array) -> float:
        """The upper end of the 95% interval for this weighted sum of the means."""
        return float(weights @ means + np.linalg.norm(weights * doubts))

    early, late = halves.gains()
    # The gains grow with the fitted slope under a pure power, and with 1 / ln T under (ln T)^2.
    rivals = np.nan_to_num(slope(horizons, means)), 2 / (logs[0] + logs[-1])
    steepest = min(_SMALLEST_POWER, 0.75 * min(rivals))
    if (
        most(-early) < 0
        and most(halves.bend_beyond(steepest)) < 0
        and most(-halves.bend_beyond(-_SMALLEST_POWER)) < 0
    ):
        return "logarithmic"
    keeps_growing = most(-late) < 0 and late @ means > early @ means / 2
    gains_little = most(late) <= _SHARE_OF_A_LOGARITHM * means[-1] / logs[-1]
    if gains_little and not keeps_growing:
        return "bounded"
    # Half as much again as the 95% interval, so that chance rarely rules out a true logarithm.
    bend = halves.bend_beyond(0)
    could_be_straight = abs(bend @ means) < 1.5 * np.linalg.norm(bend * doubts)
    return "unclear" if could_be_straight and 0 < rivals[0] < _STEEPEST_LOGARITHM else "power"
