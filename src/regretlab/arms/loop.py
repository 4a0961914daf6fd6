"""Plays replicates of a game among arms side by side, round by round."""

from typing import Any

from regretlab.arms.table import MeanTable
from regretlab.core.cell import FOR_LEARNER, FOR_MONITORS, FOR_NOISE, Cell
from regretlab.core.schedule import checkpoints
from regretlab.core.types import Array, Integers
from regretlab.jit.clock import HALTED, MARK, STEPS, STOP
from regretlab.jit.group import Setup


def play(
    games: Any,
    generators: Any,
    count: int,
    clock: Integers,
    limit: int,
    ends: Integers,
    row_at: Integers,
    rows: Array,
    tossed: Integers,
    marks: Integers,
    dealers_stream: int,
) -> bool:
    """Plays on until round `limit`, and returns whether the game is over. A step is a round.

    The runs finish at `ends`, and start again if the horizon, which is the last mark, lies beyond.
    The game is also over once a dealer has refused its environment's losses.
    """
    while clock[MARK] < len(marks) and clock[STEPS] < limit:
        end, which = clock[STEPS] // ends[-1] * ends[-1] + ends[clock[STOP]], row_at[clock[STOP]]
        is_tossed = tossed[which] > 0
        for t in range(clock[STEPS] + 1, min(end, marks[clock[MARK]], limit) + 1):
            if clock[HALTED]:
                return False
            if t == 1:
                for lane in range(count):
                    games[lane].dealer.begin(generators[dealers_stream * count + lane])
            # Draws and look-ups stand apart, so that the rest is pure arithmetic, for SIMD.
            for lane in range(count):
                games[lane].learner.draw(generators[FOR_LEARNER * count + lane])
                games[lane].monitors.draw(generators, FOR_MONITORS * count + lane, count)
            refusals = 0
            for lane in range(count):
                games[lane].dealer.deal(t, generators[dealers_stream * count + lane])
                refusals += games[lane].dealer.has_refused()
            if refusals:
                clock[STEPS] = t
                return True
            for lane in range(count):
                games[lane].play(t, generators[FOR_LEARNER * count + lane])
            for lane in range(count):
                games[lane].look_up(rows, which, is_tossed)
            for lane in range(count):
                games[lane].score(t, is_tossed)
            for lane in range(count):
                games[lane].learn()
            clock[STEPS] = t
        if clock[STEPS] == end:
            clock[STOP] = (clock[STOP] + 1) % len(ends)
        while clock[MARK] < len(marks) and marks[clock[MARK]] == clock[STEPS]:
            for lane in range(count):
                games[lane].record(clock[MARK])
            clock[MARK] += 1
    return clock[MARK] == len(marks)


def setup_of(cell: Cell, game: Any, table: MeanTable, lanes: int) -> Setup:
    """Copies of `game` on this table. Coins come from the noise's stream, as they are noise."""
    has_environment = cell.parts["loss"].definition.kind == "environment"
    stream = len(cell.streams(range(0))) - 1 if has_environment else FOR_NOISE
    of_table = table.runs.ends, table.runs.index, table.rows, table.tossed
    return Setup(play, game, (*of_table, checkpoints(cell.horizon), stream), lanes)
