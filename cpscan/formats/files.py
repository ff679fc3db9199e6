"""Files by path, whether on this machine or in a container image.

An image is mounted at its own path and `!`, so its /app/a.jar is `/srv/image.tar!/app/a.jar`. A path under a mount
is never looked up on this machine.
"""

import errno
import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakValueDictionary

from cpscan.formats import limits
from cpscan.formats.folder_tree import FolderTree
from cpscan.formats.image_files import ImageFiles, ImageTree
from cpscan.formats.source import FileSource, Source
from cpscan.formats.tree import Tree
from cpscan.model.errors import FormatError

_MOUNTS: WeakValueDictionary[str, ImageFiles] = WeakValueDictionary()
_PROCESS_ROOT = re.compile(r"/proc/\d+/root(?=/)")


class InImage(NamedTuple):
    image: ImageFiles
    root: str  # where the image is mounted
    path: str  # as the image has it


def mount(root: str, image: ImageFiles) -> None:
    """It stays mounted for as long as the caller keeps `image`."""
    _MOUNTS[root] = image


def in_image(path: str) -> InImage | None:
    if "!" in path:
        slashed = path.replace(os.sep, "/") + "/"
        for root, image in sorted(_MOUNTS.items(), reverse=True):
            if slashed.startswith(root.replace(os.sep, "/") + "/"):
                return InImage(image, root, slashed[len(root) : -1] or "/")
    return None


def as_seen(path: str) -> str:
    """The path as the JVM has it, which in an image is without the mount."""
    return inside.path if (inside := in_image(path)) else path


def process_root(path: str) -> str:
    """The `/proc/PID/root` under which a running container's files appear, if the path lies there. Else empty."""
    return found[0] if (found := _PROCESS_ROOT.match(path)) else ""


def root_of(path: str) -> str:
    """What to put before an absolute path that a JVM finds in this file."""
    return inside.root if (inside := in_image(path)) else process_root(path)


def real_path(path: str) -> str:
    if inside := in_image(path):
        return inside.root + inside.image.resolve(inside.path)[0]
    if root := process_root(path):  # os.path.realpath would take it for this machine's own root
        return _resolve_under(root, path.removeprefix(root))
    return os.path.realpath(path)


def _resolve_under(root: str, path: str) -> str:
    """Resolve links as a process in a container does, whose files are seen from here under /proc."""
    resolved, waiting, links = "/", path.split("/"), 0
    while waiting:
        step = os.path.normpath(os.path.join(resolved, waiting.pop(0)))
        if step != "/" and links < limits.LINKS and os.path.islink(root + step):
            target = os.path.join(resolved, os.readlink(root + step))
            resolved, waiting, links = "/", target.split("/") + waiting, links + 1
        else:
            resolved = step
    return root + resolved


def exists(path: str, *, follow: bool = True) -> bool:
    """Without `follow`, a link that leads nowhere exists too."""
    if inside := in_image(path):
        return inside.image.find(inside.path, follow=follow) is not None
    return os.path.exists(path) if follow else os.path.lexists(path)


def is_folder(path: str) -> bool:
    if inside := in_image(path):
        return isinstance(inside.image.find(inside.path), dict)
    return os.path.isdir(path)


def is_file(path: str) -> bool:
    if inside := in_image(path):
        return isinstance(inside.image.find(inside.path), Source)
    return os.path.isfile(path)


def listing(folder: str) -> list[str]:
    """Raises OSError as os.listdir does."""
    if not (inside := in_image(folder)):
        return os.listdir(folder)
    node = inside.image.find(inside.path)
    if not isinstance(node, dict):
        raise _absent(folder)
    return list(node)


def walk(folder: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder at or under this one, with its files. Links to folders are not followed."""
    if not (inside := in_image(folder)):
        yield from ((place, names) for place, _, names in os.walk(folder))
        return
    pending = [(folder, inside.image.find(inside.path))]
    while pending:
        place, node = pending.pop()
        if isinstance(node, dict):
            paths = {name: f"{place.rstrip('/')}/{name}" for name in node}
            yield place, [name for name in node if isinstance(node[name], Source) or not is_folder(paths[name])]
            pending += [(paths[name], node[name]) for name in reversed(node) if isinstance(node[name], dict)]


def open_file(path: str) -> Source:
    """Raises OSError for one that is absent or unreadable, and FormatError for one that is not a regular file."""
    if not (inside := in_image(path)):
        return FileSource(path)
    node = inside.image.find(inside.path)
    if node is None:
        raise _absent(path)
    if not isinstance(node, Source):
        raise FormatError("not a regular file")
    return node


def open_folder(path: str) -> Tree:
    return ImageTree(inside.image, inside.path, path) if (inside := in_image(path)) else FolderTree(path)


def _absent(path: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
