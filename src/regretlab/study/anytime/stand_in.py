"""What stands in for many values of t must act as each of them would, or else refuse."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np

from regretlab.core.context import holding
from regretlab.core.types import Array

_FEW_INDICES = 64
"""Up to so many whole numbers, it pays to take the rounds that have each of them apart."""
_refusals: ContextVar[list["Refusal"]] = ContextVar("refusals")


class Refusal(Exception):
    """A stand-in cannot do what the bound asks of it."""

    def __init__(self) -> None:
        _refusals.get([]).append(self)


class Undecided(Refusal):
    """The values do not all take one branch, but fewer of them might."""


@contextlib.contextmanager
def refusals_raised() -> Iterator[None]:
    """Raises the first refusal inside, even if the bound caught it and returned something else."""
    refusals: list[Refusal] = []
    try:
        with holding(_refusals, refusals), np.errstate(all="raise", under="ignore"):
            yield
    except Exception:
        if not refusals:
            raise
    if refusals:
        raise refusals[0]


@contextlib.contextmanager
def errors_as_refusals() -> Iterator[None]:
    """An error for many values at once need not be one for each, so no `except` may act on it."""
    try:
        yield
    except Refusal:
        raise
    except FloatingPointError:
        raise Undecided from None
    except Exception:
        raise Refusal from None


def refuse(*given: Any, **options: Any) -> NoReturn:
    raise Refusal


class StandIn(np.lib.mixins.NDArrayOperatorsMixin):
    """Operators and NumPy's functions reach `elementwise` and `applied`. The rest is refused."""

    __float__ = __int__ = __complex__ = __hash__ = __array__ = __repr__ = __format__ = refuse
    __len__ = __iter__ = refuse

    def elementwise(self, function: np.ufunc, *given: Any) -> Any:
        raise NotImplementedError

    def applied(self, function: Any, *given: Any, **options: Any) -> Any:
        """For any other function of NumPy's."""
        raise NotImplementedError

    def ends(self) -> tuple[Array, Array]:
        """In each case, the least and the most that it stands for."""
        raise NotImplementedError

    def __array_ufunc__(self, function: Any, method: str, *given: Any, **options: Any) -> Any:
        # `x += 1` names x as `out`, but a number is never changed in place.
        is_new = all(isinstance(out, StandIn) for out in options.pop("out", ()))
        if method != "__call__" or function.signature or options or not is_new:
            raise Refusal
        with errors_as_refusals():
            return self.elementwise(function, *given)

    def __array_function__(self, function: Any, kinds: Any, given: Any, options: Any) -> Any:
        with errors_as_refusals():
            return self.applied(function, *given, **options)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # NumPy looks for protocols in this way
            raise AttributeError(name)
        raise Refusal

    def __index__(self) -> int:
        """So that a bound can add up its epochs with `range`."""
        low, high = self.ends()
        least, most = low.min(), high.max()
        if low.ndim > 1 or not most - least < _FEW_INDICES:
            raise Refusal
        if least < most:
            raise Undecided
        return int(least) if least == int(least) else refuse()

    def __round__(self, digits: None = None) -> Any:
        return np.rint(self) if digits is None else refuse()

    def __floor__(self) -> Any:
        return np.floor(self)

    def __ceil__(self) -> Any:
        return np.ceil(self)

    def __trunc__(self) -> Any:
        return np.trunc(self)

    def bit_length(self) -> Any:
        low, high = abs(self).ends()
        return self.between(*(np.frexp(end)[1] * 1.0 for end in (low, high)))

    def between(self, low: Array, high: Array) -> "StandIn":
        """Another of its kind, which has these `ends`."""
        raise NotImplementedError
