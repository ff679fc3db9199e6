"""Resolution (JVMS 5.4.3), access (5.4.4) and selection (5.4.6), for all references at once."""

from enum import IntEnum

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.hierarchy import LOADS, Hierarchy
from cpscan.formats.arrays import Array, KeyTable, distinct, rows_of, selected, starts_of, where
from cpscan.formats.classfile import ABSTRACT, FINAL, INTERFACE, PRIVATE, PROTECTED, PUBLIC, STATIC
from cpscan.store.index import INITIALIZER, METHOD, ON_INTERFACE, ON_SELF, USE_MASK, Use, member_key

ABSENT, CONFLICT = -1, -2
_POLYMORPHIC = ("java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle")


class Fault(IntEnum):
    NONE = 0
    NO_CLASS = 1  # missing, or it fails to load
    NOT_EXPORTED = 2
    CLASS_ACCESS = 3
    NO_FIELD = 4
    NO_METHOD = 5
    EXPECTED_CLASS = 6
    EXPECTED_INTERFACE = 7
    EXPECTED_STATIC = 8
    EXPECTED_INSTANCE = 9
    NOT_INSTANTIABLE = 10
    ABSTRACT_CALL = 11
    MEMBER_ACCESS = 12
    FINAL_WRITE = 13


def uses(*members: Use) -> Array:
    """A mask to index with uses."""
    mask = np.zeros(USE_MASK + 1, bool)
    mask[list(members)] = True
    return mask


_ON_FIELD = uses(Use.GET_STATIC, Use.PUT_STATIC, Use.GET_FIELD, Use.PUT_FIELD)
_ON_STATIC = uses(Use.GET_STATIC, Use.PUT_STATIC, Use.STATIC)
_WRITES = uses(Use.PUT_STATIC, Use.PUT_FIELD)
_CREATES = uses(Use.NEW, Use.CONSTRUCT)


class Resolver:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy, self.table = hierarchy, hierarchy.table
        index = self.table.index
        # One more row, with no flag set, answers for ABSENT.
        self.member_flags = np.append(index.member_flags, np.uint16(0))
        self._members = KeyTable(member_key(self.table.member_class, index.signature))
        self.use, self.owner = index.ref_use & USE_MASK, self.table.type_class.take(index.ref_type)
        self.member = np.full(len(self.use), ABSENT, np.int32)
        named = where((self.use <= Use.CONSTRUCT.value) & (self.owner >= 0))
        self.member[named] = self.resolve(self.owner[named], index.ref_signature[named], _ON_FIELD[self.use[named]])
        self.fault, restricted = self._faults()
        self.faulty_sites, self.site_faults = self._check_sites(restricted)

    def declared(self, classes: Array, signatures: Array) -> Array:
        return self._members.find(member_key(classes, signatures))

    def _in_superclasses(self, classes: Array, signatures: Array, unless: int = 0) -> Array:
        """The first declaration from each class upward that has none of the flags `unless`."""
        members, rows = np.full(len(classes), ABSENT, np.int32), np.arange(len(classes))
        while len(rows):
            found = self.declared(classes, signatures)
            if unless:
                found[self.member_flags[found] & unless > 0] = ABSENT
            members[rows] = found
            classes = self.hierarchy.superclass.take(classes)
            going = where((found == ABSENT) & (classes != MISSING))
            rows, classes, signatures = rows[going], classes[going], signatures[going]
        return members

    def _in_interfaces(self, classes: Array, signatures: Array) -> tuple[Array, Array]:
        """All inheritable declarations in superinterfaces, and for each the row of the query."""
        ancestors, rows = self.hierarchy.ancestors(classes)
        interfaces = where(self.table.flags.take(ancestors) & INTERFACE > 0)
        rows = rows[interfaces]
        members = self.declared(ancestors[interfaces], signatures.take(rows))
        members, rows = members[members >= 0], rows[members >= 0]
        flags = self.member_flags[members]
        inherited = (flags & METHOD == 0) | (flags & (PRIVATE | STATIC) == 0)
        return members[inherited], rows[inherited]

    def resolve(self, classes: Array, signatures: Array, is_field: Array) -> Array:
        members = self.declared(classes, signatures)
        rest = where(members == ABSENT)
        first, number = distinct(member_key(classes[rest], signatures[rest]))
        members[rest] = self._inherited(*(column[rest[first]] for column in (classes, signatures, is_field)))[number]
        return members

    def _inherited(self, classes: Array, signatures: Array, is_field: Array) -> Array:
        members = self._in_superclasses(classes, signatures)
        flags = self.member_flags[members]
        # Constructors are not inherited, and an interface has only the public methods of Object.
        members[(flags & INITIALIZER > 0) | ((self.table.flags[classes] & INTERFACE > 0) & (flags & PUBLIC == 0))] = (
            ABSENT
        )
        rest = where((members == ABSENT) | is_field)
        found, rows = self._in_interfaces(classes[rest], signatures[rest])
        rows = rest[rows]
        # A field in an interface comes first, unless the superclass that declares the field brings that interface.
        rival = where(members[rows] != ABSENT)
        declarers = self.table.member_class
        keep = np.ones(len(rows), bool)
        keep[rival] = ~self.hierarchy.are_subtypes(declarers[members[rows[rival]]], declarers[found[rival]])
        order = where(keep)[(self.member_flags[found[keep]] & ABSTRACT == 0).argsort(kind="stable")]
        members[rows[order]] = found[order]  # the last write stays, so a method with a body is preferred
        return members

    def select(self, receivers: Array, signatures: Array) -> Array:
        """The method that a call runs on each receiver: it may be abstract, ABSENT or a CONFLICT of defaults."""
        members = self._in_superclasses(receivers, signatures, PRIVATE | STATIC)
        rest = where(members == ABSENT)
        if not len(rest):
            return members
        found, rows = self._in_interfaces(receivers[rest], signatures[rest])
        one, others = rows_of(starts_of(np.bincount(rows, minlength=len(rest))), rows)
        one, others = one[one != others], others[one != others]
        declarers = self.table.member_class[found]
        chosen = self.member_flags[found] & ABSTRACT == 0
        chosen[others[self.hierarchy.are_subtypes(declarers[one], declarers[others])]] = False
        members[rest[rows[chosen]]] = found[chosen]
        members[rest[np.bincount(rows[chosen], minlength=len(rest)) > 1]] = CONFLICT
        return members

    def override_final_methods(self) -> Array:
        """The classes that declare a method which is final in a superclass from another entry."""
        table, superclass = self.table, self.hierarchy.superclass
        rows = where(self.hierarchy.loads[: table.linked] & (superclass[: table.linked] != table.object))
        above, below = self.hierarchy.ancestors(rows)
        foreign = (
            (table.place[above] != table.place[rows[below]])
            & (table.flags[above] & INTERFACE == 0)
            & (above != table.object)
        )
        first, number = distinct(above[foreign])
        members, owners = rows_of(table.member_starts, above[foreign][first])
        final = self.member_flags[members] & (METHOD | FINAL | PRIVATE | STATIC) == METHOD | FINAL
        items, pairs = rows_of(starts_of(np.bincount(owners[final], minlength=len(first))), number)
        classes = rows[below[foreign]][pairs]
        return np.unique(classes[self.declared(classes, table.index.signature[members[final]][items]) >= 0])

    def _faults(self) -> tuple[Array, Array]:
        """Each reference's fault, and whether its access depends on the class that uses it."""
        table, hierarchy, index, use = self.table, self.hierarchy, self.table.index, self.use
        # Classes are few beside references, so what depends on the type alone is worked out by type.
        bound = table.type_class
        by_type = np.where(hierarchy.denied, Fault.NOT_EXPORTED, Fault.NONE).astype(np.uint8)
        by_type[(bound == MISSING) | (hierarchy.error[bound] != LOADS)] = Fault.NO_CLASS
        class_flags = np.where(table.opaque[bound], PUBLIC, table.flags[bound]).astype(np.uint16).take(index.ref_type)
        flags, found = self.member_flags.take(self.member), self.member != ABSENT
        is_member, is_field = use <= Use.CONSTRUCT.value, _ON_FIELD.take(use)

        fault = np.zeros(len(use), np.uint8)
        fault[(use == Use.SPECIAL.value) & (flags & ABSTRACT > 0)] = Fault.ABSTRACT_CALL
        fault[_CREATES.take(use) & (class_flags & (ABSTRACT | INTERFACE) > 0)] = Fault.NOT_INSTANTIABLE
        rows = where(found & (_ON_STATIC.take(use) != (flags & STATIC > 0)))
        fault[rows] = np.where(flags[rows] & STATIC, Fault.EXPECTED_INSTANCE, Fault.EXPECTED_STATIC)
        rows = where(is_member & ~found & (self.owner >= 0))
        rows = rows[~hierarchy.incomplete[self.owner[rows]] & ~self._is_polymorphic(rows)]
        fault[rows] = np.where(is_field[rows], Fault.NO_FIELD, Fault.NO_METHOD)
        rows = where(is_member & ~is_field & ((index.ref_use & ON_INTERFACE > 0) != (class_flags & INTERFACE > 0)))
        lenient = uses(Use.STATIC, Use.SPECIAL)[use[rows]] & (table.engine.jdk.release == 8)
        rows = rows[~lenient & ~table.opaque[self.owner[rows]]]
        fault[rows] = np.where(class_flags[rows] & INTERFACE, Fault.EXPECTED_CLASS, Fault.EXPECTED_INTERFACE)
        first = by_type.take(index.ref_type)
        np.copyto(fault, first, where=first > 0)
        # A name is only text until it is looked up, and an absent one then gives a checked exception.
        rows = where(use >= Use.NAME.value)
        fault[rows] *= (use[rows] == Use.FOR_NAME.value) & (self.owner[rows] >= 0) & (fault[rows] == Fault.NO_CLASS)

        restricted = (class_flags & PUBLIC == 0) | (
            found & ((flags & PUBLIC == 0) | (_WRITES.take(use) & (flags & FINAL > 0)))
        )
        rows = where(restricted & (fault == 0) & (use < Use.NAME.value))
        own = (index.ref_use[rows] & ON_SELF > 0) & (
            ~found[rows] | (table.member_class[self.member[rows]] == self.owner[rows])
        )
        return fault, rows[~own]

    def _is_polymorphic(self, refs: Array) -> Array:
        boot = self.table.engine.loaders["boot"]
        owners = [row for name in _POLYMORPHIC if (row := self.table.find(boot, name)) is not None]
        polymorphic: Array = np.isin(self.owner[refs], owners) & (self.use[refs] == Use.VIRTUAL.value)
        return polymorphic

    def _check_sites(self, restricted: Array) -> tuple[Array, Array]:
        """The sites that fail, in classes that load, and how."""
        table, doubtful = self.table, self.fault > 0
        doubtful[restricted] = True
        sites = selected(doubtful, table.index.site_ref)
        users = table.member_class[table.methods_of(sites)]
        sites, users = (column[self.hierarchy.loads[users]] for column in (sites, users))
        refs = table.index.site_ref[sites]
        faults = self.fault[refs]
        rows = where(faults == 0)
        faults[rows] = self._access(users[rows], refs[rows])
        return sites[faults > 0], faults[faults > 0]

    def _access(self, users: Array, refs: Array) -> Array:
        table, owners, members = self.table, self.owner[refs], self.member[refs]
        flags, declarers = np.where(members >= 0, self.member_flags[members], PUBLIC), table.member_class[members]
        package = table.package[users]
        allowed = (flags & PUBLIC > 0) | ((flags & PRIVATE == 0) & (table.package[declarers] == package))
        host = (
            table.type_class[table.index.nest_host] if table.engine.jdk.release >= 11 else np.arange(len(table.names))
        )
        allowed |= (declarers == users) | ((flags & PRIVATE > 0) & (host[declarers] == host[users]))
        rows = where(~allowed & (flags & PROTECTED > 0))
        user, owner, declarer, subtypes = users[rows], owners[rows], declarers[rows], self.hierarchy.are_subtypes
        related = (
            (flags[rows] & STATIC > 0)
            | (owner == declarer)
            | (owner == user)
            | subtypes(user, owner)
            | subtypes(owner, user)
        )
        allowed[rows] = (related & subtypes(user, declarer)) | self.hierarchy.incomplete[user]
        faults = np.where(allowed, Fault.NONE, Fault.MEMBER_ACCESS)
        faults[allowed & _WRITES[self.use[refs]] & (flags & FINAL > 0) & (declarers != users)] = Fault.FINAL_WRITE
        faults[(table.flags[owners] & PUBLIC == 0) & (table.package[owners] != package)] = Fault.CLASS_ACCESS
        return faults
