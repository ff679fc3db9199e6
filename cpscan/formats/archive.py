"""Zip archives, read from the central directory as java.util.zip.ZipFile reads them."""

import struct
from collections.abc import Iterator, Sequence
from functools import cached_property

import deflate
import numpy as np
from numpy.typing import NDArray

from cpscan.formats import limits
from cpscan.formats.arrays import unaligned
from cpscan.formats.manifest import MANIFEST
from cpscan.formats.source import FileSource, Memory, Slice, Source
from cpscan.model.errors import FormatError, LimitError
from cpscan.model.launch import NESTED

STORED, DEFLATED = 0, 8
_END = struct.Struct("<4s6xHIIH")
_END64 = struct.Struct("<4s28xQQQ")
_LOCAL = struct.Struct("<4s22xHH")
_HEADER = np.dtype({
    "names": ["signature", "flags", "method", "crc", "packed", "size", "name", "extra", "comment", "offset"],
    "formats": ["<u4", "<u2", "<u2", "<u4", "<u4", "<u4", "<u2", "<u2", "<u2", "<u4"],
    "offsets": [0, 8, 10, 16, 20, 24, 28, 30, 32, 42],
    "itemsize": 46,
})  # fmt: skip
_SIGNATURE = 0x02014B50
_IN_EXTRA = 0xFFFFFFFF
_READ_AHEAD = 4 << 20
_BEST_RATIO = 1032  # of deflate
_DAMAGED_DIRECTORY = "its central directory is damaged"
_IMPOSTORS = {b"version https://git-lfs": "a Git LFS pointer", b"<": "an HTML or XML page", b"PK": "cut short"}


class Archive:
    """A zip's directory as flat arrays, one row a member. Raises FormatError where the JVM would not open it."""

    def __init__(self, source: Source, path: str) -> None:
        self.source, self.path = source, path
        start, size, base = self._find_directory()
        if size > limits.DIRECTORY_SIZE:
            if source.read(start, 4) != b"PK\1\2":
                raise FormatError(_DAMAGED_DIRECTORY)
            raise LimitError(f"{path} has a directory of {size:,} bytes; the limit is {limits.DIRECTORY_SIZE:,}")
        directory = source.read(start, size)
        at = _header_offsets(directory)
        if len(at) > limits.MEMBER_COUNT:
            raise LimitError(f"{path} has {len(at):,} members; the limit is {limits.MEMBER_COUNT:,}")
        headers = _headers(directory, at)
        self.method, self.crc = headers["method"].copy(), headers["crc"].copy()
        if (odd := self.method[(self.method != STORED) & (self.method != DEFLATED)]).size:
            raise FormatError(f"a member is packed by method {odd[0]}; the JVM reads only stored and deflated ones")
        if (headers["flags"] & 1).any():
            raise FormatError("a member is encrypted")
        wide = np.stack([headers["size"], headers["packed"], headers["offset"]]).astype(np.int64)
        name_ends = at + _HEADER.itemsize + headers["name"]
        for row in np.flatnonzero((wide == _IN_EXTRA).any(axis=0)).tolist():
            _widen(wide[:, row], directory[name_ends[row] : name_ends[row] + headers["extra"][row]])
        self.size, self.packed, self.offset = wide[0], wide[1], wide[2] + base
        if self.size.sum(dtype=float) > limits.LISTING_SIZE:
            self._check_sizes()
        self.names = _names(directory, at + _HEADER.itemsize, name_ends)

    def _check_sizes(self) -> None:
        """A size that the member's bytes cannot give is damage, which no limit should answer for: it becomes -1."""
        most = self.packed * np.where(self.method == DEFLATED, float(_BEST_RATIO), 1.0)
        self.size[(self.size > most) | (self.packed > self.source.size)] = -1
        total = int(self.size[self.size <= limits.NESTED_ARCHIVE_SIZE].sum())  # a larger one is never unpacked
        if total > max(limits.INFLATED_SIZE, limits.INFLATION * self.source.size):
            raise LimitError(
                f"{self.path} unpacks to {total:,} bytes; "
                f"past {limits.INFLATED_SIZE:,} the limit is {limits.INFLATION} times its own size"
            )

    @cached_property
    def rows(self) -> dict[str, int]:
        """Of two members with one name, the last wins."""
        return dict(zip(self.names, range(len(self.names))))

    @cached_property
    def meta_names(self) -> list[str]:
        """The members under META-INF, in any letter case."""
        return [name for name in self.names if name[4:5] == "-" and name[:9].upper() == "META-INF/"]

    def manifest_bytes(self) -> bytes | None:
        names = [name for name in self.meta_names if name.upper() == MANIFEST]
        if not names:
            return None
        # Most archives need no other member, so `rows` is not built for this.
        return bytes(self._read_row(len(self.names) - 1 - self.names[::-1].index(names[-1]), limits.LISTING_SIZE))

    def read(self, name: str) -> bytes:
        is_listing = "META-INF/services/" in name or name == "META-INF/INDEX.LIST"
        return bytes(self._read_row(self.rows[name], limits.LISTING_SIZE if is_listing else limits.MEMBER_SIZE))

    def _read_row(self, row: int, limit: int) -> bytes:
        (data,) = self.read_rows([row], limit)
        if isinstance(data, FormatError):
            raise data
        return data

    def read_rows(
        self, rows: Sequence[int], limit: int = limits.MEMBER_SIZE, *, verify: bool = False
    ) -> Iterator[bytes | FormatError]:
        """Each member's bytes, or what is wrong with it. Neighbours in the file are fetched in one read."""
        chosen = np.asarray(rows, np.intp)
        ahead = _READ_AHEAD if len(chosen) > 64 else 0
        window, base, length = memoryview(b""), 0, self.source.size
        columns = (column[chosen].tolist() for column in (self.offset, self.packed, self.size, self.method, self.crc))
        for row, offset, packed, size, method, crc in zip(rows, *columns):
            if size < 0 or packed > length:
                yield self._wrong_size(row)
                continue
            if size > limit or packed > limit:
                member = f"{self.path}{NESTED}{self.names[row]}"
                raise LimitError(f"{member} holds {max(size, packed):,} bytes; the limit is {limit:,}")
            if not base <= offset <= base + len(window) - _LOCAL.size:
                # Members out of file order would make each read fetch a whole window.
                wanted = packed + 512 if offset < base else max(packed + 512, ahead)
                window, base = memoryview(self.source.read(offset, wanted)), offset
            try:
                start = offset - base + _local_length(window, offset - base)
                body = window[start : start + packed]
                if len(body) < packed:
                    body = memoryview(self.source.read(base + start, packed))
                data = deflate.deflate_decompress(body, size) if method and size else bytes(body[:size])
            except (FormatError, deflate.DeflateError):
                yield FormatError(f"the member {self.names[row]} is damaged and cannot be unpacked")
                continue
            if len(data) != size:
                yield self._wrong_size(row)
            elif verify and deflate.crc32(data) != crc:
                yield FormatError(f"the member {self.names[row]} does not match its checksum")
            else:
                yield data  # type: ignore[misc]  # a bytearray reads the same, and spares a copy

    def _wrong_size(self, row: int) -> FormatError:
        return FormatError(f"the member {self.names[row]} is not of the size that the directory states")

    def nested(self, name: str) -> "Archive":
        path, row = f"{self.path}{NESTED}{name}", self.rows[name]
        if path.count(NESTED) > limits.NESTING:
            raise LimitError(f"{path} is nested more than {limits.NESTING} deep")
        if self.method[row] == DEFLATED:
            return Archive(Memory(self._read_row(row, limits.NESTED_ARCHIVE_SIZE)), path)
        offset = int(self.offset[row])
        start = offset + _local_length(self.source.read(offset, _LOCAL.size), 0)
        return Archive(Slice(self.source, start, int(self.packed[row])), path)

    def _find_directory(self) -> tuple[int, int, int]:
        """Its start and size, and the length of whatever precedes the archive."""
        for reach in (1024, 0xFFFF + _END.size):
            base = max(0, self.source.size - reach)
            tail = self.source.read(base, reach)
            at = len(tail) - _END.size + 4
            while at >= 4 and (at := tail.rfind(b"PK\5\6", 0, at)) >= 0:
                _, _, size, offset, comment = _END.unpack_from(tail, at)
                end = base + at
                if wide := self._end64(end):
                    end, size, offset = wide
                start, exact = end - size, at + _END.size + comment == len(tail)
                if start >= offset and (exact or self.source.read(start, 4) == b"PK\1\2"):
                    return start, size, start - offset
        head = self.source.read(0, 256).lstrip(b"\xef\xbb\xbf \r\n\t")
        known = [what for magic, what in _IMPOSTORS.items() if head.startswith(magic)]
        raise FormatError("not a zip archive" + "".join(f": it is {x}" for x in known) if head else "the file is empty")

    def _end64(self, end: int) -> tuple[int, int, int] | None:
        start = end - 20 - _END64.size
        data = self.source.read(start, _END64.size + 4) if start >= 0 else b""
        if not (data.startswith(b"PK\6\6") and data.endswith(b"PK\6\7")):
            return None
        _, _, size, offset = _END64.unpack_from(data)
        return start, size, offset


class Archives:
    """Opens each archive once, nested ones too. Raises OSError for one that is absent or unreadable."""

    def __init__(self) -> None:
        self._open: dict[str, Archive] = {}

    def open(self, path: str) -> Archive:
        if path not in self._open:
            outer, _, name = path.rpartition(NESTED)
            try:
                self._open[path] = Archive(FileSource(path), path)
            except (FileNotFoundError, NotADirectoryError):
                if not outer or name not in self.open(outer).rows:
                    raise
                self._open[path] = self.open(outer).nested(name)
        return self._open[path]


def _headers(directory: bytes, at: NDArray[np.intp]) -> NDArray[np.void]:
    # Rows are gathered as plain bytes, which numpy copies far faster than records.
    return unaligned(directory, f"V{_HEADER.itemsize}")[at].view(_HEADER)


def _header_offsets(directory: bytes) -> NDArray[np.intp]:
    octets = np.frombuffer(directory, np.uint8)[: max(0, len(directory) - _HEADER.itemsize + 1)]
    letters = np.flatnonzero(octets == ord("P"))
    at: NDArray[np.intp] = letters[unaligned(directory, "<u4")[letters] == _SIGNATURE]
    headers = _headers(directory, at)
    ends = at + _HEADER.itemsize + headers["name"] + headers["extra"] + headers["comment"]
    if np.array_equal(np.append(at, len(directory)), np.append(0, ends)):
        return at
    # The signature can also occur inside a header, so follow the chain.
    following, chain = dict(zip(at.tolist(), ends.tolist())), [0]
    while chain[-1] in following:
        chain.append(following[chain[-1]])
    if chain.pop() != len(directory):
        raise FormatError(_DAMAGED_DIRECTORY)
    return np.array(chain, np.intp)


def _widen(values: NDArray[np.int64], extra: bytes) -> None:
    """Take the values that did not fit 32 bits from the zip64 extra field."""
    while len(extra) >= 4:
        tag, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if tag == 1:
            wanted = np.flatnonzero(values == _IN_EXTRA)[: len(field) // 8]
            values[wanted] = np.frombuffer(field, "<i8", len(wanted))
    if ((values < 0) | (values >> 60 > 0)).any():
        raise FormatError("a zip64 size or offset is out of range")


def _names(directory: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> list[str]:
    text = directory.decode("latin-1")
    names = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist())]
    if "".join(names).isascii():
        return names
    return [name.encode("latin-1").decode(errors="replace") for name in names]


def _local_length(data: bytes | memoryview, at: int) -> int:
    signature, name, extra = _LOCAL.unpack_from(data, at) if at + _LOCAL.size <= len(data) else (b"", 0, 0)
    if signature != b"PK\3\4":
        raise FormatError("a member's local header is damaged")
    return int(_LOCAL.size + name + extra)
