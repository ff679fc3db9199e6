"""Carrying what is known through helpers, static initialisers and constructors."""

import re
from functools import cached_property, lru_cache, partial, reduce
from typing import Final

from msgspec.structs import replace

from cpscan.analysis.conditions.body import body_of
from cpscan.analysis.conditions.environment import Environment
from cpscan.analysis.conditions.method_run import MethodRun, Program, State, constant, join, unknown_from
from cpscan.analysis.conditions.values import (
    ANYTHING,
    Instance,
    Known,
    Lambda,
    Outcome,
    Thrown,
    Use,
    Value,
    thrown,
)
from cpscan.analysis.failures.throwables import THROWABLE_OF_FAULT
from cpscan.analysis.linking import Linking
from cpscan.core import bytecode as op
from cpscan.core.classfile import FINAL, PRIVATE, STATIC, VOLATILE, ClassFile, Handler, Member
from cpscan.core.columns import NONE
from cpscan.core.hashing import signature_of
from cpscan.core.links import Fault
from cpscan.core.resolution import resolve_field, resolve_method, select_method
from cpscan.core.summary import CONDITIONAL, INITIALISER, MAY_BE_GUARDED, NEVER_RETURNS
from cpscan.core.uses import fields_written_from_outside, static_writers, sure_fault
from cpscan.formats.names import internal_name
from cpscan.model.errors import FormatError

# Helpers are followed this many calls deep. Beyond that nothing is known of a value, so either branch may run.
DEPTH = 8
_HANDLER_DEPTH = 3
_BODIES_KEPT = 64
_CLASS_NAME = re.compile(r"[a-z][\w$]*(?:\.[\w$]+)*\.[A-Z][\w$]*")
_RUN = signature_of("run", "()Ljava/lang/Object;")
_EXIT: Final = signature_of("exit", "(I)V")
_SCALA_NON_FATAL: Final = "scala/util/control/NonFatal$"
_ANY_THROWABLE: Final = ANYTHING.throws
_BOOLEANS = {"TRUE": 1, "FALSE": 0}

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
        self._handlers: dict[int, list[Handler]] = {}
        self._body_of = lru_cache(_BODIES_KEPT)(partial(body_of, linking.table))
        self._fields: dict[int, tuple[Member, list[int]]] = {}
        self._classes: dict[tuple[int, str], int | None] = {}  # by loader and name
        self._least_depth = DEPTH  # that was left, since the outermost unfinished call began

    def handlers_of(self, method: int) -> list[Handler]:
        if method not in self._handlers:
            body = self._body_of(method)
            self._handlers[method] = body.handlers if body else []
        return self._handlers[method]

    def class_named(self, name: str, user: int) -> int | None:
        """None unless the user's loader can load it."""
        key = int(self.linking.binding.loader_of(user)), name
        if key not in self._classes:
            class_ = self._table.find(self._table.loader_of(user), name)
            self._classes[key] = class_ if class_ is not None and self.linking.hierarchy.loads(class_) else None
        return self._classes[key]

    def run(self, method: int, depth: int, state: State, start: int = 0) -> "tuple[MethodRun, _Frame] | None":
        """None if the method has no code that can be followed."""
        frame = _Frame(self, method, depth)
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
                is_named = handler.caught not in ("java/lang/Throwable", "java/lang/Error")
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
        return Outcome(value, frozenset(run.throws), frame.probed, frozenset(frame.looked_up)), fields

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


class _Frame(Program):
    """The program as one run of one method sees it."""

    def __init__(self, evaluator: Evaluator, method: int, depth: int) -> None:
        self.probed = False
        self.looked_up: set[str] = set()
        self.tests_for_fatal_errors = False  # Scala's NonFatal, which lets every LinkageError through
        self._evaluator = evaluator
        self._linking = evaluator.linking
        self._summary = evaluator.linking.summary
        self._table = evaluator.linking.table
        self._method = method
        self._class = self._summary.member_class[method]
        self._depth = depth

    def value_of(self, value: Value) -> Value:
        if not isinstance(value, Use):
            return value
        if value.opcode in (op.GETSTATIC, op.GETFIELD):
            return self._field(value)
        result = self._outcome(value).value
        return Known.NOTHING if result is None else result

    def _field(self, use: Use) -> Value:
        if use.owner == "java/lang/Boolean":
            return _BOOLEANS.get(use.name, Known.NOTHING)
        owner = self._evaluator.class_named(use.owner, use.user)
        field = (
            NONE
            if owner is None
            else resolve_field(self._linking.hierarchy, owner, signature_of(use.name, use.descriptor))
        )
        receiver = use.arguments[0] if use.arguments else None
        if field != NONE and isinstance(receiver, Instance) and receiver.constructor:
            constructor = self._target(receiver.constructor, ())
            if constructor != NONE and self._summary.member_class[constructor] == self._summary.member_class[field]:
                return self._evaluator.field_after(constructor, receiver.constructor.arguments, use.name, self._depth)
        if field == NONE or (use.opcode == op.GETFIELD and use.descriptor != "Z"):
            return Known.NOTHING
        value, probed = self._evaluator.field(field, self._depth)
        inner = _Frame(self._evaluator, self._method, self._depth - 1)
        value = inner.value_of(value) if self._depth > 0 or not isinstance(value, Use) else Known.NOTHING
        self.probed = self.probed or inner.probed or (probed and value is not Known.NOT_NULL)
        return Known.UNSURE if value is Known.NOTHING and (probed or inner.probed) else value

    def effect_of(self, use: Use, is_tried: bool) -> Outcome:
        """Most calls are put off: they are taken to return or to throw, and are followed only for a branch."""
        if use.owner == _SCALA_NON_FATAL and any(isinstance(x, Thrown) for x in use.arguments):
            self.tests_for_fatal_errors = True
        if self._may_decide(use, is_tried):
            return self._outcome(use)
        method = self._target(use, use.arguments) if use.opcode == op.INVOKESTATIC else NONE
        never_returns = method != NONE and self._summary.member_flags[method] & NEVER_RETURNS
        if never_returns or (method != NONE and use.descriptor.endswith("V") and self._exits(method)):
            return Outcome(None, ANYTHING.throws)
        return Outcome(use, _ANY_THROWABLE)

    def _exits(self, method: int) -> bool:
        """Whether it is sure to call System.exit. The compiler puts a `return` after that all the same."""
        summary = self._summary
        for site in range(summary.first_site[method], summary.first_site[method + 1]):
            if summary.site_position[site] & (CONDITIONAL | MAY_BE_GUARDED):
                continue
            reference = summary.site_reference[site]
            if summary.reference_signature[reference] == _EXIT:
                return summary.type_name(summary.reference_type[reference]) in ("java/lang/System", "java/lang/Runtime")
        return False

    def _may_decide(self, use: Use, is_tried: bool) -> bool:
        """Whether it may be known if the call throws."""
        if use.owner.startswith("java/"):
            return use.owner.startswith(("java/lang/", "java/security/")) and "/StringBu" not in use.owner
        if use.name == "<init>":
            return False
        names = [x for x in use.arguments if isinstance(x, str) and "." in x and _CLASS_NAME.fullmatch(x)]
        if any(is_tried or self._evaluator.environment.is_absent(use.user, name) for name in names):
            return True
        is_a_check = is_tried and use.opcode == op.INVOKESTATIC and use.descriptor == "()V"
        return is_a_check or any(isinstance(x, Thrown) for x in use.arguments)

    def _outcome(self, use: Use) -> Outcome:
        outcome = self._called(use)
        self.probed = self.probed or outcome.probed
        self.looked_up |= outcome.looked_up
        return outcome

    def _called(self, use: Use) -> Outcome:
        if use.owner.startswith("java/") and not self._evaluator.environment.may_know(use):
            return Outcome(unknown_from(*use.arguments), ANYTHING.throws)
        arguments = [self.value_of(argument) for argument in use.arguments]
        if use.name == "doPrivileged" and arguments:
            return self._privileged(arguments[0])
        if use.owner.startswith("java/"):
            return self._evaluator.environment.outcome_of(use, arguments) or Outcome(
                unknown_from(*arguments), ANYTHING.throws
            )
        method = self._target(use, tuple(arguments))
        takes_something = use.opcode == op.INVOKESTATIC and arguments and "ClassLoader" not in use.descriptor
        if method == NONE or (takes_something and all(x is Known.NOTHING for x in arguments)):
            return Outcome(unknown_from(*arguments), ANYTHING.throws)
        return self._evaluator.call(method, tuple(arguments), self._depth)

    def _privileged(self, action: Value) -> Outcome:
        """AccessController runs the action, and wraps a checked exception."""
        outcome = ANYTHING
        if isinstance(action, Lambda):
            outcome = self._called(action.body)
        elif (
            isinstance(action, Instance)
            and (method := select_method(self._linking.hierarchy, action.class_, _RUN)) >= 0
        ):
            outcome = self._evaluator.call(method, (action,), self._depth)
        return replace(outcome, throws=ANYTHING.throws) if outcome.throws else outcome

    def _target(self, use: Use, arguments: tuple[Value, ...]) -> int:
        """The one method that the call can run, or NONE."""
        owner = self._evaluator.class_named(use.owner, use.user)
        if owner is None:
            return NONE
        signature = signature_of(use.name, use.descriptor)
        method = resolve_method(self._linking.hierarchy, owner, signature)
        if method == NONE or use.opcode in (op.INVOKESTATIC, op.INVOKESPECIAL):
            return method
        if self._summary.member_flags[method] & (PRIVATE | FINAL) or self._summary.class_flags[owner] & FINAL:
            return method
        if arguments and isinstance(arguments[0], Instance):
            return max(select_method(self._linking.hierarchy, arguments[0].class_, signature), NONE)
        return NONE

    def linking_throws(self, pc: int) -> Thrown | None:
        summary = self._summary
        handlers = [x for x in self._evaluator.handlers_of(self._method) if x.covers(pc)]
        # Asking whether a handler recovers runs code at a lesser depth, which therefore may not ask in its turn.
        for site in summary.sites_at(self._method, pc) if self._evaluator.has_depth(self._depth) else ():
            fault = sure_fault(self._linking.links, self._class, site)
            if fault != Fault.NONE:
                throwable = THROWABLE_OF_FAULT[fault]
                handler = next((x for x in handlers if x.caught in thrown(throwable).names), None)
                if handler and self._evaluator.recovers(self._method, handler, throwable):
                    self.probed = True
                    return thrown(throwable)
        return None

    def instance(self, name: str) -> Value:
        class_ = self._evaluator.class_named(name, self._class)
        return Known.NOT_NULL if class_ is None else Instance(class_)

    def is_instance(self, value: Value, name: str) -> Value:
        value = self.value_of(value)
        if value is Known.NULL:
            return 0
        known = self.as_thrown(value)
        return int(name in known.names) if isinstance(known, Thrown) else unknown_from(value)

    def as_thrown(self, value: Value) -> Thrown | Known:
        hierarchy = self._linking.hierarchy
        if isinstance(value, Instance) and not hierarchy.is_incomplete(value.class_):
            return Thrown(frozenset(map(self._table.name, hierarchy.ancestors_of(value.class_))))
        return value if isinstance(value, Thrown) else Known.NOTHING


def _default(file: ClassFile, field: Member) -> Value:
    if "ConstantValue" in field.attributes:
        return constant(file, int.from_bytes(field.attributes["ConstantValue"]))
    return Known.NULL if field.descriptor[0] in "L[" else 0
