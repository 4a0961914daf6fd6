"""Pauses a kernel very often, and copies some of its slots at each pause.

It calls the kernel's own machine code by its address. So no game is compiled a second time, and no
number can differ from those of an ordinary run.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic
def _fails(typing_context: Any, address: Any, before: Any, limit: Any, after: Any) -> Any:
    """Calls `kernel(*before, limit, *after)`, and says whether that raised."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kinds = (*before, limit, *after)
        first, last = (cgutils.unpack_tuple(builder, given[place]) for place in (1, 3))
        shape = context.call_conv.get_function_type(types.boolean, kinds)
        kernel = builder.inttoptr(given[0], shape.as_pointer())
        values = [*first, given[2], *last]
        status, _ = context.call_conv.call_function(builder, kernel, types.boolean, kinds, values)
        return status.is_error

    return types.boolean(address, before, limit, after), generate


@numba.njit(nogil=True)
def _step(
    address: int, before: Any, after: Any, limits: Any, slots: Any, picked: Any, out: Any
) -> bool:
    for pause in range(len(limits)):
        if _fails(address, before, limits[pause], after):
            return False
        for i in range(len(picked)):
            for lane in range(out.shape[1]):
                out[i, lane, pause] = slots[picked[i], lane]
    return True


def stepper(kernel: Any, before: tuple[Any, ...], after: tuple[Any, ...]) -> Callable[..., bool]:
    """`step(before, after, limits, slots, picked, out)`, for arguments of the types of these.

    It calls `kernel(*before, limit, *after)` for each limit, and then fills a column of
    `out[slot, lane]`. It returns False if the kernel raised.
    """
    kinds = tuple(map(numba.typeof, (*before, 0, *after)))
    # A kernel gathers its last arguments in a tuple, which machine code receives one by one.
    [result] = [
        one for given, one in kernel.overloads.items() if (*given[:-1], *given[-1]) == kinds
    ]
    assert result.signature.return_type == types.boolean
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    assert address
    return lambda *given: _step(address, *given)
