"""An archive, or a folder in one, as a tree."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import Protocol

from cpscan.formats import limits
from cpscan.formats.archive import Archive
from cpscan.formats.listing import Listing
from cpscan.formats.source import sha256_of
from cpscan.formats.tree import Tree
from cpscan.model.errors import FormatError, LimitError
from cpscan.model.launch import NESTED


class KnownDigests(Protocol):
    def recall(self, stamp: str, work_out: Callable[[], str]) -> str:
        """The digest that was last worked out for this stamp."""


class ArchiveTree(Tree):
    def __init__(self, archive: Archive, prefix: str = "", known: KnownDigests | None = None) -> None:
        self.archive, self.prefix, self._known = archive, prefix, known
        self.path = f"{archive.path}{NESTED}{prefix.rstrip('/')}" if prefix else archive.path

    def __reduce__(self) -> tuple[object, ...]:
        """A spawned worker only reads."""
        return ArchiveTree, (self.archive, self.prefix)

    @cached_property
    def listing(self) -> Listing:
        """With the rows of the archive."""
        whole = self.archive.directory.listing
        return whole.under(self.prefix) if self.prefix else whole

    @cached_property
    def files(self) -> list[str]:
        return self.listing.files()

    def under(self, folder: str) -> "ArchiveTree":
        return ArchiveTree(self.archive, self.prefix + folder, self._known)

    def has(self, name: str) -> bool:
        """A zip need not have a member for each folder."""
        name = self.prefix + name
        return name in self.archive.rows or (name.endswith("/") and any(x.startswith(name) for x in self.archive.names))

    def read(self, name: str) -> bytes:
        try:
            return self.archive.read(self.prefix + name)
        except KeyError:
            raise FormatError(f"{name} is absent") from None

    def digest(self) -> str:
        work_out = self._hash_members if self.prefix else self._hash_file
        stamp = self.archive.source.stamp
        if not (self._known and stamp):
            return work_out()
        # The directory holds each member's checksum. That guards against a file system whose stamps tell little.
        return self._known.recall(f"{self.path} {stamp} {self.archive.directory_checksum}", work_out)

    def _hash_file(self) -> str:
        return sha256_of(self.archive.source)

    def _hash_members(self) -> str:
        """So that WEB-INF/classes keeps its digest when a library beside it changes."""
        directory, rows, digest = self.archive.directory, self.listing.rows(), hashlib.sha256()
        reader = self.archive.reader(len(rows))
        for name, row in zip(self.listing.names(), rows):
            try:
                content = hashlib.sha256(reader.read_compressed(row, limits.MEMBER_SIZE)).hexdigest()
            except (FormatError, LimitError) as error:
                content = str(error)
            fields = directory.compression_method[row], directory.uncompressed_size[row], directory.crc_32[row]
            digest.update(ascii((name, fields, content)).encode())
        return digest.hexdigest()
