"""Plays a group with a user's parts, and has plain Python replay some of its steps.

Which steps are replayed depends only on a replicate's number and on counts. So no timing, and no
way of batching the replicates, changes whether a run is refused.
"""

import contextlib
from collections import Counter

from regretlab.core.errors import InputError
from regretlab.core.tracing import TooLong
from regretlab.jit.group import Checkpoint, Group
from regretlab.jit.layout import restore
from regretlab.jit.messages import mark_moment
from regretlab.jit.replay import Path, Replay

_WINDOW = 4
"""How many steps in a row are replayed."""
_REGULAR_GAP = 10 * 2**20
"""Every replicate is replayed this often, which costs a few percent of so many steps at most."""
_ROUND_COUNTS = sorted({4**n for n in range(1, 31)} | {10**n for n in range(1, 19)})
"""Replicate 0 is also replayed around these counts, at which periodic work tends to fall."""
_FEW_LINES = 30_000
_MANY_LINES = 3_000_000
_LINES_EARNED_BY_A_STEP = 30


def play_supervised(group: Group, replicates: range, limit: int) -> None:
    """Like `group.play_until(limit)`, but raises what Python would, or if Python differs."""
    if 0 in replicates:
        _replay_window(group, [0], limit, _FEW_LINES)
    recent = [group.checkpoint()]
    while not group.is_over and group.steps < limit:
        window, lanes = _next_window(group, replicates)
        # Replicate 0 keeps a checkpoint within reach of its end, wherever that may come.
        pause = group.steps + max(256, group.steps // 8) if 0 in replicates else window
        _play(group, recent[-1], min(window, pause, limit))
        if group.steps == window:
            lines = min(max(_LINES_EARNED_BY_A_STEP * window, _FEW_LINES), _MANY_LINES)
            _replay_window(group, lanes, limit, lines)
        if not group.is_over and group.steps < limit:
            recent = [recent[-1], group.checkpoint()]
    if 0 in replicates:
        last_window = max(group.steps - _WINDOW, recent[0].steps)
        _replay_ending(group, [one for one in recent if one.steps <= last_window][-1], last_window)


def _next_window(group: Group, replicates: range) -> tuple[int, list[int]]:
    """The step with which the next replay begins, and the lanes that it covers."""
    lead = _WINDOW // 2
    reached = group.steps + lead
    regular = (reached // _REGULAR_GAP + 1) * _REGULAR_GAP
    early = next(count for count in _ROUND_COUNTS if count > reached)
    if 0 in replicates and early < regular:
        return early - lead, [0]
    return regular - lead, list(range(len(replicates)))


def _replay_ending(group: Group, checkpoint: Checkpoint, first_step: int) -> None:
    """Goes back to replay the last steps, and leaves the group as it was."""
    ending, is_over = group.checkpoint(), group.is_over
    group.rewind(checkpoint)
    group.play_until(first_step)
    _replay_window(group, [0], ending.steps, _MANY_LINES)
    group.rewind(ending)
    group.is_over = is_over


def _replay_window(group: Group, lanes: list[int], limit: int, lines: int) -> None:
    """Plays a few steps both ways. Each starts from the compiled state, so no error builds up."""
    waiting = {lane: Counter[Path]() for lane in lanes}
    for _ in range(_WINDOW):
        if group.is_over or group.steps >= limit:
            return
        before = group.checkpoint()
        _play(group, before, group.steps + 1)
        for lane in sorted(waiting):
            try:
                Replay(group, before, lane, lines).compare_with(group.rows[lane], waiting[lane])
            except TooLong:
                del waiting[lane]
        lines = _FEW_LINES  # one slow step is all that the run can afford here


def _play(group: Group, checkpoint: Checkpoint, limit: int) -> None:
    """Compiled code has no tracebacks, so Python repeats a step that fails."""
    try:
        group.play_until(limit)
    except Exception as error:
        complete = group.steps
        group.rewind(checkpoint)
        group.play_until(complete)
        before = group.checkpoint()
        setup = group.setup
        mark_moment(error, restore(setup.game, setup.layout, before.rows[0]), complete)
        # Where only compiled code fails, as when an array changes shape, it knows the line.
        unhelpful = [InputError] if hasattr(error, "lineno") else []
        for lane in range(group.count):
            with contextlib.suppress(TooLong, *unhelpful):
                Replay(group, before, lane, 10 * _MANY_LINES).raise_users_error()
        raise
