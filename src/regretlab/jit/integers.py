# mypy: disable-error-code="attr-defined"
"""Python's integer arithmetic, which never wraps and in which `2 ** -k` is a fraction.

A product, a power or a shift gives a `wide` number: an exact int64 for as long as that can hold
it, and a float beside it. Where compiled code needs a whole number, as for an index, and the wide
one is not exact, it raises, and `runner.py` turns to plain Python.
"""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_cast, lower_constant
from numba.extending import intrinsic, make_attribute_wrapper, models, register_model, typeof_impl

from regretlab.jit.inlining import call, inlined
from regretlab.jit.messages import FRACTION_FOR_WHOLE, TOO_LARGE

# What a wide number knows. `low` is its value modulo 2^64 in the first two states.
EXACT, LARGE, ROUNDED, FRACTION = range(4)
_INT64_END, _UINT64_END = 2.0**63, 2.0**64


class WideType(types.Type):
    def unify(self, context: Any, other: Any) -> Any:
        if isinstance(other, types.Float):
            return types.float64
        return self if isinstance(other, types.Integer | types.Boolean) else None


wide = WideType("int")
_MEMBERS = [("low", types.int64), ("real", types.float64), ("state", types.int64)]


@register_model(WideType)
class _WideModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _MEMBERS)


for _name, _ in _MEMBERS:
    make_attribute_wrapper(WideType, _name, _name)


class LargeConstant:
    """Stands in for an integer constant that int64 cannot hold."""

    def __init__(self, value: int) -> None:
        self.value = value


def as_constant(value: Any) -> Any:
    return LargeConstant(value) if isinstance(value, int) and abs(value) >= 2**63 else value


typeof_impl.register(LargeConstant)(lambda value, context: wide)


@lower_constant(WideType)
def _constant(context: Any, builder: Any, kind: Any, constant: LargeConstant) -> Any:
    value = constant.value
    real = float(value) if abs(value) < 2**1023 else math.inf if value > 0 else -math.inf
    low = (value + 2**63) % 2**64 - 2**63
    return pack(builder, cgutils.intp_t(low), ir.DoubleType()(real), cgutils.intp_t(LARGE))


def pack(builder: Any, low: Any, real: Any, state: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [low, real, state])


@intrinsic
def _wide(_: Any, low: Any, real: Any, state: Any) -> Any:
    signature = wide(types.int64, types.float64, types.int64)
    return signature, lambda context, builder, signature, args: pack(builder, *args)


@intrinsic
def widened(_: Any, number: Any) -> Any:
    return wide(wide), lambda context, builder, signature, args: args[0]


def _wrapping(operation: str) -> Any:
    """Numba leaves an overflow undefined, and LLVM's own checks for one have no SIMD form."""

    def typed(_: Any, a: Any, b: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda context, builder, _, args: getattr(builder, operation)(*args)

    return intrinsic(typed)


_sum, _difference, _product = map(_wrapping, ("add", "sub", "mul"))


@inlined
def _add(a: int, b: int) -> tuple[int, bool]:
    """The result modulo 2^64, and whether it wrapped."""
    low = _sum(a, b)
    return low, (a ^ low) & (b ^ low) < 0


@inlined
def _subtract(a: int, b: int) -> tuple[int, bool]:
    low = _difference(a, b)
    return low, (a ^ b) & (a ^ low) < 0


@lower_cast(types.Integer, WideType)
@lower_cast(types.Boolean, WideType)
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    low = context.cast(builder, value, source, types.int64)
    return pack(builder, low, builder.sitofp(low, ir.DoubleType()), cgutils.intp_t(EXACT))


@lower_cast(WideType, types.Integer)
@lower_cast(WideType, types.Float)
@lower_cast(WideType, types.Boolean)
def _narrow(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    is_whole = isinstance(target, types.Integer)
    function, kind = (as_int, types.int64) if is_whole else (_as_float, types.float64)
    return context.cast(builder, call(context, builder, function, [wide], [value]), kind, target)


@inlined
def as_int(a: Any) -> int:
    if a.state == FRACTION:
        raise TypeError(FRACTION_FOR_WHOLE)
    if a.state != EXACT:
        raise OverflowError(TOO_LARGE)
    return a.low


@inlined
def _as_float(a: Any) -> float:
    if a.state != EXACT and math.isinf(a.real):
        raise OverflowError("int too large to convert to float")
    return a.real


@inlined
def exact(value: int) -> Any:
    return _wide(value, float(value), EXACT)


# Sums of ordinary integers, which only a number already near 2^63 can overflow.


@inlined
def add_int64(a: int, b: int) -> int:
    result, wrapped = _add(a, b)
    if wrapped:
        raise OverflowError(TOO_LARGE)
    return result


@inlined
def subtract_int64(a: int, b: int) -> int:
    result, wrapped = _subtract(a, b)
    if wrapped:
        raise OverflowError(TOO_LARGE)
    return result


@inlined
def negate_int64(a: int) -> int:
    return subtract_int64(0, a)


@inlined
def absolute_int64(a: int) -> int:
    return subtract_int64(0, a) if a < 0 else a


@inlined
def floor_divide_int64(a: int, b: int) -> int:
    if b == 0:
        raise ZeroDivisionError("integer division or modulo by zero")
    return subtract_int64(0, a) if b == -1 else a // b


@inlined
def modulo_int64(a: int, b: int) -> int:
    if b == 0:
        raise ZeroDivisionError("integer modulo by zero")
    return a % b


@inlined
def shift_right_int64(a: int, b: int) -> int:
    if b < 0:
        raise ValueError("negative shift count")
    return a >> (b if b < 63 else 63)


# Wide numbers.


@inlined
def add(a: Any, b: Any) -> Any:
    low, wrapped = _add(a.low, b.low)
    state = a.state if a.state > b.state else b.state
    if state == EXACT and not wrapped:
        return exact(low)
    real = a.real + b.real
    if state == FRACTION:
        return _wide(0, real, FRACTION)
    if abs(real) * 1024 >= abs(a.real):
        return _wide(low, real, ROUNDED if state == ROUNDED else LARGE)
    # The leading digits cancelled. The low bits restore the rest, if the float is off by < 2^63.
    if state == ROUNDED or not abs(a.real) < 2.0**105:
        raise OverflowError(TOO_LARGE)
    turns = (real - float(low)) / _UINT64_END
    whole_turns = math.floor(turns + 0.5)
    return _wide(low, whole_turns * _UINT64_END + float(low), LARGE if whole_turns else EXACT)


@inlined
def negate(a: Any) -> Any:
    low, wrapped = _subtract(0, a.low)
    if a.state == EXACT and not wrapped:
        return exact(low)
    return _wide(low, -a.real, LARGE if a.state == EXACT else a.state)


@inlined
def subtract(a: Any, b: Any) -> Any:
    return add(a, negate(b))


@inlined
def absolute(a: Any) -> Any:
    return negate(a) if a.real < 0 else a


@inlined
def multiply(a: Any, b: Any) -> Any:
    low = _product(a.low, b.low)
    state = a.state if a.state > b.state else b.state
    if state == EXACT and abs(a.real * b.real - float(low)) < _INT64_END:  # it did not wrap
        return exact(low)
    if state == FRACTION:
        return _wide(0, _as_float(a) * _as_float(b), FRACTION)
    if a.real == 0 or b.real == 0:
        return exact(0)
    return _wide(low, a.real * b.real, ROUNDED if state == ROUNDED else LARGE)


@inlined
def power(a: Any, b: Any) -> Any:
    if a.state == FRACTION or b.state == FRACTION or b.real < 0:
        if a.real == 0 and b.real < 0:
            raise ZeroDivisionError("0 cannot be raised to a negative power")
        real = _as_float(a) ** _as_float(b)
        if not math.isfinite(real):
            raise ValueError("this power is complex, or too large for a float")
        return _wide(0, real, FRACTION)
    result, square, left = exact(1), a, as_int(b)
    while left:
        if left & 1:
            result = multiply(result, square)
        left >>= 1
        if left:
            square = multiply(square, square)
    return result


@inlined
def shift_left(a: Any, b: int) -> Any:
    if b < 0:
        raise ValueError("negative shift count")
    if a.state == FRACTION:
        raise TypeError(FRACTION_FOR_WHOLE)
    return multiply(a, power(exact(2), exact(b)))


@inlined
def divide(a: Any, b: Any) -> float:
    if b.real == 0:
        raise ZeroDivisionError("division by zero")
    # 1 / 2**2000 is 0.0 in Python, and no error.
    is_zero = a.state == EXACT and b.state != FRACTION
    return _as_float(a) / (b.real if is_zero else _as_float(b))


@inlined
def floor_divide(a: Any, b: Any) -> Any:
    if a.state == EXACT and b.state == EXACT:
        return exact(floor_divide_int64(a.low, b.low))
    quotient = divide(a, b)
    if a.state == FRACTION or b.state == FRACTION:
        return _wide(0, a.real // b.real, FRACTION)
    if abs(quotient) < 2.0**53:  # rounding down would matter, and the digits for it are gone
        raise OverflowError(TOO_LARGE)
    return _wide(0, quotient, ROUNDED)


@inlined
def modulo(a: Any, b: Any) -> Any:
    if a.state != FRACTION and b.state != FRACTION:
        return exact(modulo_int64(as_int(a), as_int(b)))
    if b.real == 0:
        raise ZeroDivisionError("float modulo by zero")
    return _wide(0, _as_float(a) % _as_float(b), FRACTION)


@inlined
def order(a: Any, b: Any) -> float:
    """A number with the sign of a - b."""
    if a.state == EXACT and b.state == EXACT:
        return -1.0 if a.low < b.low else 1.0 if a.low > b.low else 0.0
    if abs(a.real - b.real) > 1e-12 * abs(a.real) or math.isinf(a.real) != math.isinf(b.real):
        return a.real - b.real
    return subtract(a, b).real


@inlined
def truncate(value: float) -> Any:
    """int(value)."""
    if abs(value) < _INT64_END:
        return exact(int(value))
    if math.isnan(value):
        raise ValueError("cannot convert float NaN to integer")
    if math.isinf(value):
        raise OverflowError("cannot convert float infinity to integer")
    return _wide(0, value, ROUNDED)


@inlined
def is_fraction(a: Any) -> bool:
    return a.state == FRACTION
