"""Stand-ins for a user's linear algebra on floats. On small arrays, calling BLAS is all the cost.

These are loops, which LLVM unrolls and which round alike on every CPU. Large matrices still go to
the library.
"""

import functools
import math
import operator
from typing import Any

import numpy as np
from numba.core import types
from numba.np.linalg import _LAPACK, F_INT_nptype

from regretlab.core import vectors
from regretlab.core.types import Array
from regretlab.jit import eigen
from regretlab.jit.arithmetic import sqrt
from regretlab.jit.copies import link_compiled, unlinked_copy
from regretlab.jit.inlining import inlined
from regretlab.jit.scratch import COMPILED, SMALL, borrowed, require, scratch, take_steps, work_on

_GESV, _DOUBLES = _LAPACK.numba_xgesv(types.float64), ord("d")


@functools.cache
def _compiled(function: Any) -> Any:
    copy = unlinked_copy(function)
    link_compiled(copy, function, _compiled, COMPILED | {math.sqrt: sqrt})
    return inlined(copy)


def _require_aligned(first: int, second: int) -> None:
    if first != second:
        raise ValueError("the shapes in a product or a linear system do not match")


def _inner(a: Array, b: Array) -> float:
    a, b = borrowed(a), borrowed(b)
    _require_aligned(len(a), len(b))
    return _dot(a, b)


def _dot(a: Array, b: Array) -> float:
    return vectors.dot(a, b) if len(a) else 0.0


def _norm(a: Array) -> float:
    a = borrowed(a)
    return math.sqrt(_dot(a, a))


def _outer(a: Array, b: Array) -> Array:
    a, b, out = borrowed(a), borrowed(b), np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            out[i, j] = a[i] * b[j]
    return out


def _matrix_vector(matrix: Array, vector: Array) -> Array:
    matrix, vector = borrowed(matrix), borrowed(vector)
    _require_aligned(matrix.shape[1], len(vector))
    if matrix.size > 4 * SMALL * SMALL:
        return matrix @ vector
    out = np.empty(len(matrix))
    for i in range(len(matrix)):
        out[i] = _dot(matrix[i], vector)
    return out


def _vector_matrix(vector: Array, matrix: Array) -> Array:
    return _matrix_vector(borrowed(matrix).T, borrowed(vector))


def _matrix_matrix(a: Array, b: Array) -> Array:
    a, b = borrowed(a), borrowed(b)
    _require_aligned(a.shape[1], len(b))
    if a.size * b.shape[1] > SMALL**3 // 8:
        return a @ b
    out = np.empty((len(a), b.shape[1]))
    take_steps(_multiply_row, len(a), a, b, borrowed(out))
    return out


def _multiply_row(i: int, a: Array, b: Array, out: Array) -> None:
    for j in range(b.shape[1]):
        out[i, j] = _dot(a[i], b[:, j])


def _is_small(matrix: Array) -> bool:
    """Only the shape may decide, so that LLVM drops the library's call and all that it needs."""
    return 0 < len(matrix) == matrix.shape[1] <= SMALL


def _solve(matrix: Array, vector: Array) -> Array:
    """Gauss's elimination, with the largest pivot of each column."""
    matrix, vector, n = borrowed(matrix), borrowed(vector), len(matrix)
    _require_aligned(n, len(vector))
    if not _is_small(matrix):
        return _solve_by_library(matrix, vector)
    rows = scratch(n, n + 1)
    for i in range(n):
        for j in range(n):
            rows[i, j] = matrix[i, j]
        rows[i, n] = vector[i]
    has_worked = work_on(_solve_in_place, rows)
    out = np.empty(n)
    for i in range(n):
        out[i] = rows[i, n]
    require(has_worked, out, "Singular matrix")
    return out


def _solve_by_library(matrix: Array, vector: Array) -> Array:
    """Numba's np.linalg.solve makes the same call, but takes seconds to compile its messages."""
    n = len(vector)
    _require_aligned(matrix.shape[1], n)
    columns, out, pivots = matrix.T.copy(), vector.copy(), np.empty(n, F_INT_nptype)
    if n and _GESV(_DOUBLES, n, 1, columns.ctypes, n, pivots.ctypes, out.ctypes, n):
        raise np.linalg.LinAlgError("Singular matrix")
    return out


def _solve_in_place(rows: Array) -> bool:
    """Turns the last column into the solution, and returns whether there is just one."""
    take_steps(_eliminate, len(rows) - 1, rows)
    for i in range(len(rows)):
        if rows[i, i] == 0:
            return False
    take_steps(_substitute, len(rows), rows)
    return True


def _eliminate(k: int, rows: Array) -> None:
    """Clears column k below the diagonal. No index depends on the numbers."""
    n = len(rows)
    pivot, largest = k, abs(rows[k, k])
    for i in range(k + 1, n):
        if abs(rows[i, k]) > largest:
            pivot, largest = i, abs(rows[i, k])
    for i in range(k + 1, n):
        if i == pivot:
            for j in range(k, n + 1):
                rows[k, j], rows[i, j] = rows[i, j], rows[k, j]
    if largest == 0:
        return
    for i in range(k + 1, n):
        factor = rows[i, k] / rows[k, k]
        for j in range(k + 1, n + 1):
            rows[i, j] -= factor * rows[k, j]


def _substitute(solved: int, rows: Array) -> None:
    """Puts one more unknown into the last column, from the bottom up."""
    n = len(rows)
    i = n - 1 - solved
    entry = rows[i, n]
    for j in range(n - 1, i, -1):  # the newest unknown is needed last
        entry -= rows[i, j] * rows[j, n]
    rows[i, n] = entry / rows[i, i]


def _eigh(matrix: Array) -> tuple[Array, Array]:
    matrix, n = borrowed(matrix), len(matrix)
    if not _is_small(matrix):
        values, axes = np.linalg.eigh(matrix)
        return values, np.ascontiguousarray(axes)
    work = scratch(n + 1, n)
    for i in range(n):
        for j in range(n):
            work[i, j] = matrix[max(i, j), min(i, j)]  # NumPy reads the lower triangle
    has_worked = work_on(eigen.decompose, work)
    values, axes = np.empty(n), np.empty((n, n))
    for i in range(n):
        values[i] = work[n, i]
        for j in range(n):
            axes[j, i] = work[i, j]
    result = values, axes
    require(has_worked, result, "Eigenvalues did not converge")
    return result


@functools.cache
def _has_numpys_signs() -> bool:
    """LAPACK has changed its conventions before, and a learner may play an eigenvector."""
    squares = np.sin(np.arange(64.0) ** 2).reshape(4, 4, 4)
    return all(np.allclose(_eigh(one)[1], np.linalg.eigh(one)[1]) for one in squares)


_PRODUCTS = {(1, 1): _inner, (2, 1): _matrix_vector, (1, 2): _vector_matrix, (2, 2): _matrix_matrix}
_BY_AXES: list[tuple[Any, dict[Any, Any]]] = [
    (operator.matmul, _PRODUCTS),
    (np.dot, _PRODUCTS),
    (np.outer, {(1, 1): _outer}),
    (np.linalg.norm, {(1,): _norm}),
    (np.linalg.solve, {(2, 1): _solve}),
    (np.linalg.eigh, {(2,): _eigh}),
]


def stand_in(function: Any, kinds: tuple[Any, ...]) -> Any:
    """The compiled function to call in place of this one, or None."""
    if not all(isinstance(one, types.Array) and one.dtype == types.float64 for one in kinds):
        return None
    forms = next((forms for original, forms in _BY_AXES if original is function), {})
    chosen = forms.get(tuple(one.ndim for one in kinds))
    if chosen is None or (chosen is _eigh and not _has_numpys_signs()):
        return None
    return _compiled(chosen)
