# mypy: disable-error-code="attr-defined"
"""What loops over a small matrix need, so that LLVM can unroll them and allocate nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from regretlab.core.types import Array

SMALL = 16
"""The most rows of a matrix for which loops beat the library."""
_MATRIX = types.Array(types.float64, 2, "C")


def scratch(rows: int, columns: int) -> Array:
    """An unfilled matrix of at most SMALL + 2 by SMALL entries, for the calling function alone.

    It lies on the stack, as LLVM cannot remove an array whose indices depend on the numbers.
    """
    return np.empty((rows, columns))


def _matrix_at(context: Any, builder: Any, data: Any, rows: Any, columns: Any) -> Any:
    array, word = context.make_array(_MATRIX)(context, builder), cgutils.intp_t(8)
    populate_array(array, data, [rows, columns], [builder.mul(columns, word), word], word, None)
    return array._getvalue()


@intrinsic
def _compiled_scratch(_: Any, rows: Any, columns: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, shape: Any) -> Any:
        data = cgutils.alloca_once(builder, llvm.DoubleType(), size=(SMALL + 2) * SMALL)
        return _matrix_at(context, builder, data, *shape)

    return _MATRIX(types.intp, types.intp), generate


def work_on(work: Callable[[Array], bool], matrix: Array) -> bool:
    """`work(matrix)`, for a `scratch` matrix and a function that raises nothing.

    Unless the matrix is tiny, it stays one call. LLVM removes the caller's arrays only if few
    branches lie between their making and their end.
    """
    return work(matrix) if matrix.size <= 6 else _out_of_line(work, matrix)


def _out_of_line(work: Callable[[Array], bool], matrix: Array) -> bool:
    return work(matrix)


@intrinsic
def _compiled_out_of_line(_: Any, work: Any, matrix: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # As separate arguments of a private function, the lengths still become constants.
        array = context.make_array(_MATRIX)(context, builder, args[1])
        parts = [array.data, *cgutils.unpack_tuple(builder, array.shape)]
        kind = llvm.FunctionType(cgutils.bool_t, [part.type for part in parts])
        function = llvm.Function(builder.module, kind, builder.module.get_unique_name("apart"))
        function.linkage = "internal"
        function.attributes.add("noinline")
        inner = llvm.IRBuilder(function.append_basic_block())
        given = _matrix_at(context, inner, *function.args)
        callee = work.dispatcher.get_compile_result(types.boolean(_MATRIX))
        context.add_linking_libs([callee.library])
        _, result = context.call_internal_no_propagate(
            inner, callee.fndesc, callee.signature, [given]
        )
        inner.ret(result)
        return builder.call(function, parts)

    return types.boolean(work, _MATRIX), generate


def borrowed(array: Array) -> Array:
    """The same array, without counted references. It must be an argument, or be returned later.

    Counting each row that a loop takes would keep LLVM from unrolling it and removing the array.
    """
    return array


@intrinsic
def _compiled_borrowed(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.meminfo = cgutils.get_null_value(view.meminfo.type)
        return view._getvalue()

    return array(array), generate


def require(has_worked: bool, result: Any, problem: str) -> None:
    """Raises LinAlgError unless it has worked. `result` is what the caller returns next."""
    if not has_worked:
        raise np.linalg.LinAlgError(problem)


@intrinsic(prefer_literal=True)
def _compiled_require(_: Any, has_worked: Any, result: Any, problem: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        with cgutils.if_unlikely(builder, builder.not_(args[0])):
            # Were no result left here, LLVM would not know its shape where the two ways meet.
            place = context.call_conv._get_return_argument(builder.function)
            builder.store(context.get_return_value(builder, result, args[1]), place)
            error = np.linalg.LinAlgError
            context.call_conv.return_user_exc(builder, error, (problem.literal_value,))

    return types.void(types.boolean, result, problem), generate


def take_steps(step: Callable[..., None], count: int, *arrays: Array) -> None:
    """`step(k, *arrays)` for each k below `count`.

    A few are written out, since LLVM unrolls a loop that starts at k only if k is a constant.
    """
    if count > 5:
        for k in range(count):
            step(k, *arrays)
        return
    if count > 0:
        step(0, *arrays)
    if count > 1:
        step(1, *arrays)
    if count > 2:
        step(2, *arrays)
    if count > 3:
        step(3, *arrays)
    if count > 4:
        step(4, *arrays)


COMPILED = {
    scratch: _compiled_scratch,
    _out_of_line: _compiled_out_of_line,
    borrowed: _compiled_borrowed,
    require: _compiled_require,
}
