"""Numba's pipeline, with the passes that give a user's code Python's meaning or refuse it."""

import warnings
from typing import Any

from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.errors import NumbaWarning
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from regretlab.jit import refusals, rewriting
from regretlab.jit.inference import Inference
from regretlab.jit.inlining import InlineOnly, lowering_pass
from regretlab.jit.lowering import OwnLower, UsersLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _Prepare(FunctionPass):
    _name = "regretlab_prepare"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        refusals.check_names(state.func_ir)
        rewriting.widen_constants(state.func_ir)
        rewriting.guard_unassigned(state.func_ir)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Infer(NopythonTypeInference):
    _name = "regretlab_infer"

    def run_pass(self, state: Any) -> bool:
        context = state.typingctx
        inference = state.typingctx = Inference(context, state.pipeline.by_user)
        try:
            super().run_pass(state)
        finally:
            state.typingctx = context
        refusals.check_types(state, inference.by_user)
        rewriting.Rewriter(state, inference).run()
        return True


class OwnPipeline(InlineOnly):
    """For regretlab's own code, which is written for Numba's arithmetic and needs no guards."""

    by_user = False
    replaced = {NopythonTypeInference: _Infer, NativeLowering: lowering_pass(OwnLower)}


class UsersPipeline(InlineOnly):
    by_user = True
    manager = PassManager  # a user's code may need any pass
    replaced = {NopythonTypeInference: _Infer, NativeLowering: lowering_pass(UsersLower)}

    def define_pipelines(self) -> list[Any]:
        [manager] = super().define_pipelines()
        manager.add_pass_after(_Prepare, InlineClosureLikes)
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        refusals.check_bytecode(function.__code__)
        try:
            # Its advice, such as to make an array contiguous for `@`, is not the user's to follow.
            with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                return super().compile_extra(function)
        except Exception as error:  # Numba reports what it cannot do in many ways
            raise refusals.from_numba(error, function.__code__) from error
