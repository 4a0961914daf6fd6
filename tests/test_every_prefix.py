"""Bounds for every prefix, against the regret that a literal loop finds after each round."""

import functools
import math

import numpy as np
import pytest

import regretlab as rl
from regretlab import arms, convex, sphere
from regretlab.convex.faces import nearest_by_faces
from regretlab.core.schedule import checkpoints
from regretlab.study import preflight
from regretlab.study.anytime import work
from regretlab.study.evaluate import evaluate

T = 300
AWKWARD = [t for t in range(T) if t not in checkpoints(T)]
ROUNDS = []
"""What the spies saw: for each round, the loss of the play and that of each rival."""


@convex.monitor
class OnALine(convex.Monitor):
    """Each loss is a quadratic between the points of a grid, which three values give."""

    def played(self, learner, now):
        ROUNDS.append([now.value, *(now.loss(np.array([x])) for x in np.linspace(-1, 1, 9))])


@arms.monitor
class AmongArms(arms.Monitor):
    def played(self, learner, now):
        ROUNDS.append([now.play @ now.means, *now.means])


@sphere.monitor
class OnTheCircle(sphere.Monitor):
    def played(self, learner, now):
        for point in [now.x] * (now.rounds - 1) + [now.point]:
            ROUNDS.append([-now.u @ point * now.loss(-1.0), *now.u * now.loss(-1.0)])


def least_on_a_line(values):
    least = values.min(axis=-1)
    for left, middle, right in (np.moveaxis(values[..., i : i + 3], -1, 0) for i in (0, 2, 4, 6)):
        slope, bend = (right - left) / 2, np.maximum(left + right - 2 * middle, 1e-300)
        x = np.clip(-slope, -bend, bend) / bend
        least = np.minimum(least, middle + slope * x + bend * x * x / 2)
    return least


@convex.loss
def kink(w, at=0.0, steep=0.3):
    return steep * abs(w[0] - at)


@convex.learner
class Jumpy(convex.SeesGradient):
    def __init__(self, known):
        self.w, self.t, self.jump = np.zeros(known.d), 0, 0.0

    def draw(self, rng):
        self.jump = rng.random() - 0.5

    def play(self, point):
        point[0] = self.w[0] / 2 + self.jump

    def update(self, gradient):
        self.t += 1
        self.w[0] = min(max(self.w[0] - gradient[0] / 4, -1.0), 1.0)


@arms.learner
class Fickle(arms.SeesOneLoss):
    def __init__(self, known):
        self.K = known.K

    def play(self, t, rng):
        return int(rng.random() * self.K)

    def update(self, arm, loss):
        pass


@arms.schedule
def rotating(horizon):
    return [7, 100, 1, 150, horizon - 258], [
        {"name": "fixed", "values": np.roll([0.1, 0.9, 0.4], i).tolist()} for i in range(3)
    ]


@arms.environment
class Drifting(arms.Environment):
    def write(self, t, rng, losses):
        for arm in range(len(losses)):
            losses[arm] = rng.random() * (1 + math.sin(t / 40 + arm)) / 2


@sphere.targets
def turning(horizon):
    # One change falls on a checkpoint, where it ends no step.
    first = int(checkpoints(horizon)[60])
    return [first, 1, 40, horizon - first - 41], [[1, 0], [0, 1], [-0.6, 0.8]]


@sphere.learner
class Curious(sphere.Learner):
    def __init__(self, known):
        self.eta, self.w, self.x = 0.1, np.zeros(known.d), np.array([0.6, -0.8])

    def update(self, v, c):
        rl.add(self.w, -c, v)
        rl.assign(self.x, 1 / rl.norm(self.w), self.w)


BOWLS = [{"name": "quadratic", "offset": 0.5}, {"name": "linear", "direction": [1]}]
KINKS = [{"name": kink, "at": 0.5}, {"name": kink, "at": -0.5, "steep": 0.4}]
IN_A_BODY = convex, OnALine, least_on_a_line
AMONG_ARMS = arms, AmongArms, functools.partial(np.min, axis=-1)
ON_THE_SPHERE = sphere, OnTheCircle, lambda pull: -np.linalg.norm(pull, axis=-1)
LINE, THREE = {"learner": Jumpy, "dimension": 1}, {"learner": Fickle, "dimension": 3}
GAMES = {
    "cycle": (*IN_A_BODY, LINE | {"loss": {"name": "cycle", "losses": BOWLS, "lengths": [3, 4]}}),
    "signs": (*IN_A_BODY, LINE | {"loss": "random-signs", "body": "box"}),
    "table": (*AMONG_ARMS, THREE | {"loss": rotating}),
    "written": (*AMONG_ARMS, THREE | {"loss": Drifting}),
    "sphere": (
        *ON_THE_SPHERE,
        {"learner": Curious, "loss": "linear", "targets": turning, "dimension": 2},
    ),
    "kinks": (*IN_A_BODY, LINE | {"loss": {"name": "cycle", "losses": KINKS, "lengths": [5, 3]}}),
    "drawn bowls": (*IN_A_BODY, LINE | {"loss": {"name": "draws", "losses": BOWLS}}),
    "drawn kinks": (*IN_A_BODY, LINE | {"loss": {"name": "draws", "losses": KINKS}}),
}
SLOW = ("kinks", "drawn bowls", "drawn kinks")
EACH_GAME = [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in GAMES]
IN_EACH_FAMILY = [pytest.param("signs", marks=pytest.mark.slow), "written", "sphere"]


@functools.cache
def played(name, count):
    """A setting, its runs with any envelope, and the literal regret of each prefix."""
    family, spy, least, keys = GAMES[name]
    watching = family.check(monitors=[spy])(lambda s, runs: None)
    ROUNDS.clear()
    rl.setting(**keys, horizon=T, claims=[watching]).play(range(count), compiled=False)
    totals = np.reshape(ROUNDS[-count * T :], (count, T, -1)).cumsum(axis=1)
    s = rl.setting(**keys, horizon=T, claims=[family.bound(anytime=True)(lambda s, t: t)])
    runs = s.scored(preflight.play(s, range(count)))
    return s, runs, totals[..., 0] - least(totals[..., 1:])


def judged(name, count, values, **shape):
    """The evidence on a bound that has these values at t = 1, 2 and so on."""
    s, runs, _ = played(name, count)
    bound = GAMES[name][0].bound(anytime=True, **shape)(lambda s, t: values[int(t) - 1])
    return evaluate(rl.choose(bound), [s], [runs])


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("name", EACH_GAME)
@pytest.mark.parametrize("sign", [1, -1])
def test_one_round_past_a_tight_bound_on_every_path_is_found(name, sign):
    shape, regrets = {"kind": "path", "at_least": sign < 0}, played(name, 2)[2]
    tight = sign * ((sign * regrets).max(axis=0) + 1e-6)
    assert judged(name, 2, tight, **shape).supported
    for t in (AWKWARD[1], AWKWARD[120], T - 1):
        dipped = tight.copy()
        dipped[[t - 1, T - 2]] -= sign * 2e-6
        found = judged(name, 2, dipped, **shape)
        assert (found.p_value, found.first_failing) == (0, t)
        assert found.reason.endswith(f"the first that fails is t = {t}")


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("name", IN_EACH_FAMILY)
@pytest.mark.parametrize("sign", [1, -1])
def test_replicates_that_cross_in_different_rounds_count_together(name, sign):
    shape, regrets = {"kind": "whp", "at_least": sign < 0}, sign * played(name, 30)[2]
    loose = regrets.max(axis=0) + 1e-6
    assert judged(name, 30, sign * loose, **shape).supported
    # In each of these rounds, only the worst replicate or two cross.
    dips = np.array(AWKWARD[1::4]) - 1
    loose[dips] = np.sort(regrets, axis=0)[-2, dips] - 1e-6
    crossed = np.maximum.accumulate(regrets > loose, axis=1).sum(axis=0)
    found = judged(name, 30, sign * loose, **shape)
    assert found.reason.startswith(f"{crossed[-1]} of 30") and found.wrong_side
    assert found.first_failing == np.argmax(crossed > 3) + 1


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("name", IN_EACH_FAMILY)
@pytest.mark.parametrize("sign", [1, -1])
def test_one_mean_past_its_bound_is_found(name, sign):
    regrets, t = played(name, 30)[2], AWKWARD[-30]
    values = regrets.mean(axis=0) + sign * (1.5 * regrets.std(axis=0) + 0.1)
    assert judged(name, 30, values, at_least=sign < 0).supported
    values[t - 1] = regrets[:, t - 1].mean() + sign * 1e-3
    found = judged(name, 30, values, at_least=sign < 0)
    assert not found.supported and not found.wrong_side and found.prefix == t
    values[t - 1] -= sign * 1e4
    found = judged(name, 30, values, at_least=sign < 0)
    assert found.p_value < 1e-4 and found.first_failing == t


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("name", ["cycle", "written", "sphere"])
def test_a_loose_bound_plays_nothing_again(name, monkeypatch):
    s, _, regrets = played(name, 2)
    monkeypatch.setattr(type(s), "replay", None)
    assert judged(name, 2, np.full(T, regrets.max() + 40), kind="path").supported


@pytest.mark.usefixtures("plain")
def test_a_bound_reads_the_learner_and_a_monitor_after_each_round():
    @convex.monitor
    class Paid(convex.Monitor):
        def __init__(self, s):
            self.total = np.zeros(1)

        def played(self, learner, now):
            self.total[0] += now.value

    @convex.bound(kind="path", anytime=True, monitors=[Paid])
    def echo(s, t, runs, short_at=0):
        # With linear losses on [-1, 1] in turn, the best point gains 1 after an odd round.
        return runs["paid.total"][:, 0] + runs["learner.t"] % 2 + np.where(t == short_at, -1, 1e-6)

    signs = [{"name": "linear", "direction": [sign]} for sign in (1, -1)]
    s = rl.setting(**LINE, loss={"name": "cycle", "losses": signs}, horizon=T, claims=[echo])
    runs = s.scored(s.play(range(3)))
    assert evaluate(rl.choose(echo), [s], [runs]).supported
    assert evaluate(rl.choose(echo, short_at=T - 1), [s], [runs]).first_failing == T - 1


@pytest.mark.usefixtures("plain")
def test_what_cannot_be_covered_is_not_supported(monkeypatch):
    s, runs, regrets = played("cycle", 2)
    tight = regrets.max(axis=0) + 1e-6
    bound = convex.bound(kind="path", anytime=True)(lambda s, t: tight[int(t) - 1])
    found = evaluate(rl.choose(bound), [s], [runs | {"paid": runs["paid"] - 1}])
    assert not found.supported and "went otherwise" in found.reason
    monkeypatch.setattr(work, "MOST", 5000)
    found = judged("cycle", 2, tight, kind="path")
    assert not found.supported and found.p_value == 1 and "limit of work" in found.reason


@sphere.learner
class Lapsing(sphere.Learner):
    """It plays the target, but for a few rounds late in the game."""

    def __init__(self, known, start: int = 0):
        self.eta, self.x, self.epoch_end = 0.0, np.array([1.0, 0.0]), start

    def restart(self):
        self.x[0] = -self.x[0]
        self.epoch_end += 10 if self.x[0] < 0 else 10**15

    def update(self, v, c):
        pass


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("kind", ["path", "whp", "expectation"])
def test_one_round_of_a_trillion_is_found(kind):
    start = 700_000_000_123

    @sphere.bound(kind=kind, anytime=True)
    def steps_up(s, t, late=0, dip=0):
        return -1.0 if t == dip else 1 / math.sqrt(t) + 2 * min(max(t - start - late, 0), 10)

    learner = {"name": Lapsing, "start": start}
    s = rl.setting(learner=learner, loss="linear", dimension=2, horizon=1e12)
    runs = s.scored(s.play(range(1)))
    assert evaluate(rl.choose(steps_up), [s], [runs]).supported
    assert evaluate(rl.choose(steps_up, late=1), [s], [runs]).first_failing == start + 1
    assert evaluate(rl.choose(steps_up, dip=5e9 + 1), [s], [runs]).first_failing == 5e9 + 1
    opaque = sphere.bound(kind=kind, anytime=True)(lambda s, t: 30.0 + int(t) % 2)
    s_runs = [s], [runs]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(work, "MOST", 10**6)
        found = evaluate(rl.choose(opaque), *s_runs)
    assert not found.supported and "computed at each t" in found.reason


@convex.learner
class Stumbling(convex.SeesGradient):
    """It stays at the centre, but loses 1 in each of 200 rounds and then wins that back."""

    def __init__(self, known):
        self.t = 0

    def play(self, point):
        self.t += 1
        slope = -1.0 if self.t % 2 else 1.0
        point[0] = 0.0
        if 700_000 < self.t <= 700_400:
            point[0] = slope if self.t <= 700_200 else -slope

    def update(self, gradient):
        pass


@pytest.mark.slow
def test_a_compiled_learner_that_wins_its_regret_back_is_caught():
    @convex.bound(kind="path", anytime=True)
    def flat(s, t, most=1.0):
        return most + 1 / math.sqrt(t)

    signs = [{"name": "linear", "direction": [sign]} for sign in (1, -1)]
    keys = {"learner": Stumbling, "loss": {"name": "cycle", "losses": signs}, "dimension": 1}
    s = rl.setting(**keys, horizon=1e6, claims=[flat])
    runs = s.scored(preflight.play(s, range(1)))
    assert evaluate(rl.choose(flat, most=200), [s], [runs]).supported
    for most, first in ((1, 700_001), (100, 700_101), (199, 700_199)):
        found = evaluate(rl.choose(flat, most=most), [s], [runs])
        assert (found.p_value, found.first_failing) == (0, first)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"learner": "gradient-descent", "loss": "random-signs", "dimension": 2},
        {"learner": "exp3-ix", "loss": "coins", "dimension": 2},
        {"learner": "explore-exploit", "loss": "linear", "dimension": 2},
    ],
)
def test_a_compiled_replay_has_the_numbers_of_the_run(keys, monkeypatch):
    monkeypatch.setattr("regretlab.jit.playback._WORTH_COMPILING", 0)
    monkeypatch.setattr("regretlab.jit.fallback.say_once", lambda cost, error: pytest.fail(cost))
    s = rl.setting(**keys, horizon=3000)
    runs = s.scored(s.play(range(3, 40)))
    replayed = s.replay(runs, range(3, 40)).at(np.arange(1, 3001))
    expected = s.on_demand()["prefix_regret"](runs)["prefix_regret"]
    assert replayed.high[:, checkpoints(3000) - 1] == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
@pytest.mark.usefixtures("plain")
def test_a_bound_inside_the_spheres_bracket_is_left_open():
    keys = GAMES["sphere"][3] | {"loss": {"name": "ramp", "width": 0.9}}
    s = rl.setting(**keys, horizon=T)
    runs = s.scored(s.play(range(1)))
    each = s.replay(runs, range(1)).at(np.arange(1, T + 1))
    lengths, targets = turning(T)
    pulls = np.array(targets)[np.repeat([0, 1, 2, 0], lengths)]
    angles = np.linspace(0, 2 * np.pi, 5000)
    losses = 1 - np.clip(pulls @ [np.cos(angles), np.sin(angles)] / 0.9, -1, 1)
    width = (each.high - each.low)[0]
    assert (width >= losses.cumsum(axis=0).min(axis=1) - 0.02).all() and width[-2] > 1

    @sphere.bound(kind="path", anytime=True)
    def lowered(s, t, by=0.0):
        return each.high[0, int(t) - 1] + 1e-6 - by * (t == T - 1)

    assert evaluate(rl.choose(lowered), [s], [runs]).supported
    found = evaluate(rl.choose(lowered, by=0.5), [s], [runs])
    assert not found.supported and not found.wrong_side
    assert f"at t = {T - 1} the bound lies inside the comparator's bracket" in found.reason
    assert evaluate(rl.choose(lowered, by=width[-2] + 1), [s], [runs]).first_failing == T - 1


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("name", ["cycle", "written"])
def test_the_envelope_has_the_extremes_of_each_gap(name, monkeypatch):
    monkeypatch.setattr("regretlab.core.prefixes._MOST_ROUNDS_IN_A_BLOCK", 7)
    s, runs, regrets = played(name, 2)
    gaps = np.split(regrets, checkpoints(T), axis=1)[1:-1]
    kept = s.with_envelope(runs, range(2))
    for end, extreme in (("envelope_most", np.max), ("envelope_least", np.min)):
        assert kept[end] == pytest.approx(np.column_stack([extreme(gap, 1) for gap in gaps]))


@pytest.mark.usefixtures("plain")
@pytest.mark.parametrize("sign", [1, -1])
def test_skipping_rounds_on_the_sphere_misses_no_crossing(sign, monkeypatch):
    monkeypatch.setattr("regretlab.study.anytime.cover._SAMPLES", 4)
    monkeypatch.setattr("regretlab.study.anytime.cover._FINER", 2)
    worst = (sign * played("sphere", 2)[2]).max(axis=0)
    for t in AWKWARD[5::23]:
        values = worst + 5
        values[t - 1] = worst[t - 1] - 1e-6
        assert judged("sphere", 2, sign * values, kind="path", at_least=sign < 0).first_failing == t


@pytest.mark.usefixtures("plain")
def test_an_early_mean_is_tested_within_what_its_own_rounds_can_cost():
    # Two rounds cost at most 2, so no unseen game can lift their mean to 1.9.
    values = np.where(np.arange(1, T + 1) == 2, 1.9, -math.inf)
    found = judged("table", 30, values, at_least=True)
    assert found.p_value < 1e-6 and found.first_failing == 2


@pytest.mark.usefixtures("plain")
def test_an_array_that_grows_cannot_be_read_after_each_round():
    @arms.learner
    class Growing(Fickle):
        def __init__(self, known):
            self.K, self.seen = known.K, np.zeros(0)

        def update(self, arm, loss):
            self.seen = np.append(self.seen, loss)

    bound = arms.bound(anytime=True)(lambda s, t, runs: runs["learner.seen"].sum(axis=1))
    s = rl.setting(learner=Growing, loss=Drifting, dimension=2, horizon=20)
    with pytest.raises(rl.InputError, match="`seen` changes its shape"):
        evaluate(rl.choose(bound), [s], [s.scored(s.play(range(2)))])


PYRAMID = {"name": "polytope", "b": [1] * 5}
PYRAMID["A"] = [[1, 0, 1], [-1, 0, 1], [0, 2, 1], [0, -1, 1], [0, 0, -1]]


@pytest.mark.parametrize("body", ["simplex", PYRAMID])
def test_points_are_projected_a_face_at_a_time(body, monkeypatch):
    keys = {"learner": "gradient-descent", "loss": "linear", "dimension": 3, "horizon": T}
    s, ball = rl.setting(**keys, body=body), rl.setting(**keys)
    points = np.random.default_rng(0).normal(0, 1.5, (600, 3))
    expected = np.array([s.body.nearest(point) for point in points])
    project, calls = type(s.body).project, []
    monkeypatch.setattr(type(s.body), "project", lambda *given: calls.append(project(*given)))
    assert nearest_by_faces(s.body, points) == pytest.approx(expected, abs=1e-13)
    assert len(calls) < 200 and s.prefix_seconds(1) > 5 * ball.prefix_seconds(1)
