# mypy: disable-error-code="attr-defined"
"""Leaves out those of Numba's passes that have nothing to do in the function at hand.

Each would analyse the whole function anew, only to find that out.
"""

from typing import Any

from numba.core import ir, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager

from regretlab.core.fingerprint import code_objects


def _has_inner_function(state: Any) -> bool:
    return len(list(code_objects(state.func_id.code))) > 1


def _has_with(state: Any) -> bool:
    return any(any(block.find_insts(ir.EnterWith)) for block in state.func_ir.blocks.values())


def _has_array_expression(state: Any) -> bool:
    return any(
        getattr(assign.value, "op", None) in ("unary", "binop", "call")
        and isinstance(state.typemap[assign.target.name], types.Array)
        for block in state.func_ir.blocks.values()
        for assign in block.find_insts(ir.Assign)
    )


def _never(state: Any) -> bool:
    return False


_IS_NEEDED = {
    untyped_passes.WithLifting: _has_with,
    untyped_passes.InlineClosureLikes: _has_inner_function,
    untyped_passes.MakeFunctionToJitFunction: _has_inner_function,
    typed_passes.NopythonRewrites: _has_array_expression,
    # These serve only Numba's own decorators and hints, which regretlab's code does not use.
    untyped_passes.InlineInlinables: _never,
    untyped_passes.FindLiterallyCalls: _never,
    untyped_passes.LiteralUnroll: _never,
    typed_passes.DumpParforDiagnostics: _never,
}


class SkippingManager(PassManager):
    _ENFORCING = False  # or it would find all variables' lifetimes again after each pass

    def _runPass(self, index: int, step: Any, state: Any) -> None:  # noqa: N802
        is_needed = _IS_NEEDED.get(type(step))
        if is_needed is None or is_needed(state):
            super()._runPass(index, step, state)
