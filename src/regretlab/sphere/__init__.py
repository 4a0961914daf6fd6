"""The sphere family of Zhang et al. (2015): the loss is f(u . x), with f non-increasing."""

from regretlab.sphere.interface import (
    Known,
    Learner,
    Monitor,
    bound,
    check,
    fault,
    learner,
    loss,
    monitor,
    rate,
    schedule,
    targets,
)

__all__ = [
    "Known",
    "Learner",
    "Monitor",
    "bound",
    "check",
    "fault",
    "learner",
    "loss",
    "monitor",
    "rate",
    "schedule",
    "targets",
]
