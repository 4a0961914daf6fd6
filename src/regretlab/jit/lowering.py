# mypy: disable-error-code="attr-defined"
"""The last step to LLVM: errors get the user's line, and a kernel settles its arrays as it ends.

A Numba function returns a status, which is 1 for any exception. A user's function returns a larger
one that holds its file and line, and the kernel's entry turns that into the exception's
`filename` and `lineno`.
"""

import itertools
from typing import Any

from llvmlite import ir as llvm
from numba.core import callconv, cgutils, ir, types

from regretlab.jit.arithmetic import is_number
from regretlab.jit.deferring import PendingErrors, calls_in_lane_loops
from regretlab.jit.inlining import RaisesRarely
from regretlab.jit.kinds import LanesType, base_of, sizes_of
from regretlab.jit.references import SLOT_BYTES, Replicate
from regretlab.jit.sizes import lanes_in

_LINE_BITS = 18
_status = llvm.IntType(32)
_file_numbers: dict[str, int] = {}


class OwnLower(RaisesRarely):
    """For regretlab's own functions. One that takes all the replicates is a kernel's loop."""

    def extract_function_arguments(self) -> None:
        super().extract_function_arguments()
        self.lanes: Any = None
        self.deferred: dict[int, Any] = {}
        self.after_lane_loops: set[int] = set()
        self.pending: Any = None
        for kind, value in zip(self.fndesc.argtypes, self.fnargs, strict=True):
            if isinstance(kind, LanesType):
                self.lanes, self.first_lane = kind, base_of(self.builder, value)
                self.lane_count = lanes_in(
                    self.builder, sizes_of(self.builder, value), kind.is_alone
                )
        if self.lanes and self.lanes.layout.positions and not self.lanes.is_alone:
            self.deferred, exits = calls_in_lane_loops(self.func_ir, self.fndesc.typemap)
            self.after_lane_loops = {id(self.blocks[label].body[0]) for label in exits}
            cause = callconv.excinfo_ptr_t
            self.pending = PendingErrors(self.builder, self.lanes.room, _status, cause)

    def lower_inst(self, statement: Any) -> None:
        builder = self.builder
        if id(statement) in self.after_lane_loops:
            with cgutils.if_unlikely(builder, self.pending.any(builder)):
                status, cause = self.pending.first(builder)
                builder.store(cause, self.call_conv._get_excinfo_argument(self.function))
                builder.ret(status)
        if isinstance(statement, ir.Return):
            self.settle()
            super().lower_inst(statement)
        elif id(statement) in self.deferred:
            self.lower_deferred(statement)
        else:
            for exit_builder, status, cause in self.lower_with_open_exits(statement):
                exit_builder.ret(self.failed(exit_builder, status, cause))

    def lower_with_open_exits(self, statement: Any) -> list[tuple[Any, Any, Any]]:
        """For each way that it can fail: a builder where Numba would return, and the error."""
        first, known = self.builder.block, len(self.function.blocks)
        earlier = len(first.instructions)
        super().lower_inst(statement)
        blocks, exits = [first, *self.function.blocks[known:]], []
        if self.touches_one_element(statement):
            # Unless told so, LLVM will not use SIMD on an access that comes after a check.
            for step in itertools.chain(
                first.instructions[earlier:], *(b.instructions for b in blocks[1:])
            ):
                if isinstance(step, llvm.GEPInstr):
                    step.inbounds = True
        for block in blocks:
            if isinstance(block.terminator, llvm.Ret):
                builder, status = llvm.IRBuilder(block), block.terminator.return_value
                builder.remove(block.terminator)
                cause = builder.load(self.call_conv._get_excinfo_argument(self.function))
                exits.append((builder, status, cause))
        return exits

    def touches_one_element(self, statement: Any) -> bool:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = self.fndesc.calltypes[statement].args[1]
            return isinstance(
                index.dtype if isinstance(index, types.UniTuple) else index, types.Integer
            )
        is_read = getattr(getattr(statement, "value", None), "op", "").endswith("getitem")
        return is_read and is_number(self.typeof(statement.target.name))

    def lower_deferred(self, statement: Any) -> None:
        builder, owner = self.builder, self.loadvar(self.deferred[id(statement)].name)
        bases = (base_of(builder, owner), self.first_lane)
        here, first = (builder.ptrtoint(base, cgutils.intp_t) for base in bases)
        lane = builder.sdiv(builder.sub(here, first), cgutils.intp_t(SLOT_BYTES))
        exits = self.lower_with_open_exits(statement)
        after = builder.append_basic_block()
        for exit_builder, status, cause in exits:
            self.pending.keep(exit_builder, lane, self.placed(exit_builder, status), cause)
            exit_builder.branch(after)
        builder.branch(after)
        builder.position_at_end(after)

    def settle(self) -> None:
        if movable := self.lanes and self.lanes.movable:
            with cgutils.for_range(self.builder, self.lane_count) as lane:
                base = self.builder.gep(self.first_lane, [lane.index])
                lanes = (self.lane_count, self.lanes.is_alone)
                Replicate(self.context, self.builder, base, *lanes).settle(movable)

    def placed(self, builder: Any, status: Any) -> Any:
        """The status, with the current line if that is the first of a user's that it passes."""
        return status

    def failed(self, builder: Any, status: Any, cause: Any) -> Any:
        """The status to return, when the current statement has failed with this one."""
        return self.placed(builder, status)


class EntryLower(OwnLower):
    """For a kernel's entry, which alone knows the user's files."""

    def failed(self, builder: Any, status: Any, cause: Any) -> Any:
        lanes = [kind for kind in self.fndesc.typemap.values() if isinstance(kind, LanesType)]
        files = sorted({file for kind in lanes for file, *_ in kind.layout.positions})
        if not files:
            return status
        builder.call(self.raiser(files, cause.type), [status, cause])
        return callconv.RETCODE_EXC

    def raiser(self, files: list[str], cause_type: Any) -> Any:
        """A function that raises the Python exception for a status and its cause."""
        name = f"{self.function.name}.raise"
        if name in self.module.globals:
            return self.module.globals[name]
        function = llvm.Function(
            self.module, llvm.FunctionType(_status, [_status, cause_type]), name
        )
        function.linkage = "internal"
        function.attributes.add("noinline")
        function.attributes.add("cold")
        builder, (status, cause) = llvm.IRBuilder(function.append_basic_block()), function.args
        python = self.context.get_python_api(builder)
        gil = python.gil_ensure()
        self.call_conv.raise_error(
            builder, python, self.call_conv._get_return_status(builder, status, cause)
        )
        locate = cgutils.get_or_insert_function(
            self.module,
            llvm.FunctionType(llvm.VoidType(), [cgutils.voidptr_t, _status]),
            "PyErr_SyntaxLocation",  # sets `filename` and `lineno` on any exception
        )
        number, line = builder.ashr(status, _status(_LINE_BITS)), _status(2**_LINE_BITS - 1)
        for file in files:
            with builder.if_then(builder.icmp_signed("==", number, _status(number_of(file)))):
                text = self.context.insert_const_string(self.module, file)
                builder.call(locate, [text, builder.and_(status, line)])
        python.gil_release(gil)
        builder.ret(callconv.RETCODE_EXC)
        return function


class UsersLower(OwnLower):
    def placed(self, builder: Any, status: Any) -> Any:
        here = _status(number_of(self.loc.filename) << _LINE_BITS | self.loc.line)
        has_no_place = builder.icmp_signed("==", status, callconv.RETCODE_USEREXC)
        return builder.select(has_no_place, here, status)


def number_of(file: str) -> int:
    """What stands for a user's file in a status, in this process."""
    return _file_numbers.setdefault(file, len(_file_numbers) + 1)
