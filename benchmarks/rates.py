"""How often a rate is misjudged, and what captions call each kind of growth."""

from collections import Counter

import numpy as np

from benchmarks.timing import heading, row
from regretlab import evidence
from regretlab.core.verdicts import FALSE_ALARM
from regretlab.study.growth import growth_of

TRIALS, REPLICATES, SPREADS = 100, 128, (0.1, 0.01)
T = np.geomspace(1e3, 1e7, 5)
LOG = np.log(T)
MEANS = {
    "1": LOG**0,
    "1 − 20/√T": 1 - 20 / T**0.5,
    "ln T": LOG,
    "ln T − 6": LOG - 6,
    "ln T + 100": LOG + 100,
    "ln T + 100/√T": LOG + 100 / T**0.5,
    "ln T − 3 ln ln T": LOG - 3 * np.log(LOG),
    "T^0.05": T**0.05,
    "T^0.08": T**0.08,
    "T^0.1": T**0.1,
    "T^0.15": T**0.15,
    "(ln T)²": LOG**2,
    "T^0.3": T**0.3,
    "√T": T**0.5,
    "√T − 20": T**0.5 - 20,
    "√T + 5 T^(1/3)": T**0.5 + 5 * T ** (1 / 3),
    "√(T ln T)": (T * LOG) ** 0.5,
    "√T ln T": T**0.5 * LOG,
    "T^0.6": T**0.6,
}
CLAIMS = {
    "bounded": {"expected": 0, "at_most": True},
    "like ln T": {"expected": 0, "logs": 1},
    "at most ln T": {"expected": 0, "logs": 1, "at_most": True},
    "like T^0.1": {"expected": 0.1},
    "like √T": {"expected": 0.5},
    "like √T ln T": {"expected": 0.5, "logs": 1},
}


def shares(means, spread, rng):
    """In percent: `holds` and `violated` for each claim, and then the two words of the captions."""
    holds, violated, called = Counter(), Counter(), Counter()
    for _ in range(TRIALS):
        samples = [mean * rng.lognormal(0, spread, REPLICATES) for mean in means]
        called[growth_of(T, samples, is_random=True)] += 1
        for claim, options in CLAIMS.items():
            found = evidence.rate(T, samples, **options)
            holds[claim] += found.supported
            violated[claim] += found.p_value <= FALSE_ALARM
    pairs = [(holds[claim], violated[claim]) for claim in CLAIMS]
    pairs.append((called["logarithmic"], called["bounded"]))
    return [f"{100 * one / TRIALS:.0f} / {100 * two / TRIALS:.0f}" for one, two in pairs]


def main():
    rng = np.random.default_rng(0)
    for spread in SPREADS:
        title = f"spread of {spread:.0%}; `holds` / `violated`, in %"
        heading(title, *CLAIMS, "called logarithmic / bounded")
        for name, means in MEANS.items():
            row(name, *shares(means, spread, rng))
