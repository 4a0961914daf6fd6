"""The sphere family of Zhang et al. (2015): the loss is f(u . x), with f non-increasing."""

from regretlab.sphere.interface import (
    Known,
    Learner,
    bound,
    check,
    learner,
    loss,
    rate,
    schedule,
    targets,
)

__all__ = ["Known", "Learner", "bound", "check", "learner", "loss", "rate", "schedule", "targets"]
