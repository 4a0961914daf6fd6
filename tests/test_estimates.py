"""What a setting foresees of its game: chance, limits of regret, steps and seconds."""

from types import SimpleNamespace

import numpy as np
import pytest

import regretlab as rl
from regretlab import sphere
from regretlab.core import pilot
from regretlab.sphere.setting import SphereSetting

CELL = {"learner": "explore-exploit", "loss": "linear", "dimension": 3, "horizon": 200}


def wake(learner):
    learner.eta = 0.5


@sphere.learner
class Fixed(sphere.Learner):
    def __init__(self, known, eta=0.0, start=1.0):
        self.eta, self.x = eta, np.array([start, 0, 0])

    def update(self, v, c):
        pass


@sphere.learner
class Picks(Fixed):
    def explore(self, rng, v):
        v[:] = self.x


@sphere.learner
class PicksByChance(Fixed):
    def explore(self, rng, v):
        rl.random_direction(rng, v)


@sphere.learner
class WakesInAHelper(Fixed):
    def observe(self, c):
        wake(self)


@pytest.mark.parametrize(
    "learner, options, is_random",
    [
        (Fixed, {}, False),
        (Fixed, {"start": 0.0}, True),
        (Fixed, {"start": 1e-200}, True),
        (Fixed, {"eta": 1.0}, True),
        (Picks, {"eta": 1.0}, False),
        (Picks, {"eta": 0.5}, True),
        (PicksByChance, {"eta": 1.0}, True),
        (WakesInAHelper, {}, True),
    ],
)
def test_a_game_is_random_exactly_if_its_replicates_differ(learner, options, is_random):
    s = rl.setting(**CELL | {"learner": {"name": learner} | options})
    record = s.play(range(4), compiled=False)
    assert s.is_random == is_random == any(np.ptp(one, axis=0).any() for one in record.values())


@pytest.mark.parametrize("start", [1.0, -1.0])
def test_the_best_and_the_worst_play_reach_the_limits_of_regret(start):
    losses = {"name": "runs", "shares": [0.3, 0.7], "losses": ["ramp", "dead-zone"]}
    s = rl.setting(**CELL | {"learner": {"name": Fixed, "start": start}, "loss": losses})
    assert s.regret_limits == pytest.approx((0, 60 * 2 + 140 * 1))
    regret = s.scored(s.play(range(1), compiled=False))["regret"]
    assert regret == pytest.approx(s.regret_limits[start < 0])


@sphere.learner
class Changing(sphere.Learner):
    def __init__(self, known, how=0):
        self.how, self.n, self.enough = how, 0, known.T**0.7
        self.eta = 1e-3 if how == 2 else 1.0

    def update(self, v, c):
        self.n += 1
        if self.how == 0:
            self.eta = min(1.0, 10 / self.n)
        elif self.how == 1 and self.n > self.enough:
            self.eta = 0.0
        elif self.how == 2 and self.n > 1000:
            self.eta = 0.5


@pytest.mark.parametrize("T", [1e7, 1e13])
def test_steps_of_a_learner_that_changes_eta_are_foreseen(T):
    for how, expected in enumerate([(20 * T) ** 0.5, T**0.7, (T - 1e6) / 2]):
        cell = CELL | {"learner": {"name": Changing, "how": how}, "horizon": T}
        assert 0.7 < rl.setting(**cell).steps() / expected < 1.4
        assert rl.setting(**cell).steps() == rl.setting(**cell).steps()


def test_the_doubling_tricks_steps_are_summed_over_its_epochs():
    rounds = np.arange(1, 5001)
    expected = np.sum(2 ** (-np.floor(np.log2(rounds)) / 3))
    steps = rl.setting(**CELL | {"learner": "doubling", "horizon": 5000}).steps()
    assert steps == pytest.approx(expected + 2)


@pytest.mark.parametrize("cost", [lambda n: 3e-8 * n, lambda n: 0.2 * n, lambda n: 1e-9 * n * n])
def test_seconds_follow_a_made_up_clock_and_a_sweep_is_timed_once(cost, monkeypatch):
    calls = []

    def play(setting, replicates, steps, compiled=True):
        assert replicates.start >= pilot.FIRST_PILOT
        calls.append(0.003 + len(replicates) * cost(steps))

    monkeypatch.setattr(pilot, "_paces", {})
    monkeypatch.setattr(pilot, "_causes", {})
    monkeypatch.setattr(pilot.time, "process_time", lambda: sum(calls))
    monkeypatch.setattr(SphereSetting, "play", play)
    timed = set()
    for eta, T in [(1.0, 1e9), (0.5, 1e8), (0.1, 1e12)]:
        s = rl.setting(**CELL | {"learner": {"name": Fixed, "eta": eta}, "horizon": T})
        assert s.seconds() == pytest.approx(cost(eta * T), rel=0.01)
        timed.add(len(calls))
    assert len(timed) == 1


@pytest.mark.parametrize("paused_call", range(20))
def test_one_pause_of_pythons_does_not_pass_for_the_cost_of_a_step(paused_call, monkeypatch):
    calls = []

    def play(replicates, steps, compiled=True):
        calls.append(0.003 + len(replicates) * 3e-8 * steps + 0.3 * (len(calls) == paused_call))

    monkeypatch.setattr(pilot.time, "process_time", lambda: sum(calls))
    setting = SimpleNamespace(lanes=16, is_random=True, play=play)
    pace = pilot._time(setting, 1e9, is_plain=False)
    assert len(calls) < 20
    assert 0.5 < pace.total(1e9) / 30 < 2
