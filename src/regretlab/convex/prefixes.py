"""The regret in a body of any prefix, against the best point for its own rounds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from regretlab.convex.anchors import Anchors
from regretlab.convex.bodies import Ball, Body
from regretlab.convex.faces import nearest_by_faces
from regretlab.convex.hindsight import OfCounts, OfSums
from regretlab.convex.polytope import Faceted
from regretlab.core.prefixes import Prefixes, Replay, paths_to
from regretlab.core.schedule import checkpoints
from regretlab.core.totals import totals_until
from regretlab.core.types import Array, Integers, Record
from regretlab.jit.playback import Playback

if TYPE_CHECKING:
    from regretlab.convex.setting import ConvexSetting

OF_GRADIENTS = {"gradient_squares": ("squares",), "largest_gradient": ("largest_square",)}
MOST_SOLUTIONS, MORE_FOR_A_SEQUENCE = 2000, 100
"""How many best points a replay may solve for, beyond those of the checkpoints."""
_PAID, _TALLY = ("total",), ("dealer", "tally")


class ConvexReplay(Replay):
    """For losses whose best point has a closed form."""

    def __init__(
        self, s: "ConvexSetting", runs: Record, replicates: range, names: Sequence[str]
    ) -> None:
        self.s, self.paths, hindsight = s, paths_to(s, names), s.hindsight
        self.coefficients = None
        if isinstance(hindsight, OfCounts) and hindsight.has_closed_form:
            self.coefficients = hindsight.coefficients()
        shapes = {_PAID: (1,)} | {path: runs[name].shape[1:] for name, path in self.paths.items()}
        if not s.is_scheduled:
            shapes[_TALLY] = runs["tallies"].shape[2:]
        self.playback = Playback(s.setup(s.monitors), s.cell, replicates, shapes)
        sequences = 1 if s.is_scheduled else len(replicates)
        self.width = len(replicates) * (self.playback.size + 2) + sequences * (s.d + 2)

    def at(self, rounds: Integers) -> Prefixes:
        read = self.playback.read(rounds)
        self.entries = {name: read[path] for name, path in self.paths.items()}
        if "largest_gradient" in self.entries:
            self.entries["largest_gradient"] = np.sqrt(self.entries["largest_gradient"])
        self.rounds, self.paid, self.tallies = rounds, read[_PAID][..., 0], read.get(_TALLY)
        return self._scored()

    def _scored(self) -> Prefixes:
        if self.tallies is None:
            assert self.coefficients is not None
            sums = totals_until(self.s.losses.runs, self.coefficients, self.rounds)
        elif self.coefficients is None:
            sums = self.tallies
        else:
            sums = self.tallies @ self.coefficients
        regret = self.paid - _least_totals(self.s.body, sums)
        return Prefixes(self.rounds, regret, regret, self.entries)


def seconds_for_a_best_point(body: Body) -> float:
    """About what `_least_totals` takes for each tally, for planning."""
    d = len(body.w)
    if isinstance(body, Faceted):
        return 2e-7 * body.nu + 5e-9 * d * len(body.vertices())
    return 1e-8 * d


def _least_totals(body: Body, sums: Array) -> Array:
    """As `OfSums.best` finds them, but more quickly and without a certificate."""
    if isinstance(body, Faceted):
        rows, hindsight = sums.reshape(-1, sums.shape[-1]), OfSums(body)
        points = hindsight.best_points(rows, nearest_by_faces)
        return np.vecdot(rows, hindsight.terms(points)).reshape(sums.shape[:-1])
    *slopes, curvature, total = np.moveaxis(sums, -1, 0)
    # The ball is one problem on a line, and the box is one for each coordinate.
    is_round = type(body) is Ball and len(slopes) > 1
    for slope in [np.sqrt(sum(one * one for one in slopes))] if is_round else map(np.abs, slopes):
        if curvature.any():
            radius = np.divide(slope, curvature, out=np.ones_like(slope), where=slope < curvature)
            total = total + radius * (curvature * radius / 2 - slope)
        else:
            total = total - slope
    return total


class SolvingReplay(ConvexReplay):
    """For losses whose best point must be solved for, which is too slow to do in every round."""

    def __init__(
        self, s: "ConvexSetting", runs: Record, replicates: range, names: Sequence[str]
    ) -> None:
        super().__init__(s, runs, replicates, names)
        marks, columns = np.unique(checkpoints(s.cell.horizon), return_index=True)
        floors = s.best_of_each_loss.lower
        self.sequences = [
            Anchors(s.hindsight, floors, marks, tallies[columns]) for tallies in s.tallies(runs)
        ]
        self.solutions_left = MOST_SOLUTIONS + MORE_FOR_A_SEQUENCE * len(self.sequences)
        self.width += 4 * len(floors)

    def _counts(self) -> Array:
        if self.tallies is None:
            self.tallies = self.s.losses.runs.counts_until(self.rounds)[None]
        return self.tallies

    def _scored(self) -> Prefixes:
        pairs = zip(self.sequences, self._counts(), strict=True)
        ends = np.array([anchors.ends(self.rounds, counts) for anchors, counts in pairs])
        return Prefixes(self.rounds, self.paid - ends[:, 0], self.paid - ends[:, 1], self.entries)

    def narrowed(self, wanted: Array) -> Prefixes | None:
        if len(self.sequences) == 1:
            wanted = np.logical_or.reduce(wanted, keepdims=True)
        before = self.solutions_left
        for anchors, counts, chosen in zip(self.sequences, self._counts(), wanted, strict=True):
            given = self.rounds[chosen], counts[chosen], self.solutions_left
            self.solutions_left -= anchors.narrow(*given)
        return self._scored() if self.solutions_left < before else None
