"""Turns a failure in a user's code into one message that points at their own line."""

import inspect
import linecache
import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from regretlab.core.errors import InputError
from regretlab.core.fingerprint import is_users
from regretlab.core.parts import Definition


def written_by_user(definitions: Iterable[Definition]) -> list[Definition]:
    return [one for one in definitions if is_users(one.source.__module__)]


def place_of(definition: Definition) -> tuple[str, int]:
    source = definition.source
    functions = filter(inspect.isfunction, vars(source).values())
    code = getattr(next(functions, None) if inspect.isclass(source) else source, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (source.__module__, 1)


def _at(file: str, line: int, problem: str) -> str:
    return f"{file}, line {line}: {problem}\n    {linecache.getline(file, line).strip()}".rstrip()


@contextmanager
def blame(definitions: Iterable[Definition] = ()) -> Iterator[None]:
    """Failures that pass through a user's code, or that concern these parts of theirs."""
    suspects = written_by_user(definitions)
    try:
        yield
    except InputError as error:
        kinds = {"loss", "schedule"} if "loss" in error.key else {*error.key[:1]}
        named = [one for one in suspects if one.name in error.problem or one.kind in kinds]
        for definition in named or ([] if error.key else suspects):
            if ", line " not in error.problem:
                raise InputError(_at(*place_of(definition), error.problem), *error.key) from None
        raise
    except OSError as error:
        raise _located(error, []) or error from None
    except (Exception, SystemExit) as error:
        located = _located(error, suspects)
        if located is None:
            raise
        raise located from None


def _located(error: BaseException, suspects: list[Definition]) -> InputError | None:
    problem = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        return InputError(_at(error.filename, error.lineno or 1, f"SyntaxError: {error.msg}"))
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users(frame.f_globals.get("__name__")):
            return InputError(_at(frame.f_code.co_filename, line, problem))
    if not suspects:
        return None
    if type(error).__module__.startswith("numba"):
        return InputError(_from_compiler(str(error), suspects))
    return InputError(_at(*place_of(suspects[0]), problem))


def _from_compiler(message: str, suspects: list[Definition]) -> str:
    """Numba reports the innermost failure first, among pages about everything that called it."""
    message = re.sub(r"\x1b\[\d+m", "", message)
    noise = ("Failed in", "- Resolution", "During", "File ")
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    reason = next((line for line in lines if not line.startswith(noise)), "")
    if call := re.search(r">>> (.*)", message):
        reason = f"it cannot do {call[1]}" if reason.startswith("No implementation") else reason
    problem = f"this cannot be compiled ({reason[:160]}); see what docs/plugins.md allows"
    for found in re.finditer(r'During: .* at (.+) \((\d+)\)|File "(.+)", line (\d+)', message):
        file, line = (group for group in found.groups() if group)
        for own, _ in map(place_of, suspects):
            if own.endswith(file.lstrip("./")):
                return _at(own, int(line), problem)
    return _at(*place_of(suspects[0]), problem)
