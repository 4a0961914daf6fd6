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
from regretlab.study.anytime.stand_in import StandIn, errors_as_refusals, refuse

_SAME_NAME = (
    *("sqrt", "cbrt", "pow", "exp", "expm1", "log2", "log10", "log1p"),
    *("floor", "ceil", "tanh", "atan", "sin", "cos"),
)


def _either(for_numbers: Callable[..., Any], for_many: Callable[..., Any]) -> Callable[..., Any]:
    def function(*given: Any, **options: Any) -> Any:
        if not any(isinstance(one, StandIn) for one in given):
            return for_numbers(*given, **options)
        with errors_as_refusals():
            return for_many(*given, **options)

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
    for_many |= {isinstance: refuse, type: refuse}
    found = {id(one): _either(one, function) for one, function in for_many.items()}
    members = {name: found.get(id(value), value) for name, value in vars(math).items()}
    return found | {id(math): types.SimpleNamespace(**members)}


def for_arrays(function: Any, copies: dict[Any, Any] | None = None) -> Any:
    """A copy in which `math`, `min`, `int` and their like take arrays, in its helpers too."""
    copies = {} if copies is None else copies
    if not isinstance(function, types.FunctionType) or function in copies:
        return copies.get(function, function)

    stand_ins = _stand_ins()

    names = {name for code in code_objects(function.__code__) for name in code.co_names}

    def stand_in(value: Any) -> Any:
        if isinstance(value, types.FunctionType):
            is_helper = value.__module__ == function.__module__ or is_users(value.__module__)
            return for_arrays(value, copies) if is_helper else value
        if isinstance(value, types.ModuleType) and is_users(value.__name__):
            helpers = {
                name: stand_in(member)
                for name, member in vars(value).items()
                if name in names and not isinstance(member, types.ModuleType)
            }
            return types.SimpleNamespace(**vars(value) | helpers)
        return stand_ins.get(id(value), value)

    scope, originals = dict(function.__globals__), function.__closure__ or ()
    cells = tuple(types.CellType() for _ in originals)
    copy = types.FunctionType(function.__code__, scope, None, function.__defaults__, cells)
    copy.__kwdefaults__, copies[function] = function.__kwdefaults__, copy
    known = vars(builtins) | scope
    scope |= {name: stand_in(known[name]) for name in names if name in known}
    for cell, original in zip(cells, originals, strict=True):
        cell.cell_contents = stand_in(original.cell_contents)
    return copy
