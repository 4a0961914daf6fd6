"""The rates of Luo's lecture 18, with the constants that its five terms add up to."""

from regretlab.convex.assumptions import bounded_noise, convex_loss, oblivious
from regretlab.convex.interface import bound, rate
from regretlab.convex.setting import ConvexSetting
from regretlab.core import evidence
from regretlab.core.evidence import Assumption, Evidence
from regretlab.core.types import Record
from regretlab.papers.assumptions import everywhere
from regretlab.papers.luo18.assumptions import (
    linear_loss,
    small_steps,
    smooth_loss,
    unit_range,
)
from regretlab.papers.luo18.learners import value_size

LECTURE = "Luo, Lecture 18"
BARRIER_FTRL = ("barrier-ftrl",)
WITH_SCRIBLE = ("barrier-ftrl", "scrible")
SIDE_CONDITIONS = (convex_loss, unit_range, small_steps(16))
_START = r"\mathbb{E} R_T \le 2 + \frac{\nu\ln(T+1)}{\eta} + \frac{8\eta d^2 T}{\delta^2}"


def leader_cost(s: ConvexSetting, factor: float = 8) -> float:
    return s.N / s.eta + factor * s.eta * s.d**2 * s.T / s.delta**2


def lipschitz_bias(s: ConvexSetting) -> float:
    return 2 * s.delta * s.L * s.D * s.T


def smooth_bias(s: ConvexSetting) -> float:
    assert s.beta is not None
    return s.beta * s.delta**2 * s.D**2 * s.T


def least_bias(s: ConvexSetting) -> float:
    return lipschitz_bias(s) if s.beta is None else min(lipschitz_bias(s), smooth_bias(s))


@bound(
    source=f"{LECTURE}, section 2.1",
    status="made explicit here",
    statement=_START + r" + 2\delta L D T",
    assumes=(*SIDE_CONDITIONS, oblivious),
    learners=BARRIER_FTRL,
)
def lipschitz_bound(s: ConvexSetting) -> float:
    """For Lipschitz losses the best delta gives a regret of order T^(3/4)."""
    return 2 + leader_cost(s) + lipschitz_bias(s)


@bound(
    source=f"{LECTURE}, section 2.2",
    status="made explicit here",
    statement=_START + r" + \beta\delta^2 D^2 T",
    assumes=(*SIDE_CONDITIONS, smooth_loss, oblivious),
    learners=BARRIER_FTRL,
)
def smooth_bound(s: ConvexSetting) -> float:
    """For smooth losses the best delta gives a regret of order T^(2/3)."""
    return 2 + leader_cost(s) + smooth_bias(s)


@bound(
    source=f"{LECTURE}, section 2.2",
    status="made explicit here",
    statement=_START,
    assumes=(*SIDE_CONDITIONS, linear_loss, oblivious),
    learners=WITH_SCRIBLE,
)
def linear_bound(s: ConvexSetting) -> float:
    """For linear losses smoothing costs nothing, and delta = 1 gives a regret of order T^(1/2)."""
    return 2 + leader_cost(s)


@bound(
    title="Sharper bound",
    status="proved here",
    statement=r"\mathbb{E} R_T \le 2B + \frac{\nu\ln(T+1)}{\eta}"
    r" + \frac{\eta d^2 B^2 T}{\delta^2} + \frac{T}{4}\min(2\delta L D, \beta\delta^2 D^2),"
    r" \quad B \ge 1",
    assumes=(convex_loss, bounded_noise, small_steps(2), oblivious),
    learners=BARRIER_FTRL,
)
def sharp_bound(s: ConvexSetting) -> float:
    """The lecture's algorithm has smaller constants, by a proof that stays inside the body."""
    B = value_size(s.B)
    return 2 * B + leader_cost(s, factor=B**2) + least_bias(s) / 4


def _tuning(s: ConvexSetting) -> str:
    return s.cell.parts["learner"].options.get("tuning", "linear")


def tuned_for_the_loss(s: ConvexSetting) -> Assumption:
    return {"lipschitz": convex_loss, "smooth": smooth_loss, "linear": linear_loss}[_tuning(s)](s)


@rate(
    title="Rate of the tuning",
    source=f"{LECTURE}, section 2",
    status="made explicit here",
    statement=r"\frac{\partial \ln \mathbb{E} R_T}{\partial \ln T}"
    r" = \frac{\partial \ln \mathrm{bound}}{\partial \ln T}",
    assumes=tuple(map(everywhere, (tuned_for_the_loss, unit_range, small_steps(16), oblivious))),
    learners=WITH_SCRIBLE,
)
def bco_rate(settings: list[ConvexSetting], runs: list[Record]) -> Evidence:
    """On a hard loss the regret grows as fast as its tuning's bound. An easy loss may do better."""
    bounds = {"lipschitz": lipschitz_bound, "smooth": smooth_bound, "linear": linear_bound}
    horizons = [s.T for s in settings]
    expected = evidence.slope(horizons, [bounds[_tuning(s)](s) for s in settings])
    return evidence.rate(horizons, [run["regret"] for run in runs], float(expected))
