"""An experiment for each feature, as a function of its size and its horizon."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DESCENT = {"learner": "gradient-descent", "dimension": 3, "replicates": 16, "claims": ["root-t"]}


@dataclass(frozen=True)
class Case:
    """`keys(size, T)` is the experiment. Its memory is measured up to the horizon `longest`."""

    feature: str
    unit: str
    size: int
    keys: Callable[[int, int], dict]
    T: int = 10_000
    longest: int = 2_000_000
    is_dimension: bool = False
    """Whether each size needs a kernel of its own."""
    figures: Callable[[int], dict] | None = None
    """Given where it is the drawing that grows, so that the command is timed at both sizes."""


def _listed(name, loss, option, count):
    points = np.random.default_rng(count).normal(0.2, 0.5, (count, 3)).round(4).tolist()
    return {"name": name, "losses": [{"name": loss, option: point} for point in points]}


def _table(rows):
    """A file in the working folder, with ten arms."""
    file = Path(f"losses-{rows}.csv")
    if not file.exists():
        np.savetxt(file, np.random.default_rng(rows).random((rows, 10)), "%.4f", ",")
    return {"name": "csv", "file": file.name}


def _cell(T, **keys):
    return DESCENT | {"horizon": T} | keys


def _replicated(**keys):
    return lambda n, T: _cell(T, replicates=n, **keys)


def _cycle(n, T):
    return _cell(T, loss=_listed("cycle", "quadratic", "offset", n), noise="sign")


def _examples(n, T):
    return _cell(T, loss={"name": "examples", "count": n})


def _swings(n, T):
    return _cell(T, loss={"name": "swings", "times": n // 2}, claims=["by-path-length"])


def _rate(n, T):
    horizons = [T // 16, T // 4, T]
    return _cell(horizons, loss="random-signs", replicates=n, claims=["at-most-root"])


def _sweep(n, T):
    return _cell([T + i for i in range(n)], learner="descent", loss="orthogonal")


def _coins(n, T):
    loss = {"name": "coins", "means": [0.4, 0.5]}
    return _cell(T, learner="exp3", loss=loss, dimension=n, claims=["exp3"])


def _recorded(n, T):
    return {"learner": "hedge", "loss": _table(n), "horizon": T, "claims": ["hedge"]}


def _search(n, T):
    keys = {"learner": "gradient-descent", "loss": "any", "dimension": 3, "horizon": T}
    return keys | {"claims": ["path-root-t"], "search": {"candidates": n}}


def _two_horizons(n, T):
    return _cell([T // 10, T], loss="random-signs")


def _scales(n, T):
    losses = [{"name": "random-signs", "scale": 1 + i / 10} for i in range(n)]
    return _cell([T // 10, T], loss=losses)


def _panels(n):
    panels = [{"title": f"Panel {i}"} for i in range(n)]
    return {"figure": {"experiments": "one", "panels": panels}}


_logistic = _replicated(loss=_listed("draws", "logistic", "x", 5))
_hinge = _replicated(loss=_listed("draws", "hinge", "x", 5))
_both_ways = _replicated(loss="random-signs", claims=["half-khintchine", "by-gradients"])
_prefixes = _replicated(loss="evader", claims=["at-every-t"])
_monitored = _replicated(learner="descent", loss="sticky", claims=["short-steps"])
_plain = _replicated(learner="uncompilable", loss="random-signs")

CASES = {
    "cycle": Case("a cycle of bowls, with noise", "losses", 500, _cycle, T=100_000),
    "smooth": Case("draws among your own smooth losses", "replicates", 200, _logistic),
    "kinks": Case("draws among your own losses with kinks", "replicates", 20, _hinge),
    "schedule": Case("a schedule of your own losses", "losses", 150, _examples),
    "runs": Case("a lower bound, and one that reads the run", "replicates", 1000, _both_ways),
    "prefixes": Case("a bound for every prefix, adaptive losses", "replicates", 100, _prefixes),
    "moving": Case("moving points", "runs", 50_000, _swings, T=500_000),
    "rate": Case("a rate", "replicates", 500, _rate),
    "monitor": Case("your own monitor and environment", "replicates", 50, _monitored),
    "plain": Case("a learner in plain Python", "replicates", 10, _plain, T=300, longest=20_000),
    "sweep": Case("a sweep with your own learner", "cells", 3, _sweep),
    "arms": Case("K arms", "arms", 200, _coins, longest=200_000, is_dimension=True),
    "csv": Case("a CSV file of ten arms", "rows", 20_000, _recorded, T=200_000),
    "search": Case("a search", "candidates", 200, _search, longest=500_000),
    "panels": Case("a figure", "panel", 1, _two_horizons, figures=_panels),
    "report": Case("the report", "series", 4, _scales, longest=1_000_000, figures=lambda n: {}),
}
