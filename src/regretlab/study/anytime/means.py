"""Tests that the mean regret is within a bound at each prefix.

Each checkpoint, and each gap between two, has an equal share of the chance of a false alarm. The
rounds of a gap divide its share. Support needs every prefix, but one test can serve for many: the
mean of each replicate's worst excess is at least the mean excess at any one of them.
"""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy

from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.claim import Claim
from regretlab.core.evidence import Evidence
from regretlab.core.evidence.game import is_strain_only
from regretlab.core.evidence.record import STRICT_LEVEL, together
from regretlab.core.means import MeanAtMost
from regretlab.core.schedule import checkpoints
from regretlab.core.text import exact
from regretlab.core.types import Array, Integers
from regretlab.core.verdicts import FALSE_ALARM, SUPPORT
from regretlab.study.anytime.tally import Block, Excess, Finding, Tally
from regretlab.study.anytime.work import FOR_A_BLOCK, Work

_TOO_CLOSE = "the mean stays very near the bound; run more replicates, or shorten the horizon"
_CHANCE = 0.5
"""A mean is doubtful if chance would take none of the prefixes so far more often than this."""


class Means(Tally):
    """It tests the checkpoints, and of the other prefixes those that could decide the claim."""

    def __init__(self, claim: Claim, setting: Setting, count: int, work: Work) -> None:
        super().__init__(claim, setting, count)
        self.work = work
        self.marks = np.unique(checkpoints(setting.cell.horizon))
        self.inside = np.diff(self.marks, prepend=0) - 1
        """How many rounds the gap before each checkpoint has."""
        self.shares = len(self.marks) + np.count_nonzero(self.inside)
        # No prefix can cost more than the whole game can. It can gain more, unless none can gain.
        least, most = setting.regret_limits
        self.limits = (0.0 if least >= 0 else -math.inf, most)
        self.tested: dict[int, Evidence] = {}
        self.worst: tuple[float, int, tuple[Array, ...]] | None = None
        self.first_past = {FALSE_ALARM: math.inf, _CHANCE: math.inf}
        """The first round at which Student's test finds the mean past its bound, at two levels."""
        self.is_supported, self.in_bracket = True, math.inf

    def _sharers(self, rounds: Any) -> Any:
        """How many rounds divide the share that each of these has."""
        gap = self.marks.searchsorted(rounds)
        return np.where(self.marks[gap] == rounds, 1, self.inside[gap])

    def _moments(self, excess: Array) -> tuple[Array, Array]:
        """The mean of each column, and its standard error."""
        mean = excess.mean(axis=0)
        if self.count < 2:
            return mean, np.zeros_like(mean)
        return mean, excess.std(axis=0, ddof=1) / math.sqrt(self.count)

    def _errors(self, chance: Any) -> Any:
        """How many standard errors a mean is off by with this chance."""
        return -scipy.special.stdtrit(max(self.count - 1, 1), chance)

    def see(self, block: Block) -> None:
        rounds, is_first = block.prefixes.rounds, not self.tested
        for column in range(len(rounds)) if is_first else ():  # these are the checkpoints
            self._keep(block, column)
        if is_strain_only():
            return
        mean, error = self._moments(block.excess.easy)
        past = np.flatnonzero(~(mean <= 0))
        sharers, which = np.unique(self._sharers(rounds[past]), return_inverse=True)
        for chance, first in self.first_past.items():
            errors = self._errors(chance / self.shares / sharers)[which]
            clear = past[~(mean[past] < errors * error[past])]
            if len(clear) and rounds[clear[0]] < first:
                self.first_past[chance] = int(rounds[clear[0]])
                self._keep(block, clear[0])
        if len(past):
            # Without any spread, the larger excess is the stronger evidence.
            scores = mean[past] / np.maximum(error[past], 1e-12)
            if self.worst is None or scores.max() > self.worst[0]:
                column = past[scores.argmax()]
                self.worst = scores.max(), int(rounds[column]), _column(block, column)
        if self.is_supported and not is_first:
            for column in self._unsupported(block.excess.hard, block.bounds):
                self.work.spend(FOR_A_BLOCK, _TOO_CLOSE)
                if not self._test(int(rounds[column]), *_column(block, column)).supported:
                    self._keep(block, column)
                    break

    def _keep(self, block: Block, column: Any) -> None:
        t = int(block.prefixes.rounds[column])
        self.tested[t] = self._test(t, *_column(block, column))
        self.is_supported &= self.tested[t].supported
        if block.excess.easy[:, column].mean() <= 0 < block.excess.hard[:, column].mean():
            self.in_bracket = min(self.in_bracket, t)

    def _test(self, t: int, high: Array, low: Array, bounds: Array) -> Evidence:
        widest = t * self.setting.widest_round
        limits = max(self.limits[0], -widest), min(self.limits[1], widest)
        with evidence.about(evidence.Game(True, (high, low), lambda: limits)):
            found = evidence.in_expectation(high, bounds, low, self.claim.at_least)
        return dataclasses.replace(found, prefix=t, reason=f"at t = {exact(t)}, {found.reason}")

    def _unsupported(self, excess: Array, allowed: Array) -> Iterator[int]:
        """The columns whose mean is not shown to be at most zero, with the plain cases first."""
        limit = self.limits[0] if self.claim.at_least else self.limits[1]
        ceiling = float(self.past(np.array(limit), allowed).max())

        def is_supported(columns: Any) -> bool:
            self.work.spend(FOR_A_BLOCK, _TOO_CLOSE)
            worst = excess[:, columns].max(axis=1)
            return worst.mean() < 0 and MeanAtMost(worst, 0.0, (-math.inf, ceiling)).is_supported()

        if is_supported(slice(None)):
            return
        mean, error = self._moments(excess)
        is_plain = ~(mean + self._errors(SUPPORT / 2) * error <= 0)
        yield from np.flatnonzero(is_plain).tolist()
        waiting = [np.flatnonzero(~is_plain)]
        while waiting:
            columns = waiting.pop()
            if len(columns) and not is_supported(columns):
                if len(columns) == 1:
                    yield int(columns[0])
                else:
                    waiting += np.array_split(columns, 2)[::-1]

    def wants_narrower(self, block: Block) -> Array:
        hard, easy = block.excess
        (mean, error), (easy_mean, _) = self._moments(hard), self._moments(easy)
        is_near = mean + 2 * self._errors(SUPPORT / 2) * error > 0
        is_wide = (mean - easy_mean > error / 10) & (easy_mean <= self._errors(SUPPORT) * error)
        wanted = is_near & is_wide & (block.prefixes.rounds < self.matters_until())
        return np.broadcast_to(wanted, hard.shape)

    def cannot_skip(self, after: Integers, excess: Excess, allowed: Array) -> Array:
        matters = after + 1 < self.matters_until()
        if not self.is_supported:  # only evidence against the claim would be news
            return matters & ~(excess.easy.mean(axis=0) <= 0)
        is_open = np.zeros(len(after), dtype=bool)
        is_open[list(self._unsupported(excess.hard, allowed))] = True
        return matters & is_open

    def _parts(self) -> dict[int, Evidence]:
        """The tests that were kept. Each p-value allows for the other rounds of its gap."""
        tested = dict(self.tested)
        if self.worst is not None:
            tested[self.worst[1]] = self._test(self.worst[1], *self.worst[2])
        return {
            t: dataclasses.replace(part, p_value=min(1.0, part.p_value * int(self._sharers(t))))
            for t, part in tested.items()
        }

    def matters_until(self) -> float:
        if math.isinf(self.first_past[FALSE_ALARM]):
            return math.inf
        p_value = min(part.p_value for part in self._parts().values())
        # So many replicates can hardly give another prefix a smaller p-value than 2^-n.
        hoped = 0.5**self.count * self._sharers(int(self.first_past[FALSE_ALARM]))
        is_settled = p_value <= max(STRICT_LEVEL / self.shares, hoped)
        return self.first_past[FALSE_ALARM] if is_settled else math.inf

    def finding(self) -> Finding:
        parts = self._parts()
        found = together(sorted(parts.values(), key=lambda part: -(part.strain or 0)))
        p_value = min(part.p_value for part in parts.values())
        found = dataclasses.replace(found, p_value=min(1.0, self.shares * p_value))
        in_bracket = int(self.in_bracket) if math.isfinite(self.in_bracket) else None
        against = {t: part.p_value for t, part in parts.items() if part.wrong_side}
        for chance, level in ((FALSE_ALARM, FALSE_ALARM / self.shares), (_CHANCE, SUPPORT)):
            failing = [t for t, p in against.items() if p <= level or t == self.first_past[chance]]
            if failing:
                return Finding(found, min(failing), in_bracket)
        return Finding(dataclasses.replace(found, wrong_side=False), None, in_bracket)


def _column(block: Block, column: Any) -> tuple[Array, ...]:
    some = block.prefixes
    return tuple(values[:, column].copy() for values in (some.high, some.low, block.bounds))
