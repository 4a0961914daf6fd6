"""The compiled forms of the functions in `core/handover.py` and `core/hints.py`."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic, overload

from regretlab.core import handover, hints
from regretlab.jit.arrays import SequenceType
from regretlab.jit.inlining import inlined
from regretlab.jit.kinds import CopyingType


@inlined
def _is_compiled() -> bool:
    return True


@inlined
def _reusing(spare: Any) -> Any:
    return spare


def _as_sequence(returned: Any) -> Any:
    """Only its overload runs."""


@overload(_as_sequence, jit_options={"forceinline": True})
def _sequence_of(returned):  # type: ignore[no-untyped-def]
    if isinstance(returned, types.Integer | types.Float | types.Boolean):
        return lambda returned: (float(returned),)
    is_vector = isinstance(returned, types.Array) and returned.ndim == 1
    if is_vector or isinstance(returned, types.UniTuple | types.List | SequenceType):
        return lambda returned: returned
    return None


@inlined
def _as_point(returned: Any, d: int, method: Any) -> Any:
    return _as_sequence(returned)


@inlined
def _as_pair(returned: Any, method: Any) -> Any:
    return returned


@inlined
def _require_written(point: Any, method: Any) -> None:
    pass


@intrinsic
def _copying(_: Any, original: Any) -> Any:
    return CopyingType(original)(original), lambda context, builder, signature, args: args[0]


@intrinsic
def _rarely(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.fence("acquire", "singlethread")  # it becomes no instruction, but rules out SIMD

    return types.void(), generate


STAND_INS = {
    hints.rarely: _rarely,
    handover.is_compiled: _is_compiled,
    handover.reusing: _reusing,
    handover.as_point: _as_point,
    handover.as_pair: _as_pair,
    handover.require_written: _require_written,
    handover.copying: _copying,
}
