"""Covers every prefix of a game: by an envelope where that decides, and otherwise by a replay."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Iterator
from contextvars import ContextVar

import numpy as np

from regretlab.core.cell import Setting
from regretlab.core.context import holding
from regretlab.core.evidence.game import is_strain_only
from regretlab.core.parts import Choice
from regretlab.core.prefixes import Prefixes, Replay
from regretlab.core.text import exact
from regretlab.core.types import Array, Integers
from regretlab.core.verdicts import FALSE_ALARM
from regretlab.study.anytime.formula import Formula
from regretlab.study.anytime.means import Means
from regretlab.study.anytime.paths import Paths
from regretlab.study.anytime.tally import Block, Excess, Finding, Tally
from regretlab.study.anytime.work import FOR_A_BLOCK, OutOfWork
from regretlab.study.brackets import without_rounding
from regretlab.study.runs import Measurements, NotMeasured

Gap = tuple[int, int]
"""The rounds strictly between two whose regret has been seen."""
_SAMPLES, _FINER = 2**14, 16
"""Where a replay can skip, it first looks at so many rounds, and then at so many times more."""
_GAPS_IN_A_BLOCK = 80
_TOO_LONG = "too many rounds had to be played again; shorten the horizon, or run fewer replicates"
_is_sample = ContextVar("is_sample", default=False)


class _Uncovered(Exception):
    """Its text says why some prefixes cannot be checked, and what would help."""


@contextlib.contextmanager
def on_a_sample() -> Iterator[None]:
    """Says that the runs inside are only the start of a game, so that none is played again."""
    with holding(_is_sample, True):
        yield


class Cover:
    """The test of one claim in one cell. `marks` has the prefixes that end at the checkpoints."""

    def __init__(self, claim: Choice, setting: Setting, runs: Measurements, marks: Prefixes):
        self.claim, self.setting, self.runs, self.marks = claim.claim, setting, runs, marks
        self.count, self.formula = len(marks.high), Formula(claim, setting, runs)
        self.names: list[str] = []
        """The entries of `runs` that the bound has read, apart from the regret."""
        self.tally: Tally = (
            Means(self.claim, setting, self.count, self.formula.work)
            if self.claim.kind == "expectation" and setting.is_random
            else Paths(self.claim, setting, self.count)
        )
        entries = functools.partial(self._entry, marks)
        self.bounds = self.formula.one_by_one(marks.rounds, entries, check_rows=True)
        """At the checkpoints."""

    def finding(self) -> Finding:
        """Where only a strain or a sample is wanted, it rests on the checkpoints alone."""
        self.tally.see(self.tally.block(self.marks, self.bounds))
        if is_strain_only() or _is_sample.get():
            return self.tally.finding()
        try:
            self._close(self._gaps(self.marks))
        except OutOfWork as obstacle:
            return _explained(self.tally.finding(), f"it is past the limit of work, as {obstacle}")
        except _Uncovered as obstacle:
            return _explained(self.tally.finding(), str(obstacle))
        return _explained(self.tally.finding(), None)

    def _start_replay(self) -> Replay:
        replay = self.setting.replay(self.runs, range(self.count), self.names)
        if replay is None:
            raise _Uncovered(
                f"the {self.setting.name} family cannot play a game again; leave out `anytime`, and"
                " sweep the horizon"
            )
        self.replay = replay
        return replay

    def _entry(self, some: Prefixes, name: str) -> Array:
        """An entry of `runs` as it was after each of these rounds."""
        if name in ("regret", "regret_low"):
            return some.high if name == "regret" else some.low
        if name not in some.entries:
            at_the_end = self.runs[name]  # an unknown name has its own message
            if self.setting.path_to(name) is None:
                raise NotMeasured(
                    f"`{name}` is measured only at the end of a game, so a bound for every prefix"
                    " cannot read it; leave out `anytime`, and sweep the horizon"
                )
            if _is_sample.get():
                return np.repeat(at_the_end[:, None], len(some.rounds), axis=1)
            self.names.append(name)
            some.entries.update(self._start_replay().at(some.rounds).entries)
        return some.entries[name]

    def _gaps(self, some: Prefixes) -> list[Gap]:
        """Those between these prefixes that could change the finding."""
        after, before = some.rounds[:-1], some.rounds[1:]
        columns = np.flatnonzero((before - after > 1) & (after < self.tally.matters_until()))
        if len(columns) and some.envelope is not None and not self.claim.reads_runs:
            tightest = self.formula.tightest(after[columns] + 1, before[columns] - 1)
            allowed = self.tally.allowed(tightest)
            furthest = some.envelope.least if self.claim.at_least else some.envelope.most
            hard = self.tally.past(without_rounding(furthest[:, columns], after[columns]), allowed)
            widths = some.high - some.low
            easy = hard - np.minimum(widths[:, columns], widths[:, columns + 1])
            columns = columns[self.tally.cannot_skip(after[columns], Excess(hard, easy), allowed)]
        parts = np.array_split(columns, min(len(columns), _GAPS_IN_A_BLOCK)) if len(columns) else []
        return [(int(after[part[0]]), int(before[part[-1]])) for part in parts]

    def _close(self, gaps: list[Gap]) -> None:
        """Each replay looks more closely at the gaps that the one before has left."""
        samples, length_before = _SAMPLES, math.inf
        while gaps := _joined(gaps, self.tally.matters_until()):
            self._start_replay()
            length, stride = sum(before - after for after, before in gaps), 1
            if self.replay.skips and not self.claim.reads_runs:
                samples *= _FINER if length > length_before / _FINER else 1
                stride, length_before = length // samples, length
                stride = stride if stride >= _FINER else 1
            left: list[Gap] = []
            for after, before in gaps:
                for rounds in self.replay.blocks(after, before, stride):
                    if rounds[0] >= self.tally.matters_until():
                        break
                    some = self._seen(rounds)
                    if stride > 1:
                        left[-1:] = _joined(left[-1:] + self._gaps(some), math.inf)
            gaps = left

    def _seen(self, rounds: Integers) -> Prefixes:
        self.formula.work.spend(max(self.count * len(rounds), FOR_A_BLOCK), _TOO_LONG)
        block = self._block(self.replay.at(rounds), None)
        while block.prefixes.low is not block.prefixes.high:
            narrower = self.replay.narrowed(self.tally.wants_narrower(block))
            if narrower is None:
                break
            block = self._block(narrower, block)
        self._require_same_games(block.prefixes)
        self.tally.see(block)
        return block.prefixes

    def _block(self, some: Prefixes, before: Block | None) -> Block:
        high = without_rounding(some.high, some.rounds)
        low = high if some.low is some.high else without_rounding(some.low, some.rounds)
        some = dataclasses.replace(some, high=high, low=low)
        if before is None or self.claim.reads_runs:
            self._values = self.formula.at(some.rounds, functools.partial(self._entry, some))
        return self.tally.block(some, self._values)

    def _require_same_games(self, some: Prefixes) -> None:
        here = np.minimum(some.rounds.searchsorted(self.marks.rounds), len(some.rounds) - 1)
        shared = np.flatnonzero(some.rounds[here] == self.marks.rounds)
        high, low = self.marks.high[:, shared], self.marks.low[:, shared]
        apart = np.maximum(some.low[:, here[shared]] - high, low - some.high[:, here[shared]])
        if not (apart <= 1e-6 * np.abs(high) + 1e-9 * self.marks.rounds[shared]).all():
            raise _Uncovered(
                "the games went otherwise when they were played again, as they may on another kind"
                " of CPU; simulate them here, with `regretlab run -- --forceall`"
            )


def _joined(gaps: list[Gap], until: float) -> list[Gap]:
    """Those that begin before a round, with neighbours made one."""
    joined: list[Gap] = []
    for after, before in gaps:
        if after + 1 < until:
            is_next = bool(joined) and joined[-1][1] == after
            joined.append((joined.pop()[0] if is_next else after, before))
    return joined


def _explained(finding: Finding, obstacle: str | None) -> Finding:
    """With a reason that says what was covered. What was not gives no support."""
    found, first, in_bracket = finding
    notes = []
    if obstacle:
        notes.append(f"not every prefix was checked: {obstacle}")
        needed = None if found.supported else found.needed
        found = dataclasses.replace(found, supported=False, needed=needed)
    if in_bracket and not found.supported and in_bracket < (first or math.inf):
        notes.append(
            f"at t = {exact(in_bracket)} the bound lies inside the comparator's bracket, which is"
            " exact for linear losses"
        )
    if first is not None:
        verb = "is on the wrong side" if found.p_value > FALSE_ALARM else "fails"
        notes.append(f"the first {'found ' if notes else ''}that {verb} is t = {exact(first)}")
    elif not notes:
        notes.append("every prefix was checked")
    reason = "; ".join([found.reason, *notes])
    return finding._replace(evidence=dataclasses.replace(found, reason=reason))
