"""Makes the winner easier to read, as far as it stays about as bad."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from regretlab.core.instances import Phases, chosen
from regretlab.core.parts import Choice
from regretlab.search.referee import Heat, Referee
from regretlab.search.space import Candidate
from regretlab.study.template import Place

Rounding = Callable[[float], float]
_SHARE_OF_SCORE, _SHARE_OF_LOGARITHM = 0.003, 0.1
"""What simplifying may cost: this share of the score, or above 1 this share of its logarithm."""


def _to_digits(digits: int) -> Rounding:
    return lambda value: float(f"{value:.{digits}g}") + 0.0


def _to_decimals(decimals: int) -> Rounding:
    return lambda value: round(value, decimals) + 0.0


_COARSE_TO_FINE = (_to_decimals(0), _to_decimals(1), _to_digits(1), _to_decimals(2), _to_digits(2))


def simplified(
    referee: Referee, winner: Candidate, score: float, heat: Heat, tries: int
) -> Candidate:
    """The plainest version that this many tries find."""
    floor = (
        score ** (1 - _SHARE_OF_LOGARITHM) if score > 1 else score - _SHARE_OF_SCORE * abs(score)
    )
    simplifier = _Simplifier(referee, winner, floor, heat, tries)
    simplifier.drop_phases()
    simplifier.apply_familys_changes()
    for digits in (2, 3, 4, 6):
        if simplifier.offer(simplifier.all_rounded(_to_digits(digits))):
            break
    simplifier.round_timing()
    simplifier.round_each()
    return simplifier.best


class _Simplifier:
    def __init__(
        self, referee: Referee, winner: Candidate, floor: float, heat: Heat, tries: int
    ) -> None:
        self.referee, self.best, self.floor, self.heat = referee, winner, floor, heat
        self.space, self.end = referee.space, referee.tried + tries
        self.rejected: list[Any] = []

    def offer(self, candidate: Candidate) -> bool:
        """Takes the candidate in place of the best so far if it is about as bad."""
        values = self.space.values(candidate)
        if values == self.space.values(self.best):
            self.best = candidate
            return True
        if values in self.rejected or self.referee.tried >= self.end:
            return False
        if self.referee.score(lambda: candidate, self.heat) < self.floor:
            self.rejected.append(values)
            return False
        self.best = candidate
        return True

    def offer_phases(self, phases: Phases) -> bool:
        return self.offer(replace(self.best, phases=phases))

    def take_first_of(self, versions: Iterable[Phases]) -> bool:
        """Offers them in turn until one is taken, and says whether one was."""
        return any(map(self.offer_phases, versions))

    def drop_phases(self) -> None:
        while self.best.phases and self.take_first_of(_with_less(self.best.phases)):
            pass

    def apply_familys_changes(self) -> None:
        if self.space.instances and self.best.phases:
            for change in self.space.instances.plainer(self.best.phases):
                self.offer_phases(change(self.best.phases))

    def all_rounded(self, rounding: Rounding) -> Candidate:
        numbers = {place: self._number(place, rounding) for place in self.best.numbers}
        phases = self.best.phases
        if phases:
            items = {key: _rounded(items, rounding) for key, items in phases.items.items()}
            phases = replace(phases, items=items)
            phases = _with_rounded_lengths(phases, rounding) if phases.repeat else phases
        return Candidate(numbers, phases)

    def _number(self, place: Place, rounding: Rounding) -> float:
        between, value = self.space.ranges[place], self.best.numbers[place]
        return value if between.whole else min(max(rounding(value), between.low), between.high)

    def round_timing(self) -> None:
        phases = self.best.phases
        if phases and phases.repeat:
            counts = (1, 10, 100, round(_to_digits(1)(phases.repeat)))
            self.take_first_of(replace(phases, repeat=count) for count in counts)
        elif phases:
            shortest = min(phases.lengths)
            lengths = tuple(round(length / shortest) for length in phases.lengths)
            self.offer_phases(replace(phases, lengths=lengths))
        if phases := self.best.phases:
            roundings = map(_to_digits, (1, 2))
            self.take_first_of(_with_rounded_lengths(phases, one) for one in roundings)

    def round_each(self) -> None:
        for place in self.best.numbers:
            for rounding in _COARSE_TO_FINE:
                numbers = {**self.best.numbers, place: self._number(place, rounding)}
                if self.offer(replace(self.best, numbers=numbers)):
                    break
        for change in _roundings_of_items(self.best.phases) if self.best.phases else ():
            for rounding in _COARSE_TO_FINE:
                if self.offer_phases(change(self.best.phases, rounding)):
                    break


def _with_less(phases: Phases) -> Iterator[Phases]:
    """The instance without one phase, or with one key that no longer changes."""
    count = len(phases.lengths)
    for dropped in sorted(range(count), key=lambda i: phases.lengths[i]) if count > 1 else ():
        kept = [phase for phase in range(count) if phase != dropped]
        items = {
            key: tuple(items[i] for i in kept) if len(items) > 1 else items
            for key, items in phases.items.items()
        }
        lengths = tuple(phases.lengths[i] for i in kept)
        if len(kept) == 1:
            yield Phases(items)
        else:
            yield Phases(items, _as_shares(lengths) if phases.repeat else lengths, phases.repeat)
    changing = [key for key, items in phases.items.items() if len(items) > 1]
    longest = phases.lengths.index(max(phases.lengths))
    for key in changing if len(changing) > 1 else ():
        yield phases.with_items(key, [phases.item(key, longest)])


def _as_shares(lengths: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(length / sum(lengths) for length in lengths)


def _with_rounded_lengths(phases: Phases, rounding: Rounding) -> Phases:
    lengths = [rounding(length) for length in phases.lengths]
    if phases.repeat is None:
        return replace(phases, lengths=tuple(map(round, lengths)))
    longest = lengths.index(max(lengths))  # it takes what the others leave
    lengths[longest] = round(1 - (sum(lengths) - lengths[longest]), 14)
    return replace(phases, lengths=tuple(lengths))


def _roundings_of_items(phases: Phases) -> Iterator[Callable[[Any, Rounding], Phases]]:
    for key, items in phases.items.items():
        for place, item in enumerate(items):
            for option in item.typed if isinstance(item, Choice) else [None]:
                yield functools.partial(_with_rounded_item, key, place, option)


def _with_rounded_item(
    key: str, place: int, option: str | None, phases: Phases, rounding: Rounding
) -> Phases:
    items = list(phases.items[key])
    items[place] = _rounded(items[place], rounding, option)
    return phases.with_items(key, items)


def _rounded(value: Any, rounding: Rounding, only: str | None = None) -> Any:
    """Every float in it rounded, or in a part those of one option. A lone one never becomes 0."""
    if isinstance(value, Choice):
        options = dict(value.options)
        for name in [only] if only else value.typed:
            options[name] = _rounded(options[name], rounding) or options[name]
        return chosen(value.definition.source, **options)
    if isinstance(value, list | tuple):
        return type(value)(_rounded(item, rounding) for item in value)
    return rounding(value) if isinstance(value, float) else value
