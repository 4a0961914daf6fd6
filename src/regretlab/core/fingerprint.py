"""Digests of Python objects that follow the code they reach.

A function's digest covers its bytecode and every global, closure value and class that it names,
recursively, and stops at installed libraries. Comments, docstrings, line numbers and file names
do not enter it, so nobody lists dependencies by hand and a notebook cell works like a file.
"""

import dis
import functools
import hashlib
import importlib.util
import sys
import sysconfig
import types
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from regretlab.core.sources import source_digest

_LIBRARY_FOLDERS = tuple(
    {sysconfig.get_path(key) for key in ("stdlib", "platstdlib", "purelib", "platlib")}
)
PLUGIN_PREFIX = "_regretlab_plugin_"
_ATOMS = (type(None), bool, int, float, complex, str, bytes, np.generic, type(Ellipsis))
# All that these modules decide ends up in a cell's settings, which are hashed as values.
_PLUMBING = {f"regretlab.core.{name}" for name in ("errors", "fingerprint", "options", "parts")}


class Memo(dict[Any, Any]):
    """A dict of remembered results. What it holds is no part of any digest."""


def is_own(module_name: str | None) -> bool:
    """Whether a module is regretlab's or the user's."""
    return (module_name or "").partition(".")[0] == "regretlab" or is_users(module_name)


def is_users(module_name: str | None) -> bool:
    """Whether a module is neither regretlab's nor an installed library's."""
    top = (module_name or "").partition(".")[0]
    if top == "regretlab" or top in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    return top.startswith(("__main__", PLUGIN_PREFIX)) or not _is_library_file(file)


def _is_library_file(file: str) -> bool:
    return file.startswith(_LIBRARY_FOLDERS) or any(
        part in ("site-packages", "dist-packages") for part in PurePath(file).parts
    )


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


@functools.cache
def names_in(code: types.CodeType) -> dict[str, tuple[str, ...]]:
    """The globals, attributes and modules that a function's body names."""
    found: dict[str, dict[str, None]] = {"global": {}, "attribute": {}, "import": {}}
    kinds = {"LOAD_GLOBAL": "global", "LOAD_NAME": "global", "IMPORT_NAME": "import"}
    kinds |= dict.fromkeys(("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"), "attribute")
    for inner in code_objects(code):
        for instruction in dis.get_instructions(inner):
            if instruction.opname in kinds:
                found[kinds[instruction.opname]][instruction.argval] = None
    return {kind: tuple(names) for kind, names in found.items()}


class Fingerprints:
    """Digests that share their work. Make a new one whenever code may have been redefined."""

    def __init__(self) -> None:
        self._digests: dict[int, tuple[object, str]] = {}
        self._open: list[int] = []
        self._cycle_depth = sys.maxsize

    def __call__(self, *values: object) -> str:
        return _hash(self._describe(values))

    def _describe(self, value: Any) -> str:
        if isinstance(value, _ATOMS):
            return repr(value)
        if isinstance(value, Memo):
            return "memo"
        if type(value) in (tuple, list):
            return f"[{','.join(map(self._describe, value))}]"
        if isinstance(value, set | frozenset):
            return f"{{{','.join(sorted(map(self._describe, value)))}}}"
        if isinstance(value, dict):
            return self._describe(set()) + self._describe(list(value.items()))
        if id(value) in self._digests:
            return self._digests[id(value)][1]
        if id(value) in self._open:
            depth = self._open.index(id(value))
            self._cycle_depth = min(self._cycle_depth, depth)
            return f"up {len(self._open) - depth}"
        return self._visit(value)

    def _visit(self, value: object) -> str:
        depth, outer_cycle = len(self._open), self._cycle_depth
        self._cycle_depth = sys.maxsize
        self._open.append(id(value))
        digest = _hash(self._describe(_contents(value)))
        self._open.pop()
        # Inside a cycle the digest depends on the way in, so it must not be remembered.
        if self._cycle_depth > depth:
            self._digests[id(value)] = (value, digest)
        inner_cycle = self._cycle_depth if self._cycle_depth < depth else sys.maxsize
        self._cycle_depth = min(outer_cycle, inner_cycle)
        return digest


def fingerprint(*values: object) -> str:
    return Fingerprints()(*values)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:20]


def _contents(value: Any) -> object:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, types.ModuleType):
        return "module" if is_own(value.__name__) else value.__name__
    if isinstance(value, type | types.FunctionType) and value.__module__ in _PLUMBING:
        return value.__qualname__
    if isinstance(value, types.FunctionType) and is_own(value.__module__):
        return _function_contents(value)
    if isinstance(value, type) and is_own(value.__module__):
        members = [item for item in vars(value).items() if _is_behaviour(*item)]
        fields = getattr(value, "__dataclass_fields__", {}).values()
        defaults = [(field.name, field.default, field.default_factory) for field in fields]
        return sorted(members, key=lambda item: item[0]), defaults, value.__bases__
    if isinstance(value, type):
        return value.__module__, value.__qualname__
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property):
        return value.fget
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    if is_own(type(value).__module__):
        return type(value), list(value) if isinstance(value, tuple | list) else None, _state(value)
    return _library_contents(value)


def _library_contents(value: Any) -> object:
    """A library's own function is just its name. Its other objects may hold the user's code."""
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", None)
    wrapped = getattr(value, "__wrapped__", None)
    if isinstance(name, str) and not is_own(module) and hasattr(sys.modules.get(str(module)), name):
        return module, name
    if isinstance(value, types.FunctionType):
        return value.__qualname__, [cell.cell_contents for cell in value.__closure__ or ()], wrapped
    if isinstance(value, np.vectorize):
        return value.pyfunc, value.otypes, value.signature
    if wrapped is not None:
        return type(value), wrapped
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # whatever cannot be pickled says so in its own way
        return type(value), getattr(value, "__dict__", None)
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _state(value: object) -> dict[str, object]:
    """An object's attributes, without those that are only remembered results."""
    attributes = getattr(value, "__dict__", None) or {
        name: getattr(value, name, None) for name in getattr(value, "__slots__", ())
    }
    return {
        name: item
        for name, item in attributes.items()
        if not isinstance(getattr(type(value), name, None), functools.cached_property)
    }


def _is_behaviour(name: str, member: object) -> bool:
    if name.startswith("__"):
        # What a dataclass generates says no more than its fields do.
        code = getattr(member, "__code__", None)
        written = code is not None and not code.co_qualname.startswith("__create_fn__")
        return written and not name.startswith(("__annotate", "__repr__"))
    return not name.startswith("_abc_") and name != "_definition"


def _function_contents(function: types.FunctionType) -> object:
    names = names_in(function.__code__)
    named = [function.__globals__.get(name) for name in names["global"]]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    named += [_imported(name) for name in names["import"]]
    modules = [item for item in named if isinstance(item, types.ModuleType)]
    for module in modules:  # grows, to follow package.module.function
        if is_own(module.__name__):
            members = [getattr(module, name) for name in names["attribute"] if name in dir(module)]
            named += members
            modules += [m for m in members if isinstance(m, types.ModuleType) and m not in modules]
    bodies = [
        (code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable)
        + tuple(
            None if constant is function.__doc__ else constant
            for constant in code.co_consts
            if not isinstance(constant, types.CodeType)
        )
        for code in code_objects(function.__code__)
    ]
    attributes = {name: getattr(item, "traits", item) for name, item in vars(function).items()}
    return bodies, function.__defaults__, function.__kwdefaults__, named, attributes


def _imported(name: str) -> object:
    """What an import inside a function stands for. Such imports are often slow, so few are run."""
    top = name.partition(".")[0]
    if top == "regretlab":
        return source_digest(name)
    spec = importlib.util.find_spec(top) if top and top not in sys.modules else None
    if top in sys.modules or (spec and not _is_library_file(spec.origin or "")):
        return importlib.import_module(name) if is_users(top) else name
    return name
