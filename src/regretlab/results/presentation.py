"""How a family appears in tables, figures and the report.

A family says so in `PRESENTATION`, in the module `presentation` of its own package.
"""

import functools
import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from regretlab.core.sources import PACKAGE


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """Every field is optional, and so is the module.

    >>> PRESENTATION = Presentation(facts=("gap",), axis_labels={"gap": "smallest gap"})
    """

    place: int | None = None
    """With a place, its columns are in every study's tables, in the order of the places.

    Without one, they follow all of those, in the studies that use the family.
    """
    parts: tuple[str, ...] = ()
    """Its keys of an experiment, beside `learner` and `loss`."""
    facts: tuple[str, ...] = ()
    """The computed constants that are columns of `cells.csv` and may be a figure's axis."""
    added_facts: tuple[str, ...] = ()
    """Those that came after its columns were released, and so follow every placed column."""
    verdict_facts: tuple[str, ...] = ()
    """The facts that `verdicts.csv` and the LaTeX macros give too."""
    report_facts: tuple[str, ...] = ()
    """Those that the report's tables of cells show."""
    measures: tuple[str, ...] = ()
    """What a game records beside its regret, one number a replicate, that the results keep."""
    dimension_symbol: str = "d"
    """The letter for an experiment's `dimension`, which its setting gives too."""
    axis_labels: Mapping[str, str] = field(default_factory=dict)
    """For a fact or a setting, in Matplotlib's notation."""
    named_in_legends: tuple[str, ...] = ()
    """The keys and options that a legend names after their value, as in "low price"."""
    baseline: str = ""
    """What never learning means, as a phrase."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """Each symbol in LaTeX, and its meaning as text with $formulas$.

    The report gives a claim those that its statement uses.
    """


@functools.cache
def _families() -> list[str]:
    folders = (file.parent for file in PACKAGE.glob("*/presentation.py"))
    return sorted(folder.name for folder in folders if folder.name != "results")


def presentation_modules() -> tuple[str, ...]:
    """They are imported by name, so whatever shows results must list them among its code."""
    return tuple(f"regretlab.{family}.presentation" for family in _families())


def presentation_of(family: str) -> Presentation:
    """The presentation of the family with this name, or the plain one if it has none."""
    if family not in _families():
        return Presentation()
    return importlib.import_module(f"regretlab.{family}.presentation").PRESENTATION


def presentations() -> list[Presentation]:
    """Every family's, in the order of their places."""
    found = map(presentation_of, _families())
    return sorted(found, key=lambda one: (one.place is None, one.place))
