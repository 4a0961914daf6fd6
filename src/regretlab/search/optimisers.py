"""Runs `cma` and SciPy's optimisers on genes in [0, 1], for a stated number of candidates."""

import contextlib
import math
import warnings
from collections.abc import Callable

import numpy as np
import scipy

from regretlab.core.types import Array, Rng

_RIM = 0.12
"""The optimisers' range passes each end of [0, 1] by this much, because optima lie on the ends."""


class _Spent(Exception):
    """The run has tried all its candidates."""


class Run:
    """One run of an optimiser, which remembers the best genes that it has met."""

    def __init__(self, score: Callable[[Array], float], candidates: int) -> None:
        self._score, self.left = score, candidates
        self.genes: Array | None = None
        self.best = -math.inf

    def cost(self, point: Array) -> float:
        """What the optimisers minimise. A point beyond the rim is mirrored back."""
        if self.left <= 0:
            raise _Spent
        self.left -= 1
        width = 1 + 2 * _RIM
        mirrored = width - np.abs((point + _RIM) % (2 * width) - width) - _RIM
        genes = np.minimum(np.maximum(mirrored, 0.0), 1.0)
        score = self._score(genes)
        if score > self.best:
            self.genes, self.best = genes, score
        return -score

    def sample(self, size: int, count: int, rng: Rng) -> None:
        """Tries `count` random points."""
        with contextlib.suppress(_Spent):
            for point in rng.uniform(-_RIM, 1 + _RIM, (count, size)):
                self.cost(point)

    def evolve(self, size: int, candidates: int, rng: Rng) -> None:
        """Differential evolution from a random population, which copes with steps and plateaus."""
        population = max(5, min(4 * size, candidates // 8))
        with contextlib.suppress(_Spent):
            scipy.optimize.differential_evolution(
                self.cost,
                [(-_RIM, 1 + _RIM)] * size,
                init=rng.uniform(-_RIM, 1 + _RIM, (population, size)),
                maxiter=max(0, candidates // population - 1),
                tol=1e-6,
                polish=False,
                rng=rng,
            )

    def adapt(self, start: Array, step: float, rng: Rng) -> None:
        """CMA-ES from `start`, until it settles. It follows narrow ridges."""
        with warnings.catch_warnings(), contextlib.suppress(_Spent):
            # It warns of plateaus, and of plots that it cannot draw.
            warnings.simplefilter("ignore")
            import cma

            self.cost(start)
            options = {
                "verbose": -9,
                "seed": math.nan,  # leaves NumPy's global generator alone
                "randn": lambda *shape: rng.standard_normal(shape),
                "maxstd": 0.5,
                "CMA_mirrors": 0,
            }
            # It needs two coordinates or more, so a lone gene gets an idle neighbour.
            size = len(start)
            strategy = cma.CMAEvolutionStrategy(np.resize(start, max(size, 2)), step, options)
            patience, idle, record = 10 + size, 0, math.inf
            while idle < patience:
                points = strategy.ask()
                costs = [self.cost(point[:size]) for point in points]
                strategy.tell(points, costs)
                middle = sorted(costs)[len(costs) // 2]
                idle = 0 if middle < record - 1e-4 * abs(middle) else idle + 1
                record = min(record, middle)


def best_along(score: Callable[[float], float], low: float, high: float, tries: int) -> None:
    """Looks for the highest score of one number, by Brent's method."""
    if tries >= 2:
        options = {"maxiter": tries, "xatol": 1e-3}
        scipy.optimize.minimize_scalar(
            lambda x: -score(x), bounds=(low, high), method="bounded", options=options
        )
