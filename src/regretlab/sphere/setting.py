"""A cell of the sphere family, with every symbol computed."""

import contextlib
import math
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from regretlab.core import last_state
from regretlab.core.bytecode import reads_argument
from regretlab.core.cell import Cell, Ingredient, Setting
from regretlab.core.directions import Directions
from regretlab.core.errors import InputError, under
from regretlab.core.losses import LossTable
from regretlab.core.monitors import NoMonitors, new_monitors, watched
from regretlab.core.packages import is_users
from regretlab.core.pilot import SECONDS_TO_START, starts
from regretlab.core.prefixes import Envelope, Prefixes, Replay
from regretlab.core.schedule import Runs, checkpoints, merged
from regretlab.core.types import Array, Integers, Record
from regretlab.jit import runner
from regretlab.jit.group import Setup
from regretlab.sphere import game
from regretlab.sphere.comparator import Comparator
from regretlab.sphere.drift import Drift, drift
from regretlab.sphere.explorations import foreseen_explorations
from regretlab.sphere.ingredients import ingredients
from regretlab.sphere.interface import Known, Learner, Monitor, changes_eta, overrides
from regretlab.sphere.prefixes import SphereReplay, envelope
from regretlab.sphere.profile import Profile, profiles
from regretlab.sphere.reduction import ReducedDirections, unfolded
from regretlab.sphere.symmetry import check_symmetry
from regretlab.sphere.target_schedules import unit_targets

MAX_FULL_DIMENSION = 10_000
_MOST_UNROTATED = 32
_UNFOLDING = zlib.crc32(b"unfolding")
"""What a generator is for, as in `core/seeds.py`."""


class SphereSetting(Setting):
    name = "sphere"
    max_dimension = 1_000_000
    _comparator_kind = Comparator

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self.delta, self.tau = cell.delta, cell.tau
        self.Lam = math.log(self.T * (self.d + 1) / self.delta)
        self.losses = self._loss_table()
        self.target_runs, self.vectors = unit_targets(cell.parts["targets"], cell.horizon, self.d)
        learner, (count, width) = cell.parts["learner"].definition, self.vectors.shape
        sees_no_axes = learner.is_built_in and learner.traits["symmetric"] and not cell.fault
        self._is_rotated = sees_no_axes and width > max(count, _MOST_UNROTATED)
        if self._is_rotated:  # only the targets' span matters
            self.vectors = np.transpose(np.linalg.qr(self.vectors.T, mode="r"))
        self._profiles = self._loss_profiles()
        self._scales = np.array([loss.scale for loss in self.losses.losses])

    def _loss_table(self) -> LossTable:
        return LossTable(self.cell.parts["loss"], self.cell.horizon, self.d, takes_vector=False)

    def _loss_profiles(self) -> list[Profile]:
        return profiles(self.losses.losses, self.d)

    def _per_loss(self, constant: str) -> Array:
        with under("loss"):
            return self._scales * [getattr(profile, constant) for profile in self._profiles]

    @cached_property
    def L(self) -> float:
        return float(self._per_loss("lipschitz").max())

    @cached_property
    def noise(self) -> Any:
        choice = self.cell.parts["noise"]
        cls = self.cell.planted(choice.definition.source, "noise")
        return cls(float(self._per_loss("bound").max()), **choice.options)

    @property
    def B(self) -> float:
        return self.noise.bound

    @cached_property
    def gammas(self) -> Array:
        return self._per_loss("gamma")

    @property
    def gamma(self) -> float:
        """The smallest gamma_t."""
        return float(self.gammas.min())

    @cached_property
    def learner(self) -> Any:
        """The learner as it is meant to be, before its first round."""
        return self._learner(faulty=False)

    def _learner(self, faulty: bool) -> Any:
        with under("learner"):
            return self._new_learner(
                Known(self.d, self.cell.horizon, self.L, self.noise.bound), faulty
            )

    @cached_property
    def monitors(self) -> NoMonitors:
        return new_monitors(self, Monitor)

    @property
    def eta(self) -> float:
        return float(self.learner.eta)

    @cached_property
    def drift(self) -> Drift:
        return drift(self.target_runs, self.vectors)

    @cached_property
    def weighted_drift(self) -> Drift:
        """The drift from the gamma-weighted mean of the targets, which is what w follows."""
        ends = merged(self.target_runs.ends, self.losses.runs.ends)
        weights = self.gammas[self.losses.runs.at(ends)]
        return drift(Runs(ends, self.target_runs.at(ends)), self.vectors, weights)

    @property
    def rho(self) -> float:
        return self.drift.rho

    @property
    def V(self) -> float:
        return self.drift.variation

    @property
    def sum_a(self) -> float:
        return self.drift.sum_a

    @cached_property
    def comparator(self) -> Comparator:
        return self.comparator_until(self.cell.horizon)

    @cached_property
    def _changes(self) -> Integers:
        return merged(self.target_runs.ends, self.losses.runs.ends)

    def _distinct_profiles(self) -> tuple[list[Profile], Integers]:
        """With the place among them of each loss's profile."""
        distinct = list({id(profile): profile for profile in self._profiles}.values())
        places = {id(profile): place for place, profile in enumerate(distinct)}
        return distinct, np.array([places[id(profile)] for profile in self._profiles])

    def one_round_each(self, targets: Integers, losses: Integers) -> Comparator:
        """With an entry for one round of each of these pairs."""
        distinct, places = self._distinct_profiles()
        return Comparator(self.vectors[targets], distinct, places[losses], self._scales[losses])

    def comparator_until(self, t: int) -> Comparator:
        """For the first t rounds."""
        ends = np.append(self._changes[self._changes < t], t)
        loss_at, (distinct, places) = self.losses.runs.at(ends), self._distinct_profiles()
        profile_at = places[loss_at]
        pairs = self.target_runs.at(ends) * len(distinct) + profile_at
        pairs, pair_at = np.unique(pairs, return_inverse=True)
        weights = np.bincount(pair_at, np.diff(ends, prepend=0) * self._scales[loss_at])
        target, which = np.divmod(pairs, len(distinct))
        return self._comparator_kind(self.vectors[target], distinct, which, weights)

    @cached_property
    def bracket(self) -> tuple[float, float]:
        return self.comparator.bracket()

    @cached_property
    def random_excess(self) -> float:
        """The sum of E f_t(z) - f_t(1) for uniformly random plays."""
        best = [loss(1.0) for loss in self.losses.losses]
        return float(self.losses.rounds @ (self._per_loss("mean") - best))

    @property
    def baseline(self) -> float:
        return self.random_excess - self.bracket[1]  # the least that it can be

    @property
    def reduced(self) -> bool:
        plain = not (self.cell.monitors or self.cell.fault or overrides(self.learner, "explore"))
        symmetric = self.cell.parts["learner"].traits["symmetric"]
        saves_work = ReducedDirections.saves_work(self.d, self.vectors.shape[1])
        return plain and symmetric and saves_work and not self._doubt_of_symmetry

    @cached_property
    def _doubt_of_symmetry(self) -> str | None:
        """Why a user's learner that declares symmetry is played in full dimension all the same."""
        choice = self.cell.parts["learner"]
        if choice.traits["symmetric"] and is_users(choice.definition.source.__module__):
            with under("learner"):
                return check_symmetry(self.learner)
        return None

    def validate(self) -> None:
        if not isinstance(self.learner, Learner):
            raise InputError("a learner of this family derives from sphere.Learner", "learner")
        if not (overrides(self.learner, "update") or overrides(self.learner, "observe")):
            raise InputError("define update(self, v, c), even if it only passes", "learner")
        if np.shape(getattr(self.learner, "x", np.empty(self.d))) != (self.d,):
            raise InputError(f"self.x must have {self.d} coordinates", "learner")
        if not 0 <= self.eta <= 1:
            raise InputError(f"eta is a probability, but it is {self.eta:g}", "learner")
        if not self.B:
            raise InputError("it is zero everywhere, so there is nothing to learn", "loss")
        doubt = self._doubt_of_symmetry
        if self.d > MAX_FULL_DIMENSION and not self.reduced:
            problem = f"at most {MAX_FULL_DIMENSION:,} where the symmetry reduction does not apply"
            raise InputError(f"{problem}: {doubt}" if doubt else problem, "dimension")
        _ = self.monitors  # making them checks them

    def facts(self) -> dict[str, float | None]:
        names = ("L", "B", "gamma", "eta", "rho", "V", "sum_a", "baseline")
        return {name: getattr(self, name) for name in names}

    def ingredients(self) -> list[Ingredient]:
        return ingredients(self.losses, self.gammas, self.target_runs, self.vectors)

    @property
    def regret_limits(self) -> tuple[float, float]:
        spans = [loss(-1.0) - loss(1.0) for loss in self.losses.losses]
        lower, upper = self.bracket
        return -upper, float(self.losses.rounds @ spans) - lower

    @cached_property
    def widest_round(self) -> float:
        return max(float(loss(-1.0) - loss(1.0)) for loss in self.losses.losses)

    @property
    def is_random(self) -> bool:
        player = self._learner(faulty=True)
        if self.cell.has_random_monitors:
            return True
        if changes_eta(player) or reads_argument(type(self.noise).feedback, 1):
            return True
        start = np.asarray(getattr(player, "x", [0.0]), dtype=float)
        if start @ start == 0:  # the game then draws it
            return True
        if player.eta == 1 and overrides(player, "explore"):
            return reads_argument(type(player).explore, 1)
        return bool(player.eta != 0)

    @cached_property
    def _explorations(self) -> float:
        """How many a replicate is expected to make."""
        player = self._learner(faulty=True)
        if "expected_explorations" in vars(type(player)):  # a subclass may explore otherwise
            return player.expected_explorations(self.cell.horizon)
        if not changes_eta(player):
            return self.T * float(player.eta)
        # A learner that fails its pilot fails the preflight or the run too, which say where.
        with contextlib.suppress(Exception):
            if starts(self):
                return foreseen_explorations(self)
        return min(self.T, 2 * self.T ** (2 / 3))

    def steps(self) -> float:
        if overrides(self._learner(faulty=True), "observe"):
            return self.T
        return min(self.T, self._explorations + self._runs)

    @property
    def _runs(self) -> int:
        return len(self.target_runs.ends) + len(self.losses.runs.ends)

    def typical_seconds(self) -> float:
        size = self.vectors.shape[1] + 2 if self.reduced else self.d
        tree_depth = math.log2(np.size(getattr(self.learner, "tree", 0)) or 1)
        exploration = 10 + 2.5 * size + 4 * tree_depth
        hold = 4 + 0.6 * size + (20 + 3.5 * size if self.cell.monitors else 0)
        nanoseconds = self._explorations * exploration + self.steps() * hold + 10 * self._runs
        return SECONDS_TO_START + 1e-9 * nanoseconds

    def _new_game(self, monitors: NoMonitors) -> game.Game:
        player, span = self._learner(faulty=True), self.vectors.shape[1]
        if self.reduced:
            directions = ReducedDirections(self.d, span)
            return game.ReducedGame(player, self.noise, directions, self.losses, span)
        full = game.Game(player, self.noise, Directions(self.d), self.losses, span)
        full.monitors = monitors
        return full

    def setup(self, monitors: NoMonitors) -> Setup:
        """The game before its first round."""
        marks = checkpoints(self.cell.horizon)
        stops = merged(self.target_runs.ends, self.losses.runs.ends, marks)
        schedule = (stops, self.target_runs.at(stops), self.losses.runs.at(stops))
        targets, ranges = np.ascontiguousarray(self.vectors), game.allowed_ranges(self.losses)
        arguments = (*schedule, targets, self.losses.rows, ranges, marks)
        return Setup(game.play, self._new_game(monitors), arguments)

    def play(self, replicates: range, steps: int | None = None, compiled: bool = True) -> Record:
        def play_with(monitors: NoMonitors) -> Record:
            return runner.run(self.setup(monitors), self.cell, replicates, steps, compiled)

        try:
            return watched(self.cell, self.monitors, play_with)
        except game.LossOutOfRange as stray:
            loss = self.losses.losses[stray.which]
            raise InputError(
                f"{loss.choice.name} is {stray.value:.6g} at z = {stray.z:.12g}, which is not"
                f" between its {loss(-1.0):.6g} at -1 and its {loss(1.0):.6g} at 1; a loss must be"
                " non-increasing",
                "loss",
            ) from None

    def replay(self, runs: Record, replicates: range, names: Sequence[str] = ()) -> Replay:
        return SphereReplay(self, runs, replicates)

    @property
    def has_free_envelope(self) -> bool:
        return True

    def envelope(self, runs: Record, marks: Prefixes) -> Envelope:
        return envelope(runs["trace"][:, : len(marks.rounds)], marks.high, marks.low)

    def scored(self, record: Record) -> Record:
        excess = record["exploring"] + record["exploiting"]
        lower, upper = self.bracket
        rates = {"error_rate": record["mistakes"] / self.T}
        regrets = {"regret": excess - lower, "regret_low": excess - upper}
        return self._in_true_coordinates(record) | rates | regrets

    def on_demand(self) -> dict[str, Callable[[Record], Record]]:
        of_prefixes = dict.fromkeys(("prefix_regret", "prefix_regret_low"), self._of_prefixes)
        return of_prefixes | dict.fromkeys(("dynamic_regret", "path_length"), self._of_moving)

    @cached_property
    def _prefix_brackets(self) -> Array:
        rounds, places = np.unique(checkpoints(self.cell.horizon), return_inverse=True)
        found = [self.comparator_until(t).bracket() for t in rounds[:-1]]
        return np.array([*found, self.bracket])[places]

    def _of_prefixes(self, runs: Record) -> Record:
        lower, upper = self._prefix_brackets.T
        return {"prefix_regret": runs["trace"] - lower, "prefix_regret_low": runs["trace"] - upper}

    def _of_moving(self, runs: Record) -> Record:
        """The best point of each round is its target."""
        index, count = self.target_runs.index, len(self.vectors)
        moves, times = np.unique(index[:-1] * count + index[1:], return_counts=True)
        steps = self.vectors[moves // count] - self.vectors[moves % count]
        regret = runs["exploring"] + runs["exploiting"]
        length = np.full(len(regret), times @ np.linalg.norm(steps, axis=1))
        return {"dynamic_regret": regret, "path_length": length}

    def _in_true_coordinates(self, record: Record) -> Record:
        """The record without the learner's arrays that a shortcut left in other coordinates."""
        if not (self.reduced or self._is_rotated):
            return record
        kept = {
            name: values
            for name, values in record.items()
            if values.ndim == 1 or not name.startswith(last_state.PREFIX)
        }
        w = f"{last_state.PREFIX}w"
        if not self._is_rotated and self.d <= last_state.MOST_NUMBERS:
            [rng] = self.cell.generators(range(1), _UNFOLDING)
            kept[w] = unfolded(record[w], self.vectors.shape[1], self.d, rng)
        return kept
