"""What the bytecode of a user's compiled functions shows before they are compiled."""

import dis
import functools
import types
from collections.abc import Iterable
from typing import Any

from regretlab.core.fingerprint import code_objects, is_own, is_users, names_in


def is_users_class(cls: type) -> bool:
    return any(is_users(base.__module__) for base in cls.__mro__)


def users_code(roots: Iterable[Any]) -> list[types.CodeType]:
    return [function.__code__ for function in users_functions(roots)]


def users_functions(roots: Iterable[Any]) -> list[types.FunctionType]:
    """The user's functions that these classes and functions can reach, other than `__init__`."""
    found: dict[types.CodeType, types.FunctionType] = {}
    pending: list[tuple[Any, tuple[str, ...]]] = [(root, ()) for root in roots]
    seen = set()
    for value, attributes in pending:  # grows
        value = getattr(value, "py_func", value) if callable(value) else value
        if (id(value), attributes) in seen:
            continue
        seen.add((id(value), attributes))
        if isinstance(value, types.FunctionType) and is_own(value.__module__):
            if is_users(value.__module__):
                found.setdefault(value.__code__, value)
            names = names_in(value.__code__)
            named = [value.__globals__.get(name) for name in names["global"]]
            named += [cell.cell_contents for cell in value.__closure__ or ()]
            pending += [
                (item, names["attribute"] if isinstance(item, types.ModuleType) else ())
                for item in named
            ]
        elif isinstance(value, staticmethod):
            pending.append((value.__func__, ()))
        elif isinstance(value, property):
            pending.append((value.fget, ()))
        elif isinstance(value, type):
            for base in (base for base in value.__mro__ if is_users(base.__module__)):
                pending += [(item, ()) for name, item in vars(base).items() if name != "__init__"]
        elif isinstance(value, types.ModuleType) and is_users(value.__name__):
            pending += [
                (vars(value)[name], attributes) for name in attributes if name in vars(value)
            ]
    return list(found.values())


@functools.cache
def rebound_names(code: types.CodeType) -> frozenset[str]:
    """The attributes that it assigns to. `self.w -= step` changes an array, and does not count."""
    names = set()
    for inner in code_objects(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for operation, swap, store in zip(steps, steps[1:], steps[2:], strict=False):
            in_place = operation.opname == "BINARY_OP" and operation.argrepr.endswith("=")
            if store.opname == "STORE_ATTR" and not (in_place and swap.opname == "SWAP"):
                names.add(store.argval)
    return frozenset(names)


@functools.cache
def stores(code: types.CodeType) -> frozenset[str]:
    """The attributes that it assigns to, with `self.total += value` among them."""
    steps = (step for inner in code_objects(code) for step in dis.get_instructions(inner))
    return frozenset(step.argval for step in steps if step.opname == "STORE_ATTR")


@functools.cache
def stores_of_methods(cls: type) -> frozenset[str]:
    """The attributes that a class assigns to outside `__init__`, in inherited methods too."""
    members = (item for base in cls.__mro__ for item in vars(base).items())
    methods = (f for name, f in members if name != "__init__" and isinstance(f, types.FunctionType))
    return frozenset(name for method in methods for name in stores(method.__code__))


def positions(codes: Iterable[types.CodeType]) -> tuple[tuple[str, int, bytes], ...]:
    """Where the code stands in its files."""
    return tuple(
        (inner.co_filename, inner.co_firstlineno, inner.co_linetable)
        for code in codes
        for inner in code_objects(code)
    )
