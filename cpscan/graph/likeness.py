"""How two copies of a class differ, apart from pool order, member order and debug attributes."""

import struct

from cpscan.formats import bytecode as op
from cpscan.formats.annotations import read_annotations
from cpscan.formats.bootstraps import bootstrap_methods
from cpscan.formats.classfile import (
    ABSTRACT,
    CONSTANT_SIZE,
    FINAL,
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    STATIC,
    SYNTHETIC,
    ClassFile,
    Member,
    Tag,
)
from cpscan.formats.names import binary_name, java_member
from cpscan.model.errors import FormatError
from cpscan.model.finding import Difference

_MODIFIERS = {PUBLIC: "public", PROTECTED: "protected", STATIC: "static", FINAL: "final", ABSTRACT: "abstract"}
_CLASS_MODIFIERS = {PUBLIC: "public", FINAL: "final", ABSTRACT: "abstract", INTERFACE: "interface"}
_MEMBER_API = sum(_MODIFIERS)
_STRICT = 0x0800  # a compiler for Java 17 drops it
_TEXT_CONSTANTS = (Tag.CLASS, Tag.STRING, Tag.METHOD_TYPE)
_DEEPEST_CONSTANT = 20


def compare(name: str, winner: bytes, hidden: bytes) -> Difference:
    name = binary_name(name)
    if winner == hidden:
        return Difference(name, "identical")
    try:
        one, other = _Copy(winner), _Copy(hidden)
        if one.file.name != other.file.name:
            raise FormatError("wrong name")
        if (one.api, one.traits) != (other.api, other.traits):
            return Difference(name, "other API", one.api_beside(other), other.api_beside(one))
        changed = [key for key in one.members.keys() | other.members.keys() if not one.has_same(key, other)]
        annotated = one.annotations(one.file.attributes) != other.annotations(other.file.attributes)
    except (FormatError, IndexError, struct.error):
        return Difference(name, "other code", other_code=("all of it: one copy is not a valid class file",))
    texts = sorted(java_member(*key) for key in changed) + ["its annotations"] * annotated
    return Difference(name, "other code" if texts else "equivalent", other_code=tuple(texts))


class _Copy:
    def __init__(self, data: bytes) -> None:
        self.file = file = ClassFile(data)
        self.members = {(member.name, member.descriptor): member for member in file.fields + file.methods}
        self.api = {
            (member.name, member.descriptor, member.flags & _MEMBER_API)
            for member in self.members.values()
            if not member.flags & PRIVATE and member.name != "<clinit>"
            # Accessors and lambdas are the compiler's own; a bridge method is linked to like any other.
            and not (member.flags & SYNTHETIC and "$" in member.name)
        }  # fmt: skip
        self.traits = {f"the modifier {word}" for flag, word in _CLASS_MODIFIERS.items() if file.flags & flag}
        self.traits |= {f"the supertype {binary_name(name)}" for name in (file.superclass, *file.interfaces) if name}
        self._constants: dict[int, object] = {}

    def api_beside(self, other: "_Copy") -> tuple[str, ...]:
        """The API that only this copy has. Modifiers are written where they are all that differs."""
        members = (
            _modifiers(flags) * ((name, descriptor) in other.members) + java_member(name, descriptor)
            for name, descriptor, flags in self.api - other.api
        )
        return *sorted(members), *sorted(self.traits - other.traits)

    def has_same(self, key: tuple[str, str], other: "_Copy") -> bool:
        mine, theirs = self.members.get(key), other.members.get(key)
        if mine is None or theirs is None or (mine.flags ^ theirs.flags) & ~_STRICT:
            return False
        return self._meaning(mine) == other._meaning(theirs)

    def annotations(self, attributes: dict[str, bytes]) -> object:
        return read_annotations(self.file, attributes) if "RuntimeVisibleAnnotations" in attributes else None

    def _meaning(self, member: Member) -> object:
        value = member.attributes.get("ConstantValue")
        return value and self._constant(int.from_bytes(value)), self._code(member), self.annotations(member.attributes)

    def _code(self, method: Member) -> object:
        """The instructions with constants spelt out and jumps counted in instructions, since `ldc_w` shifts offsets."""
        code = self.file.code(method)
        if code is None:
            return None
        body, starts = code.bytecode, list(op.offsets(code.bytecode))
        number = {at: n for n, at in enumerate([*starts, len(body)])}
        steps: list[object] = []
        for at, end in zip(starts, [*starts[1:], len(body)]):
            opcode = body[at]
            if end - at == 1:
                steps.append(opcode)
            elif opcode in op.POOL_USERS:
                steps.append(
                    (
                        op.LDC if opcode == op.LDC_W else opcode,
                        self._constant(op.pool_index(body, at)),
                        body[at + 3 : end],
                    )
                )
            elif opcode in (op.TABLESWITCH, op.LOOKUPSWITCH):
                steps.append([(key, number.get(target)) for key, target in op.switch_table(body, at)])
            else:
                targets = op.jump_targets(body, at)
                steps.append((opcode, number.get(targets[0])) if targets else body[at:end])
        return steps, [(*map(number.get, row[:3]), row[3] and self._constant(row[3])) for row in code.handlers]

    def _constant(self, index: int, depth: int = 0) -> object:
        if index not in self._constants:
            self._constants[index] = self._read_constant(index, depth)
        return self._constants[index]

    def _read_constant(self, index: int, depth: int) -> object:
        file = self.file
        at, tag = file.offset(index), file.tag(index)
        if depth > _DEEPEST_CONSTANT:
            raise FormatError("constants refer to each other")
        if tag in _TEXT_CONSTANTS:
            return tag, file.named(index)
        if Tag.FIELDREF <= tag <= Tag.INTERFACE_METHODREF:
            return tag, file.member_ref(index)
        if tag == Tag.METHOD_HANDLE:
            return tag, file.data[at + 1], self._constant(file.u2(at + 2), depth + 1)
        if tag in (Tag.DYNAMIC, Tag.INVOKE_DYNAMIC):
            return file.name_and_type(index), [
                self._constant(x, depth + 1) for x in bootstrap_methods(file)[file.u2(at + 1)]
            ]
        return file.data[at : at + CONSTANT_SIZE[tag]]


def _modifiers(flags: int) -> str:
    return "".join(f"{word} " for flag, word in _MODIFIERS.items() if flags & flag)
