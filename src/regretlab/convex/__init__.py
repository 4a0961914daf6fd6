"""The convex family: online convex optimisation in a body, with gradients or bandit feedback.

Start with `interface`, and then `setting` and `game`.

    for plug-ins        interface, environment_interface, round, assumptions
    built-in parts      losses, environments, noise, claims, faults
    bodies              bodies, polytope, projections, faces, matrices
    a cell              family, setting, environment_setting, presentation
    the game            game, loop, players, dealers, limits, leaders, guard, idle
    a loss's constants  constants, probe, witness, gradients, autodiff, oracle
    the best point      comparator, localisation, hindsight, mixtures, prefixes, anchors, moving
    searching           instances, quick
"""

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
