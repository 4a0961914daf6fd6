"""Pickles a job's tasks. A user's part goes as the name of a variable that holds it.

Pickle itself would look for it under its own name, which fails for a part that a function made,
and for one whose name a later definition took.
"""

import importlib
import io
import pickle
from typing import Any

from regretlab.core.errors import InputError
from regretlab.core.packages import is_users
from regretlab.core.parts import definition_of
from regretlab.core.reach import Loaded


def pickled(value: object, loaded: Loaded) -> bytes:
    """For `pickle.load` in a process that has loaded the same plug-ins."""
    holders = {
        part: (module.__name__, name)
        for module in (*loaded.helpers, *loaded.modules)
        for name, held in vars(module).items()
        if (part := definition_of(held)) and is_users(held.__module__)
    }

    class PartPickler(pickle.Pickler):
        def reducer_override(self, source: Any) -> Any:
            part = definition_of(source)
            if part in holders:
                return _variable, holders[part]
            if part and "<locals>" in source.__qualname__:
                raise InputError(
                    f"the {part.kind} {part.name} is made inside a function. Assign it to a"
                    " variable at the top of its file, so that the jobs can find it",
                    "plugins",
                )
            return NotImplemented

    buffer = io.BytesIO()
    PartPickler(buffer).dump(value)
    return buffer.getvalue()


def _variable(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)
