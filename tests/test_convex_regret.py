"""The comparator, L and the game's own guards, against closed forms and linear programming."""

import math
import re

import numpy as np
import pytest
import scipy

import regretlab as rl
from regretlab import convex
from regretlab.convex import losses, probe
from regretlab.core.sources import shipped

PENTAGON = {"A": [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1]], "b": [1, 1, 1, 1, 1.2]}
slow = pytest.mark.slow


def setting(loss, d, learner="barrier-ftrl", **keys):
    return rl.setting(learner=learner, loss=loss, dimension=d, **({"horizon": 100} | keys))


def mine(formula, **declared):
    return convex.loss("mine", **declared)(formula)


def in_turn(items):
    return convex.schedule("many")(lambda horizon: (rl.split(horizon, repeat=len(items)), items))


def assert_brackets(s, least, slack=1e-15):
    assert s.best.lower - slack <= least <= s.best.upper + slack
    assert s.best.upper - s.best.lower <= 1e-12
    assert s.body.outside(s.best.point) <= 1e-15
    assert s.total_loss(s.best.point) / s.T == pytest.approx(s.best.upper, abs=1e-15)


@convex.loss(lipschitz=1, smoothness=0.5)
def bowl(w, centre=(0.5,)):
    total = 0.0
    for i in range(len(w)):
        total += (w[i] - centre[i]) ** 2
    return total / 4 - 1


@convex.learner
class Diagonal(convex.SeesGradient):
    def play(self, point):
        point[:] = 0.9 / math.sqrt(len(point))

    def update(self, gradient):
        pass


@convex.learner
class Strong(convex.SeesGradient):
    """Descent at step 1/(sigma t)."""

    def __init__(self, known, sigma=0.5):
        self.sigma, self.t, self.w = sigma, 0.0, np.zeros(known.d)

    def play(self, point):
        rl.assign(point, 1.0, self.w)

    def update(self, gradient):
        self.t += 1
        rl.add(self.w, -1 / (self.sigma * self.t), gradient)
        rl.project(self.w, 1.0)


def test_a_tie_at_the_centre_does_not_hide_the_minimum():
    s = setting(mine(lambda w: (w.max() - 2 * w.mean()) / 2), 6, Diagonal, horizon=1e6)
    assert_brackets(s, -1 / (2 * math.sqrt(6)))
    assert s.scored(s.play(range(1)))["regret"][0] == pytest.approx(5e4 / math.sqrt(6), abs=1e-5)


@pytest.mark.parametrize("d", [1, 10, pytest.param(50, marks=slow)])
@pytest.mark.parametrize("body", ["ball", "box", "simplex"])
def test_the_largest_coordinate(body, d):
    s = setting(mine(lambda w: w.max()), d, body=body)
    assert_brackets(s, {"ball": -(d**-0.5), "box": -1, "simplex": 0}[body])
    assert s.L == 1 == setting(mine(lambda w: w.max(), lipschitz=1), d, body=body).L


@pytest.mark.parametrize("seed", range(6))
def test_lopsided_pieces_in_a_lopsided_polytope_agree_with_linear_programming(seed):
    rng = np.random.default_rng(seed)
    d = 2 + seed % 3
    walls = np.vstack([np.eye(d), -np.eye(d), rng.standard_normal((4, d))])
    limits = rng.uniform(0.01, 1, len(walls)) + walls @ rng.uniform(0, 0.5, d)
    slopes, shifts = rng.uniform(-0.03, 0.1, (5, d)), rng.uniform(-0.05, 0.05, 5)
    body = {"name": "polytope", "A": walls.tolist(), "b": limits.tolist()}
    s = setting(mine(lambda w: np.max(slopes @ w + shifts)), d, body=body)
    rows = np.block([[slopes, -np.ones((5, 1))], [walls, np.zeros((len(walls), 1))]])
    answer = scipy.optimize.linprog(
        np.eye(d + 1)[d], rows, [*-shifts, *limits], bounds=(None, None)
    )
    assert_brackets(s, answer.fun, slack=1e-14)


@pytest.mark.parametrize("d", [7, pytest.param(100, marks=slow)])
def test_an_ill_conditioned_bowl_beyond_the_box(d):
    weights, centre = np.geomspace(1e-6, 1, d) / 200, np.random.default_rng(0).uniform(-2, 2, d)
    s = setting(mine(lambda w: np.sum(weights * (w - centre) ** 2)), d, body="box")
    assert_brackets(s, np.sum(weights * (np.clip(centre, -1, 1) - centre) ** 2))
    assert pytest.approx(np.linalg.norm(2 * weights * (1 + np.abs(centre))), rel=1e-9) == s.L


@convex.loss
def taxicab(w, centre=(0.0,)):
    total = 0.0
    for i in range(len(w)):
        total += abs(w[i] - centre[i])
    return total / len(w) - 1


@pytest.mark.parametrize("count, d", [(15, 3), pytest.param(9_999, 20, marks=slow)])
def test_a_schedule_of_taxicab_distances_is_least_at_the_median(count, d):
    centres = np.random.default_rng(0).beta(0.5, 2, (count, d)) - 0.3
    schedule = in_turn([rl.choose(taxicab, centre=list(centre)) for centre in centres])
    s = setting(schedule, d, body="box", horizon=10 * count)
    assert_brackets(s, np.abs(centres - np.median(centres, axis=0)).mean() - 1, slack=1e-14)
    assert pytest.approx(d**-0.5) == s.L


@pytest.mark.parametrize("body", ["ball", "box", "simplex", {"name": "polytope"} | PENTAGON])
@pytest.mark.parametrize("name", ["distance", "quadratic", "linear"])
def test_built_in_losses_pass_the_probe_and_have_closed_forms(body, name, monkeypatch):
    monkeypatch.setattr("regretlab.convex.comparator._search", None)
    vector = "direction" if name == "linear" else "offset"
    s = setting({"name": name, vector: [1.7, -0.41]}, 2, body=body)
    assert s.best.upper - s.best.lower < 1e-13
    [steepest] = probe.extremes(s.losses, s.gradients, s.body, np.arange(1))[0]
    assert steepest == pytest.approx(s.L, rel=1e-9)


TURNED = np.linalg.qr(np.random.default_rng(0).standard_normal((20, 20)))[0]
FORM = TURNED * np.linspace(0.1, 0.5, 20) @ TURNED.T
SADDLE = TURNED * np.linspace(-0.001, 0.5, 20) @ TURNED.T


@pytest.mark.parametrize(
    "formula, L",
    [
        (lambda w: np.abs(w).sum() / 5, math.sqrt(20) / 5),
        (lambda w: rl.norm(w - 0.1) / 2, 0.5),
        (lambda w: w @ FORM @ w, 1.0),
        (lambda w: math.exp(rl.dot(w, TURNED[0]) - 1), 1.0),
        (lambda w: max(w[0] / 2, 20 * (rl.dot(w, TURNED[0]) - 0.96)), 20),
        (lambda w: max(w[0] / 2, 20 * (rl.dot(w, TURNED[0]) - 1.1)), 0.5),
    ],
)
def test_an_undeclared_lipschitz_constant_is_the_true_one(formula, L):
    assert pytest.approx(L, rel=1e-8) == setting(mine(formula), 20).L


def test_entropy_has_no_lipschitz_constant():
    def entropy(w):
        return sum([x * math.log(x) if x > 0 else 0.0 for x in w]) / 2

    s = setting(mine(entropy), 3, {"name": "barrier-ftrl", "delta": 0.1}, body="simplex")
    assert math.isinf(s.L)
    assert_brackets(s, -math.log(3) / 2)
    with pytest.raises(rl.InputError, match="needs L"):
        setting(mine(entropy), 3, body="simplex")


@pytest.mark.parametrize(
    "formula, declared, message",
    [
        (lambda w: w @ SADDLE @ w, {}, "not convex"),
        (lambda w: min(w[0], 0.999), {}, "not convex"),
        (lambda w: w @ FORM @ w, {"smoothness": 0.999}, "declares smoothness"),
        (lambda w: w[0] / 2 + 1e-6 * w[7] ** 2, {"smoothness": 0}, "declares smoothness"),
        (lambda w: rl.norm(w - 0.1) / 2, {"smoothness": 1000}, "declares smoothness"),
        (lambda w: w @ FORM @ w, {"lipschitz": 0.9999}, "declares lipschitz"),
        (lambda w: w[0], {"lipschitz": 0}, "declares lipschitz"),
        (lambda w: w @ FORM @ w * 2.001, {"bound": 1}, "declares bound"),
        (lambda w: rl.norm(w - 0.1) - 1.0001, {"bound": 1}, "declares bound"),
        (lambda w: w.max(), {"minimiser": [0]}, "not smallest"),
        (lambda w: w @ w, {"minimiser": [1e-4]}, "not smallest"),
        (lambda w: w @ w, {"minimiser": [3]}, "not smallest"),
    ],
)
def test_a_flaw_that_few_points_show_is_refused(formula, declared, message):
    with pytest.raises(rl.InputError, match=message):
        setting(mine(formula, **declared), 20)


def test_a_minimiser_is_refused_if_it_is_wrong_and_used_if_it_is_right():
    def formula(w, centre=(0.5,)):
        return np.sum((w - centre) ** 2) / 4 - 1

    with pytest.raises(rl.InputError, match="not smallest"):
        setting(mine(formula, minimiser=lambda centre: centre / 2), 10)
    assert setting(mine(formula, minimiser=lambda centre: centre), 10).best.point[0] == 0.5


@convex.loss(lipschitz=1, smoothness=1, bound=1)
def tilted(w, curve=0.0, tilt=0.1, lift=0.0):
    return curve * rl.dot(w, w) + tilt * w[1] + lift


@pytest.mark.parametrize("count", [16, pytest.param(10_000, marks=slow)])
@pytest.mark.parametrize(
    "flaw, message",
    [
        ({"curve": -0.01}, "not convex"),
        ({"lift": -0.95}, "declares bound"),
        ({"curve": 0.1, "tilt": 0.85}, "declares lipschitz"),
        ({"curve": 0.51, "tilt": 0.0}, "declares smoothness"),
    ],
)
def test_every_loss_of_a_schedule_is_probed(count, flaw, message):
    items = [rl.choose(tilted, tilt=i / count / 2) for i in range(count)]
    items[1] = rl.choose(tilted, **flaw)
    with pytest.raises(rl.InputError, match=message):
        setting(in_turn(items), 3, horizon=count)


def test_a_built_in_loss_has_the_range_of_its_scale():
    s = setting(in_turn([rl.choose(losses.linear), rl.choose(losses.distance, scale=1.01)]), 3)
    assert s.loss_range == (-1.01, 1.01)


@pytest.mark.parametrize("horizon", [1e5, 1e7, pytest.param(1e9, marks=slow)])
def test_a_constant_regret_stays_constant(horizon):
    s = setting(bowl, 2, Strong, horizon=horizon)
    record = s.scored(s.play(range(1)))
    assert (record["regret"][0], record["regret_low"][0]) == pytest.approx([0.0625] * 2, abs=2e-6)
    assert record["trace"][0] == pytest.approx(0.0625, abs=2e-6)


@pytest.mark.parametrize("horizon", [1e7, pytest.param(1e9, marks=slow)])
def test_a_logarithmic_regret_at_a_kink_is_not_lost_in_the_sum(horizon):
    def kinked(w):
        return abs(w[0] - 0.3) / 4 + (w[0] - 0.3) ** 2 / 4 - 0.9

    s = setting(mine(kinked), 1, Strong, horizon=horizon)
    record = s.scored(s.play(range(1)))
    x, regret = -0.3, 0.0
    for t in range(1, 100_001):
        regret += abs(x) / 4 + x * x / 4
        x -= 2 / t * (math.copysign(0.25, x) + x / 2)
    # From then on, t |x| is a and 1/2 - a in turn, so a round costs 1 / (16 t) on average.
    regret += math.log(horizon / 1e5) / 16
    assert record["regret_low"][0] == pytest.approx(regret, abs=1e-4)
    assert record["regret"][0] == pytest.approx(regret, abs=1e-4)


@convex.learner
class Slips(convex.SeesTwoValues):
    """In round 500 its second point has this last coordinate, or else NaN or infinity."""

    def __init__(self, known, to="0.0"):
        self.t, self.to = 0, float(to)

    def play(self, s, first, second):
        self.t += 1
        first[:], second[:] = 0.1, 0.1
        if self.t == 500:
            second[-1] = self.to

    def update(self, s, first, second):
        pass


@pytest.mark.parametrize(
    "body, compiled", [("ball", False), ("simplex", False), ("box", False), ("box", True)]
)
@pytest.mark.parametrize("to", ["nan", "inf", "-3"])
def test_one_bad_play_marks_the_run_and_does_not_raise(body, compiled, to):
    loss = mine(lambda w: -math.log(2 + w[2]) / 2 if w[2] < 5 else 0.0)
    s = setting(loss, 3, rl.choose(Slips, to=to), body=body, horizon=600)
    with np.errstate(all="ignore"):
        [outside] = s.play(range(1), compiled=compiled)["outside"]
    assert outside > 1 if to == "-3" else math.isnan(outside)


@pytest.mark.parametrize("value, message", [(1.5, "at a play"), (-0.5, "certified minimum")])
def test_a_flaw_that_only_a_play_finds_stops_the_run(value, message):
    loss = mine(lambda w: value if w[2] == 0.123 and w[0] == 0.1 else w @ w)
    s = setting(loss, 3, rl.choose(Slips, to="0.123"), horizon=600)
    with pytest.raises(rl.InputError, match=message):
        s.play(range(1), compiled=False)


def test_a_value_that_is_not_finite_marks_the_run():
    loss = mine(lambda w: math.inf if w[2] == 0.123 and w[0] == 0.1 else w @ w)
    s = setting(loss, 3, rl.choose(Slips, to="0.123"), horizon=600)
    with np.errstate(all="ignore"):
        assert math.isnan(s.play(range(1), compiled=False)["outside"][0])


def test_a_learner_in_the_plane_may_rebind_its_centre():
    @convex.learner
    class Rebinds(convex.SeesGradient):
        def __init__(self, known):
            self.w = np.zeros(known.d)

        def play(self, point):
            point[:] = self.w

        def update(self, g):
            self.w = self.w - 0.01 * g

    s = setting(bowl, 2, Rebinds)
    for compiled in (False, True):
        centre, play = s.play(range(1), compiled=compiled)["plays"][0, -1, :, 0]
        assert (centre, play) == pytest.approx([0.5 * (1 - 0.995**t) for t in (100, 99)])


def test_the_examples_on_the_losses_page_work():
    page = (shipped() / "docs" / "losses.md").read_text(encoding="utf-8")
    scope = {"__name__": "__main__"}
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)), scope)
    assert_brackets(scope["s"], -0.5)
    assert pytest.approx(0.5) == setting(scope["stretch"], 2).L
