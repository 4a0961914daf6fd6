"""What a search is asked: one claim, and the class of instances in which to try it."""

import dataclasses
from dataclasses import dataclass

from regretlab.core import seeds
from regretlab.core.cell import Cell
from regretlab.core.parts import Choice, Definition
from regretlab.study.searches import Search
from regretlab.study.template import Template, Values


@dataclass(frozen=True, eq=False)
class Problem(Template):
    """A template, with the claim whose strain is to be maximised at its horizon.

    Example:
        cell = problem.cell({("loss",): "linear", ("dimension",): 3}, horizon=1000)
    """

    claim: Choice
    """A bound or a check of one cell. It is never a rate."""
    seed: int
    """For the optimisers and the candidates' games. It is not the study's own, with which the
    winner is judged, so no candidate ever meets the random numbers of that verdict."""
    candidates: int | None = None
    """How many to try. None leaves it to the engine."""

    @classmethod
    def of(cls, search: Search) -> "Problem":
        """The problem of one of an experiment's `searches`."""
        seed, candidates = seed_for_searching(search.seed), search.candidates
        return cls(**vars(search.template), claim=search.claim, seed=seed, candidates=candidates)

    @property
    def monitors(self) -> tuple[Definition, ...]:
        """Those that the claim lists."""
        return tuple(sorted(self.claim.claim.monitors, key=lambda one: (one.name, one.home)))

    def cell(self, values: Values, horizon: int | None = None) -> Cell:
        """The ordinary cell that has these values in the free places.

        Args:
            values: One for each place in `free`. A part may be a config's entry or a `Choice`.
            horizon: Default: the problem's own.
        """
        cell = self.bare_cell(values, horizon or self.horizon, self.seed)
        return dataclasses.replace(cell, monitors=cell.family.monitors_for([self.claim]))


def seed_for_searching(study_seed: int) -> int:
    """A problem's seed, whose random numbers are independent of those of `study_seed`."""
    return seeds.entropy(study_seed, {"purpose": "search"})
