"""Whether two class files say the same thing, whatever the order of their constant pools."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.formats.bootstraps import bootstrap_methods
from cpscan.formats.bytecode import (
    GOTO_W,
    IFEQ,
    IFNONNULL,
    IFNULL,
    JSR,
    JSR_W,
    LDC,
    LDC_W,
    LENGTH,
    LOOKUPSWITCH,
    POOL_USERS,
    TABLESWITCH,
    jump_targets,
    pool_index,
    switch_table,
    variable_length,
)
from cpscan.formats.classfile import CONSTANT_SIZE, ClassFile, Code, Tag
from cpscan.model.errors import FormatError

_DEEPEST_CONSTANT: Final = 20
_NO_INSTRUCTION: Final = -1

# What a constant holds after its tag (JVMS 4.4), where that is more than a number.
_TEXT: Final = 1
_ONE_INDEX: Final = 2
_TWO_INDEXES: Final = 3
_KIND_AND_INDEX: Final = 4
_BOOTSTRAP_AND_INDEX: Final = 5
# What follows an opcode, where comparing the bytes will not do.
_CONSTANT: Final = 1
_JUMP: Final = 2
_SWITCH: Final = 3


def _table(kinds: dict[int, list[int]]) -> bytes:
    """The kind of each value of a byte, or 0."""
    table = bytearray(256)
    for kind, values in kinds.items():
        for value in values:
            table[value] = kind
    return bytes(table)


_LAYOUT: Final = _table(
    {
        _TEXT: [Tag.UTF8],
        _ONE_INDEX: [Tag.CLASS, Tag.STRING, Tag.METHOD_TYPE],
        _TWO_INDEXES: [Tag.FIELDREF, Tag.METHODREF, Tag.INTERFACE_METHODREF, Tag.NAME_AND_TYPE],
        _KIND_AND_INDEX: [Tag.METHOD_HANDLE],
        _BOOTSTRAP_AND_INDEX: [Tag.DYNAMIC, Tag.INVOKE_DYNAMIC],
    }
)
_OPERANDS: Final = _table(
    {
        _CONSTANT: list(POOL_USERS),
        _JUMP: [*range(IFEQ, JSR + 1), IFNULL, IFNONNULL, GOTO_W, JSR_W],
        _SWITCH: [TABLESWITCH, LOOKUPSWITCH],
    }
)
_LENGTH: Final[bytes] = LENGTH


@final
class Equivalence:
    """Compares parts of two class files. Raises FormatError or IndexError where one is malformed."""

    def __init__(self, one: ClassFile, other: ClassFile) -> None:
        self._one = one
        self._other = other
        self._equal_constants: set[int] = set()  # each pair of indexes as one number

    def same_constant(self, index: i64, other_index: i64, depth: i64 = 0) -> bool:
        pair = index << 16 | other_index
        if pair in self._equal_constants:
            return True
        if depth > _DEEPEST_CONSTANT:
            raise FormatError("constants refer to each other")
        if not self._same_content(self._one.offset(index), self._other.offset(other_index), depth + 1):
            return False
        self._equal_constants.add(pair)
        return True

    def _same_content(self, at: i64, other_at: i64, depth: i64) -> bool:
        data, other_data = self._one.data, self._other.data
        tag = data[at]
        if tag != other_data[other_at]:
            return False
        layout = _LAYOUT[tag]
        if layout == _ONE_INDEX:
            return self._same_referent(at + 1, other_at + 1, depth)
        if layout == _TWO_INDEXES:
            return self._same_referent(at + 1, other_at + 1, depth) and self._same_referent(at + 3, other_at + 3, depth)
        if layout == _KIND_AND_INDEX:
            return data[at + 1] == other_data[other_at + 1] and self._same_referent(at + 2, other_at + 2, depth)
        if layout == _BOOTSTRAP_AND_INDEX:
            same_name_and_type = self._same_referent(at + 3, other_at + 3, depth)
            return same_name_and_type and self._same_bootstrap(_u2(data, at + 1), _u2(other_data, other_at + 1), depth)
        size: i64 = 3 + _u2(data, at + 1) if layout == _TEXT else CONSTANT_SIZE[tag]
        return data[at : at + size] == other_data[other_at : other_at + size]

    def _same_referent(self, at: i64, other_at: i64, depth: i64) -> bool:
        """The constants whose indexes lie at these offsets."""
        return self.same_constant(_u2(self._one.data, at), _u2(self._other.data, other_at), depth)

    def _same_bootstrap(self, row: i64, other_row: i64, depth: i64) -> bool:
        indexes, other_indexes = bootstrap_methods(self._one)[row], bootstrap_methods(self._other)[other_row]
        if len(indexes) != len(other_indexes):
            return False
        return all(self.same_constant(index, other, depth) for index, other in zip(indexes, other_indexes))

    def same_code(self, code: Code, other: Code) -> bool:
        """Offsets may differ, since `ldc_w` is longer than `ldc` and a switch is padded."""
        body, other_body = code.bytecode, other.bytecode
        counterpart = [_NO_INSTRUCTION] * (len(body) + 1)  # for each instruction, its offset in the other method
        targets: list[tuple[int, int]] = []
        at: i64 = 0
        other_at: i64 = 0
        while at < len(body) and other_at < len(other_body):
            counterpart[at] = other_at
            end, other_end = _end_of(body, at), _end_of(other_body, other_at)
            operands = _OPERANDS[body[at]]
            if body[at] != other_body[other_at] and not (_is_ldc(body[at]) and _is_ldc(other_body[other_at])):
                return False
            if operands == _CONSTANT:
                if not self.same_constant(pool_index(body, at), pool_index(other_body, other_at)):
                    return False
                if end > at + 3 and body[at + 3 : end] != other_body[other_at + 3 : other_end]:
                    return False
            elif operands == _JUMP:
                targets.append((jump_targets(body, at)[0], jump_targets(other_body, other_at)[0]))
            elif operands == _SWITCH:
                cases, other_cases = dict(switch_table(body, at)), dict(switch_table(other_body, other_at))
                if list(cases) != list(other_cases):
                    return False
                targets += zip(cases.values(), other_cases.values())
            elif end > at + 1 and body[at:end] != other_body[other_at:other_end]:
                return False
            at, other_at = end, other_end
        if at < len(body) or other_at < len(other_body):
            return False
        counterpart[len(body)] = len(other_body)
        return _all_correspond(targets, counterpart) and self._same_handlers(code, other, counterpart)

    def _same_handlers(self, code: Code, other: Code, counterpart: list[int]) -> bool:
        if len(code.handlers) != len(other.handlers):
            return False
        offsets: list[tuple[int, int]] = []
        for handler, other_handler in zip(code.handlers, other.handlers):
            start_pc, end_pc, handler_pc, catch_type = handler
            other_start_pc, other_end_pc, other_handler_pc, other_catch_type = other_handler
            if catch_type == 0 or other_catch_type == 0:  # it catches everything
                if catch_type != other_catch_type:
                    return False
            elif not self.same_constant(catch_type, other_catch_type):
                return False
            offsets += [(start_pc, other_start_pc), (end_pc, other_end_pc), (handler_pc, other_handler_pc)]
        return _all_correspond(offsets, counterpart)


def _all_correspond(offsets: list[tuple[int, int]], counterpart: list[int]) -> bool:
    return all(0 <= at < len(counterpart) and 0 <= counterpart[at] == other_at for at, other_at in offsets)


def _end_of(body: bytes, at: i64) -> i64:
    length: i64 = _LENGTH[body[at]]
    return at + (length or variable_length(body, at))


def _is_ldc(opcode: int) -> bool:
    return opcode in (LDC, LDC_W)


def _u2(data: bytes, at: i64) -> i64:
    return data[at] << 8 | data[at + 1]
