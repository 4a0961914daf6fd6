"""Applies any claim, built-in or a user's, to settings and their runs."""

import functools
import math
from typing import Any

import numpy as np
import scipy

from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.errors import InputError
from regretlab.core.evidence import ROUNDING, Assumption, Evidence
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.core.types import Record

BOUND_KINDS = ("expectation", "whp", "path")
FURTHEST_HORIZON = 10**18
_HORIZON_TOLERANCE = 0.005


def describe(claim: Choice) -> dict[str, Any]:
    shown = ("form", "kind", "statement", "source", "status", "corrects")
    return {key: claim.traits[key] for key in shown} | {
        "summary": claim.definition.summary,
        "spec": claim.spec,
    }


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
    value = value[()] if isinstance(value, np.ndarray) else value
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
        numbers = f"outside by {short(outside)}" if outside > ROUNDING else "none outside"
        assumed.append(Assumption("every play is feasible", not outside > ROUNDING, numbers))
    found = None
    if all(one.met for one in assumed):
        found = (
            _against_regret(claim, settings[0], runs[0])
            if form == "bound"
            else claim(subject, measured)
        )
        if isinstance(found, Assumption) and not found.met:  # one that only the runs can show
            assumed.append(found)
    failed = [str(one) for one in assumed if not one.met]
    if failed:
        found = Evidence(math.nan, math.nan, 1.0, False, f"it assumes that {', and '.join(failed)}")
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
        return evidence.on_every_path(regret, bound, ROUNDING * abs(bound), low)
    return evidence.in_expectation(regret, bound, low)


def informative_from(claim: Choice, setting: Setting) -> float | None:
    """The horizon, to about 1%, from which the bound applies and is below the baseline.

    The baseline's cost a round is held at this setting's. None if there is none up to 1e18.
    """
    per_round = setting.baseline / setting.T

    @functools.cache
    def excess(log_horizon: float) -> float:
        """The log of bound over baseline: nearly a line, so its root takes few steps."""
        horizon = round(math.exp(log_horizon))
        try:
            with np.errstate(all="ignore"):
                bound = bound_at(claim, setting if horizon == setting.T else setting.at(horizon))
        except (InputError, ArithmeticError, ValueError):  # it need not exist at every horizon
            bound = None
        if bound is None or per_round <= 0:
            return 1.0
        return math.log(min(max(bound / (per_round * horizon), 1e-9), 1e9)) or 1e-9

    low = high = math.log(setting.T)
    furthest = math.log(FURTHEST_HORIZON)
    while excess(high) > 0:
        if high >= furthest:
            return None
        low, high = high, min(high + 10, furthest)
    while excess(low) < 0:
        if low <= 0:
            return 1.0
        low, high = max(low - 5, 0.0), low
    root = scipy.optimize.brentq(excess, low, high, xtol=_HORIZON_TOLERANCE)
    return float(math.ceil(math.exp(root + _HORIZON_TOLERANCE)))
