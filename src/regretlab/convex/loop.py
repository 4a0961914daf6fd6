"""Plays replicates of a game side by side, round by round."""

from typing import Any

from regretlab.convex.leaders import MOST_STEPS
from regretlab.core.cell import FOR_DIRECTIONS, FOR_LEARNER, FOR_MONITORS, FOR_NOISE, Setting
from regretlab.core.schedule import Runs, checkpoints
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
    loss_at: Integers,
    losses: Array,
    guide: Integers,
    marks: Integers,
    dealers_stream: int,
) -> bool:
    """Plays on until round `limit`, and returns whether the game is over. A step is a round.

    The runs finish at `ends`, and start again if the horizon, which is the last mark, lies beyond.
    The game is also over after a round in which a dealer has refused its environment's answer.
    """
    while clock[MARK] < len(marks) and clock[STEPS] < limit:
        end = clock[STEPS] // ends[-1] * ends[-1] + ends[clock[STOP]]
        which = loss_at[clock[STOP]]
        # Entry by entry, so that one instruction writes to several lanes.
        for i in range(len(games[0].row)):
            entry = losses[which, i]
            for lane in range(count):
                games[lane].row[i] = entry
        for t in range(clock[STEPS], min(end, marks[clock[MARK]], limit)):
            if clock[HALTED]:
                return False
            # The draws stand apart so that the rest is pure arithmetic, for SIMD. Short loops
            # let the processor overlap one lane's square roots with the next one's.
            for lane in range(count):
                for_directions = generators[FOR_DIRECTIONS * count + lane]
                games[lane].draw(for_directions, generators[FOR_LEARNER * count + lane])
                games[lane].monitors.draw(generators, FOR_MONITORS * count + lane, count)
            for lane in range(count):
                games[lane].dealer.draw(generators[dealers_stream * count + lane])
            for lane in range(count):
                games[lane].dealer.ask(generators[dealers_stream * count + lane], guide)
            is_refused = False
            for lane in range(count):
                games[lane].dealer.deal(games[lane].row, losses)
                is_refused |= games[lane].dealer.has_refused()
            for lane in range(count):
                games[lane].aim()
            for lane in range(count):
                games[lane].play()
            for lane in range(count):
                games[lane].score()
            for lane in range(count):
                games[lane].add_noise(generators[FOR_NOISE * count + lane])
            for lane in range(count):
                games[lane].learn()
            for _ in range(MOST_STEPS):  # a polytope's Newton steps, which leaders.py explains
                moves = 0
                for lane in range(count):
                    moves += games[lane].leader.move()
                if not moves:
                    break
                for lane in range(count):
                    games[lane].leader.clear()
                for facet in range(len(games[0].leader.facets)):
                    for i in range(len(games[0].leader.facet)):
                        entry = games[0].leader.facets[facet, i]
                        for lane in range(count):
                            games[lane].leader.facet[i] = entry
                    for lane in range(count):
                        games[lane].leader.add_facet()
                for lane in range(count):
                    games[lane].leader.factorise()
            clock[STEPS] = t + 1
            if is_refused:
                return True
        if clock[STEPS] == end:
            clock[STOP] = (clock[STOP] + 1) % len(ends)
        while clock[MARK] < len(marks) and marks[clock[MARK]] == clock[STEPS]:
            for lane in range(count):
                games[lane].record(clock[MARK])
            clock[MARK] += 1
    return clock[MARK] == len(marks)


def setup_of(setting: Setting, game: Any, runs: Runs, rows: Array) -> Setup:
    """Copies of `game`. During run j, a game's `row` holds `rows[runs.index[j]]`."""
    marks = checkpoints(setting.cell.horizon)
    last_stream = len(setting.cell.streams(range(0))) - 1
    # In few dimensions a round is one chain of square roots, and more lanes fill its waits.
    lanes = setting.lanes * (2 if setting.lanes > 1 and len(game.point) <= 4 else 1)
    arguments = runs.ends, runs.index, rows, game.dealer.guide(), marks, last_stream
    return Setup(play, game, arguments, lanes)
