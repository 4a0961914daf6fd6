"""Searches whose learner, schedule or environment is the user's own."""

import math

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex
from regretlab.convex.instances import _in_brackets
from regretlab.jit import runner
from regretlab.jit.tryouts import _is_same

FREE = {"loss": "any", "dimension": 1, "horizon": 50, "candidates": 120}


@convex.learner(bodies=("ball",))
class Harmonic(convex.SeesGradient):
    def __init__(self, known, axis=0):
        self.w, self.sigma, self.t, self.axis = np.zeros(known.d), known.sigma, 0, axis

    def play(self, point):
        point[:] = self.w

    def update(self, gradient):
        self.t += 1
        self.w[self.axis] -= gradient[self.axis] * (1 / (self.sigma * self.t))
        rl.project(self.w, 1.0)


def is_curved(s):
    return rl.Assumption("sigma > 0", s.sigma > 0, f"sigma = {s.sigma:g}")


@convex.bound(kind="path", assumes=[is_curved])
def logarithmic(s):
    return s.L**2 / (2 * s.sigma) * (1 + math.log(s.T))


@pytest.mark.slow
def test_a_learner_may_fail_outside_the_assumptions():
    [row] = rl.search(logarithmic, learner=Harmonic, **FREE).searches.itertuples()
    assert row.verdict == "holds" and "quadratic" in row.instance
    assert 0 < row.admissible < row.candidates


def test_a_mistake_within_the_assumptions_still_stops_the_search():
    with pytest.raises(rl.InputError, match=r"line \d+: IndexError"):
        rl.search(logarithmic, learner={"name": Harmonic, "axis": 4}, **FREE)


def generated(text, **parts):
    exec(f"def formula(x):\n    return {text}", parts)
    return parts["formula"]


def test_generated_functions_are_the_same_only_with_the_same_text_and_parts():
    def nested(text):
        return generated("f(x)", f=generated(text))

    assert _is_same(generated("f(x)", f=abs), generated("f(x)", f=abs))
    assert _is_same(nested("2 * x"), nested("2 * x"))
    assert not _is_same(nested("2 * x"), nested("3 * x"))
    assert not _is_same(generated("f(x)", f=abs), generated("f(x)", f=round))
    assert not _is_same(generated("c * x", c=1.5), generated("c * x", c=2.5))
    assert _is_same(*(generated("c[x]", c=np.array([1.0, 2.0])) for _ in range(2)))
    assert not _is_same(*(generated("c[x]", c=np.array([1.0, last])) for last in (2.0, 3.0)))
    assert not _is_same(*[lambda x, c=c: c * x for c in (1, 2)])


@convex.environment
class Spin(convex.WritesLoss):
    def __init__(self, arena, speed=0.1):
        self.limits, self.speed = convex.Limits(slope=1.0 + 1e-9), speed

    def write(self, t, rng, loss):
        loss.slope[0], loss.slope[1] = math.cos(self.speed * t), math.sin(self.speed * t)


@convex.bound(kind="path")
def root_t(s):
    return 2 * math.sqrt(s.T)


def regret_of_descent(speed, horizon, eta):
    angles, point, total = speed * np.arange(1, horizon + 1), np.zeros(2), 0.0
    slopes = np.column_stack([np.cos(angles), np.sin(angles)])
    for slope in slopes:
        total += slope @ point
        point = point - eta * slope
        point /= max(1.0, np.linalg.norm(point))
    return total + np.linalg.norm(slopes.sum(axis=0))


@pytest.mark.slow
def test_the_candidates_of_an_environment_share_one_set_up(monkeypatch):
    prepared, prepare = [], runner._prepared
    monkeypatch.setattr(runner, "_prepared", lambda *given: prepared.append(1) or prepare(*given))
    found = rl.search(
        root_t,
        learner={"name": "gradient-descent", "eta": 0.2},
        loss={"name": Spin, "speed": {"between": [0, 3]}},
        dimension=2,
        horizon=25,
        candidates=150,
    )
    most = max(regret_of_descent(speed, 25, 0.2) for speed in np.linspace(0, 3, 301))
    assert found.searches.share[0] == pytest.approx(most / 10, rel=0.02)
    assert len(prepared) < found.searches.candidates[0] / 4


def test_equal_coordinates_are_counted():
    assert _in_brackets(["1", "0", "0", *["0.2"] * 1500]) == "[1, 0, 0, 0.2 in 1,500 coordinates]"
