"""Named parts (learners, losses, claims and so on), and a part with its options chosen."""

import dataclasses
import functools
import importlib
import inspect
import re
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from regretlab.core import claim_docs
from regretlab.core import options as option_types
from regretlab.core.claim import SHAPE, Claim, Fault, parameters_of_bound
from regretlab.core.datafile import File
from regretlab.core.errors import InputError, under, unknown
from regretlab.core.packages import PLUGIN_PREFIX
from regretlab.core.text import default_title

REQUIRED = inspect.Parameter.empty
_OF_LOSSES = ("schedule", "environment")
"""The kinds of part that stand in for a loss, and give losses themselves."""
_BOUNDS_PARAMETERS = (
    ". If it is not meant as one: a bound gets the measurements as `runs`, and the round `t` only"
    " with anytime=True"
)
_PLAIN_TYPES = {
    float: option_types.Number,
    int: option_types.Whole,
    tuple: option_types.Vector,
    list: option_types.Vector,
    np.ndarray: option_types.Vector,
    str: option_types.Text,
}


@dataclass(frozen=True, eq=False)
class Definition:
    """A function or class under a name. Its parameters after the first `given` are options."""

    family: str
    kind: str
    name: str
    source: Any
    given: int
    traits: Mapping[str, Any]
    """Its decorator's arguments, whose meaning is up to its family."""
    derived: Mapping[str, Any]
    """The parameters that are computed from the others, and so are no options."""
    own_spec: Callable[..., Mapping[str, Any]] | None
    """A function from its options to all that matters of them."""
    title: str = field(default="", metadata={"decides_nothing": True})
    """Its name for readers, such as "Theorem 1". It enters no digest."""

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.source, "_definition")

    @property
    def role(self) -> str:
        """Where a config names it."""
        return "loss" if self.kind in _OF_LOSSES else self.kind

    @functools.cached_property
    def home(self) -> str:
        """The source's folder, the family's folder or the user's file that defines it."""
        module = str(self.source.__module__)
        if self.is_built_in:
            return module.removeprefix("regretlab.").removeprefix("papers.").partition(".")[0]
        if module.startswith(PLUGIN_PREFIX):
            return Path(str(sys.modules[module].__file__)).stem
        return module.strip("_")

    @property
    def qualified_name(self) -> str:
        """HOME/NAME, which tells it from other parts of the same name."""
        return f"{self.home}/{self.name}"

    @property
    def lineage(self) -> list["Definition"]:
        """This part and the parts that it derives from, the nearest first."""
        classes = getattr(self.source, "__mro__", [self.source])
        return [found for found in map(definition_of, classes) if found]

    @property
    def summary(self) -> str:
        """The first paragraph of its docstring, on one line."""
        return " ".join((self.source.__doc__ or "").strip().split("\n\n")[0].split())

    @functools.cached_property
    def claim(self) -> Claim:
        """The record of a part that is a claim."""
        return Claim.checked(self.family, self.traits["form"], self.traits, self.source)

    @functools.cached_property
    def fault(self) -> Fault:
        """The record of a part that is a fault."""
        return Fault.checked(self.family, self.traits)

    @functools.cached_property
    def options(self) -> dict[str, tuple[Any, Any]]:
        """Each option's type and default."""
        if self.kind == "fault":  # it takes those of the part that it is mixed into
            return {}
        signature = inspect.signature(self.source, eval_str=True)
        found = {}
        for parameter in list(signature.parameters.values())[self.given :]:
            if parameter.name not in self.derived:
                found[parameter.name] = (_option_type(parameter), parameter.default)
        if self.kind == "loss":
            found.setdefault("scale", (option_types.Positive, 1.0))
        return found

    def choose(self, given: Mapping[str, Any], context: Mapping[str, Any]) -> "Choice":
        """This part with the `given` options. `context` says where files and losses are found."""
        for name in given:
            if name not in self.options:
                known = [*self.options, "expect"] if self.kind == "claim" else self.options
                raise InputError(unknown(f"option of {self.name}", name, known), name)
        chosen, at_default = {}, set()
        for name, (_, default) in self.options.items():
            value = given.get(name, default)
            if value is REQUIRED:
                is_bound = self.kind == "claim" and self.claim.form == "bound"
                hint = _BOUNDS_PARAMETERS if is_bound else ""
                raise InputError(f"{self.name} needs this option{hint}", name)
            with under(name):
                chosen[name] = self._read(name, value, context)
            if name not in given or self._is_default(name, chosen[name], context):
                at_default.add(name)
        typed = tuple(name for name in chosen if name in given)
        may_name_losses = self.kind in _OF_LOSSES and not self.is_built_in
        losses = self._losses(context) if may_name_losses else {}
        return Choice(self, chosen, typed, losses, at_default=frozenset(at_default))

    def _read(self, name: str, value: Any, context: Mapping[str, Any]) -> Any:
        annotation, default = self.options[name]
        if value is None and default is None:
            return None
        try:
            return _adapter(annotation).validate_python(value, context=context)
        except ValidationError as error:
            raise option_types.explain(error) from None

    def _is_default(self, name: str, value: Any, context: Mapping[str, Any]) -> bool:
        """Whether an option that was typed says what leaving it out would."""
        default = self.options[name][1]
        if default is REQUIRED:
            return False
        try:
            left_out = self._read(name, default, context)
        except InputError:  # such as a default file that this study does not have
            return False
        return _plain(value, exact_files=False) == _plain(left_out, exact_files=False)

    @property
    def is_built_in(self) -> bool:
        return str(self.source.__module__).startswith("regretlab.")

    def _losses(self, context: Mapping[str, Any]) -> dict[str, "Definition"]:
        """Those that a schedule may name: built in, in its own file, or known to the study."""
        built_in = importlib.import_module(f"regretlab.{self.family}.losses")
        own_file = getattr(inspect.unwrap(self.source), "__globals__", {})
        found = map(definition_of, (*vars(built_in).values(), *own_file.values()))
        return {
            one.name: one
            for one in (*found, *context.get("definitions", ()))
            if one and (one.family, one.kind) == (self.family, "loss")
        }


@functools.cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def _option_type(parameter: inspect.Parameter) -> Any:
    annotation = parameter.annotation
    if annotation is REQUIRED:
        guesses = {bool: bool, str: str, int: option_types.WholeIfItCan}
        guesses |= dict.fromkeys((tuple, list, np.ndarray), tuple)
        annotation = guesses.get(type(parameter.default), float)
    arguments = typing.get_args(annotation)
    if type(None) in arguments:
        annotation = arguments[0]
    return _PLAIN_TYPES.get(annotation, annotation)


@dataclass(frozen=True, eq=False)
class Choice:
    """A definition with every option filled in. `typed` names those that the user gave."""

    definition: Definition
    options: Mapping[str, Any]
    typed: tuple[str, ...] = ()
    losses: Mapping[str, Definition] = field(default_factory=dict)
    """For a user's schedule or environment, the losses that it may give by name."""
    shown_as: str | None = None
    corrects: str | None = None
    """For a claim, its own name and that of the claim that it corrects, as its study has them."""
    at_default: frozenset[str] = frozenset()
    """The options that have their default value, typed or not."""

    @property
    def name(self) -> str:
        """Its name in tables. A claim's is qualified if its study has another of that name."""
        return self.shown_as or self.definition.name

    @property
    def traits(self) -> Mapping[str, Any]:
        return self.definition.traits

    @property
    def claim(self) -> Claim:
        """The record of a part that is a claim."""
        claim = self.definition.claim
        return dataclasses.replace(claim, corrects=self.corrects) if self.corrects else claim

    @functools.cached_property
    def spec(self) -> dict[str, Any]:
        """The choice as plain data, for seeds.

        Equal choices have equal specs, however they were typed and their files were saved.
        """
        return self._as_data(exact_files=False)

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """For stored results: the spec, but with the exact bytes of files that a part may read."""
        corrects = {"corrects": self.corrects} if self.corrects else {}
        return self._as_data(exact_files=True) | corrects

    @property
    def settings(self) -> dict[str, Any]:
        """For tables: the spec, and also the options that only say how to read a file."""
        plain = {key: _plain(value, exact_files=False) for key, value in self.options.items()}
        return {"name": self.name} | plain | self.spec

    def _as_data(self, exact_files: bool) -> dict[str, Any]:
        own_spec = self.definition.own_spec
        options = own_spec(**self.options) if own_spec else self.options
        plain = {key: _plain(value, exact_files) for key, value in options.items()}
        return {"name": self.name} | plain

    @property
    def label(self) -> str:
        shown = ", ".join(f"{key}={_shown(self.options[key])}" for key in self.typed)
        return f"{self.name}({shown})" if shown else self.name

    def __call__(self, *given: Any) -> Any:
        result = self.definition.source(*given, **self.options)
        if not self.losses or self.definition.kind != "schedule":
            return result
        lengths, items = result
        by_name = functools.cache(self.chosen_loss)  # a long schedule repeats a few names
        return lengths, [
            by_name(item) if isinstance(item, str) else self.chosen_loss(item) for item in items
        ]

    def chosen_loss(self, item: Any) -> "Choice":
        """An item of this schedule or environment, written as a config's loss may be."""
        if isinstance(item, Choice):
            chosen = item
        else:
            options = written_out(item)
            name = options.pop("name", None)
            if isinstance(name, str) and name not in self.losses:
                raise InputError(f"{self.name} names an {unknown('loss', name, self.losses)}")
            definition = self.losses[name] if isinstance(name, str) else _decorated_loss(name)
            chosen = definition.choose(options, {"folder": "."})
        family = self.definition.family
        if (chosen.definition.family, chosen.definition.kind) != (family, "loss"):
            raise InputError(f"{self.name} gives {chosen.name}, which is no single {family} loss")
        return chosen

    def definitions(self) -> Iterator[Definition]:
        """Its own definition, and those of the parts within it."""
        yield self.definition
        yield from self.losses.values()
        for value in self.options.values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Choice):
                    yield from item.definitions()


def _plain(value: Any, exact_files: bool) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item, exact_files) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, exact_files) for key, item in value.items()}
    if isinstance(value, File):
        return value.digest if exact_files else value.text_digest
    if isinstance(value, Choice):
        return value.identity if exact_files else value.spec
    return value


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        text = " ".join(map(_shown, value))
        return f"[{text}]" if len(text) <= 48 else f"[{len(value)} entries]"
    if isinstance(value, File):
        return value.name
    if isinstance(value, Choice):
        return value.label
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def choose(source: Any, /, **options: Any) -> Any:
    """A loss with its options, for use in a schedule.

    Args:
        source: A decorated loss, or a loss's name.
        **options: Its options, as a config would give them.

    Example:
        rl.choose(my_loss, width=0.2)
    """
    if isinstance(source, str):  # families may share a name, so the schedule looks it up
        return {"name": source} | options
    return _decorated_loss(source).choose(options, {"folder": "."})


def written_out(entry: Any) -> dict[str, Any]:
    """A config's entry for a part as a new dict, whether it is a bare name or has options."""
    return dict(entry) if isinstance(entry, dict) else {"name": entry}


def definition_of(value: object) -> Definition | None:
    """The definition of a decorated function or class. A subclass does not inherit it."""
    is_code = isinstance(value, type | types.FunctionType)
    return vars(value).get("_definition") if is_code else None


def _decorated_loss(source: Any) -> Definition:
    if not hasattr(source, "_definition"):
        shown = getattr(source, "__name__", None) or reprlib.repr(source)
        raise InputError(
            f"{shown} is neither a loss's name nor a function decorated with its family's `loss`"
        )
    return source._definition


def decorator(family: str, kind: str, given: int, /, **defaults: Any) -> Callable[..., Any]:
    """Makes a decorator that is used as `@it`, `@it("name")` or `@it(trait=...)`.

    Any part may have a `title`, which is its name in figures, LaTeX tables and the report, and the
    trait `spec`: a function from its options to all that matters of them.

    Args:
        family: The name of the family's folder.
        kind: "learner", "loss", "schedule", "fault", "monitor", or one of the family's keys.
        given: How many leading parameters the family fills in. The rest are the part's options.
        **defaults: The traits that the decorator takes, with their defaults.

    Example:
        learner = decorator("coins", "learner", 1, patient=False)
    """

    def decorate(
        source: Any = None, /, *, name: str | None = None, title: str | None = None, **traits: Any
    ) -> Any:
        if title is not None and not (isinstance(title, str) and title.isprintable() and title):
            raise TypeError(f"`title` takes one line of text, not {title!r}")
        for trait in traits:
            if trait not in (*defaults, "spec"):
                raise TypeError(unknown(f"argument of a {kind}", trait, [*defaults, "title"]))
        if not callable(source):
            return functools.partial(decorate, name=source or name, title=title, **traits)
        source = getattr(source, "py_func", source)  # compiling is not the user's job
        if kind == "loss" and (not inspect.isfunction(source) or source.__code__.co_kwonlyargcount):
            raise TypeError("a loss is a plain function, without keyword-only parameters")
        name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", source.__name__).lower()
        traits = defaults | traits
        derived, spec = traits.get("derived", {}), traits.get("spec")
        title = title or default_title(name)
        is_bound = kind == "claim" and traits["form"] == "bound"
        filled = parameters_of_bound(source, traits) if is_bound else given
        definition = Definition(family, kind, name, source, filled, traits, derived, spec, title)
        # Computed now, while the user's line is on the stack and their file is the one loaded.
        _ = definition.home
        if kind == "claim":
            _ = definition.claim
        if kind == "fault":
            _ = definition.fault
        source._definition = definition
        return source

    return decorate


def claim_decorators(family: str) -> tuple[Callable[..., Any], ...]:
    """The decorators for a bound on regret, a check of one cell, and a check across horizons.

    Their arguments are the fields of `Claim`.

    Example:
        bound, check, rate = claim_decorators("coins")
    """
    shared: dict[str, Any] = {
        "statement": "",
        "symbols": {},
        "proof": "",
        "source": "",
        "status": "conjectured",
        "assumes": (),
        "learners": (),
        "monitors": (),
        "corrects": None,
    }
    of_bound = shared | SHAPE
    bound = decorator(
        family, "claim", 1, form="bound", kind="expectation", needs="runs", **of_bound
    )
    check = decorator(family, "claim", 2, form="check", kind="path", needs="runs", **shared)
    rate = decorator(family, "claim", 2, form="rate", kind="rate", needs="runs", **shared)
    bound.__doc__ = claim_docs.of_bound(family)
    check.__doc__ = claim_docs.of_check(family)
    rate.__doc__ = claim_docs.of_rate(family)
    return bound, check, rate
