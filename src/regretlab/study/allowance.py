"""Holds a game to `max_core_hours` when it turns to plain Python only after the run has begun."""

import math
from collections import Counter
from dataclasses import dataclass

from regretlab.core.cell import Setting
from regretlab.core.errors import InputError, at_line
from regretlab.core.outgrowing import Outgrown, stopping_if_outgrown
from regretlab.core.pilot import measured_seconds
from regretlab.core.text import duration
from regretlab.core.types import Record
from regretlab.study.experiment import Experiment


@dataclass(frozen=True)
class Allowance:
    """An experiment may take `hours`. `rounds` counts those of each learner in all its cells."""

    hours: float
    rounds: Counter[str]

    @classmethod
    def of(cls, experiment: Experiment, hours: float) -> "Allowance":
        rounds = Counter[str]()
        for entry in experiment.entries:
            rounds[entry.cell.parts["learner"].name] += entry.replicates * entry.cell.horizon
        return cls(hours, rounds)


UNLIMITED = Allowance(math.inf, Counter())


def play_within(allowance: Allowance, setting: Setting, replicates: range) -> Record:
    """Plays the replicates. If they outgrow compiled code, it says so and weighs the cost first."""
    try:
        with stopping_if_outgrown():
            return setting.play(replicates)
    except Outgrown as found:
        outgrown = found
    # The learner's other cells are likely to follow this one.
    games = allowance.rounds[setting.cell.parts["learner"].name] / setting.cell.horizon
    seconds = games * measured_seconds(setting, outgrown)
    if seconds > 3600 * allowance.hours:
        cause = outgrown.cause
        problem = (
            f"this cannot be compiled ({cause.reason}), and as plain Python the experiment needs"
            f" about {duration(seconds)} of one core, past the limit of {allowance.hours:g} h;"
            " lower horizon or replicates, or raise max_core_hours"
        )
        raise InputError(at_line(cause.file, cause.line, problem))
    return setting.play(replicates)
