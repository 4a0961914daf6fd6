"""The one rule that turns evidence into a verdict."""

from typing import Literal, get_args

Verdict = Literal["not-applicable", "violated", "vacuous", "holds", "inconclusive"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FALSE_ALARM = 1e-3
"""The chance of any false `violated` in a whole study."""


def rejection_level(checks: int) -> float:
    """Bonferroni's share of the false-alarm chance for each check."""
    return FALSE_ALARM / max(checks, 1)


def decide(applies: bool, p_value: float, vacuous: bool, supported: bool, level: float) -> Verdict:
    if not applies:
        return "not-applicable"
    if p_value <= level:
        return "violated"
    if vacuous:
        return "vacuous"
    return "holds" if supported else "inconclusive"


def meets(expected: Verdict, verdicts: list[Verdict]) -> bool:
    """Some cell has the expected verdict, and none is violated unless that is the one."""
    return expected in verdicts and (expected == "violated" or "violated" not in verdicts)
