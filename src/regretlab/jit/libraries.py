# mypy: disable-error-code="attr-defined"
"""LLVM's code of one inlined function, which is joined to its callees' only in the kernel.

Numba would copy each function into all that call it, level by level, and make machine code of each.
"""

from collections.abc import Collection, Iterable
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import lookup_environment


def environments_of(module: Any) -> list[Any]:
    """The Python objects that Numba's own functions need, as for the text of an exception."""
    found = (lookup_environment(one.name) for one in module.global_variables)
    return [one for one in found if one is not None and one.can_cache()]


def simplify(functions: Iterable[Any], codegen: Any) -> None:
    """Runs LLVM's passes for one function at a time. Numba would also run them on declarations."""
    for function in functions:
        if not function.is_declaration:
            manager, builder = codegen._function_pass_manager()
            manager.run(function, builder)


class RawLibrary(JITCodeLibrary):
    _shared_module: Any

    @classmethod
    def holding(cls, module: Any, codegen: Any, callees: list[Any]) -> "RawLibrary":
        """The library of a finished module, which calls into these other libraries."""
        library = cls(codegen, module.name)
        library._final_module, library._linking_libraries = module, callees
        library.finalize()
        return library

    def _optimize_functions(self, module: Any) -> None:
        simplify(module.functions, self.codegen)

    def finalize(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"  # so that it is dropped once it is inlined
        for callee in self._linking_libraries:
            self._reload_init.update(callee._reload_init)
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            self._shared_module = self.with_callees(self._final_module.clone())
        return self._shared_module

    def with_callees(self, module: Any, but: Collection[Any] = ()) -> Any:
        """Links into a copy of this library's module all that it calls, `but` for these."""
        found: dict[Any, None] = {}

        def visit(library: Any) -> None:
            if library not in found:
                for callee in library._linking_libraries if type(library) is RawLibrary else ():
                    visit(callee)
                found[library] = None

        for callee in self._linking_libraries:
            if callee not in but:
                visit(callee)
        # LLVM takes only what is already asked for, so each comes after all its callers.
        for one in reversed(found):
            code = one._final_module if type(one) is RawLibrary else one._get_module_for_linking()
            module.link_in(code, preserve=True)
        return module
