"""Hints to the compiler, which do nothing in Python. `jit/handover.py` has their compiled forms."""


def rarely() -> None:
    """Marks a branch that is seldom taken, so that replicates take its method one at a time.

    In SIMD lanes, every round would pay for the branch.
    """
