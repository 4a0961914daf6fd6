"""Hands a game's arrays to a user's methods, which may keep them or change them."""

import numpy as np

from regretlab.core.handover import UNWRITTEN, reusing
from regretlab.core.types import Array
from regretlab.core.vectors import assign
from regretlab.jit.layout import may_keep_arrays


def _fresh(spare: Array) -> Array:
    return np.empty(len(spare))


def _reused(spare: Array) -> Array:
    return reusing(spare)


class Tray:
    """Hands one array at a time to the methods of `user`, and each behaves as a new one.

    Compiled code that cannot keep an array gets the same one again, which saves allocating.
    """

    def __init__(self, user: object, d: int) -> None:
        self.spare, self.next = np.zeros(d), _fresh if may_keep_arrays(user) else _reused

    def copy(self, array: Array) -> Array:
        copy = self.next(self.spare)
        assign(copy, 1.0, array)
        return copy

    def blank(self) -> Array:
        """An array to write a play into. A coordinate that is missed shows as NaN."""
        blank = self.next(self.spare)
        for i in range(len(blank)):
            blank[i] = UNWRITTEN
        return blank
