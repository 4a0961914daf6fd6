"""Makes ordinary experiments of a search's instances: of its winner, and of examples to try out."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

from regretlab.core.errors import InputError
from regretlab.core.parts import REQUIRED
from regretlab.core.text import exact
from regretlab.study.experiment import Entry, Experiment, expand
from regretlab.study.models import ExperimentModel
from regretlab.study.replicates import STEPS_IN_A_CELL, USUAL
from regretlab.study.searches import Search
from regretlab.study.settings import checked_setting
from regretlab.study.template import Between, Template

Keys = dict[str, Any]
_MOST_STEPS = USUAL * STEPS_IN_A_CELL


def config_of(search: Search, keys: Keys) -> Keys:
    """The experiment that a user would write to judge the instance with these `keys`."""
    template = search.template
    config = keys | {
        "horizon": template.horizon,
        "confidence": {"delta": template.delta, "tau": template.tau},
    }
    if search.replicates == 0:
        config["simulate"] = False
    elif search.replicates:
        config["replicates"] = search.replicates
    return config | {"claims": [search.typed_claim]}


def experiment_of(search: Search, keys: Keys) -> Experiment:
    """That experiment, read like any other. So it has the study's seed, and not the search's."""
    model = ExperimentModel.checked(config_of(search, keys))
    return expand(model, search.template.registry, search.seed)


def fewest_to_refute(search: Search, level: float) -> int | None:
    """How many replicates refute the claim if each fails it. A claim about a mean has no such
    number."""
    claim, template = search.claim.claim, search.template
    if claim.kind == "path":
        return 1
    if claim.kind == "whp" and claim.form == "bound":
        # A hair more, so that a tie such as 0.1^3 against 0.001 is not left to rounding.
        return math.ceil(math.log(level) / math.log(template.delta + template.tau) + 1e-6)
    return None


def entry_of(search: Search, keys: Keys, fewest: int | None) -> Entry:
    """The cell of an instance. Very long games get fewer replicates, but at least `fewest`."""
    [entry] = experiment_of(search, keys).entries
    replicates = entry.replicates
    if search.replicates is None and fewest:
        affordable = int(_MOST_STEPS / max(checked_setting(entry.cell).steps(), 1))
        replicates = min(replicates, max(fewest, affordable))
    series = ", ".join([f"worst for {search.claim.name}", *search.swept, entry.series])
    label = f"{series}, T={exact(entry.cell.horizon)}"
    return dataclasses.replace(entry, replicates=replicates, label=label, series=series)


def examples(search: Search) -> list[Keys]:
    """Valid instances from the ends and the middle of every range, for trials and estimates.

    Raises InputError, with the first reason, if there is none.
    """
    found, errors = [], []
    for position in _positions(search.template):
        for keys in _instances_at(search.template, position):
            try:
                checked_setting(experiment_of(search, keys).entries[0].cell)
            except InputError as error:
                errors.append(error)
            else:
                found.append(keys)
                break
    if not found:
        raise errors[0]
    return found


def stand_ins(search: Search) -> Iterator[Keys]:
    """All the instances from which `examples` chooses. Some may not be valid."""
    for position in _positions(search.template):
        yield from _instances_at(search.template, position)


def _positions(template: Template) -> tuple[float, ...]:
    has_ranges = any(isinstance(kind, Between) for kind in template.free.values())
    return (0.5, 0, 1) if has_ranges else (0.5,)


def _instances_at(template: Template, position: float) -> Iterator[Keys]:
    """`any` gets the key's default, and for the loss each built-in one in turn."""
    family = template.family
    losses = [
        one.name
        for one in template.registry.parts("loss", family.name)
        if one.is_built_in and all(default is not REQUIRED for _, default in one.options.values())
    ]
    for loss in [None] if "loss" in template.samples else losses:
        usual = family.defaults | {"loss": loss}
        yield template.filled(
            {
                place: _at(kind, position) if isinstance(kind, Between) else usual[str(place[0])]
                for place, kind in template.free.items()
            }
        )


def _at(between: Between, position: float) -> float:
    value = (1 - position) * between.low + position * between.high
    return round(value) if between.whole else value
