"""Functions that come from disk play as freshly compiled ones, and never stand in for others."""

import os
import subprocess
import sys
import types
from pathlib import Path

import both_ways
import numba
import numpy as np
import pytest

from regretlab.jit.functions import compiled
from regretlab.jit.inlining import inlined
from regretlab.jit.kernel import kernel
from regretlab.jit.layout import flatten
from regretlab.jit.method_cache import MethodCache

TESTS = Path(__file__).parent


def shifted(folder, shift):
    """All have one name and one count, as two functions of different processes can."""

    def entry(array, index):
        return array[index] + shift

    numba.core.bytecode.FunctionIdentity._unique_ids = iter(range(10**6, 10**9))
    dispatcher = inlined(entry, boundscheck=True)
    dispatcher._cache = MethodCache(folder, f"shift-{shift}", entry)
    dispatcher.compile((numba.float64[::1], numba.int64))
    return dispatcher


def test_functions_of_one_name_stay_apart_and_still_raise(tmp_path, monkeypatch):
    identity = numba.core.bytecode.FunctionIdentity
    monkeypatch.setattr(identity, "_unique_ids", identity._unique_ids)
    fresh = [shifted(tmp_path, shift) for shift in (1, 10)]
    assert len({one.overloads[one.signatures[0]].fndesc.mangled_name for one in fresh}) == 1
    one, ten = (shifted(tmp_path, shift) for shift in (1, 10))
    assert one.stats.cache_hits and ten.stats.cache_hits
    both = numba.njit(lambda array, index: (one(array, index), ten(array, index)))
    assert both(np.array([0.0, 0.5]), 1) == (1.5, 10.5)
    with pytest.raises(IndexError):
        both(np.array([0.0, 0.5]), 2)


def test_a_kept_function_calls_the_function_that_it_is_given_now(tmp_path):
    def applied(function):
        apply = inlined(lambda function, x: function(x) + 1)
        apply._cache = MethodCache(tmp_path, "apply", apply.py_func)
        given = inlined(function)
        return numba.njit(lambda x: apply(given, x))(3.0), bool(apply.stats.cache_hits)

    assert applied(lambda x: 2 * x) == (7.0, False)
    assert applied(lambda x: x * x) == (10.0, True)
    assert applied(lambda x: x > 0) == (2, False)


OWN = """
def twice(function, x):
    return function(function(x))

def halve(x):
    return x / 2

def triple(x):
    return 3 * x

class Part:
    rate = 0.5

    def __init__(self, **attributes):
        vars(self).update(attributes)

    def take(self, x):
        self.total += self.rate * x + self.w[-1]
        return self.total

class Faster(Part):
    rate = 2.0

class Counting(Part):
    def take(self, x):
        self.total += 1
        return int(self.total)

class Whole(Part):
    def step(self):
        self.x += self.first.take(halve(self.x)) / 4 + twice(self.change, self.second.take(1.0))

def loop(wholes, generators, rounds):
    for _ in range(rounds):
        wholes[0].step()
"""


def test_kept_methods_serve_other_objects_only_where_they_are_right(tmp_path, monkeypatch):
    monkeypatch.setenv("REGRETLAB_CACHE", str(tmp_path))
    own = types.ModuleType("regretlab.made_for_a_test")
    exec(OWN, vars(own))

    def part(cls=own.Part, d=2):
        return cls(total=0.25, w=np.arange(1.0, d + 1))

    def compiles_step(first, second, change=own.triple, **earlier):
        whole = own.Whole(**earlier, x=1.0, first=first, second=second, change=change)
        (layout, slots), misses = flatten(whole), compiled(own.Whole.step).stats.cache_misses
        before = len(misses)
        kernel(own.loop, layout, 1)(slots, np.zeros((1, 4), np.int64), 3)
        own.loop([whole], None, 3)
        np.testing.assert_allclose(slots, flatten(whole)[1], rtol=1e-14)
        return len(misses) > before

    assert compiles_step(part(), part(own.Faster))
    moved = own.Part(w=np.ones(3), total=0.5)
    assert not compiles_step(part(own.Faster), moved, lambda x: x - 1)
    assert compiles_step(part(), part(own.Faster), unused=0.0)
    assert compiles_step(part(own.Counting), part())
    assert compiles_step(part(), part(own.Faster), own.halve)
    assert compiles_step(part(), part(d=3))
    assert not compiles_step(part(own.Faster), part())
    assert len(compiled(own.loop).stats.cache_misses) == 2  # with a user's lambda, and without


USERS = """\
class Plain:
    def __init__(self):
        self.x = 0.0

    def update(self, s, value, rng):
        self.x += 1

class Watchful(Plain):
    def __setattr__(self, name, value):
        vars(self)[name] = 2 * value

class Asks(Plain):
    step = 1

    def update(self, s, value, rng):
        self.x += 2 if isinstance(self.step, float) else 1

class Real(Asks):
    step = 1.0
"""


def test_a_users_kept_method_is_checked_anew_for_each_class(tmp_path):
    module = both_ways.load(tmp_path / "mine.py", USERS)
    for cls, expected in [(module.Plain, 3), (module.Real, 6), (module.Asks, 3)]:
        assert both_ways.compiled(cls(), 3)[0].learner.x == expected
    with pytest.raises(both_ways.Failure, match="line 6.*__setattr__"):
        both_ways.compiled(module.Watchful(), 3)


FAIL = """
import sys
from pathlib import Path
import both_ways
from regretlab.jit.functions import compiled

module = both_ways.load(Path(sys.argv[1]), '''\\
import numpy as np

class Mine:
    def __init__(self, d):
        self.w, self.n, self.key = np.zeros(d), 0, 0

    def update(self, s, value, rng):
        self.n += 1
        self.key = hash((value, 1.5))
        self.w[: self.n] = s[:1] if self.n < 3 else s[:2]
''')
try:
    both_ways.compiled(module.Mine(int(sys.argv[2])), 3)
except both_ways.Failure as failure:
    print(bool(compiled(module.Mine.update).stats.cache_hits), failure)
"""


@pytest.mark.slow
def test_a_users_kept_method_raises_the_same_error_in_another_process(tmp_path):
    def fail(d):
        command = [sys.executable, "-c", FAIL, tmp_path / "mine.py", str(d)]
        variables = os.environ | {"REGRETLAB_CACHE": str(tmp_path)}
        printed = subprocess.check_output(command, env=variables, cwd=TESTS, text=True)
        return printed.split(" ", 1)

    was_kept, error = fail(4)
    assert was_kept == "False" and "line 10: ValueError: cannot assign slice" in error
    assert fail(5) == ["True", error]
    assert fail(5) == ["False", error]  # the whole kernel is kept, and needs no method


PLAY = """
import sys
import regretlab as rl
from regretlab.core.directions import Directions
from regretlab.jit.functions import compiled

for learner in sys.argv[1:]:
    found = rl.simulate(learner=learner, loss="linear", dimension=3, horizon=2000, replicates=4)
print(bool(compiled(Directions.take).stats.cache_misses), found.regret.regret.tolist())
"""


@pytest.mark.slow
def test_a_kernel_made_from_kept_functions_gives_the_same_numbers(tmp_path):
    def play(*learners):
        for file in tmp_path.glob("*.nbc"):
            file.unlink()
        variables = os.environ | {"REGRETLAB_CACHE": str(tmp_path)}
        command = [sys.executable, "-c", PLAY, *learners]
        return subprocess.check_output(command, env=variables, text=True).split(" ", 1)

    compiled_afresh, numbers = play("barrier-ftrl")
    assert compiled_afresh == "True"
    assert play("one-point", "barrier-ftrl") == ["False", numbers]
