"""Each step of the paper's proof, from the density of a direction to the sum over rounds."""

import itertools
import math

import numpy as np

from regretlab.core import evidence
from regretlab.core.evidence import ROUNDING, Assumption, Evidence
from regretlab.core.text import short
from regretlab.core.types import Array, Record
from regretlab.papers.zhang2015.assumptions import LEARNABLE, explores, fixed_target, one_loss
from regretlab.papers.zhang2015.monitor import ProofMonitor, bin_edges
from regretlab.papers.zhang2015.symbols import DEVIATION, UPDATES
from regretlab.papers.zhang2015.theorems import ALGORITHM_1, PAPER, theorem_1
from regretlab.sphere import geometry
from regretlab.sphere.interface import check
from regretlab.sphere.setting import SphereSetting

_EVENTS = 30


@check(
    monitors=[ProofMonitor],
    source=f"{PAPER}, Algorithm 1, lines 8 and 9",
    status="as stated",
    statement=r"x_t = \frac{w_t}{\|w_t\|}, \quad w_t = -\sum_{i<t} Z_i c_i \frac{v_i}{\|v_i\|}",
    symbols=UPDATES,
    learners=ALGORITHM_1,
)
def update_rule(s: SphereSetting, runs: Record) -> Evidence:
    """The learner's answer is the one that its plays and feedback imply."""
    return evidence.on_every_path(runs["zhang2015-proof.answer_error"], 0, ROUNDING)


def _often_enough(events: str, count: float) -> Assumption:
    """An interval on the mean of something that hardly ever happens would be far too narrow."""
    numbers = f"{short(count)} expected, needs {_EVENTS}"
    return Assumption(f"a game has enough {events}", count >= _EVENTS, numbers)


def explores_often(s: SphereSetting) -> Assumption:
    return _often_enough("explorations", s.eta * s.T)


def _loss_groups(s: SphereSetting) -> list[Array]:
    """Each loss is tested on its own while there are few; a long fade in eight stretches."""
    return np.array_split(np.arange(len(s.losses)), min(len(s.losses), 8))


def learns_often(s: SphereSetting) -> Assumption:
    # An exploration has a nonzero mean feedback with probability at least gamma / B.
    counts = s.eta * s.losses.rounds * s.gammas / s.B
    return _often_enough("informative explorations", min(counts[g].sum() for g in _loss_groups(s)))


@check(
    title="Density (3)",
    kind="identity",
    monitors=[ProofMonitor],
    source=f"{PAPER}, (3)",
    status="as stated",
    statement=r"h(z) = \frac{\Gamma(d/2)}{\Gamma((d-1)/2)\sqrt{\pi}} (1 - z^2)^{(d-3)/2}",
    assumes=(explores_often,),
    learners=ALGORITHM_1,
)
def density(s: SphereSetting, runs: Record) -> Evidence:
    """The explored directions meet the target with density h, or two atoms if d = 1."""
    edges = itertools.pairwise([-2, *bin_edges(s.d), 2])
    mass = np.array([geometry.integral(lambda z: 1.0, s.d, low, high) for low, high in edges])
    shares = runs["zhang2015-proof.histogram"] / np.maximum(runs["explorations"], 1)[:, None]
    return evidence.identity(shares, mass, scale=np.where(mass > 0, mass, 1))


def _unbiased_step(s: SphereSetting, runs: Record) -> Evidence:
    pulls = s.eta * s.gammas * s.losses.rounds
    groups = _loss_groups(s)
    along = np.column_stack(
        [runs["zhang2015-proof.along"][:, group].sum(axis=1) for group in groups]
    )
    return evidence.all_of(
        {
            "along u": evidence.identity(along, [pulls[group].sum() for group in groups]),
            "each coordinate": evidence.identity(
                runs["zhang2015-proof.total"], runs["zhang2015-proof.expected"], pulls.sum()
            ),
        }
    )


def _proposition(gamma: str, f: str) -> str:
    left = r"\mathbb{E}\left[-Z_t c_t \frac{v_t}{\|v_t\|}\right]"
    return (
        rf"{left} = {gamma} \eta u, \quad {gamma} = -\int_{{-1}}^1 {f}(z) h(z) z \, \mathrm{{d}}z"
    )


@check(
    kind="identity",
    monitors=[ProofMonitor],
    source=f"{PAPER}, Proposition 1",
    status="as stated",
    statement=_proposition(r"\gamma", "f"),
    assumes=(learns_often, one_loss),
    learners=ALGORITHM_1,
)
def proposition_1(s: SphereSetting, runs: Record) -> Evidence:
    """On average an update points at the target, with length gamma eta."""
    return _unbiased_step(s, runs)


@check(
    kind="identity",
    monitors=[ProofMonitor],
    source=f"{PAPER}, Proposition 2",
    status="as stated",
    statement=_proposition(r"\gamma_t", "f_t"),
    assumes=(learns_often,),
    learners=ALGORITHM_1,
)
def proposition_2(s: SphereSetting, runs: Record) -> Evidence:
    """If the loss changes, an update still points at the target, with that loss's own gamma."""
    return _unbiased_step(s, runs)


def _most_explorations(s: SphereSetting) -> float:
    return 2 * s.eta * s.T + 2 * math.log(1 / s.tau)


@check(
    title="Exploration count (9)",
    kind="probability",
    source=f"{PAPER}, (9)",
    status="made explicit here",
    statement=r"\sum_t Z_t \le 2\eta T + 2\ln\frac{1}{\tau}, \quad"
    r" \sum_t Z_t \sim \mathrm{Binomial}(T, \eta)",
    assumes=(explores,),
    learners=ALGORITHM_1,
)
def exploration_count(s: SphereSetting, runs: Record) -> Evidence:
    """There are not too many explorations, nor too few."""
    counts = runs["explorations"]
    return evidence.all_of(
        {
            "(9)": evidence.with_probability(counts, _most_explorations(s), s.tau),
            "binomial": evidence.binomial_count(counts, s.cell.horizon, s.eta),
        }
    )


@check(
    title="Decomposition (8)",
    monitors=[ProofMonitor],
    source=f"{PAPER}, (8)",
    status="as stated",
    statement=r"R_T \le 2B\sum_t Z_t + \sum_t \left(f(u^\top x_t) - f(1)\right)",
    assumes=(*LEARNABLE, fixed_target),
    learners=ALGORITHM_1,
)
def decomposition(s: SphereSetting, runs: Record) -> Evidence:
    """After every round, exploring has cost at most 2B a time beyond playing the answer."""
    exploring = 2 * s.B * runs["explorations"].mean()
    allowed = 2 * s.B * _most_explorations(s)
    # The sums of 1/t and of 1/sqrt(t) in (11), before the paper rounds them up.
    radii = 4 * s.B * s.Lam / 3 * (math.log(s.T) + np.euler_gamma)
    radii += s.B * math.sqrt(2 * s.eta * s.Lam) * 2 * math.sqrt(s.T)
    steps = {
        "measured regret": runs["regret"].mean(),
        "(8): 2B for each exploration": exploring + runs["zhang2015-proof.sum_excess"].mean(),
        "(9): Chernoff bound": allowed + runs["zhang2015-proof.sum_excess"].mean(),
        "(15): Lipschitz in |x - u|": allowed + runs["zhang2015-proof.sum_distance"].mean(),
        "Lemma 2: error of w": allowed + runs["zhang2015-proof.sum_lemma_2"].mean(),
        "Lemma 1: Freedman": allowed + 2 * s.B + 2 * s.L / (s.gamma * s.eta) * radii,
        "Theorem 1": theorem_1(s),
    }
    split = {"exploration": runs["exploring"].mean(), "exploitation": runs["exploiting"].mean()}
    result = evidence.on_every_path(runs["zhang2015-proof.worst_decomposition"], 1, ROUNDING)
    return result.with_details(steps=steps, split=split)


@check(
    kind="probability",
    monitors=[ProofMonitor],
    source=f"{PAPER}, Lemma 1",
    status="as stated",
    statement=r"\forall t: \quad \|S_t\| \le \frac{4B}{3}\Lambda + B\sqrt{2\eta t\Lambda}",
    symbols=DEVIATION,
    assumes=(explores,),
    learners=ALGORITHM_1,
)
def lemma_1(s: SphereSetting, runs: Record) -> Evidence:
    """The updates stay near their mean at all times. Measured as left side over right side."""
    return evidence.with_probability(runs["zhang2015-proof.worst_lemma_1"], 1, s.delta)


def _lemma(f: str, gamma: str) -> str:
    return rf"{f}(u^\top x_t) - {f}(1) \le \frac{{2L \|S_{{t-1}}\|}}{{{gamma}\,\eta\,(t-1)}}"


@check(
    monitors=[ProofMonitor],
    source=f"{PAPER}, Lemma 2",
    status="as stated",
    statement=_lemma("f", r"\gamma"),
    symbols=DEVIATION,
    assumes=(*LEARNABLE, fixed_target, one_loss),
    learners=ALGORITHM_1,
)
def lemma_2(s: SphereSetting, runs: Record) -> Evidence:
    """In every round, the error of w limits the excess loss. Measured as left over right."""
    return evidence.on_every_path(runs["zhang2015-proof.worst_lemma_2"], 1, ROUNDING)


@check(
    monitors=[ProofMonitor],
    source=f"{PAPER}, Lemma 3",
    status="as stated",
    statement=_lemma("f_t", r"\min_i \gamma_i"),
    symbols=DEVIATION,
    assumes=(*LEARNABLE, fixed_target),
    learners=ALGORITHM_1,
)
def lemma_3(s: SphereSetting, runs: Record) -> Evidence:
    """If the loss changes, the error of w still limits the excess, with the smallest gamma."""
    return evidence.on_every_path(runs["zhang2015-proof.worst_lemma_2"], 1, ROUNDING)


def squares_within(s: SphereSetting, factor: float) -> Evidence:
    limit = s.V + factor * math.sqrt(s.V)
    return evidence.on_every_path(s.drift.sum_a2, limit, 1e-12 * limit)


@check(
    title="Inequality (7)",
    needs="nothing",
    source=f"{PAPER}, (7), from Hazan and Kale (2010)",
    status="cited",
    statement=r"\sum_{t=2}^T a_t^2 \le V_T + 12\sqrt{V_T}",
)
def variation_inequality(s: SphereSetting, runs: Record) -> Evidence:
    """The distances from the running mean add up to little more than the variation."""
    return squares_within(s, 12)
