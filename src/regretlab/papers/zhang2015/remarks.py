"""Side remarks of the paper that fail as worded, each with a form that is true.

Theorems 1 to 3 do not rest on any of them.
"""

import dataclasses
import math

import numpy as np

from regretlab.core import evidence
from regretlab.core.evidence import Assumption, Evidence
from regretlab.core.options import Positive
from regretlab.core.text import short
from regretlab.core.types import Record
from regretlab.papers.assumptions import everywhere, several_dimensions
from regretlab.papers.zhang2015.assumptions import (
    AS_IN_THE_PAPER,
    LEARNABLE,
    fixed_target,
    positive_gamma,
    positive_rho,
    regular_loss,
)
from regretlab.papers.zhang2015.theorems import ALGORITHM_1, PAPER, constant_term, theorem_3
from regretlab.sphere.interface import bound, check, rate
from regretlab.sphere.setting import SphereSetting


@bound(
    title="Theorem 3 for changing losses",
    kind="whp",
    source=f"{PAPER}, the remark that ends the main results",
    status="made explicit here",
    statement=r"R_T \le 4B\left(\ln\frac{1}{\tau} + 1\right) + 2L\sum_{t=2}^T a_t"
    r" + 4B\left(\frac{3L}{\rho_T \min_t\gamma_t}\sqrt{\Lambda} + 1\right) T^{2/3}",
    assumes=(*AS_IN_THE_PAPER, positive_rho),
    learners=ALGORITHM_1,
)
def theorem_3_varying_loss(s: SphereSetting) -> float:
    """Theorem 3 extends to losses that change, by using the smallest gamma."""
    return theorem_3(s)


@bound(
    title="Theorem 3 with weights",
    kind="whp",
    status="proved here",
    corrects="theorem-3-varying-loss",
    statement=r"R_T \le 4B\left(\ln\frac{1}{\tau} + 1\right) + 4B\eta T"
    r" + 2L\sum_{t=2}^T a_t^{\gamma} + \frac{8.4 LB}{\min_t\gamma_t}\sqrt{\frac{T\Lambda}{\eta}}",
    symbols={r"a_t^{\gamma}": r"$a_t$, with the targets' mean weighted by $\gamma_t$"},
    assumes=LEARNABLE,
    learners=ALGORITHM_1,
)
def theorem_3_weighted(s: SphereSetting) -> float:
    """Theorem 3 extends to changing losses if a_t is measured from the gamma-weighted mean."""
    learning = 8.4 * s.L * s.B / s.gamma * math.sqrt(s.T * s.Lam / s.eta)
    return constant_term(s) + 4 * s.B * s.eta * s.T + 2 * s.L * s.weighted_drift.sum_a + learning


@rate(
    title="Two-thirds barrier",
    source=f"{PAPER}, the remark after Theorem 1",
    status="made explicit here",
    statement=r"\frac{\partial \ln \mathbb{E} R_T}{\partial \ln T} \ge \frac{2}{3}",
    assumes=(everywhere(fixed_target), everywhere(positive_gamma)),
    learners=ALGORITHM_1,
)
def two_thirds_barrier(settings: list[SphereSetting], runs: list[Record]) -> Evidence:
    """No learner that ignores its exploitation rounds beats T^(2/3), read for a fixed target."""
    regrets = [run["regret"] for run in runs]
    return evidence.rate([s.T for s in settings], regrets, 2 / 3, at_least=True)


@check(
    kind="computation",
    needs="nothing",
    source=f"{PAPER}, the remark after Proposition 1",
    status="made explicit here",
    statement=r"\frac{\ln(L/\gamma)}{\ln d} \le k",
    symbols={"k": "the option `degree`"},
    assumes=(regular_loss, positive_gamma, several_dimensions),
)
def polynomial_gamma(s: SphereSetting, runs: Record, degree: Positive = 10.0) -> Evidence:
    """gamma is polynomial in 1/d, read as at least L / d^k for a generous degree k."""
    power = (math.log(s.L) - math.log(s.gamma)) / math.log(s.d)
    reason = f"gamma = {short(s.gamma)} at d = {s.d}, which takes k = {short(power)}"
    found = evidence.on_every_path(power, degree)
    return dataclasses.replace(found, reason=f"{reason} where {degree:g} is allowed", measure="k")


@check(
    title="Ceiling on gamma",
    kind="computation",
    needs="nothing",
    status="proved here",
    corrects="polynomial-gamma",
    statement=r"\gamma \le \frac{L}{d}",
    assumes=(regular_loss,),
)
def gamma_ceiling(s: SphereSetting, runs: Record) -> Evidence:
    """Only one side is general: gamma is at most L/d."""
    return evidence.on_every_path(s.gammas, s.L / s.d, 1e-9 * s.L / s.d)


def small_variation_throughout(s: SphereSetting) -> Assumption:
    # V_t never falls, so a run's last V against its first round covers all its rounds.
    first_rounds = s.target_runs.ends - s.target_runs.lengths + 1
    worst = float(np.max(s.drift.variation_so_far / np.cbrt(first_rounds)))
    return Assumption("V_t <= 4 t^(1/3) for all t", worst <= 4, f"at most {short(worst)} t^(1/3)")


@check(
    "footnote-2",
    kind="computation",
    needs="nothing",
    source=f"{PAPER}, footnote 2",
    status="made explicit here",
    statement=r"\forall t: V_t \le 4 t^{1/3} \;\Rightarrow\; \rho_T > 0",
    assumes=(small_variation_throughout,),
)
def footnote_2(s: SphereSetting, runs: Record) -> Evidence:
    """A small variation at all times keeps the running mean of the targets away from zero."""
    away = positive_rho(s)
    reason = f"the mean's shortest length is {away.numbers}, with V = {short(s.V)}"
    return Evidence(s.rho, 0.0, float(away.met), away.met, reason, relation=">", measure="rho")


@check(
    title="Mean-length identity",
    kind="computation",
    needs="nothing",
    status="proved here",
    corrects="footnote-2",
    statement=r"\|\bar{u}_t\|^2 = 1 - \frac{V_t}{t}",
)
def mean_length_identity(s: SphereSetting, runs: Record) -> Evidence:
    """The mean is long exactly when V_t is well below t, which O(t^(1/3)) ensures only late."""
    variation = np.append(s.drift.variation_so_far[:-1], s.V)
    errors = np.abs(s.drift.mean_length**2 - 1 + variation / s.target_runs.ends)
    return evidence.on_every_path(errors, 0, 1e-9)
