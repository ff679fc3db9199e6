"""A large file of a compressed tar file, held in memory."""

import mmap
import sys
from collections.abc import Iterable
from contextlib import suppress

from cpscan.formats.source import Memory


class LargeMemory(Memory):
    """Filling small pages with a JDK's modules would take a fifth as long as a warm scan, so it asks for huge ones."""

    def __init__(self, chunks: Iterable[bytes], size: int, stamp: str | None) -> None:
        self.size, self.stamp = size, stamp
        if sys.platform == "linux":
            self._pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
            with suppress(OSError):  # a kernel need not have huge pages
                self._pages.madvise(mmap.MADV_HUGEPAGE)
        else:
            self._pages = mmap.mmap(-1, size)
        for chunk in chunks:
            self._pages.write(chunk)

    def read(self, start: int, size: int) -> bytes:
        return self._pages[start : start + size]

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is spawned gets a copy."""
        return Memory, (self._pages[:], self.stamp)
