"""Plays an environment against a player who stays at the body's centre, to find the baseline."""

from typing import Any

import numpy as np

from regretlab.convex.dealers import NoDealer
from regretlab.core.cell import FOR_MONITORS, Cell
from regretlab.core.errors import InputError
from regretlab.core.pilot import pilots
from regretlab.core.schedule import CHECKPOINTS
from regretlab.core.types import Array, Integers, Record
from regretlab.jit import runner
from regretlab.jit.clock import HALTED, STEPS
from regretlab.jit.group import Setup

_MOST_GAMES, _ROUNDS_IN_ALL, _LONGEST_GAME = 64, 200_000_000, 10**11
_FOR_ENVIRONMENT = FOR_MONITORS
"""Its stream follows those of the monitors, and these games have none."""


class _IdleGame:
    def __init__(self, dealer: NoDealer, row: Array, centre: Array) -> None:
        self.dealer, self.row, self.centre = dealer, row.copy(), centre.copy()

    def measured(self, state: dict[str, Any]) -> Record:
        tallies = self.dealer.measured(state["dealer"])["tallies"][:, -1]
        return {"tallies": tallies, "outside": np.zeros(len(tallies))}


def _play(
    games: Any,
    generators: Any,
    count: int,
    clock: Integers,
    limit: int,
    horizon: int,
    rows: Array,
    guide: Integers,
) -> bool:
    """Plays one game on until round `limit`, and returns whether it is over."""
    game = games[0]
    while clock[STEPS] < min(limit, horizon) and not (clock[HALTED] or game.dealer.has_refused()):
        game.dealer.draw(generators[_FOR_ENVIRONMENT])
        game.dealer.ask(generators[_FOR_ENVIRONMENT], guide)
        game.dealer.deal(game.row, rows)
        game.dealer.show(game.centre)
        clock[STEPS] += 1
    if clock[STEPS] == horizon:
        game.dealer.record(CHECKPOINTS - 1)
    return clock[STEPS] == horizon or game.dealer.has_refused()


def idle_tallies(
    cell: Cell, dealer: NoDealer, rows: Array, centre: Array, most_games: int
) -> Array:
    """The last tally of each of a few games, whose random numbers are no replicate's."""
    if cell.horizon > _LONGEST_GAME:
        raise InputError(
            f"its baseline is found by playing it, which is done up to T = {_LONGEST_GAME:.0e}",
            "loss",
        )
    games = max(1, min(most_games, _MOST_GAMES, _ROUNDS_IN_ALL // cell.horizon))
    setup = Setup(_play, _IdleGame(dealer, rows[0], centre), (cell.horizon, rows, dealer.guide()))
    return runner.run(setup, cell, pilots(games), None, True)["tallies"]
