"""The bounds of the other learners that the two sources name."""

import math

import numpy as np

from regretlab import convex, sphere
from regretlab.claims.assumptions import (
    convex_loss,
    fixed_target,
    positive_gamma,
    regular_loss,
    unit_ball,
)
from regretlab.claims.paper_theorems import PAPER
from regretlab.convex.setting import ConvexSetting
from regretlab.sphere.exp3 import bound_against_best_arm
from regretlab.sphere.setting import SphereSetting

_ARMS_TRIED = 32


@sphere.bound(
    kind="whp",
    source=f"{PAPER}, the remark after Theorem 1",
    status="made explicit here",
    statement=r"R_T \le 4BJ\left(\ln\frac{J}{\tau} + 1\right) + 10.9B\left(\frac{3L}{\gamma}"
    r"\sqrt{\Lambda + \ln J} + 1\right) T^{2/3}, \quad J = \lfloor\log_2 T\rfloor + 1",
    assumes=(regular_loss, positive_gamma, fixed_target),
    learners=("doubling",),
)
def doubling(s: SphereSetting) -> float:
    """Restarting on epochs of doubling length removes the need to know T, for a constant factor."""
    epochs = s.cell.horizon.bit_length()
    growth = 3 * s.L * math.sqrt(s.Lam + math.log(epochs)) / s.gamma + 1
    return 4 * s.B * epochs * (math.log(epochs / s.tau) + 1) + 10.9 * s.B * growth * s.T ** (2 / 3)


@sphere.bound(
    source="Auer et al. (2003)",
    status="cited",
    statement=r"\mathbb{E} R_T \le 2B\sqrt{2kT\ln k} + \text{the regret of the best of the } k"
    r"\text{ arms}",
    assumes=(regular_loss,),
    learners=("exp3",),
)
def exp3(s: SphereSetting) -> float:
    """EXP3 nears the best point of its net, and the net's own gap comes on top."""
    arms = np.unique(s.learner.arms[:, : s.vectors.shape[1]], axis=0)
    mean_target = s.comparator.weights @ s.comparator.vectors
    # Any arm gives a true bound. Those nearest the mean target give a good one.
    nearest = arms[np.argsort(-arms @ mean_target, kind="stable")[:_ARMS_TRIED]]
    gap = min(map(s.comparator.excess, nearest)) - s.bracket[0]
    return bound_against_best_arm(len(s.learner.arms), s.T, s.B) + gap


def _descent_cost(s: ConvexSetting, gradient_length: float) -> float:
    return 1 / (2 * s.eta) + s.eta * gradient_length**2 * s.T / 2


@convex.bound(
    kind="path",
    source="Zinkevich (2003)",
    status="cited",
    statement=r"R_T \le \frac{1}{2\eta} + \frac{\eta L^2 T}{2}, \text{ which is } L\sqrt{T}"
    r"\text{ at } \eta = \frac{1}{L\sqrt{T}}",
    assumes=(convex_loss, unit_ball),
    learners=("gradient-descent",),
)
def gradient_descent(s: ConvexSetting) -> float:
    """With the gradient in hand, the regret is of order sqrt(T) on every path."""
    return _descent_cost(s, s.L)


@convex.bound(
    source="Flaxman, Kalai and McMahan (2005)",
    status="made explicit here",
    statement=r"\mathbb{E} R_T \le \frac{1}{2\eta} + \frac{\eta d^2 T}{2\delta^2} + 2L\delta T",
    assumes=(convex_loss, unit_ball),
    learners=("one-point",),
)
def one_point(s: ConvexSetting) -> float:
    """One value a round gives 2 sqrt(2 d L) T^(3/4) at the best delta and eta."""
    return _descent_cost(s, s.d / s.delta) + 2 * s.L * s.delta * s.T


@convex.bound(
    source="Agarwal, Dekel and Xiao (2010)",
    status="made explicit here",
    statement=r"\mathbb{E} R_T \le \frac{1}{2\eta} + \frac{\eta d^2 L^2 T}{2} + 2L\delta T",
    assumes=(convex_loss, unit_ball),
    learners=("two-point",),
)
def two_point(s: ConvexSetting) -> float:
    """Two values a round bring the order back to d L sqrt(T)."""
    return _descent_cost(s, s.d * s.L) + 2 * s.L * s.delta * s.T
