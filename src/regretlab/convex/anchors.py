"""Brackets the least total loss of every prefix, from a few prefixes for which it was solved.

The least total loss is concave in the tally, and grows in proportion to it. So write a tally as a
mean of the solved tallies on either side, plus some counts that are left over. Its least loss is
at least the same mean of theirs, plus the least of each loss that is left over. It is at most what
either of their best points would lose.
"""

import numpy as np

from regretlab.convex.hindsight import Hindsight
from regretlab.core.types import Array, Integers


class Anchors:
    """The solved prefixes of one sequence of losses. `floors` has the least of each loss."""

    def __init__(
        self, hindsight: Hindsight, floors: Array, rounds: Integers, tallies: Array
    ) -> None:
        self.hindsight, self.floors = hindsight, floors
        self.rounds = np.zeros(1, dtype=np.int64)
        self.tallies, self.terms = np.zeros((2, 1, len(floors)))
        self.lower = np.zeros(1)
        self._unsolved = rounds, tallies

    def ends(self, rounds: Integers, tallies: Array) -> tuple[Array, Array]:
        """The lower and the upper end for each of these prefixes."""
        self._solve_around(rounds)
        after = self.rounds.searchsorted(rounds)
        since = tallies - self.tallies[after - 1]
        step = self.tallies[after] - self.tallies[after - 1]
        share = np.divide(since, step, out=np.ones_like(step), where=step > 0).min(axis=1)
        chord = (1 - share) * self.lower[after - 1] + share * self.lower[after]
        lower = chord + (since - share[:, None] * step) @ self.floors
        earlier = np.maximum(after - 1, 1)  # the empty prefix has no best point
        upper = np.minimum(*(np.vecdot(tallies, self.terms[side]) for side in (earlier, after)))
        return np.minimum(lower, upper), upper

    def narrow(self, rounds: Integers, tallies: Array, most: int) -> int:
        """Solves one of these between each two anchors, up to `most`, and says how many."""
        after = self.rounds.searchsorted(rounds)
        room = np.minimum(rounds - self.rounds[after - 1], self.rounds[after] - rounds)
        order = np.lexsort((-room, after))
        furthest = order[np.unique(after[order], return_index=True)[1]]
        chosen = furthest[room[furthest] > 0][:most]
        self._solve(rounds[chosen], tallies[chosen])
        return len(chosen)

    def _solve_around(self, rounds: Integers) -> None:
        """The checkpoints are the first anchors, but only those that are needed."""
        marks, tallies = self._unsolved
        first, last = marks.searchsorted(rounds[[0, -1]])
        needed = np.arange(max(first - 1, 0), last + 1)
        needed = needed[~np.isin(marks[needed], self.rounds)]
        self._solve(marks[needed], tallies[needed])

    def _solve(self, rounds: Integers, tallies: Array) -> None:
        if len(rounds):
            best, places = self.hindsight.best(tallies), self.rounds.searchsorted(rounds)
            self.rounds = np.insert(self.rounds, places, rounds)
            self.tallies = np.insert(self.tallies, places, tallies, axis=0)
            self.terms = np.insert(self.terms, places, self.hindsight.terms(best.points), axis=0)
            self.lower = np.insert(self.lower, places, best.lower)
