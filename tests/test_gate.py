"""A pass means something: broken runs, doubtful cells, rare disasters and vacuous bounds."""

import math
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex, sphere
from regretlab.render.tables import junit, summary
from regretlab.study.config import build_study

SPHERE = {"learner": "explore-exploit", "loss": "linear", "dimension": 3}
BALL = {"loss": "linear", "dimension": 1}


@convex.learner
class Late(convex.SeesGradient):
    """Plays the best point of the linear loss, but `then` in round 20,000."""

    def __init__(self, known, then=1.5, overflows=False):
        self.t, self.then = 0, math.nan if overflows else then

    def play(self, point):
        point[0] = self.then if self.t == 20_000 else 1.0

    def update(self, gradient):
        self.t += 1


@convex.learner
class Gambler(convex.SeesGradient):
    """Plays the worst point throughout in a share of the games, and otherwise a good one."""

    def __init__(self, known, share=0.03):
        self.share, self.x = share, 2.0

    def draw(self, rng):
        if self.x > 1:
            self.x = -1.0 if rng.random() < self.share else 1 - 0.01 * rng.random()

    def play(self, point):
        point[0] = self.x

    def update(self, gradient):
        pass


@convex.bound
def share_of_t(s, share=0.5):
    return share * s.T


@convex.bound(kind="whp")
def mostly_half(s):
    return s.T / 2


def failures(results):
    return " ".join(results._outcome.failures)


@pytest.mark.parametrize("expect", ["holds", "violated", "not-applicable"])
@pytest.mark.parametrize("options", [{}, {"overflows": True}], ids=["outside", "not finite"])
def test_a_broken_run_is_no_evidence_and_fails_the_gate(options, expect):
    claims = [{"name": share_of_t, "expect": expect}, "feasible-plays"]
    found = rl.simulate(**BALL, learner={"name": Late} | options, horizon=[1e4, 1e5], claims=claims)
    assert found.verdicts.verdict.tolist() == ["holds", "broken", "holds", "violated"]
    assert not found.passed and "d=1, T=1e5 is broken" in failures(found)
    assert "| broken |" in summary(found._outcome) and "1 broken, 1 holds" in repr(found)


def test_a_broken_run_fails_without_claims_and_a_sound_one_has_checked_nothing():
    broken, sound = (rl.simulate(**BALL, learner=Late, horizon=t) for t in (1e5, 1e4))
    assert summary(broken._outcome).splitlines()[0].endswith(": failed")
    assert summary(sound._outcome).splitlines()[0].endswith(": nothing checked")
    assert not broken.passed and not sound.passed and not failures(sound)
    assert ElementTree.fromstring(junit(broken._outcome)).get("failures") == "1"


@pytest.mark.slow
def test_a_fault_that_breaks_its_run_is_caught_by_no_bound():
    cell = {"learner": "barrier-ftrl", "loss": "linear", "dimension": 2, "horizon": 1e5}
    found = rl.simulate(**cell, replicates=16, claims=["sharp-bound"], faults=["swapped-in-play"])
    assert found.faults.caught_by.tolist() == ["feasible-plays"]


def test_a_doubtful_cell_fails_the_gate_beside_one_that_holds():
    learners = [{"name": Gambler, "share": 0}, {"name": Gambler, "share": 0.22}]
    found = rl.simulate(**BALL, learner=learners, horizon=100, replicates=40, claims=[mostly_half])
    exceeding = (found.regret.regret > 50).sum()
    assert 4 < exceeding < 12, "the sample must be doubtful for this test to mean anything"
    assert found.verdicts.verdict.tolist() == ["holds", "inconclusive"]
    assert not found.passed and "replicates would do" in failures(found)
    assert "| inconclusive |" in summary(found._outcome)


def test_planned_replicates_see_a_disaster_that_32_would_often_miss():
    # The mean regret is about 0.065 T, and that of a game without disaster 0.005 T.
    cell = BALL | {"learner": Gambler, "horizon": 1000}
    found = [rl.check({"name": share_of_t, "share": 0.02}, **cell, seed=seed) for seed in range(12)]
    assert {row.replicates[0] for row in found} == {949}
    assert sum(row.verdict[0] == "holds" for row in found) <= 1
    assert rl.check({"name": share_of_t, "share": 0.2}, **cell).verdict[0] == "holds"


@pytest.mark.parametrize(
    "keys, replicates",
    [
        (SPHERE | {"horizon": 1e6, "claims": ["theorem-1"]}, 32),
        (SPHERE | {"horizon": 1e6, "claims": ["root-t-bound"]}, 5000),
        (SPHERE | {"horizon": 1e9, "claims": ["root-t-bound"]}, 99),
        (SPHERE | {"horizon": 1e12, "claims": ["root-t-bound"]}, 32),
        (SPHERE | {"horizon": 1e6, "claims": ["root-t-bound"], "replicates": 7}, 7),
        (BALL | {"horizon": 1e6, "learner": "gradient-descent"}, 1),
        (BALL | {"horizon": 1e6, "learner": "one-point", "claims": ["one-point"]}, 100),
    ],
)
def test_the_plan_of_replicates(tmp_path, keys, replicates):
    [entry] = build_study({"experiments": {"one": keys}}, tmp_path).experiments["one"].entries
    assert entry.replicates == replicates


def test_a_rate_is_planned_as_many_replicates_as_are_affordable(tmp_path):
    keys = SPHERE | {"horizon": [100, 1e9, 1e12], "claims": ["two-thirds-rate"]}
    entries = build_study({"experiments": {"one": keys}}, tmp_path).experiments["one"].entries
    assert [entry.replicates for entry in entries] == [5000, 99, 32]


def test_a_lower_bound_that_rests_on_disasters_is_not_rejected_for_want_of_one():
    @convex.check(kind="expectation")
    def floor(s, runs, share=0.06):
        return rl.evidence.in_expectation(runs["regret"], share * s.T, at_least=True)

    cell = BALL | {"learner": Gambler, "horizon": 100}
    found = [rl.check(floor, **cell, replicates=16, seed=seed) for seed in range(8)]
    assert any(row.statistic[0] < 1 for row in found), "some sample must have no disaster"
    assert not any(row.verdict[0] == "violated" for row in found)
    assert rl.check({"name": floor, "share": 0.3}, **cell).verdict[0] == "violated"


def test_a_curve_stays_whole_when_its_planned_replicates_differ():
    found = rl.simulate(**SPHERE, horizon=[100, 400, 900], claims=["root-t-bound"])
    assert found.cells.replicates.tolist() == [300, 600, 900]
    assert len(found.draw(bounds=False).lines) == 1


def test_one_replicate_settles_a_game_without_chance():
    cell = BALL | {"learner": {"name": Late, "then": 0}, "horizon": 1e5}  # its regret is 1
    for share, verdict in ((1.01e-5, "holds"), (0.99e-5, "violated")):
        [row] = rl.check({"name": share_of_t, "share": share}, **cell).itertuples()
        assert (row.replicates, row.verdict) == (1, verdict)


@pytest.mark.parametrize("kind", ["expectation", "whp", "path"])
@pytest.mark.parametrize("value, verdict", [(math.inf, "vacuous"), (-math.inf, "violated")])
def test_an_infinite_bound(kind, value, verdict):
    @sphere.bound(kind=kind)
    def infinite(s):
        return value

    assert rl.check(infinite, **SPHERE, horizon=1e3, replicates=32).verdict[0] == verdict


def test_a_tight_bound_is_not_vacuous_where_never_learning_is_nearly_optimal():
    directions = [{"name": "linear", "direction": [sign]} for sign in (1, -1)]
    loss = {"name": "runs", "shares": [0.5, 0.5], "losses": directions, "repeat": 5000}
    cell = {"learner": "gradient-descent", "loss": loss, "dimension": 1, "horizon": 1e4}
    claims = ["gradient-descent", {"name": share_of_t, "share": 0.06}]
    found = rl.simulate(**cell, claims=claims).verdicts
    assert found.statistic.tolist() == pytest.approx([50, 50]) and found.baseline[0] < 1e-6
    assert found.verdict.tolist() == ["holds", "vacuous"]


def test_a_faint_loss_does_not_pass_for_a_minimax_instance():
    cell = BALL | {"loss": {"name": "linear", "scale": 0.01}, "horizon": 100}
    bound, stuck = {"name": share_of_t, "share": 0.011}, {"name": "gradient-descent", "eta": 1e-9}
    assert rl.check(bound, **cell, learner=stuck).verdict[0] == "vacuous"


def test_users_code_runs_only_at_horizons_that_it_can_bear():
    asked = []

    @sphere.targets
    def every_round(horizon):
        asked.append(horizon)
        return [1] * horizon, [[1.0]]

    @sphere.bound
    def harmonic(s):
        asked.append(s.T)
        return s.T + sum(1 / t for t in range(1, int(s.T)))

    for claim, targets in (("theorem-1", every_round), (harmonic, "fixed")):
        cell = SPHERE | {"dimension": 30, "horizon": 1e4, "replicates": 2}
        [row] = rl.check(claim, **cell, targets=targets).itertuples()
        assert max(asked) < 3e6 and "1e18" not in row.reason
    assert not tracemalloc.is_tracing()


def test_a_cheap_bound_of_the_users_is_followed_as_far_as_it_takes():
    @sphere.bound
    def late(s):
        return 1e7 * math.sqrt(s.T)

    found = rl.check(late, **SPHERE, horizon=1e3, replicates=2)
    assert found.informative_from[0] == pytest.approx(1e14, rel=0.02)


def test_a_claims_options_may_look_like_expect_and_a_misspelt_expect_is_named():
    @sphere.bound
    def power(s, exponent=1.0, expected=0.0):
        return s.T**exponent + expected

    cell = SPHERE | {"horizon": 100}
    assert rl.bound({"name": power, "exponent": 0.5, "expected": 1}, **cell) == 11
    with pytest.raises(rl.InputError, match="did you mean 'expect'"):
        rl.bound({"name": "theorem-1", "expcet": "violated"}, **cell)


def test_an_assumption_cannot_be_read_from_the_runs():
    @sphere.check
    def excuses_itself(s, runs):
        return rl.Assumption("it went well", bool(runs["regret"].max() < 0))

    with pytest.raises(rl.InputError, match="list it under `assumes`"):
        rl.check(excuses_itself, **SPHERE, horizon=100)


def test_junit_is_well_formed_with_any_text_and_has_times():
    @sphere.check
    def noisy(s, runs, note="\x07bell\x00"):
        return rl.evidence.all_of({note: rl.evidence.on_every_path(np.zeros(1), 1)})

    root = ElementTree.fromstring(junit(rl.simulate(**SPHERE, horizon=10, claims=[noisy])._outcome))
    assert r"\x07bell\x00" in root.findtext(".//system-out")
    assert [float(one.get("time")) for one in root.iter() if "test" in one.tag] == [0, 0, 0]
