"""The JVM's instruction set (JVMS 6): opcodes, lengths and jumps."""

import struct
from collections.abc import Iterator

from cpscan.model.errors import FormatError

ICONST_0, ICONST_1, SIPUSH, LDC, LDC_W, LDC2_W = 3, 4, 17, 18, 19, 20
ALOAD, ALOAD_0, AALOAD, ASTORE, ASTORE_0, IINC = 25, 42, 50, 58, 75, 132
LCMP, DCMPG, IFEQ, IFNE, GOTO, JSR, RET = 148, 152, 153, 154, 167, 168, 169
TABLESWITCH, LOOKUPSWITCH, IRETURN, ARETURN, RETURN = 170, 171, 172, 176, 177
GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD = 178, 179, 180, 181
INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE, INVOKEDYNAMIC = 183, 184, 185, 186
NEW, NEWARRAY, ANEWARRAY, ATHROW, CHECKCAST, INSTANCEOF = 187, 188, 189, 191, 192, 193
WIDE, MULTIANEWARRAY, IFNULL, IFNONNULL, GOTO_W, JSR_W = 196, 197, 198, 199, 200, 201

CONDITIONAL_BRANCHES = frozenset([*range(IFEQ, GOTO), IFNULL, IFNONNULL])
RETURNS = frozenset(range(IRETURN, RETURN + 1))
POOL_USERS = frozenset(
    [LDC, LDC_W, LDC2_W, *range(GETSTATIC, NEWARRAY), ANEWARRAY, CHECKCAST, INSTANCEOF, MULTIANEWARRAY]
)

_LONGER = {
    0: [TABLESWITCH, LOOKUPSWITCH, WIDE],
    2: [16, LDC, *range(21, 26), *range(54, 59), RET, NEWARRAY],
    3: [
        *(SIPUSH, LDC_W, LDC2_W, IINC, NEW, ANEWARRAY, CHECKCAST, INSTANCEOF, IFNULL, IFNONNULL),
        *range(IFEQ, RET),
        *range(GETSTATIC, INVOKEINTERFACE),
    ],
    4: [MULTIANEWARRAY],
    5: [INVOKEINTERFACE, INVOKEDYNAMIC, GOTO_W, JSR_W],
}
# By opcode; 0 where the operands decide.
LENGTH = bytes(next((size for size, opcodes in _LONGER.items() if opcode in opcodes), 1) for opcode in range(256))


def variable_length(code: bytes | bytearray, at: int, start: int = 0) -> int:
    """Of the switch or `wide` at `at`, in a method whose code begins at `start`."""
    if code[at] == WIDE:
        return 6 if code[at + 1 : at + 2] == bytes([IINC]) else 4
    table = at + 4 - (at - start) % 4
    first, second = (int.from_bytes(code[x : x + 4], signed=True) for x in (table + 4, table + 8))
    return table - at + (12 + 4 * max(0, second - first + 1) if code[at] == TABLESWITCH else 8 + 8 * max(0, first))


def offsets(code: bytes | bytearray, at: int = 0, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Where each instruction from `at` on begins."""
    end = len(code) if end is None else end
    while at < end:
        yield at
        at += LENGTH[code[at]] or variable_length(code, at, start)


def pool_index(code: bytes, at: int) -> int:
    return code[at + 1] if code[at] == LDC else code[at + 1] << 8 | code[at + 2]


def switch_table(code: bytes, at: int) -> list[tuple[int | None, int]]:
    """Each case's key and target; the default, first, has no key."""
    table, end = at + 4 - at % 4, at + variable_length(code, at)
    if end > len(code):
        raise FormatError("a switch runs past the end of its method")
    words = struct.unpack_from(f">{(end - table) // 4}i", code, table)
    cases = enumerate(words[3:], words[1]) if code[at] == TABLESWITCH else zip(words[2::2], words[3::2])
    return [(None, at + words[0]), *((key, at + jump) for key, jump in cases)]


def jump_targets(code: bytes, at: int) -> list[int]:
    opcode = code[at]
    if IFEQ <= opcode <= JSR or IFNULL <= opcode <= JSR_W:
        return [at + int.from_bytes(code[at + 1 : at + LENGTH[opcode]], signed=True)]
    return [target for _, target in switch_table(code, at)] if opcode in (TABLESWITCH, LOOKUPSWITCH) else []
