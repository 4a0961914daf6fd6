"""The conditions under which claims speak, each computed from a setting."""

import math
from collections.abc import Callable
from typing import Any

from regretlab.convex.setting import ConvexSetting
from regretlab.core.cell import Setting
from regretlab.core.evidence import Assumption
from regretlab.core.text import short
from regretlab.sphere.setting import SphereSetting


def everywhere(assumption: Callable[[Any], Assumption]) -> Callable[[list[Any]], Assumption]:
    """The assumption at each horizon of a rate."""
    return lambda settings: min(map(assumption, reversed(settings)), key=lambda found: found.met)


def several_dimensions(s: Setting) -> Assumption:
    return Assumption("d >= 2", s.d >= 2, f"d = {s.d}")


def regular_loss(s: SphereSetting) -> Assumption:
    numbers = f"L = {short(s.L)}, B = {short(s.B)}"
    return Assumption("f is non-increasing, Lipschitz and bounded", math.isfinite(s.L), numbers)


def positive_gamma(s: SphereSetting) -> Assumption:
    return Assumption("gamma > 0", s.gamma > 0, f"gamma = {short(s.gamma, 4)}")


def explores(s: SphereSetting) -> Assumption:
    return Assumption("eta > 0", s.eta > 0, f"eta = {short(s.eta)}")


def fixed_target(s: SphereSetting) -> Assumption:
    return Assumption("the target is fixed", s.V == 0, f"V = {short(s.V)}")


def one_loss(s: SphereSetting) -> Assumption:
    count = len({row.tobytes() for row in s.losses.rows})
    return Assumption("the loss is the same in every round", count == 1, f"{count} in use")


def positive_rho(s: SphereSetting) -> Assumption:
    return Assumption("rho > 0", s.rho > 1e-12, f"rho = {short(s.rho, 4)}")


def papers_eta(s: SphereSetting) -> Assumption:
    stated = s.T ** (-1 / 3)
    numbers = f"eta = {short(s.eta)}, T^(-1/3) = {short(stated)}"
    return Assumption("eta = T^(-1/3)", math.isclose(s.eta, stated, rel_tol=1e-9), numbers)


def long_horizon(s: SphereSetting) -> Assumption:
    least = max(math.e, (math.sqrt(s.Lam) * math.log(s.T)) ** 3)
    return Assumption(
        "T meets condition (6)", least <= s.T, f"T = {short(s.T)}, needs {short(least)}"
    )


LEARNABLE = (regular_loss, positive_gamma, explores)
AS_IN_THE_PAPER = (regular_loss, positive_gamma, papers_eta, long_horizon)


def convex_loss(s: ConvexSetting) -> Assumption:
    numbers = f"L = {short(s.L)}, D = {short(s.D)}, nu = {short(s.nu)}"
    return Assumption("f is convex and Lipschitz, within [-1, 1]", math.isfinite(s.L), numbers)


def smooth_loss(s: ConvexSetting) -> Assumption:
    numbers = "it has no beta" if s.beta is None else f"beta = {short(s.beta)}"
    return Assumption("f is smooth", s.beta is not None, numbers)


def linear_loss(s: ConvexSetting) -> Assumption:
    return Assumption("f is linear", s.beta == 0, smooth_loss(s).numbers)


def unit_ball(s: ConvexSetting) -> Assumption:
    name = s.cell.parts["body"].name
    return Assumption("the body is the unit ball", name == "ball", name)


def small_steps(divisor: int) -> Callable[[ConvexSetting], Assumption]:
    def assumption(s: ConvexSetting) -> Assumption:
        limit = s.delta / (divisor * s.d)
        numbers = f"delta = {short(s.delta)}, eta = {short(s.eta)}, at most {short(limit)}"
        met = s.delta <= 1 and s.eta <= limit
        return Assumption(f"delta <= 1 and eta <= delta/({divisor} d)", met, numbers)

    return assumption
