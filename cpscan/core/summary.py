"""What linking needs to know of classes, as columns of numbers.

A *type* is a class name as a jar writes it; which class it stands for depends on the launch. A *reference* is a type,
perhaps a member of it, and a use. A *site* is an instruction that uses a reference.

A `first_x` column says where each row's own stretch of the table `x` begins. The next row's says where it ends.
"""

from typing import Final, NamedTuple, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from cpscan.core.classfile import decode
from cpscan.core.columns import NONE, Column, WideColumn

# Beside a class's access flags
MALFORMED: Final = 1 << 16  # the bytes are no class file
DAMAGED: Final = 1 << 17  # they could not be unpacked
MISNAMED: Final = 1 << 18  # they hold a class of another name than the file's
SEALED: Final = 1 << 19
HAS_FINAL_METHODS: Final = 1 << 20
HAS_DEFAULT_METHODS: Final = 1 << 21
ANNOTATED: Final = 1 << 22  # it or one of its members
FINDS_MEMBERS: Final = 1 << 23  # it looks members up by name
READS_RESOURCE: Final = 1 << 24  # it asks for one copy of a resource, and never for all
SETS_PROPERTIES: Final = 1 << 25

# Beside a member's access flags
METHOD: Final = 1 << 16
INITIALISER: Final = 1 << 17  # <init> or <clinit>
NEVER_RETURNS: Final = 1 << 18
HAS_SITES: Final = 1 << 19
HAS_GENERAL_HANDLER: Final = 1 << 20

# Beside a site's offset in its method
CONDITIONAL: Final = 1  # a branch may skip it
MAY_BE_GUARDED: Final = 2  # it comes after a handler, or after a branch on something that the launch may decide
PC_SHIFT: Final = 2


@final
class Use:
    """What a site does with its reference. The first eight are in the order of their opcodes."""

    GET_STATIC: Final = 0
    PUT_STATIC: Final = 1
    GET_FIELD: Final = 2
    PUT_FIELD: Final = 3
    VIRTUAL: Final = 4
    SPECIAL: Final = 5
    STATIC: Final = 6
    INTERFACE: Final = 7
    CONSTRUCT: Final = 8  # a method handle for a constructor; the last use that names a member
    LAMBDA: Final = 9  # makes a lambda of this interface; the next site is its body
    NEW: Final = 10
    CAST: Final = 11
    INSTANCE_OF: Final = 12
    ARRAY: Final = 13
    DESCRIPTOR: Final = 14  # a type that linking an invokedynamic loads, and checks access to
    CALLBACK: Final = 15  # a platform method takes a parameter of the type that the signature is the hash of
    LITERAL: Final = 16  # from here on, uses that reflection may act on
    LISTED: Final = 17  # a literal that goes straight to a method such as getMethods, whose signature it has
    ENUM_LITERAL: Final = 18  # one that goes to EnumSet, EnumMap or Enum.valueOf
    SERVICE: Final = 19  # one in a method that calls ServiceLoader
    NAME: Final = 20  # a string that looks like a class name
    FOR_NAME: Final = 21  # one that goes straight to Class.forName

    MASK: Final = 0x1F
    ON_INTERFACE: Final = 0x20  # the constant is an InterfaceMethodref
    ON_SELF: Final = 0x40  # the type is the class that has the site
    ON_OTHER_OBJECT: Final = 0x80  # the receiver is only known to be of the reference's type, not of the site's class
    LAMBDA_BODY: Final = 0x100


class Shard(NamedTuple):
    """The rows of a run of classes that were summarised together, and so share types and references."""

    first_class: int
    end_class: int
    first_type: int
    end_type: int
    first_reference: int
    end_reference: int


_FEW_MEMBERS: Final = 4
# A slot holds a member's number in its class, below some bits of its signature. Those rule out most other members.
_NUMBER_BITS: Final = 0x1FFFF
_SIGNATURE_BITS: Final = 0x7FFE_0000


def _mark_of(signature: i64) -> i64:
    return signature >> 32 & _SIGNATURE_BITS


@final
class Summary:
    """The summary of one shard, or of all the shards that have been appended. Rows never move."""

    def __init__(self) -> None:
        self.type_hash: Final = WideColumn()
        self.first_letter: Final = Column(1)
        self.letters: Final = BytesWriter()

        self.class_type: Final = Column()
        self.class_package: Final = WideColumn()
        self.class_flags: Final = Column()
        self.class_major: Final = Column()
        self.class_minor: Final = Column()
        self.nest_host: Final = Column()
        self.first_supertype: Final = Column(1)
        self.first_nest_member: Final = Column(1)
        self.first_mention: Final = Column(1)
        self.first_string: Final = Column(1)
        self.first_assignment: Final = Column(1)
        self.first_member: Final = Column(1)

        self.supertypes: Final = Column()  # the superclass is the last
        self.nest_members: Final = Column()
        self.mentions: Final = Column()  # the types in a class's annotations and in its members' descriptors
        self.strings: Final = WideColumn()  # kept only where they may name a member, a resource or a property

        # What the verifier has to prove: that a value of one type may be used as another.
        self.assignment_source: Final = Column()
        self.assignment_target: Final = Column()
        self.assignment_method: Final = Column()
        self.assignment_is_receiver: Final = Column()  # of invokeinterface

        self.member_class: Final = Column()
        self.member_signature: Final = WideColumn()
        self.member_flags: Final = Column()
        self.first_site: Final = Column(1)

        self.site_reference: Final = Column()
        self.site_position: Final = Column()

        self.reference_type: Final = Column()
        self.reference_use: Final = Column()
        self.reference_signature: Final = WideColumn()

        self._member_slots: Final = Column()  # a hash table for each class, twice as long as its members

    def _layout(self) -> list[tuple[Column, i64]]:
        """Each column, with the present length of the table that its numbers point into."""
        types = len(self.type_hash)
        members = len(self.member_flags)
        return [
            (self.first_letter, len(self.letters)),
            (self.class_type, types),
            (self.class_flags, 0),
            (self.class_major, 0),
            (self.class_minor, 0),
            (self.nest_host, types),
            (self.first_supertype, len(self.supertypes)),
            (self.first_nest_member, len(self.nest_members)),
            (self.first_mention, len(self.mentions)),
            (self.first_string, len(self.strings)),
            (self.first_assignment, len(self.assignment_source)),
            (self.first_member, members),
            (self.supertypes, types),
            (self.nest_members, types),
            (self.mentions, types),
            (self.assignment_source, types),
            (self.assignment_target, types),
            (self.assignment_method, members),
            (self.assignment_is_receiver, 0),
            (self.member_class, len(self.class_type)),
            (self.member_flags, 0),
            (self.first_site, len(self.site_reference)),
            (self.site_reference, len(self.reference_type)),
            (self.site_position, 0),
            (self.reference_type, types),
            (self.reference_use, 0),
            (self._member_slots, 0),
        ]

    def _wide_columns(self) -> list[WideColumn]:
        return [self.type_hash, self.class_package, self.strings, self.member_signature, self.reference_signature]

    def _starts_with_zero(self, column: Column) -> bool:
        by_class = [self.first_supertype, self.first_nest_member, self.first_mention, self.first_string]
        others = [self.first_assignment, self.first_letter, self.first_member, self.first_site]
        return column in by_class or column in others

    def pack(self) -> list[bytes]:
        """The form in which a summary is cached, sent between processes, and appended to another."""
        self._member_slots.grow(2 * len(self.member_flags), NONE)
        for class_ in range(len(self.class_type)):
            self._fill_member_slots(class_)
        narrow = [column.to_bytes()[4 if self._starts_with_zero(column) else 0 :] for column, _ in self._layout()]
        return [*narrow, *[column.to_bytes() for column in self._wide_columns()], self.letters.getvalue()]

    def append(self, packed: list[memoryview], growth: float = 1.0) -> Shard:
        """`growth` says how many times as large the summary is expected to become in the end."""
        first_class = len(self.class_type)
        first_type = len(self.type_hash)
        first_reference = len(self.reference_type)
        parts = iter(packed)
        for column, offset in self._layout():
            column.extend_from(next(parts), offset, growth)
        for wide in self._wide_columns():
            wide.extend_from(next(parts), growth)
        self.letters.write(bytes(next(parts)))
        end_class = len(self.class_type)
        return Shard(first_class, end_class, first_type, len(self.type_hash), first_reference, len(self.reference_type))

    def _fill_member_slots(self, class_: i64) -> None:
        first = self.first_member[class_]
        end = self.first_member[class_ + 1]
        if end - first > _FEW_MEMBERS:
            for member in range(first, end):
                signature = self.member_signature[member]
                self._member_slots[self._slot(first, end, signature)] = _mark_of(signature) | (member - first)

    def _slot(self, first: i64, end: i64, signature: i64) -> i64:
        """The slot that has the member of this signature, or the free one where it would be."""
        slot = 2 * first + (((signature & 0xFFFF_FFFF) * 2 * (end - first)) >> 32)
        while True:
            held = self._member_slots[slot]
            if held == NONE:
                return slot
            may_be_it = held & _SIGNATURE_BITS == _mark_of(signature)
            if may_be_it and self.member_signature[first + (held & _NUMBER_BITS)] == signature:
                return slot
            slot = slot + 1 if slot + 1 < 2 * end else 2 * first

    def declared(self, class_: i64, signature: i64) -> i64:
        """The member that the class itself declares, or NONE."""
        first = self.first_member[class_]
        end = self.first_member[class_ + 1]
        if end - first > _FEW_MEMBERS:
            held = self._member_slots[self._slot(first, end, signature)]
            return NONE if held == NONE else first + (held & _NUMBER_BITS)
        for member in range(first, end):
            if self.member_signature[member] == signature:
                return member
        return NONE

    def type_name(self, type_: i64) -> str:
        name = BytesWriter()
        for at in range(self.first_letter[type_], self.first_letter[type_ + 1]):
            name.append(self.letters[at])
        return decode(name.getvalue())

    def use_of(self, reference: i64) -> i64:
        return self.reference_use[reference] & Use.MASK

    def pc_of(self, site: i64) -> i64:
        return self.site_position[site] >> PC_SHIFT

    def method_of(self, site: i64) -> i64:
        low: i64 = 0
        high = len(self.member_flags)
        while high - low > 1:
            middle = (low + high) >> 1
            if self.first_site[middle] <= site:
                low = middle
            else:
                high = middle
        return low

    def class_of_site(self, site: i64) -> i64:
        return self.member_class[self.method_of(site)]

    def first_site_in(self, class_: i64) -> i64:
        """The next class's is where this one's sites end."""
        return self.first_site[self.first_member[class_]]

    def members_of(self, class_: i64) -> range:
        return range(self.first_member[class_], self.first_member[class_ + 1])

    def members_with(self, class_: i64, mask: i64, flags: i64) -> list[int]:
        members = range(self.first_member[class_], self.first_member[class_ + 1])
        return [member for member in members if self.member_flags[member] & mask == flags]

    def declares_all_of(self, class_: i64, other: i64) -> bool:
        for member in range(self.first_member[other], self.first_member[other + 1]):
            if self.declared(class_, self.member_signature[member]) == NONE:
                return False
        return True

    def has_sites(self, method: i64) -> bool:
        return self.member_flags[method] & HAS_SITES != 0

    def sites_of(self, method: i64) -> range:
        return range(self.first_site[method], self.first_site[method + 1])

    def sites_at(self, method: i64, pc: i64) -> list[int]:
        low = self.first_site[method]
        end = self.first_site[method + 1]
        high = end
        while low < high:
            middle = (low + high) >> 1
            if self.pc_of(middle) < pc:
                low = middle + 1
            else:
                high = middle
        while high < end and self.pc_of(high) == pc:
            high += 1
        return list(range(low, high))

    def strings_of_classes(self, shard: Shard, flag: i64) -> set[int]:
        """The hashes of the strings in the classes that have this flag."""
        strings: set[int] = set()
        for class_ in range(i64(shard.first_class), i64(shard.end_class)):
            if self.class_flags[class_] & flag:
                for row in range(self.first_string[class_], self.first_string[class_ + 1]):
                    strings.add(self.strings[row])
        return strings

    def classes_with(self, shard: Shard, flag: i64) -> list[int]:
        return [row for row in range(i64(shard.first_class), i64(shard.end_class)) if self.class_flags[row] & flag]
