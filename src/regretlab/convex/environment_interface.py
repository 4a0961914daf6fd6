"""What environments of the convex family are written against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretlab.core.parts import decorator
from regretlab.core.types import Array, Rng

environment = decorator("convex", "environment", 1)
environment.__doc__ = """Declares a subclass of `PicksLoss` or `WritesLoss`, which chooses each
round's loss as the game goes on. A config names it under `loss:`.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.

Example:
    @convex.environment
    class Coin(convex.PicksLoss):
        losses = ["linear", "distance"]

        def pick(self, t, rng):
            return 0 if rng.random() < 0.9 else 1
"""


@dataclass(frozen=True)
class Arena:
    """All that an environment is told in advance.

    Args:
        d: The dimension.
        T: The horizon.
        body: The set that the learner plays in.

    Example:
        class SwitchesHalfWay(convex.PicksLoss):
            def __init__(self, arena):
                self.turn = arena.T // 2
    """

    d: int
    T: int
    body: Any


@dataclass(frozen=True)
class Limits:
    """What a `WritesLoss` environment promises of its coefficients. Every round is checked.

    Args:
        slope: The slope's greatest length. A list limits the size of each coordinate instead,
            and is filled up with zeros.
        curvature: Its least and its greatest value, or the one value that it always has.
        constant: Given in the same way.

    Example:
        convex.Limits(slope=0.5, curvature=1, constant=(0, 0.125))
    """

    slope: float | Sequence[float]
    curvature: float | tuple[float, float] = 0.0
    constant: float | tuple[float, float] = 0.0


class Coefficients:
    """The loss slope . w + curvature |w|^2 / 2 + constant. Each stays until it is written again."""

    assignment_copies = True
    """Tells the compiler that `__setattr__` does what compiled code does."""

    def __init__(self, d: int, curvature: float, constant: float) -> None:
        self.slope, self.curvature, self.constant = np.zeros(d), curvature, constant

    def __setattr__(self, name: str, value: Any) -> None:
        """Assigning to `slope` copies the numbers, as it does in compiled code."""
        if name not in ("slope", "curvature", "constant"):
            raise AttributeError(f"a loss has a slope, a curvature and a constant, but no {name}")
        if name != "slope" or "slope" not in vars(self):
            super().__setattr__(name, value)
        elif np.size(value) != len(self.slope):
            raise ValueError(f"loss.slope must have {len(self.slope)} coordinates")
        else:
            self.slope[:] = value


class Environment:
    """`__init__(self, arena, option=...)` is ordinary Python. The other methods are compiled."""

    def __init__(self, arena: Arena) -> None:
        pass

    def draw(self, rng: Rng) -> None:
        """May take the next round's random numbers, which is quicker than taking them later."""

    def observe(self, point: Array) -> None:
        """Sees a point that the learner has played. Defining this makes it adaptive."""

    def _tallies_at_centre(self, arena: Arena, samples: int) -> Array | None:
        """Spares the games that find the baseline, where it is known how they would end.

        Each row is a tally. A player who stays at the centre has the baseline as mean regret.
        """
        return None


def is_adaptive(chooser: Environment) -> bool:
    """Whether this environment is told of the plays."""
    return getattr(chooser.observe, "__func__", None) is not Environment.observe


class PicksLoss(Environment):
    """An environment that picks each round's loss from its list `losses`.

    Args:
        arena: The dimension `d`, the horizon `T` and the `body`.

    Example:
        @convex.environment
        class Contrary(convex.PicksLoss):
            def __init__(self, arena):
                self.losses = [rl.choose("linear", direction=[x]) for x in (1, -1)]
                self.last = 0.0

            def pick(self, t, rng):
                return 1 if self.last > 0 else 0

            def observe(self, point):
                self.last = point[0]
    """

    losses: Any
    """Written as a schedule's are. In the compiled methods only its length may be used."""

    def pick(self, t: int, rng: Rng) -> int:
        """The position in `losses` of the loss of round t, which counts from 1."""
        raise NotImplementedError("define pick(self, t, rng)")


class WritesLoss(Environment):
    """An environment that writes a linear or quadratic loss each round, within its `limits`.

    Args:
        arena: The dimension `d`, the horizon `T` and the `body`.

    Example:
        @convex.environment
        class Wave(convex.WritesLoss):
            limits = convex.Limits(slope=1)

            def write(self, t, rng, loss):
                loss.slope[0] = math.sin(t / 100)
    """

    limits: Limits

    def write(self, t: int, rng: Rng, loss: Coefficients) -> None:
        """Sets `loss.slope`, `loss.curvature` and `loss.constant` for round t, counted from 1."""
        raise NotImplementedError("define write(self, t, rng, loss)")
