"""An entry's digest is cheap the second time, and never that of other bytes."""

import os
import zipfile
from pathlib import Path

import pytest

from cpscan.formats import source
from cpscan.formats.archive import Archives
from cpscan.formats.archive_tree import ArchiveTree
from cpscan.loading.scanner import Scanner
from cpscan.model.launch import PathElement
from cpscan.store import digests
from tests.formats.specimens import class_file
from tests.inputs.making import write, zipped
from tests.robustness.scanning import SCAN, conflict, messages

LIST = Path(".cache/digests.cpscan")
ONE, TWO = class_file("a/A", "gone/One"), class_file("a/A", "gone/Two")


@pytest.fixture
def settled(monkeypatch):
    """Every file counts as written long ago."""
    monkeypatch.setattr(source, "SETTLING_TIME", -(10**9))


@pytest.fixture
def coarse_clock(monkeypatch):
    """A file system on which a second write leaves the stamp as it was."""
    for module in ("source", "folder_tree"):
        monkeypatch.setattr(f"cpscan.formats.{module}.stamp_of", lambda status: str(status.st_size))


@pytest.fixture
def hashed(monkeypatch):
    """The path of each archive that has been hashed."""
    paths, hash_file = [], ArchiveTree._hash_file
    monkeypatch.setattr(ArchiveTree, "_hash_file", lambda tree: paths.append(tree.path) or hash_file(tree))
    return paths


def digest(path):
    """As a new scan finds it."""
    return Scanner(Archives(), digests.StoredDigests()).open(PathElement(os.path.abspath(path)), 17).entry.digest()


def overwrite(path, data):
    """In place, with the same size and modification time, as `cp -p` may."""
    before = os.stat(path)
    while os.stat(path).st_ctime_ns == before.st_ctime_ns:  # the clock of a file system ticks slowly
        write(path, data)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def war(own, library, method=zipfile.ZIP_STORED):
    members = {"WEB-INF/lib/a.jar": zipped({"a/A.class": library}), "WEB-INF/classes/a/A.class": own}
    return zipped(members, method)


def test_a_warm_scan_hashes_no_jar(cli, settled, hashed):
    jars = conflict()
    cold = cli(*SCAN, *jars)
    assert len(hashed) == 2
    assert cli(*SCAN, *jars) == cold
    assert len(hashed) == 2


def test_no_cache_keeps_no_digest(cli, settled):
    cli(*SCAN, *conflict(), "--no-cache")
    assert not LIST.parent.exists()


def test_a_jar_damaged_in_place_has_another_digest(settled):
    sound = zipped({"a/A.class": ONE})
    before = digest(write("a.jar", sound))
    overwrite("a.jar", sound.replace(ONE, TWO))  # the directory stays the same
    assert digest("a.jar") != before


def test_the_stamp_of_a_jar_just_written_is_not_trusted(coarse_clock, monkeypatch):
    monkeypatch.setattr(source, "SETTLING_TIME", 10**15)
    sound = zipped({"a/A.class": ONE})
    before = digest(write("a.jar", sound))
    assert digest(write("a.jar", sound.replace(ONE, TWO))) != before


def test_a_rebuilt_jar_has_another_digest_even_under_the_same_stamp(settled, coarse_clock):
    assert digest(write("a.jar", zipped({"a/A.class": ONE}))) != digest(write("a.jar", zipped({"a/A.class": TWO})))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_each_part_of_a_war_has_a_digest_of_its_own(settled, method):
    def parts(own, library):
        write("a.war", war(own, library, method))
        return digest("a.war!/WEB-INF/classes"), digest("a.war!/WEB-INF/lib/a.jar")

    first, new_library, new_class = parts(ONE, ONE), parts(ONE, TWO), parts(TWO, TWO)
    assert first[0] == new_library[0] != new_class[0]
    assert first[1] != new_library[1]


def test_a_folder_in_a_war_that_is_damaged_in_place_has_another_digest(settled):
    sound = war(ONE, b"")
    write("a.war", sound)
    before = digest("a.war!/WEB-INF/classes")
    overwrite("a.war", sound.replace(ONE, TWO))
    assert digest("a.war!/WEB-INF/classes") != before


CHANGES = {
    "edited": lambda: overwrite("classes/a/A.class", TWO),
    "added": lambda: write("classes/a/B.class", TWO),
    "renamed": lambda: os.rename("classes/a", "classes/b"),
    "removed": lambda: os.unlink("classes/a/A.class"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_class_folder_keeps_its_digest_until_it_changes(settled, change):
    write("classes/a/A.class", ONE)
    before = digest("classes")
    assert before == digest("classes")
    change()
    assert digest("classes") != before


def test_a_class_compiled_twice_in_one_tick_is_read_again(cli, coarse_clock, monkeypatch):
    monkeypatch.setattr(source, "SETTLING_TIME", 10**15)
    for data, missing in ((ONE, "gone/One"), (TWO, "gone/Two")):
        write("classes/a/A.class", data)
        assert missing in messages(cli(*SCAN, "classes"), "missing-class")


DAMAGE = {
    "another digest": lambda data: write(LIST, data[:70] + bytes([data[70] ^ 1]) + data[71:]),
    "cut": lambda data: write(LIST, data[:90]),
    "not text": lambda data: write(LIST, data[:70] + b"\xff" + data[71:]),
    "a pipe": lambda data: os.mkfifo(LIST),
    "a link loop": lambda data: LIST.symlink_to(LIST.name),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_list_costs_one_more_hashing(settled, hashed, damage):
    expected = digest(write("a.jar", zipped({"a/A.class": ONE})))
    data = LIST.read_bytes()
    LIST.unlink()
    damage(data)
    assert digest("a.jar") == digest("a.jar") == expected
    assert len(hashed) == 2


def test_the_list_does_not_grow_for_ever(monkeypatch):
    monkeypatch.setattr(digests, "SIZE_LIMIT", 1000)
    for number in range(100):
        digests.StoredDigests().recall(str(number), lambda: "0" * 64)
    assert 0 < LIST.stat().st_size < 1200
