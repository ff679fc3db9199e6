"""Flaws in a central directory, for which some releases of Java pass over the whole jar."""

import struct
import zlib

from tests.jvm.cases.archives import SCRIPT, each, sound
from tests.jvm.kit import MARK, Lookup, Run, case, main
from tests.support.published import artifact

IN_ZIP64 = 0xFFFFFFFF
GBK = "说明.txt".encode("gbk")


def with_member(jar, name=b"odd.txt", extra=b"", comment=b"", size=1, packed=1, offset=None, disk=0):
    """The jar with one more member, of one stored byte. `extra` may be a function of that member's offset."""
    count, length, start = struct.unpack("<HII", jar[-12:-2])
    extra = extra(start) if callable(extra) else extra
    crc, offset = zlib.crc32(b"x"), start if offset is None else offset
    local = struct.pack("<4sH8x3I2H", b"PK\3\4", 10, crc, 1, 1, len(name), 0) + name + b"x"
    fields = (crc, packed, size, len(name), len(extra), len(comment), disk, offset)
    directory = jar[start : start + length] + struct.pack("<4s2H8x3I4H6xI", b"PK\1\2", 10, 10, *fields)
    directory += name + extra + comment
    return jar[:start] + local + directory + end_record(count + 1, len(directory), start + len(local))


def end_record(count, length, start):
    return struct.pack("<4s4x2H2IH", b"PK\5\6", count, count, length, start, 0)


def zip64_field(*values, tail=b""):
    data = struct.pack(f"<{len(values)}q", *values) + tail
    return struct.pack("<2H", 1, len(data)) + data


def with_zip64_end(jar, end):
    """`end` makes the last record from the true count, size and offset of the directory."""
    body, values = jar[:-22], struct.unpack("<HII", jar[-12:-2])
    record = struct.pack("<4sQ2H8x4Q", b"PK\6\6", 44, 45, 45, values[0], *values)
    return body + record + struct.pack("<4s4xQI", b"PK\6\7", len(body), 1) + end(*values)


def flawed(w, **flaws):
    return each(w, {name: with_member(sound(w, name), **flaw) for name, flaw in flaws.items()})


@case()
def member_name_or_comment_is_not_utf8(w):
    return flawed(
        w,
        control={"name": "说明.txt".encode(), "comment": "说明".encode()},
        gbk={"name": GBK},
        latin={"name": "größe".encode("latin-1")},
        surrogate={"name": b"\xed\xa0\xbd\xed\xb8\x80"},
        overlong={"name": b"a\xc0\x80"},
        comment={"comment": GBK},
    )


@case()
def extra_field_is_malformed(w):
    return flawed(
        w,
        control={"extra": b"\xfe\xca\0\0\x11\x11\2\0ab"},
        overrun={"extra": b"\x11\x11\x09\0ab"},
        padding={"extra": b"\0\0\0"},
        longest={"extra": b"\x11\x11\0\x80" + bytes(0x8000), "comment": b"c" * (0x7FFF - 57)},
        toolong={"extra": b"\x11\x11\0\x80" + bytes(0x8000), "comment": b"c" * (0x8000 - 57)},
    )


@case()
def zip64_field_does_not_fit_its_header(w):
    return flawed(
        w,
        control={"extra": zip64_field(1, 1), "size": IN_ZIP64, "packed": IN_ZIP64},
        offset={"extra": zip64_field, "offset": IN_ZIP64},
        disk={"extra": zip64_field(tail=bytes(4)), "disk": 0xFFFF},
        empty={"extra": zip64_field()},
        emptyforsize={"extra": zip64_field(), "size": IN_ZIP64},
        emptyforoffset={"extra": zip64_field(), "offset": IN_ZIP64},
        odd={"extra": zip64_field(tail=b"abc")},
        needless={"extra": zip64_field(1, 1)},
        short={"extra": zip64_field(1), "size": IN_ZIP64, "packed": IN_ZIP64},
        absent={"size": IN_ZIP64},
        negative={"extra": zip64_field(-1), "size": IN_ZIP64},
        negativeoffset={"extra": zip64_field(-1), "offset": IN_ZIP64},
        huge={"extra": zip64_field(1 << 62), "size": IN_ZIP64},
    )


@case()
def end_records_are_wrong(w):
    def counted(name, count):
        jar = sound(w, name)
        return jar[:-22] + end_record(count, *struct.unpack("<II", jar[-10:-2]))

    def marked(*_):
        return end_record(0xFFFF, IN_ZIP64, IN_ZIP64)

    return each(w, {
        "few": counted("few", 1),
        "many": counted("many", 1000),
        "prefixed": SCRIPT + with_zip64_end(sound(w, "prefixed"), marked),
        "needless": with_zip64_end(sound(w, "needless"), end_record),
        "disagree": with_zip64_end(sound(w, "disagree"), lambda count, *_: end_record(count + 1, IN_ZIP64, IN_ZIP64)),
    })  # fmt: skip


@case()
def the_boot_path_is_read_without_these_checks(w):
    w.write("gbk.jar", with_member(sound(w, "gbk"), name=GBK, extra=b"\x11\x11\x09\0ab"))
    w.jar("last.jar", "gbk.A", MARK)
    return Lookup(["-Xbootclasspath/a:gbk.jar", "-cp", "last.jar"], ["gbk.A"])


@case()
def refused_jar_is_a_broken_entry(w):
    w.write("gbk.jar", with_member(sound(w, "gbk"), name=GBK))
    w.jar("app.jar", w.compile(main("")))
    return Run(["-cp", "app.jar:gbk.jar"], findings={"broken-entry": "error" if w.jdk.release >= 11 else None})


@case()
def aspectjweaver_1_8_9(w):
    w.jar("last.jar", "org.aspectj.lang.JoinPoint")
    weaver = artifact("org.aspectj:aspectjweaver:1.8.9")
    return Lookup(["-cp", f"{weaver}:last.jar"], resources=["org/aspectj/lang/JoinPoint.class"])
