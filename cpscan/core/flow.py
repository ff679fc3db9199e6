"""What stands between the start of a method and each of its instructions, as far as one pass can tell.

Compilers lay code out in the order of the source, so what a branch decides is a stretch of offsets. Whether a guard
really holds depends on the launch: `analysis/conditions` works that out, for the few methods on the way to a failure.
"""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core import bytecode as op
from cpscan.core.classfile import Code, Tag
from cpscan.core.summary import CONDITIONAL, MAY_BE_GUARDED
from cpscan.core.symbols import IN_JAVA, Symbols, is_reference

_NOWHERE: Final = 1 << 16


@final
class Flow:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols: Final = symbols
        self._skipped_until: i64 = 0
        self._guarded_from: i64 = _NOWHERE
        self._has_asked = False  # the method has read something that the launch may decide
        self._after_getstatic: i64 = -1
        self._after_invokestatic: i64 = -1
        self.returns = False

    def start(self, code: Code) -> None:
        self._skipped_until = 0
        self._guarded_from = _NOWHERE
        self._has_asked = False
        self._after_getstatic = -1
        self._after_invokestatic = -1
        self.returns = False
        for handler in range(code.handler_count):
            if code.catch_type(handler):
                self._guarded_from = min(self._guarded_from, code.start_pc(handler))

    def flags_at(self, pc: i64) -> i64:
        flags: i64 = CONDITIONAL if pc < self._skipped_until else 0
        return flags | MAY_BE_GUARDED if pc >= self._guarded_from else flags

    def flags_of_cast(self, pc: i64, is_typed: bool) -> i64:
        """Casting null loads nothing. The launch may know that a value is null if it has no type, or is static."""
        may_be_known = not is_typed or pc == self._after_getstatic or pc == self._after_invokestatic
        return self.flags_at(pc) | CONDITIONAL | i64(MAY_BE_GUARDED if may_be_known else 0)

    def note_transfer(self, pc: i64, opcode: i64) -> None:
        """A throw skips nothing, since it is how a method refuses a bad argument."""
        if op.is_return(opcode):
            self.returns = True
            self._skipped_until = _NOWHERE
        elif opcode != op.GOTO and opcode != op.ATHROW and (self._has_asked or pc == self._after_getstatic):
            self._guarded_from = min(self._guarded_from, pc)

    def note_jump(self, target: i64) -> None:
        self._skipped_until = max(self._skipped_until, target)

    def note_constant(self, code: bytes, pc: i64, opcode: i64) -> None:
        if not self._has_asked:
            self._has_asked = self._asks(code, pc, opcode)
        if opcode == op.GETSTATIC:
            self._after_getstatic = pc + 3
        elif opcode == op.INVOKESTATIC:
            self._after_invokestatic = pc + 3

    def _asks(self, code: bytes, pc: i64, opcode: i64) -> bool:
        """Whether the instruction gives a flag, a number or a plain JDK value that depends on no object."""
        symbols = self._symbols
        index = op.pool_index(code, pc)
        if opcode == op.LDC or opcode == op.LDC_W:
            return symbols.file.tag(index) == Tag.STRING and is_reference(symbols.string_type(index, False))
        if opcode == op.GETFIELD:
            return self._is_boolean_field(index)
        on_singleton = pc == self._after_getstatic and op.INVOKEVIRTUAL <= opcode <= op.INVOKEINTERFACE
        if opcode != op.GETSTATIC and opcode != op.INVOKESTATIC and not on_singleton:
            return False
        descriptor = symbols.reference_descriptor(index)
        result = symbols.result(descriptor)
        is_plain = not is_reference(result) or (result & IN_JAVA != 0 and result != symbols.object)
        return is_plain and symbols.result_slots(descriptor) > 0

    def _is_boolean_field(self, index: i64) -> bool:
        file = self._symbols.file
        return file.data[file.text_start(file.u2(file.name_and_type_offset(index) + 2))] == ord("Z")
