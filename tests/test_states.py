"""The table from which kernels draw."""

import numpy as np

from regretlab.jit.states import generator_from, table_of


def test_a_generator_goes_on_from_its_column_even_with_half_a_draw_left():
    generators = [np.random.Generator(np.random.SFC64(seed)) for seed in range(9)]
    for count, rng in enumerate(generators):
        rng.integers(1000, size=count, dtype=np.uint32)
    for column, rng in zip(table_of(generators).T, generators, strict=False):
        twin = generator_from(column)
        assert twin.integers(1000, size=3).tolist() == rng.integers(1000, size=3).tolist()
        assert twin.random() == rng.random()
