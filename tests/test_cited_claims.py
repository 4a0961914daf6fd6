"""The cited claims, against their formulas on lopsided instances, and where they do not apply."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest

import regretlab as rl
from regretlab.core.errors import InputError
from regretlab.study.config import build_study
from regretlab.study.evaluate import evaluate
from regretlab.study.registry import Registry

INTERVAL = {"name": "polytope", "A": [[1], [-1]], "b": [2, 0.5]}
BOWL = {"loss": {"name": "quadratic", "sigma": 3, "offset": [0.5]}, "dimension": 2}
SLOPE = {"loss": {"name": "linear", "gradient": [3, -4]}, "body": "box", "dimension": 2}
ADAM = {"name": "adam", "alpha": 0.3, "beta1": 0.5, "beta2": 0.64, "decay": 0.9}


def decaying(name, **options):
    return {"name": name, "step": "decaying", **options}


def claim(name):
    return Registry().choose("claim", "convex", name)


def value(name, s, *more):
    return claim(name).definition.source(s, *more)


def test_the_tracking_bound():
    s = rl.setting(learner={"name": "gradient-descent", "eta": 0.02}, horizon=300, **SLOPE)
    found = value("tracking-bound", s, {"path_length": np.array([0.0, 7.0])})
    assert found == pytest.approx([50 + 75, (2 + 2 * math.sqrt(8) * 7) / 0.04 + 75])


def test_the_logarithmic_bound():
    s = rl.setting(learner=decaying("gradient-descent"), horizon=300, **BOWL)
    assert value("logarithmic-bound", s, 20) == pytest.approx(4.5**2 / 6 * (1 + math.log(20)))


def test_the_kernel_bound():
    loss = {"name": "distance", "offset": 1.5, "scale": 3}
    s = rl.setting(learner="kernel-weights", loss=loss, body=INTERVAL, horizon=1e4)
    learning = 3 * 4 * math.sqrt(2e4 * (1 + 2 * math.log(11)) * math.log(21))
    assert value("kernel-bound", s) == pytest.approx(learning + 0.75 * 3 * 2.5 * 1e4 / 20)


def test_adams_bounds():
    s = rl.setting(learner=ADAM, horizon=100, **SLOPE)
    runs = {"learner.vhat": np.array([[4.0, 9.0]]), "gradient_squares": np.array([[1.0, 36.0]])}
    first, second = 8 / (0.6 * 0.5), 0.3 * 1.5 * 5 / (0.5 * 0.6 * (1 - 0.25 / 0.8) ** 2)
    third = 2 * 4 * 5 * 0.6 / (0.6 * 0.5 * 0.01)
    assert value("adam-bound", s, runs) == pytest.approx([first * 50 + second * 7 + third])
    assert value("adam-corollary", s) == pytest.approx((first + second) * 2 * 50 + third)


def test_amsgrads_bound():
    s = rl.setting(learner={"name": "amsgrad", "alpha": 0.3, "beta2": 0.64}, horizon=100, **SLOPE)
    runs = {"learner.vmax": np.array([[4.0, 9.0]]), "gradient_squares": np.array([[1.0, 36.0]])}
    expected = 4 * 50 / 0.3 + 0.3 * math.sqrt(1 + math.log(100)) / 0.6 * 7
    assert value("amsgrad-bound", s, runs) == pytest.approx([expected])


@pytest.mark.parametrize("T", range(1, 9))
def test_the_floor_is_under_the_mean_of_all_sequences_and_meets_it_at_two(T):
    loss = {"name": "random-signs", "scale": 3}
    s = rl.setting(learner="one-point", loss=loss, body=INTERVAL, horizon=T)
    sums = [3 * sum(signs) for signs in itertools.product([-1, 1], repeat=T)]
    exact = np.mean([-min(-0.5 * total, 2 * total) for total in sums])
    floor = value("random-signs-floor", s)
    assert floor == pytest.approx(3 * 1.25 * math.sqrt(T / 2))
    assert floor == pytest.approx(exact) if T == 2 else floor < exact


@pytest.mark.parametrize(
    ("name", "learner", "growth"),
    [
        ("logarithmic-rate", decaying("gradient-descent"), np.log),
        ("two-point-rate", decaying("two-point"), np.log),
        ("one-point-rate", decaying("one-point"), lambda T: (T * T * np.log(T)) ** (1 / 3)),
        ("kernel-rate", "kernel-weights", lambda T: np.sqrt(T) * np.log(T)),
    ],
)
def test_a_rate_allows_its_growth_and_little_more(name, learner, growth):
    keys = BOWL | {"learner": learner, "dimension": 1}
    settings = [rl.setting(**keys, horizon=T) for T in (1e4, 1e6, 1e8)]
    for excess, holds in ((0.01, True), (0.04, False)):
        spread = np.linspace(0.999, 1.001, 64)
        regrets = [growth(s.T) * s.T**excess * spread for s in settings]
        runs = [{"regret": one, "regret_low": one, "outside": 0 * one} for one in regrets]
        found = evaluate(claim(name), settings, runs)
        assert found.applies and (found.supported, found.wrong_side) == (holds, not holds)


@pytest.mark.parametrize(
    ("name", "keys", "unmet"),
    [
        ("tracking-bound", {"learner": decaying("gradient-descent")}, "the step is fixed"),
        ("tracking-bound", {"learner": "gradient-descent", "noise": "sign"}, "no noise"),
        ("logarithmic-bound", {"learner": "gradient-descent"}, "1/(sigma t)"),
        ("logarithmic-bound", {"learner": decaying("gradient-descent", eta=1)}, "1/(sigma t)"),
        ("one-point-rate", {"learner": decaying("one-point", delta=0.1)}, "delta is tuned"),
        ("two-point-rate", {"learner": decaying("two-point"), "noise": "sign"}, "no noise"),
        ("kernel-rate", {"learner": {"name": "kernel-weights", "points": 9}}, "are tuned"),
        ("random-signs-floor", {"learner": "gradient-descent"}, "random signs"),
        ("adam-bound", {"learner": ADAM | {"beta1": 0.9}, "body": "box"}, "sqrt(beta2) < 1"),
    ],
)
def test_where_a_claim_does_not_apply(name, keys, unmet):
    s, record = rl.setting(**BOWL | {"dimension": 1} | keys, horizon=100), claim(name).claim
    found = [assume([s] if record.form == "rate" else s) for assume in record.assumes]
    [text] = [one.text for one in found if not one.met]
    assert unmet in text


def with_a_reused_coin(loss):
    keys = {"learner": "gradient-descent", "loss": loss, "dimension": 1, "horizon": 40}
    study = build_study({"experiments": {"a": keys | {"faults": ["reused-coin"]}}}, Path())
    return [entry.cell for entry in study.experiments["a"].entries]


def test_a_fault_is_planted_in_its_own_environment_alone():
    fair, _, faulty = with_a_reused_coin(["random-signs", "linear"])
    sums = [
        cell.setting().play(range(6), compiled=False)["tallies"][:, -1, 0]
        for cell in (fair, faulty)
    ]
    assert np.any(sums[0] % 8) and np.all(sums[1] % 16 == 8)
    with pytest.raises(InputError, match="reused-coin is a mistake in the loss random-signs"):
        with_a_reused_coin("linear")


@pytest.mark.slow
def test_a_search_does_not_settle_for_no_regret_against_a_bound_of_zero():
    keys = {"learner": "amsgrad", "loss": "any", "body": "box", "dimension": 1, "horizon": 1000}
    found = rl.search("amsgrad-bound", **keys, candidates=600)
    assert 0.05 < found.searches.share[0] <= 0.5  # the proof gives half of the published bound


@pytest.mark.slow
def test_a_search_does_not_take_luck_at_some_horizon_for_an_excess():
    learner = {"name": "gradient-descent", "eta": {"between": [1e-3, 2]}}
    keys = {"learner": learner, "loss": "random-signs", "dimension": 1, "horizon": 1000}
    found = rl.search("random-signs-floor", **keys, replicates=500)
    assert not found.searches.broken[0] and "saw it over" not in str(found)
