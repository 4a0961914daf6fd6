"""How much the targets move: rho, V and the sums of a_t, exactly, at a cost for each run.

In a run of u that starts after weight n of targets with sum P, let Q = P - n u. At total weight t
the mean is u + Q / t, and the next a is |Q| / t. So sums over a run are digamma and trigamma
differences, and the mean moves along a line.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from regretlab.core.schedule import Runs
from regretlab.core.types import Array

_CHUNK = 1 << 15


@dataclass(frozen=True)
class Drift:
    rho: float
    """The smallest length of the mean of the targets so far."""
    variation: float
    """V, the sum of squared distances from the final mean."""
    sum_a: float
    sum_a2: float
    variation_so_far: Array
    """V_t at the end of each run, by the recursion V_t = V_(t-1) + (1 - 1/t) a_t^2."""
    mean_length: Array
    """The length of the mean at the end of each run."""


def drift(runs: Runs, vectors: Array, weights: Array | None = None) -> Drift:
    """With `weights` for the runs, a_t is taken from the weighted mean."""
    lengths = runs.lengths.astype(float)
    weights = np.ones(len(lengths)) if weights is None else weights
    mass = np.cumsum(lengths * weights)
    before = np.append(0, mass[:-1]) / weights
    # Sums of differences from the first target keep a small drift from drowning in a long run.
    origin = vectors[runs.index[0]]
    carried = np.zeros(vectors.shape[1])
    squared, along = np.zeros(len(lengths)), np.zeros(len(lengths))
    for start in range(0, len(lengths), _CHUNK):
        part = slice(start, start + _CHUNK)
        u = vectors[runs.index[part]]
        added = (u - origin) * (lengths * weights)[part, None]
        sums = np.cumsum(np.vstack([carried, added]), axis=0)
        q = sums[:-1] / weights[part, None] - before[part, None] * (u - origin)
        squared[part], along[part] = np.einsum("ij,ij->i", q, q), np.einsum("ij,ij->i", q, u)
        carried = sums[-1]

    def mean_length(t: Array) -> Array:
        return np.sqrt((1 + along / t) ** 2 + np.maximum(squared - along**2, 0) / t**2)

    first, last = before + 1, before + lengths
    nearest = np.divide(-squared, along, out=last.copy(), where=along < 0)
    rho = min(mean_length(np.clip(f(nearest), first, last)).min() for f in (np.floor, np.ceil))
    before[0] = 1  # Q is zero in the first run
    harmonic, squares = _reciprocal_sums(before, lengths)
    rounds = runs.rounds_per_item()
    offsets = vectors - origin
    offsets -= rounds @ offsets / rounds.sum()
    return Drift(
        rho=float(rho),
        variation=float(rounds @ np.einsum("ij,ij->i", offsets, offsets)),
        sum_a=float(np.sqrt(squared) @ harmonic),
        sum_a2=float(squared @ squares),
        variation_so_far=np.cumsum(squared * lengths / (before * (before + lengths))),
        mean_length=mean_length(last),
    )


def _reciprocal_sums(n: Array, m: Array) -> tuple[Array, Array]:
    """The sums of 1/t and 1/t^2 over t = n, ..., n + m - 1."""
    # Far out, a difference of two digammas cancels to nothing; their expansions do not.
    gap = m / (n * (n + m))
    a, b = 1 / n, 1 / (n + m)
    harmonic = np.log1p(m / n) + gap * (1 / 2 + (a + b) / 12)
    squares = gap * (1 + (a + b) / 2 + (a * a + a * b + b * b) / 6)
    near = n < 1000
    n, end = n[near], (n + m)[near]
    harmonic[near] = scipy.special.digamma(end) - scipy.special.digamma(n)
    squares[near] = scipy.special.polygamma(1, n) - scipy.special.polygamma(1, end)
    return harmonic, squares
