"""Runs a loop over replicates of a game, compiled or as the plain Python that it is."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from regretlab.core.errors import InputError
from regretlab.core.types import Array, Record, Rng
from regretlab.jit.layout import Layout, Slot, flatten, read

_SLOTS_READ_AT_ONCE = 1_000_000


def run(
    loop: Callable[..., None],
    game: Any,
    streams: Sequence[Sequence[Rng]],
    arguments: tuple[Any, ...],
    lanes: int,
    compiled: bool,
) -> Record:
    """Calls `loop(games, generators, count, *arguments)` and collects `game.measured()`.

    Each entry of `streams` has one generator for each replicate.
    """
    layout, start = flatten(game)
    if compiled:
        from regretlab.jit.kernel import kernel  # Numba is slow to import
        from regretlab.jit.streams import addresses

        machine_code = kernel(loop, layout, lanes)

    def final_slots(first: int) -> Array:
        generators = [rng for stream in streams for rng in stream[first : first + lanes]]
        count = len(generators) // len(streams)
        if compiled:
            columns = _side_by_side(start, lanes)
            machine_code(columns, addresses(generators), count, *arguments)
            return columns.T[:count]
        games = [copy.deepcopy(game) for _ in range(count)]
        loop(games, generators, count, *arguments)
        finished = [flatten(one) for one in games]
        _require_same_layout(layout, finished[0][0])
        return np.array([row for _, row in finished])

    calls, records = range(0, len(streams[0]), lanes), []
    at_once = max(1, _SLOTS_READ_AT_ONCE // (len(start) * lanes))
    for call in range(0, len(calls), at_once):
        slots = np.vstack([final_slots(first) for first in calls[call : call + at_once]])
        measured = game.measured(read(layout, slots))
        records.append({name: values.copy() for name, values in measured.items()})
    return {name: np.concatenate([record[name] for record in records]) for name in records[0]}


def _side_by_side(slots: Array, lanes: int) -> Array:
    """A column of slots for each lane, aligned so that no SIMD load straddles a cache line."""
    memory = np.empty(len(slots) * lanes + 8)
    skip = -memory.ctypes.data % 64 // 8
    columns = memory[skip : skip + len(slots) * lanes].reshape(-1, lanes)
    columns[:] = slots[:, None]
    return columns


def _require_same_layout(before: Layout, after: Layout) -> None:
    """Compiled attributes keep their type and shape, so plain Python must too."""
    for name, field in after.fields.items():
        first, where = before.fields.get(name), f"self.{name} of {after.cls.__name__}"
        if first is None:
            raise InputError(f"give {where} its first value in __init__")
        if isinstance(field, Layout) and isinstance(first, Layout):
            _require_same_layout(first, field)
        elif isinstance(field, Slot) and isinstance(first, Slot):
            if field.shape != first.shape:
                raise InputError(f"{where} changes shape from {first.shape} to {field.shape}")
            if field.dtype != first.dtype:
                raise InputError(f"{where} is both a whole number and a float: write 0.0, not 0")
            if field.offset != first.offset:
                raise InputError(f"{where} becomes another attribute's array: assign a .copy()")
