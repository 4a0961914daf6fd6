"""A subgradient of any loss of a schedule: as the loss declares it, or differentiated."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.convex.bodies import Body
from regretlab.core.errors import InputError, unknown
from regretlab.core.losses import BoundLoss, LossTable
from regretlab.core.types import Array
from regretlab.core.vectors import assign

NUDGE = 1e-13
"""The share of the way to a point inside the body by which a tie is left."""


class Subgradient:
    """`formula(point, row, out, work)` writes a gradient, and returns 0.0 if it met no tie."""

    def __init__(self, formula: Callable[..., float], d: int) -> None:
        self.formula, self.point, self.work = formula, np.zeros(d), np.zeros(1)

    def write(self, point: Array, row: Array, out: Array) -> bool:
        """Returns whether the gradient is that at `self.point`, a rounding error away."""
        assign(self.point, 1.0, point)
        self.formula(self.point, row, out, self.work)
        return False


class TieBreaking(Subgradient):
    """At a tie, the branches of max(x, 0) - max(-x, 0) can add up to a slope that it never has.

    A step in a direction of no special kind decides all ties alike, and the gradient there is a
    subgradient at the point, to rounding.
    """

    def __init__(self, formula: Callable[..., float], body: Body, work_size: int) -> None:
        d = len(body.w)
        super().__init__(formula, d)
        self.work = np.zeros(work_size)
        direction = np.random.default_rng(0).standard_normal(d)
        self.inside = body.w + 0.618 * body.room(body.w, direction) * direction

    def write(self, point: Array, row: Array, out: Array) -> bool:
        assign(self.point, 1.0, point)
        has_moved = False
        # As a loop, the formula is compiled once and not twice.
        while self.formula(self.point, row, out, self.work) != 0.0 and not has_moved:
            for i in range(len(point)):
                self.point[i] = point[i] + NUDGE * (self.inside[i] - point[i])
            has_moved = True
        return has_moved


class Gradients:
    """`rows` are the table's with two more columns: a kink's number, and which program to run."""

    def __init__(self, losses: LossTable, body: Body) -> None:
        d, examples = len(body.w), losses.examples
        for loss in examples:
            _try_out(loss, body.w)
        self.rows = np.pad(losses.rows, ((0, 0), (0, 2)))
        for which, loss in enumerate(examples):
            if is_built_in(loss):  # a dealer need not copy what is the same in every row
                self.rows[np.ix_(self.rows[:, 0] == which, loss.unread_columns)] = 0.0
        self.steps, self.kink_counts = 0, np.zeros(len(losses), dtype=int)
        self.kinks: Subgradient | None = None
        compute, work_size = None, 0
        plugged_in = [i for i, loss in enumerate(losses.losses) if not is_built_in(loss)]
        if plugged_in:
            from regretlab.convex.autodiff.tracing import traced  # Numba is slow to import

            found = traced(losses, plugged_in, d)
            self.rows[:, -1], self.kink_counts = np.maximum(found.variant, 0), found.kink_counts
            compute, work_size = found.gradients.compute, found.gradients.work_size
            self.steps = found.gradients.steps
            self.kinks = Subgradient(_formula([], found.kinks.compute), d)
            self.kinks.work = np.zeros(found.kinks.work_size)
        if all(loss.choice.traits["gradient"] for loss in examples):
            self.subgradient = Subgradient(_formula(examples, None), d)
        else:
            self.subgradient = TieBreaking(_formula(examples, compute), body, work_size)


def is_built_in(loss: BoundLoss) -> bool:
    return loss.function.__module__ == "regretlab.convex.losses"


def _declared(loss: BoundLoss) -> tuple[Any, list[str]]:
    """The declared gradient, and the names of its parameters after the point."""
    function = loss.choice.traits["gradient"]
    function = getattr(function, "py_func", function)
    if not inspect.isfunction(function) or not function.__code__.co_argcount:
        raise InputError(f"the gradient of {loss.choice.name} must be a function of the point")
    names = list(inspect.signature(function).parameters)[1:]
    for name in names:
        if name not in (*loss.names, "out"):
            problem = unknown("parameter", name, loss.names)
            raise InputError(f"the gradient of {loss.choice.name} has an {problem}")
    return function, names


def _writes_out(loss: BoundLoss, names: list[str]) -> bool:
    return "out" in names and "out" not in loss.names


def _try_out(loss: BoundLoss, point: Array) -> None:
    """Plain mistakes show here, with Python's own message."""
    with np.errstate(all="ignore"):
        value = loss.function(point.copy(), *loss.arguments)
        if value is None or np.ndim(value):
            raise InputError(f"{loss.choice.name} must return one number")
        if loss.choice.traits["gradient"] is None:
            return
        function, names = _declared(loss)
        given = {"out": np.zeros_like(point)} | dict(zip(loss.names, loss.arguments, strict=True))
        result = function(point.copy(), *(given[name] for name in names))
    if not _writes_out(loss, names) and np.shape(result) != point.shape:
        raise InputError(f"the gradient of {loss.choice.name} must return {len(point)} numbers")


def _formula(examples: list[BoundLoss], compute: Any) -> Callable[..., float]:
    """Like a table's formula, plain branches that a kernel inlines."""
    scope = {"__name__": __name__, "assign": assign, "compute": compute}
    lines = ["def formula(point, row, out, work):"]
    for which, loss in enumerate(examples):
        if loss.choice.traits["gradient"] is None:
            continue
        scope[f"gradient_{which}"], names = _declared(loss)
        readers = {"out": "out"} | dict(zip(loss.names, loss.shape[1:], strict=True))
        call = f"gradient_{which}({', '.join(['point', *(readers[name] for name in names)])})"
        is_last = compute is None and which == len(examples) - 1
        lines.append("    if True:" if is_last else f"    if row[0] == {which}:")
        if _writes_out(loss, names):
            lines += [f"        {call}", "        assign(out, row[1], out)"]
        else:
            lines.append(f"        assign(out, row[1], {call})")
        lines.append("        return 0.0")
    if compute is not None:
        lines.append("    return compute(int(row[-1]), point, row, out, work)")
    exec(compile("\n".join(lines), "<losses>", "exec"), scope)
    return scope["formula"]
