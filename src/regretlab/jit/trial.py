"""A small game that shows whether Numba's internals still do what the tuned compiler needs.

The learner counts as a user's, and its lines are ones that stock Numba gets wrong or refuses.
"""

from typing import Any

import numpy as np

from regretlab.core.packages import PLUGIN_PREFIX
from regretlab.core.types import Rng
from regretlab.jit.kernel import kernel
from regretlab.jit.layout import flatten
from regretlab.jit.states import table_of

_LANES = 2


class _Learner:
    def __init__(self) -> None:
        self.n, self.x, self.w, self.old = 0, 0.0, np.zeros(2), np.ones(2)

    def update(self, rng: Rng) -> None:
        self.n += 1
        self.x += rng.uniform(1.0, 2.0) + rng.random() + 2**-self.n + 10**19 / (self.n * 2**62)
        self.old, self.w = self.w, self.old
        self.w[0] = self.x
        self.w[self.n // 2] = 2.0  # the fourth round's index is out of range


_Learner.update.__module__ = _Learner.__module__ = f"{PLUGIN_PREFIX}trial"


def _play(learners: Any, generators: Any, count: int, rounds: int) -> None:
    for _ in range(rounds):
        for lane in range(count):
            learners[lane].update(generators[lane])


def run() -> None:
    """Raises unless compiled code gives Python's numbers, and then its error at the right line."""
    layout, start = flatten(_Learner())
    machine_code = kernel(_play, layout, _LANES, keep=False)
    generators = [np.random.Generator(np.random.SFC64(lane)) for lane in range(_LANES)]
    learners = [_Learner() for _ in range(_LANES)]
    states = table_of(generators)
    _play(learners, generators, _LANES, 3)
    slots = np.repeat(start[:, None], _LANES, axis=1)
    machine_code(slots, states, _LANES, 3)
    expected = np.array([flatten(learner)[1] for learner in learners])
    if not np.allclose(slots.T, expected, rtol=1e-12, atol=0):
        raise RuntimeError("compiled code gives other numbers than Python")
    try:
        machine_code(slots, states, _LANES, 1)
    except IndexError as error:
        *_, (_, _, last_line) = _Learner.update.__code__.co_lines()
        if getattr(error, "lineno", None) == last_line:
            return
    raise RuntimeError("compiled code misses an error, or its line")
