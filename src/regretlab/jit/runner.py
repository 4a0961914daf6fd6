"""Plays replicates of a setup, compiled or as the plain Python that it is."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from regretlab.core.cell import Cell
from regretlab.core.joining import joined
from regretlab.core.notices import Uncompiled, note_uncompiled
from regretlab.core.outgrowing import Outgrown, stops_if_outgrown
from regretlab.core.types import Array, Integers, Record
from regretlab.jit import fallback, plain, rehearsal
from regretlab.jit.clock import HALTED, STEPS, new_clock
from regretlab.jit.group import Group, Halted, Setup
from regretlab.jit.independence import play_independently
from regretlab.jit.messages import BEGAN_WHOLE, why_outgrown
from regretlab.jit.supervision import play_supervised
from regretlab.jit.tryouts import Tryout
from regretlab.jit.worker import interruptibly

_NO_LIMIT = 2**62
# Measuring a game may find a flaw, so it is not put off for long.
_SLOTS_MEASURED_AT_ONCE = 1_000_000
_STEPS_MEASURED_AT_ONCE = 100_000


def run(setup: Setup, cell: Cell, replicates: range, steps: int | None, compiled: bool) -> Record:
    """Plays these replicates to the end, or for so many steps, and collects their records."""
    limit = _NO_LIMIT if steps is None else steps
    if not compiled:
        return plain.play(setup, cell, replicates, limit)
    clock = new_clock()
    try:
        return _run_compiled(setup, cell, replicates, limit, clock)
    except Exception as error:
        cause = why_outgrown(error)
        if cause is None:
            raise
    if stops_if_outgrown():
        raise Outgrown(cause, int(clock[STEPS]))
    if len(replicates) == 1:
        return _run_plain(setup, cell, replicates, limit)
    # Only the replicates that need it go plain, so no number depends on how they are batched.
    size = setup.lanes if len(replicates) > setup.lanes else 1
    parts = [replicates[first : first + size] for first in range(0, len(replicates), size)]
    return joined([run(setup, cell, part, steps, compiled) for part in parts])


def _run_plain(setup: Setup, cell: Cell, replicates: range, limit: int) -> Record:
    play = functools.partial(plain.play, setup, cell, limit=limit)
    with np.errstate(all="ignore"):  # as in compiled code
        return play_independently(setup.game, play, replicates)


def _run_compiled(
    setup: Setup, cell: Cell, replicates: range, limit: int, clock: Integers
) -> Record:
    """Unless it is known from the start that the game cannot be compiled."""
    stage = cell.stage if isinstance(cell, Tryout) and limit == _NO_LIMIT else None
    if stage and (record := stage.play(setup, cell, replicates)):
        return record
    way, kernel, fitted = _prepared(setup, cell, replicates, clock)
    if way == "python":
        if kernel is not None:
            note_uncompiled(kernel)
        return _run_plain(setup, cell, replicates, limit)
    if stage and way == "tuned":
        stage.remember(setup.game, fitted, cell)
    setup = fitted

    def play_all() -> list[Record]:
        if way == "stock":
            played = (_play_stock(kernel, setup, cell, one, limit, clock) for one in replicates)
            return [setup.measured(row[None]) for row in played]
        return [setup.measured(rows) for rows in _final_rows(setup, cell, replicates, limit, clock)]

    def halt() -> None:
        clock[HALTED] = 1

    return joined(interruptibly(play_all, halt))


def tuned(setup: Setup, cell: Cell, replicates: range) -> Setup | None:
    """The setup as `run` gives it to a tuned kernel, or None if it is played in another way."""
    way, _, fitted = _prepared(setup, cell, replicates, new_clock())
    return fitted if way == "tuned" else None


def _prepared(
    setup: Setup, cell: Cell, replicates: range, clock: Integers
) -> tuple[str, Any, Setup]:
    """What `fallback.choose` answers, and the setup whose slots its kernel is made for."""
    fitted = rehearsal.fitted(setup, cell) if setup.layout.positions else setup
    if isinstance(fitted, Uncompiled):
        return "python", fitted, setup
    while True:
        way, kernel = _choose(fitted, cell, replicates, clock)
        # A whole number may first become a float long after the rehearsal.
        late = BEGAN_WHOLE.match(kernel.reason) if isinstance(kernel, Uncompiled) else None
        wider = rehearsal.widened(fitted, late[1]) if late else None
        if wider is None:
            return way, kernel, fitted
        fitted = wider


def _choose(setup: Setup, cell: Cell, replicates: range, clock: Integers) -> tuple[str, Any]:
    def try_tuned(kernel: Any) -> None:
        setup.kernel = kernel  # or the setup would digest all its code again to find it
        new_group(setup, cell, replicates[:1], clock).play_until(0)

    # Playing no step compiles the kernel in this thread, so that no other is left compiling.
    return fallback.choose(
        setup.loop,
        setup.layout,
        setup.lanes,
        by_user=cell.has_users_parts or bool(setup.layout.positions),
        try_tuned=try_tuned,
        try_stock=lambda kernel: _play_stock(kernel, setup, cell, replicates[0], 0, clock),
    )


def new_group(setup: Setup, cell: Cell, replicates: range, clock: Integers) -> Group:
    generators = [rng for stream in cell.streams(replicates) for rng in stream]
    return Group(setup, generators, len(replicates), clock)


def _final_rows(
    setup: Setup, cell: Cell, replicates: range, limit: int, clock: Integers
) -> Iterator[Array]:
    """The slots at the end, for a block of replicates at a time."""
    block, steps, supervised = [], 0, cell.has_users_parts
    for first in range(0, len(replicates), setup.lanes):
        numbers = replicates[first : first + setup.lanes]
        group = new_group(setup, cell, numbers, clock)
        if supervised:
            play_supervised(group, numbers, limit)
        else:
            group.play_until(limit)
        block.append(group.rows)
        steps += group.steps
        slots = len(block) * group.rows.size
        if slots >= _SLOTS_MEASURED_AT_ONCE or steps >= _STEPS_MEASURED_AT_ONCE:
            yield np.vstack(block)
            block, steps = [], 0
    if block:
        yield np.vstack(block)


def _play_stock(
    kernel: Any, setup: Setup, cell: Cell, replicate: int, limit: int, clock: Integers
) -> Array:
    slots = setup.start.copy()
    clock[:HALTED] = 0
    kernel(slots, plain.generators_of(cell, replicate), 1, clock, limit, *setup.arguments)
    if clock[HALTED]:
        raise Halted
    return slots
