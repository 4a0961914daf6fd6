"""The tests themselves, on synthetic data whose truth is known."""

import math
import re

import numpy as np
import pytest
import scipy.stats

from regretlab import evidence
from regretlab.core.means import MeanAtMost, chance_above
from regretlab.core.verdicts import FALSE_ALARM, decide, meets, rejection_level

TRIALS = 1000
HORIZONS = np.array([1e4, 1e5, 1e6])
SIZES = list(zip(HORIZONS, (100, 45, 32), strict=True))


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
    studies = rng.binomial(100, 0.1, (100_000, 20)).max(axis=1)
    rejected = [
        evidence.with_probability(np.arange(100) < count, 0.5, 0.1).p_value <= level
        for count in range(50)
    ]
    assert any(rejected) and at_most(np.array(rejected)[studies], FALSE_ALARM)


def test_a_five_percent_error_in_an_identity_is_rejected_and_none_is_supported():
    samples = 1 + 0.02 * np.random.default_rng(2).standard_normal((128, 3))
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

    def fitted(power, shape=200):
        samples = [t**power * rng.gamma(shape, size=64) for t in HORIZONS]
        return evidence.rate(HORIZONS, samples, 0.5)

    edge = [fitted(0.53) for _ in range(300)]
    assert at_most([one.supported for one in edge], 0.05)
    assert at_most([one.p_value <= FALSE_ALARM for one in edge], FALSE_ALARM)
    assert fitted(0.5).supported
    for power in (0.4, 0.6):  # it takes less noise to exclude a lower-order term as the cause
        assert fitted(power).wrong_side and fitted(power, shape=100_000).p_value < 1e-8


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


def test_a_value_that_is_not_a_number_is_evidence_for_nothing():
    values = np.array([0.0] * 39 + [math.nan])
    for found in (
        evidence.on_every_path(values, 1),
        evidence.in_expectation(values, 1),
        evidence.with_probability(values, 1, 0.1),
        evidence.identity(values, 0, scale=1),
        evidence.rate(HORIZONS, [values + 1] * 3, 0),
    ):
        assert (found.supported, found.p_value, found.wrong_side) == (False, 1, True)


@pytest.mark.parametrize("seed", range(5))
def test_the_weighted_means_tail_agrees_with_drawing_the_weights(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(size=rng.integers(2, 30))
    unseen = 2 * values.max()
    means = rng.dirichlet(np.ones(len(values) + 1), 100_000) @ np.append(values, unseen)
    for chance in (0.7, 0.3, 0.05, 0.005):
        bound = np.quantile(means, 1 - chance)
        assert chance_above(values, unseen, bound) == pytest.approx(chance, rel=0.15)


SKEWED = {
    "exponential": (lambda rng, n: rng.exponential(size=n), 1.0),
    "lognormal": (lambda rng, n: rng.lognormal(size=n), math.exp(0.5)),
}


@pytest.mark.parametrize("n", [2, 4, 16, 64])
@pytest.mark.parametrize("law", SKEWED)
def test_a_bound_at_the_mean_of_a_skewed_regret_is_misjudged_no_more_often_than_stated(law, n):
    rng, (draw, mean) = np.random.default_rng(n), SKEWED[law]
    samples = [draw(rng, n) for _ in range(TRIALS)]
    assert at_most([MeanAtMost(one, mean).is_supported() for one in samples], 0.05)
    assert at_most([MeanAtMost(-one, -mean).p_value() <= 0.005 for one in samples], 0.005)


@pytest.mark.parametrize("n", [2, 3, 4, 8, 16, 64])
@pytest.mark.parametrize("chance", [0.1, 0.5, 0.9, 0.97])
def test_a_true_bound_on_a_two_point_regret_is_rejected_no_more_often_than_stated(chance, n):
    """The error rate is summed over every possible sample, so it is exact."""
    counts = np.arange(n + 1)
    found = [evidence.in_expectation(2000.0 * (np.arange(n) < k), 2000 * chance) for k in counts]
    p_values = np.array([one.p_value for one in found])
    for level in (0.05, 1e-3, 1e-6):
        assert scipy.stats.binom.pmf(counts, n, chance) @ (p_values <= level) <= level


@pytest.mark.parametrize("n", [1, 2, 3, 4, 8, 32])
def test_a_run_of_lucky_games_supports_a_false_bound_at_most_one_time_in_twenty(n):
    counts = np.arange(n + 1)
    supported = [
        evidence.in_expectation(2000.0 * (np.arange(n) < k), 999).supported for k in counts
    ]
    assert scipy.stats.binom.pmf(counts, n, 0.5) @ supported <= 0.05


@pytest.mark.parametrize("n", [2, 8, 32, 400])
@pytest.mark.parametrize("chance", [0.003, 0.03, 0.3])
def test_a_disaster_is_either_excluded_or_said_to_be_possible(chance, n):
    """A false bound holds in over 5% of studies only where its row names the disaster's share."""
    usual = np.linspace(40, 60, n)
    bound, plain_holds = 0.999 * (50 + chance * (10_000 - 50)), 0.0
    for k in range(min(n, 30) + 1):
        values = np.where(np.arange(n) < k, 10_000, usual)
        with evidence.about(evidence.Game(True, (values,), lambda: (0.0, 10_000.0))):
            found = evidence.in_expectation(values, bound)
        admitted = re.search(r"under ([\d.]+)% of games", found.reason)
        if found.supported and not (admitted and float(admitted[1]) >= 100 * chance):
            plain_holds += scipy.stats.binom.pmf(k, n, chance)
    assert plain_holds <= 0.05


def test_excluding_a_disaster_takes_three_times_the_range_over_the_gap():
    values = np.linspace(9, 11, 32)
    with evidence.about(evidence.Game(True, (values,), lambda: (0.0, 10_000.0))):
        reason = evidence.in_expectation(values, 60).reason
    assert "under 8.9% of games" in reason
    assert int(re.search(r"about (\d+) replicates", reason)[1]) == pytest.approx(600, rel=0.06)


def test_no_p_value_is_smaller_than_a_run_of_heads_unless_the_game_has_no_chance():
    for n in (1, 2, 10):
        assert evidence.in_expectation(np.full(n, 5.0), 1e6, at_least=True).p_value == (
            pytest.approx(0.5**n)
        )
    with evidence.about(evidence.Game(is_random=False)):
        one = np.array([5.0])
        assert evidence.in_expectation(one, 4.99).p_value == 0
        assert evidence.with_probability(one, 4.99, 0.1).p_value == 0
        assert evidence.in_expectation(one, 5).supported
        assert evidence.with_probability(one, 5, 0.1).supported
        assert evidence.rate(HORIZONS, [one * t**0.5 for t in HORIZONS], 0.52).supported
        assert evidence.rate(HORIZONS, [one * t**0.5 for t in HORIZONS], 0.54).p_value == 0


def test_several_parts_share_the_level_and_one_on_the_wrong_side_speaks_for_all():
    clean, doubtful = np.zeros(40), np.arange(40) < 9
    parts = {name: evidence.with_probability(clean, 0.5, 0.1) for name in "ab"}
    found = evidence.all_of(parts | {"c": evidence.with_probability(doubtful, 0.5, 0.1)})
    assert found.p_value == pytest.approx(3 * scipy.stats.binom.sf(8, 40, 0.1))
    assert found.wrong_side and not found.supported


def test_a_one_sided_rate_lets_the_other_side_be():
    slow, fast = ([t**power * np.linspace(1, 1.1, n) for t, n in SIZES] for power in (0.1, 0.9))
    assert evidence.rate(HORIZONS, slow, 0.5, at_most=True).supported
    assert evidence.rate(HORIZONS, fast, 0.5, at_most=True).p_value < 1e-8
    assert evidence.rate(HORIZONS, fast, 0.5, at_least=True).supported
    assert evidence.rate(HORIZONS, slow, 0.5, at_least=True).p_value < 1e-8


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
