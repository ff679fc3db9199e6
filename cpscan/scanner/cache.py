"""The index cache: one file for each jar's content. A fault here may cost time, never the answer."""

import contextlib
import hashlib
import logging
import os
from functools import cache
from pathlib import Path

import deflate
import msgspec
import numpy as np

from cpscan.scanner.index import COLUMNS, Index

SIZE_LIMIT = 1 << 30
_SUFFIX = ".index"
_INDEXING_CODE = (
    "binary/arrays", "binary/batch", "binary/bytecode", "binary/classfile", "scanner/cache", "scanner/entries",
    "scanner/guards", "scanner/index", "scanner/indexer", "scanner/sites", "scanner/symbols",
)  # fmt: skip


class _Stored(msgspec.Struct, array_like=True):
    key: str
    types: list[str]
    columns: list[tuple[str, memoryview]]


@cache
def _code_digest() -> bytes:
    """Part of every key, so that no release reads what another wrote."""
    root = Path(__file__).parents[1]
    return hashlib.sha256(b"".join((root / f"{name}.py").read_bytes() for name in _INDEXING_CODE)).digest()


class IndexCache:
    def __init__(self) -> None:
        folder = os.environ.get("CPSCAN_CACHE_DIR")
        if not folder:
            from platformdirs import user_cache_dir

            folder = user_cache_dir("cpscan")
        self._folder, self._writable, self._written = Path(folder), True, False

    def _path(self, digest: str) -> Path:
        return self._folder / (hashlib.sha256(_code_digest() + digest.encode()).hexdigest() + _SUFFIX)

    def load(self, digest: str) -> Index | None:
        path = self._path(digest)
        try:
            data = memoryview(path.read_bytes() if path.is_file() else b"")
            stored = msgspec.msgpack.decode(data[4:], type=_Stored)
            if stored.key != path.stem or deflate.crc32(data[4:]) != int.from_bytes(data[:4]):
                return None
        except (OSError, msgspec.MsgspecError, UnicodeDecodeError):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return Index(stored.types, *(np.frombuffer(column, dtype) for dtype, column in stored.columns))

    def store(self, digest: str, index: Index) -> None:
        if not self._writable:
            return
        path, columns = self._path(digest), [np.ascontiguousarray(getattr(index, name)) for name in COLUMNS]
        data = msgspec.msgpack.encode(_Stored(path.stem, index.types, [(x.dtype.str, x.data) for x in columns]))
        # Renaming a whole file into place keeps concurrent and killed scans safe; `trim` clears what they leave.
        scratch = path.with_name(f"{os.urandom(8).hex()}.partial{_SUFFIX}")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(deflate.crc32(data).to_bytes(4) + data)
            scratch.replace(path)
            self._written = True
        except OSError as error:
            self._writable = False
            logging.getLogger("cpscan").warning("the cache in %s cannot be written: %s", self._folder, error.strerror)
            with contextlib.suppress(OSError):
                scratch.unlink()

    def trim(self) -> None:
        """Remove the files that were used longest ago, until the rest fit the limit."""
        if not self._written:
            return
        with contextlib.suppress(OSError):
            total = 0
            files = [(path.stat(), path) for path in self._folder.glob(f"*{_SUFFIX}")]
            for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
                if (total := total + status.st_size) > SIZE_LIMIT:
                    path.unlink(missing_ok=True)
