"""Finds how early an instance breaks its claim, by real games at shorter horizons."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from regretlab.core.evidence.record import STRICT_LEVEL
from regretlab.core.parts import Choice
from regretlab.study.evaluate import evaluate
from regretlab.study.experiment import Entry
from regretlab.study.settings import checked_setting

_STEPS = 300_000_000
"""For all the shorter games together, which take a few seconds. Time would not be repeatable."""
_FOR_EVERY_PREFIX = 10
"""A step costs so many times more if the prefix that it ends is scored too."""
_MOST_REPLICATES = 500
"""Starting thousands of very short games would take longer than the steps of long ones."""


@dataclass(frozen=True)
class Onset:
    first: int
    """The shortest horizon at which the claim was found broken."""
    unbroken: int | None
    """The longest below that at which it was played and was not."""


class _TooCostly(Exception):
    pass


def onset(entry: Entry, claim: Choice, p_value: float, hint: int | None) -> Onset:
    """Climbs through 1, 2, 5, 10 and so on, and then narrows the last step to two digits.

    Args:
        entry: The cell in which the claim was refuted.
        claim: That claim.
        p_value: Of the refutation. A shorter game must match it, or pass any study's level.
        hint: A horizon that is worth trying too.
    """
    steps_left = _STEPS / (_FOR_EVERY_PREFIX if claim.claim.anytime else 1)
    replicates = range(min(entry.replicates, _MOST_REPLICATES))
    first, unbroken = entry.cell.horizon, None

    def try_at(horizon: int) -> bool:
        nonlocal steps_left, first, unbroken
        try:
            setting = checked_setting(dataclasses.replace(entry.cell, horizon=horizon))
            steps_left -= setting.steps() * len(replicates)
            if steps_left < 0:
                raise _TooCostly
            with np.errstate(all="ignore"):
                runs = setting.scored(setting.play(replicates)) if replicates else {}
                found = evaluate(claim, [setting], [runs])
        except (_TooCostly, MemoryError):
            raise _TooCostly from None
        except Exception:  # nobody promised that the parts work at a horizon that was not asked for
            return False
        if found.applies and found.p_value <= max(p_value, STRICT_LEVEL):
            first = horizon
        else:
            unbroken = horizon
        return first == horizon

    ladder = {digit * 10**power for power in range(16) for digit in (1, 2, 5)} | {hint or 1}
    low = 0
    try:
        for horizon in sorted(ladder):
            if horizon >= first or try_at(horizon):
                break
            low = horizon
        while low < (middle := int(float(f"{(low + first) // 2:.2g}"))) < first:
            if not try_at(middle):
                low = middle
    except _TooCostly:
        pass
    return Onset(first, unbroken)
