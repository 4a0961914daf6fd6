"""A cell of the arms family, with every symbol computed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from regretlab.arms.dealers import TableDealer
from regretlab.arms.entries import FEW_ARMS
from regretlab.arms.game import AllLossesGame, MixtureGame, OneLossGame
from regretlab.arms.interface import Known, Monitor, SeesAllLosses, SeesOneLoss
from regretlab.arms.loop import setup_of
from regretlab.arms.losses import MAX_ARMS
from regretlab.arms.prefixes import ArmsReplay
from regretlab.arms.table import MeanTable
from regretlab.core import seeds
from regretlab.core.bytecode import reads_argument
from regretlab.core.cell import Cell, Setting
from regretlab.core.errors import InputError, at_method, under
from regretlab.core.monitors import NoMonitors, new_monitors, watched
from regretlab.core.prefixes import Path, Replay, path_to_part
from regretlab.core.schedule import checkpoints
from regretlab.core.signatures import form_of
from regretlab.core.text import short
from regretlab.core.types import Array, Record
from regretlab.jit import runner
from regretlab.jit.group import Setup

_LANES = 16
_NANOSECONDS_FOR_A_STEP = 20
"""What the planning of replicates takes a step to cost."""
_TIED = 1e-14
"""Mean losses that are closer than this differ only by rounding."""


class ArmsSetting(Setting):
    """For a fixed loss or a schedule. `EnvironmentSetting` derives from it."""

    name = "arms"
    max_dimension = MAX_ARMS
    dimension_symbol = "K"

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self.K = cell.dimension
        if self.K < 2:
            raise InputError("there must be at least two arms", "dimension")
        self.known = Known(self.K, cell.horizon)
        self.lanes = _LANES if self.K <= FEW_ARMS and not cell.monitors else 1

    @cached_property
    def losses(self) -> MeanTable:
        return MeanTable.of(self.cell.parts["loss"], self.cell.horizon, self.K)

    @property
    def is_adaptive(self) -> bool:
        """Whether a round's losses may depend on the earlier plays."""
        return False

    @property
    def is_stochastic(self) -> bool:
        """Whether every round has the same mean losses."""
        return bool((self.losses.rows == self.losses.rows[0]).all())

    @property
    def charges_means(self) -> bool:
        """Whether some round is charged the mean of a coin, and not the side that came up."""
        return bool(self.losses.tossed.any())

    @cached_property
    def _shares(self) -> Array:
        """Each row's share of the rounds."""
        return self.losses.runs.rounds_per_item() / self.T

    @cached_property
    def means(self) -> Array:
        """Each arm's mean loss over the whole game."""
        # NumPy adds up each contiguous row in pairs. The rounding of `@` would break ties.
        return np.multiply(self.losses.rows.T, self._shares, order="C").sum(axis=1)

    @cached_property
    def gaps(self) -> Array:
        """By how much each arm's mean loss is above the best arm's."""
        gaps = self.means - self.means.min()
        return np.where(gaps > _TIED, gaps, 0.0)

    @property
    def gap(self) -> float | None:
        """The smallest gap above zero, if there is one."""
        return float(self.gaps[self.gaps > 0].min()) if self.gaps.any() else None

    @cached_property
    def baseline(self) -> float:
        return self.T * float(self.gaps.mean())

    @property
    def regret_limits(self) -> tuple[float, float]:
        rows, best = self.losses.rows, self.means.min()
        least, most = (self._shares @ ends - best for ends in (rows.min(axis=1), rows.max(axis=1)))
        return self.T * float(least), self.T * float(most)

    @property
    def widest_round(self) -> float:
        return 1.0

    @cached_property
    def learner(self) -> Any:
        """The learner as it is meant to be, before its first round."""
        return self._learner(faulty=False)

    def _learner(self, faulty: bool) -> Any:
        with under("learner"):
            return self._new_learner(self.known, faulty)

    @property
    def eta(self) -> float:
        if not hasattr(self.learner, "eta"):
            name = self.cell.parts["learner"].name
            raise AttributeError(f"s.eta is the learner's rate, but {name} sets no self.eta")
        return self.learner.eta

    @cached_property
    def monitors(self) -> NoMonitors:
        return new_monitors(self, Monitor)

    @cached_property
    def _game(self) -> type[OneLossGame]:
        """The kind of game that fits the learner's feedback and its first play."""
        player = self._learner(faulty=True)
        if not isinstance(player, SeesOneLoss | SeesAllLosses):
            problem = "a learner of this family derives from arms.SeesOneLoss or arms.SeesAllLosses"
            raise InputError(problem, "learner")
        is_bandit = isinstance(player, SeesOneLoss)
        form_of(player, "draw", "rng")
        form_of(player, "play", "t, rng")
        form_of(player, "update", "arm, loss" if is_bandit else "losses")
        if is_bandit and not self.cell.has_users_parts:
            return OneLossGame
        [rng] = seeds.spawn(0, seeds.LEARNER, range(1))
        player.draw(rng)
        answer = player.play(1, rng)
        if isinstance(answer, Real | np.bool_):
            return OneLossGame if is_bandit else AllLossesGame
        if is_bandit:
            problem = f"play must return the number of an arm, but returns {answer!r:.60}"
            raise InputError(at_method(player.play, problem), "learner")
        return MixtureGame

    def validate(self) -> None:
        _ = self.losses, self._game, self.monitors  # making them checks them

    def why_outside(self, distance: float) -> str:
        wanted = f"an arm, which is a whole number from 0 to {self.K - 1}"
        if self._game is MixtureGame:
            wanted = "probabilities that are at least 0 and add up to 1"
        problem = f"play must return {wanted}, but is off by {short(distance)}"
        return at_method(self.learner.play, problem)

    def facts(self) -> dict[str, float | None]:
        eta: Any = getattr(self.learner, "eta", None)
        tuning = {"eta": eta if isinstance(eta, int | float) else None}
        return {"gap": self.gap, "baseline": self.baseline} | tuning

    @property
    def is_random(self) -> bool:
        player = self.cell.planted(self.cell.parts["learner"].definition.source, "learner")
        draws = reads_argument(player.draw, 1) or reads_argument(player.play, 2)
        return draws or self.charges_means or self.cell.has_random_monitors

    def steps(self) -> float:
        return self.T

    def _nanoseconds_for_an_arm(self) -> float:
        learner = self.cell.parts["learner"].definition.source
        sees_all = issubclass(learner, SeesAllLosses) or bool(self.cell.monitors)
        return getattr(learner, "nanoseconds_for_an_arm", 1.0) + (3.0 if sees_all else 0.0)

    def scoring_steps(self) -> float:
        # Going through many arms makes one round as dear as many steps.
        return self.T * self.K * self._nanoseconds_for_an_arm() / _NANOSECONDS_FOR_A_STEP

    def typical_seconds(self) -> float:
        of_round = 6 if self.lanes > 1 else 10 * np.log2(self.K)
        return 1e-4 + 1e-9 * self.T * (of_round + self.K * self._nanoseconds_for_an_arm())

    def new_dealer(self) -> TableDealer:
        return TableDealer()

    def setup(self, monitors: NoMonitors) -> Setup:
        """The game before its first round."""
        game = self._game(self._learner(faulty=True), self.new_dealer(), monitors, self.K)
        return setup_of(self.cell, game, self.losses, self.lanes)

    def play(self, replicates: range, steps: int | None = None, compiled: bool = True) -> Record:
        def play_with(monitors: NoMonitors) -> Record:
            return runner.run(self.setup(monitors), self.cell, replicates, steps, compiled)

        return watched(self.cell, self.monitors, play_with)

    def replay(self, runs: Record, replicates: range, names: Sequence[str] = ()) -> Replay:
        return ArmsReplay(self, runs, replicates, names)

    def path_to(self, name: str) -> Path | None:
        return path_to_part(self.cell, name)

    @property
    def has_free_envelope(self) -> bool:
        return self.is_stochastic

    def _best_arms(self, record: Record) -> Record:
        """The best arm of the game, and the least total loss of an arm up to each checkpoint."""
        least = self.losses.least_totals(checkpoints(self.cell.horizon))
        count = len(record["total"])
        return {
            "least_totals": np.broadcast_to(least, (count, len(least))),
            "best_arm": np.full(count, self.means.argmin()),
        }

    def scored(self, record: Record) -> Record:
        record = record | self._best_arms(record)
        regret = record["total"] - record["least_totals"][:, -1]
        trace = record["paid"] - record["least_totals"]
        return record | {"regret": regret, "regret_low": regret, "trace": trace}

    def on_demand(self) -> dict[str, Callable[[Record], Record]]:
        return dict.fromkeys(("prefix_regret", "prefix_regret_low"), _of_prefixes)


def _of_prefixes(runs: Record) -> Record:
    return {"prefix_regret": runs["trace"], "prefix_regret_low": runs["trace"]}
