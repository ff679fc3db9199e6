"""Which files a JVM reads as zip archives, and which members it finds in them."""

import io
import struct
import zipfile

from tests.jvm.kit import MARK, Lookup, Stub, Workspace, case

SCRIPT = b'#!/bin/sh\nexec java -jar "$0" "$@"\n'


class Pipe(io.BytesIO):
    """A stream that cannot be rewound, so sizes go into data descriptors."""

    def seek(self, *where):
        raise OSError


def zipped(w: Workspace, path: str, *items, stream=None, method=zipfile.ZIP_DEFLATED, comment=b"") -> bytes:
    stream = stream or io.BytesIO()
    with zipfile.ZipFile(stream, "a" if stream.getvalue() else "w", method) as archive:
        archive.comment = comment
        for member, data in w.members(path, items):
            archive.writestr(member, data)
    return stream.getvalue()


def each(w: Workspace, files: dict[str, bytes]) -> Lookup:
    """Ask for NAME.A, which NAME.jar may hold and a last jar always does."""
    for name, data in files.items():
        w.write(f"{name}.jar", data)
    w.jar("last.jar", *[f"{name}.A" for name in files], MARK)
    path = ":".join(f"{name}.jar" for name in [*files, "last"])
    return Lookup(["-cp", path], [f"{name}.A" for name in files], ["where.txt"])


def sound(w: Workspace, name: str, **how) -> bytes:
    return zipped(w, f"{name}.jar", f"{name}.A", MARK, **how)


@case()
def script_before_and_comment_or_padding_after_an_archive_are_harmless(w):
    return each(w, {
        "glued": SCRIPT + sound(w, "glued"),
        "adjusted": sound(w, "adjusted", stream=io.BytesIO(SCRIPT)),
        "comment": sound(w, "comment", comment=b"built on a Tuesday " * 100),
        "padded": sound(w, "padded") + b"\n\n",
    })  # fmt: skip


@case()
def stored_streamed_and_zip64_archives_are_read(w):
    plain = sound(w, "large")
    body, (count, size, start) = plain[:-22], struct.unpack("<HII", plain[-12:-2])
    record = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, 45, 45, 0, 0, count, count, size, start)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, len(body), 1)
    end = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0)
    return each(w, {
        "stored": sound(w, "stored", method=zipfile.ZIP_STORED),
        "streamed": sound(w, "streamed", stream=Pipe()),
        "large": body + record + locator + end,
    })  # fmt: skip


@case()
def unreadable_files_are_skipped_in_silence(w):
    return each(w, {
        "zero": b"",
        "truncated": sound(w, "truncated")[:-30],
        "page": b"<html><body>404 Not Found</body></html>\n",
        "pom": b"<project><modelVersion>4.0.0</modelVersion></project>\n",
        "memberless": zipped(w, "memberless.jar"),
        "bzip": sound(w, "bzip", method=zipfile.ZIP_BZIP2),
    })  # fmt: skip


@case()
def last_of_two_members_with_one_name_wins(w):
    w.jar("a.jar", {"p/A.class": b"junk"}, "p.A", "p.B", {"p/B.class": b"junk"}, MARK, MARK)
    return Lookup(["-cp", "a.jar"], ["p.A", "p.B"], ["where.txt"])


@case()
def member_names_must_match_exactly(w):
    members = {"p\\Back.class": "p.Back", "/p/Slash.class": "p.Slash", "./p/Dot.class": "p.Dot"}
    members |= {"p//Twice.class": "p.Twice", "P/Upper.class": "p.Upper", "p/Suffix.CLASS": "p.Suffix"}
    members |= {"p.Dotted.class": "p.Dotted"}
    w.jar("a.jar", {member: Stub(name) for member, name in members.items()}, "p.Sound", {"./where.txt": ""})
    return Lookup(["-cp", "a.jar"], [*members.values(), "p.Sound"], ["where.txt"])


@case()
def member_names_are_utf8_whether_or_not_the_flag_says_so(w):
    w.jar("flagged.jar", "p.Größe", "包.类", {"données.txt": ""})
    data = bytearray(zipped(w, "unflagged.jar", "q.Größe", {"données.txt": ""}, method=zipfile.ZIP_STORED))
    for signature, flags in [(b"PK\3\4", 6), (b"PK\1\2", 8)]:
        for at in [i for i in range(len(data)) if data.startswith(signature, i)]:
            data[at + flags + 1] &= ~0x08
    w.write("unflagged.jar", bytes(data))
    return Lookup(["-cp", "flagged.jar:unflagged.jar"], ["p.Größe", "包.类", "q.Größe"], ["données.txt"])


@case()
def nested_jars_and_class_folders_are_invisible_to_a_plain_loader(w):
    inner = zipped(w, "inner.jar", "p.Nested", MARK)
    war = {"WEB-INF/classes/p/Web.class": Stub("p.Web"), "WEB-INF/classes/where.txt": "", "WEB-INF/lib/a.jar": inner}
    boot = {"BOOT-INF/classes/p/Boot.class": Stub("p.Boot"), "BOOT-INF/lib/a.jar": inner, "lib/a.jar": inner}
    w.jar("app.war", war, "p.WarRoot")
    w.jar("fat.jar", boot, "p.JarRoot", manifest={"Class-Path": "lib/a.jar BOOT-INF/classes/"})
    names = ["p.Web", "p.Boot", "p.Nested", "p.WarRoot", "p.JarRoot", "BOOT-INF.classes.p.Boot"]
    return Lookup(["-cp", "app.war:fat.jar"], names, ["where.txt", "WEB-INF/classes/where.txt"])
