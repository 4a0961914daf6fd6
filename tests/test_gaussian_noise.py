"""Gaussian noise in a body: its law, the tunings, and the claims that it rules out."""

import math

import numpy as np
import pytest
import scipy.stats

import regretlab as rl
from regretlab import convex
from regretlab.study.evaluate import assumptions
from regretlab.study.registry import Registry

CELL = {"loss": "linear", "dimension": 2, "horizon": 400, "noise": {"name": "gaussian", "std": 3}}


@convex.learner
class Listens(convex.SeesGradient):
    def __init__(self, known):
        self.seen, self.t = np.zeros((50, 2)), 0

    def play(self, point):
        point[:] = 0.0

    def update(self, gradient):
        self.seen[self.t] = gradient
        self.t += 1


def test_each_coordinate_gets_its_own_normal_error():
    keys = CELL | {"learner": Listens, "horizon": 50}
    noisy, exact = (
        rl.setting(**keys | noise).play(range(20), compiled=False)["learner.seen"].reshape(-1, 2)
        for noise in ({}, {"noise": "none"})
    )
    errors = (noisy - exact) / 3
    assert scipy.stats.kstest(errors.ravel(), "norm").pvalue > 0.001
    assert abs(np.corrcoef(errors.T)[0, 1]) < 0.12


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["gradient-descent", "barrier-ftrl"])
def test_compiled_games_meet_the_same_noise(learner):
    s = rl.setting(**CELL, learner=learner)
    expected = s.play(range(3), compiled=False)["total"]
    assert len(set(expected)) == 3
    np.testing.assert_allclose(s.play(range(3))["total"], expected, rtol=1e-9)


def test_a_tuning_uses_the_root_mean_square_of_the_feedback():
    s = rl.setting(**CELL, learner="gradient-descent")
    assert (s.G, s.noise_size, s.noise_std) == (math.inf, math.inf, 3)
    assert s.eta == pytest.approx(1 / math.sqrt((s.L**2 + 2 * 9) * 400))
    s = rl.setting(**CELL, learner={"name": "one-point", "delta": 0.5})
    assert math.isinf(s.B) and s.eta == pytest.approx(0.5 / (2 * math.sqrt(1 + 9) * 20))


@pytest.mark.parametrize(
    "learner, claim",
    [
        ("gradient-descent", "gradient-descent"),
        ("gradient-descent", "noisy-gradient-descent"),
        ("one-point", "one-point"),
        ("two-point", "two-point"),
        ("barrier-ftrl", "sharp-bound"),
        ("barrier-ftrl", "lipschitz-bound"),
        ("barrier-ftrl", "ftrl-bound"),
    ],
)
def test_a_theorem_for_bounded_noise_does_not_apply(learner, claim):
    s = rl.setting(**CELL, learner=learner)
    unmet = [
        one for one in assumptions(Registry().choose("claim", "convex", claim), s) if not one.met
    ]
    assert 0 < s.eta < math.inf
    assert any("noise" in one.text or "feedback" in one.text for one in unmet)


def test_a_learner_that_needs_a_bound_says_so():
    with pytest.raises(rl.InputError, match="needs bounded noise"):
        rl.setting(**CELL | {"dimension": 1}, learner="kernel-weights")
