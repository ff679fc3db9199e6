"""The file system of a container image. No name and no link leads out of it."""

import hashlib
import posixpath
from collections import Counter
from functools import cached_property
from typing import NamedTuple, TypeAlias

from cpscan.formats import limits
from cpscan.formats.source import Deferred, Source, sha256_of
from cpscan.formats.tree import Tree
from cpscan.model.errors import FormatError, LimitError


class Link(NamedTuple):
    target: str


class Special:
    """A device, a pipe or a sparse file."""


Folder: TypeAlias = "dict[str, Node]"
Node: TypeAlias = "Folder | Link | Special | Source"


class ImageFiles:
    """Paths are absolute, as a process in the container writes them."""

    def __init__(self) -> None:
        self.root: Folder = {}

    def resolve(self, path: str, *, follow: bool = True) -> tuple[str, "Node | None"]:
        """The real path, and what is there. Without `follow`, a link at the end of the path is itself the answer."""
        names: list[str] = []
        nodes: list[Node | None] = [self.root]
        waiting, links = path.split("/")[::-1], 0
        while waiting:
            name = waiting.pop()
            if name == ".." and names:
                del names[-1], nodes[-1]
            if name in ("", ".", ".."):
                continue
            parent = nodes[-1]
            node = parent.get(name) if isinstance(parent, dict) else None
            if isinstance(node, Link) and (follow or waiting):
                links += 1
                if links > limits.LINKS:
                    return posixpath.normpath("/" + path.lstrip("/")), None
                if node.target.startswith("/"):
                    del names[:], nodes[1:]
                waiting += node.target.split("/")[::-1]
            else:
                names.append(name)
                nodes.append(node)
        return "/" + "/".join(names), nodes[-1]

    def find(self, path: str, *, follow: bool = True) -> "Node | None":
        return self.resolve(path, follow=follow)[1]


class ImageTree(Tree):
    """A folder of an image. Links are followed, unless they lead back up the tree."""

    def __init__(self, image: ImageFiles, folder: str, path: str) -> None:
        self._image, self._folder, self.path = image, folder, path

    @cached_property
    def _nodes(self) -> dict[str, "Node | None"]:
        found: dict[str, Node | None] = {}
        visits: Counter[str] = Counter()
        # Each folder by its name in the tree, with the real paths from the root down to it.
        pending: list[tuple[str, tuple[str, ...]]] = [("", (self._image.resolve(self._folder)[0],))]
        while pending:
            prefix, descent = pending.pop()
            here = descent[-1]
            visits[here] += 1
            if visits[here] > limits.PATHS_TO_A_FOLDER:
                raise LimitError(
                    f"links in {self.path} reach {here} by over {limits.PATHS_TO_A_FOLDER} paths, the limit"
                )
            folder = self._image.find(here)
            for name, child in folder.items() if isinstance(folder, dict) else ():
                real = posixpath.join(here, name)
                real, node = self._image.resolve(real) if isinstance(child, Link) else (real, child)
                if not isinstance(node, dict):
                    found[prefix + name] = node
                elif not any(f"{above}/".startswith(real.rstrip("/") + "/") for above in descent):
                    pending.append((f"{prefix}{name}/", (*descent, real)))
        return found

    @cached_property
    def files(self) -> list[str]:
        return [name for name, node in self._nodes.items() if node is not None or name.endswith((".jar", ".war"))]

    @property
    def unreadable(self) -> dict[str, str]:
        """A class that is listed and leads nowhere must not pass for absent."""
        dangling = (name for name, node in self._nodes.items() if node is None and name.endswith(".class"))
        return dict.fromkeys(dangling, "a link that leads nowhere")

    def under(self, folder: str) -> "ImageTree":
        return ImageTree(self._image, f"{self._folder}/{folder}", f"{self.path}/{folder}")

    def has(self, name: str) -> bool:
        return self._image.find(f"{self._folder}/{name}") is not None

    def read(self, name: str) -> bytes:
        node = self._image.find(f"{self._folder}/{name}")
        if not isinstance(node, Source):
            raise FormatError(f"{name} is absent" if node is None else f"{name} is not a regular file")
        if node.size > limits.MEMBER_SIZE:
            raise LimitError(f"{self.path}/{name} holds {node.size:,} bytes; the limit is {limits.MEMBER_SIZE:,}")
        return node.read(0, node.size)

    def digest(self) -> str:
        """Made of the content, so that the next build of an image finds the summary of a folder that is unchanged."""
        digest = hashlib.sha256()
        for name in sorted(self.files):
            digest.update(ascii((name, _version_of(self._nodes[name]))).encode())
        return digest.hexdigest()


def _version_of(node: "Node | None") -> str:
    if isinstance(node, Deferred):  # never a class; to read it, its whole layer would be unpacked again
        return f"{node.size} {node.checksum}"
    return sha256_of(node) if isinstance(node, Source) else "unreadable"
