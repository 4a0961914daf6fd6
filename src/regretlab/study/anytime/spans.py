"""Interval arithmetic: what a formula can be when its argument lies anywhere in a range."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.core.types import Array
from regretlab.study.anytime.stand_in import Refusal, StandIn, Undecided, refuse


class Span(StandIn):
    """Stands for any number from `low` to `high`, in each of several cases.

    The cases run along the last axis. Whatever is not known to be safe is refused.
    """

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = low, high

    @classmethod
    def of(cls, value: Any) -> "Span":
        """A number or an array is the same in every case."""
        if isinstance(value, Span):
            return value
        numbers = np.asarray(value, dtype=float)[..., None]
        return cls(numbers, numbers)

    def ends(self) -> tuple[Array, Array]:
        return self.low, self.high

    def between(self, low: Array, high: Array) -> "Span":
        return Span(low, high)

    def sum(self, *axes: Any, **options: Any) -> "Span":
        """Over the entries of the array that it stands for, such as one term for each arm."""
        if axes or options:
            raise Refusal
        return Span(*(end.reshape(-1, end.shape[-1]).sum(axis=0) for end in self.ends()))

    def elementwise(self, function: np.ufunc, *given: Any) -> Any:
        return _RULES.get(function, refuse)(*map(Span.of, given))

    def applied(self, function: Any, *given: Any, **options: Any) -> Any:
        if function is np.where and isinstance(given[0], bool | np.bool_):
            return given[1] if given[0] else given[2]
        if function is np.sum:
            return self.sum(*given[1:], **options)
        raise Refusal

    __getitem__ = refuse

    def __bool__(self) -> bool:
        return not _equal(self, Span.of(0))


def _at_corners(function: Callable[..., Array], *spans: Span) -> Span:
    """For a function that only rises or only falls in each argument while the others are held."""
    ends = itertools.product(*((span.low, span.high) for span in spans))
    values = list(itertools.starmap(function, ends))
    return Span(functools.reduce(np.minimum, values), functools.reduce(np.maximum, values))


def _decided(is_always: Array, is_never: Array) -> bool:
    if is_always.ndim > 1:  # the entries of an array could take different branches
        raise Refusal
    if not (np.all(is_always) or np.all(is_never)):
        raise Undecided
    return bool(np.all(is_always))


def _less(a: Span, b: Span) -> bool:
    return _decided(a.high < b.low, a.low >= b.high)


def _equal(a: Span, b: Span) -> bool:
    return _decided((a.low == b.high) & (a.high == b.low), (a.high < b.low) | (b.high < a.low))


def _absolute(a: Span) -> Span:
    return Span(np.maximum(np.maximum(a.low, -a.high), 0), np.maximum(a.high, -a.low))


def _divide(function: Any, a: Span, b: Span) -> Span:
    if np.any((b.low <= 0) & (b.high >= 0)):
        raise Undecided
    return _at_corners(function, a, b)


def _power(base: Span, exponent: Span) -> Span:
    if np.all((exponent.low == 2) & (exponent.high == 2)):
        base = _absolute(base)
    if np.any((base.low < 0) & ((base.high >= 0) | (exponent.low != exponent.high))):
        raise Undecided
    return _at_corners(np.power, base, exponent)


_MONOTONE = (
    *(np.add, np.subtract, np.multiply, np.negative, np.positive, np.minimum, np.maximum),
    *(np.sqrt, np.cbrt, np.exp, np.expm1, np.log, np.log2, np.log10, np.log1p),
    *(np.floor, np.ceil, np.trunc, np.rint, np.tanh, np.arctan),
)
_RULES: dict[Any, Callable[..., Any]] = {
    **{function: functools.partial(_at_corners, function) for function in _MONOTONE},
    np.absolute: _absolute,
    **{function: functools.partial(_divide, function) for function in (np.divide, np.floor_divide)},
    np.power: _power,
    np.square: lambda a: _power(a, Span.of(2)),
    np.less: _less,
    np.greater: lambda a, b: _less(b, a),
    np.less_equal: lambda a, b: not _less(b, a),
    np.greater_equal: lambda a, b: not _less(a, b),
    np.equal: _equal,
    np.not_equal: lambda a, b: not _equal(a, b),
}
