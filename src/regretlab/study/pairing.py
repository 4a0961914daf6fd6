"""Pairs an experiment's learners with its claims and faults, and keeps claims' names apart."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from regretlab.core.cell import Cell
from regretlab.core.errors import InputError, unknown
from regretlab.core.parts import Choice, Definition, written_out
from regretlab.core.verdicts import EXPECTABLE, FEASIBILITY, Verdict
from regretlab.study.blame import blame, written_by_user
from regretlab.study.models import ExperimentModel
from regretlab.study.registry import Registry


def _left_out(claim: Definition, learners: list[Choice]) -> list[str]:
    """The learners that a claim is not about. Any claim may be tried on a user's learner."""
    about = claim.claim.learners
    built_in = [one.name for one in learners if not written_by_user([one.definition])]
    return [name for name in built_in if about and name not in about]


def _claim(registry: Registry, options: dict[str, Any], learners: list[Choice]) -> Choice:
    def fits(claim: Definition) -> bool:
        return not _left_out(claim, learners)

    return registry.choose("claim", learners[0].definition.family, options, fits, learners)


def claims_of(
    model: ExperimentModel, registry: Registry, learners: list[Choice]
) -> list[tuple[Choice, Verdict]]:
    """An experiment's claims, each with the verdict that is expected of it."""
    found: dict[str, tuple[Choice, Verdict]] = {}
    for entry in model.claims:
        options = written_out(entry)
        verdict = options.pop("expect", "holds")
        if verdict not in EXPECTABLE:
            raise InputError(unknown("verdict", verdict, EXPECTABLE), "expect")
        choice = _claim(registry, options, learners)
        name, claim = choice.name, choice.claim
        if others := _left_out(choice.definition, learners):
            raise InputError(f"{name} is about {' and '.join(claim.learners)}, not {others[0]}")
        if claim.form == "rate" and len(model.horizon) < 2:
            raise InputError(f"{name} fits a slope, so it needs at least two horizons")
        if claim.needs == "runs" and not model.simulate:
            raise InputError(f"{name} needs runs, but `simulate` is false")
        if choice.definition.qualified_name in found:
            raise InputError(f"{name} is named twice; other options need another experiment")
        found[choice.definition.qualified_name] = choice, verdict
    return list(found.values())


def can_plant(fault: Definition, learner: Choice) -> bool:
    """Whether a fault is meant for this learner.

    It is for the learners that it names, or else for those that it derives from. If it
    does neither, as a mistake in the feedback need not, it is for any.
    """
    if fault.fault.learners:
        return learner.name in fault.fault.learners
    parents = _parents(fault)
    return not parents or learner.definition in parents


def _parents(fault: Definition, role: str = "learner") -> list[Definition]:
    """The parts in this role that it derives from, without those that they derive from in turn."""
    parts = [one for one in fault.lineage if one.role == role]
    remote = {ancestor for one in parts for ancestor in one.lineage[1:]}
    return [one for one in parts if one not in remote]


def places_for(fault: Definition, cells: Sequence[Cell]) -> list[Cell]:
    """The cells in which a fault is planted. One that derives from a part needs that part."""
    found = [cell for cell in cells if can_plant(fault, cell.parts["learner"])]
    key = fault.fault.target
    if key != "learner" and (parents := _parents(fault, key)):
        found = [cell for cell in found if cell.parts[key].definition in parents]
        if not found:
            problem = f"{fault.name} is a mistake in the {key} {parents[0].name}"
            raise InputError(f"{problem}, which this experiment does not have", "faults")
    return found


def faults_of(
    model: ExperimentModel, registry: Registry, learners: list[Choice]
) -> list[Definition]:
    """An experiment's faults. Each must be meant for at least one of its learners."""

    def fits(fault: Definition) -> bool:
        return any(can_plant(fault, learner) for learner in learners)

    found: dict[str, Definition] = {}
    for number, entry in enumerate(model.faults, start=1):
        family = learners[0].definition.family
        fault = registry.choose("fault", family, entry, fits, learners).definition
        if fault.name in found:
            raise InputError(f"entry {number} repeats an earlier one")
        if not fits(fault):
            about = " and ".join(fault.fault.learners or [one.name for one in _parents(fault)])
            with blame([fault]):
                raise InputError(f"{fault.name} is about {about}, not {learners[0].name}")
        found[fault.name] = fault
    return list(found.values())


def named_apart(choice: Choice, study: Sequence[Definition]) -> Choice:
    """The claim as a study's tables name it, given all the claims that the `study` uses."""
    mine, corrects = choice.definition, choice.claim.corrects
    others = [one for one in study if one is not mine]
    if corrected := [one for one in others if corrects in (one.name, one.qualified_name)]:
        from_own_source = [one for one in corrected if one.home == mine.home]
        corrects = _distinct_name((from_own_source or corrected)[0], study)
    return dataclasses.replace(choice, shown_as=_distinct_name(mine, study), corrects=corrects)


def _distinct_name(claim: Definition, study: Sequence[Definition]) -> str:
    namesakes = [one for one in study if one.name == claim.name and one is not claim]
    if claim.name == FEASIBILITY:  # it is one claim, which each family states for its own domain
        namesakes = [one for one in namesakes if one.family == claim.family]
    if any(one.home == claim.home for one in namesakes):  # one file, and two families
        return f"{claim.home}/{claim.family}/{claim.name}"
    return claim.qualified_name if namesakes else claim.name
