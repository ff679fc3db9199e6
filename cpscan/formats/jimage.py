"""The jimage file (`lib/modules`) that holds the modules of Java 9 and later."""

import struct
import zlib

from cpscan.formats import limits
from cpscan.formats.jimage_index import HEADER_SIZE, ImageIndex
from cpscan.formats.jimage_sharing import unshare
from cpscan.formats.source import Source
from cpscan.model.errors import FormatError

_MAGIC, _COMPRESSED_MAGIC = 0xCAFEDADA, 0xCAFEFAFA
_COMPRESSED_HEADER_SIZE, _DECOMPRESSOR_NAME_OFFSET = 29, 20
_LAYERS = 2  # one for each method of packing


class Image:
    """Resources are named `/MODULE/MEMBER`; `/modules/MODULE/FOLDER` lists a folder."""

    def __init__(self, source: Source) -> None:
        self._source = source
        header = source.read(0, HEADER_SIZE).ljust(HEADER_SIZE, b"\0")
        little_endian = header[:4] == _MAGIC.to_bytes(4, "little")
        self._order = "<" if little_endian else ">"
        magic, _, _, _, table_length, locations_size, strings_size = struct.unpack(self._order + "7I", header)
        self._index_size = HEADER_SIZE + 8 * table_length + locations_size + strings_size
        if magic != _MAGIC or not table_length or self._index_size > source.size:
            raise FormatError("not a JDK image, or one that is cut short")
        self._index = ImageIndex(source.read(0, self._index_size), little_endian, table_length, locations_size)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is spawned reads the index again."""
        return Image, (self._source,)

    def __contains__(self, name: str) -> bool:
        return self._index.find(name) is not None

    def read(self, name: str) -> bytes:
        if (location := self._index.find(name)) is None:
            raise FormatError(f"the JDK image has no {name}")
        stored_size = location.compressed_size or location.uncompressed_size
        data = self._source.read(self._index_size + location.offset, stored_size)
        try:
            for _ in range(_LAYERS if location.compressed_size else 0):
                if data[:4] == struct.pack(self._order + "I", _COMPRESSED_MAGIC):
                    data = self._unpack(data)
        except (zlib.error, struct.error, LookupError, OverflowError) as error:
            raise FormatError(f"{name} is damaged in the JDK image") from error
        if len(data) != location.uncompressed_size:
            raise FormatError(f"{name} is cut short or damaged in the JDK image")
        return data

    def children(self, folder: str) -> list[str]:
        """The names of the files and folders in `MODULE/FOLDER`, or of the modules if it is empty."""
        name = f"/modules/{folder}".rstrip("/")
        listing = self.read(name) if name in self else b""
        offsets = struct.unpack_from(f"{self._order}{len(listing) // 4}I", listing)
        names = (self._index.name(self._index.location(offset)) for offset in offsets)
        return [name.rpartition(b"/")[2].decode(errors="replace") for name in names]

    def _unpack(self, data: bytes) -> bytes:
        method = self._index.string(struct.unpack_from(self._order + "I", data, _DECOMPRESSOR_NAME_OFFSET)[0])
        if method == b"zip":
            return zlib.decompressobj().decompress(data[_COMPRESSED_HEADER_SIZE:], limits.MEMBER_SIZE)
        if method == b"compact-cp":
            return unshare(data[_COMPRESSED_HEADER_SIZE:], self._index.string)
        raise FormatError(f"the JDK image is packed by the unknown method {method!r}")
