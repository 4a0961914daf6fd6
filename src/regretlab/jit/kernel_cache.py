"""Machine code on disk. Whatever is wrong with the folder or a file costs only a compilation."""

import contextlib
import hashlib
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from regretlab.jit import registries
from regretlab.jit.fallback import NOT_KEPT, say_once

_CHECKSUM_BYTES = 32


def read_intact(file: Path) -> bytes | None:
    """What `write_whole` wrote, or None if the file is missing or damaged."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return payload if checksum == hashlib.sha256(payload).digest() else None


def write_whole(file: Path, payload: bytes) -> None:
    """Another process sees all of the file or none of it."""
    scratch = file.parent / f"{uuid.uuid4().hex}.part"
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            scratch.write_bytes(hashlib.sha256(payload).digest() + payload)
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)


class KernelCache(NullCache):
    """One file for each kernel, signature and CPU, so that jobs share the folder without a lock."""

    def __init__(self, folder: Path, digest: str) -> None:
        self.folder, self.digest = folder, digest

    def _place(self, signature: Any, context: Any) -> Path:
        machine = context.codegen().magic_tuple()  # the platform, the CPU and its features
        variant = repr((machine, sys.implementation.cache_tag, str(signature)))
        name = f"{self.digest}-{machine[1]}-{hashlib.sha256(variant.encode()).hexdigest()[:12]}"
        return self.folder / name

    def _file(self, signature: Any, context: Any) -> Path:
        return Path(f"{self._place(signature, context)}.nbc")

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._load(signature, context)
        except Exception as error:  # a changed internal can fail in any way
            say_once(NOT_KEPT, error)
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            self._save(signature, result)
        except Exception as error:
            say_once(NOT_KEPT, error)

    def _load(self, signature: Any, context: Any) -> Any:
        payload = read_intact(self._file(signature, context))
        if payload is None:
            return None
        try:
            needed, parts = pickle.loads(payload)
        except (ImportError, AttributeError):  # it names a class that this process lacks
            return None
        rtsys.initialize(context)
        is_defined = context.codegen()._engine.is_symbol_defined
        if not all(is_defined(symbol) or llvm.address_of_symbol(symbol) for symbol in needed):
            registries.load(context)  # some of Numba's modules bring symbols of their own
        return CompileResult._rebuild(context, *parts)

    def _save(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals or result.lifted:
            return  # it holds addresses that mean nothing to another process
        module = result.library._final_module
        names = (
            one.name for one in (*module.functions, *module.global_variables) if one.is_declaration
        )
        needed = [name for name in names if not name.startswith("llvm.")]
        write_whole(self._file(signature, result.target_context), dumps((needed, result._reduce())))
