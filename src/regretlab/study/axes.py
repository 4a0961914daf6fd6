"""Finds an experiment's family, and reads the values that each of its keys sweeps."""

import json
from typing import Any

from regretlab.core.errors import InputError, under
from regretlab.core.families import Family, families
from regretlab.core.parts import Choice
from regretlab.study.free import FreePart, is_any, read_part, whole_range
from regretlab.study.models import ExperimentModel
from regretlab.study.registry import ANY, Registry

NUMBER_KEYS = ("dimension", "confidence", "replicates", "horizon")


def typed_parts(model: ExperimentModel, family: Family) -> dict[str, list[Any]]:
    """The entries under each key that takes parts, as the config has them or by default."""
    defaults = {name: [default] for name, default in family.defaults.items()}
    return defaults | model.family_parts | {"learner": model.learner, "loss": model.loss}


def sample_learner(learner: Choice | FreePart) -> Choice:
    """The learner, with any free option at its lower end."""
    sample = learner.sample if isinstance(learner, FreePart) else learner
    if sample is None:
        raise InputError("a search needs one learner, though its options may be free", "learner")
    return sample


def _families_of(registry: Registry, role: str, entry: Any) -> list[str]:
    """The families that have the part which this entry names. A user's own part hides the rest."""
    if isinstance(entry, Choice):
        return [entry.definition.family]
    found = registry.called(role, entry.get("name") if isinstance(entry, dict) else entry)
    if not found and is_any(entry) and role != "learner":
        return [name for name in families() if entry in (ANY, f"{name}/{ANY}")]
    users = [one for one in found if not one.is_built_in]
    return sorted({one.family for one in users or found})


def family_and_axes(
    model: ExperimentModel, registry: Registry
) -> tuple[Family, dict[str, list[Any]]]:
    """The learner decides the family. Where several have such a learner, the other parts do."""
    candidates = _families_of(registry, "learner", model.learner[0])
    if not candidates:
        with under("learner"):
            registry.choose("learner", None, model.learner[0])  # which says what is wrong
    with_the_loss = _families_of(registry, "loss", model.loss[0])
    candidates = [name for name in candidates if name in with_the_loss] or candidates
    fitting, errors = {}, {}
    for name in candidates:
        try:
            fitting[name] = _axes(model, registry, families()[name])
        except InputError as error:
            errors[name] = error
    if not fitting:
        raise _of_every_family(errors)
    if len(fitting) > 1:
        names = " or ".join(_qualified(axes["loss"][0], name) for name, axes in fitting.items())
        raise InputError(f"the {' and '.join(fitting)} families both fit; write {names}", "loss")
    [(name, axes)] = fitting.items()
    return families()[name], axes


def _of_every_family(errors: dict[str, InputError]) -> InputError:
    """Why none of the families with this learner fits. Nobody knows which of them was meant."""
    if len(set(map(str, errors.values()))) == 1:
        return next(iter(errors.values()))
    reasons = "".join(f"\n  in the {name} family, {error}" for name, error in errors.items())
    return InputError(f"it fits none of the families that have its learner:{reasons}")


def _qualified(part: Choice | FreePart, family: str) -> str:
    sample = part.sample if isinstance(part, FreePart) else part
    return sample.definition.qualified_name if sample else f"{family}/{ANY}"


def _axes(model: ExperimentModel, registry: Registry, family: Family) -> dict[str, list[Any]]:
    """The values of each key, in the order of the sweep. A number that is left out is None."""
    axes: dict[str, list[Any]] = {}
    given = typed_parts(model, family)
    for key in family.part_keys:
        with under(key):
            axes[key] = [read_part(registry, key, family.name, entry) for entry in given[key]]
            _refuse_repeats([choice.spec for choice in axes[key]])
    for key in model.family_parts:
        if key not in family.keys:
            learner = sample_learner(axes["learner"][0]).name
            raise InputError(
                f"{learner} plays in the {family.name} family, which has no {key}", key
            )
    for key in NUMBER_KEYS:
        axes[key] = getattr(model, key) or [None]
        with under(key):
            _refuse_repeats(axes[key])
    with under("dimension"):
        typed = axes["dimension"]
        axes["dimension"] = [whole_range(one) if isinstance(one, dict) else one for one in typed]
    return axes


def _refuse_repeats(values: list[Any]) -> None:
    seen = set()
    for number, value in enumerate(values, start=1):
        text = json.dumps(value, default=repr)
        if text in seen:
            raise InputError(f"entry {number} repeats an earlier one")
        seen.add(text)


def axis_labels(family: Family, key: str, values: list[Any]) -> list[str]:
    """The words for each value of a key, as a cell's label has them."""
    if key == "confidence":
        return [f"delta={value.delta!r}, tau={value.tau!r}" for value in values]
    if key in NUMBER_KEYS:
        return [f"{key}={value}" for value in values]
    is_named = key in family.keys and family.keys[key].named_in_labels
    labels = [f"{key}={one.label}" if is_named else one.label for one in values]
    # Labels round and abridge, so two different entries can read alike.
    return [
        f"{text} #{number}" if labels.count(text) > 1 else text
        for number, text in enumerate(labels, start=1)
    ]
