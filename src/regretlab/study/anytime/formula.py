"""A bound's values at many rounds, and its tightest value over a range of them.

Nothing is assumed of how a bound moves with t. It is computed at every t, or interval arithmetic
encloses it.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.core.cell import Setting
from regretlab.core.parts import Choice
from regretlab.core.types import Array, Integers
from regretlab.study.anytime import work
from regretlab.study.anytime.arrays import for_arrays
from regretlab.study.anytime.rounds import Rounds
from regretlab.study.anytime.spans import Span
from regretlab.study.anytime.stand_in import Undecided, refusals_raised
from regretlab.study.bound_values import as_number, at_round, bound_of_runs, for_each_replicate
from regretlab.study.runs import Measurements, part_of

Entries = Callable[[str], Array]
"""Gives an entry of `runs` with a row for each replicate and a column for each round."""
_ONE_BY_ONE, _AT_ONCE, _SPANS = 128, 2**15, 4096
_TOO_SLOW = (
    "the bound had to be computed at each t; write it with arithmetic, roots, logarithms, min and"
    " max alone, or shorten the horizon"
)


class Formula:
    """The bound of one claim in one cell."""

    def __init__(self, claim: Choice, setting: Setting, runs: Measurements) -> None:
        self.claim, self.setting, self.runs, self.work = claim, setting, runs, work.Work()
        self.count = len(runs["regret"])
        self._sign, self._takes_spans = -1.0 if claim.claim.at_least else 1.0, True

    def at(self, rounds: Integers, entries: Entries | None = None) -> Array:
        """One row, or a row for each replicate if the bound reads the runs' `entries`."""
        entries = entries if self.claim.claim.reads_runs else None
        if len(rounds) * (self.count if entries else 1) > _ONE_BY_ONE and len(rounds) > 3:
            try:
                return self._as_array(rounds, entries)
            except Undecided:
                half = len(rounds) // 2
                halves = slice(half), slice(half, None)
                return np.hstack([self.at(rounds[one], _cut(entries, one)) for one in halves])
            except work.OutOfWork:
                raise
            except Exception:  # if the mistake is the user's, one of the calls below shows it
                pass
        return self.one_by_one(rounds, entries)

    def one_by_one(
        self, rounds: Integers, entries: Entries | None, check_rows: bool = False
    ) -> Array:
        """As `at`, from the user's function as it is. It can check that rows are not mixed."""
        claim, setting, times = self.claim, self.setting, rounds.astype(float).tolist()
        if entries is None or not claim.claim.reads_runs:
            self.work.spend(len(times) * work.FOR_A_CALL, _TOO_SLOW)
            values = [at_round(claim, setting, t) for t in times]
            if set(map(type, values)) != {float} or np.isnan(values).any():
                values = [as_number(claim, *pair) for pair in zip(values, times, strict=True)]
            return np.array([values])
        self.work.spend(len(times) * work.FOR_A_CALL_WITH_RUNS, _TOO_SLOW)
        columns = []
        for column, t in enumerate(times):
            then = part_of(self.runs, functools.partial(_columns, entries, column))
            if check_rows:
                columns.append(bound_of_runs(claim, then, self.count, t))
            else:
                columns.append(
                    for_each_replicate(claim, at_round(claim, setting, t, then), self.count)
                )
        return np.column_stack(columns)

    def _called(self, *given: Any) -> Any:
        with refusals_raised():
            return self._for_arrays(self.setting, *given, **self.claim.options)

    @functools.cached_property
    def _for_arrays(self) -> Any:
        return for_arrays(self.claim.definition.source)

    def _as_array(self, rounds: Integers, entries: Entries | None) -> Array:
        """Each pair of a replicate and a round is handed over as a replicate of its own."""
        rows = self.count if entries else 1
        t = np.tile(rounds.astype(float), rows)
        self.work.spend(len(t), _TOO_SLOW)

        def stacked(name: str) -> Any:
            assert entries is not None
            return Rounds(np.array(entries(name)).reshape(len(t), *entries(name).shape[2:]))

        returned = self._called(Rounds(t), *([part_of(self.runs, stacked)] if entries else []))
        returned = returned.values if isinstance(returned, Rounds) else float(returned)
        values = for_each_replicate(self.claim, returned, len(t)).reshape(rows, -1)
        # An array could mean something else to the function than its entries do.
        tried = [0, len(rounds) // 2, len(rounds) - 1]
        tried += [values.min(axis=0).argmin(), values.max(axis=0).argmax()]
        alone = self.one_by_one(rounds[tried], _cut(entries, tried))
        if not np.allclose(values[:, tried], alone, rtol=1e-11, atol=0) or np.isnan(values).any():
            raise ValueError("it computes something else on arrays")
        return values

    def tightest(self, first: Integers, last: Integers) -> Array:
        """For each range of rounds, a value that is at least as hard to meet as all within it."""
        return self._sign * self._least(first, last)

    def _least(self, first: Integers, last: Integers) -> Array:
        lengths = last - first + 1
        total = int(lengths.sum())
        if total <= _AT_ONCE:
            starts = lengths.cumsum() - lengths
            rounds = np.arange(total) + np.repeat(first - starts, lengths)
            return np.minimum.reduceat(self._sign * self.at(rounds)[0], starts)
        if self._takes_spans:
            self.work.spend(work.FOR_A_BLOCK, _TOO_SLOW)
            try:
                return self._enclosed(first, last)
            except Undecided:
                pass
            except Exception:
                self._takes_spans = False
        if not self._takes_spans:
            self.work.require(total, _TOO_SLOW)
        if half := len(first) // 2:
            halves = slice(half), slice(half, None)
            return np.concatenate([self._least(first[one], last[one]) for one in halves])
        middle = (first + last) // 2
        return np.minimum(self._least(first, middle), self._least(middle + 1, last))

    def _enclosed(self, first: Integers, last: Integers) -> Array:
        # Where t appears twice in a formula, short spans lose less.
        cuts = np.linspace(first, last, max(_SPANS // len(first), 1) + 1)
        span = Span.of(self._called(Span(cuts[:-1].ravel(), cuts[1:].ravel())))
        ends = -span.high if self._sign < 0 else span.low
        least = np.broadcast_to(ends, cuts[1:].size).reshape(-1, len(first)).min(axis=0)
        alone = self._sign * self.one_by_one(np.array([first[0], last[-1]]), None)[0]
        if np.isnan(least).any() or (least[[0, -1]] > alone + 1e-11 * np.abs(alone)).any():
            raise ValueError("it computes something else on spans")
        return least


def _columns(entries: Entries, columns: Any, name: str) -> Array:
    return entries(name)[:, columns]


def _cut(entries: Entries | None, columns: Any) -> Entries | None:
    return functools.partial(_columns, entries, columns) if entries else None
