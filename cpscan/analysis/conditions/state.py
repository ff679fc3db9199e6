"""What is known of the locals and the operand stack at one instruction, and how two ways there are merged."""

import struct
from typing import Final, final

from mypy_extensions import i64

from cpscan.analysis.conditions.values import ClassObject, Known, Use, Value
from cpscan.core.classfile import ClassFile, Tag

_NUMBER_FORMATS = {Tag.INTEGER: ">i", Tag.FLOAT: ">f", Tag.LONG: ">q", Tag.DOUBLE: ">d"}
# Reading a member of an Enum is slow, and these are read for most instructions.
NOTHING: Final = Known.NOTHING
NOT_NULL: Final = Known.NOT_NULL
NULL: Final = Known.NULL
UNSURE: Final = Known.UNSURE


@final
class State:
    """The fields that an initialiser sets are kept with its locals, by name."""

    def __init__(self, locals_: dict[int | str, Value], stack: list[Value], is_sure: bool = True) -> None:
        self.locals = locals_
        self.stack = stack
        self.is_sure = is_sure  # no unsure branch leads here

    def copy(self) -> "State":
        return State(self.locals.copy(), self.stack.copy(), self.is_sure)

    def pop(self, count: i64 = 1) -> list[Value]:
        if count > len(self.stack):
            raise IndexError("the operand stack is empty")
        popped = [self.stack.pop() for _ in range(count)]
        popped.reverse()
        return popped

    def push(self, value: Value, slots: i64 = 1) -> None:
        """A long or a double takes two slots, and the result of a void method none."""
        if slots:
            self.stack.append(value)
        if slots == 2:
            self.stack.append(NOTHING)

    def absorb(self, other: "State") -> bool:
        """Whether that changes anything."""
        has_changed = (other.is_sure and not self.is_sure) or len(other.stack) < len(self.stack)
        self.is_sure = self.is_sure or other.is_sure
        for slot, ours in self.locals.items():
            if ours is not UNSURE and (joined := join(ours, other.locals.get(slot, NOTHING))) is not ours:
                self.locals[slot] = joined
                has_changed = True
        del self.stack[len(other.stack) :]
        for position, ours in enumerate(self.stack):
            if (joined := join(ours, other.stack[position])) is not ours:
                self.stack[position] = joined
                has_changed = True
        return has_changed


def is_not_null(value: Value) -> bool:
    return value is NOT_NULL or not isinstance(value, (Known, Use))


def join(one: Value, other: Value) -> Value:
    """What is known of a value that may be either."""
    if one is other or one == other:
        return one
    if one is UNSURE or other is UNSURE:
        return UNSURE
    return NOT_NULL if is_not_null(one) and is_not_null(other) else NOTHING


def unknown_from(*values: Value) -> Value:
    """The result of an operation that cannot be followed."""
    for value in values:
        if value is UNSURE:
            return UNSURE
    return NOTHING


def constant(file: ClassFile, index: int) -> Value:
    tag = file.tag(index)
    if tag in _NUMBER_FORMATS:
        number: int | float = struct.unpack_from(_NUMBER_FORMATS[tag], file.data, file.offset(index) + 1)[0]
        return number if number == number else NOTHING  # NaN equals nothing, so a run would never settle
    if tag == Tag.STRING:
        return file.named(index)
    return ClassObject(file.class_name(index)) if tag == Tag.CLASS else NOTHING
