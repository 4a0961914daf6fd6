"""The best points of many tallies at once, against closed forms."""

import math

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex
from regretlab.convex.hindsight import OfCounts
from regretlab.convex.mixtures import descended

RATES = np.array([1.0, 3.0])


@convex.loss
def exponentials(w, sign=1.0):
    return math.exp(sign * w[0]) + math.exp(3 * sign * w[1])


@convex.loss
def kink(w, at=0.0):
    return abs(w[0] - at)


def hindsight_of(losses, **keys) -> OfCounts:
    draws = {"name": "draws", "losses": losses}
    return rl.setting(learner="gradient-descent", loss=draws, horizon=10, **keys).hindsight


def test_smooth_mixtures_are_certified_by_descent_inside_the_box_and_on_its_faces():
    losses = [{"name": exponentials, "sign": sign} for sign in (1, -1)]
    hindsight = hindsight_of(losses, dimension=2, body="box")
    tallies = np.array([[a, b] for a in (1, 2, 30, 5000) for b in (1, 7, 900)], dtype=float)
    # a exp(r w) + b exp(-r w) is least at ln(b / a) / 2r, or else at the nearest end.
    points = np.clip(np.log(tallies[:, 1:] / tallies[:, :1]) / (2 * RATES), -1, 1)
    least = tallies[:, 0] * np.exp(RATES * points).sum(1)
    least += tallies[:, 1] * np.exp(-RATES * points).sum(1)

    shares = tallies / tallies.sum(1, keepdims=True)
    given = hindsight.oracle, hindsight.gradients.rows, hindsight.body
    assert np.isfinite(descended(*given, shares)[0]).all()
    best = hindsight.best(tallies)
    assert best.points == pytest.approx(points, abs=1e-9)
    assert np.all(best.lower <= least * (1 + 4e-16))
    assert np.all(best.upper >= least * (1 - 4e-16))
    assert np.all(best.upper - best.lower <= 1e-13 * tallies.sum(1))


def test_a_mixture_that_is_least_at_a_kink_is_left_to_the_cutting_planes():
    hindsight = hindsight_of([{"name": kink, "at": at} for at in (-0.3, 0.7, 2.0)], dimension=1)
    tallies = np.array([[3, 1, 1], [1, 1, 5], [0, 0, 0], [2, 3, 2]], dtype=float)
    best = hindsight.best(tallies)
    assert best.points[[0, 1, 3], 0] == pytest.approx([-0.3, 1, 0.7], abs=1e-9)
    for end in (best.lower, best.upper):
        assert end == pytest.approx([1 + 2.3, 1.3 + 0.3 + 5, 0, 2 + 2.6], abs=1e-11)
