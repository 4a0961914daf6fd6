"""A method that the game would never call is refused, so that no claim holds by its silence."""

import dataclasses

import numpy as np
import pytest

import regretlab as rl
from regretlab import arms, convex, sphere
from regretlab.core.parts import definition_of

IN_A_BODY = {"learner": "gradient-descent", "loss": "linear", "dimension": 2, "horizon": 10}
AMONG_ARMS = {"learner": "hedge", "dimension": 2, "horizon": 10}


def nothing(self, *arguments):
    pass


def subclass(base, *names, **members):
    return type("Mine", (base,), dict.fromkeys(names, nothing) | members)


@pytest.mark.parametrize(
    ("names", "meant"), [(["played", "update"], "updated"), (["updated", "play"], "played")]
)
def test_half_of_a_monitor_is_not_left_out(names, meant):
    watcher = convex.monitor(subclass(convex.Monitor, *names))
    lemma = convex.check(name="lemma", monitors=[watcher])(lambda s, runs: None)
    with pytest.raises(rl.InputError, match=f"nothing calls {names[1]}; did you mean {meant}?"):
        rl.setting(**IN_A_BODY, claims=[lemma])


def test_an_adversary_among_arms_is_not_left_blind():
    blind = arms.environment(subclass(arms.Environment, "write", "update"))
    with pytest.raises(rl.InputError, match="nothing calls update; did you mean observe?"):
        rl.setting(**AMONG_ARMS, loss=blind)


@pytest.mark.parametrize(
    ("name", "message"),
    [("draw", "a Learner has no such step"), ("play", "explore?"), ("restarts", "restart?")],
)
def test_a_learner_on_the_sphere(name, message):
    learner = sphere.learner(subclass(sphere.Learner, "update", name))
    with pytest.raises(rl.InputError) as refusal:
        rl.setting(learner=learner, loss="linear", dimension=3, horizon=10)
    assert f"nothing calls {name}" in str(refusal.value) and message in str(refusal.value)


def start_again(learner):
    learner.restart()


def test_a_method_that_a_helper_calls_or_that_has_a_name_of_its_own_is_accepted():
    def update(self, gradient):
        start_again(self)

    cls = subclass(convex.SeesGradient, "play", "restart", "potential", update=update)
    assert rl.setting(**IN_A_BODY | {"learner": convex.learner(cls)}).T == 10


@arms.environment
class DrawsFirst(arms.Environment):
    def __init__(self, known):
        self.uniform = 0.0

    def draw(self, rng):
        self.uniform = rng.random()

    def write(self, t, rng, losses):
        losses[0], losses[1] = self.uniform, 1.0


@arms.fault(target="loss")
class NeverDraws(DrawsFirst):
    def draw(self, rng):
        pass


def test_an_environment_among_arms_draws_before_it_writes_and_takes_a_fault():
    setting = rl.setting(**AMONG_ARMS | {"horizon": 400}, loss=DrawsFirst)
    totals = setting.play(range(3), compiled=False)["least_totals"][:, -1]
    assert setting.is_random and len(set(totals)) == 3
    assert np.abs(totals - 200).max() < 30  # five standard deviations of a sum of 400 uniforms

    cell = dataclasses.replace(setting.cell, fault=definition_of(NeverDraws))
    assert not cell.setting().play(range(1), compiled=False)["least_totals"].any()
