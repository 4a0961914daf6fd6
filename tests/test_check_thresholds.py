"""Each check draws its line where its statement does: made-up runs just inside and just outside."""

import math

import literal
import numpy as np
import pytest
import scipy.stats
from lopsided import InBody, OnSphere

import regretlab as rl
from regretlab.papers.luo18.monitor import probe_theta
from regretlab.study.evaluate import evaluate
from regretlab.study.registry import Registry

REGISTRY = Registry()
REPLICATES = 4000


def judged(claim, s, **runs):
    choice = REGISTRY.choose("claim", s.name, claim)
    for monitor in choice.claim.monitors:
        runs |= {f"{monitor.name}.{name}": values for name, values in runs.items()}
    found = evaluate(choice, [s], [feasible(runs)])
    assert found.applies, found.reason
    return found


def feasible(runs):
    zeros = np.zeros(REPLICATES)
    return {"outside": zeros, "regret": zeros, "regret_low": runs.get("regret", zeros)} | runs


def about(value, spread=1e-4):
    """Replicates whose mean is exactly this number or vector."""
    return np.multiply.outer(np.linspace(1 - spread, 1 + spread, REPLICATES), value)


def sometimes(share, rare, usual):
    return np.where(np.arange(REPLICATES) < share * REPLICATES, rare, usual)


def supported(claim, s, **runs):
    return judged(claim, s, **runs).supported


@pytest.fixture(scope="module")
def game():
    return OnSphere(0, 240_000, ("hinge",), targets=1)


@pytest.fixture(scope="module")
def s(game):
    return rl.setting(**game.keys)


def test_a_theorem_may_fail_with_probability_delta_plus_tau(game, s):
    bound = rl.bound("theorem-1", **game.keys)
    for extra, allowed in ((-0.015, True), (0, False)):
        regret = sometimes(game.delta + game.tau + extra, 1.001 * bound, 0.999 * bound)
        assert supported("theorem-1", s, regret=regret) == allowed


@pytest.mark.parametrize(
    "claim, learner, margin",
    [
        ("theorem-1", "explore-exploit", 1e-6),
        ("root-t-bound", "explore-exploit", 1e-2),
        ("gradient-descent", "gradient-descent", 1e-6),
    ],
)
def test_a_bound_is_supported_by_the_larger_regret_and_refuted_by_the_smaller(
    claim, learner, margin
):
    keys = {"learner": learner, "loss": "linear", "dimension": 3, "horizon": 1e9}
    s, bound = rl.setting(**keys), rl.bound(claim, **keys)
    under, over = (about(bound * (1 + sign * margin), margin / 10) for sign in (-1, 1))

    def outcome(low, high):
        found = judged(claim, s, regret=high, regret_low=low)
        return found.supported, found.p_value < 1e-6, found.wrong_side

    assert outcome(under, under) == (True, False, False)
    assert outcome(under, over) == (False, False, False)
    assert outcome(over, over) == (False, True, True)


def test_a_bound_is_vacuous_from_the_baseline_up(game):
    @rl.sphere.bound
    def so_much(s, amount=1.0):
        return amount

    baseline = game.random_total - game.each_round(1.0).sum()
    s, runs = rl.setting(**game.keys), feasible({"regret": about(0.5 * baseline)})
    for factor in (0.999, 1.001):
        found = evaluate(rl.choose(so_much, amount=factor * baseline), [s], [runs])
        assert found.vacuous == (factor > 1)


def test_lemma_1_may_fail_with_probability_delta(game, s):
    assert supported("lemma-1", s, worst_lemma_1=sometimes(0.7 * game.delta, 1.001, 0.999))
    assert not supported("lemma-1", s, worst_lemma_1=sometimes(game.delta, 1.001, 0.999))


def test_the_count_of_explorations_may_pass_its_limit_with_probability_tau(game):
    s = rl.setting(**game.keys | {"horizon": 27_000})
    mean, limit = 900, 1800 + 2 * math.log(1 / game.tau)

    def counts(share, rare):
        return sometimes(share, rare, (mean - share * rare) / (1 - share))

    assert supported("exploration-count", s, explorations=counts(0.8 * game.tau, limit + 0.1))
    assert supported("exploration-count", s, explorations=counts(1.1 * game.tau, limit - 0.1))
    assert not supported("exploration-count", s, explorations=counts(1.1 * game.tau, limit + 0.1))
    assert not supported("exploration-count", s, explorations=about(0.97 * mean))


@pytest.mark.parametrize(
    "claim, name, line",
    [
        ("lemma-2", "worst_lemma_2", 1),
        ("lemma-3", "worst_lemma_2", 1),
        ("update-rule", "answer_error", 0),
    ],
)
def test_one_replicate_over_the_line_refutes_a_statement_about_every_path(s, claim, name, line):
    assert supported(claim, s, **{name: np.full(REPLICATES, line)})
    assert not supported(claim, s, **{name: sometimes(1 / REPLICATES, line + 1e-6, line)})


def test_the_decomposition_and_the_steps_of_its_figure(game, s):
    names = ("regret", "explorations", "sum_excess", "sum_distance", "sum_lemma_2")
    runs = dict(zip(names, map(about, (500, 300, 70, 110, 130)), strict=True))
    runs |= {"exploring": about(450), "exploiting": about(50)}
    assert not supported("decomposition", s, **runs, worst_decomposition=about(1.0))
    found = judged("decomposition", s, **runs, worst_decomposition=about(0.999))
    assert found.supported
    B, eta, t = game.B, game.T ** (-1 / 3), np.arange(1, game.T)
    chernoff = 2 * B * (2 * eta * game.T + 2 * math.log(1 / game.tau))
    radii = 4 * B * game.Lam / 3 + B * np.sqrt(2 * eta * t * game.Lam)
    freedman = 2 * B + 2 * game.L / (game.gamma * eta) * np.sum(radii / t)
    steps = list(found.details["steps"].values())
    assert steps[:5] == pytest.approx([500, 600 * B + 70, *chernoff + np.array([70, 110, 130])])
    assert steps[5] == pytest.approx(chernoff + freedman, rel=2e-3)  # it sums by an integral


def test_the_exploration_floor_is_the_cost_of_random_plays(game, s):
    floor = game.T ** (-1 / 3) * (game.random_total - game.each_round(1.0).sum())
    assert judged("exploration-floor", s, regret=about(floor)).bound == pytest.approx(floor)
    assert supported("exploration-floor", s, regret=about(2 * floor))
    assert not supported("exploration-floor", s, regret=about(0.999 * floor))


@pytest.mark.parametrize("d", [2, 7])
def test_the_alignment_law(d):
    s = rl.setting(learner="explore-exploit", loss="linear", dimension=d, horizon=1e9)
    for factor in (0.97, 0.99, 1.01, 1.03):
        error = about(factor * d * (d - 1) / (2 * (d + 2)) / 5000)
        found = supported("alignment-law", s, explorations=about(5000, 0), alignment=1 - error)
        assert found == (abs(factor - 1) < 0.02)


@pytest.mark.parametrize("d", [2, 3, 9])
def test_the_density_is_that_of_a_beta_variable(d):
    s = rl.setting(learner="explore-exploit", loss="linear", dimension=d, horizon=1e6)
    edges = np.array([-9, -1.2, -0.6, 0, 0.6, 1.2, 9]) / math.sqrt(d)
    mass = np.diff(scipy.stats.beta.cdf((edges + 1) / 2, (d - 1) / 2, (d - 1) / 2))
    found = judged("density", s, explorations=about(1e4, 0), histogram=about(1e4 * mass))
    assert found.supported and found.statistic < 1e-6


@pytest.mark.parametrize("seed", range(2))
def test_the_propositions_hold_each_loss_to_its_own_gamma(seed):
    game = OnSphere(seed, 600)
    s = rl.setting(**game.keys | {"horizon": 6e11})
    pulls = 6e11 ** (2 / 3) * game.gammas * np.bincount(game.loss_at) / 600
    mean, sideways = pulls.sum() * np.eye(game.d)[0], pulls.sum() * np.eye(game.d)[1]

    def accepted(along, total):
        runs = {"along": about(along), "total": about(total), "expected": about(mean, 0)}
        return supported("proposition-2", s, **runs)

    assert accepted(1.015 * pulls, mean + 0.015 * sideways)
    assert not accepted(pulls, mean + 0.025 * sideways)
    for one_loss in np.eye(3):
        assert not accepted(pulls * (1 - 0.025 * one_loss), mean)


@pytest.mark.parametrize("seed", range(2))
def test_the_checks_that_only_compute(seed):
    game = OnSphere(seed, 600)
    s = rl.setting(**game.keys)

    def sides(claim):
        found = evaluate(REGISTRY.choose("claim", "sphere", claim), [s], [{}])
        return pytest.approx((found.statistic, found.bound), rel=1e-6)

    assert sides("variation-inequality") == (game.a @ game.a, game.V + 12 * math.sqrt(game.V))
    assert sides("variation-inequality-sharp") == (game.a @ game.a, game.V + 2 * math.sqrt(game.V))
    assert sides("gamma-ceiling") == (game.gammas.max(), game.L / game.d)
    assert sides("polynomial-gamma") == (math.log(game.L / game.gamma, game.d), 10)


DELTA, ETA = 0.4, 0.005
FTRL = {"learner": {"name": "barrier-ftrl", "delta": DELTA, "eta": ETA}}


def test_the_steps_of_the_lecture_that_hold_on_every_path():
    s = rl.setting(**InBody(0, 60, "ball", ("distance",)).keys | FTRL)
    assert supported("ftrl-bound", s, worst_ftrl=about(0.999))
    assert not supported("ftrl-bound", s, worst_ftrl=about(1.0))
    exact = {f"error_{name}": about(0.0) for name in ("distance", "dual_norm", "leader")}
    assert supported("dikin-step", s, **exact)
    for name in exact:
        assert not supported("dikin-step", s, **exact | {name: about(1e-5)})


@pytest.mark.parametrize("loss", ["distance", "quadratic"])
def test_each_of_the_five_terms_has_its_own_bound(loss):
    game = InBody(0, 6000, "box", (loss,))
    s, T = rl.setting(**game.keys | FTRL), game.T
    bias = game.beta * DELTA**2 * game.D**2 / 2 if game.beta else DELTA * game.L * game.D
    leader = game.N / ETA + 8 * ETA * game.d**2 * T / DELTA**2
    limits = np.array([0, bias * T, leader, bias * T])
    best = np.array(game.losses[0].spec["offset"])
    u = (T * best + game.body.centre) / (T + 1)
    a5 = game.total(u) - game.total(best)

    def found(terms, missing=0.0):
        terms = about(terms)
        others = {"sum_g_w": about(7.0), "theta": about(best), "sum_dual_squared": about(900)}
        regret = terms.sum(axis=1) + a5 + missing
        return judged("five-terms", s, terms=terms, regret=regret, **others)

    inside = 0.9 * limits
    assert found(inside).supported
    assert found(inside).details["split"]["A5"] == pytest.approx(a5, abs=1e-4)
    assert not found(inside, missing=0.1).supported
    for term in np.eye(4, dtype=bool):
        assert not found(np.where(term, 1.001 * limits + 0.01, inside)).supported

    room = game.body.psi(u) - game.body.psi(game.body.centre)
    for_a3 = np.array([inside[2], 7 - best @ u / ETA, room / ETA + 8 * ETA * 900, leader])
    steps = [inside.sum() + a5, *inside[1] + inside[3] + a5 + for_a3, 2 + leader + 2 * bias * T]
    assert list(found(inside).details["steps"].values()) == pytest.approx(steps)


def test_the_fifth_term_may_come_close_to_2():
    s = rl.setting(**FTRL, body="simplex", loss="linear", dimension=4, horizon=999)
    a5 = 0.999 * 2 * 4 / 5  # the centre is 4/5 of the way down from the best corner
    runs = {"sum_g_w": about(0), "theta": about(np.zeros(4)), "sum_dual_squared": about(0)}
    assert supported("five-terms", s, terms=about(np.zeros(4)), regret=about(a5, 0), **runs)


def test_smoothing_leaves_the_gradient_of_a_quadratic_as_it_is():
    game = InBody(2, 60, "box", ("quadratic", "linear"))
    s = rl.setting(**game.keys | FTRL)
    w = literal.leader(game.body.barrier, probe_theta(game.d), game.body.centre)
    gradients = game.rounds @ [loss.gradient(w) for loss in game.losses]
    assert supported("smoothing-gradient", s, probe_sum=about(gradients))
    assert not supported("smoothing-gradient", s, probe_sum=about(1.05 * gradients))


@pytest.mark.parametrize(
    "tuning, loss, bound",
    [
        ("lipschitz", "distance", "lipschitz-bound"),
        ("smooth", "quadratic", "smooth-bound"),
        ("linear", "linear", "linear-bound"),
    ],
)
def test_the_lectures_rate_is_the_slope_of_the_tunings_bound(tuning, loss, bound):
    keys = InBody(0, 60, "box", (loss,)).keys
    keys["learner"] = {"name": "barrier-ftrl", "tuning": tuning}
    cells = [keys | {"horizon": horizon} for horizon in (1e6, 1e7, 1e10)]
    bounds = [rl.bound(bound, **cell) for cell in cells]
    slope = np.polyfit(np.log([1e6, 1e7, 1e10]), np.log(bounds), 1)[0]
    settings = [rl.setting(**cell) for cell in cells]
    runs = [feasible({"regret": about(s.T**0.7)}) for s in settings]
    found = evaluate(REGISTRY.choose("claim", "convex", "bco-rate"), settings, runs)
    assert (found.statistic, found.bound) == pytest.approx((0.7, slope))


@pytest.mark.parametrize(
    "claim, inside, outside",
    [("two-thirds-rate", (0.4, 0.685), 0.69), ("two-thirds-barrier", (0.65, 0.9), 0.64)],
)
def test_the_two_thirds_claims_each_test_one_side(game, claim, inside, outside):
    settings = [rl.setting(**game.keys | {"horizon": horizon}) for horizon in (1e7, 1e9)]
    for power in (*inside, outside):
        runs = [feasible({"regret": about(s.T**power)}) for s in settings]
        found = evaluate(REGISTRY.choose("claim", "sphere", claim), settings, runs)
        assert found.supported == (power in inside)
