"""Lays a plain Python object out as a row of 8-byte slots, so that compiled code can run it."""

import math
import types
from dataclasses import dataclass
from typing import Any

import numpy as np

from regretlab.core.types import Array


@dataclass(frozen=True)
class Slot:
    """A number (empty shape) or an array of numbers."""

    offset: int
    shape: tuple[int, ...]
    dtype: str


@dataclass(frozen=True)
class Layout:
    """An object: its class, and where each attribute lives. Functions need no slot."""

    cls: type
    fields: dict[str, "Slot | Layout | types.FunctionType"]


def flatten(root: object) -> tuple[Layout, Array]:
    """The layout of an object and its slots. Attributes that share an object still share it."""
    chunks: list[Array] = []
    seen: dict[int, Slot | Layout] = {}

    def place(value: Any) -> Slot | Layout | types.FunctionType | None:
        if isinstance(value, types.FunctionType):
            return value
        if id(value) in seen:
            return seen[id(value)]
        if isinstance(value, int | float | np.generic | np.ndarray | list | tuple):
            numbers = np.asarray(value)
            if numbers.dtype.kind not in "biuf":
                return None
            dtype = "float64" if numbers.dtype.kind == "f" else "int64"
            slot = Slot(sum(map(len, chunks)), numbers.shape, dtype)
            chunks.append(numbers.astype(dtype).ravel().view(np.float64))
            if isinstance(value, np.ndarray | list):
                seen[id(value)] = slot
            return slot
        if not hasattr(value, "__dict__") or isinstance(value, type):
            return None
        layout = seen[id(value)] = Layout(type(value), {})
        for name, item in vars(value).items():
            if (field := place(item)) is not None:
                layout.fields[name] = field
        return layout

    layout = place(root)
    assert isinstance(layout, Layout)
    return layout, np.concatenate(chunks)


def read(layout: Layout, slots: Array) -> dict[str, Any]:
    """An object's attributes, from slots that hold one row for each replicate."""
    values: dict[str, Any] = {}
    for name, field in layout.fields.items():
        if isinstance(field, Layout):
            values[name] = read(field, slots)
        elif isinstance(field, Slot):
            block = slots[:, field.offset : field.offset + math.prod(field.shape)]
            values[name] = block.view(field.dtype).reshape(len(slots), *field.shape)
    return values
