"""Where a round's losses come from: the table of a schedule, or an environment."""

from typing import Any

import numpy as np

from regretlab.arms.interface import Environment, is_adaptive
from regretlab.arms.tosses import Tosses
from regretlab.core.errors import InputError
from regretlab.core.schedule import CHECKPOINTS
from regretlab.core.types import Array, Record, Rng
from regretlab.core.vectors import add_compensated, assign
from regretlab.jit.tray import Tray


class TableDealer:
    """For a schedule. The loop says which of the `rows` is the round's, and if it `is_tossed`."""

    def __init__(self) -> None:
        self.tosses = Tosses()

    def begin(self, rng: Rng) -> None:
        self.tosses.seed(rng)

    def deal(self, t: int, rng: Rng) -> None:
        self.tosses.begin_round(t)

    def mean(self, rows: Array, which: int, arm: int) -> float:
        return rows[which, arm]

    def loss(self, arm: int, mean: float, is_tossed: bool) -> float:
        return self.tosses.coin(arm, mean) if is_tossed else mean

    def has_refused(self) -> bool:
        return False

    def is_watching(self) -> bool:
        return False

    def show(self, play: Array) -> None:
        """Tells the environment of a play."""

    def record(self, mark: int) -> None:
        pass

    def measured(self, state: dict[str, Any]) -> Record:
        return {}


class EnvironmentDealer(TableDealer):
    """Asks an environment for each round's losses, checks them, and keeps each arm's total."""

    def __init__(self, name: str, environment: Environment, K: int) -> None:
        self.name, self.environment, self.tray = name, environment, Tray(environment, K)
        self.is_adaptive, self.refused_in = int(is_adaptive(environment)), 0
        self.losses, self.totals, self.overshoots = np.zeros(K), np.zeros(K), np.zeros(K)
        self.least_totals = np.zeros(CHECKPOINTS)

    def begin(self, rng: Rng) -> None:
        pass

    def deal(self, t: int, rng: Rng) -> None:
        written = self.tray.blank()
        self.environment.draw(rng)
        self.environment.write(t, rng, written)
        assign(self.losses, 1.0, written)
        for arm in range(len(self.losses)):
            if not 0 <= self.losses[arm] <= 1:
                self.refused_in = t
            add_compensated(self.totals, self.overshoots, arm, self.losses[arm])

    def mean(self, rows: Array, which: int, arm: int) -> float:
        return self.losses[arm]

    def loss(self, arm: int, mean: float, is_tossed: bool) -> float:
        return mean

    def has_refused(self) -> bool:
        return self.refused_in > 0

    def is_watching(self) -> bool:
        return self.is_adaptive > 0

    def show(self, play: Array) -> None:
        self.environment.observe(self.tray.copy(play))

    def record(self, mark: int) -> None:
        least = self.totals[0]
        for arm in range(len(self.totals)):
            least = min(least, self.totals[arm])
        self.least_totals[mark] = least

    def measured(self, state: dict[str, Any]) -> Record:
        for lane in np.flatnonzero(state["refused_in"]).tolist():
            breach = _breach(state["losses"][lane])
            raise InputError(
                f"in round {state['refused_in'][lane]:,}, {self.name} {breach}", "loss"
            )
        return {"least_totals": state["least_totals"], "best_arm": state["totals"].argmin(axis=1)}


def _breach(losses: Array) -> str:
    arm = np.flatnonzero(~((losses >= 0) & (losses <= 1)))[0]
    if np.isnan(losses[arm]):
        return f"left arm {arm} without a number; fill all in every round, as in losses[:] = ..."
    return f"gave arm {arm} the loss {losses[arm]:.15g}, outside [0, 1]"
