"""A zip's central directory. Sections and field names are those of PKWARE's APPNOTE.TXT."""

from typing import Final, final

from librt.strings import read_i64_le, read_u16_le, read_u32_le
from librt.vecs import append, vec
from mypy_extensions import i64, u8

from cpscan.formats import limits
from cpscan.formats.listing import CLASS_SUFFIX, Listing
from cpscan.formats.zip_flaws import Flaw
from cpscan.model.errors import FormatError, LimitError

STORED: Final = 0
DEFLATED: Final = 8
DAMAGED: Final = "its central directory is damaged"
IMPOSSIBLE_SIZE: Final = -1

# 4.3.12: the offset of each field in a central file header.
_SIGNATURE: Final = 0x02014B50
_GENERAL_PURPOSE_BIT_FLAG: Final = 8
_COMPRESSION_METHOD: Final = 10
_CRC_32: Final = 16
_COMPRESSED_SIZE: Final = 20
_UNCOMPRESSED_SIZE: Final = 24
_FILE_NAME_LENGTH: Final = 28
_EXTRA_FIELD_LENGTH: Final = 30
_FILE_COMMENT_LENGTH: Final = 32
_DISK_NUMBER_START: Final = 34
_RELATIVE_OFFSET_OF_LOCAL_HEADER: Final = 42
HEADER_SIZE: Final = 46

_ENCRYPTED: Final = 1
_ZIP64_HEADER_ID: Final = 1
_IN_ZIP64: Final = 0xFFFFFFFF  # the true value is in the zip64 extra field
_DISK_IN_ZIP64: Final = 0xFFFF
_LARGEST_HEADER: Final = 0xFFFF  # 4.4.10
_BEYOND_ANY_FILE: Final = 1 << 60  # and small enough that sums of a few cannot overflow
_BEST_RATIO: Final = 1032  # of deflate


@final
class Directory:
    """One row for each member. Raises FormatError where no JVM would open the archive.

    `base` is the length of whatever precedes the archive in its file.
    """

    def __init__(self, data: bytes, base: i64, path: str) -> None:
        count = _count_headers(data)
        if count > limits.MEMBER_COUNT:
            raise LimitError(f"{path} has {count:,} members; the limit is {limits.MEMBER_COUNT:,}")
        self.listing = Listing()
        self.meta_rows: dict[str, int] = {}  # the members under META-INF, in any letter case
        self.flaws: dict[Flaw, str] = {}  # each with the first member that has it
        self.compression_method = vec[u8](capacity=count)
        self.crc_32 = vec[i64](capacity=count)
        self.compressed_size = vec[i64](capacity=count)
        self.uncompressed_size = vec[i64](capacity=count)
        self.local_header_offset = vec[i64](capacity=count)
        text = data.decode("latin-1")  # a name is cut from this in one step
        header: i64 = 0
        for row in range(count):
            self._read_name(data, text, header, row)
            self._read_fields(data, header)
            self._read_extra_field(data, header, row)
            self._check_comment(data, header, row)
            self.local_header_offset[row] += base
            header += _header_size(data, header)

    def _read_name(self, data: bytes, text: str, header: i64, row: i64) -> None:
        start = header + HEADER_SIZE
        end = start + _u16(data, header + _FILE_NAME_LENGTH)
        if not _is_ascii(data, start, end):
            # A jar's names are UTF-8, whatever its flags say.
            self.listing.add(data[start:end].decode("utf-8", "replace"), row)
            if not _is_utf8(data[start:end]):
                self._note(Flaw.NAME_NOT_UTF8, row)
        elif _is_class_file(data, start, end):
            self.listing.add_stem(text[start : end - len(CLASS_SUFFIX)], True, row)
        else:
            self.listing.add_stem(text[start:end], False, row)
        if end - start > 8 and data[start + 4] == ord("-") and text[start : start + 9].upper() == "META-INF/":
            self.meta_rows[self.listing.name(row)] = row

    def _read_fields(self, data: bytes, header: i64) -> None:
        method = _u16(data, header + _COMPRESSION_METHOD)
        if method != STORED and method != DEFLATED:
            raise FormatError(f"a member is packed by method {method}; the JVM reads only stored and deflated ones")
        if _u16(data, header + _GENERAL_PURPOSE_BIT_FLAG) & _ENCRYPTED:
            raise FormatError("a member is encrypted")
        offset = _u32(data, header + _RELATIVE_OFFSET_OF_LOCAL_HEADER)
        self.compression_method = append(self.compression_method, u8(method))
        self.crc_32 = append(self.crc_32, _u32(data, header + _CRC_32))
        self.compressed_size = append(self.compressed_size, _u32(data, header + _COMPRESSED_SIZE))
        self.uncompressed_size = append(self.uncompressed_size, _u32(data, header + _UNCOMPRESSED_SIZE))
        self.local_header_offset = append(self.local_header_offset, offset)

    def _read_extra_field(self, data: bytes, header: i64, row: i64) -> None:
        """4.5.1: a run of blocks, each with a header ID and a data size."""
        block = header + HEADER_SIZE + _u16(data, header + _FILE_NAME_LENGTH)
        end = block + _u16(data, header + _EXTRA_FIELD_LENGTH)
        if block == end and _zip64_data_size(data, header):
            self._note(Flaw.ZIP64_FIELD_MISMATCHED, row)
        while block + 4 <= end:
            header_id, data_size = _u16(data, block), _u16(data, block + 2)
            block += 4
            if block + data_size > end:
                self._note(Flaw.EXTRA_FIELD_OVERRUN, row)
                return
            if header_id == _ZIP64_HEADER_ID:
                self._check_zip64(data, header, data_size, row)
                self._read_zip64(data, block, block + data_size, row)
            block += data_size

    def _check_zip64(self, data: bytes, header: i64, data_size: i64, row: i64) -> None:
        if data_size == 0:  # old versions of Ant wrote this
            malformed = _IN_ZIP64 in (self.compressed_size[row], self.uncompressed_size[row])
        else:
            malformed = data_size not in (8, 16, 24, 28)
        if malformed:
            self._note(Flaw.ZIP64_FIELD_MALFORMED, row)
        if data_size != _zip64_data_size(data, header):
            self._note(Flaw.ZIP64_FIELD_MISMATCHED, row)

    def _read_zip64(self, data: bytes, at: i64, end: i64, row: i64) -> None:
        """4.5.3: those values that did not fit in the header, in this order."""
        if self.uncompressed_size[row] == _IN_ZIP64 and at + 8 <= end:
            self.uncompressed_size[row] = self._zip64_value(data, at, Flaw.NEGATIVE_SIZE, row)
            at += 8
        if self.compressed_size[row] == _IN_ZIP64 and at + 8 <= end:
            self.compressed_size[row] = self._zip64_value(data, at, Flaw.NEGATIVE_SIZE, row)
            at += 8
        if self.local_header_offset[row] == _IN_ZIP64 and at + 8 <= end:
            self.local_header_offset[row] = self._zip64_value(data, at, Flaw.NEGATIVE_OFFSET, row)

    def _zip64_value(self, data: bytes, at: i64, if_negative: Flaw, row: i64) -> i64:
        value = read_i64_le(data, at)
        if value < 0:
            self._note(if_negative, row)
        return value if 0 <= value < _BEYOND_ANY_FILE else _BEYOND_ANY_FILE

    def _check_comment(self, data: bytes, header: i64, row: i64) -> None:
        size, length = _header_size(data, header), _u16(data, header + _FILE_COMMENT_LENGTH)
        if size > _LARGEST_HEADER:
            self._note(Flaw.HEADER_TOO_LONG, row)
        if length and not _is_utf8(data[header + size - length : header + size]):
            self._note(Flaw.COMMENT_NOT_UTF8, row)

    def _note(self, flaw: Flaw, row: i64) -> None:
        self.flaws.setdefault(flaw, self.listing.name(row))

    def sizes_of(self, rows: vec[i64], limit: i64) -> list[int]:
        """Each between zero and the limit."""
        return [int(max(0, min(self.uncompressed_size[row], limit))) for row in rows]

    def unpacked_size(self, file_size: i64) -> int:
        """The sum over the members that may be unpacked.

        A size that the member's bytes cannot give is damage, which no limit should answer for. It is marked here.
        """
        largest: i64 = limits.NESTED_ARCHIVE_SIZE
        total: i64 = 0
        for row in range(len(self.uncompressed_size)):
            compressed_size, size = self.compressed_size[row], self.uncompressed_size[row]
            ratio: i64 = _BEST_RATIO if self.compression_method[row] == DEFLATED else 1
            if compressed_size > file_size or size > compressed_size * ratio:
                self.uncompressed_size[row] = IMPOSSIBLE_SIZE
            elif size <= largest:
                total += size
        return total


def _count_headers(data: bytes) -> i64:
    """Also makes sure that the headers fill the directory exactly, so that every field can be read."""
    count: i64 = 0
    header: i64 = 0
    while header + HEADER_SIZE <= len(data) and _u32(data, header) == _SIGNATURE:
        header += _header_size(data, header)
        count += 1
    if header != len(data):
        raise FormatError(DAMAGED)
    return count


def _header_size(data: bytes, header: i64) -> i64:
    return (
        HEADER_SIZE
        + _u16(data, header + _FILE_NAME_LENGTH)
        + _u16(data, header + _EXTRA_FIELD_LENGTH)
        + _u16(data, header + _FILE_COMMENT_LENGTH)
    )


def _zip64_data_size(data: bytes, header: i64) -> i64:
    """How much of a header's values it leaves to the zip64 extra field."""
    size: i64 = 0
    if _u32(data, header + _UNCOMPRESSED_SIZE) == _IN_ZIP64:
        size += 8
    if _u32(data, header + _COMPRESSED_SIZE) == _IN_ZIP64:
        size += 8
    if _u32(data, header + _RELATIVE_OFFSET_OF_LOCAL_HEADER) == _IN_ZIP64:
        size += 8
    if _u16(data, header + _DISK_NUMBER_START) == _DISK_IN_ZIP64:
        size += 4
    return size


def _is_class_file(data: bytes, start: i64, end: i64) -> bool:
    # The last six bytes, as ".cla" and "ss" in little-endian order.
    return end - start >= 6 and _u32(data, end - 6) == 0x616C632E and _u16(data, end - 2) == 0x7373


def _is_ascii(data: bytes, at: i64, end: i64) -> bool:
    bits: i64 = 0
    while at + 8 <= end:
        bits |= read_i64_le(data, at)
        at += 8
    while at < end:
        bits |= data[at]
        at += 1
    return (bits | bits >> 32) & 0x80808080 == 0


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _u16(data: bytes, at: i64) -> i64:
    return i64(read_u16_le(data, at))


def _u32(data: bytes, at: i64) -> i64:
    return i64(read_u32_le(data, at))
