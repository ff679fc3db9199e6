"""Carrying what is known through helpers, static initialisers and constructors."""

from functools import cached_property, lru_cache, partial, reduce

from msgspec.structs import replace

from cpscan.analysis.conditions.body import body_of
from cpscan.analysis.conditions.environment import Environment
from cpscan.analysis.conditions.frame import Frame
from cpscan.analysis.conditions.method_run import MethodRun
from cpscan.analysis.conditions.state import State, constant, join
from cpscan.analysis.conditions.values import (
    ANYTHING,
    Known,
    Outcome,
    Thrown,
    Use,
    Value,
    thrown,
)
from cpscan.analysis.linking import Linking
from cpscan.core.classfile import FINAL, GENERAL_CATCH_TYPES, PRIVATE, STATIC, VOLATILE, ClassFile, Handler, Member
from cpscan.core.summary import INITIALISER
from cpscan.core.uses import fields_written_from_outside, static_writers
from cpscan.formats.names import internal_name
from cpscan.model.errors import FormatError

# Helpers are followed this many calls deep. Beyond that nothing is known of a value, so either branch may run.
DEPTH = 8
_HANDLER_DEPTH = 3
_BODIES_KEPT = 64

_Fields = dict[str, Value]


class Evaluator:
    """Every answer depends on the launch and the question alone, not on what was asked before."""

    def __init__(self, linking: Linking) -> None:
        self.linking = linking
        self.environment = Environment(linking)
        self._table = linking.table
        self._summary = linking.summary
        self._outcomes: dict[object, tuple[Outcome, _Fields, int]] = {}  # with the depth that each took
        self._recoveries: dict[tuple[int, int, str], bool] = {}
        self._body_of = lru_cache(_BODIES_KEPT)(partial(body_of, linking.table))
        self._fields: dict[int, tuple[Member, list[int]]] = {}
        self._classes: dict[tuple[int, str], int | None] = {}  # by loader and name
        self._least_depth = DEPTH  # that was left, since the outermost unfinished call began

    def handlers_around(self, method: int, pc: int) -> list[Handler]:
        body = self._body_of(method)
        return body.handlers_around(pc) if body else []

    def next_handler(self, method: int, pc: int, throwable: Thrown, after: Handler | None = None) -> Handler | None:
        """The one that catches the throwable at this instruction, or else what the handler `after` throws."""
        for handler in self.handlers_around(method, after.handler_pc if after else pc):
            if handler.caught in throwable.names and (after is None or handler.number > after.number):
                return handler
        return None

    def class_named(self, name: str, user: int) -> int | None:
        """None unless the user's loader can load it."""
        key = int(self.linking.binding.loader_of(user)), name
        if key not in self._classes:
            class_ = self._table.find(self._table.loader_of(user), name)
            self._classes[key] = class_ if class_ is not None and self.linking.hierarchy.loads(class_) else None
        return self._classes[key]

    def run(self, method: int, depth: int, state: State, start: int = 0) -> tuple[MethodRun, Frame] | None:
        """None if the method has no code that can be followed."""
        frame = Frame(self, method, depth)
        try:
            if body := self._body_of(method):
                run = MethodRun(frame, self._summary.member_class[method], body)
                run.run(start, state)
                return run, frame
        except (IndexError, ValueError, FormatError):
            pass
        return None

    def recovers(self, method: int, handler: Handler, throwable: str) -> bool:
        """Whether the method may carry on once this handler has caught the throwable.

        A handler that names the error and throws another in its place counts: callers then see the other.
        """
        key = method, handler.handler_pc, throwable
        if key not in self._recoveries:
            error = thrown(throwable)
            outer = self._least_depth
            ran = self.run(method, _HANDLER_DEPTH, State({}, [error]), handler.handler_pc)
            self._least_depth = outer
            self._recoveries[key] = True
            if ran:
                run, frame = ran
                goes_on = bool(run.returns) or run.loops_back
                is_named = handler.caught not in GENERAL_CATCH_TYPES
                replaces = is_named and error not in run.throws and any(isinstance(x, Thrown) for x in run.throws)
                self._recoveries[key] = (goes_on or replaces) and not frame.tests_for_fatal_errors
        return self._recoveries[key]

    def has_depth(self, depth: int) -> bool:
        """Whether there is more left than a handler's run gets. An outcome that asks this needs that much."""
        self._least_depth = min(self._least_depth, max(depth - _HANDLER_DEPTH, 0))
        return depth > _HANDLER_DEPTH

    def call(self, method: int, arguments: tuple[Value, ...], depth: int) -> Outcome:
        return self._remembered(method, arguments, depth)[0]

    def _remembered(self, method: int, arguments: tuple[Value, ...], depth: int) -> tuple[Outcome, _Fields]:
        """An outcome that did not run out of depth holds at any depth that suffices for it."""
        if depth <= 0:
            self._least_depth = 0
            return ANYTHING, {}
        known = self._outcomes.get((method, arguments))
        if known is None or known[2] >= depth:
            known = self._outcomes.get((method, arguments, depth))
        if known is None:
            outer, self._least_depth = self._least_depth, depth
            known = *self._evaluate(method, arguments, depth), depth - self._least_depth
            self._outcomes[(method, arguments) if self._least_depth else (method, arguments, depth)] = known
            self._least_depth = outer
        self._least_depth = min(self._least_depth, depth - known[2])
        return known[0], known[1]

    def _evaluate(self, method: int, arguments: tuple[Value, ...], depth: int) -> tuple[Outcome, _Fields]:
        fields = self._fields_set_by(method)
        locals_: dict[int | str, Value] = dict(enumerate(arguments))
        locals_.update(fields.items())
        ran = self.run(method, depth - 1, State(locals_, []))
        if ran is None:
            return ANYTHING, {}
        run, frame = ran
        results = [frame.value_of(state.stack[0]) if state.stack else Known.NOTHING for state in run.returns]
        is_sure = all(state.is_sure for state in run.returns)
        named = {internal_name(x) for x in arguments if isinstance(x, str)} & frame.looked_up
        if len(named) == 1 and self._table.member(method).descriptor.endswith(")Ljava/lang/Class;"):
            return self._of_class_finder(method, named.pop(), results), {}
        value = reduce(join, results) if results else None
        if value in (Known.NOTHING, Known.NOT_NULL) and (frame.probed or not is_sure):
            value = Known.UNSURE
        for name in fields if run.returns else ():
            fields[name] = reduce(join, (state.locals.get(name, Known.NOTHING) for state in run.returns))
        outcome = Outcome(value, frozenset(run.throws), frame.probed, frozenset(frame.looked_up))
        if probes := run.fallbacks.left_to_callers:
            outcome = replace(outcome, if_absent=next(iter(probes)), is_found=all(probes.values()))
        return outcome, fields

    def _of_class_finder(self, method: int, name: str, results: list[Value]) -> Outcome:
        """A helper that asks a loader for the class that it is given the name of can return no other class, whatever
        its caches and fallbacks are."""
        outcome = self.environment.class_named(self._table.loader_of(self._summary.member_class[method]), name)
        if outcome.value is None and Known.NULL in results:
            return replace(outcome, value=Known.NULL, throws=frozenset())
        return replace(outcome, throws=ANYTHING.throws) if outcome.value is None else outcome

    def _fields_set_by(self, method: int) -> _Fields:
        """For an initialiser, the fields to follow, with the values that they start from."""
        flags = self._summary.member_flags[method]
        file = self._table.file(self._summary.member_class[method]) if flags & INITIALISER else None
        if file is None:
            return {}
        if flags & STATIC:
            return {field.name: _default(file, field) for field in file.fields if field.flags & STATIC}
        return {field.name: Known.NOTHING for field in file.fields if field.flags & (STATIC | FINAL) == FINAL}

    def field(self, field: int, depth: int) -> tuple[Value, bool]:
        """What a field holds once its class or object is initialised, and whether a probe bears on that."""
        if field not in self._fields:
            self._fields[field] = self._table.member(field), self._initialisers_of(field)
        member, initialisers = self._fields[field]
        file = self._table.file(self._summary.member_class[field])
        if file is None or not initialisers:
            is_constant = file is not None and "ConstantValue" in member.attributes
            return _default(file, member) if file and is_constant else Known.NOTHING, False
        ran = [self._remembered(initialiser, (), depth) for initialiser in initialisers]
        values = [fields.get(member.name, Known.NOTHING) for _, fields in ran]
        return reduce(join, values), any(outcome.probed for outcome, _ in ran)

    def field_after(self, constructor: int, arguments: tuple[Value, ...], name: str, depth: int) -> Value:
        """What a final field holds in the object that this call has made."""
        value = self._remembered(constructor, arguments, depth)[1].get(name, Known.NOTHING)
        return Known.NOTHING if isinstance(value, Use) else value

    def _initialisers_of(self, field: int) -> list[int]:
        """The methods that alone set the field. There are none if other code may set it too."""
        class_ = self._summary.member_class[field]
        flags = self._summary.member_flags[field]
        if not self.linking.binding.is_linked(class_) or not (flags & FINAL or self._is_set_once(class_, field)):
            return []
        return self._summary.members_with(class_, INITIALISER | STATIC, INITIALISER | (flags & STATIC))

    @cached_property
    def _written_from_outside(self) -> set[int]:
        return fields_written_from_outside(self.linking.links)

    def _is_set_once(self, class_: int, field: int) -> bool:
        """Whether a static field is written by its class's initialiser, and by no other code."""
        member = self._table.member(field)
        file = self._table.file(class_)
        if file is None or member.flags & (STATIC | VOLATILE) != STATIC:
            return False
        writers = {file.member(number).name for number in static_writers(file, member.name)}
        return writers == {"<clinit>"} and (bool(member.flags & PRIVATE) or field not in self._written_from_outside)


def _default(file: ClassFile, field: Member) -> Value:
    if "ConstantValue" in field.attributes:
        return constant(file, int.from_bytes(field.attributes["ConstantValue"]))
    return Known.NULL if field.descriptor[0] in "L[" else 0
