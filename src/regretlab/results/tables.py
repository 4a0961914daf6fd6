"""A study's tables, as lists of rows."""

from regretlab.results.outcome import Outcome, Row

_CHECK = ["experiment", "cell", "claim", "dimension", "horizon", "replicates", "statistic", "bound"]
_CHECK += ["baseline", "gamma", "rho", "verdict", "reason", "informative_from", "p_value"]
_CELL = ["experiment", "cell", "learner", "loss", "targets", "noise", "body", "dimension"]
_CELL += ["horizon", "replicates", "mean_regret", "baseline", "L", "B", "gamma", "rho", "V"]
_CELL += ["sum_a", "eta", "delta", "beta", "D", "nu", "error_rate"]
COLUMNS = {
    "regret": [*_CELL[:3], "dimension", "horizon", "replicate", "regret", "regret_low"],
    "verdicts": _CHECK,
    "cells": _CELL,
    "rates": ["experiment", "series", "slope", "low", "high"],
    "faults": ["fault", "caught_by"],
    "fault_verdicts": ["fault", *_CHECK],
}


def mean(values: list[float | None] | None) -> float | None:
    if not values or None in values:
        return None
    return sum(value or 0.0 for value in values) / len(values)


def cell_row(cell: Row) -> Row:
    shape = {key: cell["settings"][key] for key in ("dimension", "horizon")}
    means = {"mean_regret": mean(cell.get("regret")), "error_rate": mean(cell.get("error_rate"))}
    names = {key: cell[key] for key in ("experiment", "cell", "replicates")}
    return names | cell["labels"] | shape | cell["facts"] | means


def _regret(outcome: Outcome) -> list[Row]:
    rows = []
    for cell in outcome.cells:
        shared = cell_row(cell) | {"learner": cell["settings"]["learner"]["name"]}
        shared = {key: shared[key] for key in COLUMNS["regret"][:5]}
        ends = zip(cell.get("regret", ()), cell.get("regret_low", ()), strict=True)
        rows += [
            shared | {"replicate": number, "regret": regret, "regret_low": low}
            for number, (regret, low) in enumerate(ends)
        ]
    return rows


def _rates(outcome: Outcome) -> list[Row]:
    return [
        rate | {"experiment": name} | _interval(rate["slope"], rate["half_width"])
        for name, experiment in outcome.experiments.items()
        for rate in experiment["rates"]
    ]


def _interval(value: float | None, half_width: float | None) -> Row:
    if value is None or half_width is None:
        return {}
    return {"low": value - half_width, "high": value + half_width}


def table(outcome: Outcome, name: str) -> list[Row]:
    builders = {
        "regret": lambda: _regret(outcome),
        "verdicts": lambda: outcome.checks,
        "cells": lambda: [cell_row(cell) for cell in outcome.cells],
        "rates": lambda: _rates(outcome),
        "faults": lambda: [
            {"fault": one.fault, "caught_by": " ".join(one.caught_by)} for one in outcome.faults
        ],
        "fault_verdicts": lambda: [check for check in outcome.all_checks if check["fault"]],
    }
    return [{column: row.get(column) for column in COLUMNS[name]} for row in builders[name]()]
