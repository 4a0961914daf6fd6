"""Compiles a plain function together with the plain functions that it calls."""

import math
from typing import Any

import numpy as np

from regretlab.core.fingerprint import fingerprint, is_users
from regretlab.jit import reach
from regretlab.jit.arithmetic import sqrt
from regretlab.jit.copies import link_compiled, unlinked_copy
from regretlab.jit.handover import STAND_INS
from regretlab.jit.inlining import inlined
from regretlab.jit.lowering import number_of
from regretlab.jit.passes import OwnPipeline, UsersPipeline

_compiled: dict[str, Any] = {}


def compiled(function: Any, called_by_user: bool = False) -> Any:
    """A Numba dispatcher for a copy of the function, whose helpers are compiled copies too."""
    by_user = is_users(function.__module__)
    # Shapes are constants, so a user's index checks almost always fold away.
    checked = by_user or called_by_user
    positions = reach.positions(reach.users_code([function]))
    key = fingerprint(function, checked, positions, [number_of(file) for file, *_ in positions])
    if key not in _compiled:
        copy = unlinked_copy(function)
        _compiled[key] = inlined(copy, UsersPipeline if by_user else OwnPipeline, checked, key)
        # A user's math.sqrt must raise on a negative number, so the passes replace that one.
        stand_ins: dict[Any, Any]
        stand_ins = {np.sqrt: sqrt} if by_user else {np.sqrt: sqrt, math.sqrt: sqrt}
        stand_ins |= STAND_INS
        link_compiled(copy, function, lambda helper: compiled(helper, checked), stand_ins)
    return _compiled[key]
