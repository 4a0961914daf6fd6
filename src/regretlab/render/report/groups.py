"""Puts the claims in order: by the work that they come from, and its theorems first."""

import re
from dataclasses import dataclass
from os.path import commonprefix

from regretlab.render.report.cards import Card

# Authors, who may have commas between them, up to a year. Or else all before the first comma.
_WORK = re.compile(r"[^\d]*?\(\d{4}[a-z]?\)|[^,]*")


@dataclass(frozen=True)
class Group:
    """The claims of one work, or those of one status that name no source."""

    title: str
    cards: list[Card]

    def place(self, card: Card) -> str:
        """Where in the work a claim is, such as "footnote 2"."""
        return card.about.source[len(self.title) :].strip(",; ")


def work_of(source: str) -> str:
    """
    >>> work_of("Doe, Roe and Poe (2001), Theorem 2, for d = 1")
    'Doe, Roe and Poe (2001)'
    """
    found = _WORK.match(source)
    return found[0] if found else source


def _rank(card: Card) -> tuple[bool, ...]:
    is_theorem = re.search(r"(^|, )Theorem\b", card.about.source) is not None
    return not is_theorem, card.claim.expected == "violated", card.about.form != "bound"


def _title(work: str, cards: list[Card]) -> str:
    """With all that its claims' sources share, as in "Doe, Lecture 3"."""
    if not work:
        return cards[0].about.status or "No source given"
    sources = {card.about.source for card in cards}
    if len(sources) == 1:
        return work
    return ", ".join(commonprefix([source.split(", ") for source in sources])) or work


def groups(cards: list[Card]) -> list[Group]:
    """The works with the most claims come first, and the claims without a source last."""
    found: dict[tuple[str, str], list[Card]] = {}
    for card in sorted(cards, key=_rank):
        work = work_of(card.about.source)
        found.setdefault((work, "" if work else card.about.status), []).append(card)
    ordered = sorted(found.items(), key=lambda item: (not item[0][0], -len(item[1])))
    return [Group(_title(work, members), members) for (work, _), members in ordered]
