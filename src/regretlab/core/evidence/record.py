"""What every test returns, and how several results become one."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from regretlab.core.types import Array

ROUNDING = 1e-9
"""What rounding may add to a statement about every path, feasibility among them."""
STRICT_LEVEL = 1e-8
"""Below any study's rejection level, for saying how many replicates would do."""
Relation = Literal["<=", ">=", "<", ">", "=", ""]


@dataclass(frozen=True)
class Assumption:
    """A condition of a claim, computed from a setting. A claim is tested only where it is met.

    Attributes:
        text: The condition, worded to follow "it assumes that".
        met: Whether it holds in this setting.
        numbers: The values that decide it.

    Example:
        >>> def long_game(s):
        ...     return Assumption("T >= d^2", s.T >= s.d**2, f"T = {s.T:g}, d = {s.d}")
    """

    text: str
    met: bool
    numbers: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.numbers})"


@dataclass(frozen=True)
class Evidence:
    """What a test found. A check returns one, and its verdict follows from it.

    Attributes:
        statistic: The measured number.
        bound: The number that it is compared with.
        p_value: The chance of evidence this much against the claim, if the claim is true.
        supported: Whether the evidence supports the claim at 95%.
        reason: The comparison in words.
        needed: About how many replicates would settle the claim, if it is open.
        details: Numbers for figures. `with_details` sets them.
        wrong_side: Whether the estimate contradicts the claim, significantly or not.
        strain: The measured against the allowed, which is above 1 on the wrong side. It rises as
            the claim does worse, whichever way the claim points, so it can be maximised. In a
            bracket it uses the end that favours the claim. It is None if nothing was measured.
        relation: What the claim says of `statistic` and `bound`, such as "<=".
        margin: By how much the statistic may miss that, apart from rounding.
        measure: What the statistic is, in a word or two, such as "mean".
        prefix: For a bound on every prefix, the round t of `statistic` and `bound`.

    Example:
        >>> found = on_every_path([1.0, 3.0], 4.0, tolerance=0)
        >>> found.supported, found.strain
        (True, 0.75)
    """

    statistic: float
    bound: float
    p_value: float
    supported: bool
    reason: str
    needed: int | None = None
    details: dict[str, Any] = field(default_factory=dict)
    wrong_side: bool = False
    strain: float | None = None
    relation: Relation = ""
    margin: float = 0.0
    measure: str = ""
    prefix: int | None = None

    def with_details(self, **details: Any) -> "Evidence":
        """A copy that carries numbers for figures.

        Args:
            **details: The figure kind `split` draws `split`, a dict of the terms that add up to
                the regret. The kind `proof` draws `steps`, a dict of what each step allows.

        Example:
            >>> on_every_path(3.0, 4.0).with_details(split={"bias": 1, "noise": 2}).details
            {'split': {'bias': 1, 'noise': 2}}
        """
        return dataclasses.replace(self, details=details)


def strain_of(measured: float, allowed: float, tolerance: float = 0.0) -> float:
    """The strain of the statement measured <= allowed + tolerance, which is above 1 if it is false.

    Args:
        measured: The number that should be small.
        allowed: Its limit. If this is positive, the strain is their ratio. Otherwise it is 1 plus
            the excess, in units of the limit's size, or of 1 for a limit of zero.
        tolerance: What rounding may add.

    Example:
        >>> strain_of(3, 4), strain_of(-3, -4), strain_of(0.5, 0)
        (0.75, 1.25, 1.5)
    """
    return float(strains_of(measured, allowed, tolerance))


def strains_of(measured: Any, allowed: Any, tolerance: Any) -> Array:
    """`strain_of` for arrays."""
    measured, limit = np.asarray(measured, dtype=float), np.add(allowed, tolerance, dtype=float)
    with np.errstate(all="ignore"):  # each formula is used only where it is defined
        excess = (measured - limit) / np.where(allowed == 0, 1.0, np.abs(allowed))
        finite = np.where(allowed > 0, measured / limit, 1 + excess)
    return np.where(np.isinf(limit), np.where(measured > limit, math.inf, 0.0), finite)


def not_finite(bound: float) -> Evidence:
    """Evidence that neither supports nor rejects a claim with this bound."""
    reason = "the measured value is not finite, which is evidence for nothing"
    return Evidence(math.nan, bound, 1.0, False, reason, wrong_side=True)


def all_of(parts: dict[str, Evidence]) -> Evidence:
    """Tests that every part is true. The numbers shown are those of the part in most doubt.

    Its strain is the largest of theirs.

    Args:
        parts: The result of each test, under the name that the reason gives it.

    Example:
        >>> all_of({"first": on_every_path(1, 2, 0), "second": on_every_path(3, 2, 0)}).strain
        1.5
    """
    reason = "; ".join(f"{name}: {part.reason}" for name, part in parts.items())
    return dataclasses.replace(together(list(parts.values())), reason=reason)


def together(parts: list[Evidence]) -> Evidence:
    """Evidence that every one of the parts is true, with the reason of the most doubtful.

    Support needs every part, so it needs no correction. Rejection needs any, so it does.
    """
    unsupported = [part for part in parts if not part.supported]
    against = [part for part in unsupported if part.wrong_side]
    if against:  # settling one of these settles the whole
        needed = min((part.needed for part in against if part.needed), default=None)
    elif all(part.needed for part in unsupported):
        needed = max((part.needed or 0 for part in unsupported), default=None)
    else:
        needed = None
    strains = [part.strain for part in parts if part.strain is not None]
    return dataclasses.replace(
        min(against or unsupported, key=lambda part: part.p_value, default=parts[0]),
        p_value=min(1.0, len(parts) * min(part.p_value for part in parts)),
        needed=needed,
        strain=max(strains) if len(strains) == len(parts) else None,
    )


def either(parts: list[Evidence]) -> Evidence:
    """Evidence that at least one of the parts is true, with the reason of the most hopeful."""
    hopeful = [part for part in parts if not part.wrong_side]
    if hopeful:
        best = min(hopeful, key=lambda part: (not part.supported, part.needed or math.inf))
    else:  # every one of them must be rejected
        best = max(parts, key=lambda part: part.needed or math.inf)
    strains = [part.strain for part in parts if part.strain is not None]
    p_value = max(part.p_value for part in parts)
    return dataclasses.replace(best, p_value=p_value, strain=min(strains, default=None))
