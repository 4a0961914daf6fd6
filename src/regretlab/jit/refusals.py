# mypy: disable-error-code="attr-defined"
"""Refuses, at its line, what a user's code does that compiled code cannot do as Python would."""

import dis
import operator
import re
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any, Literal

from numba.core import ir, types
from numba.core.errors import TypingError

from regretlab.core.fingerprint import code_objects
from regretlab.jit import arithmetic
from regretlab.jit.arrays import SequenceType
from regretlab.jit.independence import is_other_chance
from regretlab.jit.inference import function_of
from regretlab.jit.integers import wide
from regretlab.jit.kinds import CopyingType, ObjectType
from regretlab.jit.layout import ONLY_FROM_RNG, Slot
from regretlab.jit.messages import (
    KEEP_STATE,
    NOT_BOOLEAN,
    NOT_WHOLE,
    REFUSAL,
    reason_in,
    refusal_text,
)

_BY_OPCODE = {
    "STORE_GLOBAL": KEEP_STATE,
    "DELETE_GLOBAL": KEEP_STATE,
    "DELETE_FAST": "it has `del`",
    "PUSH_EXC_INFO": "it has `try` or `with`",
    "IMPORT_NAME": "it imports: move the import to the top of the file",
    "YIELD_VALUE": "it has a generator: write a loop, or a list in [ ]",
}
_NUMBERS = (types.float64, types.int64, types.boolean, types.complex128)


def refusal(file: str, line: int, reason: str) -> TypingError:
    """Numba wraps an error in pages about its callers, so the place is part of the text."""
    return TypingError(refusal_text(file, line, reason))


def _refuse(place: Any, reason: str) -> TypingError:
    return refusal(place.loc.filename, place.loc.line, reason)


def from_numba(error: Exception, code: CodeType) -> Exception:
    """Any failure to compile a user's function, as a refusal at the innermost line of theirs."""
    message = str(error)
    if REFUSAL.search(message):
        return error
    reason = reason_in(message) or type(error).__name__
    if re.search(r"setitem\(readonly|set attribute .* of type Module|setattr: \(Module", message):
        reason = KEEP_STATE
    place: Any = getattr(error, "loc", None)
    is_here = place is not None and place.filename == code.co_filename
    return refusal(code.co_filename, place.line if is_here else code.co_firstlineno, reason)


def check_bytecode(code: CodeType) -> None:
    for inner in code_objects(code):
        line = inner.co_firstlineno
        for step in dis.get_instructions(inner):
            line = getattr(step.positions, "lineno", None) or line
            if step.opname in _BY_OPCODE:
                raise refusal(code.co_filename, line, _BY_OPCODE[step.opname])
            if step.opname == "STORE_DEREF" and step.argval in code.co_freevars:
                raise refusal(code.co_filename, line, KEEP_STATE)


def statements(function: Any) -> Iterator[Any]:
    for label in sorted(function.blocks):
        yield from function.blocks[label].body


def check_names(function: Any) -> None:
    """Numba has `np.random` and `random`, but with a hidden state of its own."""
    known: dict[str, Any] = {}
    passed_on = _functions_passed_on(function)
    for assign in (one for one in statements(function) if isinstance(one, ir.Assign)):
        source = assign.value
        if _is(source, "make_function") and assign.target.name in passed_on:
            raise _refuse(assign, "it passes on a function made here: define that one outside")
        if isinstance(source, ir.Global | ir.FreeVar):
            value = source.value
        elif _is(source, "getattr") and isinstance(known.get(source.value.name), ModuleType):
            value = getattr(known[source.value.name], source.attr, None)
        else:
            continue
        known[assign.target.name] = value
        if is_other_chance(value):
            raise _refuse(assign, ONLY_FROM_RNG)


def _functions_passed_on(function: Any) -> set[str]:
    """Numba inlines a local function that is only called. Any other would escape these checks."""
    sources = [one.value for one in statements(function) if isinstance(one, ir.Assign)]
    calls = [source for source in sources if _is(source, "call")]
    used = [definition(function, variable) for call in calls for variable in call.list_vars()]
    return {
        one.target.name
        for one in statements(function)
        if isinstance(one, ir.Assign) and any(one.value is source for source in used)
    }


def _is(source: Any, *operations: str) -> bool:
    return isinstance(source, ir.Expr) and source.op in operations


def definition(function: Any, variable: Any) -> Any:
    """The expression that a variable was assigned from, if there is only one."""
    try:
        return function.get_definition(variable)
    except KeyError:
        return None


def is_numpys(state: Any, variable: Any) -> bool:
    """Whether it is certainly one of NumPy's numbers, such as an array's item, and not Python's."""
    source = definition(state.func_ir, variable)
    if _is(source, "getitem", "static_getitem"):
        return isinstance(state.typemap[source.value.name], types.Array)
    if _is(source, "pair_first"):  # the variable of a loop
        iterated = definition(state.func_ir, definition(state.func_ir, source.value).value)
        return _is(iterated, "getiter") and isinstance(
            state.typemap[iterated.value.name], types.Array
        )
    if _is(source, "call"):
        callee = state.typemap[source.func.name]
        is_method = isinstance(getattr(callee, "this", None), types.Array)
        return is_method or getattr(function_of(callee), "__module__", None) == "numpy"
    if _is(source, "binop"):
        return is_numpys(state, source.lhs) or is_numpys(state, source.rhs)
    return False


def _is_pythons(state: Any, variable: Any) -> bool:
    """Whether it is certainly one of Python's own numbers."""
    source = definition(state.func_ir, variable)
    if _is(source, "call"):
        return function_of(state.typemap[source.func.name]) in (int, float, bool, len)
    if _is(source, "binop"):
        return _is_pythons(state, source.lhs) and _is_pythons(state, source.rhs)
    return isinstance(source, ir.Const) or (_is(source, "unary") and source.fn is operator.not_)


def check_types(state: Any, by_user: bool) -> None:
    for statement in statements(state.func_ir):
        if isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            reason = _truncation(state, statement)
            if by_user and isinstance(statement, ir.SetAttr):
                reason = _attribute_problem(state, statement) or reason
            elif by_user:
                reason = reason or _index_problem(state, statement)
        elif by_user and isinstance(statement, ir.Assign):
            reason = _type_problem(state.typemap[statement.target.name])
            reason = reason or _expression_problem(state, statement.value)
        else:
            continue
        if reason:
            raise _refuse(statement, reason) if by_user else TypingError(reason, statement.loc)


def _number_in(kind: Any) -> Any:
    kind = kind.array if isinstance(kind, SequenceType) else kind
    return types.unliteral(getattr(kind, "dtype", kind))


def _truncation(state: Any, store: Any) -> str | None:
    """Numba would silently cut a number down to fit the place that it goes into."""
    target, value = state.typemap[store.target.name], _number_in(state.typemap[store.value.name])
    is_attribute = isinstance(store, ir.SetAttr)
    place = _number_in(state.calltypes[store].args[1] if is_attribute else target)
    if isinstance(place, types.Integer) and isinstance(value, types.Float):
        return NOT_WHOLE
    converts = isinstance(target, types.Array)  # as NumPy does too
    if place == types.boolean and value != types.boolean and not converts:
        return NOT_BOOLEAN
    return None


def assignment_in(cls: type) -> Literal["binds", "copies", "unknown"]:
    """What `self.name = array` does in this class."""
    if getattr(cls, "assignment_copies", False):
        return "copies"
    return "binds" if cls.__setattr__ is object.__setattr__ else "unknown"


def _attribute_problem(state: Any, store: Any) -> str | None:
    owner, value = state.typemap[store.target.name], state.typemap[store.value.name]
    if not isinstance(owner, ObjectType):
        return KEEP_STATE
    if isinstance(owner, CopyingType):
        return "it changes the round that it is shown"
    slot, name = owner.layout.fields.get(store.attr), f"self.{store.attr}"
    place = state.calltypes[store].args[1]
    if slot is None:
        return f"give {name} its first value in __init__"
    if not isinstance(slot, Slot):
        return f"{name} is an object or a function, which only __init__ can set"
    copies = assignment_in(owner.layout.cls) == "copies"
    if assignment_in(owner.layout.cls) == "unknown":
        return f"{owner.layout.cls.__name__} has a __setattr__ of its own"
    if slot.form == "huge":
        return f"{name} began as a whole number of more than 64 bits: make it a float"
    if not slot.shape:
        if isinstance(place, types.Integer) and isinstance(value, types.Float):
            return f"{name} began as a whole number, and gets a float: write 0.0, not 0"
        return None if arithmetic.is_number(value) else f"{name} began as a number, and changes"
    if is_written_back(state, store):
        return None
    if copies and isinstance(value, types.Array) and state.typingctx.can_convert(value, place):
        return None
    if copies:
        return f"write into {store.attr}, as in {store.attr}[:] = ..."
    if not slot.movable:
        return f"{name} is not yours to replace: write into it, as in {name}[:] = ..."
    if slot.form != "plain":
        is_new = slot.form == "tuple" and isinstance(value, types.Tuple | types.UniTuple)
        fits = value == place or (is_new and all(map(arithmetic.is_number, value)))
        return None if fits else f"{name} began as a {slot.form}: make it an array"
    if not isinstance(value, types.Array) or value.ndim != place.ndim:
        return f"{name} changes shape"
    if not value.mutable:
        return f"{name} would share a global or a tuple: assign a .copy()"
    if value.dtype != place.dtype and not isinstance(value.dtype, types.Float):
        return f"{name} began as an array of {place.dtype}, and this one holds {value.dtype}"
    return None


def is_written_back(state: Any, store: Any) -> bool:
    """Whether this is the second half of `self.w -= step`, which has already changed the array."""
    result = definition(state.func_ir, store.value)
    if not (_is(result, "inplace_binop") and store.value.is_temp):
        return False
    return isinstance(state.typemap[store.value.name], types.Array)


def index_of(access: Any) -> Any:
    """The variable between the brackets, or None for a constant without one."""
    return access.index if isinstance(access.index, ir.Var) else access.index_var


def _index_problem(state: Any, access: Any) -> str | None:
    container = access.value if isinstance(access, ir.Expr) else access.target
    if index_of(access) is None or not isinstance(state.typemap[container.name], types.Array):
        return None
    index = state.typemap[index_of(access).name]
    parts = list(index) if isinstance(index, types.BaseTuple) else [index]
    if any(isinstance(part, types.Boolean) for part in parts):
        return "NumPy takes True or False as a mask, not as 1 or 0: write int(...)"
    if any(isinstance(part, types.List) for part in parts):
        return "it indexes by a list: make that an array"
    moves_axes = any(part in (types.ellipsis, types.none) for part in parts)
    if moves_axes and any(isinstance(part, types.Array) for part in parts):
        return "it indexes by an array together with None or ..."
    return None


def _type_problem(kind: Any) -> str | None:
    if isinstance(kind, types.Set):
        return "it has a set, whose order would not be Python's"
    number = types.unliteral(kind.dtype if isinstance(kind, types.Array) else kind)
    if isinstance(number, types.Number) and number not in _NUMBERS:
        return f"it uses {number}, which rounds or wraps in its own way: use float, int or bool"
    return None


def _expression_problem(state: Any, source: Any) -> str | None:
    if _is(source, "getitem", "static_getitem"):
        return _index_problem(state, source)
    if _is(source, "binop", "inplace_binop"):
        return _operator_problem(state, source.fn, [source.lhs, source.rhs])
    if _is(source, "unary"):
        return _operator_problem(state, source.fn, [source.value])
    if _is(source, "getattr") and source.attr in ("sort", "fill"):
        return None if getattr(state.typemap[source.value.name], "mutable", True) else KEEP_STATE
    if _is(source, "call"):
        function = function_of(state.typemap[source.func.name])
        if function is round and len(source.args) + len(source.kws) > 1:
            return "round(x, digits) differs between Python's floats and NumPy's: use np.round"
        if source.vararg and function in (min, max, pow, divmod):
            return "it passes *arguments to a built-in function"
    return None


def _operator_problem(state: Any, function: Any, operands: list[Any]) -> str | None:
    kinds = [types.unliteral(state.typemap[operand.name]) for operand in operands]
    numbers = [_number_in(kind) for kind in kinds]
    if function in (operator.is_, operator.is_not) and types.none not in kinds:
        return "it has `is`, which compiled code allows only with None"
    function = arithmetic.WITHOUT_ASSIGNMENT.get(function, function)
    if wide not in kinds and all(number == types.boolean for number in numbers):
        if any(isinstance(kind, types.Array) for kind in kinds):
            is_ambiguous = function in (operator.sub, operator.neg)
        elif function is operator.invert:
            is_ambiguous = not is_numpys(state, operands[0])
        else:
            is_python = all(_is_pythons(state, operand) for operand in operands)
            is_ambiguous = function is operator.add and not is_python
        if is_ambiguous:
            return "Python and NumPy differ on this for True and False: write int(...), or `not`"
    return None
