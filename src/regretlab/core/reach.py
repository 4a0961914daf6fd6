"""The digest of all the code and values that a user's part can reach. In doubt, a thing counts.

A fingerprint follows names. This adds what gets round them: a lookup by a computed name opens a
whole module, a statement that sets up a library counts for every part, and an object that cannot
be seen into stands for all that was loaded.
"""

import ast
import datetime
import dis
import functools
import itertools
import os
import sys
import threading
import time
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from regretlab.core.fingerprint import (
    Fingerprints,
    Opaque,
    code_objects,
    is_claim,
    members,
    names_in,
)
from regretlab.core.packages import is_users
from regretlab.core.parts import Definition, definition_of
from regretlab.core.reads import Read, state, syntax_digest

SET = "{...}"
"""Stands among the names that code uses if it has a set."""
_OPENS_ITS_MODULE = {"globals", "eval", "exec"}
_OPENS_EVERY_MODULE = {
    *("__import__", "import_module", "modules", "resolve_name", "locate", "pickle", "joblib"),
    *("__globals__", "f_globals", "getmodule", "__subclasses__", "builtins", "eval", "exec"),
}
# Libraries open these from C, where no recording sees it.
_UNSEEN_FORMATS = (".arrow", ".feather", ".h5", ".hdf5", ".nc", ".parquet", ".pt", ".safetensors")
_STATELESS = (type(threading.Lock()), type(threading.RLock()))
_RELATIVE_NOISE = 1e-6


@dataclass(frozen=True)
class Reached:
    """What a user's part reaches. `rough` and `sums` leave out the last bits of its numbers."""

    digest: str
    rough: str
    sums: list[tuple[float, float]]
    names: frozenset[str]
    is_open: bool
    """Whether it looks things up by a name that it computes."""

    @property
    def may_import_anything(self) -> bool:
        return bool(self.names & _OPENS_EVERY_MODULE)

    def is_nearly(self, other: "Reached") -> bool:
        """Whether the two differ only as the same computation does on two kinds of CPU."""
        return self.rough == other.rough and all(
            mine == theirs or abs(mine - theirs) <= _RELATIVE_NOISE * size + 1e-12
            for (mine, size), (theirs, _) in zip(self.sums, other.sums, strict=True)
        )


@dataclass
class Loaded:
    """A study's plug-ins, the user's modules that they imported, and what loading them read."""

    folder: Path = Path()
    start: Path = Path()
    """The folder that their relative paths start from."""
    modules: list[types.ModuleType] = field(default_factory=list)
    helpers: list[types.ModuleType] = field(default_factory=list)
    reads: dict[Read, str] = field(default_factory=dict)
    sources: dict[str, bytes] = field(default_factory=dict)
    """The text that was run, by file. It grows if a function imports more."""

    parts: dict[Definition, Reached] = field(default_factory=dict)

    def digest_parts(self) -> None:
        """Called before any part runs, since running may fill a global with remembered results."""
        for module in self.modules:
            for value in list(vars(module).values()):
                if (part := definition_of(value)) and is_users(value.__module__):
                    self.parts[part] = reached(part, self)

    def names_used_on_import(self) -> set[str]:
        return {name for source in self.sources.values() for name in _names_on_import(source)}

    def inputs(self) -> dict[Read, str]:
        """The state of each file, as it was when it was loaded."""
        code = {Read("module", file): syntax_digest(text) for file, text in self.sources.items()}
        return {read: found for read, found in self.reads.items() if read.is_path} | code


def reached(part: Definition, loaded: Loaded) -> Reached:
    exact, rough = _Reach(loaded), _RoughReach(loaded)
    digests = exact.digest(part), rough.digest(part)
    return Reached(*digests, rough.sums, frozenset(exact.names), bool(exact.open_scopes))


class _Reach(Fingerprints):
    """Follows one part, and notes the names and texts that the user's code there uses."""

    def __init__(self, loaded: Loaded) -> None:
        super().__init__()
        self.loaded = loaded
        self.words: set[str] = set()
        plugins = [Path(str(module.__file__)).parent for module in loaded.modules]
        self._homes = [
            str(one) for home in (loaded.folder, *plugins) for one in (home, home.resolve())
        ]
        self.names: set[str] = set()
        self.open_scopes: list[dict[str, Any]] = []
        self._is_opaque = self._has_cache = False

    def digest(self, root: Definition) -> str:
        found = [self(root)]
        imported_later = [sys.modules[name] for name in sorted(self.names & set(sys.modules))]
        helpers = sorted(self.loaded.helpers, key=lambda module: module.__name__)
        modules = [
            module
            for module in dict.fromkeys([*self.loaded.modules, *helpers, *imported_later])
            if getattr(module, "__file__", None) in self.loaded.sources
        ]
        found.append(self(*(one for module in modules for one in self._set_up(module))))
        if self.names & _OPENS_EVERY_MODULE:
            self.open_scopes += map(vars, modules)
        followed: list[int] = []
        for scope in self.open_scopes:  # grows
            if id(scope) not in followed:
                followed.append(id(scope))
                found.append(self(members(scope)))
                found += [self(claim) for claim in self._claims_named(scope, root)]
        if self._is_opaque:
            for module in modules:
                claims = [name for name, value in vars(module).items() if is_claim(value)]
                found.append(syntax_digest(self.loaded.sources[str(module.__file__)], claims))
        if self._is_opaque or self._has_cache:
            reads = self.loaded.reads.items()
            found += [self(*read, seen) for read, seen in reads if read.kind != "module"]
        unseen = sorted(word for word in self.words if word.endswith(_UNSEEN_FORMATS))
        for folder in (str(self.loaded.start), *self._homes):
            found += [state(Read("file", os.path.join(folder, name))) for name in unseen]
        return self(*found)

    def _claims_named(self, scope: dict[str, Any], root: Definition) -> list[object]:
        """A claim may look up any other. A part that simulates has to spell the name somewhere."""
        for_judging = root.kind == "claim"
        return [
            value
            for name, value in sorted(scope.items())
            if is_claim(value) and (for_judging or name in self.words)
        ]

    def _set_up(self, module: types.ModuleType) -> Iterator[object]:
        """The statements that may change a library's state, and the values that they name."""
        source = self.loaded.sources.get(str(module.__file__), b"")
        for target, is_call, text, names in _side_effects(source):
            value = vars(module).get(target)
            owner = getattr(
                value, "__name__" if isinstance(value, types.ModuleType) else "__module__", None
            )
            is_library = owner is not None and not is_users(owner) and target != "sys"
            if is_library or (is_call and isinstance(value, types.FunctionType)):
                used = [vars(module).get(name) for name in names]
                yield text, tuple(one for one in used if not is_claim(one))

    def _describe(self, value: Any) -> str:
        if type(value) is str:
            # A path made from __file__ must not change when the folder moves.
            for number, home in enumerate(self._homes):
                if value == home or value.startswith(home + os.sep):
                    self.words.add(value)
                    return f"home {number // 2} {value.removeprefix(home)!r}"
            self.words.add(value)
        return super()._describe(value)

    def _contents(self, value: Any) -> object:
        if isinstance(value, types.FunctionType) and is_users(value.__module__):
            names = names_in(value.__code__)
            self.names.update(names["global"], names["attribute"], names["import"])
            used = [value.__globals__.get(name) for name in names["global"]]
            if _has_set(value.__code__) or any(isinstance(one, set | frozenset) for one in used):
                self.names.add(SET)
            if _OPENS_ITS_MODULE & {*names["global"]}:
                self.open_scopes.append(value.__globals__)
        elif isinstance(value, types.ModuleType) and is_users(value.__name__):
            self.open_scopes.append(vars(value))
        elif hasattr(type(value), "cache_info") and is_users(value.__module__):
            self._has_cache = True  # it may remember a file that was read while loading
        elif isinstance(value, types.FunctionType | types.BuiltinFunctionType):
            self.names.update({value.__name__} & _OPENS_EVERY_MODULE)  # imported under an alias
        owner = value.__self__ if isinstance(value, types.BuiltinFunctionType) else value
        if any(owner is clock for clock in (time, datetime, datetime.datetime, datetime.date)):
            self.names.add("time")  # whatever it was imported as
        contents = super()._contents(value)
        if isinstance(contents, Opaque) and not isinstance(value, _STATELESS):
            self._is_opaque = True
        return contents


class _RoughReach(_Reach):
    """The same without the last bits of computed numbers, which differ from one CPU to another."""

    def __init__(self, loaded: Loaded) -> None:
        super().__init__(loaded)
        self.sums: list[tuple[float, float]] = []

    def _describe(self, value: Any) -> str:
        is_array = type(value) is np.ndarray and value.dtype.kind in "fc"
        if not is_array and not isinstance(value, float | complex | np.inexact):
            return super()._describe(value)
        numbers = np.ravel(value)
        numbers = np.where(np.isfinite(numbers), numbers.real + numbers.imag, 1.0)
        weights = np.linspace(1, 2, len(numbers))  # so that the order matters
        self.sums.append((float(weights @ numbers), float(weights @ np.abs(numbers))))
        return f"numbers {np.shape(value)}"


@functools.cache
def _has_set(code: types.CodeType) -> bool:
    """Whether code makes a set, other than a fixed one for `x in {...}`."""
    steps = (step for inner in code_objects(code) for step in dis.get_instructions(inner))
    return any(
        step.opname == "BUILD_SET"
        or (isinstance(step.argval, frozenset) and following.opname != "CONTAINS_OP")
        for step, following in itertools.pairwise(steps)
    )


@functools.cache
def _names_on_import(source: bytes) -> set[str]:
    """The names in what importing a module runs, and in the functions that this may call."""
    tree = ast.parse(source)
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    nodes: list[ast.AST] = [tree]
    names: set[str] = set()
    for node in nodes:  # grows
        if isinstance(node, ast.FunctionDef):
            nodes += [node.args, *node.decorator_list]
            continue
        nodes += ast.iter_child_nodes(node)
        if isinstance(node, ast.Set | ast.SetComp):
            names.add(SET)
        elif isinstance(node, ast.alias) and node.asname:
            names.add(node.name)
        elif isinstance(node, ast.Name | ast.Attribute):
            name = node.id if isinstance(node, ast.Name) else node.attr
            names.add(name)
            nodes += functions.pop(name).body if name in functions else []
    return names


@functools.cache
def _side_effects(source: bytes) -> list[tuple[str, bool, str, list[str]]]:
    """A module's bare calls and its assignments into objects, such as `mp.dps = 50`.

    For each: the name that it acts on, whether it is a call, its syntax and the names in it.
    """
    found = []
    for statement in ast.parse(source).body:
        for node in _run_on_import(statement):
            is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
            stores = getattr(node, "targets", [getattr(node, "target", None)])
            targets = [one for one in stores if isinstance(one, ast.Attribute | ast.Subscript)]
            for target in [node] if is_call else targets:
                while isinstance(target, ast.Expr | ast.Attribute | ast.Subscript | ast.Call):
                    target = target.func if isinstance(target, ast.Call) else target.value
                if isinstance(target, ast.Name):
                    names = {one.id for one in ast.walk(statement) if isinstance(one, ast.Name)}
                    found.append((target.id, is_call, ast.dump(statement), sorted(names)))
    return found


def _run_on_import(node: ast.AST) -> Iterator[Any]:
    is_script_part = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    if not is_script_part and not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.expr):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _run_on_import(child)
