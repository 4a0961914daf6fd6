"""Conditions on the losses and the feedback, which the claims of any source may assume."""

import math
from typing import Any

from regretlab.core.assumptions import oblivious
from regretlab.core.evidence import Assumption
from regretlab.core.text import short

__all__ = ["bounded_noise", "convex_loss", "exact_feedback", "oblivious", "scheduled"]


def scheduled(s: Any) -> Assumption:
    """Every replicate meets the same losses, so that `s.best` and `s.total_loss` exist.

    Args:
        s: A cell's setting.

    Example:
        @convex.check(assumes=[convex.scheduled])
        def best_is_inside(s, runs):
            return rl.evidence.on_every_path(s.body.outside(s.best.point), 0, 1e-9)
    """
    name = s.cell.parts["loss"].name
    return Assumption("the losses are fixed before the game", s.is_scheduled, name)


def bounded_noise(s: Any) -> Assumption:
    """The feedback has a limit, so that `s.B` and `s.noise_size` are finite.

    Args:
        s: A cell's setting.

    Example:
        @convex.bound(kind="expectation", assumes=[convex.bounded_noise])
        def root_t(s):
            return s.D * s.G * math.sqrt(s.T)
    """
    label = s.cell.parts["noise"].label
    return Assumption("the noise is bounded", math.isfinite(s.noise_size), label)


def convex_loss(s: Any) -> Assumption:
    numbers = f"L = {short(s.L)}, D = {short(s.D)}, nu = {short(s.nu)}"
    return Assumption("f is convex and Lipschitz", math.isfinite(s.L), numbers)


def exact_feedback(s: Any) -> Assumption:
    return Assumption("there is no noise", not s.is_noisy, s.cell.parts["noise"].label)
