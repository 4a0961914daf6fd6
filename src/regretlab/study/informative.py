"""Finds the horizon from which a bound says something: it applies and is below the baseline."""

import math
import sys
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
import scipy

from regretlab.core.cell import Setting
from regretlab.core.packages import is_users
from regretlab.core.parts import Choice
from regretlab.study.evaluate import bound_at

FURTHEST_HORIZON = 10**18
_TOLERANCE = 0.005
# A user's code may take memory or time in proportion to the horizon, or to its square. So the
# search climbs in small steps there, and stops at the first horizon that costs more than this.
_STEP, _CAREFUL_STEP = 10.0, math.log(4)
_MOST_BYTES, _MOST_LINES, _MOST_SECONDS = 10_000_000, 200_000, 3.0


class Informative(NamedTuple):
    """`horizon` is None if there is none up to `searched_to`, which is None without a search."""

    horizon: float | None
    searched_to: float | None


class _TooCostly(BaseException):
    """Not an Exception, so that the code being watched cannot swallow it."""


@contextmanager
def _within_budget() -> Iterator[None]:
    lines = 0

    def count_lines(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        if lines > _MOST_LINES:
            raise _TooCostly
        return count_lines

    def watch_users_code(frame: FrameType, event: str, argument: Any) -> Any:
        return count_lines if is_users(frame.f_globals.get("__name__")) else None

    was_tracing, other_tracer, start = tracemalloc.is_tracing(), sys.gettrace(), time.process_time()
    tracemalloc.start()
    tracemalloc.reset_peak()
    before = tracemalloc.get_traced_memory()[0]
    sys.settrace(watch_users_code)
    try:
        yield
    finally:
        sys.settrace(other_tracer)
        peak = tracemalloc.get_traced_memory()[1] - before
        if not was_tracing:
            tracemalloc.stop()
    # The clock only stops what the counts cannot see, such as sum(range(T)).
    if peak > _MOST_BYTES or time.process_time() - start > _MOST_SECONDS:
        raise _TooCostly


def _sees_the_horizon(claim: Choice, setting: Setting) -> bool:
    """Whether some code of the user's is told the horizon. A loss never is."""
    parts = [one for one in setting.cell.definitions() if one.kind != "loss"]
    return any(is_users(one.source.__module__) for one in (claim.definition, *parts))


def informative_from(claim: Choice, setting: Setting) -> Informative:
    """The first horizon at which the bound `claim` says something, in a cell like `setting`.

    It is found to about 1%, against what this setting expects of the baseline at other horizons.
    There is no such search where it cannot tell, for a lower bound, or for one that reads the runs
    or is against moving points.
    """
    if claim.claim.at_least or claim.claim.reads_runs or claim.claim.moving:
        return Informative(None, None)
    if setting.baseline_at(setting.cell.horizon + 1) is None:
        return Informative(None, None)
    known = dict[float, float]()

    def excess(log_horizon: float) -> float:
        """The log of bound over baseline: nearly a line, so its root takes few steps."""
        if log_horizon not in known:
            horizon = round(math.exp(log_horizon))
            bound = _bound_or_none(claim, setting, horizon)
            baseline = None if bound is None else setting.baseline_at(horizon)
            if bound is None or baseline is None or baseline <= 0:
                known[log_horizon] = 1.0
            else:
                ratio = min(max(bound / baseline, 1e-9), 1e9)
                # A tie, even one up to rounding, says nothing, so it counts as just above.
                known[log_horizon] = 1e-9 if math.isclose(ratio, 1) else math.log(ratio)
        return known[log_horizon]

    careful, furthest = _sees_the_horizon(claim, setting), math.log(FURTHEST_HORIZON)
    low = high = math.log(setting.T)
    while excess(high) > 0:
        if high >= furthest:
            return Informative(None, FURTHEST_HORIZON)
        low, high = high, min(high + (_CAREFUL_STEP if careful else _STEP), furthest)
        if careful:
            try:
                with _within_budget():
                    excess(high)
            except (_TooCostly, MemoryError):
                return Informative(None, round(math.exp(low)))
    while excess(low) < 0:
        if low <= 0:
            return Informative(1.0, setting.T)
        low, high = max(low - 5, 0.0), low
    root = scipy.optimize.brentq(excess, low, high, xtol=_TOLERANCE)
    return Informative(float(math.ceil(math.exp(root + _TOLERANCE))), round(math.exp(high)))


def _bound_or_none(claim: Choice, setting: Setting, horizon: int) -> float | None:
    if horizon == setting.cell.horizon:
        return bound_at(claim, setting)
    try:
        with np.errstate(all="ignore"):
            return bound_at(claim, setting.at(horizon))
    except MemoryError:
        raise
    except Exception:  # nobody promised that the parts work at a horizon that was not asked for
        return None
