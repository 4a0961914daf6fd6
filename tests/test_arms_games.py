"""The arms family's losses, regret and plug-ins, against brute force."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy
import yaml
from matplotlib.figure import Figure
from matplotlib.text import Text

import regretlab as rl
from regretlab import arms
from regretlab.arms.tosses import Tosses
from regretlab.core.schedule import checkpoints
from regretlab.core.sources import shipped

MEANS = [0.5, 0.1, 0.9]
COINS = {"name": "bernoulli", "means": MEANS}


def played(replicates=1, **keys):
    s = rl.setting(**keys)
    return s, s.scored(s.play(range(replicates), compiled=False))


def fixed(*values):
    return {"name": "fixed", "values": list(values)}


@arms.learner
class InTurn(arms.SeesOneLoss):
    def __init__(self, known, shift=0.0):
        self.K, self.shift, self.seen, self.t = known.K, shift, np.zeros(known.T), 0

    def play(self, t, rng):
        self.t = t
        return t % self.K + self.shift

    def update(self, arm, loss):
        self.seen[self.t - 1] = loss


@arms.learner
class InTurnSeeingAll(arms.SeesAllLosses):
    def __init__(self, known):
        self.K, self.seen, self.t = known.K, np.zeros(known.T), 0

    def play(self, t, rng):
        self.t = t
        return t % self.K

    def update(self, losses):
        self.seen[self.t - 1] = losses[self.t % self.K]
        losses[:] = 7.0  # it is the learner's own copy


@arms.learner
class Mixture(arms.SeesAllLosses):
    def __init__(self, known, p=(0.5, 0.5)):
        self.p = np.array(p)

    def play(self, t, rng):
        return self.p

    def update(self, losses):
        pass


def test_coins_have_their_means_and_are_independent_across_arms_and_rounds():
    tosses, means, sides = Tosses(), {0: 0.5, 1: 0.2, 9_999: 0.7}, []
    tosses.seed(np.random.default_rng(0))
    for t in range(1, 40_001):
        tosses.begin_round(t)
        sides += [tosses.coin(arm, mean) for arm, mean in means.items()]
        assert (tosses.coin(3, 0.0), tosses.coin(3, 1.0)) == (0, 1)
    two_rounds = np.reshape(sides, (-1, 6)) @ 2 ** np.arange(6)[::-1]
    expected = np.full(1, len(two_rounds))
    for mean in 2 * list(means.values()):
        expected = np.kron(expected, [1 - mean, mean])
    assert scipy.stats.chisquare(np.bincount(two_rounds.astype(int)), expected).pvalue > 0.01


@pytest.mark.parametrize("loss", [COINS, pytest.param("coins", marks=pytest.mark.slow)])
def test_compiled_code_tosses_the_same_coins(loss):
    s, plain = played(9, learner="ucb1", loss=loss, dimension=10, horizon=200)
    assert np.array_equal(s.play(range(9))["learner.sums"], plain["learner.sums"])


@pytest.mark.parametrize("loss", [COINS, COINS | {"name": "coins"}])
def test_learners_meet_the_same_coins_and_replicates_do_not(loss):
    one, other = (played(2, learner=x, loss=loss, horizon=99)[1] for x in (InTurn, InTurnSeeingAll))
    assert np.array_equal(one["learner.seen"], other["learner.seen"])
    assert np.array_equal(one["regret"], other["regret"])
    assert set(one["learner.seen"].ravel()) == {0, 1}
    assert not np.array_equal(*one["learner.seen"])


def test_bernoulli_arms_are_charged_their_gaps():
    s, runs = played(learner=InTurn, loss=COINS, horizon=99)
    assert runs["regret"] == pytest.approx([33 * 1.2]) and runs["best_arm"] == [1]
    assert (s.K, s.gap, s.baseline) == pytest.approx((3, 0.4, 33 * 1.2))
    assert s.regret_limits == pytest.approx((0, 99 * 0.8))


def test_the_last_mean_stands_for_all_further_arms():
    s = rl.setting(learner="exp3", loss="bernoulli", dimension=10_000, horizon=1e9)
    assert s.gaps == pytest.approx([0] + [0.1] * 9_999)


def test_each_prefix_is_measured_against_its_own_best_arm():
    each = [fixed(0, 1, 0.5), COINS | {"scale": 0.5}, fixed(1, 0)]
    loss = {"name": "runs", "shares": [0.1, 0.2, 0.7], "losses": each, "repeat": 2}
    s, runs = played(learner=InTurn, loss=loss, horizon=200)
    rows = np.array([[0, 1, 0.5], np.multiply(MEANS, 0.5), [1, 0, 0]])
    means = np.tile(np.repeat(rows, [10, 20, 70], axis=0), (2, 1))
    paid = means[np.arange(200), np.arange(1, 201) % 3].cumsum()
    expected = (paid - means.cumsum(axis=0).min(axis=1))[checkpoints(200) - 1]
    assert s.on_demand()["prefix_regret"](runs)["prefix_regret"][0] == pytest.approx(expected)
    assert s.baseline == pytest.approx(means.mean(axis=1).sum() - means.sum(axis=0).min())


def test_an_adaptive_environment_sees_only_earlier_plays():
    pulls, totals, paid = np.zeros(3), np.zeros(3), 0.0
    for t in range(1, 51):
        losses = pulls > pulls.mean()
        paid, totals = paid + losses[t % 3], totals + losses
        pulls[t % 3] += 1
    for learner in (InTurn, InTurnSeeingAll):
        s, runs = played(learner=learner, loss="chaser", dimension=3, horizon=50)
        assert runs["regret"] == [paid - totals.min()] and s.is_adaptive and not s.is_random
    lopsided = {"name": Mixture, "p": [0.75, 0.25]}
    assert played(learner=lopsided, loss="chaser", dimension=2, horizon=9)[1]["regret"] == [6]


@pytest.mark.parametrize(
    "learner, outside",
    [
        ({"name": InTurn, "shift": 1}, 1),
        ({"name": InTurn, "shift": -1}, 1),
        ({"name": InTurn, "shift": 0.25}, 0.25),
        ({"name": Mixture, "p": [0.5, 0.4]}, 0.1),
        ({"name": Mixture, "p": [1.3, -0.3]}, 0.3),
        ({"name": Mixture, "p": [1, 0]}, 0),
    ],
)
def test_a_play_that_is_no_arm_or_distribution_is_outside(learner, outside):
    found = played(learner=learner, loss="bernoulli", horizon=4)[1]["outside"]
    assert found == pytest.approx([outside])


@arms.environment(arms=2)
class Late(arms.Environment):
    def __init__(self, known, value=0.0, forgets=False):
        self.value, self.forgets = value, forgets

    def write(self, t, rng, losses):
        losses[0] = 0.5
        if t < 40 or not self.forgets:
            losses[1] = self.value if t == 40 else 0.0


@arms.environment(arms=2)
class Returns(arms.Environment):
    def write(self, t, rng, losses):
        return np.zeros(2)


@arms.learner
class ReturnsChances(arms.SeesOneLoss):
    def play(self, t, rng):
        return np.ones(2) / 2


@arms.loss(arms=2)
def too_short(K):
    return [0.5]


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"loss": {"name": Late, "value": 1.5}}, "round 40, late gave arm 1 the loss 1.5"),
        ({"loss": {"name": Late, "forgets": True}}, "round 40, late left arm 1 without a number"),
        ({"loss": Returns}, "write must fill its last argument"),
        ({"loss": too_short}, "a number for each of the 2 arms"),
        ({"learner": ReturnsChances}, "play must return the number of an arm"),
        ({"learner": {"name": Mixture, "p": [1, 0, 0]}}, "the dimension is 2"),
        ({"loss": COINS, "dimension": 2}, "it lists 3 arms, but the dimension is 2"),
        ({"loss": COINS | {"scale": 2}}, "gives arm 2 the loss 1.8"),
        ({"loss": fixed(0, 1.1)}, "values.1"),
        ({"loss": fixed(0)}, "at least 2"),
        ({"K": 3}, "the key for K is 'dimension'"),
        ({"dimension": 10_001}, "at most 10,000"),
        ({"loss": "chaser", "dimension": 1}, "at least two arms"),
        ({"loss": "chaser"}, "dimension: this key is required"),
        ({"learner": "exp3", "loss": "bernouli"}, "did you mean 'bernoulli'"),
        ({"learner": "exp3", "loss": "sigmod"}, "did you mean 'sigmoid'"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(rl.InputError, match=re.escape(message)):
        played(**{"learner": "ucb1", "loss": "bernoulli", "horizon": 50} | keys)


def from_file(folder, text, **options):
    (file := Path(folder, "losses.csv")).write_text(text, encoding="utf-8")
    return played(learner=InTurn, loss={"name": "csv", "file": file} | options, horizon=7)


@pytest.mark.parametrize(
    "text, options",
    [
        ("0.25,1\n0.5,0\n0,0.75\n", {}),
        ("Prices\n\nleft;right\n0,25;1\n0,5;0\n0;0,75\n", {}),
        (",a,b\n0,0.25,1\n1,0.5,0\n2,0,0.75\n", {}),
        (",0,1\n0,0.25,1\n1,0.5,0\n2,0,0.75\n", {}),
        ("day,b,a\nMon,1,0.25\nTue,0,0.5\nWed,0.75,0\n", {"columns": ["a", "b"]}),
    ],
)
def test_a_table_of_losses_is_played_row_by_row_and_starts_over(tmp_path, text, options):
    s, runs = from_file(tmp_path, text, **options)
    assert runs["learner.seen"].tolist() == [[1, 0.5, 0.75, 0.25, 0, 0, 1]]
    assert runs["regret"] == [3.5 - 1.75]
    assert s.cell.spec == from_file(tmp_path, "x,y\n.25,1.0\n.5,0\n0,.75")[0].cell.spec


@pytest.mark.parametrize("header", ["a0,a1", "1a,1b", "I,II", "v1.0,old", "eps=0.1,eps=0.2"])
def test_names_with_digits_are_a_header(tmp_path, header):
    with_names, without = (from_file(tmp_path, f"{one}\n.5,0\n0,.75") for one in (header, "x,y"))
    assert with_names[0].cell.spec == without[0].cell.spec


@pytest.mark.parametrize(
    "text, message",
    [
        ("a,b\n0.5,0\n0.5,12\n", "row 3, column 'b': a loss lies in [0, 1], and 12 does not"),
        ("a,b\n0.5,0\n,1\n", "row 3, column 'a': the value is missing"),
        ("day,a,b\nMon,0.5,0\n", "list `columns`"),
        ("0,1\n0.5,0.2\n0.5,1.0\n", "row 1: 0 and 1 may be the arms' names or their first losses"),
        ("t,a,b\n1,0.5,0\n2,0,1\n", "2 does not (to leave a column out, list `columns`)"),
        ("a,b\n50%,20%\n", "row 2, column 'a': '50%' is a percentage"),
        ("0.5,#DIV/0!\n0.5,1\n", "row 1, column 2: the value is missing"),
        ("0.5,\n0.5,1\n0,1\n", "row 1, column 2: the value is missing"),
        ("0.5,O.2\n0.5,1\n0,1\n", "the first row has both a loss and 'O.2'"),
        ("O.5,O.2\n0.5,1\n0,1\n", "each cell of the first row is nearly a loss, as 'O.5' is"),
        ("0..5,0.2x,0/7,l,O\n0.5,1,0,0,1\n", "may be a header or a mistyped round"),
        (",a\n0,0.5\n1,0.2\n", "needs two columns"),
    ],
)
def test_a_bad_table_is_refused_at_its_cell(tmp_path, text, message):
    with pytest.raises(rl.InputError, match=re.escape(message)):
        from_file(tmp_path, text)


@pytest.mark.slow
def test_arms_that_are_tied_over_a_long_table_have_no_gap(tmp_path):
    (file := tmp_path / "tied.csv").write_text("0.1,0.7\n" * 5000 + "0.7,0.1\n" * 5000)
    s = rl.setting(learner="hedge", loss={"name": "csv", "file": file}, horizon=10_000)
    assert s.gaps.tolist() == [0, 0] and s.gap is None and s.baseline == 0


@pytest.mark.parametrize(
    "learner, message",
    [
        ({"name": InTurn, "shift": 1}, "a whole number from 0 to 1, but is off by 1"),
        ({"name": Mixture, "p": [0.5, 0.6]}, "add up to 1, but is off by 0.1"),
        (Mixture, "mixture sets no self.eta"),
    ],
)
def test_a_learners_mistake_is_told_in_terms_of_arms(learner, message):
    with pytest.raises(rl.InputError, match=message):
        rl.check("hedge", learner=learner, loss=fixed(0, 1), horizon=20)


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_a_bound_that_divides_by_the_best_arms_gap_is_called_infinite():
    @arms.bound
    def over_all_arms(s):
        return np.sum(1 / s.gaps)

    [row] = rl.check(over_all_arms, learner="ucb1", loss=fixed(0, 1), horizon=20).itertuples()
    assert row.verdict == "vacuous" and "infinite" in row.reason


def test_labels_and_figures_call_the_number_of_arms_k():
    results = rl.simulate(learner="ucb1", loss=fixed(0, 1), dimension=[2, 3], horizon=[20, 40])
    assert set(results.cells.cell) == {"K=2, T=20", "K=2, T=40", "K=3, T=20", "K=3, T=40"}
    by_horizon, by_arms = Figure().subplots(2)
    results.draw(ax=by_horizon)
    assert "$K = 3$" in [text.get_text() for text in by_horizon.figure.findobj(Text)]
    results.draw(ax=by_arms, x="dimension")
    assert by_arms.get_xlabel() == "Number of arms $K$"


def test_the_baseline_of_fair_coins_is_half_their_mean_distance():
    s = rl.setting(learner="ucb1", loss="coins", horizon=10_000)
    # The difference of the two totals has variance T/2, and 64 games give it to about 10%.
    assert s.baseline == pytest.approx(np.sqrt(10_000 / np.pi) / 2, rel=0.3)


@pytest.mark.slow
def test_the_search_breaks_the_guess_about_exp3_with_no_hint():
    keys = {"dimension": 2, "horizon": 1e4, "confidence": {"delta": 0.01, "tau": 0.01}}
    found = rl.search("exp3-whp", learner="exp3", loss="arms/any", replicates=2000, **keys)
    assert found.searches.broken.tolist() == [True]


@pytest.mark.slow
def test_the_pages_examples_work(tmp_path, monkeypatch):
    page = (shipped() / "docs" / "arms.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    monkeypatch.chdir(tmp_path)
    for kind, name in (("python", "mine.py"), ("csv", "losses.csv")):
        Path(name).write_text("\n".join(code for of, code in blocks if of == kind), "utf-8")
    for config in (yaml.safe_load(code) for of, code in blocks if of == "yaml"):
        for keys in config["experiments"].values():
            found = rl.simulate(plugins=[tmp_path / "mine.py"], **keys)
            assert found.passed or "claims" not in keys, found
