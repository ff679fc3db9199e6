"""Applies a layer to an image's files, by the rules of the OCI image specification (layer.md)."""

import posixpath
from collections.abc import Iterable

from cpscan.formats import limits
from cpscan.formats.image_files import Folder, ImageFiles, Link, Node, Special
from cpscan.formats.source import Source
from cpscan.formats.tar_headers import Member
from cpscan.model.errors import InputError, LimitError

_WHITEOUT, _OPAQUE_WHITEOUT = ".wh.", ".wh..wh..opq"
_CODE = (".class", ".jar", ".war", ".ear", ".rar", "lib/modules")
_NO_USE = (".jmod", ".jsa", "/src.zip", ".pyc", ".a", ".h", ".mo", ".gz")
_SYSTEM_DATA = ("/usr/share/doc/", "/usr/share/locale/", "/usr/share/i18n/", "/var/cache/", "/var/lib/apt/")
_LARGE = 16 << 20
_ELF, _ZIP = b"\x7fELF", b"PK\3\4"


def is_likely_read(name: str, size: int, head: bytes) -> bool:
    """Only the cost depends on this: a file that was left out is unpacked when it is asked for."""
    if name.endswith(_CODE):
        return True
    if name.endswith(_NO_USE) or _absolute(name).startswith(_SYSTEM_DATA) or head.startswith(_ELF):
        return False
    return size <= _LARGE or head.startswith(_ZIP)


def _absolute(name: str) -> str:
    return posixpath.normpath("/" + name.lstrip("/"))


def apply_layer(image: ImageFiles, members: Iterable[tuple[Member, Source | None]], label: str) -> None:
    layer = _Layer(image, label)
    for member, content in members:
        layer.add(member, content)


class _Layer:
    def __init__(self, image: ImageFiles, label: str) -> None:
        self._image, self._label = image, label
        # A whiteout hides only what lower layers brought. Each folder is kept, so that its id stays its own.
        self._written: dict[tuple[int, str], Folder] = {}
        self._last = ("/", image.root)  # members come folder by folder

    def add(self, member: Member, content: Source | None) -> None:
        parent, _, name = _absolute(member.name).rpartition("/")
        if not name:
            return
        if parent != self._last[0]:
            self._last = parent, self._folder(parent)
        folder = self._last[1]
        if name == _OPAQUE_WHITEOUT:
            self._hide(folder, list(folder))
        elif name.startswith(_WHITEOUT):
            self._hide(folder, [name.removeprefix(_WHITEOUT)])
        else:
            if not (member.kind == "folder" and isinstance(folder.get(name), dict)):
                folder[name] = self._node(member, content)
            self._written[id(folder), name] = folder

    def _node(self, member: Member, content: Source | None) -> Node:
        if member.kind == "folder":
            return {}
        if member.kind == "symlink":
            return Link(member.target)
        if member.kind != "hard link":
            return content or Special()
        linked = self._image.find(_absolute(member.target), follow=False)
        if linked is None or isinstance(linked, dict):
            raise InputError(f"{self._label} is damaged: {member.name} is a hard link to a file that it does not have")
        return linked

    def _folder(self, path: str) -> Folder:
        """A layer need not list its folders."""
        folder = self._image.root
        for name in filter(None, self._image.resolve(path)[0].split("/")):
            child = folder.get(name)
            if not isinstance(child, dict):
                child = folder[name] = {}
            self._written[id(folder), name] = folder
            folder = child
        if len(self._written) > limits.MEMBER_COUNT:
            raise LimitError(f"{self._label} holds more than {limits.MEMBER_COUNT:,} files and folders, the limit")
        return folder

    def _hide(self, folder: Folder, names: list[str]) -> None:
        pending = [(folder, name) for name in names]
        while pending:
            folder, name = pending.pop()
            child = folder.get(name)
            if (id(folder), name) not in self._written:
                folder.pop(name, None)
            elif isinstance(child, dict):
                pending += [(child, inner) for inner in child]
