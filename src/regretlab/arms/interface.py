"""What built-in parts and plug-ins of the arms family are written against."""

from dataclasses import dataclass
from typing import Any, ClassVar

from regretlab.core import monitors
from regretlab.core.parts import claim_decorators, decorator
from regretlab.core.types import Array, Rng

loss = decorator("arms", "loss", 1, tossed=False, arms=None)
schedule = decorator("arms", "schedule", 1, periodic=False)
environment = decorator("arms", "environment", 1, arms=None)
learner = decorator("arms", "learner", 1)
fault = decorator("arms", "fault", 0, target="learner", learners=())
monitor = decorator("arms", "monitor", 1)
bound, check, rate = claim_decorators("arms")

loss.__doc__ = """Declares `loss(K, option=...)`, which returns each arm's loss in [0, 1].

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    tossed: Whether these are the means of coins, so that a learner sees 0 or 1.
    arms: K where the config gives no `dimension`, as a number or a function of some options.

Example:
    @arms.loss(tossed=True)
    def ladder(K, step=0.01):
        return 0.3 + step * np.arange(K)
"""

schedule.__doc__ = """Declares `schedule(horizon, option=...)`, a sequence of losses.

It returns run lengths that add up to the horizon, and the losses that the runs go through in
turn.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    periodic: Whether the runs are one period, of any length, which repeats until the horizon.

Example:
    @arms.schedule
    def swap(horizon):
        losses = [rl.choose("fixed", values=values) for values in ([0, 1], [1, 0])]
        return rl.split(horizon, [0.4, 0.6]), losses
"""

environment.__doc__ = """Declares a subclass of `arms.Environment`, which chooses each round's
losses as the game goes on. A config names it under `loss:`.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.
    arms: K where the config gives no `dimension`, as a number or a function of some options.

Example:
    @arms.environment
    class Uniform(arms.Environment):
        def write(self, t, rng, losses):
            losses[:] = rng.random(len(losses))
"""

learner.__doc__ = """Declares a subclass of `SeesOneLoss` or `SeesAllLosses`.

Args:
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.

Example:
    @arms.learner
    class First(arms.SeesOneLoss):
        def play(self, t, rng):
            return 0

        def update(self, arm, loss):
            pass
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
    @arms.fault
    class TakesLossForReward(MyLearner):
        def update(self, arm, loss):
            MyLearner.update(self, arm, 1 - loss)
"""

monitor.__doc__ = """Declares a subclass of `arms.Monitor`, which claims may then list under
`monitors`.

Args:
    name: The prefix of its numbers in `runs`. By default its own, in lower case with hyphens.
    title: Its name in figures and the report.

Example:
    @arms.monitor
    class Seen(arms.Monitor):
        def __init__(self, s):
            self.total = 0.0

        def played(self, learner, now):
            self.total += now.loss
"""


@dataclass(frozen=True)
class Known:
    """All that a learner or an environment is told in advance.

    Args:
        K: The number of arms.
        T: The number of rounds.

    Example:
        class Tuned(arms.SeesAllLosses):
            def __init__(self, known):
                self.eta = math.sqrt(8 * math.log(known.K) / known.T)
    """

    K: int
    T: int


class Learner:
    """`__init__(self, known, option=...)` is ordinary Python. The other methods are compiled.

    Derive from one of the two classes below: it decides what the learner gets to see. Arms are
    numbered from 0, and rounds from 1.
    """

    nanoseconds_for_an_arm: ClassVar[float] = 1.0
    """Roughly what each further arm adds to the cost of a round, for planning."""

    def __init__(self, known: Known) -> None:
        pass

    def draw(self, rng: Rng) -> None:
        """May take the next round's random numbers, which is quicker than taking them in `play`."""

    def play(self, t: int, rng: Rng) -> Any:
        raise NotImplementedError("define play(self, t, rng)")


class SeesOneLoss(Learner):
    """A learner with bandit feedback. `play` returns an arm, and it sees only that arm's loss.

    Args:
        known: The number of arms `K` and the horizon `T`.

    Example:
        @arms.learner
        class WinStay(arms.SeesOneLoss):
            def __init__(self, known):
                self.K, self.arm = known.K, 0

            def play(self, t, rng):
                return self.arm

            def update(self, arm, loss):
                self.arm = arm if loss < 0.5 else (arm + 1) % self.K
    """

    def update(self, arm: int, loss: float) -> None:
        raise NotImplementedError("define update(self, arm, loss)")


class SeesAllLosses(Learner):
    """A learner with full feedback. `play` returns an arm, or else K probabilities.

    For probabilities it is charged the mean loss under them.

    Args:
        known: The number of arms `K` and the horizon `T`.

    Example:
        @arms.learner
        class Leader(arms.SeesAllLosses):
            def __init__(self, known):
                self.totals = np.zeros(known.K)

            def play(self, t, rng):
                return np.argmin(self.totals)

            def update(self, losses):
                self.totals += losses
    """

    def update(self, losses: Array) -> None:
        raise NotImplementedError("define update(self, losses)")


class Environment:
    """Writes every arm's loss in each round. All its methods but `__init__` are compiled.

    Args:
        known: The number of arms `K` and the horizon `T`.

    Example:
        @arms.environment
        class Echo(arms.Environment):
            def __init__(self, known):
                self.last = np.zeros(known.K)

            def write(self, t, rng, losses):
                losses[:] = self.last

            def observe(self, play):
                self.last[:] = play
    """

    def __init__(self, known: Known) -> None:
        pass

    def draw(self, rng: Rng) -> None:
        """May take the next round's random numbers. It is called just before `write`."""

    def write(self, t: int, rng: Rng, losses: Array) -> None:
        """Fills `losses` with K numbers in [0, 1] for round t, which counts from 1."""
        raise NotImplementedError("define write(self, t, rng, losses)")

    def observe(self, play: Array) -> None:
        """Sees the round's play, as each arm's share of it. Defining this makes it adaptive."""


def is_adaptive(chooser: Environment) -> bool:
    """Whether this environment is told of the plays."""
    return getattr(chooser.observe, "__func__", None) is not Environment.observe


class Monitor(monitors.Monitor):
    """Measures every round of a game, for the claims that list it under `monitors`.

    `__init__(self, s)` is ordinary Python. `played`, `updated` and `draw` are compiled, and `now`
    is a `Round`.

    Args:
        s: The cell's setting, as a claim gets it.

    Example:
        @arms.monitor
        class Pulls(arms.Monitor):
            def __init__(self, s):
                self.counts = np.zeros(s.K)  # a claim reads it as runs["pulls.counts"]

            def played(self, learner, now):
                self.counts[now.arm] += 1
    """
