"""How many replicates a cell gets when the config does not say."""

import math

from regretlab.core.cell import Cell
from regretlab.core.parts import Choice
from regretlab.study.blame import blame
from regretlab.study.settings import checked_setting

USUAL = 32
STEPS_IN_A_CELL = 10**8
MOST_IN_A_CELL, MOST_IN_AN_EXPERIMENT = 5_000, 200_000


def planned_replicates(cell: Cell, claims: list[Choice], cells: int) -> int:
    """One for a game without chance, and for a claim in expectation enough to see rare disasters.

    About 3 (range of the regret) / (bound - mean) replicates exclude a disaster. The range is
    of order T, and the plan allows for a gap of order sqrt(T). It reads no bound, so that
    editing one changes no simulation. `cells` is the number in the experiment.

    A rate compares small differences between means, and the short games are the noisiest, so it
    gets as many as are affordable at every horizon.
    """
    setting, kinds = checked_setting(cell), {choice.claim.kind for choice in claims}
    with blame(cell.definitions()):
        if not setting.is_random:
            return 1
        if not kinds & {"expectation", "rate"}:
            return USUAL
        affordable = int(STEPS_IN_A_CELL / max(setting.steps() + setting.scoring_steps(), 1))
    wanted = MOST_IN_A_CELL if "rate" in kinds else math.ceil(30 * math.sqrt(cell.horizon))
    return max(USUAL, min(wanted, affordable, MOST_IN_A_CELL, MOST_IN_AN_EXPERIMENT // cells))
