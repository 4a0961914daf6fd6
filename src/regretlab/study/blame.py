"""Turns a failure in a user's code into one message that points at their own line."""

import difflib
import inspect
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

from regretlab.core.errors import InputError, at_line
from regretlab.core.packages import is_users
from regretlab.core.parts import Definition
from regretlab.jit.messages import CANNOT, REFUSAL, moment_of, reason_in


def written_by_user(definitions: Iterable[Definition]) -> list[Definition]:
    """Those that are neither regretlab's nor an installed library's."""
    return [one for one in definitions if is_users(one.source.__module__)]


def place_of(definition: Definition) -> tuple[str, int]:
    """The file and line of a function, or of a class's first method."""
    source = definition.source
    members = vars(source).values() if inspect.isclass(source) else [source]
    for member in members:
        if inspect.isfunction(member):
            return member.__code__.co_filename, member.__code__.co_firstlineno
    return source.__module__, 1


@contextmanager
def blame(definitions: Iterable[Definition] = ()) -> Iterator[None]:
    """Reports a failure at the user's line, if it passes through their code or concerns it.

    Args:
        definitions: The parts in use. One of the user's is blamed if no line of theirs is found.

    Example:
        with blame(cell.definitions()):
            cell.setting().validate()
    """
    suspects = written_by_user(definitions)
    try:
        yield
    except InputError as error:
        kinds = {"loss", "schedule", "environment"} if "loss" in error.key else {*error.key[:1]}
        named = [one for one in suspects if one.name in error.problem or one.kind in kinds]
        if not named and not error.key:
            named = suspects
        has_a_place = ", line " in error.problem
        if named and not has_a_place:
            raise InputError(at_line(*place_of(named[0]), error.problem), *error.key) from None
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
    when = f" ({moment_of(error)})" if moment_of(error) else ""
    if isinstance(error, SyntaxError) and error.filename:
        return InputError(at_line(error.filename, error.lineno or 1, f"SyntaxError: {error.msg}"))
    if type(error).__module__.startswith("numba"):
        # A refusal names its place, and Numba wraps it in pages about everything that called it.
        if found := REFUSAL.search(str(error)):
            return InputError(at_line(found[1], int(found[2]), f"{CANNOT} ({found[3]})"))
        problem = f"this cannot be compiled ({reason_in(str(error))})"
    elif hasattr(error, "print_file_and_line"):  # how compiled code marks its exceptions
        return InputError(at_line(vars(error)["filename"], vars(error)["lineno"], problem + when))
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users(frame.f_globals.get("__name__")):
            problem += when + _hint(error, frame)
            return InputError(at_line(frame.f_code.co_filename, line, problem))
    return InputError(at_line(*place_of(suspects[0]), problem + when)) if suspects else None


def _hint(error: BaseException, frame: FrameType) -> str:
    """The name that a misspelt one is nearest to, whatever its case."""
    if isinstance(error, AttributeError) and error.name:
        known = [name for name in dir(error.obj) if not name.startswith("_")]
    elif isinstance(error, NameError) and error.name:
        known = [*frame.f_locals, *frame.f_globals]
    else:
        return ""
    spellings = {name.lower(): name for name in known if name != error.name}
    nearest = difflib.get_close_matches(error.name.lower(), spellings, n=1)
    return f"; did you mean {spellings[nearest[0]]!r}?" if nearest else ""
