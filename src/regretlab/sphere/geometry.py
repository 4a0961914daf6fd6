"""Integrals against h, the density of one coordinate of a random unit vector (equation 3)."""

import math
from collections.abc import Callable

import numpy as np
import scipy


def integral(function: Callable[[float], float], d: int, low: float = -1, high: float = 1) -> float:
    """The integral of function times h over [low, high]. At d = 1, h is two atoms."""
    if d == 1:
        return sum(function(z) / 2 for z in (-1.0, 1.0) if low <= z <= high)
    # z = sin(angle) removes the poles of h at d = 2. The many panels are there because quadrature
    # sees neither a narrow peak (large d) nor a narrow support (a wide dead zone) by itself.
    first, last = math.asin(max(low, -1)), math.asin(min(high, 1))
    edges = np.concatenate([np.linspace(0, 1.57, 40), np.geomspace(1e-7, 1, 30)])
    edges = np.concatenate([edges, -edges])
    area = scipy.integrate.quad(
        lambda angle: function(math.sin(angle)) * math.cos(angle) ** (d - 2),
        first,
        last,
        points=edges[(first < edges) & (edges < last)],
        epsabs=0,
        epsrel=1e-11,
        limit=500,
        full_output=True,
    )[0]
    return area / scipy.special.beta(0.5, (d - 1) / 2)


def gamma(loss: Callable[[float], float], d: int) -> float:
    """Equation 5, folded so that the integrand is not negative and nothing cancels."""
    return integral(lambda z: (loss(-z) - loss(z)) * z, d, low=0)


def mean_loss(loss: Callable[[float], float], d: int) -> float:
    """The expected loss of a uniformly random play."""
    return integral(lambda z: loss(-z) + loss(z), d, low=0)
