"""A loss and two conjectures about it. Edit them, and run `regretlab run` again."""

import math

from regretlab import sphere


@sphere.loss(lipschitz=3)
def cubic(z):
    """-z^3: flat around zero, so the signal is weak."""
    return -(z**3)


@sphere.bound(statement=r"\mathbb{E} R_T \le 3 B T^{2/3}")
def three_explorations(s):
    """The regret is at most three times the number of explorations."""
    return 3 * s.B * s.T ** (2 / 3)


@sphere.bound(statement=r"\mathbb{E} R_T \le 10 B \sqrt{T}")
def square_root(s):
    """The regret grows no faster than the square root of T."""
    return 10 * s.B * math.sqrt(s.T)
