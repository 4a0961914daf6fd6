"""Decides which figures a study has, and checks that each can be drawn from its cells."""

from typing import Any

from regretlab.core.errors import InputError, under, unknown
from regretlab.results.columns import COMPUTED, column_values, matches
from regretlab.study.experiment import Experiment
from regretlab.study.models import FigureModel

_NEEDS_CLAIM = {"proof": {"decomposition", "five-terms"}, "split": {"decomposition", "five-terms"}}


def figure_specs(
    declared: dict[str, FigureModel], experiments: dict[str, Experiment]
) -> dict[str, dict[str, Any]]:
    specs = {}
    for name, model in declared.items():
        with under("figures", name):
            _check(model, experiments)
        specs[name] = model.model_dump()
    covered = {name for model in declared.values() for name in model.experiments}
    for name, experiment in experiments.items():
        if experiment.draw and name not in covered and (kind := _default_kind(experiment)):
            if name in specs:
                raise InputError("an experiment without a figure needs this name", "figures", name)
            specs[name] = FigureModel(kind=kind, experiments=[name]).model_dump()
    return specs


def _default_kind(experiment: Experiment) -> Any:
    if any(entry.cell.fault for entry in experiment.entries):
        return "faults"
    return "regret" if experiment.entries[0].replicates else None


def _check(model: FigureModel, experiments: dict[str, Experiment]) -> None:
    for name in model.experiments:
        if name not in experiments:
            raise InputError(unknown("experiment", name, experiments), "experiments")
    chosen = [experiments[name] for name in model.experiments]
    entries = [entry for experiment in chosen for entry in experiment.entries]
    rows = [column_values(entry.cell.spec) for entry in entries]
    columns = sorted({key for row in rows for key in row})
    for key in model.where:
        if key not in columns:
            raise InputError(unknown("setting", key, columns), "where")
    if not any(matches(row, model.where) for row in rows):
        raise InputError("no cell has these values", "where")
    if model.x is not None and model.x not in (*columns, *COMPUTED):
        raise InputError(unknown("axis", model.x, [*columns, *COMPUTED]), "x")
    claims = {claim.name for experiment in chosen for claim in experiment.claims}
    if model.claim is not None and model.claim not in claims:
        raise InputError(unknown("claim of these experiments", model.claim, claims), "claim")
    if not claims & _NEEDS_CLAIM.get(model.kind, claims) and model.kind in _NEEDS_CLAIM:
        raise InputError("it needs the claim decomposition or five-terms", "kind")
