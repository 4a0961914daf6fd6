"""Digests of Python objects that follow the code they reach.

A function's digest covers its bytecode and every global, closure value and class that it names,
recursively. An installed library enters by its version. Comments, docstrings, line numbers and
file names do not enter it, so nobody lists dependencies by hand and a notebook cell works like a
file. That is all that compiled code can reach; `core/reach.py` adds what plain Python can.
"""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.util
import itertools
import os
import sys
import types
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from regretlab.core.frozen import once_if_frozen
from regretlab.core.packages import is_library_file, is_users, package_digest
from regretlab.core.sources import PACKAGE, source_digest

_ATOMS = (type(None), bool, int, float, complex, str, bytes, np.generic, type(Ellipsis))
# All that these modules decide ends up in a cell's settings, which are hashed as values.
_PLUMBING = {
    f"regretlab.core.{name}" for name in ("errors", "fingerprint", "options", "packages", "parts")
}
_READS_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")
_LOAD_GLOBAL, _NAMES_IN_ONE_OPERAND = dis.opmap["LOAD_GLOBAL"], 128
_NOT_PLAIN = {dis.opmap["IMPORT_NAME"], dis.opmap["LOAD_NAME"]}


class Memo(dict[Any, Any]):
    """A dict of remembered results. What it holds is no part of any digest."""


class Opaque(NamedTuple):
    """Stands for an object whose contents cannot be seen, such as an open file."""

    cls: type
    attributes: object


def is_own(module_name: str | None) -> bool:
    """Whether a module is regretlab's or the user's."""
    return (module_name or "").partition(".")[0] == "regretlab" or is_users(module_name)


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


@functools.cache
def names_in(code: types.CodeType) -> dict[str, tuple[str, ...]]:
    """The globals, attributes and modules that a function's body names.

    A name is also "whole" if its value is used other than to read one named attribute.
    """
    found: dict[str, list[str]] = {"global": [], "attribute": [], "import": [], "whole": []}
    aliases = []
    for inner in code_objects(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for place, (step, following) in enumerate(itertools.pairwise(steps)):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                found["global"].append(step.argval)
            elif step.opname in (*_READS_ATTRIBUTE, "IMPORT_FROM"):
                found["attribute"].append(step.argval)
            elif step.opname == "IMPORT_NAME":
                dots = "." * steps[place - 2].argval
                found["import"].append(dots + step.argval)
            if step.opname.startswith("IMPORT") and following.opname.startswith("STORE"):
                aliases.append((step.argval, _variables(following)[0]))
            if (
                "LOAD" in step.opname
                and "CONST" not in step.opname
                and step.opname != "LOAD_CLOSURE"
            ):
                by_name = following.opname in _READS_ATTRIBUTE and following.argval != "__dict__"
                found["whole"] += _variables(step)[:-1] if by_name else _variables(step)
    found["whole"] += [name for name, alias in aliases if alias in found["whole"]]
    return {kind: tuple(dict.fromkeys(names)) for kind, names in found.items()}


@functools.cache
def _only_globals(code: types.CodeType) -> tuple[str, ...] | None:
    """The globals of `names_in`, ten times sooner. None for code that takes more to understand."""
    found = []
    for inner in code_objects(code):
        operations, operands = inner.co_code[::2], inner.co_code[1::2]
        if len(inner.co_names) > _NAMES_IN_ONE_OPERAND or not _NOT_PLAIN.isdisjoint(operations):
            return None
        steps = zip(operations, operands, strict=True)
        found += [inner.co_names[operand >> 1] for one, operand in steps if one == _LOAD_GLOBAL]
    return tuple(dict.fromkeys(found))


def _variables(step: dis.Instruction) -> tuple[Any, ...]:
    """Newer Pythons name two variables in one instruction."""
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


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
        if type(value) is tuple:
            return f"[{','.join(map(self._describe, value))}]"
        if isinstance(value, set | frozenset):
            return f"{{{','.join(sorted(map(self._describe, value)))}}}"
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
        contents = self._contents(value)
        digest = _hash(self._describe(tuple(contents) if type(contents) is Opaque else contents))
        self._open.pop()
        # Inside a cycle the digest depends on the way in, so it must not be remembered.
        if self._cycle_depth > depth:
            self._digests[id(value)] = (value, digest)
        inner_cycle = self._cycle_depth if self._cycle_depth < depth else sys.maxsize
        self._cycle_depth = min(outer_cycle, inner_cycle)
        return digest

    def _contents(self, value: Any) -> object:
        """What an object is made of, as values to describe in turn."""
        return _contents(value)


def fingerprint(*values: object) -> str:
    return _OwnCodeOnce()(*values)


class _OwnCodeOnce(Fingerprints):
    """While code is frozen, regretlab's functions and classes are followed only once.

    They are most of a game's digest. A user's are followed each time, as a game may alter them.
    """

    def __init__(self) -> None:
        super().__init__()
        self._shared = _digests_of_own_code()

    def _visit(self, value: object) -> str:
        if not _is_own_definition(value):
            return super()._visit(value)
        if value in self._shared:
            return self._shared[value]
        digest = super()._visit(value)
        if id(value) in self._digests:
            self._shared[value] = digest
        return digest


@once_if_frozen
def _digests_of_own_code() -> dict[object, str]:
    return {}


def _is_own_definition(value: object) -> bool:
    """Whether one of regretlab's modules defines it. What they generate may hold a user's code."""
    if not isinstance(value, type | types.FunctionType):
        return False
    module = str(value.__module__)
    is_ours = module.startswith("regretlab.") and not is_users(module)
    return is_ours and getattr(sys.modules.get(module), value.__qualname__, None) is value


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:20]


def _contents(value: Any) -> object:
    if type(value) is list:
        return "list", tuple(value)
    if type(value) in (dict, types.MappingProxyType):
        return "dict", tuple(value.items())
    if isinstance(value, PurePath) and value.is_relative_to(PACKAGE):  # wherever it is installed
        return "own path", str(value.relative_to(PACKAGE))
    if isinstance(value, PurePath):
        return "path", str(value)
    if value is os.environ:  # the variables that are read count, and not all of them
        return "environ"
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, types.ModuleType):
        return _module_contents(value)
    if isinstance(value, type | types.FunctionType) and value.__module__ in _PLUMBING:
        return value.__qualname__
    if isinstance(value, types.FunctionType) and is_own(value.__module__):
        return _function_contents(value)
    if isinstance(value, type) and not isinstance(value.__module__, str):  # some of Cython's
        return value.__qualname__
    if isinstance(value, type) and is_own(value.__module__):
        members = [item for item in vars(value).items() if _is_behaviour(*item)]
        fields = getattr(value, "__dataclass_fields__", {}).values()
        defaults = [(field.name, field.default, field.default_factory) for field in fields]
        return sorted(members, key=lambda item: item[0]), defaults, value.__bases__, type(value)
    if isinstance(value, type):
        return value.__module__, value.__qualname__, package_digest(value.__module__)
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    if isinstance(type(value).__module__, str) and is_own(type(value).__module__):
        items = tuple(value) if isinstance(value, tuple | list) else None
        return (
            type(value),
            tuple(value.items()) if isinstance(value, dict) else items,
            _state(value),
        )
    return _library_contents(value)


def is_claim(value: object) -> bool:
    definition = vars(value).get("_definition") if isinstance(value, types.FunctionType) else None
    return definition is not None and definition.kind == "claim"


def members(namespace: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    """All that a module defines, less its claims."""
    return tuple(
        (name, value)
        for name, value in sorted(namespace.items())
        if (not name.startswith("__") or name == "__getattr__") and not is_claim(value)
    )


def _module_contents(module: types.ModuleType) -> object:
    """A module that is passed around as a value, so that any of its members may be used."""
    if is_users(module.__name__):
        return members(vars(module))
    if is_own(module.__name__):
        return source_digest(module.__name__)
    return module.__name__, package_digest(module.__name__), vars(module).get("__version__")


def _library_contents(value: Any) -> object:
    """A library's own function is just its name. Its other objects may hold the user's code."""
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", None)
    wrapped = getattr(value, "__wrapped__", None)
    if isinstance(name, str) and not is_own(module) and hasattr(sys.modules.get(str(module)), name):
        return module, name, package_digest(str(module))
    if isinstance(value, types.FunctionType):
        return value.__qualname__, tuple(_closure(value).values()), wrapped
    if isinstance(value, np.vectorize):
        return value.pyfunc, value.otypes, value.signature
    if wrapped is not None:
        return type(value), wrapped
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        recipe: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # whatever cannot be pickled says so in its own way
        return Opaque(type(value), getattr(value, "__dict__", None))
    if isinstance(recipe, str):  # it is pickled by name
        return module, recipe
    parts = enumerate(recipe)  # the last two list its items; any other iterator may be endless
    return tuple(tuple(part) if part and place in (3, 4) else part for place, part in parts)


def _state(value: object) -> dict[str, object]:
    """An object's attributes, without those that are only remembered results or only shown."""
    slots = (name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ()))
    attributes = {name: getattr(value, name, None) for name in slots if not name.startswith("__")}
    attributes |= getattr(value, "__dict__", {})
    for field in getattr(type(value), "__dataclass_fields__", {}).values():
        if field.metadata.get("decides_nothing"):
            del attributes[field.name]
    return {
        name: item
        for name, item in attributes.items()
        if not isinstance(getattr(type(value), name, None), functools.cached_property)
    }


def _is_behaviour(name: str, member: object) -> bool:
    if name.startswith("__"):
        # What a dataclass generates says no more than its fields do.
        code = getattr(getattr(member, "__func__", member), "__code__", None)
        written = code is not None and not code.co_qualname.startswith("__create_fn__")
        return written and not name.startswith(("__annotate", "__repr__"))
    return not name.startswith("_abc_") and name != "_definition"


def _closure(function: types.FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values


def _named(function: types.FunctionType) -> tuple[object, ...]:
    """The values that a function names. Of a module, only the members that it names count."""
    if (plain := _only_globals(function.__code__)) is not None:
        named = (*map(function.__globals__.get, plain), *_closure(function).values())
        if not any(map(_is_own_module, named)):
            return named
    names = names_in(function.__code__)
    found: list[tuple[str, Any]] = [(one, function.__globals__.get(one)) for one in names["global"]]
    found += _closure(function).items()
    for name in names["import"]:
        found.append((name, _imported(name, function.__globals__, names["attribute"])))
    values: list[object] = []
    followed = []
    for name, value in found:  # grows, to follow package.module.function
        if not _is_own_module(value) or (name in names["whole"] and is_users(function.__module__)):
            values.append(value)
        elif value not in followed:
            followed.append(value)
            wanted = [*names["attribute"], *(["__getattr__"] if is_users(value.__name__) else [])]
            present = set(dir(value))
            found += [(one, getattr(value, one)) for one in wanted if one in present]
    return tuple(values)


def _is_own_module(value: object) -> bool:
    return isinstance(value, types.ModuleType) and is_own(value.__name__)


def _function_contents(function: types.FunctionType) -> object:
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
    return bodies, function.__defaults__, function.__kwdefaults__, _named(function), attributes


def _imported(name: str, scope: dict[str, Any], attributes: tuple[str, ...]) -> object:
    """What an import inside a function stands for. Only the user's own are run: others are slow."""
    try:
        name = importlib.util.resolve_name(name, scope.get("__package__"))
        top = name.partition(".")[0]
        if top == "regretlab":
            return source_digest(name)
        if top in sys.modules or top in sys.stdlib_module_names:
            is_library = not is_users(top)
        else:
            spec = importlib.util.find_spec(top)
            is_library = spec is not None and is_library_file(spec.origin or "")
        if is_library:
            return name, package_digest(top)
        # As `from name import ...` does, this also loads the submodules among the attributes.
        return __import__(name, fromlist=attributes or ("__name__",))
    except Exception as error:  # the function will meet the same, if it ever gets there
        return name, type(error).__name__
