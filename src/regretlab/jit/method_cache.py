# mypy: disable-error-code="attr-defined"
"""Keeps each inlined function on disk as LLVM's code, so that Numba sees it only once.

That is nearly all the work of compiling a kernel. A call that depends on the function's arguments,
such as a game's call of its learner, stays open and is bound when the function is loaded.
"""

import contextlib
import hashlib
import pickle
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite import binding as llvm
from numba.core import compiler, funcdesc, typing

from regretlab.jit.inlining import new_token
from regretlab.jit.kernel_cache import KernelCache, read_intact, write_whole
from regretlab.jit.libraries import RawLibrary, environments_of
from regretlab.jit.survey import Answers, Particular, Survey, answers_behind

_OPEN_CALL = "regretlab.open."
_OF_ONE_PROCESS = ("numba.dynamic.globals", ".numba.unresolved")
"""Globals that hold an address, or the name of a function in a recursion."""


class _Kept(NamedTuple):
    """A function's code, which is right for all arguments that give these answers."""

    answers: Answers
    returned: Any
    symbol: str
    bitcode: bytes
    environments: list[Any]


def _short_hash(*things: Any) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:20]


class MethodCache(KernelCache):
    """A folder for each function, signature and CPU, with a file for each set of answers."""

    def __init__(self, folder: Path, digest: str, function: Any) -> None:
        super().__init__(folder / "methods", digest)
        self.function = function
        self.loading: set[Any] = set()

    def _survey(self, signature: Any, context: Any) -> Survey:
        return Survey(self.function, signature, context.typing_context)

    def _load(self, signature: Any, context: Any) -> Any:
        if signature in self.loading:  # open calls from different games can form a ring
            return None
        self.loading.add(signature)
        try:
            return self._first_that_fits(signature, context)
        finally:
            self.loading.remove(signature)

    def _first_that_fits(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Particular, OSError, ImportError):  # of a module that it names
            folder = self._place(self._survey(signature, context).arguments, context)
            for payload in filter(None, map(read_intact, sorted(folder.glob("*.nbc")))):
                kept, survey = pickle.loads(payload), self._survey(signature, context)
                if survey.agrees(kept.answers):
                    return _bound(kept, survey, signature, context)
        return None

    def _save(self, signature: Any, result: Any) -> None:
        if not isinstance(result.library, RawLibrary):
            return  # Numba has ignored the pipeline, which the trial reports
        try:
            survey = self._survey(signature, result.target_context)
            answers = answers_behind(result, survey)
            returned = survey.known(result.signature.return_type)
        except Particular:
            return
        folder = self._place(survey.arguments, result.target_context)
        name = _short_hash(folder.name, answers)
        module = _with_open_calls(result.library, survey.callees)
        if any(one.name.startswith(_OF_ONE_PROCESS) for one in module.global_variables):
            return
        # Numba tells functions of one name apart by a count, which starts anew in each process.
        for function in module.functions:
            if function.name.startswith("_Z") and not function.is_declaration:
                function.name += f".{name}"
        symbol = f"{result.fndesc.mangled_name}.{name}"
        kept = _Kept(answers, returned, symbol, module.as_bitcode(), environments_of(module))
        write_whole(folder / f"{name}.nbc", pickle.dumps(kept))


def _with_open_calls(library: Any, callees: list[Any]) -> Any:
    """The library's code with all that it calls, except that these callees are only numbered."""
    module = library._final_module.clone()
    numbers = {callee.fndesc.mangled_name: number for number, callee in enumerate(callees)}
    for function in module.functions:
        if function.name in numbers:
            function.name = f"{_OPEN_CALL}{numbers[function.name]}"
    return library.with_callees(module, but=[callee.library for callee in callees])


def _bound(kept: _Kept, survey: Survey, signature: Any, context: Any) -> Any:
    """A result as if Numba had just compiled it, whose open calls go to the survey's callees."""
    module, symbol = llvm.parse_bitcode(kept.bitcode), f"{kept.symbol}.{_short_hash(*signature)}"
    module.get_function(kept.symbol).name = symbol
    for function in module.functions:
        if function.name.startswith(_OPEN_CALL):
            callee = survey.callees[int(function.name.removeprefix(_OPEN_CALL))]
            function.name = callee.fndesc.mangled_name
    libraries = [callee.library for callee in survey.callees]
    returned = survey.kind(kept.returned)
    description = funcdesc.ExternalFunctionDescriptor(symbol, returned, tuple(signature))
    description.inline = True
    return compiler.compile_result(
        typing_context=context.typing_context,
        target_context=context,
        entry_point=new_token(),
        signature=typing.signature(returned, *signature),
        objectmode=False,
        lifted=(),
        fndesc=description,
        library=RawLibrary.holding(module, context.codegen(), libraries),
        referenced_envs=kept.environments,  # which Numba finds by name while they live
    )
