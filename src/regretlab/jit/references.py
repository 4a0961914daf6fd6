"""Array attributes in compiled code, with Python's meaning for `self.w = ...`.

An array that is only changed in place is a view of its slots, with constant strides. One that the
user's code rebinds is a counted reference, as in Python, so old names, swaps and shared arrays all
behave. When a kernel ends, such arrays are settled: their values return to their own slots, and
their links record which of them are one array, so that the next call goes on where this one ended.
"""

import functools
from typing import Any

import numpy as np
from numba.core import cgutils, types

from regretlab.jit.arrays import OVERWRITE, copy_of, extents, overlap
from regretlab.jit.brevity import struct_of
from regretlab.jit.inlining import call, inlined
from regretlab.jit.layout import TANGLED, Slot
from regretlab.jit.sizes import Place

SLOT_BYTES = 8
_word = cgutils.intp_t
# The words after a movable array's values. `_DATA` is zero while the array is settled.
_LINK, _DATA, _OWNER, _STRIDES = range(4)


def number_type(slot: Slot) -> Any:
    return types.boolean if slot.boolean else getattr(types, slot.dtype)


def array_type(slot: Slot, is_alone: bool) -> Any:
    is_contiguous = is_alone and not (slot.boolean or slot.movable)
    return types.Array(number_type(slot), len(slot.shape), "C" if is_contiguous else "A")


@inlined
def _fill(target: Any, source: Any) -> None:
    for index in np.ndindex(target.shape):
        target[index] = source[index]


class Replicate:
    """Emits the code that reaches one replicate's slots, which start at `base`."""

    def __init__(self, context: Any, builder: Any, base: Any, lanes: Any, is_alone: bool) -> None:
        self.context, self.builder, self.base, self.lanes = context, builder, base, lanes
        self.is_alone, self.step = is_alone, builder.mul(lanes, _word(SLOT_BYTES))

    def pointer(self, offset: Any, kind: Any) -> Any:
        distance = self.builder.mul(offset, self.lanes)
        address = self.builder.gep(self.base, [distance], inbounds=True)
        return self.builder.bitcast(address, self.context.get_data_type(kind).as_pointer())

    def view(self, place: Place) -> Any:
        """The array in a slot's own place."""
        return self._array(place, self._own(place), self._strides(place))

    def get(self, place: Place, name: str) -> Any:
        if not place.slot.is_followed:
            return self.view(place)
        problem = f"self.{name} overlaps another attribute's array: assign a .copy() to it"
        self._raise_if(self._is_tangled(place), problem)
        array = self._current(place)
        self.context.nrt.incref(self.builder, array_type(place.slot, self.is_alone), array)
        return array

    def bind(self, place: Place, name: str, value: Any) -> None:
        builder, kind = self.builder, array_type(place.slot, self.is_alone)
        array = self.context.make_array(kind)(self.context, builder, value)
        problem = f"self.{name} changes shape"
        for axis, length in enumerate(place.shape):
            found = builder.extract_value(array.shape, axis)
            self._raise_if(builder.icmp_signed("!=", found, length), problem)
        if place.slot.at_home:
            fill = OVERWRITE.get(kind.ndim, _fill)
            call(self.context, builder, fill, [kind, kind], [self.view(place), value])
            return
        self.context.nrt.incref(builder, kind, value)
        self.context.nrt.decref(builder, kind, self._current(place))
        self._store(place, _DATA, builder.ptrtoint(array.data, _word))
        self._store(place, _OWNER, builder.ptrtoint(array.meminfo, _word))
        for axis in range(kind.ndim):
            self._store(place, _STRIDES + axis, builder.extract_value(array.strides, axis))

    def settle(self, movable: list[Slot]) -> None:
        """Leaves the slots as `flatten` would write them."""
        context, builder = self.context, self.builder
        places = list(map(Place.fixed, movable))
        kinds = [array_type(slot, self.is_alone) for slot in movable]
        arrays = list(map(self._current, places))
        links = self._links(places, arrays)
        # All are read before any is written, since after a swap each lies in the other's place.
        copies = [
            call(context, builder, copy_of, [kind], [array])
            for kind, array in zip(kinds, arrays, strict=True)
        ]
        for place, kind, array, copy, link in zip(
            places, kinds, arrays, copies, links, strict=True
        ):
            copied = kind.copy(layout="C")
            call(context, builder, _fill, [kind, copied], [self.view(place), copy])
            context.nrt.decref(builder, copied, copy)
            context.nrt.decref(builder, kind, array)
            self._store(place, _LINK, link)
            for word in range(_DATA, _STRIDES + kind.ndim):
                self._store(place, word, _word(0))

    def _links(self, movable: list[Place], arrays: list[Any]) -> list[Any]:
        """For each array, how far away the slots are of the first array that it shares."""
        context, builder = self.context, self.builder
        start = builder.ptrtoint(self.base, _word)
        fixed = (start, builder.add(start, builder.mul(movable[0].offset, self.step)))
        earlier: list[tuple[Place, Any, Any, Any]] = []
        links = []
        for place, value in zip(movable, arrays, strict=True):
            kind = array_type(place.slot, self.is_alone)
            array = context.make_array(kind)(context, builder, value)
            span, data = extents(context, builder, kind, value), builder.ptrtoint(array.data, _word)
            words = [data, *cgutils.unpack_tuple(builder, array.strides)]
            target = place.offset
            for other, other_span, other_words, other_target in reversed(earlier):
                is_same = cgutils.false_bit
                if other.slot.shape == place.slot.shape:
                    is_same = self._all_equal(words, other_words)
                shared = builder.select(is_same, other_target, _word(TANGLED))
                target = builder.select(overlap(builder, span, other_span), shared, target)
            offset = builder.sdiv(builder.sub(data, start), self.step)
            is_block = self._all_equal(words[1:], self._strides(place))
            shared = builder.select(is_block, offset, _word(TANGLED))
            target = builder.select(overlap(builder, span, fixed), shared, target)
            target = builder.select(self._is_tangled(place), _word(TANGLED), target)
            if place.slot.form == "tuple":  # it cannot change, so sharing makes no difference
                target = place.offset
            earlier.append((place, span, words, target))
            is_tangled = builder.icmp_signed("==", target, _word(TANGLED))
            links.append(builder.select(is_tangled, target, builder.sub(target, place.offset)))
        return links

    def _current(self, place: Place) -> Any:
        """A borrowed reference to the array that a movable attribute is bound to."""
        builder, own = self.builder, self._own(place)
        link = builder.select(self._is_tangled(place), _word(0), self._load(place, _LINK))
        linked = builder.add(builder.ptrtoint(own, _word), builder.mul(link, self.step))
        is_settled = cgutils.is_null(builder, self._load(place, _DATA))
        data = builder.select(is_settled, linked, self._load(place, _DATA))
        strides = [
            builder.select(is_settled, stride, self._load(place, _STRIDES + axis))
            for axis, stride in enumerate(self._strides(place))
        ]
        owner = builder.inttoptr(self._load(place, _OWNER), cgutils.voidptr_t)
        return self._array(place, builder.inttoptr(data, own.type), strides, owner)

    def _is_tangled(self, place: Place) -> Any:
        words = [self._load(place, _LINK), self._load(place, _DATA)]
        return self._all_equal(words, [_word(TANGLED), _word(0)])

    def _strides(self, place: Place) -> list[Any]:
        axes = range(len(place.shape))
        return [self._product([self.step, *place.shape[axis + 1 :]]) for axis in axes]

    def _product(self, factors: list[Any]) -> Any:
        return functools.reduce(self.builder.mul, factors)

    def _own(self, place: Place) -> Any:
        return self.pointer(place.offset, number_type(place.slot))

    def _after(self, place: Place, word: int) -> Any:
        """The address of one of the words that follow a movable array's values."""
        end = self.builder.add(place.offset, self._product(place.shape))
        return self.pointer(self.builder.add(end, _word(word)), types.int64)

    def _array(self, place: Place, data: Any, strides: list[Any], owner: Any = None) -> Any:
        return struct_of(
            self.context,
            self.builder,
            array_type(place.slot, self.is_alone),
            data=data,
            shape=place.shape,
            strides=strides,
            nitems=functools.reduce(
                functools.partial(self.builder.mul, flags=["nsw"]), place.shape
            ),
            itemsize=_word(1 if place.slot.boolean else SLOT_BYTES),
            meminfo=owner,
        )

    def _load(self, place: Place, word: int) -> Any:
        return self.builder.load(self._after(place, word))

    def _store(self, place: Place, word: int, value: Any) -> None:
        self.builder.store(value, self._after(place, word))

    def _all_equal(self, first: list[Any], second: list[Any]) -> Any:
        result = cgutils.true_bit
        for a, b in zip(first, second, strict=True):
            result = self.builder.and_(result, self.builder.icmp_signed("==", a, b))
        return result

    def _raise_if(self, condition: Any, problem: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.context.call_conv.return_user_exc(self.builder, ValueError, (problem,))
