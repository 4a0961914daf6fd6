"""Chooses what runs a loop: the tuned compiler, or else the stock one, or else plain Python.

The tuned compiler is `kernel.py` and all that it imports. It leans on Numba's internals, so each
installation must pass `trial.py` once. Importing this module does not import Numba.
"""

import contextlib
import functools
import importlib.metadata
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from regretlab.core import notices
from regretlab.core.collector import without_collecting
from regretlab.core.errors import InputError, at_line
from regretlab.core.fingerprint import Memo, fingerprint
from regretlab.core.notices import Uncompiled
from regretlab.core.packages import engine_versions
from regretlab.core.sources import source_digest
from regretlab.jit import spare_core
from regretlab.jit.layout import ONLY_FROM_RNG, Layout
from regretlab.jit.messages import KEEP_STATE, REFUSAL, reason_in

_STOCK = (
    "Built-in parts use Numba's stock compiler, which is tens of times slower and compiles again"
    " in each process. Games with your own parts run as plain Python, which is slower still"
)
_PYTHON = "Its stock compiler fails too, so games run as plain Python, hundreds of times slower"
NOT_KEPT = "Machine code cannot be kept on disk, so each process compiles for some seconds"
_MOST_SECONDS_OF_TRIAL = 10
_uncompiled = Memo()


def cache_folder() -> Path:
    """Where machine code is kept: `REGRETLAB_CACHE`, or else the user's cache folder."""
    return Path(os.environ.get("REGRETLAB_CACHE") or platformdirs.user_cache_dir("regretlab"))


@functools.cache
def compiler_digest() -> str:
    """Covers the tuned compiler's source, and the libraries that it leans on."""
    versions = (*engine_versions(), importlib.metadata.version("llvmlite"))
    return fingerprint(versions, source_digest(__name__))


def say_once(cost: str, error: Exception) -> None:
    """Tells the user what this failure of Numba's costs, unless this process already has."""
    notices.say_once(
        f"regretlab does not fully work with Numba {importlib.metadata.version('numba')}"
        f" ({type(error).__name__}: {reason_in(str(error))}). {cost}. The numbers are the same,"
        " up to rounding. To get the speed back, upgrade regretlab or install another Numba.",
        topic=cost,
    )


def _mark_of_a_pass() -> Path:
    return cache_folder() / f"{compiler_digest()}.passed"


@functools.cache
def trial_failure() -> Exception | None:
    """Why the tuned compiler cannot be trusted, or None. A pass is remembered on disk."""
    passed = _mark_of_a_pass()
    try:
        import regretlab.jit.kernel  # noqa: F401

        if os.path.exists(passed):
            return None
        from regretlab.jit import trial

        with np.errstate(all="ignore"):
            trial.run()
    except Exception as error:  # a changed internal can fail in any way
        return error
    with contextlib.suppress(OSError):
        passed.parent.mkdir(parents=True, exist_ok=True)
        passed.touch()
    return None


def _is_trial_due() -> bool:
    return not (trial_failure.cache_info().currsize or os.path.exists(_mark_of_a_pass()))


def _cause(error: Exception, layout: Layout) -> Uncompiled:
    """Why a user's code did not compile. Raises if it would be wrong in plain Python too."""
    if found := REFUSAL.search(str(error)):
        file, line, reason = found[1], int(found[2]), found[3]
    elif layout.positions:
        (file, line, _), reason = layout.positions[0], reason_in(str(error))
    else:
        raise error
    if ONLY_FROM_RNG in reason or reason.startswith((KEEP_STATE, "NameError")):
        raise InputError(at_line(file, line, reason)) from None
    return Uncompiled(file, line, reason)


@without_collecting()
def choose(
    loop: Any,
    layout: Layout,
    lanes: int,
    by_user: bool,
    try_tuned: Callable[[Any], Any],
    try_stock: Callable[[Any], Any],
) -> tuple[str, Any]:
    """The best way to run a loop, which is "tuned", "stock" or "python", and its kernel.

    In place of a kernel, "python" comes with the user's line that is to blame, if there is one.

    `by_user` says whether it has a user's parts. `try_tuned` and `try_stock` call such a kernel
    with no work to do, which compiles it.
    """
    if spare_core.is_lent() and _is_trial_due():
        # This only compiles ahead. The kernel plays nothing unless the trial has passed.
        with contextlib.suppress(Exception):
            from regretlab.jit.kernel import kernel

            with spare_core.meanwhile(trial_failure, patience=_MOST_SECONDS_OF_TRIAL):
                try_tuned(kernel(loop, layout, lanes))
    failure = trial_failure()
    if failure is None:
        from regretlab.jit.kernel import kernel

        machine_code = None
        try:
            machine_code = kernel(loop, layout, lanes)
            if machine_code in _uncompiled:
                return "python", _uncompiled[machine_code]
            try_tuned(machine_code)
            return "tuned", machine_code
        except Exception as error:
            if by_user:  # the compiler passed its trial, so this is about the user's code
                if machine_code is None or machine_code.signatures:  # it compiled, and then failed
                    raise
                _uncompiled[machine_code] = _cause(error, layout)
                return "python", _uncompiled[machine_code]
            failure = error
    if by_user:
        say_once(_STOCK, failure)
        return "python", None
    try:
        from regretlab.jit import stock

        machine_code = stock.kernel(loop, layout)
        try_stock(machine_code)
    except Exception:
        if trial_failure() is None:  # Numba works, so the fault is in the loop
            raise failure from None
        say_once(_PYTHON, failure)
        return "python", None
    say_once(_STOCK, failure)
    return "stock", machine_code
