"""A cell whose losses an environment writes during the game, so each replicate has its own."""

import copy
import dataclasses
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from regretlab.arms.dealers import EnvironmentDealer
from regretlab.arms.game import MixtureGame
from regretlab.arms.interface import Environment, Known, SeesAllLosses, is_adaptive
from regretlab.arms.loop import setup_of
from regretlab.arms.setting import ArmsSetting
from regretlab.arms.table import MeanTable
from regretlab.core import seeds
from regretlab.core.bytecode import reads_argument
from regretlab.core.errors import InputError, at_method, under
from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.monitors import NoMonitors
from regretlab.core.parts import Choice
from regretlab.core.pilot import pilots
from regretlab.core.schedule import Runs
from regretlab.core.signatures import form_of
from regretlab.core.types import Array, Record, Rng
from regretlab.jit import runner

_MOST_GAMES, _LOSSES_IN_ALL, _MOST_LOSSES_IN_A_GAME = 64, 50_000_000, 10**11
_baselines = Memo()


class _Uniform(SeesAllLosses):
    def __init__(self, known: Known) -> None:
        self.p = np.full(known.K, 1 / known.K)

    def play(self, t: int, rng: Rng) -> Array:
        return self.p

    def update(self, losses: Array) -> None:
        pass


class EnvironmentSetting(ArmsSetting):
    """`environment` is as it is before the first round."""

    @cached_property
    def environment(self) -> Environment:
        choice = self.cell.parts["loss"]
        with under("loss"):
            return self.cell.planted(choice.definition.source, "loss")(self.known, **choice.options)

    @cached_property
    def losses(self) -> MeanTable:
        """To the loop the game is one run, in which a dealer supplies the losses."""
        one_run = Runs(np.array([self.cell.horizon]), np.array([0]))
        return MeanTable(one_run, np.zeros((1, self.K)), np.zeros(1, dtype=np.int64))

    def validate(self) -> None:
        environment = copy.deepcopy(self.environment)
        form_of(environment, "draw", "rng")
        form_of(environment, "write", "t, rng, losses")
        form_of(environment, "observe", "play")
        [rng] = self.cell.environment_generators(pilots(), seeds.ENVIRONMENT)
        environment.draw(rng)
        if environment.write(1, rng, np.zeros(self.K)) is not None:  # type: ignore[func-returns-value]
            problem = "write must fill its last argument, as in losses[:] = ..., and not return"
            raise InputError(at_method(environment.write, problem), "loss")
        super().validate()

    @property
    def is_adaptive(self) -> bool:
        return is_adaptive(self.environment)

    @property
    def is_stochastic(self) -> bool:
        return False

    @property
    def _draws_losses(self) -> bool:
        cls = type(self.environment)
        return reads_argument(cls.write, 2) or reads_argument(cls.draw, 1)

    @property
    def is_random(self) -> bool:
        return self._draws_losses or super().is_random

    @cached_property
    def means(self) -> Array:
        raise InputError(
            f"under {self.cell.parts['loss'].name} each replicate has its own losses, so there are"
            " no means or gaps; list arms.stochastic among the claim's assumptions"
        )

    @property
    def gap(self) -> None:
        return None

    @property
    def regret_limits(self) -> tuple[float, float]:
        return -self.T, self.T

    @cached_property
    def baseline(self) -> float:
        """The mean regret of equal probabilities, from games that are no replicate's."""
        # Every learner has the same baseline, as they meet the same sequences.
        cell = self.cell
        code = fingerprint(self.environment, list(cell.parts["loss"].definitions()))
        key = code, fingerprint(cell.spec | {"learner": cell.seed})
        if key not in _baselines:
            _baselines[key] = self._played_baseline()
        return _baselines[key]

    def _played_baseline(self) -> float:
        losses = self.K * self.cell.horizon
        if losses > _MOST_LOSSES_IN_A_GAME:
            limit = f"K T = {_MOST_LOSSES_IN_A_GAME:.0e}"
            problem = f"its baseline is found by playing it, which is done up to {limit}"
            raise InputError(problem, "loss")
        games = min(_MOST_GAMES, max(1, _LOSSES_IN_ALL // losses)) if self._draws_losses else 1
        cell = dataclasses.replace(self.cell, monitors=(), fault=None)
        game = MixtureGame(_Uniform(self.known), self.new_dealer(), NoMonitors(), self.K)
        record = runner.run(setup_of(cell, game, self.losses, 1), cell, pilots(games), None, True)
        return float(self.scored(record)["regret"].mean())

    def baseline_at(self, horizon: int) -> float | None:
        return self.baseline if horizon == self.cell.horizon else None

    def _nanoseconds_for_an_arm(self) -> float:
        return super()._nanoseconds_for_an_arm() + 4.0

    def new_dealer(self) -> EnvironmentDealer:
        name = self.cell.parts["loss"].name
        return EnvironmentDealer(name, copy.deepcopy(self.environment), self.K)

    def _best_arms(self, record: Record) -> Record:
        return {}  # the dealer has recorded them


def environment_setting(parts: Mapping[str, Choice]) -> type[EnvironmentSetting] | None:
    """The kind of setting that a cell's environment needs, if it has one."""
    definition = parts["loss"].definition
    if definition.kind != "environment":
        return None
    if not (isinstance(definition.source, type) and issubclass(definition.source, Environment)):
        raise InputError("an environment derives from arms.Environment", "loss")
    return EnvironmentSetting
