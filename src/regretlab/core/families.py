"""What a family tells the rest of regretlab, and how families and sources are found."""

import functools
import importlib
import math
import pkgutil
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from regretlab.core.cell import Setting
from regretlab.core.instances import Instances
from regretlab.core.parts import Choice, Definition
from regretlab.core.sources import PACKAGE

_FOR_DRAWING = ("presentation", "figures")  # they hold no parts, and may be slow to import


@dataclass(frozen=True)
class Key:
    """A key that a family adds to an experiment. Its values are parts of the kind of that name."""

    default: str
    description: str
    """For the schema."""
    heading: str
    """For `regretlab list`."""
    named_in_labels: bool = False
    """Whether a cell's label reads `key=value`, because the value alone would be unclear."""
    is_schedule: bool = False
    """Whether its parts are functions of the horizon, which must give the same at each call."""


@dataclass(frozen=True)
class Family:
    """A kind of game. A folder is a family if its `family.py` has one of these as `FAMILY`.

    Example:
        FAMILY = Family(CoinSetting, keys={"coin": Key("fair", "What is tossed.", "coins")})
    """

    setting: type[Setting]
    """Its `name` is that of the folder."""
    keys: Mapping[str, Key] = field(default_factory=dict)
    """In the order in which they are swept. Several families may have a key of the same name."""
    implied_dimension: Callable[[Choice, int], int | None] = lambda part, horizon: None
    """The dimension that a part fixes, if it does. It is asked when the config gives none."""
    note: Callable[[Definition], str] = lambda part: ""
    """What `regretlab list` adds to a part's summary."""
    special_setting: Callable[[Mapping[str, Choice]], type[Setting] | None] = lambda parts: None
    """The subclass of `setting` that a cell with these parts needs, if it needs one."""
    instances: type[Instances] | None = None
    """What `any` stands for in a search. Without it, a search can still vary numbers."""

    def setting_for(self, parts: Mapping[str, Choice]) -> type[Setting]:
        """The class of the setting of a cell with these parts."""
        return self.special_setting(parts) or self.setting

    def __reduce__(self) -> tuple[object, ...]:
        return _family_named, (self.name,)

    @property
    def name(self) -> str:
        return self.setting.name

    @property
    def defaults(self) -> dict[str, str]:
        """The part that each of its own keys has when a config leaves it out."""
        return {name: key.default for name, key in self.keys.items()}

    @property
    def part_keys(self) -> tuple[str, ...]:
        """The keys of an experiment whose values are parts."""
        return ("learner", "loss", *self.keys)


@functools.cache
def families() -> dict[str, Family]:
    """Every family by its name, in alphabetical order."""
    names = sorted(file.parent.name for file in PACKAGE.glob("*/family.py"))
    return {name: importlib.import_module(f"regretlab.{name}.family").FAMILY for name in names}


def _family_named(name: str) -> Family:
    return families()[name]


def family_keys() -> dict[str, dict[str, Key]]:
    """For each key that some family adds, what it means in each family that has it."""
    found: dict[str, dict[str, Key]] = {}
    for family in families().values():
        for name, key in family.keys.items():
            found.setdefault(name, {})[family.name] = key
    return found


@functools.cache
def sources() -> dict[str, types.ModuleType]:
    """Every folder under `papers/` by its name, in alphabetical order."""
    names = sorted(file.parent.name for file in PACKAGE.glob("papers/*/__init__.py"))
    return {name: importlib.import_module(f"regretlab.papers.{name}") for name in names}


def first_release(part: Definition) -> tuple[float, ...]:
    """When a built-in part's source was first shipped. One that does not say is the newest."""
    if part.home not in sources():
        return ()
    return getattr(sources()[part.home], "FIRST_RELEASE", (math.inf,))


def built_in_modules() -> Iterator[types.ModuleType]:
    """The modules that lie directly in a family's or a source's folder, and may hold parts."""
    packages = [importlib.import_module(f"regretlab.{name}") for name in families()]
    for package in (*packages, *sources().values()):
        yield package
        for found in pkgutil.iter_modules(package.__path__):
            if found.name not in _FOR_DRAWING:
                yield importlib.import_module(f"{package.__name__}.{found.name}")
