"""Disturbs the last bits of a running program's floats, to see what rounding could do to it."""

import inspect
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from regretlab.core.types import Array

_LAST_BITS = 500
_SMALL_ARRAY = 1000
_TIED = 1e-12
_EIGH = inspect.unwrap(np.linalg.eigh).__code__


class Nudges:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._originals: dict[int, tuple[Array, Array]] = {}

    def apply(self, variables: Any, shared: Collection[str] = ()) -> None:
        """Nudges the floats in a mapping of names to values, and its arrays in place.

        It spares floats with the `shared` names, which outlive the step and cannot be put back.
        """
        for name, value in list(variables.items()):
            if isinstance(value, float | np.floating) and name not in shared:
                variables[name] = type(value)(self._nudged(np.asarray(value))[()])
            elif (
                isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.flags.writeable
            ):
                if id(value) not in self._originals:
                    self._originals[id(value)] = value, value.copy()
                elif value.size > _SMALL_ARRAY:  # once is all that is affordable
                    continue
                value[...] = self._nudged(value)

    @contextmanager
    def turning_eigenvectors(self) -> Iterator[None]:
        """Has `eigh` give any of its right answers, in this thread. Nudges reach only some."""

        def turn(frame: FrameType, event: str, result: Any) -> None:
            if event == "return" and frame.f_code is _EIGH and result and result[0].ndim == 1:
                self._turn(*result)

        earlier = sys.getprofile()
        sys.setprofile(turn)
        try:
            yield
        finally:
            sys.setprofile(earlier)

    def undo(self) -> None:
        """Puts the arrays back, since one of them may be a global of the user's."""
        for array, original in reversed(self._originals.values()):
            array[...] = original

    def _turn(self, values: Array, axes: Array) -> None:
        """Rotates or reflects at random the axes of each set of tied values, even a set of one."""
        steps = np.flatnonzero(np.diff(values) > _TIED * np.abs(values).max(initial=0))
        for tied in np.split(np.arange(len(values)), steps + 1):
            basis, triangle = np.linalg.qr(self._rng.standard_normal((len(tied), len(tied))))
            axes[:, tied] = axes[:, tied] @ (basis * np.sign(np.diag(triangle)))

    def _nudged(self, numbers: Array) -> Array:
        """Whole values are left alone: they are rarely the result of rounding."""
        size = _LAST_BITS * np.finfo(numbers.dtype).eps
        factors = 1 + size * self._rng.uniform(-1, 1, numbers.shape)
        return np.where(numbers == np.floor(numbers), numbers, numbers * factors)
