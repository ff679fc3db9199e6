"""The bulk indexer against the reader of single classes."""

import random

import pytest

from cpscan.formats import bytecode as op
from cpscan.formats.classfile import STATIC, ClassFile, Tag, u2s
from cpscan.formats.names import classes_in
from cpscan.store.index import INITIALIZER, METHOD, UNREADABLE, USE_MASK, Use, signatures, split
from cpscan.store.indexer import index_classes
from tests.formats.properties import check_index, rows
from tests.formats.specimens import jdk_classes, mutated

BY_OPCODE = dict(zip(range(op.GETSTATIC, op.INVOKEDYNAMIC), Use)) | {
    op.NEW: Use.NEW, op.CHECKCAST: Use.CAST, op.INSTANCEOF: Use.INSTANCE_OF, op.ANEWARRAY: Use.ARRAY,
    op.MULTIANEWARRAY: Use.ARRAY, op.LDC: Use.LITERAL, op.LDC_W: Use.LITERAL,
}  # fmt: skip
BY_HANDLE = [None, *(Use(number) for number in (2, 0, 3, 1, 4, 6, 5, 8, 7))]


def handles(file, index):
    words = list(u2s(file.attributes["BootstrapMethods"])[1:])
    for _ in range(file.u2(file.offset(index) + 1)):
        del words[: 2 + words[1]]
    arguments = words[2 : 2 + words[1]]
    offsets = [file.offset(x) for x in arguments if file.tag(x) == Tag.METHOD_HANDLE]
    if len(offsets) == 1 and len(arguments) >= 3 and file.tag(arguments[0]) == Tag.METHOD_TYPE:
        name, descriptor = file.name_and_type(index)
        yield Use.LAMBDA, classes_in(descriptor)[-1], [name, file.named(arguments[0])] if len(arguments) == 3 else []
    for at in offsets:
        owner, *member = file.member_ref(file.u2(at + 2))
        if not owner.startswith("["):
            yield BY_HANDLE[file.data[at + 1]], owner, member


def constants_used(file, method):
    body = code.bytecode if (code := file.code(method)) else b""
    for at in op.offsets(body):
        if body[at] == op.INVOKEDYNAMIC:
            yield from handles(file, op.pool_index(body, at))
        elif body[at] in BY_OPCODE:
            use, index = BY_OPCODE[body[at]], op.pool_index(body, at)
            if use <= Use.INTERFACE:
                owner, *member = file.member_ref(index)
                yield use, owner, member
            elif file.tag(index) == Tag.CLASS:
                yield use, file.class_name(index), []


def references(file, method):
    """As the index holds them: an array stands for its element, and a class's own fields are left out."""
    own = {(file.name, x.name, x.descriptor, bool(x.flags & STATIC)) for x in file.fields}
    for use, owner, member in constants_used(file, method):
        if owner.startswith("["):
            yield from ((element, Use.ARRAY, 0) for element in classes_in(owner))
        elif not (Use.PUT_STATIC <= use <= Use.PUT_FIELD and (owner, *member, use == Use.PUT_STATIC) in own):
            yield owner, use, int(signatures([member])[0]) if member else 0


def indexed_references(index):
    at = 0
    for count in index.site_count.tolist():
        refs = index.site_ref[at : (at := at + count)]
        sites = zip(index.ref_type[refs], index.ref_use[refs] & USE_MASK, index.ref_signature[refs].tolist())
        yield [(index.types[t], Use.LITERAL if use == Use.SERVICE else use, s) for t, use, s in sites if use < Use.NAME]


@pytest.mark.parametrize("count", [3, 150], ids=["walked one by one", "walked in step"])
def test_the_index_says_what_the_class_files_say(count):
    files = [ClassFile(data) for data in jdk_classes(count).values()]
    for file, index in zip(files, split(index_classes(x.data for x in files), [1] * count), strict=True):
        members = file.fields + file.methods
        assert index.types[index.name[0]] == file.name
        assert (index.flags[0] & (0xFFFF | UNREADABLE), index.version[0]) == (file.flags, file.major << 16 | file.minor)
        assert [index.types[x] for x in index.supertypes] == [*filter(None, [file.superclass]), *file.interfaces]
        assert index.signature.tolist() == signatures([(x.name, x.descriptor) for x in members]).tolist()
        assert (index.member_flags & (INITIALIZER - 1)).tolist() == [x.flags & (INITIALIZER - 1) for x in members]
        assert (index.member_flags & METHOD > 0).tolist() == [x.descriptor[0] == "(" for x in members]
        assert list(indexed_references(index)) == [list(references(file, x)) for x in members]


@pytest.mark.parametrize(("size", "rounds"), [(1, 150), (80, 8)])
def test_a_mutated_class_leaves_its_neighbours_as_they_were(size, rounds):
    chance, classes = random.Random(size), [data for data in jdk_classes(150).values() if len(data) < 6000]
    neighbours = chance.choices(classes, k=size + 1)
    expected = rows(index_classes(neighbours))
    for _ in range(rounds):
        check_index([mutated(data, chance) for data in chance.choices(classes, k=size)], neighbours, expected)


def test_a_class_that_cannot_be_read_in_full_is_flagged():
    chance, classes = random.Random(0), [data for data in jdk_classes(150).values() if len(data) < 3000]
    mutants = [mutated(data, chance) for data in chance.choices(classes, k=1500)]
    accepted = [data for data, flags in zip(mutants, index_classes(mutants).flags) if not flags & UNREADABLE]
    assert 0 < len(accepted) < len(mutants)
    for data in accepted:
        ClassFile(data)
