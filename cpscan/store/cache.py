"""The cache: what was worked out from jars, keyed by their content. A fault here may cost time, never the answer."""

import contextlib
import hashlib
import logging
import os
from functools import cache
from pathlib import Path
from typing import TypeVar

import deflate
import msgspec

from cpscan.store.folder import cache_folder

SIZE_LIMIT = 1 << 30
_SUFFIX = ".cpscan"
_CHECKSUM_SIZE = 4
_CACHED_LAYERS = ("formats", "core", "loading", "store", "analysis", "graph")  # their code decides what is cached

Value = TypeVar("Value")


def _checksum(path: Path, data: memoryview) -> bytes:
    """It covers the key too, so a file under another's name is refused."""
    return deflate.crc32(data, deflate.crc32(path.name.encode())).to_bytes(_CHECKSUM_SIZE)


def code_digest(package: Path) -> bytes:
    """Of the source and not of its stamps, so that a cache which CI restores suits a fresh installation."""
    digest = hashlib.sha256()
    sources = [path for layer in _CACHED_LAYERS for path in sorted((package / layer).rglob("*.py"))]
    # In a checkout, the compiled modules may be older than the source.
    for path in [*sources, *package.glob("compiled.sha256")]:
        digest.update(path.read_bytes())
    return digest.digest()


@cache
def _own_code_digest() -> bytes:
    """Part of every key, so that no release reads what another wrote."""
    return code_digest(Path(__file__).parents[1])


class Cache:
    def __init__(self) -> None:
        self._folder, self._writable, self._written = cache_folder(), True, False

    def _path(self, key: str) -> Path:
        return self._folder / (hashlib.sha256(_own_code_digest() + key.encode()).hexdigest() + _SUFFIX)

    def load(self, key: str, type_: type[Value]) -> Value | None:
        """The file is read once, and each memoryview in the value is a view of those bytes."""
        path = self._path(key)
        try:
            data = memoryview(path.read_bytes() if path.is_file() else b"")
            checksum, body = data[:_CHECKSUM_SIZE], data[_CHECKSUM_SIZE:]
            if checksum != _checksum(path, body):
                return None
            value = msgspec.msgpack.decode(body, type=type_)
        except (OSError, msgspec.MsgspecError, UnicodeDecodeError):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return value

    def store(self, key: str, value: object) -> None:
        if not self._writable:
            return
        path, data = self._path(key), bytearray(_CHECKSUM_SIZE)
        msgspec.msgpack.Encoder().encode_into(value, data, _CHECKSUM_SIZE)
        data[:_CHECKSUM_SIZE] = _checksum(path, memoryview(data)[_CHECKSUM_SIZE:])
        # Renaming a whole file into place keeps concurrent and killed scans safe; `trim` clears what they leave.
        scratch = path.with_name(f"{os.urandom(8).hex()}.partial{_SUFFIX}")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(data)
            scratch.replace(path)
            self._written = True
        except OSError as error:
            self._writable = False
            logging.getLogger("cpscan").warning("the cache in %s cannot be written: %s", self._folder, error.strerror)
            with contextlib.suppress(OSError):
                scratch.unlink()

    def mark(self, key: str) -> bool:
        """Leaves a mark that is never trimmed. False if it was there already, or cannot be left."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._path(key).with_suffix(".mark").touch(exist_ok=False)
        except OSError:
            return False
        return True

    def trim(self) -> None:
        """Remove the files that were used longest ago, until the rest fit the limit."""
        if not self._written:
            return
        self._written = False
        files, total = [], 0
        with contextlib.suppress(OSError):
            for path in self._folder.glob(f"{'[0-9a-f]' * 16}*{_SUFFIX}"):
                with contextlib.suppress(OSError):  # another scan may have renamed or removed it
                    files.append((path.stat(), path))
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            if (total := total + status.st_size) > SIZE_LIMIT:
                with contextlib.suppress(OSError):
                    path.unlink()
