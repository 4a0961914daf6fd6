"""What a style of plug-in costs, and what facets cost beside the first release."""

import json
import math
import tempfile
from pathlib import Path

import numpy as np

import regretlab as rl
from benchmarks.parts import CONVEX, POLYTOPE, MyArrayDescent, MyDescent
from benchmarks.timing import added_nanoseconds, heading, in_turns, row
from benchmarks.waiting import RELEASE, ROOT, Version, released_source
from regretlab import convex

REPLICATES = 32
_TIME_A_ROUND = f"""
import json, sys, time, timeit
import regretlab as rl

s = rl.setting(**json.loads(sys.argv[1]))
calls = timeit.repeat(lambda: s.play(range({REPLICATES})), timer=time.process_time, number=1)
print(min(calls) / {REPLICATES} / s.T * 1e9)
"""


@convex.learner
class MyRebindingDescent(convex.SeesOneValue):
    def __init__(self, known):
        self.delta, self.step, self.w = 0.05, known.T**-0.5, np.zeros(known.d)

    def play(self, s):
        return self.w + self.delta * s

    def update(self, s, value):
        self.w = self.w - self.step * value * s
        length = np.linalg.norm(self.w)
        if length > 1 - self.delta:
            self.w = self.w * (1 - self.delta) / length


@convex.learner
class MyDenseFtrl(convex.SeesOneValue):
    """The lecture's learner on the ball, with the Hessian's root taken as its pseudocode says."""

    def __init__(self, known):
        self.d, self.delta, self.eta = known.d, 0.2, 0.2 / known.d / math.sqrt(known.T)
        self.w, self.theta, self.root = np.zeros(self.d), np.zeros(self.d), np.eye(self.d)

    def play(self, s):
        slack = 1 - self.w @ self.w
        hessian = 2 / slack * np.eye(self.d) + 4 / slack**2 * np.outer(self.w, self.w)
        values, vectors = np.linalg.eigh(hessian)
        self.root = (vectors * np.sqrt(values)) @ vectors.T
        return self.w + self.delta * np.linalg.solve(self.root, s)

    def update(self, s, value):
        self.theta += self.eta * self.d / self.delta * value * (self.root @ s)
        self.w = -self.theta / (1 + math.sqrt(1 + self.theta @ self.theta))


def nanoseconds(*cells):
    settings = [rl.setting(**CONVEX | cell) for cell in cells]
    found = in_turns(*(lambda s=s: s.play(range(REPLICATES)) for s in settings), repeats=3)
    return [
        seconds / REPLICATES / s.T * 1e9 for s, (seconds, _) in zip(settings, found, strict=True)
    ]


def compare(work, baseline, ours, theirs, goal):
    row(work, baseline, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.3g}x", f"at most {goal}")


def plug_ins():
    learners = (MyDescent, MyArrayDescent, MyRebindingDescent)
    loops, in_place, rebinding = nanoseconds(
        *({"learner": one, "horizon": 5e5} for one in learners)
    )
    compare("whole arrays, changed in place, d = 5", "loops", in_place, loops, "2x")
    compare("whole arrays, assigned anew, d = 5", "loops", rebinding, loops, "2x")
    for d in (2, 5):
        dense = {"learner": MyDenseFtrl, "dimension": d}, (2e4, 6e4)
        closed_form = {"dimension": d}, (2e4, 1e6)
        pairs = [
            [rl.setting(**CONVEX | cell | {"horizon": T}) for T in horizons]
            for cell, horizons in (dense, closed_form)
        ]
        times = added_nanoseconds(pairs, REPLICATES, repeats=3)
        compare(f"`eigh` and `solve`, d = {d}", "the closed form", *times, "20x")


def facets(scratch):
    tree = released_source(scratch / "source")
    if tree is None:
        print(f"\n{RELEASE} is not in this clone's history, so facets are not compared with it.")
        return
    versions = [Version(ROOT, scratch / "present"), Version(tree, scratch / "released")]
    for work, body in {"simplex": "simplex", "polytope, 12 facets": POLYTOPE}.items():
        cell = json.dumps(CONVEX | {"body": body, "horizon": 2e4}, default=list)
        times = (float(one.python(scratch, "-c", _TIME_A_ROUND, cell)) for one in versions)
        compare(f"{work}, d = 5", RELEASE, *times, "0.33x")


def main():
    heading("work", "baseline", "ns a round", "baseline's", "cost", "goal")
    plug_ins()
    with tempfile.TemporaryDirectory() as scratch:
        facets(Path(scratch))
