"""Schedules of target vectors. Each returns run lengths, and the vectors that the runs cycle."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from regretlab.core.errors import InputError, under
from regretlab.core.options import Count, Number, Proportion, Share, Vector
from regretlab.core.parts import Choice
from regretlab.core.schedule import Runs, split
from regretlab.core.types import Array
from regretlab.sphere.interface import targets

Targets = tuple[Any, Any]
MAX_NUMBERS = 25_000_000
"""In a table of targets. The largest data file has no more."""


def unit_targets(choice: Choice, horizon: int, d: int) -> tuple[Runs, Array]:
    """The schedule, with its vectors at unit length and cut to the coordinates in use."""
    with under("targets"):
        lengths, vectors = choice(horizon)
        table = _as_table(vectors, d)
        table = table / (np.abs(table).max() or 1)  # so that no square overflows
        norms = np.sqrt(np.einsum("ij,ij->i", table, table))
        if not norms.all():
            raise InputError(f"vector {np.argmin(norms) + 1} is zero, so it has no direction")
        runs, used = Runs.cycling(lengths, len(table), horizon).compact()
    if len(used) < len(table):
        table, norms = table[used], norms[used]
    span = np.flatnonzero(np.einsum("ij,ij->j", table, table))[-1] + 1
    return runs, table[:, :span] / norms[:, None]


def _as_table(vectors: Any, d: int) -> Array:
    """A row for each vector. Short ones are filled up with zeros."""
    is_table = isinstance(vectors, np.ndarray)
    if is_table and vectors.ndim != 2:
        raise InputError("the targets must be rows of finite numbers")
    width = vectors.shape[1] if is_table else max(map(np.size, vectors), default=0)
    if width > d:
        raise InputError(f"they have {width} coordinates, but the dimension is {d}")
    if len(vectors) * width > MAX_NUMBERS:
        raise InputError(
            f"{len(vectors):,} vectors of {width:,} coordinates pass the limit of"
            f" {MAX_NUMBERS:,} numbers"
        )
    if is_table:
        table = np.asarray(vectors, dtype=float)
    else:
        table = np.zeros((len(vectors), width))
        for row, vector in zip(table, vectors, strict=True):
            row[: np.size(vector)] = vector if np.ndim(vector) < 2 else np.nan
    if not table.size or not np.isfinite(table).all():
        raise InputError("the targets must be rows of finite numbers")
    return table


def _in_plane(degrees: Sequence[float] | Array) -> Array:
    radians = np.radians(degrees)
    return np.column_stack([np.cos(radians), np.sin(radians)]).round(15)


@targets(title="Fixed target")
def fixed(horizon: int) -> Targets:
    """The first coordinate axis throughout."""
    return [horizon], [[1.0]]


@targets(title="Targets in turn")
def runs(horizon: int, shares: list[Share], vectors: list[Vector], repeat: Count = 1) -> Targets:
    """The vectors in turn, each for its share of each of `repeat` equal blocks."""
    if len(shares) != len(vectors):
        raise InputError(f"there are {len(shares)} shares for {len(vectors)} vectors", "shares")
    return split(horizon, shares, repeat), vectors


@targets(title="One switch")
def switch(
    horizon: int, share: Share = 0.1, exponent: Proportion = 1.0, degrees: Number = 90.0
) -> Targets:
    """One turn, for the last share T^exponent rounds. V grows like T^exponent."""
    late = min(horizon, math.ceil(round(share * horizon**exponent, 6)))
    return [horizon - late, late], _in_plane([0, degrees])


@targets
def rotation(horizon: int, degrees: Number = 10.0, steps: Count = 1000) -> Targets:
    """A steady turn through `degrees`, in `steps` equal runs."""
    steps = min(steps, horizon)
    return split(horizon, repeat=steps), _in_plane(np.linspace(0, degrees, steps))


@targets
def jitter(horizon: int, degrees: Number = 3.0, steps: Count = 10_000) -> Targets:
    """`steps` equal runs at angles spread evenly, in scrambled order, within +-`degrees`."""
    steps = min(steps, horizon)
    golden = np.arange(steps) * (math.sqrt(5) - 1) / 2 % 1
    return split(horizon, repeat=steps), _in_plane(degrees * (2 * golden - 1))


@targets
def early_reversal(horizon: int) -> Targets:
    """u, -u, and then u for good."""
    return [1, min(1, horizon - 1), max(0, horizon - 2)], [[1.0], [-1.0]]
