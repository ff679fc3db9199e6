"""The index of a jimage file: a perfect hash table from names to locations."""

from typing import Final, final

from librt.strings import read_i32_be, read_i32_le
from mypy_extensions import i64

HEADER_SIZE: Final = 28
_HASH_MULTIPLIER: Final = 0x01000193
_LARGEST_VALUE: Final = (1 << 48) - 1

# The kinds of a location's attributes.
_END: Final = 0
_MODULE: Final = 1
_PARENT: Final = 2
_BASE: Final = 3
_EXTENSION: Final = 4
_OFFSET: Final = 5
_COMPRESSED: Final = 6
_UNCOMPRESSED: Final = 7


@final
class Location:
    """The four parts of a resource's name, as offsets of strings, and where its bytes are."""

    def __init__(self) -> None:
        self.module: i64 = 0
        self.parent: i64 = 0
        self.base: i64 = 0
        self.extension: i64 = 0
        self.offset: i64 = 0
        self.compressed_size: i64 = 0  # zero if it is not compressed
        self.uncompressed_size: i64 = 0


@final
class ImageIndex:
    """`data` holds the header, the redirect table, the offsets table, the locations and the strings, in that order."""

    def __init__(self, data: bytes, little_endian: bool, table_length: i64, locations_size: i64) -> None:
        self._data = data
        self._little_endian = little_endian
        self._table_length = table_length
        self._offsets = HEADER_SIZE + 4 * table_length
        self._locations = self._offsets + 4 * table_length
        self._strings = self._locations + locations_size

    def find(self, name: str) -> Location | None:
        wanted = name.encode("utf-8", "replace")
        redirect = self._i32(HEADER_SIZE + 4 * self._hash(wanted, _HASH_MULTIPLIER))
        slot = self._hash(wanted, redirect) if redirect > 0 else -1 - redirect
        if not 0 <= slot < self._table_length:
            return None
        location = self.location(self._i32(self._offsets + 4 * slot) & 0xFFFFFFFF)
        return location if self.name(location) == wanted else None

    def location(self, offset: i64) -> Location:
        """Each attribute is a byte that holds its kind and length, then its value in big-endian order."""
        location, data = Location(), self._data
        at = self._locations + offset
        while at < self._strings and data[at] >> 3 != _END:
            kind, end = data[at] >> 3, min(at + 2 + (data[at] & 7), self._strings)
            value: i64 = 0
            for index in range(at + 1, end):
                value = min(value << 8 | data[index], _LARGEST_VALUE)
            if kind == _MODULE:
                location.module = value
            elif kind == _PARENT:
                location.parent = value
            elif kind == _BASE:
                location.base = value
            elif kind == _EXTENSION:
                location.extension = value
            elif kind == _OFFSET:
                location.offset = value
            elif kind == _COMPRESSED:
                location.compressed_size = value
            elif kind == _UNCOMPRESSED:
                location.uncompressed_size = value
            at = end
        return location

    def name(self, location: Location) -> bytes:
        """`/module/parent/base.extension`, where any part may be absent."""
        name = self.string(location.base)
        if parent := self.string(location.parent):
            name = parent + b"/" + name
        if module := self.string(location.module):
            name = b"/" + module + b"/" + name
        if extension := self.string(location.extension):
            name = name + b"." + extension
        return name

    def string(self, offset: i64) -> bytes:
        data = self._data
        start = end = self._strings + offset
        while end < len(data) and data[end] != 0:
            end += 1
        return data[start:end]

    def _hash(self, name: bytes, seed: i64) -> i64:
        for index in range(len(name)):
            seed = (seed * _HASH_MULTIPLIER ^ name[index]) & 0x7FFFFFFF
        return seed % self._table_length

    def _i32(self, at: i64) -> i64:
        return i64(read_i32_le(self._data, at) if self._little_endian else read_i32_be(self._data, at))
