"""A bad jar is a finding that names it and the cause, and the other jars' findings stand."""

import os
import socket
import zipfile

import pytest

from cpscan.store.summaries import SummaryStore
from tests.formats.specimens import class_file, restated
from tests.inputs.making import jar, write, zipped
from tests.robustness.scanning import SCAN, assert_refused, assert_reported, conflict

A, MANIFEST = "bad/A.class", "META-INF/MANIFEST.MF"
CLASSES = {A: class_file("bad/A")}
SOUND, STORED = zipped(CLASSES, zipfile.ZIP_DEFLATED), zipped(CLASSES)
SIZE = len(CLASSES[A])
BAD = {
    "empty": (b"", "the file is empty"),
    "cut": (SOUND[:-30], "cut short"),
    "cut in its last record": (SOUND[:-3], "cut short"),
    "html": (b"\n<!DOCTYPE html><title>404</title>", "HTML"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "Git LFS pointer"),
    "zeros": (bytes(100_000), "not a zip archive"),
    "directory": (SOUND.replace(b"PK\1\2", b"PK\0\0"), "central directory is damaged"),
    "local header": (SOUND.replace(b"PK\3\4", b"PK\0\0"), f"{A} is damaged"),
    "offset": (restated(SOUND, A, offset=1 << 31), f"{A} is damaged"),
    "bzip2": (zipped(CLASSES, zipfile.ZIP_BZIP2), "method 12"),
    "encrypted": (restated(SOUND, A, flags=1), "encrypted"),
    "checksum": (restated(SOUND, A, crc=1), f"{A} does not match its checksum"),
    "size too small": (restated(SOUND, A, size=SIZE - 1), A),
    "size zero": (restated(SOUND, A, size=0), A),
    "size too large": (restated(SOUND, A, size=SIZE + 1), f"{A} is not of the size"),
    "stored size too large": (restated(STORED, A, size=SIZE + 1), f"{A} is not of the size"),
    "size impossible": (restated(SOUND, A, size=0xFFFFFFF0), f"{A} is not of the size"),
    "packed size too small": (restated(SOUND, A, packed=5), A),
    "packed size impossible": (restated(SOUND, A, packed=0xFFFFFFF0), f"{A} is not of the size"),
    "manifest": (zipped({MANIFEST: "Main-Class bad.A\n"} | CLASSES), "malformed manifest"),
    "manifest with a BOM": (zipped({MANIFEST: "\ufeffA: b\nClass-Path: a\n"} | CLASSES), "manifest is malformed"),
    "manifest in UTF-16": (zipped({MANIFEST: "A: b\n".encode("utf-16")} | CLASSES), "malformed manifest"),
    "manifest damaged": (restated(zipped(CLASSES, A="b"), MANIFEST, offset=1), f"{MANIFEST} is damaged"),
    "index damaged": (restated(zipped({"META-INF/INDEX.LIST": "a"}), "META-INF/INDEX.LIST", offset=1), "INDEX.LIST"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_bad_jar(cli, content, cause):
    bad = write("bad.jar", content)
    cold, warm = (cli(*SCAN, bad, *conflict()) for _ in range(2))
    assert_reported(cold, "bad.jar", cause)
    assert warm == cold
    assert cli(*SCAN, bad).status == 1


@pytest.mark.parametrize("case", ["empty", "cut", "size too large"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_bad_jar_in_a_war(cli, case, method):
    members = {f"WEB-INF/lib/{path.name}": path.read_bytes() for path in [write("bad.jar", BAD[case][0]), *conflict()]}
    assert_reported(cli(*SCAN, write("app.war", zipped(members, method))), "bad.jar", BAD[case][1])


def test_a_cut_war(cli):
    assert_refused(cli(*SCAN, write("app.war", SOUND[:-30])), "app.war", "cut short")


@pytest.mark.parametrize("meddle", ["replace", "rewrite", "cut", "remove", "pipe"])
def test_a_jar_that_changes_during_the_scan(cli, monkeypatch, meddle):
    path, load = write("a.jar", SOUND), SummaryStore.load
    before, other = path.stat(), restated(SOUND, A, crc=1)

    def meddle_then_load(*arguments):
        if meddle == "replace":
            write("new", other).replace(path)
        elif meddle in ("rewrite", "cut"):
            while path.stat().st_ctime_ns == before.st_ctime_ns:  # the clock of a file system ticks slowly
                write(path, other if meddle == "rewrite" else b"")
                os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        else:
            path.unlink()
            if meddle == "pipe":
                os.mkfifo(path)
        load(*arguments)

    monkeypatch.setattr(SummaryStore, "load", meddle_then_load)
    assert_refused(cli(*SCAN, path), "a.jar", "during the scan")


def test_no_connection_is_opened(cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        doctype = f'<!DOCTYPE r SYSTEM "{url}/dtd" [<!ENTITY e SYSTEM "{url}/e"><!ENTITY % p SYSTEM "{url}/p">%p;]>'
        xml = doctype + "<project><display-name>&e;</display-name><artifactId>&e;</artifactId></project>"
        metadata = {"META-INF/maven/g/a/pom.xml": xml, "META-INF/maven/g/a/pom.properties": "groupId=g\nartifactId=a"}
        library = jar("a.jar", CLASSES | metadata, Class_Path=f"{url}/b.jar jar:{url}/c.jar!/")
        war = jar(
            "a.war", {"WEB-INF/web.xml": xml, "META-INF/context.xml": xml, "WEB-INF/lib/a.jar": library.read_bytes()}
        )
        ear = jar("a.ear", {"META-INF/application.xml": xml, "lib/a.jar": SOUND, "a.war": war.read_bytes()})
        for target in (library, war, ear):
            assert "internal error" not in cli(*SCAN, target).err
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("question", [("which", "bad.A"), ("explain", "java.lang.NoClassDefFoundError: bad/A")])
def test_an_answer_names_the_jar_that_it_had_to_skip(cli, question):
    outcome = cli(*question, write("bad.jar", SOUND[:-30]), "--release", "17")
    assert outcome.status == 1
    assert "bad.jar" in outcome.out + outcome.err
    assert "cut short" in outcome.out + outcome.err
