"""The regret on the sphere of any prefix, at a cost for each step and not for each round.

What a game has paid above f_t(1) never falls, and it moves along a line within a step. The least
that a fixed point would have paid never falls either.
"""

import functools
from typing import TYPE_CHECKING

import numpy as np

from regretlab.core.prefixes import Envelope, Prefixes, Replay
from regretlab.core.schedule import Runs, checkpoints, merged
from regretlab.core.totals import totals_until
from regretlab.core.types import Array, Integers, Record
from regretlab.jit.playback import Playback

if TYPE_CHECKING:
    from regretlab.sphere.setting import SphereSetting

_READ = ("t",), ("explorations",), ("exploring",), ("exploiting",)
_STEPS_HELD, _FEWEST_STEPS, _MOST_STEPS = 2**20, 64, 2**14


def envelope(paid: Array, high: Array, low: Array) -> Envelope:
    """Between two rounds, the regret rises by no more than what was paid in between."""
    rise = np.diff(paid, axis=1)
    return Envelope(low[:, 1:] - rise, high[:, :-1] + rise)


class SphereReplay(Replay):
    skips = True

    def __init__(self, s: "SphereSetting", runs: Record, replicates: range) -> None:
        playback = Playback(s.setup(s.monitors), s.cell, replicates, dict.fromkeys(_READ, ()))
        marks = checkpoints(s.cell.horizon)
        steps = min(_STEPS_HELD // len(replicates), _MOST_STEPS, int(s.steps()) // 8)
        self.games = [
            _Paid(playback, place, marks, trace, max(steps, _FEWEST_STEPS))
            for place, trace in enumerate(runs["trace"])
        ]
        self.least = _Least(s)
        self.width = 4 * len(replicates) + s.vectors.shape[1]

    def at(self, rounds: Integers) -> Prefixes:
        paid = np.array([game.at(rounds) for game in self.games])
        lower, upper = self.least.at(rounds)
        high = paid - lower
        low = high if upper is lower else paid - upper
        return Prefixes(rounds, high, low, envelope=envelope(paid, high, low))


class _Paid:
    """What one replicate has paid, from the corners of that curve in its latest steps."""

    def __init__(
        self, playback: Playback, place: int, marks: Integers, trace: Array, at_once: int
    ) -> None:
        self.playback, self.place, self.marks, self.trace = playback, place, marks, trace
        self.at_once, self.steps = at_once, 0
        self.explorations, self.exploring = 0.0, 0.0
        self.corners, self.heights = np.zeros(1), np.zeros(1)

    def at(self, rounds: Integers) -> Array:
        paid, done = np.empty(len(rounds)), 0
        while True:
            reached = int(rounds.searchsorted(int(self.corners[-1]), side="right"))
            paid[done:reached] = np.interp(rounds[done:reached], self.corners, self.heights)
            if (done := reached) == len(rounds):
                return paid
            self._play_on()

    def _play_on(self) -> None:
        read = self.playback.read(self.steps + np.arange(1, self.at_once + 1), self.place)
        t, explorations, exploring, exploiting = (read[path][0] for path in _READ)
        if not t[-1] > self.corners[-1]:
            raise RuntimeError("a game that was played to its end stopped when it was played again")
        # Only the last round of a step can explore.
        before = t - np.diff(explorations, prepend=self.explorations)
        until_then = np.append(self.exploring, exploring[:-1]) + exploiting
        until_then = np.where(before < t, until_then, exploring + exploiting)
        corners = np.append(self.corners[-1], np.column_stack([before, t]))
        heights = np.append(self.heights[-1], np.column_stack([until_then, exploring + exploiting]))
        # A change of the schedule ends no step if it falls on a checkpoint.
        inside = (corners[0] < self.marks) & (self.marks < corners[-1])
        places = corners.searchsorted(self.marks[inside])
        self.corners = np.insert(corners, places, self.marks[inside])
        self.heights = np.insert(heights, places, self.trace[inside])
        self.steps += self.at_once
        self.explorations, self.exploring = explorations[-1], exploring[-1]


class _Least:
    """Both ends of the least that a fixed point pays, as `Comparator.bracket` has them."""

    def __init__(self, s: "SphereSetting") -> None:
        self.s, self.marks = s, np.unique(checkpoints(s.cell.horizon))
        ends, count = merged(s.target_runs.ends, s.losses.runs.ends), len(s.losses.losses)
        pairs = s.target_runs.at(ends) * count + s.losses.runs.at(ends)
        pairs, index = np.unique(pairs, return_inverse=True)
        self.runs, self.one_round = Runs(ends, index), s.one_round_each(*np.divmod(pairs, count))
        self._rates = functools.cache(self._rates_at)

    def at(self, rounds: Integers) -> tuple[Array, Array]:
        nothing = np.zeros(len(rounds))
        if self.one_round.has_one_target:
            return nothing, nothing
        if self.one_round.is_linear:
            pulls = self.one_round.pulls()[:, None]
            totals = totals_until(
                self.runs, np.hstack([pulls, pulls * self.one_round.vectors]), rounds
            )
            exact = totals[:, 0] - np.linalg.norm(totals[:, 1:], axis=1)
            return exact, exact
        # The points that were found for the checkpoints nearby serve for all between them.
        first, last = self.marks.searchsorted(rounds[[0, -1]])
        nearby = self.marks[max(first - 1, 0) : last + 1].tolist()
        rates = np.column_stack([self._rates(mark) for mark in nearby])
        return nothing, totals_until(self.runs, rates, rounds).min(axis=1)

    def _rates_at(self, mark: int) -> Array:
        return self.one_round.excesses(self.s.comparator_until(mark).good_point())
