"""The limit on what covering the prefixes of one cell may cost. It counts, and never times."""

MOST = 3 * 10**9
"""A unit is one prefix of one replicate, or one entry of an array that a bound returns."""
FOR_A_CALL, FOR_A_CALL_WITH_RUNS = 30, 300


class OutOfWork(Exception):
    """Its text says what took the work, and what would help."""


class Work:
    def __init__(self) -> None:
        self.left = MOST

    def require(self, units: float, problem: str) -> None:
        """Raises unless so much is left."""
        if units > self.left:
            raise OutOfWork(problem)

    def spend(self, units: int, problem: str) -> None:
        self.require(units, problem)
        self.left -= units
