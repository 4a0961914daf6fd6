"""One process changes a value in place and then defines it anew, as a notebook's cells do.

What was remembered under the first digest must not have followed the change.
"""

import both_ways
import numpy as np
import pytest

import regretlab as rl
from regretlab import convex, sphere

LEARNER = """
import numpy as np

GAINS, NESTED = np.array([0.5, 0.25]), (1.0, (np.ones(1),))

class Learner:
    boost = 1.0

    def __init__(self):
        self.total = 0.0

    def update(self, s, value, rng):
        self.total += GAINS[1] * NESTED[1][0][0] * self.boost
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REGRETLAB_CACHE", str(tmp_path / "cache"))


def total(learner, lanes):
    return both_ways.compiled(learner, rounds=4, lanes=lanes)[0].learner.total


@pytest.mark.usefixtures("cache")
def test_compiled_code_keeps_the_arrays_that_its_digest_names(tmp_path):
    old = both_ways.load(tmp_path / "cell.py", LEARNER)
    assert total(old.Learner(), lanes=2) == 1
    old.GAINS[1], old.NESTED[1][0][0] = 8.0, 3.0
    assert total(both_ways.load(tmp_path / "cell.py", LEARNER).Learner(), lanes=1) == 1


@pytest.mark.usefixtures("cache")
def test_a_changed_class_does_not_stand_in_for_its_twin(tmp_path):
    old = both_ways.load(tmp_path / "cell.py", LEARNER)
    assert total(old.Learner(), lanes=2) == 1
    old.Learner.boost = 5.0
    learner = both_ways.load(tmp_path / "cell.py", LEARNER).Learner()

    def read_boost(games, generators):
        return games[0].learner.boost

    layout, start = both_ways.flatten(both_ways.Game(learner))
    slots, streams = np.repeat(start[:, None], 2, 1), both_ways.table_of(both_ways.generators(2))
    assert both_ways.kernel(read_boost, layout, 2)(slots, streams) == 1


def test_a_changed_gradient_does_not_stand_in_for_its_twin():
    def slope_found(slope):
        @convex.loss(gradient=lambda w: slope.copy())
        def tilted(w):
            return slope[0] * w[0]

        setting = rl.setting(learner="gradient-descent", loss=tilted, dimension=1, horizon=10)
        out, gradients = np.zeros(1), setting.gradients
        gradients.subgradient.write(np.zeros(1), gradients.rows[0], out)
        return out[0]

    slope = np.array([0.25])
    assert slope_found(slope) == 0.25
    slope *= 2
    assert slope_found(np.array([0.25])) == 0.25


def test_a_changed_loss_on_the_sphere_does_not_stand_in_for_its_twin():
    def setting_with(slope):
        @sphere.loss
        def tilted(z):
            return -slope[0] * z

        return rl.setting(learner="explore-exploit", loss=tilted, dimension=3, horizon=1000)

    slope = np.array([0.25])
    assert pytest.approx(0.25) == setting_with(slope).B
    slope *= 2
    assert setting_with(np.array([0.25])).gamma == pytest.approx(0.25 / 3)


def test_a_replay_leaves_a_closures_value_alone(monkeypatch):
    """A step is nudged when it differs by rounding. Here every step is."""
    from regretlab.jit.replay import Replay

    monkeypatch.setattr(Replay, "compare_with", lambda replay, *_: replay._play_nudged(0))
    rate = 0.3

    @convex.learner
    class Closed(convex.SeesGradient):
        def __init__(self, known):
            self.w = np.zeros(known.d)

        def play(self):
            return self.w

        def update(self, gradient):
            self.w -= rate * gradient

    loss = {"name": "quadratic", "sigma": 1, "offset": [0.5]}
    results = rl.simulate(learner=Closed, loss=loss, dimension=1, horizon=5)
    assert rate == 0.3
    assert results.regret.regret[0] == pytest.approx(sum(0.49**t for t in range(5)) / 8)


def test_a_changed_function_in_an_attribute_does_not_stand_in_for_its_twin():
    class Holder:
        def __init__(self, table):
            self.total, self.look_up = 0.0, lambda: table[0]

    def read_total(games, generators):
        return games[0].learner.total

    def look_up(games, generators):
        return games[0].learner.look_up()

    def result(loop, table):
        layout, start = both_ways.flatten(both_ways.Game(Holder(table)))
        streams = both_ways.table_of(both_ways.generators(2))
        return both_ways.kernel(loop, layout, 2, keep=False)(
            np.repeat(start[:, None], 2, 1), streams
        )

    table = np.array([0.25])
    assert result(read_total, table) == 0
    table *= 2
    assert result(look_up, np.array([0.25])) == 0.25
