"""The theorems of Zhang, Yang, Jin and Zhou (2015)."""

import math

from regretlab.core import evidence
from regretlab.core.evidence import Assumption, Evidence
from regretlab.core.text import short
from regretlab.core.types import Record
from regretlab.papers.assumptions import everywhere
from regretlab.papers.zhang2015.assumptions import (
    AS_IN_THE_PAPER,
    fixed_target,
    one_loss,
    papers_eta,
    positive_gamma,
    positive_rho,
)
from regretlab.sphere.interface import bound, rate
from regretlab.sphere.setting import SphereSetting

PAPER = "Zhang et al. (2015)"
ALGORITHM_1 = ("explore-exploit",)
_START = r"R_T \le 4B\left(\ln\frac{1}{\tau} + 1\right) + "


def stated_exponent(s: SphereSetting) -> float:
    """The power of T that the theorems state, unless a planted fault gives the setting another."""
    return getattr(s, "exponent", 2 / 3)


def _main_term(gamma: str) -> str:
    return rf"4B\left(\frac{{3L}}{{{gamma}}}\sqrt{{\Lambda}} + 1\right) T^{{2/3}}"


def constant_term(s: SphereSetting) -> float:
    return 4 * s.B * (math.log(1 / s.tau) + 1)


def _papers_bound(s: SphereSetting, rho: float = 1.0) -> float:
    return constant_term(s) + 4 * s.B * (
        3 * s.L * math.sqrt(s.Lam) / (s.gamma * rho) + 1
    ) * s.T ** stated_exponent(s)


@bound(
    kind="whp",
    source=f"{PAPER}, Theorem 1",
    status="as stated",
    statement=_START + _main_term(r"\gamma"),
    assumes=(*AS_IN_THE_PAPER, fixed_target, one_loss),
    learners=ALGORITHM_1,
)
def theorem_1(s: SphereSetting) -> float:
    """With one target and one loss, Algorithm 1 has regret of order T^(2/3) / gamma."""
    return _papers_bound(s)


@bound(
    kind="whp",
    source=f"{PAPER}, Theorem 2",
    status="as stated",
    statement=_START + _main_term(r"\min_t \gamma_t"),
    assumes=(*AS_IN_THE_PAPER, fixed_target),
    learners=ALGORITHM_1,
)
def theorem_2(s: SphereSetting) -> float:
    """If the loss changes, the bound of Theorem 1 holds with the smallest gamma."""
    return _papers_bound(s)


@bound(
    kind="whp",
    source=f"{PAPER}, Theorem 3",
    status="as stated",
    statement=_START + r"2L\sum_{t=2}^T a_t + " + _main_term(r"\gamma\rho_T"),
    assumes=(*AS_IN_THE_PAPER, one_loss, positive_rho),
    learners=ALGORITHM_1,
)
def theorem_3(s: SphereSetting) -> float:
    """If the target drifts, each round also pays for its distance from the mean so far."""
    return _papers_bound(s, s.rho) + 2 * s.L * s.sum_a


@bound(
    kind="whp",
    source=f"{PAPER}, after (7)",
    status="as stated",
    statement=_START + r"2L\sqrt{T(V_T + 12\sqrt{V_T})} + " + _main_term(r"\gamma\rho_T"),
    assumes=(*AS_IN_THE_PAPER, one_loss, positive_rho),
    learners=ALGORITHM_1,
)
def variation_corollary(s: SphereSetting) -> float:
    """Theorem 3 in terms of the targets' total variation."""
    return _papers_bound(s, s.rho) + 2 * s.L * math.sqrt(s.T * (s.V + 12 * math.sqrt(s.V)))


def slow_variation(settings: list[SphereSetting]) -> Assumption:
    growth = evidence.slope([s.T for s in settings], [s.V + 1 for s in settings])
    numbers = f"V grows like T^{abs(growth):.2f}"
    # Whole run lengths move the fitted power a little, so it is compared at two decimals.
    return Assumption("V grows no faster than T^(1/3)", round(growth, 2) <= 0.34, numbers)


def settled_estimate(s: SphereSetting) -> Assumption:
    # After n explorations the estimate's squared error is at most B^2 / (n (gamma rho)^2).
    count, signal = s.eta * s.T, (s.gamma * s.rho / s.B) ** 2
    numbers = f"{short(count)} explorations, needs {short(10 / max(signal, 1e-300))}"
    return Assumption("the learner has left its linear phase", count * signal >= 10, numbers)


@rate(
    title="Two-thirds rate",
    source=f"{PAPER}, after (7)",
    status="made explicit here",
    statement=r"V_T = O(T^{1/3}) \;\Rightarrow\;"
    r" \frac{\partial \ln \mathbb{E} R_T}{\partial \ln T} \le \frac{2}{3}",
    assumes=(
        slow_variation,
        *map(everywhere, (papers_eta, positive_gamma, positive_rho, settled_estimate)),
    ),
    learners=ALGORITHM_1,
)
def two_thirds_rate(settings: list[SphereSetting], runs: list[Record]) -> Evidence:
    """While the variation is small, the regret grows no faster than T^(2/3)."""
    horizons, regrets = [s.T for s in settings], [run["regret"] for run in runs]
    return evidence.rate(horizons, regrets, stated_exponent(settings[0]), at_most=True)
