"""The types in a method's locals and on its operand stack, where branches meet (JVMS 4.7.4)."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from cpscan.core.classfile import Code
from cpscan.core.columns import NONE, Column
from cpscan.core.symbols import NO_CLASS, SECOND_SLOT, Symbols
from cpscan.model.errors import FormatError

# The kinds of frame, by the first frame_type of each
_SAME_LOCALS_1_STACK_ITEM: Final = 64
_RESERVED: Final = 128
_SAME_LOCALS_1_STACK_ITEM_EXTENDED: Final = 247
_SAME_FRAME_EXTENDED: Final = 251
_FULL_FRAME: Final = 255

_ITEM_DOUBLE: Final = 3
_ITEM_LONG: Final = 4
_ITEM_OBJECT: Final = 7
_ITEM_UNINITIALIZED: Final = 8

_MOST_SLOTS: Final = 1 << 25  # in all frames of one method; no compiler comes near it


@final
class Slots:
    """Value types that are used as a stack, or by index."""

    def __init__(self) -> None:
        self._types = vec[i64]([0] * 64)
        self.size: i64 = 0

    def push(self, value_type: i64) -> None:
        if self.size == len(self._types):
            self._double()
        self._types[self.size] = value_type
        self.size += 1

    def _double(self) -> None:
        self._types = extend(self._types, self._types[:])

    def push_all(self, other: "Slots", start: i64, count: i64) -> None:
        size = self.size
        while size + count > len(self._types):
            self._double()
        ours = self._types
        theirs = other._types
        for index in range(count):
            ours[size + index] = theirs[start + index]
        self.size = size + count

    def next_difference(self, index: i64, other: "Slots", start: i64, count: i64) -> i64:
        """The first index from this one at which the other's stretch differs, or `count`."""
        ours = self._types
        theirs = other._types
        end = min(count, self.size)
        while index < end and ours[index] == theirs[start + index]:
            index += 1
        return index

    def pop(self) -> i64:
        if self.size == 0:
            return NO_CLASS
        self.size -= 1
        return self._types[self.size]

    def drop(self, count: i64) -> None:
        self.size = max(self.size - count, 0)

    def get(self, index: i64) -> i64:
        return self._types[index] if index < self.size else NO_CLASS

    def set(self, index: i64, value_type: i64) -> None:
        while self.size <= index:
            self.push(NO_CLASS)
        self._types[index] = value_type


@final
class Frames:
    """Frames that have the same locals share them, since most frames only repeat those of the one before."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols: Final = symbols
        self.slots: Final = Slots()  # lists of value types, each after its length
        self._locals_by_pc: Final = Column(1 << 16, NONE)
        self._stack_by_pc: Final = Column(1 << 16)
        self._used_pcs: Final = Slots()
        self._locals: Final = Slots()
        self._stack: Final = Slots()

    def locals_at(self, pc: i64) -> i64:
        """A position in `slots`, or NONE if the instruction has no frame."""
        return self._locals_by_pc[pc]

    def stack_at(self, pc: i64) -> i64:
        return self._stack_by_pc[pc]

    def clear(self) -> None:
        while self._used_pcs.size:
            self._locals_by_pc[self._used_pcs.pop()] = NONE
        self.slots.size = 0

    def add(self, pc: i64, locals_: i64, stack: Slots) -> None:
        self._used_pcs.push(pc & 0xFFFF)
        self._locals_by_pc[pc] = locals_
        self._stack_by_pc[pc] = self.keep(stack)

    def keep(self, types: Slots) -> i64:
        """Copy a list into `slots`, and return its position."""
        position = self.slots.size
        if position > _MOST_SLOTS:
            raise FormatError("The stack map frames are too large")
        self.slots.push(types.size)
        self.slots.push_all(types, 0, types.size)
        return position

    def read_stack_map_table(self, code: Code, parameters: Slots) -> bool:
        """False if the method has none."""
        file = code.file
        table = file.find_attribute(code.attributes_offset, b"StackMapTable")
        if table == 0:
            return False
        self._locals.size = 0
        self._locals.push_all(parameters, 0, parameters.size)
        locals_ = self.keep(parameters)
        at = table + 2
        pc: i64 = -1
        for _ in range(file.u2(table)):
            frame_type: i64 = file.data[at]
            if frame_type < _RESERVED:
                pc += 1 + frame_type % _SAME_LOCALS_1_STACK_ITEM
                at += 1
            else:
                pc += 1 + file.u2(at + 1)
                at += 3
            at = self._read_frame(frame_type, at)
            if frame_type > _SAME_LOCALS_1_STACK_ITEM_EXTENDED and frame_type != _SAME_FRAME_EXTENDED:
                locals_ = self.keep(self._locals)
            self.add(pc, locals_, self._stack)
        return True

    def _read_frame(self, frame_type: i64, at: i64) -> i64:
        file = self._symbols.file
        self._stack.size = 0
        if frame_type == _FULL_FRAME:
            self._locals.size = 0
            at = self._read_items(at + 2, file.u2(at), self._locals)
            return self._read_items(at + 2, file.u2(at), self._stack)
        if frame_type >= _SAME_FRAME_EXTENDED:
            return self._read_items(at, frame_type - _SAME_FRAME_EXTENDED, self._locals)
        if frame_type > _SAME_LOCALS_1_STACK_ITEM_EXTENDED:
            for _ in range(_SAME_FRAME_EXTENDED - frame_type):
                if self._locals.pop() == SECOND_SLOT:
                    self._locals.pop()
            return at
        return self._read_items(at, 1, self._stack) if frame_type >= _SAME_LOCALS_1_STACK_ITEM else at

    def _read_items(self, at: i64, count: i64, into: Slots) -> i64:
        file = self._symbols.file
        for _ in range(count):
            tag: i64 = file.data[at]
            into.push(self._symbols.class_type(file.u2(at + 1)) if tag == _ITEM_OBJECT else NO_CLASS)
            if tag == _ITEM_DOUBLE or tag == _ITEM_LONG:
                into.push(SECOND_SLOT)
            at += 3 if tag == _ITEM_OBJECT or tag == _ITEM_UNINITIALIZED else 1
        return at
