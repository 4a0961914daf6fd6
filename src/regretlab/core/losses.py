"""A schedule of losses as a table of numbers, with one function that evaluates any row."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from regretlab.core.bytecode import reads_argument
from regretlab.core.errors import InputError, under
from regretlab.core.options import Count, Loss, Share, Unpadded, Within
from regretlab.core.parts import Choice, choose
from regretlab.core.schedule import Runs, split
from regretlab.core.types import Array, Integers
from regretlab.core.vectors import padded

MAX_LOSSES = 10_000
Losses = Annotated[list[Loss], Field(min_length=1)]
Lengths = list[Annotated[int, Within(ge=0, le=10**18)]]


def call_by_name(function: Any, values: Mapping[str, Any]) -> Any:
    """A declared constant: itself, or a function of whichever of these values it names."""
    if not callable(function):
        return function
    return function(**{name: values[name] for name in _parameters(function)})


@functools.lru_cache(maxsize=1024)
def _parameters(function: Any) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _as_argument(value: Any, d: int) -> Any:
    if isinstance(value, Unpadded):
        return np.array(value, dtype=float)
    return padded(value, d) if isinstance(value, list | tuple) else value


def _is_numeric(value: Any) -> bool:
    return not (value is None or isinstance(value, str))


class BoundLoss:
    """A loss with its options, and those derived from the setting, filled in.

    Its first argument is a point with d coordinates if it `takes_vector`, and otherwise a number.
    """

    def __init__(self, choice: Choice, d: int, takes_vector: bool = True, **known: Any) -> None:
        self.choice, self.function = choice, choice.definition.source
        self.values = {
            name: _as_argument(value, d) for name, value in choice.options.items()
        } | known
        for name, derive in choice.definition.derived.items():
            self.values[name] = call_by_name(derive, self.values)
        code = self.function.__code__
        self.d, self.names = d, code.co_varnames[1 : code.co_argcount]
        self.arguments = [self.values[name] for name in self.names]
        self._takes_vector = takes_vector
        own_scale = "scale" in code.co_varnames[: code.co_argcount]
        self.scale: Any = 1.0 if own_scale else self.values["scale"]

    def __call__(self, point: Any) -> float:
        own_copy = point.copy() if isinstance(point, np.ndarray) else point
        return self.scale * self.function(own_copy, *self.arguments)

    @functools.cached_property
    def shape(self) -> tuple[Any, ...]:
        """The function, and the code that reads each argument from a row, with its own type."""
        return (self.function, *self.readers())

    def readers(self, in_any_dimension: bool = False) -> list[str]:
        """The code for each argument. `in_any_dimension`, a vector is as long as the point."""
        column, vectors, readers = 2, 0, []

        def place() -> str:
            return f"{column} + {vectors} * len(point)" if vectors else str(column)

        for value in self.arguments:
            if not _is_numeric(value):
                readers.append(repr(value))
                continue
            is_array = not isinstance(value, float) and np.ndim(value) > 0
            start = place()
            if in_any_dimension and self._takes_vector and is_array and np.size(value) == self.d:
                vectors += 1
            else:
                column += np.size(value) if is_array else 1
            cast = {bool: "bool", int: "int"}.get(type(value), "")
            readers.append(f"row[{start}:{place()}]" if is_array else f"{cast}(row[{start}])")
        return readers

    @property
    def whole_columns(self) -> list[int]:
        """The entries of its row that hold a whole number or a Boolean."""
        numeric = list(filter(_is_numeric, self.arguments))
        ends = 2 + np.cumsum([np.size(value) for value in numeric], dtype=int)
        return [end - 1 for end, one in zip(ends, numeric, strict=True) if isinstance(one, int)]

    @property
    def unread_columns(self) -> list[int]:
        """The entries of its row that its function never reads."""
        is_unread: list[bool] = []
        for position, value in enumerate(self.arguments, 1):
            if _is_numeric(value):
                is_unread += [not reads_argument(self.function, position)] * np.size(value)
        return (2 + np.flatnonzero(is_unread)).tolist()

    @property
    def minimiser(self) -> Array | None:
        point = self.declared("minimiser")
        return None if point is None else padded(point, self.d)

    def declared(self, trait: str) -> Any:
        return call_by_name(self.choice.traits[trait], self.values)

    def constant(self, trait: str) -> float | None:
        """A declared constant that grows with the scale."""
        value = self.declared(trait)
        return None if value is None else self.scale * float(value)


class Formula:
    """One function for losses of several shapes, and the layout of the rows that it reads."""

    def __init__(self, losses: list[BoundLoss]) -> None:
        self.examples = list({loss.shape: loss for loss in losses}.values())
        self.branch = {loss.shape: which for which, loss in enumerate(self.examples)}
        self.function = formula_of(self.examples, in_any_dimension=True)
        self.width = max(len(self._row(loss)) for loss in self.examples)

    def _row(self, loss: BoundLoss) -> list[float]:
        row = [self.branch[loss.shape], loss.scale]
        for value in filter(_is_numeric, loss.arguments):
            row += [value] if isinstance(value, float) else np.ravel(value).tolist()
        return row

    def rows(self, losses: list[BoundLoss]) -> Array:
        rows = map(self._row, losses)
        return np.array([row + [0.0] * (self.width - len(row)) for row in rows], dtype=float)


class LossTable:
    """A row holds which formula to use, the scale, and the formula's arguments."""

    def __init__(self, choice: Choice, horizon: int, d: int, **known: Any) -> None:
        with under("loss"):
            is_schedule = choice.definition.kind == "schedule"
            lengths, items = choice(horizon) if is_schedule else ([horizon], [choice])
            if len(items) > MAX_LOSSES:
                raise InputError(f"a schedule has at most {MAX_LOSSES:,} different losses")
            make_runs = Runs.repeating if choice.traits.get("periodic") else Runs.cycling
            self.runs, used = make_runs(lengths, len(items), horizon).compact()
            choices = [items[i] if isinstance(items[i], Choice) else choose(items[i]) for i in used]
            self.losses = [BoundLoss(item, d, **known) for item in choices]
        self.rounds = self.runs.rounds_per_item()
        formula = self._formula()
        self.examples, self.formula = formula.examples, formula.function
        self.rows = formula.rows(self.losses)

    def _formula(self) -> Formula:
        return Formula(self.losses)

    def __len__(self) -> int:
        return len(self.losses)


def formula_of(
    examples: list[BoundLoss], in_any_dimension: bool = False
) -> Callable[[Any, Any], float]:
    """Writes `formula(point, row)`. As plain branches, each loss is inlined into the kernel.

    A formula that holds `in_any_dimension` lets the kernels of a sweep share their methods.
    """
    scope: dict[str, Any] = {"__name__": __name__}
    lines = ["def formula(point, row):"]
    for which, loss in enumerate(examples):
        scope[f"loss_{which}"] = loss.function
        arguments = ", ".join(["point", *loss.readers(in_any_dimension)])
        condition = f"if row[0] == {which}: " if which < len(examples) - 1 else ""
        lines.append(f"    {condition}return row[1] * loss_{which}({arguments})")
    exec(compile("\n".join(lines), "<losses>", "exec"), scope)
    return scope["formula"]


def cycle_lengths(losses: list[Choice], lengths: list[int] | None) -> list[int]:
    """How many rounds each loss of a cycle lasts."""
    if lengths is None:
        return [1] * len(losses)
    if len(lengths) != len(losses):
        raise InputError(f"there are {len(lengths)} lengths for {len(losses)} losses", "lengths")
    if not any(lengths):
        raise InputError("a period needs at least one round", "lengths")
    return lengths


def loss_runs(
    horizon: int, shares: list[Share], losses: list[Choice], repeat: Count
) -> tuple[Integers, Sequence[Choice]]:
    if len(shares) != len(losses):
        raise InputError(f"there are {len(shares)} shares for {len(losses)} losses", "shares")
    return split(horizon, shares, repeat), losses
