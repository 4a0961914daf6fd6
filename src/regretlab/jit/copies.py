"""Copies of plain functions whose helpers are compiled. The originals stay plain Python."""

import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.core.fingerprint import Memo, fingerprint, is_own, names_in

_snapshots = Memo()


def _clip(value: Any, low: Any, high: Any) -> Any:
    """Numba's np.clip takes only arrays."""
    return np.minimum(np.maximum(value, low), high)


def snapshot(value: Any) -> Any:
    """The value as it is now. Numba reads it later, when its owner may have changed it in place.

    Equal arrays share one copy, which is never freed because a kernel may hold its address.
    """
    if isinstance(value, np.ndarray):
        key = fingerprint(type(value), value)
        if key not in _snapshots:
            _snapshots[key] = value.copy()
        return _snapshots[key]
    if isinstance(value, tuple) and any(isinstance(item, np.ndarray | tuple) for item in value):
        return getattr(value, "_make", tuple)(map(snapshot, value))
    return value


def unlinked_copy(function: Any) -> Any:
    """The same code with no globals yet, so that it can be remembered before `link` recurses."""
    cells = tuple(types.CellType() for _ in function.__closure__ or ())
    scope = {"__name__": __name__}
    copy = types.FunctionType(
        function.__code__, scope, None, snapshot(function.__defaults__), cells
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def link(copy: Any, function: Any, replacement: Callable[[Any], Any]) -> None:
    """Gives the copy `replacement(value)` for each global and closure value of the function."""
    for name in names_in(function.__code__)["global"]:
        if name in function.__globals__:
            copy.__globals__[name] = replacement(function.__globals__[name])
    for cell, original in zip(copy.__closure__ or (), function.__closure__ or (), strict=True):
        cell.cell_contents = replacement(original.cell_contents)


def link_compiled(
    copy: Any, function: Any, compile_helper: Callable[[Any], Any], stand_ins: dict[Any, Any]
) -> None:
    """Links the copy to compiled helpers. `stand_ins` maps a library's functions to others."""
    by_identity = {id(original): stand_in for original, stand_in in stand_ins.items()}
    by_identity[id(np.clip)] = _clip

    def replacement(value: Any, attributes: tuple[str, ...]) -> Any:
        value = getattr(value, "py_func", value)
        value = by_identity.get(id(value), value)
        if isinstance(value, types.FunctionType) and is_own(value.__module__):
            return compile_helper(value)
        if not _is_namespace(value):
            return snapshot(value)
        # Numba resolves `helpers.f` and `Parent.method` only on a module.
        namespace = types.ModuleType(value.__name__)
        for name in attributes:
            if name in dir(value):
                others = tuple(other for other in attributes if other != name)
                setattr(namespace, name, replacement(getattr(value, name), others))
        return namespace

    attributes = names_in(function.__code__)["attribute"]
    link(copy, function, lambda value: replacement(value, attributes))


def _is_namespace(value: Any) -> bool:
    if isinstance(value, types.ModuleType):
        return value in (math, np) or is_own(value.__name__)
    return isinstance(value, type) and is_own(value.__module__)
