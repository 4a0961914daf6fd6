"""Teaches Numba to run a flattened object: attributes are slots and methods are compiled.

Replicates lie side by side, slot after slot. Every offset, shape and stride is a constant, so
LLVM unrolls the loops over coordinates and turns the loop over replicates into SIMD instructions.
Numba's own jitclass can do neither, and cannot be cached on disk.
"""

import functools
import inspect
import math
import operator
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing import templates
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.arrayobj import populate_array

from regretlab.core.fingerprint import fingerprint
from regretlab.jit.functions import compiled
from regretlab.jit.layout import Layout, Slot

_SLOT_BYTES = 8


class ObjectType(types.Type):
    """One replicate's object. Its value is the address of that replicate's first slot."""

    def __init__(self, layout: Layout, lanes: int) -> None:
        self.layout, self.lanes = layout, lanes
        super().__init__(f"{layout.cls.__name__}.{fingerprint(layout, lanes)[:12]}")

    @functools.cache  # noqa: B019 (Numba keeps its types for good anyway)
    def member(self, name: str) -> Any:
        field = self.layout.fields.get(name)
        if isinstance(field, Layout):
            return ObjectType(field, self.lanes)
        if isinstance(field, Slot):
            number = getattr(types, field.dtype)
            order: Any = "C" if self.lanes == 1 else "A"
            return types.Array(number, len(field.shape), order) if field.shape else number
        if field is not None:
            return types.Dispatcher(compiled(field))
        value = inspect.getattr_static(self.layout.cls, name, None)
        if isinstance(value, FunctionType):
            return _method_type(self, name, types.Dispatcher(compiled(value)))
        if isinstance(value, bool | int | float):
            return types.float64 if isinstance(value, float) else types.int64
        raise TypingError(
            f"{self.layout.cls.__name__}.{name} is not a number, an array or a method set up"
            " in __init__"
        )


class LanesType(ObjectType):
    """All the replicates that run side by side. Indexing gives one of them."""

    def __init__(self, layout: Layout, lanes: int) -> None:
        super().__init__(layout, lanes)
        self.name += "[]"


@register_model(ObjectType)
@register_model(LanesType)
class _AddressModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.DoubleType().as_pointer())


@infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        return owner.member(name)


def _method_type(owner: ObjectType, name: str, method: Any) -> Any:
    class Call(templates.AbstractTemplate):
        key = (owner, name)

        def generic(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            args = tuple(map(unliteral, args))
            return method.get_call_type(self.context, (owner, *args), keywords).as_method()

    @lower_builtin((owner, name), owner, VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function = context.get_function(method, signature)
        context.add_linking_libs(getattr(function, "libs", ()))
        return function(builder, args)

    return types.BoundFunction(Call, owner)


def _address(context: Any, builder: Any, owner: ObjectType, base: Any, slot: Slot) -> Any:
    pointer = builder.gep(base, [cgutils.intp_t(slot.offset * owner.lanes)], inbounds=True)
    return builder.bitcast(pointer, context.get_data_type(getattr(types, slot.dtype)).as_pointer())


@lower_getattr_generic(ObjectType)
def _get(context: Any, builder: Any, owner: ObjectType, base: Any, name: str) -> Any:
    field = owner.layout.fields.get(name)
    if field is None:
        return context.get_constant(owner.member(name), getattr(owner.layout.cls, name))
    if isinstance(field, Layout):
        return base
    if not isinstance(field, Slot):
        return context.get_dummy_value()
    pointer = _address(context, builder, owner, base, field)
    if not field.shape:
        return builder.load(pointer)
    step = _SLOT_BYTES * owner.lanes
    strides = [step * math.prod(field.shape[axis + 1 :]) for axis in range(len(field.shape))]
    array = context.make_array(owner.member(name))(context, builder)
    populate_array(
        array,
        data=pointer,
        shape=list(map(cgutils.intp_t, field.shape)),
        strides=list(map(cgutils.intp_t, strides)),
        itemsize=_SLOT_BYTES,
        meminfo=None,
    )
    return array._getvalue()


def _copy_into(target: Any, source: Any) -> None:
    target[:] = source


@lower_setattr_generic(ObjectType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (owner, value_type), (base, value) = signature.args, args
    slot = owner.layout.fields.get(name)
    if not isinstance(slot, Slot):
        raise TypingError(f"give self.{name} its first value in __init__")
    if slot.shape:
        target = _get(context, builder, owner, base, name)
        copy = types.void(owner.member(name), value_type)
        context.compile_internal(builder, _copy_into, copy, [target, value])
    else:
        builder.store(value, _address(context, builder, owner, base, slot))


def lanes_reader(layout: Layout, lanes: int) -> Any:
    """A compiled function that views an array of slots as replicates of this layout."""

    @intrinsic
    def as_lanes(_: Any, slots: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return context.make_array(slots)(context, builder, args[0]).data

        return LanesType(layout, lanes)(slots), generate

    return as_lanes


@lower_builtin(operator.getitem, LanesType, types.Integer)
def _lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lane = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.gep(args[0], [lane], inbounds=True)


@templates.infer_global(operator.getitem)
class _Lane(templates.AbstractTemplate):
    def generic(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if isinstance(args[0], LanesType):
            return ObjectType(args[0].layout, args[0].lanes)(*args)
        return None
