"""The program as one run of one method sees it: what its calls, fields and casts give."""

import re
from typing import TYPE_CHECKING, Final, final

from msgspec.structs import replace

from cpscan.analysis.conditions.method_run import Program
from cpscan.analysis.conditions.state import NOT_NULL, NOTHING, NULL, UNSURE, unknown_from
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
from cpscan.core import bytecode as op
from cpscan.core.classfile import FINAL, PRIVATE
from cpscan.core.columns import NONE
from cpscan.core.hashing import signature_of
from cpscan.core.jdk_methods import Role
from cpscan.core.links import Fault
from cpscan.core.resolution import resolve_field, resolve_method, select_method
from cpscan.core.summary import CONDITIONAL, FINDS_MEMBERS, MAY_BE_GUARDED, NEVER_RETURNS
from cpscan.core.uses import calls_role, sure_fault

if TYPE_CHECKING:
    from cpscan.analysis.conditions.evaluator import Evaluator

_CLASS_NAME: Final = re.compile(r"[a-z][\w$]*(?:\.[\w$]+)*\.[A-Z][\w$]*")
_RUN = signature_of("run", "()Ljava/lang/Object;")
_EXIT: Final = signature_of("exit", "(I)V")
_SCALA_NON_FATAL: Final = "scala/util/control/NonFatal$"
_ANY_THROWABLE: Final = ANYTHING.throws
_BOOLEANS = {"TRUE": 1, "FALSE": 0}


@final
class Frame(Program):
    def __init__(self, evaluator: "Evaluator", method: int, depth: int) -> None:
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
        return NOTHING if result is None else result

    def _field(self, use: Use) -> Value:
        if use.owner == "java/lang/Boolean":
            return _BOOLEANS.get(use.name, NOTHING)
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
            return NOTHING
        value, probed = self._evaluator.field(field, self._depth)
        inner = Frame(self._evaluator, self._method, self._depth - 1)
        value = inner.value_of(value) if self._depth > 0 or not isinstance(value, Use) else NOTHING
        self.probed = self.probed or inner.probed or (probed and value is not NOT_NULL)
        return UNSURE if value is NOTHING and (probed or inner.probed) else value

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
        if is_a_check or any(isinstance(x, Thrown) for x in use.arguments):
            return True
        return is_tried and self._looks_a_method_up(self._target(use, use.arguments))

    def _looks_a_method_up(self, method: int) -> bool:
        summary = self._summary
        if method == NONE or not summary.class_flags[summary.member_class[method]] & FINDS_MEMBERS:
            return False
        return calls_role(summary, method, Role.FIND_MEMBER)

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
        is_futile = takes_something and all(x is NOTHING for x in arguments) and not self._looks_a_method_up(method)
        if method == NONE or is_futile:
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
        # Asking whether a handler recovers runs code at a lesser depth, which therefore may not ask in its turn.
        for site in summary.sites_at(self._method, pc) if self._evaluator.has_depth(self._depth) else ():
            fault = sure_fault(self._linking.links, self._class, site)
            if fault != Fault.NONE:
                throwable = THROWABLE_OF_FAULT[fault]
                handler = self._evaluator.next_handler(self._method, pc, thrown(throwable))
                if handler and self._evaluator.recovers(self._method, handler, throwable):
                    self.probed = True
                    return thrown(throwable)
        return None

    def instance(self, name: str) -> Value:
        class_ = self._evaluator.class_named(name, self._class)
        return NOT_NULL if class_ is None else Instance(class_)

    def is_instance(self, value: Value, name: str) -> Value:
        value = self.value_of(value)
        if value is NULL:
            return 0
        known = self.as_thrown(value)
        return int(name in known.names) if isinstance(known, Thrown) else unknown_from(value)

    def as_thrown(self, value: Value) -> Thrown | Known:
        hierarchy = self._linking.hierarchy
        if isinstance(value, Instance) and not hierarchy.is_incomplete(value.class_):
            return Thrown(frozenset(map(self._table.name, hierarchy.ancestors_of(value.class_))))
        return value if isinstance(value, Thrown) else NOTHING
