"""Teaches Numba to run a flattened object: attributes are slots and methods are compiled.

Replicates lie side by side, slot after slot. In a kernel every offset, shape and stride is a
constant, so LLVM unrolls the loops over coordinates and turns the loop over replicates into SIMD.
Numba's own jitclass can do neither, and cannot be cached on disk.
"""

import functools
import inspect
import operator
from types import FunctionType
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.typing import templates
from numba.core.typing.typeof import Purpose, typeof
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
)

from regretlab.core.fingerprint import fingerprint
from regretlab.jit import integers
from regretlab.jit.arrays import SequenceType, copy_of
from regretlab.jit.copies import snapshot
from regretlab.jit.functions import compiled
from regretlab.jit.homes import with_arrays_at_home
from regretlab.jit.inlining import call, method_type
from regretlab.jit.kinds import CopyingType, LanesType, ObjectType, base_of, sizes_of
from regretlab.jit.layout import GENERATORS, ONLY_FROM_RNG, Layout, Slot, flag_of
from regretlab.jit.references import Replicate, array_type, number_type
from regretlab.jit.refusals import assignment_in
from regretlab.jit.sizes import Place, first_word, lanes_in, table_of, words_of


def _as_constant(value: Any) -> Any:
    return integers.as_constant(snapshot(value))


@functools.cache
def member(owner: ObjectType, name: str) -> Any:
    """The Numba type of an attribute or a method."""
    layout, field = owner.layout, owner.layout.fields.get(name)
    if name in layout.refused:
        raise TypingError(f"self.{name} {layout.refused[name]}")
    if isinstance(field, Layout):
        return ObjectType(field, owner.is_alone)
    if isinstance(field, Slot):
        if not field.shape:
            return integers.wide if field.form == "huge" else number_type(field)
        array = array_type(field, owner.is_alone)
        if isinstance(owner, CopyingType):
            return array.copy(layout="C")
        return array if field.form == "plain" else SequenceType(array, field.form)
    if field is not None:
        return types.Dispatcher(compiled(field))
    value = inspect.getattr_static(layout.cls, name, None)
    if isinstance(value, FunctionType):
        function = compiled(value)
        return method_type(owner, name, lambda *kinds, **named: function)
    if isinstance(value, staticmethod):
        return types.Dispatcher(compiled(value.__func__))
    if isinstance(value, int | float | tuple | np.ndarray):
        return typeof(_as_constant(value), Purpose.constant)
    if isinstance(value, GENERATORS):
        raise TypingError(f"self.{name} is another generator: {ONLY_FROM_RNG}")
    if value is None and not hasattr(layout.cls, name):
        raise TypingError(f"give self.{name} a number or an array as its first value in __init__")
    raise TypingError(f"{layout.cls.__name__}.{name} is a {type(value).__name__}")


def placement(owner: ObjectType, name: str) -> Any:
    """All that compiling reads of the layout to use an attribute, apart from its type."""
    layout, field = owner.layout, owner.layout.fields.get(name)
    if isinstance(member(owner, name), types.Dispatcher | types.BoundFunction):
        return None
    if field is None:
        return fingerprint(getattr(layout.cls, name))
    flag = None
    if flag_of(name) in layout.fields:
        flag = layout.cls.__name__, first_word(layout, flag_of(name))
    slot = field if isinstance(field, Slot) else None
    return slot, first_word(layout, name), flag, assignment_in(layout.cls)


@infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        return member(owner, name)


def _replicate(context: Any, builder: Any, owner: ObjectType, this: Any) -> Replicate:
    lanes = lanes_in(builder, sizes_of(builder, this), owner.is_alone)
    return Replicate(context, builder, base_of(builder, this), lanes, owner.is_alone)


@lower_getattr_generic(ObjectType)
def _get(context: Any, builder: Any, owner: ObjectType, this: Any, name: str) -> Any:
    field, kind = owner.layout.fields.get(name), member(owner, name)
    if isinstance(kind, types.Dispatcher):
        return context.get_dummy_value()
    if field is None:
        value = _as_constant(getattr(owner.layout.cls, name))
        return context.get_constant_generic(builder, kind, value)
    base, sizes = base_of(builder, this), sizes_of(builder, this)
    if not isinstance(field, Slot):
        [distance] = words_of(builder, sizes, owner.layout, name)
        return cgutils.pack_struct(builder, [base, builder.gep(sizes, [distance], inbounds=True)])
    if field.length is not None:
        [length] = words_of(builder, sizes, owner.layout, name)
        return context.cast(builder, length, types.int64, kind)
    replicate = _replicate(context, builder, owner, this)
    place = Place.read(builder, sizes, owner.layout, name)
    if flag_of(name) in owner.layout.fields:
        flag = Place.read(builder, sizes, owner.layout, flag_of(name))
        is_unset = cgutils.is_null(
            builder, builder.load(replicate.pointer(flag.offset, types.int64))
        )
        problem = f"{owner.layout.cls.__name__!r} object has no attribute {name!r}"
        with cgutils.if_unlikely(builder, is_unset):
            context.call_conv.return_user_exc(builder, AttributeError, (problem,))
    if field.shape and isinstance(owner, CopyingType):
        original = array_type(field, owner.is_alone)
        return call(context, builder, copy_of, [original], [replicate.view(place)])
    if field.shape:
        return replicate.get(place, name)
    stored = getattr(types, field.dtype)
    number = builder.load(replicate.pointer(place.offset, stored))
    if field.form == "huge":
        return integers.pack(builder, cgutils.intp_t(0), number, cgutils.intp_t(integers.ROUNDED))
    return context.cast(builder, number, stored, kind)


def _copy_into(target: Any, source: Any) -> None:
    target[:] = source


@lower_setattr_generic(ObjectType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (owner, kind), (this, value) = signature.args, args
    slot, sizes = owner.layout.fields.get(name), sizes_of(builder, this)
    if not isinstance(slot, Slot):
        raise TypingError(f"give self.{name} its first value in __init__")
    assert slot.length is None, f"self.{name} was taken for a constant"
    replicate = _replicate(context, builder, owner, this)
    place = Place.read(builder, sizes, owner.layout, name)
    if flag_of(name) in owner.layout.fields:
        flag = Place.read(builder, sizes, owner.layout, flag_of(name))
        builder.store(cgutils.intp_t(1), replicate.pointer(flag.offset, types.int64))
    if slot.movable:
        replicate.bind(place, name, value)
    elif slot.shape:  # only in regretlab's own code, where assigning an array copies it
        copy = types.void(kind, kind)
        context.compile_internal(builder, _copy_into, copy, [replicate.view(place), value])
    else:
        stored = getattr(types, slot.dtype)
        number = context.cast(builder, value, kind, stored)
        builder.store(number, replicate.pointer(place.offset, stored))


def lanes_reader(layout: Layout, lanes: int) -> Any:
    """A compiled function that views an array of slots as replicates of this layout."""

    @intrinsic
    def as_lanes(_: Any, slots: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            words = cgutils.create_constant_array(cgutils.intp_t, table_of(layout, lanes))
            table = cgutils.global_constant(builder.module, "sizes", words)
            base = context.make_array(slots)(context, builder, args[0]).data
            sizes = builder.bitcast(table, cgutils.intp_t.as_pointer())
            return cgutils.pack_struct(builder, [base, sizes])

        return LanesType(with_arrays_at_home(layout), lanes)(slots), generate

    return as_lanes


@lower_builtin(operator.getitem, LanesType, types.Integer)
def _lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lane = context.cast(builder, args[1], signature.args[1], types.intp)
    base = builder.gep(base_of(builder, args[0]), [lane], inbounds=True)
    return cgutils.pack_struct(builder, [base, sizes_of(builder, args[0])])


@templates.infer_global(operator.getitem)
class _Lane(templates.AbstractTemplate):
    def generic(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return args[0].item(*args) if isinstance(args[0], LanesType) else None
