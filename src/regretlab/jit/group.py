"""A setup, and a group of its replicates that compiled code plays a budget of steps at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regretlab.core.last_state import last_state
from regretlab.core.types import Array, Integers, Record, Rng
from regretlab.jit.clock import HALTED, STEPS
from regretlab.jit.layout import Layout, flatten, read
from regretlab.jit.states import generator_from, table_of


class Setup:
    """A game before its first round, and the loop that plays `lanes` copies of it side by side.

    `loop(games, generators, count, clock, limit, *arguments)` plays until the clock shows `limit`
    steps, and returns whether the game is over. Where it pauses must change no number.
    """

    def __init__(
        self, loop: Callable[..., bool], game: Any, arguments: tuple[Any, ...], lanes: int = 1
    ) -> None:
        self.loop, self.game, self.arguments, self.lanes = loop, game, arguments, lanes

    @cached_property
    def flat(self) -> tuple[Layout, Array]:
        return flatten(self.game)

    @property
    def layout(self) -> Layout:
        return self.flat[0]

    @property
    def start(self) -> Array:
        """The slots before the first round."""
        return self.flat[1]

    @cached_property
    def kernel(self) -> Any:
        from regretlab.jit.kernel import kernel  # Numba is slow to import

        return kernel(self.loop, self.layout, self.lanes)

    def measured(self, rows: Array) -> Record:
        """The record of replicates with these slots."""
        state = read(self.layout, rows)
        record = last_state(state.get("learner", {})) | self.game.measured(state)
        return {name: values.copy() for name, values in record.items()}


@dataclass(frozen=True)
class Checkpoint:
    """The whole state of a group between two steps."""

    rows: Array
    generator_states: Integers
    clock: Integers

    @property
    def steps(self) -> int:
        return int(self.clock[STEPS])


class Halted(BaseException):
    """Another thread has asked for the run to end."""


class Group:
    """Replicates side by side. `generators` has one for each replicate, stream after stream."""

    def __init__(
        self, setup: Setup, generators: Sequence[Rng], count: int, clock: Integers
    ) -> None:
        self.setup, self.count, self.clock, self.is_over = setup, count, clock, False
        table, self._generators = table_of(generators), len(generators)
        self.generator_states = _aligned(*table.shape).view(np.int64)
        self.generator_states[:] = table
        self._columns = _aligned(len(setup.start), setup.lanes)
        self._columns[:] = setup.start[:, None]
        clock[:HALTED] = 0

    @property
    def steps(self) -> int:
        return int(self.clock[STEPS])

    @property
    def rows(self) -> Array:
        """A view of the slots, with a row for each replicate."""
        return self._columns.T[: self.count]

    @property
    def state(self) -> tuple[Any, ...]:
        """The kernel's first arguments."""
        return self._columns, self.generator_states, self.count, self.clock

    def play_until(self, limit: int) -> None:
        self.is_over = self.setup.kernel(*self.state, limit, *self.setup.arguments)
        if self.clock[HALTED]:
            raise Halted

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.rows.copy(), self.generator_states.copy(), self.clock.copy())

    def rewind(self, checkpoint: Checkpoint) -> None:
        self.rows[:] = checkpoint.rows
        self.clock[:HALTED] = checkpoint.clock[:HALTED]
        self.is_over = False
        self.generator_states[:] = checkpoint.generator_states

    def generators_at(self, checkpoint: Checkpoint, lane: int) -> list[Rng]:
        """Copies of one replicate's generators, as they were then."""
        columns = checkpoint.generator_states.T[lane : self._generators : self.count]
        return list(map(generator_from, columns))


def _aligned(rows: int, columns: int) -> Array:
    """An unfilled matrix, placed so that no SIMD load straddles a cache line."""
    memory = np.empty(rows * columns + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + rows * columns].reshape(-1, columns)
