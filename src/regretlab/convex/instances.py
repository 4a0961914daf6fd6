"""What `loss: any` stands for in a body."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from regretlab.convex import environments
from regretlab.convex.bodies import Body
from regretlab.convex.losses import distance, linear, quadratic, runs
from regretlab.convex.quick import QuickConvexSetting, body_of
from regretlab.core.instances import (
    Form,
    Frame,
    Genes,
    Instances,
    Phases,
    along_the_axes,
    chosen,
    in_blocks,
    in_rounds,
)
from regretlab.core.losses import BoundLoss
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.core.types import Array
from regretlab.core.vectors import padded
from regretlab.results.sketch import Curve, Sketch

_WIDEST_RATIO, _FURTHEST = 1000.0, 100.0
_ANY_SHAPE = (linear, distance, quadratic)


class ConvexInstances(Instances):
    """Up to three phases, each with a linear, a distance or a quadratic loss."""

    keys = ("loss",)
    setting = QuickConvexSetting
    candidates = 8_000

    def forms(self) -> list[Form]:
        def form(shapes: tuple[Any, ...], count: int, is_cycle: bool = False) -> Form:
            return functools.partial(self._phases, shapes, count, is_cycle)

        return [
            *(form((shape,), 1) for shape in _ANY_SHAPE),
            *(functools.partial(self._nearly_balanced, count) for count in (2, 3)),
            *(form((shape,), 2, is_cycle) for shape in _ANY_SHAPE for is_cycle in (True, False)),
            form((linear,), 3),
            form(_ANY_SHAPE, 3, is_cycle=True),
            form(_ANY_SHAPE, 3),
        ]

    def _direction(self, genes: Genes, d: int) -> Array:
        vector = genes.vector(d, min(self.most_dimension, 3))
        largest = max(map(abs, vector))
        return np.array(vector) / largest if largest else padded(1.0, d)

    def _phases(
        self, shapes: tuple[Any, ...], count: int, is_cycle: bool, genes: Genes, frame: Frame
    ) -> Phases:
        body, pieces = body_of(frame.parts["body"], frame.dimension), []
        for size in genes.sizes(count, _WIDEST_RATIO, equal=0.2):
            which = min(int(len(shapes) * genes.take()), len(shapes) - 1) if len(shapes) > 1 else 0
            vector = self._direction(genes, frame.dimension)
            share = _share_of_the_way(genes) if shapes != (linear,) else 1.0
            if shapes[which] is not linear:
                vector = body.w + share * body.room(body.w, vector) * vector
            pieces.append((shapes[which], vector, size))
        items = _losses(pieces, genes.scale())
        if is_cycle:
            return Phases(items, in_rounds(genes, count, frame.horizon), None)
        return Phases(items, *in_blocks(genes, count, frame.horizon))

    def _nearly_balanced(self, count: int, genes: Genes, frame: Frame) -> Phases:
        """A cycle of linear losses whose last undoes the others, but for a remainder."""
        body = body_of(frame.parts["body"], frame.dimension)
        lengths = in_rounds(genes, count, frame.horizon)
        pieces, total = [], np.zeros_like(body.w)
        sizes = genes.sizes(count - 1, _WIDEST_RATIO, equal=0.2)
        for length, size in zip(lengths[:-1], sizes, strict=True):
            vector = self._direction(genes, frame.dimension)
            pieces.append((linear, vector, size))
            total = total + length * size / _half_width(body, vector) * vector
        remainder = float(frame.horizon) ** -genes.take() * self._direction(genes, frame.dimension)
        last = (math.sqrt(total @ total) * remainder - total) / lengths[-1]
        pieces.append((linear, last / (np.abs(last).max() or 1), _half_width(body, last)))
        return Phases(_losses(pieces, genes.scale()), lengths, None)

    def parts(self, phases: Phases) -> dict[str, Choice]:
        return {"loss": phases.as_loss(runs, environments.cycle)}

    def plainer(self, phases: Phases) -> Iterator[Callable[[Phases], Phases]]:
        yield _with_largest_scale_one
        yield _turned

    def words(self, key: str, item: Choice) -> str:
        vector = _in_brackets([short(x, 6) for x in _vector(item)])
        size = "" if item.options["scale"] == 1 else f" at scale {short(item.options['scale'], 6)}"
        if item.definition.source is linear:
            return f"the linear loss that falls along {vector}{size}"
        return f"the {item.name} loss around {vector}{size}"

    def picture(self, phases: Phases, frame: Frame) -> list[Sketch]:
        d, each = frame.dimension, phases.items["loss"]
        body, axis = body_of(frame.parts["body"], d), padded(_vector(each[0]), d)
        axis = axis if each[0].definition.source is linear else axis - body.w
        axis = axis / np.linalg.norm(axis) if axis.any() else padded(1.0, d)
        x = np.linspace(-body.room(body.w, -axis), body.room(body.w, axis), 201).tolist()
        curves = []
        for number, choice in enumerate(each, start=1):
            loss = BoundLoss(choice, d, body=body)
            curves.append(Curve(f"phase {number}", x, [float(loss(body.w + t * axis)) for t in x]))
        panels = [Sketch("The losses", "distance along the first one's axis", "loss", curves)]
        if len(each) > 1:
            unit, ends = phases.step_axis()
            steps = Curve("phase", ends, np.repeat(1.0 + np.arange(len(each)), 2).tolist())
            panels.append(Sketch("The phases", unit, "phase", [steps]))
        return panels


def _in_brackets(numbers: list[str]) -> str:
    """A long run of equal coordinates is counted."""
    pieces = []
    for number, run in itertools.groupby(numbers):
        count = len(list(run))
        pieces += [f"{number} in {count:,} coordinates"] if count > 3 else [number] * count
    return f"[{', '.join(pieces)}]"


def _share_of_the_way(genes: Genes) -> float:
    """From the centre to the boundary. Far beyond it, a loss is nearly flat and far from zero."""
    gene = genes.take()
    return min(gene / 0.7, 1.0) if gene <= 0.8 else _FURTHEST ** (5 * gene - 4)


def _half_width(body: Body, direction: Array) -> float:
    return float(direction @ (body.extreme(direction) - body.extreme(-direction))) / 2


def _losses(pieces: list[tuple[Any, Array, float]], scale: float) -> dict[str, tuple[Choice, ...]]:
    """Each piece is a shape, its vector and its size. The largest gets this scale."""
    largest = max(size for _, _, size in pieces)
    return {"loss": tuple(_loss(f, v.tolist(), scale * (size / largest)) for f, v, size in pieces)}


def _loss(shape: Any, vector: list[float], scale: float) -> Choice:
    while len(vector) > 1 and not vector[-1]:
        vector = vector[:-1]
    return chosen(shape, **{"direction" if shape is linear else "offset": vector}, scale=scale)


def _vector(loss: Choice) -> list[float]:
    return loss.options["direction" if loss.definition.source is linear else "offset"]


def _with_largest_scale_one(phases: Phases) -> Phases:
    each = phases.items["loss"]
    pieces = [(f.definition.source, np.array(_vector(f)), f.options["scale"]) for f in each]
    return phases.with_items("loss", _losses(pieces, 1.0)["loss"])


def _turned(phases: Phases) -> Phases:
    each, found = phases.items["loss"], []
    for loss, vector in zip(each, along_the_axes(list(map(_vector, each))), strict=True):
        shape = loss.definition.source
        vector = vector / np.abs(vector).max() if shape is linear else vector
        found.append(_loss(shape, vector.tolist(), loss.options["scale"]))
    return phases.with_items("loss", found)
