"""An application's tree of files, packed or exploded, as an input: what cannot be read is an error."""

import os
from abc import ABC, abstractmethod

from cpscan.formats.archive import Archive
from cpscan.formats.archive_tree import ArchiveTree
from cpscan.formats.files import is_file, is_folder, open_folder
from cpscan.formats.manifest import MANIFEST, Attributes
from cpscan.formats.tree import Tree
from cpscan.inputs import paths
from cpscan.inputs.context import Context, main_attributes
from cpscan.inputs.xml import Xml, parse_xml
from cpscan.model.errors import FormatError, InputError
from cpscan.model.launch import NESTED


class Package(ABC):
    """Members are named as in a zip; a folder's name ends in a slash."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self.path, self.name = tree, tree.path, os.path.basename(tree.path)

    @abstractmethod
    def entry(self, member: str) -> str:
        """The member's path as an entry."""

    def has(self, member: str) -> bool:
        return self._tree.has(member)

    def files(self, folder: str) -> list[str]:
        """The files under a folder at any depth. One that cannot be listed must not pass for empty."""
        tree = self._tree.under(folder)
        for name, reason in tree.unreadable.items():
            if not name.endswith(".class"):  # that is a finding about its class folder
                raise InputError(f"cannot list {os.path.normpath(os.path.join(tree.path, name))}: {reason}")
        return [folder + name for name in tree.files]

    def read(self, member: str) -> bytes | None:
        return self._tree.read(member) if self.has(member) else None

    def manifest(self) -> Attributes:
        return main_attributes(lambda: self.read(MANIFEST))

    def xml(self, member: str) -> "Xml | None":
        try:
            data = self.read(member)
        except FormatError as error:
            raise InputError(f"{self.path}: {error}") from None
        return None if data is None else parse_xml(data, self.entry(member))


class Exploded(Package):
    def __init__(self, folder: str) -> None:
        super().__init__(open_folder(folder))

    def entry(self, member: str) -> str:
        return paths.real_path(member, self.path)

    def read(self, member: str) -> bytes | None:
        # By way of `entry`, which follows a link inside a container as the container would.
        folder, name = os.path.split(path := self.entry(member))
        try:
            return open_folder(folder).read(name) if is_file(path) else None
        except FormatError as error:
            raise InputError(f"{folder}: {error}") from None


class Packed(Package):
    """An archive, or a folder within one."""

    def __init__(self, archive: Archive, prefix: str = "") -> None:
        super().__init__(ArchiveTree(archive, prefix))
        self.archive, self.prefix = archive, prefix

    def entry(self, member: str) -> str:
        return f"{self.archive.path}{NESTED}{self.prefix}{member.rstrip('/')}"


def open_package(path: str, context: Context) -> Package:
    """An application that cannot be opened leaves nothing to judge, so this is an error and no finding."""
    if is_folder(path):
        return Exploded(path)
    try:
        return Packed(context.archives.open(path))
    except FormatError as error:
        raise InputError(f"cannot open {path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None


def directly_in(package: Package, folder: str, suffix: str = ".jar") -> list[str]:
    return [name for name in package.files(folder) if name.endswith(suffix) and "/" not in name[len(folder) :]]
