"""Uniform random unit vectors, from as few of NumPy's draws as possible.

Two normals are a uniform angle and an exponential squared radius. Those cost half as much to draw,
and the arithmetic that is left runs in SIMD lanes.
"""

import math

import numpy as np

from regretlab.core.types import Array, Rng
from regretlab.core.vectors import assign, norm

_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(7, -1, -1))


def circle_point(turn: float) -> tuple[float, float]:
    """cos and sin of 2 pi (turn - 1/2), for turn in [0, 1]. The C library's have no SIMD form."""
    quarter = (turn - 0.5) * (math.pi / 2)
    square, series = quarter * quarter, _SINE_SERIES[0]
    for n in range(1, len(_SINE_SERIES)):
        series = series * square + _SINE_SERIES[n]
    sine = quarter * series
    cosine = math.sqrt(1 - sine * sine)
    cosine, sine = 1 - 2 * sine * sine, 2 * sine * cosine
    return (cosine - sine) * (cosine + sine), 2 * sine * cosine


class Directions:
    """`draw` takes the random numbers, and `shape` turns them into a unit vector."""

    def __init__(self, d: int) -> None:
        self.size = d
        self.turns = np.zeros(d // 2)
        self.squares = np.ones(d // 2)
        self.odd = np.zeros(d % 2)

    def draw(self, rng: Rng) -> None:
        for pair in range(len(self.turns)):
            self.turns[pair] = rng.random()
            if len(self.turns) + len(self.odd) > 1:
                self.squares[pair] = 2 * rng.standard_exponential()
        if len(self.odd):
            self.odd[0] = rng.standard_normal()

    def shape(self, out: Array) -> None:
        total = self.odd[0] * self.odd[0] if len(self.odd) else 0.0
        for pair in range(len(self.turns)):
            total += self.squares[pair]
        share = 1 / total
        for pair in range(len(self.turns)):
            radius = math.sqrt(self.squares[pair] * share) if len(out) > 2 else 1.0
            cosine, sine = circle_point(self.turns[pair])
            out[2 * pair], out[2 * pair + 1] = radius * cosine, radius * sine
        if len(self.odd):
            out[len(out) - 1] = self.odd[0] * math.sqrt(share)


def random_direction(rng: Rng, out: Array) -> None:
    """Fills `out` with a uniform random unit vector."""
    for i in range(len(out)):
        out[i] = rng.standard_normal()
    assign(out, 1 / norm(out), out)


def sphere_points(rng: Rng, count: int, d: int) -> Array:
    points = rng.standard_normal((count, d))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def ball_points(rng: Rng, count: int, d: int) -> Array:
    return sphere_points(rng, count, d) * rng.random((count, 1)) ** (1 / d)
