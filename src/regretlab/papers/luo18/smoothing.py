"""The lecture's Lemma 1: one value of f estimates the gradient of a smoothed f."""

import copy

import numpy as np

from regretlab.convex.assumptions import scheduled
from regretlab.convex.interface import check
from regretlab.convex.oracle import MeanLoss
from regretlab.convex.setting import ConvexSetting
from regretlab.core import evidence, seeds
from regretlab.core.directions import ball_points, sphere_points
from regretlab.core.evidence import Evidence
from regretlab.core.types import Array, Record
from regretlab.papers.assumptions import several_dimensions
from regretlab.papers.luo18.bounds import BARRIER_FTRL, LECTURE
from regretlab.papers.luo18.monitor import ProofMonitor, probe_theta

_BATCHES, _DRAWS = 32, 20_000
_SYMBOLS = {
    "M": "an invertible matrix",
    "b": "uniform in the unit ball",
    "s": "uniform on the unit sphere",
}


def _statement(matrix: str) -> str:
    left = r"\nabla\,\mathbb{E}_b f(w + \delta M b)"
    return rf"{left} = \mathbb{{E}}_s\left[\frac{{d}}{{\delta}} f(w + \delta M s) {matrix} s\right]"


class Smoothing:
    """Both sides of the lemma by Monte Carlo, in pairs of opposite points to cut the noise."""

    def __init__(self, s: ConvexSetting, w: Array, matrix: Array) -> None:
        self.w, self.reach = w, s.delta * matrix
        self.gain, self.f = s.d / s.delta, MeanLoss(s.losses, s.gradients)
        [self.rng] = s.cell.generators(range(1), seeds.CLAIM)
        offsets = ball_points(self.rng, _DRAWS, s.d) @ self.reach.T
        points = w + np.vstack([offsets, -offsets])
        self.f.oracle.expect(2 * _BATCHES * _DRAWS)
        self.gradient = self.f(points).slopes.mean(axis=0)

    def estimates(self, inverse: Array) -> Array:
        batches = []
        for _ in range(_BATCHES):
            s = sphere_points(self.rng, _DRAWS, len(self.w))
            offsets = s @ self.reach.T
            values = (self.f(self.w + offsets).values - self.f(self.w - offsets).values) / 2
            batches.append(self.gain * inverse @ (values @ s) / _DRAWS)
        return np.array(batches)

    def matches(self, estimates: Array) -> Evidence:
        return evidence.identity(estimates, self.gradient, np.linalg.norm(self.gradient))


@check(
    title="Smoothing lemma",
    kind="identity",
    monitors=[ProofMonitor],
    source=f"{LECTURE}, Lemma 1, for M = H^(-1/2)",
    status="as stated",
    statement=_statement("M^{-1}"),
    symbols=_SYMBOLS,
    assumes=(scheduled,),
    learners=BARRIER_FTRL,
)
def smoothing_gradient(s: ConvexSetting, runs: Record) -> Evidence:
    """The lemma holds for the algorithm's symmetric M, and the learner's estimate is unbiased."""
    body, hessian = copy.deepcopy(s.body), np.zeros((s.d, s.d))
    body.lead(probe_theta(s.d))
    body.derivatives(body.w, np.zeros(s.d), hessian)
    values, axes = np.linalg.eigh(hessian)
    matrix = axes / np.sqrt(values) @ axes.T
    smoothing = Smoothing(s, body.w, matrix)
    return evidence.all_of(
        {
            "the learner's estimate": smoothing.matches(runs["luo18-proof.probe_sum"] / s.T),
            "the lemma": smoothing.matches(smoothing.estimates(np.linalg.inv(matrix))),
        }
    )


def _quarter_turn(s: ConvexSetting, transposed: bool) -> Evidence:
    matrix = np.eye(s.d)
    matrix[:2, :2] = [[0, -1], [1, 0]]
    smoothing, inverse = Smoothing(s, s.body.w, matrix), np.linalg.inv(matrix)
    return smoothing.matches(smoothing.estimates(inverse.T if transposed else inverse))


@check(
    title="Smoothing lemma, any M",
    kind="identity",
    needs="nothing",
    source=f"{LECTURE}, Lemma 1, for any invertible M",
    status="as stated",
    statement=_statement("M^{-1}"),
    symbols=_SYMBOLS,
    assumes=(several_dimensions,),
    learners=BARRIER_FTRL,
)
def smoothing_gradient_asymmetric(s: ConvexSetting, runs: Record) -> Evidence:
    """One value of f estimates the smoothed gradient for any invertible M, even a quarter turn."""
    return _quarter_turn(s, transposed=False)


@check(
    title="Smoothing lemma, transposed",
    kind="identity",
    needs="nothing",
    status="proved here",
    corrects="smoothing-gradient-asymmetric",
    statement=_statement(r"M^{-\top}"),
    symbols=_SYMBOLS,
    assumes=(several_dimensions,),
    learners=BARRIER_FTRL,
)
def smoothing_gradient_transposed(s: ConvexSetting, runs: Record) -> Evidence:
    """With the transposed inverse, the smoothing lemma holds for every invertible M."""
    return _quarter_turn(s, transposed=True)
