"""One entry of a class path, as the merged jar has it."""

import io
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cached_property

from cpscan.formats.archive import Archives
from cpscan.formats.archive_tree import ArchiveTree
from cpscan.formats.folder_tree import FolderTree
from cpscan.formats.listing import VERSIONS
from cpscan.formats.manifest import MANIFEST
from cpscan.formats.names import SERVICES, binary_name
from cpscan.formats.tree import Tree
from cpscan.inputs.service_files import providers_in, service_of
from cpscan.inputs.shading.relocation import Relocator
from cpscan.model.errors import FormatError, LimitError
from cpscan.model.launch import PathElement

SIGNATURE = re.compile(r"(?i)META-INF/[^/]+\.(?:SF|RSA|DSA|EC)")
# The merged jar has a manifest of its own. What a dependency's says of seals, signers and other jars is lost.
_LEFT_BEHIND = re.compile(rf"(?i:{MANIFEST})|META-INF/INDEX\.LIST|module-info\.class")
_MULTI_RELEASE = b"Manifest-Version: 1.0\nMulti-Release: true\n"


def tree_of(path: str, archives: Archives) -> Tree | None:
    """None for an entry that cannot be opened, which the scan reports."""
    try:
        return FolderTree(path) if os.path.isdir(path) else ArchiveTree(archives.open(path))
    except (OSError, FormatError):
        return None


def versioned_classes(files: Sequence[str]) -> list[str]:
    versioned = (name for name in files if name.startswith(VERSIONS) and name.endswith(".class"))
    return [name for name in versioned if not name.endswith("/module-info.class")]


class Ingredient:
    def __init__(self, element: PathElement, tree: Tree, kept: Sequence[str], relocator: Relocator) -> None:
        """`kept` are the files that the filters let in."""
        self.element, self.tree, self._relocator = element, tree, relocator
        self.kept = [name for name in kept if not _LEFT_BEHIND.fullmatch(name)]

    def read(self, name: str) -> bytes:
        try:
            return self.tree.read(name)
        except FormatError:
            return b""

    @cached_property
    def manifest(self) -> bytes:
        return self.read(MANIFEST).lower()

    @property
    def is_multi_release(self) -> bool:
        return b"multi-release: true" in self.manifest and bool(versioned_classes(self.kept))

    def as_merged(self, *, multi_release: bool) -> bytes | None:
        """A jar of its part of the merged jar. None if the entry itself will do for that."""
        try:
            if not self._is_altered(multi_release):
                return None
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as jar:
                for name, data in dict(self._members(multi_release)).items():
                    jar.writestr(zipfile.ZipInfo(name), data)  # with no time in it, so that the cache knows it again
        except FormatError:
            return None  # the scan reports the damage
        return buffer.getvalue()

    def _is_altered(self, multi_release: bool) -> bool:
        if b"sealed: true" in self.manifest or b"-digest: " in self.manifest:
            return True
        if versioned_classes(self.kept) and self.is_multi_release != multi_release:
            return True
        dropped = set(self.tree.files).difference(self.kept)
        if any(name.startswith(SERVICES) or not name.startswith(("META-INF/", "module-info.")) for name in dropped):
            return True
        return bool(self._relocator) and any(map(self._is_relocated, self.kept))

    def _is_relocated(self, name: str) -> bool:
        if self._relocator.member(name) != name:
            return True
        if service := service_of(name):
            return any(self._relocator.name(x) != x for x in (service, *providers_in(self.read(name))))
        return name.endswith(".class") and self._relocator.class_file(data := self.tree.read(name)) != data

    def _members(self, multi_release: bool) -> Iterator[tuple[str, bytes]]:
        if multi_release:
            yield MANIFEST, _MULTI_RELEASE
        for name in self.kept:
            if SIGNATURE.fullmatch(name) or (name.startswith(VERSIONS) and not multi_release):
                continue
            if name.endswith(".class"):
                yield self._relocator.member(name), self._relocator.class_file(self.tree.read(name))
            elif service := service_of(name):
                # As a transformer would write it. If none does, that is a loss of its own, and is reported once.
                providers = (binary_name(self._relocator.name(x)) for x in providers_in(self.read(name)))
                yield SERVICES + binary_name(self._relocator.name(service)), "\n".join(providers).encode()
            else:
                yield self._relocator.member(name), self._stand_in(name)

    def _stand_in(self, name: str) -> bytes:
        """A native library or a data file can be larger than a member may be, and no check reads one."""
        try:
            return self.tree.read(name)
        except LimitError:
            return b""
