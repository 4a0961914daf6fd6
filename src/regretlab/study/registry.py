"""Finds parts by name. Built-in modules and plug-in files are read in the same way."""

import importlib
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from regretlab.core.errors import InputError, under, unknown
from regretlab.core.families import built_in_modules, families, first_release
from regretlab.core.parts import Choice, Definition, definition_of, written_out
from regretlab.core.reach import Loaded
from regretlab.study.blame import blame
from regretlab.study.plugins import last_load, load_plugins

ANY = "any"
"""What a config writes in place of a part that a search is to choose."""
Fits = Callable[[Definition], bool]
_DECORATORS = {"claim": ("bound", "check", "rate"), "loss": ("loss", "schedule", "environment")}


def _decorator_advice(role: str, family: str | None) -> str:
    decorators = [
        f"@{name}.{word}"
        for name in ([family] if family else families())
        for word in _DECORATORS.get(role, (role,))
        if word in getattr(importlib.import_module(f"regretlab.{name}"), "__all__", ())
    ]
    if not decorators:
        return f"give the name of a built-in {role}; `regretlab list {role}` shows them"
    return f"decorate it first, with {' or '.join(decorators)}"


def _most_likely(found: list[Definition], fits: Fits, learners: Sequence[Choice]) -> Definition:
    """Which of several parts a bare name means, in such a way that a new source changes nothing.

    Of those that fit, the user's own comes first, then that of the learner's source, and then
    that of the source that was shipped first.
    """
    homes = {one.home for learner in learners for one in learner.definition.lineage}

    def rank(one: Definition) -> tuple[Any, ...]:
        if not one.is_built_in:
            return (not fits(one), 0)
        return (not fits(one), 1, one.home not in homes, first_release(one))

    best = min(map(rank, found))
    tied = [one for one in found if rank(one) == best]
    if len(tied) > 1:
        names = " or ".join(one.qualified_name for one in tied)
        raise InputError(f"{tied[0].name} is ambiguous here; write {names}")
    return tied[0]


class Registry:
    """The built-in parts, and those of the `plugins`. Data files are looked for in `folder`.

    A part's role is where a config names it: "learner", "loss", "claim", "fault" or a family's key.

    Example:
        Registry([Path("mine.py")]).choose("claim", None, {"name": "my-bound", "constant": 3})
    """

    def __init__(self, plugins: Sequence[Path] = (), folder: Path = Path()) -> None:
        built_in, loaded = list(built_in_modules()), load_plugins(plugins, folder)
        loaded.digest_parts()
        self._fill(built_in, loaded, plugins, folder)

    def __getstate__(self) -> tuple[Sequence[Path], Path]:
        return self._plugins, self.folder

    def __setstate__(self, state: tuple[Sequence[Path], Path]) -> None:
        """A job has loaded the plug-ins already, and loading them again would double each part."""
        self._fill(list(built_in_modules()), last_load(state[0]), *state)

    def _fill(
        self,
        built_in: list[types.ModuleType],
        loaded: Loaded,
        plugins: Sequence[Path],
        folder: Path,
    ) -> None:
        self._plugins, self.folder = plugins, folder
        self.definitions: list[Definition] = []
        self._by_name: dict[tuple[str, str], list[Definition]] = {}
        for module in (*built_in, *loaded.modules):
            self._add_parts_of(module)

    def _add_parts_of(self, module: types.ModuleType) -> None:
        for value in list(vars(module).values()):
            definition = definition_of(value)
            if definition is not None and definition not in self.definitions:
                self._add(definition)

    def _add(self, new: Definition) -> None:
        for old in self.called(new.role, new.name):
            # Sources and plug-ins may share a name, but what a family itself defines is taken.
            if old.family == new.family and old.home in (new.home, new.family):
                with under("plugins"), blame([new]):
                    raise InputError(f"there already is a {new.role} named {new.name}")
        self.definitions.append(new)
        for name in (new.name, new.qualified_name):
            self._by_name.setdefault((new.role, name), []).append(new)

    def parts(self, role: str, family: str | None = None) -> list[Definition]:
        """Those with this role, in one family or in all."""
        return [
            one for one in self.definitions if one.role == role and family in (None, one.family)
        ]

    def called(self, role: str, name: Any) -> list[Definition]:
        """The parts of any family that a name, a qualified name or a decorated object may mean."""
        if definition := definition_of(name):
            return [definition]
        return self._by_name.get((role, name), []) if isinstance(name, str) else []

    def choose(
        self,
        role: str,
        family: str | None,
        entry: Any,
        fits: Fits = lambda part: True,
        learners: Sequence[Choice] = (),
    ) -> Choice:
        """The part that a config's entry names, with its options checked.

        Args:
            role: Where the config names it.
            family: The experiment's family, or None for any.
            entry: A name or a decorated object, alone or under `name` beside its options.
            fits: Whether a part suits the experiment. It decides between parts of one name.
            learners: The experiment's learners, whose sources' parts are preferred.
        """
        if isinstance(entry, Choice):
            return entry
        options = written_out(entry)
        if "name" not in options:
            raise InputError(f"write a {role} as a name, or as {{name: ..., option: ...}}")
        if isinstance(chosen := options["name"], Choice):
            options = {key: chosen.options[key] for key in chosen.typed} | options
            options["name"] = chosen.definition.source
        definition = _most_likely(self._find(role, family, options.pop("name")), fits, learners)
        if definition.role != role:
            raise InputError(f"{definition.name} is a {definition.role}, not a {role}")

        def one_loss(inner: Any) -> Choice:
            choice = self.choose("loss", definition.family, inner)
            if choice.definition.kind == "schedule":
                raise InputError("a schedule cannot hold another schedule")
            if choice.definition.kind == "environment":
                raise InputError(
                    f"{choice.name} is an environment, and only single losses fit here"
                )
            return choice

        with blame([definition]):
            context = {"folder": self.folder, "loss": one_loss, "definitions": self.definitions}
            return definition.choose(options, context)

    def _find(self, role: str, family: str | None, name: Any) -> list[Definition]:
        anywhere = self.called(role, name)
        if found := [one for one in anywhere if family in (None, one.family)]:
            return found
        if anywhere:
            homes = sorted({one.family for one in anywhere})
            owners = f"{' and '.join(homes)} {'family' if len(homes) == 1 else 'families'}"
            raise InputError(
                f"{anywhere[0].name} belongs to the {owners}, but this"
                f" experiment's learner plays in the {family} family"
            )
        if isinstance(name, str) and name == ANY:
            raise InputError(
                f"this {role} cannot be left to a search; `{ANY}` stands alone, directly under a"
                " key that describes the instance, as in `loss: any`"
            )
        if callable(name):
            raise InputError(_decorator_advice(role, family))
        if not isinstance(name, str):
            raise InputError(f"expected the name of a {role}, not {name!r}")
        known = [
            one.qualified_name if "/" in name else one.name for one in self.parts(role, family)
        ]
        raise InputError(unknown(role, name, dict.fromkeys(known)))
