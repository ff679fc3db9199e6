"""The zip reader against `zipfile`, and the manifest reader."""

import io
import random
import zipfile

import pytest

from cpscan.formats.archive import Archive
from cpscan.formats.manifest import read_manifest
from cpscan.formats.source import Memory
from cpscan.loading.entries import JarEntry
from cpscan.model.errors import FormatError
from tests.formats.properties import check_archive, check_manifest
from tests.formats.specimens import mutated
from tests.inputs.making import zipped

PARTS = ["a", "B.class", "größe", "日本", "PK\1\2", "META-INF", "x y", "P" * 60]
MANIFEST = b"Manifest-Version: 1.0\r\nClass-Path: a.jar\r\n  b.jar\r\n\r\nName: lib/\r\nSealed: true\r\n\r\n"


class Unseekable(io.BytesIO):
    """It makes `zipfile` write data descriptors."""

    def seek(self, *_):
        raise OSError


def random_zip(chance, monkeypatch):
    buffer = chance.choice((io.BytesIO, Unseekable))()
    with monkeypatch.context() as patch:
        if chance.random() < 0.3:
            patch.setattr(zipfile, "ZIP64_LIMIT", chance.choice((-1, 200)))
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.comment = b"c" * chance.choice((0, 0, 7, 2000, 65535))
            for number in range(chance.choice((0, 1, 3, 10, 100))):
                info = zipfile.ZipInfo("/".join([*chance.choices(PARTS, k=chance.randrange(4)), str(number)]))
                info.comment = chance.choice((b"", b"PK\1\2" + bytes(50)))
                info.extra = chance.choice((b"", b"\xfe\xca\0\0", b"\x11\x11\x58\2" + bytes(600)))
                content = chance.randbytes(chance.choice((0, 1, 50, 3000))) * chance.randint(1, 3)
                archive.writestr(info, content, chance.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)))
    return chance.choice((b"", b"#!/bin/sh\nexec java -jar $0\n")) + buffer.getvalue()


def test_every_member_is_what_zipfile_reads(monkeypatch):
    for seed in range(150):
        chance = random.Random(seed)
        data = random_zip(chance, monkeypatch)
        ours, theirs = Archive(Memory(data), "a.jar"), zipfile.ZipFile(io.BytesIO(data))
        assert ours.names == theirs.namelist(), seed
        rows = list(range(len(ours.names)))
        if seed % 2:
            chance.shuffle(rows)
        assert list(ours.read_rows(rows, verify=True)) == [theirs.read(ours.names[row]) for row in rows], seed


def test_a_mutated_zip_is_read_or_refused(monkeypatch):
    chance = random.Random(0)
    zips = [data for data in (random_zip(chance, monkeypatch) for _ in range(200)) if len(data) < 2000]
    for _ in range(3000):
        check_archive(mutated(chance.choice(zips), chance))


def test_a_mutated_manifest_is_read_or_refused():
    chance = random.Random(0)
    for _ in range(3000):
        check_manifest(mutated(MANIFEST, chance))


@pytest.mark.parametrize("ending", [b"\r\n", b"\n", b"\r"])
def test_a_header_of_megabytes_is_joined(ending):
    data = b"Class-Path: a" + (ending + b" " + b"b" * 70) * 100_000 + ending * 3 + b"Name: x" + ending
    assert read_manifest(data) == ({"class-path": "a" + "b" * 7_000_000}, {"x": {}})


@pytest.mark.parametrize("data", [b" a\n", b"A: b\n\n c\n", b"A: b\n\nB: c\n", b"A:b\n", b"A: " + b"b" * 600 + b"\n"])
def test_a_malformed_manifest_is_refused(data):
    with pytest.raises(FormatError):
        read_manifest(data)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_classes_are_real_bytes(method):
    """The compiled class reader takes nothing else."""
    entry = JarEntry(Archive(Memory(zipped({"a/A.class": b"data", "a/B.class": b""}, method)), "a.jar"), "a.jar")
    read = [*entry.read_classes(entry.classes), entry.read_class("a/A")]
    assert [(type(data), data) for data in read] == [(bytes, b"data"), (bytes, b""), (bytes, b"data")]


def test_a_refusal_names_the_release_and_the_member():
    archive = Archive(Memory(zipped({"odd-xx.txt": ""}).replace(b"xx", "说".encode("gbk")[:1] + b"x")), "a.jar")
    assert archive.refusal(8) is None
    assert archive.refusal(17) == "Java 17 refuses it, since the name of the member odd-\ufffdx.txt is not UTF-8"
