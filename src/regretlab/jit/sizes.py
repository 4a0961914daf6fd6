"""Keeps offsets and lengths out of Numba's types, so that one compiled method serves all sizes.

Most of compiling is Numba's work on each method. So a method reads where its attributes are, and
how long, from a table. The table is a constant of the kernel, and LLVM folds every such reading
away once the methods are inlined. Another dimension then costs only LLVM's share.
"""

from dataclasses import dataclass, replace
from typing import Any

from numba.core import cgutils

from regretlab.jit.layout import Layout, Slot, layouts_in, with_slots_changed

_word = cgutils.intp_t


def without_sizes(layout: Layout) -> Layout:
    """A copy in which every offset and every length is zero."""

    def emptied(_: str, slot: Slot) -> Slot:
        length = None if slot.length is None else 0
        return replace(slot, offset=0, shape=(0,) * len(slot.shape), length=length)

    return with_slots_changed(layout, emptied)


def _width(field: Any) -> int:
    return 1 + len(field.shape) if isinstance(field, Slot) else int(isinstance(field, Layout))


def table_of(layout: Layout, lanes: int) -> list[int]:
    """A section for each object, with the number of lanes and then words for each attribute.

    A slot has its offset and then its shape, or else just the `length` that it holds. An object has
    the distance to its own section.
    """
    layouts, starts, length = layouts_in(layout), {}, 0
    for one in layouts:
        starts[id(one.fields)] = length
        length += 1 + sum(map(_width, one.fields.values()))
    table = []
    for one in layouts:
        table.append(lanes)
        for field in one.fields.values():
            if isinstance(field, Slot):
                table += [field.offset, *field.shape] if field.length is None else [field.length]
            elif isinstance(field, Layout):
                table.append(starts[id(field.fields)] - starts[id(one.fields)])
    return table


def lanes_in(builder: Any, section: Any, is_alone: bool) -> Any:
    """Emits the reading of how many replicates lie side by side."""
    return _word(1) if is_alone else builder.load(section)


def first_word(layout: Layout, name: str) -> int:
    """Where an attribute's words begin in its object's section."""
    return 1 + sum(map(_width, list(layout.fields.values())[: list(layout.fields).index(name)]))


def words_of(builder: Any, section: Any, layout: Layout, name: str) -> list[Any]:
    """Emits the reading of one attribute's words from its object's `section` of the table."""
    first = first_word(layout, name)
    return [
        builder.load(builder.gep(section, [_word(first + i)], inbounds=True))
        for i in range(_width(layout.fields[name]))
    ]


@dataclass(frozen=True)
class Place:
    """A slot, with its offset and shape as LLVM's values."""

    slot: Slot
    offset: Any
    shape: list[Any]

    @classmethod
    def read(cls, builder: Any, section: Any, layout: Layout, name: str) -> "Place":
        slot = layout.fields[name]
        assert isinstance(slot, Slot)
        offset, *shape = words_of(builder, section, layout, name)
        return cls(slot, offset, shape)

    @classmethod
    def fixed(cls, slot: Slot) -> "Place":
        return cls(slot, _word(slot.offset), list(map(_word, slot.shape)))
