"""Plays a learner on the sphere, from one exploration to the next.

Nothing changes between explorations and their gaps are geometric, so skipping is exact. The game,
not the learner, knows the target and counts the regret: at the point played, with the mean loss.
"""

import math
from typing import Any

import numpy as np

from regretlab.core.directions import Directions
from regretlab.core.losses import LossTable
from regretlab.core.schedule import CHECKPOINTS
from regretlab.core.types import Array, Integers, Record, Rng
from regretlab.core.vectors import assign, dot
from regretlab.sphere.audit import NoAudit
from regretlab.sphere.interface import overrides
from regretlab.sphere.reduction import fold


def play(
    games: Any,
    generators: Any,
    count: int,
    stops: Integers,
    target_at: Integers,
    loss_at: Integers,
    targets: Array,
    losses: Array,
    marks: Integers,
) -> None:
    # Directions are drawn ahead in blocks, so they have a stream of their own.
    game, compass, rng, mark = games[0], generators[0], generators[1], 0
    game.directions.refill(compass)
    if dot(game.learner.x, game.learner.x) == 0:
        game.directions.take(game.learner.x)
    game.draw_wait(rng)
    for stop in range(len(stops)):
        game.enter(targets[target_at[stop]], losses[loss_at[stop]], loss_at[stop])
        while game.t < stops[stop]:
            if game.t == game.learner.epoch_end:
                game.learner.restart()
                game.learner.epoch_end = max(game.learner.epoch_end, game.t + 1)
                game.draw_wait(rng)
            game.advance(compass, rng, min(stops[stop], game.learner.epoch_end))
        while mark < len(marks) and marks[mark] == game.t:
            game.trace[mark] = game.exploring + game.exploiting
            mark += 1
    game.alignment = dot(game.u, game.learner.x)
    game.audit.finish(game.t)


class Game:
    """One replicate. `exploring` and `exploiting` add up f_t(play) - f_t(1)."""

    def __init__(
        self, learner: Any, noise: Any, directions: Directions, losses: LossTable, span: int
    ) -> None:
        self.learner, self.noise, self.directions = learner, noise, directions
        learner.eta, learner.epoch_end = float(learner.eta), learner.epoch_end
        learner.x = np.array(getattr(learner, "x", np.zeros(directions.size)), dtype=float)
        self.audit = NoAudit()
        self.loss, self.row, self.best = losses.formula, losses.rows[0].copy(), 0.0
        self.u = np.zeros(span)
        self.v = np.full(directions.size, np.nan)  # a missed write shows
        # As lengths these are constants to the compiler, which drops the branch not taken.
        self.picks_direction = np.zeros(int(overrides(learner, "explore")))
        self.observes = np.zeros(int(overrides(learner, "observe")))
        self.t, self.wait, self.eta, self.mean_wait = 0, 0, -1.0, 0.0
        self.exploring, self.exploiting, self.explorations, self.mistakes = 0.0, 0.0, 0, 0
        self.longest, self.alignment, self.trace = 0.0, 0.0, np.zeros(CHECKPOINTS)

    def enter(self, u: Array, row: Array, which: int) -> None:
        assign(self.u, 1.0, u)
        assign(self.row, 1.0, row)
        self.best = self.loss(1.0, self.row)
        self.audit.enter(self.u, which)

    def draw_wait(self, rng: Rng) -> None:
        if self.learner.eta != self.eta:
            self.eta = self.learner.eta
            self.mean_wait = -1 / math.log1p(-max(self.eta, 1e-300)) if self.eta < 1 else 0.0
        self.wait = int(min(rng.standard_exponential() * self.mean_wait, 1e18))

    def advance(self, compass: Rng, rng: Rng, end: int) -> None:
        x = self.learner.x
        while self.t < end:
            left = 1 if len(self.observes) else end - self.t
            explores = self.wait < left
            quiet = self.wait if explores else left
            z = dot(self.u, x)
            value = self.loss(z, self.row)
            self.audit.hold(self.t, quiet + explores, x, value - self.best)
            self.exploiting += quiet * (value - self.best)
            self.mistakes += quiet * (z <= 0)
            self.longest = max(self.longest, dot(x, x) * (quiet > 0))
            self.t += quiet
            self.wait -= quiet
            if explores:
                self.explore(compass, rng, value)
            elif len(self.observes):
                self.learner.observe(self.noise.feedback(rng, value))
            x = self.learner.x

    def explore(self, compass: Rng, rng: Rng, value_of_x: float) -> None:
        if len(self.picks_direction):
            self.learner.explore(rng, self.v)
            self.longest = max(self.longest, dot(self.v, self.v))
        else:
            self.directions.refill(compass)
            self.directions.take(self.v)
        z = dot(self.u, self.v)
        value = self.loss(z, self.row)
        feedback = self.noise.feedback(rng, value)
        self.t += 1
        self.explorations += 1
        self.exploring += value - self.best
        self.mistakes += z <= 0
        self.audit.explored(self.v, feedback, value - value_of_x)
        self.learn(feedback)
        self.draw_wait(rng)

    def learn(self, feedback: float) -> None:
        self.learner.update(self.v, feedback)

    def measured(self, state: dict[str, Any]) -> Record:
        names = ("exploring", "exploiting", "explorations", "mistakes", "alignment", "trace")
        missed = np.isnan(state["v"]).any(axis=1) & (state["explorations"] > 0)
        outside = {"outside": np.where(missed, np.nan, np.sqrt(state["longest"]) - 1)}
        return {name: state[name] for name in names} | outside | self.audit.measured(state["audit"])


class ReducedGame(Game):
    """The same game in the few dimensions that symmetry leaves."""

    def __init__(self, learner: Any, noise: Any, directions: Directions, *others: Any) -> None:
        learner.w, learner.x = np.zeros(directions.size), np.zeros(directions.size)
        super().__init__(learner, noise, directions, *others)

    def learn(self, feedback: float) -> None:
        self.learner.update(self.v, feedback)
        fold(self.learner.w, len(self.u))
