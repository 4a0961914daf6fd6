"""Runs a loop over replicates of a game, compiled or as the plain Python that it is."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from regretlab.core.errors import InputError
from regretlab.core.types import Record, Rng
from regretlab.jit.layout import Layout, Slot, flatten, read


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
    records = []
    for first in range(0, len(streams[0]), lanes):
        generators = [rng for stream in streams for rng in stream[first : first + lanes]]
        count = len(generators) // len(streams)
        if compiled:
            if not first:
                from regretlab.jit.kernel import kernel  # Numba is slow to import
                from regretlab.jit.streams import addresses

                machine_code = kernel(loop, layout, lanes)
            columns = np.repeat(start[:, None], lanes, axis=1)
            machine_code(columns, addresses(generators), count, *arguments)
            slots = columns.T[:count]
        else:
            games = [copy.deepcopy(game) for _ in range(count)]
            loop(games, generators, count, *arguments)
            finished = [flatten(one) for one in games]
            _require_same_layout(layout, finished[0][0])
            slots = np.array([row for _, row in finished])
        measured = game.measured(read(layout, slots))
        records.append({name: values.copy() for name, values in measured.items()})
    return {name: np.concatenate([record[name] for record in records]) for name in records[0]}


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
