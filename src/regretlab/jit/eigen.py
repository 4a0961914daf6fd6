"""Eigenvectors of a small symmetric matrix: Householder's reduction, then shifted QL sweeps.

Every sign and order is chosen as LAPACK chooses it, so that the vectors are NumPy's and not their
opposites. They are kept as the rows of `axes`.
"""

import math

from regretlab.core.types import Array
from regretlab.jit.scratch import scratch, take_steps

_EPSILON, _TINY = 2.0**-53, 2.0**-1022
_TAME = 2.0**160
"""Within this factor of 1, no square of an entry that matters can overflow or vanish."""


def decompose(matrix: Array) -> bool:
    """Turns the n rows of a symmetric matrix into its eigenvectors, and one more into their values.

    Returns whether that has worked, which it does if all entries are finite.
    """
    n = matrix.shape[1]
    work, axes, couplings = scratch(n + 2, n), scratch(n, n), scratch(1, n)[0]
    values, order = matrix[n], scratch(1, n)[0]
    unit = _unit(matrix[:n])
    if math.isnan(unit):
        return False
    for i in range(n):
        for j in range(n):
            work[i, j], axes[i, j] = matrix[i, j] * (1 / unit), 1.0 if i == j else 0.0
    take_steps(_reflect, n - 1, work, axes, couplings)
    for k in range(n):
        values[k], order[k] = work[k, k], k
    if n == 2:  # as `_diagonalise` would, without its searching
        if _end_of_block(values, couplings, 0, 1, 1):
            _diagonalise_pair(values, couplings, axes, 0)
    elif not _diagonalise(values, couplings, axes):
        return False
    take_steps(_bring_least_to, n - 1, values, order)
    for i in range(n):
        values[i] *= unit
        for j in range(n):
            matrix[i, j] = axes[int(order[i]), j]
    return True


def _unit(matrix: Array) -> float:
    """A power of two, by which dividing is exact, that tames a matrix. NaN if it is not finite."""
    size = 0.0
    for i in range(len(matrix)):
        row = 0.0
        for j in range(len(matrix)):
            row += abs(matrix[i, j]) / 1024  # so that the sum cannot overflow
        size += row
    if 1 / _TAME < size < _TAME:
        return 1.0
    return math.ldexp(1.0, math.frexp(max(size, _TINY))[1]) if size < math.inf else math.nan


def _reflect(k: int, work: Array, axes: Array, couplings: Array) -> None:
    """Clears row and column k beyond the entry next to the diagonal, which is their coupling."""
    n = len(axes)
    lead, rest = work[k, k + 1], 0.0
    for i in range(k + 2, n):
        rest += work[k, i] * work[k, i]
    if rest < _TINY:
        couplings[k] = lead
        return
    couplings[k] = coupling = -math.copysign(math.sqrt(lead * lead + rest), lead)
    weight, scale = (coupling - lead) / coupling, 1 / (lead - coupling)
    normal, image = work[n], work[n + 1]
    for i in range(k + 1, n):
        normal[i] = work[k, i] * scale if i > k + 1 else 1.0
    along = 0.0
    for i in range(k + 1, n):
        total = 0.0
        for j in range(k + 1, n):
            total += work[i, j] * normal[j]
        image[i] = weight * total
        along += image[i] * normal[i]
    for i in range(k + 1, n):
        image[i] -= weight / 2 * along * normal[i]
    for i in range(k + 1, n):
        for j in range(k + 1, n):
            work[i, j] -= normal[i] * image[j] + image[i] * normal[j]
    for j in range(1, n):
        total = 0.0
        for i in range(k + 1, n):
            total += normal[i] * axes[i, j]
        for i in range(k + 1, n):
            axes[i, j] -= weight * total * normal[i]


def _end_of_block(values: Array, couplings: Array, start: int, end: int, way: int) -> int:
    """The first index from `start` that is not coupled to the next. `way` is 1 or -1."""
    i = start
    while i != end:
        between = min(i, i + way)
        negligible = _EPSILON * _EPSILON * abs(values[i] * values[i + way]) + _TINY
        if couplings[between] * couplings[between] <= negligible:
            couplings[between] = 0.0
            break
        i += way
    return i


def _diagonalise(values: Array, couplings: Array, axes: Array) -> bool:
    first = 0
    while first < len(values):
        last = _end_of_block(values, couplings, first, len(values) - 1, 1)
        is_reversed = abs(values[last]) < abs(values[first])
        start, end = (last, first) if is_reversed else (first, last)
        if not _diagonalise_block(values, couplings, axes, start, end, -1 if is_reversed else 1):
            return False
        first = last + 1
    return True


def _diagonalise_block(
    values: Array, couplings: Array, axes: Array, start: int, end: int, way: int
) -> bool:
    for _ in range(30 * len(values)):
        if (end - start) * way <= 0:
            return True
        stop = _end_of_block(values, couplings, start, end, way)
        if stop == start:
            start += way
        elif stop == start + way:
            _diagonalise_pair(values, couplings, axes, min(start, stop))
            start += 2 * way
        else:
            _sweep(values, couplings, axes, start, stop, way)
    return False


def _sweep(values: Array, couplings: Array, axes: Array, start: int, stop: int, way: int) -> None:
    """One implicit step with Wilkinson's shift, which chases a bulge from `stop` to `start`."""
    first = min(start, start + way)
    gap, square = (values[start + way] - values[start]) / 2, couplings[first] * couplings[first]
    shift = square / (gap + math.copysign(math.sqrt(gap * gap + square), gap))
    pivot, cosine, sine, moved = values[stop] - values[start] + shift, 1.0, 1.0, 0.0
    far = stop
    while far != start:
        near = far - way
        bulge, coupling = sine * couplings[min(near, far)], cosine * couplings[min(near, far)]
        cosine, sine, length = _angle(pivot, bulge, pivot)
        if far != stop:
            couplings[min(far, far + way)] = length
        lowered = values[far] - moved
        mixed = (values[near] - lowered) * sine + 2 * cosine * coupling
        moved, pivot = sine * mixed, cosine * mixed - coupling
        values[far] = lowered + moved
        _rotate(axes, far, near, cosine, sine)
        far = near
    values[start] -= moved
    couplings[first] = pivot


def _diagonalise_pair(values: Array, couplings: Array, axes: Array, i: int) -> None:
    """The eigenvalue of the larger size goes first."""
    a, b, c = values[i], couplings[i], values[i + 1]
    spread = math.sqrt((a - c) * (a - c) + 4 * b * b)
    larger = (a + c + (-spread if a + c < 0 else spread)) / 2
    big, small = (a, c) if abs(a) > abs(c) else (c, a)
    values[i], values[i + 1], couplings[i] = larger, big / larger * small - b / larger * b, 0.0
    across = a - c + (-spread if a < c else spread)
    cosine, sine, _ = _angle(-2 * b, across, across if abs(across) > abs(2 * b) else -b)
    if (a + c < 0) == (a < c):
        cosine, sine = -sine, cosine
    _rotate(axes, i, i + 1, cosine, sine)


def _angle(x: float, y: float, sign: float) -> tuple[float, float, float]:
    """The cosine, sine and length of (x, y), where the length has the sign of `sign`."""
    square = x * x + y * y
    if square < _TINY:  # it has too few digits left for a rotation that keeps lengths
        return 1.0, 0.0, x
    length = math.copysign(math.sqrt(square), sign)
    return x / length, y / length, length


def _rotate(axes: Array, i: int, j: int, cosine: float, sine: float) -> None:
    for k in range(len(axes)):
        a, b = axes[i, k], axes[j, k]
        axes[i, k], axes[j, k] = cosine * a + sine * b, cosine * b - sine * a


def _bring_least_to(i: int, values: Array, order: Array) -> None:
    """One step of a selection sort, in which no index and no branch depends on the numbers."""
    place, least = i, (values[i], order[i])
    for j in range(i + 1, len(values)):
        other = values[j], order[j]
        place, least = (j, other) if values[j] < least[0] else (place, least)
    for j in range(i + 1, len(values)):
        displaced, own = (values[i], order[i]), (values[j], order[j])
        values[j], order[j] = displaced if j == place else own
    values[i], order[i] = least
