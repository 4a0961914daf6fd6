"""Expands an experiment's sweeps into cells, and pairs them with claims and faults."""

import dataclasses
import itertools
import math
from dataclasses import dataclass
from typing import Any

from regretlab.core.cell import Cell
from regretlab.core.errors import InputError, under
from regretlab.core.parts import Choice, Definition
from regretlab.core.text import exact
from regretlab.core.verdicts import Verdict
from regretlab.study.axes import NUMBER_KEYS, axis_labels, family_and_axes, sample_learner
from regretlab.study.dimensions import implied_dimension, require_dimension
from regretlab.study.models import MAX_CELLS, ExperimentModel
from regretlab.study.pairing import claims_of, faults_of, named_apart, places_for
from regretlab.study.registry import Registry
from regretlab.study.replicates import planned_replicates
from regretlab.study.searches import Search, is_search, require_searchable, searches_of


@dataclass(frozen=True)
class Entry:
    """A cell in its experiment. Cells of one `series` differ only in their horizon."""

    cell: Cell
    replicates: int
    label: str
    series: str


@dataclass(frozen=True)
class Experiment:
    """An experiment's cells, and its claims with the `verdicts` that are expected of them."""

    entries: list[Entry]
    claims: list[Choice]
    verdicts: list[Verdict]
    section: str | None
    about: str
    draw: bool
    searches: list[Search] = dataclasses.field(default_factory=list)
    """An experiment that has these has no `entries`: its cells are the instances to be found."""

    @property
    def expected(self) -> dict[str, Verdict]:
        """The expected verdict for each claim's name."""
        return dict(zip([claim.name for claim in self.claims], self.verdicts, strict=True))

    def among(self, claims: list[Definition]) -> "Experiment":
        """This experiment, with its claims named apart from all the `claims` of its study."""
        named = {one: named_apart(one, claims) for one in self.claims}
        searches = [dataclasses.replace(one, claim=named[one.claim]) for one in self.searches]
        return dataclasses.replace(self, claims=list(named.values()), searches=searches)

    def settings(self) -> list[dict[str, Any]]:
        """Each cell's settings, as far as they are known before any search."""
        chosen = [entry.cell.settings for entry in self.entries]
        return chosen + [search.known_settings for search in self.searches]

    def series(self) -> list[list[Entry]]:
        """The cells in groups that differ only in their horizon, the shortest first."""
        groups: dict[tuple[str, Definition | None], list[Entry]] = {}
        for entry in sorted(self.entries, key=lambda entry: entry.cell.horizon):
            groups.setdefault((entry.series, entry.cell.fault), []).append(entry)
        return list(groups.values())

    def count_checks(self) -> int:
        """How many verdicts it gives: one for each series from a rate, and else for each cell."""
        if self.searches:
            return len(self.searches)
        rates = sum(choice.claim.form == "rate" for choice in self.claims)
        return rates * len(self.series()) + (len(self.claims) - rates) * len(self.entries)


def count_cells(model: ExperimentModel) -> int:
    """The most cells that an experiment's sweeps and faults can make."""
    keys = ("learner", "loss", *model.family_parts, *NUMBER_KEYS)
    return math.prod(len(getattr(model, key)) or 1 for key in keys) * (1 + len(model.faults))


def expand(model: ExperimentModel, registry: Registry, seed: int) -> Experiment:
    """The experiment that `model` describes, with its names looked up in the `registry`."""
    most_cells = count_cells(model)
    if most_cells > MAX_CELLS:
        raise InputError(f"its sweeps make {most_cells:,} cells; the limit is {MAX_CELLS:,}")
    family, axes = family_and_axes(model, registry)
    learners = [sample_learner(one) for one in axes["learner"]]
    with under("claims"):
        paired = claims_of(model, registry, learners)
    with under("faults"):
        faults = faults_of(model, registry, learners)
    claims, verdicts = [claim for claim, _ in paired], [verdict for _, verdict in paired]
    labels = {key: axis_labels(family, key, values) for key, values in axes.items()}
    if is_search(model, axes):
        require_searchable(model, paired)
        searches = searches_of(model, family, axes, labels, claims, registry, seed)
        return Experiment([], claims, verdicts, model.section, model.about, model.draw, searches)
    entries = []
    for indices in itertools.product(*(range(len(values)) for values in axes.values())):
        place = dict(zip(axes, indices, strict=True))
        value = {key: axes[key][index] for key, index in place.items()}
        parts = {key: value[key] for key in family.part_keys}
        d = value["dimension"] or implied_dimension(family, parts, value["horizon"])
        require_dimension(family, d)
        delta, tau = value["confidence"].delta, value["confidence"].tau
        setting = family.setting_for(parts)
        cell = Cell(
            setting,
            parts,
            d,
            value["horizon"],
            seed,
            delta,
            tau,
            setting.monitors_for(claims),
            defaults=family.defaults,
            keeps_envelope=any(one.claim.anytime and not one.claim.reads_runs for one in claims),
        )
        swept = [
            labels[key][index]
            for key, index in place.items()
            if len(axes[key]) > 1 and key not in ("dimension", "horizon")
        ]
        series = ", ".join([*swept, f"{setting.dimension_symbol}={d}"])
        replicates = 0
        if model.simulate:
            replicates = value["replicates"] or planned_replicates(cell, claims, most_cells)
        entries.append(Entry(cell, replicates, f"{series}, T={exact(cell.horizon)}", series))
    faulted = _with_faults(entries, faults, claims, model)
    return Experiment(entries + faulted, claims, verdicts, model.section, model.about, model.draw)


def _with_faults(
    entries: list[Entry], faults: list[Definition], claims: list[Choice], model: ExperimentModel
) -> list[Entry]:
    """A copy of each entry for each fault that can be planted in it."""
    faulted = []
    by_cell = {entry.cell: entry for entry in entries}
    for fault in faults:
        for entry in (by_cell[cell] for cell in places_for(fault, list(by_cell))):
            cell, replicates = dataclasses.replace(entry.cell, fault=fault), entry.replicates
            if replicates == 1 and not model.replicates:  # a fault may bring chance into the game
                replicates = planned_replicates(cell, claims, count_cells(model))
            faulted.append(dataclasses.replace(entry, cell=cell, replicates=replicates))
    return faulted
