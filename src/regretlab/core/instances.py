"""What `any` stands for: a family's broad class of instances, which knows nothing of any claim."""

import abc
import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from regretlab.core.cell import Setting
from regretlab.core.parts import Choice, definition_of
from regretlab.core.types import Array
from regretlab.core.vectors import padded

_MANY = 100
_WIDEST_SCALE = 100.0


class Genes:
    """Numbers in [0, 1] that an optimiser chose, handed out in turn. Past the last come halves.

    The values at which claims tend to do worst, such as zero, equal or largest, each get a whole
    interval, so that an optimiser can hit them exactly.
    """

    def __init__(self, numbers: Sequence[float] = ()) -> None:
        self.numbers, self.taken = numbers, 0

    def take(self) -> float:
        """The next one, as it is."""
        self.taken += 1
        return self.numbers[self.taken - 1] if self.taken <= len(self.numbers) else 0.5

    def signed(self, zero: float = 0.1) -> float:
        """A number in [-1, 1], which is 0 for this share of the genes."""
        centred = 2 * self.take() - 1
        size = max(abs(centred) - zero, 0.0) / (1 - zero)
        return math.copysign(size, centred) if size else 0.0

    def sizes(self, count: int, widest: float, equal: float) -> list[float]:
        """Positive numbers that start with 1. Each other is within the factor `widest` of that.

        Most are moderate, all orders of size occur, and the share `equal` of them are 1.
        """
        return [1.0, *(widest ** self.signed(equal) ** 3 for _ in range(count - 1))]

    def scale(self) -> float:
        """A number from 0.01 to 100, which is 1 for half of the genes."""
        return _WIDEST_SCALE ** self.signed(zero=0.5)

    def vector(self, d: int, count: int) -> list[float]:
        """`count` genes, at most 3: two along the first axes, and one along the diagonal.

        Up to d = 3 they are simply the coordinates.
        """
        parts = [self.signed() for _ in range(count)]
        if d <= count:
            return parts[:d]
        shared = parts[-1] / math.sqrt(d)
        return [part + shared for part in parts[:-1]] + [shared] * (d - count + 1)


@dataclass(frozen=True)
class Phases:
    """An instance of a class: a few phases, which come in turn."""

    items: Mapping[str, tuple[Any, ...]]
    """For each key that is `any`, one item for each phase, or a single one for all of them."""
    lengths: tuple[float, ...] = (1.0,)
    """Shares of a block, or with `repeat=None` whole numbers of rounds."""
    repeat: int | None = 1
    """The number of equal blocks. None goes round and round until the horizon."""

    def with_items(self, key: str, items: Sequence[Any]) -> Self:
        """A copy with other items under one key."""
        return dataclasses.replace(self, items={**self.items, key: tuple(items)})

    def item(self, key: str, phase: int) -> Any:
        """What one phase has under this key."""
        return self.items[key][phase % len(self.items[key])]

    def as_loss(self, runs: Any, cycle: Any) -> Choice:
        """Its one loss, or else its losses in one of these two schedules of its family."""
        each, lengths = list(self.items["loss"]), list(self.lengths)
        if len(each) == 1:
            return each[0]
        if self.repeat is None:
            return chosen(cycle, losses=each, lengths=lengths if max(lengths) > 1 else None)
        return chosen(runs, shares=lengths, losses=each, repeat=self.repeat)

    def step_axis(self) -> tuple[str, list[float]]:
        """For a picture: what the lengths count, and where each phase starts and ends."""
        unit = "share of a block" if self.repeat else "round of a period"
        return unit, [0.0, *np.repeat(np.cumsum(self.lengths, dtype=float), 2)[:-1].tolist()]


def in_blocks(genes: Genes, count: int, horizon: int) -> tuple[tuple[float, ...], int]:
    """The shares of `count` phases, down to one round each, and how often they are repeated."""
    if count == 1:
        return (1.0,), 1
    weights = genes.sizes(count, horizon, equal=0.0)
    most = max(1, min(_MANY, horizon // count))
    repeat = round(most ** min(max(0.0, 1.6 * genes.take() - 0.6), 1.0))
    return tuple(weight / sum(weights) for weight in weights), repeat


def interleaved(genes: Genes, count: int, horizon: int) -> tuple[tuple[float, ...], int]:
    """As `in_blocks`, in so many blocks that the order hardly matters. The longest comes first."""
    weights = [1.0, *(float(horizon) ** -(genes.take() ** 3) for _ in range(count - 1))]
    return tuple(weight / sum(weights) for weight in weights), max(1, min(_MANY, horizon // count))


def in_rounds(genes: Genes, count: int, horizon: int) -> tuple[int, ...]:
    """The lengths of `count` phases of a cycle, from one round up."""
    longest = max(1.0, horizon / count)
    return tuple(round(longest ** (genes.take() ** 2)) for _ in range(count))


def along_the_axes(vectors: Sequence[Sequence[float]]) -> Array:
    """Turned so that the first lies on the first axis, the second in the first plane, and so on."""
    d = max(map(len, vectors))
    turned: Any = np.linalg.qr(np.transpose([padded(vector, d) for vector in vectors]), mode="r")
    return (turned.T * np.where(np.diag(turned) < 0, -1, 1)).round(14) + 0.0  # -0 becomes 0


def chosen(source: Any, **options: Any) -> Choice:
    """A built-in part with options that need no checking. Those left out have their defaults."""
    definition = definition_of(source)
    assert definition is not None
    defaults = {name: default for name, (_, default) in definition.options.items()}
    typed = tuple(name for name, value in options.items() if value != defaults[name])
    return Choice(definition, defaults | options, typed)


@dataclass(frozen=True)
class Frame:
    """What is settled before the phases are."""

    parts: Mapping[str, Choice]
    """Those of the keys that are not `any`."""
    dimension: int
    horizon: int
    """The one that lengths and small differences are measured against."""


Form = Callable[[Genes, Frame], Phases]
"""One kind of instance, such as two linear losses in turn. It always takes equally many genes."""


class Instances(abc.ABC):
    """A family's class of instances. Its `Family` record names a subclass as `instances`.

    Args:
        free: The keys that are `any` in this search. It may have none, and only free numbers.
        most_dimension: The largest dimension in this search.
    """

    keys: ClassVar[tuple[str, ...]]
    """Those that may be `any`."""
    setting: ClassVar[type[Setting]]
    """A subclass of the family's that plays the same games, but is quicker to set up."""
    candidates: ClassVar[int]
    """How many a search tries by default."""
    replicates: ClassVar[int] = 0
    """How many games a candidate gets for a claim with high probability, if games are so cheap
    that it can have more than one group of lanes. A few would not show a rare failure."""

    def __init__(self, free: tuple[str, ...], most_dimension: int) -> None:
        self.free, self.most_dimension = free, most_dimension

    def shares_kernels(self, parts: Mapping[str, Choice], has_monitors: bool) -> bool:
        """Whether one kernel plays most dimensions, given the parts that are not `any`."""
        return False

    @abc.abstractmethod
    def forms(self) -> list[Form]:
        """The kinds of instance, the plainest first.

        An assumption such as "the loss never changes" should hold for the whole of some form.
        """

    @abc.abstractmethod
    def parts(self, phases: Phases) -> dict[str, Choice]:
        """An ordinary part for each free key."""

    @abc.abstractmethod
    def plainer(self, phases: Phases) -> Iterator[Callable[[Phases], Phases]]:
        """Changes that would make the instance easier to read, apart from rounding its numbers."""

    @abc.abstractmethod
    def words(self, key: str, item: Any) -> str:
        """One item, as in "the target [1, 0]"."""

    @abc.abstractmethod
    def picture(self, phases: Phases, frame: Frame) -> list[Any]:
        """One or two `Sketch`es that show the items."""
