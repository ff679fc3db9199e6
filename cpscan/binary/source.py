"""Random access to a file, a stretch of one, or bytes in memory."""

import os
import stat
from typing import BinaryIO

from cpscan.model.errors import FormatError, InputError


class FileSource:
    """A file that is opened for each run of reads, so that thousands of jars need no thousands of descriptors.

    It is read and never mapped: a mapped file that is cut short kills the process.
    """

    def __init__(self, path: str) -> None:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise FormatError("not a regular file")
        self.path, self.size = path, status.st_size
        self.identity = (status.st_dev, status.st_ino)
        self._stamp = _stamp(status)

    def open(self) -> BinaryIO:
        try:
            file = open(self.path, "rb", buffering=0)  # noqa: SIM115
        except FileNotFoundError:
            raise InputError(f"{self.path} was removed during the scan; scan again") from None
        if _stamp(os.fstat(file.fileno())) != self._stamp:
            file.close()
            raise InputError(f"{self.path} changed during the scan; scan again")
        return file

    def read(self, start: int, size: int) -> bytes:
        with self.open() as file:
            file.seek(start)
            return file.read(max(0, min(size, self.size - start)))


class Slice:
    """A stretch of another source: a stored archive within an archive."""

    def __init__(self, whole: "Source", start: int, size: int) -> None:
        self._whole, self._start, self.size = whole, start, size

    def read(self, start: int, size: int) -> bytes:
        return self._whole.read(self._start + start, max(0, min(size, self.size - start)))


class Memory:
    def __init__(self, data: bytes) -> None:
        self._data, self.size = data, len(data)

    def read(self, start: int, size: int) -> bytes:
        return self._data[start : start + size]


Source = FileSource | Slice | Memory


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns
