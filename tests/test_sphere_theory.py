"""gamma, drift, comparators and bounds against closed forms and brute force."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regretlab as rl
from regretlab.core.schedule import Runs
from regretlab.sphere.drift import drift

ALGORITHM = {"learner": "explore-exploit"}
GAMMAS = {
    "linear": [1, 0.5, 0.3333333333, 0.1, 0.01],
    "ramp": [1, 0.608997781, 0.4583333333, 0.1836271538, 0.01999999849],
    "sigmoid": [0.9993292997, 0.619056125, 0.4743922391, 0.214789684, 0.03510754065],
    "dead-zone": [0.5, 0.1955011095, 0.1041666667, 0.008186423117, 7.559176826e-10],
}
COUNTER_EXAMPLE = ALGORITHM | {
    "loss": {
        "name": "runs",
        "shares": [0.935, 0.065],
        "losses": ["dead-zone", {"name": "ramp", "scale": 0.5}],
        "repeat": 1000,
    },
    "targets": {"name": "runs", "shares": [0.935, 0.065], "vectors": [[1], [-1]], "repeat": 1000},
    "dimension": 12,
    "horizon": 3e13,
    "confidence": {"delta": 1e-6, "tau": 1e-6},
}


@pytest.mark.parametrize("loss", GAMMAS)
def test_gamma_matches_high_precision_quadrature(loss):
    found = [rl.gamma(loss, d) for d in (1, 2, 3, 10, 100)]
    assert found == pytest.approx(GAMMAS[loss], rel=2e-9, abs=0)


def test_gamma_sees_a_narrow_peak_and_a_narrow_support():
    assert rl.gamma("linear", 10**6) == pytest.approx(1e-6, rel=1e-8)
    width = 0.999  # at d = 3, h is uniform
    exact = (1 - width**3) / 3 - width * (1 - width**2) / 2
    assert rl.gamma({"name": "dead-zone", "width": width}, 3) == pytest.approx(exact, rel=1e-6)


@pytest.mark.parametrize("d, horizon, value", [(3, 1e6, 1575724.556), (10, 1e10, 2987879268.85)])
def test_theorem_1(d, horizon, value):
    found = rl.bound("theorem-1", **ALGORITHM, loss="linear", dimension=d, horizon=horizon)
    assert found == pytest.approx(value, rel=1e-9)


def test_the_counter_example_has_its_published_constants():
    s = rl.setting(**COUNTER_EXAMPLE)
    assert (s.L, s.B, s.rho) == pytest.approx((1, 0.5, 0.87))
    assert s.gammas == pytest.approx([0.00480824, 0.0785251], rel=1e-6)
    assert s.sum_a / s.T == pytest.approx(0.242623, abs=1e-6)
    claimed = rl.bound("theorem-3-varying-loss", **COUNTER_EXAMPLE)
    assert claimed / s.T == pytest.approx(0.80316, abs=1e-5)


def test_drift_of_one_switch():
    found = rl.drift({"name": "runs", "shares": [0.6, 0.4], "vectors": [[1], [0, 1]]}, 1000)
    assert found == pytest.approx((0.7211102551, 480, 433.7328835, 480.6404356), rel=1e-9)


@given(st.lists(st.integers(1, 700), min_size=1, max_size=8), st.integers(1, 4), st.integers(0, 99))
def test_drift_matches_a_sum_over_rounds(lengths, span, seed):
    rng = np.random.default_rng(seed)
    vectors = rng.standard_normal((len(lengths), span))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    weights = rng.uniform(0.01, 1, len(lengths))
    runs, u = Runs.cycling(lengths, len(lengths), sum(lengths)), np.repeat(vectors, lengths, axis=0)

    def means(weight):
        return np.cumsum(weight[:, None] * u, axis=0) / np.cumsum(weight)[:, None]

    plain, found = means(np.ones(len(u))), drift(runs, vectors)
    a = np.linalg.norm(u[1:] - plain[:-1], axis=1)
    variation = np.square(u - plain[-1]).sum()
    expected = (np.linalg.norm(plain, axis=1).min(), variation, a.sum(), a @ a, variation)
    measured = (found.rho, found.variation, found.sum_a, found.sum_a2, found.variation_so_far[-1])
    assert measured == pytest.approx(expected, rel=1e-9, abs=1e-9)
    weighted = np.linalg.norm(u[1:] - means(np.repeat(weights, lengths))[:-1], axis=1).sum()
    assert drift(runs, vectors, weights).sum_a == pytest.approx(weighted, rel=1e-9, abs=1e-9)


def test_a_short_run_after_a_very_long_one_does_not_cancel():
    n, m = 10**15 - 3, 3
    found = rl.drift({"name": "switch", "share": m / 10**15}, 10**15)
    exact = mpmath.sqrt(2) * n * sum(mpmath.mpf(1) / t for t in range(n, n + m))
    assert (found.sum_a, found.V) == pytest.approx((float(exact), 2 * m), rel=1e-12)


@pytest.mark.parametrize("loss", ["linear", "ramp", "sigmoid", "dead-zone"])
@pytest.mark.parametrize("seed", range(3))
def test_the_bracket_holds_a_brute_force_optimum(loss, seed):
    rng = np.random.default_rng(seed)
    shares, vectors = rng.dirichlet(np.ones(4)), rng.standard_normal((4, 2))
    targets = {"name": "runs", "shares": list(shares), "vectors": vectors.tolist()}
    s = rl.setting(**ALGORITHM, loss=loss, targets=targets, dimension=2, horizon=10**6)
    f = np.vectorize(s.losses.losses[0])
    angles, radii = np.meshgrid(np.linspace(0, 2 * np.pi, 1500), np.linspace(0, 1, 9))
    points = np.column_stack([(radii * np.cos(angles)).ravel(), (radii * np.sin(angles)).ravel()])
    brute = ((f(points @ s.vectors.T) - f(1.0)) @ s.target_runs.lengths).min()
    lower, upper = s.bracket
    assert lower <= brute + 1e-6
    assert upper <= brute + 1e-4 * s.T
    assert (lower == upper) == (loss == "linear" or upper == 0)


def test_a_fixed_target_scores_zero_and_random_play_scores_one_a_round():
    s = rl.setting(**ALGORITHM, loss="ramp", dimension=4, horizon=1000)
    assert s.bracket == (0, 0)
    assert s.baseline == pytest.approx(1000)


def test_uniform_noise_raises_the_range():
    s = rl.setting(**ALGORITHM, loss="linear", noise="uniform", dimension=2, horizon=10)
    assert s.B == 1.5


def test_a_fading_loss_has_the_gamma_of_its_faintest_step():
    s = rl.setting(**ALGORITHM, loss={"name": "fading", "to": 0.2}, dimension=4, horizon=1000)
    assert (s.gamma, s.L) == pytest.approx((0.05, 1))


def test_the_other_bounds_follow_their_formulas():
    cell = {"loss": "linear", "dimension": 3, "horizon": 10**9}
    lam, growth, c0 = math.log(4e9 / 0.05), 1 + math.log(1e9), 4 * (math.log(20) + 1)
    expected = {
        "root-t-bound": 2 + 2e6 + 2 * 9 * growth * 1e3,
        "root-t-bound-whp": c0 + 4e6 + 81 * lam * growth * 1e3,
        "theorem-3-weighted": c0 + 4e6 + 8.4 * 3 * math.sqrt(1e12 * lam),
    }
    for claim, value in expected.items():
        assert rl.bound(claim, **ALGORITHM, **cell) == pytest.approx(value)
    doubling = 120 * (math.log(600) + 1) + 10.9 * (9 * math.sqrt(lam + math.log(30)) + 1) * 1e6
    assert rl.bound("doubling", learner="doubling", **cell) == pytest.approx(doubling)
