"""Applies any claim, built-in or a user's, to settings and their runs."""

import math
from typing import Any

import numpy as np

from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.errors import InputError
from regretlab.core.evidence import Assumption, Evidence
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.core.types import Record

BOUND_KINDS = ("expectation", "whp", "path")
FURTHEST_HORIZON = 10**18
_FEASIBLE = 1e-9


def describe(claim: Choice) -> dict[str, Any]:
    shown = ("form", "kind", "statement", "source", "status", "corrects")
    return {key: claim.traits[key] for key in shown} | {"summary": claim.definition.summary}


def assumptions(claim: Choice, subject: Setting | list[Setting]) -> list[Assumption]:
    found = [assume(subject) for assume in claim.traits["assumes"]]
    if not all(isinstance(assumption, Assumption) for assumption in found):
        raise InputError(f"each assumption of {claim.name} must return an Assumption")
    return found


def bound_at(claim: Choice, setting: Setting) -> float | None:
    """A bound on regret, or None where one of its assumptions fails."""
    if not all(assumption.met for assumption in assumptions(claim, setting)):
        return None
    value = claim(setting)
    if not isinstance(value, int | float | np.number) or math.isnan(value):
        raise InputError(f"{claim.name} must return a number, not {value!r}")
    return float(value)


def evaluate(claim: Choice, settings: list[Setting], runs: list[Record]) -> dict[str, Any]:
    """The evidence on a claim: about one cell, or about one series of horizons for a rate."""
    form = claim.traits["form"]
    subject, measured = (settings, runs) if form == "rate" else (settings[0], runs[0])
    assumed = assumptions(claim, subject)
    if form != "check":
        # Plays outside the domain can score below the comparator, and would pass any bound.
        outside = max(float(run["outside"].max()) for run in runs)
        numbers = f"outside by {short(outside)}" if outside > _FEASIBLE else "none outside"
        assumed.append(Assumption("every play is feasible", not outside > _FEASIBLE, numbers))
    failed = [f"{one.text} ({one.numbers})" for one in assumed if not one.met]
    if failed:
        found = Evidence(math.nan, math.nan, 1.0, False, f"it assumes that {', and '.join(failed)}")
    elif form == "bound":
        found = _against_regret(claim, settings[0], runs[0])
    else:
        found = claim(subject, measured)
        if not isinstance(found, Evidence):
            raise InputError(f"{claim.name} must return the result of a test in regretlab.evidence")
    baseline = settings[0].baseline if form == "bound" else None
    return vars(found) | {
        "applies": not failed,
        "assumptions": [vars(assumption) for assumption in assumed],
        "baseline": baseline,
        "vacuous": baseline is not None and found.bound >= baseline,
    }


def _against_regret(claim: Choice, setting: Setting, runs: Record) -> Evidence:
    bound, regret, low = bound_at(claim, setting), runs["regret"], runs["regret_low"]
    assert bound is not None
    if claim.traits["kind"] == "whp":
        return evidence.with_probability(regret, bound, setting.failure_probability, low)
    if claim.traits["kind"] == "path":
        return evidence.on_every_path(regret, bound, 1e-9 * abs(bound), low)
    return evidence.in_expectation(regret, bound, low)


def informative_from(claim: Choice, setting: Setting) -> float | None:
    """The horizon, to about 1%, from which the bound applies and is below the baseline.

    The baseline's cost a round is held at this setting's. None if there is none up to 1e18.
    """
    per_round = setting.baseline / setting.T

    def informative(horizon: float) -> bool:
        try:
            bound = bound_at(claim, setting.at(round(horizon)))
        except InputError:  # a schedule need not exist at every horizon
            return False
        return bound is not None and bound < per_round * horizon

    low = high = float(setting.T)
    while not informative(high):
        if high >= FURTHEST_HORIZON:
            return None
        low, high = high, min(high * 1000, FURTHEST_HORIZON)
    if low == high:
        low = 1.0
    while high > 1.01 * low and high > low + 1:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if informative(middle) else (middle, high)
    return float(round(high))
