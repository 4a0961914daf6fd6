"""The seed of Python's own `hash`, which decides the order of a set. Importing this is free."""

HASH_SEED = "0"
"""Jobs run with this one. So does the first witness, so a job builds what was checked."""
