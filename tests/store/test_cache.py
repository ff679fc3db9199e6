"""The cache may cost time, never the answer."""

import os
import pickle
import random
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from cpscan.formats import source
from cpscan.store import cache, summaries
from tests.cli.running import ROOT
from tests.formats.specimens import class_file
from tests.inputs.making import jar, write
from tests.robustness.scanning import SCAN, assert_reported, command, conflict, messages, run_after

CACHE = Path(".cache")


@pytest.fixture(autouse=True)
def no_file_settles(monkeypatch):
    """However slow the machine, the cache then holds no list of digests."""
    monkeypatch.setattr(source, "SETTLING_TIME", 10**15)


@pytest.fixture
def scan(cli):
    jars = conflict()
    return lambda *options: cli(*SCAN, *jars, *options)


def test_a_warm_scan_indexes_nothing_even_from_another_folder(cli, scan, monkeypatch):
    assert_reported(cold := scan())
    monkeypatch.setattr(summaries, "_summarise_job", None)
    assert scan() == cold
    assert_reported(cli(*SCAN, *(write(f"copy/{n}.jar", Path(f"{n}.jar").read_bytes()) for n in (1, 2))))


def test_other_bytes_of_the_same_size_and_time_are_read_again(cli):
    for missing in ("gone/One", "gone/Two"):
        path = jar("a.jar", {"a/A.class": class_file("a/A", missing)})
        os.utime(path, (1, 1))
        assert missing in messages(cli(*SCAN, path, "--main", "a.A"), "missing-class")


@pytest.mark.parametrize("layer", ["core", "formats", "store"])
def test_other_code_has_other_keys(layer):
    package = Path(shutil.copytree(ROOT / "cpscan", "copy", ignore=shutil.ignore_patterns("*.so", "*.pyc")))
    before = cache.code_digest(package)
    assert before == cache.code_digest(ROOT / "cpscan")
    write(package / layer / "reader.py", "EDITED = True")
    assert cache.code_digest(package) != before


def test_large_values_are_loaded_without_a_copy():
    columns = [bytes([n]) * 100_000 for n in range(3)]
    cache.Cache().store("key", columns)
    views = cache.Cache().load("key", list[memoryview])
    assert views == columns
    assert len({id(view.obj) for view in views}) == 1


def test_no_cache_leaves_no_trace(scan):
    assert_reported(scan("--no-cache"))
    assert sorted(os.listdir()) == ["1.jar", "2.jar"]


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


DAMAGE = {
    "empty": lambda path, data, other: path.write_bytes(b""),
    "cut": lambda path, data, other: path.write_bytes(data[:-5]),
    "one bit": lambda path, data, other: path.write_bytes(data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]),
    "noise": lambda path, data, other: path.write_bytes(random.Random(0).randbytes(len(data))),
    "another key's": lambda path, data, other: path.write_bytes(other),
    "a pickle": lambda path, data, other: path.write_bytes(cache._checksum(path, x := pickle.dumps(Trap())) + x),
    "a folder": lambda path, data, other: path.mkdir(),
    "a pipe": lambda path, data, other: os.mkfifo(path),
    "a link loop": lambda path, data, other: path.symlink_to(path.name),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_gives_the_same_report(scan, damage):
    expected, paths = scan(), sorted(CACHE.iterdir())
    contents = [path.read_bytes() for path in paths]
    assert len(paths) == 3  # two indexes and their differences
    for n, path in enumerate(paths):
        path.unlink()
        damage(path, contents[n], contents[n - 1])
    assert scan()[:2] == scan()[:2] == expected[:2]
    assert not Path("sprung").exists()


def test_an_unwritable_cache_is_mentioned_once(scan):
    write(CACHE, "a file in the way")
    outcome = scan()
    assert outcome[:2] == scan("--no-cache")[:2]
    assert outcome.err.count("cannot be written") == 1


def test_a_cache_on_a_full_disk_keeps_no_part_of_a_file(scan):
    outcome = run_after("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (50, 50))", *SCAN, "1.jar", "2.jar")
    assert outcome[:2] == scan("--no-cache")[:2]
    assert list(CACHE.glob("*.partial*")) == []


def test_the_files_used_longest_ago_go_first(monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 2500)
    store, foreign = cache.Cache(), write(CACHE / "notes.cpscan", bytes(9000))
    os.symlink("nowhere", CACHE / f"{'0' * 64}.cpscan")  # as a file looks that another scan has just removed
    for age, key in enumerate("abcd"):
        store.store(key, bytes(1000))
        os.utime(store._path(key), (age, age))
    store.load("a", bytes)
    store.trim()
    assert [key for key in "abcd" if store.load(key, bytes)] == ["a", "d"]
    assert foreign.exists()


@pytest.mark.parametrize("options", [(), ("--rule", "shadowed-class")], ids=["every rule", "no index"])
def test_every_scan_keeps_to_the_bound(scan, monkeypatch, options):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 1)
    assert_reported(scan(*options))
    assert list(CACHE.iterdir()) == []


def test_scans_at_once_share_a_cache(scan):
    expected = scan()
    shutil.rmtree(CACHE)
    line = command("", *SCAN, "1.jar", "2.jar")
    children = [subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    assert [child.communicate() for child in children] == [(expected.out, "")] * 3
    assert scan() == expected


def test_a_scan_killed_while_it_writes_leaves_a_usable_cache(scan):
    prelude = """import os, pathlib
def write_half(path, data):
    with open(path, "wb", 0) as file:
        file.write(data[: len(data) // 2])
    os.kill(os.getpid(), 9)
pathlib.Path.write_bytes = write_half"""
    assert run_after(prelude, *SCAN, "1.jar", "2.jar").status == -signal.SIGKILL
    assert len(list(CACHE.glob("*.partial*"))) == 1
    assert scan() == scan("--no-cache")
