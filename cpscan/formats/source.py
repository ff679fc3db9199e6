"""Random access to a file, a stretch of one, or bytes in memory."""

import os
import stat

from cpscan.model.errors import FormatError, InputError

_NO_WAIT = getattr(os, "O_NONBLOCK", 0)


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

    def read(self, start: int, size: int) -> bytes:
        try:
            with open(self.path, "rb", buffering=0, opener=_open_without_waiting) as file:
                data = b""
                if start < self.size and file.seekable():
                    file.seek(start)
                    data = file.read(max(0, min(size, self.size - start)))
                # Asked after the read, so that bytes from a half-written file are never used or cached.
                if _stamp(os.fstat(file.fileno())) != self._stamp:
                    raise InputError(f"{self.path} changed during the scan; scan again")
                return data
        except FileNotFoundError:
            raise InputError(f"{self.path} was removed during the scan; scan again") from None
        except OSError as error:
            error.filename = self.path
            raise


class Slice:
    """A stretch of another source: a stored archive within an archive."""

    def __init__(self, whole: "Source", start: int, size: int) -> None:
        self._whole, self._start, self.size = whole, start, size

    def read(self, start: int, size: int) -> bytes:
        return self._whole.read(self._start + start, max(0, min(size, self.size - start)))


class Memory:
    def __init__(self, data: bytes | bytearray) -> None:
        self._data, self.size = data, len(data)

    def read(self, start: int, size: int) -> bytes:
        return bytes(memoryview(self._data)[start : start + size])


Source = FileSource | Slice | Memory


def _open_without_waiting(path: str, flags: int) -> int:
    """A named pipe in the file's place would wait for a writer."""
    return os.open(path, flags | _NO_WAIT)


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    # `cp -p` puts the modification time back. Windows has no change time.
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns if os.name == "posix" else 0
