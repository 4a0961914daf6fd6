"""A bound that is written for one t, computed on arrays and on spans, against a plain loop."""

import math
import types
from math import log2

import numpy as np
import pytest

import regretlab as rl
from regretlab import arms
from regretlab.study.anytime import work
from regretlab.study.anytime.formula import Formula
from regretlab.study.runs import Measurements

FIRST, LAST = np.array([2, 700, 9000]), np.array([699, 8999, 40_000])
GAPS = np.array([0.1, 0.25, 0.5])


def helper(t):
    return max(math.sqrt(t), 30, t / 100)


def in_place(t):
    before = t
    t += 1
    return t / before


def forgiving(t):
    try:
        return -1 if t == 20_001 else 1
    except Exception:
        return 1


def looked_up(t):
    try:
        return {20_001: -1}[t]
    except Exception:
        return 1


def root_of_a_dip(t):
    try:
        return math.sqrt(0.25 - (t - 20_001) ** 2)
    except:  # noqa: E722
        return 7


ELSEWHERE = types.ModuleType("__main__.elsewhere")
ELSEWHERE.helper = helper
ENCLOSED = {
    "dip": lambda t: math.log(t) - (t == 20_001),
    "valley": lambda t: abs(t - 20_000.5) + (t - 3000) ** 2 / t,
    "helper": lambda t: float(helper(t)) / math.log(t, 10),
    "doubling": lambda t: 2 ** int(log2(t)) - np.asarray(2, dtype=float) * t**0.9,
    "gaps": lambda t: np.sum(8 * math.log(t) / GAPS) - (GAPS * t).sum() / 100,
    "window": lambda t: 3 - ((t > 20_000) + (t < 20_003)),
    "where": lambda t: np.where(20_000 < t < 20_003, -t, t),
    "in place": in_place,
    "forgiving": forgiving,
    "module": lambda t: ELSEWHERE.helper(t),
    "bits": lambda t: 2 ** int(t).bit_length() - t // 3,
    "epochs": lambda t: sum(2 ** (k / 2) for k in range(int(log2(t)) + 1)) - round(t**0.5),
}
COMPUTED = {
    "wave": lambda t: math.sin(t) + t % 7,
    "mixes": lambda t: np.mean(t) - 5 * np.any(t == 20_001),
    "listed": lambda t: {20_001: -1}.get(t, 1),
    "looked up": looked_up,
    "caught": root_of_a_dip,
    "all": lambda t: -1 if np.all(t == 20_001) else 1,
    "pair": lambda t: np.max([np.minimum(abs(t - 20_001), 1), 0 * t]),
    "number": lambda t: -1 if isinstance(t, float) and t == 20_001 else 1,
}


def formula_of(function, at_least=False):
    bound = arms.bound(anytime=True, at_least=at_least)(lambda s, t: function(t))
    return Formula(rl.choose(bound), None, {"regret": np.zeros(1)})


@pytest.mark.parametrize("name", [*ENCLOSED, *COMPUTED])
def test_no_value_is_tighter_than_the_tightest(name):
    function = (ENCLOSED | COMPUTED)[name]
    rounds = np.arange(19_900, 20_300)
    expected = [float(function(float(t))) for t in rounds]
    assert formula_of(function).at(rounds)[0] == pytest.approx(expected, rel=1e-12)
    values = np.split(np.array([function(float(t)) for t in range(2, 40_001)]), FIRST[1:] - 2)
    for sign in (1, -1) if name in ENCLOSED else (1,):
        least = np.array([(sign * some).min() for some in values])
        found = sign * formula_of(function, sign < 0).tightest(FIRST, LAST)
        assert (found <= least + 1e-9).all() and found == pytest.approx(least, rel=0.02, abs=0.6)


@pytest.mark.parametrize("name", ENCLOSED)
def test_ordinary_formulas_cost_little_at_any_horizon(name):
    formula = formula_of(ENCLOSED[name])
    formula.tightest(np.array([2]), np.array([10**15]))
    # The end of each of the 50 epochs is found by halving.
    assert work.MOST - formula.work.left < (3e7 if name == "epochs" else 3e6)


@pytest.mark.parametrize(
    "function",
    [lambda t: np.arange(500.0)[t - 1], lambda t: sum(range(t)), lambda t: t & t.bit_length()],
)
def test_t_serves_as_a_whole_number(function):
    expected = [function(t) for t in range(1, 400)]
    assert formula_of(function).at(np.arange(1, 400))[0].tolist() == expected


def test_a_bound_without_a_value_is_told_at_which_round():
    with pytest.raises(rl.InputError, match=r"at t = 321; where it claims nothing, return math"):
        formula_of(lambda t: math.nan if t == 321 else t).at(np.arange(1, 400))


@pytest.mark.parametrize(
    "function, is_quick",
    [
        (lambda t, w: np.sqrt(t * w.sum(axis=1)) + w[:, 0] - np.linalg.norm(w, axis=-1), True),
        (lambda t, w: np.where(w.max(1) > 0.9, t, np.clip(w[:, 1], 0.2, 0.4)), True),
        (lambda t, w: w[:, 0] - np.all(t == 77), False),
        (lambda t, w: (w * t).sum(axis=1), False),
    ],
)
def test_the_runs_of_many_rounds_are_not_mixed(function, is_quick):
    ws, rounds = np.random.default_rng(1).random((3, 200, 2)), np.arange(1, 201)
    bound = arms.bound(anytime=True)(lambda s, t, runs: function(t, runs["w"]))
    formula = Formula(rl.choose(bound), None, Measurements({"regret": np.zeros(3)}, None))
    expected = np.column_stack([function(t, ws[:, t - 1]) for t in rounds])
    assert formula.at(rounds, lambda name: ws) == pytest.approx(expected, rel=1e-12)
    assert (work.MOST - formula.work.left < 5000) == is_quick
