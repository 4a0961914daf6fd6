"""Sharper results for the paper's own algorithm. The proofs are in docs/proofs.md."""

import math

from regretlab.core import evidence
from regretlab.core.evidence import Assumption, Evidence
from regretlab.core.text import short
from regretlab.core.types import Record
from regretlab.papers.assumptions import several_dimensions
from regretlab.papers.zhang2015.assumptions import LEARNABLE, fixed_target, one_loss
from regretlab.papers.zhang2015.proof import squares_within
from regretlab.papers.zhang2015.theorems import ALGORITHM_1, constant_term
from regretlab.sphere.interface import bound, check
from regretlab.sphere.setting import SphereSetting


def _estimation_cost(s: SphereSetting) -> float:
    return s.L * (s.B / s.gamma) * (s.B / s.gamma) * (1 + math.log(s.T)) / s.eta


@bound(
    title="Square-root bound",
    status="proved here",
    corrects="two-thirds-barrier",
    statement=r"\mathbb{E} R_T \le 2B + 2B\eta T + \frac{2LB^2(1 + \ln T)}{\gamma^2\eta}"
    r" + 2L(V_T + 2\sqrt{V_T})",
    assumes=(*LEARNABLE, one_loss),
    learners=ALGORITHM_1,
)
def root_t_bound(s: SphereSetting) -> float:
    """The excess loss is quadratic in the error, so eta = T^(-1/2) gives sqrt(T) ln T."""
    drift = 2 * s.L * (s.V + 2 * math.sqrt(s.V))
    return 2 * s.B + 2 * s.B * s.eta * s.T + 2 * _estimation_cost(s) + drift


@bound(
    title="Square-root bound, w.h.p.",
    kind="whp",
    status="proved here",
    statement=r"R_T \le 4B\left(\ln\frac{1}{\tau} + 1\right) + 4B\eta T"
    r" + \frac{9LB^2\Lambda(1 + \ln T)}{\gamma^2\eta}",
    assumes=(*LEARNABLE, one_loss, fixed_target),
    learners=ALGORITHM_1,
)
def root_t_bound_whp(s: SphereSetting) -> float:
    """For a fixed target, the square-root bound holds with high probability too."""
    return constant_term(s) + 4 * s.B * s.eta * s.T + 9 * s.Lam * _estimation_cost(s)


@check(
    kind="expectation",
    status="proved here",
    statement=r"\mathbb{E} R_T \ge \eta T \left(\mathbb{E} f(z) - f(1)\right)",
    assumes=(fixed_target,),
    learners=ALGORITHM_1,
)
def exploration_floor(s: SphereSetting, runs: Record) -> Evidence:
    """Exploring alone costs this much, so the regret is pinned from below too."""
    return evidence.in_expectation(runs["regret"], s.eta * s.random_excess, at_least=True)


def plain_linear_loss(s: SphereSetting) -> Assumption:
    noise = s.cell.parts["noise"].name
    met = noise == "none" and math.isclose(s.gamma * s.d, s.L, rel_tol=1e-9) and s.B == s.L
    return Assumption("f(z) = -L z, without noise", met, f"{s.cell.parts['loss'].label}, {noise}")


def many_explorations(s: SphereSetting) -> Assumption:
    # The law's relative error is about d/n, which must be well inside the margin.
    count = s.eta * s.T
    numbers = f"n = {short(count)}, needs {300 * s.d}"
    return Assumption("n >= 300 d explorations", count >= 300 * s.d, numbers)


@check(
    kind="identity",
    status="proved here",
    statement=r"n \, \mathbb{E}\left[1 - u^\top x\right] \to \frac{d(d-1)}{2(d+2)}",
    symbols={"n": "the number of explorations"},
    assumes=(fixed_target, one_loss, plain_linear_loss, many_explorations, several_dimensions),
    learners=ALGORITHM_1,
)
def alignment_law(s: SphereSetting, runs: Record) -> Evidence:
    """After n explorations the answer's error has an exact first-order law."""
    scaled = runs["explorations"] * (1 - runs["alignment"])
    return evidence.identity(scaled, s.d * (s.d - 1) / (2 * (s.d + 2)))


@check(
    title="Inequality (7), sharpened",
    needs="nothing",
    status="proved here",
    statement=r"\sum_{t=2}^T a_t^2 \le V_T + 2\sqrt{V_T}",
)
def variation_inequality_sharp(s: SphereSetting, runs: Record) -> Evidence:
    """The 12 in (7) can be 2."""
    return squares_within(s, 2)
