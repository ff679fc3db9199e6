"""The things that classes are read from: a jar (JarLoader) and a folder (FileLoader)."""

import hashlib
import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from cpscan.formats import limits
from cpscan.formats.archive import Archive
from cpscan.formats.archive_tree import ArchiveTree, KnownDigests
from cpscan.formats.files import open_folder
from cpscan.formats.listing import CLASS_SUFFIX, VERSIONS, Classes, Listing, listing_of
from cpscan.formats.manifest import Attributes, read_manifest
from cpscan.formats.source import FileSource
from cpscan.model.errors import FormatError

# Compiled tables, which cannot be pickled. A spawned worker makes its own.
_TABLES = ("_listing", "_class_table")


class Entry(ABC):
    """Class names are in internal form, without `.class`."""

    path: str
    opaque = False  # it stands in for classes that cannot be read

    @abstractmethod
    def member(self, name: str) -> str | None:
        """The member that answers for a resource name."""

    @abstractmethod
    def read(self, member: str) -> bytes:
        """Raises FormatError if the member cannot be read."""

    @property
    @abstractmethod
    def files(self) -> Sequence[str]:
        """The resource name of every file that it serves."""

    @property
    def size(self) -> int:
        return 0

    @property
    def identity(self) -> object:
        """Equal for two names of one file."""
        return self.path

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in _TABLES}

    @cached_property
    def _listing(self) -> Listing:
        return listing_of(self.files)

    @cached_property
    def _class_table(self) -> Classes:
        return self._listing.classes()

    @cached_property
    def classes(self) -> list[str]:
        """A class's place in this list is its row in the entry's index."""
        return self._class_table.names

    @cached_property
    def packages(self) -> Mapping[str, Mapping[str, int]]:
        """For each package, the row of each class."""
        return self._class_table.packages

    @property
    def package_names(self) -> Iterable[str]:
        """The keys of `packages`, for a caller that needs no more."""
        return self.packages

    @cached_property
    def class_count(self) -> int:
        """`package-info` is not counted, since it repeats by design."""
        return len(self.classes) - sum(f"{package}/package-info" in rows for package, rows in self.packages.items())

    @cached_property
    def resources(self) -> list[str]:
        return [name for name in self._other_rows if name and not name.endswith("/")]

    @cached_property
    def _other_rows(self) -> dict[str, int]:
        return self._listing.other_rows()

    def has_class(self, name: str) -> bool:
        return name in self.packages.get(name.rpartition("/")[0], ())

    def read_resource(self, name: str) -> bytes:
        """Empty if it is absent or damaged."""
        member = self.member(name)
        try:
            return self.read(member) if member else b""
        except FormatError:
            return b""

    def read_class(self, name: str) -> bytes:
        return self.read(self.member(f"{name}.class") or f"{name}.class")

    def read_classes(self, names: Sequence[str], *, verify: bool = False) -> Iterator[bytes | FormatError]:
        """`verify` also compares checksums, which the JVM does not."""
        for name in names:
            try:
                yield self.read_class(name)
            except FormatError as error:
                yield error

    def class_sizes(self) -> list[int]:
        """Near enough to share out work."""
        return [4096] * len(self.classes)

    def digest(self) -> str | None:
        """Two entries with one digest serve the same bytes, in this run or any other. None if it has no digest."""
        return None

    @cached_property
    def attributes(self) -> Attributes:
        """The manifest's main section, as far as it can be read."""
        return {}


class JarEntry(Entry):
    """An archive, or a folder in one (`prefix`). `release` is the release whose versioned members count, if any."""

    def __init__(
        self,
        archive: Archive,
        path: str,
        prefix: str = "",
        release: int | None = None,
        known: KnownDigests | None = None,
    ) -> None:
        self.archive, self.path, self._prefix, self._release = archive, path, prefix, release
        self._tree = ArchiveTree(archive, prefix, known)
        self._digest: str | None = None

    @cached_property
    def _listing(self) -> Listing:
        if self._release is None:
            return self._tree.listing
        # Java 11 starts at versions/9; later ones also read versions/8.
        counted = {str(number): number for number in range(8 if self._release > 11 else 9, self._release + 1)}
        versioned = []
        for member, row in self.archive.directory.meta_rows.items():
            number, _, name = member.removeprefix(VERSIONS).partition("/")
            if number in counted and name and not name.startswith("META-INF/"):
                versioned.append((counted[number], name, row))
        listing = self._tree.listing.under("")
        for _, name, row in sorted(versioned):
            listing.add(name, row)
        return listing

    @cached_property
    def files(self) -> list[str]:
        return self._listing.files()

    @cached_property
    def package_names(self) -> list[str]:
        return self._listing.package_names()

    @property
    def size(self) -> int:
        return 0 if self._prefix else self.archive.source.size

    @property
    def identity(self) -> object:
        source = self.archive.source
        if self._prefix:
            return self.path
        # In an image, the hard links to a file share its source.
        return source.identity if isinstance(source, FileSource) else source

    def _row(self, name: str) -> int | None:
        if name.endswith(CLASS_SUFFIX):
            return self._class_table.row_of(name.removesuffix(CLASS_SUFFIX))
        return self._other_rows.get(name)

    def member(self, name: str) -> str | None:
        if (row := self._row(name)) is None and (row := self._row(f"{name}/")) is None:
            return None
        return self.archive.directory.listing.name(row).removeprefix(self._prefix)

    def read(self, member: str) -> bytes:
        # In a multi-release jar, another member may answer for this one's name.
        if self.member(member) == member and (row := self._row(member)) is not None:
            return self.archive.read_row(row)
        return self._tree.read(member)

    def read_classes(self, names: Sequence[str], *, verify: bool = False) -> Iterator[bytes | FormatError]:
        return self.archive.read_rows(self._class_table.rows_of(names), verify=verify)

    def class_sizes(self) -> list[int]:
        return self.archive.directory.sizes_of(self._class_table.rows, limits.MEMBER_SIZE)

    def digest(self) -> str:
        if self._digest is None:
            self._digest = hashlib.sha256(f"{self._release} {self._tree.digest()}".encode()).hexdigest()
        return self._digest

    @cached_property
    def attributes(self) -> Attributes:
        try:
            return {} if self._prefix else read_manifest(self.archive.manifest_bytes() or b"", main_only=True)[0]
        except FormatError:
            return {}


class SupersededJar(JarEntry):
    """A jar without the class files that its build has rewritten and put in another."""

    def __init__(self, jar: JarEntry, superseded: frozenset[str]) -> None:
        super().__init__(jar.archive, jar.path)
        self._jar, self._superseded = jar, superseded

    @cached_property
    def _listing(self) -> Listing:
        listing, whole = Listing(), self._jar._listing
        for name, row in zip(whole.names(), whole.rows()):
            if name not in self._superseded:
                listing.add(name, row)
        return listing

    def digest(self) -> str:
        return hashlib.sha256(ascii((self._jar.digest(), sorted(self._superseded))).encode()).hexdigest()


def name_within(folder: str, name: str, separator: str = os.sep) -> str | None:
    """A resource name with `..` folded away; None if it leads out of the folder."""
    root = folder.replace(separator, "/").rstrip("/") + "/"
    name = name.replace(separator, "/")
    target = posixpath.normpath(root + name) + "/"
    return target[len(root) : -1] if target.startswith(root) and not name.startswith("/") else None


class FolderEntry(Entry):
    def __init__(self, path: str) -> None:
        self.path = path
        self._tree = open_folder(path)
        self._digest: str | None = None

    @cached_property
    def files(self) -> list[str]:
        return sorted(self._tree.files)

    @property
    def unreadable(self) -> list[str]:
        return list(self._tree.unreadable)

    def member(self, name: str) -> str | None:
        inner = name_within(self.path, name)
        return name if inner is not None and self._tree.has(inner) else None

    def read(self, member: str) -> bytes:
        return self._tree.read(member)

    def read_class(self, name: str) -> bytes:
        return self._tree.read(f"{name}.class")

    def digest(self) -> str:
        if self._digest is None:
            self._digest = self._tree.digest()
        return self._digest
