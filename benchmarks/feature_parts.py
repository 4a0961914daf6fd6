"""A plug-in for the benchmarks, with parts and claims as a user would write them."""

import math

import numpy as np
import scipy

import regretlab as rl
from regretlab import convex


@convex.learner(bodies=("ball",))
class Descent(convex.SeesGradient):
    def __init__(self, known):
        self.w, self.eta = np.zeros(known.d), 1 / (known.G * math.sqrt(known.T))

    def play(self):
        return self.w

    def update(self, gradient):
        self.w = self.w - self.eta * gradient
        rl.project(self.w, 1.0)


@convex.learner(bodies=("ball",))
class Uncompilable(Descent):
    """Numba lacks SciPy's functions, so this plays as plain Python."""

    def update(self, gradient):
        self.w = self.w - self.eta * gradient
        self.w /= max(1.0, scipy.linalg.norm(self.w))


@convex.loss
def logistic(w, x=(1.0,), ridge=0.05):
    return math.log(1 + math.exp(-3 * (w @ x))) + ridge * (w @ w)


@convex.loss
def hinge(w, x=(1.0,)):
    return max(0.0, 1 - 3 * (w @ x))


@convex.schedule
def examples(horizon, count: int = 10):
    points = np.random.default_rng(5).normal(0.2, 0.5, (count, 3))
    return rl.split(horizon, repeat=count), [rl.choose(logistic, x=list(x)) for x in points]


@convex.schedule
def swings(horizon, times: int = 4, slope=1.0):
    slopes = ([slope, 0.3], [-1.0, 0.1])
    return rl.split(horizon, repeat=2 * times), [rl.choose("linear", gradient=g) for g in slopes]


@convex.environment
class Sticky(convex.PicksLoss):
    def __init__(self, arena, change=0.001):
        self.losses = [rl.choose("quadratic", offset=[x, 0.2]) for x in (-0.6, 0.7)]
        self.change, self.state = change, 0

    def pick(self, t, rng):
        if rng.random() < self.change:
            self.state = 1 - self.state
        return self.state


@convex.environment
class Evader(convex.WritesLoss):
    def __init__(self, arena):
        self.limits = convex.Limits(slope=1.1, curvature=1)
        self.last = np.zeros(arena.d)

    def write(self, t, rng, loss):
        loss.slope[:] = self.last
        loss.slope[0] += rng.uniform(-0.1, 0.1)

    def observe(self, point):
        self.last[:] = point


@convex.monitor
class StepLength(convex.Monitor):
    def __init__(self, s):
        self.longest = 0.0

    def updated(self, learner, now):
        self.longest = np.maximum(self.longest, rl.norm(learner.w - now.point))


@convex.check(monitors=[StepLength])
def short_steps(s, runs):
    return rl.evidence.on_every_path(runs["step-length.longest"], s.eta * s.G, 1e-9)


@convex.bound
def root_t(s):
    return 2 * s.G * math.sqrt(s.T)


@convex.bound(kind="path")
def path_root_t(s):
    return 2 * s.G * math.sqrt(s.T)


@convex.bound(kind="path", anytime=True)
def at_every_t(s, t):
    return 1 / s.eta + s.eta * s.G**2 * t


@convex.bound(at_least=True)
def half_khintchine(s):
    return s.L * math.sqrt(s.T / 8)


@convex.bound(kind="path")
def by_gradients(s, runs):
    return 1 / s.eta + s.eta * runs["gradient_squares"].sum(axis=1)


@convex.bound(kind="path", moving=True)
def by_path_length(s, runs):
    return (1 + 4 * runs["path_length"]) / s.eta + s.eta * s.G**2 * s.T


@convex.rate
def at_most_root(settings, runs):
    regrets = [run["regret"] for run in runs]
    return rl.evidence.rate([s.T for s in settings], regrets, 1 / 2, at_most=True)
