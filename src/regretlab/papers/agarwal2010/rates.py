"""The rates of bandit descent on strongly convex losses, and mistakes that they catch."""

import math
from typing import Any

from regretlab.convex.assumptions import bounded_noise, convex_loss, exact_feedback, oblivious
from regretlab.convex.interface import Known, Learner, fault, rate
from regretlab.convex.setting import ConvexSetting
from regretlab.core import evidence
from regretlab.core.evidence import Assumption, Evidence
from regretlab.core.text import short
from regretlab.core.types import Record
from regretlab.papers.assumptions import everywhere, step_from_curvature

_SOURCE = "Agarwal, Dekel and Xiao (2010)"


def tuned_radius(s: ConvexSetting) -> Assumption:
    is_tuned = s.cell.parts["learner"].options.get("delta") is None
    return Assumption("delta is tuned for the horizon", is_tuned, f"delta = {short(s.delta)}")


_ASSUMED = (convex_loss, oblivious, step_from_curvature, tuned_radius)


@rate(
    title="One-point rate",
    source=_SOURCE,
    status="made explicit here",
    statement=r"\mathbb{E} R_T = O\left(T^{2/3} (\ln T)^{1/3}\right)",
    assumes=tuple(map(everywhere, (*_ASSUMED, bounded_noise))),
    learners=("one-point",),
)
def one_point_rate(settings: list[ConvexSetting], runs: list[Record]) -> Evidence:
    """With one value a round, strong convexity lowers the power of T from 3/4 to 2/3."""
    regrets = [run["regret"] for run in runs]
    return evidence.rate([s.T for s in settings], regrets, 2 / 3, logs=1 / 3, at_most=True)


@rate(
    title="Two-point rate",
    source=_SOURCE,
    status="made explicit here",
    statement=r"\mathbb{E} R_T = O(\ln T)",
    assumes=tuple(map(everywhere, (*_ASSUMED, exact_feedback))),
    learners=("two-point",),
)
def two_point_rate(settings: list[ConvexSetting], runs: list[Record]) -> Evidence:
    """With two exact values a round, the regret is logarithmic, as it is with the gradient."""
    regrets = [run["regret"] for run in runs]
    return evidence.rate([s.T for s in settings], regrets, 0, logs=1, at_most=True)


@fault(learners=("one-point",))
class NarrowExploration(Learner):
    """delta shrinks like 1/sqrt(T), which would suit two values but makes one too noisy."""

    def __init__(self, known: Known, **options: Any) -> None:
        delta = known.body.inner_radius / math.sqrt(known.T)
        super().__init__(known, **options | {"delta": delta})


@fault(learners=("two-point",))
class WideExploration(Learner):
    """delta shrinks like T^(-1/3), which would suit one value but wastes the second."""

    def __init__(self, known: Known, **options: Any) -> None:
        delta = known.body.inner_radius * known.T ** (-1 / 3)
        super().__init__(known, **options | {"delta": delta})
