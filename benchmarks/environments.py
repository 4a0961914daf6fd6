"""What a round costs under each environment, as a multiple of its cost under a fixed loss."""

import numpy as np

import regretlab as rl
from benchmarks.timing import added_nanoseconds, heading, row


def draws_among(count):
    gradients = np.random.default_rng(0).uniform(-0.5, 0.5, (count, 2)).tolist()
    losses = [{"name": "linear", "gradient": g} for g in gradients]
    return {"name": "draws", "losses": losses, "weights": list(range(1, count + 1))}


LINEAR = [{"name": "linear", "gradient": g} for g in ([0.8, 0.1], [-0.2, 0.5], [-0.2, -0.4])]
LOSSES = {
    "fixed": LINEAR[0],
    "cycle": {"name": "cycle", "losses": LINEAR},
    "draws among 3": {"name": "draws", "losses": LINEAR, "weights": [1, 2, 3]},
    **{f"among {count}": draws_among(count) for count in (16, 24, 200)},
    "random-signs": "random-signs",
    "orthogonal": "orthogonal",
}
LEARNERS = ("gradient-descent", "one-point", "barrier-ftrl")
HORIZONS, REPLICATES = (1000, 400_000), 16


def nanoseconds(learner):
    pairs = [
        [rl.setting(learner=learner, loss=loss, dimension=3, horizon=T) for T in HORIZONS]
        for loss in LOSSES.values()
    ]
    return added_nanoseconds(pairs, REPLICATES)


def main():
    heading("learner (d = 3)", "ns a round, fixed loss", *list(LOSSES)[1:])
    for learner in LEARNERS:
        fixed, *others = nanoseconds(learner)
        row(learner, f"{fixed:.1f}", *(f"{one / fixed:.2f}x" for one in others))
