"""Interval arithmetic: what a formula can be when its argument lies anywhere in a range."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.core.types import Array


class Undecided(BaseException):
    """The values do not all take one branch. A user's `except Exception` must not catch this."""


class Span(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands for any number from `low` to `high`, in each of several cases.

    The cases run along the last axis. Whatever is not known to be safe raises a TypeError.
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

    def sum(self) -> "Span":
        """Over the entries of the array that it stands for, such as one term for each arm."""
        return Span(*(end.reshape(-1, end.shape[-1]).sum(axis=0) for end in (self.low, self.high)))

    def __array_ufunc__(self, function: Any, method: str, *given: Any, **options: Any) -> Any:
        # `x += 1` names x as `out`, but a number is never changed in place.
        if method != "__call__" or function not in _RULES or set(options) - {"out"}:
            return NotImplemented
        if not all(isinstance(out, Span) for out in options.get("out", ())):
            return NotImplemented
        return _RULES[function](*map(Span.of, given))

    def __array_function__(self, function: Any, kinds: Any, given: Any, options: Any) -> Any:
        if function is np.where and isinstance(given[0], bool | np.bool_):
            return given[1] if given[0] else given[2]
        if function is np.sum and len(given) == 1 and not options:
            return self.sum()
        return NotImplemented

    def __array__(self, *given: Any, **options: Any) -> Array:
        raise TypeError("a span is no array")

    def __bool__(self) -> bool:
        return not _equal(self, Span.of(0))


def _at_corners(function: Callable[..., Array], *spans: Span) -> Span:
    """For a function that only rises or only falls in each argument while the others are held."""
    ends = itertools.product(*((span.low, span.high) for span in spans))
    values = list(itertools.starmap(function, ends))
    return Span(functools.reduce(np.minimum, values), functools.reduce(np.maximum, values))


def _decided(is_always: Array, is_never: Array) -> bool:
    if is_always.ndim > 1:
        raise TypeError("the entries of an array could take different branches")
    if not (np.all(is_always) or np.all(is_never)):
        raise Undecided
    return bool(np.all(is_always))


def _less(a: Span, b: Span) -> bool:
    return _decided(a.high < b.low, a.low >= b.high)


def _equal(a: Span, b: Span) -> bool:
    return _decided((a.low == b.high) & (a.high == b.low), (a.high < b.low) | (b.high < a.low))


def _absolute(a: Span) -> Span:
    return Span(np.maximum(np.maximum(a.low, -a.high), 0), np.maximum(a.high, -a.low))


def _divide(a: Span, b: Span) -> Span:
    if np.any((b.low <= 0) & (b.high >= 0)):
        raise Undecided
    return _at_corners(np.divide, a, b)


def _power(base: Span, exponent: Span) -> Span:
    if np.all((exponent.low == 2) & (exponent.high == 2)):
        base = _absolute(base)
    if np.any((base.low < 0) & ((base.high >= 0) | (exponent.low != exponent.high))):
        raise Undecided
    return _at_corners(np.power, base, exponent)


_MONOTONE = (
    *(np.add, np.subtract, np.multiply, np.negative, np.positive, np.minimum, np.maximum),
    *(np.sqrt, np.cbrt, np.exp, np.expm1, np.log, np.log2, np.log10, np.log1p),
    *(np.floor, np.ceil, np.trunc, np.tanh, np.arctan),
)
_RULES: dict[Any, Callable[..., Any]] = {
    **{function: functools.partial(_at_corners, function) for function in _MONOTONE},
    np.absolute: _absolute,
    np.divide: _divide,
    np.power: _power,
    np.square: lambda a: _power(a, Span.of(2)),
    np.less: _less,
    np.greater: lambda a, b: _less(b, a),
    np.less_equal: lambda a, b: not _less(b, a),
    np.greater_equal: lambda a, b: not _less(a, b),
    np.equal: _equal,
    np.not_equal: lambda a, b: not _equal(a, b),
}
