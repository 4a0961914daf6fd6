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
    generator_states: list[Any]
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
        from regretlab.jit.streams import addresses

        self.setup, self.generators, self.count, self.clock = setup, generators, count, clock
        self.is_over = False
        self._addresses = addresses(generators)
        self._columns = _side_by_side(setup.start, setup.lanes)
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
        return self._columns, self._addresses, self.count, self.clock

    def play_until(self, limit: int) -> None:
        self.is_over = self.setup.kernel(*self.state, limit, *self.setup.arguments)
        if self.clock[HALTED]:
            raise Halted

    def checkpoint(self) -> Checkpoint:
        states = [rng.bit_generator.state for rng in self.generators]
        return Checkpoint(self.rows.copy(), states, self.clock.copy())

    def rewind(self, checkpoint: Checkpoint) -> None:
        self.rows[:] = checkpoint.rows
        self.clock[:HALTED] = checkpoint.clock[:HALTED]
        self.is_over = False
        for rng, state in zip(self.generators, checkpoint.generator_states, strict=True):
            rng.bit_generator.state = state

    def generators_at(self, checkpoint: Checkpoint, lane: int) -> list[Rng]:
        """Copies of one replicate's generators, as they were then."""
        states = checkpoint.generator_states[lane :: self.count]
        copies = [np.random.Generator(np.random.SFC64(0)) for _ in states]
        for rng, state in zip(copies, states, strict=True):
            rng.bit_generator.state = state
        return copies


def _side_by_side(slots: Array, lanes: int) -> Array:
    """A column of slots for each lane, aligned so that no SIMD load straddles a cache line."""
    memory = np.empty(len(slots) * lanes + 8)
    skip = -memory.ctypes.data % 64 // 8
    columns = memory[skip : skip + len(slots) * lanes].reshape(-1, lanes)
    columns[:] = slots[:, None]
    return columns
