"""Checks what a bound returns."""

import math
import reprlib
from typing import Any

import numpy as np

from regretlab.core.cell import Setting
from regretlab.core.errors import InputError
from regretlab.core.evidence.game import is_strain_only
from regretlab.core.parts import Choice
from regretlab.core.text import exact, short
from regretlab.core.types import Array
from regretlab.study.runs import Measurements, one_replicate

_ROWS = "Each entry of `runs` has a row for each replicate, so add up coordinates with .sum(axis=1)"


def at_round(claim: Choice, setting: Setting, t: float, *runs: Measurements) -> Any:
    """What a bound for every prefix returns at t.

    Like `s.T`, t is a float, so that its powers stay cheap and NumPy takes them. A bound that
    needs an `int`, as for `range` or an index, gets one.
    """
    source, options = claim.definition.source, claim.options
    try:
        try:
            return source(setting, t, *runs, **options)
        except (TypeError, IndexError, AttributeError):
            return source(setting, int(t), *runs, **options)
    except Exception as error:
        vars(error)["moment"] = f"at t = {exact(int(t))}"
        raise


def as_number(claim: Choice, value: Any, t: float | None = None) -> float:
    """What a bound returned. Raises InputError unless it is one number."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(value, int | float | np.number) or math.isnan(value):
        problem = f"{claim.name} must return a number, not {value!r}"
        if t is not None:
            nothing = "-math.inf" if claim.claim.at_least else "math.inf"
            problem += f", at t = {exact(int(t))}; where it claims nothing, return {nothing}"
        raise InputError(problem)
    return float(value)


def bound_of_runs(claim: Choice, runs: Measurements, n: int, t: float | None = None) -> Array:
    """The value in each of n replicates of a bound that takes `runs`, after t if there is one."""

    def called(some: Measurements) -> Any:
        return claim(runs.setting, some) if t is None else at_round(claim, runs.setting, t, some)

    values = for_each_replicate(claim, called(runs), n)
    # A sum over the replicates as well as the coordinates would loosen the bound unseen.
    for replicate in (0, n - 1) if n > 1 and not is_strain_only() else ():
        [alone] = for_each_replicate(claim, called(one_replicate(runs, replicate)), 1)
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
