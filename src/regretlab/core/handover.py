"""Arrays that pass between a game and a user's code, so that neither can alter the other's.

`jit/handover.py` has the compiled forms of those functions that Numba cannot compile.
"""

from typing import Any

import numpy as np

from regretlab.core.errors import InputError, at_method
from regretlab.core.types import Array
from regretlab.core.vectors import assign

_UNWRITTEN_BITS = 0x7FF8_0000_0B1A_0000
UNWRITTEN = float(np.int64(_UNWRITTEN_BITS).view(np.float64))
"""A NaN that arithmetic on numbers never gives."""


def is_built_in(part: object) -> bool:
    """Whether all of an object's methods are regretlab's, which keep no argument."""
    homes = {base.__module__.partition(".")[0] for base in type(part).__mro__}
    return homes <= {"regretlab", "builtins", "abc"}


def is_compiled() -> bool:
    return False


def reusing(spare: Array) -> Array:
    """An array like `spare` to write into. In compiled code it is `spare` itself."""
    return np.empty(len(spare))


def as_point(returned: Any, d: int, method: Any) -> Array:
    """What a method has returned, as a vector."""
    try:
        point = np.atleast_1d(returned)
    except ValueError:  # rows of different lengths
        point = np.array([None])
    if point.dtype.kind not in "biuf":
        problem = f"it must return its play, but returns {returned!r:.60}"
    elif point.shape != (d,):
        problem = f"it returns a play of shape {np.shape(returned)}, but the dimension is {d}"
    else:
        return point.astype(float)
    raise InputError(at_method(method, problem), "learner")


def as_pair(returned: Any, method: Any) -> Any:
    is_sized = isinstance(returned, tuple | list) or np.ndim(returned) > 0
    if not is_sized or len(returned) != 2:
        problem = f"it must return two plays, but returns {returned!r:.60}"
        raise InputError(at_method(method, problem), "learner")
    return returned


def require_written(point: Array, method: Any) -> None:
    """Compiled code skips this, and there a coordinate that is left out breaks the run."""
    missed = np.flatnonzero(point.view(np.int64) == _UNWRITTEN_BITS)
    if len(missed):
        problem = (
            f"it writes {len(point) - len(missed)} of the {len(point)} coordinates of its play,"
            f" and not [{missed[0]}]. In every round all must be written into the given array, as"
            " in point[:] = ...; or else drop that parameter, and return the play"
        )
        raise InputError(at_method(method, problem), "learner")


def take_written(out: Array, written: Array, method: Any) -> None:
    require_written(written, method)
    assign(out, 1.0, written)


def take_returned(out: Array, returned: Any, method: Any) -> None:
    point = as_point(returned, len(out), method)
    if len(point) != len(out):
        raise ValueError("it returns a play whose length is not the dimension")
    assign(out, 1.0, point)


class Copying:
    """Stands for an object, and gives a copy of each array that is read from it."""

    def __init__(self, original: object) -> None:
        self._original = original

    def __getattr__(self, name: str) -> Any:
        value = getattr(object.__getattribute__(self, "_original"), name)
        return value.copy() if isinstance(value, np.ndarray) else value

    def __dir__(self) -> list[str]:
        return dir(self._original)


def copying(original: Any) -> Any:
    return Copying(original)
