"""The summariser against `javap`, and on mutated classes."""

import random
import re
import subprocess

import pytest

from cpscan.core.hashing import signature_of
from cpscan.core.summary import DAMAGED, MALFORMED, METHOD, MISNAMED, PC_SHIFT, Use
from tests.core.summaries import described, sites_of, summarised
from tests.formats.specimens import class_file, jdk_classes, mutated, newest_jdk
from tests.jvm.compiler import QUICK

USES = {
    "getstatic": Use.GET_STATIC,
    "putstatic": Use.PUT_STATIC,
    "getfield": Use.GET_FIELD,
    "putfield": Use.PUT_FIELD,
    "invokevirtual": Use.VIRTUAL,
    "invokespecial": Use.SPECIAL,
    "invokestatic": Use.STATIC,
    "invokeinterface": Use.INTERFACE,
}
INSTRUCTION = rf"(?m)^ +(\d+): ({'|'.join(USES)}) .*// \w+ (?:(\S+)\.)?(\S+):(\S+)$"


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    """Each class's name and bytes, and what javap says of each of its members."""
    folder, classes = tmp_path_factory.mktemp("classes"), jdk_classes(150)
    paths = [folder / f"{number}.class" for number in range(len(classes))]
    for path, data in zip(paths, classes.values()):
        path.write_bytes(data)
    command = [newest_jdk() / "bin/javap", *(f"-J{x}" for x in QUICK), "-v", "-p", *paths]
    listing = subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace").replace('"', "")
    texts = re.split(r"(?m)^Classfile ", listing)[1:]
    return classes, [re.split(r"(?m)^    descriptor: ", text)[1:] for text in texts]


def test_members_are_those_that_javap_lists(listed):
    classes, listings = listed
    summary = summarised(classes)
    for row, members in enumerate(listings):
        said = [(int(re.search(r"flags: \((\w+)\)", text)[1], 16), text.startswith("(")) for text in members]
        flags = [summary.member_flags[member] for member in summary.members_of(row)]
        assert [(x & 0xFFFF, bool(x & METHOD)) for x in flags] == said


def test_each_use_of_a_member_that_javap_lists_is_a_site(listed):
    """A repeated use need not have a site of its own. Nor need a class's own fields, which cannot be missing."""
    classes, listings = listed
    summary, compared = summarised(classes), 0
    for row, (name, members) in enumerate(zip(classes, listings, strict=True)):
        for member, text in zip(summary.members_of(row), members, strict=True):
            said = {
                int(pc): (owner or name, USES[opcode], signature_of(called, descriptor))
                for pc, opcode, owner, called, descriptor in re.findall(INSTRUCTION, text)
                if not owner.startswith("[") and (owner or opcode.startswith("invoke"))
            }
            sites = [
                (position >> PC_SHIFT, (owner, use & Use.MASK, signature))
                for position, owner, use, signature in sites_of(summary, member)
                if position >> PC_SHIFT in said and use & Use.MASK <= Use.INTERFACE
            ]
            assert all(said[pc] == site for pc, site in sites), name
            assert {site for _, site in sites} == set(said.values()), name
            compared += len(sites)
    assert compared > 1000


def test_each_member_is_found_by_its_signature():
    summary = summarised(jdk_classes(150))
    for row in range(150):
        members = list(summary.members_of(row))
        assert [summary.declared(row, summary.member_signature[member]) for member in members] == members
        assert summary.declared(row, signature_of("noSuchMethod", "()V")) == -1


def test_a_class_is_summarised_alike_alone_and_among_others():
    classes = jdk_classes(150)
    together = summarised(classes)
    for row, (name, data) in enumerate(classes.items()):
        assert described(summarised({name: data}), 0) == described(together, row), name


def test_a_mutated_class_leaves_the_rows_of_its_neighbours_alone():
    chance = random.Random(0)
    small = [pair for pair in jdk_classes(150).items() if len(pair[1]) < 4000]
    alone = {name: described(summarised({name: data}), 0) for name, data in small}
    refused = 0
    for _ in range(1500):
        before, (name, data), after = chance.sample(small, 3)
        summary = summarised(dict([before, (name, mutated(data, chance)), after]))
        assert (described(summary, 0), described(summary, 2)) == (alone[before[0]], alone[after[0]])
        assert summary.type_name(summary.class_type[1]) == name
        refused += bool(summary.class_flags[1] & MALFORMED)
    assert 0 < refused < 1500


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        (class_file("A", code=b"\xb1"), 0),
        (None, MALFORMED | DAMAGED),
        (b"", MALFORMED),
        (class_file("A", code=b"\xa7\0\x09"), MALFORMED),
        (class_file("B"), MISNAMED),
    ],
    ids=["sound", "not unpacked", "empty", "jump out of the method", "another name"],
)
def test_a_class_that_cannot_load_keeps_its_row_and_says_why(data, flags):
    summary = summarised({"A": data})
    assert summary.type_name(summary.class_type[0]) == "A"
    assert summary.class_flags[0] & (MALFORMED | DAMAGED | MISNAMED) == flags
