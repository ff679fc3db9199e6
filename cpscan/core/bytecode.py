"""The JVM's instruction set (JVMS 6): opcodes, their lengths, their jumps and their effect on the operand stack."""

from typing import Final

from librt.strings import read_i16_be, read_i32_be, read_u16_be
from mypy_extensions import i64

from cpscan.model.errors import FormatError

ACONST_NULL: Final = 1
ICONST_M1: Final = 2
ICONST_0: Final = 3
ICONST_1: Final = 4
ICONST_5: Final = 8
BIPUSH: Final = 16
SIPUSH: Final = 17
LDC: Final = 18
LDC_W: Final = 19
LDC2_W: Final = 20
ILOAD: Final = 21
LLOAD: Final = 22
DLOAD: Final = 24
ALOAD: Final = 25
ILOAD_0: Final = 26
ALOAD_0: Final = 42
ALOAD_3: Final = 45
IALOAD: Final = 46
AALOAD: Final = 50
SALOAD: Final = 53
ISTORE: Final = 54
LSTORE: Final = 55
DSTORE: Final = 57
ASTORE: Final = 58
ISTORE_0: Final = 59
ASTORE_3: Final = 78
IASTORE: Final = 79
AASTORE: Final = 83
SASTORE: Final = 86
POP2: Final = 88
DUP: Final = 89
DUP2: Final = 92
DUP2_X2: Final = 94
SWAP: Final = 95
IADD: Final = 96
ISUB: Final = 100
IDIV: Final = 108
LREM: Final = 113
IAND: Final = 126
IOR: Final = 128
IXOR: Final = 130
IINC: Final = 132
LCMP: Final = 148
DCMPG: Final = 152
IFEQ: Final = 153
IF_ICMPEQ: Final = 159
IF_ACMPEQ: Final = 165
IF_ACMPNE: Final = 166
GOTO: Final = 167
JSR: Final = 168
RET: Final = 169
TABLESWITCH: Final = 170
LOOKUPSWITCH: Final = 171
IRETURN: Final = 172
ARETURN: Final = 176
RETURN: Final = 177
GETSTATIC: Final = 178
PUTSTATIC: Final = 179
GETFIELD: Final = 180
PUTFIELD: Final = 181
INVOKEVIRTUAL: Final = 182
INVOKESPECIAL: Final = 183
INVOKESTATIC: Final = 184
INVOKEINTERFACE: Final = 185
INVOKEDYNAMIC: Final = 186
NEW: Final = 187
NEWARRAY: Final = 188
ANEWARRAY: Final = 189
ARRAYLENGTH: Final = 190
ATHROW: Final = 191
CHECKCAST: Final = 192
INSTANCEOF: Final = 193
WIDE: Final = 196
MULTIANEWARRAY: Final = 197
IFNULL: Final = 198
IFNONNULL: Final = 199
GOTO_W: Final = 200
JSR_W: Final = 201


def _by_opcode(default: int, rows: dict[int, list[int]]) -> bytes:
    table = bytearray([default] * 256)
    for value, opcodes in rows.items():
        for opcode in opcodes:
            table[opcode] = value
    return bytes(table)


# In bytes; 0 where the operands decide.
_LENGTH: Final = _by_opcode(
    1,
    {
        0: [TABLESWITCH, LOOKUPSWITCH, WIDE],
        2: [BIPUSH, LDC, *range(ILOAD, ALOAD + 1), *range(ISTORE, ASTORE + 1), RET, NEWARRAY],
        3: [
            *[SIPUSH, LDC_W, LDC2_W, IINC, NEW, ANEWARRAY, CHECKCAST, INSTANCEOF, IFNULL, IFNONNULL],
            *range(IFEQ, JSR + 1),
            *range(GETSTATIC, INVOKESTATIC + 1),
        ],
        4: [MULTIANEWARRAY],
        5: [INVOKEINTERFACE, INVOKEDYNAMIC, GOTO_W, JSR_W],
    },
)

# The slots that each opcode pops and pushes, in the order of JVMS 7. A long or a double takes two slots.
# A question mark stands where the operands decide, or where the instruction moves a reference.
_STACK_EFFECTS: Final = (
    "00 01 01 01 01 01 01 01 01 02 02 01 01 01 02 02 01 01 ?? ?? 02 "  # constants
    "01 02 01 02 ?? 01 01 01 01 02 02 02 02 01 01 01 01 02 02 02 02 ?? ?? ?? ?? "  # loads from locals
    "21 22 21 22 ?? 21 21 21 "  # loads from arrays
    "?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? "  # stores in locals
    "30 40 30 40 30 30 30 30 "  # stores in arrays
    "10 20 ?? ?? ?? ?? ?? ?? ?? "  # pop, dup, swap
    "21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42 "  # add, sub, mul, div, rem
    "11 22 11 22 21 32 21 32 21 32 21 42 21 42 21 42 00 "  # neg, shifts, and, or, xor, iinc
    "12 11 12 21 21 22 11 12 12 21 22 21 11 11 11 "  # conversions
    "41 21 21 41 41 10 10 10 10 10 10 20 20 20 20 20 20 20 20 "  # comparisons
    "00 01 00 10 10 10 20 10 20 ?? 00 "  # control
    "?? ?? ?? ?? ?? ?? ?? ?? ?? ?? 11 ?? 11 ?? ?? 11 10 10 "  # references
    "?? ?? 10 10 00 01"  # extended
)
VARIES: Final = 9


def _stack_effects(digit: int) -> bytes:
    effects = _STACK_EFFECTS.replace("?", str(VARIES)).split()
    return bytes([int(effect[digit]) for effect in effects]).ljust(256, b"\0")


POPPED: Final = _stack_effects(0)
PUSHED: Final = _stack_effects(1)


def uses_constant(opcode: i64) -> bool:
    if opcode < GETSTATIC:
        return LDC <= opcode <= LDC2_W
    return opcode <= NEW or opcode == ANEWARRAY or CHECKCAST <= opcode <= INSTANCEOF or opcode == MULTIANEWARRAY


def instruction_length(code: bytes, pc: i64) -> i64:
    opcode: i64 = code[pc]
    length: i64 = _LENGTH[opcode]
    if length:
        return length
    if opcode == WIDE:
        return 6 if code[pc + 1] == IINC else 4
    header: i64 = 12 if opcode == TABLESWITCH else 8
    each: i64 = 4 if opcode == TABLESWITCH else 8
    return _switch_operands(pc) - pc + header + each * _case_count(code, pc)


def offsets(code: bytes) -> list[int]:
    """Where each instruction begins."""
    starts: list[int] = []
    pc: i64 = 0
    while pc < len(code):
        starts.append(pc)
        pc += instruction_length(code, pc)
    return starts


def pool_index(code: bytes, pc: i64) -> i64:
    return i64(code[pc + 1]) if code[pc] == LDC else i64(read_u16_be(code, pc + 1))


def local_index(code: bytes, pc: i64) -> i64:
    """The local variable of a load, a store or an iinc, in any of their forms."""
    opcode: i64 = code[pc]
    if opcode == WIDE:
        return i64(read_u16_be(code, pc + 2))
    if ILOAD_0 <= opcode <= ALOAD_3:
        return (opcode - ILOAD_0) & 3
    if ISTORE_0 <= opcode <= ASTORE_3:
        return (opcode - ISTORE_0) & 3
    return code[pc + 1]


def general_form(code: bytes, pc: i64) -> i64:
    """The opcode, with `aload_1` and `wide aload` both read as `aload`, and so on."""
    opcode: i64 = code[pc]
    if opcode == WIDE:
        return code[pc + 1]
    if ILOAD_0 <= opcode <= ALOAD_3:
        return ILOAD + ((opcode - ILOAD_0) >> 2)
    if ISTORE_0 <= opcode <= ASTORE_3:
        return ISTORE + ((opcode - ISTORE_0) >> 2)
    return opcode


def slots_copied(dup: i64) -> i64:
    return 2 if dup >= DUP2 else 1


def slots_skipped(dup: i64) -> i64:
    """How far down a `dup` puts its copy: the 1 of `dup_x1`."""
    return dup - DUP2 if dup >= DUP2 else dup - DUP


def is_conditional_branch(opcode: i64) -> bool:
    return IFEQ <= opcode <= IF_ACMPNE or opcode == IFNULL or opcode == IFNONNULL


def is_switch(opcode: i64) -> bool:
    return opcode == TABLESWITCH or opcode == LOOKUPSWITCH


def is_return(opcode: i64) -> bool:
    return IRETURN <= opcode <= RETURN


def transfers_control(opcode: i64) -> bool:
    """Whether it is a branch, a switch, a return or `athrow`."""
    return IFEQ <= opcode <= RETURN or opcode >= IFNULL or opcode == ATHROW


def jump_count(code: bytes, pc: i64) -> i64:
    """How many targets the instruction has, not counting the next instruction."""
    opcode: i64 = code[pc]
    if is_switch(opcode):
        return 1 + _case_count(code, pc)
    return 1 if IFEQ <= opcode <= JSR or IFNULL <= opcode <= JSR_W else 0


def jump_target(code: bytes, pc: i64, number: i64) -> i64:
    """A switch's first target is its default."""
    opcode: i64 = code[pc]
    if opcode >= GOTO_W:
        return pc + i64(read_i32_be(code, pc + 1))
    if not is_switch(opcode):
        return pc + i64(read_i16_be(code, pc + 1))
    at = _switch_operands(pc)
    if number:
        at += 8 + 4 * number if opcode == TABLESWITCH else 4 + 8 * number
    return pc + i64(read_i32_be(code, at))


def case_key(code: bytes, pc: i64, number: i64) -> i64:
    """The value that takes a switch to the target of this number, from 1."""
    if code[pc] == TABLESWITCH:
        return i64(read_i32_be(code, _switch_operands(pc) + 4)) + number - 1
    return i64(read_i32_be(code, _switch_operands(pc) + 8 * number))


def _switch_operands(pc: i64) -> i64:
    """They are aligned to four bytes."""
    return (pc + 4) & ~3


def _case_count(code: bytes, pc: i64) -> i64:
    at = _switch_operands(pc)
    count = i64(read_i32_be(code, at + 4))
    if code[pc] == TABLESWITCH:
        count = i64(read_i32_be(code, at + 8)) - count + 1
    if count < 0 or at + 4 * count > len(code):
        raise FormatError("a switch runs past the end of its method")
    return count
