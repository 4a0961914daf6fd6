"""Plays candidates and says how badly the claim does on them."""

import collections
import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from regretlab.core import evidence, seeds
from regretlab.core.cell import Setting
from regretlab.core.errors import InputError
from regretlab.core.evidence.game import strain_only
from regretlab.core.parts import Choice
from regretlab.core.types import Record
from regretlab.search.found import Progress
from regretlab.search.space import Candidate, Space
from regretlab.study.allowance import UNLIMITED, play_within
from regretlab.study.blame import blame
from regretlab.study.evaluate import assumptions, bound_at, evaluate, why_broken

Result = TypeVar("Result")
_WORST_SCORE = 1e12
"""Scores are cut off here on both sides. A candidate that does not count lies below."""
_EARLIER = 16
"""Growth is measured from a horizon that is this many times shorter."""


@dataclass(frozen=True)
class Heat:
    """The conditions under which candidates are compared. All meet the same random numbers."""

    horizon: int
    replicates: int
    seed: int
    looks_ahead: bool = False
    """Whether the score is the strain foreseen at the problem's horizon, not the one measured."""
    assumed_here: bool = False
    """Whether the assumptions are computed at this horizon, and not at the problem's."""

    def redrawn(self, purpose: object) -> "Heat":
        """The same with other random numbers."""
        return dataclasses.replace(self, seed=seeds.entropy(self.seed, {"for": purpose}))


class Refused(Exception):
    """A candidate does not count. `flaws` says how far it is from counting."""

    def __init__(self, reason: str, flaws: int = 100) -> None:
        super().__init__(reason)
        self.reason, self.flaws = reason, flaws


def counts(score: float) -> bool:
    """Whether a score is that of an admissible candidate."""
    return score >= -_WORST_SCORE


class Referee:
    """Scores the candidates of one search, and counts them."""

    def __init__(self, space: Space, planned: int, progress: Progress | None = None) -> None:
        self.space, self.problem = space, space.problem
        self.planned, self.progress = planned, progress
        self.tried, self.admissible = 0, 0
        self.obstacles: collections.Counter[str] = collections.Counter()
        self._unconditional = _without_assumptions(self.problem.claim)
        parts = (self.problem.claim, *self.problem.samples.values())
        self._definitions = [
            *(one for part in parts for one in part.definitions()),
            *self.problem.monitors,
        ]
        record = self.problem.claim.claim
        self._has_formula = record.form == "bound" and not any(
            (record.reads_runs, record.at_least, record.anytime, record.moving)
        )

    def score(self, make: Callable[[], Candidate], heat: Heat) -> float:
        """Higher is worse for the claim. Among those that do not count, fewer flaws are higher."""
        self.tried += 1
        if self.progress and self.tried % 50 == 0:
            self.progress(self.tried, self.planned)
        score = self._score(make, heat)
        self.admissible += counts(score)
        return score

    def rescore(self, candidate: Candidate, heat: Heat) -> float:
        """The score in another heat of a candidate that has been counted already."""
        return self._score(lambda: candidate, heat)

    def _score(self, make: Callable[[], Candidate], heat: Heat) -> float:
        try:
            return self.guarded(lambda: self.measure(make(), heat))
        except Refused as refusal:
            self.obstacles[refusal.reason] += 1
            return -_WORST_SCORE * (1 + refusal.flaws)

    def guarded(self, work: Callable[[], Result]) -> Result:
        """Turns a failure that another candidate may not have into `Refused`."""
        try:
            with np.errstate(all="ignore"):
                return work()
        except Refused:
            raise
        except Exception as error:
            try:
                with blame(self._definitions):
                    raise
            except InputError as located:
                if type(error).__module__.startswith("numba"):  # no candidate would compile
                    raise
                raise Refused(str(located)) from None
            except ArithmeticError:
                raise Refused(f"{type(error).__name__}: {error}") from None

    def measure(self, candidate: Candidate, heat: Heat) -> float:
        """The candidate's score. Raises Refused if it does not count."""
        here = self.setting(candidate, heat.horizon, heat.seed)
        is_last = heat.horizon == self.problem.horizon
        if is_last or (heat.assumed_here and not heat.looks_ahead):
            last = here
        else:
            last = self.setting(candidate, self.problem.horizon, heat.seed)
        self.require_assumptions(last)
        if heat.looks_ahead and not is_last:
            score = self._foreseen(candidate, here, last, heat)
        else:
            score = self._strain(here, heat.replicates)
        return float(min(max(score, -_WORST_SCORE), _WORST_SCORE))

    def setting(self, candidate: Candidate, horizon: int, seed: int) -> Setting:
        setting = self.space.cell(candidate, horizon, seed).setting()
        setting.validate()
        return setting

    def require_assumptions(self, setting: Setting) -> None:
        unmet = [one for one in assumptions(self.problem.claim, setting) if not one.met]
        if unmet:
            raise Refused(f"it assumes that {unmet[0].text}", len(unmet))

    def _runs(self, setting: Setting, replicates: int) -> Record:
        if self.problem.claim.claim.needs == "nothing":
            return {}
        return setting.scored(play_within(UNLIMITED, setting, range(replicates)))

    def _strain(self, setting: Setting, replicates: int) -> float:
        runs = self._runs(setting, replicates)
        with strain_only():
            found = evaluate(self._unconditional, [setting], [runs])
        if found.broken:
            raise Refused("the run is broken")
        if found.strain is None or math.isnan(found.strain):
            raise Refused("the claim measures no margin")
        if self.problem.claim.claim.form == "bound" and found.statistic == found.bound == 0:
            return 0.0  # a game in which nothing happens meets its bound exactly, but leads nowhere
        return found.strain

    def _regret(self, setting: Setting, replicates: int) -> float:
        runs = self._runs(setting, replicates)
        if why_broken(runs):
            raise Refused("the run is broken")
        return float(runs["regret_low"].mean())

    def _foreseen(self, candidate: Candidate, here: Setting, last: Setting, heat: Heat) -> float:
        """Carries the growth up to this horizon on to the last. It only ever ranks candidates."""
        measure = self._regret if self._has_formula else self._strain
        value = measure(here, heat.replicates)
        if value > 0:
            earlier = self.setting(candidate, max(1, heat.horizon // _EARLIER), heat.seed)
            before = measure(earlier, heat.replicates)
            growth = math.log(value / before, _EARLIER) if before > 0 else 1.0
            value *= (last.T / here.T) ** min(max(growth, -1.0), 1.0)
        if not self._has_formula:
            return value
        bound = bound_at(self._unconditional, last)
        assert bound is not None
        return evidence.strain_of(value, bound)


def _without_assumptions(claim: Choice) -> Choice:
    """At a cheap horizon a claim may fail to apply only because that horizon is short."""
    traits = {**claim.definition.traits, "assumes": ()}
    return dataclasses.replace(
        claim, definition=dataclasses.replace(claim.definition, traits=traits)
    )
