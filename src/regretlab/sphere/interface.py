"""What built-in parts and plug-ins of the sphere family are written against."""

from dataclasses import dataclass

from regretlab.core import monitors
from regretlab.core.bytecode import may_store
from regretlab.core.parts import claim_decorators, decorator
from regretlab.core.types import Array, Rng

loss = decorator("sphere", "loss", 1, lipschitz=None, bound=None, derived={})
schedule = decorator("sphere", "schedule", 1)
targets = decorator("sphere", "targets", 1, dimension=None)
noise = decorator("sphere", "noise", 1)
learner = decorator("sphere", "learner", 1, symmetric=False)
fault = decorator("sphere", "fault", 0, target="learner", learners=())
monitor = decorator("sphere", "monitor", 1)
bound, check, rate = claim_decorators("sphere")

loss.__doc__ = """Declares `loss(z, option=...)`, a non-increasing function on [-1, 1].

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    lipschitz: L, as a number or a function of some options. By default it is computed.
    bound: The largest absolute value, given in the same way.
    derived: Maps a parameter to a function of the options that fills it in.

Example:
    @sphere.loss(lipschitz=3)
    def cubic(z):
        return -(z**3)
"""

targets.__doc__ = """Declares `targets(horizon, option=...)`, a sequence of target vectors.

It returns run lengths that add up to the horizon, and the vectors that the runs go through in
turn.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    dimension: The dimension that it implies, or True for the length of its vectors.

Example:
    @sphere.targets
    def turn(horizon):
        return rl.split(horizon, shares=[0.9, 0.1]), [[1, 0], [1, 1]]
"""

learner.__doc__ = """Declares a subclass of `sphere.Learner`.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    symmetric: Whether its whole state is one vector `self.w`, zero at first, and no axis is
        special. An exploration then costs the same in any dimension.

Example:
    @sphere.learner
    class Restless(sphere.Learner):
        def update(self, v, c):
            pass
"""

schedule.__doc__ = """Declares `schedule(horizon, option=...)`, a sequence of losses.

It returns run lengths that add up to the horizon, and the losses that the runs go through in
turn.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.

Example:
    @sphere.schedule
    def alternating(horizon):
        return rl.split(horizon, repeat=10), ["linear", "ramp"]
"""

fault.__doc__ = """Declares a deliberate mistake: a subclass of a learner that overrides what
should go wrong.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    target: What it is mixed into: "learner" (the default), "noise" or "setting".
    learners: The learners that it is for. By default, the one that it derives from.

Example:
    @sphere.fault
    class WrongSign(MyLearner):
        def update(self, v, c):
            MyLearner.update(self, v, -c)
"""

monitor.__doc__ = """Declares a subclass of `sphere.Monitor`, which claims may then list under
`monitors`.

Args:
    name: The prefix of its numbers in `runs`. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.

Example:
    @sphere.monitor
    class Total(sphere.Monitor):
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
        L: The loss's Lipschitz constant.
        B: The largest absolute value of the loss.

    Example:
        class Tuned(sphere.Learner):
            def __init__(self, known):
                self.eta = known.T ** (-1 / 3)
    """

    d: int
    T: int
    L: float
    B: float


class Learner:
    """Explores with probability `eta`, and otherwise plays `x`, which starts random unless set.

    `__init__(self, known, option=...)` is ordinary Python. The other methods are compiled.

    Args:
        known: The dimension `d`, the horizon `T`, and the constants `L` and `B` of the feedback.

    Example:
        @sphere.learner
        class KeepsTheBest(sphere.Learner):
            def __init__(self, known, eta=0.01):
                self.eta, self.lowest = eta, known.B

            def update(self, v, c):
                if c < self.lowest:
                    self.lowest = c
                    self.x[:] = v
    """

    eta = 1.0
    epoch_end = 2**62
    """The round after which `restart` is called."""
    x: Array

    def __init__(self, known: Known) -> None:
        pass

    def explore(self, rng: Rng, v: Array) -> None:
        """Writes the point to explore into `v`. Unless overridden, it is uniform on the sphere."""

    def update(self, v: Array, c: float) -> None:
        """Learns from the feedback `c` for exploring `v`."""

    def observe(self, c: float) -> None:
        """Learns from the feedback for playing `x`. With this, no round can be skipped."""

    def restart(self) -> None:
        """Starts an epoch, and moves `epoch_end` on."""


class Monitor(monitors.Monitor):
    """Measures every round of a game, for the claims that list it under `monitors`.

    `__init__(self, s)` gets the setting, and is ordinary Python. `played`, `updated` and `draw`
    are compiled. `now` is a `Stretch`: the rounds between two explorations come as one.

    Args:
        s: The cell's setting, as a claim gets it.

    Example:
        @sphere.monitor
        class Longest(sphere.Monitor):
            def __init__(self, s):
                self.length = 0.0  # a claim reads it as runs["longest.length"]

            def updated(self, learner, now):
                self.length = np.maximum(self.length, rl.norm(learner.x))
    """


def changes_eta(player: Learner) -> bool:
    return may_store(type(player), "eta")


def overrides(player: Learner, method: str) -> bool:
    return getattr(type(player), method) is not getattr(Learner, method)
