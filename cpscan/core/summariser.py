"""Class files into a summary. What it says of a class depends on that class's bytes alone."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core import bytecode as op
from cpscan.core.classfile import ABSTRACT, FINAL, INTERFACE, PRIVATE, STATIC, ClassFile, Code, Tag
from cpscan.core.columns import NONE, Column
from cpscan.core.flow import Flow
from cpscan.core.hashing import combine, hash_bytes
from cpscan.core.jdk_methods import Role
from cpscan.core.sites import Sites
from cpscan.core.stub import stub_class
from cpscan.core.summary import (
    ANNOTATED,
    DAMAGED,
    FINDS_MEMBERS,
    HAS_DEFAULT_METHODS,
    HAS_FINAL_METHODS,
    HAS_GENERAL_HANDLER,
    HAS_SITES,
    INITIALISER,
    MALFORMED,
    METHOD,
    MISNAMED,
    NEVER_RETURNS,
    READS_RESOURCE,
    SEALED,
    SETS_PROPERTIES,
    Summary,
)
from cpscan.core.symbols import DIMENSIONS, IN_JAVA, NO_CLASS, Symbols, is_reference, type_of
from cpscan.core.verifier import Verifier
from cpscan.model.errors import FormatError

_ANNOTATIONS: Final = b"RuntimeVisibleAnnotations"
_HIDDEN_ANNOTATIONS: Final = b"RuntimeInvisibleAnnotations"


@final
class Summariser:
    """Without `bodies`, code is left out: the platform's own code is never linked."""

    def __init__(self, bodies: bool) -> None:
        self.summary: Final = Summary()
        self._bodies: Final = bodies
        self._class: i64 = 0
        self._symbols: Final = Symbols(self.summary, ClassFile(stub_class("")))
        self._verifier: Final = Verifier(self.summary, self._symbols)
        self._sites: Final = Sites(self.summary, self._symbols)
        self._flow: Final = Flow(self._symbols)
        self._last_mentioned_by: Final = Column()  # for each type, a class

    def add(self, name: str, data: bytes | None) -> None:
        """One row for each class. `data` is None if the file could not be unpacked."""
        if data is None:
            self._add_unreadable(name, MALFORMED | DAMAGED)
            return
        try:
            self._add_class(name, ClassFile(data), 0)
        except (FormatError, IndexError):
            self._add_unreadable(name, MALFORMED)

    def _add_unreadable(self, name: str, flags: i64) -> None:
        """Whatever was noted before the fault stays with this class, which never loads."""
        summary = self.summary
        while len(summary.first_site) <= len(summary.member_flags):
            summary.first_site.append(len(summary.site_reference))
        self._add_class(name, ClassFile(stub_class(name)), flags)

    def _add_class(self, name: str, file: ClassFile, flags: i64) -> None:
        summary = self.summary
        symbols = self._symbols
        self._class = len(summary.class_type)
        symbols.start(file)
        this = self._plain_class(file.this_class())
        if file.name != name:
            flags |= MISNAMED
            this = symbols.named_type(name.encode("utf-8", "replace"))
        self._sites.start_class(file, this)
        flags |= file.flags | self._add_members(file, this)
        if file.find_attribute(file.attributes_offset, b"PermittedSubclasses"):
            flags |= SEALED
        nest_host = file.find_attribute(file.attributes_offset, b"NestHost")
        host = self._plain_class(file.u2(nest_host)) if nest_host else this
        nest_members = self._nest_members(file)
        if self._bodies:
            flags |= self._add_constants(file)
        supertypes = [type_of(self._plain_class(file.supertype(number))) for number in range(file.supertype_count())]

        # Nothing can fail from here on, so the class's own columns stay in step.
        for supertype in supertypes:
            summary.supertypes.append(supertype)
        for nest_member in nest_members:
            summary.nest_members.append(nest_member)
        package = name[: name.rfind("/") + 1].encode("utf-8", "replace")
        summary.class_type.append(type_of(this))
        summary.class_package.append(hash_bytes(package, 0, len(package)))
        summary.class_flags.append(flags)
        summary.class_major.append(file.major)
        summary.class_minor.append(file.minor)
        summary.nest_host.append(type_of(host))
        summary.first_supertype.append(len(summary.supertypes))
        summary.first_nest_member.append(len(summary.nest_members))
        summary.first_mention.append(len(summary.mentions))
        summary.first_string.append(len(summary.strings))
        summary.first_assignment.append(len(summary.assignment_source))
        summary.first_member.append(len(summary.member_flags))

    def _nest_members(self, file: ClassFile) -> list[int]:
        table = file.find_attribute(file.attributes_offset, b"NestMembers")
        count = file.u2(table) if table else i64(0)
        return [type_of(self._plain_class(file.u2(table + 2 + 2 * number))) for number in range(count)]

    def _plain_class(self, index: i64) -> i64:
        value_type = self._symbols.class_type(index)
        if not is_reference(value_type) or value_type & DIMENSIONS:
            raise FormatError(f"Bad class name at constant pool index {index}")
        return value_type

    def _add_members(self, file: ClassFile, this: i64) -> i64:
        """Returns the flags that the members give their class."""
        summary = self.summary
        class_flags: i64 = 0
        for number in range(file.member_count()):
            at = file.member_offset(number)
            flags = file.u2(at)
            signature = self._symbols.signature_at(at + 2)
            if number >= file.field_count:
                flags |= METHOD
                if file.data[file.text_start(file.u2(at + 2))] == ord("<"):
                    flags |= INITIALISER
                if flags & (FINAL | PRIVATE | STATIC) == FINAL:
                    class_flags |= HAS_FINAL_METHODS
                if file.flags & INTERFACE and not flags & (ABSTRACT | STATIC):
                    class_flags |= HAS_DEFAULT_METHODS
            summary.member_class.append(self._class)
            summary.member_signature.append(signature)
            summary.member_flags.append(flags)
            self._add_body(file, number, NO_CLASS if flags & STATIC else this)
            member = len(summary.member_flags) - 1
            if summary.first_site[member] < len(summary.site_reference):
                summary.member_flags[member] |= HAS_SITES
            summary.first_site.append(len(summary.site_reference))
        return class_flags

    def _add_body(self, file: ClassFile, number: i64, this: i64) -> None:
        symbols = self._symbols
        descriptor = symbols.descriptor(file.u2(file.member_offset(number) + 4))
        self._sites.start_method()
        if not self._bodies:
            self._sites.add_parameters(descriptor)
            return
        self._mention(symbols.result(descriptor))
        for slot in range(symbols.parameter_slots(descriptor)):
            self._mention(symbols.parameter(descriptor, slot))
        code = file.code(number) if number >= file.field_count else None
        if code is not None:
            method = len(self.summary.member_flags) - 1
            self._verifier.start(method, code, this, descriptor)
            self._add_instructions(code)
            if not self._flow.returns:
                self.summary.member_flags[method] |= NEVER_RETURNS
            if code.handler_count and any(handler.is_general() for handler in code.handlers):
                self.summary.member_flags[method] |= HAS_GENERAL_HANDLER

    def _add_instructions(self, code: Code) -> None:
        bytecode = code.bytecode
        verifier = self._verifier
        flow = self._flow
        flow.start(code)
        falls_through = True
        pc: i64 = 0
        while pc < len(bytecode):
            opcode: i64 = bytecode[pc]
            verifier.arrive(pc, falls_through)
            is_cast = opcode == op.CHECKCAST or opcode == op.INSTANCEOF
            is_typed = is_cast and verifier.has_typed_operand()
            verifier.execute(bytecode, pc, opcode)
            falls_through = True
            if op.transfers_control(opcode):
                falls_through = op.is_conditional_branch(opcode)
                self._add_jumps(bytecode, pc, opcode)
            elif op.uses_constant(opcode) and opcode != op.LDC2_W:
                flags = flow.flags_of_cast(pc, is_typed) if is_cast else flow.flags_at(pc)
                self._sites.add(bytecode, pc, flags, verifier.receiver)
                flow.note_constant(bytecode, pc, opcode)
            pc += op.instruction_length(bytecode, pc)

    def _add_jumps(self, bytecode: bytes, pc: i64, opcode: i64) -> None:
        self._flow.note_transfer(pc, opcode)
        for number in range(op.jump_count(bytecode, pc)):
            target = op.jump_target(bytecode, pc, number)
            if not 0 <= target < len(bytecode):
                raise FormatError("Illegal target of jump or branch")
            self._flow.note_jump(target)
            self._verifier.jump_to(target)

    def _mention(self, value_type: i64) -> None:
        if is_reference(value_type) and not value_type & IN_JAVA:
            type_ = type_of(value_type)
            if type_ >= len(self._last_mentioned_by):
                self._last_mentioned_by.grow(2 * type_ + 1, NONE)
            if self._last_mentioned_by[type_] != self._class:
                self._last_mentioned_by[type_] = self._class
                self.summary.mentions.append(type_)

    def _add_constants(self, file: ClassFile) -> i64:
        """Name the types that no instruction uses, and keep the strings that may matter. Returns class flags."""
        symbols = self._symbols
        flags = _flags_for(self._sites.roles)
        keeps_strings = flags != 0
        data = file.data
        for index in range(1, file.constant_count):
            at = file.offset(index)
            tag: i64 = data[at]
            if tag == Tag.UTF8:
                if data[at + 3] == ord("R") and _names_annotations(file, at + 3):
                    flags |= ANNOTATED
            elif tag == Tag.CLASS:
                symbols.class_type(index)
            elif tag == Tag.STRING:
                symbols.string_type(index, False)
                if keeps_strings:
                    self.summary.strings.append(symbols.text_hash(file.u2(at + 1)))
        if flags & ANNOTATED:
            self._mention_annotations(file)
        return flags

    def _mention_annotations(self, file: ClassFile) -> None:
        """Texts of the form `Lname;` cover annotations and their class values, with no attribute to parse."""
        data = file.data
        for index in range(1, file.constant_count):
            if file.tag(index) == Tag.UTF8:
                start = file.text_start(index)
                end = file.text_end(start)
                if data[start] == ord("L") and data[end - 1] == ord(";") and data[end - 2] != ord(">"):
                    self._mention(self._symbols.result(self._symbols.descriptor(index)))


def member_named_by(file: ClassFile, signature: i64) -> tuple[str, str] | None:
    """The name and descriptor that a signature in this class's summary stands for."""
    for index in range(1, file.constant_count):
        if Tag.FIELDREF <= file.tag(index) <= Tag.INTERFACE_METHODREF:
            at = file.name_and_type_offset(index)
            if combine(_text_hash(file, file.u2(at)), _text_hash(file, file.u2(at + 2))) == signature:
                return file.name_and_type(index)
    return None


def _text_hash(file: ClassFile, utf8: i64) -> i64:
    start = file.text_start(utf8)
    return hash_bytes(file.data, start, file.text_end(start))


def _names_annotations(file: ClassFile, start: i64) -> bool:
    text = file.data[start : file.text_end(start)]
    return text == _ANNOTATIONS or text == _HIDDEN_ANNOTATIONS


def _flags_for(roles: i64) -> i64:
    flags: i64 = 0
    if roles & (1 << Role.FIND_MEMBER | 1 << Role.FIND_HANDLE):
        flags |= FINDS_MEMBERS
    if roles & 1 << Role.READ_RESOURCE and not roles & 1 << Role.READ_ALL_RESOURCES:
        flags |= READS_RESOURCE
    if roles & 1 << Role.SET_PROPERTY:
        flags |= SETS_PROPERTIES
    return flags
