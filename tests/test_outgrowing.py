"""A game that outgrows its compiled slots goes on as plain Python, and says what that costs."""

import re
from collections import Counter

import numpy as np
import pytest
from command import regretlab

import regretlab as rl
from regretlab.core import notices
from regretlab.study import preflight
from regretlab.study.allowance import Allowance

SOURCE = """\
import numpy as np
from regretlab import convex

@convex.learner
class Mine(convex.SeesOneValue):
    def __init__(self, known, how=0, first=32, above=-1.0):
        self.w, self.seen, self.t, self.n = np.zeros(known.d), np.zeros(1), 0, 1
        self.how, self.next, self.above = how, first, above
    def play(self, s):
        return self.w + 0.1 * s
    def update(self, s, value):
        self.t += 1
        if self.t == self.next and s[0] > self.above:
            self.next *= 2
            if self.how == 0: self.seen = np.zeros(2 * len(self.seen))
            if self.how == 1: self.n = self.n * 7**500
            if self.how == 2: self.n = 2**-self.t
        self.seen[self.t % len(self.seen)] += 1
        self.w = 0.9 * self.w - 0.01 * value * s / (len(self.seen) + self.n % 5)

@convex.bound(kind="path", anytime=True)
def generous(s, t):
    return 1.2 * t
"""
FIRST_LINE = 15
CELL = {"loss": "linear", "dimension": 2, "horizon": 300}


@pytest.fixture(autouse=True)
def nothing_said_yet(monkeypatch):
    monkeypatch.setattr(notices, "_said", {})


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("outgrowing") / "mine.py"
    path.write_text(SOURCE)
    return path


def keys(file, **options):
    return CELL | {"plugins": [file], "learner": {"name": "mine"} | options}


@pytest.mark.parametrize(
    "how, reason", [(0, "self.seen changes shape"), (1, "more than 64 bits"), (2, "a fraction")]
)
def test_it_gives_pythons_numbers_and_names_its_line_once(file, caplog, how, reason):
    s = rl.setting(**keys(file, how=how))
    for replicates in (range(2), range(2, 3)):
        expected = s.play(replicates, compiled=False)["total"]
        assert np.array_equal(preflight.play(s, replicates)["total"], expected)
    [notice] = caplog.messages
    assert re.search(rf"line {FIRST_LINE + how}: .*{reason}.* plain Python.* microseconds", notice)


@pytest.mark.slow
def test_only_the_replicates_that_need_it_go_plain_however_they_are_batched(file):
    s = rl.setting(**keys(file, above=0.9) | {"horizon": 40})
    together = s.play(range(40))
    alone = [s.play(range(one, one + 1)) for one in range(40)]
    assert {one["learner.seen"].shape[1] for one in alone} == {1, 2}
    assert np.array_equal(together["total"], [one["total"][0] for one in alone])


def test_an_early_change_is_priced_before_the_run(file):
    with pytest.raises(rl.InputError, match="the study needs .* max_core_hours"):
        rl.simulate(**keys(file) | {"horizon": 1e10, "replicates": 32})  # compiled, under an hour


def test_a_change_too_late_for_the_pilot_is_priced_when_it_comes(file):
    s = rl.setting(**keys(file, first=5000) | {"horizon": 1e10})
    with pytest.raises(rl.InputError, match=rf"line {FIRST_LINE}: .* raise max_core_hours"):
        preflight.play(s, range(1), Allowance(24, Counter(mine=32 * 10**10)))


@pytest.mark.slow
def test_a_bound_for_every_prefix_is_judged_all_the_same(file):
    found = rl.simulate(**keys(file), replicates=2, claims=["generous"])
    assert found.verdicts.statistic.notna().all() and "broken" not in set(found.verdicts.verdict)


@pytest.mark.slow
def test_the_command_says_so_once_and_minds_its_limit(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    study = "plugins: [mine.py]\nexperiments:\n  a: {{loss: linear, dimension: 2, {}}}\n"
    config = tmp_path / "config.yaml"
    config.write_text(study.format("learner: mine, horizon: [300, 600], replicates: 2"))
    done = regretlab(tmp_path, "run", "--cores", "1")
    assert (done.stdout + done.stderr).count("plain Python") == 1
    late = "learner: {name: mine, first: 100000000}, horizon: 2e9, replicates: 32"
    config.write_text(study.format(late))
    done = regretlab(tmp_path, "run", "--cores", "1", status=2)
    assert "as plain Python the experiment needs" in done.stderr
