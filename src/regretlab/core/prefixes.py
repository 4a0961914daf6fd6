"""The regret of any prefix of a game, which a replay finds a block of rounds at a time."""

import abc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from regretlab.core import last_state
from regretlab.core.monitors import SEPARATOR
from regretlab.core.schedule import checkpoints
from regretlab.core.types import Array, Integers, Record

if TYPE_CHECKING:
    from regretlab.core.cell import Cell, Setting

Path = tuple[str, ...]
"""The attributes that lead from a game to one of its numbers or arrays."""
SECONDS_FOR_A_PREFIX = 1e-7
"""About what scoring one prefix of one replicate takes, for planning."""
_NUMBERS_IN_A_BLOCK, _MOST_ROUNDS_IN_A_BLOCK = 2**20, 2**15


class Envelope(NamedTuple):
    """The regret stays within these from one round to the next of some that are far apart."""

    least: Array
    most: Array


@dataclass(frozen=True)
class Prefixes:
    """The regret lies between `low` and `high`, which have a row for each replicate.

    They have a column for each of the `rounds`, and so has each of the `entries` of `runs`.
    """

    rounds: Integers
    high: Array
    low: Array
    entries: Record = field(default_factory=dict)
    envelope: Envelope | None = None


class Replay(abc.ABC):
    """Plays some replicates of a cell again. Their seeds make it the same games."""

    skips = False
    """Whether rounds that are far apart get an envelope, and cost less than all between them."""
    width = 1
    """About how many numbers it holds for each round that it is asked for."""

    @abc.abstractmethod
    def at(self, rounds: Integers) -> Prefixes:
        """For increasing rounds, of which none comes before the last that was asked for."""

    def narrowed(self, wanted: Array) -> Prefixes | None:
        """The last answer with narrower brackets where `wanted` is true, if it can have them."""
        return None

    def blocks(self, after: int, last: int, stride: int = 1) -> Iterator[Integers]:
        """Every round after one and up to another, or only so many apart.

        With a stride, each block begins where the one before ends, so no gap is left out.
        """
        size = min(max(_NUMBERS_IN_A_BLOCK // self.width, 1), _MOST_ROUNDS_IN_A_BLOCK) * stride
        for start in range(after, last, size):
            end = min(start + size, last)
            yield np.append(np.arange(start + (stride == 1), end, stride), end)


def path_to_part(cell: "Cell", name: str) -> Path | None:
    """Where a game keeps an entry of `runs` that belongs to its learner or to a monitor."""
    if name.startswith(last_state.PREFIX):
        return "learner", name.removeprefix(last_state.PREFIX)
    owner, _, attribute = name.rpartition(SEPARATOR)
    for place, monitor in enumerate(cell.monitors):
        if monitor.name == owner:
            return "monitors", *["rest"] * place, "first", attribute
    return None


def paths_to(setting: "Setting", names: Sequence[str]) -> dict[str, Path]:
    """Of those of these entries that the setting's games keep."""
    return {name: path for name in names if (path := setting.path_to(name))}


def measured_envelope(replay: Replay, horizon: int, count: int) -> Record:
    """The extremes of the regret after each checkpoint and up to the next, to be stored."""
    marks = np.unique(checkpoints(horizon))
    least, most = (np.full((count, len(marks) - 1), end) for end in (np.inf, -np.inf))
    for rounds in replay.blocks(1, horizon):
        some = replay.at(rounds)
        gaps = np.arange(*marks.searchsorted(rounds[[0, -1]]) + [-1, 0])
        starts = rounds.searchsorted(marks[gaps], side="right")
        least[:, gaps] = np.minimum(least[:, gaps], np.minimum.reduceat(some.low, starts, axis=1))
        most[:, gaps] = np.maximum(most[:, gaps], np.maximum.reduceat(some.high, starts, axis=1))
    return {"envelope_least": least, "envelope_most": most}
