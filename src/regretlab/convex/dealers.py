"""Asks an environment for each round's loss, checks the answer, and keeps a tally of the losses.

A tally is all that the comparator needs: how often each listed loss was picked, or the sums of the
coefficients that were written.
"""

from typing import Any

import numpy as np

from regretlab.convex.environment_interface import (
    Coefficients,
    PicksLoss,
    WritesLoss,
    is_adaptive,
)
from regretlab.convex.environments import Draws
from regretlab.convex.limits import CheckedLimits
from regretlab.core.errors import InputError
from regretlab.core.schedule import CHECKPOINTS
from regretlab.core.signatures import form_of
from regretlab.core.types import Array, Integers, Record, Rng
from regretlab.core.vectors import add_compensated, assign
from regretlab.jit.tray import Tray

FIRST_COEFFICIENT = 2
"""Where a written loss's row has its slope. The curvature and the constant follow."""
_FEW_ROWS, _FEW_ENTRIES = 8, 64
"""Up to these, going through a whole list in SIMD lanes is quicker than looking one row up."""
_PARTS_FOR_A_LOSS = 128


class NoDealer:
    """For a schedule, whose losses the loop looks up itself. Compiled code drops every call."""

    def guide(self) -> Integers:
        """A table for `ask` that all replicates share, so that it stays in the CPU's cache."""
        return np.zeros(0, np.int16)

    def draw(self, rng: Rng) -> None:
        pass

    def ask(self, rng: Rng, guide: Integers) -> None:
        """Gets the environment's answer for the next round."""

    def deal(self, row: Array, rows: Array) -> None:
        """Writes the loss of that answer into a game's `row`, unless the answer is refused."""

    def has_refused(self) -> bool:
        return False

    def position(self) -> int:
        """That of the round's loss in a list, if it was picked from one."""
        return 0

    def show(self, point: Array) -> None:
        """Tells the environment of a play."""

    def record(self, mark: int) -> None:
        pass

    def measured(self, state: dict[str, Any]) -> Record:
        return {}


def _tell(environment: Any, point: Array, tray: Tray) -> None:
    environment.observe(tray.copy(point))


def _tell_nothing(environment: Any, point: Array, tray: Tray) -> None:
    pass


class _Dealer(NoDealer):
    def __init__(self, name: str, environment: Any, d: int, size: int) -> None:
        self.name, self.environment = name, environment
        self.t, self.refusals = 0, 0
        form_of(environment, "draw", "rng")
        form_of(environment, "observe", "point")
        self.tray = Tray(environment, d)
        self.tell = _tell if is_adaptive(environment) else _tell_nothing
        self.tally, self.tallies = np.zeros(size), np.zeros((CHECKPOINTS, size))

    def draw(self, rng: Rng) -> None:
        self.environment.draw(rng)

    def has_refused(self) -> bool:
        return self.refusals > 0

    def show(self, point: Array) -> None:
        self.tell(self.environment, point, self.tray)

    def record(self, mark: int) -> None:
        assign(self.tallies[mark], 1.0, self.tally)

    def measured(self, state: dict[str, Any]) -> Record:
        for lane in np.flatnonzero(state["refusals"]).tolist():
            answer = self.refused_answer(state, lane)
            raise InputError(f"in round {state['t'][lane]:,}, {self.name} {answer}", "loss")
        return {"tallies": state["tallies"]}

    def refused_answer(self, state: dict[str, Any], lane: int) -> str:
        raise NotImplementedError


class PickDealer(_Dealer):
    def __init__(self, name: str, environment: PicksLoss, d: int, rows: Array) -> None:
        super().__init__(name, environment, d, len(environment.losses))
        form_of(environment, "pick", "t, rng")
        self.answer, self.which = 0.0, 0
        # Only the entries in which the losses differ are copied. As a length, a count is a
        # constant of the compiled code.
        differ = (rows != rows[0]).any(axis=0)
        self.before_first = np.zeros(np.argmax(differ))
        self.differing = np.zeros(len(np.trim_zeros(differ)))

    def ask(self, rng: Rng, guide: Integers) -> None:
        self.t += 1
        self.answer = answer = float(self.environment.pick(self.t, rng))
        self.which = int(answer if (answer >= 0) & (answer < len(self.tally)) else 0.0)
        self.refusals += self.which != answer

    def deal(self, row: Array, rows: Array) -> None:
        which, first = np.uint64(self.which), len(self.before_first)
        self.tally[which] += 1
        for i in range(first, first + len(self.differing)):
            row[i] = rows[which, i]

    def position(self) -> int:
        return self.which

    def refused_answer(self, state: dict[str, Any], lane: int) -> str:
        last = len(self.tally) - 1
        return f"picked {state['answer'][lane]:g}, but its losses are numbered 0 to {last}"


class ShortListDealer(PickDealer):
    """Goes through its own copy of every row. Without a look-up, replicates share SIMD lanes."""

    def __init__(self, name: str, environment: PicksLoss, d: int, rows: Array) -> None:
        super().__init__(name, environment, d, rows)
        self.rows = rows.copy()

    def deal(self, row: Array, rows: Array) -> None:
        for which in range(len(self.tally)):
            self.tally[which] += self.which == which
        first = len(self.before_first)
        for i in range(first, first + len(self.differing)):
            entry = self.rows[0, i]
            for which in range(1, len(self.tally)):
                other = self.rows[which, i]
                entry = other if self.which == which else entry
            row[i] = entry


class GuidedDealer(PickDealer):
    """Finds what `Draws.pick` would, in a time that does not grow with the list.

    The guide cuts [0, 1) into equal parts, and names the loss of each. The few parts that hold
    the end of a loss's chances have ~i instead, where i is the first loss that they may give.
    """

    def __init__(self, name: str, environment: PicksLoss, d: int, rows: Array) -> None:
        super().__init__(name, environment, d, rows)
        self.parts, self.part = 2.0 ** (_PARTS_FOR_A_LOSS * len(rows)).bit_length(), 0

    def guide(self) -> Integers:
        ends = self.environment.ends * self.parts
        first = np.repeat(np.arange(len(ends)), np.diff(np.ceil(ends), prepend=0).astype(int))
        is_whole = ends[first] >= np.arange(1, self.parts + 1)
        return np.where(is_whole, first, ~first).astype(np.int16)

    def draw(self, rng: Rng) -> None:
        self.environment.draw(rng)
        self.part = int(self.environment.uniform * self.parts)

    def ask(self, rng: Rng, guide: Integers) -> None:
        which = int(guide[np.uint64(self.part)])
        if which < 0:
            which = ~which
            while self.environment.uniform >= self.environment.ends[which]:
                which += 1
        self.which = which

    def has_refused(self) -> bool:
        return False


def pick_dealer(name: str, environment: PicksLoss, d: int, rows: Array) -> PickDealer:
    """The kind that is quicker for a list of losses with these rows."""
    kind = GuidedDealer if type(environment) is Draws else PickDealer
    dealer = kind(name, environment, d, rows)
    is_short = len(rows) <= _FEW_ROWS and len(rows) * len(dealer.differing) <= _FEW_ENTRIES
    return ShortListDealer(name, environment, d, rows) if is_short else dealer


class WriteDealer(_Dealer):
    def __init__(self, name: str, environment: WritesLoss, limits: CheckedLimits) -> None:
        d = len(limits.sizes)
        super().__init__(name, environment, d, d + 2)
        form_of(environment, "write", "t, rng, loss")
        # The last coefficients are often held at zero, and then need no copying or adding.
        largest = [*limits.sizes, limits.sharpest, abs(limits.least) + abs(limits.most)]
        self.limits, self.overshoots = limits, np.zeros(len(np.trim_zeros(largest, "b")))
        constant = min(max(0.0, limits.least), limits.most)
        self.loss = Coefficients(d, limits.flattest, constant)

    def ask(self, rng: Rng, guide: Integers) -> None:
        self.t += 1
        self.environment.write(self.t, rng, self.loss)

    def deal(self, row: Array, rows: Array) -> None:
        is_allowed = self.limits.allow(self.loss)
        self.refusals += not is_allowed
        for i in range(len(self.overshoots)):
            written, before = self.coefficient(i), row[FIRST_COEFFICIENT + i]
            row[FIRST_COEFFICIENT + i] = written if is_allowed else before
            add_compensated(self.tally, self.overshoots, i, written)

    def coefficient(self, i: int) -> float:
        if i < len(self.tray.spare):
            return self.loss.slope[i]
        return self.loss.curvature if i == len(self.tray.spare) else self.loss.constant

    def refused_answer(self, state: dict[str, Any], lane: int) -> str:
        written = (state["loss"][name][lane] for name in ("slope", "curvature", "constant"))
        return f"wrote {self.limits.breach(*written)}"
