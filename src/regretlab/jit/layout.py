"""Lays a plain Python object out as a row of 8-byte slots, so that compiled code can run it."""

import copy
import math
import random
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from regretlab.core.frozen import once_if_frozen
from regretlab.core.types import Array
from regretlab.jit import reach

GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
ONLY_FROM_RNG = "take random numbers only from `rng`, so that a seed gives one result"
_FLAG = "_has "
TANGLED = 2**62
"""The link of an array that overlaps another attribute's in a way that slots cannot express."""

Form = Literal["plain", "list", "tuple", "huge"]


@dataclass(frozen=True)
class Slot:
    """A number (empty shape) or an array of numbers, stored as `dtype`.

    An array that the user's code rebinds, as in `self.w = ...`, is `movable`. Its values are
    followed by a link, which is the distance to the slots of the array that it shares, if any, and
    by room for `references.py` to say where the array is while a kernel runs. `homes.py`
    spares that for those which it finds can stay `at_home`, if they do not start out `is_shared`.

    A user's `self.d`, which never changes and is the `length` of one of their arrays, is a constant
    of the kernel as that length is. So `np.eye(self.d)` has a shape that LLVM knows.
    """

    offset: int
    shape: tuple[int, ...]
    dtype: str
    boolean: bool = False
    form: Form = "plain"
    movable: bool = False
    is_shared: bool = False
    at_home: bool = False
    length: int | None = None

    @property
    def is_followed(self) -> bool:
        return self.movable and not self.at_home

    @property
    def end(self) -> int:
        return self.offset + math.prod(self.shape)


@dataclass(frozen=True)
class Layout:
    """An object: its class, and where each attribute lives. Functions need no slot.

    `refused` says why compiled code may not use an attribute. Errors name lines, so the outermost
    layout has the `positions` of the user's code, and a kernel is never reused once they move.
    """

    cls: type
    fields: dict[str, "Slot | Layout | types.FunctionType"]
    refused: dict[str, str] = field(default_factory=dict)
    positions: tuple[tuple[str, int, bytes], ...] = ()


def flatten(root: object) -> tuple[Layout, Array]:
    """The layout of an object and its slots. Attributes that share an object still share it."""
    owners = objects_in(root)
    layouts = {id(owner): Layout(type(owner), {}) for owner in owners}
    values = [value for owner in owners for value in vars(owner).values()]
    code = _users_code(owners)
    rebound = {name for one in code for name in reach.rebound_names(one)}
    row, movable = _Row(), []
    for owner in owners:
        layout = layouts[id(owner)]
        is_users = reach.is_users_class(type(owner)) or isinstance(owner, types.SimpleNamespace)
        for name, value in vars(owner).items():
            if isinstance(value, types.FunctionType):
                layout.fields[name] = value
            elif id(value) in layouts:
                layout.fields[name] = layouts[id(value)]
            elif isinstance(value, GENERATORS):
                layout.refused[name] = f"is another generator: {ONLY_FROM_RNG}"
            elif (numbers := _numbers(value)) is not None:
                if is_users and (reason := _why_refused(value, values)):
                    layout.refused[name] = reason
                if is_users and name in rebound and numbers.ndim:
                    movable.append((layout, name, value, numbers))
                elif is_users and _is_length(value, owner) and not _is_stored(name, owners, code):
                    layout.fields[name] = replace(row.place(value, numbers, True), length=value)
                else:
                    layout.fields[name] = row.place(value, numbers, is_users)
                    if is_users and _is_view_of_any(value, values):
                        layout.refused[name] = "is part of another attribute: give it a .copy()"
            elif is_users:
                layout.refused[name] = f"holds {'None' if value is None else _kind(value)}"
    for layout, name, value, numbers in movable:  # last, so that the fixed slots are one range
        is_shared = sum(other is value or _overlap(value, other) for other in values) > 1
        layout.fields[name] = replace(row.place_movable(value, numbers), is_shared=is_shared)
    slots = np.concatenate([np.zeros(0), *row.chunks])  # a learner may have no state at all
    return replace(layouts[id(root)], positions=reach.positions(code)), slots


def may_keep_arrays(root: object) -> bool:
    """Whether its compiled methods may bind an attribute to an array that they are given."""
    owners = objects_in(root)
    for name in {name for code in _users_code(owners) for name in reach.rebound_names(code)}:
        values = [vars(owner)[name] for owner in owners if name in vars(owner)]
        if not values or not all(isinstance(value, int | float | np.number) for value in values):
            return True
    return False


def users_functions(owners: list[Any]) -> list[types.FunctionType]:
    """The user's functions that these objects can run."""
    values = [value for owner in owners for value in vars(owner).values()]
    functions = [value for value in values if isinstance(value, types.FunctionType)]
    return _reached_from(*map(type, owners), *functions)


@once_if_frozen
def _reached_from(*roots: Any) -> list[types.FunctionType]:
    return reach.users_functions(roots)


def _users_code(owners: list[Any]) -> list[types.CodeType]:
    return [function.__code__ for function in users_functions(owners)]


def _is_length(value: Any, owner: Any) -> bool:
    arrays = (one for one in vars(owner).values() if isinstance(one, np.ndarray))
    return type(value) is int and any(value in array.shape for array in arrays)


def _is_stored(name: str, owners: list[Any], users_code: list[types.CodeType]) -> bool:
    by_methods = (reach.stores_of_methods(cls) for cls in set(map(type, owners)))
    return any(name in names for names in (*map(reach.stores, users_code), *by_methods))


def flag_of(name: str) -> str:
    """The attribute that says whether one that `__init__` does not set has a value yet."""
    return _FLAG + name


def objects_in(root: object) -> list[Any]:
    """The object, and each object that its attributes lead to, once."""
    found, seen = [root], {id(root)}
    others = (type, types.FunctionType, types.ModuleType, np.ndarray, list, tuple, int, float)
    for owner in found:  # grows
        for value in vars(owner).values():
            is_object = hasattr(value, "__dict__") and not isinstance(value, others + GENERATORS)
            if is_object and id(value) not in seen:
                seen.add(id(value))
                found.append(value)
    return found


def _kind(value: Any) -> str:
    return "a text" if isinstance(value, str) else f"a {type(value).__name__}"


def _is_huge(value: Any) -> bool:
    return isinstance(value, int) and 2**63 <= abs(value) < 2**1023


def _numbers(value: Any) -> Array | None:
    if not isinstance(value, int | float | np.generic | np.ndarray | list | tuple):
        return None
    try:
        numbers = np.asarray(value, float if _is_huge(value) else None)
    except ValueError:  # rows of different lengths
        return None
    return numbers if numbers.dtype.kind in "biuf" else None


def _why_refused(value: Any, others: list[Any]) -> str | None:
    """Why slots would not behave as this value does."""
    dtype = np.asarray(value).dtype
    if dtype not in (np.float64, np.int64, np.bool_) and not _is_huge(value):
        return f"holds {dtype}, which rounds or wraps in its own way: use float, int or bool"
    if isinstance(value, np.ndarray) and (type(value) is not np.ndarray or not value.ndim):
        return "is neither a number nor an ordinary array"
    if isinstance(value, list | tuple):
        if any(isinstance(item, list | tuple) for item in value):
            return "is a nested list or tuple: make it an array"
        if any(_overlap(item, other) for item in value for other in others):
            return "holds another attribute's array: give it a .copy()"
    return None


def _overlap(first: Any, second: Any) -> bool:
    both = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return both and np.shares_memory(first, second)


def _is_view_of_any(value: Any, others: list[Any]) -> bool:
    is_view = isinstance(value, np.ndarray) and value.base is not None
    return is_view and any(other is not value and _overlap(value, other) for other in others)


class _Row:
    """The slots so far, and the arrays and lists that fill them."""

    def __init__(self) -> None:
        self.chunks: list[Array] = []
        self.size = 0
        self.fixed: dict[int, tuple[Any, Slot]] = {}
        self.moved: list[tuple[Any, int]] = []

    def place(self, value: Any, numbers: Array, is_users: bool) -> Slot:
        if id(value) in self.fixed:
            offset = self.fixed[id(value)][1].offset
        else:
            offset = self._append(numbers)
        slot = _slot(offset, value, numbers) if is_users else Slot(offset, *_stored_as(numbers))
        if isinstance(value, np.ndarray | list):
            self.fixed[id(value)] = (value, slot)
        return slot

    def place_movable(self, value: Any, numbers: Array) -> Slot:
        offset = self._append(numbers)
        shared = self._shared_offset(value)
        link = 0 if shared is None else TANGLED if shared == TANGLED else shared - offset
        self.moved.append((value, offset if shared is None else shared))
        self._append(np.array([link, 0, 0, *[0] * numbers.ndim]))
        return replace(_slot(offset, value, numbers), movable=True)

    def _append(self, numbers: Array) -> int:
        offset, self.size = self.size, self.size + numbers.size
        self.chunks.append(numbers.astype(_stored_as(numbers)[1]).ravel().view(np.float64))
        return offset

    def _shared_offset(self, value: Any) -> int | None:
        if isinstance(value, tuple):
            return None
        for other, slot in self.fixed.values():
            if other is value:
                return slot.offset
            if _overlap(value, other):
                if not (value.flags.c_contiguous and other.flags.c_contiguous):
                    return TANGLED
                return slot.offset + (value.ctypes.data - other.ctypes.data) // value.itemsize
        for other, offset in self.moved:
            if other is value:
                return offset
            if _overlap(value, other):
                return offset if value.__array_interface__ == other.__array_interface__ else TANGLED
        return None


def _stored_as(numbers: Array) -> tuple[tuple[int, ...], str]:
    return numbers.shape, "float64" if numbers.dtype.kind == "f" else "int64"


def _slot(offset: int, value: Any, numbers: Array) -> Slot:
    form: Form = "plain"
    if isinstance(value, list | tuple):
        form = "list" if isinstance(value, list) else "tuple"
    elif _is_huge(value):
        form = "huge"
    return Slot(offset, *_stored_as(numbers), boolean=numbers.dtype.kind == "b", form=form)


def slots_in(layout: Layout) -> list[Slot]:
    """Every slot of an object and of the objects in it, once, in the order of the row."""
    found = {
        field
        for inner in layouts_in(layout)
        for field in inner.fields.values()
        if isinstance(field, Slot)
    }
    return sorted(found, key=lambda slot: slot.offset)


def layouts_in(layout: Layout) -> list[Layout]:
    """This layout, and then each one within it, once."""
    return [inner for inner, _ in walk(layout, None)]


def with_slots_changed(layout: Layout, change: Callable[[str, Slot], Slot]) -> Layout:
    """A copy of the layout that has `change(name, slot)` for each slot, in inner objects too."""
    originals = layouts_in(layout)
    copies = {id(one.fields): replace(one, fields={}) for one in originals}
    for one in originals:
        for name, item in one.fields.items():
            if isinstance(item, Slot):
                item = change(name, item)
            elif isinstance(item, Layout):
                item = copies[id(item.fields)]
            copies[id(one.fields)].fields[name] = item
    return copies[id(layout.fields)]


def walk(layout: Layout, root: Any) -> Iterator[tuple[Layout, Any]]:
    """Each layout within this one, once, with its part of `root` if there is one."""
    found, seen = [(layout, root)], {id(layout.fields)}
    for inner, owner in found:  # grows
        yield inner, owner
        for name, item in inner.fields.items():
            if isinstance(item, Layout) and id(item.fields) not in seen:
                seen.add(id(item.fields))
                found.append((item, None if root is None else vars(owner)[name]))


def read(layout: Layout, slots: Array, outer: tuple[Layout, ...] = ()) -> dict[str, Any]:
    """An object's attributes, from slots that hold one row for each replicate."""
    values: dict[str, Any] = {}
    views = {"float64": slots, "int64": slots.view(np.int64)}
    for name, item in layout.fields.items():
        if isinstance(item, Slot) and not item.shape:
            values[name] = views[item.dtype][:, item.offset]
        elif isinstance(item, Slot):
            block = views[item.dtype][:, item.offset : item.end]
            values[name] = block.reshape(len(slots), *item.shape)
        elif isinstance(item, Layout) and not any(item.fields is one.fields for one in outer):
            values[name] = read(item, slots, (*outer, layout))
    for flag in [name for name in values if name.startswith(_FLAG)]:
        if not values.pop(flag).all():
            del values[flag.removeprefix(_FLAG)]
    return values


def restore(template: Any, layout: Layout, row: Array) -> Any:
    """The inverse of `flatten`: a deep copy of the template that holds this row's values."""
    root, row = copy.deepcopy(template), np.ascontiguousarray(row)
    attributes = [
        (slot, vars(owner), name)
        for inner, owner in walk(layout, root)
        for name, slot in inner.fields.items()
        if isinstance(slot, Slot) and slot.form != "huge"
    ]
    restored: list[tuple[Slot, Any]] = []
    for slot, owner, name in sorted(attributes, key=lambda attribute: attribute[0].offset):
        numbers = row[slot.offset : slot.end].view(slot.dtype).reshape(slot.shape)
        link = int(row.view(np.int64)[slot.end]) if slot.movable else 0
        if link not in (0, TANGLED) and slot.form != "tuple":
            owner[name] = _part(restored, slot.offset + link, slot.shape)
        else:
            owner[name] = _like(
                copy.deepcopy(owner[name]) if slot.movable else owner[name], numbers
            )
        restored.append((slot, owner[name]))
    for _, owner, name in attributes:
        if not owner.pop(flag_of(name), True):
            del owner[name]
    return root


def _part(restored: list[tuple[Slot, Any]], offset: int, shape: tuple[int, ...]) -> Any:
    """The array that has this offset and shape: an attribute's own, or a view into it."""
    slot, whole = next(pair for pair in restored if pair[0].offset <= offset < pair[0].end)
    if slot.shape == shape:
        return whole
    return whole.reshape(-1)[offset - slot.offset :][: math.prod(shape)].reshape(shape)


def _like(old: Any, numbers: Array) -> Any:
    """The numbers in the type of `old`. Arrays and lists are refilled, so they stay shared."""
    if isinstance(old, np.ndarray):
        old[...] = numbers
        return old
    if isinstance(old, list):
        old[:] = map(_like, old, numbers)
        return old
    if isinstance(old, tuple):
        return getattr(old, "_make", tuple)(map(_like, old, numbers))
    # A list such as [0, 0.5] is stored as floats, and its first item may have become one.
    is_widened = numbers.dtype.kind == "f" and not isinstance(old, float | np.floating)
    return float(numbers) if is_widened else type(old)(numbers[()])
