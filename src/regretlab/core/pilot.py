"""Short games that show what a user's parts cost. They never touch a study's random numbers."""

import copy
import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.losses import LossTable
from regretlab.core.notices import Uncompiled, noting_uncompiled
from regretlab.core.outgrowing import Outgrown, stopping_if_outgrown
from regretlab.core.schedule import Runs
from regretlab.core.tracing import TooLong, line_limit

if TYPE_CHECKING:
    from regretlab.core.cell import Setting

FIRST_PILOT = 2**40
"""The number of the first pilot replicate. No study has that many, so its streams are its own."""
SECONDS_TO_START = 1e-4
"""What a replicate costs before its first step."""

_TIMED_SECONDS = 0.04
_TIMED_PLAIN_SECONDS = 0.15
"""Longer, because plain code often keeps a history, whose cost takes some rounds to show."""
_SUDDEN = 7
"""Four times the steps should not take this many times as long."""
_MOST_STEPS, _PLAIN_STEPS = 2**18, 2**9
_TRACED_STEPS, _TRACED_LINES = 64, 400_000
_MATRIX_ENTRIES = 10**7
_paces = Memo()
_causes = Memo()
_outgrown = Memo()
"""It is apart from `_causes`, because how far a pilot gets depends on a timing."""


def pilots(count: int = 1) -> range:
    return range(FIRST_PILOT, FIRST_PILOT + count)


def starts(setting: "Setting") -> bool:
    """Whether a game can begin, compiled or not."""
    return _opening(setting) is not None


def why_plain(setting: "Setting") -> Uncompiled | None:
    """The line because of which its games run as plain Python, if they do."""
    return next(iter(_opening(setting) or ()), None)


def _opening(setting: "Setting") -> list[Uncompiled] | None:
    """None if playing no step fails. Failing is slow, so a sweep finds that out only once."""
    key = _cost_key(setting)
    if key not in _causes:
        try:
            with noting_uncompiled() as causes:
                setting.play(pilots(), 0)
            _causes[key] = causes
        except Exception:  # the preflight says why
            _causes[key] = None
    return _causes[key]


def affordable_steps(setting: Any) -> int:
    """How many steps take well under a second. It is counted and never timed."""
    if why_plain(setting):
        return _PLAIN_STEPS
    try:
        with line_limit(_TRACED_LINES), np.errstate(all="ignore"):
            setting.play(pilots(), _TRACED_STEPS, compiled=False)
        by_lines = _MOST_STEPS
    except TooLong as error:
        by_lines = _MOST_STEPS * error.steps // _TRACED_STEPS
    # Linear algebra is much work in one line.
    arrays = [one for one in vars(setting.learner).values() if isinstance(one, np.ndarray)]
    entries = sum(min(array.shape) ** 2 for array in arrays if array.ndim > 1)
    return max(16, min(by_lines, _MATRIX_ENTRIES // max(entries, 1)))


@dataclass(frozen=True)
class _Pace:
    """A step took `seconds`, on average over the first `steps`."""

    seconds: float
    steps: float
    grows: bool = False
    """Whether a step costs more the later it comes, as when a learner rereads its history."""
    was_cut_short: bool = False
    """Whether the game was too short to say much about a longer one."""

    def total(self, steps: float) -> float:
        return steps * self.seconds * (max(1.0, steps / self.steps) if self.grows else 1.0)


def measured_seconds(setting: "Setting", outgrown: Outgrown | None = None) -> float:
    """What one replicate costs. `outgrown` says where a real game has left compiled code."""
    steps = max(setting.steps(), 1.0)
    seen = _outgrown.get(_cost_key(setting))
    if outgrown is None and seen and seen.steps < steps:
        outgrown = seen
    cause = outgrown.cause if outgrown else why_plain(setting)
    try:
        with stopping_if_outgrown():
            playing = _seconds_of_steps(setting, steps, is_plain=bool(cause))
    except Outgrown as found:
        _outgrown[_cost_key(setting)] = found.with_traceback(None)
        return measured_seconds(setting, found)
    if cause:
        usual = max(setting.typical_seconds() - SECONDS_TO_START, 1e-9 * steps)
        cause.announce(playing / steps, usual / steps)
    return SECONDS_TO_START + playing


def _seconds_of_steps(setting: "Setting", steps: float, is_plain: bool) -> float:
    """Cells that must cost the same for each step share one timing."""
    total = 0.0
    for share, loss, variant in _one_loss_at_a_time(setting):
        key = _cost_key(setting), loss, is_plain
        pace = _paces.get(key)
        if pace is None or (pace.was_cut_short and steps > 4 * pace.steps):
            pace = _paces[key] = _time(variant, steps, is_plain)
        total += share * pace.total(steps)
    return total


def _one_loss_at_a_time(setting: Any) -> Iterator[tuple[float, str, "Setting"]]:
    """Each formula's share of the rounds, with a setting that plays it from the first round."""
    if not isinstance(getattr(setting, "losses", None), LossTable):  # it has no formulas
        yield 1.0, "", setting
        return
    rounds: Counter[Any] = Counter()
    example = {}
    for which, loss in enumerate(setting.losses.losses):
        rounds[loss.function] += setting.losses.rounds[which]
        example[loss.function] = which
    for function, which in example.items():
        variant = copy.copy(setting)
        variant.losses = copy.copy(setting.losses)
        variant.losses.runs = Runs(np.array([setting.cell.horizon]), np.array([which]))
        yield rounds[function] / setting.T, fingerprint(function), variant


def _time(setting: "Setting", whole_game: float, is_plain: bool) -> _Pace:
    """Plays ever more steps, and then ever more replicates, until the time is beyond doubt."""
    count, timed = 1, _TIMED_PLAIN_SECONDS if is_plain else _TIMED_SECONDS

    def seconds(steps: int) -> float:
        start = time.process_time()
        with np.errstate(all="ignore"):  # as in compiled code
            setting.play(pilots(count), steps, compiled=not is_plain)
        return time.process_time() - start

    def beyond_set_up(steps: int, before: float = 0.0) -> float:
        """A sudden rise is timed again: one pause of Python's could pass for days of play."""
        taken = seconds(steps) - setting_up
        is_sudden = taken >= timed and taken > _SUDDEN * before
        return min(taken, seconds(steps) - setting_up) if is_sudden else taken

    setting_up = min(seconds(0), seconds(0))
    first_step = beyond_set_up(1)
    if first_step >= max(timed, 2 * setting_up):
        return _Pace(first_step, 1)
    count = setting.lanes if setting.is_random and not is_plain else 1
    setting_up = seconds(0)
    enough = max(timed, 2 * setting_up)
    steps, times = 1, [beyond_set_up(1)]
    while times[-1] < enough and steps < whole_game:
        steps = min(4 * steps, math.ceil(whole_game))
        times.append(beyond_set_up(steps, times[-1]))
    if times[-1] >= enough:
        # Four times the steps take 16 times as long if each costs in proportion to its number.
        if steps < whole_game and steps > 16 and times[-1] > _SUDDEN * times[-2]:
            more = min(4 * steps, math.ceil(whole_game))
            taken = seconds(more) - setting_up
            return _Pace(taken / count / more, more, taken > times[-1] * (more / steps) ** 1.6)
        return _Pace(times[-1] / count / steps, steps, was_cut_short=steps >= whole_game)
    if is_plain:  # more replicates would only add the noise of setting each one up
        return _Pace(max(times[-1], 0.0) / steps, steps, was_cut_short=True)
    count *= min(256 // count, math.ceil(enough / max(times[-1], 1e-4)))
    taken = max(seconds(steps) - seconds(0), 0.0)
    return _Pace(taken / count / steps, steps, was_cut_short=True)


def _cost_key(setting: Any) -> str:
    """What decides the cost of a step: code, sizes and counts, but no float such as a step size."""
    cell = setting.cell
    options = [_without_floats(cell.parts[key].spec) for key in sorted(cell.parts)]
    state = {
        name: value if isinstance(value, int) else getattr(value, "shape", None)
        for name, value in vars(setting.learner).items()
    }
    # A notice names a line, so it matters where the code stands.
    places = [_first_lines(one.source) for one in cell.definitions()]
    return fingerprint(list(cell.definitions()), options, state, cell.dimension, places)


def _first_lines(source: Any) -> list[tuple[str, int]]:
    members = vars(source).values() if isinstance(source, type) else [source]
    codes = [member.__code__ for member in members if hasattr(member, "__code__")]
    return [(code.co_filename, code.co_firstlineno) for code in codes]


def _without_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_floats(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_floats(item) for item in value]
    return None if isinstance(value, float) else value
