# mypy: disable-error-code="attr-defined"
"""Writes the commonest statements in fewer of LLVM's instructions than Numba does.

LLVM would make the same of both, but each instruction is built, printed and parsed on the way.
"""

import functools
from typing import Any

from numba.core import ir, types
from numba.core.lowering import Lower


def struct_of(context: Any, builder: Any, kind: Any, **fields: Any) -> Any:
    """A value of one of Numba's types with these fields, and zero in the others."""
    model = context.data_model_manager[kind]
    struct = model.get_value_type()(None)
    for name, value in fields.items():
        place = model.get_field_position(name)
        if isinstance(value, list):
            for axis, word in enumerate(value):
                struct = builder.insert_value(struct, word, [place, axis])
        elif value is not None:
            struct = builder.insert_value(struct, value, place)
    return struct


@functools.cache
def _is_counted(models: Any, kind: Any) -> bool:
    """Whether a value of this type holds a reference that Numba counts."""
    return models[kind].contains_nrt_meminfo()


class BriefLower(Lower):
    def is_counted(self, kind: Any) -> bool:
        return _is_counted(self.context.data_model_manager, kind)

    def counted_part(self, kind: Any, value: Any) -> tuple[Any, Any]:
        if type(kind) is not types.Array:
            return kind, value
        model = self.context.data_model_manager[kind]
        return model.get_type("meminfo"), model.get(self.builder, value, "meminfo")

    def incref(self, kind: Any, value: Any) -> None:
        if self.is_counted(kind):
            super().incref(*self.counted_part(kind, value))

    def decref(self, kind: Any, value: Any) -> None:
        if self.is_counted(kind):
            super().decref(*self.counted_part(kind, value))

    def delvar(self, name: str) -> None:
        if self.is_counted(self.typeof(name)):
            super().delvar(name)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        # Its type says which function it is. Numba would add its address, which cannot be kept.
        if isinstance(kind, types.Dispatcher) and self.is_constant(statement.value):
            return self.context.get_dummy_value()
        return super().lower_assign(kind, statement)

    def is_constant(self, source: Any) -> bool:
        if getattr(source, "op", None) == "getattr":
            return isinstance(self.typeof(source.value.name), types.Module)
        return isinstance(source, ir.Global | ir.FreeVar)
