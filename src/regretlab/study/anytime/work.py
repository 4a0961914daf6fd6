"""The limit on what covering the prefixes of one cell may cost. It counts, and never times."""

from regretlab.study.experiment import Experiment

MOST = 3 * 10**9
"""A unit is one prefix of one replicate, or one entry of an array that a bound returns."""
FOR_A_CALL, FOR_A_CALL_WITH_RUNS = 30, 300
"""Of a bound that takes only one t at a time."""
FOR_A_BLOCK = 5000
"""The least for a block of rounds or of spans, and what a test of a mean costs."""


def most_seconds(experiment: Experiment) -> float:
    """About how long its judging takes if every prefix has to be played again."""
    claims = sum(choice.claim.anytime for choice in experiment.claims)
    seconds = 0.0
    for one in experiment.entries if claims else ():
        rounds = min(one.cell.horizon, MOST / one.replicates)
        seconds += claims * rounds * one.cell.setting().prefix_seconds(one.replicates)
    return seconds


class OutOfWork(Exception):
    """Its text says what took the work, and what would help."""


class Work:
    """What is left of the limit."""

    def __init__(self) -> None:
        self.left = MOST

    def require(self, units: float, problem: str) -> None:
        """Raises unless so much is left."""
        if units > self.left:
            raise OutOfWork(problem)

    def spend(self, units: int, problem: str) -> None:
        self.require(units, problem)
        self.left -= units
