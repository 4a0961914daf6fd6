"""How often the search does what it must, beside random search with the same budget.

    python -m benchmarks.search --seeds 10 adam varying-loss

Each winner is judged as in a study: on fresh seeds, at the real horizon. Times are CPU seconds on
one core, and are medians over the seeds.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from benchmarks.search_cases import CASES, WITH_OWN_PARTS, study_of
from benchmarks.timing import heading, row
from regretlab.core.frozen import frozen_code
from regretlab.search.engine import find
from regretlab.search.ordinary import entry_of, fewest_to_refute
from regretlab.search.plan import make_plan
from regretlab.search.problem import Problem
from regretlab.search.referee import Heat, Referee, counts
from regretlab.search.space import Space
from regretlab.study.evaluate import evaluate

REPLAYED = 12


def engines_winner(problem):
    return find(problem).keys


@frozen_code()
def random_winner(problem):
    """Uniform candidates of the same class at the same cheap horizon. The best few are replayed."""
    space, rng = Space(problem), np.random.default_rng(problem.seed)
    plan, referee = make_plan(space), Referee(space, 0)
    last = replace(plan.rungs[-1].heat, looks_ahead=True, assumed_here=False)
    first = replace(plan.rungs[0].heat, looks_ahead=last.horizon < problem.horizon)
    scored = []
    for form in rng.integers(len(space.sizes), size=plan.candidates):
        candidate = space.candidate(form, rng.random(space.sizes[form]), first.horizon)
        scored.append((referee.rescore(candidate, first), candidate))
    best = sorted(scored, key=lambda pair: -pair[0])[:REPLAYED]
    score, winner = max(((referee.rescore(c, last), c) for _, c in best), key=lambda pair: pair[0])
    return problem.filled(space.values(winner)) if counts(score) else None


def judged(search, keys, level):
    """Whether the instance breaks the claim, and its share of the bound."""
    entry = entry_of(search, keys, fewest_to_refute(search, level))
    setting = entry.cell.setting()
    runs = setting.scored(setting.play(range(entry.replicates)))
    found = evaluate(search.claim, [setting], [runs])
    return found.applies and found.p_value <= level, found.strain


def attempt(case, seed, winner_of):
    """Whether it did as wanted, the share, and the seconds of searching and of judging."""
    study = study_of(case.keys, seed)
    [search] = study.experiments["search"].searches
    start = time.process_time()
    keys = winner_of(Problem.of(search))
    searched = time.process_time()
    is_broken, share = judged(search, keys, study.level) if keys else (False, 0.0)
    is_right = is_broken == (case.wanted == "broken") and (case.wanted != "tight" or share >= 0.99)
    return is_right, share, searched - start, time.process_time() - searched


def summary(case, seeds, winner_of):
    right, shares, searching, judging = zip(
        *(attempt(case, seed, winner_of) for seed in seeds), strict=True
    )
    return (
        f"{sum(right)} of {len(right)}",
        f"{min(shares):.4g} to {max(shares):.4g}",
        f"{np.median(searching):.0f} s + {np.median(judging):.0f} s",
    )


@frozen_code()
def overhead(study, horizon=200, count=400):
    """The milliseconds that a candidate costs, in a game too short to matter."""
    space = Space(Problem.of(study.experiments["search"].searches[0]))
    referee, rng = Referee(space, 0), np.random.default_rng(0)
    heat, seconds = Heat(horizon, 1, 0, assumed_here=True), 0.0
    for _ in range(2):  # the first pass compiles
        start = time.process_time()
        for form in rng.integers(len(space.sizes), size=count):
            referee.rescore(space.candidate(form, rng.random(space.sizes[form]), horizon), heat)
        seconds = time.process_time() - start
    return 1000 * seconds / count


def main(names=(), seeds=range(3), at_random=True):
    heading("case", "a candidate beyond its rounds")
    for name in [one for one in ("gradient-descent", "adam") if not names or one in names]:
        row(name, f"{overhead(study_of(CASES[name].keys, 0)):.2f} ms")
    for name, case in () if names else WITH_OWN_PARTS.items():
        row(name, f"{overhead(study_of(case.keys, 0, 'feature_parts.py'), count=40):.2f} ms")
    columns = ("as wanted", "share of the bound", "searching + judging")
    heading("case", "wanted", *columns, *(f"random: {one}" for one in columns if at_random))
    for name in names or CASES:
        case = CASES[name]
        chance = summary(case, seeds, random_winner) if at_random else ()
        row(name, case.wanted, *summary(case, seeds, engines_winner), *chance)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; default: all")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds each case gets")
    parser.add_argument("--first", type=int, default=0, help="the first of these seeds")
    parser.add_argument("--no-random", action="store_true", help="leave out random search")
    given = parser.parse_args()
    if unknown := set(given.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    main(given.cases, range(given.first, given.first + given.seeds), not given.no_random)
