"""The things that classes are read from: a jar (JarLoader) and a folder (FileLoader)."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from cpscan.formats import limits
from cpscan.formats.archive import Archive
from cpscan.formats.manifest import Attributes, read_manifest
from cpscan.formats.source import FileSource
from cpscan.model.errors import FormatError, LimitError

VERSIONS = "META-INF/versions/"
_NOT_CLASSES = (VERSIONS, "/", "module-info")
_HASH_BLOCK = 1 << 20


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

    @cached_property
    def classes(self) -> list[str]:
        """A class's place in this list is its row in the entry's index."""
        names = [name[:-6] for name in self.files if name[-6:] == ".class"]
        joined = "\0" + "\0".join(names)
        if "." in joined or "-" in joined or "\0/" in joined:  # spares most entries the test of each name
            return [x for x in names if "." not in x and not x.startswith(_NOT_CLASSES)]
        return names

    @cached_property
    def packages(self) -> Mapping[str, Mapping[str, int]]:
        """For each package, the row of each class."""
        packages: dict[str, dict[str, int]] = {}
        last = None
        for row, name in enumerate(self.classes):
            package = name.rpartition("/")[0]
            if package != last:
                last, rows = package, packages.setdefault(package, {})
            rows[name] = row
        return packages

    @cached_property
    def class_count(self) -> int:
        """`package-info` is not counted, since it repeats by design."""
        return len(self.classes) - sum(f"{package}/package-info" in rows for package, rows in self.packages.items())

    @cached_property
    def resources(self) -> list[str]:
        return [name for name in self.files if name[-6:] != ".class"]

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
        """Equal for entries that serve equal bytes; None where finding out costs as much as reading them."""
        return None

    @cached_property
    def attributes(self) -> Attributes:
        """The manifest's main section, as far as it can be read."""
        return {}


class JarEntry(Entry):
    """An archive, or a folder in one (`prefix`). `release` is the release whose versioned members count, if any."""

    def __init__(self, archive: Archive, path: str, prefix: str = "", release: int | None = None) -> None:
        self.archive, self.path, self._prefix, self._release = archive, path, prefix, release
        self._digest: str | None = None

    @cached_property
    def _rows(self) -> dict[str, int]:
        rows = self.archive.rows
        if self._prefix:
            return {name[len(self._prefix) :]: row for name, row in rows.items() if name.startswith(self._prefix)}
        if self._release is None:
            return rows
        # Java 11 starts at versions/9; later ones also read versions/8.
        counted = {str(number): number for number in range(8 if self._release > 11 else 9, self._release + 1)}
        versioned = []
        for member in self.archive.meta_names:
            number, _, name = member.removeprefix(VERSIONS).partition("/")
            if number in counted and name and not name.startswith("META-INF/"):
                versioned.append((counted[number], name, rows[member]))
        return rows | {name: row for _, name, row in sorted(versioned)}

    @cached_property
    def files(self) -> list[str]:
        return [name for name in self._rows if name and name[-1] != "/"]

    @property
    def size(self) -> int:
        return 0 if self._prefix else self.archive.source.size

    @property
    def identity(self) -> object:
        source = self.archive.source
        return source.identity if isinstance(source, FileSource) and not self._prefix else self.path

    def member(self, name: str) -> str | None:
        row = self._rows.get(name, self._rows.get(f"{name}/"))
        return None if row is None else self.archive.names[row].removeprefix(self._prefix)

    def read(self, member: str) -> bytes:
        return self.archive.read(self._prefix + member)

    def _class_rows(self, names: Sequence[str]) -> list[int]:
        rows = self._rows
        return [rows[f"{name}.class"] for name in names]

    def read_classes(self, names: Sequence[str], *, verify: bool = False) -> Iterator[bytes | FormatError]:
        return self.archive.read_rows(self._class_rows(names), verify=verify)

    def class_sizes(self) -> list[int]:
        sizes: list[int] = self.archive.size[self._class_rows(self.classes)].clip(0, limits.MEMBER_SIZE).tolist()
        return sizes

    def digest(self) -> str | None:
        if self._digest is None and not self._prefix:
            source, digest = self.archive.source, hashlib.sha256(f"{self._release}\0".encode())
            for start in range(0, source.size, _HASH_BLOCK):
                digest.update(source.read(start, _HASH_BLOCK))
            self._digest = digest.hexdigest()
        return self._digest

    @cached_property
    def attributes(self) -> Attributes:
        try:
            return {} if self._prefix else read_manifest(self.archive.manifest_bytes() or b"", main_only=True)[0]
        except FormatError:
            return {}


class FolderEntry(Entry):
    def __init__(self, path: str) -> None:
        self.path = path
        self.unreadable: list[str] = []

    @cached_property
    def files(self) -> list[str]:
        files: list[str] = []
        visits: Counter[str] = Counter()
        pending: list[tuple[str, str, tuple[str, ...]]] = [("", os.path.realpath(self.path), ())]
        while pending:
            folder, real, above = pending.pop()
            visits[real] += 1
            if visits[real] > limits.PATHS_TO_A_FOLDER:
                raise LimitError(
                    f"links in {self.path} reach {real} by over {limits.PATHS_TO_A_FOLDER} paths, the limit"
                )
            above += (real,)
            try:
                with os.scandir(real) as listing:
                    for child in listing:
                        name, is_link = folder + child.name, child.is_symlink()
                        if is_link and not os.path.exists(child):
                            self.unreadable += [name] if name.endswith(".class") else []
                        elif not child.is_dir():
                            files.append(name)
                        elif not is_link:
                            pending.append((f"{name}/", child.path, above))
                        elif not _leads_back(target := os.path.realpath(child), above):
                            pending.append((f"{name}/", target, above))
            except OSError:
                self.unreadable.append(folder or ".")
            if len(files) > limits.MEMBER_COUNT:
                raise LimitError(f"{self.path} holds more than {limits.MEMBER_COUNT:,} files, which is the limit")
        return sorted(files)

    def member(self, name: str) -> str | None:
        target = os.path.normpath(os.path.join(self.path, name))
        inside = f"{target}/".startswith(self.path.rstrip("/") + "/")
        return name if inside and not name.startswith("/") and os.path.exists(target) else None

    def read(self, member: str) -> bytes:
        try:
            source = FileSource(f"{self.path}/{member}")
            if source.size > limits.MEMBER_SIZE:
                raise LimitError(f"{source.path} holds {source.size:,} bytes; the limit is {limits.MEMBER_SIZE:,}")
            return source.read(0, source.size)
        except OSError as error:
            raise FormatError(f"{member} cannot be read: {error.strerror}") from error
        except FormatError as error:
            raise FormatError(f"{member} is {error}") from error

    def read_class(self, name: str) -> bytes:
        return self.read(f"{name}.class")


def _leads_back(target: str, above: tuple[str, ...]) -> bool:
    return any(Path(folder).is_relative_to(target) for folder in above)
