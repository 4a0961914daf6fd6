"""What a function's bytecode shows about it without running it."""

import dis
import inspect
from typing import Any

from regretlab.core.fingerprint import code_objects, is_own, names_in
from regretlab.core.frozen import once_if_frozen


@once_if_frozen
def reads_argument(function: Any, position: int) -> bool:
    """Whether a function may use the argument at this position. If in doubt, it may."""
    if not inspect.isfunction(function) or function.__code__.co_argcount <= position:
        return True
    code = function.__code__
    name = code.co_varnames[position]
    for step in dis.get_instructions(code):
        # Newer Pythons load two variables in one instruction.
        operands = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if "FAST" in step.opname and name in operands:
            return True
    return name in code.co_cellvars


@once_if_frozen
def may_store(cls: type, attribute: str) -> bool:
    """Whether a method other than `__init__`, or any code that one reaches, sets this attribute."""
    members = inspect.getmembers(cls, inspect.isfunction)
    return any(
        (step.opname, step.argval) == ("STORE_ATTR", attribute)
        for function in _with_helpers([method for name, method in members if name != "__init__"])
        for code in code_objects(function.__code__)
        for step in dis.get_instructions(code)
    )


@once_if_frozen
def attributes_read(cls: type) -> set[str]:
    """The names of the attributes that a class's methods read, or any code that they reach."""
    methods = [method for _, method in inspect.getmembers(cls, inspect.isfunction)]
    return {name for one in _with_helpers(methods) for name in names_in(one.__code__)["attribute"]}


def _with_helpers(functions: list[Any]) -> list[Any]:
    reached = list(functions)
    for function in reached:  # grows
        reached += [helper for helper in _helpers(function) if helper not in reached]
    return reached


def _helpers(function: Any) -> list[Any]:
    """The functions that this one names, directly or as members of a module or class."""
    names = names_in(function.__code__)
    named = [function.__globals__.get(name) for name in names["global"]]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    for owner in named:  # grows
        if inspect.isclass(owner) or (inspect.ismodule(owner) and is_own(owner.__name__)):
            members = [getattr(owner, name, None) for name in names["attribute"]]
            named += [one for one in members if not any(one is other for other in named)]
    functions = [getattr(one, "py_func", one) for one in named if callable(one)]
    return [one for one in functions if inspect.isfunction(one) and is_own(one.__module__)]
