"""Builds a cell's setting, and refuses one whose parts do not fit together."""

from regretlab.core.cell import Cell, Setting
from regretlab.core.errors import InputError
from regretlab.core.families import families
from regretlab.core.fingerprint import fingerprint
from regretlab.core.frozen import once_if_frozen
from regretlab.core.parts import Choice
from regretlab.core.stray_methods import refuse_stray_methods
from regretlab.study.blame import blame, written_by_user


def checked_setting(cell: Cell) -> Setting:
    """The cell's setting. Raises InputError, with the user's line if the mistake is in one."""
    with blame(cell.definitions()):
        setting = cell.setting()
        setting.validate()
        for part in written_by_user(cell.definitions()):
            if part.kind in ("learner", "environment", "monitor"):
                refuse_stray_methods(part.source)
        for key, choice in cell.parts.items():
            if is_schedule(cell, choice) and written_by_user([choice.definition]):
                _require_repeatable(key, choice, cell.horizon)
        return setting


def is_schedule(cell: Cell, part: Choice) -> bool:
    """Whether this part of the cell is a function from the horizon to lengths and items."""
    kind, keys = part.definition.kind, families()[cell.family.name].keys
    return keys[kind].is_schedule if kind in keys else kind == "schedule"


@once_if_frozen
def _require_repeatable(key: str, choice: Choice, horizon: int) -> None:
    """The game and its comparator each build the schedule, and must get the same one."""
    if fingerprint(choice(horizon)) != fingerprint(choice(horizon)):
        problem = "gives another schedule at each call; use np.random.default_rng(seed) inside it"
        raise InputError(f"{choice.name} {problem}", key)
