"""Where a cell's random numbers come from.

They follow from the study's seed, the cell's settings and the replicate's number. Whatever is
left at its default stays out, so that a later release can add an option or a key and move no
number. The environment's numbers leave out the learner too, so that learners meet the same ones.
"""

import hashlib
import json
from typing import Any

import numpy as np

from regretlab.core.parts import Choice
from regretlab.core.types import Rng

DIRECTIONS, LEARNER, CLAIM, NOISE, ENVIRONMENT = range(5)
"""What a generator is for. Released numbers depend on these, so new purposes take new numbers."""


def without_defaults(choice: Choice) -> dict[str, Any]:
    """A part's spec without the options that are at their default, in inner parts too."""
    kept = {}
    for name, plain in choice.spec.items():
        if name not in choice.at_default:
            kept[name] = _inner_without_defaults(choice.options.get(name), plain)
    return kept


def _inner_without_defaults(value: Any, plain: Any) -> Any:
    if isinstance(value, Choice):
        return without_defaults(value)
    if isinstance(value, list) and any(isinstance(item, Choice) for item in value):
        return list(map(_inner_without_defaults, value, plain))
    return plain


def entropy(seed: int, settings: dict[str, Any]) -> int:
    """The root from which these settings' generators are spawned."""
    text = json.dumps([seed, settings], sort_keys=True)
    return int.from_bytes(hashlib.sha256(text.encode()).digest())


def spawn(root: int, purpose: int, replicates: range) -> list[Rng]:
    """One generator for each replicate, independent of all that have another root or purpose."""
    # NumPy would split the root into these same words, but anew for each replicate.
    words = np.array([root >> bit & 0xFFFFFFFF for bit in range(0, root.bit_length(), 32)], "u4")
    seeds = (np.random.SeedSequence(words, spawn_key=(purpose, r)) for r in replicates)
    return [np.random.Generator(np.random.SFC64(seed)) for seed in seeds]
