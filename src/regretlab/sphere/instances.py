"""What `loss: any` and `targets: any` stand for on the sphere."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regretlab.core.instances import (
    Form,
    Frame,
    Genes,
    Instances,
    Phases,
    along_the_axes,
    chosen,
    in_blocks,
    interleaved,
)
from regretlab.core.options import Unpadded
from regretlab.core.parts import Choice
from regretlab.core.text import short
from regretlab.results.sketch import Curve, Sketch
from regretlab.sphere import losses, target_schedules
from regretlab.sphere.quick import QuickSphereSetting

_PIECES = 8
_WIDEST_RATIO = 1000.0
Target = tuple[float, ...]
Timing = Callable[[Genes, int, int], tuple[tuple[float, ...], int]]


class SphereInstances(Instances):
    """Up to three phases, each with a target in one plane and a piecewise-linear loss."""

    keys = ("loss", "targets")
    setting = QuickSphereSetting
    candidates = 20_000

    def shares_kernels(self, parts: Mapping[str, Choice], has_monitors: bool) -> bool:
        return parts["learner"].traits["symmetric"] and not has_monitors

    def forms(self) -> list[Form]:
        def form(
            count: int, changing: tuple[str, ...], timing: Timing, is_free: bool = False
        ) -> Form:
            return functools.partial(self._phases, count, changing, timing, is_free)

        found = [form(1, (), in_blocks, is_free=True)]
        if len(self.free) > 1:
            found += [form(2, ("loss",), in_blocks), form(2, ("targets",), in_blocks)]
            found.append(form(3, ("targets",), in_blocks))
        found += [form(n, self.free, timing) for n in (2, 3) for timing in (in_blocks, interleaved)]
        if "loss" in self.free:  # a free shape takes a gene for each piece, so few forms have one
            found.append(form(2, self.free, in_blocks, is_free=True))
        return found

    def _phases(
        self,
        count: int,
        changing: tuple[str, ...],
        timing: Timing,
        is_free: bool,
        genes: Genes,
        frame: Frame,
    ) -> Phases:
        items: dict[str, tuple[Any, ...]] = {}
        if "loss" in self.free:
            items["loss"] = _losses(genes, count if "loss" in changing else 1, is_free)
        if "targets" in self.free:
            items["targets"] = _targets(genes, count if "targets" in changing else 1, frame)
        return Phases(items, *timing(genes, count, frame.horizon))

    def parts(self, phases: Phases) -> dict[str, Choice]:
        timing = {"shares": list(phases.lengths), "repeat": phases.repeat}
        parts = {}
        if "loss" in phases.items:
            parts["loss"] = phases.as_loss(losses.runs, losses.cycle)
        if each := phases.items.get("targets"):
            timing = timing if len(each) > 1 else {"shares": [1.0]}
            parts["targets"] = chosen(
                target_schedules.runs, vectors=list(map(list, each)), **timing
            )
            if each == ((1.0,),):
                parts["targets"] = chosen(target_schedules.fixed)
        return parts

    def plainer(self, phases: Phases) -> Iterator[Callable[[Phases], Phases]]:
        if "targets" in phases.items:
            yield _from_the_first_axis
        if "loss" not in phases.items:
            return
        yield _at_scale_one
        for phase in range(len(phases.items["loss"])):
            for shape in (_straight, _odd, _in_four_pieces):
                yield functools.partial(_reshaped, phase, shape)

    def words(self, key: str, item: Any) -> str:
        if key == "targets":
            return f"the target {_listed(item)}"
        values = item.options["scale"] * np.array(item.options["values"])
        return f"the loss that runs through {_listed(values)} as z goes from -1 to 1"

    def picture(self, phases: Phases, frame: Frame) -> list[Sketch]:
        panels = []
        if each := phases.items.get("loss"):
            z = np.linspace(-1, 1, _PIECES + 1).tolist()
            curves = [
                Curve(f"phase {n}", z, [one.options["scale"] * f for f in one.options["values"]])
                for n, one in enumerate(each, start=1)
            ]
            panels.append(Sketch("The losses", "z", "f(z)", curves))
        if each := phases.items.get("targets"):
            units = [np.pad(u, (0, frame.dimension - len(u))) / math.hypot(*u) for u in each]
            angles = [math.degrees(math.acos(np.clip(u @ units[0], -1, 1))) for u in units]
            ends = np.cumsum(phases.lengths if len(each) > 1 else [1.0])
            x, y = [0.0, *np.repeat(ends, 2)[:-1].tolist()], np.repeat(angles, 2).tolist()
            labels = ("The targets", "share of a block", "degrees from the first target")
            panels.append(Sketch(*labels, [Curve("target", x, y)]))
        return panels


def _listed(numbers: Any) -> str:
    return f"[{', '.join(short(number, 4) for number in numbers)}]"


def _free_slopes(genes: Genes) -> list[float]:
    return [min(max(0.0, 1.5 * genes.take() - 0.3), 1.0) for _ in range(_PIECES)]


def _bent_slopes(genes: Genes) -> list[float]:
    """One gene leads from a loss that falls only near z = 0, past a line, to one flat there."""
    half, bend = _PIECES // 2, genes.signed()
    flat = abs(bend) * (half - 1)
    slopes = [min(max(0.0, piece + 1 - flat), 1.0) for piece in range(half)]
    return slopes + slopes[::-1] if bend < 0 else slopes[::-1] + slopes


def _losses(genes: Genes, count: int, is_free: bool) -> tuple[Choice, ...]:
    """Losses whose steepest slope is the common scale. A lone one need not be centred on zero."""
    shapes = []
    for size in genes.sizes(count, _WIDEST_RATIO, equal=0.2):
        slopes = _free_slopes(genes) if is_free else _bent_slopes(genes)
        shapes.append([size * slope / (max(slopes) or 1) for slope in slopes])
    steepest, scale, found = max(map(max, shapes)) or 1.0, genes.scale(), []
    level = 4 * genes.signed(zero=0.5) ** 3 if is_free and count == 1 else 0.0
    for slopes in shapes:
        falls = [0.0, *itertools.accumulate(2 / _PIECES * slope / steepest for slope in slopes)]
        values = Unpadded(round(level + falls[-1] / 2 - fall, 14) for fall in falls)
        found.append(chosen(losses.piecewise_linear, values=values, scale=scale))
    return tuple(found)


def _targets(genes: Genes, count: int, frame: Frame) -> tuple[Target, ...]:
    """Unit vectors in a plane. The first axis is in it, unless the learner can tell axes apart."""
    angles = [0.0]
    for phase in range(1, count):
        # Small turns come in all orders of size. The second target decides which way is up.
        gene = genes.take() if phase == 1 else genes.signed()
        size = abs(gene) if abs(gene) > 0.2 else 0.2 * frame.horizon ** (2.5 * abs(gene) - 0.5)
        angles.append(math.copysign(math.pi * size, gene))
    tilt, d = (
        0.0 if frame.parts["learner"].traits["symmetric"] else genes.signed(0.3),
        frame.dimension,
    )
    if d == 1:
        return tuple((1.0 if math.cos(angle) > 0 else -1.0,) for angle in angles)
    if count == 1 and not tilt:
        return ((1.0,),)
    in_plane = [(math.cos(angle), round(math.sin(angle), 15)) for angle in angles]
    if not tilt:
        return tuple(in_plane)
    # A reflection takes the first axis to a mix of itself and the diagonal.
    first = np.full(d, tilt / math.sqrt(d))
    first[0] += 1 - abs(tilt)
    normal = np.eye(1, d)[0] - first / np.linalg.norm(first)
    vectors = np.pad(in_plane, ((0, 0), (0, d - 2)))
    vectors -= 2 * np.outer(vectors @ normal, normal) / (normal @ normal)
    return tuple(map(tuple, vectors.tolist()))


def _from_the_first_axis(phases: Phases) -> Phases:
    turned = along_the_axes(phases.items["targets"])
    if turned.shape[1] == 1:
        return phases.with_items("targets", [(math.copysign(1.0, x),) for x in turned[:, 0]])
    return phases.with_items("targets", [tuple(vector[:2]) for vector in turned.tolist()])


def _at_scale_one(phases: Phases) -> Phases:
    each = (
        chosen(losses.piecewise_linear, values=f.options["values"]) for f in phases.items["loss"]
    )
    return phases.with_items("loss", list(each))


def _reshaped(phase: int, shape: Callable[[Any], Any], phases: Phases) -> Phases:
    each = list(phases.items["loss"])
    values = Unpadded(shape(np.array(each[phase].options["values"])).tolist())
    each[phase] = replace(each[phase], options={**each[phase].options, "values": values})
    return phases.with_items("loss", each)


def _straight(values: Any) -> Any:
    return np.linspace(values[0], values[-1], len(values))


def _odd(values: Any) -> Any:
    return (values - values[::-1]) / 2


def _in_four_pieces(values: Any) -> Any:
    places = np.arange(len(values))
    return np.interp(places, places[::2], values[::2])
