"""A method is compiled once for all sizes, and each kernel still gets its own."""

import numpy as np
import pytest
from both_ways import Failure, assert_same, compiled, load, plain

from regretlab.jit import functions
from regretlab.jit.group import Setup
from regretlab.jit.layout import flatten
from regretlab.jit.tryouts import _Pattern

LEARNER = """\
import numpy as np

class Sums:
    def __init__(self, length):
        self.total, self.count = np.zeros(length), 0

    def take(self, value):
        self.count += 1
        for i in range(len(self.total)):
            self.total[i] += (i + self.count) * value

class Mine:
    def __init__(self, rows, columns, is_shared):
        self.table = np.arange(1.0 * rows * columns).reshape(rows, columns)
        self.first = Sums(rows)
        self.second = self.first if is_shared else Sums(columns)
        self.now, self.before, self.x = np.zeros(columns), np.ones(columns), 0.0

    def update(self, s, value, rng):
        self.first.take(value)
        self.second.take(s[0])
        self.table[-1, 0] += self.first.total[-1] + self.second.total[-1] * self.second.count
        self.now, self.before = self.before, self.now
        self.now[-1] += self.table[-1, 0] + self.table[0, -1]
        self.x += self.now[0] + len(self.table)
"""


def test_each_size_plays_as_in_python_and_compiles_no_method_again(tmp_path, monkeypatch):
    monkeypatch.setenv("REGRETLAB_CACHE", str(tmp_path))
    module = load(tmp_path / "mine.py", LEARNER)
    for sizes in [(2, 5, False), (4, 1, False), (3, 2, True)]:
        learner = module.Mine(*sizes)
        expected, found = plain(learner, 7), compiled(learner, 7, calls=2)
        for game, other in zip(expected, found, strict=True):
            np.testing.assert_allclose(flatten(other)[1], flatten(game)[1], rtol=1e-12)
        if not sizes[-1]:
            assert len(functions.compiled(module.Mine.update).signatures) == 1


COUNTING = """\
import numpy as np

from regretlab.core.directions import Directions

def grow(learner):
    learner.by_helper += 1

class Mine(Directions):  # whose `take` adds to `used`
    def __init__(self, d, other):
        self.w, self.d, self.other, self.x = np.zeros(d), d, other, 0.0
        self.added, self.assigned, self.by_helper, self.used = d, d, d, d

    def update(self, s, value, rng):
        self.added += 1
        self.assigned = 2 * self.added
        grow(self)
        self.x += np.ones(self.d).sum() * self.by_helper + self.other * self.assigned
"""


def test_only_a_length_that_never_changes_is_a_constant(tmp_path):
    layout, _ = flatten(load(tmp_path / "mine.py", COUNTING).Mine(3, 7))
    assert {name: one.length for name, one in layout.fields.items() if one.length} == {"d": 3}


def test_a_candidate_does_not_borrow_a_kernel_with_another_constant(tmp_path):
    module = load(tmp_path / "mine.py", COUNTING)
    first, same, other = (Setup(print, module.Mine(3, number), ()) for number in (3, 3, 4))
    first.kernel = "compiled"
    pattern = _Pattern(first.game, first)
    assert pattern.adopt(same) and not pattern.adopt(other)


@pytest.mark.slow
def test_each_kernel_has_its_own_constant_length(tmp_path):
    module = load(tmp_path / "mine.py", COUNTING)
    for d in (2, 5):
        learner = module.Mine(d, 7)
        assert_same(plain(learner, 4), compiled(learner, 4))
    assert len(functions.compiled(module.Mine.update).signatures) == 1


@pytest.mark.slow
def test_an_index_is_checked_against_each_kernels_own_length(tmp_path):
    module = load(tmp_path / "mine.py", LEARNER.replace("self.now[0]", "self.now[2]"))
    compiled(module.Mine(2, 3, False), 2)
    with pytest.raises(Failure, match="line 25: IndexError"):
        compiled(module.Mine(2, 2, False), 2)
