"""What `loss: any` stands for among arms."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from regretlab.arms.losses import bernoulli, cycle, filled_up, fixed, runs
from regretlab.arms.setting import ArmsSetting
from regretlab.core.instances import (
    Form,
    Frame,
    Genes,
    Instances,
    Phases,
    chosen,
    in_blocks,
    in_rounds,
)
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.results.sketch import Curve, Sketch

_MOST_LISTED = 4
"""The last of the arms that are listed stands for all further ones."""


class ArmsInstances(Instances):
    """Up to three phases, with fixed losses or with coins, whose arms are far apart or close."""

    keys = ("loss",)
    setting = ArmsSetting
    candidates = 3_000
    replicates = 64

    def forms(self) -> list[Form]:
        def form(shape: Any, count: int, is_cycle: bool = False) -> Form:
            return functools.partial(self._phases, shape, count, is_cycle)

        return [
            form(fixed, 1),
            form(bernoulli, 1),
            form(fixed, 2),
            form(fixed, 2, is_cycle=True),
            form(bernoulli, 2),
            form(fixed, 3),
            form(fixed, 3, is_cycle=True),
        ]

    def _phases(self, shape: Any, count: int, is_cycle: bool, genes: Genes, frame: Frame) -> Phases:
        items = {"loss": tuple(_loss(shape, self._values(genes, frame)) for _ in range(count))}
        if is_cycle:
            return Phases(items, in_rounds(genes, count, frame.horizon), None)
        return Phases(items, *in_blocks(genes, count, frame.horizon))

    def _values(self, genes: Genes, frame: Frame) -> list[float]:
        """Losses within a stretch of [0, 1], whose width is anything from 1 down to about 1/T."""
        places = [_share(genes) for _ in range(min(self.most_dimension, _MOST_LISTED))]
        width = float(frame.horizon) ** -(_share(genes) ** 2)
        start = (1 - width) * _share(genes)
        return [min(start + width * place, 1.0) for place in places[: frame.dimension]]

    def parts(self, phases: Phases) -> dict[str, Choice]:
        return {"loss": phases.as_loss(runs, cycle)}

    def plainer(self, phases: Phases) -> Iterator[Callable[[Phases], Phases]]:
        for phase in range(len(phases.items["loss"])):
            yield functools.partial(_with_least_loss_zero, phase)

    def words(self, key: str, item: Choice) -> str:
        values = f"[{', '.join(short(value, 6) for value in _values_of(item))}]"
        return (
            f"coins with the mean losses {values}" if _is_tossed(item) else f"the losses {values}"
        )

    def picture(self, phases: Phases, frame: Frame) -> list[Sketch]:
        listed = min(frame.dimension, _MOST_LISTED)
        rows = np.array([filled_up(_values_of(item), listed) for item in phases.items["loss"]])
        unit, ends = phases.step_axis()
        names = [f"arm {arm}" for arm in range(listed)]
        if frame.dimension > listed:
            names[-1] = "the other arms"
        curves = [
            Curve(name, ends, np.repeat(column, 2).tolist())
            for name, column in zip(names, rows.T, strict=True)
        ]
        return [Sketch("The losses", unit, "mean loss", curves)]


def _share(genes: Genes) -> float:
    """A number in [0, 1]. Each end has an interval of its own."""
    return min(max(1.4 * genes.take() - 0.2, 0.0), 1.0)


def _loss(shape: Any, values: list[float]) -> Choice:
    return chosen(shape, **{"means" if shape is bernoulli else "values": values})


def _is_tossed(loss: Choice) -> bool:
    return loss.definition.source is bernoulli


def _values_of(loss: Choice) -> list[float]:
    return loss.options["means" if _is_tossed(loss) else "values"]


def _with_least_loss_zero(phase: int, phases: Phases) -> Phases:
    each = list(phases.items["loss"])
    phase %= len(each)
    values = _values_of(each[phase])
    each[phase] = _loss(each[phase].definition.source, [one - min(values) for one in values])
    return phases.with_items("loss", each)
