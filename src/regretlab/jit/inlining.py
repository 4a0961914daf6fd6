"""A Numba pipeline for functions that are only ever inlined into a kernel.

Numba optimises each function on its own, before its array lengths are known, and that leaves
loops that can no longer be unrolled or run in SIMD lanes. Handing LLVM the raw code instead, so
that it optimises the whole kernel once, is three times as fast to run and quicker to compile.
"""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numba
from numba.core import ir, types
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing import templates
from numba.extending import lower_builtin, register_model

from regretlab.jit.brevity import BriefLower
from regretlab.jit.keeping import KeptOnDisk
from regretlab.jit.libraries import RawLibrary
from regretlab.jit.shortcuts import SkippingManager


class RaisesRarely(BriefLower):
    """LLVM takes a check to fail half the time, and then finds what follows not worth SIMD."""

    def lower_inst(self, statement: Any) -> None:
        super().lower_inst(statement)
        if isinstance(statement, ir.Branch):
            ends = [self.blocks[label].terminator for label in statement.get_targets()]
            raises = [isinstance(end, ir.StaticRaise | ir.DynamicRaise) for end in ends]
            if any(raises):
                self.builder.block.terminator.set_weights([1 if r else 10**6 for r in raises])


def lowering_pass(lower: type) -> type:
    members = {"_name": f"regretlab_{lower.__name__}", "lowering_class": lower}
    register = register_pass(mutates_CFG=True, analysis_only=False)
    return register(type("Lowering", (NativeLowering,), members))


def new_token() -> Any:
    """There is no machine code to enter, so callers find an inlined function under a token."""
    return object().__sizeof__  # unique, and a built-in method as Numba demands


class Pipeline(Compiler):
    replaced: ClassVar[dict[type, type]] = {NativeLowering: lowering_pass(RaisesRarely)}
    """What runs in place of some of Numba's passes."""
    manager: ClassVar[type] = SkippingManager

    def define_pipelines(self) -> list[Any]:
        usual = DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager = self.manager(usual.pipeline_name)
        manager.passes = [(self.replaced.get(step, step), text) for step, text in usual.passes]
        manager.finalize()
        return [manager]


class InlineOnly(Pipeline):
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = RawLibrary(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        result.library.finalize()
        token = new_token()
        context.insert_user_function(token, result.fndesc, [result.library])
        return result._replace(entry_point=token)


def inlined(
    function: Any, pipeline: type = InlineOnly, boundscheck: bool = False, digest: str | None = None
) -> Any:
    """A dispatcher that only compiled code can call. As a decorator, it has Numba's semantics.

    What it compiles is kept on disk under the function's digest, which the caller may know already.
    """
    dispatcher = numba.jit(
        pipeline_class=pipeline,
        error_model="numpy",
        forceinline=True,
        boundscheck=boundscheck,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )(function)
    identity = (digest or function, pipeline.__name__, boundscheck)
    dispatcher._cache = KeptOnDisk(dispatcher, identity)
    return dispatcher


def call(context: Any, builder: Any, function: Any, kinds: Sequence[Any], args: Any) -> Any:
    """Emits a call to an inlined function, with arguments of these Numba types."""
    signature = types.Dispatcher(function).get_call_type(context.typing_context, tuple(kinds), {})
    return _call(context, builder, function, signature, args)


def _call(context: Any, builder: Any, function: Any, signature: Any, args: Any) -> Any:
    implementation = context.get_function(types.Dispatcher(function), signature)
    context.add_linking_libs(getattr(implementation, "libs", ()))
    return implementation(builder, args)


class Method(types.BoundFunction):
    """A method whose body is an inlined function."""


register_model(Method)(lambda manager, method: manager[method.this])


def method_type(owner: Any, name: str, choose: Callable[..., Any]) -> Method:
    """`choose` takes the Numba types of the arguments, and gives the function to run."""

    class Call(templates.AbstractTemplate):
        key = (owner, name, choose)

        def generic(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            args = (owner, *map(unliteral, args))
            keywords = {name: unliteral(kind) for name, kind in keywords.items()}
            callee: Any = types.Dispatcher(choose(*args, **keywords))
            return callee.get_call_type(self.context, args, keywords).as_method()

    @lower_builtin(Call.key, owner, VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, choose(*signature.args), signature, args)

    return Method(Call, owner)


def overload_of(callee: Any, signature: Any) -> Any:
    """The result of Numba's that a call of this method or function runs."""
    if not isinstance(callee, Method):
        return callee.dispatcher.overloads[signature.args]
    key: Any = callee.typing_key
    *_, choose = key
    kinds = (callee.this, *signature.args)
    return choose(*kinds).overloads[kinds]
