"""What built-in parts and plug-ins of the convex family are written against."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from regretlab.core import monitors
from regretlab.core.errors import InputError
from regretlab.core.parts import claim_decorators, decorator
from regretlab.core.types import Array, Rng

loss = decorator(
    "convex",
    "loss",
    1,
    lipschitz=None,
    smoothness=None,
    strong_convexity=None,
    bound=None,
    minimiser=None,
    gradient=None,
    derived={},
)
schedule = decorator("convex", "schedule", 1, periodic=False)
body = decorator("convex", "body", 1, dimension=None)
learner = decorator("convex", "learner", 1, bodies=())
fault = decorator("convex", "fault", 0, target="learner", learners=())
monitor = decorator("convex", "monitor", 1)
bound, check, rate = claim_decorators("convex")

loss.__doc__ = """Declares `loss(w, option=...)`, a convex function of the point.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    lipschitz: L, as a number or a function of some options. By default it is searched for.
    smoothness: beta, given in the same way. By default the loss counts as not smooth.
    strong_convexity: sigma, given in the same way. By default it is 0.
    bound: The largest absolute value, given in the same way. By default it is searched for.
    minimiser: The best point, which saves solving for it.
    gradient: A function that gives its gradient. By default that is derived.
    derived: Maps a parameter to a function of the options that fills it in.

Example:
    @convex.loss(lipschitz=1, smoothness=0)
    def first_coordinate(w):
        return w[0]
"""

learner.__doc__ = """Declares a subclass of `SeesOneValue`, `SeesTwoValues` or `SeesGradient`.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    bodies: The names of the bodies that it may play in. By default, any.

Example:
    @convex.learner(bodies=("ball",))
    class Still(convex.SeesGradient):
        def play(self, point):
            point[:] = 0.0

        def update(self, gradient):
            pass
"""

schedule.__doc__ = """Declares `schedule(horizon, option=...)`, a sequence of losses.

It returns run lengths that add up to the horizon, and the losses that the runs go through in
turn.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    periodic: Whether the runs are one period, of any length, which repeats until the horizon.

Example:
    @convex.schedule
    def alternating(horizon):
        return rl.split(horizon, repeat=10), ["linear", "distance"]
"""

fault.__doc__ = """Declares a deliberate mistake: a subclass of a learner that overrides what
should go wrong.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    target: What it is mixed into: "learner" (the default), "setting", or "loss" for a
        subclass of an environment.
    learners: The learners that it is for. By default, the one that it derives from.

Example:
    @convex.fault
    class WrongSign(MyLearner):
        def update(self, s, value):
            MyLearner.update(self, s, -value)
"""

monitor.__doc__ = """Declares a subclass of `convex.Monitor`, which claims may then list under
`monitors`.

Args:
    name: The prefix of its numbers in `runs`. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.

Example:
    @convex.monitor
    class Total(convex.Monitor):
        def __init__(self, s):
            self.value = 0.0

        def played(self, learner, now):
            self.value += now.value
"""


@dataclass(frozen=True)
class Known:
    """All that a learner is told in advance.

    Args:
        d: The dimension.
        T: The horizon.
        L: The losses' Lipschitz constant.
        beta: Their smoothness, or None if a loss is not smooth.
        body: The set that it must play in.
        sigma: The losses' strong convexity.
        B: The largest absolute value that the learner can see, with any noise.
        G: The length of the longest gradient that it can see, with any noise.
        noise_size: The most by which noise moves a number. Under Gaussian noise it is infinite,
            and so is B or G.
        noise_std: The most that the noise's standard deviation can be.
        loss_size: The largest absolute value of a loss, without noise.

    Example:
        class Tuned(convex.SeesGradient):
            def __init__(self, known):
                self.eta = 1 / (known.G * math.sqrt(known.T))
    """

    d: int
    T: int
    L: float
    beta: float | None
    body: Any
    sigma: float = 0.0
    B: float = 1.0
    G: float = math.inf
    noise_size: float = 0.0
    noise_std: float = 0.0
    loss_size: float = 1.0

    @property
    def for_tuning(self) -> "Known":
        """The same, with a root mean square for each limit that unbounded noise makes infinite."""
        if math.isfinite(self.noise_size):
            return self
        std = self.noise_std
        B = self.B if math.isfinite(self.B) else math.hypot(self.loss_size, std)
        G = self.G if math.isfinite(self.G) else math.hypot(self.L, math.sqrt(self.d) * std)
        return replace(self, B=B, G=G, noise_size=std)

    @property
    def finite_L(self) -> float:
        """L, for a tuning that cannot do without it."""
        if math.isinf(self.L):
            raise InputError(
                "its tuning needs L, but the loss's slope has no limit at the boundary"
            )
        return self.L


class Learner:
    """`__init__(self, known, option=...)` is ordinary Python. The other methods are compiled.

    Derive from one of the three classes below: it decides what the learner gets to see. Each
    round brings a fresh uniform unit vector `s`. `play` returns its point, or else takes one more
    array and writes the point into it, which is faster.
    """

    side_by_side: ClassVar[bool] = True
    """Whether replicates share SIMD lanes. False is faster for one that loops over long arrays."""

    def __init__(self, known: Known) -> None:
        pass

    def draw(self, rng: Rng) -> None:
        """Takes any further random numbers that the next round needs."""

    def extra_nanoseconds(self) -> float:
        """What a built-in learner's round costs beyond a step of descent. A plug-in is timed."""
        return 0.0

    def exploration_metric(self, centre: Array) -> Array:
        """For pictures: the matrix M for which it plays where |point - centre|_M is `delta`."""
        return np.eye(len(centre))


class Monitor(monitors.Monitor):
    """Measures every round of a game, for the claims that list it under `monitors`.

    `__init__(self, s)` gets the setting, and is ordinary Python. `played`, `updated` and `draw`
    are compiled. `now` is a `Round`.

    Args:
        s: The cell's setting, as a claim gets it.

    Example:
        @convex.monitor
        class Worst(convex.Monitor):
            def __init__(self, s):
                self.value = -1.0  # a claim reads it as runs["worst.value"]

            def played(self, learner, now):
                self.value = np.maximum(self.value, now.value)
    """


class SeesOneValue(Learner):
    """A learner that sees the loss at the one point that it plays.

    Args:
        known: The dimension `d`, the horizon `T`, the constants `L` and `beta`, and the `body`.

    Example:
        @convex.learner(bodies=("ball",))
        class Mine(convex.SeesOneValue):
            def __init__(self, known):
                self.w = np.zeros(known.d)

            def play(self, s):
                return self.w + 0.1 * s

            def update(self, s, value):
                rl.add(self.w, -0.01 * value, s)
                rl.project(self.w, 0.9)
    """

    def play(self, s: Array, point: Array) -> None:
        """Writes the point to play."""
        raise NotImplementedError("define play(self, s)")

    def update(self, s: Array, value: float) -> None:
        raise NotImplementedError("define update(self, s, value)")


class SeesTwoValues(Learner):
    """A learner that plays two points, and sees the loss at both.

    Args:
        known: The dimension `d`, the horizon `T`, the constants `L` and `beta`, and the `body`.

    Example:
        @convex.learner(bodies=("ball",))
        class Mine(convex.SeesTwoValues):
            def __init__(self, known):
                self.w = np.zeros(known.d)

            def play(self, s):
                return self.w + 0.1 * s, self.w - 0.1 * s

            def update(self, s, first, second):
                rl.add(self.w, -0.01 * (first - second), s)
                rl.project(self.w, 0.9)
    """

    def play(self, s: Array, first: Array, second: Array) -> None:
        """Writes two points. The learner is charged the mean of their losses."""
        raise NotImplementedError("define play(self, s)")

    def update(self, s: Array, first: float, second: float) -> None:
        raise NotImplementedError("define update(self, s, first, second)")


class SeesGradient(Learner):
    """A learner that sees the loss's gradient at the point that it plays.

    Args:
        known: The dimension `d`, the horizon `T`, the constants `L` and `beta`, and the `body`.

    Example:
        @convex.learner(bodies=("ball",))
        class Mine(convex.SeesGradient):
            def __init__(self, known):
                self.w = np.zeros(known.d)

            def play(self):
                return self.w

            def update(self, gradient):
                rl.add(self.w, -0.01, gradient)
                rl.project(self.w, 1.0)
    """

    def play(self, point: Array) -> None:
        raise NotImplementedError("define play(self)")

    def update(self, gradient: Array) -> None:
        raise NotImplementedError("define update(self, gradient)")
