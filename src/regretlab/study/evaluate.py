"""Applies any claim, built-in or a user's, to settings and their runs."""

import functools
import math

import numpy as np

from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.errors import InputError
from regretlab.core.evidence import ROUNDING, Assumption, Evidence
from regretlab.core.parts import Choice
from regretlab.core.text import plural, short
from regretlab.core.types import Record
from regretlab.core.verdicts import FEASIBILITY
from regretlab.results.records import CheckedAssumption, Description, Evaluation
from regretlab.study.bounds import TestedBound, bound_of_setting, tested_bound
from regretlab.study.brackets import at_every_end, without_rounding
from regretlab.study.runs import Measurements


def describe(claim: Choice) -> Description:
    """What the results keep of a claim."""
    record = claim.claim
    return Description(
        form=record.form,
        kind=record.kind,
        statement=record.statement,
        source=record.source,
        status=record.status,
        corrects=record.corrects,
        summary=claim.definition.summary,
        spec=claim.spec,
        symbols=dict(record.symbols),
        at_least=record.at_least,
        reads_runs=record.reads_runs,
        anytime=record.anytime,
        moving=record.moving,
    )


def assumptions(claim: Choice, subject: Setting | list[Setting]) -> list[Assumption]:
    """The claim's assumptions, computed in one setting or, for a rate, in a series of them."""
    found = [assume(subject) for assume in claim.claim.assumes]
    if not all(isinstance(assumption, Assumption) for assumption in found):
        raise InputError(f"each assumption of {claim.name} must return an Assumption")
    return found


def bound_at(claim: Choice, setting: Setting) -> float | None:
    """A bound on regret, or None where one of its assumptions fails.

    Raises InputError for a bound that reads the runs.
    """
    if claim.claim.reads_runs:
        raise InputError(f"{claim.name} reads the runs, so it has no value without them")
    if not all(assumption.met for assumption in assumptions(claim, setting)):
        return None
    return bound_of_setting(claim, setting)


def why_broken(runs: Record) -> str | None:
    """What makes these runs worthless as evidence, if anything does."""
    if not runs:
        return None
    outside, of_all = runs["outside"], f"of {plural(len(runs['outside']), 'replicate')}"
    not_finite = ~(np.isfinite(outside) & np.isfinite(runs["regret"]))
    if not_finite.any():
        return f"a play or a value is not finite in {not_finite.sum()} {of_all}"
    if outside.max() > ROUNDING:
        count = np.sum(outside > ROUNDING)
        return f"a play is outside the domain in {count} {of_all}, by up to {short(outside.max())}"
    return None


def evaluate(claim: Choice, settings: list[Setting], runs: list[Record]) -> Evaluation:
    """The evidence on a claim: about one cell, or about one series of horizons for a rate."""
    is_bound = claim.claim.form == "bound"
    assumed = assumptions(claim, settings if claim.claim.form == "rate" else settings[0])
    failed = [str(one) for one in assumed if not one.met]
    flaws = [] if claim.claim.needs == "nothing" else list(filter(None, map(why_broken, runs)))
    broken = bool(flaws) and claim.name != FEASIBILITY
    bound: TestedBound | None = None
    if broken:
        found = Evidence(math.nan, math.nan, 1.0, False, flaws[0])
    elif flaws:
        outside = float(runs[0]["outside"].max())
        strain = evidence.strain_of(outside, ROUNDING) if math.isfinite(outside) else None
        found = Evidence(
            outside, ROUNDING, 0.0, False, flaws[0], wrong_side=True, strain=strain, relation="<="
        )
    elif failed:
        found = Evidence(math.nan, math.nan, 1.0, False, f"it assumes that {', and '.join(failed)}")
    elif is_bound:
        bound = tested_bound(claim, settings[0], _without_rounding(settings[0], runs[0]))
        found = bound.evidence
    else:
        found = _tested(claim, settings, runs)
    baseline = settings[0].baseline if is_bound else None
    return Evaluation(
        **vars(found),
        broken=broken,
        applies=not (broken or failed),
        assumptions=[CheckedAssumption(one.text, one.met, one.numbers) for one in assumed],
        baseline=bound.baseline if bound else baseline,
        vacuous=bound.vacuous if bound else False,
        at_least=claim.claim.at_least,
        curve=bound.curve if bound else None,
        first_failing=bound.first_failing if bound else None,
    )


def game_of(settings: list[Setting], runs: list[Record]) -> evidence.Game:
    """What the statistical tests need to know of these cells."""
    is_random = any(setting.is_random for setting in settings)
    if len(settings) > 1 or not runs[0]:
        return evidence.Game(is_random)
    regrets = (runs[0]["regret"], runs[0]["regret_low"])
    return evidence.Game(is_random, regrets, lambda: settings[0].regret_limits)


def _tested(claim: Choice, settings: list[Setting], runs: list[Record]) -> Evidence:
    handed = list(map(_without_rounding, settings, runs))
    return at_every_end(functools.partial(_called, claim, settings), handed)


def _without_rounding(setting: Setting, runs: Record) -> Measurements:
    ends = [end for end in ("regret", "regret_low") if end in runs]
    return Measurements(
        runs | {end: without_rounding(runs[end], setting.T) for end in ends}, setting
    )


def _called(claim: Choice, settings: list[Setting], runs: list[Measurements]) -> Evidence:
    with evidence.about(game_of(settings, [dict(run) for run in runs])):
        is_rate = claim.claim.form == "rate"
        found = claim(settings, runs) if is_rate else claim(settings[0], runs[0])
    if isinstance(found, Assumption):
        raise InputError(
            f"{claim.name} returns an Assumption; list it under `assumes` instead, since an"
            " assumption may not depend on the runs that the claim is tested on"
        )
    if not isinstance(found, Evidence):
        raise InputError(f"{claim.name} must return the result of a test in regretlab.evidence")
    return found
