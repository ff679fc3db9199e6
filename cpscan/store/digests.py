"""The digests of files that were hashed before, so that a warm scan need not read them again."""

import hashlib
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from cpscan.store.folder import cache_folder

SIZE_LIMIT = 1 << 20  # about 7,500 files; past it, the list starts anew


class StoredDigests:
    """One file of lines, each with its own checksum. Scans append to it, so that several can share it."""

    def __init__(self) -> None:
        self._path = cache_folder() / "digests.cpscan"

    def recall(self, stamp: str, work_out: Callable[[], str]) -> str:
        key = hashlib.sha256(stamp.encode(errors="surrogatepass")).hexdigest()
        if line := self._lines.get(key.encode()):
            digest = line.split(b" ")[1].decode("ascii", "replace")
            if line == _line(key, digest):
                return digest
        digest = work_out()
        self._append(_line(key, digest))
        return digest

    @cached_property
    def _lines(self) -> dict[bytes, bytes]:
        try:
            lines = self._path.read_bytes().split(b"\n") if self._path.is_file() else []
        except OSError:
            return {}
        return {line.partition(b" ")[0]: line for line in lines if b" " in line}

    def _append(self, line: bytes) -> None:
        # The cache itself warns if its folder cannot be written.
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(self._path) and (not self._path.is_file() or self._path.stat().st_size > SIZE_LIMIT):
                self._path.unlink()
            with open(self._path, "ab", buffering=0) as file:
                file.write(b"\n" + line)  # the line before may have been cut short


def _line(key: str, digest: str) -> bytes:
    text = f"{key} {digest}".encode()
    return b"%b %08x" % (text, zlib.crc32(text))
