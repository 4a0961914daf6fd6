"""Tests a bound on regret, whichever way it points and whatever it reads."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np

from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.errors import InputError
from regretlab.core.evidence import ROUNDING, Evidence
from regretlab.core.parts import Choice
from regretlab.core.prefixes import Prefixes
from regretlab.core.schedule import checkpoints
from regretlab.core.text import short
from regretlab.core.types import Array
from regretlab.study.anytime.cover import Cover
from regretlab.study.bound_values import as_number, at_round, bound_of_runs
from regretlab.study.brackets import without_rounding
from regretlab.study.runs import Measurements, NotMeasured
from regretlab.study.vacuity import Yardstick, is_vacuous


class TestedBound(NamedTuple):
    """The evidence on a bound, and what goes beside it in tables and figures."""

    evidence: Evidence
    baseline: float
    vacuous: bool
    curve: float | None
    first_failing: int | None = None


def bound_of_setting(claim: Choice, setting: Setting) -> float:
    """The value at the horizon of a bound that does not read the runs."""
    if claim.claim.anytime:
        return as_number(claim, at_round(claim, setting, setting.T), setting.T)
    return as_number(claim, claim(setting))


def tested_bound(claim: Choice, setting: Setting, runs: Measurements) -> TestedBound:
    """The evidence on a bound whose assumptions are met, from runs that are not broken."""
    record, regret, low = claim.claim, runs["regret"], runs["regret_low"]
    if record.anytime:
        return _anytime(claim, setting, runs)
    yardstick: Setting | Yardstick = setting
    if record.moving:
        fixed, (regret, low) = regret, _bracket(claim, runs, "dynamic_regret")
        # What the moving points gain on the best fixed one, they gain on every player.
        gain = regret - fixed
        worst = setting.regret_limits[1] + float(gain.max())
        yardstick = Yardstick(setting.T, setting.baseline + float(gain.mean()), (0.0, worst))
    bound: Any = (
        bound_of_runs(claim, runs, len(regret))
        if record.reads_runs
        else bound_of_setting(claim, setting)
    )
    game = evidence.Game(setting.is_random, (regret, low), lambda: yardstick.regret_limits)
    with evidence.about(game):
        found = _compared(claim, setting, regret, low, bound)
    mean = float(np.mean(bound))
    if not found.supported and low.mean() <= mean < regret.mean():
        inside = f"; the bound lies inside the comparator's bracket, from {short(low.mean())}"
        found = dataclasses.replace(found, reason=found.reason + inside)
    vacuous = is_vacuous(record, mean, yardstick, float(regret.mean()))
    return TestedBound(found, yardstick.baseline, vacuous, None if record.moving else mean)


def _bracket(
    claim: Choice, runs: Measurements, name: str, rounds: Any = None
) -> tuple[Array, Array]:
    """Both ends of another kind of regret. A family that knows it exactly gives only one."""
    try:
        upper = runs[name]
    except NotMeasured:
        problem = f"{claim.name} needs `{name}`, which the {runs.setting.name} family does not have"
        raise InputError(problem) from None
    lower, rounds = runs.get(f"{name}_low", upper), runs.setting.T if rounds is None else rounds
    return without_rounding(upper, rounds), without_rounding(lower, rounds)


def _anytime(claim: Choice, setting: Setting, runs: Measurements) -> TestedBound:
    marks = checkpoints(setting.cell.horizon)
    rounds, columns = np.unique(marks, return_index=True)
    regret, low = (end[:, columns] for end in _bracket(claim, runs, "prefix_regret", marks))
    some = Prefixes(rounds, regret, low)
    cover = Cover(
        claim, setting, runs, dataclasses.replace(some, envelope=setting.envelope(runs, some))
    )
    found, first, _ = cover.finding()
    means = cover.bounds.mean(axis=0)
    last = float(means[-1])
    vacuous = is_vacuous(claim.claim, last, setting, float(runs["regret"].mean()))
    if claim.claim.at_least:  # it may say something early on, and nothing at the horizon
        vacuous = is_vacuous(claim.claim, float(means.max()), setting, math.nan)
    return TestedBound(found, setting.baseline, vacuous, last, first)


def _compared(claim: Choice, setting: Setting, regret: Array, low: Array, bound: Any) -> Evidence:
    kind, at_least = claim.claim.kind, claim.claim.at_least
    if kind == "whp":
        return evidence.with_probability(regret, bound, setting.failure_probability, low, at_least)
    if kind == "path":
        return evidence.on_every_path(regret, bound, ROUNDING * np.abs(bound), low, at_least)
    return evidence.in_expectation(regret, bound, low, at_least)
