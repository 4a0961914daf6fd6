"""Compiles a plain function together with the plain functions that it calls."""

import math
import types
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from regretlab.core.fingerprint import fingerprint, is_own, is_users, names_in
from regretlab.jit.inlining import InlineOnly

_compiled: dict[str, Any] = {}


@intrinsic
def _sqrt(typing: Any, value: Any) -> Any:
    """Stands in for sqrt, which Numba compiles to a C library call that rules out SIMD."""

    def of_array(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_function(np.sqrt, signature)(builder, args)

    def of_number(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [args[0].type]), args)

    if isinstance(value, numba.types.Array):
        return typing.resolve_function_type(np.sqrt, (value,), {}), of_array
    return numba.float64(numba.float64), of_number


def _clip(value: Any, low: Any, high: Any) -> Any:
    """Numba's np.clip takes only arrays."""
    return np.minimum(np.maximum(value, low), high)


def compiled(function: types.FunctionType) -> Any:
    """A Numba dispatcher for a copy of the function, whose helpers are compiled copies too."""
    key = fingerprint(function, function.__code__.co_filename, function.__code__.co_firstlineno)
    if key in _compiled:
        return _compiled[key]
    names = names_in(function.__code__)
    scope = {"__name__": __name__}
    cells = tuple(types.CellType() for _ in function.__closure__ or ())
    copy = types.FunctionType(function.__code__, scope, None, function.__defaults__, cells)
    # Shapes are constants, so a user's index checks almost always fold away.
    _compiled[key] = numba.jit(
        pipeline_class=InlineOnly,
        error_model="numpy",
        forceinline=True,
        boundscheck=is_users(function.__module__),
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )(copy)
    for name in names["global"]:
        if name in function.__globals__:
            scope[name] = _callable_from_kernel(function.__globals__[name], names["attribute"])
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = _callable_from_kernel(original.cell_contents, names["attribute"])
    return _compiled[key]


def _callable_from_kernel(value: Any, attributes: tuple[str, ...]) -> Any:
    value = getattr(value, "py_func", value)
    if value is math.sqrt or value is np.sqrt:
        return _sqrt
    if value is np.clip:
        value = _clip
    if isinstance(value, types.FunctionType) and is_own(value.__module__):
        return compiled(value)
    if (isinstance(value, type) and is_own(value.__module__)) or (
        isinstance(value, types.ModuleType) and (value in (math, np) or is_own(value.__name__))
    ):
        # Numba resolves `helpers.f` and `Parent.method` only on a module.
        namespace = types.ModuleType(value.__name__)
        for name in attributes:
            if name in dir(value):
                others = tuple(other for other in attributes if other != name)
                setattr(namespace, name, _callable_from_kernel(getattr(value, name), others))
        return namespace
    return value
