"""Input past a limit is refused, by a process that may use 2 GB."""

import struct
import sys
import zipfile
import zlib
from functools import cache

import pytest

from cpscan.formats import limits
from tests.cli.running import ROOT
from tests.formats.specimens import class_file
from tests.inputs.making import write, zipped
from tests.robustness.scanning import SCAN, assert_refused, assert_reported, conflict, messages, run_after

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
MB = 1 << 20


def capped(*arguments):
    return run_after("import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)", *arguments)


@cache
def deflated(byte, megabytes):
    block, packer, crc = byte * MB, zlib.compressobj(9, wbits=-15), 0
    for _ in range(megabytes):
        crc = zlib.crc32(block, crc)
    return (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + packer.flush(), crc


def header(name, crc=0, packed=0, size=0, offset=0):
    return struct.pack("<4s6xH4x3IH12xI", b"PK\1\2", 8, crc, packed, size, len(name), offset) + name


def end(size, offset):
    return struct.pack("<4s8x2I2x", b"PK\5\6", size, offset)


def bomb(path, names, megabytes, byte=b"\0"):
    """A sound zip whose members each unpack to so many megabytes."""
    (packed, crc), body, directory = deflated(byte, megabytes), b"", b""
    for name in map(str.encode, names):
        directory += header(name, crc, len(packed), megabytes * MB, len(body))
        body += struct.pack("<4s22x2H", b"PK\3\4", len(name), 0) + name + packed
    return write(path, body + directory + end(len(directory), len(body)))


@pytest.mark.parametrize(
    ("path", "member", "limit"),
    [
        ("a.jar", "a/A.class", limits.MEMBER_SIZE),
        ("a.jar", "META-INF/services/a.A", limits.LISTING_SIZE),
        ("a.jar", "META-INF/INDEX.LIST", limits.LISTING_SIZE),
        ("a.jar", "META-INF/MANIFEST.MF", limits.LISTING_SIZE),
        ("a.war", "WEB-INF/lib/a.jar", limits.NESTED_ARCHIVE_SIZE),
    ],
)
def test_a_member_that_is_too_large(path, member, limit):
    assert_refused(capped(*SCAN, bomb(path, [member], limit // MB + 1)), f"{path}!/{member}", f"{limit:,}")


def test_a_large_member_that_nothing_reads_is_harmless():
    assert_reported(capped(*SCAN, bomb("a.jar", ["model.bin"], 1025), *conflict()))


def test_a_class_file_that_is_too_large():
    with open(write("classes/a/A.class"), "wb") as file:
        file.truncate(3 << 30)
    assert_refused(capped(*SCAN, "classes"), "A.class", f"{limits.MEMBER_SIZE:,}")


@pytest.mark.parametrize(("path", "name"), [("a.jar", "a/A{}.class"), ("a.war", "WEB-INF/lib/{}.jar")])
def test_many_members_that_each_stay_under_the_limit(path, name):
    assert_refused(capped(*SCAN, bomb(path, map(name.format, range(50)), 200)), path, "100 times")


def test_two_jars_just_under_every_limit_get_a_verdict():
    names = [f"a/A{n}.class" for n in range(20)]
    outcome = capped(*SCAN, bomb("a.jar", names, 50), bomb("b.jar", names, 50, b"\1"), *conflict())
    assert_reported(outcome)
    assert "a.jar" in messages(outcome, "invalid-class")


def test_too_many_members():
    directory = header(b"a") * (limits.MEMBER_COUNT + 1)
    path = write("a.jar", directory + end(len(directory), 0))
    assert_refused(capped(*SCAN, path), "a.jar", f"{limits.MEMBER_COUNT:,}")
    path.unlink()


@pytest.mark.parametrize("start", [header(b"a"), b""], ids=["a directory", "junk"])
def test_a_directory_of_gigabytes(start):
    with open("a.jar", "wb") as file:
        file.write(start)
        file.seek(3 << 30)
        file.write(end(3 << 30, 0))
    outcome = capped(*SCAN, "a.jar", *conflict())
    if start:
        assert_refused(outcome, "a.jar", f"{limits.DIRECTORY_SIZE:,}")
    else:
        assert_reported(outcome, "a.jar", "directory is damaged")


def test_a_directory_larger_than_its_file(cli):
    assert_reported(cli(*SCAN, write("a.jar", header(b"a") + end(0xFFFFFFF0, 0)), *conflict()), "a.jar", "not a zip")


def test_nesting(cli):
    data = zipped()
    for _ in range(limits.NESTING + 1):
        data = zipped({"a.jar": data, "A.class": class_file("A")}, zipfile.ZIP_DEFLATED)
    deepest = str(write("a.jar", data)) + "!/a.jar" * limits.NESTING
    assert cli(*SCAN, deepest).status == 0
    assert_refused(cli(*SCAN, deepest + "!/a.jar"), "a.jar", f"more than {limits.NESTING} deep")


def test_a_report_that_is_too_large():
    with open("tree.txt", "wb") as file:
        file.truncate(3 << 30)
    assert_refused(capped(*SCAN, "tree.txt"), "tree.txt", f"{limits.REPORT_SIZE:,}")


def test_the_manual_states_each_limit():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.endswith("_SIZE"):
            assert f" {value // MB:,} MiB" in page, name
        elif name.isupper():
            assert f" {value:,} " in page, name
