"""The search's quick games are the ordinary ones, and it finds optima that are known by hand."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex, sphere
from regretlab.core.schedule import Runs
from regretlab.jit import kernel
from regretlab.search.engine import estimate_seconds, find
from regretlab.search.problem import Problem
from regretlab.search.referee import Heat, Referee
from regretlab.search.space import Space, number_in
from regretlab.study.config import build_study
from regretlab.study.evaluate import evaluate
from regretlab.study.template import Between

TRIANGLE = {"name": "polytope", "A": [[-1, 0], [0, -1], [1, 2]], "b": [0.2, 0.5, 1]}
SPHERE = {"learner": "explore-exploit", "loss": "any", "targets": "any"}
DESCENT = {"learner": "gradient-descent", "loss": "any"}


def between(low, high):
    return {"between": [low, high]}


def problem_of(claim, candidates=None, seed=0, **keys):
    keys |= {"claims": [claim]} | ({"search": {"candidates": candidates}} if candidates else {})
    study = build_study({"seed": seed, "experiments": {"it": keys}}, Path())
    return Problem.of(study.experiments["it"].searches[0])


def pairs(problem, rounds=1):
    """Random candidates of every form, each with its quick setting and its config's own."""
    space, rng = Space(problem), np.random.default_rng(3)
    for form, size in [*enumerate(space.sizes)] * rounds:
        genes = rng.uniform(-0.1, 1.1, size).clip(0, 1)
        candidate = space.candidate(form, genes, problem.horizon)
        quick = space.cell(candidate, problem.horizon, 0)
        config = json.loads(json.dumps(list(space.values(candidate).values())))
        ordinary = problem.cell(dict(zip(space.values(candidate), config, strict=True)))
        vars(ordinary)["_roots"] = quick._roots  # the same random numbers
        yield space, candidate, quick.setting(), ordinary.setting()


@pytest.mark.parametrize("d", [1, 2, 40])
def test_closed_forms_on_the_sphere_are_the_measured_constants(d):
    for _, _, quick, ordinary in pairs(problem_of("theorem-3", **SPHERE, dimension=d, horizon=1e9)):
        for name in ("L", "B", "rho", "V", "sum_a", "random_excess"):
            assert getattr(quick, name) == pytest.approx(getattr(ordinary, name), rel=1e-7), name
        np.testing.assert_allclose(quick.gammas, ordinary.gammas, rtol=1e-6, atol=1e-14 * quick.B)
        # Both search for the best point, and the quick one on a coarse grid.
        assert abs(quick.bracket[1] - ordinary.bracket[1]) <= 0.01 * quick.L * quick.T


@pytest.mark.parametrize("body", ["ball", "box", "simplex", TRIANGLE])
def test_the_quick_comparator_brackets_the_certified_one(body):
    problem = problem_of("gradient-descent", **DESCENT, body=body, dimension=2, horizon=997)
    for _, _, quick, ordinary in pairs(problem):
        assert quick.constants == ordinary.constants
        best, exact, slack = quick.best, ordinary.best, 1e-10 * quick.B
        assert best.lower - slack <= exact.lower <= exact.upper <= best.upper + slack
        names = [loss.choice.name for loss in quick.losses.losses]
        is_exact = len(names) == 1 or "distance" not in names
        assert best.upper - exact.upper <= (slack if is_exact else 0.01 * quick.L)


def test_counts_of_a_repeating_schedule_are_those_of_its_rounds():
    runs, rounds = Runs.repeating([3, 0, 1, 5], 3, 31).compact()[0], [31, 0, 9, 4, 18, 4, 12]
    each = runs.at(np.arange(1, 32))
    assert runs.counts_until(rounds).tolist() == [
        np.bincount(each[:t], minlength=2).tolist() for t in rounds
    ]
    assert runs.rounds_per_item().tolist() == np.bincount(each).tolist()


def test_a_piecewise_linear_loss_runs_through_its_values():
    loss = {"name": "piecewise-linear", "values": [2, 0.5, 0.5, 0, -1]}
    s = rl.setting(learner="explore-exploit", loss=loss, dimension=1, horizon=10)
    z = np.linspace(-1, 1, 21)
    expected = np.interp(z, np.linspace(-1, 1, 5), loss["values"])
    np.testing.assert_allclose([s.losses.losses[0](one) for one in z], expected, atol=1e-15)
    assert (s.L, s.B, s.gamma) == (3, 2, 1.5)


def test_genes_reach_both_ends_and_every_whole_number():
    genes = np.linspace(0, 1, 2001)
    assert {number_in(Between(3, 40, whole=True), gene) for gene in genes} == set(range(3, 41))
    for low, high in ((1e-4, 3.0), (-2.0, 0.1)):
        values = [number_in(Between(low, high), gene) for gene in genes]
        assert (values[0], values[-1]) == (low, high)
        assert values == sorted(values)


def narrow(s):
    width = s.cell.parts["loss"].options["width"]
    return rl.Assumption("width <= 0.31", width <= 0.31, f"width = {width}")


@sphere.check(needs="nothing", assumes=[narrow])
def rising(s, runs):
    width = s.cell.parts["loss"].options["width"]
    if s.d == 9:
        raise RuntimeError("not in nine dimensions")
    return rl.evidence.on_every_path(width * s.d, 2)


def test_the_winner_is_on_the_edge_of_the_assumptions_and_never_one_that_raises():
    loss = {"name": "ramp", "width": between(0.2, 1)}
    keys = {"learner": "explore-exploit", "loss": loss, "dimension": between(2, 9), "horizon": 100}
    found = find(problem_of(rising, 300, **keys))
    assert found.keys["dimension"] == 8
    assert found.keys["loss"]["width"] in (0.3, 0.31)
    assert found.strain == pytest.approx(4 * found.keys["loss"]["width"])
    assert 0 < found.admissible < found.candidates <= 300


def test_without_an_admissible_candidate_the_obstacle_is_named():
    loss = {"name": "ramp", "width": between(0.5, 1)}
    found = find(
        problem_of(rising, 30, learner="explore-exploit", loss=loss, dimension=2, horizon=9)
    )
    assert (found.keys, found.admissible) == (None, 0)
    assert found.obstacle == "it assumes that width <= 0.31"


@pytest.mark.parametrize("candidates", [1, 2, 17])
def test_a_tiny_budget_is_kept(candidates):
    problem = problem_of("gamma-ceiling", candidates, **SPHERE, dimension=3, horizon=1e6)
    assert 1 <= find(problem).candidates <= candidates
    assert estimate_seconds(problem) > 0


def test_the_winner_is_simplified_to_the_plainest_that_is_as_bad():
    """gamma <= L/d is tight just for a straight loss, whatever the targets."""
    found = find(problem_of("gamma-ceiling", 600, **SPHERE, dimension=3, horizon=1e6))
    assert found.strain == pytest.approx(1, abs=0.003)
    assert found.keys["loss"]["name"] == "piecewise-linear"
    assert "scale" not in found.keys["loss"]
    assert found.keys["targets"] == "fixed"


def test_the_seed_alone_decides_what_is_found():
    keys = {**SPHERE, "dimension": between(3, 9), "horizon": 1e6}
    first, again, other = (find(problem_of("polynomial-gamma", 40, s, **keys)) for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "keys"),
    [
        ("gradient-descent", {**DESCENT, "dimension": 3}),
        ("one-point", {"learner": "one-point", "loss": "any", "dimension": 1}),
        ("theorem-3-weighted", {**SPHERE, "dimension": 12}),
    ],
)
def test_a_candidates_score_is_that_of_the_ordinary_cell_of_its_config(claim, keys):
    problem, compared = problem_of(claim, **keys, horizon=120), 0
    for space, candidate, quick, ordinary in pairs(problem):
        if ordinary.name == "sphere" and ordinary.vectors.shape[1] == 1:
            continue  # the quick game draws its directions for two coordinates
        runs = ordinary.scored(ordinary.play(range(2), compiled=False))
        own = quick.scored(quick.play(range(2)))
        paid = "total" if "total" in runs else "trace"
        np.testing.assert_allclose(own[paid], runs[paid], rtol=1e-7, atol=1e-9 * quick.B)
        if np.allclose(own["regret_low"], runs["regret_low"], rtol=1e-7):
            score = Referee(space, 0).rescore(candidate, Heat(120, 2, 0))
            assert score == pytest.approx(evaluate(problem.claim, [ordinary], [runs]).strain)
            compared += 1
    assert compared >= (2 if "targets" in keys else 10)


@convex.bound(kind="path")
def too_small(s):
    return 0.95 * s.L * math.sqrt(s.T)


@pytest.mark.slow
def test_one_kernel_finds_the_tight_instance_of_descent():
    before = len(kernel._kernels)
    found = find(problem_of(too_small, 1500, **DESCENT, dimension=3, horizon=2e4))
    assert len(kernel._kernels) <= before + 1
    assert 1.04 < found.strain <= 1 / 0.95 + 1e-9
    assert found.horizon == 20_000
    assert found.first_over <= found.horizon


@convex.learner(bodies=("ball",))
class Reckless(convex.SeesGradient):
    def __init__(self, known, reach=0.5):
        self.reach = reach

    def play(self, point):
        point[0] = -self.reach

    def update(self, gradient):
        if 0.6 < self.reach <= 1:
            raise ValueError("too far")


@pytest.mark.slow
def test_a_run_that_breaks_or_raises_is_no_winner():
    learner = {"name": Reckless, "reach": between(0.0, 2.0)}
    found = find(
        problem_of(too_small, 200, learner=learner, loss="linear", dimension=1, horizon=100)
    )
    assert found.keys["learner"]["reach"] == pytest.approx(0.6, abs=0.1)
    assert found.keys["learner"]["reach"] <= 0.6
    assert found.admissible < found.candidates
