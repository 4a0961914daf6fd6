"""A step that rounding turns into another one hides no mistake of the compiler's."""

import numpy as np
import pytest

import regretlab as rl
from regretlab import convex
from regretlab.study import preflight

pytestmark = pytest.mark.slow


class HalfInPython(float):
    """Compiled code takes it for the plain float, so it stands for any mistake of the compiler."""

    def __mul__(self, other):
        return float(self) * other / 2


class NothingInPython(float):
    def __mul__(self, other):
        return 0.0


WRONG_AMOUNT, WRONG_WRITE = HalfInPython(0.01), NothingInPython(0.01)


@convex.learner
class AlongAxes(convex.SeesOneValue):
    """Three eigenvalues are tied in every round but the first, so rounding picks its play."""

    def __init__(self, known, amount_at=0, writes_from=10**9):
        self.w, self.theta, self.g = np.zeros(4), np.zeros(4), np.zeros(4)
        self.t, self.amount_at, self.writes_from = 0, amount_at, writes_from
        self.sum, self.idle, self.record, self.rate = 0.0, 0.0, 0.0, 1.0

    def play(self, s):
        slack = 1 - self.w @ self.w
        hessian = 2 / slack * np.eye(4) + 4 / slack**2 * np.outer(self.w, self.w)
        values, axes = np.linalg.eigh(hessian)
        self.g = axes @ (s * np.sqrt(values))
        return self.w + axes @ (s / np.sqrt(values))

    def update(self, s, value):
        self.t += 1
        self.theta += 0.001 * value * self.g
        self.w = -self.theta / (1 + np.sqrt(1 + self.theta @ self.theta))
        # These two follow the eigenvectors, but only now and then.
        self.record = max(self.record, self.g[0])
        self.rate *= 0.5 if self.g[1] > 1.2 else 0.999
        if self.t == self.amount_at:
            self.sum += WRONG_AMOUNT * s[0]
        if self.t >= self.writes_from:
            self.idle += WRONG_WRITE * s[0]


def play(horizon=110, **options):
    learner = {"name": AlongAxes} | options
    s = rl.setting(learner=learner, loss="distance", dimension=4, horizon=horizon)
    return preflight.play(s, range(1))


@pytest.mark.parametrize(
    "options, line",
    [
        ({"amount_at": 64}, "WRONG_AMOUNT * s[0]"),
        ({"writes_from": 105}, "WRONG_WRITE * s[0]"),
    ],
)
def test_a_mistake_in_a_step_with_tied_eigenvectors_is_caught(options, line):
    with pytest.raises(rl.InputError, match="behaves differently once compiled") as error:
        play(**options)
    assert str(error.value).endswith(line)


def test_what_follows_the_eigenvectors_only_now_and_then_is_no_mistake():
    for horizon in range(100, 115):
        assert play(horizon)["outside"][0] < 0
