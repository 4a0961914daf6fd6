"""Lets a loop over lanes finish before an error leaves it, since an early exit rules out SIMD.

A lane that fails stops at once, and keeps its error. The first such error is raised after the loop.
"""

from typing import Any

from llvmlite import ir as llvm
from numba.core import analysis, cgutils, ir, types

from regretlab.jit.kinds import LanesType
from regretlab.jit.refusals import definition


def calls_in_lane_loops(function: Any, typemap: Any) -> tuple[dict[int, Any], set[int]]:
    """For each `games[lane].method(...)` in a loop over `lane`, by id, the variable of the method.

    Also the blocks that follow those loops.
    """
    calls, exits = {}, set()
    for loop in analysis.compute_cfg_from_blocks(function.blocks).loops().values():
        body = [one for label in loop.body for one in function.blocks[label].find_insts(ir.Assign)]
        if sum(getattr(one.value, "op", None) == "iternext" for one in body) != 1:
            continue  # not innermost
        assigned = {one.target.name for one in body}
        for assign in body:
            if getattr(assign.value, "op", None) != "call":
                continue
            method = definition(function, assign.value.func)
            lane: Any = getattr(method, "op", None) == "getattr" and definition(
                function, method.value
            )
            if (
                getattr(lane, "op", None) == "getitem"
                and isinstance(typemap[lane.value.name], LanesType)
                and lane.index.name in assigned
                and typemap[assign.target.name] == types.none
            ):
                calls[id(assign)] = assign.value.func
                exits |= loop.exits
    return calls, exits


class PendingErrors:
    """A status and its cause for each lane."""

    def __init__(self, builder: Any, lanes: int, status_type: Any, cause_type: Any) -> None:
        self.all_statuses = cgutils.alloca_once(builder, llvm.VectorType(status_type, lanes))
        self.causes = cgutils.alloca_once(builder, cause_type, size=lanes)
        with builder.goto_entry_block():  # where they have just been set to zero
            self.statuses = builder.bitcast(self.all_statuses, status_type.as_pointer())

    def keep(self, builder: Any, lane: Any, status: Any, cause: Any) -> None:
        builder.store(status, builder.gep(self.statuses, [lane], inbounds=True))
        builder.store(cause, builder.gep(self.causes, [lane], inbounds=True))

    def failures(self, builder: Any) -> Any:
        """A whole number with a bit for each lane, which is set if it has failed."""
        statuses = builder.load(self.all_statuses)
        have_failed = builder.icmp_unsigned("!=", statuses, statuses.type(None))
        return builder.bitcast(have_failed, llvm.IntType(statuses.type.count))

    def any(self, builder: Any) -> Any:
        return cgutils.is_not_null(builder, self.failures(builder))

    def first(self, builder: Any) -> tuple[Any, Any]:
        first = builder.cttz(self.failures(builder), cgutils.true_bit)
        status, cause = (builder.gep(array, [first]) for array in (self.statuses, self.causes))
        return builder.load(status), builder.load(cause)
