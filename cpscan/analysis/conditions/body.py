"""What every run of a method needs of its code, worked out once."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.analysis.class_table import ClassTable
from cpscan.core import bytecode as op
from cpscan.core.classfile import Code, Handler
from cpscan.core.columns import ByteColumn
from cpscan.formats.names import types_in

_BLOCK: Final = 128  # bytes of code
_WIDTHS: Final = {"V": 0, "J": 2, "D": 2}
_SLOTS: Final[dict[str, tuple[int, int]]] = {}  # by descriptor


@final
class Body:
    """Raises IndexError or FormatError for code that the verifier would refuse."""

    def __init__(self, code: Code) -> None:
        self.file: Final = code.file
        self.class_name: Final = code.file.name
        self.bytecode: Final = code.bytecode
        self.handlers: Final = code.handlers
        self._handlers_by_block: Final[dict[int, list[Handler]]] = {}
        self._joins: Final = ByteColumn(len(code.bytecode) + 1)
        for handler in self.handlers:
            self._joins[min(handler.handler_pc, len(code.bytecode))] = 1
        pc: i64 = 0
        while pc < len(code.bytecode):
            for number in range(op.jump_count(code.bytecode, pc)):
                self._joins[op.jump_target(code.bytecode, pc, number)] = 1
            pc += op.instruction_length(code.bytecode, pc)

    def is_join(self, pc: i64) -> bool:
        """Whether a jump or a handler leads to this instruction."""
        return self._joins[pc] != 0

    def handlers_around(self, pc: i64) -> list[Handler]:
        """In the order of the table. A switch on a large enum has thousands, so they are sorted into blocks."""
        if not self.handlers:
            return self.handlers
        start = pc - pc % _BLOCK
        if start not in self._handlers_by_block:
            self._handlers_by_block[start] = [
                handler for handler in self.handlers if handler.start_pc < start + _BLOCK and start < handler.end_pc
            ]
        return [handler for handler in self._handlers_by_block[start] if handler.covers(pc)]

    def is_tried(self, pc: i64) -> bool:
        """Whether a `catch` covers the instruction. A `finally` does not count."""
        return any(handler.catch_type != 0 for handler in self.handlers_around(pc))

    def catches_errors(self, pc: i64) -> bool:
        return any(x.catch_type != 0 and x.caught.endswith(("Error", "Throwable")) for x in self.handlers_around(pc))


def body_of(table: ClassTable, method: int) -> Body | None:
    """None for a method with no code, or one of the platform."""
    class_ = table.summary.member_class[method]
    file = table.file(class_) if table.binding.is_linked(class_) else None
    code = file.code(method - table.summary.first_member[class_]) if file else None
    return Body(code) if code else None


def slots_of(descriptor: str) -> tuple[int, int]:
    """Of the parameters and of the result. A field is a result."""
    if descriptor not in _SLOTS:
        *parameters, result = [_WIDTHS.get(type_, 1) for type_ in types_in(descriptor)]
        _SLOTS[descriptor] = sum(parameters), result
    return _SLOTS[descriptor]
