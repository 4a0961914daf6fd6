"""What the tests of paths and of means share: they see the prefixes a block at a time."""

import abc
from typing import NamedTuple

import numpy as np

from regretlab.core.cell import Setting
from regretlab.core.claim import Claim
from regretlab.core.evidence import ROUNDING, Evidence
from regretlab.core.prefixes import Prefixes
from regretlab.core.types import Array, Integers

_HUGE = 1e100
"""Stands in for an infinite bound, so that differences and their squares stay numbers."""


class Excess(NamedTuple):
    """By how much the regret is past its bound, with a row for each replicate.

    `hard` is for the end of the bracket that is harder on the claim, and `easy` for the other.
    """

    hard: Array
    easy: Array


class Block(NamedTuple):
    """Some prefixes against their `bounds`, which allow for rounding."""

    prefixes: Prefixes
    bounds: Array
    excess: Excess


class Finding(NamedTuple):
    """The evidence on a claim, and the first round at which it is against it."""

    evidence: Evidence
    first_failing: int | None
    in_bracket: int | None = None
    """A round at which only the width of the comparator's bracket keeps it from being decided."""


class Tally(abc.ABC):
    """Keeps, in constant memory, what decides a claim about all the prefixes that it has seen."""

    def __init__(self, claim: Claim, setting: Setting, count: int) -> None:
        self.claim, self.setting, self.count = claim, setting, count
        self.sign = -1.0 if claim.at_least else 1.0

    def allowed(self, bounds: Array) -> Array:
        """In the first rounds a bound is often attained exactly, and rounding must not decide."""
        return bounds * (1 + self.sign * ROUNDING * np.sign(bounds))

    def past(self, regret: Array, allowed: Array) -> Array:
        limit = np.clip(allowed, -_HUGE, _HUGE)
        return limit - regret if self.claim.at_least else regret - limit

    def block(self, prefixes: Prefixes, bounds: Array) -> Block:
        allowed = self.allowed(bounds)
        high = self.past(prefixes.high, allowed)
        low = high if prefixes.low is prefixes.high else self.past(prefixes.low, allowed)
        return Block(prefixes, allowed, Excess(*((low, high) if self.sign < 0 else (high, low))))

    @abc.abstractmethod
    def see(self, block: Block) -> None:
        """Takes in these prefixes. They may come in any order, and more than once."""

    @abc.abstractmethod
    def wants_narrower(self, block: Block) -> Array:
        """Where the width of a bracket could matter to the finding."""

    @abc.abstractmethod
    def cannot_skip(self, after: Integers, excess: Excess, allowed: Array) -> Array:
        """Which gaps could change the finding, given the most that their excess can be.

        Each begins `after` a round, and has no bound that is tighter than `allowed`.
        """

    @abc.abstractmethod
    def matters_until(self) -> float:
        """No prefix from this round on can change the verdict, or which one fails first."""

    @abc.abstractmethod
    def finding(self) -> Finding: ...
