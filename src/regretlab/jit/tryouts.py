"""Plays many short games of one layout with little set-up, and on the same random numbers.

A tryout uses the ordinary loop and kernel. It leaves out the replays in plain Python, so it can
rank candidates, but no verdict may rest on it.
"""

import itertools
import types
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from regretlab.core import seeds
from regretlab.core.cell import Cell
from regretlab.core.types import Array, Integers, Record
from regretlab.jit.clock import HALTED, new_clock
from regretlab.jit.group import Group, Setup
from regretlab.jit.layout import Layout, Slot

Fact = TypeVar("Fact")
_MOST_PATTERNS = 8
_NO_LIMIT = 2**62
_WHOLE = (int, np.integer, np.bool_)


class _Misfit(Exception):
    """An object does not have the layout that it was tried in."""


def _is_same(one: Any, other: Any, depth: int = 4) -> bool:
    """Whether they are one object, or functions generated from the same text and the same parts.

    A table of losses writes its formulas afresh for each candidate.
    """
    if one is other:
        return True
    if type(one) is type(other) is np.ndarray:  # the constants of a differentiated loss
        return (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())
    if not depth or not all(isinstance(f, types.FunctionType) for f in (one, other)):
        return False
    if any(f.__closure__ or f.__defaults__ or f.__kwdefaults__ for f in (one, other)):
        return False
    ours, theirs = one.__globals__, other.__globals__
    return (
        one.__code__ == other.__code__
        and ours.keys() == theirs.keys()
        and all(
            (value is one and theirs[name] is other) or _is_same(value, theirs[name], depth - 1)
            for name, value in ours.items()
        )
    )


class _Mould:
    """Copies the numbers of an object like `first` into the slots of a layout that is known."""

    def __init__(self, layout: Layout, first: object, seen: set[int]) -> None:
        seen.add(id(layout.fields))
        # An attribute that only appears during the game always starts blank.
        fields = [(name, one) for name, one in layout.fields.items() if name in vars(first)]
        slots = [(name, one) for name, one in fields if isinstance(one, Slot)]
        self.cls = layout.cls
        self.functions = [
            (name, one) for name, one in fields if isinstance(one, types.FunctionType)
        ]
        self.numbers = [(n, one.offset, one.dtype == "int64") for n, one in slots if not one.shape]
        self.lengths = [(name, one.length) for name, one in slots if one.length is not None]
        self.arrays = [
            (name, slice(one.offset, one.end), one.shape, one.dtype == "int64")
            for name, one in slots
            if one.shape
        ]
        self.inner = [
            (name, _Mould(one, vars(first)[name], seen))
            for name, one in fields
            if isinstance(one, Layout) and id(one.fields) not in seen
        ]

    def fill(self, owner: object, floats: Array, wholes: Array) -> None:
        """`floats` and `wholes` are two views of the slots."""
        values = vars(owner)
        if type(owner) is not self.cls or any(values[name] != n for name, n in self.lengths):
            raise _Misfit
        for name, function in self.functions:
            if not _is_same(values[name], function):
                raise _Misfit
        for name, offset, is_whole in self.numbers:
            value = values[name]
            if is_whole and not isinstance(value, _WHOLE):
                raise _Misfit
            (wholes if is_whole else floats)[offset] = value
        for name, place, shape, is_whole in self.arrays:
            array = np.asarray(values[name])
            if array.shape != shape or (is_whole and array.dtype.kind == "f"):
                raise _Misfit
            (wholes if is_whole else floats)[place] = array.ravel()
        for name, mould in self.inner:
            mould.fill(values[name], floats, wholes)


class _Pattern:
    """A setup that has been played, whose layout and kernel later setups may share."""

    def __init__(self, game: object, setup: Setup) -> None:
        self.first, self.mould = setup, _Mould(setup.layout, game, set())
        self.groups: dict[tuple[Any, ...], list[tuple[Group, Integers]]] = {}

    def adopt(self, setup: Setup) -> bool:
        """Gives the setup this layout and kernel, if they fit it."""
        if (setup.loop, setup.lanes) != (self.first.loop, self.first.lanes):
            return False
        start = self.first.start.copy()
        try:
            self.mould.fill(setup.game, start, start.view(np.int64))
        except (_Misfit, KeyError, OverflowError, TypeError, ValueError):
            return False
        setup.flat, setup.kernel = (self.first.layout, start), self.first.kernel
        return True

    def play(self, setup: Setup, cell: Cell, replicates: range) -> Record:
        key = (cell.seed, replicates)
        if key not in self.groups:
            firsts = range(0, len(replicates), setup.lanes)
            self.groups[key] = [
                _new_group(setup, cell, replicates[first : first + setup.lanes]) for first in firsts
            ]
        rows = []
        for group, first_states in self.groups[key]:
            group.generator_states[:] = first_states
            group.setup, group.rows[:], group.clock[:HALTED] = setup, setup.start, 0
            group.play_until(_NO_LIMIT)
            rows.append(group.rows)
        return setup.measured(np.concatenate(rows))


def _new_group(setup: Setup, cell: Cell, replicates: range) -> tuple[Group, Integers]:
    generators = [rng for stream in cell.streams(replicates) for rng in stream]
    group = Group(setup, generators, len(replicates), new_clock())
    return group, group.generator_states.copy()


class Stage:
    """What the tryouts of one search share."""

    def __init__(self) -> None:
        self._patterns: dict[int, list[_Pattern]] = {}
        self.facts: dict[Any, Any] = {}
        """Whatever a setting has worked out and does not depend on the candidate."""

    @property
    def has_a_kernel(self) -> bool:
        """Whether any game so far has been played by a tuned kernel."""
        return any(self._patterns.values())

    def play(self, setup: Setup, cell: Cell, replicates: range) -> Record | None:
        """The record, or None if no setup like this one has been played the ordinary way."""
        # Some layouts serve many dimensions, so those of the others are tried too.
        own = self._patterns.setdefault(cell.dimension, [])
        for pattern in itertools.chain(own, *self._patterns.values()):
            if pattern.adopt(setup):
                if pattern not in own:
                    own.append(pattern)
                return pattern.play(setup, cell, replicates)
        return None

    def remember(self, game: object, setup: Setup, cell: Cell) -> None:
        """Takes note that this game is played by the tuned kernel of this setup."""
        earlier = self._patterns.get(cell.dimension, [])[: _MOST_PATTERNS - 1]
        self._patterns[cell.dimension] = [_Pattern(game, setup), *earlier]


@dataclass(frozen=True, eq=False)
class Tryout(Cell):
    """A candidate of a search. Its random numbers follow from its seed alone."""

    stage: Stage = field(default_factory=Stage)

    @cached_property
    def _roots(self) -> tuple[int, int]:
        return seeds.entropy(self.seed, {"of": "learner"}), seeds.entropy(self.seed, {})

    def remembered(
        self,
        name: Hashable,
        keys: tuple[str, ...],
        compute: Callable[[], Fact],
        by_size: bool = True,
    ) -> Fact:
        """A fact that is computed once for all candidates with the same parts under these keys.

        With `by_size`, it is computed afresh for each dimension and horizon.
        """
        size = (self.dimension, self.horizon) if by_size else ()
        key = (name, *size, *(self.parts[one] for one in keys))
        if key not in self.stage.facts:
            self.stage.facts[key] = compute()
        return self.stage.facts[key]
