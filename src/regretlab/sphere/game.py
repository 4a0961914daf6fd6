"""Plays a learner on the sphere, from one exploration to the next.

Nothing changes between explorations and their gaps are geometric, so skipping is exact. The game,
not the learner, knows the target and counts the regret: at the point played, with the mean loss.
"""

import math
from typing import Any

import numpy as np

from regretlab.core.cell import FOR_DIRECTIONS, FOR_LEARNER, FOR_MONITORS, FOR_NOISE
from regretlab.core.directions import Directions
from regretlab.core.losses import LossTable
from regretlab.core.monitors import NoMonitors
from regretlab.core.schedule import CHECKPOINTS
from regretlab.core.text import plural
from regretlab.core.types import Array, Integers, Record, Rng
from regretlab.core.vectors import assign, dot
from regretlab.jit.clock import HALTED, MARK, OPENED, STEPS, STOP
from regretlab.sphere.interface import overrides
from regretlab.sphere.players import player_for
from regretlab.sphere.reduction import fold
from regretlab.sphere.stretch import Stretch

_ROUNDING = 1e-9


def play(
    games: Any,
    generators: Any,
    count: int,
    clock: Integers,
    limit: int,
    stops: Integers,
    target_at: Integers,
    loss_at: Integers,
    targets: Array,
    losses: Array,
    ranges: Array,
    marks: Integers,
) -> bool:
    """Plays on until step `limit`, and returns whether the game is over.

    A step ends when the learner gets feedback, when the schedule changes, or when an epoch ends.
    """
    game = games[0]
    # Directions are drawn ahead in blocks, so they have a stream of their own.
    direction_rng, rng = generators[FOR_DIRECTIONS], generators[FOR_LEARNER]
    noise_rng = generators[FOR_NOISE]
    if not clock[OPENED]:
        game.open(direction_rng, rng)
        clock[OPENED] = 1
    while clock[STOP] < len(stops) and clock[STEPS] < limit and not clock[HALTED]:
        stop, mark, which = stops[clock[STOP]], marks[clock[MARK]], loss_at[clock[STOP]]
        game.enter(targets[target_at[clock[STOP]]], losses[which], ranges[which], which)
        while game.t < stop and clock[STEPS] < limit and not clock[HALTED]:
            game.monitors.draw(generators, FOR_MONITORS, 1)
            got_feedback = game.advance(direction_rng, rng, noise_rng, stop)
            if game.broken:
                return True
            if got_feedback or game.t != mark:  # a pause for the trace alone ends no step
                clock[STEPS] += 1
        if game.t == stop:
            clock[STOP] += 1
            while clock[MARK] < len(marks) and marks[clock[MARK]] == stop:
                game.trace[clock[MARK]] = game.exploring + game.exploiting
                clock[MARK] += 1
    game.alignment = dot(game.u, game.learner.x)
    return clock[STOP] == len(stops)


def allowed_ranges(losses: LossTable) -> Array:
    """The lowest and highest value of each loss. As it does not increase, they lie at its ends."""
    ends = np.array([(loss(1.0), loss(-1.0)) for loss in losses.losses], dtype=float)
    return ends + _ROUNDING * np.abs(ends).max(axis=1, keepdims=True) * np.array([-1, 1])


class LossOutOfRange(Exception):
    """Entry `which` of the table of losses took a value that it cannot, if it never increases."""

    def __init__(self, which: int, z: float, value: float) -> None:
        super().__init__(which, z, value)
        self.which, self.z, self.value = which, z, value


class Game:
    """One replicate. `exploring` and `exploiting` add up f_t(play) - f_t(1).

    It ends as `broken` at the first number that is not finite, or is outside its range.
    """

    def __init__(
        self, learner: Any, noise: Any, directions: Directions, losses: LossTable, span: int
    ) -> None:
        self.learner, self.noise, self.directions = learner, noise, directions
        learner.eta, learner.epoch_end = float(learner.eta), learner.epoch_end
        learner.x = np.asarray(getattr(learner, "x", np.zeros(directions.size)), dtype=float)
        self.player = player_for(learner, directions.size)
        self.monitors, self.now = NoMonitors(), Stretch(directions.size, losses)
        self.loss, self.row, self.which = losses.formula, losses.rows[0].copy(), 0
        self.best, self.lowest, self.highest = 0.0, 0.0, 0.0
        self.u, self.v = np.zeros(span), np.zeros(directions.size)
        # Functions are constants to the compiler, which drops the branch not taken.
        self.picks_direction = _yes if overrides(learner, "explore") else _no
        self.observes = _yes if overrides(learner, "observe") else _no
        if self.picks_direction():
            self.v[:] = np.nan  # a missed write shows
        self.t, self.wait, self.eta, self.mean_wait = 0, 0, -1.0, 0.0
        self.exploring, self.exploiting, self.explorations, self.mistakes = 0.0, 0.0, 0, 0
        self.longest, self.alignment, self.trace = 0.0, 0.0, np.zeros(CHECKPOINTS)
        self.broken, self.stray_z, self.stray_value = 0, 0.0, math.nan

    def open(self, direction_rng: Rng, rng: Rng) -> None:
        self.directions.refill(direction_rng)
        if dot(self.learner.x, self.learner.x) == 0:
            self.directions.take(self.learner.x)
        self.draw_wait(rng)

    def enter(self, u: Array, row: Array, allowed: Array, which: int) -> None:
        assign(self.u, 1.0, u)
        assign(self.row, 1.0, row)
        self.which, self.best = which, self.loss(1.0, self.row)
        self.lowest, self.highest = allowed[0], allowed[1]

    def draw_wait(self, rng: Rng) -> None:
        if self.learner.eta != self.eta:
            if not 0 <= self.learner.eta <= 1:
                self.broken = 1
                return
            self.eta = self.learner.eta
            self.mean_wait = -1 / math.log1p(-max(self.eta, 1e-300)) if self.eta < 1 else 0.0
        self.wait = int(min(rng.standard_exponential() * self.mean_wait, 1e18))

    def advance(self, direction_rng: Rng, rng: Rng, noise_rng: Rng, stop: int) -> bool:
        """Plays until the learner gets feedback, or else to round `stop` or the epoch's end."""
        if self.t >= self.learner.epoch_end:
            self.learner.restart()
            self.learner.epoch_end = max(self.learner.epoch_end, self.t + 1)
            self.draw_wait(rng)
        left = 1 if self.observes() else min(stop, self.learner.epoch_end) - self.t
        explores = self.wait < left
        quiet = self.wait if explores else left
        x = self.learner.x
        z = dot(self.u, x)
        value = self.loss_at(z)
        if self.monitors.are_present():
            self.describe_stretch(quiet + explores, explores, value)
        if quiet > 0:
            self.check_play(x)
            self.check_value(z, value)
            self.exploiting += quiet * (value - self.best)
            self.mistakes += quiet * (z <= 0)
            self.t += quiet
            self.wait -= quiet
        if self.broken:
            return False
        if explores:
            self.explore(direction_rng, rng, noise_rng)
        elif self.observes():
            self.observe(rng, noise_rng, value)
        else:
            self.show_play(x, value, math.nan)
        if not self.broken:
            self.monitors.updated(self.learner, self.now)
        return explores or self.observes()

    def describe_stretch(self, rounds: int, explores: bool, value_of_x: float) -> None:
        now = self.now
        now.t, now.rounds, now.which, now.best = self.t + rounds, rounds, self.which, self.best
        now.explored, now.has_feedback = explores, explores or self.observes()
        now.value_of_x = value_of_x
        assign(now.u, 1.0, self.u)
        assign(now.x, 1.0, self.learner.x)
        assign(now.row, 1.0, self.row)

    def show_play(self, point: Array, value: float, feedback: float) -> None:
        """Shows the monitors the stretch, whose last round played this point."""
        if self.monitors.are_present():
            assign(self.now.point, 1.0, point)
            self.now.value, self.now.feedback = value, feedback
            self.monitors.played(self.learner, self.now)

    def loss_at(self, z: float) -> float:
        """A loss is known only on [-1, 1], which z leaves by rounding or by an infeasible play."""
        if not -1 <= z <= 1:
            z = -1.0 if z < 0 else 1.0
        return self.loss(z, self.row)

    def check_play(self, point: Array) -> None:
        squared_length = dot(point, point)
        if not squared_length <= self.longest:
            self.longest = squared_length
            if not math.isfinite(squared_length):
                self.broken = 1

    def check_value(self, z: float, value: float) -> None:
        if not self.lowest <= value <= self.highest:
            self.broken, self.stray_z, self.stray_value = 1, z, value

    def feedback(self, rng: Rng, value: float) -> float:
        feedback = self.noise.feedback(rng, value)
        if not math.isfinite(feedback):
            self.broken = 1
        return feedback

    def observe(self, rng: Rng, noise_rng: Rng, value: float) -> None:
        feedback = self.feedback(noise_rng, value)
        self.show_play(self.learner.x, value, feedback)
        self.learner.observe(feedback)
        if self.learner.eta != self.eta:  # a geometric wait has no memory, so it can start afresh
            self.draw_wait(rng)

    def explore(self, direction_rng: Rng, rng: Rng, noise_rng: Rng) -> None:
        if self.picks_direction():
            self.player.explore(rng, self.v)
            self.check_play(self.v)
        else:
            self.directions.refill(direction_rng)
            self.directions.take(self.v)
        z = dot(self.u, self.v)
        value = self.loss_at(z)
        self.check_value(z, value)
        feedback = self.feedback(noise_rng, value)
        if self.broken:
            return
        self.t += 1
        self.explorations += 1
        self.exploring += value - self.best
        self.mistakes += z <= 0
        self.show_play(self.v, value, feedback)
        self.learn(feedback)
        self.draw_wait(rng)

    def learn(self, feedback: float) -> None:
        self.player.update(self.v, feedback)

    def moment(self) -> str:
        return f"after {plural(int(self.t), 'round')}"

    def measured(self, state: dict[str, Any]) -> Record:
        for row in np.flatnonzero(np.isfinite(state["stray_value"])):
            raise LossOutOfRange(
                *(state[name][row] for name in ("which", "stray_z", "stray_value"))
            )
        record = {name: state[name] for name in ("explorations", "mistakes", "alignment", "trace")}
        record |= {"rounds": state["t"], "last_eta": state["eta"]}
        sums = {name: state[name] for name in ("exploring", "exploiting")}
        for name, values in (sums | {"outside": np.sqrt(state["longest"]) - 1}).items():
            record[name] = np.where(state["broken"], np.nan, values)
        return record | self.monitors.measured(state["monitors"])


class ReducedGame(Game):
    """The same game in the few dimensions that symmetry leaves."""

    def __init__(self, learner: Any, noise: Any, directions: Directions, *others: Any) -> None:
        learner.w, learner.x = np.zeros(directions.size), np.zeros(directions.size)
        super().__init__(learner, noise, directions, *others)

    def learn(self, feedback: float) -> None:
        self.player.update(self.v, feedback)
        fold(self.learner.w, len(self.u))


def _yes() -> bool:
    return True


def _no() -> bool:
    return False
