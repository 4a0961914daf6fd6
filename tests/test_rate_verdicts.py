"""The verdict on a rate, for regrets whose law is known."""

import numpy as np
import pytest

from regretlab import evidence
from regretlab.core.verdicts import FALSE_ALARM, decide

FIVE = np.geomspace(1e3, 1e7, 5)
UNEVEN = np.array([2e3, 3e3, 1e5, 4e5, 3e7])
THREE, TWO = FIVE[::2], FIVE[::4]
SIDES = [{}, {"at_most": True}]
ln = np.log


def found(law, horizons, *claim, spread=0.0, seed=0, **options):
    rng, n = np.random.default_rng(seed), 128 if spread else 1
    samples = [mean * rng.lognormal(0, spread, n) for mean in law(horizons)]
    with evidence.about(evidence.Game(is_random=bool(spread))):
        return evidence.rate(horizons, samples, *claim, **options)


def verdict(*arguments, **options):
    one = found(*arguments, **options)
    assert one.wrong_side == (one.strain > 1)
    return decide(True, one.p_value, False, one.supported, FALSE_ALARM)


def ucb1(T, gap=0.1):
    """The gap times the pulls at which the two arms' upper bounds meet."""
    return gap * 2 * ln(T) / (gap + np.sqrt(2 * ln(T) / T)) ** 2


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    "law, power, logs",
    [
        (lambda T: T**0.05, 0, 1),
        (lambda T: T**0.08, 0, 1),
        (lambda T: T**0.1, 0, 1),
        (lambda T: T**0.15, 0, 1),
        (lambda T: ln(T) ** 2, 0, 1),
        (lambda T: T**0.17, 0, 2),
        (lambda T: T**0.6, 0.5, 1),
    ],
)
def test_a_power_with_the_slope_of_the_logarithm_does_not_pass_for_it(law, power, logs, side):
    for horizons in (FIVE, UNEVEN):
        assert verdict(law, horizons, power, logs=logs, **side) == "violated"
    for horizons, advice in ((THREE, "four or more"), (TWO, "three or more")):
        assert verdict(law, horizons, power, logs=logs, **side) == "inconclusive"
        assert advice in found(law, horizons, power, logs=logs, **side).reason
    assert verdict(law, FIVE, power, logs=logs, spread=0.1, **side) != "holds"


@pytest.mark.parametrize("side", [*SIDES, {"at_least": True}])
@pytest.mark.parametrize("constant", [-6.5, 0, 500])
@pytest.mark.parametrize("power, logs", [(0, 1), (0.5, 1), (0, 2), (2 / 3, 1 / 3), (1, -1)])
def test_a_constant_in_the_logarithm_changes_nothing(power, logs, constant, side):
    def law(T):
        return 8 * T**power * (ln(T) + constant) ** logs

    for horizons in (FIVE, UNEVEN[::-1], THREE):
        assert verdict(law, horizons, power, logs=logs, **side) == "holds"


@pytest.mark.parametrize(
    "law, power, logs",
    [
        (lambda T: ln(T) - 6.5, 0, 1),
        (lambda T: ln(T) + 500, 0, 1),
        (lambda T: ln(T) + 100 / T**0.5, 0, 1),
        (lambda T: ln(T) + 10 / T**0.2, 0, 1),
        (lambda T: ln(T) - 2.5 * ln(T) ** 0.5, 0, 1),
        (lambda T: ln(T) - 3 * ln(ln(T)), 0, 1),
        (lambda T: np.floor(np.log2(T)), 0, 1),
        (lambda T: ln(T) ** 2 + 500, 0, 2),
        (ucb1, 0, 1),
        (lambda T: 1 - 20 / T**0.5, 0, 0),
        (lambda T: T**0.5 - 20, 0.5, 0),
        (lambda T: T**0.5 + 100, 0.5, 0),
        (lambda T: T**0.5 + 5 * T ** (1 / 3), 0.5, 0),
        (lambda T: T ** (2 / 3) + 5 * T**0.5, 2 / 3, 0),
        (lambda T: T**0.1 + 2, 0.1, 0),
        (lambda T: T**0.1 - 1, 0.1, 0),
    ],
)
def test_a_lower_order_term_does_not_get_a_true_claim_rejected(law, power, logs):
    for horizons in (FIVE, UNEVEN, THREE, FIVE[:3], FIVE[:4]):
        for spread in (0, 0.01):
            assert verdict(law, horizons, power, logs=logs, spread=spread) != "violated"


def test_a_transient_that_has_passed_does_not_count():
    assert verdict(lambda T: ln(T) + 100 / T**0.5, FIVE, 0, logs=1) == "holds"
    assert verdict(ucb1, np.geomspace(1e2, 1e7, 6), 0, logs=1, at_most=True) == "holds"


@pytest.mark.parametrize("law", [lambda T: T**0, lambda T: 3 - T**-0.5, lambda T: ln(ln(T))])
def test_slower_growth_is_at_most_a_logarithm_but_not_like_one(law):
    assert verdict(law, FIVE, 0, logs=1, at_most=True) == "holds"
    assert verdict(law, FIVE, 0, logs=1, at_most=True, spread=0.02) == "holds"
    assert verdict(law, FIVE, 0, logs=1) != "holds"


def test_noise_leaves_open_what_more_replicates_settle():
    noisy = found(ln, FIVE, 0, logs=1, spread=0.4, seed=1)
    assert not noisy.supported and noisy.p_value == 1 and noisy.needed > 128
    assert verdict(ln, FIVE, 0, logs=1, spread=0.02) == "holds"
    assert verdict(lambda T: T**0.1, FIVE, 0, logs=1, spread=0.005) == "violated"
    assert verdict(np.sqrt, THREE, 0, logs=1, spread=0.2) == "violated"


def test_the_number_shown_is_the_one_that_decided():
    power = found(lambda T: T**0.1, FIVE, 0, logs=1)
    assert (power.measure, power.statistic, power.bound) == ("bend", pytest.approx(0.1), 0)
    assert found(ln, FIVE, 0, logs=1).measure == "slope"


@pytest.mark.parametrize("law", [lambda T: 500 + ln(T), lambda T: 1e4 + T**0.3])
def test_a_large_constant_does_not_make_a_regret_bounded(law):
    assert verdict(law, FIVE, 0, at_most=True) == "inconclusive"


def test_a_large_constant_does_not_hide_a_power_from_a_logarithm():
    assert verdict(lambda T: 1e4 + T**0.3, FIVE, 0, logs=1, at_most=True) == "inconclusive"


@pytest.mark.parametrize("horizons", [FIVE, FIVE * 1e5, FIVE * 1e11, TWO * 1e11])
@pytest.mark.parametrize("logs", [0.5, 1, -0.5])
def test_a_logarithm_does_not_pass_within_a_plain_power(horizons, logs):
    assert verdict(lambda T: T**0.5 * ln(T) ** logs, horizons, 0.5) == "violated"
    assert verdict(lambda T: T**0.5 * ln(T) ** (1 + logs), horizons, 0.5, logs=1) != "holds"


def test_a_power_that_takes_over_late_does_not_pass_on_average():
    def law(T):
        return 20 * T ** (1 / 3) + T**0.62

    assert abs(evidence.slope(FIVE, law(FIVE)) - 0.5) < 0.03
    assert verdict(law, FIVE, 0.5, at_most=True) == "inconclusive"


@pytest.mark.parametrize("side", [{}, {"at_least": True}])
def test_a_logarithm_does_not_pass_for_the_power_with_its_slope(side):
    assert abs(evidence.slope(FIVE, ln(FIVE)) - 0.1) < 0.03
    for horizons in (FIVE, UNEVEN, THREE, TWO):
        assert verdict(ln, horizons, 0.1, **side) == "inconclusive"
    assert "three or more" in found(ln, TWO, 0.1, **side).reason
    assert verdict(lambda T: T**0.1, THREE, 0.1, **side) == "holds"


@pytest.mark.parametrize("power, logs", [(0, 1), (0.5, 0)])
def test_a_learner_that_is_only_beginning_to_learn_is_not_rejected(power, logs):
    for horizons in (FIVE[:3], np.geomspace(1e2, 1e5, 4)):
        one = found(lambda T: ucb1(T, gap=0.02), horizons, power, logs=logs, at_most=True)
        assert one.p_value == 1 and "longer" in one.reason
        assert verdict(lambda T: T / 50, horizons, power, logs=logs, at_most=True) == "violated"


def test_a_lower_order_term_is_excluded_at_the_level_of_the_verdict():
    """The slope is off beyond doubt, but that its excess lasts is known only at about 1%."""
    signs = [np.resize([1] * 2**k + [-1] * 2**k, 128) for k in range(5)]
    samples = [T**0.6 * (1 + 0.4 * sign) for T, sign in zip(FIVE, signs, strict=True)]
    assert evidence.rate(TWO, samples[::4], 0.5, at_most=True).p_value < 1e-12
    assert FALSE_ALARM < evidence.rate(FIVE, samples, 0.5, at_most=True).p_value < 0.05


def test_the_replicates_advised_do_not_count_on_the_surplus_at_short_horizons():
    def needed(counts):
        spreads = 0.9, 0.01
        samples = [
            T**0.5 * (1 + spread * np.resize([-1, 1], n))
            for T, spread, n in zip((100, 1000), spreads, counts, strict=True)
        ]
        return evidence.rate([100, 1000], samples, 0.5).needed

    assert needed([96, 32]) == needed([32, 32]) > 96


def test_a_plain_power_may_start_at_a_horizon_of_one():
    horizons = np.array([1, 10, 100, 1000])
    assert verdict(np.sqrt, horizons, 0.5, spread=0.05) == "holds"
    assert verdict(np.sqrt, horizons, 0.25) == "violated"


def test_one_horizon_is_refused():
    with pytest.raises(ValueError, match="two different horizons"):
        found(np.sqrt, np.array([100, 100]), 0.5)
