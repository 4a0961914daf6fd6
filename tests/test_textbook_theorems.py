"""Theorems written as in their papers, against literal loops, and the slips made on the way."""

import logging
import math

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex
from regretlab.core.errors import InputError
from regretlab.core.pilot import why_plain
from regretlab.study.evaluate import evaluate

SIZES = np.array([3.0, 1.5, 0.25])


@convex.learner(bodies=("box",))
class Diagonal(convex.SeesGradient):
    def __init__(self, known):
        self.x, self.squares = np.zeros(known.d), np.zeros(known.d)

    def play(self):
        return self.x

    def update(self, g):
        self.squares += g**2
        self.x = np.clip(self.x - math.sqrt(2) * g / np.sqrt(self.squares), -1, 1)


@convex.environment
class Spite(convex.WritesLoss):
    def __init__(self, arena):
        self.limits, self.last = convex.Limits(slope=SIZES, constant=(0, 1)), np.zeros(arena.d)

    def write(self, t, rng, loss):
        loss.slope = np.where(self.last > 0.1, SIZES, -SIZES / 2)
        loss.constant = 1 / t

    def observe(self, x):
        self.last = x


@convex.environment
class Erratic(Spite):
    """Only Python can run it."""

    def write(self, t, rng, loss):
        loss.slope = sum(size * np.eye(3)[i] for i, size in enumerate(SIZES)) * rng.uniform(-1, 1)


def duchi(s, t, runs, factor=1.0):
    return factor * 2 * math.sqrt(2) * np.sqrt(runs["gradient_squares"]).sum(axis=1)


every_path = convex.bound(kind="path", anytime=True)(duchi)
SPITE = {"learner": Diagonal, "loss": Spite, "body": "box", "dimension": 3, "horizon": 80}


def literal_shares(horizon):
    """At each t, the regret as a share of Duchi's bound."""
    x, last, squares, total, paid, shares = *np.zeros((4, 3)), 0.0, []
    for _ in range(horizon):
        g = np.where(last > 0.1, SIZES, -SIZES / 2)
        paid, total, squares, last = paid + g @ x, total + g, squares + g * g, x
        x = np.clip(x - math.sqrt(2) * g / np.sqrt(squares), -1, 1)
        shares.append((paid + np.abs(total).sum()) / (math.sqrt(8) * np.sqrt(squares).sum()))
    return np.array(shares)


def judged(claim, replicates=1, compiled=False, **keys):
    s = rl.setting(**SPITE | keys, claims=[claim])
    return evaluate(claim, [s], [s.scored(s.play(range(replicates), compiled=compiled))])


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_adagrads_bound_reads_the_gradients_of_each_prefix(compiled, request):
    if not compiled:
        request.getfixturevalue("plain")
    shares = literal_shares(80)
    found = judged(rl.choose(every_path), compiled=compiled)
    assert found.supported and found.strain == pytest.approx(shares.max())
    factor = 0.999 * shares.max()
    found = judged(rl.choose(every_path, factor=factor), compiled=compiled)
    assert found.p_value == 0 and found.first_failing == np.argmax(shares > factor) + 1 > 1


@pytest.mark.parametrize("kind", ["path", "whp", "expectation"])
def test_each_replicate_has_its_own_bound_at_each_prefix(kind):
    @convex.bound(kind=kind, anytime=True)
    def echo(s, t, runs, lowered_at=0):
        return runs["regret"] + (-1 if t == lowered_at else 1) * 1e-3

    keys = {"replicates": 40, "loss": Erratic, "horizon": 9}
    assert judged(rl.choose(echo), **keys).supported
    assert judged(rl.choose(echo, lowered_at=7), **keys).first_failing == 7


def test_the_largest_gradient_is_that_of_the_prefix(plain):
    seen = {}

    @convex.bound(anytime=True)
    def spy(s, t, runs):
        seen[t] = runs["largest_gradient"][0]
        return t

    judged(rl.choose(spy), horizon=4)
    assert list(seen.values()) == pytest.approx(np.linalg.norm(SIZES) * np.array([0.5, 0.5, 1, 1]))


def test_a_prefix_cannot_read_what_only_the_end_has():
    @convex.bound(anytime=True)
    def late(s, t, runs):
        return runs["best_point"].sum(axis=1)

    with pytest.raises(KeyError, match="`best_point` is measured only at the end"):
        judged(rl.choose(late))


@pytest.mark.parametrize(
    "formula, problem",
    [
        (lambda squares: np.sqrt(squares.sum()), "mixes the replicates"),
        (lambda squares: squares[:, 0] + np.linalg.norm(squares), "mixes the replicates"),
        (lambda squares: squares.sum(axis=1).max(), "mixes the replicates"),
        (lambda squares: squares[0].sum(), "mixes the replicates"),
        (lambda squares: squares[:, 0] > 1, "not whether it holds"),
    ],
)
def test_a_slip_in_reading_the_runs_is_refused(formula, problem):
    @convex.bound
    def slipped(s, runs):
        return formula(runs["gradient_squares"])

    with pytest.raises(InputError, match=problem):
        judged(rl.choose(slipped), replicates=3, loss=Erratic, horizon=5)


def test_a_narrow_failure_shows_the_digits_that_differ():
    assert "1000.4 against 1000.3" in rl.evidence.on_every_path(1000.4, 1000.3).reason
    assert "against 26.51" in rl.evidence.in_expectation(np.array([26.53, 26.55]), 26.51).reason


def test_a_round_without_anytime_is_explained():
    with pytest.raises(InputError, match="only with anytime=True"):
        rl.setting(**SPITE, claims=[convex.bound(lambda s, t: t)])


def test_a_coefficient_that_no_loss_has_is_refused():
    @convex.environment
    class Misnamed(Spite):
        def write(self, t, rng, loss):
            loss.gradient = SIZES

    with pytest.raises(InputError, match="but no gradient"):
        judged(rl.choose(every_path), loss=Misnamed)


@pytest.mark.parametrize("name", ["update", "obsreve"])
def test_an_environment_that_would_never_see_the_plays_is_refused(name):
    members = {"losses": ["linear"], "pick": lambda self, t, rng: 0, name: lambda self, x: None}
    blind = convex.environment(type("Blind", (convex.PicksLoss,), members))
    with pytest.raises(InputError, match=f"nothing calls {name}"):
        judged(rl.choose(every_path), loss=blind)


def test_an_environment_may_have_a_helper_called_update():
    @convex.environment
    class Helped(convex.WritesLoss):
        limits = convex.Limits(slope=SIZES)

        def write(self, t, rng, loss):
            self.update(loss)

        def update(self, loss):
            loss.slope = SIZES

    assert judged(rl.choose(every_path), loss=Helped).supported


@pytest.mark.slow
def test_assigning_coefficients_is_compiled():
    assert why_plain(rl.setting(**SPITE)) is None


@pytest.mark.slow
def test_an_environment_that_cannot_be_compiled_runs_as_plain_python(caplog):
    with caplog.at_level(logging.WARNING, "regretlab"):
        results = rl.simulate(**SPITE | {"loss": Erratic}, replicates=3, claims=[every_path])
    s = rl.setting(**SPITE | {"loss": Erratic})
    plain = s.scored(s.play(range(3), compiled=False))["regret"]
    assert results.regret.regret.tolist() == plain.tolist() and len(set(plain)) == 3
    assert results.passed and "plain Python" in caplog.text and "loss.slope = sum" in caplog.text


@pytest.mark.slow
def test_a_search_under_an_environment_follows_the_moving_points():
    @convex.bound(kind="path", moving=True)
    def stands_still(s, runs):
        return 0.01 * runs["path_length"]

    keys = {"learner": "gradient-descent", "dimension": 2, "horizon": 50, "candidates": 20}
    found = rl.search(
        stands_still, loss={"name": "orthogonal", "scale": {"between": [1, 2]}}, **keys
    )
    assert found.verdicts.verdict.tolist() == ["violated"]
