"""Refuses a user's method that looks meant for the game to call, but that nothing calls.

A monitor with `update` for `updated` would measure nothing, and its lemma would seem to hold.
"""

import difflib
import inspect

from regretlab.core.bytecode import attributes_read
from regretlab.core.errors import InputError, at_method
from regretlab.core.frozen import once_if_frozen
from regretlab.core.packages import is_users

_OTHER_WORDS_FOR = {
    "observe": ("update", "updated", "played", "feedback", "see", "receive", "respond", "adapt"),
    "played": ("play", "observe"),
    "updated": ("update", "observe"),
    "explore": ("play",),
}
_CALLED_IN_SOME_FAMILY = ("draw", "explore", "observe", "restart")


@once_if_frozen
def refuse_stray_methods(cls: type) -> None:
    """`cls` is a user's learner, environment or monitor."""
    bases = [base for base in cls.__mro__ if base.__module__.startswith("regretlab.")]
    offered = {name for base in bases for name in vars(base) if callable(getattr(base, name))}
    methods = inspect.getmembers(cls, inspect.isfunction)
    written = {name: method for name, method in methods if is_users(method.__module__)}
    left_out = sorted(name for name in offered - set(written) if not name.startswith("_"))
    for name, method in written.items():
        if not bases or name in offered or name.startswith("_") or name in attributes_read(cls):
            continue
        meant = [hook for hook in left_out if name in _OTHER_WORDS_FOR.get(hook, ())]
        meant += difflib.get_close_matches(name, left_out, n=1, cutoff=0.8)
        if meant:
            raise InputError(at_method(method, f"nothing calls {name}; did you mean {meant[-1]}?"))
        if name in _CALLED_IN_SOME_FAMILY:
            problem = f"nothing calls {name}, because a {bases[0].__name__} has no such step"
            raise InputError(at_method(method, f"{problem}; call it from another method"))
