"""Named parts (learners, losses, claims and so on), and a part with its options chosen."""

import functools
import inspect
import re
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from regretlab.core import options as option_types
from regretlab.core.errors import InputError, under, unknown

REQUIRED = inspect.Parameter.empty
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

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.source, "_definition")

    @property
    def summary(self) -> str:
        return " ".join((self.source.__doc__ or "").strip().split("\n\n")[0].split())

    @functools.cached_property
    def options(self) -> dict[str, tuple[Any, Any]]:
        """Each option's type and default."""
        if self.kind == "fault":  # it takes those of the part that it is mixed into
            return {}
        signature = inspect.signature(self.source, eval_str=True)
        found = {}
        for parameter in list(signature.parameters.values())[self.given :]:
            if parameter.name not in self.traits.get("derived", {}):
                found[parameter.name] = (_option_type(parameter), parameter.default)
        if self.kind == "loss":
            found.setdefault("scale", (option_types.Positive, 1.0))
        return found

    def choose(self, given: Mapping[str, Any], context: Mapping[str, Any]) -> "Choice":
        for name in given:
            if name not in self.options:
                raise InputError(unknown(f"option of {self.name}", name, self.options), name)
        chosen = {}
        for name, (annotation, default) in self.options.items():
            value = given.get(name, default)
            if value is REQUIRED:
                raise InputError(f"{self.name} needs this option", name)
            with under(name):
                try:
                    unset = value is None and default is None
                    adapter = _adapter(annotation)
                    chosen[name] = (
                        None if unset else adapter.validate_python(value, context=context)
                    )
                except ValidationError as error:
                    raise option_types.explain(error) from None
        typed = tuple(name for name in chosen if name in given)
        return Choice(self, chosen, typed)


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

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def traits(self) -> Mapping[str, Any]:
        return self.definition.traits

    @property
    def spec(self) -> dict[str, Any]:
        """The choice as plain data. Equal choices have equal specs, however they were typed."""
        return {"name": self.name} | {key: _plain(value) for key, value in self.options.items()}

    @property
    def label(self) -> str:
        shown = ", ".join(f"{key}={_shown(self.options[key])}" for key in self.typed)
        return f"{self.name}({shown})" if shown else self.name

    def __call__(self, *given: Any) -> Any:
        return self.definition.source(*given, **self.options)

    def definitions(self) -> Iterator[Definition]:
        yield self.definition
        for value in self.options.values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Choice):
                    yield from item.definitions()


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, option_types.File):
        return value.digest
    return value.spec if isinstance(value, Choice) else value


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        text = " ".join(map(_shown, value))
        return f"[{text}]" if len(text) <= 48 else f"[{len(value)} entries]"
    if isinstance(value, option_types.File):
        return value.name
    if isinstance(value, Choice):
        return value.label
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def choose(source: Any, **options: Any) -> Choice:
    """A decorated loss with its options, for use in a schedule."""
    definition: Definition = source._definition
    return definition.choose(options, {})


def decorator(family: str, kind: str, given: int, /, **defaults: Any) -> Callable[..., Any]:
    """Makes a decorator that is used as `@it`, `@it("name")` or `@it(trait=...)`."""

    def decorate(source: Any = None, /, *, name: str | None = None, **traits: Any) -> Any:
        for trait in traits:
            if trait not in defaults:
                raise TypeError(unknown(f"argument of a {kind}", trait, defaults))
        if not callable(source):
            return functools.partial(decorate, name=source or name, **traits)
        source = getattr(source, "py_func", source)  # compiling is not the user's job
        if kind == "loss" and (not inspect.isfunction(source) or source.__code__.co_kwonlyargcount):
            raise TypeError("a loss is a plain function, without keyword-only parameters")
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", source.__name__).lower()
        source._definition = Definition(
            family, kind, name or words, source, given, defaults | traits
        )
        return source

    return decorate


def claim_decorators(family: str) -> tuple[Callable[..., Any], ...]:
    """The decorators for a bound on regret, a check of one cell, and a check across horizons."""
    shared = {
        "statement": "",
        "source": "",
        "status": "conjectured",
        "assumes": (),
        "learners": (),
        "corrects": None,
    }
    return (
        decorator(family, "claim", 1, form="bound", kind="expectation", needs="runs", **shared),
        decorator(family, "claim", 2, form="check", kind="path", needs="runs", **shared),
        decorator(family, "claim", 2, form="rate", kind="rate", needs="runs", **shared),
    )
