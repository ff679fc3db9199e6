"""The bytes of a zip's members."""

from typing import Final, final

from deflate import DeflateError, crc32, deflate_decompress
from librt.strings import read_u16_le, read_u32_le
from mypy_extensions import i64

from cpscan.formats.source import Source
from cpscan.formats.zip_directory import DEFLATED, IMPOSSIBLE_SIZE, Directory
from cpscan.model.errors import FormatError, LimitError
from cpscan.model.launch import NESTED

# APPNOTE.TXT 4.3.7: the local file header.
_SIGNATURE: Final = 0x04034B50
_FILE_NAME_LENGTH: Final = 26
_EXTRA_FIELD_LENGTH: Final = 28
_HEADER_SIZE: Final = 30

_USUAL_HEADER: Final = 512  # with its name and extra field


@final
class MemberReader:
    """Reads members through a window on the file, so that neighbours are fetched together."""

    def __init__(self, source: Source, directory: Directory, path: str, read_ahead: i64) -> None:
        self._source = source
        self._directory = directory
        self._path = path
        self._read_ahead = read_ahead
        self._window = b""
        self._window_start: i64 = 0

    def read(self, row: i64, limit: i64, verify: bool) -> bytes:
        """Raises FormatError if it is damaged. `verify` also compares its checksum."""
        directory = self._directory
        size = directory.uncompressed_size[row]
        data = self.read_compressed(row, limit)
        if directory.compression_method[row] == DEFLATED and size:
            try:
                data = bytes(deflate_decompress(data, size))
            except DeflateError:
                raise self._error(row, "is damaged and cannot be unpacked") from None
        else:
            data = data[:size]
        if len(data) != size:
            raise self._error(row, "is not of the size that the directory states")
        if verify and crc32(data) != directory.crc_32[row]:
            raise self._error(row, "does not match its checksum")
        return data

    def read_compressed(self, row: i64, limit: i64) -> bytes:
        """The member as it lies in the file."""
        size, compressed_size = self._directory.uncompressed_size[row], self._directory.compressed_size[row]
        if size == IMPOSSIBLE_SIZE:
            raise self._error(row, "is not of the size that the directory states")
        if size > limit or compressed_size > limit:
            member = f"{self._path}{NESTED}{self._directory.listing.name(row)}"
            raise LimitError(f"{member} holds {max(size, compressed_size):,} bytes; the limit is {limit:,}")
        start = self.data_start(row, min(compressed_size, 1 << 20))
        at = start - self._window_start
        if at + compressed_size <= len(self._window):
            return self._window[at : at + compressed_size]
        return self._source.read(start, compressed_size)

    def data_start(self, row: i64, wanted: i64 = 0) -> i64:
        """Where the member's data begins in the file. If the window must move, it takes `wanted` bytes of that too."""
        offset = self._directory.local_header_offset[row]
        if offset < self._window_start or offset + _HEADER_SIZE > self._window_start + len(self._window):
            # Members out of file order would make each read fetch a whole window.
            ahead = self._read_ahead if offset >= self._window_start else 0
            self._window = self._source.read(offset, max(_USUAL_HEADER + wanted, ahead))
            self._window_start = offset
        window, header = self._window, offset - self._window_start
        if header + _HEADER_SIZE > len(window) or read_u32_le(window, header) != _SIGNATURE:
            raise self._error(row, "is damaged and cannot be unpacked")
        file_name_length = i64(read_u16_le(window, header + _FILE_NAME_LENGTH))
        extra_field_length = i64(read_u16_le(window, header + _EXTRA_FIELD_LENGTH))
        return offset + _HEADER_SIZE + file_name_length + extra_field_length

    def _error(self, row: i64, problem: str) -> FormatError:
        return FormatError(f"the member {self._directory.listing.name(row)} {problem}")

    def read_or_error(self, row: i64, limit: i64, verify: bool) -> bytes | FormatError:
        try:
            return self.read(row, limit, verify)
        except FormatError as error:
            return error
