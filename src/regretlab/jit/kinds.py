# mypy: disable-error-code="attr-defined"
"""Numba's types for a flattened object, and for the replicates that lie side by side."""

from types import FunctionType
from typing import Any

from numba.core import types
from numba.extending import models, register_model

from regretlab.core.fingerprint import fingerprint
from regretlab.jit import reach
from regretlab.jit.layout import Layout, layouts_in, slots_in
from regretlab.jit.sizes import without_sizes

_USUAL_ROOM = 32
"""Any number of lanes up to this shares one compilation."""


def _code_in(layout: Layout) -> list[Any]:
    """Its classes, and those functions in its attributes that reach a user's code."""
    layouts = layouts_in(layout)
    fields = [field for one in layouts for field in one.fields.values()]
    functions = [field for field in fields if isinstance(field, FunctionType)]
    return [*(one.cls for one in layouts), *(one for one in functions if reach.users_code([one]))]


class ObjectType(types.Type):
    """One replicate's object. Its `layout` has no sizes: see `sizes.py`.

    If it `is_alone`, with no other lane beside it, then its arrays are contiguous.
    Its value is the address of that replicate's first slot, and that of its section of sizes.
    Numba keeps one type to a name, so the name covers the `positions` of any user's code in it.
    It also tells its code from earlier code with that digest, which may have changed since.
    """

    def __init__(self, layout: Layout, is_alone: bool) -> None:
        self.layout, self.is_alone, code = layout, is_alone, _code_in(layout)
        self.positions = reach.positions(reach.users_code(code))
        digest = fingerprint(layout, is_alone, self.positions, list(map(id, code)))
        super().__init__(f"{layout.cls.__name__}.{digest}")


class LanesType(ObjectType):
    """All the replicates that run side by side. Indexing gives an `item`.

    A loop over them settles the `movable` slots as it ends, so the sizes of those count here.
    It has `room` for the errors of so many lanes.
    """

    def __init__(self, layout: Layout, lanes: int) -> None:
        super().__init__(without_sizes(layout), lanes == 1)
        self.item = ObjectType(self.layout, self.is_alone)
        self.room = max(lanes, _USUAL_ROOM)
        self.movable = [slot for slot in slots_in(layout) if slot.is_followed]
        self.name += f"[{fingerprint(self.movable, self.room)[:12]}]"


class CopyingType(ObjectType):
    """An object that gives a copy of each array that is read from it."""

    def __init__(self, original: ObjectType) -> None:
        super().__init__(original.layout, original.is_alone)
        self.name += ".copying"


@register_model(CopyingType)
@register_model(ObjectType)
@register_model(LanesType)
class _AddressesModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        members = [("base", types.CPointer(types.float64)), ("sizes", types.CPointer(types.intp))]
        super().__init__(manager, numba_type, members)


def base_of(builder: Any, value: Any) -> Any:
    """The address of the first slot, from a value of one of these types."""
    return builder.extract_value(value, 0)


def sizes_of(builder: Any, value: Any) -> Any:
    return builder.extract_value(value, 1)
