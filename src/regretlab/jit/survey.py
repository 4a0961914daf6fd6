# mypy: disable-error-code="attr-defined"
"""Finds what a compiled function knows of the objects that it is given, as questions and answers.

A game's loop knows that `games[lane].learn` takes no argument and returns nothing, and not which
learner that reaches. So its code serves any game that gives the same answers, once its calls are
bound to that game's methods. Whatever this module does not recognise makes a function `Particular`.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numba.core import ir, ir_utils, types

from regretlab.core.fingerprint import fingerprint, names_in
from regretlab.jit import objects
from regretlab.jit.inlining import Method, overload_of
from regretlab.jit.integers import WideType
from regretlab.jit.kinds import LanesType, ObjectType
from regretlab.jit.streams import StreamsType

_SIMPLE: tuple[type, ...] = (types.Number, types.Boolean, types.NoneType, WideType)
_SIMPLE += (types.NumPyRandomGeneratorType, StreamsType)
_LEAVE_NO_TRACE = {"isinstance", "hasattr"}
"""Numba puts their results in place of these calls."""


class Particular(Exception):
    """A function's code may depend on more than questions can tell."""


def _is_lasting(kind: Any) -> bool:
    """Whether this type's name says all about it, and the same in every process."""
    if isinstance(kind, types.Tuple | types.UniTuple):
        return all(map(_is_lasting, kind))
    return isinstance(kind.dtype if isinstance(kind, types.Array) else kind, _SIMPLE)


def _is_opaque(kind: Any) -> bool:
    """Whether it is an object or a function, which code can pass on without knowing its insides."""
    owner = kind.this if isinstance(kind, Method) else kind
    return isinstance(owner, ObjectType | types.Dispatcher)


class _Opaque(NamedTuple):
    """An opaque type, by the order in which a survey meets it, and what shows from outside."""

    number: int
    traits: tuple[Any, ...]


def _traits(kind: Any) -> tuple[Any, ...]:
    traits = type(kind).__name__, getattr(kind, "is_alone", None)
    if isinstance(kind, LanesType):
        return *traits, kind.room, bool(kind.layout.positions), fingerprint(kind.movable)
    return traits


class Survey:
    """Puts questions to the arguments of one function, and keeps what they lead to."""

    def __init__(self, function: Any, signature: Any, context: Any) -> None:
        self.function, self.context = function, context
        self.met: list[Any] = []
        self.callees: list[Any] = []
        self.arguments = tuple(map(self.described, signature))

    def described(self, kind: Any) -> Any:
        """The type as another process would know it."""
        if _is_lasting(kind):
            return kind
        if not _is_opaque(kind):
            raise Particular
        if kind not in self.met:
            self.met.append(kind)
        return _Opaque(self.met.index(kind), _traits(kind))

    def known(self, kind: Any) -> Any:
        """The same, for a type that the arguments or earlier answers must have led to."""
        if not (_is_lasting(kind) or kind in self.met):
            raise Particular
        return self.described(kind)

    def kind(self, described: Any) -> Any:
        return self.met[described.number] if isinstance(described, _Opaque) else described

    def agrees(self, answers: "Answers") -> bool:
        try:
            return all(question.put_to(self) == answer for question, answer in answers.items())
        except Exception:  # compiling the function itself will say what is wrong, if anything is
            return False


@dataclass(frozen=True)
class _Attribute:
    owner: _Opaque
    name: str

    def put_to(self, survey: Survey) -> Any:
        owner = survey.kind(self.owner)
        kind = survey.described(objects.member(owner, self.name))
        return kind, objects.placement(owner, self.name)


@dataclass(frozen=True)
class _Lane:
    lanes: _Opaque

    def put_to(self, survey: Survey) -> Any:
        return survey.described(survey.kind(self.lanes).item)


@dataclass(frozen=True)
class _Helper:
    """A function that the code names, as in `assign` or `Parent.method`."""

    names: tuple[str, ...]

    def found_by(self, function: Any) -> Any:
        first, *others = self.names
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        value = cells[first].cell_contents if first in cells else function.__globals__.get(first)
        for name in others:
            value = getattr(value, name, None)
        return value

    def put_to(self, survey: Survey) -> Any:
        return survey.described(types.Dispatcher(self.found_by(survey.function)))


@dataclass(frozen=True)
class _Call:
    callee: _Opaque
    arguments: tuple[Any, ...]

    def put_to(self, survey: Survey) -> Any:
        """This compiles the callee, or loads it."""
        callee, kinds = survey.kind(self.callee), tuple(map(survey.kind, self.arguments))
        signature = callee.get_call_type(survey.context, kinds, {})
        overload = overload_of(callee, signature)
        symbols = [one.fndesc.mangled_name for one in survey.callees]
        if overload.fndesc.mangled_name not in symbols:
            symbols.append(overload.fndesc.mangled_name)
            survey.callees.append(overload)
        kinds = tuple(map(survey.described, (signature.return_type, *signature.args)))
        return symbols.index(overload.fndesc.mangled_name), kinds


Answers = dict[_Attribute | _Lane | _Helper | _Call, Any]


def answers_behind(compiled: Any, survey: Survey) -> Answers:
    """All that went into this result of Numba's. The survey's `callees` are then its open calls."""
    if not survey.met:
        return {}
    if _LEAVE_NO_TRACE & {*names_in(survey.function.__code__)["global"]}:
        raise Particular
    reader, blocks = _Reader(compiled.type_annotation, survey), compiled.type_annotation.blocks
    for label in ir_utils.find_topo_order(blocks):
        for statement in blocks[label].body:
            reader.read(statement)
    if reader.stand_ins & set(survey.met):
        raise Particular
    return reader.answers


class _Reader:
    """Goes through a function's typed statements, and asks about each that has an opaque type."""

    def __init__(self, typed: Any, survey: Survey) -> None:
        self.typemap, self.calltypes, self.survey = typed.typemap, typed.calltypes, survey
        self.answers: Answers = {}
        self.names: dict[str, tuple[str, ...]] = {}
        # The function's own digest covers these two kinds of callee.
        self.helpers: set[Any] = set()
        self.stand_ins: set[Any] = set()

    def kind(self, variable: Any) -> Any:
        return self.typemap[variable.name]

    def known(self, variable: Any) -> Any:
        return self.survey.known(self.kind(variable))

    def ask(self, question: Any) -> Any:
        if question not in self.answers:
            self.answers[question] = question.put_to(self.survey)
        return self.answers[question]

    def read(self, statement: Any) -> None:
        source: Any = statement.value if isinstance(statement, ir.Assign) else None
        operation = source.op if isinstance(source, ir.Expr) else None
        if isinstance(source, ir.Global | ir.FreeVar):
            self.name(statement.target, (source.name,))
        elif operation == "getattr" and isinstance(self.kind(source.value), types.Module):
            self.name(statement.target, (*self.names.get(source.value.name, ("",)), source.attr))
        elif any(_is_opaque(self.kind(one)) for one in statement.list_vars()):
            self.read_opaque(statement, source, operation)

    def read_opaque(self, statement: Any, source: Any, operation: str | None) -> None:
        if isinstance(statement, ir.Del | ir.Return) or isinstance(source, ir.Arg):
            pass
        elif isinstance(statement, ir.SetAttr) and _is_lasting(self.kind(statement.value)):
            self.ask(_Attribute(self.known(statement.target), statement.attr))
        elif operation == "getattr":
            self.ask(_Attribute(self.known(source.value), source.attr))
        elif operation in ("getitem", "static_getitem") and self.is_lanes(source.value):
            self.ask(_Lane(self.known(source.value)))
        elif operation == "call":
            self.call(source)
        elif isinstance(source, ir.Var) or operation == "cast":
            if self.kind(source.value if operation else source) != self.kind(statement.target):
                raise Particular
        else:
            raise Particular

    def is_lanes(self, variable: Any) -> bool:
        return isinstance(self.kind(variable), LanesType)

    def name(self, variable: Any, names: tuple[str, ...]) -> None:
        self.names[variable.name], kind = names, self.kind(variable)
        if not isinstance(kind, types.Dispatcher):
            return
        if _Helper(names).found_by(self.survey.function) is kind.dispatcher:
            self.ask(_Helper(names))
            self.helpers.add(kind)
        else:
            self.stand_ins.add(kind)

    def call(self, call: Any) -> None:
        callee, signature = self.kind(call.func), self.calltypes[call]
        given = [self.kind(one) for one in call.list_vars() if one is not call.func]
        is_closed = not any(map(_is_opaque, (*given, signature.return_type)))
        if is_closed and callee in self.helpers | self.stand_ins:
            return
        if call.kws or call.vararg:
            raise Particular
        question = _Call(self.known(call.func), tuple(map(self.known, call.args)))
        number, _ = self.ask(question)
        if self.survey.callees[number] is not overload_of(callee, signature):
            raise Particular
