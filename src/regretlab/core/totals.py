"""Running totals over a schedule, at many rounds and for many items at once."""

import numpy as np
import scipy

from regretlab.core.schedule import Runs, merged
from regretlab.core.types import Array, Integers


def totals_until(runs: Runs, rows: Array, rounds: Integers) -> Array:
    """`runs.counts_until(rounds) @ rows` for increasing rounds, without making those counts."""
    periods, rest = np.divmod(rounds - 1, runs.period)
    if runs.period <= len(rounds):
        cuts, places = np.arange(1, runs.period + 1), rest
    else:
        cuts, places = np.unique(rest + 1, return_inverse=True)
    ends = merged(cuts, runs.ends)
    # Stretch i ends with cut i, and a last one takes what is left of the period.
    entries = np.diff(ends, prepend=0), (cuts.searchsorted(ends), runs.at(ends))
    counts = scipy.sparse.coo_array(entries, shape=(len(cuts) + 1, len(rows)), dtype=float)
    # In ordinary floats, the rounding of so many equal terms would add up.
    so_far = np.cumsum(counts.tocsr() @ rows, axis=0, dtype=np.longdouble).astype(float)
    return periods[:, None] * so_far[-1] + so_far[places]
