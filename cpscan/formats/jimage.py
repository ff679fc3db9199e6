"""The jimage file (`lib/modules`) that holds the modules of Java 9 and later."""

import io
import re
import struct
import zlib

from cpscan.formats import limits
from cpscan.formats.classfile import CONSTANT_SIZE, decode
from cpscan.formats.source import Source
from cpscan.model.errors import FormatError

_MAGIC, _COMPRESSED = 0xCAFEDADA, 0xCAFEFAFA
_HEADER_SIZE, _COMPRESSED_HEADER_SIZE = 28, 29
_LAYERS = 2  # one for each method of packing
_HASH_SEED = 0x01000193
_MODULE, _PARENT, _BASE, _EXTENSION, _OFFSET, _PACKED, _SIZE = range(1, 8)
_SHARED_STRING, _SHARED_DESCRIPTOR = 23, 25


class Image:
    """Resources are named `/MODULE/MEMBER`; `/modules/MODULE/FOLDER` lists a folder."""

    def __init__(self, source: Source) -> None:
        self._source = source
        header = source.read(0, _HEADER_SIZE).ljust(_HEADER_SIZE, b"\0")
        self._order = "<" if header[:4] == _MAGIC.to_bytes(4, "little") else ">"
        magic, _, _, _, self._length, locations, strings = struct.unpack(self._order + "7I", header)
        self._locations = _HEADER_SIZE + 8 * self._length
        self._strings = self._locations + locations
        self._data = self._strings + strings
        if magic != _MAGIC or not self._length or self._data > source.size:
            raise FormatError("not a JDK image, or one that is cut short")
        self._index = source.read(0, self._data)

    def __contains__(self, name: str) -> bool:
        return self._find(name) is not None

    def read(self, name: str) -> bytes:
        if (location := self._find(name)) is None:
            raise FormatError(f"the JDK image has no {name}")
        data = self._source.read(self._data + location[_OFFSET], location[_PACKED] or location[_SIZE])
        try:
            for _ in range(_LAYERS if location[_PACKED] else 0):
                if data[:4] == struct.pack(self._order + "I", _COMPRESSED):
                    data = self._unpack(data)
        except (zlib.error, struct.error, IndexError, OverflowError) as error:
            raise FormatError(f"{name} is damaged in the JDK image") from error
        if len(data) != location[_SIZE]:
            raise FormatError(f"{name} is cut short or damaged in the JDK image")
        return data

    def children(self, folder: str) -> list[str]:
        """The names of the files and folders in `MODULE/FOLDER`, or of the modules if it is empty."""
        name = f"/modules/{folder}".rstrip("/")
        listing = self.read(name) if name in self else b""
        offsets = struct.unpack_from(f"{self._order}{len(listing) // 4}I", listing)
        return [self._name(self._location(offset)).rpartition("/")[2] for offset in offsets]

    def _find(self, name: str) -> list[int] | None:
        raw = name.encode(errors="replace")
        (redirect,) = struct.unpack_from(self._order + "i", self._index, _HEADER_SIZE + 4 * self._hash(raw, _HASH_SEED))
        slot = self._hash(raw, redirect) if redirect > 0 else -1 - redirect
        if not 0 <= slot < self._length:
            return None
        (offset,) = struct.unpack_from(self._order + "I", self._index, _HEADER_SIZE + 4 * (self._length + slot))
        location = self._location(offset)
        return location if self._name(location) == name else None

    def _hash(self, raw: bytes, seed: int) -> int:
        for byte in raw:
            seed = (seed * _HASH_SEED ^ byte) & 0x7FFFFFFF
        return int(seed % self._length)

    def _location(self, offset: int) -> list[int]:
        values, index, at = [0] * 32, self._index, self._locations + offset
        while at < self._strings and (kind := index[at] >> 3):
            end = at + 2 + (index[at] & 7)
            values[kind], at = int.from_bytes(index[at + 1 : end]), end
        return values

    def _string(self, offset: int) -> bytes:
        start = self._strings + offset
        return self._index[start : self._index.find(0, start)] if start < self._data else b""

    def _name(self, location: list[int]) -> str:
        module, parent, base, extension = map(self._string, location[_MODULE:_OFFSET])
        return decode(
            (module and b"/%b/" % module) + (parent and parent + b"/") + base + (extension and b"." + extension)
        )

    def _unpack(self, data: bytes) -> bytes:
        method = self._string(struct.unpack_from(self._order + "I", data, 20)[0])
        if method == b"zip":
            return zlib.decompressobj().decompress(data[_COMPRESSED_HEADER_SIZE:], limits.MEMBER_SIZE)
        if method == b"compact-cp":
            return self._unshare(io.BytesIO(data[_COMPRESSED_HEADER_SIZE:]))
        raise FormatError(f"the JDK image is packed by the unknown method {method!r}")

    def _unshare(self, source: io.BytesIO) -> bytes:
        """Put back the strings that `jlink --compress 1` moved out of a class's constant pool."""
        parts = [source.read(10)]
        slots = int.from_bytes(parts[0][8:]) - 1
        while slots > 0:
            tag = source.read(1)[0]
            slots -= 2 if CONSTANT_SIZE[tag] == 9 else 1
            if tag == _SHARED_STRING:
                text = self._string(_number(source))
            elif tag == _SHARED_DESCRIPTOR:
                text = self._descriptor(self._string(_number(source)), io.BytesIO(source.read(_number(source))))
            elif tag == 1:
                text = source.read(int.from_bytes(source.read(2)))
            else:
                parts.append(bytes([tag]) + source.read(CONSTANT_SIZE[tag] - 1))
                continue
            parts.append(b"\1" + len(text).to_bytes(2) + text)
        return b"".join(parts) + source.read()

    def _descriptor(self, shape: bytes, names: io.BytesIO) -> bytes:
        def class_type(_: re.Match[bytes]) -> bytes:
            package, simple = self._string(_number(names)), self._string(_number(names))
            return b"L" + (package and package + b"/") + simple

        return re.sub(b"L", class_type, shape)


def _number(source: io.BytesIO) -> int:
    first = source.read(1)[0]
    value, length = (first & 0x1F, first >> 5 & 3) if first & 0x80 else (first, 4)
    return int.from_bytes(bytes([value]) + source.read(max(0, length - 1)))
