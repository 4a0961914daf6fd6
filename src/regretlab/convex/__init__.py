"""The convex family of Luo's lecture 18: bandit convex optimisation in a body."""

from regretlab.convex.interface import (
    Known,
    SeesGradient,
    SeesOneValue,
    SeesTwoValues,
    bound,
    check,
    learner,
    loss,
    rate,
    schedule,
)

__all__ = [
    "Known",
    "SeesGradient",
    "SeesOneValue",
    "SeesTwoValues",
    "bound",
    "check",
    "learner",
    "loss",
    "rate",
    "schedule",
]
