"""A cell of an experiment, and the setting that is computed from it."""

import abc
import contextlib
import dataclasses
import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from regretlab.core import seeds
from regretlab.core.monitors import Monitor
from regretlab.core.packages import is_users
from regretlab.core.parts import Choice, Definition
from regretlab.core.pilot import measured_seconds, starts
from regretlab.core.prefixes import (
    SECONDS_FOR_A_PREFIX,
    Envelope,
    Path,
    Prefixes,
    Replay,
    measured_envelope,
)
from regretlab.core.text import short
from regretlab.core.types import Record, Rng

MOST_INGREDIENTS = 8
FOR_DIRECTIONS, FOR_LEARNER, FOR_NOISE, FOR_MONITORS = range(4)
"""Places among `Cell.streams`. The last is that of the first monitor."""

_GAMES_IN_A_BATCH = 32
"""Typically. They may share the work on their comparator."""


@dataclass(frozen=True)
class Ingredient:
    """One kind of round in a game: its share of the rounds, its parts' labels and its constants."""

    share: float
    parts: dict[str, str]
    constants: dict[str, float]


@dataclass(frozen=True, eq=False)
class Cell:
    """Everything that decides a simulation. `monitors` watch every round of it."""

    family: type["Setting"]
    parts: Mapping[str, Choice]
    dimension: int
    horizon: int
    seed: int
    delta: float = 0.05
    tau: float = 0.05
    monitors: tuple[Definition, ...] = ()
    fault: Definition | None = None
    defaults: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The part that each of the family's keys has when a config leaves it out."""
    keeps_envelope: bool = False
    """Whether its runs have the extremes of the regret between checkpoints. No number changes."""

    @property
    def spec(self) -> dict[str, Any]:
        """The settings that decide the game, as plain data."""
        parts = {key: choice.spec for key, choice in self.parts.items()}
        return parts | {"dimension": self.dimension, "horizon": self.horizon}

    @property
    def settings(self) -> dict[str, Any]:
        """For tables: the spec, and also the options that only say how to read a file."""
        return self.spec | {key: choice.settings for key, choice in self.parts.items()}

    def definitions(self) -> Iterator[Definition]:
        for key in sorted(self.parts):
            yield from self.parts[key].definitions()
        yield from self.monitors
        if self.fault:
            yield self.fault

    @property
    def has_users_parts(self) -> bool:
        return any(is_users(one.source.__module__) for one in self.definitions())

    def planted(self, cls: Any, target: str) -> Any:
        """The class, with this cell's fault mixed in if the fault is aimed at it."""
        if self.fault is None or self.fault.fault.target != target:
            return cls
        return type(cls.__name__, (self.fault.source, cls), {"__module__": __name__})

    def setting(self) -> "Setting":
        return self.planted(self.family, "setting")(self)

    @cached_property
    def _roots(self) -> tuple[int, int]:
        """The entropy of the learner's generators, and of the environment's."""
        settings: dict[str, Any] = {"dimension": self.dimension, "horizon": self.horizon}
        for key, choice in self.parts.items():
            spec = seeds.without_defaults(choice)
            if spec != {"name": self.defaults.get(key)}:
                settings[key] = spec
        of_environment = {key: value for key, value in settings.items() if key != "learner"}
        return seeds.entropy(self.seed, settings), seeds.entropy(self.seed, of_environment)

    def generators(self, replicates: range, purpose: int = seeds.DIRECTIONS) -> list[Rng]:
        """A generator for each replicate, which belongs to this cell alone."""
        return seeds.spawn(self._roots[0], purpose, replicates)

    def environment_generators(self, replicates: range, purpose: int) -> list[Rng]:
        """A generator for each replicate, which is the same for every learner."""
        return seeds.spawn(self._roots[1], purpose, replicates)

    def streams(self, replicates: range) -> list[list[Rng]]:
        """Each replicate's generators: for directions, the learner, the noise and each monitor.

        An environment that chooses losses during the game gets a further one, which is the last.
        """
        is_chosen = self.parts["loss"].definition.kind == "environment"
        of_losses = (
            [self.environment_generators(replicates, seeds.ENVIRONMENT)] if is_chosen else []
        )
        of_monitors = [zlib.crc32(one.name.encode()) for one in self.monitors]
        return [
            self.generators(replicates, seeds.DIRECTIONS),
            self.generators(replicates, seeds.LEARNER),
            self.environment_generators(replicates, seeds.NOISE),
            *(self.generators(replicates, purpose) for purpose in of_monitors),
            *of_losses,
        ]

    @property
    def has_random_monitors(self) -> bool:
        return any(one.source.draw is not Monitor.draw for one in self.monitors)


class Setting(abc.ABC):
    """What a family computes from a cell. Claims read their symbols from it."""

    name: ClassVar[str]
    max_dimension: ClassVar[int]
    dimension_symbol: ClassVar[str] = "d"
    """For a cell's label. Figures and the report take it from the family's presentation."""
    moving_monitors: ClassVar[tuple[Definition, ...]] = ()
    """What a game must be watched by if a claim is against moving points."""
    lanes = 1
    """How many replicates are cheapest to simulate together."""

    def __init__(self, cell: Cell) -> None:
        # As a float, a power of T stays a number that NumPy can take.
        self.cell, self.d, self.T = cell, cell.dimension, float(cell.horizon)
        self.failure_probability = cell.delta + cell.tau

    @classmethod
    def monitors_for(cls, claims: Iterable[Choice]) -> tuple[Definition, ...]:
        """Those that these claims list, and those that their shapes need."""
        watching: set[Definition] = set()
        for claim in (choice.claim for choice in claims):
            watching.update(claim.monitors)
            if claim.moving:
                watching.update(cls.moving_monitors)
        return tuple(sorted(watching, key=lambda monitor: (monitor.name, monitor.home)))

    def __repr__(self) -> str:
        parts = [choice.label for choice in self.cell.parts.values()]
        facts = [f"{name}={value:.4g}" for name, value in self.facts().items() if value is not None]
        sizes = f"{self.dimension_symbol}={self.d}, T={self.T:.4g}"
        return f"<{', '.join(parts)}, {sizes}: {', '.join(facts)}>"

    def at(self, horizon: int) -> Self:
        """The same setting, tuned for another horizon."""
        return type(self)(dataclasses.replace(self.cell, horizon=horizon))

    def _new_learner(self, known: object, faulty: bool) -> Any:
        choice = self.cell.parts["learner"]
        source = choice.definition.source
        cls = self.cell.planted(source, "learner") if faulty else source
        return cls(known, **choice.options)

    @property
    @abc.abstractmethod
    def baseline(self) -> float:
        """The regret of a learner that never learns."""

    def baseline_at(self, horizon: int) -> float | None:
        """About what the baseline would be at another horizon, or None if that is not known."""
        return self.baseline / self.T * horizon

    @abc.abstractmethod
    def validate(self) -> None:
        """Raises InputError if the parts do not fit together or a declared constant is wrong."""

    @abc.abstractmethod
    def facts(self) -> dict[str, float | None]:
        """The computed constants, for tables."""

    def why_outside(self, distance: float) -> str:
        """What to tell the author of a learner that plays this far outside the domain."""
        return f"it plays outside the domain, by {short(distance)}"

    def ingredients(self) -> list[Ingredient]:
        """For the report: the kinds of round, if there are several but few enough to list."""
        return []

    @property
    @abc.abstractmethod
    def regret_limits(self) -> tuple[float, float]:
        """No feasible game has a regret below the first or above the second."""

    @property
    def widest_round(self) -> float:
        """In no round do the losses of two feasible plays differ by more than this."""
        return math.inf

    @property
    @abc.abstractmethod
    def is_random(self) -> bool:
        """False only where it is certain that every replicate is the same game."""

    @abc.abstractmethod
    def steps(self) -> float:
        """About how many steps a replicate takes. It is counted and never timed."""

    def scoring_steps(self) -> float:
        """What scoring a replicate costs, in steps, where each has a comparator of its own."""
        return 0.0

    @abc.abstractmethod
    def typical_seconds(self) -> float:
        """What one replicate costs with built-in parts, by a formula."""

    def seconds(self) -> float:
        """A rough cost of one replicate, for batching and limits. No result may depend on it."""
        if self.measures_envelope:  # it is played twice
            games = _GAMES_IN_A_BATCH if self.is_random else 1
            return 2 * self._seconds_to_play() + self.T * self.prefix_seconds(games) / games
        return self._seconds_to_play()

    def prefix_seconds(self, replicates: int) -> float:
        """About what scoring one more round of a replay takes, for so many replicates together."""
        return SECONDS_FOR_A_PREFIX * replicates

    def _seconds_to_play(self) -> float:
        if self.cell.has_users_parts and starts(self):
            # A part that fails here fails the preflight or the run too, which say where.
            with contextlib.suppress(Exception):
                return measured_seconds(self)
        return self.typical_seconds()

    @abc.abstractmethod
    def play(self, replicates: range, steps: int | None = None, compiled: bool = True) -> Record:
        """Simulates these replicates, or only their first `steps` steps."""

    @abc.abstractmethod
    def scored(self, record: Record) -> Record:
        """The record with `regret`, `regret_low` and `trace` measured against the comparator."""

    def on_demand(self) -> dict[str, Callable[[Record], Record]]:
        """More names that a claim may read in `runs`, which cost too much to compute unasked.

        Each has a function from the scored record to that entry, and to any that come with it.
        A bound for every prefix reads `prefix_regret`, with a column for each of the `checkpoints`,
        and one against moving points reads `dynamic_regret`. Where either is only bracketed, its
        lower end has `_low` after its name.
        """
        return {}

    def replay(self, runs: Record, replicates: range, names: Sequence[str] = ()) -> Replay | None:
        """The games of these runs again, with the entries of these names at each round.

        Without it, a bound for every prefix is inconclusive if rounds lie between checkpoints.
        """
        return None

    def path_to(self, name: str) -> Path | None:
        """Where a game keeps this entry of `runs`, if a replay can read it after any round."""
        return None

    @property
    def has_free_envelope(self) -> bool:
        """Whether the checkpoints alone give an envelope, as they do if the regret never falls."""
        return False

    def envelope(self, runs: Record, marks: Prefixes) -> Envelope | None:
        """Between the distinct checkpoints, which end the prefixes `marks`."""
        if self.has_free_envelope:
            return Envelope(marks.low[:, :-1], marks.high[:, 1:])
        if "envelope_most" in runs:
            return Envelope(runs["envelope_least"], runs["envelope_most"])
        return None

    @property
    def measures_envelope(self) -> bool:
        return self.cell.keeps_envelope and not (self.cell.fault or self.has_free_envelope)

    def with_envelope(self, record: Record, replicates: range) -> Record:
        """The record of whole games, with an envelope if the cell keeps one."""
        replay = self.replay(record, replicates) if self.measures_envelope else None
        if replay is None:
            return record
        return record | measured_envelope(replay, self.cell.horizon, len(replicates))

    def picture(self, record: Record) -> dict[str, Any] | None:
        """What it takes to draw the first replicate's plays, where they can be drawn."""
        return None
