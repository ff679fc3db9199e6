"""The calls that one method makes, each with where its arguments come from."""

from functools import cached_property

from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.conditions.body import slots_of
from cpscan.analysis.conditions.state import State, constant
from cpscan.analysis.conditions.values import Known, Use, Value
from cpscan.core import bytecode as op
from cpscan.core.classfile import ClassFile, Code
from cpscan.model.errors import FormatError

_MOST_PARAMETERS = 8
_DEEPEST = 6
# The slots that are popped and pushed, where the tables of the core leave it to the verifier.
_STACK_EFFECTS = {
    op.ARETURN: (1, 0),
    op.LDC2_W: (0, 2),
    op.ANEWARRAY: (1, 1),
    op.AALOAD: (2, 1),
    op.ATHROW: (1, 0),
    op.MULTIANEWARRAY: (0, 1),
}


class Calls:
    """Nothing outside the method is followed, so a result stays the `Use` that gives it."""

    def __init__(self, table: ClassTable, method: int) -> None:
        self.method = method
        self.class_ = table.summary.member_class[method]
        self.at: dict[int, Use] = {}  # as on the first way to each
        self.dynamic: dict[int, Use] = {}  # each invokedynamic, likewise
        self.tested: set[Value] = set()  # the values that a branch depends on
        self.parameters = [Use(self.class_, op.ALOAD, "", str(slot), "", ()) for slot in range(_MOST_PARAMETERS)]
        self._summary = table.summary
        self._bytecode = b""
        self._file = table.file(self.class_)
        try:
            if code := self._file and self._file.code(method - table.summary.first_member[self.class_]):
                self._bytecode = code.bytecode
                self._walk(code)
        except (IndexError, ValueError, FormatError):
            self.at.clear()

    def named(self, *names: str) -> list[tuple[int, Use]]:
        return [(pc, call) for pc, call in self.at.items() if call.name in names]

    def site_at(self, pc: int) -> int:
        """The summary leaves out a site that repeats an earlier one, which then stands for it."""
        summary = self._summary
        same = {x for x, call in self.at.items() if _target(call) == _target(self.at[pc]) and x <= pc}
        sites = summary.sites_of(self.method)
        return max((site for site in sites if summary.pc_of(site) in same), default=sites[0])

    @cached_property
    def _offsets(self) -> list[int]:
        return list(op.offsets(self._bytecode))

    def result_before(self, pc: int) -> Use | None:
        """The call whose result is on top of the stack, straight or through a local that is set once."""
        code = self._bytecode
        previous = dict(zip(self._offsets[1:], self._offsets))
        source = previous.get(pc, pc)
        if op.general_form(code, source) != op.ALOAD:
            return self.at.get(source)
        stores = [x for x in self._offsets if op.general_form(code, x) == op.ASTORE]
        stores = [x for x in stores if op.local_index(code, x) == op.local_index(code, source)]
        return self.at.get(previous.get(stores[0], pc)) if len(stores) == 1 else None

    def kept_as(self, pc: int) -> str | None:
        """The name of the field that the call's result goes straight to, or of this method if it is returned."""
        following = pc + op.instruction_length(self._bytecode, pc)
        assert self._file
        if self._bytecode[following] in (op.PUTSTATIC, op.PUTFIELD):
            return self._file.name_and_type(op.pool_index(self._bytecode, following))[0]
        if self._bytecode[following] == op.ARETURN:
            return self._file.member(self.method - self._summary.first_member[self.class_]).name
        return None

    def _walk(self, code: Code) -> None:
        """Each instruction is visited once, on the first way to it. No branch is decided and no ways are joined."""
        bytecode = self._bytecode
        pending = [(0, State(dict(enumerate(self.parameters)), []))]
        handlers = code.handlers
        seen = set()
        while pending:
            pc, state = pending.pop()
            if pc in seen:
                continue
            seen.add(pc)
            tried = (handler for handler in handlers if handler.start_pc == pc)
            pending += [(handler.handler_pc, State(dict(state.locals), [Known.NOTHING])) for handler in tried]
            opcode = op.general_form(bytecode, pc)
            self._execute(code.file, pc, opcode, state)
            for number in range(op.jump_count(bytecode, pc)):
                pending.append((op.jump_target(bytecode, pc, number), state.copy()))
            if op.is_conditional_branch(opcode) or not op.transfers_control(opcode):
                pending.append((pc + op.instruction_length(bytecode, pc), state))

    def _execute(self, file: ClassFile, pc: int, opcode: int, state: State) -> None:
        code, stack = self._bytecode, state.stack
        if op.GETSTATIC <= opcode <= op.INVOKEDYNAMIC:
            self._use_member(file, pc, opcode, state)
        elif opcode in (op.LDC, op.LDC_W):
            stack.append(constant(file, op.pool_index(code, pc)))
        elif opcode == op.NEW:
            name = file.class_name(op.pool_index(code, pc))
            stack.append(Use(self.class_, opcode, name, "", f"L{name};", ()))
        elif op.ICONST_M1 <= opcode <= op.ICONST_5:
            stack.append(opcode - op.ICONST_0)
        elif opcode in (op.BIPUSH, op.SIPUSH):
            stack.append(int.from_bytes(code[pc + 1 : pc + op.instruction_length(code, pc)], signed=True))
        elif op.ILOAD <= opcode <= op.ALOAD:
            value = state.locals.get(op.local_index(code, pc), Known.NOTHING)
            state.push(value, 2 if opcode in (op.LLOAD, op.DLOAD) else 1)
        elif op.ISTORE <= opcode <= op.ASTORE:
            state.locals[op.local_index(code, pc)] = state.pop(2 if opcode in (op.LSTORE, op.DSTORE) else 1)[0]
        elif op.DUP <= opcode <= op.DUP2_X2:
            moved = state.pop(op.slots_copied(opcode) + op.slots_skipped(opcode))
            stack += moved[op.slots_skipped(opcode) :] + moved
        elif opcode == op.SWAP:
            stack += reversed(state.pop(2))
        elif opcode != op.CHECKCAST:
            popped, pushed = _STACK_EFFECTS.get(opcode) or (op.POPPED[opcode], op.PUSHED[opcode])
            operands = state.pop(code[pc + 3] if opcode == op.MULTIANEWARRAY else popped)
            stack += [Known.NOTHING] * pushed
            if op.is_conditional_branch(opcode) or opcode == op.INSTANCEOF:
                self.tested.update(operands)

    def _use_member(self, file: ClassFile, pc: int, opcode: int, state: State) -> None:
        index = op.pool_index(self._bytecode, pc)
        owner, name, descriptor = (
            ("", *file.name_and_type(index)) if opcode == op.INVOKEDYNAMIC else file.member_ref(index)
        )
        popped, pushed = slots_of(descriptor)
        if opcode in (op.PUTSTATIC, op.PUTFIELD):
            popped, pushed = pushed, 0
        if opcode not in (op.GETSTATIC, op.PUTSTATIC, op.INVOKESTATIC, op.INVOKEDYNAMIC):
            popped += 1
        # A long chain of calls would otherwise nest without limit.
        arguments = [Known.NOTHING if _nesting(x) > _DEEPEST else x for x in state.pop(popped)]
        nesting = 1 + max(map(_nesting, arguments), default=0)
        use = Use(self.class_, opcode, owner, name, descriptor, tuple(arguments), nesting)
        if op.INVOKEVIRTUAL <= opcode <= op.INVOKEINTERFACE:
            self.at[pc] = use
        elif opcode == op.INVOKEDYNAMIC:
            self.dynamic[pc] = use
        result: Value = use
        if opcode in (op.PUTSTATIC, op.PUTFIELD):
            state.locals[f"{owner}.{name}"] = arguments[-1]
        elif opcode in (op.GETSTATIC, op.GETFIELD):
            result = state.locals.get(f"{owner}.{name}", use)
        state.push(result, pushed)


def _nesting(value: Value) -> int:
    return value.nesting if isinstance(value, Use) else 0


def _target(call: Use) -> tuple[str, str, str]:
    return call.owner, call.name, call.descriptor
