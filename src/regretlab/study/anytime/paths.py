"""Tests that every replicate, or all but a few, stays within a bound at all prefixes together."""

import dataclasses
import math
from typing import Any

import numpy as np

from regretlab.core import evidence
from regretlab.core.cell import Setting
from regretlab.core.claim import Claim
from regretlab.core.text import exact
from regretlab.core.types import Array, Integers
from regretlab.study.anytime.tally import Block, Excess, Finding, Tally


class Paths(Tally):
    """For each replicate and end of the bracket, keeps the worst prefix and the first to cross."""

    def __init__(self, claim: Claim, setting: Setting, count: int) -> None:
        super().__init__(claim, setting, count)
        self.is_strict = claim.kind == "path" or not setting.is_random
        """Whether no replicate may cross. Without chance, a claim of any kind says that."""
        self.may_cross, self.crosses = np.full((2, count), math.inf)
        self.strains = np.full((count, 2), -math.inf)
        self.rounds, self.high, self.low, self.bounds = np.zeros((4, count, 2))

    def see(self, block: Block) -> None:
        some, rows = block.prefixes, np.arange(self.count)
        bounds = np.broadcast_to(block.bounds, some.high.shape)
        scale = np.where(block.bounds == 0, 1.0, np.abs(self.past(np.zeros(1), block.bounds)))
        for end, first in enumerate((self.may_cross, self.crosses)):
            excess = block.excess[end]
            if not end or excess is not block.excess.hard:
                worst = (excess / scale).argmax(axis=1)  # which finds any NaN
                strain = excess[rows, worst] / np.broadcast_to(scale, excess.shape)[rows, worst]
                crossing = self._first_crossing(some.rounds, excess, strain > 0)
            np.minimum(first, crossing, out=first)
            is_worse = (strain > self.strains[:, end]) | np.isnan(strain)
            place = rows[is_worse], worst[is_worse]
            self.strains[is_worse, end] = strain[is_worse]
            self.rounds[is_worse, end], self.bounds[is_worse, end] = (
                some.rounds[place[1]],
                bounds[place],
            )
            self.high[is_worse, end], self.low[is_worse, end] = some.high[place], some.low[place]

    def _first_crossing(self, rounds: Integers, excess: Array, crosses: Any) -> Array:
        first = np.full(self.count, math.inf)
        first[crosses] = rounds[(excess[crosses] > 0).argmax(axis=1)]
        return first

    def _until(self, crosses: Array) -> Array:
        """For each replicate, the round from which it no longer matters."""
        return np.full(self.count, crosses.min()) if self.is_strict else crosses

    def matters_until(self) -> float:
        return float(self._until(self.crosses).max())

    def wants_narrower(self, block: Block) -> Array:
        rounds, (hard, easy) = block.prefixes.rounds, block.excess
        here = self._first_crossing(rounds, easy, (easy > 0).any(axis=1))
        return (hard > 0) & (rounds < self._until(np.minimum(self.crosses, here))[:, None])

    def cannot_skip(self, after: Integers, excess: Excess, allowed: Array) -> Array:
        # Of a replicate that may cross already, only a sure crossing would be news.
        most = np.where(np.isfinite(self.may_cross)[:, None], excess.easy, excess.hard)
        matters = after + 1 < self._until(self.crosses)[:, None]
        return np.logical_or.reduce(matters & ~(most <= 0))

    def finding(self) -> Finding:
        high, low, at_least = self.high, self.low, self.claim.at_least
        p = 0.0 if self.is_strict else self.setting.failure_probability
        with evidence.about(evidence.Game(self.setting.is_random)):
            if self.is_strict:
                found = self._located(evidence.on_every_path(high, self.bounds, 0.0, low, at_least))
            else:  # the worst prefixes stand for all, as a replicate fails if any prefix does
                found = evidence.with_probability(high, self.bounds, p, low, at_least)
        first = np.sort(self.crosses)[min(math.floor(p * self.count), self.count - 1)]
        undecided = self.may_cross[self.may_cross < np.minimum(self.crosses, first)]
        return Finding(
            found,
            int(first) if found.wrong_side and math.isfinite(first) else None,
            int(undecided.min()) if len(undecided) else None,
        )

    def _located(self, found: evidence.Evidence) -> evidence.Evidence:
        is_shown = (self.high == found.statistic) | (self.low == found.statistic)
        rounds = self.rounds[is_shown & (self.bounds == found.bound)]
        if not len(rounds):
            return found
        t, measure = int(rounds.min()), found.measure if self.count > 1 else ""
        reason = f"at t = {exact(t)}, {found.reason}"
        return dataclasses.replace(found, prefix=t, reason=reason, measure=measure)
