"""A bound that is written for one t, computed on arrays and on spans, against a plain loop."""

import math
from math import log2

import numpy as np
import pytest

import regretlab as rl
from regretlab import arms
from regretlab.study.anytime import work
from regretlab.study.anytime.formula import Formula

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
}
COMPUTED = {
    "wave": lambda t: math.sin(t) + t % 7,
    "mixes": lambda t: np.mean(t) - 5 * np.any(t == 20_001),
    "listed": lambda t: {20_001: -1}.get(t, 1),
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
    assert work.MOST - formula.work.left < 3e6
