"""The assignments that the verifier checks in a method (JVMS 4.10), since checking one loads classes.

One pass follows the types on the stack and in locals. Where it cannot tell a type it assumes nothing.
"""

import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cpscan.formats import bytecode as op
from cpscan.formats.bootstraps import bootstrap_methods
from cpscan.formats.classfile import STATIC, ClassFile, Code, Member, Tag
from cpscan.formats.names import classes_in, types_in
from cpscan.model.errors import FormatError

# A type is the descriptor of a reference, or None: a primitive, null, or unknown. A long or double is two of them.
Type = str | None
THROWABLE = "Ljava/lang/Throwable;"


class Assignment(NamedTuple):
    source: str
    target: str
    is_receiver: bool = False  # of invokeinterface


def _effects() -> dict[int, tuple[int, int]]:
    """The slots popped and pushed by the instructions that move no class type."""
    effects = dict.fromkeys([0, op.IINC, op.GOTO, op.GOTO_W, op.RET, op.RETURN], (0, 0))
    rows = {
        (0, 1): [*range(1, 9), 11, 12, 13, 16, 17, 21, 23, *range(26, 30), *range(34, 38), op.JSR, op.JSR_W],
        (0, 2): [9, 10, 14, 15, op.LDC2_W, 22, 24, *range(30, 34), *range(38, 42)],
        (1, 0): [87, *range(153, 159), 170, 171, 172, 174, 194, 195, op.IFNULL, op.IFNONNULL],
        (2, 0): [88, *range(159, 167), 173, 175],
        (3, 0): [79, 81, 83, 84, 85, 86],
        (4, 0): [80, 82],
        (1, 1): [116, 118, 134, 139, 145, 146, 147, op.NEWARRAY, 190, op.INSTANCEOF],
        (1, 2): [133, 135, 140, 141],
        (2, 1): [46, 48, 51, 52, 53, *range(96, 116, 2), *range(120, 132, 2), 136, 137, 142, 144, 149, 150],
        (2, 2): [47, 49, 117, 119, 138, 143],
        (3, 2): [121, 123, 125],
        (4, 1): [op.LCMP, 151, op.DCMPG],
        (4, 2): [*range(97, 116, 2), 127, 129, 131],
    }
    return effects | {opcode: effect for effect, opcodes in rows.items() for opcode in opcodes}


_EFFECTS = _effects()
_KNOWN = WeakKeyDictionary[ClassFile, list[list[Assignment]]]()  # the modules of a build share most classes
_DUPLICATES = {89: (1, 1), 90: (1, 2), 91: (1, 3), 92: (2, 2), 93: (2, 3), 94: (2, 4)}  # slots copied, and how deep
_SWAP = 95
_ENDS = frozenset(
    [op.GOTO, op.GOTO_W, op.JSR, op.JSR_W, op.RET, op.TABLESWITCH, op.LOOKUPSWITCH, op.ATHROW, *op.RETURNS]
)
_JUMPS = frozenset([*op.CONDITIONAL_BRANCHES, op.GOTO, op.GOTO_W, op.TABLESWITCH, op.LOOKUPSWITCH])


def class_assignments(file: ClassFile) -> list[list[Assignment]]:
    """For each method, those that no earlier one makes. A call's receiver is checked in every method that runs."""
    if file not in _KNOWN:
        seen: set[Assignment] = set()
        _KNOWN[file] = []
        for method in file.methods:
            _KNOWN[file].append(new := sorted(_assignments(file, method) - seen))
            seen.update(assignment for assignment in new if not assignment.is_receiver)
    return _KNOWN[file]


def _assignments(file: ClassFile, method: Member) -> set[Assignment]:
    """Those between differently named class types. A catch type counts as assigned to Throwable."""
    try:
        code = file.code(method)
        return _Pass(file, method, code).run() if code else set()
    except (FormatError, IndexError, KeyError, ValueError, struct.error):
        return set()


def dynamic_types(file: ClassFile, method: Member) -> list[str]:
    """The classes that a method's invokedynamic instructions name, in their descriptors and arguments."""
    try:
        code = file.code(method)
        body = code.bytecode if code and op.INVOKEDYNAMIC in code.bytecode else b""
        indexes = [op.pool_index(body, at) for at in op.offsets(body) if body[at] == op.INVOKEDYNAMIC]
        arguments = (x for index in indexes for x in bootstrap_methods(file)[file.u2(file.offset(index) + 1)])
        descriptors = [file.named(x) for x in arguments if file.tag(x) == Tag.METHOD_TYPE]
        return [name for x in descriptors + [file.name_and_type(x)[1] for x in indexes] for name in classes_in(x)]
    except (FormatError, IndexError):
        return []


def _slots(type_: str) -> list[Type]:
    return [type_] if type_[0] in "L[" else [] if type_ == "V" else [None] * (2 if type_ in "JD" else 1)


def _class_type(name: str) -> str:
    return name if name.startswith("[") else f"L{name};"


class _Pass:
    def __init__(self, file: ClassFile, method: Member, code: Code) -> None:
        self.file, self.code, self.found = file, code, set[Assignment]()
        *parameters, self.result = types_in(method.descriptor)
        declared = [_slots(type_) for type_ in ([] if method.flags & STATIC else [f"L{file.name};"]) + parameters]
        self.locals: dict[int, Type] = dict(enumerate(slot for slots in declared for slot in slots))
        self.stack: list[Type] = []
        self.frames = dict(self._frames(code.attributes.get("StackMapTable", b"\0\0"), declared))
        self.inferred = not self.frames

    def _frames(
        self, table: bytes, locals_: list[list[Type]]
    ) -> Iterator[tuple[int, tuple[dict[int, Type], list[Type]]]]:
        data = iter(table)

        def u2() -> int:
            return next(data, 0) << 8 | next(data, 0)

        def items(count: int) -> list[list[Type]]:
            tags = ((tag, u2() if tag >= 7 else 0) for tag in (next(data, 0) for _ in range(count)))
            return [
                [_class_type(self.file.class_name(x))] if tag == 7 else [None] * (1 + (tag in (3, 4)))
                for tag, x in tags
            ]

        at = -1
        for _ in range(u2()):
            kind = next(data, 0)
            at += 1 + (kind % 64 if kind < 128 else u2())
            stack = items(1) if 64 <= kind < 128 or kind == 247 else []
            if kind == 255:
                locals_ = items(u2())
                stack = items(u2())
            elif kind > 247:
                locals_ = locals_[: kind - 251] if kind < 251 else locals_ + items(kind - 251)
            yield at, (dict(enumerate(x for slots in locals_ for x in slots)), [x for slots in stack for x in slots])

    def run(self) -> set[Assignment]:
        code, falls_through = self.code.bytecode, True
        for _, _, handler, catch_type in self.code.handlers:
            caught = _class_type(self.file.class_name(catch_type)) if catch_type else THROWABLE
            self._assign(caught, THROWABLE)
            self._assign(caught, self.frames.setdefault(handler, ({}, [caught]))[1][0] if not self.inferred else None)
            self.frames.setdefault(handler, ({}, [None]))
        for at in op.offsets(code):
            if at in self.frames:
                if falls_through:
                    self._flow_to(at)
                self.locals, self.stack = dict(self.frames[at][0]), list(self.frames[at][1])
            elif not falls_through:
                self.locals, self.stack = {}, []
            self._execute(code, at)
            if code[at] in _JUMPS:
                for target in op.jump_targets(code, at):
                    self._flow_to(target)
            falls_through = code[at] not in _ENDS
        return self.found

    def _flow_to(self, at: int) -> None:
        locals_, stack = self.frames.setdefault(at, (dict(self.locals), list(self.stack)))
        if self.inferred:  # an old class file has no frames, so keep what all paths agree on
            agreed = {slot: type_ for slot, type_ in locals_.items() if self.locals.get(slot) == type_}
            self.frames[at] = agreed, [one if one == other else None for one, other in zip(stack, self.stack)]
            return
        for source, target in [*zip(self.stack, stack), *zip(map(self.locals.get, locals_), locals_.values())]:
            if source != target:
                self._assign(source, target)

    def _assign(self, source: Type, target: Type, *, is_receiver: bool = False) -> None:
        while source and target and source[0] == target[0] == "[":
            source, target = source[1:], target[1:]
        if source and target and source != target and source[0] == target[0] == "L" and target != "Ljava/lang/Object;":
            self.found.add(Assignment(source[1:-1], target[1:-1], is_receiver))

    def _pop(self, type_: str = "I", *, is_receiver: bool = False) -> Type:
        value = self.stack.pop() if self.stack else None
        if type_ in "JD":
            del self.stack[-1:]
        elif value:
            self._assign(value, type_, is_receiver=is_receiver)
        return value

    def _execute(self, code: bytes, at: int) -> None:
        opcode, stack = code[at], self.stack
        wide = opcode == op.WIDE
        opcode = code[at + 1] if wide else opcode
        if effect := _EFFECTS.get(opcode):
            stack[max(0, len(stack) - effect[0]) :] = [None] * effect[1]
        elif op.ALOAD_0 <= opcode <= op.ALOAD_0 + 3:
            stack.append(self.locals.get(opcode - op.ALOAD_0))
        elif op.GETSTATIC <= opcode <= op.INVOKEDYNAMIC:
            self._use_member(opcode, op.pool_index(code, at))
        elif opcode == op.ALOAD or 54 <= opcode <= op.ASTORE:
            self._use_local(opcode, code[at + 2] << 8 | code[at + 3] if wide else code[at + 1])
        elif op.ASTORE < opcode <= op.ASTORE_0 + 3:
            self._use_local(54 + (opcode - 59) // 4, (opcode - 59) % 4)
        elif opcode in _DUPLICATES:
            copied, depth = _DUPLICATES[opcode]
            stack[-depth:] = stack[-copied:] + stack[-depth:]
        elif opcode == _SWAP:
            stack[-2:] = stack[:-3:-1]
        elif opcode == op.AALOAD:
            array = (self._pop(), self._pop())[1]
            stack.append(array[1:] if array and array[0] == "[" else None)
        elif opcode in (op.ARETURN, op.ATHROW):
            self._pop(self.result if opcode == op.ARETURN else THROWABLE)
        elif opcode in (op.LDC, op.LDC_W):
            stack.append("Ljava/lang/String;" if self.file.tag(op.pool_index(code, at)) == Tag.STRING else None)
        else:
            type_ = _class_type(self.file.class_name(op.pool_index(code, at)))
            popped = code[at + 3] if opcode == op.MULTIANEWARRAY else opcode != op.NEW
            stack[max(0, len(stack) - popped) :] = [f"[{type_}" if opcode == op.ANEWARRAY else type_]

    def _use_local(self, opcode: int, slot: int) -> None:
        if opcode == op.ALOAD:
            self.stack.append(self.locals.get(slot))
        else:
            self.locals[slot] = self._pop("J" if opcode in (55, 57) else "I")

    def _use_member(self, opcode: int, index: int) -> None:
        parameters, receiver, result = _effect_of_member(self.file, opcode, index)
        for type_ in parameters:
            self._pop(type_)
        if receiver:
            self._pop(receiver, is_receiver=opcode == op.INVOKEINTERFACE)
        self.stack += result


@lru_cache(maxsize=1024)
def _effect_of_member(file: ClassFile, opcode: int, index: int) -> tuple[list[str], str | None, list[Type]]:
    """The types that the instruction takes, last first; its receiver's; and what it pushes."""
    name, descriptor = file.name_and_type(index)
    *parameters, result = types_in(descriptor)
    if opcode in (op.PUTSTATIC, op.PUTFIELD):
        parameters, result = [result], "V"
    receiver = None
    if op.GETFIELD <= opcode <= op.INVOKEINTERFACE and opcode != op.INVOKESTATIC:
        receiver = "I" if name == "<init>" else _class_type(file.member_ref(index)[0])
    return parameters[::-1], receiver, _slots(result)
