"""One method, run on what is known: constants go through its flow graph, and a decided branch takes one way only."""

import operator
from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from cpscan.analysis.conditions.body import Body, slots_of
from cpscan.analysis.conditions.fallbacks import Fallbacks
from cpscan.analysis.conditions.state import NOT_NULL, NOTHING, NULL, UNSURE, State, constant, is_not_null, unknown_from
from cpscan.analysis.conditions.values import (
    Array,
    ClassObject,
    Instance,
    Known,
    Lambda,
    Outcome,
    Thrown,
    Use,
    Value,
)
from cpscan.core import bytecode as op
from cpscan.core.classfile import Handler, Tag

# In the order of their opcodes, from ifeq and from if_icmpeq
_COMPARISONS: list[Callable[[Any, Any], bool]] = [
    operator.eq,
    operator.ne,
    operator.lt,
    operator.ge,
    operator.gt,
    operator.le,
]
_ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    op.IADD: operator.add,
    op.ISUB: operator.sub,
    op.IAND: operator.and_,
    op.IOR: operator.or_,
    op.IXOR: operator.xor,
}
_HANDLE_OPCODES = {5: op.INVOKEVIRTUAL, 6: op.INVOKESTATIC, 7: op.INVOKESPECIAL, 9: op.INVOKEINTERFACE}
_LONGEST_ARRAY: Final = 8  # of parameter types, or of the parts of a version
_DEEPEST_USE: Final = 6
# No instruction throws these but a call, so a handler of them is not entered from elsewhere.
_ONLY_FROM_CALLS: Final = ("NotFoundException", "NoSuchMethodException", "NoSuchFieldException", "Error")


class Program:
    """What a run asks about everything outside its own method."""

    def value_of(self, value: Value) -> Value:
        """With a `Use` worked out."""
        raise NotImplementedError

    def effect_of(self, use: Use, is_tried: bool) -> Outcome:
        """Of making a call. Its value may be left as the `Use`."""
        raise NotImplementedError

    def linking_throws(self, pc: int) -> Thrown | None:
        """What the instruction is sure to throw, where a handler recovers from that."""
        raise NotImplementedError

    def instance(self, name: str) -> Value:
        raise NotImplementedError

    def is_instance(self, value: Value, name: str) -> Value:
        raise NotImplementedError

    def as_thrown(self, value: Value) -> Thrown | Known:
        raise NotImplementedError


@final
class MethodRun:
    """Raises IndexError or FormatError for code that the verifier would refuse."""

    def __init__(self, program: Program, class_: int, body: Body) -> None:
        self.live: Final[dict[int, bool]] = {}  # the uses of constants that may run, each with whether that is sure
        self.returns: Final[list[State]] = []  # with the result on top
        self.loops_back = False
        self.throws: Final[set[Thrown | Known]] = set()
        self.fallbacks: Final = Fallbacks(body)
        self._program: Final = program
        self._class: Final = class_
        self._body: Final = body
        self._file: Final = body.file
        self._code: Final = body.bytecode
        self._states: Final[dict[int, State]] = {}
        self._pending: Final[set[int]] = set()

    def run(self, start: int, state: State) -> None:
        """A run that starts in a handler is over as soon as it gets back to other code, or returns."""
        self._go_to(start, state)
        while self._pending and not (start and self.returns):
            pc: i64 = min(self._pending)
            if pc < start:
                self.loops_back = True
                return
            self._pending.remove(pc)
            if self.fallbacks.is_needless(pc):  # a call before the look-up has entered it
                del self._states[pc]
                continue
            state = self._states[pc].copy()
            while self._execute(pc, state):
                pc += op.instruction_length(self._code, pc)
                if self._body.is_join(pc):
                    self._go_to(pc, state)
                    break

    def _go_to(self, pc: int, state: State) -> None:
        if pc not in self._states:
            self._states[pc] = state.copy()
            self._pending.add(pc)
        elif self._states[pc].absorb(state):
            self._pending.add(pc)

    def _execute(self, pc: i64, state: State) -> bool:
        """Whether the next instruction follows."""
        opcode = op.general_form(self._code, pc)
        if (opcode == op.CHECKCAST or opcode == op.INSTANCEOF) and self._is_null(state.stack[-1]):
            state.stack[-1] = NULL if opcode == op.CHECKCAST else 0
            return True  # its class is not resolved
        if op.transfers_control(opcode):
            self._transfer(pc, opcode, state)
            return False
        if op.uses_constant(opcode):
            self.live[pc] = state.is_sure or self.live.get(pc, False)
            if self._body.catches_errors(pc) and (error := self._program.linking_throws(pc)):
                self._throw(pc, error, state)
                return False
            return self._use_constant(pc, opcode, op.pool_index(self._code, pc), state)
        if op.IALOAD <= opcode <= op.SALOAD or op.IASTORE <= opcode <= op.SASTORE or op.IDIV <= opcode <= op.LREM:
            self._may_fault(pc, state)
        self._compute(pc, opcode, state)
        return True

    def _is_null(self, value: Value) -> bool:
        is_static = isinstance(value, Use) and value.opcode in (op.GETSTATIC, op.INVOKESTATIC) and not value.arguments
        return (self._program.value_of(value) if is_static else value) is NULL

    # Values

    def _compute(self, pc: i64, opcode: i64, state: State) -> None:
        stack = state.stack
        if op.ILOAD <= opcode <= op.ALOAD:
            value = state.locals.get(op.local_index(self._code, pc), NOTHING)
            state.push(value, 2 if opcode in (op.LLOAD, op.DLOAD) else 1)
        elif op.ISTORE <= opcode <= op.ASTORE:
            state.locals[op.local_index(self._code, pc)] = state.pop(2 if opcode in (op.LSTORE, op.DSTORE) else 1)[0]
        elif opcode == op.IINC:
            state.locals[op.local_index(self._code, pc)] = NOTHING
        elif op.DUP <= opcode <= op.DUP2_X2:
            moved = state.pop(op.slots_copied(opcode) + op.slots_skipped(opcode))
            stack += moved[op.slots_skipped(opcode) :] + moved
        elif opcode == op.SWAP:
            stack += reversed(state.pop(2))
        elif opcode == op.AALOAD:
            array, index = map(self._program.value_of, state.pop(2))
            is_known = isinstance(array, Array) and isinstance(index, int) and 0 <= index < len(array.elements)
            stack.append(array.elements[index] if is_known else unknown_from(array))  # type: ignore[union-attr,index]
        elif opcode == op.AASTORE:
            self._store_element(state)
        else:
            result = self._result(pc, opcode, state.pop(op.POPPED[opcode]))
            state.push(result, op.PUSHED[opcode])

    def _result(self, pc: i64, opcode: i64, operands: list[Value]) -> Value:
        if opcode == op.ACONST_NULL:
            return NULL
        if op.ICONST_M1 <= opcode <= op.ICONST_5:
            return opcode - op.ICONST_0
        if opcode in (op.BIPUSH, op.SIPUSH):
            return int.from_bytes(self._code[pc + 1 : pc + op.instruction_length(self._code, pc)], signed=True)
        if opcode == op.ARRAYLENGTH and isinstance(array := self._program.value_of(operands[0]), Array):
            return len(array.elements)
        if opcode in _ARITHMETIC or op.LCMP <= opcode <= op.DCMPG:
            left, right = (self._program.value_of(x) for x in (operands[0], operands[len(operands) // 2]))
            if opcode in _ARITHMETIC and isinstance(left, int) and isinstance(right, int):
                return (_ARITHMETIC[opcode](left, right) + 2**31) % 2**32 - 2**31
            if opcode not in _ARITHMETIC and isinstance(left, int | float) and isinstance(right, int | float):
                return -1 if left < right else int(left > right)
            return unknown_from(left, right)
        return unknown_from(*operands)

    def _store_element(self, state: State) -> None:
        """An array is followed only while it is filled in, as in `new Class[] { a, b }`."""
        array, index, element = state.pop(3)
        if not isinstance(array, Array):
            return
        if state.stack and state.stack[-1] is array and isinstance(index, int) and 0 <= index < len(array.elements):
            element = NOT_NULL if isinstance(element, Array) else element  # nesting makes comparison exponential
            state.stack[-1] = Array((*array.elements[:index], element, *array.elements[index + 1 :]))
        else:
            state.locals |= {slot: NOT_NULL for slot, value in state.locals.items() if value == array}

    def _use_constant(self, pc: i64, opcode: i64, index: i64, state: State) -> bool:
        file = self._file
        if op.GETSTATIC <= opcode <= op.INVOKEINTERFACE:
            return self._use_member(pc, opcode, index, state)
        if opcode == op.INVOKEDYNAMIC:
            self._make_call_site(pc, index, state)
        elif opcode == op.NEW:
            self._may_throw(pc, state)
            state.stack.append(self._program.instance(file.class_name(index)))
        elif opcode == op.INSTANCEOF:
            state.stack.append(self._program.is_instance(state.pop()[0], file.class_name(index)))
        elif opcode == op.CHECKCAST:
            self._may_fault(pc, state)
        elif opcode in (op.ANEWARRAY, op.MULTIANEWARRAY):
            length = state.pop(1 if opcode == op.ANEWARRAY else self._code[pc + 3])[0]
            is_short = opcode == op.ANEWARRAY and isinstance(length, int) and 0 <= length <= _LONGEST_ARRAY
            state.stack.append(Array((NOTHING,) * length) if is_short else NOT_NULL)  # type: ignore[operator]
        else:
            state.push(constant(file, index), 2 if opcode == op.LDC2_W else 1)
        return True

    def _make_call_site(self, pc: int, index: int, state: State) -> None:
        file = self._file
        parameter_slots, result_slots = slots_of(file.name_and_type(index)[1])
        captured = state.pop(parameter_slots)
        self._may_throw(pc, state)
        result: Value = NOTHING
        entry = file.bootstrap_methods()[file.u2(file.offset(index) + 1)]
        if file.u2(entry + 2) >= 3 and file.tag(handle := file.u2(entry + 6)) == Tag.METHOD_HANDLE:
            opcode = _HANDLE_OPCODES.get(file.data[file.offset(handle) + 1])
            if opcode:
                owner, name, descriptor = file.member_ref(file.u2(file.offset(handle) + 2))
                result = Lambda(self._use(opcode, owner, name, descriptor, captured))
        state.push(result, result_slots)

    def _use(self, opcode: int, owner: str, name: str, descriptor: str, arguments: list[Value]) -> Use:
        nesting = 0
        for position, argument in enumerate(arguments):
            if isinstance(argument, Use) and argument.nesting >= _DEEPEST_USE:
                arguments[position] = NOTHING
            elif isinstance(argument, Use):
                nesting = max(nesting, argument.nesting)
        return Use(self._class, opcode, owner, name, descriptor, tuple(arguments), nesting + 1)

    def _use_member(self, pc: i64, opcode: i64, index: i64, state: State) -> bool:
        owner, name, descriptor = self._file.member_ref(index)
        parameter_slots, result_slots = slots_of(descriptor)
        has_receiver = opcode not in (op.GETSTATIC, op.PUTSTATIC, op.INVOKESTATIC)
        is_followed = opcode <= op.PUTFIELD and name in state.locals and owner == self._body.class_name
        if opcode in (op.PUTSTATIC, op.PUTFIELD):
            value = state.pop(result_slots)[0]
            state.pop(int(has_receiver))
            if is_followed:
                state.locals[name] = value
            return True
        use = self._use(opcode, owner, name, descriptor, state.pop(parameter_slots + int(has_receiver)))
        if name == "<init>":
            _remember_constructor(use, state)
        result: Value | None = use
        if opcode == op.GETSTATIC and is_followed:
            result = state.locals[name]
        elif opcode == op.GETFIELD:
            self._may_fault(pc, state)
        elif opcode == op.GETSTATIC and owner != self._body.class_name and not owner.startswith("java/"):
            self._may_throw(pc, state)
        elif opcode != op.GETSTATIC:
            outcome = self._program.effect_of(use, self._body.is_tried(pc))
            if outcome.if_absent is not None:
                self.fallbacks.note_probe(pc, outcome.if_absent, outcome.is_found, is_direct=owner.startswith("java/"))
            for throwable in outcome.throws:
                self._throw(pc, throwable, state)
            result = outcome.value
        if isinstance(result, Use) and not _may_tell(result):
            result = NOTHING
        if result is not None:
            state.push(result, result_slots)
        return result is not None

    def _enter_on_anything(self, handler: Handler, state: State) -> None:
        if not self.fallbacks.is_needless(handler.handler_pc):
            self._go_to(handler.handler_pc, State(state.locals, [NOT_NULL], state.is_sure))

    # Control

    def _transfer(self, pc: i64, opcode: i64, state: State) -> None:
        code = self._code
        targets = [op.jump_target(code, pc, number) for number in range(op.jump_count(code, pc))]
        following = pc + op.instruction_length(code, pc)
        if op.is_return(opcode):
            state.stack = state.pop(1 if opcode == op.ARETURN else op.POPPED[opcode])
            self.returns.append(state)
        elif opcode == op.ATHROW:
            self._throw(pc, self._program.as_thrown(state.pop()[0]), state)
        elif opcode in (op.JSR, op.JSR_W):
            # An old compiler's `finally`. It is taken to come back, with nothing known of the locals.
            self._go_to(targets[0], State(state.locals, [*state.stack, NOTHING], state.is_sure))
            self._go_to(following, State({}, state.stack, state.is_sure))
        elif op.is_switch(opcode):
            key = self._decisive(state, 1)[0]
            cases = [number for number in range(1, len(targets)) if op.case_key(code, pc, number) == key]
            targets = [targets[cases[0] if cases else 0]] if isinstance(key, int) else targets
        elif op.is_conditional_branch(opcode):
            is_taken = _is_taken(opcode, self._decisive(state, op.POPPED[opcode]))
            targets = [*targets, following] if is_taken is None else targets if is_taken else [following]
        if opcode not in (op.JSR, op.JSR_W):
            for target in targets:
                self._go_to(target, state)

    def _decisive(self, state: State, count: int) -> list[Value]:
        operands = [self._program.value_of(value) for value in state.pop(count)]
        state.is_sure = state.is_sure and UNSURE not in operands
        return operands

    def _may_throw(self, pc: i64, state: State) -> None:
        self._throw(pc, NOTHING, state)

    def _may_fault(self, pc: i64, state: State) -> None:
        """A null pointer, a bad index or the like."""
        for handler in self._body.handlers_around(pc):
            if handler.catch_type and not handler.caught.endswith(_ONLY_FROM_CALLS):
                self._enter_on_anything(handler, state)

    def _throw(self, pc: i64, throwable: Thrown | Known, state: State) -> None:
        for handler in self._body.handlers_around(pc):
            if not isinstance(throwable, Thrown):
                self._enter_on_anything(handler, state)
            elif handler.caught in throwable.names:
                self.fallbacks.note_needed(handler)
                self._go_to(handler.handler_pc, State(state.locals, [throwable], state.is_sure))
                return
            if handler.caught == "java/lang/Throwable":
                return
        self.throws.add(throwable)


def _may_tell(use: Use) -> bool:
    """Of an object that nothing is known of, only a flag may be: every constructor may set it alike."""
    if use.opcode in (op.GETSTATIC, op.INVOKESTATIC) or use.arguments[0] is not NOTHING:
        return True
    return use.descriptor in ("Z", "()Z")


def _remember_constructor(use: Use, state: State) -> None:
    """An anonymous class gets the variables that it uses through its constructor."""
    made = use.arguments[0]
    if isinstance(made, Instance) and state.stack and state.stack[-1] is made:
        constants = [x if isinstance(x, str | ClassObject | Known) else NOTHING for x in use.arguments]
        if any(isinstance(x, str) for x in constants):
            call = Use(use.user, use.opcode, use.owner, use.name, use.descriptor, tuple(constants))
            state.stack[-1] = Instance(made.class_, call)


def _is_taken(opcode: int, operands: list[Value]) -> bool | None:
    first = operands[0]
    if opcode in (op.IFNULL, op.IFNONNULL):
        is_known = first is NULL or is_not_null(first)
        return (first is NULL) == (opcode == op.IFNULL) if is_known else None
    if opcode in (op.IF_ACMPEQ, op.IF_ACMPNE):
        return None
    second = operands[1] if opcode >= op.IF_ICMPEQ else 0
    if isinstance(first, int) and isinstance(second, int):
        return _COMPARISONS[(opcode - op.IFEQ) % len(_COMPARISONS)](first, second)
    return None
