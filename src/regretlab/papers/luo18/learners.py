"""Learners that follow the leader regularised by the body's barrier."""

import math
from typing import Literal

import numpy as np

from regretlab.convex.interface import Known, SeesOneValue, learner
from regretlab.core.errors import InputError
from regretlab.core.options import Positive, Share
from regretlab.core.types import Array
from regretlab.core.vectors import add, assign


def value_size(B: float) -> float:
    """The sources' values lie in [-1, 1]. Larger ones are measured in units of their bound."""
    return max(1.0, B)


def tuned_delta(tuning: str, known: Known, L: float | None, beta: float | None) -> float:
    """The delta that minimises the explicit bound for this kind of loss."""
    spread = 9 * known.d * math.sqrt(known.body.nu * math.log(known.T + 1) / known.T)
    spread *= value_size(known.for_tuning.B)
    D, beta = known.body.diameter, beta or known.beta
    if tuning == "lipschitz" and (L := L or known.finite_L):
        return min(1.0, math.sqrt(spread / (2 * L * D)))
    if tuning == "smooth" and beta is None:
        raise InputError("this loss is not smooth, so the smooth tuning needs the option", "beta")
    if tuning == "smooth" and beta:
        return min(1.0, (spread / (2 * beta * D**2)) ** (1 / 3))
    return 1.0


@learner(title="Barrier FTRL")
class BarrierFtrl(SeesOneValue):
    """The lecture's Algorithm 1: plays on a Dikin ellipsoid of radius delta around the leader."""

    leads_last = True
    """Nothing in `update` follows `body.lead`, so the game may finish that for all replicates."""

    def __init__(
        self,
        known: Known,
        tuning: Literal["lipschitz", "smooth", "linear"] = "lipschitz",
        delta: Share | None = None,
        eta: Positive | None = None,
        L: Positive | None = None,
        beta: Positive | None = None,
    ) -> None:
        self.delta = delta or tuned_delta(tuning, known, L, beta)
        room = known.body.nu * math.log(known.T + 1)
        self.eta = eta or self.delta / (known.d * value_size(known.for_tuning.B)) * math.sqrt(
            room / known.T
        )
        self.gain = known.d / self.delta
        self.body, self.w = known.body, known.body.w
        self.theta, self.g = np.zeros(known.d), np.zeros(known.d)

    def play(self, s: Array, point: Array) -> None:
        self.body.stretch(s, point, self.g)
        for i in range(len(s)):
            point[i] = self.w[i] + self.delta * point[i]

    def estimate(self, value: float) -> None:
        """Turns g, which `play` left at H^(1/2) s, into the gradient estimate."""
        assign(self.g, self.gain * value, self.g)

    def update(self, s: Array, value: float) -> None:
        self.estimate(value)
        add(self.theta, self.eta, self.g)
        self.body.lead(self.theta)

    def exploration_metric(self, centre: Array) -> Array:
        hessian = np.zeros((len(centre), len(centre)))
        self.body.derivatives(centre, np.zeros(len(centre)), hessian)
        return hessian


@learner(title="SCRiBLe")
class Scrible(BarrierFtrl):
    """SCRiBLe (Abernethy, Hazan and Rakhlin): plays an end of one of the ellipsoid's axes."""

    def __init__(self, known: Known, eta: Positive | None = None) -> None:
        super().__init__(known, "linear", eta=eta)

    def play(self, s: Array, point: Array) -> None:
        # The largest coordinate of s and its sign are uniform, so no other draw is needed.
        chosen, largest = 0, s[0]
        for i in range(1, len(s)):
            if abs(s[i]) > abs(largest):
                chosen, largest = i, s[i]
        root = math.copysign(math.sqrt(self.body.axis(chosen, self.g)), largest)
        assign(point, 1.0, self.w)
        add(point, 1 / root, self.g)
        assign(self.g, root, self.g)
