"""Environments against exact answers, and against games that are written out as plain loops."""

import itertools
import math
import re
from types import SimpleNamespace

import numpy as np
import pytest
import scipy

import regretlab as rl
from regretlab import convex
from regretlab.core.errors import InputError
from regretlab.core.schedule import checkpoints
from regretlab.core.sources import shipped
from regretlab.study.informative import informative_from
from regretlab.study.registry import Registry

TRIANGLE = {"name": "polytope", "A": [[-1, 0], [0, -1], [1, 2]], "b": [0.5, 0.25, 1]}
CORNERS = {
    "box": [[-1, -1], [1, -1], [1, 1], [-1, 1]],
    "simplex": [[0, 0], [1, 0], [0, 1]],
    "polytope": [[-0.5, -0.25], [1.5, -0.25], [-0.5, 0.75]],
    "ball": [[math.cos(a), math.sin(a)] for a in np.linspace(0, 2 * math.pi, 4000)],
}
BODIES = ["ball", "box", "simplex", TRIANGLE]
GRADIENTS = np.array([[3.0, 1.0], [-1.0, 0.5], [0.0, -1.0]])
LINEAR = [{"name": "linear", "gradient": list(gradient)} for gradient in GRADIENTS]


def setting(loss, horizon=60, **keys):
    keys = {"learner": "gradient-descent", "dimension": 2} | keys
    return rl.setting(loss=loss, horizon=horizon, **keys)


def played(s, replicates=1, compiled=False):
    runs = s.scored(s.play(range(replicates), compiled=compiled))
    if s.is_scheduled or s.cell.monitors:
        for measure in set(s.on_demand().values()):
            runs |= measure(runs)
    return runs


def environments_rng(s, replicate):
    return s.cell.streams(range(replicate, replicate + 1))[-1][0]


def corners(body):
    return np.array(CORNERS[body if isinstance(body, str) else body["name"]], dtype=float)


def least(slope, curvature, body):
    """The least of slope . w + curvature |w|^2 / 2 and where it is, by walking the boundary."""
    starts = corners(body)
    edges = np.roll(starts, -1, axis=0) - starts
    candidates = starts
    if curvature:
        offsets = -slope / curvature - starts
        along = np.clip(np.vecdot(offsets, edges) / (np.vecdot(edges, edges) + 1e-300), 0, 1)
        candidates = starts + along[:, None] * edges
        if np.all(edges[:, 0] * offsets[:, 1] - edges[:, 1] * offsets[:, 0] >= -1e-15):
            candidates = -slope[None] / curvature
    values = candidates @ slope + curvature / 2 * np.vecdot(candidates, candidates)
    return values.min(), candidates[values.argmin()]


@convex.learner
class Wanders(convex.SeesGradient):
    """It plays points that are known in advance, and lie in every body."""

    def __init__(self, known):
        self.t = 1

    def play(self, point):
        point[0], point[1] = 0.2 + 0.1 * math.sin(self.t), 0.1 + 0.1 * math.cos(3 * self.t)

    def update(self, gradient):
        self.t += 1


def wandering(horizon):
    t = np.arange(1, horizon + 1)
    return np.column_stack([0.2 + 0.1 * np.sin(t), 0.1 + 0.1 * np.cos(3 * t)])


@convex.environment
class Chaser(convex.WritesLoss):
    """Random, adaptive, and now linear, now quadratic."""

    def __init__(self, arena):
        self.limits = convex.Limits(slope=3, curvature=(0, 2), constant=(-1, 0.5))
        self.last = np.zeros(arena.d)

    def write(self, t, rng, loss):
        loss.slope[:] = 4 * self.last
        loss.slope[0] -= 2 * rng.random()
        loss.slope[1] -= 0.45
        loss.curvature, loss.constant = 1.0 * (t % 3), 0.5 - 1 / t

    def observe(self, point):
        self.last[:] = point
        point[:] = 9.0


@convex.environment
class Contrary(convex.PicksLoss):
    def __init__(self, arena):
        self.losses = [rl.choose("linear", gradient=gradient) for gradient in GRADIENTS]
        self.last = 0.0

    def pick(self, t, rng):
        return 0 if self.last > 0.28 else rng.integers(1, len(self.losses))

    def observe(self, point):
        self.last = point[0]


@convex.check(monitors=[convex.MovingPoints])
def moves(s, runs):
    return rl.evidence.on_every_path(-runs["dynamic_regret"], 0)


def assert_scored_as(runs, replicate, slopes, curvatures, body):
    """Everything that is measured, for a game of `Wanders` against these losses."""
    points, marks = wandering(len(slopes)), checkpoints(len(slopes)) - 1
    paid = np.cumsum(np.vecdot(slopes, points) + curvatures / 2 * np.vecdot(points, points))
    sums = np.cumsum(slopes, axis=0), np.cumsum(curvatures)
    prefixes = np.array([paid[t] - least(sums[0][t], sums[1][t], body)[0] for t in marks])
    best = runs["best_point"][replicate]
    trace = paid - sums[0] @ best - sums[1] / 2 * (best @ best)
    each = [least(*loss, body) for loss in zip(slopes, curvatures, strict=True)]
    expected = {
        "regret": prefixes[-1],
        "regret_low": prefixes[-1],
        "prefix_regret": prefixes,
        "prefix_regret_low": prefixes,
        "trace": trace[marks],
        "dynamic_regret": paid[-1] - sum(value for value, _ in each),
    }
    for name, values in expected.items():
        assert runs[name][replicate] == pytest.approx(values, abs=1e-4 if body == "ball" else 1e-9)
    path = np.linalg.norm(np.diff([point for _, point in each], axis=0), axis=1).sum()
    assert runs["path_length"][replicate] == pytest.approx(path, rel=1e-3)


@pytest.mark.parametrize(
    "body, compiled",
    [
        *((body, False) for body in BODIES),
        *(pytest.param(body, True, marks=pytest.mark.slow) for body in ("ball", TRIANGLE)),
    ],
)
def test_written_losses_are_scored_as_by_brute_force(body, compiled):
    s = setting(Chaser, learner=Wanders, body=body, claims=[moves])
    runs, t = played(s, 2, compiled), np.arange(1, 61)
    for replicate in range(2):
        slopes = 4 * np.vstack([[0, 0], wandering(59)]) - [0, 0.45]
        slopes[:, 0] -= 2 * environments_rng(s, replicate).random(60)
        assert_scored_as(runs, replicate, slopes, 1.0 * (t % 3), body)


@pytest.mark.parametrize(
    "body, compiled",
    [("simplex", False), (TRIANGLE, False), pytest.param("ball", True, marks=pytest.mark.slow)],
)
def test_picked_losses_are_scored_as_by_brute_force(body, compiled):
    s = setting(Contrary, learner=Wanders, body=body, claims=[moves])
    runs = played(s, 2, compiled)
    for replicate in range(2):
        rng = environments_rng(s, replicate)
        picks = [0 if last > 0.28 else rng.integers(1, 3) for last in [0, *wandering(59)[:, 0]]]
        assert_scored_as(runs, replicate, GRADIENTS[picks], np.zeros(60), body)


@pytest.mark.parametrize("horizon", [1, 6, 7, 8, 60])
def test_a_schedule_has_prefixes_and_moving_points_without_a_monitor(horizon):
    bowl = {"name": "quadratic", "offset": [0.0, 0.0], "sigma": 2}
    cycle = {"name": "cycle", "losses": [*LINEAR[:2], bowl], "lengths": [2, 1, 4]}
    runs = played(setting(cycle, horizon, learner=Wanders, body=TRIANGLE))
    picks = np.resize([0, 0, 1, 2, 2, 2, 2], horizon)
    assert_scored_as(runs, 0, (GRADIENTS * [[1], [1], [0]])[picks], 2.0 * (picks == 2), TRIANGLE)


def test_draws_of_kinked_losses_have_the_weighted_median_as_best_point():
    offsets, weights = np.array([-0.5, 0.9, 0.1, 0.6]), np.array([3, 0, 1, 3])
    losses = [{"name": "distance", "offset": [x], "scale": 1 + abs(x)} for x in offsets]
    s = setting({"name": "draws", "losses": losses, "weights": list(weights)}, 9, dimension=1)
    runs, medians = played(s, 6), set()
    for replicate in range(6):
        draws = environments_rng(s, replicate).random(9)
        drawn = offsets[np.searchsorted(np.cumsum(weights) / 7, draws, side="right")]
        w, paid = 0.0, 0.0
        for offset in drawn:
            paid += 2 * abs(w - offset)
            w = np.clip(w - 2 * np.sign(w - offset) / (2 * 3), -1, 1)
        medians.add(median := np.median(drawn))
        regret = paid - 2 * np.abs(drawn - median).sum()
        assert runs["regret_low"][replicate] - 1e-12 <= regret <= runs["regret"][replicate] + 1e-12
        assert runs["regret"][replicate] - runs["regret_low"][replicate] < 1e-10
    assert len(medians) > 1


@pytest.mark.parametrize("count", [1, 4, 5, 17, 37])
def test_draws_from_a_list_of_any_length_invert_the_distribution(count):
    weights = np.arange(1, count + 1) ** 2
    losses = [{"name": "linear", "gradient": [1, k]} for k in range(count)]
    s = setting({"name": "draws", "losses": losses, "weights": list(weights)}, 200, learner=Wanders)
    draws = environments_rng(s, 0).random(200)
    picks = np.searchsorted(np.cumsum(weights) / weights.sum(), draws, side="right")
    runs, (x, y) = played(s), wandering(200).T
    assert runs["tallies"][0, -1].tolist() == np.bincount(picks, minlength=count).tolist()
    assert runs["total"][0] == pytest.approx(np.sum(x + picks * y))


@pytest.mark.parametrize(
    "weights",
    [[1] * 16, [1] * 200, [1e-9] * 30 + [1] + [1e-4] * 30, [1] + [1e-30] * 9, [3, 1e-30] * 6],
)
def test_a_long_list_deals_the_loss_that_was_picked_even_at_the_ends_of_its_chances(weights):
    losses = [{"name": "linear", "gradient": [1, k]} for k in range(len(weights))]
    s = setting({"name": "draws", "losses": losses, "weights": weights})
    dealer, rows = s.new_dealer(), s.gradients.rows
    guide, row = dealer.guide(), rows[0].copy()
    ends = dealer.environment.ends
    edges = np.concatenate([ends, np.linspace(0, 1, len(guide) + 1)[-2048:]])
    uniforms = np.concatenate([edges, np.nextafter(edges, 0)])
    for uniform in uniforms[uniforms < 1]:
        dealer.draw(SimpleNamespace(random=uniform.item))
        dealer.ask(None, guide)
        dealer.deal(row, rows)
        picked = np.count_nonzero(uniform >= ends)
        assert dealer.position() == picked and np.array_equal(row, rows[picked])


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 11, 37])
def test_compiled_draws_are_those_of_plain_python(count):
    losses = [{"name": "linear", "gradient": [k - 9, 1]} for k in range(count)]
    s = setting({"name": "draws", "losses": losses}, 300)
    compiled, plain = played(s, 3, compiled=True), played(s, 3)
    assert np.array_equal(compiled["tallies"], plain["tallies"])
    assert compiled["regret"] == pytest.approx(plain["regret"])


def test_a_loss_that_is_never_drawn_does_not_count():
    s = setting({"name": "draws", "losses": LINEAR, "weights": [0, 1, 2]})
    assert (s.L, s.is_random, s.is_adaptive) == (pytest.approx(1.25**0.5), True, False)


@pytest.mark.parametrize("horizon", [1, 2, 10**6])
def test_descent_on_orthogonal_has_regret_l_root_t(horizon):
    s = setting({"name": "orthogonal", "scale": 3}, horizon, dimension=3)
    assert (s.L, s.sigma, s.beta, s.is_adaptive, s.is_random) == (3, 0, 0, True, False)
    regret = played(s, compiled=horizon > 2)["regret"][0]
    assert (regret, s.baseline) == pytest.approx([3 * horizon**0.5] * 2, rel=1e-10)


def test_orthogonal_takes_the_direction_that_hurts_the_last_play():
    runs, total, last = played(setting("orthogonal", learner=Wanders)), np.zeros(2), np.zeros(2)
    paid = 0.0
    for point in wandering(60):
        across = total[::-1] * [-1, 1] / np.linalg.norm(total) if total.any() else np.eye(2)[0]
        slope = max(across, -across, key=last.__matmul__)
        total, paid, last = total + slope, paid + slope @ point, point
    assert runs["regret"][0] == pytest.approx(paid + 60**0.5)


def test_descent_on_random_signs_has_the_mean_regret_of_any_learner():
    s = setting({"name": "random-signs", "scale": 2}, 10**4, dimension=1)
    assert s.baseline == pytest.approx(2 * 79.7865, abs=2e-4)
    runs = played(s, 2000, compiled=True)
    sums = runs["tallies"][:, -1, 0] / 2
    assert scipy.stats.ttest_1samp(runs["regret"], s.baseline).pvalue > 1e-3
    assert scipy.stats.ttest_1samp(sums**2, 10**4).pvalue > 1e-3
    assert runs["regret"] == pytest.approx(runs["total"] + 2 * np.abs(sums))


@pytest.mark.parametrize("horizon", [1, 2, 7, 8])
def test_the_baseline_of_random_signs_is_the_mean_over_all_sequences(horizon):
    s = setting("random-signs", horizon, body=TRIANGLE)
    sums = [sum(signs) for signs in itertools.product((1, -1), repeat=horizon)]
    regrets = [total * s.body.w[0] - min(total * -0.5, total * 1.5) for total in sums]
    assert s.baseline == pytest.approx(np.mean(regrets))


def test_the_baseline_of_draws_is_near_its_expectation():
    s = setting({"name": "draws", "losses": LINEAR, "weights": [1, 5, 2]}, 10**12, body="box")
    assert s.baseline == pytest.approx(1e12 * np.abs([1, 5, 2] @ GRADIENTS / 8).sum(), rel=1e-5)


@pytest.mark.slow
def test_the_baseline_of_a_plug_in_is_played_at_the_centre():
    s = setting(Contrary, 10**5, body="simplex")
    # Once it has seen a play at the centre, which is (1/3, 1/3), it always picks the first loss.
    assert s.baseline == pytest.approx(1e5 * 4 / 3, abs=2)
    assert s.baseline_at(10**6) is None


def test_learners_meet_the_same_sequences_and_replicates_do_not():
    first, second = (
        played(setting("random-signs", learner=name), 3)["tallies"]
        for name in ("gradient-descent", "two-point")
    )
    assert np.array_equal(first, second) and len(np.unique(first, axis=0)) == 3
    assert not np.array_equal(first, played(setting("random-signs", seed=5), 3)["tallies"])


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("slope", [1.5, [0.5], [0.2, 3.0]])
@pytest.mark.parametrize("curvature", [(0, 0), (1, 1), (2, 5)])
def test_the_constants_cover_every_loss_within_the_limits(body, slope, curvature):
    @convex.environment
    class Declared(Chaser):
        def __init__(self, arena):
            self.limits = convex.Limits(slope, curvature, (-2, 1))

        def write(self, t, rng, loss):
            loss.curvature = curvature[0]

        def observe(self, point):
            pass

    s = setting(Declared, body=body)
    slopes = slope * corners("ball")[::50] if np.isscalar(slope) else None
    slopes = corners("box") * [*slope, 0][:2] if slopes is None else slopes
    points = corners(body)
    found = [
        max(np.linalg.norm(g + c * points, axis=1).max() for g in slopes for c in curvature),
        2 - min(least(g, curvature[0], body)[0] for g in slopes),
        1 + np.max(slopes @ points.T + curvature[1] / 2 * np.vecdot(points, points)),
    ]
    computed = np.array([s.L, -s.loss_range[0], s.loss_range[1]])
    assert (s.sigma, s.beta) == curvature and np.all(computed >= np.array(found) - 1e-12)
    if body == "ball" or not curvature[1]:
        assert computed == pytest.approx(found, rel=1e-3)


@convex.environment
class Strays(convex.WritesLoss):
    def __init__(self, arena, x=0.0, y=0.0, bend=1.0, level=0.0, when=40):
        self.limits = convex.Limits(slope=[2, 1], curvature=(1, 2))
        self.x, self.y, self.bend, self.level, self.when = x, y, bend, level, when

    def write(self, t, rng, loss):
        if t == self.when:
            loss.slope[0], loss.slope[1] = self.x, self.y
            loss.curvature, loss.constant = self.bend, self.level


@convex.environment
class Misses(convex.PicksLoss):
    losses = ("linear", "distance")

    def __init__(self, arena, answer=2.0):
        self.answer = answer

    def pick(self, t, rng):
        return self.answer if t == 40 else 0


@pytest.mark.parametrize(
    "loss, problem",
    [
        ({"name": Strays, "x": 3}, "strays wrote a slope of length 3, but its limits allow 2.236"),
        ({"name": Strays, "y": -1.001}, r"strays wrote slope\[1\] = -1.001, but .* allow 1"),
        ({"name": Strays, "bend": 0.999}, "strays wrote the curvature 0.999, but .* allow 1 to 2"),
        ({"name": Strays, "level": 1e-9}, "strays wrote the constant 1e-09"),
        ({"name": Misses}, "misses picked 2, but its losses are numbered 0 to 1"),
        ({"name": Misses, "answer": -1}, "misses picked -1"),
        ({"name": Misses, "answer": 0.5}, "misses picked 0.5"),
    ],
)
def test_an_answer_out_of_bounds_stops_the_game(loss, problem):
    with pytest.raises(InputError, match=f"in round 40, {problem}"):
        played(setting(loss, 10**12))


@pytest.mark.slow
def test_a_late_breach_stops_a_compiled_game_at_once():
    s = setting({"name": Strays, "bend": 2.5, "when": 123_457}, 10**12)
    with pytest.raises(InputError, match="in round 123,457, strays wrote the curvature 2.5"):
        s.play(range(3))


@pytest.mark.parametrize(
    "keys, problem",
    [
        ({"loss": "orthogonal", "dimension": 1}, "at least two dimensions"),
        ({"loss": {"name": "draws", "losses": LINEAR, "weights": [1]}}, "1 weights for 3 losses"),
        ({"loss": {"name": "cycle", "losses": ["orthogonal"]}}, "only single losses"),
    ],
)
def test_what_does_not_fit_is_refused(keys, problem):
    with pytest.raises(InputError, match=problem):
        setting(**keys)


def test_moving_points_under_an_environment_need_their_monitor():
    s = setting("random-signs")
    with pytest.raises(InputError, match="monitors=.convex.MovingPoints"):
        s.on_demand()["path_length"](played(s))


@pytest.mark.parametrize(
    "base, members, problem",
    [
        (convex.PicksLoss, {"pick": lambda self, t: 0}, r"define pick.self, t, rng."),
        (convex.PicksLoss, {"pick": lambda self, t, rng: "linear"}, "must return a position"),
        (convex.PicksLoss, {"losses": []}, "needs self.losses"),
        (convex.PicksLoss, {"losses": ["linaer"]}, "unknown loss 'linaer'"),
        (convex.WritesLoss, {"write": lambda self, t, rng, loss: [1, 0]}, "and not return"),
        (
            convex.WritesLoss,
            {"write": lambda _, t, rng, f: setattr(f, "slope", 1)},
            "2 coordinates",
        ),
        (
            convex.WritesLoss,
            {"observe": lambda self, t, point: None},
            "define observe.self, point.",
        ),
        (convex.WritesLoss, {"limits": 1}, "needs self.limits"),
        (convex.WritesLoss, {"limits": convex.Limits(1, (2, 1))}, "least, most"),
        (convex.WritesLoss, {"limits": convex.Limits(1, -1)}, "must not be negative"),
        (object, {"__init__": lambda self, arena: None}, "derives from convex.PicksLoss"),
    ],
)
def test_a_mistake_in_an_environment_is_named_before_the_game(base, members, problem):
    sound = {"__module__": __name__, "losses": ["linear"], "limits": convex.Limits(1)}
    with pytest.raises(InputError, match=problem):
        setting(convex.environment(type("Mistaken", (base,), sound | members)))


@convex.environment
class Remembers(convex.WritesLoss):
    limits = convex.Limits(slope=1)

    def __init__(self, arena):
        self.last, self.before = np.zeros(arena.d), np.zeros(arena.d)

    def write(self, t, rng, loss):
        loss.slope = self.before

    def observe(self, point):
        self.before, self.last = self.last, point


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_environment_may_keep_and_rebind_arrays(compiled):
    runs, points = played(setting(Remembers, learner=Wanders), 2, compiled), wandering(60)
    assert runs["total"] == pytest.approx([np.sum(points[:-2] * points[2:])] * 2)


def test_a_bound_of_the_baselines_own_order_is_never_informative():
    @convex.bound
    def twice_root_t(s):
        return 2 * math.sqrt(s.T)

    claim = Registry().choose("claim", "convex", twice_root_t)
    cancelling = {"name": "cycle", "losses": [LINEAR[2], {"name": "linear", "gradient": [0, 1]}]}
    for loss in ("random-signs", "orthogonal", cancelling):
        assert informative_from(claim, setting(loss, 101)).horizon is None
    drifting = setting({"name": "draws", "losses": [{"name": "linear", "scale": 0.1}]})
    assert informative_from(claim, drifting).horizon == pytest.approx(400, rel=0.02)


@pytest.mark.slow
def test_the_examples_in_the_docs_work(tmp_path):
    page = (shipped() / "docs" / "environments.md").read_text(encoding="utf-8")
    file = tmp_path / "examples.py"
    file.write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    keys = {"plugins": [file], "learner": "gradient-descent", "dimension": 2, "horizon": 1e4}
    claims = ["tracking", "three-quarters"]
    found = rl.simulate(**keys, loss=["sticky", "evader"], claims=claims, replicates=8).verdicts
    verdicts = {(row.claim, row.cell[:6]): row.verdict for row in found.itertuples()}
    assert verdicts["three-quarters", "evader"] == "not-applicable"
    assert verdicts["three-quarters", "sticky"] != "not-applicable"
    assert verdicts["tracking", "sticky"] == "holds"
