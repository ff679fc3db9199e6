"""One class file (JVMS 4), read in full. `scanner/indexer.py` reads them by the thousand."""

import struct
from enum import IntEnum
from typing import NamedTuple

from cpscan.model.errors import FormatError

MAGIC = 0xCAFEBABE
OBJECT = "java/lang/Object"
RELEASE_TO_MAJOR = 44
PREVIEW_MINOR = 0xFFFF

PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL = 0x1, 0x2, 0x4, 0x8, 0x10
INTERFACE, ABSTRACT, SYNTHETIC, ENUM = 0x200, 0x400, 0x1000, 0x4000


class Tag(IntEnum):
    UTF8 = 1
    INTEGER = 3
    FLOAT = 4
    LONG = 5
    DOUBLE = 6
    CLASS = 7
    STRING = 8
    FIELDREF = 9
    METHODREF = 10
    INTERFACE_METHODREF = 11
    NAME_AND_TYPE = 12
    METHOD_HANDLE = 15
    METHOD_TYPE = 16
    DYNAMIC = 17
    INVOKE_DYNAMIC = 18
    MODULE = 19
    PACKAGE = 20


# The bytes of a constant, by tag, less the text of a Utf8; 0 for a tag that does not exist.
CONSTANT_SIZE = bytes([0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3]).ljust(256, b"\0")

_ATTRIBUTE = struct.Struct(">HI").unpack_from
_THREE = struct.Struct(">HHH").unpack_from


class Member(NamedTuple):
    flags: int
    name: str
    descriptor: str
    attributes: dict[str, bytes]


class Code(NamedTuple):
    bytecode: bytes
    handlers: list[tuple[int, int, int, int]]  # start_pc, end_pc, handler_pc, catch_type
    attributes: dict[str, bytes]


def walk_pool(data: bytes | bytearray, at: int, slots: int) -> list[int]:
    """The offsets of `slots` constants, and then of the byte after them."""
    offsets: list[int] = []
    add, sizes = offsets.append, CONSTANT_SIZE
    remaining = iter(range(slots))
    for _ in remaining:
        add(at)
        tag = data[at]
        if tag == 1:
            at += 3 + (data[at + 1] << 8 | data[at + 2])
        elif size := sizes[tag]:
            if size == 9 and next(remaining, None) is not None:
                add(at)  # a long or double takes two slots
            at += size
        else:
            raise FormatError(f"Unknown constant tag {tag}")
    add(at)
    return offsets


def decode(raw: bytes | bytearray) -> str:
    """Modified UTF-8: NUL is two bytes, and a supplementary character is a pair of surrogates."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        try:
            units = raw.replace(b"\xc0\x80", b"\0").decode(errors="surrogatepass")
        except UnicodeDecodeError:
            return raw.decode(errors="replace")
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def version_of(data: bytes) -> tuple[int, int]:
    """Major and minor. The JVM checks them before it reads any further."""
    if len(data) < 8:
        raise FormatError("Truncated class file")
    magic, minor, major = struct.unpack_from(">IHH", data)
    if magic != MAGIC:
        raise FormatError(f"Incompatible magic value {magic}")
    return major, minor


class ClassFile:
    """Raises FormatError, in the JVM's words, for bytes that are not a class file."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.major, self.minor = version_of(data)
        self._text: dict[int, str] = {}
        try:
            *self._offsets, at = [0, *walk_pool(data, 10, self.u2(8) - 1)]
            self.flags, this, parent = _THREE(data, at)
            self.name = self.class_name(this)
            self.superclass = self.class_name(parent) if parent else None
            count = self.u2(at + 6)
            self.interfaces = [self.class_name(x) for x in struct.unpack_from(f">{count}H", data, at + 8)]
            self.fields, at = self._members(at + 8 + 2 * count)
            self.methods, at = self._members(at)
            self.attributes, at = self._attributes(data, at)
        except (IndexError, struct.error):
            raise FormatError("Truncated class file") from None
        if at != len(data):
            raise FormatError("Extra bytes at the end of class file")

    def u2(self, at: int) -> int:
        return self.data[at] << 8 | self.data[at + 1]

    def slots(self) -> range:
        return range(1, len(self._offsets))

    def tag(self, index: int) -> int:
        return self.data[self.offset(index)]

    def offset(self, index: int, *tags: int) -> int:
        if not 0 < index < len(self._offsets) or (tags and self.data[self._offsets[index]] not in tags):
            raise FormatError(f"Invalid constant pool index {index}")
        return self._offsets[index]

    def utf8(self, index: int) -> str:
        text = self._text.get(index)
        if text is None:
            at = self.offset(index, 1) + 3
            text = self._text[index] = decode(self.data[at : at + self.u2(at - 2)])
        return text

    def class_name(self, index: int) -> str:
        return self.utf8(self.u2(self.offset(index, 7) + 1))

    def named(self, index: int) -> str:
        """The text of a Class, String, MethodType, Module or Package constant."""
        return self.utf8(self.u2(self.offset(index, 7, 8, 16, 19, 20) + 1))

    def name_and_type(self, index: int) -> tuple[str, str]:
        """Of a member reference or a dynamic constant."""
        at = self.offset(self.u2(self.offset(index, 9, 10, 11, 17, 18) + 3), 12)
        return self.utf8(self.u2(at + 1)), self.utf8(self.u2(at + 3))

    def member_ref(self, index: int) -> tuple[str, str, str]:
        """The owner, name and descriptor."""
        return self.class_name(self.u2(self.offset(index, 9, 10, 11) + 1)), *self.name_and_type(index)

    def class_list(self, attribute: str) -> list[str] | None:
        """The classes of an attribute such as PermittedSubclasses, or None if it is absent."""
        body = self.attributes.get(attribute)
        return None if body is None else [self.class_name(index) for index in u2s(body)[1:]]

    def code(self, method: Member) -> Code | None:
        if (body := method.attributes.get("Code")) is None:
            return None
        try:
            end = 8 + int.from_bytes(body[4:8])
            after = end + 2 + 8 * int.from_bytes(body[end : end + 2])
            handlers = list(struct.iter_unpack(">4H", body[end + 2 : after]))
            return Code(body[8:end], handlers, self._attributes(body, after)[0])
        except (IndexError, struct.error):
            raise FormatError(f"Wrong size of the Code attribute of {method.name}") from None

    def _members(self, at: int) -> tuple[list[Member], int]:
        members, count = [], self.u2(at)
        at += 2
        for _ in range(count):
            flags, name, descriptor = _THREE(self.data, at)
            attributes, at = self._attributes(self.data, at + 6)
            members.append(Member(flags, self.utf8(name), self.utf8(descriptor), attributes))
        return members, at

    def _attributes(self, data: bytes, at: int) -> tuple[dict[str, bytes], int]:
        attributes, count = {}, data[at] << 8 | data[at + 1]
        at += 2
        for _ in range(count):
            name, length = _ATTRIBUTE(data, at)
            at += 6 + length
            if at > len(data):
                raise IndexError
            attributes[self.utf8(name)] = data[at - length : at]
        return attributes, at


def u2s(body: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f">{len(body) // 2}H", body)
