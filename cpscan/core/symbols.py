"""A class's constants as the symbols of a summary. Each is worked out once, when it is first asked for.

A *value type* is what the verifier knows of a value: a type's row with the number of array dimensions, or
NO_CLASS for a primitive, null or something unknown.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from cpscan.core.classfile import OBJECT, ClassFile, Tag
from cpscan.core.columns import NONE, Column, HashTable, WideColumn
from cpscan.core.hashing import combine, hash_bytes
from cpscan.core.summary import Summary
from cpscan.model.errors import FormatError

NO_CLASS: Final[i64] = 0
SECOND_SLOT: Final = 1  # of a long or a double
DIMENSIONS: Final = 0xFF
IN_JAVA: Final = 0x100  # the name starts with `java/`, so only the JDK can have the class
_TYPE_SHIFT: Final = 9

_UNKNOWN: Final = -1
_MOST_CONSTANTS: Final = 1 << 16
_LONGEST_NAME: Final = 255
_JAVA: Final = b"java/"
_CLASS_SUFFIX: Final = b".class"


def is_reference(value_type: i64) -> bool:
    return value_type > SECOND_SLOT


def type_of(value_type: i64) -> i64:
    """For an array, the type of its elements. NONE if there is no class in it."""
    return (value_type >> _TYPE_SHIFT) - 1


@final
class Symbols:
    def __init__(self, summary: Summary, file: ClassFile) -> None:
        self._summary: Final = summary
        self._value_types: Final = HashTable(1024)  # by the hash of the name
        self._descriptor_rows: Final = HashTable(1024)  # by the hash of the text
        # For each descriptor: the slots of its parameters, those of its result, the result, and each parameter slot.
        self._descriptors: Final = Column()
        self.file = file
        # By the index of a constant. Each is filled in only once the constant's tag has been checked.
        self._text_hashes = WideColumn()
        self._class_types: Final = Column(_MOST_CONSTANTS)
        self._string_types: Final = Column(_MOST_CONSTANTS)
        self._owners: Final = Column(_MOST_CONSTANTS)
        self._descriptors_of_texts: Final = Column(_MOST_CONSTANTS)
        self._descriptors_of_references: Final = Column(_MOST_CONSTANTS)
        self._constant_count: i64 = _MOST_CONSTANTS
        self.object: i64 = 0
        self.throwable: i64 = 0
        self.string: i64 = 0
        self.object = self.named_type(OBJECT.encode())
        self.throwable = self.named_type(b"java/lang/Throwable")
        self.string = self.named_type(b"java/lang/String")

    def start(self, file: ClassFile) -> None:
        self.file = file
        self._text_hashes = WideColumn(file.constant_count)
        self._class_types.fill(self._constant_count, _UNKNOWN)
        self._string_types.fill(self._constant_count, _UNKNOWN)
        self._owners.fill(self._constant_count, _UNKNOWN)
        self._descriptors_of_texts.fill(self._constant_count, _UNKNOWN)
        self._descriptors_of_references.fill(self._constant_count, _UNKNOWN)
        self._constant_count = file.constant_count

    def text_hash(self, utf8: i64) -> i64:
        if self._text_hashes[utf8] == 0:
            start = self.file.text_start(utf8)
            self._text_hashes[utf8] = hash_bytes(self.file.data, start, self.file.text_end(start))
        return self._text_hashes[utf8]

    def signature(self, reference: i64) -> i64:
        """Of a field or method reference."""
        return self.signature_at(self.file.name_and_type_offset(reference))

    def signature_at(self, at: i64) -> i64:
        """Of the name_index and descriptor_index at this offset."""
        return combine(self.text_hash(self.file.u2(at)), self.text_hash(self.file.u2(at + 2)))

    # Types

    def named_type(self, name: bytes) -> i64:
        return self._type_in(name, 0, len(name))

    def _type_in(self, data: bytes, start: i64, end: i64) -> i64:
        name_hash = hash_bytes(data, start, end)
        value_type = self._value_types.get(name_hash, _UNKNOWN)
        if value_type == _UNKNOWN:
            summary = self._summary
            name = data[start:end]
            summary.type_hash.append(name_hash)
            summary.letters.write(name)
            summary.first_letter.append(len(summary.letters))
            value_type = len(summary.type_hash) << _TYPE_SHIFT | i64(IN_JAVA if name.startswith(_JAVA) else 0)
            self._value_types.put(name_hash, value_type)
        return value_type

    def class_type(self, index: i64) -> i64:
        """The value type of a Class constant."""
        if self._class_types[index] == _UNKNOWN:
            self._class_types[index] = self._type_named_by(self.file.name_index(index))
        return self._class_types[index]

    def _type_named_by(self, utf8: i64) -> i64:
        start = self.file.text_start(utf8)
        if self.file.data[start] == ord("["):
            return self.result(self.descriptor(utf8))
        return self._type_in(self.file.data, start, self.file.text_end(start))

    def owner(self, reference: i64) -> i64:
        """The value type of the class in a field or method reference."""
        if self._owners[reference] == _UNKNOWN:
            self._owners[reference] = self.class_type(self.file.class_index(reference))
        return self._owners[reference]

    def string_type(self, index: i64, is_looked_up: bool) -> i64:
        """The class that a String constant names, as in `a.b.Name` or `a/b/Name.class`; NO_CLASS if none.

        A string that is known to be looked up need not follow the conventions for names.
        """
        if self._string_types[index] == _UNKNOWN or is_looked_up:
            start = self.file.text_start(self.file.u2(self.file.operands(index, Tag.STRING)))
            name = _class_name_in(self.file.data, start, self.file.text_end(start), is_looked_up)
            self._string_types[index] = NO_CLASS if name is None else self.named_type(name)
        return self._string_types[index]

    # Descriptors

    def reference_descriptor(self, index: i64) -> i64:
        """Of a member reference or an invokedynamic."""
        if self._descriptors_of_references[index] == _UNKNOWN:
            self._descriptors_of_references[index] = self.descriptor(
                self.file.u2(self.file.name_and_type_offset(index) + 2)
            )
        return self._descriptors_of_references[index]

    def descriptor(self, utf8: i64) -> i64:
        """A field's descriptor reads as that of a method which takes nothing and returns the field."""
        if self._descriptors_of_texts[utf8] == _UNKNOWN:
            text_hash = self.text_hash(utf8)
            row = self._descriptor_rows.get(text_hash, NONE)
            if row == NONE:
                start = self.file.text_start(utf8)
                row = self._parse_descriptor(self.file.data, start, self.file.text_end(start))
                self._descriptor_rows.put(text_hash, row)
            self._descriptors_of_texts[utf8] = row
        return self._descriptors_of_texts[utf8]

    def parameter_slots(self, descriptor: i64) -> i64:
        return self._descriptors[descriptor]

    def result_slots(self, descriptor: i64) -> i64:
        return self._descriptors[descriptor + 1]

    def result(self, descriptor: i64) -> i64:
        return self._descriptors[descriptor + 2]

    def parameter(self, descriptor: i64, slot: i64) -> i64:
        return self._descriptors[descriptor + 3 + slot]

    def _parse_descriptor(self, data: bytes, start: i64, end: i64) -> i64:
        descriptors = self._descriptors
        row = len(descriptors)
        for _ in range(3):
            descriptors.append(0)
        at = start
        if data[at] == ord("("):
            at += 1
            while data[at] != ord(")"):
                at = self._append_field_type(data, at, end)
            at += 1
        descriptors[row] = len(descriptors) - row - 3
        if data[at] != ord("V"):
            first_slot = len(descriptors)
            self._append_field_type(data, at, end)
            descriptors[row + 1] = len(descriptors) - first_slot
            descriptors[row + 2] = descriptors[first_slot]
        return row

    def _append_field_type(self, data: bytes, start: i64, end: i64) -> i64:
        """Append the slots of the type at `start`, and return where it ends."""
        at = start
        while data[at] == ord("["):
            at += 1
        dimensions = at - start
        letter: i64 = data[at]
        if letter == ord("L"):
            name = at + 1
            while at < end and data[at] != ord(";"):
                at += 1
            self._descriptors.append(self._type_in(data, name, max(at, name)) | (dimensions & DIMENSIONS))
        else:
            self._descriptors.append(NO_CLASS)
            if dimensions == 0 and (letter == ord("J") or letter == ord("D")):
                self._descriptors.append(SECOND_SLOT)
        if at >= end:
            raise FormatError("Illegal descriptor")
        return at + 1


def _class_name_in(data: bytes, start: i64, end: i64, is_looked_up: bool) -> bytes | None:
    if end == start or end - start > _LONGEST_NAME:
        return None
    separator: i64 = ord(".")
    if data[end - 1] == ord("s") and data[start:end].endswith(_CLASS_SUFFIX):  # a probe may look for the file
        end -= len(_CLASS_SUFFIX)
        separator = ord("/")
        if data[start] == separator:
            start += 1
    simple_name = start
    for at in range(start, end):
        letter: i64 = data[at]
        if letter == separator and at > simple_name:
            simple_name = at + 1
        elif not _is_identifier_start(letter) and not (at > simple_name and ord("0") <= letter <= ord("9")):
            return None
    if simple_name >= end:
        return None
    if not is_looked_up and not (data[start] >= ord("a") and ord("A") <= data[simple_name] <= ord("Z")):
        return None
    name = BytesWriter()
    for at in range(start, end):
        name.append(ord("/") if data[at] == separator else data[at])
    return name.getvalue()


def _is_identifier_start(letter: i64) -> bool:
    return ord("a") <= letter <= ord("z") or ord("A") <= letter <= ord("Z") or letter == ord("_") or letter == ord("$")
