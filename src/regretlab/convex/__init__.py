"""The convex family: online convex optimisation in a body, with gradients or bandit feedback."""

from regretlab.convex.assumptions import bounded_noise, oblivious, scheduled
from regretlab.convex.environment_interface import Arena, Limits, PicksLoss, WritesLoss, environment
from regretlab.convex.interface import (
    Known,
    Monitor,
    SeesGradient,
    SeesOneValue,
    SeesTwoValues,
    bound,
    check,
    fault,
    learner,
    loss,
    monitor,
    rate,
    schedule,
)
from regretlab.convex.moving import MovingPoints

__all__ = [
    "Arena",
    "Known",
    "Limits",
    "Monitor",
    "MovingPoints",
    "PicksLoss",
    "SeesGradient",
    "SeesOneValue",
    "SeesTwoValues",
    "WritesLoss",
    "bound",
    "bounded_noise",
    "check",
    "environment",
    "fault",
    "learner",
    "loss",
    "monitor",
    "oblivious",
    "rate",
    "schedule",
    "scheduled",
]
