"""The assignments that the verifier checks in a method (JVMS 4.10). Checking one loads classes, and can fail.

One pass follows the types in locals and on the stack. Where it cannot tell a type, it assumes nothing.
"""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core import bytecode as op
from cpscan.core.classfile import Code, Tag
from cpscan.core.columns import NONE, HashTable
from cpscan.core.frames import Frames, Slots
from cpscan.core.hashing import pair
from cpscan.core.summary import Summary
from cpscan.core.symbols import DIMENSIONS, IN_JAVA, NO_CLASS, Symbols, is_reference, type_of


@final
class Verifier:
    def __init__(self, summary: Summary, symbols: Symbols) -> None:
        self._summary: Final = summary
        self._symbols: Final = symbols
        self._frames: Final = Frames(symbols)
        self._locals: Final = Slots()
        self._stack: Final = Slots()
        self._last_made_in: Final = HashTable(1024)  # for each assignment, a method
        self._infers = False  # the class is too old to have frames
        self._locals_taken: i64 = NONE  # a frame's locals, while the present ones still begin with them
        self._method: i64 = 0
        self._first_member: i64 = 0
        self._result: i64 = NO_CLASS
        self.receiver: i64 = NO_CLASS  # of the last instruction that had one

    def start(self, method: i64, code: Code, this: i64, descriptor: i64) -> None:
        """`this` is NO_CLASS in a static method."""
        symbols = self._symbols
        self._method = method
        self._first_member = self._summary.first_member[len(self._summary.first_member) - 1]
        self._result = symbols.result(descriptor)
        self._stack.size = 0
        self._locals.size = 0
        if this != NO_CLASS:
            self._locals.push(this)
        for slot in range(symbols.parameter_slots(descriptor)):
            self._locals.push(symbols.parameter(descriptor, slot))
        self._locals_taken = NONE
        self._frames.clear()
        self._infers = not self._frames.read_stack_map_table(code, self._locals)
        for handler in range(code.handler_count):
            self._check_handler(code, handler)

    def _check_handler(self, code: Code, handler: i64) -> None:
        symbols = self._symbols
        caught = symbols.class_type(code.catch_type(handler)) if code.catch_type(handler) else symbols.throwable
        self._assign(caught, symbols.throwable)
        frames = self._frames
        pc = code.handler_pc(handler)
        if frames.locals_at(pc) != NONE and not self._infers:
            self._assign(caught, frames.slots.get(frames.stack_at(pc) + 1))

    def arrive(self, pc: i64, falls_through: bool) -> None:
        """Take up the frame at the start of an instruction, if it has one."""
        if not falls_through or self._frames.locals_at(pc) != NONE:
            self._take_frame(pc, falls_through)

    def _take_frame(self, pc: i64, falls_through: bool) -> None:
        if falls_through:
            self.jump_to(pc)
        slots = self._frames.slots
        locals_ = self._frames.locals_at(pc)
        self._stack.size = 0
        if locals_ == NONE:
            self._locals.size = 0
        elif locals_ == self._locals_taken:
            self._locals.size = slots.get(locals_)
        else:
            self._locals.size = 0
            self._locals.push_all(slots, locals_ + 1, slots.get(locals_))
        if locals_ != NONE:
            stack = self._frames.stack_at(pc)
            self._stack.push_all(slots, stack + 1, slots.get(stack))
        self._locals_taken = locals_

    def jump_to(self, pc: i64) -> None:
        frames = self._frames
        locals_ = frames.locals_at(pc)
        if locals_ == NONE:
            frames.add(pc, frames.keep(self._locals), self._stack)
            return
        if locals_ != self._locals_taken:
            self._merge(self._locals, locals_)
        self._merge(self._stack, frames.stack_at(pc))

    def _merge(self, present: Slots, position: i64) -> None:
        slots = self._frames.slots
        count = slots.get(position)
        index = present.next_difference(0, slots, position + 1, count)
        while index < count:
            if self._infers:  # keep only what all paths agree on
                slots.set(position + 1 + index, NO_CLASS)
            else:
                self._assign(present.get(index), slots.get(position + 1 + index))
            index = present.next_difference(index + 1, slots, position + 1, count)

    def _store(self, index: i64, value_type: i64) -> None:
        if index < self._locals.size and self._locals.get(index) != value_type:
            self._locals_taken = NONE
        self._locals.set(index, value_type)

    def has_typed_operand(self) -> bool:
        return self._stack.size > 0 and is_reference(self._stack.get(self._stack.size - 1))

    def execute(self, code: bytes, pc: i64, opcode: i64) -> None:
        stack = self._stack
        if op.ALOAD_0 <= opcode <= op.ALOAD_3:  # a quarter of all instructions
            stack.push(self._locals.get(opcode - op.ALOAD_0))
        elif op.GETSTATIC <= opcode <= op.INVOKEDYNAMIC:
            self._use_member(opcode, op.pool_index(code, pc))
        elif op.POPPED[opcode] != op.VARIES:
            self._replace(opcode)
        else:
            self._move_references(code, pc, op.general_form(code, pc))

    def _replace(self, opcode: i64) -> None:
        self._stack.drop(op.POPPED[opcode])
        pushed: i64 = op.PUSHED[opcode]
        for _ in range(pushed):
            self._stack.push(NO_CLASS)

    def _move_references(self, code: bytes, pc: i64, opcode: i64) -> None:
        stack = self._stack
        symbols = self._symbols
        if opcode == op.ALOAD:
            stack.push(self._locals.get(op.local_index(code, pc)))
        elif op.ISTORE <= opcode <= op.ASTORE:
            if opcode == op.LSTORE or opcode == op.DSTORE:
                stack.pop()
            self._store(op.local_index(code, pc), stack.pop())
        elif op.DUP <= opcode <= op.DUP2_X2:
            self._duplicate(op.slots_copied(opcode), op.slots_skipped(opcode))
        elif opcode == op.ARETURN:
            self._assign(stack.pop(), self._result)
        elif opcode == op.LDC or opcode == op.LDC_W:
            stack.push(symbols.string if symbols.file.tag(op.pool_index(code, pc)) == Tag.STRING else NO_CLASS)
        elif opcode == op.NEW:
            stack.push(symbols.class_type(op.pool_index(code, pc)))
        elif opcode == op.CHECKCAST or opcode == op.MULTIANEWARRAY:
            stack.drop(1 if opcode == op.CHECKCAST else code[pc + 3])
            stack.push(symbols.class_type(op.pool_index(code, pc)))
        elif opcode == op.ANEWARRAY:
            stack.pop()
            element = symbols.class_type(op.pool_index(code, pc))
            stack.push(element + 1 if is_reference(element) and element & DIMENSIONS < DIMENSIONS else NO_CLASS)
        elif opcode == op.AALOAD:
            stack.pop()
            array = stack.pop()
            stack.push(array - 1 if array & DIMENSIONS else NO_CLASS)
        elif opcode == op.ATHROW:
            self._assign(stack.pop(), symbols.throwable)
        elif opcode == op.SWAP:
            self._duplicate(1, 1)
            stack.pop()
        elif op.POPPED[opcode] != op.VARIES:  # the wide form of a plain instruction
            self._replace(opcode)

    def _duplicate(self, copied: i64, skipped: i64) -> None:
        stack = self._stack
        top = stack.size
        bottom = top - copied - skipped
        if bottom < 0:
            return
        for moved in range(copied + skipped):
            stack.set(top + copied - 1 - moved, stack.get(top - 1 - moved))
        for index in range(copied):
            stack.set(bottom + index, stack.get(top + index))

    def _use_member(self, opcode: i64, index: i64) -> None:
        stack = self._stack
        symbols = self._symbols
        descriptor = symbols.reference_descriptor(index)
        is_write = opcode == op.PUTSTATIC or opcode == op.PUTFIELD
        if is_write:
            stack.drop(symbols.result_slots(descriptor) - 1)
            self._assign(stack.pop(), symbols.result(descriptor))
        slot = symbols.parameter_slots(descriptor)
        while slot:
            slot -= 1
            self._assign(stack.pop(), symbols.parameter(descriptor, slot))
        if op.GETFIELD <= opcode <= op.INVOKEINTERFACE and opcode != op.INVOKESTATIC:
            self.receiver = stack.pop()
            # The receiver of invokespecial is a new object or `this`, which needs no proof.
            if opcode != op.INVOKESPECIAL:
                owner = symbols.owner(index)
                self._assign(self.receiver, owner, opcode == op.INVOKEINTERFACE)
        if not is_write and symbols.result_slots(descriptor):
            stack.push(symbols.result(descriptor))
            if symbols.result_slots(descriptor) == 2:
                stack.push(NO_CLASS)

    def _assign(self, source: i64, target: i64, is_receiver: bool = False) -> None:
        """Note an assignment between differently named classes. Those within `java/` are the JDK's own affair."""
        if source == target or not is_reference(source) or not is_reference(target):
            return
        if (source ^ target) & DIMENSIONS or source & target & IN_JAVA or target & ~DIMENSIONS == self._symbols.object:
            return
        # A class is verified as a whole, but a call's receiver is checked when that method runs.
        key = pair(source, -target if is_receiver else target)
        if self._last_made_in.get(key, NONE) >= (self._method if is_receiver else self._first_member):
            return
        self._last_made_in.put(key, self._method)
        summary = self._summary
        summary.assignment_source.append(type_of(source))
        summary.assignment_target.append(type_of(target))
        summary.assignment_method.append(self._method)
        summary.assignment_is_receiver.append(1 if is_receiver else 0)
