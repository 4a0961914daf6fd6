"""Monitors: running measurements of a game, which a claim asks for."""

import dis
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretlab.core.errors import InputError
from regretlab.core.fingerprint import code_objects
from regretlab.core.frozen import once_if_frozen
from regretlab.core.handover import copying, is_built_in
from regretlab.core.packages import is_users
from regretlab.core.parts import Definition
from regretlab.core.signatures import form_of
from regretlab.core.types import Record, Rng

if TYPE_CHECKING:
    from regretlab.core.cell import Cell, Setting

SEPARATOR = "."
"""A monitor's number is called MONITOR.ATTRIBUTE in a record. No name of a game's has a dot."""


class Monitor:
    """What the monitors of every family share. Derive from the family's own `Monitor`."""

    reported: ClassVar[tuple[str, ...] | None] = None
    """The attributes that reach `runs`. By default, all whose names have no leading underscore."""

    def __init__(self, s: Any) -> None:
        pass

    def draw(self, rng: Rng) -> None:
        """Takes any random numbers that the next `played` needs, from a generator of its own."""

    def played(self, learner: Any, now: Any) -> None:
        """The learner has played, and has not yet seen its feedback."""

    def updated(self, learner: Any, now: Any) -> None:
        """The learner has learnt from its feedback."""


class NoMonitors:
    """An empty list of monitors. Compiled code drops every call to it."""

    def are_present(self) -> bool:
        return False

    def draw(self, generators: Any, place: int, stride: int) -> None:
        """The first monitor's generator is at `place`, and each next one `stride` further on."""

    def played(self, learner: Any, now: Any) -> None:
        pass

    def updated(self, learner: Any, now: Any) -> None:
        pass

    def measured(self, state: dict[str, Any]) -> Record:
        return {}


def _itself(now: Any) -> Any:
    return now


def _copies(now: Any) -> Any:
    return copying(now)


class Monitors(NoMonitors):
    """A linked list of monitors, because compiled code cannot loop over objects of mixed types."""

    def __init__(self, name: str, first: Monitor, rest: NoMonitors) -> None:
        self.name, self.first, self.rest = name, first, rest
        self.shown = _itself if is_built_in(first) else _copies

    def are_present(self) -> bool:
        return True

    def draw(self, generators: Any, place: int, stride: int) -> None:
        self.first.draw(generators[place])
        self.rest.draw(generators, place + stride, stride)

    def played(self, learner: Any, now: Any) -> None:
        self.first.played(learner, self.shown(now))
        self.rest.played(learner, now)

    def updated(self, learner: Any, now: Any) -> None:
        self.first.updated(learner, self.shown(now))
        self.rest.updated(learner, now)

    def measured(self, state: dict[str, Any]) -> Record:
        numbers = state["first"]
        public = [name for name in numbers if not name.startswith("_")]
        record = {
            f"{self.name}{SEPARATOR}{name}": numbers[name]
            for name in self.first.reported or public
            if isinstance(numbers.get(name), np.ndarray)  # and not an object that it holds
        }
        return record | self.rest.measured(state["rest"])


def new_monitors(setting: "Setting", base: type[Monitor]) -> NoMonitors:
    """The cell's monitors before the first round. Each must derive from the family's `base`."""
    monitors, names = NoMonitors(), [one.name for one in setting.cell.monitors]
    for definition in reversed(setting.cell.monitors):
        name, cls = definition.name, definition.source
        if names.count(name) > 1:
            raise InputError(f"two different monitors are named {name}", "claims")
        if not issubclass(cls, base):
            raise InputError(f"{name} must derive from {setting.name}.Monitor", "claims")
        if cls.played is base.played and cls.updated is base.updated:
            problem = f"{name} must define played(self, learner, now), or `updated`"
            raise InputError(problem, "claims")
        _refuse_max_and_min(cls)
        # A user's monitor gets a setting of its own, so that it cannot alter the game's.
        monitor = cls(setting.cell.setting() if _is_users(definition) else setting)
        form_of(monitor, "draw", "rng")
        for method in ("played", "updated"):
            form_of(monitor, method, "learner, now")
        monitors = Monitors(name, monitor, monitors)
    return monitors


def watched(cell: "Cell", monitors: NoMonitors, play: Callable[[NoMonitors], Record]) -> Record:
    """The record of `play(monitors)`. A user's monitors must leave it as it is without them."""
    record = play(monitors)
    suspects = [one.name for one in cell.monitors if _is_users(one)]
    if suspects:
        for name, values in play(NoMonitors()).items():
            if not np.array_equal(values, record[name], equal_nan=True):
                raise InputError(
                    f"the monitor {' or '.join(suspects)} changes the game, whose `{name}` differs"
                    " without it. A monitor may only read the learner: work on a .copy()",
                    "claims",
                )
    return record


def _is_users(definition: Definition) -> bool:
    return is_users(definition.source.__module__)


@once_if_frozen
def _refuse_max_and_min(cls: type) -> None:
    """Python's max(worst, nan) is worst, so a lemma would hold where it cannot be computed."""
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if name == "__init__" or not is_users(method.__module__):
            continue
        for code in code_objects(method.__code__):
            for step in dis.get_instructions(code):
                if step.opname == "LOAD_GLOBAL" and step.argval in ("max", "min"):
                    line = step.positions.lineno if step.positions else code.co_firstlineno
                    raise InputError(
                        f"{code.co_filename}, line {line}: {step.argval} can drop a NaN, so a"
                        f" monitor uses np.{step.argval}imum(a, b) or array.{step.argval}()",
                        "claims",
                    )
