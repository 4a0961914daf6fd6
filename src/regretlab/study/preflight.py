"""Tries a user's parts on a few rounds, so that a mistake shows before the long run."""

import contextlib
import json
import math
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.core.cell import Cell, Setting
from regretlab.core.errors import InputError, under
from regretlab.core.evidence import ROUNDING
from regretlab.core.monitors import SEPARATOR
from regretlab.core.parts import Choice
from regretlab.core.pilot import why_plain
from regretlab.core.tracing import TooLong, line_limit
from regretlab.core.types import Record
from regretlab.results.records import Evaluation
from regretlab.study.allowance import UNLIMITED, Allowance, play_within
from regretlab.study.anytime.cover import on_a_sample
from regretlab.study.blame import blame, written_by_user
from regretlab.study.evaluate import evaluate
from regretlab.study.experiment import Entry, Experiment
from regretlab.study.settings import checked_setting

STEPS = 300
_LINES = 1_500_000
"""How much plain Python a trial may run, which takes about half a second."""
_SLOW_SECONDS = 0.3
_COMPILED_SPEED_UP = 100
_STEPS_FOR_CLAIMS = 12


def play(setting: Setting, replicates: range, allowance: Allowance = UNLIMITED) -> Record:
    """The full simulation. A failure in a user's part names their line."""
    with blame(setting.cell.definitions()):
        record = play_within(allowance, setting, replicates)
        is_broken = not (record["outside"] <= ROUNDING).all()
        return record if is_broken else setting.with_envelope(record, replicates)


def try_out(experiment: Experiment, is_new: Callable[[Cell], bool] = lambda cell: True) -> None:
    """Checks each new combination of a user's parts, and then the user's claims.

    Monitors and faults are parts too. Cells for which `is_new` is false have been tried before.
    """
    trials = {}
    for entry in sorted(experiment.entries, key=lambda entry: entry.cell.horizon):
        cell = entry.cell
        # What a fault changes is new only if the user wrote it, or the learner that it goes into.
        parts = [cell.fault, cell.parts["learner"].definition] if cell.fault else cell.definitions()
        if entry.replicates and written_by_user(parts) and is_new(cell):
            trials[json.dumps(cell.spec | {"horizon": 0}), cell.fault] = cell
    for cell in trials.values():
        setting = checked_setting(cell)
        with blame(cell.definitions()):
            _try_game(setting)
    series = experiment.series()[0][-2:]
    users_learner = written_by_user([series[0].cell.parts["learner"].definition])
    for claim in experiment.claims:
        if users_learner or written_by_user([claim.definition]):
            entries = series if claim.claim.form == "rate" else series[-1:]
            sample_evaluation(claim, entries)


def sample_evaluation(claim: Choice, entries: list[Entry]) -> Evaluation:
    """A claim's evidence on the first few rounds of these cells. Only its shape means anything."""
    settings = [checked_setting(entry.cell) for entry in entries]
    suspects = [claim.definition, entries[0].cell.parts["learner"].definition]
    with under("claims"), blame(suspects), warnings.catch_warnings(), on_a_sample():
        warnings.simplefilter("ignore")
        runs = [setting.scored(_sample_record(setting)) for setting in settings]
        return evaluate(claim, settings, runs)


def _sample_record(setting: Setting) -> Record:
    """A record of the right shape, without compiling if Python is quick enough."""
    with contextlib.suppress(TooLong), line_limit(_LINES):
        return setting.play(range(2), _STEPS_FOR_CLAIMS, compiled=False)
    return setting.play(range(2), 1)


def _try_game(setting: Setting) -> None:
    """Plain Python goes first, because its errors say more than the compiler's."""
    seconds = [math.inf]
    # A fault may well break the game. That is for a claim to catch, and no mistake of the user's.
    must_be_sound = setting.cell.fault is None
    on_error: Any = "raise" if must_be_sound else "ignore"
    try:
        for steps in (0, 1, 16, STEPS):
            start = time.process_time()
            with line_limit(_LINES), np.errstate(divide=on_error, invalid=on_error, over=on_error):
                record = setting.play(range(1), steps, compiled=False)
            seconds.append(time.process_time() - start)
            if steps and must_be_sound:
                _require_sound(setting, record)
            # Counting lines misses the time spent within a library's call.
            if seconds[-1] - seconds[-2] > _SLOW_SECONDS:
                break
    except TooLong as error:
        steps = min(STEPS, max(1, _COMPILED_SPEED_UP * error.steps))
    if why_plain(setting):  # it has just been tried as it will run, but for its independence
        steps = min(steps, 16)
    record = setting.play(range(1), steps)
    if must_be_sound:
        _require_sound(setting, record)


def _require_sound(setting: Setting, record: Record) -> None:
    of_game = [values for name, values in record.items() if SEPARATOR not in name]
    if not all(np.isfinite(values).all() for values in of_game):
        raise InputError(
            f"within {STEPS} steps, a play or its loss is not finite, or a probability is not in"
            " [0, 1]"
        )
    if record["outside"][0] > ROUNDING:
        raise InputError(setting.why_outside(record["outside"][0]), "learner")
