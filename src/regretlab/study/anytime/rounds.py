"""Many values of t at once, in a form that cannot mix one round with another."""

import functools
from typing import Any

import numpy as np

from regretlab.core.types import Array
from regretlab.study.anytime.stand_in import Refusal, StandIn, Undecided, errors_as_refusals

_ELEMENTWISE = {np.where: 3, np.clip: 3, np.round: 1, np.isclose: 2}
"""With how many arguments each is known to be so."""
_ALONG_AN_AXIS = np.sum, np.prod, np.mean, np.min, np.max, np.amin, np.amax, np.linalg.norm


class Rounds(StandIn):
    """The cases run along the first axis of `values`, as the replicates do in `runs`."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def ends(self) -> tuple[Array, Array]:
        return self.values, self.values

    def between(self, low: Array, high: Array) -> "Rounds":
        return Rounds(low)

    def elementwise(self, function: Any, *given: Any) -> "Rounds":
        plain = [one.values if isinstance(one, Rounds) else one for one in given]
        # In Python True + True is 2, and in an array it is True.
        if function is np.add and all(np.result_type(one) == np.bool_ for one in plain):
            raise Refusal
        values = function(*plain)
        if any(one.values.ndim != values.ndim for one in given if isinstance(one, Rounds)):
            raise Refusal
        return Rounds(values)

    def applied(self, function: Any, *given: Any, **options: Any) -> "Rounds":
        if _ELEMENTWISE.get(function) == len(given) and not options:
            return self.elementwise(function, *given)
        if function not in _ALONG_AN_AXIS or len(given) > 1 or set(options) != {"axis"}:
            raise Refusal
        if options["axis"] % self.values.ndim == 0:
            raise Refusal
        return Rounds(function(self.values, **options))

    def __getattr__(self, name: str) -> Any:
        if name in ("sum", "prod", "mean", "min", "max"):
            return functools.partial(self._along, getattr(np, name))
        return super().__getattr__(name)

    def _along(self, function: Any, axis: int = 0, *others: Any, **options: Any) -> Any:
        return function(self, *others, axis=axis, **options)

    def __getitem__(self, key: Any) -> "Rounds":
        with errors_as_refusals():
            rows, *columns = key
            if rows != slice(None) or not all(isinstance(one, int | slice) for one in columns):
                raise Refusal
            return Rounds(self.values[key])

    def __bool__(self) -> bool:
        true = np.count_nonzero(self.values)
        if 0 < true < self.values.size:
            raise Undecided
        return bool(true)
