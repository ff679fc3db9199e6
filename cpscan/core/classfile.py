"""The class file format (JVMS 4). This is the one reader: it finds where everything is, and decodes on demand."""

from typing import Final, NamedTuple, final

from librt.strings import read_u16_be, read_u32_be
from mypy_extensions import i64, mypyc_attr

from cpscan.core.columns import Column
from cpscan.model.errors import FormatError

MAGIC: Final = 0xCAFEBABE
OBJECT: Final = "java/lang/Object"
RELEASE_TO_MAJOR: Final = 44
PREVIEW_MINOR: Final = 0xFFFF

PUBLIC: Final = 0x1
PRIVATE: Final = 0x2
PROTECTED: Final = 0x4
STATIC: Final = 0x8
FINAL: Final = 0x10
VOLATILE: Final = 0x40
INTERFACE: Final = 0x200
ABSTRACT: Final = 0x400
SYNTHETIC: Final = 0x1000
GENERAL_CATCH_TYPES: Final = ("java/lang/Throwable", "java/lang/Error")  # each catches every error


@final
class Tag:
    UTF8: Final = 1
    INTEGER: Final = 3
    FLOAT: Final = 4
    LONG: Final = 5
    DOUBLE: Final = 6
    CLASS: Final = 7
    STRING: Final = 8
    FIELDREF: Final = 9
    METHODREF: Final = 10
    INTERFACE_METHODREF: Final = 11
    NAME_AND_TYPE: Final = 12
    METHOD_HANDLE: Final = 15
    METHOD_TYPE: Final = 16
    DYNAMIC: Final = 17
    INVOKE_DYNAMIC: Final = 18
    MODULE: Final = 19
    PACKAGE: Final = 20


# The bytes of a constant, by tag, less the text of a Utf8; 0 for a tag that does not exist.
CONSTANT_SIZE: Final = bytes([0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3]).ljust(256, b"\0")
_CODE: Final = 0x436F6465  # "Code"
_LONGEST_CODE: Final = 0xFFFF
_TRUNCATED: Final = "Truncated class file"


class Member(NamedTuple):
    """A field or a method, spelt out."""

    flags: int
    name: str
    descriptor: str
    attributes: dict[str, bytes]
    number: int  # its place among the class's fields and methods, fields first


@final
class Handler:
    """A row of a method's exception table."""

    def __init__(self, file: "ClassFile", table: i64, number: i64) -> None:
        at = table + 8 * number
        self.number: Final = number
        self.start_pc: Final = file.u2(at)
        self.end_pc: Final = file.u2(at + 2)
        self.handler_pc: Final = file.u2(at + 4)
        self.catch_type: Final = file.u2(at + 6)  # 0 for `finally`
        self.caught: Final = file.class_name(self.catch_type) if self.catch_type else "java/lang/Throwable"

    def covers(self, pc: i64) -> bool:
        return self.start_pc <= pc < self.end_pc

    def is_general(self) -> bool:
        """Whether it is a `catch` of every error."""
        return self.catch_type != 0 and self.caught in GENERAL_CATCH_TYPES


@final
class ClassFile:
    """Raises FormatError, in the JVM's words, for bytes that are not a class file."""

    def __init__(self, data: bytes) -> None:
        major, minor = version_of(data)
        self.data: Final = data
        self.major: i64 = major
        self.minor: i64 = minor
        self._constants: Final = _constant_offsets(data)  # the last is the end of the pool
        self._members: Final = Column()  # for each, its offset and then that of its Code attribute
        self.constant_count: i64 = len(self._constants) - 1
        self.header: i64 = self._constants[self.constant_count]
        self.field_count: i64 = 0
        self.attributes_offset: i64 = 0
        self._fields: list[Member] | None = None
        self._spelt_out: list[Member] | None = None
        try:
            self._find_members()
        except IndexError:
            raise FormatError(_TRUNCATED) from None

    def _find_members(self) -> None:
        for number in range(self.supertype_count()):
            self.name_index(self.supertype(number))
        self.name_index(self.this_class())
        at = self._add_members(self.header + 8 + 2 * self.u2(self.header + 6))
        self.field_count = self.member_count()
        self.attributes_offset = self._add_members(at)
        at = self.attributes_offset + 2
        for _ in range(self.u2(self.attributes_offset)):
            at = self._after_attribute(at)
        if at != len(self.data):
            raise FormatError("Extra bytes at the end of class file")

    def _add_members(self, table: i64) -> i64:
        at = table + 2
        for _member in range(self.u2(table)):
            self._members.append(at)
            self.text_start(self.u2(at + 2))
            self.text_start(self.u2(at + 4))
            attributes_count = self.u2(at + 6)
            code: i64 = 0
            at += 8
            for _attribute in range(attributes_count):
                name = self.text_start(self.u2(at))
                if self.u2(name - 2) == 4 and self.u4(name) == _CODE:
                    code = at + 6
                at = self._after_attribute(at)
            self._members.append(code)
        return at

    def _after_attribute(self, at: i64) -> i64:
        self.text_start(self.u2(at))
        end = at + 6 + self.u4(at + 2)
        if end > len(self.data):
            raise FormatError(_TRUNCATED)
        return end

    def u2(self, at: i64) -> i64:
        return i64(read_u16_be(self.data, at))

    def u4(self, at: i64) -> i64:
        return i64(read_u32_be(self.data, at))

    # The constant pool

    def offset(self, index: i64) -> i64:
        if index <= 0 or index >= self.constant_count:
            raise _invalid_index(index)
        return self._constants[index]

    def tag(self, index: i64) -> i64:
        return self.data[self.offset(index)]

    def operands(self, index: i64, tag: i64) -> i64:
        """The offset of what follows the tag of a constant that must have this tag."""
        at = self.offset(index)
        if self.data[at] != tag:
            raise _invalid_index(index)
        return at + 1

    def text_start(self, utf8: i64) -> i64:
        return self.operands(utf8, Tag.UTF8) + 2

    def text_end(self, start: i64) -> i64:
        return start + self.u2(start - 2)

    def name_index(self, class_index: i64) -> i64:
        index = self.u2(self.operands(class_index, Tag.CLASS))
        self.text_start(index)
        return index

    def class_index(self, reference: i64) -> i64:
        """The owner of a field or method reference."""
        if not Tag.FIELDREF <= self.tag(reference) <= Tag.INTERFACE_METHODREF:
            raise _invalid_index(reference)
        return self.u2(self.offset(reference) + 1)

    def name_and_type_offset(self, index: i64) -> i64:
        """Of a member reference or a dynamic constant: where the indexes of its name and descriptor are."""
        return self.operands(self.u2(self.offset(index) + 3), Tag.NAME_AND_TYPE)

    def utf8(self, index: i64) -> str:
        start = self.text_start(index)
        return decode(self.data[start : self.text_end(start)])

    def class_name(self, index: i64) -> str:
        return self.utf8(self.name_index(index))

    def named(self, index: i64) -> str:
        """The text of a Class, String, MethodType, Module or Package constant."""
        tag = self.tag(index)
        if tag == Tag.UTF8 or CONSTANT_SIZE[tag] != 3:
            raise _invalid_index(index)
        return self.utf8(self.u2(self.offset(index) + 1))

    def name_and_type(self, index: i64) -> tuple[str, str]:
        at = self.name_and_type_offset(index)
        return self.utf8(self.u2(at)), self.utf8(self.u2(at + 2))

    def member_ref(self, index: i64) -> tuple[str, str, str]:
        """The owner, name and descriptor."""
        name, descriptor = self.name_and_type(index)
        return self.class_name(self.class_index(index)), name, descriptor

    def slots(self) -> range:
        return range(1, self.constant_count)

    # The class

    @property
    def flags(self) -> i64:
        return self.u2(self.header)

    def this_class(self) -> i64:
        return self.u2(self.header + 2)

    def super_class(self) -> i64:
        return self.u2(self.header + 4)

    def supertype_count(self) -> i64:
        return self.u2(self.header + 6) + (1 if self.super_class() else 0)

    def supertype(self, number: i64) -> i64:
        """The interfaces and then the superclass, which is the order that the JVM loads them in."""
        return self.u2(self.header + 8 + 2 * number) if number < self.u2(self.header + 6) else self.super_class()

    @property
    def name(self) -> str:
        return self.class_name(self.this_class())

    @property
    def superclass(self) -> str | None:
        return self.class_name(self.super_class()) if self.super_class() else None

    @property
    def interfaces(self) -> list[str]:
        return [self.class_name(self.supertype(number)) for number in range(self.u2(self.header + 6))]

    # Fields and methods

    def member_count(self) -> i64:
        return len(self._members) >> 1

    def member_offset(self, number: i64) -> i64:
        """Where its access_flags, name_index and descriptor_index are."""
        return self._members[2 * number]

    def member(self, number: i64) -> Member:
        at = self.member_offset(number)
        name = self.utf8(self.u2(at + 2))
        return Member(self.u2(at), name, self.utf8(self.u2(at + 4)), self._attributes(at + 6), number)

    @property
    def members(self) -> list[Member]:
        if self._spelt_out is None:
            self._spelt_out = [self.member(number) for number in range(self.member_count())]
        return self._spelt_out

    @property
    def fields(self) -> list[Member]:
        if self._fields is None:
            self._fields = [self.member(number) for number in range(self.field_count)]
        return self._fields

    @property
    def methods(self) -> list[Member]:
        return self.members[self.field_count :]

    def code(self, number: i64) -> "Code | None":
        at = self._members[2 * number + 1]
        return Code(self, at) if at else None

    # Attributes

    def find_attribute(self, table: i64, name: bytes) -> i64:
        """The offset of the body of an attribute in the table at this offset, or 0."""
        at = table + 2
        for _ in range(self.u2(table)):
            start = self.text_start(self.u2(at))
            if self.u2(start - 2) == len(name) and self.data[start : self.text_end(start)] == name:
                return at + 6
            at = self._after_attribute(at)
        return 0

    @property
    def attributes(self) -> dict[str, bytes]:
        return self._attributes(self.attributes_offset)

    def _attributes(self, table: i64) -> dict[str, bytes]:
        attributes = {}
        at = table + 2
        for _ in range(self.u2(table)):
            end = self._after_attribute(at)
            attributes[self.utf8(self.u2(at))] = self.data[at + 6 : end]
            at = end
        return attributes

    def class_list(self, attribute: str) -> list[str] | None:
        """The classes of an attribute such as PermittedSubclasses, or None if it is absent."""
        body = self.attributes.get(attribute)
        return None if body is None else [self.class_name(index) for index in u2s(body)[1:]]

    def bootstrap_methods(self) -> Column:
        """The offset of each entry of BootstrapMethods: its method, its number of arguments, then the arguments."""
        entries = Column()
        table = self.find_attribute(self.attributes_offset, b"BootstrapMethods")
        at = table + 2
        for _ in range(self.u2(table) if table else i64(0)):
            entries.append(at)
            at += 4 + 2 * self.u2(at + 2)
        return entries


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Code:
    """A method's Code attribute (JVMS 4.7.3)."""

    def __init__(self, file: ClassFile, at: i64) -> None:
        attribute_end = at + file.u4(at - 4)
        code_length = file.u4(at + 4) if at + 8 <= attribute_end else i64(0)
        code_end = at + 8 + code_length
        if code_length == 0 or code_length > _LONGEST_CODE or code_end + 4 > attribute_end:
            raise FormatError(f"Invalid method Code length {code_length}")
        self.file: Final = file
        self.bytecode: Final = file.data[at + 8 : code_end]
        self.handler_count: i64 = file.u2(code_end)
        self._exception_table: i64 = code_end + 2
        self.attributes_offset: i64 = code_end + 2 + 8 * self.handler_count
        if self.attributes_offset + 2 > attribute_end:
            raise FormatError("Code segment has wrong length")

    def start_pc(self, handler: i64) -> i64:
        return self.file.u2(self._exception_table + 8 * handler)

    def handler_pc(self, handler: i64) -> i64:
        return self.file.u2(self._exception_table + 8 * handler + 4)

    def catch_type(self, handler: i64) -> i64:
        return self.file.u2(self._exception_table + 8 * handler + 6)

    @property
    def handlers(self) -> list[Handler]:
        return [Handler(self.file, self._exception_table, number) for number in range(self.handler_count)]


def version_of(data: bytes) -> tuple[int, int]:
    """Major and minor. The JVM checks them before it reads any further."""
    if len(data) < 8:
        raise FormatError(_TRUNCATED)
    magic = i64(read_u32_be(data, 0))
    if magic != MAGIC:
        raise FormatError(f"Incompatible magic value {magic}")
    return read_u16_be(data, 6), read_u16_be(data, 4)


def _constant_offsets(data: bytes) -> Column:
    length: i64 = len(data)
    if length < 10:
        raise FormatError(_TRUNCATED)
    count = max(i64(read_u16_be(data, 8)), 1)
    offsets = Column(count + 1)
    sizes = CONSTANT_SIZE
    at: i64 = 10
    index: i64 = 1
    while index < count:
        if at + 3 > length:
            raise FormatError(_TRUNCATED)
        offsets[index] = at
        index += 1
        tag: i64 = data[at]
        if tag == Tag.UTF8:
            at += 3 + i64(read_u16_be(data, at + 1))
            continue
        size: i64 = sizes[tag]
        if size == 0:
            raise FormatError(f"Unknown constant tag {tag}")
        if tag == Tag.LONG or tag == Tag.DOUBLE:  # these take two slots
            offsets[index] = at
            index += 1
        at += size
    offsets[count] = at
    return offsets


def _invalid_index(index: i64) -> FormatError:
    return FormatError(f"Invalid constant pool index {index}")


def decode(raw: bytes) -> str:
    """Modified UTF-8: NUL is two bytes, and a supplementary character is a pair of surrogates."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return _decode_modified(raw)


def _decode_modified(raw: bytes) -> str:
    try:
        units = raw.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return raw.decode("utf-8", "replace")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def u2s(body: bytes) -> list[int]:
    return [read_u16_be(body, at) for at in range(0, len(body) - 1, 2)]
