"""An environment's declared limits: whether a loss keeps them, and what follows in a body."""

import math
from typing import Any

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.convex.constants import Constants
from regretlab.convex.environment_interface import Coefficients, Limits
from regretlab.convex.polytope import Faceted
from regretlab.core.errors import InputError
from regretlab.core.types import Array
from regretlab.core.vectors import dot, padded

_ROUNDING = 1e-12
"""The share by which a coefficient may pass its limit, as a computed unit vector's length does."""


def _numbers(name: str, given: Any) -> Array:
    try:
        numbers = np.array(given, dtype=float)
    except (TypeError, ValueError):
        numbers = np.array(math.nan)
    if numbers.ndim > 1 or not numbers.size or not np.isfinite(numbers).all():
        raise InputError(f"the limit on the {name} must be finite numbers, not {given!r}")
    if name != "constant" and numbers.min() < 0:
        raise InputError(f"the limit on the {name} must not be negative, but is {given!r}")
    return numbers


def _interval(name: str, given: Any) -> tuple[float, float]:
    ends = _numbers(name, given).ravel()
    if len(ends) > 2 or ends[0] > ends[-1]:
        raise InputError(f"the limit on the {name} is a number or (least, most), not {given!r}")
    return float(ends[0]), float(ends[-1])


class CheckedLimits:
    """`length` limits the slope's length, and `sizes` each of its coordinates."""

    def __init__(self, limits: Limits, d: int) -> None:
        slope = _numbers("slope", limits.slope)
        self.length = float(np.linalg.norm(slope))
        self.sizes = padded(slope, d) if slope.ndim else np.full(d, self.length)
        self.flattest, self.sharpest = _interval("curvature", limits.curvature)
        self.least, self.most = _interval("constant", limits.constant)

    def allow(self, loss: Coefficients) -> bool:
        # Without short circuits, the replicates share SIMD lanes. A NaN fails each comparison.
        return (
            self.allow_length(loss.slope)
            & self.allow_sizes(loss.slope)
            & _is_between(loss.curvature, self.flattest, self.sharpest)
            & _is_between(loss.constant, self.least, self.most)
        )

    def allow_length(self, slope: Array) -> bool:
        return dot(slope, slope) <= self.length * self.length * (1 + 2 * _ROUNDING)

    def allow_sizes(self, slope: Array) -> bool:
        is_allowed = True
        for i in range(len(slope)):
            is_allowed &= abs(slope[i]) <= self.sizes[i] * (1 + _ROUNDING)
        return is_allowed

    def breach(self, slope: Array, curvature: float, constant: float) -> str:
        """What is wrong with coefficients that are not allowed."""
        if not self.allow_length(slope):
            length = np.linalg.norm(slope)
            return f"a slope of length {length:.13g}, but its limits allow {self.length:.13g}"
        if not self.allow_sizes(slope):
            i = np.argmax(np.abs(slope) - self.sizes * (1 + _ROUNDING))
            return f"slope[{i}] = {slope[i]:.13g}, but its limits allow {self.sizes[i]:.13g}"
        if not _is_between(curvature, self.flattest, self.sharpest):
            allowed = f"{self.flattest:.13g} to {self.sharpest:.13g}"
            return f"the curvature {curvature:.13g}, but its limits allow {allowed}"
        allowed = f"{self.least:.13g} to {self.most:.13g}"
        return f"the constant {constant:.13g}, but its limits allow {allowed}"

    def constants(self, body: Body) -> Constants:
        """What holds of every loss within the limits. In the ball, each is attained."""
        radius = body.reach(np.zeros(len(self.sizes)))
        # The ball and the box are symmetric in each coordinate.
        corners = body.vertices() if isinstance(body, Faceted) else body.extreme(self.sizes)
        linear = min(self.length * radius, float(np.max(np.abs(corners) @ self.sizes)))
        deepest_at = min(radius, self.length / self.flattest) if self.flattest else radius
        depth = min(linear, self.length * deepest_at - self.flattest * deepest_at**2 / 2)
        return Constants(
            L=self.length + self.sharpest * radius,
            sigma=self.flattest,
            lowest=self.least - depth,
            highest=self.most + linear + self.sharpest * radius**2 / 2,
        )


def _is_between(value: float, least: float, most: float) -> bool:
    rounding = _ROUNDING * (abs(least) + abs(most))
    return (least - rounding <= value) & (value <= most + rounding)
