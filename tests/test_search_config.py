"""`any` and `between` make an experiment a search, and a wrong use of them is refused at once."""

import pickle
from pathlib import Path

import pytest

from regretlab.core.errors import InputError
from regretlab.search.problem import Problem
from regretlab.study.config import build_study
from regretlab.study.template import AnyPart, Between

BASE = {
    "learner": "explore-exploit",
    "loss": "any",
    "dimension": 3,
    "horizon": 1e6,
    "claims": ["theorem-2"],
    "draw": False,
}


def between(low, high):
    return {"between": [low, high]}


def study(**keys):
    return build_study({"experiments": {"it": BASE | keys}}, Path.cwd())


def problems(**keys):
    return [Problem.of(search) for search in study(**keys).experiments["it"].searches]


def test_free_places_are_found_at_any_depth_and_filled_in():
    ramp = {"name": "ramp", "width": between("1/4", 1)}
    loss = {"name": "runs", "shares": [0.5, 0.5], "losses": ["linear", ramp]}
    [problem] = problems(
        loss=loss | {"repeat": between(1, "1e3")},
        targets="any",
        dimension=between(3, 40),
        search={"candidates": 500},
    )
    assert problem.free == {
        ("loss", "losses", 1, "width"): Between(0.25, 1.0),
        ("loss", "repeat"): Between(1, 1000, whole=True),
        ("targets",): AnyPart(),
        ("dimension",): Between(3, 40, whole=True),
    }
    values = dict(zip(problem.free, [0.3, 7, "jitter", 12], strict=True))
    cell = pickle.loads(pickle.dumps(problem)).cell(values, horizon=99)
    assert cell.spec["loss"]["losses"][1]["width"] == 0.3 and cell.spec["loss"]["repeat"] == 7
    assert (cell.parts["targets"].name, cell.dimension, cell.horizon) == ("jitter", 12, 99)
    assert problem.candidates == 500 and ramp["width"] == between("1/4", 1)


def test_each_claim_in_each_swept_combination_is_one_search_and_one_check():
    found = study(claims=["theorem-2", "lemma-1"], noise=["none", "sign"], horizon=[1e4, 1e5, 1e6])
    labels = [search.label for search in found.experiments["it"].searches]
    assert len(set(labels)) == 12 and labels[1] == "lemma-1, noise=none, T=1e4"
    assert found.level == pytest.approx(1e-3 / 12)


def test_a_candidate_never_meets_the_random_numbers_of_the_verdict():
    [problem] = problems()
    candidate = problem.cell({("loss",): "ramp"})
    [chosen] = study(loss="ramp").experiments["it"].entries
    assert candidate.spec == chosen.cell.spec
    draws = [
        {rng.random() for stream in cell.streams(range(5)) for rng in stream}
        for cell in (candidate, chosen.cell)
    ]
    assert not draws[0] & draws[1]


def width(value):
    return {"loss": {"name": "ramp", "width": value}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (width(between(1, 0.5)), "loss.width.between: the first end must be below the second"),
        (width(between(1, 1)), "loss.width.between: the first end must be below"),
        (width(between("low", 1)), "loss.width.between: expected a number"),
        (width(between(0.1, float("inf"))), "loss.width.between: expected a number"),
        (width({"between": 3}), "loss.width: write a range as"),
        (width(between(0.1, 1) | {"step": 2}), "loss.width: write a range as"),
        (width(between(-1, 1)), "loss.width: input should be greater than 0"),
        ({"loss": between(0, 1)}, "loss: a range stands for a number"),
        ({"loss": {"name": "runs", "shares": [1], "losses": ["any"]}}, "`any` stands alone"),
        ({"loss": "convex/any"}, "loss: the learner plays in the sphere family"),
        ({"learner": "any"}, "learner: this learner cannot be left to a search"),
        ({"dimension": "any"}, "dimension: a number is left free by a range"),
        ({"dimension": between(2.5, 4)}, "dimension.between: expected whole numbers"),
        ({"dimension": between(0, 4)}, "dimension.between: expected whole numbers"),
        ({"dimension": between(2, 1e7)}, "dimension: at most 1,000,000"),
        ({"horizon": between(10, 100)}, "horizon: a search chooses the instance"),
        ({"confidence": {"tau": between(0.1, 0.2)}}, "confidence: a search chooses"),
        ({"claims": [{"name": "exp3", "c": between(1, 2)}]}, "claims: a search chooses"),
        ({"claims": []}, "claims: a search needs a claim"),
        ({"claims": "two-thirds-rate", "horizon": [10, 100]}, "has no margin"),
        ({"claims": {"name": "theorem-2", "expect": "vacuous"}}, "claims.expect: a search breaks"),
        ({"faults": ["flipped-sign"]}, "faults: a search cannot plant"),
        ({"replicates": [2, 3]}, "replicates: a search judges its winner once"),
        ({"loss": ["any", "ramp"]}, "with ramp nothing is free"),
        ({"loss": "ramp", "search": {"candidates": 9}}, "search: nothing is free"),
        ({"search": {"candidates": 0}}, "search.candidates: input should be greater"),
        ({"search": {"candidate": 9}}, "did you mean 'candidates'"),
        ({"horizon": list(range(1, 102))}, "101 searches; the limit is 100"),
    ],
)
def test_a_wrong_search_is_refused_with_its_cause(keys, message):
    with pytest.raises(InputError) as caught:
        study(**keys)
    assert message in str(caught.value)
