"""Whether two class files say the same thing, whatever the order of their constant pools."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core import bytecode as op
from cpscan.core.classfile import CONSTANT_SIZE, ClassFile, Code, Tag
from cpscan.core.columns import Column
from cpscan.model.errors import FormatError

_DEEPEST_CONSTANT: Final = 20
_NO_INSTRUCTION: Final = -1

# What a constant holds after its tag (JVMS 4.4), where that is more than a number.
_TEXT: Final = 1
_ONE_INDEX: Final = 2
_TWO_INDEXES: Final = 3
_KIND_AND_INDEX: Final = 4
_BOOTSTRAP_AND_INDEX: Final = 5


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


@final
class Equivalence:
    """Compares parts of two class files. Raises FormatError or IndexError where one is malformed."""

    def __init__(self, one: ClassFile, other: ClassFile) -> None:
        self._one = one
        self._other = other
        self._bootstraps: tuple[Column, Column] | None = None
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
            return same_name_and_type and self._same_bootstrap(
                self._one.u2(at + 1), self._other.u2(other_at + 1), depth
            )
        size: i64 = 3 + self._one.u2(at + 1) if layout == _TEXT else CONSTANT_SIZE[tag]
        return data[at : at + size] == other_data[other_at : other_at + size]

    def _same_referent(self, at: i64, other_at: i64, depth: i64) -> bool:
        """The constants whose indexes lie at these offsets."""
        return self.same_constant(self._one.u2(at), self._other.u2(other_at), depth)

    def _same_bootstrap(self, row: i64, other_row: i64, depth: i64) -> bool:
        if self._bootstraps is None:
            self._bootstraps = self._one.bootstrap_methods(), self._other.bootstrap_methods()
        at, other_at = self._bootstraps[0][row], self._bootstraps[1][other_row]
        argument_count = self._one.u2(at + 2)
        if argument_count != self._other.u2(other_at + 2) or not self._same_referent(at, other_at, depth):
            return False
        return all(self._same_referent(at + 4 + 2 * n, other_at + 4 + 2 * n, depth) for n in range(argument_count))

    def same_code(self, code: Code, other: Code) -> bool:
        """Offsets may differ, since `ldc_w` is longer than `ldc` and a switch is padded."""
        body, other_body = code.bytecode, other.bytecode
        counterpart = [_NO_INSTRUCTION] * (len(body) + 1)  # for each instruction, its offset in the other method
        targets: list[tuple[int, int]] = []
        at: i64 = 0
        other_at: i64 = 0
        while at < len(body) and other_at < len(other_body):
            counterpart[at] = other_at
            end = at + op.instruction_length(body, at)
            other_end = other_at + op.instruction_length(other_body, other_at)
            opcode: i64 = body[at]
            if opcode != other_body[other_at] and not (_is_ldc(opcode) and _is_ldc(other_body[other_at])):
                return False
            if op.uses_constant(opcode):
                if not self.same_constant(op.pool_index(body, at), op.pool_index(other_body, other_at)):
                    return False
                if end > at + 3 and body[at + 3 : end] != other_body[other_at + 3 : other_end]:
                    return False
            elif op.jump_count(body, at):
                if op.jump_count(body, at) != op.jump_count(other_body, other_at):
                    return False
                for number in range(op.jump_count(body, at)):
                    if number and op.case_key(body, at, number) != op.case_key(other_body, other_at, number):
                        return False
                    targets.append((op.jump_target(body, at, number), op.jump_target(other_body, other_at, number)))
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
            catch_type, other_catch_type = handler.catch_type, other_handler.catch_type
            if catch_type == 0 or other_catch_type == 0:  # it catches everything
                if catch_type != other_catch_type:
                    return False
            elif not self.same_constant(catch_type, other_catch_type):
                return False
            offsets += [
                (handler.start_pc, other_handler.start_pc),
                (handler.end_pc, other_handler.end_pc),
                (handler.handler_pc, other_handler.handler_pc),
            ]
        return _all_correspond(offsets, counterpart)


def _all_correspond(offsets: list[tuple[int, int]], counterpart: list[int]) -> bool:
    return all(0 <= at < len(counterpart) and 0 <= counterpart[at] == other_at for at, other_at in offsets)


def _is_ldc(opcode: int) -> bool:
    return opcode in (op.LDC, op.LDC_W)
