"""The three commonest draws, with the generator's step inlined from the start.

A call through a function pointer costs more than the step itself, and rules out SIMD.
"""

import types as pytypes
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.random import distributions

from regretlab.core.types import Rng
from regretlab.jit import streams
from regretlab.jit.inlining import inlined


def _emitting(step: Any, result: Any) -> Any:
    @intrinsic
    def draw(_: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return step(builder, cgutils.create_struct_proxy(bits)(context, builder, args[0]).state)

        return result(bits), generate

    return draw


_next_uint64 = _emitting(streams.next_uint64, types.uint64)
_next_double = _emitting(streams.next_double, types.float64)


def _with_inlined_steps(ziggurat: Any) -> Any:
    scope = ziggurat.__globals__ | {"next_uint64": _next_uint64, "next_double": _next_double}
    return inlined(pytypes.FunctionType(ziggurat.__code__, scope))


def _forms(of_bits: Any, numbas_own: Any) -> tuple[Any, Any]:
    def one(rng: Rng) -> float:
        return of_bits(rng.bit_generator)

    return inlined(one), inlined(numbas_own)


FORMS = {
    "random": _forms(
        _next_double, lambda rng, size=None, dtype=np.float64: rng.random(size, dtype)
    ),
    "standard_normal": _forms(
        _with_inlined_steps(distributions.random_standard_normal),
        lambda rng, size=None, dtype=np.float64: rng.standard_normal(size, dtype),
    ),
    "standard_exponential": _forms(
        _with_inlined_steps(distributions.random_standard_exponential),
        lambda rng, size=None, dtype=np.float64, method="zig": rng.standard_exponential(
            size, dtype, method
        ),
    ),
}
"""For each method of `rng`, what runs when it has no arguments, and what runs otherwise."""
