"""Checks what a bound returns."""

import math
import reprlib
from typing import Any

import numpy as np

from regretlab.core.errors import InputError
from regretlab.core.evidence.game import is_strain_only
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.core.types import Array
from regretlab.study.runs import Measurements, one_replicate

_ROWS = "Each entry of `runs` has a row for each replicate, so add up coordinates with .sum(axis=1)"


def as_number(claim: Choice, value: Any) -> float:
    """What a bound returned. Raises InputError unless it is one number."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(value, int | float | np.number) or math.isnan(value):
        raise InputError(f"{claim.name} must return a number, not {value!r}")
    return float(value)


def bound_of_runs(claim: Choice, runs: Measurements, n: int, *leading: Any) -> Array:
    """The value in each of n replicates of a bound that takes `runs` after `leading` arguments."""
    values = for_each_replicate(claim, claim(*leading, runs), n)
    # A sum over the replicates as well as the coordinates would loosen the bound unseen.
    for replicate in (0, n - 1) if n > 1 and not is_strain_only() else ():
        [alone] = for_each_replicate(claim, claim(*leading, one_replicate(runs, replicate)), 1)
        if not np.isclose(alone, values[replicate], rtol=1e-6, atol=1e-9, equal_nan=True):
            raise InputError(
                f"{claim.name} mixes the replicates: its value for one is {short(alone)} alone and"
                f" {short(values[replicate])} among {n}. {_ROWS}"
            )
    return values


def for_each_replicate(claim: Choice, returned: Any, n: int) -> Array:
    """What a bound returned. Raises InputError unless it is a number for each of n."""
    values = np.asarray(returned)
    if values.dtype.kind == "b":
        raise InputError(f"{claim.name} must return the bound itself, not whether it holds")
    # A learner in one dimension has arrays of one number, so a column is as good as a row.
    if values.dtype.kind not in "iuf" or values.shape not in ((), (n,), (n, 1)):
        shown = f"shape {values.shape}" if values.ndim else reprlib.repr(returned)
        problem = f"{claim.name} must return a number for each of the {n} replicates, not {shown}"
        raise InputError(f"{problem}. {_ROWS}")
    return np.broadcast_to(values.astype(float).ravel(), n)
