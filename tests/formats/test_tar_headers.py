"""The headers that GNU tar and `tarfile` write."""

import io
import os
import subprocess
import tarfile

import pytest

from cpscan.formats.tar_headers import read_headers
from tests.support.tools import program

DEEP = "/".join(["folder-ü"] * 14)  # ustar splits it into a prefix and a name


def listed(data):
    return {x.name.rstrip("/"): x for x in read_headers(io.BytesIO(data))}


def content(data, member):
    return data[member.start : member.start + member.size]


@pytest.mark.parametrize("format_", ["ustar", "gnu", "oldgnu", "posix"])
def test_what_gnu_tar_writes(tmp_path, format_):
    target = "a" if format_ == "ustar" else f"{DEEP}/b"
    (tmp_path / DEEP).mkdir(parents=True)
    (tmp_path / DEEP / "b").write_bytes(b"b" * 512)
    (tmp_path / "a").write_bytes(b"one")
    (tmp_path / "z").write_bytes(b"last")
    os.link(tmp_path / "a", tmp_path / "hard")
    os.symlink(target, tmp_path / "soft")
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "holes").open("wb") as file:
        for number in range(40):
            file.seek(number << 16)
            file.write(b"x")
    options = [] if format_ == "ustar" else ["--sparse"]
    names = ["a", "hard", "soft", "pipe", DEEP, "holes", "z"]
    command = [program("tar"), "-c", f"--format={format_}", *options, *names]
    data = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
    members = listed(data)
    assert {name: (x.kind, x.target) for name, x in members.items()} == {
        **dict.fromkeys(["a", f"{DEEP}/b", "z"], ("file", "")),
        "hard": ("hard link", "a"),
        "soft": ("symlink", target),
        "pipe": ("special", ""),
        DEEP: ("folder", ""),
        "holes": ("special" if options else "file", ""),
    }
    assert [content(data, members[name]) for name in ("a", f"{DEEP}/b", "z")] == [b"one", b"b" * 512, b"last"]


@pytest.mark.parametrize("format_", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_size_that_does_not_fit_in_octal(format_):
    member = tarfile.TarInfo("large")
    member.size = 9 << 30
    assert next(read_headers(io.BytesIO(member.tobuf(format_)))).size == 9 << 30


def with_pax(records):
    header = tarfile.TarInfo("pax")
    header.type, header.size = tarfile.XHDTYPE, len(records)
    return header.tobuf(tarfile.USTAR_FORMAT) + records.ljust(512, b"\0")


FILE = tarfile.TarInfo("a").tobuf()


@pytest.mark.parametrize(
    "data",
    [b"", with_pax(b"10 path=b\n"), *(with_pax(x) + FILE for x in (b"0 path=b\n", b"99 path=b\n", b"11 size=-9\n"))],
    ids=range(5),
)
def test_damage_is_not_taken_for_the_end(data):
    with pytest.raises((ValueError, EOFError)):
        listed(data)
