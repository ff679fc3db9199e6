"""The headers of a tar file, in the ustar, pax and GNU formats.

An image has thousands of files, and `tarfile` takes longer over their headers than a scan does over the jars. It also
takes a damaged header for the end of the archive, which would lose the rest in silence.
"""

import struct
from collections.abc import Iterator
from typing import IO, Literal, NamedTuple

from cpscan.formats import limits

Kind = Literal["file", "folder", "symlink", "hard link", "special"]

_LONGEST_READ = 1 << 20
_BLOCK = 512
_HEADER = struct.Struct("100s 24x 12s 12x 8s c 100s 6s 82x 155s 12x")
_USTAR = b"ustar\0"  # GNU's own format has other fields in place of the prefix
_CHECKSUM_AS_SPACES = 8 * ord(" ")
_PAX, _GLOBAL_PAX, _LONG_NAME, _LONG_LINK, _OLD_SPARSE = b"x", b"g", b"L", b"K", b"S"
_MAP_GOES_ON, _MAP_GOES_ON_FURTHER = 482, 504  # in an old sparse file's header, and in each block after it
_FILES = (b"0", b"\0", b"7")
_WITHOUT_CONTENT: dict[bytes, Kind] = {
    b"1": "hard link",
    b"2": "symlink",
    b"3": "special",
    b"4": "special",
    b"5": "folder",
    b"6": "special",
}


class Member(NamedTuple):
    name: str
    kind: Kind  # a sparse file is special, as a device is
    target: str  # of a link
    start: int  # of its content
    size: int


def skip_to(stream: IO[bytes], position: int) -> int:
    """Move forward, and return the position, which is less where the stream ends first."""
    if stream.seekable():
        return stream.seek(position)
    while stream.read(min(position - stream.tell(), _LONGEST_READ)):
        pass
    return stream.tell()


def read_headers(stream: IO[bytes]) -> Iterator[Member]:
    """After each, the stream stands at that member's content. Damage raises ValueError or EOFError."""
    position = 0
    extended: dict[bytes, bytes] = {}  # what the headers before it say of the next member, under the names of pax
    while any(block := stream.read(_BLOCK)):
        if len(block) < _BLOCK:
            raise EOFError("it is cut short")
        name, size_field, checksum, type_, target, magic, prefix = _HEADER.unpack(block)
        if _number(checksum) != sum(block) - sum(checksum) + _CHECKSUM_AS_SPACES:
            raise ValueError("a header has a wrong checksum")
        position += _BLOCK
        size = _number(size_field)
        if type_ in (_PAX, _GLOBAL_PAX, _LONG_NAME, _LONG_LINK):
            extended |= _read_extension(stream, type_, size)
        else:
            if type_ == _OLD_SPARSE:
                position += _skip_sparse_map(stream, block)
            if magic == _USTAR and prefix[0]:
                name = prefix.partition(b"\0")[0] + b"/" + name
            member = _member(name, type_, target, position, size, extended)
            extended, size = {}, member.size
            yield member
        position += size + -size % _BLOCK
        if skip_to(stream, position) < position:
            raise EOFError("it is cut short")
    if extended or not (position or block):
        raise EOFError("it is cut short")


def _member(name: bytes, type_: bytes, target: bytes, start: int, size: int, extended: dict[bytes, bytes]) -> Member:
    kind: Kind = "file" if type_ in _FILES else _WITHOUT_CONTENT.get(type_, "special")
    if extended:
        name = extended.get(b"GNU.sparse.name") or extended.get(b"path", name)
        target = extended.get(b"linkpath", target)
        size = int(extended.get(b"size", size))
        if any(key.startswith(b"GNU.sparse.") for key in extended):
            kind = "special"
    if size < 0:
        raise ValueError(f"a header states a size of {size:,} bytes")
    path = _text(name)
    if type_ == b"\0" and path.endswith("/"):  # the oldest format has no type for a folder
        return Member(path, "folder", "", start, 0)
    return Member(path, kind, _text(target), start, 0 if type_ in _WITHOUT_CONTENT else size)


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="surrogateescape")


def _number(field: bytes) -> int:
    if field[0] & 0x80:  # GNU's binary form, for a file of 8 GB or more
        return int.from_bytes(field[1:])
    try:
        return int(field.partition(b"\0")[0].strip() or b"0", 8)
    except ValueError:
        raise ValueError("a header is not one of a tar file") from None


def _read_extension(stream: IO[bytes], type_: bytes, size: int) -> dict[bytes, bytes]:
    if not 0 <= size <= limits.TAR_HEADER_SIZE:
        raise ValueError(f"a header states a size of {size:,} bytes")
    data = stream.read(size)
    if type_ == _PAX:
        return dict(_pax_records(data))
    if type_ == _GLOBAL_PAX:
        return {}  # container engines ignore it too
    return {b"path" if type_ == _LONG_NAME else b"linkpath": data}


def _pax_records(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each is `LENGTH KEY=VALUE` and a line feed. Only those that bear on a member's name, kind or size are given."""
    start = 0
    while start < len(data) and data[start]:
        space = data.index(b" ", start)
        end = start + int(data[start:space])
        if not space < end <= len(data):
            raise ValueError("an extended header has a record of a wrong length")
        key, _, value = data[space + 1 : end - 1].partition(b"=")
        if key in (b"path", b"linkpath", b"size", b"GNU.sparse.name", b"GNU.sparse.size", b"GNU.sparse.major"):
            yield key, value
        start = end


def _skip_sparse_map(stream: IO[bytes], header: bytes) -> int:
    """Gives the number of bytes that the map takes beyond the header."""
    skipped = 0
    goes_on = header[_MAP_GOES_ON]
    while goes_on:
        block = stream.read(_BLOCK)
        skipped += _BLOCK
        if len(block) < _BLOCK or skipped > limits.TAR_HEADER_SIZE:
            raise ValueError("the map of a sparse file has no end")
        goes_on = block[_MAP_GOES_ON_FURTHER]
    return skipped
