"""Tar files, plain or compressed, read in one pass. Nothing is written to disk."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, cast

import deflate

from cpscan.formats import limits
from cpscan.formats.source import Deferred, Memory, Slice, Source
from cpscan.formats.tar_headers import Member, read_headers, skip_to
from cpscan.formats.tar_memory import LargeMemory
from cpscan.formats.tar_signature import compression_of
from cpscan.model.errors import InputError, LimitError

_CHUNK = 1 << 20
_BUFFER = 64 << 10
_HUGE_PAGE = 2 << 20

# From a file's name, size and first bytes: whether it is likely to be read, and so worth its room in memory.
Keep = Callable[[str, int, bytes], bool]


class TarReader:
    """Reads the tar files of one image, and holds them to the limits together."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._members = self._held = 0

    def members(self, source: Source, label: str, keep: Keep) -> Iterator[tuple[Member, Source | None]]:
        """Each member, with its bytes if it is a regular file."""
        compressed = compression_of(source) is not None
        most = max(limits.INFLATED_SIZE, limits.INFLATION * source.size)
        with _opened(source, label) as stream:
            for member in read_headers(stream):
                self._count(member, label)
                if compressed and member.start + member.size > most:
                    raise _unpacks_too_far(label)
                if member.kind != "file":
                    yield member, None
                elif not compressed:
                    yield member, Slice(source, member.start, member.size)
                else:
                    yield member, self._unpack(stream, member, source, label, keep)
            # A compressed stream has its checksum at the very end.
            while compressed and stream.read(_CHUNK):
                if stream.tell() > most:
                    raise _unpacks_too_far(label)

    def _count(self, member: Member, label: str) -> None:
        self._members += 1
        if self._members > limits.MEMBER_COUNT:
            raise LimitError(f"{self._name} holds more than {limits.MEMBER_COUNT:,} files, which is the limit")
        if max(len(member.name), len(member.target)) > limits.PATH_LENGTH:
            raise LimitError(f"{label} has a name of more than {limits.PATH_LENGTH:,} characters, which is the limit")

    def _unpack(self, stream: IO[bytes], member: Member, source: Source, label: str, keep: Keep) -> Source:
        head = _read_exactly(stream, min(member.size, _BUFFER))
        rest = member.size - len(head)
        if keep(member.name, member.size, head):
            self.hold(member.size)
            if member.size >= _HUGE_PAGE:
                return LargeMemory(chain([head], _chunks(stream, rest)), member.size, source.stamp)
            return Memory(head + _read_exactly(stream, rest), source.stamp)
        checksum = deflate.crc32(head)
        for chunk in _chunks(stream, rest):
            checksum = deflate.crc32(chunk, checksum)
        return Deferred(_Reread(self, source, label, member.start, member.size), member.size, checksum)

    def hold(self, size: int) -> None:
        """Counts bytes that are about to be unpacked into memory."""
        self._held += size
        if self._held > limits.IMAGE_MEMORY_SIZE:
            raise LimitError(
                f"{self._name} needs more than {limits.IMAGE_MEMORY_SIZE:,} bytes of memory to unpack, the limit; "
                "an image that is not compressed is read in place"
            )


class _Reread:
    """Unpacks a tar file again as far as one member. It is a class, since workers are sent it."""

    def __init__(self, reader: TarReader, source: Source, label: str, start: int, size: int) -> None:
        self._reader, self._source, self._label, self._start, self._size = reader, source, label, start, size

    def __call__(self) -> bytes:
        self._reader.hold(self._size)
        with _opened(self._source, self._label) as stream:
            skip_to(stream, self._start)
            return _read_exactly(stream, self._size)


def _unpacks_too_far(label: str) -> LimitError:
    return LimitError(
        f"{label} unpacks to more than {limits.INFLATED_SIZE:,} bytes and "
        f"more than {limits.INFLATION} times its own size, which is the limit"
    )


def _chunks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    return (_read_exactly(stream, min(_CHUNK, size - start)) for start in range(0, size, _CHUNK))


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError("it is cut short")
    return data


@contextmanager
def _opened(source: Source, label: str) -> Iterator[IO[bytes]]:
    """The unpacked bytes. Any damage that shows while they are read becomes an InputError."""
    compression = compression_of(source)
    # Of a plain file, only the headers are read.
    stream: Any = io.BufferedReader(_SourceFile(source), _CHUNK if compression else _BUFFER)
    damage: tuple[type[Exception], ...] = (OSError, EOFError, ValueError)
    match compression:
        case "gzip":
            from isal import igzip_threaded, isal_zlib

            # It unpacks on another core, while this one reads headers and fills memory.
            stream = igzip_threaded.open(stream)  # type: ignore[no-untyped-call]
            damage = (*damage, cast(type[Exception], isal_zlib.error))
        case "zstd":
            import pyzstd

            stream, damage = pyzstd.open(stream), (*damage, pyzstd.ZstdError)
    try:
        # The decompressors are written in Python, which is slow for many small reads.
        with io.BufferedReader(stream, _CHUNK) if compression else stream as buffered:
            yield cast(IO[bytes], buffered)
    except damage as error:
        raise InputError(f"{label} is damaged: {error}; save or copy it again") from None


class _SourceFile(io.RawIOBase):
    def __init__(self, source: Source) -> None:
        self._source, self._position = source, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = min(offset + (0, self._position, self._source.size)[whence], self._source.size)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
