"""The runs as a claim is handed them."""

from collections.abc import Callable
from typing import Any

from regretlab.core.cell import Setting
from regretlab.core.errors import unknown
from regretlab.core.last_state import MOST_NUMBERS, PREFIX
from regretlab.core.types import Array, Record


class NotMeasured(KeyError):
    """A claim asked for a name that the runs do not have."""

    def __str__(self) -> str:
        return str(self.args[0])


class Measurements(dict[str, Any]):
    """Arrays with a row for each replicate. The setting's costly ones are computed on first use."""

    def __init__(self, record: Record, setting: Setting) -> None:
        super().__init__(record)
        self.setting = setting
        self.read: set[str] = set()
        """The names that have been asked for."""

    def __getitem__(self, name: str) -> Any:
        self.read.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except NotMeasured:
            return default

    def __missing__(self, name: str) -> Array:
        on_demand = self.setting.on_demand() if self else {}
        if name in on_demand:
            self.update(on_demand[name](dict(self)))
            return self[name]
        problem = unknown("name in `runs`", name, sorted({*self, *on_demand}))
        if str(name).startswith(PREFIX):
            problem += (
                f" (of the learner, only numbers and arrays of up to {MOST_NUMBERS} are kept; a"
                " monitor can measure anything else)"
            )
        raise NotMeasured(problem)


class _Part(Measurements):
    """Some of the runs, whose entries are taken from the whole on first use."""

    def __init__(self, whole: Measurements, take: Callable[[str], Array]) -> None:
        super().__init__({}, whole.setting)
        self._whole, self._take = whole, take

    def __contains__(self, name: object) -> bool:
        return name in self._whole

    def __missing__(self, name: str) -> Array:
        self[name] = self._take(name)
        return self[name]


def one_replicate(runs: Measurements, replicate: int) -> Measurements:
    """The runs as they would be without the other replicates."""
    return _Part(runs, lambda name: runs[name][[replicate]])


def part_of(runs: Measurements, take: Callable[[str], Array]) -> Measurements:
    """Runs with the same names, whose entries `take` gives on first use."""
    return _Part(runs, take)
