"""Lets a formula that was written for one number take an array of them, or a span."""

import builtins
import functools
import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.core.fingerprint import code_objects
from regretlab.core.packages import is_users
from regretlab.study.anytime.spans import Span, Undecided

_SAME_NAME = (
    *("sqrt", "cbrt", "pow", "exp", "expm1", "log2", "log10", "log1p"),
    *("floor", "ceil", "tanh", "atan", "sin", "cos"),
)


class Rounds(np.ndarray):
    """An array that an `if` can test, as long as all its entries take the same branch."""

    def __bool__(self) -> bool:
        true = np.count_nonzero(np.asarray(self))
        if 0 < true < self.size:
            raise Undecided
        return bool(true)

    def __add__(self, other: Any) -> Any:
        """In Python True + True is 2, and in an array it is True."""
        return np.add(self * 1 if self.dtype == bool else self, other)

    __radd__ = __add__
    # `x += 1` must make a new array, as it makes a new number.
    __iadd__, __isub__ = __add__, np.ndarray.__sub__  # type: ignore[assignment]
    __imul__, __ipow__ = np.ndarray.__mul__, np.ndarray.__pow__  # type: ignore[assignment]
    __itruediv__ = np.ndarray.__truediv__  # type: ignore[assignment]
    __ifloordiv__, __imod__ = np.ndarray.__floordiv__, np.ndarray.__mod__  # type: ignore[assignment]


def _either(for_numbers: Callable[..., Any], for_many: Callable[..., Any]) -> Callable[..., Any]:
    def function(*given: Any, **options: Any) -> Any:
        has_many = any(isinstance(one, Rounds | Span) for one in given)
        return (for_many if has_many else for_numbers)(*given, **options)

    if isinstance(for_numbers, type):  # so that `dtype=float` still works
        vars(function)["dtype"] = np.dtype(for_numbers)
    return function


def _log(x: Any, base: Any = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def _of_several(of_two: Any) -> Callable[..., Any]:
    return lambda first, second, *others: functools.reduce(of_two, (first, second, *others))


def _stand_ins() -> dict[int, Any]:
    """By the `id` of what they replace. In a global, ids would make the code's digest vary."""
    for_many: dict[Any, Any] = {getattr(math, name): getattr(np, name) for name in _SAME_NAME}
    for_many |= {math.log: _log, math.fabs: np.absolute, int: np.trunc, float: lambda x: x * 1.0}
    for_many |= {min: _of_several(np.minimum), max: _of_several(np.maximum)}
    found = {id(one): _either(one, function) for one, function in for_many.items()}
    members = {name: found.get(id(value), value) for name, value in vars(math).items()}
    return found | {id(math): types.SimpleNamespace(**members)}


def for_arrays(function: Any, copies: dict[Any, Any] | None = None) -> Any:
    """A copy in which `math`, `min`, `int` and their like take arrays, in its helpers too."""
    copies = {} if copies is None else copies
    if not isinstance(function, types.FunctionType) or function in copies:
        return copies.get(function, function)

    stand_ins = _stand_ins()

    def stand_in(value: Any) -> Any:
        if isinstance(value, types.FunctionType):
            is_helper = value.__module__ == function.__module__ or is_users(value.__module__)
            return for_arrays(value, copies) if is_helper else value
        return stand_ins.get(id(value), value)

    scope, originals = dict(function.__globals__), function.__closure__ or ()
    cells = tuple(types.CellType() for _ in originals)
    copy = types.FunctionType(function.__code__, scope, None, function.__defaults__, cells)
    copy.__kwdefaults__, copies[function] = function.__kwdefaults__, copy
    known = vars(builtins) | scope
    for name in {name for code in code_objects(function.__code__) for name in code.co_names}:
        if name in known:
            scope[name] = stand_in(known[name])
    for cell, original in zip(cells, originals, strict=True):
        cell.cell_contents = stand_in(original.cell_contents)
    return copy
