"""Repeats one compiled step in plain Python, and says where the two part ways.

They may differ in a last bit, and one step of a chaotic learner can magnify that without limit. So
a difference counts only if disturbing the last bits in Python makes nothing of its size.
"""

import contextlib
import math
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from regretlab.core.errors import InputError, at_line
from regretlab.core.fingerprint import is_users
from regretlab.core.tracing import line_limit
from regretlab.core.types import Array
from regretlab.jit.group import Checkpoint, Group
from regretlab.jit.layout import Layout, Slot, flag_of, flatten, layouts_in, restore, walk
from regretlab.jit.messages import mark_moment
from regretlab.jit.nudges import Nudges
from regretlab.jit.tray import Tray

_OF_THE_VALUE = 1e-10
_OF_THE_CHANGE = 1e-6
_NUDGED_TRIALS = 24
_NUDGE_MARGIN = 1000
_ANOTHER_STEP = 1e-3
"""If rounding moves a number this far, as among tied eigenvectors, any other may follow it."""
_TRIALS_OF_ANOTHER_STEP = 500
"""Some follow only now and then, so it takes many more trials to show that one does not."""
_DOUBTS_TO_REFUSE = 3

Watch = Callable[[FrameType, Any], None]
Place = tuple[str, int]
Path = tuple[str, ...]
Gaps = dict[Path, tuple[Slot, float]]


class Replay:
    """The step that one lane takes from a checkpoint. It may raise TooLong."""

    def __init__(self, group: Group, before: Checkpoint, lane: int, lines: int) -> None:
        self.group, self.before, self.lane, self.lines = group, before, lane, lines
        self.setup, self.row = group.setup, before.rows[lane]

    def raise_users_error(self) -> None:
        outcome = self._play()
        if isinstance(outcome, Exception) and _passes_through_users_code(outcome):
            raise outcome

    def compare_with(self, compiled: Array, doubts: Counter[Path]) -> None:
        """Raises unless the step leads to these slots.

        `doubts` counts how often in the latest steps an attribute has been let off unexplained.
        """
        plain = self._play()
        if isinstance(plain, Exception):
            is_certain = all(isinstance(other, Exception) for other in self._nudged_outcomes())
            if is_certain and _passes_through_users_code(plain) and not self._is_broken(compiled):
                raise plain
            return
        if plain.tobytes() == compiled.tobytes():
            return
        gaps = {
            path: (slot, gap)
            for path, slot in _attributes(self.setup.layout)
            if (gap := _gap(slot, plain, compiled)) and gap > self._tolerance(slot, plain)
        }
        if not gaps or self._is_broken(compiled):
            return
        # Chance that does not come from `rng` would pass for magnified rounding.
        again = self._play()
        is_repeatable = isinstance(again, np.ndarray) and again.tobytes() == plain.tobytes()
        unexplained = self._beyond_rounding(gaps, plain, doubts) if is_repeatable else gaps
        if unexplained:
            self._refuse({path: slot for path, (slot, _) in unexplained.items()}, plain, compiled)

    def _beyond_rounding(self, gaps: Gaps, plain: Array, doubts: Counter[Path]) -> Gaps:
        """The gaps that no nudge explains."""
        gaps, is_another_step = dict(gaps), False
        for trial in range(_TRIALS_OF_ANOTHER_STEP):
            if trial == _NUDGED_TRIALS:
                if not is_another_step:
                    break
                # What the step leaves alone, such as a record, may follow too rarely to be seen.
                idle = [path for path, (slot, _) in gaps.items() if not _gap(slot, plain, self.row)]
                doubts.update(idle)
                for path in idle:
                    if doubts[path] < _DOUBTS_TO_REFUSE:
                        del gaps[path]
            if not gaps:
                break
            nudged = self._play_nudged(trial, turns=is_another_step)
            if isinstance(nudged, Exception):
                return {}
            for path, (slot, gap) in list(gaps.items()):
                moved = _gap(slot, plain, nudged)
                if gap <= _NUDGE_MARGIN * moved:
                    is_another_step = is_another_step or min(gap, moved) > _ANOTHER_STEP
                    del gaps[path]
        return gaps

    def _play(self, watch: Watch | None = None, nudges: Nudges | None = None) -> Array | Exception:
        """The slots after the step, or what it raised. `watch` sees the user's frames."""
        setup = self.setup
        game = restore(setup.game, setup.layout, self.row)
        if nudges:
            for owner in sorted({path[:-1] for path, _ in _attributes(setup.layout)}):
                nudges.apply(vars(_follow(game, owner)))
        generators = self.group.generators_at(self.before, self.lane)
        clock, limit = self.before.clock.copy(), self.before.steps + 1

        def watch_users(frame: FrameType) -> None:
            if watch and is_users(frame.f_globals.get("__name__")):
                watch(frame, game)

        try:
            with np.errstate(all="ignore"), line_limit(self.lines, watch_users if watch else None):
                setup.loop([game], generators, 1, clock, limit, *setup.arguments)
        except Exception as error:
            mark_moment(error, game, self.before.steps)
            return error
        return slots_of(game, setup.layout)

    def _nudged_outcomes(self) -> Iterator[Array | Exception]:
        return map(self._play_nudged, range(_NUDGED_TRIALS))

    def _play_nudged(self, seed: int, turns: bool = False) -> Array | Exception:
        nudges = Nudges(seed)

        def nudge_variables(frame: FrameType, game: Any) -> None:
            variables = frame.f_locals
            nudges.apply(variables, shared=frame.f_code.co_freevars)
            nudges.apply(getattr(variables.get("self"), "__dict__", {}))

        try:
            with nudges.turning_eigenvectors() if turns else contextlib.nullcontext():
                return self._play(nudge_variables, nudges)
        finally:
            nudges.undo()

    def _tolerance(self, slot: Slot, plain: Array) -> float:
        if slot.dtype != "float64":
            return 0.0
        after = _values(slot, plain)
        with np.errstate(all="ignore"):
            change = after - _values(slot, self.row)
        return _OF_THE_VALUE * _largest_finite(after) + _OF_THE_CHANGE * _largest_finite(change)

    def _is_broken(self, row: Array) -> bool:
        """A run that is no longer finite is reported as broken, whatever Python makes of it."""
        return bool(np.isnan(self.setup.measured(np.array([row]))["outside"]).any())

    def _refuse(self, differing: dict[Path, Slot], plain: Array, fast: Array) -> NoReturn:
        path, place = self._origin(list(differing))
        ours, theirs = _values(differing[path], fast), _values(differing[path], plain)
        worst = np.argmax(_distances(ours, theirs))
        problem = (
            f"it behaves differently once compiled: after step {self.before.steps + 1:,},"
            f" {'.'.join(path)} holds {ours[worst]:.12g}, but {theirs[worst]:.12g} in plain Python."
            " See what docs/compiled-code.md allows"
        )
        raise InputError(at_line(*place, problem) if place else problem)

    def _origin(self, paths: list[Path]) -> tuple[Path, Place | None]:
        """The attribute that first gets its final value, and the user's line just before that."""
        start = restore(self.setup.game, self.setup.layout, self.row)
        values = {path: np.array(_follow(start, path)) for path in paths}
        writers: dict[Path, Place | None] = {}
        latest: Place | None = None
        latest_in: dict[FrameType, Place] = {}

        def note_changes(frame: FrameType, game: Any) -> None:
            nonlocal latest
            for path in paths:
                value = np.array(_follow(game, path))
                if not np.array_equal(value, values[path], equal_nan=True):
                    writers.pop(path, None)
                    values[path], writers[path] = value, latest_in.get(frame, latest)
            latest = latest_in[frame] = frame.f_code.co_filename, frame.f_lineno

        self._play(note_changes)
        return next(((path, at) for path, at in writers.items() if at), (paths[0], latest))


def slots_of(game: Any, layout: Layout) -> Array:
    """The slots of a game that Python has played, which must still fit its layout."""
    for inner, owner in list(walk(layout, game)):
        values = vars(owner)
        slots = {name: slot for name, slot in inner.fields.items() if isinstance(slot, Slot)}
        for name, slot in slots.items():
            if flag_of(name) in slots:
                values[flag_of(name)] = name in values
                values.setdefault(name, np.zeros(slot.shape, slot.dtype)[()])
            # Python's min(1, 0.5 * n) may give an int, which a float's slot holds as well.
            is_whole = isinstance(values.get(name), int | np.integer | np.bool_)
            if slot.dtype == "float64" and slot.form == "plain" and is_whole:
                values[name] = float(values[name])
        for name in [name for name in inner.fields if name in values]:
            values[name] = values.pop(name)  # the order decides the offsets
    after, row = flatten(game)
    for pair in zip(layouts_in(layout), layouts_in(after), strict=False):
        _require_same_layout(*pair)
    return row


def _require_same_layout(before: Layout, after: Layout) -> None:
    """Compiled attributes keep their type and shape, so a replay's must too."""
    for name, field in after.fields.items():
        first, where = before.fields.get(name), f"self.{name} of {after.cls.__name__}"
        if first is None:
            raise InputError(f"give {where} its first value in __init__")
        if isinstance(field, Slot) and isinstance(first, Slot):
            if field.shape != first.shape:
                raise InputError(f"{where} changes shape from {first.shape} to {field.shape}")
            if field.dtype != first.dtype:
                raise InputError(f"{where} is both a whole number and a float: write 0.0, not 0")
            if field.offset != first.offset:
                raise InputError(f"{where} becomes another attribute's array: assign a .copy()")


def _passes_through_users_code(error: Exception) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(is_users(frame.f_globals.get("__name__")) for frame, _ in frames)


def _attributes(
    layout: Layout, path: Path = (), outer: tuple[Layout, ...] = ()
) -> Iterator[tuple[Path, Slot]]:
    for name, field in layout.fields.items():
        if isinstance(field, Layout) and field.cls is not Tray:  # only compiled code fills a tray
            if not any(field.fields is one.fields for one in outer):
                yield from _attributes(field, (*path, name), (*outer, layout))
        elif isinstance(field, Slot):
            yield (*path, name), field


def _follow(root: Any, path: Path) -> Any:
    for name in path:
        root = getattr(root, name, math.nan)  # an attribute may have no value yet
    return root


def _values(slot: Slot, row: Array) -> Array:
    numbers = row[slot.offset : slot.offset + math.prod(slot.shape)]
    return np.ascontiguousarray(numbers).view(slot.dtype)


def _distances(first: Array, second: Array) -> Array:
    """How far apart they are in each place. NaN is infinitely far from anything else."""
    with np.errstate(all="ignore"):
        apart = np.nan_to_num(np.abs((first - second).astype(float)), nan=np.inf, posinf=np.inf)
    return np.where((first == second) | (np.isnan(first) & np.isnan(second)), 0.0, apart)


def _gap(slot: Slot, first: Array, second: Array) -> float:
    one, other = _values(slot, first), _values(slot, second)
    return 0.0 if one.tobytes() == other.tobytes() else float(_distances(one, other).max())


def _largest_finite(values: Array) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))
