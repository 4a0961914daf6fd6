"""Hands a kernel a generator for each column of the table in `states.py`.

Each takes SFC64's steps on its column, and so gives NumPy's numbers, bit for bit.
"""

import operator
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, types
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin, models, register_model

from regretlab.jit.states import HAS_SPARE, SPARE, WIDTH

_GENERATOR = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")
_BIT_GENERATOR = types.NumPyRandomBitGeneratorType("bit_generator")
_word = cgutils.intp_t


def _place(builder: Any, address: Any, row: int) -> Any:
    column = builder.inttoptr(address, _word.as_pointer())
    return builder.gep(column, [_word(row * WIDTH)], inbounds=True)


def next_uint64(builder: Any, address: Any) -> Any:
    """Emits one step of the generator whose column starts at this address."""
    places = [_place(builder, address, row) for row in range(4)]
    a, b, c, counter = map(builder.load, places)
    drawn = builder.add(builder.add(a, b), counter)
    rotated = builder.or_(builder.shl(c, _word(24)), builder.lshr(c, _word(40)))
    following = (
        builder.xor(b, builder.lshr(b, _word(11))),
        builder.add(c, builder.shl(c, _word(3))),
        builder.add(rotated, drawn),
        builder.add(counter, _word(1)),
    )
    for word, place in zip(following, places, strict=True):
        builder.store(word, place)
    return drawn


def _next_uint32(builder: Any, address: Any) -> Any:
    """The low half of a step's bits, and next time the high half."""
    has_spare, spare = (_place(builder, address, row) for row in (HAS_SPARE, SPARE))
    with builder.if_then(cgutils.is_not_null(builder, builder.load(has_spare))):
        builder.store(_word(0), has_spare)
        builder.ret(builder.trunc(builder.load(spare), cgutils.int32_t))
    drawn = next_uint64(builder, address)
    builder.store(_word(1), has_spare)
    builder.store(builder.lshr(drawn, _word(32)), spare)
    return builder.trunc(drawn, cgutils.int32_t)


def next_double(builder: Any, address: Any) -> Any:
    whole = builder.lshr(next_uint64(builder, address), _word(11))
    return builder.fmul(builder.sitofp(whole, llvm.DoubleType()), llvm.DoubleType()(2.0**-53))


_DRAWS = {
    "next_uint64": (_word, next_uint64),
    "next_uint32": (cgutils.int32_t, _next_uint32),
    "next_double": (llvm.DoubleType(), next_double),
}
"""What Numba's own methods of a generator call through a pointer."""


def _function(module: Any, name: str) -> Any:
    result, emit = _DRAWS[name]
    kind = llvm.FunctionType(result, [_word])
    function = cgutils.get_or_insert_function(module, kind, f"regretlab.{name}")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        builder = llvm.IRBuilder(function.append_basic_block())
        builder.ret(emit(builder, *function.args))
    return function


class StreamsType(types.Type):
    pass


@register_model(StreamsType)
class _TableModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, cgutils.intp_t.as_pointer())


@intrinsic
def as_streams(_: Any, table: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(table)(context, builder, args[0]).data

    return StreamsType("generators")(table), generate


@templates.infer_global(operator.getitem)
class _Stream(templates.AbstractTemplate):
    def generic(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return _GENERATOR(args[0], types.intp) if isinstance(args[0], StreamsType) else None


@lower_builtin(operator.getitem, StreamsType, types.intp)
def _stream(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits = cgutils.create_struct_proxy(_BIT_GENERATOR)(context, builder)
    bits.state = builder.ptrtoint(builder.gep(args[0], [args[1]], inbounds=True), _word)
    for name in _DRAWS:
        setattr(bits, f"fnptr_{name}", builder.ptrtoint(_function(builder.module, name), _word))
    generator = cgutils.create_struct_proxy(_GENERATOR)(context, builder)
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()
