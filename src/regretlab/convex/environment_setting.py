"""A cell whose losses an environment chooses during the game, so each replicate has its own."""

import abc
import copy
import dataclasses
from collections.abc import Mapping
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np

from regretlab.convex import moving
from regretlab.convex.comparator import Best
from regretlab.convex.constants import Constants
from regretlab.convex.dealers import NoDealer, WriteDealer, pick_dealer
from regretlab.convex.environment_interface import (
    Arena,
    Coefficients,
    Limits,
    PicksLoss,
    WritesLoss,
    is_adaptive,
)
from regretlab.convex.environments import cycle
from regretlab.convex.hindsight import Hindsight, OfSums
from regretlab.convex.idle import idle_tallies
from regretlab.convex.limits import CheckedLimits
from regretlab.convex.losses import written_loss
from regretlab.convex.setting import ConvexSetting
from regretlab.core import seeds
from regretlab.core.bytecode import reads_argument
from regretlab.core.errors import InputError, at_method, under
from regretlab.core.fingerprint import fingerprint
from regretlab.core.losses import LossTable
from regretlab.core.parts import Choice
from regretlab.core.pilot import pilots
from regretlab.core.schedule import Runs
from regretlab.core.signatures import form_of
from regretlab.core.types import Array, Record, Rng

MAX_LISTED = 1000
_STEPS_FOR_A_SOLUTION, _STEPS_FOR_A_LISTED_LOSS = 200_000, 2_000
"""What finding one replicate's best point costs, in rounds of play."""


class EnvironmentSetting(ConvexSetting):
    """`environment` is as it is before the first round, and `losses` has what it may play."""

    is_scheduled = False
    moving_monitors = (vars(moving.MovingPoints)["_definition"],)

    @cached_property
    def _arena(self) -> Arena:
        return Arena(self.d, self.cell.horizon, copy.deepcopy(self.body))

    @cached_property
    def environment(self) -> Any:
        choice = self.cell.parts["loss"]
        with under("loss"):
            cls = self.cell.planted(choice.definition.source, "loss")
            return cls(self._arena, **choice.options)

    @property
    def _name(self) -> str:
        return self.cell.parts["loss"].name

    @abc.abstractmethod
    def _possible_losses(self) -> list[Choice]: ...

    @abc.abstractmethod
    def _chooser(self) -> Any:
        """The method that chooses a round's loss."""

    @abc.abstractmethod
    def _check_first_answer(self, environment: Any, rng: Rng) -> None:
        """Raises unless the method that chooses has the right parameters and kind of result."""

    def validate(self) -> None:
        form_of(self.environment, "draw", "rng")
        form_of(self.environment, "observe", "point")
        environment = copy.deepcopy(self.environment)
        [rng] = self.cell.environment_generators(pilots(), seeds.ENVIRONMENT)
        with under("loss"):
            environment.draw(rng)
            self._check_first_answer(environment, rng)
        super().validate()

    def _loss_table(self) -> LossTable:
        with under("loss"):
            choices = self._possible_losses()
        each_in_turn = Choice(cycle._definition, {"losses": choices, "lengths": None})
        table = LossTable(
            each_in_turn, max(self.cell.horizon, len(choices)), self.d, body=self.body
        )
        # To the loop the game is one run, in which a dealer changes the loss.
        table.runs = Runs(np.array([self.cell.horizon]), np.array([0]))
        return table

    @property
    def is_adaptive(self) -> bool:
        return is_adaptive(self.environment)

    @property
    def _draws_losses(self) -> bool:
        return reads_argument(self._chooser(), 2) or reads_argument(type(self.environment).draw, 1)

    @property
    def is_random(self) -> bool:
        return self._draws_losses or super().is_random

    @property
    def best(self) -> Best:
        raise InputError(
            f"under {self._name} each replicate has its own best point: read runs['best_point']"
        )

    def total_loss(self, point: Array) -> float:
        raise InputError(f"under {self._name} each replicate has its own losses, and its own total")

    @property
    def regret_limits(self) -> tuple[float, float]:
        widest = self.T * self.widest_round
        return -widest, widest

    @cached_property
    def baseline(self) -> float:
        """The mean regret of staying at the centre, from games that are no replicate's."""
        known = self._known_baseline()
        if known is not None:
            return known
        cell = dataclasses.replace(self.cell, monitors=(), fault=None)
        games = self._samples() if self._draws_losses else 1

        def played() -> float:
            given = self.new_dealer(), self.gradients.rows, self.body.w
            return self._regret_at_centre(idle_tallies(cell, *given, games))

        # Every learner has the same baseline, as they meet the same sequences.
        code = fingerprint(self.environment, list(cell.parts["loss"].definitions()))
        return self._once(
            ("baseline", code, fingerprint(cell.spec | {"learner": cell.seed})), played
        )

    def baseline_at(self, horizon: int) -> float | None:
        return self.baseline if horizon == self.cell.horizon else self.at(horizon)._known_baseline()

    def _samples(self) -> int:
        """How many sequences the baseline may be a mean of."""
        return 1000

    def _known_baseline(self) -> float | None:
        tallies = self.environment._tallies_at_centre(self._arena, self._samples())
        return None if tallies is None else self._regret_at_centre(tallies)

    def _regret_at_centre(self, tallies: Array) -> float:
        [terms] = self.hindsight.terms(self.body.w[None])
        return float(np.mean(tallies @ terms - self.hindsight.best(tallies).lower))

    def tallies(self, record: Record) -> Array:
        return record["tallies"]

    def _against_best_point(self, record: Record) -> Record:
        best = self.hindsight.best(record["tallies"][:, -1])
        so_far = np.vecdot(record["tallies"], self.hindsight.terms(best.points)[:, None])
        return {
            "regret": record["total"] - best.lower,
            "regret_low": record["total"] - best.upper,
            "trace": record["trace"] - so_far,
            "paid": record["trace"],
            "best_point": best.points,
        }

    def _against_moving_points(self, record: Record) -> Record:
        if "moving-points.sums" not in record:
            raise InputError(
                f"under {self._name}, a claim that reads the dynamic regret or the path length must"
                " list monitors=[convex.MovingPoints]"
            )
        sums = record["moving-points.sums"]
        return {
            "dynamic_regret": record["total"] - sums[:, moving.LOSS],
            "path_length": sums[:, moving.PATH],
        }


class PickedSetting(EnvironmentSetting):
    def _possible_losses(self) -> list[Choice]:
        listed = getattr(self.environment, "losses", None)
        if not isinstance(listed, list | tuple) or not 1 <= len(listed) <= MAX_LISTED:
            raise InputError(
                f"{self._name} needs self.losses, a list of 1 to {MAX_LISTED:,} losses"
            )
        return [self.cell.parts["loss"].chosen_loss(item) for item in listed]

    def _chooser(self) -> Any:
        return type(self.environment).pick

    def _check_first_answer(self, environment: Any, rng: Rng) -> None:
        form_of(environment, "pick", "t, rng")
        if not isinstance(answer := environment.pick(1, rng), Real | np.bool_):
            problem = f"pick must return a position in self.losses, but returns {answer!r:.60}"
            raise InputError(at_method(environment.pick, problem))

    def new_dealer(self) -> NoDealer:
        environment = copy.copy(self.environment)
        environment.losses = np.arange(len(self.losses))  # so that compiled code has its length
        return pick_dealer(self._name, copy.deepcopy(environment), self.d, self.gradients.rows)

    def best_of_each_round(self) -> moving.NotFollowed:
        return moving.LookedUp(self.best_of_each_loss.points)

    @property
    def _needs_solving(self) -> bool:
        return not self._of_counts.has_closed_form

    def _samples(self) -> int:
        return 16 if self._needs_solving else super()._samples()

    def _regret_at_centre(self, tallies: Array) -> float:
        """Every learner and claim asks for the same sequences, and solving them may be slow."""
        solve = partial(super()._regret_at_centre, tallies)
        return self._once(("at centre", fingerprint(tallies)), solve)

    def scoring_steps(self) -> float:
        one_pass = _STEPS_FOR_A_LISTED_LOSS * len(self.losses)
        return _STEPS_FOR_A_SOLUTION + 10 * one_pass if self._needs_solving else one_pass


class WrittenSetting(EnvironmentSetting):
    @cached_property
    def _limits(self) -> CheckedLimits:
        limits = getattr(self.environment, "limits", None)
        if not isinstance(limits, Limits):
            raise InputError(f"{self._name} needs self.limits = convex.Limits(slope=...)")
        return CheckedLimits(limits, self.d)

    def _possible_losses(self) -> list[Choice]:
        """One of them, whose row the dealer overwrites."""
        limits = self._limits
        slope = limits.sizes * (limits.length / (np.linalg.norm(limits.sizes) or 1.0))
        options = {"slope": slope, "curvature": limits.sharpest, "constant": limits.most}
        return [written_loss().choose(options, {})]

    def _chooser(self) -> Any:
        return type(self.environment).write

    def _check_first_answer(self, environment: Any, rng: Rng) -> None:
        form_of(environment, "write", "t, rng, loss")
        loss = Coefficients(self.d, self._limits.flattest, self._limits.least)
        if environment.write(1, rng, loss) is not None:
            problem = "write must set loss.slope, loss.curvature or loss.constant, and not return"
            raise InputError(at_method(environment.write, problem))

    def new_dealer(self) -> NoDealer:
        return WriteDealer(self._name, copy.deepcopy(self.environment), copy.deepcopy(self._limits))

    def best_of_each_round(self) -> moving.NotFollowed:
        return moving.Solved(copy.deepcopy(self.body))

    @cached_property
    def constants(self) -> Constants:
        return self._limits.constants(self.body)

    @property
    def hindsight(self) -> Hindsight:
        return OfSums(self.body)

    @property
    def _floor(self) -> float:
        return -np.inf


def environment_setting(parts: Mapping[str, Choice]) -> type[EnvironmentSetting] | None:
    """The kind of setting that a cell's environment needs, if it has one."""
    if parts["loss"].definition.kind != "environment":
        return None
    source = parts["loss"].definition.source
    for base, kind in ((PicksLoss, PickedSetting), (WritesLoss, WrittenSetting)):
        if isinstance(source, type) and issubclass(source, base):
            return kind
    raise InputError("an environment derives from convex.PicksLoss or convex.WritesLoss", "loss")
