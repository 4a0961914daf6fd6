"""A cell in which some values are left free, for a search to choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from regretlab.core.cell import Cell
from regretlab.core.errors import under
from regretlab.core.families import Family
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.study.registry import Registry

Place = tuple[str | int, ...]
"""The path to a value among an experiment's keys: ("dimension",) or ("loss", "losses", 0, "at")."""
Values = Mapping[Place, Any]
"""What stands in each free place: a number for `Between`, and a part's entry for `AnyPart`."""


@dataclass(frozen=True)
class Between:
    """`{between: [low, high]}`. Both ends are allowed, and low < high."""

    low: float
    high: float
    whole: bool = False
    """Whether only whole numbers will do, which must then be given as int."""

    def __str__(self) -> str:
        return f"{short(self.low, 6)} to {short(self.high, 6)}"


@dataclass(frozen=True)
class AnyPart:
    """`any`, in place of a part. The family says which class of parts it stands for."""


@dataclass(frozen=True, eq=False)
class Template:
    """One combination of an experiment's swept keys, with its free values still to be chosen."""

    family: Family
    keys: Mapping[str, Any]
    """`dimension` and each of the family's part keys, as a config writes them."""
    free: Mapping[Place, Between | AnyPart]
    """The places in `keys` that are to be filled in."""
    horizon: int
    delta: float
    tau: float
    registry: Registry
    samples: Mapping[str, Choice] = field(default_factory=dict, kw_only=True)
    """The part under each key that is not `any`, with every range at its lower end."""

    def is_free(self, key: str) -> bool:
        """Whether anything is free under this key."""
        return any(place[0] == key for place in self.free)

    def filled(self, values: Values) -> dict[str, Any]:
        """The keys with a value in every free place, as a config would write them."""
        keys = dict(self.keys)
        for place in self.free:
            keys = with_value(keys, place, values[place])
        return keys

    def bare_cell(self, values: Values, horizon: int, seed: int) -> Cell:
        """The cell with these values, without monitors. Raises InputError if one is refused."""
        keys, parts = self.filled(values), {}
        for key in self.family.part_keys:
            if key in self.samples and not self.is_free(key):
                keys[key] = self.samples[key]  # so that its files are not read again
            with under(key):
                parts[key] = self.registry.choose(key, self.family.name, keys[key])
        defaults = self.family.defaults
        setting, dimension = self.family.setting_for(parts), keys["dimension"]
        return Cell(
            setting, parts, dimension, horizon, seed, self.delta, self.tau, defaults=defaults
        )


def with_value(content: Any, place: Place, value: Any) -> Any:
    """A copy of nested dicts and lists, with `value` at `place`."""
    if not place:
        return value
    copy = dict(content) if isinstance(content, dict) else list(content)
    step: Any = place[0]
    copy[step] = with_value(content[step], place[1:], value)
    return copy
