"""A cell of the convex family, with every symbol computed."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from regretlab.convex import game, moving
from regretlab.convex.bodies import Body
from regretlab.convex.comparator import Best, best_point
from regretlab.convex.constants import Constants, checked_constants
from regretlab.convex.dealers import NoDealer
from regretlab.convex.gradients import Gradients, is_built_in
from regretlab.convex.guard import Guard
from regretlab.convex.hindsight import Bests, Hindsight, OfCounts, prefix_regrets
from regretlab.convex.interface import Known, Monitor, SeesGradient, SeesOneValue, SeesTwoValues
from regretlab.convex.loop import setup_of
from regretlab.convex.prefixes import (
    OF_GRADIENTS,
    ConvexReplay,
    SolvingReplay,
    seconds_for_a_best_point,
)
from regretlab.core.bytecode import reads_argument
from regretlab.core.cell import Cell, Setting
from regretlab.core.errors import InputError, under
from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.losses import LossTable
from regretlab.core.monitors import NoMonitors, new_monitors, watched
from regretlab.core.prefixes import Path, Replay, path_to_part
from regretlab.core.schedule import checkpoints
from regretlab.core.types import Array, Record
from regretlab.jit import runner
from regretlab.jit.group import Setup

_GAMES = {
    SeesOneValue: game.OneValueGame,
    SeesTwoValues: game.TwoValueGame,
    SeesGradient: game.GradientGame,
}
_LANES = 16
_MAX_UNROLLED_DIMENSION = 16
_WIDEST_BRACKET = 1e-6
_found = Memo()


class ConvexSetting(Setting):
    """For a fixed loss or a schedule. `EnvironmentSetting` derives from it."""

    name = "convex"
    max_dimension = 100
    is_scheduled = True
    """Whether the losses are fixed before the game, and so the same in every replicate."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self.body = self._new_body()
        self.D, self.nu = self.body.diameter, self.body.nu
        self.N = self.nu * math.log(self.T + 1)
        self.losses = self._loss_table()
        learner = cell.parts["learner"].definition.source
        in_lanes = self.d <= _MAX_UNROLLED_DIMENSION and getattr(learner, "side_by_side", True)
        is_watched = any(one.source is not moving.MovingPoints for one in cell.monitors)
        self.lanes = _LANES if in_lanes and not is_watched else 1

    @property
    def is_adaptive(self) -> bool:
        """Whether a round's loss may depend on the earlier plays."""
        return False

    def _new_body(self) -> Body:
        with under("body"):
            return self.cell.parts["body"](self.d)

    def _loss_table(self) -> LossTable:
        return LossTable(self.cell.parts["loss"], self.cell.horizon, self.d, body=self.body)

    @cached_property
    def _losses_digest(self) -> str:
        return fingerprint(self.losses.formula, self.losses.rows, self.body)

    def _once(self, key: tuple[Any, ...], compute: Callable[[], Any]) -> Any:
        """A fact about these losses in this body, shared by the cells of a sweep."""
        key = (self._losses_digest, *key)
        if key not in _found:
            with under("loss"):
                _found[key] = compute()
        return _found[key]

    @cached_property
    def gradients(self) -> Gradients:
        # It calls the declared functions, and one that once had this digest may have changed.
        declared = (loss.choice.traits["gradient"] for loss in self.losses.examples)
        return self._once(("gradients", *declared), lambda: Gradients(self.losses, self.body))

    @cached_property
    def constants(self) -> Constants:
        given = (self.losses, self.gradients, self.body)
        return self._once(("constants",), lambda: checked_constants(*given, lambda: self._best))

    @property
    def L(self) -> float:
        return self.constants.L

    @property
    def sigma(self) -> float:
        """Every loss is this strongly convex."""
        return self.constants.sigma

    @property
    def loss_range(self) -> tuple[float, float]:
        """The least and the greatest value of any loss in the body."""
        return self.constants.lowest, self.constants.highest

    @property
    def _sees_gradients(self) -> bool:
        return issubclass(self.cell.parts["learner"].definition.source, SeesGradient)

    @cached_property
    def noise(self) -> Any:
        """What is done to each number that the learner sees."""
        noise = self.cell.parts["noise"](self.L if self._sees_gradients else self.constants.bound)
        if math.isinf(noise.std):
            raise InputError("it needs L, but the loss's slope has no limit", "noise")
        return noise

    @property
    def noise_size(self) -> float:
        """Noise moves no number by more than this."""
        return self.noise.error

    @property
    def noise_std(self) -> float:
        """The standard deviation of the noise on a number is at most this."""
        return self.noise.std

    @property
    def is_noisy(self) -> bool:
        return self.noise_size > 0

    @property
    def B(self) -> float:
        """No loss is larger in size, and nor is a value that the learner sees."""
        return self.constants.bound if self._sees_gradients else self.noise.bound

    @property
    def G(self) -> float:
        """No gradient is longer, and nor is one that the learner sees."""
        if not self._sees_gradients:
            return self.L
        root = math.sqrt(self.d)
        return min(root * self.noise.bound, self.L + root * self.noise_size)

    @cached_property
    def beta(self) -> float | None:
        constants = [loss.constant("smoothness") for loss in self.losses.losses]
        return None if None in constants else max(value or 0.0 for value in constants)

    @cached_property
    def learner(self) -> Any:
        """The learner as it is meant to be, before its first round."""
        return self._learner(faulty=False)

    @property
    def known(self) -> Known:
        """What a learner is told, with a body of its own."""
        sizes = {"sigma": self.sigma, "B": self.B, "G": self.G, "noise_size": self.noise_size}
        sizes |= {"noise_std": self.noise_std, "loss_size": self.constants.bound}
        body = copy.deepcopy(self.body)
        return Known(self.d, self.cell.horizon, self.L, self.beta, body, **sizes)

    def _learner(self, faulty: bool) -> Any:
        known = self.known
        with under("learner"):
            return self._new_learner(known, faulty)

    def new_player(self) -> Any:
        """A new learner as it plays in this cell, which is with any planted fault."""
        return self._learner(faulty=True)

    @cached_property
    def monitors(self) -> NoMonitors:
        return new_monitors(self, Monitor)

    @property
    def delta(self) -> float:
        return self.learner.delta

    @property
    def eta(self) -> float:
        return self.learner.eta

    @property
    def best(self) -> Best:
        """The best fixed point in hindsight."""
        return self._best

    @cached_property
    def _best(self) -> Best:
        """For the table's own shares of the rounds."""
        gradients, shares = self.gradients, (self.losses.rounds / self.T).tobytes()
        return self._once(("best", shares), lambda: best_point(self.losses, gradients, self.body))

    def total_loss(self, point: Array) -> float:
        return math.fsum(self.losses.rounds * self._each_loss(point))

    def _each_loss(self, point: Array) -> Array:
        return np.array([loss(point) for loss in self.losses.losses], dtype=float)

    @cached_property
    def baseline(self) -> float:
        return self.total_loss(self.body.w) - self.T * self.best.lower

    def baseline_at(self, horizon: int) -> float | None:
        # In a cycle the losses can cancel, so that the baseline does not grow at all.
        is_periodic = self.losses.runs.repeated_until is not None
        return self.at(horizon).baseline if is_periodic else super().baseline_at(horizon)

    def validate(self) -> None:
        choice, body = self.cell.parts["learner"], self.cell.parts["body"].name
        if body not in (choice.traits["bodies"] or [body]):
            allowed = " or ".join(choice.traits["bodies"])
            raise InputError(f"{choice.name} plays only in the {allowed}, not the {body}", "body")
        if not self.L:
            raise InputError("it is constant, so there is nothing to learn", "loss")
        has_plug_in = not all(map(is_built_in, self.losses.examples))
        if has_plug_in and self._best.upper - self._best.lower > _WIDEST_BRACKET:
            ends = f"between {self._best.lower:.9g} and {self._best.upper:.9g}"
            raise InputError(f"its least mean value could only be placed {ends}", "loss")
        if not isinstance(self.learner, tuple(_GAMES)):
            bases = ", ".join(f"convex.{base.__name__}" for base in _GAMES)
            raise InputError(f"a learner of this family derives from one of {bases}", "learner")
        _ = self.monitors  # making them checks them

    def facts(self) -> dict[str, float | None]:
        tuning = {name: getattr(self.learner, name, None) for name in ("delta", "eta")}
        tuning = {
            name: value if isinstance(value, Real) else None for name, value in tuning.items()
        }
        names = ("L", "beta", "D", "nu", "B", "sigma", "baseline")
        return {name: getattr(self, name) for name in names} | tuning

    @property
    def regret_limits(self) -> tuple[float, float]:
        # No loss differs by more than L D between two points, which matters for a faint one.
        widest, (least, most) = self.L * self.D, self.loss_range
        lowest = 0.0 if len(self.losses) == 1 else -self.T * min(self.best.upper - least, widest)
        return lowest, self.T * min(most - self.best.lower, widest)

    @property
    def widest_round(self) -> float:
        least, most = self.loss_range
        return min(most - least, self.L * self.D)

    @property
    def is_random(self) -> bool:
        player = self.cell.planted(self.cell.parts["learner"].definition.source, "learner")
        given_randomness = [player.draw]
        if not issubclass(player, SeesGradient):
            given_randomness += [player.play, player.update]
        reads_randomness = any(reads_argument(method, 1) for method in given_randomness)
        return reads_randomness or self.is_noisy or self.cell.has_random_monitors

    def steps(self) -> float:
        return self.T

    def typical_seconds(self) -> float:
        nanoseconds: float = (
            3 + (6 if self.d % 2 else 4) * self.d if self.lanes > 1 else 30 + 9 * self.d
        )
        nanoseconds += self.body.extra_nanoseconds(self.lanes)
        if self.cell.monitors:
            nanoseconds = 3 * nanoseconds + 10 * self.d**2 + self.d**3 / 6
        nanoseconds += self.learner.extra_nanoseconds()
        return 1e-4 + 0.7e-9 * self.T * nanoseconds

    @property
    def _floor(self) -> float:
        """No play can score less."""
        return self._best.lower if len(self.losses) == 1 else -math.inf

    def new_dealer(self) -> NoDealer:
        """What changes the loss during one game."""
        return NoDealer()

    def setup(self, monitors: NoMonitors) -> Setup:
        """The game before its first round."""
        player, body = self.new_player(), copy.deepcopy(self.body)
        kind = next(kind for base, kind in _GAMES.items() if isinstance(player, base))
        start = kind(player, body, self.losses, self.gradients, self.lanes == 1)
        start.guard = Guard(self.L, self._floor, self.constants.bound)
        start.noise, start.worst_loss = self.noise, self.constants.highest
        start.monitors, start.dealer = monitors, self.new_dealer()
        return setup_of(self, start, self.losses.runs, self.gradients.rows)

    def play(self, replicates: range, steps: int | None = None, compiled: bool = True) -> Record:
        def play_with(monitors: NoMonitors) -> Record:
            return runner.run(self.setup(monitors), self.cell, replicates, steps, compiled)

        return watched(self.cell, self.monitors, play_with)

    def replay(self, runs: Record, replicates: range, names: Sequence[str] = ()) -> Replay:
        must_solve = isinstance(self.hindsight, OfCounts) and not self.hindsight.has_closed_form
        return (SolvingReplay if must_solve else ConvexReplay)(self, runs, replicates, names)

    def prefix_seconds(self, replicates: int) -> float:
        sequences = 1 if self.is_scheduled else replicates
        return super().prefix_seconds(replicates) + sequences * seconds_for_a_best_point(self.body)

    def path_to(self, name: str) -> Path | None:
        return OF_GRADIENTS.get(name) or path_to_part(self.cell, name)

    @property
    def has_free_envelope(self) -> bool:
        return self.is_scheduled and len(self.losses) == 1

    def scored(self, record: Record) -> Record:
        return record | self._against_best_point(record)

    def on_demand(self) -> dict[str, Callable[[Record], Record]]:
        return {
            **dict.fromkeys(("prefix_regret", "prefix_regret_low"), self._of_prefixes),
            **dict.fromkeys(("dynamic_regret", "path_length"), self._against_moving_points),
        }

    def tallies(self, record: Record) -> Array:
        """For each replicate or for all at once, a tally of the losses up to each checkpoint."""
        return self.losses.runs.counts_until(checkpoints(self.cell.horizon))[None]

    @cached_property
    def _of_counts(self) -> OfCounts:
        return OfCounts(self.losses, self.gradients, self.body)

    @property
    def hindsight(self) -> Hindsight:
        """What finds the best point for a tally."""
        return self._of_counts

    def _against_best_point(self, record: Record) -> Record:
        so_far = (self.tallies(record) * self._each_loss(self.best.point)).sum(axis=-1)
        return {
            "regret": record["total"] - self.T * self.best.lower,
            "regret_low": record["total"] - self.T * self.best.upper,
            "trace": record["trace"] - so_far,
            "paid": record["trace"],
            "best_point": np.tile(self.best.point, (len(record["total"]), 1)),
        }

    def _of_prefixes(self, runs: Record) -> Record:
        with under("loss"):
            high, low = prefix_regrets(self.hindsight, self.tallies(runs), runs["paid"])
        return {"prefix_regret": high, "prefix_regret_low": low}

    @property
    def best_of_each_loss(self) -> Bests:
        return self._once(("each alone",), self._of_counts.each_alone)

    def best_of_each_round(self) -> moving.NotFollowed:
        """What tells `MovingPoints` where each round's loss is least."""
        return moving.NotFollowed()

    def _against_moving_points(self, runs: Record) -> Record:
        best = self.best_of_each_loss
        length = moving.scheduled_path_length(self.losses.runs, best.points, self.cell.horizon)
        return {
            "dynamic_regret": runs["total"] - math.fsum(self.losses.rounds * best.lower),
            "dynamic_regret_low": runs["total"] - math.fsum(self.losses.rounds * best.upper),
            "path_length": np.full(len(runs["total"]), length),
        }

    def picture(self, record: Record) -> dict[str, Any] | None:
        if self.d != 2 or not self.facts()["delta"]:
            return None
        centres, plays = record["plays"][0].transpose(1, 0, 2)
        shapes = np.array([self.learner.exploration_metric(centre) for centre in centres])
        angles = np.linspace(0, 2 * np.pi, 91)
        return {
            "outline": np.array(
                [self.body.extreme(np.array([np.cos(a), np.sin(a)])) for a in angles]
            ),
            "best": record["best_point"][0],
            "centres": centres,
            "plays": plays,
            "forms": shapes / self.delta**2,
        }
