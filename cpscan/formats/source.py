"""Random access to a file, a stretch of one, or bytes in memory."""

import hashlib
import os
import stat
import time
from collections.abc import Callable
from functools import cached_property

from cpscan.model.errors import FormatError, InputError, LimitError

# Without O_NONBLOCK, a named pipe in the file's place would wait for a writer.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
SETTLING_TIME = 3 * 10**9  # in nanoseconds; the coarsest file system keeps times to two seconds
_FIRST_DAY = 86_400 * 10**9
_HASH_BLOCK = 256 << 10


class FileSource:
    """A file that is opened for each run of reads, so that thousands of jars need no thousands of descriptors.

    It is read and never mapped: a mapped file that is cut short kills the process.
    """

    def __init__(self, path: str) -> None:
        now = time.time_ns()
        status = os.stat(path)
        _require_regular(status)
        self.path, self.size = path, status.st_size
        self.identity = (status.st_dev, status.st_ino)
        self._stamp = stamp_of(status)
        self.stamp = self._stamp if is_settled(status, now) else None  # if set, it stands for these bytes for good

    def read(self, start: int, size: int) -> bytes:
        try:
            descriptor = os.open(self.path, _READ)
            try:
                self._require_unchanged(descriptor)
                os.lseek(descriptor, min(start, self.size), os.SEEK_SET)
                data = os.read(descriptor, max(0, min(size, self.size - start)))
                self._require_unchanged(descriptor)  # so that bytes from a half-written file are never used or cached
                return data
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            raise InputError(f"{self.path} was removed during the scan; scan again") from None
        except OSError as error:
            error.filename = self.path
            raise

    def _require_unchanged(self, descriptor: int) -> None:
        if stamp_of(os.fstat(descriptor)) != self._stamp:
            raise InputError(f"{self.path} changed during the scan; scan again")


class Slice:
    """A stretch of another source: a stored archive within an archive."""

    def __init__(self, whole: "Source", start: int, size: int) -> None:
        self._whole, self._start, self.size = whole, start, size
        self.stamp: str | None = whole.stamp

    def read(self, start: int, size: int) -> bytes:
        return self._whole.read(self._start + start, max(0, min(size, self.size - start)))


class Memory:
    def __init__(self, data: bytes, stamp: str | None = None) -> None:
        self._data, self.size = data, len(data)
        self.stamp = stamp  # of the file that the bytes came from

    def read(self, start: int, size: int) -> bytes:
        return self._data[start : start + size]


class Deferred:
    """Bytes that are costly to get, and are got when they are first read."""

    stamp = None

    def __init__(self, load: Callable[[], bytes], size: int, checksum: int) -> None:
        self._load, self.size, self.checksum = load, size, checksum

    @cached_property
    def _data(self) -> bytes:
        return self._load()

    def read(self, start: int, size: int) -> bytes:
        return self._data[start : start + size]


Source = FileSource | Slice | Memory | Deferred


def sha256_of(source: Source) -> str:
    digest = hashlib.sha256()
    for start in range(0, source.size, _HASH_BLOCK):
        digest.update(source.read(start, _HASH_BLOCK))
    return digest.hexdigest()


def read_whole(path: str, limit: int) -> bytes:
    """In four system calls, since a class folder has many small files."""
    descriptor = os.open(path, _READ)
    try:
        status = os.fstat(descriptor)
        _require_regular(status)
        if status.st_size > limit:
            raise LimitError(f"{path} holds {status.st_size:,} bytes; the limit is {limit:,}")
        data = os.read(descriptor, status.st_size + 1)
    finally:
        os.close(descriptor)
    if len(data) != status.st_size:
        raise InputError(f"{path} changed during the scan; scan again")
    return data


def _require_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise FormatError("not a regular file")


def stamp_of(status: os.stat_result) -> str:
    # `cp -p` puts the modification time back, but nothing can put back the change time. Windows has none.
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns if os.name == 'posix' else 0}"


def is_settled(status: os.stat_result, now: int) -> bool:
    """Whether any write after `now` must change the file's stamp.

    A write within the same tick of the file system's clock as the last one would not. Git calls such a stamp racy.
    A time of zero or so is that of an image built to be reproducible, and tells nothing.
    """
    return os.name == "posix" and _FIRST_DAY < status.st_ctime_ns < now - SETTLING_TIME
