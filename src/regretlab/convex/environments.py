"""The built-in ways in which a convex loss changes from round to round."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import scipy

from regretlab.convex.bodies import Ball
from regretlab.convex.environment_interface import (
    Arena,
    Coefficients,
    Limits,
    PicksLoss,
    WritesLoss,
    environment,
)
from regretlab.convex.interface import schedule
from regretlab.core.errors import InputError
from regretlab.core.hints import rarely
from regretlab.core.losses import Lengths, Losses, cycle_lengths
from regretlab.core.options import Positive, Within
from regretlab.core.parts import Choice
from regretlab.core.types import Array, Rng

Weights = list[Annotated[float, Within(ge=0)]]
_TOSSES_IN_A_DRAW = 32


@schedule(title="Cycle of losses", periodic=True)
def cycle(
    horizon: int, losses: Losses, lengths: Lengths | None = None
) -> tuple[Sequence[int], Sequence[Choice]]:
    """The losses in turn, again and again: one round each, or as many as `lengths` gives."""
    return cycle_lengths(losses, lengths), losses


@environment(title="Independent draws")
class Draws(PicksLoss):
    """One of the losses each round, independently, with chances in proportion to `weights`."""

    def __init__(self, arena: Arena, losses: Losses, weights: Weights | None = None) -> None:
        weights = [1.0] * len(losses) if weights is None else weights
        if len(weights) != len(losses):
            problem = f"there are {len(weights)} weights for {len(losses)} losses"
            raise InputError(problem, "weights")
        if not any(weights):
            raise InputError("at least one must be above zero", "weights")
        # A loss that is never drawn must not count towards L.
        self.losses = [loss for loss, weight in zip(losses, weights, strict=True) if weight]
        so_far = np.cumsum([weight / max(weights) for weight in weights if weight])
        self.ends, self.uniform = so_far / so_far[-1], 0.0

    def draw(self, rng: Rng) -> None:
        self.uniform = rng.random()

    def pick(self, t: int, rng: Rng) -> int:
        # Counting needs no branch on the draw. For a long list, `GuidedDealer` stands in.
        passed = 0
        for which in range(len(self.ends) - 1):
            passed += self.uniform >= self.ends[which]
        return passed

    def _tallies_at_centre(self, arena: Arena, samples: int) -> Array:
        chances = np.diff(self.ends, prepend=0.0)
        return np.random.default_rng(0).multinomial(arena.T, chances, samples).astype(float)


@environment(title="Random signs")
class RandomSigns(WritesLoss):
    """+w_1 or -w_1 times `scale`, by a fair coin in each round."""

    def __init__(self, arena: Arena, scale: Positive = 1.0) -> None:
        self.limits, self.scale = Limits(slope=[scale]), scale
        self.coins, self.coins_left = 0.0, 0

    def draw(self, rng: Rng) -> None:
        # Each binary digit of a uniform number is a fair coin.
        if self.coins_left == 0:
            rarely()
            self.coins, self.coins_left = rng.random(), _TOSSES_IN_A_DRAW

    def write(self, t: int, rng: Rng, loss: Coefficients) -> None:
        heads = 1.0 if self.coins >= 0.5 else 0.0
        self.coins, self.coins_left = 2 * self.coins - heads, self.coins_left - 1
        loss.slope[0] = self.scale * (2 * heads - 1)

    def _tallies_at_centre(self, arena: Arena, samples: int) -> Array:
        # The regret is linear in the sum of the signs on either side of zero.
        mean_size = 2 * scipy.special.poch((arena.T + 1) // 2, 0.5) / math.sqrt(math.pi)
        return np.outer([1, -1], self.scale * mean_size * np.eye(1, arena.d + 2))


@environment(title="Orthogonal adversary")
class Orthogonal(WritesLoss):
    """Linear losses of slope `scale`, each perpendicular to the sum so far. It is adaptive.

    They lie in the plane of the first two axes. Of the two directions there, it takes the one that
    is higher at the learner's last play.
    """

    def __init__(self, arena: Arena, scale: Positive = 1.0) -> None:
        if arena.d < 2:
            raise InputError("orthogonal needs at least two dimensions")
        self.limits, self.scale = Limits(slope=scale), scale
        self.sum, self.last = np.zeros(2), np.zeros(2)

    def write(self, t: int, rng: Rng, loss: Coefficients) -> None:
        x, y = (-self.sum[1], self.sum[0]) if t > 1 else (1.0, 0.0)
        inverse = 1 / math.sqrt(x * x + y * y)
        factor = inverse if x * self.last[0] + y * self.last[1] >= 0 else -inverse
        self.sum[0] += factor * x
        self.sum[1] += factor * y
        loss.slope[0], loss.slope[1] = self.scale * (factor * x), self.scale * (factor * y)

    def observe(self, point: Array) -> None:
        self.last[0], self.last[1] = point[0], point[1]

    def _tallies_at_centre(self, arena: Arena, samples: int) -> Array | None:
        # The sum's length is sqrt(T), and in the ball its direction does not matter.
        in_ball = self.scale * math.sqrt(arena.T) * np.eye(1, arena.d + 2)
        return in_ball if isinstance(arena.body, Ball) else None
