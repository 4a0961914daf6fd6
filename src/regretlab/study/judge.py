"""Turns an experiment's runs into plain data: each cell's numbers and each claim's evidence."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.claims.evaluate import describe, evaluate, informative_from
from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.errors import under
from regretlab.core.parts import Choice
from regretlab.core.schedule import checkpoints
from regretlab.core.types import Record
from regretlab.study.blame import blame
from regretlab.study.experiment import Entry

_TRACED_REPLICATES = 1000


def judge(
    series: list[list[Entry]], claims: list[Choice], load: Callable[[Entry], Record]
) -> dict[str, Any]:
    cells, checks, rates = [], [], []
    for entries in series:
        fault = entries[0].cell.fault
        shared = {"fault": fault and fault.name, "series": entries[0].series}
        settings = [entry.cell.setting() for entry in entries]
        runs = [
            setting.scored(load(entry)) if entry.replicates else {}
            for entry, setting in zip(entries, settings, strict=True)
        ]
        cells += [shared | _cell(*one) for one in zip(entries, settings, runs, strict=True)]
        for claim in claims:
            with under("claims"), blame([claim.definition]):
                checks += [shared | check for check in _checks(claim, entries, settings, runs)]
        if len(entries) > 1 and entries[0].replicates and not fault:
            fit = evidence.fitted_rate([s.T for s in settings], [run["regret"] for run in runs])
            rates.append(shared | {"slope": fit.value, "half_width": fit.half_width})
    faults = {entries[0].cell.fault for entries in series}
    return plain(
        {
            "family": series[0][0].cell.family.name,
            "claims": {claim.name: describe(claim) for claim in claims},
            "faults": dict(sorted((fault.name, fault.summary) for fault in faults if fault)),
            "cells": cells,
            "checks": checks,
            "rates": rates,
        }
    )


def _cell(entry: Entry, setting: Setting, runs: Record) -> dict[str, Any]:
    cell = entry.cell
    found = {
        "cell": entry.label,
        "settings": cell.spec,
        "labels": {key: choice.label for key, choice in cell.parts.items()},
        "confidence": {"delta": cell.delta, "tau": cell.tau},
        "audit": cell.audit,
        "replicates": entry.replicates,
        "facts": setting.facts(),
    }
    if runs and not cell.fault:
        found |= {key: runs[key] for key in ("regret", "regret_low", "error_rate") if key in runs}
        spread = np.quantile(runs["trace"][:_TRACED_REPLICATES], [0.05, 0.95], axis=0)
        found["trace"] = {
            "round": checkpoints(cell.horizon),
            "mean": runs["trace"].mean(axis=0),
            "low": spread[0],
            "high": spread[1],
        }
        found["picture"] = setting.picture(runs)
    return found


def _checks(
    claim: Choice, entries: list[Entry], settings: list[Setting], runs: list[Record]
) -> list[dict[str, Any]]:
    form, last = claim.traits["form"], entries[-1]
    if form == "rate":
        place = {"claim": claim.name, "cell": last.series, "last_cell": last.label}
        return [place | evaluate(claim, settings, runs)]
    wanted = form == "bound" and not last.cell.fault
    horizon = informative_from(claim, settings[-1]) if wanted else None
    return [
        {"claim": claim.name, "cell": entry.label, "last_cell": entry.label}
        | {"informative_from": horizon}
        | evaluate(claim, [setting], [run])
        for entry, setting, run in zip(entries, settings, runs, strict=True)
    ]


def plain(value: Any) -> Any:
    """The value in JSON's types. What is not finite becomes None."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
