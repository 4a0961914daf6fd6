"""The states of NumPy's SFC64 generators as one table, from which a kernel draws.

A generator has a column, so the same word of neighbouring replicates lies side by side, and they
can draw in SIMD lanes.
"""

from collections.abc import Sequence

import numpy as np

from regretlab.core.types import Integers, Rng

WIDTH = 328
"""The most generators. Compiled code needs a constant, and a power of two would clash in caches."""
HAS_SPARE, SPARE = 4, 5
"""After the four words of the state come the unused 32 bits of a draw, if there are any."""


def table_of(generators: Sequence[Rng]) -> Integers:
    """Drawing from it leaves the generators as they are."""
    table = np.zeros((SPARE + 1, WIDTH), np.uint64)
    for column, rng in enumerate(generators):
        state = rng.bit_generator.state
        assert state["bit_generator"] == "SFC64", "see streams.py"
        table[:HAS_SPARE, column] = state["state"]["state"]
        table[HAS_SPARE, column], table[SPARE, column] = state["has_uint32"], state["uinteger"]
    return table.view(np.int64)


def generator_from(column: Integers) -> Rng:
    """One that goes on from a column of the table."""
    bits, words = np.random.SFC64(0), column.astype(np.uint64)
    spare = {"has_uint32": int(words[HAS_SPARE]), "uinteger": int(words[SPARE])}
    bits.state = {"bit_generator": "SFC64", "state": {"state": words[:HAS_SPARE]}, **spare}  # type: ignore[typeddict-item]
    return np.random.Generator(bits)
