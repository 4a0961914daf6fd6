"""The docstrings of the decorators for claims, which are the same in every family."""

_NAMES = """\
    name: Its name in a config. By default its own, in lower case with hyphens.
    title: Its name in figures and the report."""

_RECORD = """\
    learners: The learners that it is about. By default, any.
    monitors: The monitors whose numbers it reads.
    statement: The claim in LaTeX, for the report. `source` and `status` go there too.
    symbols: For the report, a dict from each of its own symbols, in LaTeX, to its meaning.
    proof: For the report, paragraphs with $formulas$.
    corrects: The name of a false claim that this one repairs."""


def of_bound(family: str) -> str:
    return f"""Declares `bound(s, option=...)`, which returns a bound on regret in the setting `s`.

Written as `bound(s, runs, option=...)`, it reads the runs and returns a value for each replicate.

Args:
{_NAMES}
    kind: "expectation" (the default), "whp" or "path". A "whp" bound may fail with probability
        `s.failure_probability`.
    at_least: True makes it a lower bound.
    anytime: True claims it for every prefix of the game. It is then `bound(s, t, option=...)`,
        or `bound(s, t, runs, option=...)` to read the runs as they were after round t.
    moving: True measures the regret against each round's own best point, if the family has one.
    assumes: Functions of the setting that return an `rl.Assumption`.
{_RECORD}

Example:
    @{family}.bound
    def root_t(s, constant=2.0):
        return constant * s.d * math.sqrt(s.T)
"""


def of_check(family: str) -> str:
    return f"""Declares `check(s, runs, option=...)`, a claim about one cell.

It returns the result of a test in `rl.evidence`. `runs` maps names to arrays with a row for
each replicate.

Args:
{_NAMES}
    kind: In which sense it holds, such as "path" (the default) or "expectation".
    needs: "runs" (the default), or "nothing" if it needs no simulation.
    assumes: Functions of the setting that return an `rl.Assumption`.
{_RECORD}

Example:
    @{family}.check
    def beats_the_baseline(s, runs):
        return rl.evidence.on_every_path(runs["regret"], s.baseline)
"""


def of_rate(family: str) -> str:
    return f"""Declares `rate(settings, runs, option=...)`, a claim across horizons.

Both lists have an entry for each horizon. It returns the result of a test in `rl.evidence`.

Args:
{_NAMES}
    assumes: Functions of the list of settings that return an `rl.Assumption`.
{_RECORD}

Example:
    @{family}.rate
    def grows_like(settings, runs, power=0.5):
        regrets = [run["regret"] for run in runs]
        return rl.evidence.rate([s.T for s in settings], regrets, power)
"""
