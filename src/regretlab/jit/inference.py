# mypy: disable-error-code="attr-defined"
"""Types each operation as what will really run: its stand-in, or Numba's own on plain numbers."""

import contextlib
import functools
import operator
from typing import Any

from numba.core import types
from numba.core.errors import NumbaError, TypingError

from regretlab.jit import arithmetic, linalg, sampling
from regretlab.jit.arithmetic import StandIn
from regretlab.jit.arrays import SequenceType, of_collection, treats_sequence_as_array
from regretlab.jit.inlining import Method
from regretlab.jit.integers import wide
from regretlab.jit.messages import KEEP_STATE, NOT_BOOLEAN, NOT_WHOLE

_OPERATORS = "add sub mul truediv floordiv mod iadd isub imul itruediv neg lt le eq ne ge gt"
_ON_NUMBERS = {range, bool, *(getattr(operator, name) for name in _OPERATORS.split())}


def function_of(kind: Any) -> Any:
    """The Python function behind a Numba function type."""
    return kind.typing_key if isinstance(kind, types.Function) else kind


def plain(kind: Any) -> Any:
    """The type that Numba's own operations take in place of this one."""
    if isinstance(kind, SequenceType):
        return kind.frozen
    if isinstance(kind, types.Tuple | types.UniTuple) and wide in kind.types:
        return types.Tuple([types.unliteral(plain(item)) for item in kind])
    return types.int64 if kind is wide else kind


def takes_anything(callee: Any) -> bool:
    """Whether it is compiled from Python for each type of argument, wide numbers included."""
    is_method = isinstance(callee, Method) and not sampling.is_generator(callee.this)
    return is_method or isinstance(callee, types.Dispatcher)


def _is_basic(function: Any, kinds: Any) -> bool:
    """Whether Numba writes this operation out itself, the same way in whichever function."""
    if function in (operator.getitem, len) and kinds and isinstance(kinds[0], types.Array):
        kinds = [one.dtype if isinstance(one, types.UniTuple) else one for one in kinds[1:]]
    elif function not in _ON_NUMBERS:
        return False
    return all(isinstance(one, types.Integer | types.Float | types.Boolean) for one in kinds)


@functools.cache
def _basic_signature(context: Any, callee: Any, kinds: tuple[Any, ...]) -> Any:
    """Numba would try each of an operator's dozens of meanings, every time."""
    return context.resolve_function_type(callee, kinds, {})


def _check_in_place(function: Any, array: Any, operand: Any) -> None:
    """NumPy raises an error for each of these."""
    number = getattr(operand, "dtype", operand)
    if not array.mutable:
        raise TypingError(KEEP_STATE)
    if array.dtype == types.boolean and not isinstance(number, types.Boolean):
        raise TypingError(NOT_BOOLEAN)
    is_float = function is operator.itruediv or isinstance(number, types.Float)
    if is_float and arithmetic.is_whole(array.dtype):
        raise TypingError(NOT_WHOLE)


class Inference:
    """Numba's typing context, as type inference sees it."""

    def __init__(self, context: Any, by_user: bool) -> None:
        self.context, self.by_user = context, by_user

    def __getattr__(self, name: str) -> Any:
        return getattr(self.context, name)

    def stand_in(self, function: Any, kinds: tuple[Any, ...]) -> StandIn | None:
        """regretlab's own code keeps Numba's arithmetic, except on a user's wide number."""
        if not (self.by_user or wide in kinds):
            return None
        if function not in (operator.eq, operator.ne):  # anything else fails on None
            kinds = tuple(one.type if isinstance(one, types.Optional) else one for one in kinds)
        if len(kinds) == 1 and (chosen := of_collection(function, kinds[0])):
            return StandIn(
                chosen, (plain(kinds[0]) if isinstance(kinds[0], SequenceType) else kinds[0],)
            )
        if self.by_user and (chosen := linalg.stand_in(function, kinds)):
            return StandIn(chosen, tuple(kinds))
        return arithmetic.stand_in(function, tuple(kinds))

    def resolve_function_type(self, callee: Any, args: Any, keywords: Any) -> Any:
        try:
            return self._resolve_call(callee, args, dict(keywords))
        except Exception as error:
            if isinstance(error, NumbaError) or not self.by_user:
                raise
            raise TypingError(str(error)) from error  # which Numba gives the line of the call

    def _resolve_call(self, callee: Any, args: Any, keywords: dict[str, Any]) -> Any:
        function = function_of(callee)
        is_in_place = function in arithmetic.WITHOUT_ASSIGNMENT
        if self.by_user and is_in_place and isinstance(args[0], types.Array):
            _check_in_place(function, *args)
        if not keywords and (chosen := self.stand_in(function, args)):
            return types.Dispatcher(chosen.function).get_call_type(self.context, chosen.kinds, {})
        given = dict(enumerate(args)) | keywords
        kinds = {key: plain(kind) for key, kind in given.items()}
        if kinds == given and not keywords and _is_basic(function, args):
            return _basic_signature(self.context, callee, tuple(args))
        if kinds == given or takes_anything(callee):
            return self.context.resolve_function_type(callee, args, keywords)
        has_sequence = any(isinstance(kind, SequenceType) for kind in given.values())
        is_method = isinstance(callee, types.BoundFunction)
        if has_sequence and not (is_method or treats_sequence_as_array(function, tuple(args))):
            raise TypingError("a list or tuple attribute cannot do this: make it an array")

        def resolve(kinds: dict[Any, Any]) -> Any:
            positional = tuple(kinds[i] for i in range(len(args)))
            named = {name: kinds[name] for name in keywords}
            return self.context.resolve_function_type(callee, positional, named)

        # A wide number counts as a float wherever that leaves the result a float, as in `n**5 * x`.
        signature = resolve(kinds)
        for key in (key for key, kind in given.items() if kind is wide):
            if signature is None or function is operator.getitem:
                break
            result = signature.return_type
            if isinstance(getattr(result, "dtype", result), types.Float | types.Boolean):
                with contextlib.suppress(NumbaError):
                    as_float = resolve(kinds | {key: types.float64})
                    if as_float is not None and as_float.return_type == result:
                        signature, kinds = as_float, kinds | {key: types.float64}
        return signature

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if sampling.is_generator(owner) and sampling.is_replaced(name, self.by_user):
            return sampling.method(owner, name)
        if owner is wide:
            raise TypingError(f"a whole number has no `{name}` in compiled code")
        return self.context.resolve_getattr(owner, name)

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        if isinstance(value, SequenceType):
            return None
        return self.context.resolve_static_getitem(value, index)

    def resolve_static_setitem(self, target: Any, index: Any, value: Any) -> Any:
        if isinstance(target, SequenceType) or plain(value) != value:
            return None
        return self.context.resolve_static_setitem(target, index, value)

    def resolve_setitem(self, target: Any, index: Any, value: Any) -> Any:
        if isinstance(target, SequenceType):
            if target.form != "list" or target.array.ndim > 1 or not arithmetic.is_whole(index):
                raise TypingError(f"a {target.form} attribute cannot do this: make it an array")
            target = target.array
        if value is wide and isinstance(getattr(target, "dtype", None), types.Float):
            value = types.float64
        return self.context.resolve_setitem(target, plain(index), plain(value))
