"""An application's files, packed or exploded, behind one interface."""

import os
from abc import ABC, abstractmethod

from cpscan.formats import limits
from cpscan.formats.archive import Archive
from cpscan.formats.manifest import MANIFEST, Attributes
from cpscan.inputs import paths
from cpscan.inputs.context import Context, main_attributes
from cpscan.inputs.xml import Xml, parse_xml
from cpscan.model.errors import FormatError, InputError, LimitError
from cpscan.model.launch import NESTED


class Package(ABC):
    """Members are named as in a zip; a folder's name ends in a slash."""

    def __init__(self, path: str) -> None:
        self.path, self.name = path, os.path.basename(path)

    @abstractmethod
    def entry(self, member: str) -> str:
        """The member's path as an entry."""

    @abstractmethod
    def has(self, member: str) -> bool: ...

    @abstractmethod
    def files(self, folder: str) -> list[str]:
        """The files under a folder at any depth, in the order of the zip or the listing."""

    @abstractmethod
    def read(self, member: str) -> bytes | None: ...

    def manifest(self) -> Attributes:
        return main_attributes(lambda: self.read(MANIFEST))

    def xml(self, member: str) -> "Xml | None":
        try:
            data = self.read(member)
        except FormatError as error:
            raise InputError(f"{self.path}: {error}") from None
        return None if data is None else parse_xml(data, self.entry(member))


class Exploded(Package):
    def entry(self, member: str) -> str:
        return paths.real_path(member, self.path)

    def has(self, member: str) -> bool:
        return os.path.exists(os.path.join(self.path, member))

    def files(self, folder: str) -> list[str]:
        walk = paths.walk(os.path.join(self.path, folder))
        found = (os.path.join(place, name) for place, names in walk for name in names)
        return [file[len(self.path) :].replace(os.sep, "/").lstrip("/") for file in found]

    def read(self, member: str) -> bytes | None:
        path = self.entry(member)
        if not os.path.isfile(path):
            return None
        if os.path.getsize(path) > limits.MEMBER_SIZE:
            raise LimitError(f"{path} holds more than {limits.MEMBER_SIZE:,} bytes, the limit")
        try:
            with open(path, "rb") as file:
                return file.read()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None


class Packed(Package):
    """An archive, or a folder within one."""

    def __init__(self, archive: Archive, prefix: str = "") -> None:
        super().__init__(f"{archive.path}{NESTED}{prefix.rstrip('/')}" if prefix else archive.path)
        self.archive, self.prefix = archive, prefix

    def entry(self, member: str) -> str:
        return f"{self.archive.path}{NESTED}{self.prefix}{member.rstrip('/')}"

    def has(self, member: str) -> bool:
        name = self.prefix + member
        return name in self.archive.rows or (name.endswith("/") and any(x.startswith(name) for x in self.archive.names))

    def files(self, folder: str) -> list[str]:
        start = self.prefix + folder
        return [name[len(self.prefix) :] for name in self.archive.rows if name.startswith(start) and name[-1] != "/"]

    def read(self, member: str) -> bytes | None:
        return self.archive.read(self.prefix + member) if self.prefix + member in self.archive.rows else None


def open_package(path: str, context: Context) -> Package:
    """An application that cannot be opened leaves nothing to judge, so this is an error and no finding."""
    if os.path.isdir(path):
        return Exploded(path)
    try:
        return Packed(context.archives.open(path))
    except FormatError as error:
        raise InputError(f"cannot open {path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None


def directly_in(package: Package, folder: str, suffix: str = ".jar") -> list[str]:
    return [name for name in package.files(folder) if name.endswith(suffix) and "/" not in name[len(folder) :]]
