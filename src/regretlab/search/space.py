"""The instances of a problem, and how an optimiser's numbers become one of them."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretlab.core.errors import InputError, under
from regretlab.core.instances import Form, Frame, Genes, Instances, Phases
from regretlab.core.parts import Choice
from regretlab.core.types import Array
from regretlab.jit.tryouts import Stage, Tryout
from regretlab.search.problem import Problem
from regretlab.study.template import AnyPart, Between, Place

_MOST_KERNELS = 6
_WIDE_RANGE = 10
"""A positive range whose ends differ by more than this factor is searched on a log scale."""


@dataclass(frozen=True)
class Candidate:
    """One instance. It means a game at any horizon."""

    numbers: Mapping[Place, float]
    """A value for each `between`."""
    phases: Phases | None
    """None if no key is `any`."""


def number_in(between: Between, gene: float) -> float:
    """The value that a gene in [0, 1] stands for."""
    # Each whole number, the ends too, gets the interval that rounds to it.
    margin = 0.5 if between.whole else 0.0
    low, high = between.low - margin, between.high + margin
    if between.low > 0 and between.high > _WIDE_RANGE * between.low:
        value = low ** (1 - gene) * high**gene
    else:
        value = low * (1 - gene) + high * gene
    value = min(max(value, between.low), between.high)
    return math.floor(value + 0.5) if between.whole else float(value)


def _spread(low: int, high: int) -> list[int]:
    if high - low < _MOST_KERNELS:
        return list(range(low, high + 1))
    return sorted({round(d) for d in np.geomspace(low, high, _MOST_KERNELS).tolist()})


class Space:
    """All that a problem leaves free. A form is known by its place in `sizes`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.stage = problem, Stage()
        self.ranges = {at: one for at, one in problem.free.items() if isinstance(one, Between)}
        self.any_keys = tuple(
            str(place[0]) for place, one in problem.free.items() if isinstance(one, AnyPart)
        )
        dimensions = self.ranges.get(("dimension",))
        most = int(dimensions.high) if dimensions else problem.keys["dimension"]
        kind = problem.family.instances
        for key in self.any_keys:
            if not kind or key not in kind.keys:
                raise InputError(f"the {problem.family.name} family has no `any` for this key", key)
        self.instances: Instances | None = kind(self.any_keys, most) if kind else None
        self.dimensions: list[int] = []
        """If the dimension is free and each has its own kernel, the few that are tried."""
        shares = self.instances and self.instances.shares_kernels(
            problem.samples, bool(problem.monitors)
        )
        if dimensions and not shares:
            self.dimensions = _spread(int(dimensions.low), most)
        self._forms: list[Form] = self.instances.forms() if self.instances and self.any_keys else []
        self._part = functools.lru_cache(maxsize=256)(self._chosen_part)
        self._defaults = problem.family.defaults
        self._places = {
            key: [place for place in self.ranges if place[0] == key]
            for key in problem.family.part_keys
            if key not in self.any_keys
        }
        self.sizes = [self._size(form) for form in range(len(self._forms) or 1)]
        """How many genes each form takes."""

    def _size(self, form: int) -> int:
        genes = Genes()
        self._decoded(form, genes, self.problem.horizon)
        return max(1, genes.taken)  # a form with nothing to choose gets a gene that does nothing

    def candidate(self, form: int, genes: Array, horizon: int) -> Candidate:
        """The instance of this form, with its lengths measured against `horizon`."""
        return self._decoded(form, Genes(genes.tolist()), horizon)

    def _decoded(self, form: int, genes: Genes, horizon: int) -> Candidate:
        numbers = {place: number_in(one, genes.take()) for place, one in self.ranges.items()}
        if self.dimensions:
            wanted = numbers["dimension",]
            numbers["dimension",] = min(self.dimensions, key=lambda d: abs(math.log(d / wanted)))
        if not self._forms:
            return Candidate(numbers, None)
        return Candidate(numbers, self._forms[form](genes, self.frame(numbers, horizon)))

    def frame(self, numbers: Mapping[Place, float], horizon: int) -> Frame:
        """The dimension, and the parts that are not `any`."""
        parts = {
            key: self._part(key, tuple(numbers[place] for place in places))
            for key, places in self._places.items()
        }
        dimension = numbers.get(("dimension",), self.problem.keys["dimension"])
        return Frame(parts, int(dimension), horizon)

    def _chosen_part(self, key: str, numbers: tuple[float, ...]) -> Choice:
        problem = self.problem
        values = dict.fromkeys(problem.free) | dict(zip(self._places[key], numbers, strict=True))
        with under(key):
            return problem.registry.choose(key, problem.family.name, problem.filled(values)[key])

    def _any_parts(self, candidate: Candidate) -> dict[str, Choice]:
        return self.instances.parts(candidate.phases) if self.instances and candidate.phases else {}

    def cell(self, candidate: Candidate, horizon: int, seed: int) -> Tryout:
        """The candidate's game, set up for speed."""
        problem, frame = self.problem, self.frame(candidate.numbers, horizon)
        parts = {**frame.parts, **self._any_parts(candidate)}
        usual = self.instances.setting if self.instances else problem.family.setting
        setting = problem.family.special_setting(parts) or usual
        return Tryout(
            setting,
            parts,
            frame.dimension,
            horizon,
            seed,
            problem.delta,
            problem.tau,
            setting.monitors_for([problem.claim]),
            defaults=self._defaults,
            stage=self.stage,
        )

    def values(self, candidate: Candidate) -> dict[Place, Any]:
        """What a config would have in each free place."""
        parts = self._any_parts(candidate)
        return {**candidate.numbers, **{(key,): _as_typed(part) for key, part in parts.items()}}


def _as_typed(value: Any) -> Any:
    if isinstance(value, Choice):
        options = {name: _as_typed(value.options[name]) for name in value.typed}
        return {"name": value.name} | options if options else value.name
    if isinstance(value, list | tuple):
        return [_as_typed(item) for item in value]
    return float(value) if isinstance(value, float) else value
