"""Class files and archives to read, sound and otherwise."""

import random
import struct
import zlib
from functools import cache, reduce

from cpscan.core.classfile import MAGIC, OBJECT, PUBLIC
from cpscan.formats.jimage import Image
from cpscan.formats.source import FileSource
from tests.support.tools import JDKS, absent

_FOLDERS = ("java/util", "java/util/stream", "java/lang", "java/lang/constant", "java/time/format")
_FIELDS = {"flags": (8, "<H"), "method": (10, "<H"), "crc": (16, "<I"), "packed": (20, "<I"), "size": (24, "<I")}
_FIELDS["offset"] = (42, "<I")


def class_file(name, superclass=OBJECT, *, major=52, code=None, constants=()):
    """With `code`, it has `static void run()`. More `constants`, as bytes or as text, are numbered from 8."""
    constants = [b"\7\0\3", b"\7\0\4", name, superclass, "run", "()V", "Code", *constants]
    pool = b"".join(x if isinstance(x, bytes) else b"\1" + len(x).to_bytes(2) + x.encode() for x in constants)
    method = struct.pack(">5HI2HI", 9, 5, 6, 1, 7, len(code) + 12, 2, 2, len(code)) + code + bytes(4) if code else b""
    header = struct.pack(">6H", PUBLIC, 1, 2, 0, 0, bool(code))
    return struct.pack(">IHHH", MAGIC, 0, major, len(constants) + 1) + pool + header + method + bytes(2)


def restated(archive, member, **fields):
    """The zip, with other values in the directory's header of one member."""
    data = bytearray(archive)
    header = data.rindex(member.encode()) - 46
    for name, value in fields.items():
        at, layout = _FIELDS[name]
        struct.pack_into(layout, data, header + at, value)
    return bytes(data)


def newest_jdk():
    return JDKS[max(JDKS)] if max(JDKS, default=0) > 8 else absent("Java 9 or later")


def image_of(home):
    return Image(FileSource(f"{home}/lib/modules"))


@cache
def jdk_classes(count):
    """Always the same classes of java.base, by name."""
    image = image_of(newest_jdk())
    members = [f"{folder}/{name}" for folder in _FOLDERS for name in image.children(f"java.base/{folder}")]
    chosen = random.Random(1).sample(sorted(x for x in members if x.endswith(".class")), count)
    return {member.removesuffix(".class"): image.read(f"/java.base/{member}") for member in chosen}


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 1, 2, 4))):
        at, kind = chance.randrange(len(data) + 1), chance.randrange(20)
        if kind == 0:
            del data[at:]
        elif kind == 1:
            data[at:at] = chance.randbytes(chance.randint(1, 4))
        elif kind < 5:
            data[at : at + 2] = chance.choice((b"\0\0", b"\xff\xff", b"\0\1", b"\x7f\xff"))
        elif kind < 12 and at < len(data):
            data[at] = (data[at] + chance.choice((-2, -1, 1, 2))) % 256
        else:
            data[at : at + 1] = chance.randbytes(1)
    return bytes(data)


def small_image():
    """A JDK image of one module, with a plain resource and one for each method of packing."""
    strings, locations, data, offsets = bytearray(1), bytearray(1), bytearray(), {}

    def string(text):
        strings.extend(text.encode() + b"\0")
        return len(strings) - len(text) - 1

    def add(name, content, method=None, size=None):
        size = size or len(content)
        if method:
            content = struct.pack("<IQQI4xB", 0xCAFEFAFA, len(content), size, string(method), 1) + content
        offsets[name] = len(locations)
        for kind, value in ((3, string(name)), (5, len(data)), (6, len(content) if method else 0), (7, size)):
            locations.extend(bytes([kind << 3 | 1]) + value.to_bytes(2))
        locations.append(0)
        data.extend(content)
        return struct.pack("<I", offsets[name])

    def hashed(name):
        return reduce(lambda seed, byte: (seed * 0x01000193 ^ byte) & 0x7FFFFFFF, name.encode(), 0x01000193)

    shared = bytes(8) + b"\0\3\x17" + string("A").to_bytes(4) + b"\x19" + string("L;").to_bytes(4) + b"\xa2\xa0\xa1"
    files = add("/m/plain.txt", b"plain") + add("/m/zip.txt", zlib.compress(b"packed"), "zip", 6)
    add("/modules", add("/modules/m", files + add("/m/A.class", shared, "compact-cp", 31)))
    length = next(n for n in range(len(offsets), 99) if len({hashed(name) % n for name in offsets}) == len(offsets))
    slots = {hashed(name) % length: offset for name, offset in offsets.items()}
    header = struct.pack("<7I", 0xCAFEDADA, 1 << 16, 0, len(offsets), length, len(locations), len(strings))
    tables = [-1 - n for n in range(length)] + [slots.get(n, 0) for n in range(length)]
    return header + struct.pack(f"<{2 * length}i", *tables) + locations + strings + data
