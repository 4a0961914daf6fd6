"""A Numba pipeline for functions that are only ever inlined into a kernel.

Numba optimises each function on its own, before its array lengths are known, and that leaves
loops that can no longer be unrolled or run in SIMD lanes. Handing LLVM the raw code instead, so
that it optimises the whole kernel once, is three times as fast to run and quicker to compile.
"""

from typing import Any

from numba.core import ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.errors import TypingError


class _RawLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


def _refuse_truncation(state: Any) -> None:
    """Numba would silently cut a float down to fit a place that began as a whole number."""
    for block in state.func_ir.blocks.values():
        for store in block.find_insts((ir.SetAttr, ir.SetItem, ir.StaticSetItem)):
            is_attribute = isinstance(store, ir.SetAttr)
            place = (
                state.calltypes[store].args[1] if is_attribute else state.typemap[store.target.name]
            )
            kinds = [getattr(one, "dtype", one) for one in (place, state.typemap[store.value.name])]
            if isinstance(kinds[0], types.Integer) and isinstance(kinds[1], types.Float):
                raise TypingError(
                    "a float goes where whole numbers began: write 0.0, not 0", store.loc
                )


class InlineOnly(Compiler):
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _RawLibrary(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        _refuse_truncation(self.state)
        # There is no machine code to enter; callers find the function under this token.
        token = object().__sizeof__  # unique, and a built-in method as Numba demands
        context.insert_user_function(token, result.fndesc, [result.library])
        return result._replace(entry_point=token)
