"""How two copies of a class differ, apart from pool order, member order and debug attributes."""

import struct
from typing import Final, final

from cpscan.core.classfile import (
    ABSTRACT,
    FINAL,
    INTERFACE,
    PRIVATE,
    PROTECTED,
    PUBLIC,
    STATIC,
    SYNTHETIC,
    ClassFile,
    Member,
)
from cpscan.formats.annotations import Annotations, read_annotations
from cpscan.formats.names import binary_name, java_member
from cpscan.graph.equivalence import Equivalence
from cpscan.model.errors import FormatError
from cpscan.model.finding import Difference

_MODIFIERS: Final = {PUBLIC: "public", PROTECTED: "protected", STATIC: "static", FINAL: "final", ABSTRACT: "abstract"}
_CLASS_MODIFIERS: Final = {PUBLIC: "public", FINAL: "final", ABSTRACT: "abstract", INTERFACE: "interface"}
_MEMBER_API: Final = sum(_MODIFIERS)
_STRICT: Final = 0x0800  # a compiler for Java 17 drops it


def compare(name: str, winner: bytes, hidden: bytes) -> Difference:
    name = binary_name(name)
    if winner == hidden:
        return Difference(name, "identical")
    try:
        one, other = _Copy(winner), _Copy(hidden)
        if one.file.name != other.file.name:
            raise FormatError("wrong name")
        if one.api != other.api or one.traits != other.traits:
            return Difference(name, "other API", one.api_beside(other), other.api_beside(one))
        changes = _changes(one, other)
    except (FormatError, IndexError, struct.error):
        return Difference(name, "other code", other_code=("all of it: one copy is not a valid class file",))
    return Difference(name, "other code" if changes else "equivalent", other_code=tuple(changes))


@final
class _Copy:
    def __init__(self, data: bytes) -> None:
        file = ClassFile(data)
        self.file = file
        self.members: dict[tuple[str, str], Member] = {}  # by name and descriptor
        for member in file.members:
            self.members[member.name, member.descriptor] = member
        self.api = {key: member.flags & _MEMBER_API for key, member in self.members.items() if _is_api(member)}
        self.traits = {f"the modifier {word}" for flag, word in _CLASS_MODIFIERS.items() if file.flags & flag}
        for supertype in [file.superclass, *file.interfaces]:
            if supertype:
                self.traits.add(f"the supertype {binary_name(supertype)}")

    def api_beside(self, other: "_Copy") -> tuple[str, ...]:
        """The API that only this copy has. Modifiers are written where they are all that differs."""
        members: list[str] = []
        for key, flags in self.api.items():
            if other.api.get(key) != flags:
                modifiers = _modifiers(flags) if key in other.members else ""
                members.append(modifiers + java_member(*key))
        return tuple(sorted(members) + sorted(self.traits - other.traits))

    def annotations(self, attributes: dict[str, bytes]) -> Annotations | None:
        return read_annotations(self.file, attributes) if "RuntimeVisibleAnnotations" in attributes else None


def _is_api(member: Member) -> bool:
    if member.flags & PRIVATE or member.name == "<clinit>":
        return False
    # Accessors and lambdas are the compiler's own; a bridge method is linked to like any other.
    return not (member.flags & SYNTHETIC and "$" in member.name)


def _modifiers(flags: int) -> str:
    return "".join([f"{word} " for flag, word in _MODIFIERS.items() if flags & flag])


def _changes(one: _Copy, other: _Copy) -> list[str]:
    equivalence = Equivalence(one.file, other.file)
    changes = [java_member(*key) for key in other.members if key not in one.members]
    for key in one.members:
        if key not in other.members or not _same_member(key, one, other, equivalence):
            changes.append(java_member(*key))
    changes.sort()
    if one.annotations(one.file.attributes) != other.annotations(other.file.attributes):
        changes.append("its annotations")
    return changes


def _same_member(key: tuple[str, str], one: _Copy, other: _Copy, equivalence: Equivalence) -> bool:
    mine, theirs = one.members[key], other.members[key]
    if (mine.flags ^ theirs.flags) & ~_STRICT:
        return False
    if one.annotations(mine.attributes) != other.annotations(theirs.attributes):
        return False
    value, other_value = mine.attributes.get("ConstantValue"), theirs.attributes.get("ConstantValue")
    if value and other_value:
        if not equivalence.same_constant(int.from_bytes(value[:2]), int.from_bytes(other_value[:2])):
            return False
    elif value != other_value:
        return False
    code, other_code = one.file.code(mine.number), other.file.code(theirs.number)
    if code is None or other_code is None:
        return code is None and other_code is None
    return equivalence.same_code(code, other_code)
