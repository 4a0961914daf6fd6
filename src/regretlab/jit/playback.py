"""Plays replicates again, and reads some of their numbers after any steps that are asked for."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from regretlab.core.cell import Cell
from regretlab.core.errors import InputError
from regretlab.core.prefixes import Path
from regretlab.core.types import Array, Integers
from regretlab.jit import fallback, plain, runner
from regretlab.jit.clock import HALTED, new_clock
from regretlab.jit.duplicates import duplicate
from regretlab.jit.group import Group, Halted, Setup
from regretlab.jit.layout import Slot
from regretlab.jit.worker import interruptibly

Shapes = Mapping[Path, tuple[int, ...]]
_WORTH_COMPILING = 50_000
"""Python makes this many pauses in the time that it takes to compile `stepping.py`."""
_SLOW_PAUSES = "Bounds for every prefix take tens of times as long to check"


class Playback:
    """All the replicates stay paused where the last reading left them."""

    def __init__(self, setup: Setup, cell: Cell, replicates: range, shapes: Shapes) -> None:
        self.shapes, self.count = shapes, len(replicates)
        self.size = sum(map(math.prod, shapes.values()))
        """How many numbers are read of a replicate after a step."""
        self._plain = functools.partial(_Plain, setup, cell, replicates, shapes)
        self._may_outgrow = cell.has_users_parts
        fitted = runner.tuned(setup, cell, replicates)
        self._games: _Compiled | _Plain = (
            _Compiled(fitted, cell, replicates, shapes) if fitted else self._plain()
        )

    def read(self, steps: Integers, only: int | None = None) -> dict[Path, Array]:
        """For each path, an array with a row for each replicate and a column for each step.

        Where replicates play one at a time, `only` can pick one of them by its place.
        """
        numbers = np.empty((self.size, self.count if only is None else 1, len(steps)))
        try:
            self._games.fill(numbers, steps, only)
        except Exception:
            if isinstance(self._games, _Plain) or not self._may_outgrow:
                raise
            # These games reached their end before, so they did it in plain Python.
            self._games = self._plain()
            self._games.fill(numbers, steps, only)
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        return {
            path: np.moveaxis(part, 0, -1).reshape(*part.shape[1:], *shape)
            for (path, shape), part in zip(
                self.shapes.items(), np.split(numbers, ends[:-1]), strict=True
            )
        }


class _Compiled:
    def __init__(self, setup: Setup, cell: Cell, replicates: range, shapes: Shapes) -> None:
        self.setup, self.pauses = setup, 0
        self.groups = [
            runner.new_group(setup, cell, replicates[first : first + setup.lanes], new_clock())
            for first in range(0, len(replicates), setup.lanes)
        ]
        slots = [self._slot(path) for path in shapes]
        self.picked = np.concatenate([np.arange(slot.offset, slot.end) for slot in slots])
        sizes = [slot.end - slot.offset for slot in slots]
        self.whole = np.flatnonzero(np.repeat([slot.dtype == "int64" for slot in slots], sizes))

    def _slot(self, path: Path) -> Slot:
        found: Any = self.setup.layout
        for name in path:
            found = found.fields[name]
        return found

    def fill(self, numbers: Array, steps: Integers, only: int | None) -> None:
        groups = self.groups if only is None else [self.groups[only]]
        self.pauses += len(groups) * len(steps)
        step = self._stepper if self.pauses > _WORTH_COMPILING else None
        bits, lanes = numbers.view(np.int64), self.setup.lanes

        def play_all() -> None:
            for place, group in enumerate(groups):
                self._play(group, steps, bits[:, place * lanes :][:, :lanes], step)

        def halt() -> None:
            for group in groups:
                group.clock[HALTED] = 1

        interruptibly(play_all, halt)
        numbers[self.whole] = bits[self.whole]

    def _play(self, group: Group, steps: Integers, out: Any, step: Any) -> None:
        slots = group.rows.T.view(np.int64)
        if step is None:
            for pause, limit in enumerate(steps.tolist()):
                group.play_until(limit)
                out[:, :, pause] = slots[self.picked]
        elif not step(group.state, self.setup.arguments, steps, slots, self.picked, out):
            raise RuntimeError("a game that was played to its end failed when it was played again")
        if group.clock[HALTED]:
            raise Halted

    @functools.cached_property
    def _stepper(self) -> Callable[..., bool] | None:
        group, no_steps = self.groups[0], np.zeros(0, dtype=np.int64)
        try:
            from regretlab.jit.stepping import stepper

            step = stepper(self.setup.kernel, group.state, self.setup.arguments)
            self._play(group, no_steps, np.zeros((1, group.count, 0), dtype=np.int64), step)
        except Exception as error:  # a changed internal can fail in any way
            fallback.say_once(_SLOW_PAUSES, error)
            return None
        return step


class _Plain:
    def __init__(self, setup: Setup, cell: Cell, replicates: range, shapes: Shapes) -> None:
        self.setup, self.shapes = setup, shapes
        self.games = [
            (duplicate(setup.game), plain.generators_of(cell, replicate), new_clock())
            for replicate in replicates
        ]

    @np.errstate(all="ignore")  # as in compiled code
    def fill(self, numbers: Array, steps: Integers, only: int | None) -> None:
        games = self.games if only is None else [self.games[only]]
        for place, (game, generators, clock) in enumerate(games):
            for pause, limit in enumerate(steps.tolist()):
                self.setup.loop([game], generators, 1, clock, limit, *self.setup.arguments)
                numbers[:, place, pause] = self._numbers(game)

    def _numbers(self, game: Any) -> list[float]:
        found: list[float] = []
        for path, shape in self.shapes.items():
            owner = functools.reduce(getattr, path[:-1], game)
            # As in its slots, an attribute that has no value yet is zero.
            value = getattr(owner, path[-1]) if hasattr(owner, path[-1]) else np.zeros(shape)
            if np.size(value) != math.prod(shape):
                raise InputError(
                    f"`{path[-1]}` changes its shape during the game, so a bound for every prefix"
                    " cannot read it; keep what the bound needs in an attribute of one shape"
                )
            found += np.reshape(value, math.prod(shape)).tolist()
        return found
