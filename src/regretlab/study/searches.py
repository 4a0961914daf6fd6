"""Expands an experiment with free values: a search for each claim in each swept combination."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from regretlab.core.errors import InputError
from regretlab.core.families import Family
from regretlab.core.parts import Choice, Definition, written_out
from regretlab.core.text import exact
from regretlab.core.verdicts import Verdict
from regretlab.study.axes import typed_parts
from regretlab.study.dimensions import implied_dimension, require_dimension
from regretlab.study.free import FreePart
from regretlab.study.models import ExperimentModel
from regretlab.study.registry import Registry
from regretlab.study.template import AnyPart, Between, Place, Template

MAX_SEARCHES = 100


@dataclass(frozen=True)
class Search:
    """One claim to be tried in one template, and how its winner is to be judged."""

    template: Template
    claim: Choice
    typed_claim: dict[str, Any]
    """The claim's name and options as the config has them."""
    swept: list[str]
    """The labels of the values that set it apart from its experiment's other searches."""
    seed: int
    """The study's."""
    candidates: int | None
    replicates: int | None
    """For the winner. None leaves them to be planned, and 0 says that nothing is simulated."""

    @property
    def label(self) -> str:
        return ", ".join([self.claim.name, *self.swept, f"T={exact(self.template.horizon)}"])

    def definitions(self) -> Iterator[Definition]:
        """Those of its claim, the claim's monitors, and the parts that the config names."""
        yield self.claim.definition
        yield from self.claim.claim.monitors
        for part in self.template.samples.values():
            yield from part.definitions()

    @property
    def known_settings(self) -> dict[str, Any]:
        """Those settings of the winner that do not depend on what is found."""
        template = self.template
        known: dict[str, Any] = {key: part.settings for key, part in template.samples.items()}
        known |= {"dimension": template.keys["dimension"], "horizon": template.horizon}
        return {key: value for key, value in known.items() if not template.is_free(key)}


def is_search(model: ExperimentModel, axes: Mapping[str, list[Any]]) -> bool:
    """Whether the values of an experiment's keys leave anything free."""
    is_free = any(isinstance(one, FreePart | Between) for one in itertools.chain(*axes.values()))
    if model.search and not is_free:
        problem = "nothing is free to search over; write `any` or {between: [low, high]} somewhere"
        raise InputError(problem, "search")
    return is_free


def require_searchable(model: ExperimentModel, paired: list[tuple[Choice, Verdict]]) -> None:
    """Refuses what has no meaning in a search. `paired` has each claim's expected verdict."""
    if not paired:
        raise InputError("a search needs a claim to break", "claims")
    if model.faults:
        raise InputError("a search cannot plant faults; use another experiment", "faults")
    if len(model.replicates) > 1:
        raise InputError("a search judges its winner once, so give one number", "replicates")
    for claim, expected in paired:
        if claim.claim.form == "rate":
            problem = f"{claim.name} compares horizons, so it has no margin on a single instance"
            raise InputError(f"{problem}; search for a bound or a check of one cell", "claims")
        if expected not in ("holds", "violated"):
            problem = "a search breaks a claim or does not, so expect `violated` or `holds`"
            raise InputError(problem, "claims", "expect")


def searches_of(
    model: ExperimentModel,
    family: Family,
    axes: Mapping[str, list[Any]],
    labels: Mapping[str, list[str]],
    claims: list[Choice],
    registry: Registry,
    seed: int,
) -> list[Search]:
    """`axes` has the values of each key, and `labels` the words for each of them."""
    count = len(claims) * math.prod(map(len, axes.values()))
    if count > MAX_SEARCHES:
        raise InputError(f"its sweeps make {count:,} searches; the limit is {MAX_SEARCHES}")
    typed = typed_parts(model, family)
    candidates = model.search.candidates if model.search else None
    replicates = axes["replicates"][0] if model.simulate else 0
    searches = []
    for indices in itertools.product(*(range(len(values)) for values in axes.values())):
        place = dict(zip(axes, indices, strict=True))
        value = {key: axes[key][index] for key, index in place.items()}
        entries = {key: typed[key][place[key]] for key in family.part_keys}
        template = _template(family, entries, value, registry)
        swept = [labels[key][place[key]] for key in axes if len(axes[key]) > 1 and key != "horizon"]
        if not template.free:
            raise InputError(
                f"with {', '.join(swept)} nothing is free, though the rest of the sweep is a"
                " search; give the chosen instances an experiment of their own"
            )
        for claim, entry in zip(claims, model.claims, strict=True):
            options = written_out(entry)
            options.pop("expect", None)
            searches.append(Search(template, claim, options, swept, seed, candidates, replicates))
    return searches


def _template(
    family: Family, entries: dict[str, Any], value: Mapping[str, Any], registry: Registry
) -> Template:
    """`entries` has each part as it was typed, and `value` has every key as it was read."""
    free: dict[Place, Between | AnyPart] = {}
    samples: dict[str, Choice] = {}
    for key in family.part_keys:
        part = value[key]
        if isinstance(part, FreePart):
            free |= {(key, *place): kind for place, kind in part.free.items()}
            part = part.sample
        if part is not None:
            samples[key] = part
    horizon, confidence = value["horizon"], value["confidence"]
    dimension = value["dimension"] or implied_dimension(family, samples, horizon)
    if isinstance(dimension, Between):
        free["dimension",] = dimension
        require_dimension(family, int(dimension.high))
        dimension = {"between": [dimension.low, dimension.high]}
    else:
        require_dimension(family, dimension)
    keys = entries | {"dimension": dimension}
    return Template(
        family, keys, free, horizon, confidence.delta, confidence.tau, registry, samples=samples
    )
