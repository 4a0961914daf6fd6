"""Lets LLVM see through a kernel's temporary arrays, so that small ones become registers.

Numba allocates in C and counts references atomically, and LLVM can look into neither. Here both
are plain code over malloc and free, which it removes when nothing keeps the array. No meaning
changes: an array that is kept is allocated as before. A kernel shares no array with other threads.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.typed_passes import NativeLowering

from regretlab.jit import registries
from regretlab.jit.inlining import Pipeline, lowering_pass
from regretlab.jit.libraries import environments_of, simplify
from regretlab.jit.lowering import EntryLower

_REPLACED = ("NRT_MemInfo_alloc_aligned", "NRT_incref", "NRT_decref")
_ALLOCATE, _INCREF, _DECREF = _REPLACED
_SMALL_FUNCTION = 30_000
"""In characters of LLVM's text."""
_USUAL, _FAR = 100, 1000
"""In instructions. With LLVM's usual limit, one unrolled 5 by 5 matrix hides all before it."""

# The header is Numba's MemInfo. It points to the data, so only apart can each be removed.
# Only a large request is checked for failure, so that a small array leaves no branch behind.
_RUNTIME = f"""
%header = type {{ i64, ptr, ptr, ptr, i64, ptr }} ; count, destructor, -, data, size, -
declare noalias ptr @malloc(i64)
declare void @free(ptr nocapture)
declare void @NRT_MemInfo_call_dtor(ptr)

define internal void @free_data(ptr %data, i64 %size, ptr %unused) {{
  call void @free(ptr %data)
  ret void
}}

define ptr @{_ALLOCATE}(i64 %size, i32 %alignment) {{
  %padded = or i64 %size, 1
  %data = call ptr @malloc(i64 %padded)
  %header = call nonnull ptr @malloc(i64 48)
  store i64 1, ptr %header
  %destructor = getelementptr inbounds %header, ptr %header, i32 0, i32 1
  store ptr @free_data, ptr %destructor
  %data_at = getelementptr inbounds %header, ptr %header, i32 0, i32 3
  store ptr %data, ptr %data_at
  %size_at = getelementptr inbounds %header, ptr %header, i32 0, i32 4
  store i64 %size, ptr %size_at
  %allocator = getelementptr inbounds %header, ptr %header, i32 0, i32 5
  store ptr null, ptr %allocator
  %is_large = icmp ugt i64 %size, 65536
  %is_null = icmp eq ptr %data, null
  %has_failed = and i1 %is_large, %is_null
  %result = select i1 %has_failed, ptr null, ptr %header
  ret ptr %result
}}

define void @{_INCREF}(ptr %header) {{
  %is_null = icmp eq ptr %header, null
  br i1 %is_null, label %done, label %count
count:
  %old = load i64, ptr %header
  %new = add i64 %old, 1
  store i64 %new, ptr %header
  br label %done
done:
  ret void
}}

define void @{_DECREF}(ptr %header) {{
  %is_null = icmp eq ptr %header, null
  br i1 %is_null, label %done, label %count
count:
  %old = load i64, ptr %header
  %new = sub i64 %old, 1
  store i64 %new, ptr %header
  %is_last = icmp eq i64 %new, 0
  br i1 %is_last, label %release, label %done
release:
  %destructor_at = getelementptr inbounds %header, ptr %header, i32 0, i32 1
  %destructor = load ptr, ptr %destructor_at
  %is_ours = icmp eq ptr %destructor, @free_data
  br i1 %is_ours, label %ours, label %numbas
ours:
  %data_at = getelementptr inbounds %header, ptr %header, i32 0, i32 3
  %data = load ptr, ptr %data_at
  call void @free(ptr %data)
  call void @free(ptr %header)
  br label %done
numbas:
  call void @NRT_MemInfo_call_dtor(ptr nocapture %header)
  br label %done
done:
  ret void
}}
"""


@contextmanager
def _looking_back(instructions: int) -> Iterator[None]:
    """How far LLVM searches for the store that a load reads. The option is the whole process's."""
    binding.set_option("", f"-memdep-block-scan-limit={instructions}")
    try:
        yield
    finally:
        binding.set_option("", f"-memdep-block-scan-limit={_USUAL}")


class _KernelLibrary(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        # LLVM would turn a copying loop into memcpy, through which it follows no number.
        for function in module.functions:
            if not function.is_declaration:
                set.add(function.attributes, '"no-builtin-memcpy"')  # llvmlite lacks this name
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        simplify(module.functions, self.codegen)

    def _optimize_final_module(self) -> None:
        module = self._final_module
        allocates = any(function.name == _ALLOCATE for function in module.functions)
        # Even counting on an array of slots, which does nothing, would rule out SIMD as a call.
        runtime = binding.parse_assembly(_RUNTIME)
        runtime.triple, runtime.data_layout = module.triple, module.data_layout
        module.link_in(runtime)
        for name in _REPLACED:
            module.get_function(name).linkage = "internal"
        if allocates:
            self.inline(filter(_is_small_helper, module.functions))
            self.inline(one for one in module.functions if one.name.startswith("NRT_"))
            # This round finds the shapes that broadcasting gives, and the next unrolls the loops.
            simplify(filter(_is_played, module.functions), self.codegen)
        with _looking_back(_FAR if allocates else _USUAL):
            super()._optimize_final_module()

    def inline(self, functions: Iterable[Any]) -> None:
        """Numba's own pass comes with this, and drops the counting that cancels."""
        for function in functions:
            if not function.is_declaration and "noinline" not in str(function):
                function.add_function_attribute("alwaysinline")
        manager, builder = self.codegen._module_pass_manager(opt=0)
        manager.run(self._final_module, builder)


def _is_played(function: Any) -> bool:
    """Whether it is the kernel's own code, and not the library's or the way in from Python."""
    is_linked_in = function.linkage == binding.Linkage.linkonce_odr
    return not (is_linked_in or function.name.startswith("_ZN7cpython"))


def _is_small_helper(function: Any) -> bool:
    is_linked_in = function.linkage == binding.Linkage.linkonce_odr
    return is_linked_in and function.name.startswith("_ZN") and len(str(function)) < _SMALL_FUNCTION


class KernelPipeline(Pipeline):
    """Numba's pipeline, for the function into which all of a kernel is inlined."""

    replaced = {NativeLowering: lowering_pass(EntryLower)}

    def __init__(self, typing_context: Any, context: Any, *others: Any) -> None:
        registries.load(context)
        super().__init__(typing_context, context, *others)

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        for environment in environments_of(result.library._final_module):
            result.codegen.set_env(environment.env_name, environment)
        return result
