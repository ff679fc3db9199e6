"""The instructions of a method that use a constant, as sites and references."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core import bytecode as op
from cpscan.core.classfile import STATIC, ClassFile, Tag
from cpscan.core.columns import NONE, Column, HashTable
from cpscan.core.hashing import combine, mix, pair
from cpscan.core.jdk_methods import Role, role_of
from cpscan.core.summary import CONDITIONAL, MAY_BE_GUARDED, PC_SHIFT, Summary, Use
from cpscan.core.symbols import DIMENSIONS, IN_JAVA, Symbols, is_reference, type_of
from cpscan.model.errors import FormatError

# By the reference_kind of a method handle (JVMS 5.4.3.5), from 1.
_HANDLE_USES: Final = bytes(
    [
        Use.GET_FIELD,
        Use.GET_STATIC,
        Use.PUT_FIELD,
        Use.PUT_STATIC,
        Use.VIRTUAL,
        Use.STATIC,
        Use.SPECIAL,
        Use.CONSTRUCT,
        Use.INTERFACE,
    ]
)
_TAKE_ENUMS: Final = ("java/util/EnumSet", "java/util/EnumMap", "java/lang/Enum")
_HARMLESS: Final = -2  # in place of a reference
_FLAGS: Final = CONDITIONAL | MAY_BE_GUARDED


@final
class Sites:
    def __init__(self, summary: Summary, symbols: Symbols) -> None:
        self._summary: Final = summary
        self._symbols: Final = symbols
        self._references: Final = HashTable(4096)
        self._last_site: Final = Column()  # of each reference
        self._by_constant = Column()  # the use that each constant last had, and the reference for that
        self._bootstrap_methods: Column | None = None
        self._this: i64 = 0
        self._first_field: i64 = 0
        self._first_site: i64 = 0
        self.roles: i64 = 0  # a bit for each role among the methods that the class calls

    def start_class(self, file: ClassFile, this: i64) -> None:
        self._by_constant = Column(2 * file.constant_count, NONE)
        self._bootstrap_methods = None
        self._this = this
        self._first_field = len(self._summary.member_flags)
        self.roles = 0

    def start_method(self) -> None:
        self._first_site = len(self._summary.site_reference)

    def add(self, code: bytes, pc: i64, flags: i64, receiver: i64) -> None:
        opcode: i64 = code[pc]
        index = op.pool_index(code, pc)
        position = pc << PC_SHIFT | flags
        if op.GETSTATIC <= opcode <= op.INVOKEINTERFACE:
            reference = self._member_reference(index, opcode - op.GETSTATIC, receiver)
            if reference != _HARMLESS:
                self._add_site(reference, position)
        elif opcode == op.INVOKEDYNAMIC:
            self._add_call_site(index, position)
        elif opcode == op.LDC or opcode == op.LDC_W:
            self._add_constant(code, pc, index, position)
        else:
            self._add_type(self._symbols.class_type(index), _use_of_class(opcode), 0, position)

    def add_parameters(self, descriptor: i64) -> None:
        """In place of the body of a platform method, which may call whatever it is given."""
        symbols = self._symbols
        for slot in range(symbols.parameter_slots(descriptor)):
            parameter = symbols.parameter(descriptor, slot)
            if is_reference(parameter) and parameter != symbols.object and parameter != symbols.string:
                self._add_type(self._this, Use.CALLBACK, self._summary.type_hash[type_of(parameter)], 0)

    def _add_site(self, reference: i64, position: i64) -> None:
        """A site adds nothing to an earlier one of the same reference that is sure to run if it does."""
        summary = self._summary
        earlier = self._last_site[reference]
        if earlier >= self._first_site and summary.site_position[earlier] & _FLAGS & ~(position & CONDITIONAL) == 0:
            return
        self._append_site(reference, position)

    def _append_site(self, reference: i64, position: i64) -> None:
        summary = self._summary
        self._last_site[reference] = len(summary.site_reference)
        summary.site_reference.append(reference)
        summary.site_position.append(position)

    def _add_type(self, value_type: i64, use: i64, signature: i64, position: i64) -> None:
        if is_reference(value_type):
            self._add_site(self._reference(value_type, use, signature), position)

    def _reference(self, value_type: i64, use: i64, signature: i64) -> i64:
        summary = self._summary
        if value_type == self._this:
            use |= Use.ON_SELF
        elif value_type & DIMENSIONS:  # an array's members are all Object's, so only its element class can fail
            use = Use.ARRAY
            signature = 0
        key = mix(pair(type_of(value_type), use), signature)
        reference = self._references.get(key, NONE)
        if reference == NONE:
            reference = len(summary.reference_type)
            self._references.put(key, reference)
            self._last_site.append(NONE)
            summary.reference_type.append(type_of(value_type))
            summary.reference_use.append(use)
            summary.reference_signature.append(signature)
        return reference

    def _member_reference(self, index: i64, use: i64, receiver: i64) -> i64:
        symbols = self._symbols
        owner = symbols.owner(index)
        if receiver == owner and owner != self._this and Use.GET_FIELD <= use <= Use.VIRTUAL:
            use |= Use.ON_OTHER_OBJECT
        if self._by_constant[2 * index] != use:
            self._by_constant[2 * index] = use
            self._by_constant[2 * index + 1] = self._new_member_reference(index, owner, use)
        return self._by_constant[2 * index + 1]

    def _new_member_reference(self, index: i64, owner: i64, use: i64) -> i64:
        signature = self._symbols.signature(index)
        if not is_reference(owner) or (owner == self._this and self._is_own_field(signature, use)):
            return _HARMLESS
        if self._symbols.file.tag(index) == Tag.INTERFACE_METHODREF:
            use |= Use.ON_INTERFACE
        self.roles |= 1 << role_of(signature)
        return self._reference(owner, use, signature)

    def _is_own_field(self, signature: i64, use: i64) -> bool:
        """A third of all references are to such fields. They cannot fail, and they lead nowhere."""
        summary = self._summary
        if use <= Use.PUT_FIELD:
            for field in range(self._first_field, self._first_field + self._symbols.file.field_count):
                if summary.member_signature[field] == signature:
                    return (summary.member_flags[field] & STATIC != 0) == (use <= Use.PUT_STATIC)
        return False

    def _add_constant(self, code: bytes, pc: i64, index: i64, position: i64) -> None:
        symbols = self._symbols
        tag = symbols.file.tag(index)
        following = pc + op.instruction_length(code, pc)
        if tag == Tag.STRING:
            initialises = self._goes_to_for_name(code, following)
            self._add_type(
                symbols.string_type(index, initialises), Use.FOR_NAME if initialises else Use.NAME, 0, position
            )
        elif tag == Tag.CLASS:
            self._add_literal(symbols.class_type(index), code, following, position)

    def _goes_to_for_name(self, code: bytes, pc: i64) -> bool:
        """The longer `forName` initialises the class only if it is given `true`."""
        if code[pc] == op.ICONST_1:
            return self._calls_soon(code, pc, Role.LOAD_CLASS)
        return code[pc] == op.INVOKESTATIC and role_of(self._called_at(code, pc)) == Role.FOR_NAME

    def _add_literal(self, value_type: i64, code: bytes, following: i64, position: i64) -> None:
        called = self._called_at(code, following)
        if called and role_of(called) == Role.LIST_MEMBERS:
            self._add_type(value_type, Use.LISTED, called, position)
        elif self._calls_soon(code, following, Role.LOAD_SERVICE):
            self._add_type(value_type, Use.SERVICE, 0, position)
        elif self._goes_to_the_jdk_as_an_enum(code, following):
            self._add_type(value_type, Use.ENUM_LITERAL, 0, position)
        else:
            self._add_type(value_type, Use.LITERAL, 0, position)

    def _called_at(self, code: bytes, pc: i64) -> i64:
        """The signature of the method that the instruction calls, or 0."""
        if not op.INVOKEVIRTUAL <= code[pc] <= op.INVOKEINTERFACE:
            return 0
        return self._symbols.signature(op.pool_index(code, pc))

    def _calls_soon(self, code: bytes, pc: i64, role: i64) -> bool:
        """Whether such a call comes before the statement ends, so that it may take the value on the stack."""
        while pc < len(code):
            opcode = op.general_form(code, pc)
            if op.ISTORE <= opcode <= op.POP2 or op.transfers_control(opcode) or opcode == op.PUTSTATIC:
                return False
            called = self._called_at(code, pc)
            if called and role_of(called) == role:
                return True
            pc += op.instruction_length(code, pc)
        return False

    def _goes_to_the_jdk_as_an_enum(self, code: bytes, pc: i64) -> bool:
        if op.general_form(code, pc) == op.ALOAD:  # the name, for Enum.valueOf
            pc += op.instruction_length(code, pc)
        if code[pc] != op.INVOKESTATIC and code[pc] != op.INVOKESPECIAL:
            return False
        file = self._symbols.file
        owner = file.class_index(op.pool_index(code, pc))
        return self._symbols.class_type(owner) & IN_JAVA != 0 and file.class_name(owner) in _TAKE_ENUMS

    def _add_call_site(self, index: i64, position: i64) -> None:
        """Linking an invokedynamic loads the types in its descriptors, and resolves the handles that it takes."""
        symbols = self._symbols
        file = symbols.file
        if self._bootstrap_methods is None:
            self._bootstrap_methods = file.bootstrap_methods()
        entry = self._bootstrap_methods[file.u2(file.operands(index, Tag.INVOKE_DYNAMIC))]
        argument_count = file.u2(entry + 2)
        descriptor = symbols.reference_descriptor(index)
        is_lambda = argument_count >= 3 and self._add_lambda(index, entry + 4, argument_count, position)
        self._add_types_in(descriptor, position)
        for number in range(argument_count):
            argument = file.u2(entry + 4 + 2 * number)
            if file.tag(argument) == Tag.METHOD_TYPE:
                self._add_types_in(symbols.descriptor(file.u2(file.offset(argument) + 1)), position)
            elif file.tag(argument) == Tag.METHOD_HANDLE and not is_lambda:
                reference = self._handle_reference(argument, 0)
                if reference != _HARMLESS:
                    self._add_site(reference, position | CONDITIONAL)  # making a handle does not run it

    def _add_lambda(self, index: i64, arguments: i64, argument_count: i64, position: i64) -> bool:
        """LambdaMetafactory takes a method type, a handle and another type. Its longer form may add bridges."""
        symbols = self._symbols
        file = symbols.file
        method_type = file.u2(arguments)
        handle = file.u2(arguments + 2)
        interface = symbols.result(symbols.reference_descriptor(index))
        if file.tag(method_type) != Tag.METHOD_TYPE or file.tag(handle) != Tag.METHOD_HANDLE:
            return False
        if not is_reference(interface) or interface & DIMENSIONS:
            return False
        implemented: i64 = 0  # with bridges, it is not known which methods the lambda has
        if argument_count == 3:
            name = symbols.text_hash(file.u2(file.name_and_type_offset(index)))
            implemented = combine(name, symbols.text_hash(file.u2(file.offset(method_type) + 1)))
        self._append_site(self._reference(interface, Use.LAMBDA, implemented), position)
        body = self._handle_reference(handle, Use.LAMBDA_BODY)
        if body != _HARMLESS:
            self._append_site(body, position)
        return True

    def _handle_reference(self, handle: i64, extra: i64) -> i64:
        file = self._symbols.file
        at = file.offset(handle)
        kind: i64 = file.data[at + 1]
        if not 1 <= kind <= len(_HANDLE_USES):
            raise FormatError(f"Bad method handle kind at constant pool index {handle}")
        index = file.u2(at + 2)
        owner = self._symbols.owner(index)
        return self._new_member_reference(index, owner, _HANDLE_USES[kind - 1] | extra)

    def _add_types_in(self, descriptor: i64, position: i64) -> None:
        symbols = self._symbols
        for slot in range(-1, symbols.parameter_slots(descriptor)):
            value_type = symbols.parameter(descriptor, slot) if slot >= 0 else symbols.result(descriptor)
            if not value_type & IN_JAVA and value_type != self._this:
                self._add_type(value_type & ~DIMENSIONS, Use.DESCRIPTOR, 0, position)


def _use_of_class(opcode: i64) -> i64:
    if opcode == op.NEW:
        return Use.NEW
    if opcode == op.CHECKCAST:
        return Use.CAST
    return Use.INSTANCE_OF if opcode == op.INSTANCEOF else Use.ARRAY
