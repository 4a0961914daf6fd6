"""Projected gradient descent from the body's centre, with each of the three kinds of feedback.

The step of round t is eta, or eta / t with `step: decaying`. The default eta and delta make the
leading terms of the bounds in descent_bounds.py smallest.
"""

import math
from collections.abc import Callable
from typing import Literal

import scipy

from regretlab.convex.bodies import Body
from regretlab.convex.interface import Known, SeesGradient, SeesOneValue, SeesTwoValues, learner
from regretlab.core.errors import InputError
from regretlab.core.options import Positive
from regretlab.core.text import short
from regretlab.core.types import Array
from regretlab.core.vectors import add, assign
from regretlab.papers.luo18.learners import value_size

Step = Literal["fixed", "decaying"]


def harmonic(T: float) -> float:
    return float(scipy.special.digamma(T + 1) - scipy.special.digamma(1))


def bias_factor(body: Body) -> float:
    """Exploring at distance delta, and keeping room for it, costs this times L delta a round."""
    return 1 + body.outer_radius / body.inner_radius


def _default_eta(known: Known, step: Step, gradient_length: Callable[[], float]) -> float:
    """Only a fixed step asks for the length, which may need a finite Lipschitz constant."""
    if step == "decaying":
        return _decaying_eta(known)
    return known.body.outer_radius / (gradient_length() * math.sqrt(known.T))


def _decaying_eta(known: Known) -> float:
    if not known.sigma:
        problem = "the step 1/(sigma t) needs strongly convex losses, but sigma is 0"
        raise InputError(f"{problem}; declare `strong_convexity`, or give `eta`", "step")
    return 1 / known.sigma


def _balanced_delta(known: Known, spread: float, step: Step, eta: float | None) -> float:
    """Weighs the bias against the variance of estimates of length d spread / delta."""
    body, price = known.body, bias_factor(known.body) * known.finite_L
    if step == "fixed":
        delta = math.sqrt(body.outer_radius * known.d * spread / (price * math.sqrt(known.T)))
    else:
        steps = (eta or _decaying_eta(known)) * harmonic(known.T)
        delta = (steps * (known.d * spread) ** 2 / (price * known.T)) ** (1 / 3)
    return min(body.inner_radius, delta)


class _Descent:
    """Keeps w so far inside the body that every point within `margin` of it is feasible."""

    eta: float

    def start(self, known: Known, step: Step, margin: float) -> None:
        if margin > known.body.inner_radius:
            room = short(known.body.inner_radius)
            raise InputError(f"at most {room}, the room around the body's centre", "delta")
        self.body, self.w, self.margin = known.body, known.body.centre.copy(), margin
        self.decays, self.t = step == "decaying", 0.0

    def descend(self, factor: float, direction: Array) -> None:
        """Takes a step against the gradient, which is `factor` times `direction`."""
        self.t += 1
        step = self.eta / self.t if self.decays else self.eta
        add(self.w, -step * factor, direction)
        self.body.project(self.w, self.margin)


@learner
class GradientDescent(_Descent, SeesGradient):
    """Online gradient descent (Zinkevich), which sees the gradient."""

    def __init__(self, known: Known, eta: Positive | None = None, step: Step = "fixed") -> None:
        self.eta = eta or _default_eta(known, step, lambda: max(known.finite_L, known.for_tuning.G))
        self.start(known, step, margin=0.0)

    def play(self, point: Array) -> None:
        assign(point, 1.0, self.w)

    def update(self, gradient: Array) -> None:
        self.descend(1.0, gradient)


@learner(title="One-point descent")
class OnePoint(_Descent, SeesOneValue):
    """Descent on one value a round (Flaxman, Kalai and McMahan), exploring on a sphere."""

    def __init__(
        self,
        known: Known,
        delta: Positive | None = None,
        eta: Positive | None = None,
        step: Step = "fixed",
    ) -> None:
        B = value_size(known.for_tuning.B)
        self.delta = delta or _balanced_delta(known, B, step, eta)
        self.eta = eta or _default_eta(known, step, lambda: known.d * B / self.delta)
        self.start(known, step, margin=self.delta)

    def play(self, s: Array, point: Array) -> None:
        assign(point, 1.0, self.w)
        add(point, self.delta, s)

    def update(self, s: Array, value: float) -> None:
        self.descend(len(s) / self.delta * value, s)


@learner(title="Two-point descent")
class TwoPoint(_Descent, SeesTwoValues):
    """Descent on two values a round (Agarwal, Dekel and Xiao)."""

    def __init__(
        self,
        known: Known,
        delta: Positive | None = None,
        eta: Positive | None = None,
        step: Step = "fixed",
    ) -> None:
        noise = min(known.for_tuning.noise_size, known.for_tuning.B)
        if delta is None:
            delta = known.body.inner_radius / (math.sqrt(known.T) if step == "fixed" else known.T)
            if noise:
                delta = max(delta, _balanced_delta(known, noise, step, eta))
        self.delta = delta
        self.eta = eta or _default_eta(
            known, step, lambda: known.d * (known.finite_L + noise / delta)
        )
        self.start(known, step, margin=delta)

    def play(self, s: Array, first: Array, second: Array) -> None:
        for i in range(len(s)):
            first[i], second[i] = self.w[i] + self.delta * s[i], self.w[i] - self.delta * s[i]

    def update(self, s: Array, first: float, second: float) -> None:
        self.descend(len(s) / (2 * self.delta) * (first - second), s)
