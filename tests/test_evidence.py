"""The tests themselves, on synthetic data whose truth is known."""

import math

import numpy as np
import pytest
import scipy.stats

from regretlab import evidence
from regretlab.core.verdicts import FALSE_ALARM, decide, meets, rejection_level

TRIALS = 2000
HORIZONS = np.array([1e4, 1e5, 1e6])


def at_most(events, chance):
    """Whether so many events are believable at this chance."""
    return scipy.stats.binom.sf(sum(events) - 1, len(events), chance) > 1e-3


def noise(rng, kind, size):
    return rng.standard_normal(size) if kind == "normal" else (rng.gamma(8, size=size) - 8) / 8**0.5


ON_THE_EDGE = {
    "probability": lambda rng, kind: evidence.with_probability(rng.random(100), 0.9, 0.1),
    "expectation": lambda rng, kind: evidence.in_expectation(5 + noise(rng, kind, 32), 5),
    "floor": lambda rng, kind: evidence.in_expectation(5 + noise(rng, kind, 32), 5, at_least=True),
    "identity": lambda rng, kind: evidence.identity(1.02 + 0.01 * noise(rng, kind, 32), 1),
    "all": lambda rng, kind: evidence.all_of(
        {str(i): evidence.in_expectation(rng.standard_normal(8), 0) for i in range(3)}
    ),
}


@pytest.mark.parametrize("kind", ["normal", "skewed"])
@pytest.mark.parametrize("test", ON_THE_EDGE)
def test_errors_on_the_edge_of_truth_are_no_more_frequent_than_stated(test, kind):
    rng = np.random.default_rng(0)
    found = [ON_THE_EDGE[test](rng, kind) for _ in range(TRIALS)]
    assert at_most([one.supported for one in found], 0.05)
    assert at_most([one.p_value <= FALSE_ALARM for one in found], FALSE_ALARM)


def test_a_whole_study_of_true_claims_rarely_has_a_violation():
    rng, level = np.random.default_rng(1), rejection_level(20)
    studies = [
        any(evidence.in_expectation(rng.standard_normal(8), 0).p_value <= level for _ in range(20))
        for _ in range(1000)
    ]
    assert at_most(studies, FALSE_ALARM)


def test_a_five_percent_error_in_an_identity_is_rejected_and_none_is_supported():
    samples = 1 + 0.02 * np.random.default_rng(2).standard_normal((64, 3))
    assert evidence.identity(samples, np.ones(3)).supported
    assert evidence.identity(samples * [1, 1.05, 1], np.ones(3)).p_value < 1e-8


@pytest.mark.parametrize("n", [4, 32])
def test_intervals_cover(n):
    rng, missed_mean, missed_rate = np.random.default_rng(3), [], []
    for _ in range(TRIALS):
        mean = evidence.Estimate.of_mean(rng.standard_normal(n))
        missed_mean.append(abs(mean.value) > mean.half_width)
    for _ in range(300):
        rate = evidence.fitted_rate(HORIZONS, [t**0.7 * rng.gamma(8, size=n) for t in HORIZONS])
        missed_rate.append(abs(rate.value - 0.7) > rate.half_width)
    assert at_most(missed_mean, 0.05) and at_most(missed_rate, 0.05)
    assert sum(missed_mean) > 0.03 * TRIALS  # nor are they needlessly wide


def test_rates_on_the_edge_and_beyond():
    rng = np.random.default_rng(4)

    def fitted(power):
        return evidence.rate(HORIZONS, [t**power * rng.gamma(200, size=16) for t in HORIZONS], 0.5)

    edge = [fitted(0.53) for _ in range(300)]
    assert at_most([one.supported for one in edge], 0.05)
    assert at_most([one.p_value <= FALSE_ALARM for one in edge], FALSE_ALARM)
    assert fitted(0.5).supported
    assert fitted(0.4).p_value < 1e-8 and fitted(0.6).p_value < 1e-8


def test_twenty_nine_clean_replicates_support_one_in_ten():
    assert evidence.with_probability(np.zeros(29), 1, 0.1).supported
    too_few = evidence.with_probability(np.zeros(28), 1, 0.1)
    assert (too_few.supported, too_few.needed) == (False, 29)


def test_the_replicates_asked_for_do_settle_a_mean():
    rng = np.random.default_rng(5)
    values = rng.standard_normal(8)
    open_question = evidence.in_expectation(values, values.mean() + 0.1)
    assert not open_question.supported
    repeated = np.tile(values, math.ceil(open_question.needed / 8))
    assert evidence.in_expectation(repeated, values.mean() + 0.1).supported


def test_a_bracket_that_straddles_the_bound_neither_supports_nor_rejects():
    high, low = np.linspace(2, 3, 40), np.linspace(0, 0.5, 40)
    for found in (
        evidence.with_probability(high, 1, 0.1, low),
        evidence.in_expectation(high, 1, low),
        evidence.on_every_path(high, 1, low=low),
    ):
        assert not found.supported and found.p_value > 0.5


def test_a_value_that_is_not_a_number_never_passes():
    values = np.array([0.0] * 39 + [math.nan])
    for found in (evidence.on_every_path(values, 1), evidence.in_expectation(values, 1)):
        assert not found.supported and found.p_value == 0
    assert evidence.with_probability(np.full(40, math.nan), 1, 0.1).p_value < 1e-30


def test_the_binomial_count_is_exact_on_both_sides():
    for count in (430, 570):
        expected = 2 * scipy.stats.binom.cdf(860, 2000, 0.5)
        assert evidence.binomial_count(np.full(2, count), 1000, 0.5).p_value == pytest.approx(
            expected
        )


def test_verdicts_are_decided_in_order():
    assert decide(False, 0.0, True, True, 1e-3) == "not-applicable"
    assert decide(True, 1e-4, True, True, 1e-3) == "violated"
    assert decide(True, 0.5, True, True, 1e-3) == "vacuous"
    assert decide(True, 0.5, False, True, 1e-3) == "holds"
    assert decide(True, 0.01, False, False, 1e-3) == "inconclusive"
    assert meets("holds", ["vacuous", "holds"]) and meets("violated", ["holds", "violated"])
    assert not meets("holds", ["vacuous"]) and not meets("holds", ["holds", "violated"])
