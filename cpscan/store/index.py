"""An entry's symbol index: flat arrays, with no object per class, member or reference."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, IntFlag
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from cpscan.formats.arrays import MIX, Array, hash_texts, starts_of, where

# Flags beside a class's or a member's access flags.
UNREADABLE, DAMAGED, SEALED, INTROSPECTS = 1 << 16, 1 << 17, 1 << 18, 1 << 19
INITIALIZER, METHOD = 0x4000, 0x8000
SIGNATURE_BITS = 40  # enough to tell apart the members of one class, and it leaves room for the class in a key


class Use(IntEnum):
    """What an instruction does with a reference. Those up to CONSTRUCT name a member."""

    GET_STATIC = 0
    PUT_STATIC = 1
    GET_FIELD = 2
    PUT_FIELD = 3
    VIRTUAL = 4
    SPECIAL = 5
    STATIC = 6
    INTERFACE = 7
    CONSTRUCT = 8  # a method handle for a constructor
    LAMBDA = 9  # the interface, with the signature of the method that the lambda implements
    NEW = 10
    CAST = 11
    INSTANCE_OF = 12
    ARRAY = 13
    LITERAL = 14
    SERVICE = 15  # a class literal in a method that calls ServiceLoader
    NAME = 16  # a string that looks like a class name
    FOR_NAME = 17  # one that goes straight to Class.forName


USE_MASK = 0x1F
ON_INTERFACE = 0x20  # the constant is an InterfaceMethodref
ON_SELF = 0x40  # the reference names the class that holds it
IN_LAMBDA = 0x80  # the method that a lambda runs


class Guard(IntFlag):
    """What stands between the start of a method and one of its instructions."""

    CONDITIONAL = 1 << 0
    TESTED = 1 << 1  # a branch on a static flag or a version
    PROBED = 1 << 2  # a class was looked for by name
    ANY_THROWABLE = 1 << 3  # from here on: handlers that do not rethrow
    NoClassDefFoundError = 1 << 4
    NoSuchMethodError = 1 << 5
    NoSuchFieldError = 1 << 6
    AbstractMethodError = 1 << 7
    IllegalAccessError = 1 << 8
    InstantiationError = 1 << 9
    IncompatibleClassChangeError = 1 << 10
    VerifyError = 1 << 11
    UnsupportedClassVersionError = 1 << 12
    LinkageError = 1 << 13  # and its other subclasses
    ServiceConfigurationError = 1 << 14
    RuntimeException = 1 << 15  # ClassCastException or SecurityException, by name


class Index(Struct, frozen=True):
    """A site is an instruction that uses a reference. Counts say how many rows of the next table each row has."""

    types: list[str]
    # One row a class.
    name: Array
    nest_host: Array
    flags: Array
    version: Array  # major << 16 | minor
    supertype_count: Array
    mention_count: Array
    resource_count: Array
    member_count: Array
    # Lists that belong to a class.
    supertypes: Array  # the superclass first
    mentions: Array  # the types that it names anywhere
    is_passing: Array  # for each mention: only in a string, an annotation or debug information
    resources: Array  # hashes of its strings, if it reads single resources
    # One row a member: fields, then methods, as in the file.
    signature: Array
    member_flags: Array
    site_count: Array
    # One row a site.
    site_ref: Array
    site_guard: Array
    # One row a distinct reference.
    ref_type: Array
    ref_signature: Array
    ref_use: Array


COLUMNS = Index.__struct_fields__[1:]
_TYPE_COLUMNS = ("name", "nest_host", "supertypes", "mentions", "ref_type")
_CLASS_COLUMNS, _REF_COLUMNS = COLUMNS[:8], COLUMNS[-3:]
_CHILDREN = {
    "supertype_count": ("supertypes",),
    "mention_count": ("mentions", "is_passing"),
    "resource_count": ("resources",),
    "member_count": ("signature", "member_flags", "site_count"),
    "site_count": ("site_ref", "site_guard"),
}


class Packed(NamedTuple):
    types: list[str]
    columns: list[tuple[str, memoryview]]  # each with its dtype


def pack(index: Index) -> Packed:
    columns = (np.ascontiguousarray(getattr(index, name)) for name in COLUMNS)
    return Packed(index.types, [(column.dtype.str, column.data) for column in columns])


def unpack(packed: Packed) -> Index:
    return Index(packed.types, *(np.frombuffer(data, dtype) for dtype, data in packed.columns))


def signature_of(name_hashes: Array, descriptor_hashes: Array) -> Array:
    signatures: Array = (name_hashes * MIX + descriptor_hashes) >> (64 - SIGNATURE_BITS)
    return signatures


def member_key(classes: Array, signatures: Array) -> Array:
    keys: Array = classes.astype(np.uint64)
    keys <<= SIGNATURE_BITS
    keys |= signatures
    return keys


def signatures(members: Sequence[tuple[str, str]]) -> Array:
    """Of names and descriptors."""
    hashes = hash_texts([text for member in members for text in member])
    return signature_of(hashes[::2], hashes[1::2])


def join(indexes: Sequence[Index]) -> Index:
    if len(indexes) == 1:
        return indexes[0]
    columns = {name: np.concatenate([getattr(index, name) for index in indexes]) for name in COLUMNS}
    for names, table in ((_TYPE_COLUMNS, "types"), (("site_ref",), "ref_type")):
        for name in names:
            at = base = 0
            for index in indexes:
                columns[name][at : (at := at + len(getattr(index, name)))] += base
                base += len(getattr(index, table))
    return Index(list(chain.from_iterable(index.types for index in indexes)), **columns)


def split(index: Index, class_counts: Sequence[int]) -> Iterator[Index]:
    """The index of each run of classes, with only the references and types that it uses."""
    whole = structs.asdict(index)
    bounds = dict.fromkeys(_CLASS_COLUMNS, starts_of(np.array(class_counts)))
    for counts, children in _CHILDREN.items():
        bounds |= dict.fromkeys(children, starts_of(whole[counts])[bounds[counts]])
    for run in range(len(class_counts)):
        columns = {name: whole[name][at[run] : at[run + 1]] for name, at in bounds.items()}
        refs = _renumber(columns, ("site_ref",), len(index.ref_type))
        columns |= {name: whole[name][refs] for name in _REF_COLUMNS}
        types = _renumber(columns, _TYPE_COLUMNS, len(index.types))
        yield Index([index.types[row] for row in types.tolist()], **columns)


def _renumber(columns: dict[str, Array], names: Sequence[str], size: int) -> Array:
    used = np.zeros(size, bool)
    for name in names:
        used[columns[name]] = True
    rows, number = where(used), np.empty(size, np.int32)
    number[rows] = np.arange(len(rows), dtype=np.int32)
    columns.update({name: number.take(columns[name]) for name in names})
    return rows
