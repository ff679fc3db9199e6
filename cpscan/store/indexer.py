"""Class files into an index, thousands at a time."""

from collections.abc import Iterable

import numpy as np

from cpscan.formats.arrays import MIX, Array, KeyTable, distinct, owners_of, starts_of, where
from cpscan.formats.batch import Bodies, ClassBatch, MalformedError, require
from cpscan.formats.classfile import STATIC, Tag
from cpscan.formats.stub import stub_class
from cpscan.model.errors import FormatError
from cpscan.store.guards import Guards
from cpscan.store.index import (
    DAMAGED,
    IN_LAMBDA,
    INITIALIZER,
    INTROSPECTS,
    METHOD,
    ON_INTERFACE,
    ON_SELF,
    SEALED,
    UNREADABLE,
    USE_MASK,
    Guard,
    Index,
    Use,
    member_key,
    signatures,
)
from cpscan.store.sites import Sites
from cpscan.store.symbols import Symbols, table_slots

_PLACEHOLDER = stub_class("unreadable")
_INSTANCE_FIELD, _STATIC_FIELD = 1, 2
_FIELD_KIND = np.full(256, -1, np.int8)  # not for getstatic, which may initialise an interface
_FIELD_KIND[[Use.GET_FIELD, Use.PUT_FIELD, Use.PUT_STATIC]] = _INSTANCE_FIELD, _INSTANCE_FIELD, _STATIC_FIELD
_NAME, _TYPES = "Ljava/lang/String;", "[Ljava/lang/Class;"
_READS_ONE = signatures([
    (f"get{system}Resource{form}", f"({_NAME})L{result};")
    for system in ("", "System") for form, result in (("", "java/net/URL"), ("AsStream", "java/io/InputStream"))
])  # fmt: skip
_READS_ALL = signatures([(f"get{system}Resources", f"({_NAME})Ljava/util/Enumeration;") for system in ("", "System")])
_INTROSPECTS = signatures([
    (f"get{declared}{kind}", f"({parameters})Ljava/lang/reflect/{kind};")
    for declared in ("", "Declared")
    for kind, parameters in (("Method", _NAME + _TYPES), ("Field", _NAME), ("Constructor", _TYPES))
])  # fmt: skip


def index_classes(files: Iterable[bytes | FormatError], *, bodies: bool = True) -> Index:
    """One row for each file. One that cannot be read or parsed gets an empty row, flagged UNREADABLE."""
    read = list(files)
    faults = {row: UNREADABLE | DAMAGED for row, file in enumerate(read) if isinstance(file, FormatError)}
    while True:
        try:
            index = _index(ClassBatch([_PLACEHOLDER if row in faults else x for row, x in enumerate(read)]), bodies)  # type: ignore[misc]
            break
        except MalformedError as error:
            faults |= dict.fromkeys(error.classes, UNREADABLE)
    index.flags[list(faults)] |= np.array(list(faults.values()), np.int32)
    return index


def _index(batch: ClassBatch, bodies: bool) -> Index:
    symbols, classes = Symbols(batch), batch.classes
    name = _types(symbols, classes, batch.slot(classes, batch.u2(batch.header + 2), Tag.CLASS))
    flags = batch.u2(batch.header).astype(np.int32)
    flags[batch.class_attribute(b"PermittedSubclasses")[0]] |= SEALED
    flags[_callers(symbols, _INTROSPECTS)] |= INTROSPECTS
    nest_host = name.copy()
    nested, at = batch.class_attribute(b"NestHost")
    nest_host[nested] = _types(symbols, nested, batch.slot(nested, batch.u2(at), Tag.CLASS))
    supertype_count, supertypes = _supertypes(batch, symbols)

    member_flags = (batch.u2(batch.members) & (INITIALIZER - 1)).astype(np.uint16)
    is_initializer = batch.u1[batch.offsets[symbols.member_names[batch.methods]] + 3] == ord("<")
    member_flags[batch.methods] |= np.where(is_initializer, METHOD | INITIALIZER, METHOD).astype(np.uint16)

    nothing = np.empty(0, np.intp)
    member, slot, use, guard = _sites(Sites(Bodies(batch), symbols)) if bodies else (nothing,) * 4
    is_own = symbols.type == name.take(batch.slot_class)
    needed = where(_own_fields(symbols, is_own, member_flags).take(slot) != _FIELD_KIND.take(use))
    member, slot, use, guard = (column.take(needed) for column in (member, slot, use.astype(np.uint8), guard))
    types, signature = symbols.type.take(slot), symbols.hash.take(slot) * (use & USE_MASK <= Use.LAMBDA.value)
    use |= ((batch.tags == Tag.INTERFACE_METHODREF.value) * np.uint8(ON_INTERFACE) | is_own * np.uint8(ON_SELF)).take(
        slot
    )
    refs, site_ref = distinct(signature * MIX + (types.astype(np.uint64) << 8 | use))

    pairs = np.concatenate(
        [users.astype(np.int64) << 33 | named << 1 | is_passing for users, named, is_passing in symbols.mentions]
    )
    pairs = np.sort(pairs[distinct(pairs >> 1)[0]])
    readers = _callers(symbols, _READS_ONE) & ~_callers(symbols, _READS_ALL)
    strings = symbols.strings[readers[batch.slot_class[symbols.strings]]]

    def counts(rows: Array, size: int = len(classes)) -> Array:
        return np.bincount(rows, minlength=size).astype(np.int32)

    return Index(
        types=symbols.names,
        name=name,
        nest_host=nest_host,
        flags=flags,
        version=(batch.major << 16 | batch.minor).astype(np.uint32),
        supertype_count=supertype_count.astype(np.int32),
        mention_count=counts(pairs >> 33),
        resource_count=counts(batch.slot_class[strings]),
        member_count=batch.member_counts.astype(np.int32),
        supertypes=supertypes,
        mentions=(pairs >> 1).astype(np.int32),
        is_passing=pairs & 1 > 0,
        resources=symbols.hash[strings],
        signature=symbols.member_signatures,
        member_flags=member_flags,
        site_count=counts(member, len(member_flags)),
        site_ref=site_ref,
        site_guard=guard.astype(np.uint16),
        ref_type=types[refs],
        ref_signature=signature[refs],
        ref_use=use[refs],
    )


def _own_fields(symbols: Symbols, is_own: Array, member_flags: Array) -> Array:
    """By slot, the kind of field that a reference names, if its own class declares it.

    A third of all references are such. They cannot fail and lead nowhere, so the index leaves them out.
    """
    batch, fields = symbols.batch, where(member_flags & METHOD == 0)
    slots = where(is_own & (batch.tags == Tag.FIELDREF.value))
    declared = KeyTable(member_key(batch.member_class[fields], symbols.member_signatures[fields]))
    found = declared.find(member_key(batch.slot_class[slots], symbols.hash[slots]))
    kinds = np.zeros(len(is_own), np.int8)
    kinds[slots[found >= 0]] = np.where(
        member_flags[fields[found[found >= 0]]] & STATIC, _STATIC_FIELD, _INSTANCE_FIELD
    )
    return kinds


def _types(symbols: Symbols, classes: Array, slots: Array) -> Array:
    require(~symbols.is_array[slots], classes)
    types: Array = symbols.type[slots]
    return types


def _supertypes(batch: ClassBatch, symbols: Symbols) -> tuple[Array, Array]:
    superclass = batch.u2(batch.header + 4)
    extends = where(superclass)
    counts = batch.interface_counts + (superclass > 0)
    slots, is_interface = np.empty(counts.sum(), np.intp), np.ones(counts.sum(), bool)
    is_interface[starts_of(counts)[extends]] = False
    slots[~is_interface] = batch.slot(extends, superclass[extends], Tag.CLASS)
    slots[is_interface] = table_slots(batch, batch.header + 8, batch.interface_counts, batch.classes, Tag.CLASS)
    return counts, _types(symbols, batch.classes.repeat(counts), slots)


def _callers(symbols: Symbols, methods: Array) -> Array:
    """Which classes refer to one of these methods."""
    found, hashes = np.zeros(len(symbols.batch.classes), bool), symbols.hash[symbols.refs]
    for signature in methods:
        found[symbols.batch.slot_class[symbols.refs[hashes == signature]]] = True
    return found


def _sites(sites: Sites) -> tuple[Array, Array, Array, Array]:
    """The member, slot, use and guards of each site that names a class. An invokedynamic adds one for each handle."""
    symbols, guards = sites.symbols, Guards(sites).flags
    dynamic, handles, uses = sites.handles()
    named = symbols.type.take(sites.slot) >= 0
    dynamic, handles, uses = (
        x[(symbols.type[handles] >= 0) & ~symbols.is_array[handles]] for x in (dynamic, handles, uses)
    )
    counts = named + np.bincount(dynamic, minlength=len(guards))
    rows = owners_of(counts)
    slot, use, guard = sites.slot.take(rows), sites.use.view(np.uint8).take(rows), guards.take(rows)
    use[symbols.is_array.take(slot)] = Use.ARRAY
    at = starts_of(counts)[dynamic] + named[dynamic] + np.arange(len(dynamic)) - dynamic.searchsorted(dynamic)
    slot[at], use[at] = handles, uses.view(np.uint8) | named[dynamic] * np.uint8(IN_LAMBDA)
    guard[at] |= np.uint16(Guard.CONDITIONAL)  # making a handle does not run it
    return sites.bodies.member.take(sites.body.take(rows)), slot, use, guard
