"""The slope, strong convexity and range that hold for all the losses of a game."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.convex.comparator import Best, best_point_among
from regretlab.convex.gradients import Gradients, is_built_in
from regretlab.convex.losses import exact_range
from regretlab.convex.probe import PROBED_THOROUGHLY, extremes
from regretlab.convex.witness import declared, require_at_most
from regretlab.core.losses import BoundLoss, LossTable
from regretlab.core.types import Array, Integers

_SOLVED_FOR = 3
"""How many of the losses that seem lowest have their least value solved for."""


@dataclass(frozen=True)
class Constants:
    """What holds for every loss in the body: its slope, strong convexity and range."""

    L: float
    sigma: float
    lowest: float
    highest: float

    @property
    def bound(self) -> float:
        return max(-self.lowest, self.highest)


def checked_constants(
    losses: LossTable, gradients: Gradients, body: Body, best: Callable[[], Best]
) -> Constants:
    """As declared or as found. Raises if an assumption is seen to fail.

    `best` solves for the least mean loss, which is a fixed loss's lowest value.
    """
    each = losses.losses
    if all(map(is_built_in, each)):
        return _exact_constants(each, body)
    lipschitz, bound = declared(each, "lipschitz"), declared(each, "bound")
    # A built-in loss's constants are exact.
    is_exact = np.array([is_built_in(loss) for loss in each])
    doubted, found = np.flatnonzero(~is_exact), np.zeros((3, len(each)))
    for i in np.flatnonzero(is_exact):
        least, most = exact_range(each[i], body)
        found[1:, i] = -least, most
    found[:, doubted] = extremes(losses, gradients, body, doubted)
    steepest, deepest, highest = found
    if len(doubted) > PROBED_THOROUGHLY:
        # A brief search falls a little short, which matters most for these.
        is_limited = np.isfinite(lipschitz) & (lipschitz > 0)
        urgency = steepest / np.where(is_limited, lipschitz, steepest.max() or 1.0)
        closest = np.union1d(
            _largest(urgency, doubted, PROBED_THOROUGHLY // 2), _largest(highest, doubted, 8)
        )
        again = extremes(losses, gradients, body, closest)
        found[:, closest] = np.maximum(found[:, closest], again)
    for i in _largest(deepest, doubted, _SOLVED_FOR):
        alone = np.eye(1, len(each), i)[0]
        solved = best() if len(each) == 1 else best_point_among(alone, losses, gradients, body)
        deepest[i] = max(deepest[i], -solved.upper)
        require_at_most([each[i]], "bound", "B", bound[[i]], deepest[[i]])
    ends = np.where(np.isfinite(bound), bound, found[1:]).max(axis=1)
    depth, height = (_tidied(end, width=ends.sum()) for end in ends)
    return Constants(
        L=float(np.where(np.isfinite(lipschitz), lipschitz, steepest).max()),
        sigma=float(declared(each, "strong_convexity", 0).min()),
        lowest=0.0 - depth,
        highest=height,
    )


def _exact_constants(built_in: list[BoundLoss], body: Body) -> Constants:
    lows, highs = zip(*(exact_range(loss, body) for loss in built_in), strict=True)
    width = max(highs) - min(lows)
    return Constants(
        L=max(loss.constant("lipschitz") or 0.0 for loss in built_in),
        sigma=min(loss.constant("strong_convexity") or 0.0 for loss in built_in),
        lowest=_tidied(min(lows), width) + 0.0,
        highest=_tidied(max(highs), width),
    )


def _largest(amounts: Array, among: Integers, count: int) -> Integers:
    return among[np.argsort(amounts[among])[-count:]]


def _tidied(end: float, width: float) -> float:
    """The search stays a hair inside the body, so it finds 0.999999999998 for 1."""
    tidy = round(float(end), 6 - math.floor(math.log10(width))) if width > 0 else end
    return float(tidy if abs(tidy - end) <= 1e-10 * width else end)
